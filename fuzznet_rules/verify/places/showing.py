"""Shows goals at their points. Every lemma is assumed until it fails, and is shown only once a proof has leaned on it.

At the end, each goal that is `kept` has been shown at each of its points, from facts whose lemmas are all kept. A goal
is dropped on anything but a proof.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache

from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.verify.places.cones import Cones, Reach
from fuzznet_rules.verify.places.record import Goal, Lemma, Local, Point, Record
from solver.solving import Answer, Solver
from solver.terms import Model, Term, Terms, in_order

CLOSE, NEAR, DEEP, WIDE, WHOLE = Reach(2, 0), Reach(3, 1), Reach(30, 0), Reach(8, 2), Reach(1_000, 1_000)
_SHARES = {CLOSE: 1 / 400, NEAR: 1 / 50, DEEP: 1 / 200, WIDE: 1 / 40, WHOLE: 1 / 20}
"""Of the solver's budget, for a query of each reach."""
_FOR_A_CLAIM = 0.5
"""The share of the steps that are left that one claim may take."""


@dataclass(frozen=True)
class Doubt:
    """Why a goal was dropped. `start` is a rest from which a turn may break it, and `about` are the cells that bear on
    that. With `ran_out`, the solver gave no answer."""

    ran_out: bool
    start: tuple[int, ...] | None = None
    about: frozenset[int] = frozenset()


def _about(goal: Goal) -> Hashable:
    return goal.about if isinstance(goal, Local) else goal


class Showing:
    """`claims` has the parts of each. `valued` formulas are tried as hard as those, and `given` ones have been shown
    before. It stops at the `floor` of steps."""

    def __init__(
        self,
        terms: Terms,
        solver: Solver,
        points: Sequence[tuple[Cones, Point]],
        claims: Mapping[Expr, Sequence[Expr]],
        *,
        valued: Set[Expr],
        given: Set[Expr],
        floor: int,
        is_patient: bool,
    ) -> None:
        self._terms, self._solver, self._floor, self._is_patient = terms, solver, floor, is_patient
        self._points, self._claims, self._valued, self._given = points, claims, valued, given
        self._owners: dict[Hashable, Expr] = {part: claim for claim, own in claims.items() for part in own}
        self._uses = Counter(part for own in claims.values() for part in set(own))
        self._spent, self._allowance = Counter[Expr | None](), (solver.steps_left - floor) * _FOR_A_CLAIM
        self._switch = cache(lambda _: terms.unknown(0, 1))
        self._leans_on: dict[Goal, dict[Point, set[Lemma]]] = defaultdict(dict)
        self._failures = Counter[tuple[Point, Goal]]()
        self._wanted: list[Goal] = []
        self.kept: set[Goal] = set()
        self.dropped: dict[Goal, Doubt] = {}

    def settle(self, wanted: Iterable[Goal]) -> None:
        """Goes round until every wanted goal has been dropped, or shown from lemmas that are kept. All first get a
        close look, so that the hard ones can't use up the budget of the easy ones."""
        self._wanted += wanted
        self._go_round(only_close=True)
        while self._go_round(only_close=False):
            pass

    def _keep(self, goals: Iterable[Goal]) -> None:
        waiting = list(goals)
        while waiting:
            if (goal := waiting.pop()) not in self.kept and goal not in self.dropped:
                self.kept.add(goal)
                waiting += (lemma for used in self._leans_on[goal].values() for lemma in used)

    def _is_due(self, point: Point, goal: Goal) -> bool:
        if goal not in self.kept or goal in self.dropped:
            return False
        return (used := self._leans_on[goal].get(point)) is None or not used.isdisjoint(self.dropped)

    def _go_round(self, *, only_close: bool) -> bool:
        """Returns whether anything was due."""
        was_due, self.kept = False, set()
        self._keep(self._wanted)
        for cones, point in self._points:
            while due := [one for one in point.goals if self._is_due(point, one)]:
                groups: dict[tuple[Expr | None, Reach], list[Goal]] = {}
                for goal in due:
                    reach = self._tries(goal)[self._failures[point, goal]]
                    if reach is CLOSE or not only_close:
                        groups.setdefault((self._owners.get(_about(goal)), reach), []).append(goal)
                if not groups:
                    break
                # The furthest first: if that fails, the rest of its claim needn't be tried.
                was_due, ((_, reach), goals) = True, max(groups.items(), key=lambda one: _SHARES[one[0][1]])
                self._show(cones, point, goals, reach)
        return was_due

    def _tries(self, goal: Goal) -> tuple[Reach, ...]:
        """How far to look, each time that the last try has failed. A guess is given up sooner."""
        if isinstance(about := _about(goal), tuple):
            return (DEEP,)
        is_valued = (isinstance(about, Site) and self._is_patient) or about in self._owners or about in self._valued
        return (CLOSE, NEAR, DEEP, WIDE, WHOLE)[: 3 + is_valued + (not isinstance(goal, Local))]

    def _drop(self, goal: Goal, doubt: Doubt) -> None:
        """The other parts of a claim aren't worth proving without this one."""
        others = self._claims[self._owners[goal]] if goal in self._owners else ()
        for one in (goal, *(part for part in others if self._uses[part] == 1 and part not in self._given)):
            self.dropped.setdefault(one, doubt)

    def _ask(self, cones: Cones, point: Point, goals: list[Goal], reach: Reach) -> Model | Answer | set[Lemma]:
        """The lemmas that were used, if all the goals hold."""
        terms, solver, owner = self._terms, self._solver, self._owners.get(_about(goals[0]))
        cone, steps = cones.around(point, (point.goals[one] for one in goals), reach, self.dropped), solver.steps_left
        broken, unopened = terms.no(terms.all(point.goals[one] for one in goals)), cone.unopened
        lemmas, query = dict[Term, Lemma](), list[Term]()
        for fact in cone.facts:
            query.append(terms.implies(fact.path, fact.body))
            if fact.lemma is not None and fact.lemma not in self._given:
                lemmas[switch := self._switch(fact.lemma)] = fact.lemma
                query[-1] = terms.implies(switch, query[-1])
        query += point.path, broken
        if reach in (CLOSE, NEAR, DEEP) and not _sums([broken], unopened):
            unopened = unopened | _sums(query, unopened)
        answer = solver.suggest(query, unopened, _SHARES[reach], list(lemmas))
        self._spent[owner] += steps - solver.steps_left if owner else 0
        return {lemmas[one] for one in answer} if isinstance(answer, set) else answer

    def _is_given_up(self, goal: Goal) -> bool:
        owner = self._owners.get(_about(goal))
        is_orphan = isinstance(goal, Local) and owner is not None and goal.about in self.dropped
        if is_orphan or self._solver.steps_left <= self._floor or self._spent[owner] > self._allowance:
            self._drop(goal, Doubt(ran_out=True))
        return goal in self.dropped

    def _show(self, cones: Cones, point: Point, goals: list[Goal], reach: Reach) -> None:
        """Shows the goals, or notes a failure of at least one."""
        if not (goals := [one for one in goals if not self._is_given_up(one)]):
            return
        if isinstance(answer := self._ask(cones, point, goals, reach), set):
            for goal in goals:
                self._leans_on[goal][point] = answer
            self._keep(answer)
        elif goals[1:] and not isinstance(answer, Model):
            for half in (goals[: len(goals) // 2], goals[len(goals) // 2 :]):
                self._show(cones, point, half, reach)
        else:
            failed = [one for one in goals if not isinstance(answer, Model) or not answer[point.goals[one]]]
            # A close look that fails for one of a kind mostly fails for them all.
            for goal in goals if reach is CLOSE or not failed else failed:
                self._failures[point, goal] += 1
                if self._failures[point, goal] == len(self._tries(goal)):
                    self._drop(goal, _doubt(cones.record, point, goal, answer))


def _sums(roots: Sequence[Term], unopened: set[Term]) -> set[Term]:
    return {
        one for one in in_order(roots, {}, unopened) if one.op == "sum" and one.operands[1:] and one not in unopened
    }


def _doubt(record: Record, point: Point, goal: Goal, answer: Model | Answer) -> Doubt:
    if not isinstance(answer, Model) or record.start is None:
        return Doubt(not isinstance(answer, Model))
    deciding = answer.deciding(point.goals[goal]) | answer.deciding(point.path)
    about = frozenset(cell for cell, term in enumerate(record.start) if term.op != "const" and term in deciding)
    return Doubt(False, tuple(answer[term] for term in record.start), about)

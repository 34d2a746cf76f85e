"""Shows goals at their points, dropping lemmas until those that are left all hold.

At the end, each goal that is kept has been shown at each of its points, from facts whose lemmas are all kept. A goal is
dropped on anything but `UNSAT`.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.verify.places.cones import Cones, Reach
from fuzznet_rules.verify.places.record import Goal, Local, Point, Record
from solver.solving import Answer, Solver
from solver.terms import Model, Term, Terms, in_order

NEAR, DEEP, WIDE, WHOLE = Reach(3, 1), Reach(30, 0), Reach(8, 2), Reach(1_000, 1_000)
_SHARES = {NEAR: 1 / 50, DEEP: 1 / 200, WIDE: 1 / 40, WHOLE: 1 / 20}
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
    """`claims` has the parts of each. `known` formulas are carried as theirs are. It stops at the `floor` of steps."""

    def __init__(
        self,
        terms: Terms,
        solver: Solver,
        claims: Mapping[Expr, Sequence[Expr]],
        known: Set[Expr],
        floor: int,
        *,
        is_patient: bool,
    ) -> None:
        self._terms, self._solver, self._floor, self._is_patient = terms, solver, floor, is_patient
        self._claims, self._known = claims, known
        self._owners: dict[Hashable, Expr] = {part: claim for claim, own in claims.items() for part in own}
        self._uses = Counter(part for own in claims.values() for part in set(own))
        self._spent, self._allowance = Counter[Expr | None](), (solver.steps_left - floor) * _FOR_A_CLAIM
        self.dropped: dict[Goal, Doubt] = {}

    def settle(self, points: Sequence[tuple[Cones, Point]], is_wanted: Callable[[Goal], bool]) -> None:
        """Goes round until every wanted goal has been dropped, or shown from lemmas that are still kept."""
        leans_on: dict[tuple[Point, Goal], set[Goal]] = {}
        is_settled, dropped = False, self.dropped
        while not is_settled:
            before = len(dropped)
            for cones, point in points:
                groups: dict[tuple[Expr | None, tuple[Reach, ...]], list[Goal]] = {}
                for goal in (one for one in point.goals if is_wanted(one) and one not in dropped):
                    if (point, goal) not in leans_on or not leans_on[point, goal].isdisjoint(dropped):
                        groups.setdefault((self._owners.get(_about(goal)), self._tries(goal)), []).append(goal)
                for (_, tries), goals in groups.items():
                    leans_on.update(((point, goal), used) for goal, used in self._shown(cones, point, goals, tries))
            is_settled = len(dropped) == before

    def _tries(self, goal: Goal) -> tuple[Reach, ...]:
        """How far to look, each time that the last try has failed. A guess is given up sooner."""
        if isinstance(about := _about(goal), tuple):
            return (DEEP,)
        is_wanted = (isinstance(about, Site) and self._is_patient) or about in self._owners or about in self._known
        return (NEAR, DEEP, WIDE, WHOLE)[: 2 + is_wanted + (not isinstance(goal, Local))]

    def _drop(self, goal: Goal, doubt: Doubt) -> None:
        """The other parts of a claim aren't worth proving without this one."""
        others = self._claims[self._owners[goal]] if goal in self._owners else ()
        for one in (goal, *(part for part in others if self._uses[part] == 1)):
            self.dropped.setdefault(one, doubt)

    def _ask(self, cones: Cones, point: Point, goals: list[Goal], reach: Reach) -> Model | Answer | set[Goal]:
        """The lemmas that may have been used, if all the goals hold."""
        terms, solver, owner = self._terms, self._solver, self._owners.get(_about(goals[0]))
        cone, steps = cones.around(point, (point.goals[one] for one in goals), reach, self.dropped), solver.steps_left
        broken, unopened = terms.no(terms.all(point.goals[one] for one in goals)), cone.unopened
        query = [*(terms.implies(fact.path, fact.body) for fact in cone.facts), point.path, broken]
        if reach in (NEAR, DEEP) and not _sums([broken], unopened):
            unopened = unopened | _sums(query, unopened)
        answer = solver.suggest(query, unopened, _SHARES[reach])
        self._spent[owner] += steps - solver.steps_left if owner else 0
        return {fact.lemma for fact in cone.facts if fact.lemma is not None} if answer is Answer.UNSAT else answer

    def _is_given_up(self, goal: Goal) -> bool:
        owner = self._owners.get(_about(goal))
        is_orphan = owner is not None and _about(goal) in self.dropped
        if is_orphan or self._solver.steps_left <= self._floor or self._spent[owner] > self._allowance:
            self._drop(goal, Doubt(ran_out=True))
        return goal in self.dropped

    def _shown(
        self, cones: Cones, point: Point, goals: list[Goal], tries: Sequence[Reach]
    ) -> Iterator[tuple[Goal, set[Goal]]]:
        """Each of the goals that can be shown, with the lemmas that it may have used. The others are dropped."""
        later = list[Goal]()
        while goals := [one for one in goals if not self._is_given_up(one)]:
            if isinstance(answer := self._ask(cones, point, goals, tries[0]), set):
                yield from ((goal, answer) for goal in goals)
                break
            if not isinstance(answer, Model) and goals[1:]:
                for half in (goals[: len(goals) // 2], goals[len(goals) // 2 :]):
                    yield from self._shown(cones, point, half, tries)
                break
            failed = [one for one in goals if not isinstance(answer, Model) or not answer[point.goals[one]]] or goals
            for goal in failed:
                later.append(goal) if tries[1:] else self._drop(goal, _doubt(cones.record, point, goal, answer))
            goals = [one for one in goals if one not in failed]
            if later and later[0] in self._owners and goals:
                yield from self._shown(cones, point, [later.pop(0)], tries[1:])
        if later:
            yield from self._shown(cones, point, later, tries[1:])


def _sums(roots: Sequence[Term], unopened: set[Term]) -> set[Term]:
    return {
        one for one in in_order(roots, {}, unopened) if one.op == "sum" and one.operands[1:] and one not in unopened
    }


def _doubt(record: Record, point: Point, goal: Goal, answer: Model | Answer) -> Doubt:
    if not isinstance(answer, Model) or record.start is None or isinstance(goal, Local):
        return Doubt(not isinstance(answer, Model))
    deciding = answer.deciding(point.goals[goal]) | answer.deciding(point.path)
    about = frozenset(cell for cell, term in enumerate(record.start) if term.op != "const" and term in deciding)
    return Doubt(False, tuple(answer[term] for term in record.start), about)

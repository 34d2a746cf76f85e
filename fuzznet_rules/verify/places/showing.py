"""Shows goals at their points. Every lemma is assumed until it fails, and is shown only once a proof has leaned on it.

At the end, each goal that is `kept` has been shown at each of its points, from facts whose lemmas are all kept. A goal
is dropped on anything but a proof.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import chain

from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.verify.places.cones import Cones, Reach
from fuzznet_rules.verify.places.pulling import Pulled, Puller
from fuzznet_rules.verify.places.record import Goal, Lemma, Local, Point, Record
from solver.solving import Answer, Solver
from solver.terms import Model, Term, Terms, in_order

CLOSE, NEAR, DEEP, AROUND = Reach(2, 0), Reach(3, 1), Reach(30, 0), Reach(1, 2, far=3)
AMOUNTS, WIDE, WHOLE = Reach(1_000, 1_000, only_amounts=True), Reach(8, 2), Reach(1_000, 1_000)
_CHEAP = CLOSE, NEAR, DEEP, AMOUNTS, AROUND
_SHARES = {CLOSE: 1 / 400, NEAR: 1 / 50, DEEP: 1 / 200, AROUND: 1 / 100, AMOUNTS: 1 / 60, WIDE: 1 / 40, WHOLE: 1 / 20}
"""Of the solver's budget, for a query of each reach."""
_FOR_A_CLAIM = 1 / 8
"""The share of the steps that are left that one claim may take."""
_FOR_A_LEMMA, _PATIENCE = 1 / 25, 4
"""The share of the solver's budget that may go on failed tries at a lemma, and how many times more with patience."""
_LARGE, _STEPS_PER_TERM = 14_000, 30
"""The most terms in a query about a local lemma. Picking them out costs steps, even if it is then not asked."""
_ALIKE = 4
"""What has happened to a goal at so many points is expected at the next."""
_MOST_DEPTH, _MOST_PULLS, _MOST_AT_A_POINT = 3, 60, 3
"""How often a lemma is pulled back further, how many come of one place or claim, and how many of one point."""


@dataclass(frozen=True)
class Doubt:
    """Why a goal was dropped. `start` is a rest from which a turn may break it, and `about` are the cells that bear on
    that. With `ran_out`, the solver gave no answer."""

    ran_out: bool
    start: tuple[int, ...] | None = None
    about: frozenset[int] = frozenset()
    is_final: bool = False
    """Whether no lemma could help: it failed in set-up, or a game breaks it."""


@dataclass(frozen=True)
class Brief:
    """`claims` has the parts of each. `valued` formulas are tried as hard as those, and `given` ones have been shown
    before. `is_broken` says whether a game is known to break a formula. Work stops at the `floor` of steps."""

    claims: Mapping[Expr, Sequence[Expr]]
    valued: Set[Expr]
    given: Set[Expr]
    is_broken: Callable[[Goal], bool]
    floor: int
    is_patient: bool


def _about(goal: Goal) -> Hashable:
    return goal.about if isinstance(goal, Local) else goal


class Showing:
    def __init__(self, terms: Terms, solver: Solver, records: Sequence[Record], brief: Brief) -> None:
        self._terms, self._solver, self._brief, claims = terms, solver, brief, brief.claims
        every = [*map(Cones, records)]
        self._points = [(cones, point) for cones in every for point in cones.record.points]
        self._in_setup = {point for record in records if record.start is None for point in record.points}
        self._puller = Puller(terms, every)
        self._pulled: dict[tuple[Point, Goal], list[int]] = defaultdict(list)
        """The facts that were pulled back from each goal."""
        self._pulls, self._roots = Counter[Goal](), dict[Goal | None, Goal]()
        self._last_model: dict[tuple[Point, Goal], Model] = {}
        self._owners: dict[Hashable, Expr] = {part: claim for claim, own in claims.items() for part in own}
        self._uses = Counter(part for own in claims.values() for part in set(own))
        self._spent, self._allowance = Counter[Expr | None](), (solver.steps_left - brief.floor) * _FOR_A_CLAIM
        self._allowance *= _PATIENCE if brief.is_patient else 1
        self._switch = cache(lambda _: terms.unknown(0, 1))
        self._leans_on: dict[Goal, dict[Point, set[Lemma]]] = defaultdict(dict)
        self._failures: dict[tuple[Point, Goal], set[Reach]] = defaultdict(set)
        self._successes: dict[Hashable, list[Reach]] = defaultdict(list)
        self._losses = Counter[tuple[Cones, Hashable]]()
        """At how many points of a walk each formula has failed."""
        self._wasted = Counter[Hashable]()
        self._in_vain = Counter[tuple[Hashable, Reach]]()
        self._dearest = Counter[Hashable]()
        """The most steps that a proof of each goal has taken at one point."""
        self._close_misses = Counter[Hashable]()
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
                if self._brief.is_broken(goal):
                    self.dropped[goal] = Doubt(ran_out=False, is_final=True)
                    continue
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
                    reach = self._next_try(point, goal)
                    if not only_close or (reach is CLOSE and self._close_misses[_about(goal)] < _ALIKE):
                        groups.setdefault((self._owners.get(_about(goal)), reach), []).append(goal)
                if not groups:
                    break
                # The furthest first: if that fails, the rest of its claim needn't be tried.
                was_due, ((_, reach), goals) = True, max(groups.items(), key=lambda one: _SHARES[one[0][1]])
                self._show(cones, point, goals, reach)
        return was_due

    def _next_try(self, point: Point, goal: Goal) -> Reach:
        """What has worked at the goal's last few points comes first."""
        lately, untried = self._successes[_about(goal)][-_ALIKE:], self._untried(point, goal)
        sure = (one for one in untried if lately.count(one) == _ALIKE)
        worthwhile = (one for at, one in enumerate(untried) if not self._can_wait(_about(goal), one, untried[at + 1 :]))
        return next(chain(sure, worthwhile))

    def _can_wait(self, about: Hashable, reach: Reach, later: Sequence[Reach]) -> bool:
        """Whether a reach has cost this goal more than it has saved, and a later one has worked for it."""
        successes = self._successes[about]
        is_dear = self._in_vain[about, reach] > self._dearest[about] * (1 + successes.count(reach))
        return is_dear and reach is not CLOSE and any(one in successes for one in later)

    def _untried(self, point: Point, goal: Goal) -> list[Reach]:
        return [one for one in self._tries(point, goal) if one not in self._failures[point, goal]]

    def _tries(self, point: Point, goal: Goal) -> tuple[Reach, ...]:
        """How far to look, each time that the last try has failed. A guess is given up sooner."""
        about = _about(goal)
        if isinstance(about, tuple) and not isinstance(about, Pulled):
            return (DEEP,)
        is_valued = isinstance(about, Site) or about in self._owners or about in self._brief.valued
        further = is_valued + (not isinstance(goal, Local)) if self._is_patient(point) else 0
        return (*_CHEAP, WIDE, WHOLE)[: len(_CHEAP) + further]

    def _is_patient(self, point: Point) -> bool:
        """Set-up gets no other chance."""
        return self._brief.is_patient or point in self._in_setup

    def _drop(self, goal: Goal, doubt: Doubt) -> None:
        """The other parts of a claim aren't worth proving without this one."""
        others = self._brief.claims[self._owners[goal]] if goal in self._owners else ()
        for one in (goal, *(part for part in others if self._uses[part] == 1 and part not in self._brief.given)):
            self.dropped.setdefault(one, doubt)

    def _ask(self, cones: Cones, point: Point, goals: list[Goal], reach: Reach) -> Model | Answer | set[Lemma]:
        """The lemmas that were used, if all the goals hold."""
        terms, solver, owner = self._terms, self._solver, self._owners.get(_about(goals[0]))
        pulled, steps = (number for goal in goals for number in self._pulled[point, goal]), solver.steps_left
        cone = cones.around(point, [point.goals[one] for one in goals], reach, self.dropped, pulled)
        broken, unopened = terms.no(terms.all(point.goals[one] for one in goals)), cone.unopened
        lemmas, query = dict[Term, Lemma](), list[Term]()
        for fact in cone.facts:
            query.append(terms.implies(fact.path, fact.body))
            if fact.lemma is not None and fact.lemma not in self._brief.given:
                lemmas[switch := self._switch(fact.lemma)] = fact.lemma
                query[-1] = terms.implies(switch, query[-1])
        query += point.path, broken
        if reach in (CLOSE, NEAR, DEEP) and not _sums([broken], unopened):
            unopened = unopened | _sums(query, unopened)
        size = len(asked := in_order(query, {}, unopened))
        if size > _LARGE and isinstance(goals[0], Local):
            solver.steps_left -= size * _STEPS_PER_TERM
            return Answer.UNKNOWN
        query += _partitions(terms, asked, unopened)
        answer = solver.suggest(query, unopened, _SHARES[reach], list(lemmas))
        self._spent[owner] += steps - solver.steps_left if owner else 0
        return {lemmas[one] for one in answer} if isinstance(answer, set) else answer

    def _is_given_up(self, cones: Cones, point: Point, goal: Goal) -> bool:
        if any(cones.record.facts[number].lemma in self.dropped for number in self._pulled[point, goal]):
            self._drop(goal, _doubt(cones.record, point, goal, self._last_model[point, goal], ran_out=False))
        owner = self._owners.get(_about(goal))
        is_orphan = isinstance(goal, Local) and owner is not None and goal.about in self.dropped
        is_orphan |= isinstance(goal, Local) and self._losses[cones, goal.about] >= _ALIKE
        if owner is None and isinstance(_about(goal), Expr):
            share = _FOR_A_LEMMA * (_PATIENCE if self._is_patient(point) else 1)
            is_orphan |= self._wasted[_about(goal)] > self._solver.steps * share
        if is_orphan or self._solver.steps_left <= self._brief.floor or self._spent[owner] > self._allowance:
            self._drop(goal, Doubt(ran_out=True))
        return goal in self.dropped

    def _show(self, cones: Cones, point: Point, goals: list[Goal], reach: Reach) -> None:
        """Shows the goals, or notes a failure of at least one."""
        if not (goals := [one for one in goals if not self._is_given_up(cones, point, one)]):
            return
        steps = self._solver.steps_left
        answer = self._ask(cones, point, goals, reach)
        cost = (steps - self._solver.steps_left) // len(goals)
        if isinstance(answer, set):
            for goal in goals:
                self._leans_on[goal][point] = answer
                self._successes[_about(goal)].append(reach)
                self._dearest[_about(goal)] = max(cost, self._dearest[_about(goal)])
            self._keep(answer)
        elif goals[1:] and not isinstance(answer, Model):
            for half in (goals[: len(goals) // 2], goals[len(goals) // 2 :]):
                self._show(cones, point, half, reach)
        else:
            failed = [one for one in goals if not isinstance(answer, Model) or not answer[point.goals[one]]]
            # A look that fails for one part of a claim mostly fails for them all, as does a close one for any goal.
            is_alike = reach is CLOSE or _about(goals[0]) in self._owners
            others = (one for one in goals if is_alike and len(self._untried(point, one)) > 1)
            for goal in dict.fromkeys([*(failed or goals), *others]):
                self._wasted[_about(goal)] += cost
                self._in_vain[_about(goal), reach] += cost
                self._failures[point, goal].add(reach)
                self._close_misses[_about(goal)] += reach is CLOSE
                if isinstance(answer, Model):
                    self._last_model[point, goal] = answer
                if not self._untried(point, goal) and not self._pull(cones, point, goal):
                    model = self._last_model.get((point, goal))
                    self._losses[cones, _about(goal)] += not isinstance(_about(goal), tuple)
                    self._drop(goal, _doubt(cones.record, point, goal, model, ran_out=model is not answer))

    def _pull(self, cones: Cones, point: Point, goal: Goal) -> bool:
        """Gives a place, or a lemma that came of one, another chance with a new lemma."""
        about, pulled, model = _about(goal), self._pulled[point, goal], self._last_model.get((point, goal))
        depth, root = about.depth + 1 if isinstance(about, Pulled) else 1, self._roots.get(goal, goal)
        if not (isinstance(root, Site) and model and len(pulled) < _MOST_AT_A_POINT):
            return False
        if depth > _MOST_DEPTH or not self._is_patient(point) or self._pulls[root] >= _MOST_PULLS:
            return False
        guards = cones.around(point, [point.goals[goal]], NEAR, self.dropped).facts
        if not (found := self._puller.pull(cones, point, point.goals[goal], guards, model, depth)):
            return False
        pulled.append(found[0])
        self._points += found[1]
        self._roots[cones.record.facts[found[0]].lemma] = root
        self._pulls[root] += 1
        self._failures[point, goal].clear()
        return True


def _sums(roots: Sequence[Term], unopened: set[Term]) -> set[Term]:
    return {
        one for one in in_order(roots, {}, unopened) if one.op == "sum" and one.operands[1:] and one not in unopened
    }


def _partitions(terms: Terms, asked: Sequence[Term], unopened: set[Term]) -> list[Term]:
    """That a value is only one thing at a time, where that is counted. A solver would find it out case by case."""
    tests: dict[Term, dict[Term, None]] = defaultdict(dict)
    for total in (one for one in asked if one.op == "sum" and one not in unopened):
        counted = (one.operands[0] if one.op == "mul" else one for one in total.operands)
        for test in (one for one in counted if one.op == "eq" and one.operands[1].op == "const"):
            tests[test.operands[0]].update({} if test in unopened else {test: None})
    return [
        (terms.eq if len(own) > value.high - value.low else terms.le)(terms.sum(own), terms.true)
        for value, own in tests.items()
        if len(own) > 2
    ]


def _doubt(record: Record, point: Point, goal: Goal, model: Model | None, *, ran_out: bool) -> Doubt:
    if model is None or record.start is None:
        return Doubt(ran_out, is_final=record.start is None)
    whole = Model({one: model[one] for one in in_order([point.goals[goal], point.path], {}) if one.op == "unknown"})
    deciding = whole.deciding(point.goals[goal]) | whole.deciding(point.path)
    about = frozenset(cell for cell, term in enumerate(record.start) if term.op != "const" and term in deciding)
    return Doubt(ran_out, tuple(model[term] for term in record.start), about)

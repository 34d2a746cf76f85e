"""Shows the goals of set-up and of each seat's turn, dropping lemmas until those that are left all hold.

At the end, each goal that is kept has been shown at each of its points, from facts whose lemmas are all kept. A goal is
dropped on anything but `UNSAT`. Everything holds until the first fault, and so for good once no place is open.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.idle_checks import IdleChecks
from fuzznet_rules.verify.places.cones import Cones, Reach
from fuzznet_rules.verify.places.guesses import Guesses, parts_of
from fuzznet_rules.verify.places.record import Goal, Local, Point, Record
from fuzznet_rules.verify.places.sketch import Sketch, Unknowns
from fuzznet_rules.verify.places.walk import State, Walker
from fuzznet_rules.verify.places.watching import Played, Watcher
from fuzznet_rules.verify.proof.prover import Prover
from solver.solving import Answer
from solver.terms import Model, Term, in_order

NEAR, DEEP, WIDE, WHOLE = Reach(3, 1), Reach(30, 0), Reach(8, 2), Reach(1_000, 1_000)
_SHARES = {NEAR: 1 / 50, DEEP: 1 / 200, WIDE: 1 / 40, WHOLE: 1 / 20}
"""Of the solver's budget, for a query of each reach."""
_WATCHED = 150_000
"""Statements of real games in which guesses are tried."""


@dataclass(frozen=True)
class Doubt:
    """Why a goal was dropped. `start` is a rest from which a turn may break it, and `about` are the cells that bear on
    that. With `ran_out`, the solver gave no answer."""

    ran_out: bool
    start: tuple[int, ...] | None = None
    about: frozenset[int] = frozenset()


@dataclass
class Outcome:
    """`held` are the formulas that hold at every rest until a fault."""

    held: list[Expr] = field(default_factory=list)
    unproved: dict[Expr, Doubt] = field(default_factory=dict)
    open_places: dict[Site, Doubt] = field(default_factory=dict)

    def shortfall(self, wanted: Sequence[Expr]) -> int:
        return len(self.open_places) + sum(one in self.unproved for one in wanted)


class PlaceProver:
    def __init__(
        self, prover: Prover, evaluated: Sequence[Expr], samples: Sequence[Sequence[int]], games: Sequence[Played]
    ) -> None:
        self._prover, self._terms, self._evaluated = prover, prover.terms, evaluated
        self._unknowns = Unknowns(prover.terms)
        self._guesses = Guesses(prover.program, self._unknowns, IdleChecks())
        self._guessed = self._guesses.about_rests(samples)
        self._siblings: Mapping[Hashable, list[Expr]] = {}
        """For each part of a claim, the others. They aren't worth proving once it has been dropped."""
        self._floor = max(prover.solver.steps_left - prover.solver.steps, 0)
        """Where the solver's steps stand when this has had its share, which is the budget of one query."""
        self._last_cost = 0
        self._games, self._wanted = games, set[Expr]()
        self._dropped: dict[Goal, Doubt] = {}

    @property
    def can_go_again(self) -> bool:
        return self._prover.solver.steps_left - self._floor > 2 * self._last_cost

    def _records(self, formulas: Sequence[Expr]) -> Iterator[Record]:
        prover, terms, program = self._prover, self._terms, self._prover.program
        for seat in range(program.players + 1):
            cells = list(prover.free if seat else map(terms.const, program.initial))
            if seat:
                cells[program.over.base], cells[program.to_move.base] = terms.false, terms.const(seat)
            walker = Walker(self._unknowns, prover.cards, self._guesses, Record(list(cells) if seat else None))
            state = State(terms.true, cells, {})
            if seat:
                walker.know_types(state, range(len(cells)))
                walker.know_rest(state)
            if end := walker.body(program.turn if seat else program.setup, state):
                sketch = Sketch(self._unknowns, end.cells)
                for formula in self._evaluated:
                    walker.value(end.path, sketch, formula)
                walker.show(end.path, {formula: sketch.value(formula) for formula in formulas})
            yield walker.record

    def prove(self, wanted: Sequence[Expr], lemmas: Sequence[Expr] = ()) -> Outcome:
        """Proves what it can of the formulas and the places. The `lemmas` are tried beside those from the rules."""
        cards, steps = self._prover.cards, self._prover.solver.steps_left
        parts = {one: () if one is cards.formula and cards.is_proved else parts_of(one) for one in wanted}
        carried = [
            *(part for own in parts.values() for part in own),
            *(part for one in lemmas for part in parts_of(one)),
        ]
        formulas = list(dict.fromkeys([*carried, *self._guessed]))
        self._wanted = set(carried)
        known = [part for one in self._prover.known if one is not cards.formula for part in parts_of(one)]
        self._guesses.assume(dict.fromkeys([*known, *formulas]), self._wanted.union(known))
        formulas = [one for one in formulas if one not in known]
        Watcher(self._guesses, _WATCHED).watch(self._games)
        self._dropped = {}
        owners = Counter(part for own in parts.values() for part in set(own))
        self._siblings = {part: [one for one in own if owners[one] == 1] for own in parts.values() for part in own}
        points = [(cones, one) for cones in map(Cones, self._records(formulas)) for one in cones.record.points]
        self._settle(points, lambda goal: not isinstance(goal, Site))
        self._settle(points, lambda goal: isinstance(goal, Site))
        self._last_cost = steps - self._prover.solver.steps_left
        outcome = Outcome(open_places={goal: why for goal, why in self._dropped.items() if isinstance(goal, Site)})
        self._guessed = [one for one in self._guessed if one not in self._dropped or self._dropped[one].start]
        for formula in dict.fromkeys([*wanted, *lemmas]):
            doubts = (self._dropped[one] for one in parts.get(formula, parts_of(formula)) if one in self._dropped)
            if doubt := next(doubts, None):
                is_plain = all(map(self._guesses.is_plain, parts_of(formula)))
                outcome.unproved[formula] = doubt if is_plain else Doubt(doubt.ran_out)
            else:
                outcome.held.append(formula)
        outcome.held += (one for one in self._guessed if one not in self._dropped)
        return outcome

    def _settle(self, points: Sequence[tuple[Cones, Point]], is_wanted: Callable[[Goal], bool]) -> None:
        """Goes round until every wanted goal has been dropped, or shown from lemmas that are still kept."""
        leans_on: dict[tuple[Point, Goal], set[Goal]] = {}
        is_settled, dropped = False, self._dropped
        while not is_settled:
            before = len(dropped)
            for cones, point in points:
                goals = [
                    goal
                    for goal in point.goals
                    if is_wanted(goal) and goal not in dropped
                    if (point, goal) not in leans_on or not leans_on[point, goal].isdisjoint(dropped)
                ]
                for tries in dict.fromkeys(map(self._tries, goals)):
                    shown = self._shown(cones, point, [one for one in goals if self._tries(one) == tries], tries)
                    leans_on.update(((point, goal), used) for goal, used in shown)
            is_settled = len(dropped) == before

    def _tries(self, goal: Goal) -> tuple[Reach, ...]:
        """How far to look, each time that the last try has failed. A guess is given up sooner."""
        about = goal.about if isinstance(goal, Local) else goal
        if isinstance(about, tuple):
            return (DEEP,)
        is_wanted = isinstance(about, Site) or about in self._wanted
        return (NEAR, DEEP, WIDE, WHOLE)[: 2 + is_wanted + (not isinstance(goal, Local))]

    def _shown(
        self, cones: Cones, point: Point, goals: list[Goal], tries: Sequence[Reach]
    ) -> Iterator[tuple[Goal, set[Goal]]]:
        """Each of the goals that can be shown, with the lemmas that it may have used. The others are dropped."""
        terms, later = self._terms, list[Goal]()
        while goals := [one for one in goals if one not in self._dropped]:
            if self._prover.solver.steps_left <= self._floor:
                self._dropped.update(dict.fromkeys(goals, Doubt(ran_out=True)))
                break
            cone = cones.around(point, (point.goals[one] for one in goals), tries[0], self._dropped)
            facts = [terms.implies(fact.path, fact.body) for fact in cone.facts]
            broken = terms.no(terms.all(point.goals[one] for one in goals))
            query, unopened = [*facts, point.path, broken], cone.unopened
            if tries[0] in (NEAR, DEEP) and not _sums([broken], unopened):
                unopened = unopened | _sums(query, unopened)
            answer = self._prover.solver.suggest(query, unopened, _SHARES[tries[0]])
            if answer is Answer.UNSAT:
                used: set[Goal] = {fact.lemma for fact in cone.facts if fact.lemma is not None}
                yield from ((goal, used) for goal in goals)
                break
            if not isinstance(answer, Model) and goals[1:]:
                for half in (goals[: len(goals) // 2], goals[len(goals) // 2 :]):
                    yield from self._shown(cones, point, half, tries)
                break
            failed = [one for one in goals if not isinstance(answer, Model) or not answer[point.goals[one]]] or goals
            for goal in failed:
                if not tries[1:]:
                    doubt = _doubt(cones.record, point, goal, answer)
                    self._dropped |= {
                        one: doubt for one in (goal, *self._siblings.get(goal, ())) if one not in self._dropped
                    }
                else:
                    later.append(goal)
            goals = [one for one in goals if one not in failed]
            if later and later[0] in self._siblings and goals:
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

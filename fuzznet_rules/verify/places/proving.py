"""Proves the claims and the places of set-up and of each seat's turn.

All that is proved holds until the first fault, and so for good once no place is open. An attempt may assume what an
earlier one proved, and need not close a place again.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.idle_checks import IdleChecks
from fuzznet_rules.verify.places.guesses import Guesses, parts_of
from fuzznet_rules.verify.places.record import Goal, Head, Local, Record
from fuzznet_rules.verify.places.showing import Brief, Doubt, Showing
from fuzznet_rules.verify.places.sketch import Unknowns
from fuzznet_rules.verify.places.totals import Version
from fuzznet_rules.verify.places.walk import State, Walker
from fuzznet_rules.verify.places.watching import Played, Watcher
from fuzznet_rules.verify.proof.prover import Prover

_BUDGETS = 2.5
"""Its share of the solver, as so many times the budget of one query."""
_KEPT_BACK = 1
"""So many of those are kept for the last attempt."""
_WATCHED = 150_000
"""Statements of real games in which guesses are tried."""


@dataclass
class Outcome:
    """`held` are the formulas that hold at every rest until a fault."""

    held: list[Expr] = field(default_factory=list)
    unproved: dict[Expr, Doubt] = field(default_factory=dict)
    open_places: dict[Site, Doubt] = field(default_factory=dict)
    failed_lemmas: list[Doubt] = field(default_factory=list)

    def is_complete(self, wanted: Sequence[Expr]) -> bool:
        return not self.open_places and self.unproved.keys().isdisjoint(wanted)


class PlaceProver:
    def __init__(
        self,
        prover: Prover,
        evaluated: Sequence[Expr],
        samples: Sequence[Sequence[int]] | None,
        games: Sequence[Played],
        stands: Callable[[Expr], bool] = bool,
    ) -> None:
        """Without `samples`, the only guesses about rests are those about resets and the end. `stands` says
        whether a search for a game that breaks a formula finds none."""
        self._prover, self._terms, self._evaluated = prover, prover.terms, evaluated
        self._unknowns = Unknowns(prover.terms)
        self._guesses = Guesses(prover.program, self._unknowns, IdleChecks())
        self._guessed = self._guesses.about_rests(samples)
        self._games, self._last_cost = games, 0
        left, has_successor = prover.solver.steps_left, not prover.is_large and prover.can_follow
        self._floor = max(left - int(_BUDGETS * prover.solver.steps), left // (3 if has_successor else 12))
        """Where the solver's steps stand when this has had its share."""
        self._stands, self._hopeless = stands, dict[Goal, Doubt]()
        self._held: dict[Expr, None] = {}
        self._open: dict[Site, Doubt] | None = None
        """The places that no attempt so far has closed."""

    def about_moves(self, samples: Sequence[Sequence[int]]) -> list[Expr]:
        """More guesses, for the places that are open."""
        return self._guesses.about_moves((self._open or {}).keys(), samples)

    @property
    def can_go_again(self) -> bool:
        return self._prover.solver.steps_left - self._floor > max(
            2 * self._last_cost, self._prover.solver.steps * _KEPT_BACK
        )

    def _is_broken(self, goal: Goal) -> bool:
        """A guess that only the samples speak for is put to the test before it is proved."""
        return isinstance(goal, Expr) and goal in self._guesses.from_samples and not self._stands(goal)

    def _records(self, formulas: Sequence[Expr]) -> list[Record]:
        prover, terms, program = self._prover, self._terms, self._prover.program
        lasting = [one.base + at for one in program.arrays if one.role != "trace" for at in range(one.size)]
        over, to_move = program.over.base, program.to_move.base
        records, starts, ends = list[Record](), list[tuple[Head, State]](), list[tuple[Walker, State]]()
        for seat in range(program.players + 1):
            cells = list(prover.free if seat else map(terms.const, program.initial))
            if seat:
                cells[over], cells[to_move] = terms.false, terms.const(seat)
            records.append(Record(list(cells) if seat else None))
            walker = Walker(self._unknowns, prover.cards, self._guesses, records[-1])
            state = State(terms.true, cells, {}, Version(list(cells)))
            if seat:
                starts.append((walker.head(state, lasting, (), ()), state.under(terms.true)))
                walker.know_types(state, range(len(cells)))
                walker.know_rest(state)
            if end := walker.body(program.turn if seat else program.setup, state):
                sketch = walker.sketch(end)
                for formula in self._evaluated:
                    walker.value(end.path, sketch, formula)
                walker.show(end.path, {formula: sketch.value(formula) for formula in formulas})
                ends.append((walker, end))
        for (head, start), (walker, end) in product(starts, ends):
            is_next = terms.all(terms.eq(end.cells[cell], start.cells[cell]) for cell in (over, to_move))
            head.arrivals.append(replace(walker.arrival(start, end, lasting, ()), condition=is_next))
        return records

    def prove(self, wanted: Sequence[Expr], lemmas: Sequence[Expr] = (), *, is_patient: bool = True) -> Outcome:
        """Proves what it can of the formulas and the places, on top of what earlier calls proved. The `lemmas` may be
        leaned on, beside the guesses. Unless it `is_patient`, it asks only small questions."""
        cards = self._prover.cards
        parts = {one: () if one is cards.formula and cards.is_proved else parts_of(one) for one in wanted}
        offered = [*map(build.without_faults, lemmas)]
        dropped = self._attempt(parts, offered, is_patient=is_patient)
        outcome = Outcome(open_places=dict(self._open or {}))
        for formula, own in parts.items():
            if doubt := next((dropped[one] for one in own if one in dropped), None):
                outcome.unproved[formula] = doubt if all(map(self._guesses.is_plain, own)) else Doubt(doubt.ran_out)
            else:
                outcome.held.append(formula)
        outcome.held += (one for one in self._held if one not in outcome.held)
        outcome.failed_lemmas = [dropped[one] for one in offered if one in dropped]
        return outcome

    def _attempt(
        self, claims: Mapping[Expr, Sequence[Expr]], lemmas: Sequence[Expr], *, is_patient: bool
    ) -> dict[Goal, Doubt]:
        """Walks the rules with the parts of these claims, and returns the goals that were dropped."""
        solver, cards, steps = self._prover.solver, self._prover.cards, self._prover.solver.steps_left
        known = [part for one in self._prover.known if one is not cards.formula for part in parts_of(one)]
        given, wanted = dict.fromkeys([*known, *self._held]), [part for own in claims.values() for part in own]
        formulas = [one for one in dict.fromkeys([*wanted, *lemmas, *self._guessed]) if one not in given]
        self._guesses.assume([*given, *formulas], {*wanted, *known}, set(lemmas))
        Watcher(self._guesses, _WATCHED).watch(self._games)
        records = self._records(formulas)
        valued = {*wanted, *lemmas, *known, *self._guesses.unless_ending}
        brief = Brief(claims, valued, given.keys(), self._is_broken, self._floor, is_patient)
        showing = Showing(self._terms, solver, records, brief)
        showing.dropped |= {one: why for one, why in self._hopeless.items() if one not in given}
        sites = (
            goal for record in records for point in record.points for goal in point.goals if isinstance(goal, Site)
        )
        showing.settle(one for one in sites if self._open is None or one in self._open)
        showing.settle(wanted)
        self._held |= dict.fromkeys(one for one in formulas if one in showing.kept)
        self._open = {goal: why for goal, why in showing.dropped.items() if isinstance(goal, Site)}
        self._hopeless |= {
            one: why for one, why in showing.dropped.items() if why.is_final and not isinstance(one, Local)
        }
        self._last_cost = steps - solver.steps_left
        return showing.dropped

"""Proves formulas about every rest of one program, by induction over turns.

The base is every completed set-up. The step is a turn by each seat from a position that is wholly free, but for the
types of its cells and what is being proved about rests. A formula that looks back at the last turn is never assumed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import product
from typing import Final, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import reads
from fuzznet_rules.ir.expressions import Expr, cells_read
from fuzznet_rules.ir.program import Program
from fuzznet_rules.verify.proof import lemmas
from fuzznet_rules.verify.proof.formulas import Formulas, member
from fuzznet_rules.verify.proof.symbolic import Run, execute
from solver.induction import Case, prove
from solver.solving import Answer, Solver
from solver.terms import Term, Terms


class Obligations(Enum):
    NO_FAULT = "Neither the rules nor the claims ever fault."


NO_FAULT: Final = Obligations.NO_FAULT
Property: TypeAlias = Expr | Obligations


@dataclass(frozen=True)
class Gap:
    """Where a proof stopped: after `moves` from the rest `start`, or from set-up if that is None. No moves are given
    if the budget ran out."""

    start: tuple[int, ...] | None
    moves: tuple[int, ...] | None
    assumed: tuple[Expr, ...] = ()
    """What the proof had to go on, and is true of `start`."""
    can_do_more: bool = False
    """Whether a larger budget would give the solver more."""


class _Transition:
    def __init__(self, terms: Terms, run: Run, given: Sequence[Term], is_turn: bool) -> None:
        self.run = run
        self.given = given
        self.before = Formulas(terms, run.before) if is_turn else None
        self.after = Formulas(terms, run.after)


class Prover:
    """`known` holds what has been proved of every rest. Nothing is added to it until faults have been ruled out."""

    def __init__(self, program: Program, solver: Solver, known: Sequence[Expr] = ()) -> None:
        self.program = program
        self.solver = solver
        self.terms = terms = Terms()
        self.known: list[Expr] = list(known)
        self.faultless = False
        self._free = [terms.false]
        self._typed: list[Term] = []
        for array in program.arrays:
            cells = [terms.unknown(array.domain.low, array.domain.high) for _ in range(array.size)]
            self._free += cells
            self._typed += [] if array.domain.gapless else [member(terms, array.domain, cell) for cell in cells]
        self._setup = _Transition(
            terms, execute(terms, program.setup, list(map(terms.const, program.initial))), [], False
        )

    @cached_property
    def _turns(self) -> list[_Transition]:
        """One for each seat, in the first round and after it: knowing which lets much of the turn fold away."""
        terms, program, turns = self.terms, self.program, []
        split = [array for array in (program.first_round, program.to_move) if array]
        for values in product(*(array.domain.values for array in split)):
            cells = list(self._free)
            cells[program.over.base] = terms.false
            for array, value in zip(split, values, strict=True):
                cells[array.base] = terms.const(value)
            turns.append(_Transition(terms, execute(terms, program.turn, cells), self._typed, True))
        return turns

    def setup_is_impossible(self) -> bool:
        return self.solver.check([self._setup.run.completed]) is Answer.UNSAT

    def start(self, formulas: Sequence[Expr], evaluated: Sequence[Expr]) -> dict[Property, Gap]:
        """Proves that nothing faults, also in the `evaluated` formulas, together with as many of `formulas` as it can.
        Returns the gaps. If `NO_FAULT` is among them, nothing has been proved."""
        afterwards = [one.run.after for one in (self._setup, *self._turns)]
        wanted = list(dict.fromkeys([*lemmas.about_resets(self.program, afterwards), *formulas]))
        return self._establish([NO_FAULT, *wanted], evaluated)

    def extend(self, formulas: Sequence[Expr]) -> dict[Property, Gap]:
        """Proves more, on top of what is known. Returns the gaps."""
        assert self.faultless
        left = [formula for formula in dict.fromkeys(formulas) if not self._follows(formula)]
        self._learn(formula for formula in formulas if formula not in left)
        return self._establish(left) if left else {}

    def _establish(self, wanted: Sequence[Property], evaluated: Sequence[Expr] = ()) -> dict[Property, Gap]:
        gaps = self._induct([self._setup, *self._turns], wanted, evaluated)
        self.faultless = self.faultless or NO_FAULT not in gaps
        self._learn(formula for formula in wanted if formula is not NO_FAULT and formula not in gaps and self.faultless)
        return gaps

    def can_be_read(self, shown: Sequence[Expr]) -> bool:
        """Whether no rating faults, nor any of `shown` in any position. It starts from the facts that bear on them."""
        terms, free = self.terms, Formulas(self.terms, self._free)
        if self.solver.check([*self._typed, terms.no(terms.all(map(free.safe, shown)))]) is Answer.UNSAT:
            shown = ()
        read = cells_read(*shown)
        nearest = [formula for formula in self.known if read & cells_read(formula)]
        for one in (self._setup, *self._turns):
            misread = one.run.misread(terms, shown)
            for known in (nearest, self.known):
                facts = [*one.given, *map(one.before.holds, known)] if one.before else []
                if self.solver.check([*facts, misread]) is Answer.UNSAT:
                    break
            else:
                return False
        return True

    def never_from(self, cells: Sequence[int], goal: Expr, seen: Iterable[Sequence[int]]) -> bool:
        """Whether no turn after this reachable rest ends with `goal`, because some values can't rise or fall from what
        they are now. `seen` are later rests, which rule out most such guesses cheaply."""
        assert self.faultless
        avoided = build.negate(goal)
        wanted = list(dict.fromkeys([avoided, *lemmas.bounds_seen(self.program, [cells, *seen])]))
        here = Formulas(self.terms, list(map(self.terms.const, cells)))
        if not reads(goal, "trace") and here.holds(avoided) is not self.terms.true:
            return False
        return avoided not in self._induct(self._turns, wanted)

    def _learn(self, formulas: Iterable[Expr]) -> None:
        self.known += [formula for formula in formulas if not reads(formula, "trace")]

    def _follows(self, formula: Expr) -> bool:
        """Whether it follows from what is known, with no turn taken: first with each scoring line as one unknown."""
        free = Formulas(self.terms, self._free)
        denied = self.terms.no(free.value(formula))
        if self.solver.check([denied], abstract=True) is Answer.UNSAT:
            return True
        return self.solver.check([*self._typed, *map(free.holds, self.known), denied]) is Answer.UNSAT

    def _induct(
        self, transitions: Sequence[_Transition], wanted: Sequence[Property], evaluated: Sequence[Expr] = ()
    ) -> dict[Property, Gap]:
        terms = self.terms
        assumable = [formula for formula in wanted if formula is not NO_FAULT and not reads(formula, "trace")]

        def broken(one: _Transition, formula: Property) -> Term:
            if formula is not NO_FAULT:
                if formula in assumable and one.before and one.before.holds(formula) is one.after.holds(formula):
                    return terms.false
                return terms.all((one.run.completed, terms.no(one.after.holds(formula))))
            unsafe = terms.no(terms.all(map(one.after.safe, evaluated)))
            return terms.any((one.run.fault, terms.all((one.run.completed, unsafe))))

        cases = [
            Case[Property](
                [*one.given, *map(one.before.holds, self.known)] if one.before else [],
                {formula: one.before.holds(formula) for formula in assumable} if one.before else {},
                {formula: broken(one, formula) for formula in wanted},
            )
            for one in transitions
        ]
        gaps: dict[Property, Gap] = {}
        for formula, drop in prove(terms, self.solver, cases, wanted).items():
            one, model = transitions[drop.case], drop.model
            if model is None:
                gaps[formula] = Gap(None, None, can_do_more=self.solver.can_do_more)
            else:
                start = tuple(model[cell] for cell in one.run.before) if one.before else None
                assumed = [
                    given for given in (*self.known, *assumable) if one.before and model[one.before.holds(given)]
                ]
                gaps[formula] = Gap(start, tuple(one.run.moves(model)), tuple(assumed))
        return gaps

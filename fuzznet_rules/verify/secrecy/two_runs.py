"""Proves that two runs which look the same to a seat offer it the same moves, by running the turn twice on terms.

Moves are matched by how many came before them, and not by where they stand in the rules, since a secret may send the
two runs different ways. Anything that is left out of what the seat has seen only makes the proof harder.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Var
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.secrets import Veil, seen_cells
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.source import Span
from fuzznet_rules.verify.proof.formulas import Formulas, member
from fuzznet_rules.verify.proof.prover import Prover
from fuzznet_rules.verify.proof.symbolic import Decision, Run, execute
from fuzznet_rules.verify.secrecy.in_step import OpenQuestion
from solver.solving import Answer
from solver.terms import Model, Term, Terms

_QUICK_SHARE, _SHARE = 0.02, 0.1
"""Of the solver's budget, for the first tries at a query and for the last."""


def size_of_two_runs(program: Program) -> int:
    """Roughly how many terms the proof would build: it runs each seat's turn for each seat, and compares the views at
    each two choices."""

    def written_out(cost: Callable[[ir.Statement], int]) -> int:
        return sum(ir.along_longest_run(body, cost, sum) for body in (program.setup, program.turn))

    choices = written_out(lambda one: isinstance(one, ir.Choose))
    statements = written_out(lambda one: 1 + sum(expr.work for expr in ir.own_expressions(one)))
    return program.players**2 * (statements + choices * len(program.initial))


@dataclass(frozen=True, eq=False)
class _Move:
    """A choice that a run may make a move at, after `earlier` others."""

    decision: Decision
    is_made: Term
    earlier: Term
    actor: Term


def _moves(terms: Terms, run: Run) -> list[_Move]:
    found: list[_Move] = []
    for one in run.decisions:
        is_made = terms.all((one.reached, terms.lt(one.pick, terms.const(len(one.options)))))
        found.append(_Move(one, is_made, terms.sum(move.is_made for move in found), one.position.value(one.actor)))
    return found


def _meets(terms: Terms, option: ir.Option, position: Formulas) -> Iterator[Term]:
    """All that makes the move legal whose arguments the position holds."""
    yield from (position.value(guard.condition) for guard in option.all_guards)
    for param in option.params:
        if param.picking:
            for pick, fits in zip(param.picking.picks, param.picking.fits, strict=True):
                yield terms.implies(terms.lt(terms.false, position.value(pick)), position.value(fits))
        elif param.slot.subset:
            bits = (terms.bit(position.value(param.var), place) for place in range(len(param.eligible)))
            yield from map(terms.implies, bits, map(position.value, param.eligible))
        else:
            yield member(terms, param.slot.domain, position.value(param.var))


class _Pair:
    """Two runs of one turn, as one seat sees them."""

    def __init__(self, terms: Terms, seat: int, seen: Sequence[int], first: list[_Move], second: list[_Move]) -> None:
        self._terms, self._seat, self._seen = terms, seat, seen
        self.matched = [
            (at, other_at, one, other, both)
            for (at, one), (other_at, other) in product(enumerate(first), enumerate(second))
            if (both := terms.all((terms.eq(one.earlier, other.earlier), one.is_made, other.is_made))).high
        ]
        self._alike: dict[tuple[_Move, _Move], Term] = {}

    def same_view(self, one: _Move, other: _Move) -> Term:
        first, second = one.decision.position.cells, other.decision.position.cells
        return self._terms.all(
            (self._terms.eq(one.actor, other.actor), *(self._terms.eq(first[at], second[at]) for at in self._seen))
        )

    def _picked(self, move: _Move) -> Iterator[tuple[Term, ir.Option]]:
        for place, (option, _) in enumerate(move.decision.options):
            yield self._terms.eq(move.decision.pick, self._terms.const(place)), option

    def _same_move(self, one: _Move, other: _Move) -> Iterator[Term]:
        terms, here, there = self._terms, one.decision.position, other.decision.position
        for (picked, option), (also, another) in product(self._picked(one), self._picked(other)):
            veil, its_veil = (
                position.value(each.veils[self._seat - 1]) if each.veils else terms.false
                for position, each in ((here, option), (there, another))
            )
            same = [terms.eq(veil, its_veil)]
            if option.kind.name != another.kind.name:
                same.append(terms.eq(veil, terms.const(Veil.ALL)))
            elif option.kind is another.kind:
                arguments = map(terms.eq, map(here.value, option.variables), map(there.value, another.variables))
                same.append(terms.implies(terms.eq(veil, terms.false), terms.all(arguments)))
            yield terms.implies(terms.all((picked, also)), terms.all(same))

    def same_so_far(self, at: int, other_at: int) -> Iterator[Term]:
        for place, other_place, one, other, both in self.matched:
            if place < at and other_place < other_at:
                if (one, other) not in self._alike:
                    same = self._terms.all((self.same_view(one, other), *self._same_move(one, other)))
                    self._alike[one, other] = self._terms.implies(both, same)
                yield self._alike[one, other]

    def _offers(self, other: _Move, option: ir.Option, here: Formulas) -> Iterator[Term]:
        """For each option that could be the same move: whether it is legal with these arguments."""
        terms = self._terms
        for _, another in self._picked(other):
            pairs = list(zip(option.kind.slots, another.kind.slots, strict=False))
            is_alike = all(a == b or (a.domain.sort is b.domain.sort and not (a.subset or b.subset)) for a, b in pairs)
            if another.kind.name == option.kind.name and len(option.params) == len(another.params) and is_alike:
                given: dict[Var, Term] = dict(zip(another.variables, map(here.value, option.variables), strict=True))
                inside = (terms.between(var.low, value, var.high) for var, value in given.items())
                narrowed = {var: terms.narrow(value, var.low, var.high) for var, value in given.items()}
                yield terms.all((*inside, *_meets(terms, another, other.decision.position.with_values(narrowed))))

    def differs(self, one: _Move, other: _Move) -> Term:
        """When the first run's move is legal, and is not on offer in the second."""
        terms, here = self._terms, one.decision.position
        return terms.any(
            terms.all((picked, *_meets(terms, option, here), terms.no(terms.any(self._offers(other, option, here)))))
            for picked, option in self._picked(one)
        )


class TwoRuns:
    """Runs each turn twice, for a prover that has ruled out faults."""

    def __init__(self, prover: Prover) -> None:
        self._prover, self._terms, self._program = prover, prover.terms, prover.program

    @cached_property
    def _other_cells(self) -> list[Term]:
        return [self._terms.unknown(cell.low, cell.high) for cell in self._prover.free]

    def _seen(self, seat: int) -> list[int]:
        """The cells that the seat sees, without the moves that were revealed if one move could have two numbers."""
        program = self._program
        assert program.secrets
        names = [kind.name for kind in program.move_kinds if kind.name != DRAW_MOVE or kind not in program.chance_kinds]
        left_out = program.secrets.revealed if len(set(names)) < len(names) else None
        return [array.base + index for array, index in seen_cells(program.arrays, seat) if array is not left_out]

    def doubt(self) -> OpenQuestion | None:
        """Where the proof that secrets are kept stopped, or None if it went through."""
        prover, terms, program = self._prover, self._terms, self._program
        for transition in (prover.setup, *prover.turns):
            first, second = _moves(terms, transition.run), None
            for seat in range(1, program.players + 1):
                if not any(terms.eq(move.actor, terms.const(seat)).high for move in first):
                    continue
                seen = self._seen(seat)
                start, given = list(transition.run.before), list[Term]()
                if transition.before:
                    start, second = list(self._other_cells), None
                    for cell in seen:
                        start[cell] = transition.run.before[cell]
                    gappy = [one for one in program.arrays if not one.domain.gapless]
                    given += (member(terms, one.domain, cell) for one in gappy for cell in start[one.cells])
                    given += (*transition.given, *map(transition.before.holds, prover.known))
                    given += map(Formulas(terms, start).holds, prover.known)
                second = second or execute(
                    terms, program.turn if transition.before else program.setup, start, in_range=prover.cards.in_range
                )
                found = self._ask(_Pair(terms, seat, seen, first, _moves(terms, second)), seat, given)
                if isinstance(found, tuple):
                    games = tuple(transition.run.moves(found[0])), tuple(second.moves(found[0]))
                    return OpenQuestion(seat, found[1], None if transition.before else games)
                if found is not Answer.UNSAT:
                    return OpenQuestion(seat)
        return None

    def _ask(self, pair: _Pair, seat: int, given: list[Term]) -> tuple[Model, Span] | Answer:
        """Asks the solver for a leak: first from the seat's view alone, with the cells taken for unknowns, which is
        enough for most games."""
        terms, solver, leaks = self._terms, self._prover.solver, dict[Term, tuple[int, int, _Move, _Move]]()
        for at, other_at, one, other, both in pair.matched:
            if (is_its_move := terms.all(terms.eq(move.actor, terms.const(seat)) for move in (one, other))).high:
                leak = terms.all((both, is_its_move, pair.same_view(one, other), pair.differs(one, other)))
                leaks[leak] = at, other_at, one, other
        moves = {move for _, _, one, other in leaks.values() for move in (one, other)}
        cells = {cell for move in moves for cell in move.decision.position.cells if cell.operands}
        if solver.check([terms.any(leaks)], abstract=cells, share=_QUICK_SHARE) is Answer.UNSAT:
            return Answer.UNSAT
        whole = {
            terms.all((leak, one.decision.legal, other.decision.legal, *pair.same_so_far(at, other_at))): one
            for leak, (at, other_at, one, other) in leaks.items()
        }
        found = solver.check([terms.any(whole)], share=_QUICK_SHARE)
        if found is not Answer.UNSAT:
            found = solver.check([*given, terms.any(whole)], share=_SHARE)
        if not isinstance(found, Model):
            return found
        decision = next(one.decision for leak, one in whole.items() if found[leak])
        return found, decision.options[found[decision.pick]][0].span

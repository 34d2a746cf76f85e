"""Runs set-up and the first few turns on terms, so that the solver can be asked for a game, however unlikely it is."""

from collections.abc import Iterator, Sequence

from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.verify.proof.prover import NO_FAULT, Property, Prover
from fuzznet_rules.verify.proof.symbolic import Run, execute, position_at
from solver.solving import Answer
from solver.terms import Model, Term

_MOST_TERMS = 400_000


class Unrolling:
    """A game's first turns, on terms. `runs[n]` is turn `n`, after set-up. What it finds is only a suggestion, until it
    has been replayed."""

    def __init__(self, prover: Prover) -> None:
        self._prover, self._terms = prover, prover.terms
        self.runs: list[Run] = [prover.setup.run]
        self._began: list[Term] = [prover.terms.true]
        self._size = 0

    def depths(self, turns: int) -> Iterator[int]:
        """Each depth up to `turns`, for as long as a game can go on and the terms aren't too many."""
        terms, program = self._terms, self._prover.program
        for depth in range(turns + 1):
            if depth == len(self.runs):
                began = terms.all((self.reached(depth - 1), terms.no(self.runs[-1].after[program.over.base])))
                if began is terms.false or self._size > _MOST_TERMS:
                    return
                self._size -= terms.count
                self.runs.append(execute(terms, program.turn, self.runs[-1].end))
                self._size += terms.count
                self._began.append(began)
            yield depth

    def reached(self, depth: int) -> Term:
        """When the game gets to the rest after `depth` turns."""
        return self._terms.all((self._began[depth], self.runs[depth].completed))

    def game(self, model: Model, depth: int) -> Moves:
        return tuple(move for run in self.runs[: depth + 1] for move in run.moves(model))

    def games(
        self, goals: Sequence[Property], evaluated: Sequence[Expr], turns: int, share: float
    ) -> Iterator[tuple[Property, Moves]]:
        """For each formula, a game of the fewest turns that ends with it true; and for `NO_FAULT`, one that faults."""
        terms, solver, waiting = self._terms, self._prover.solver, list(goals)
        for depth in self.depths(turns):
            run = self.runs[depth]
            end = position_at(terms, run.end)
            for goal in list(waiting):
                if goal is NO_FAULT:
                    unsafe = terms.all((run.completed, terms.no(terms.all(map(end.safe, evaluated)))))
                    facts = [self._began[depth], terms.any((run.fault, unsafe))]
                else:
                    facts = [self.reached(depth), end.holds(goal)]
                answer = solver.check(facts, share=share / max(depth - 1, 1))
                if answer is not Answer.UNSAT:
                    waiting.remove(goal)
                if isinstance(answer, Model):
                    yield goal, self.game(answer, depth)
            if not waiting:
                return

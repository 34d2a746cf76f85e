"""Runs the prover of places by itself, and holds what it says to what the reference engine does."""

import textwrap
from collections import deque
from random import Random

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.claims import Holds
from fuzznet_rules.ir.idle_checks import IdleChecks
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.verify.judge import Judge
from fuzznet_rules.verify.places.guesses import Guesses
from fuzznet_rules.verify.places.proving import PlaceProver
from fuzznet_rules.verify.places.record import Record
from fuzznet_rules.verify.places.sketch import Unknowns
from fuzznet_rules.verify.places.totals import Version
from fuzznet_rules.verify.places.walk import State, Walker, sites_in
from fuzznet_rules.verify.proof.prover import Prover
from solver.solving import Solver
from tests.agreement.trials import lower

CUT_EVERYTHING = ("fuzznet_rules.verify.places.guesses.WRITTEN_OUT", "fuzznet_rules.verify.places.sketch.MOST_WORK")
"""With these at 0, every loop is cut and every fold is an unknown."""
WIDE_ARRAYS = ("fuzznet_rules.verify.places.sketch.MOST_CELLS", "fuzznet_rules.verify.places.walk.MOST_CELLS")
"""With these at 1, only an index that is known is followed."""


class Trial:
    """`rests` and `faults` are those of real games, as far as their first faults: all of them, if `is_whole`."""

    def __init__(self, compiled, most_steps=4_000, budget=10_000_000):
        self.compiled, self.program = compiled, compiled.program
        evaluated = dict.fromkeys(one for claim in compiled.claims for one in claim.formulas if one.faults)
        self.judge = Judge(Playable(compiled), list(evaluated))
        statements = ir.walk(self.program.setup + self.program.turn)
        self.sites = {site for one in statements for expr in ir.own_expressions(one) for site in sites_in(expr)}
        self.prover = Prover(self.program, Solver(budget))
        self.rests, self.faults = {}, set()
        self.is_whole = self._visit(most_steps)
        for seed in range(0 if self.is_whole else most_steps // 200):
            self.random_game(Random(seed))

    def _note_rest(self, cells):
        if (rest := tuple(cells[: len(self.program.initial)])) not in self.rests:
            for formula in self.judge.evaluated:
                evaluate(formula, rest)
            self.rests[rest] = None

    def _visit(self, steps):
        machine, seen = self.judge.machine, set()
        waiting = deque([((), None)])
        while waiting and (steps := steps - 1) >= 0:
            cells, move = waiting.popleft()
            stepper = Stepper.at(machine, cells)
            try:
                stepper.set_up() if not cells else stepper.go_on() if move is None else stepper.play(move)
                if not stepper.legal:
                    self._note_rest(stepper.cells)
            except RuleFault as fault:
                self.faults.add(fault.site)
                continue
            if (cells := tuple(stepper.cells)) not in seen and (stepper.legal or not stepper.is_over):
                seen.add(cells)
                waiting += ((cells, move) for move in stepper.legal or [None])
        return not waiting

    def random_game(self, random, most_moves=100):
        """Its moves and its rests."""
        stepper, rests = Stepper.at(self.judge.machine), []

        def choose(stepper):
            return random.choice(stepper.legal) if len(stepper.played) < most_moves else None

        try:
            for cells in stepper.set_up().rests(choose):
                self._note_rest(cells)
                rests.append(tuple(cells[: len(self.program.initial)]))
        except RuleFault as fault:
            self.faults.add(fault.site)
        return tuple(stepper.played), rests

    def proof(self, wanted, random=None, most_moves=8):
        """With `random`, guesses are first tried in two games. Without, only the solver weeds them out."""
        played = [self.random_game(random, most_moves) for _ in range(2 if random else 0)]
        samples = [rest for _, rests in played for rest in rests]
        games = [self.judge.sample(moves)[1] for moves, _ in played]
        places = PlaceProver(self.prover, self.judge.evaluated, samples, games)
        if earlier := wanted[1::2]:  # A later call builds on an earlier one.
            places.prove(earlier)
        return places.prove(wanted)

    def walker(self, cells):
        """A walker, and a state with these terms in its cells."""
        unknowns = Unknowns(self.prover.terms)
        walker = Walker(unknowns, self.prover.cards, Guesses(self.program, unknowns, IdleChecks()), Record(None))
        return walker, State(unknowns.terms.true, list(cells), {}, Version(list(cells)))

    def checked_proof(self, wanted, random=None):
        outcome = self.proof(wanted, random)
        missed = {site for site in self.faults if site.kind != "limit"} - outcome.open_places.keys()
        assert not missed, f"a fault was ruled out: {[(one.span.line, one.message) for one in missed]}"
        test = compile_expressions(*map(build.without_faults, outcome.held))
        for rest in self.rests if outcome.held else ():
            assert all(test(rest)), f"formula {list(map(bool, test(rest))).index(False)} was proved, and is false"
        return outcome


def trial_of(text, most_steps=300):
    return Trial(lower(f'language 1\ngame "Test"\nplayers 2\n{textwrap.dedent(text)}\n'), most_steps)


def claims_of(trial):
    return [one.statement.formula for one in trial.compiled.claims if isinstance(one.statement, Holds)]

"""The runs that Z3 allows for a symbolic turn are those of generated Python: no fewer, and no more.

The turn is built on unknown cells, which facts then fix, so that it is Z3 that works it out and not constant folding.
"""

import re
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.language import syntax as s
from fuzznet_rules.verify.options import Effort
from fuzznet_rules.verify.proof import legal_moves, long_sums, symbolic
from fuzznet_rules.verify.proof.formulas import Formulas
from fuzznet_rules.verify.proof.quantities import Quantities
from solver.solving import Answer, Solver
from solver.terms import Model, Terms
from tests.agreement.programs import RICH, TINY
from tests.agreement.trials import any_rest, awkward_games, lower, run_trials

MOST_RUNS, MOST_TERMS = 60, 1_000_000
FOLLOWED = replace(RICH, omitted=("loops", "foresight", "events", "boards", "burying"))
"""A proof doesn't follow a loop with no limit, and the products in a history's digests are too much for Z3. The rest
are slow in large games, and are in `SMALL`."""
SMALL = replace(TINY, claims=1, probes=2, topics=("piles", "events", "boards", "burying"), omitted=FOLLOWED.omitted[:2])
SEARCHES = re.compile(r"region\(|distance\(|longest_trail\(")
"""To a proof these may have any value, so it allows more runs than there are."""


def concrete_runs(machine, begin, cells, random):
    """For each list of moves, the cells at its end, or None for a fault; and whether those are all there are."""
    runs, waiting = {}, [((), cells)]
    while waiting and len(runs) < MOST_RUNS:
        moves, cells = waiting.pop()
        cells = list(cells)
        try:
            legal = machine.play(cells, moves[-1]) if moves else begin(cells)
        except RuleFault:
            runs[moves] = None
            continue
        waiting += [((*moves, move), cells) for move in random.sample(legal, len(legal))]
        if not legal:
            runs[moves] = cells
    return runs, not waiting


class Comparison:
    def __init__(self, machine, body, seen, steps, *, exact=True):
        self.machine, self.seen = machine, seen
        self.terms = terms = Terms()
        self.checker = Solver(steps)
        cells = [terms.unknown(one.domain.low, one.domain.high) for one in machine.program.arrays for _ in one.initial]
        self.run = symbolic.execute(terms, body, [terms.false, *cells], most_terms=MOST_TERMS)
        options = [option for one in ir.walk(body) if isinstance(one, ir.Choose) for option in one.options]
        self.exact = exact and all(
            option.kind.count <= legal_moves.EXACT_SUBSETS or not any(slot.subset for slot in option.kind.slots)
            for option in options
        )
        # Only the highest picks are tried, so a proof may allow `otherwise` where only lower ones are legal.
        self.exact &= not any(one.picking and one.guards for option in options for one in option.params)
        self.made, self.length = [], terms.false
        for decision in self.run.decisions:
            number = terms.const(-1)
            for place, (option, arguments) in enumerate(decision.options):
                number = terms.ite(terms.eq(decision.pick, terms.const(place)), self._number(option, arguments), number)
            is_move = terms.all((decision.reached, terms.le(terms.false, number)))
            self.made.append((terms.all((is_move, decision.legal)), self.length, number))
            self.length = terms.sum((self.length, is_move))

    def _number(self, option, arguments):
        terms, digits = self.terms, []
        for slot, stride, argument in zip(option.kind.slots, option.kind.strides, arguments, strict=True):
            below = (terms.lt(terms.const(value), argument) for value in slot.domain.values)
            digits.append(terms.mul(argument if slot.subset else terms.sum(below), terms.const(stride)))
        return terms.sum(digits, option.kind.base)

    def equal(self, cells, values):
        return self.terms.all(map(self.terms.eq, cells, map(self.terms.const, values)))

    def follows(self, moves, after):
        """The run makes these moves, which are legal, and ends so. For a fault, it only has to start with them."""
        terms = self.terms
        steps = [
            terms.any(terms.all((is_move, self.equal([count, number], wanted))) for is_move, count, number in self.made)
            for wanted in enumerate(moves)
        ]
        ending = [] if after is None else [self.equal([self.length, *self.run.after], [len(moves), *after])]
        return terms.all([*steps, *ending])

    def ask(self, *facts):
        answer = self.checker.check(facts)
        self.checker.steps_left = self.checker.steps  # Each query has a budget of its own.
        self.seen["queries over budget" if answer is Answer.UNKNOWN else "queries"] += 1
        return answer

    def compare(self, begin, cells, random):
        terms, run, at = self.terms, self.run, self.equal(self.run.before, cells)
        runs, whole = concrete_runs(self.machine, begin, cells, random)
        faulting = [moves for moves, after in runs.items() if after is None]
        for moves in {*random.sample(sorted(runs), min(len(runs), 2)), *faulting[:1]}:
            model = self.ask(at, run.fault if runs[moves] is None else run.completed, self.follows(moves, runs[moves]))
            assert model is not Answer.UNSAT, "a real run is missing"
            assert model is Answer.UNKNOWN or tuple(run.moves(model))[: len(moves)] == moves
            self.seen["faults" if runs[moves] is None else "runs"] += 1
        if whole and self.exact:
            # After a fault in listing the moves, the encoding may go on with one whose own guards are safe.
            real = terms.any(self.follows(*pair) for pair in runs.items())
            real_fault = terms.any(self.follows(moves, None) for moves in faulting)
            unreal = terms.any(
                terms.all((one, terms.no(other))) for one, other in [(run.completed, real), (run.fault, real_fault)]
            )
            assert not isinstance(self.ask(at, unreal), Model), "a run that isn't real is allowed"
            self.seen["positions with all their runs"] += 1

    def compare_totals(self, sums, cells, random):
        """Each running total at the end of a real run is that sum, and all that may be assumed about it is so."""
        terms, end = self.terms, symbolic.position_at(self.terms, self.run.end)
        runs = [pair for pair in concrete_runs(self.machine, self.machine.resume, cells, random)[0].items() if pair[1]]
        for moves, after in random.sample(runs, min(len(runs), 2) if sums else 0):
            right = [self.equal([end.value(one)], [evaluate(one, after)]) for one in sums]
            wrong = terms.no(terms.all([*right, end.recounted(sums), end.nothing_counted(sums)]))
            facts = self.equal(self.run.before, cells), self.run.completed, self.follows(moves, after)
            assert not isinstance(self.ask(*facts, wrong), Model)
            self.seen["totals that a turn changed"] += sum(evaluate(one, after) != evaluate(one, cells) for one in sums)

    def compare_values(self, expressions, cells):
        terms, formulas, wrong = self.terms, Formulas(self.terms, self.run.before), []
        for expr in expressions:
            try:
                right = terms.all((formulas.safe(expr), self.equal([formulas.value(expr)], [evaluate(expr, cells)])))
            except RuleFault:
                right = terms.no(formulas.safe(expr))
            wrong.append(terms.no(right))
        assert not isinstance(self.ask(self.equal(self.run.before, cells), terms.any(wrong)), Model)
        self.seen["values"] += len(wrong)


def symbolic_turns(text, random, seen, steps=20_000_000):
    compiled = lower(text)
    program, machine = compiled.program, Machine(compiled.program)
    probes = [one.value for one in compiled.edition.all(s.Definition) if one.name.text.startswith("probe")]
    expressions = [
        *map(compiled.queries.expression, probes),
        *(one for claim in compiled.claims for one in claim.formulas),
    ]
    exact = not SEARCHES.search(text)
    try:
        Comparison(machine, program.setup, seen, steps, exact=exact).compare(machine.start, machine.blank(), random)
        turn = Comparison(machine, program.turn, seen, steps, exact=exact)
    except symbolic.TooLong:
        seen["games past a limit of the compiler"] += 1
        return
    numbers = [one.value for one in Quantities(compiled).numbers]
    sums = long_sums.long_sums_in(*expressions, *numbers, build.total(numbers))
    turn.run = replace(
        turn.run, fault=turn.run.fault_recounting(turn.terms, sums, [turn.terms.true] * len(turn.run.hazards))
    )
    # A proof takes a pile's size for the number of cards that can be picked from it.
    has_picks = any(slot.picks for kind in program.move_kinds for slot in kind.slots)
    for _ in range(3):
        turn.compare(machine.resume, cells := any_rest(machine, random, real_cards=has_picks), random)
        if exact:
            turn.compare_values([*expressions, *program.leaders, program.deciding_line], cells)
            turn.compare_totals(sums, cells, random)


@pytest.mark.slow
def test_symbolic_turns_agree(monkeypatch):
    def with_the_verifiers_budget(text, random, seen):
        symbolic_turns(text, random, seen, Effort.solver_steps)

    monkeypatch.setattr(long_sums, "FEWEST_BITS", 1)
    seen = run_trials(with_the_verifiers_budget, FOLLOWED, 18)
    assert (
        min(seen["runs"], seen["faults"], seen["positions with all their runs"], seen["totals that a turn changed"]) > 5
    )
    assert seen["queries over budget"] <= seen["queries"] / 50


@pytest.mark.slow
def test_events_boards_and_buried_cards_lose_no_run():
    assert run_trials(symbolic_turns, SMALL, 9)["runs"] > 10


@pytest.mark.slow
def test_with_many_subsets_no_real_run_is_lost(monkeypatch):
    monkeypatch.setattr(legal_moves, "EXACT_SUBSETS", 0)
    assert run_trials(symbolic_turns, FOLLOWED, 6)["runs"] > 10


def test_a_turn_that_makes_too_many_terms_is_given_up():
    program, terms = lower(awkward_games()[-1].values[0]).program, Terms()
    cells = [terms.unknown(one.domain.low, one.domain.high) for one in program.arrays for _ in one.initial]
    with pytest.raises(symbolic.TooLong):
        symbolic.execute(terms, program.turn, [terms.false, *cells], most_terms=1)


@pytest.mark.parametrize("text", awkward_games())
def test_awkward_games(text):
    symbolic_turns(text, Random(0), seen := Counter())
    assert seen["runs"]

"""Running totals are the sums that they stand for, and prove what those can't."""

from random import Random

import pytest

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.verify.places.showing import _partitions
from fuzznet_rules.verify.places.totals import Totals
from fuzznet_rules.verify.proof.formulas import Formulas
from solver.substitution import substitute
from solver.terms import Model, Terms, in_order
from tests.places import claims_of, trial_of

BOARD = """
    state owner[n in 0 to 15]: 0 to 2
    state mark: 0 to 2
    turn:
        choose:
            place(n in 0 to 15, value in 0 to 2): owner[n] = value
            trade(n in 0 to 7, m in 4 to 15):
                let was = owner[n]
                owner[n] = owner[m]
                if was == 1: owner[m] = was
            corner: owner[0] = mark
        repeat:
            choose:
                near(n in 2 to 3): owner[n] = 2
                last:
                    owner[3] = 0
                    stop repeating
                done: stop repeating
        choose name(value in 0 to 2): mark = value
"""
PLACING = """
    state lit[n in 0 to 23]: 0 to 1
    state left: 0 to 5 = 5
    turn:
        phase lighting:
            choose:
                light(n in 0 to 23) where lit[n] == 0 and left > 0:
                    lit[n] = 1
                    left -= 1
                douse(n in 0 to 23) where lit[n] == 1:
                    lit[n] = 0
                    left += 1
                done: stop repeating
    always five "Five": left + (count n in 0 to 23: lit[n] == 1) == 5
"""


@pytest.mark.parametrize("most_cells", [128, 8], ids=["indices followed", "wide stores"])
def test_a_running_total_is_the_plain_sum(monkeypatch, most_cells):
    """Also where it stands for a head's total, on each way to the head."""
    monkeypatch.setattr("fuzznet_rules.verify.places.walk.MOST_CELLS", most_cells)
    trial, random = trial_of(BOARD, 0), Random(most_cells)
    owner, mark = (next(one for one in trial.program.arrays if one.name == name) for name in ("owner", "mark"))
    cells, seat = [build.load(owner, build.const(at)) for at in range(owner.size)], build.variable("seat", 0, 2)
    sums = [
        build.total((build.scale(one, at % 5 - 2) for at, one in enumerate(cells)), 3),
        build.total(map(build.less, cells, cells[1:])),
        *(build.total(build.equal(one, key) for one in cells) for key in (build.load(mark), seat)),
    ]
    counter = build.variable("cell", 0, 1)
    filled = ir.Fill(counter, (), owner, build.const(5), 1)
    walker, state = trial.walker(trial.prover.free)
    terms, pairs = trial.prover.terms, []
    state.variables[seat] = terms.unknown(0, 2)
    for body in (trial.program.turn, (filled,)):
        state = walker.body(body, state)
        sketch, plain = walker.sketch(state), Formulas(terms, state.cells, state.variables)
        pairs += [(sketch.value(one), plain.value(one)) for one in sums]
    assert all(total is not plain for total, plain in pairs)
    [head] = walker.record.heads
    assert len(head.arrivals) == 2
    arrived = []
    for arrival in head.arrivals:
        own = {old: new for old, new in arrival.values().items() if old in head.unknowns}
        totals = [(new, substitute(terms, old, own)) for old, new in arrival.values().items() if old not in own]
        assert totals
        arrived += (terms.implies(arrival.path, terms.eq(*pair)) for pair in totals)
    is_real = terms.all(
        [state.path, *(terms.implies(one.path, one.body) for one in walker.record.facts if one.use == "control")]
    )
    unknowns = [
        one
        for one in in_order([is_real, *arrived, *(term for pair in pairs for term in pair)], {})
        if one.op == "unknown"
    ]
    models = [Model({one: random.randint(one.low, one.high) for one in unknowns}) for _ in range(80)]
    assert all(model[one] for model in models for one in arrived)
    assert len(real := [one for one in models if one[is_real]]) > 15
    assert all(model[total] == model[plain] for model in real for total, plain in pairs)


def test_a_sum_that_reads_a_pile_is_not_a_running_total():
    """A pile that is tipped out leaves no version."""
    trial = trial_of("kind Card = 1 to 16\nstate stock: pile of Card = 2 of each Card\nturn: choose wait", 0)
    [pile], (walker, state) = trial.program.piles, trial.walker(trial.prover.free)
    assert Totals(trial.prover.terms, trial.program, walker.record).of(pile.counted(build.FALSE), state.version) is None


@pytest.mark.parametrize("tested", [range(4), range(3), range(1, 4)])
def test_what_is_said_of_counted_cases_is_always_so(tested):
    terms = Terms()
    value, other = terms.unknown(0, 3), terms.unknown(0, 3)
    total = terms.sum(terms.eq(one, terms.const(at)) for one in (value, other) for at in tested)
    assert len(laws := _partitions(terms, in_order([total], {}), set())) == 2
    assert all(Model({value: at, other: 3 - at})[law] for law in laws for at in range(4))


@pytest.mark.slow
def test_a_count_over_a_board_is_proved_through_a_phase():
    trial = trial_of(PLACING)
    outcome = trial.checked_proof(claims := claims_of(trial))
    assert set(claims) <= set(outcome.held)

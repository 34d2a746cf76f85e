"""The prover of places proves what it should, and nothing that a real game contradicts."""

import textwrap
from pathlib import Path

import pytest

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.verify.places import sketch
from fuzznet_rules.verify.places.sketch import Sketch, Unknowns
from fuzznet_rules.verify.places.writes import cells_written
from solver.solving import Answer, Solver
from solver.terms import Terms
from tests.places import CUT_EVERYTHING, WIDE_ARRAYS, claims_of, trial_of

TRAPS = (Path(__file__).parent / "games" / "place_traps.txt").read_text(encoding="utf-8").split("\n\n")[1:]
PIG = """
    each player has bank: 0 to 155
    state pot: 0 to 155
    turn:
        choose:
            roll where me.bank + pot < 150:
                chance die(face in 1 to 6)
                if face == 1:
                    pot = 0
                else:
                    pot += face
                    go again
            hold where pot > 0:
                me.bank += pot
                pot = 0
    end target at once when me.bank >= 150
    score banked = me.bank
    at the end one_winner "There is one winner": count(winners) == 1
"""
SHOPPING = """
    state coins: 0 to 9
    state bought: 0 to 1
    turn:
        coins = 9
        phase buying:
            choose:
                buy(price in 1 to 4) where price <= coins:
                    coins -= price
                    bought = 1
                leave: stop repeating
        bought = 0
    always tidy "Tidy": bought == 0
"""
ECHOES = """
    state charge: 0 to 5
    state busy: 0 to 1
    event rung(loudness: 0 to 3)
    when rung where charge < 5:
        charge += 1
        may choose echo where loudness > 0: rung(loudness - 1)
    turn:
        charge = 1
        choose ring: rung(3)
    always idle "Idle": busy == 0
    always charged "Charged": charge >= 1 or to_move == seat(1)
"""


def trap(text):
    marks = [pytest.mark.slow] if any(word in text for word in ("procedure", "for n in", "repeat:")) else []
    return pytest.param(text, id=text.splitlines()[0].strip("# ."), marks=marks)


@pytest.fixture
def nothing_written_out(monkeypatch):
    for name in (*CUT_EVERYTHING, "fuzznet_rules.lowering.statements.loops.WRITTEN_OUT"):
        monkeypatch.setattr(name, 0)
    monkeypatch.setattr("fuzznet_rules.ir.unrolling.Scale.still_fits", lambda _: False)


@pytest.mark.usefixtures("nothing_written_out")
@pytest.mark.parametrize("text", list(map(trap, TRAPS)))
def test_a_trap_is_not_fallen_into(text):
    trial = trial_of(text)
    false = {one for one in claims_of(trial) if not all(evaluate(one, rest) for rest in trial.rests)}
    faults = {site for site in trial.faults if site.kind != "limit"}
    assert false or faults
    outcome = trial.checked_proof(claims_of(trial))
    assert false <= outcome.unproved.keys() and faults <= outcome.open_places.keys()


@pytest.mark.parametrize(
    "turn",
    [
        "choose light(n in 0 to 2): lit[n] = 1\n    y = lit[2]",
        "choose look(n in 0 to 2)\n    let was = lit[n]\n    lit[1] = 1\n    if lit[n] != was: y = 1",
        "lit[1] = 1\n    choose look(n in 0 to 2, m in 0 to 2)\n    if lit[n] != lit[m]: y = 1",
    ],
    ids=["a store", "other cells", "another index"],
)
def test_what_a_wide_index_reaches_is_unknown(monkeypatch, turn):
    for name in WIDE_ARRAYS:
        monkeypatch.setattr(name, 1)
    trial = trial_of(f'state lit[n in 0 to 2]: 0 to 1\nstate y: 0 to 1\nturn:\n    {turn}\nalways zero "0": y == 0')
    assert list(trial.checked_proof(claims := claims_of(trial)).unproved) == claims


def test_only_unsat_proves(monkeypatch):
    trial = trial_of(SHOPPING)
    monkeypatch.setattr(Solver, "suggest", lambda *_: Answer.UNKNOWN)
    outcome = trial.proof([])
    assert outcome.open_places and all(doubt.ran_out for doubt in outcome.open_places.values())


def test_a_spent_budget_proves_nothing():
    trial = trial_of(SHOPPING)
    trial.prover.solver.steps_left = 0
    assert trial.proof([]).open_places


def test_a_fold_is_the_same_unknown_only_for_the_same_variables(monkeypatch):
    monkeypatch.setattr(sketch, "MOST_WORK", 0)
    terms, level, n = Terms(), build.variable("level", 0, 5), build.variable("n", 0, 5)
    unknowns, fold = Unknowns(terms), build.fold("sum", n, build.less(n, level))
    one, again, other = (Sketch(unknowns, [], {level: terms.const(at)}).value(fold) for at in (1, 1, 2))
    assert one is again and one is not other


def test_a_local_that_is_bound_again_may_differ_from_a_copy_of_it():
    [hit] = (
        one for one in trial_of("state hit[n in 0 to 1]: 0 to 1\nturn: choose wait").program.arrays if one.name == "hit"
    )
    terms, (flag, copy, n) = Terms(), (build.variable(name, 0, 1) for name in ("flag", "copy", "n"))
    passes = ir.Store(hit, build.equal(flag, copy), build.TRUE), ir.Bind(flag, build.negate(flag))
    body, cells = (ir.Bind(copy, flag), ir.Loop(n, passes)), [terms.false] * hit.cells.stop
    assert cells_written(Unknowns(terms), body, cells, {flag: terms.false}) == [hit.base, hit.base + 1]


def test_an_option_with_no_argument_is_never_too_large_to_list(monkeypatch):
    monkeypatch.setattr("fuzznet_rules.verify.places.choices._MOST_LISTED", 0)
    assert not trial_of(SHOPPING).proof([]).open_places


@pytest.mark.parametrize(
    "text", [pytest.param(SHOPPING, id="a phase"), pytest.param(ECHOES, id="a recursive event", marks=pytest.mark.slow)]
)
def test_what_has_no_limit_is_proved(text):
    trial = trial_of(text)
    outcome = trial.checked_proof(claims := claims_of(trial))
    assert trial.sites and not outcome.open_places and set(claims) <= set(outcome.held)


@pytest.mark.slow
def test_amounts_that_keep_in_step_are_proved(verified):
    found = verified(PIG, effort={"lemmas": 24})
    assert [found[one].verdict for one in ("every_value_in_range", "one_winner")] == ["proved", "proved"]


@pytest.mark.slow
def test_a_claim_that_holds_until_a_fault_names_the_place_and_is_not_proved(verified):
    rare = "state visits: 0 to 1000000\n" + textwrap.dedent(SHOPPING).replace("coins = 9", "coins = 9\n    visits += 1")
    found = verified(rare)
    assert found["tidy"].verdict != "proved" and "holds until a fault" in found["tidy"].reason
    assert any("visits" in line for line in found["tidy"].details)
    assert found["every_value_in_range"].verdict != "proved"


@pytest.mark.slow
def test_a_number_that_overflows_passes_a_limit(verified):
    growing = textwrap.dedent(SHOPPING).replace("coins = 9", "coins = 9\n    wealth = wealth * 1000")
    found = verified("state wealth: number = 1\n" + growing)
    assert found["no_limit_is_passed"].verdict == "refuted" and found["tidy"].verdict != "proved"

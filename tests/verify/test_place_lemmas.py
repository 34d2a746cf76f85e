"""Each source of lemmas proves something that is open without it, and later attempts trust only what was shown."""

import pytest

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Site
from fuzznet_rules.verify.places import move_lemmas
from fuzznet_rules.verify.places.proving import PlaceProver
from tests.places import claims_of, trial_of

SWAPPING = """
    state x: 0 to 9
    state spare: 0 to 9
    state y: 0 to 4
    turn:
        choose:
            copy: y = x
            set(n in 0 to 4): spare = n
            fetch: x = spare
"""
PAID_FOR = """
    kind Card: ace, king
    state stock: pile of Card = 2 of each Card
    state table: pile of Card
    state coins: 0 to 8
    turn:
        choose:
            play(card in stock):
                move card from stock to table
                coins += 2
            wait: do nothing
"""
STILL_REQUIRED = """
    kind Card = 1 to 3
    state stock: pile of Card = 1 of each Card
    state table: pile of Card
    state used[card in Card]: 0 to 1
    turn:
        choose:
            lay(card in stock) where used[card] == 0: move card from stock to table
            use(card in table):
                used[card] += 1
                move card from table to stock
            wait: do nothing
"""
SOMETHING_TO_TAKE = """
    kind Card: ace, king
    state stock: pile of Card = 2 of each Card
    state table: pile of Card
    turn:
        choose take(card in stock): move card from stock to table
        if count(stock) == 0: move table to stock
"""


def prover_of(trial, samples=None):
    return PlaceProver(trial.prover, trial.judge.evaluated, samples, [])


def test_a_place_is_closed_by_pulling_it_back_twice():
    places = prover_of(trial_of(SWAPPING, 0))
    assert places.prove([], is_patient=False).open_places and not places.prove([]).open_places


@pytest.mark.parametrize(
    ("source", "text"),
    [("paid_for", PAID_FOR), ("still_required", STILL_REQUIRED), ("something_to_take", SOMETHING_TO_TAKE)],
    ids=["paid for", "still required", "something to take"],
)
def test_a_lemma_about_moves_closes_a_place(monkeypatch, source, text):
    for other in {"paid_for", "still_required", "something_to_take"} - {source}:
        monkeypatch.setattr(move_lemmas, other, lambda *_: ())
    places = prover_of(trial := trial_of(text))
    assert places.prove([], is_patient=False).open_places
    assert not places.prove([], places.about_moves(list(trial.rests)), is_patient=False).open_places


def test_a_later_attempt_trusts_only_what_was_shown():
    """The lemma is false, but nothing leans on it until the claim is asked for."""
    trial = trial_of("""
        state x: 0 to 1
        state y: 0 to 1
        state z: 0 to 1
        turn:
            y = x
            choose:
                set: x = 1
                up: z += 1
        always lemma "Lemma": x == 0
        always zero "Zero": y == 0
    """)
    places, (lemma, claim) = prover_of(trial), claims_of(trial)
    assert lemma not in places.prove([], [lemma], is_patient=False).held
    for _ in range(2):
        outcome = places.prove([claim], [lemma], is_patient=False)
        assert claim in outcome.unproved and outcome.open_places.keys() == trial.faults


def test_a_place_that_no_lemma_can_help_stays_open():
    trial = trial_of("state x: 0 to 1\nsetup:\n    chance toss(n in 0 to 2): x = n\nturn: choose wait")
    places = prover_of(trial)
    assert trial.faults and all(places.prove([]).open_places.keys() == trial.faults for _ in range(2))


def test_a_lemma_that_can_fault_is_held_only_without_its_checks():
    """Other proofs take it that what is held never faults, and a lemma's checks are not among the places."""
    trial = trial_of("""
        state x: 0 to 3
        state y: 0 to 1
        turn:
            choose set(n in 2 to 3)
            y = if x == 0 then 0 else 1
            x = n
        setup: x = 2
        always high "High": y == 1 or to_move == seat(1)
    """)
    [x] = (build.load(one) for one in trial.program.arrays if one.name == "x")
    [span] = (one.site.span for one in ir.walk(trial.program.turn) if isinstance(one, ir.Choose))
    site = Site("range", "it would be {value}", span)
    lemma = build.less(build.FALSE, build.checked(x, 0, 2, site))
    held = prover_of(trial).prove(claims_of(trial), [lemma]).held
    assert build.without_faults(lemma) in held and lemma not in held

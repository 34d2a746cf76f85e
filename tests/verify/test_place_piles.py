"""What the prover of places takes for granted about piles is so in every real game."""

from random import Random

import pytest

from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.lowering.cards.pile_layout import PileLayout
from fuzznet_rules.verify.proof.card_keeping import CardKeeping
from solver.terms import Model, in_order
from tests.native_engine import needs_native
from tests.places import trial_of

TIPPING = """
    kind Card: ace, king, queen
    state stock: pile of Card = {ace} + 2 * {king} + {queen}
    state table: pile of Card
    turn:
        choose:
            lay(card in stock): put card from stock on top of table
            slip(card in stock): move card from stock to table
            mix: shuffle table
            gather: shuffle table into stock
"""
SINGLES = TIPPING.replace("2 * ", "")
BURYING = """
    kind Card: ace, king
    each player has deck: pile of Card, seen by nobody
    state spare: pile of Card = {ace} + 2 * {king}
    turn:
        choose:
            bury(card in spare): put card from spare on the bottom of me.deck
            slip(card in spare): move card from spare to me.deck
            heap(p in Player): shuffle p.deck on top of me.deck
"""


def sure_sites(trial):
    return {one.site for one in ir.walk(trial.program.turn) if isinstance(one, ir.Choose) and one.is_sure}


def whole_moves(trial):
    return [one for one in ir.walk(trial.program.turn) if isinstance(one, ir.Move) and not one.places]


@pytest.mark.parametrize("text", [TIPPING, SINGLES], ids=["copies", "single cards"])
def test_a_pile_is_tipped_out_as_its_statements_do_it_and_the_laws_are_kept(text):
    trial = trial_of(text)
    free, moves = trial.prover.free, whole_moves(trial)
    assert trial.prover.cards.is_proved and {one.source == one.target for one in moves} == {False, True}
    for move in moves:
        (walker, state), (stepwise, other) = trial.walker(free), trial.walker(free)
        walker.know_types(state, range(len(free)))
        quick, slow = walker.body((move,), state).cells, stepwise.body(move.then, other).cells
        assert quick != slow or not move.source[0].depth
        for rest in trial.rests:
            model = Model(dict(zip(free, rest, strict=True)))
            assert [model[one] for one in quick] == [model[one] for one in slow]
            assert all(model[one.body] for one in walker.record.facts if model[one.path])


def test_each_fact_of_a_turn_is_true_once_the_move_is_legal():
    """Within a handling, the sizes are out of step."""
    trial = trial_of(TIPPING.replace("mix: shuffle table", "take(card in table): move card from table to stock"))
    free, random, legal = trial.prover.free, Random(0), 0
    walker, state = trial.walker(free)
    walker.body(trial.program.turn, state)
    facts = walker.record.facts
    chosen = [
        one for one in in_order([term for fact in facts for term in (fact.path, fact.body)], {}) if one.op == "unknown"
    ]
    for rest in random.choices(list(trial.rests), k=150):
        model = Model({one: random.randint(one.low, one.high) for one in chosen} | dict(zip(free, rest, strict=True)))
        false = {one.use for one in facts if model[one.path] and not model[one.body]}
        assert not false or "guard" in false
        legal += not false
    assert legal > 50


def test_nothing_is_assumed_of_cards_that_are_not_shown_to_be_kept(monkeypatch):
    monkeypatch.setattr(CardKeeping, "prove", lambda _: None)
    trial = trial_of(BURYING, 0)
    walker, state = trial.walker(trial.prover.free)
    walker.know_types(state, range(len(state.cells)))
    assert not walker.record.facts
    walker.body(trial.program.turn, state)
    assert sure_sites(trial) <= {goal for point in walker.record.points for goal in point.goals}
    trial = trial_of(TIPPING, 0)
    walker, state = trial.walker(trial.prover.free)
    walker.body([next(one for one in whole_moves(trial) if one.source[0].depth)], state)
    assert walker.record.points


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_a_draw_that_is_sure_always_has_a_card(monkeypatch, depth):
    """However deep the order is kept, and even if a pile is shuffled on top of itself."""
    monkeypatch.setattr(PileLayout, "_depth", lambda _, name, cards: depth * (name == "deck"))
    trial = trial_of(BURYING, 20_000)
    assert sure_sites(trial) and trial.is_whole and not trial.faults


@needs_native
def test_native_code_shuffles_a_pile_in_place_as_python_does():
    from tests.native_machine import NativeMachine

    trial, random = trial_of(TIPPING, 0), Random(0)
    size, formula = len(trial.program.initial), trial.prover.cards.formula
    moves, rests = trial.random_game(random, 200)
    stepper, waiting = Stepper.at(NativeMachine(trial.program)), iter(moves)
    native = [tuple(cells[:size]) for cells in stepper.set_up().rests(lambda _: next(waiting, None))]
    assert len(rests) > 100 and native == rests and all(evaluate(formula, rest) for rest in rests)

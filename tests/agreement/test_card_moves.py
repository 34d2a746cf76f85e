"""Proofs take it that a `Move` keeps the cards. Here Z3 shows it, of the statements that lowering writes for one."""

from collections import Counter

import pytest

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.lowering.cards.pile_rows import PileRow
from fuzznet_rules.verify.proof.prover import Prover
from solver.solving import Solver
from tests.agreement.programs import RICH
from tests.agreement.trials import lower, run_trials

GAME = """language 1
game "Moves"
players 2
kind Card = 1 to 9
state stock: pile of Card = 2 of each Card
state table: pile of Card
each player has hand: pile of Card
turn:
    choose:
        take(card in stock): move card from stock to me.hand
        give(card in me.hand, p in Player): move card from me.hand to p.hand
        lay(cards in 2 of me.hand): move cards from me.hand to table
        hand_over(p in Player): move me.hand to p.hand
"""


def moves_keep_cards(text, random, seen):
    program = lower(text).program
    cards = Prover(program, Solver(50_000_000)).cards
    for move in (one for one in ir.walk(program.setup + program.turn) if isinstance(one, ir.Move)):
        assert cards.check(move) == (True, True)
        seen["moves of one card" if move.places else "moves of a pile"] += 1


def test_each_form_of_move_keeps_the_cards():
    moves_keep_cards(GAME, None, seen := Counter())
    assert seen["moves of one card"] >= 3 and seen["moves of a pile"]


@pytest.mark.parametrize(
    ("method", "spoilt"),
    [("loose_taken", lambda *_: ()), ("set_size", lambda row, _: ir.Store(row.pile.held, row.row, build.TRUE))],
)
def test_a_move_that_loses_a_card_is_noticed(monkeypatch, method, spoilt):
    monkeypatch.setattr(PileRow, method, spoilt)
    with pytest.raises(AssertionError):
        moves_keep_cards(GAME, None, Counter())


@pytest.mark.slow
def test_moves_in_generated_games_keep_the_cards():
    run_trials(moves_keep_cards, RICH, 24, lambda seen: seen["moves of one card"] > 5)

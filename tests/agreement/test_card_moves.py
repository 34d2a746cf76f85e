"""Proofs take it that a `Move` keeps the cards. Here Z3 shows it, of the statements that lowering writes for one."""

from collections import Counter
from itertools import takewhile

import pytest

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.lowering.cards.pile_rows import PileRow
from fuzznet_rules.verify.proof import card_keeping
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


def is_a_check(statement):
    """Those before a move fault unless both piles can hold its card."""
    return isinstance(statement, ir.Bind) and statement.value.faults and statement.var.name == "checked"


def moves_keep_cards(text, random, seen):
    program = lower(text).program
    prover = Prover(program, Solver(10_000_000))
    cards = card_keeping.CardKeeping(program, prover.terms, prover.solver, prover.free)
    whole = program.setup + program.turn
    blocks = [
        whole,
        *(one.body for one in ir.routines(whole)),
        *(part for one in ir.walk(whole) for part in ir.bodies(one)),
    ]
    for block, at, move in ((one, *pair) for one in blocks for pair in enumerate(one) if isinstance(pair[1], ir.Move)):
        if max(move.source[0].depth, move.target[0].depth) > 3:  # The same statements, and far slower to prove.
            continue
        checked = tuple(takewhile(is_a_check, reversed(block[:at]))) if move.places else ()
        keeps, is_in_range = cards.check(ir.Handling(build.TRUE, checked + move.then, (), move.rows))
        assert keeps and (is_in_range or checked or card_keeping.DEEP == 0)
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

"""Tree search takes a win at once and stops one, however many moves are on offer."""

import pytest

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.playtest.bots.names import Bot
from fuzznet_rules.playtest.bots.opponents import Opponents
from tests.native_engine import needs_native
from tests.playtest.playing import tally_of, trial_of

VAULT = """
    state spent: 0 to 30
    state tried[1 to 6, 1 to 6]: flag
    state is_locked: flag
    state opener: Player or none
    turn:
        {choosing}
        tried[row, column] = true
        if row == 2 and column == 5 and me == seat(1):
            is_locked = true
        if row == 4 and column == 3 and me == seat(2) and not is_locked:
            opener = me
        spent += 1
    end done at once when opener != none or spent == 30
    score loot = if opener == me then 1 else 0
    {paying}
"""
"""Seat 2 has one way to win, and seat 1 has one way to stop it."""
AT_ONCE = "choose key(row in 1 to 6, column in 1 to 6)"
IN_TWO_STEPS = "choose across(row in 1 to 6)\n        choose down(column in 1 to 6)"


def bots_for(path, simulations):
    rules = read_rules(path)
    playable = Playable(compile_game(rules, variant(rules)))
    return playable.start(), Opponents(playable.program, dict.fromkeys((1, 2), Bot(simulations)), 1)


def after(position, moves):
    for move in moves:
        position = position.play(move)
    return position


@needs_native
def test_it_blocks_a_chain_in_hex_and_finishes_its_own(root):
    start, bots = bots_for(root / "docs/examples/hex", 200)
    moves = [move for row in range(1, 11) for move in (f"place a {row}", f"place {'fh'[row % 2]} {row}")]
    to_block, to_win = after(start, moves[:-1]), after(start, moves)
    assert {bots.choose(one, number) for one in (to_block, to_win) for number in range(5)} == {"place a 11"}


@needs_native
@pytest.mark.parametrize(
    ("choosing", "paying", "waiting", "block", "win"),
    [
        (AT_ONCE, "payoff = if opener == none then 1 else 2 * loot(me)", ["key 1 1"], ["key 2 5"], ["key 4 3"]),
        (IN_TWO_STEPS, "", ["across 1", "down 1"], ["across 2", "down 5"], ["across 4", "down 3"]),
    ],
)
def test_it_does_so_for_pay_and_in_a_turn_of_several_choices(write_rules, choosing, paying, waiting, block, win):
    start, bots = bots_for(write_rules(VAULT.format(choosing=choosing, paying=paying)), 20)
    for position, line in ((start, block), (after(start, waiting), win)):
        for at, move in enumerate(line):
            assert {bots.choose(after(position, line[:at]), number) for number in range(8)} == {move}


@needs_native
def test_both_engines_make_the_same_moves(write_rules):
    trial = trial_of(write_rules(VAULT.format(choosing=IN_TWO_STEPS, paying="")), "mcts:10")
    tally = tally_of(trial, PythonBackend, 2)
    assert tally == tally_of(trial, open_backend, 2)

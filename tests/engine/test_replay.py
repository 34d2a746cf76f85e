"""How a game is told, and how examples are run."""

import pytest

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.replay import replay
from fuzznet_rules.game.scenarios import run_scenario
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game

MARKET = """
    kind Good: salt, silk, tea
    deck goods of Good, 1 face up
    state die: 1 to 6, reset each turn
    each player has hand: set of Good
    each player has coins: 0 to 6
    setup deal: refill goods
    turn:
        chance roll(face in 1 to 6)
        die = face
        choose buy(good in face_up(goods))
        me.hand = Good - {good}
        me.coins += die
        discard good from goods
    end sold_out "the stall is empty" at once when face_up(goods) == {}
"""


def engine_of(path):
    rules = read_rules(path)
    return Playable(compile_game(rules, variant(rules)))


def test_each_step_tells_only_what_changed_and_leaves_out_resets(write_rules):
    game = replay(engine_of(write_rules(MARKET)), ["draw goods silk", "ROLL 4", "buy silk"])
    assert [(step.who, step.move, step.ends_turn) for step in game.steps] == [
        ("chance", "draw goods silk", True),
        ("chance", "roll 4", False),
        ("seat 1", "buy silk", True),
    ]
    assert [step.changes for step in game.steps] == [
        ("goods: silk face up",),
        ("die: 4 (was 1)",),
        (
            "goods: silk discarded",
            "seat 1's hand: salt and tea added",
            "seat 1's coins: 4 (was 0)",
            "the end is triggered: the stall is empty",
        ),
    ]


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (["play draw goods tea; roll 2", "refuse buy silk", "expect die == 2"], None),
        (["play draw goods tea; roll 2", "expect die > 1 and die == 3"], "`die == 3` is false: 2 against 3."),
        (["play draw goods tea", "refuse roll 2"], "`roll 2` should be refused, but it is legal"),
        (["play draw goods tea; roll 2; buy silk"], "`buy silk` is not legal: silk is not in `face_up(goods)`"),
        (["given: seat(1).coins = 6", "play roll 1"], "a move must be made here"),
    ],
)
def test_an_example_says_what_went_wrong(write_rules, lines, complaint):
    engine = engine_of(write_rules(MARKET + '    example "One":\n' + "".join(f"        {line}\n" for line in lines)))
    run = run_scenario(engine, engine.compiled.rules.scenarios()[0].scenario)
    assert complaint in run.failure[1] if complaint else run.failure is None

"""Bots whose results can be believed."""

from functools import cache

import pytest

from fuzznet_rules import RulesError, load
from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.playtest.bots.names import Bot
from fuzznet_rules.playtest.bots.opponents import Opponents
from tests.native_engine import needs_native
from tests.playtest.playing import invoke, report_of, trial_of

CASES = "tests/playtest/cases"


def uses(report):
    return {use.name: use.count for use in report.move_use}


def test_level_players_cut_the_right_wire(root):
    assert uses(report_of(trial_of(root / CASES / "together.rules", "mcts"), 50)) == {"cut_red": 50, "cut_blue": 0}


@needs_native
def test_level_players_prefer_more_points_in_a_game_too_large_to_solve(write_rules):
    rules = """
        state stock: 0 to 400 = 300
        state dug: 0 to 8
        state scrap[0 to 7]: 0 to 9
        turn:
            choose dig(depth in 0 to 1)
            chance rubble(n in 0 to 9)
            scrap[dug] = n
            stock += 10 * depth
            dug += 1
        end worked_out at once when dug == 8
        score together = stock
    """
    assert report_of(trial_of(write_rules(rules), "mcts"), 20).totals[0].mean > 375


@pytest.mark.parametrize(("heap", "bots", "share"), [(15, "mcts,perfect", 1), (40, "perfect,mcts", 0)])
def test_the_search_wins_a_won_game_of_nim(root, heap, bots, share):
    assert report_of(trial_of(root / CASES / "nim.rules", bots, settings={"heap": heap}), 10).win_share[0] == share


@needs_native
def test_tic_tac_toe_is_always_drawn_and_never_lost(root):
    path = root / "docs/examples/tic_tac_toe"
    assert report_of(trial_of(path, "mcts"), 300).all_level == 300
    against_random = report_of(trial_of(path, "random,mcts"), 300)
    assert against_random.totals[0].most == 0 and against_random.win_share[1] > 0.9


@needs_native
def test_a_won_game_that_can_go_round_is_finished(write_rules):
    rules = """
        each player has at: 0 to 12
        turn:
            choose:
                forward(n in 1 to 2) where me.at + n <= 12:
                    me.at += n
                back where me.at > 0:
                    me.at -= 1
                wait
        end home at once when me.at == 12
        score win = if me.at == 12 then 1 else 0
    """
    report = report_of(trial_of(write_rules(rules), "mcts", move_limit=500), 20)
    assert (report.win_share, report.length_in_turns.most) == ([1, 0], 11)


@needs_native
def test_the_search_makes_only_best_moves_with_dice_in_a_narrated_game(write_rules):
    """In every position of a small game, against a calculation that shares nothing with it."""
    rules = """
        each player has at: 0 to 9
        turn:
            choose:
                walk "{me} walks from {me.at}":
                    me.at += 1 + me.at mod 2
                leap:
                    chance land(n in 0 to 3) weight 4 - n
                    me.at += if n == 0 then 1 else n
        end home at once when me.at >= 6
        score win = if me.at >= 6 then 1 else 0
    """

    @cache
    def values(mine, theirs):
        def after(step):
            return 1 if mine + step >= 6 else 1 - max(values(theirs, mine + step).values())

        return {"walk": after(1 + mine % 2), "leap": sum((4 - n) * after(n or 1) for n in range(4)) / 10}

    checked = read_rules(write_rules(rules))
    playable = Playable(compile_game(checked, variant(checked), narrated=True))
    [at] = [array for array in playable.program.arrays if array.name == "at"]
    bots, waiting, tested = Opponents(playable.program, {1: Bot(200), 2: Bot(200)}, 1), [playable.start()], set()
    while waiting:
        position = waiting.pop()
        key = position.player, *cells_of(position)[at.cells]
        if position.player and key not in tested:
            worth = values(key[position.player], key[3 - position.player])
            assert worth[bots.choose(position, 0)] == pytest.approx(max(worth.values()), abs=1e-9), key
        if not position.player or key not in tested:
            tested.add(key)
            waiting += map(position.play, position.moves())
    assert len(tested) > 40


@needs_native
@pytest.mark.slow
def test_search_improves_on_the_strategy_that_guides_it(root):
    trial = trial_of(root / "spec", "mcts+racer,racer", "family", seating="rotated")
    assert report_of(trial, 30, 2).by_bot[0].share >= 0.7


@needs_native
def test_the_racer_gains_by_its_set_up(edited_spec):
    aimless = "strategy aimless extends racer:\n    rate arrange = 0\n    rate draft = 0\n\nstrategy farmer"
    trial = trial_of(edited_spec(("strategy farmer", aimless)), "racer,aimless", "family", seating="rotated")
    assert report_of(trial, 4000).by_bot[0].low > 0.5


PICKING = """
    let bonus = 1
    state picked: 0 to 9
    state tip: 0 to 9
    turn:
        choose pick(n in 1 to 9)
        picked = n
        choose leave(n in 1 to 9)
        tip = n
    end done at once when picked > 0
    score points = 10 * picked + tip
    strategy base:
        setting aim: 1 to 9 = 3
        rate pick(n) = if n == aim then 1 else 0
        rate leave(n) = if n == bonus then 1 else 0
    strategy higher extends base:
        setting aim = 7
        setting bonus = 5
    strategy generous "Tips" extends higher:
        rate leave(n) = if n == bonus then 1 else 0
"""


@pytest.mark.parametrize(
    ("bot", "points"),
    [("base", 31), ("higher", 71), ("generous", 75), ("base:aim=9", 91), ("generous:bonus=2:aim=1", 12)],
)
def test_a_strategy_extends_another_and_takes_settings(write_rules, bot, points):
    assert report_of(trial_of(write_rules(PICKING, "1"), bot), 3).totals[0].histogram == [(points, 3)]


def test_play_takes_the_same_bots(write_rules, tmp_path):
    invoke("play", write_rules(PICKING), "--bots", "base:aim=8,mcts+higher:5", "--record", tmp_path / "game.txt")
    assert "pick 8\nleave 1" in (tmp_path / "game.txt").read_text()


@pytest.mark.parametrize(
    ("bot", "words"),
    [("base:aim=10", "can't be `10`"), ("base:aimm=1", "did you mean `aim`"), ("base:4", "NAME:SETTING=VALUE")],
)
def test_a_bad_setting_of_a_strategy_is_explained(write_rules, bot, words):
    with pytest.raises(RulesError, match=words):
        trial_of(write_rules(PICKING), bot).compiled()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("extends base", "extends bass", "no strategy called `bass`"),
        ("extends base", "extends generous", "extends itself"),
        ("setting aim = 7", "setting aim = true", "should be a number"),
        ("setting bonus = 5", "setting aim = 5", "used twice"),
    ],
)
def test_mistakes_in_strategies(write_rules, old, new, words):
    with pytest.raises(RulesError, match=words):
        load(write_rules(PICKING.replace(old, new)))

"""A finished game has one result, which sentences, bots, reports and OpenSpiel's returns all read."""

import json
from pathlib import Path

import pytest

from fuzznet_rules import GameResult, RulesError, load
from fuzznet_rules.game.positions import cells_of, legal_moves
from fuzznet_rules.playtest.returns import Returns
from tests.native_engine import needs_native
from tests.playtest.playing import invoke, report_of, said, trial_of

CASES = Path(__file__).with_name("results")
NOISE = "chance gust(n in 0 to 999)\n    litter[(n mod 4)] = n"
"""A line of a turn that makes a game too large to solve."""
LITTER = "state litter[0 to 3]: 0 to 999\n"


def case(name):
    return CASES / f"{name}.rules"


@pytest.fixture
def edited(tmp_path):
    def edit(name, *edits):
        text = case(name).read_text(encoding="utf-8")
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        (path := tmp_path / f"{name}.rules").write_text(text, encoding="utf-8")
        return path

    return edit


def after(path, *moves):
    position = load(path).start()
    for move in moves:
        position = position.play(move)
    return position


def words(position):
    return legal_moves(position)[0].view.result(cells_of(position))


def returns(position):
    return Returns(legal_moves(position)[0]).at_the_end(cells_of(position))


def decided(report):
    return {one.name: one.games for one in report.decided_by if one.games}


def made(report):
    return {use.name for use in report.move_use if use.count and not use.is_chance}


LOTS = ("draw hat mutineer", "draw hat sailor", "draw hat sailor")


@pytest.mark.parametrize(
    ("name", "moves", "outcomes", "decided_by", "sentence", "paid"),
    [
        ("caravan", ["convoy"], "won won lost", "a player wins", "seats 1 and 2 win", [1, 1, -0.5]),
        ("mutiny", [*LOTS, "maroon 1"], "lost won won", "a player wins", "seats 2 and 3 win", [-0.5, 1, 1]),
        ("harvest", ["share_out"], "won won", "everybody wins", "everybody wins", [1, 1]),
        ("summit", ["turn_back"], "drawn drawn", "it is a draw", "it is a draw", [0, 0]),
        ("levee", ["rain 6"], "lost lost", "everybody loses", "everybody loses", [-1, -1]),
        ("sumo", ["lunge 5"], "lost won", "elimination", "seat 2 wins", [-1, 1]),
        ("busker", ["tip 4"], "drawn drawn", "level", "it is a draw", [4, -4]),
        (
            "high_jump",
            ["jump 3", "jump 2", "jump 1"],
            "lost won lost",
            "tie break",
            "seat 2 wins the tie with seat 3 at 2, on “most suspense”: 2 against 1",
            [-0.5, 1, -0.5],
        ),
        (
            "high_jump",
            ["jump 3", "jump 2", "jump 2"],
            "lost drawn drawn",
            "level",
            "seats 2 and 3 share the win",
            [-0.5, 0.25, 0.25],
        ),
    ],
)
def test_the_result_its_sentence_and_its_returns_agree(name, moves, outcomes, decided_by, sentence, paid):
    position = after(case(name), *moves)
    assert (position.result.outcomes, position.result.decided_by) == (outcomes.split(), decided_by)
    assert (words(position), returns(position)) == (sentence, paid)


def test_to_survive_a_game_that_can_only_be_lost_is_to_win_it(edited):
    path = edited("levee", ("everybody wins when water < 3\n", ""), ("it is a draw when water == 3\n", ""))
    position = after(path, "rain 3")
    assert (position.result.decided_by, words(position), returns(position)) == ("survival", "everybody wins", [1, 1])
    report = report_of(trial_of(path), 40)
    assert report.cooperative.drawn.games == 0 < report.cooperative.won.games == decided(report)["survival"]


def test_a_position_has_a_result_only_at_the_end():
    assert after(case("mutiny"), *LOTS).result is None
    sides = ["mutineer", "sailor", "sailor"]
    assert after(case("mutiny"), *LOTS, "maroon 2").result == GameResult(
        ["won", "lost", "lost"], [], "a player wins", None, sides
    )


def test_replay_tells_a_win_for_all_after_the_rules_own_words(edited, tmp_path):
    (record := tmp_path / "record.txt").write_text("share_out")
    assert "The game is over: everybody wins." in invoke("replay", record, case("harvest"))
    worded = edited("harvest", ("end over", 'outcome fed "the barn is shared" when seat(2).sacks > 0\nend over'))
    assert "the barn is shared. Everybody wins." in invoke("replay", record, worded)


TURN = "turn:\n"
LARGE_AFTER = ("end over", f"{LITTER}after each turn:\n    {NOISE}\n    {NOISE}\nend over")
SOLO_RULE = "a player wins when is_out"
TWO = ("players 1", "players 2")
TRAP = ("        leave:", "        dawdle where not stuck:\n            stuck = true\n        leave where not stuck:")


@needs_native
@pytest.mark.parametrize("size", [(), (LARGE_AFTER,)], ids=["solved", "searched"])
@pytest.mark.parametrize(
    ("name", "edits", "best"),
    [
        ("caravan", [], "convoy"),
        ("summit", [], "climb"),
        ("summit", [("wins when camp == peak", "wins when camp == ridge")], "turn_back"),
        ("harvest", [("me.sacks == 4", "me.sacks == 0")], "share_out"),
    ],
)
def test_the_search_plays_for_the_best_result(edited, size, name, edits, best):
    assert made(report_of(trial_of(edited(name, *edits, *size), "mcts:60"), 10)) == {best}


@needs_native
@pytest.mark.parametrize("size", [(), (LARGE_AFTER,)], ids=["solved", "searched"])
@pytest.mark.parametrize(
    "edits",
    [
        [],
        [TWO, (SOLO_RULE, "everybody wins when is_out")],
        [(SOLO_RULE, "a player wins when false")],
        [(SOLO_RULE, "score points = 3")],
        [(SOLO_RULE, "payoff = if is_out then -2 else 0")],
        [TWO, (SOLO_RULE, "payoff = if is_out then 1 else 0")],
        [TRAP, (TURN, f"state stuck: flag\n{TURN}"), (SOLO_RULE, "payoff = if stuck then 9 else 1")],
        [TRAP, (TURN, f"state stuck: flag\n{TURN}"), (SOLO_RULE, "score points = if stuck then 9 else 1")],
    ],
)
def test_the_search_would_rather_finish_than_go_on_for_ever(edited, size, edits):
    report = report_of(trial_of(edited("maze", *edits, *size), "mcts:30", move_limit=300), 5)
    assert report.cut_off == 0


def test_a_rival_would_rather_go_on_than_lose(edited):
    path = edited(
        "maze",
        TWO,
        (SOLO_RULE, "a player wins when is_out and me != quitter"),
        ("is_out = true", "is_out = true\n            quitter = me"),
        (TURN, f"state quitter: Player\n{TURN}"),
    )
    assert made(report_of(trial_of(path, "mcts:5", move_limit=10), 2)) == {"wander"}


def test_a_lone_player_plays_for_the_score_and_not_for_the_quickest_end(write_rules):
    rules = """
        state dug: 0 to 20
        state home: flag
        turn:
            choose:
                wait
                dig where dug < 20:
                    dug += 1
                finish:
                    home = true
        end over at once when home
        score points = dug
    """
    assert report_of(trial_of(write_rules(rules, "1"), "mcts:5", move_limit=99), 2).totals[0].histogram == [(20, 2)]


def test_a_dealt_sides_win_is_no_draw():
    report = report_of(trial_of(case("mutiny"), by=("is_quelled",)), 300)
    one, crew = report.dealt_sides
    assert (one.title, crew.title, one.won + crew.won) == ("mutineer", "sailor", 300) and 80 < crew.won < 120
    assert report.shared_wins.games == 0 and "draws" not in {found.topic for found in report.conclusions}
    assert sum(report.win_share) * 300 == pytest.approx(one.won + 2 * crew.won)
    assert said(report, "seats")["found"] is False and 'The side "mutineer" wins' in said(report, "dealt_sides")["text"]
    assert [[side.share for side in group.dealt_sides] for group in report.breakdowns[0].groups] == [[1, 0], [0, 1]]
    assert said(report, "breakdown")["found"]


SIDES = """
kind Role: wolf, seer, villager, jester
state caught: flag
state banished: Player
{state}
setup:
    chance pick(first in Player)
    {deal}
turn:
    choose accuse(p in Player)
    banished = p
    caught = p == seat(1)
    {more}
end over at once when true
a player wins when {rule}
"""
OWN = "each player has role: Role = villager", "first.role = wolf\n    next_player(first).role = seer"
WOLVES = "count({p in Player where p.role == wolf and p in in_play})"


@pytest.mark.parametrize(
    ("state", "deal", "more", "rule", "sides"),
    [
        (*OWN, "", "(me.role == wolf) != caught", ["seer, villager and jester", "wolf", "seer, villager and jester"]),
        (
            *OWN,
            "eliminate p",
            f"me in in_play and (if me.role == wolf then {WOLVES} > 0 else me.role != jester and {WOLVES} == 0)",
            ["seer and villager", "wolf", "seer and villager"],
        ),
        (*OWN, "p.role = wolf", "me.role == (if caught then villager else wolf)", ["wolf", "wolf", "seer and jester"]),
        ("state spy: Player", "spy = first", "", "(me == spy) != caught", ["the others", "spy", "the others"]),
        ("state spy: Player", "spy = first", "", "me == spy and caught", ["the others", "spy", "the others"]),
        (
            "state spies: set of Player",
            "spies = {first}",
            "",
            "(me in spies) != caught",
            ["the others", "spies", "the others"],
        ),
        (
            "each player has is_spy: flag",
            "first.is_spy = true",
            "",
            "me.is_spy != caught",
            ["the others", "spy", "the others"],
        ),
        (
            "each player has crew: 1 to 2",
            "first.crew = 2",
            "",
            "(me.crew == 1) == caught",
            ["crew 1", "crew 2", "crew 1"],
        ),
        (
            "state spy: Player\nstate fool: Player",
            "spy = first\n    fool = next_player(first)",
            "",
            "if me == fool then me == banished else (me == spy) != caught",
            ["the others", "spy", "fool"],
        ),
        (*OWN, "p.role = jester", "me.role == jester and caught", []),
        ("each player has coins: 0 to 2", "first.coins = 1", "p.coins = 2", "me.coins == 2", []),
        ("each player has coins: 0 to 9", "first.coins = 1", "", "every p in Player: me.coins >= p.coins", []),
    ],
)
def test_sides_are_found_from_the_rule_for_winning(write_rules, state, deal, more, rule, sides):
    path = write_rules(SIDES.format(state=state, deal=deal, more=more, rule=rule), "3")
    assert after(path, "pick 2", "accuse 1").result.sides == sides


def test_a_sweep_compares_and_ranks_the_dealt_sides(edited):
    path = edited("mutiny", ("players 3", "players 2 to 4"))
    options = "--sweep", "players=2,4", "--want", "even_sides", "--jobs", 1, "--games", 300
    found = json.loads(invoke("simulate", path, *options, "--format", "json"))
    assert said(found, "dealt_sides")["found"] and found["ranking"][0]["case"] == 0
    assert "Wins by dealt side" in invoke("simulate", path, *options)
    with pytest.raises(RulesError, match="these rules deal no sides"):
        invoke("simulate", case("sumo"), *options[2:], "--sweep", "players=2")


def test_recorded_games_have_their_dealt_sides(tmp_path):
    for number, accused in enumerate("112"):
        (tmp_path / f"{number}.txt").write_text("\n".join([*LOTS, f"maroon {accused}"]))
    found = json.loads(invoke("report", tmp_path, case("mutiny"), "--format", "json"))
    assert [(one["title"], one["won"]) for one in found["dealt_sides"]] == [("mutineer", 1), ("sailor", 2)]
    assert found["shared_wins"]["games"] == 0


def test_a_win_for_all_among_rivals_is_no_draw():
    report = report_of(trial_of(case("harvest")), 100)
    assert (report.shared_wins.games, report.all_level, report.win_share[0]) == (0, 0, 1)
    assert report.won_by_all.share == report.win_share[1] > 0.3
    assert decided(report) == {"everybody_wins": report.won_by_all.games, "a_player_wins": report.outright_wins.games}


def test_elimination_is_not_put_down_to_the_total():
    report = report_of(trial_of(case("sumo")), 20)
    assert (decided(report), report.outright_wins.title) == ({"elimination": 20}, "Last in play")


def test_a_breakdown_tells_draws_from_losses_and_compares_payoffs():
    found = said(report_of(trial_of(case("levee"), by=("crest",)), 100), "breakdown")
    assert found["found"] and "are drawn" in found["text"]
    found = said(report_of(trial_of(case("busker"), by=("hat > 3",)), 200), "breakdown")
    assert found["found"] and "is paid" in found["text"]


def test_seats_are_judged_by_their_payoffs(edited):
    found = said(report_of(trial_of(case("busker")), 100), "seats")
    assert found["found"] and found["text"].startswith("Seat 1 has an advantage, and is paid 3.")
    assert said(report_of(trial_of(case("busker")), 5), "seats")["found"] is None
    # Seat 1 wins five times in six, and is paid nothing on average.
    stakes = "a player wins when (me == seat(1)) == (hat < 6)\nlet won = if hat < 6 then 1 else -5\npayoff ="
    fair = edited("busker", ("payoff =", stakes), ("hat else -hat", "won else -won"))
    assert sum(said(report_of(trial_of(fair, seed=seed), 500), "seats")["found"] for seed in range(10)) <= 2


def test_a_sweep_judges_and_ranks_seats_by_their_payoffs(edited):
    path = edited("busker", ("hat else -hat", "hat - fee else fee - hat"), ("state hat", "setting fee = 0\nstate hat"))
    options = "--sweep", "fee=0,3,6", "--want", "even_seats", "--jobs", 1, "--games", 100, "--format", "json"
    found = json.loads(invoke("simulate", path, *options))
    assert "seat 1 is paid 3." in said(found, "seats")["text"] and found["ranking"][0]["case"] == 1


def test_a_players_move_is_told_from_chances_of_the_same_name(write_rules):
    report = report_of(trial_of(case("lucky_dip")), 30)
    assert {use.is_chance: use.count for use in report.move_use if use.name == "draw"} == {True: 90, False: 0}
    assert "Never seen: the move `draw`." in said(report, "never")["text"]
    rules = "turn:\n    choose roll(n in 1 to 2)\n    chance roll(n in 1 to 2)\nend over at once when true"
    uses = report_of(trial_of(write_rules(rules)), 10).move_use
    assert [(use.is_chance, use.by_seat, use.by_chance) for use in uses] == [(False, [10, 0], 0), (True, [0, 0], 10)]

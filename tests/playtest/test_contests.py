"""Reports and odds for teams, co-operation, payoffs, low scores and games that nobody wins."""

import json
from fractions import Fraction

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.playtest.odds.tables import declared_odds, work_out
from fuzznet_rules.playtest.running.lineups import games_needed, lineups
from tests.native_engine import needs_native
from tests.playtest.playing import invoke, report_of, said, trial_of

BIDS = """
    setting need = 6
    each player has bid: 0 to 9
    turn:
        choose take(n in 0 to 9)
        me.bid = n
    end done after the round when true
    score points = me.bid
    let pot = sum p in Player: p.bid
    strategy high:
        rate take(n) = n
    strategy low:
        rate take(n) = -n
"""
TEAMS = 'team odd "Odd" = {seat(1), seat(3)}\n'
TOGETHER = "it is a draw when pot == need\neverybody wins when pot > need\n"
NEW_FIELDS = {"teams", "cooperative", "no_winner", "lowest_wins", "payoffs", "payoffs_by_bot", "searches"}


@pytest.fixture
def rules(write_rules):
    return lambda more, players: write_rules(BIDS + more.replace("\n", "\n    ").join(["    ", "\n"]), str(players))


@pytest.fixture
def report(rules, tmp_path):
    """Of games that are given as each seat's bid, and played by Ann, Ben and so on."""

    def run(more, *games, options=("--format", "json")):
        (folder := tmp_path / "games").mkdir(exist_ok=True)
        for number, bids in enumerate(games):
            moves = (f"{name}: take {bid}\n" for name, bid in zip(("Ann", "Ben", "Cy", "Di"), bids, strict=False))
            (folder / f"{number}.txt").write_text("".join(moves))
        out = invoke("report", folder, rules(more, len(games[0])), *options)
        return json.loads(out) if "json" in options else out

    return run


def test_a_game_without_these_features_has_no_new_fields(report):
    assert NEW_FIELDS.isdisjoint(report("", "12", "21"))


def test_a_teams_win_is_a_whole_win(report):
    games = "5150", "1910", "2400", "2420"
    found = report(TEAMS, *games)
    assert found["win_share"] == [0.375, 0.625, 0.375, 0] and found["shared_wins"]["games"] == 1
    teams = [(one["name"], one["seats"], one["share"], one["total"]["mean"]) for one in found["teams"]]
    assert teams == [("odd", [1, 3], 0.375, 4.5), (None, [2], 0.625, 4.5), (None, [4], 0, 0)]
    assert found["outright_wins"]["games"] == 3 and sum(one["share"] for one in found["by_bot"]) == 1
    assert [one["fair_share"] for one in found["by_bot"]] == pytest.approx([1 / 6, 1 / 3, 1 / 6, 1 / 3])
    assert ",Wins by team,Odd (seats 1 and 3),Share,0.375," in report(TEAMS, *games, options=("--format", "csv"))
    assert "<h2>Wins by team</h2>" in report(TEAMS, *games, options=("--format", "html"))
    assert "Wins by seat" not in report(TEAMS, *games, options=())


def test_a_cooperative_game_is_won_drawn_or_lost_by_all(report):
    games = "45", "99", "33", "11", "02"
    found = report(TOGETHER, *games, options=("--format", "json", "--by", "pot > 8"))
    assert {name: one["games"] for name, one in found["cooperative"].items()} == {"won": 2, "lost": 2, "drawn": 1}
    assert found["win_share"] == [0.4, 0.4] == [one["share"] for one in found["by_bot"]] and not found["matches"]
    assert [group["seats"][1]["share"] for group in found["breakdowns"][0]["groups"]] == [0, 1]
    assert "40.0% (11.8% to 76.9%) of games are won, 20.0%" in said(found, "cooperative")["text"]
    assert {"seats", "confounded", "draws"}.isdisjoint(one["topic"] for one in found["conclusions"])


def test_a_game_that_nobody_wins_is_no_draw_and_no_seats_disadvantage(rules, report):
    found = report("everybody loses when pot < need", "110", "000", "900", "440")
    assert (found["no_winner"]["games"], found["shared_wins"]["games"], found["outright_wins"]["games"]) == (2, 1, 1)
    assert found["win_share"] == [0.375, 0.125, 0]
    many = report_of(trial_of(rules("everybody loses when pot < 14", 3)), 3000)
    assert many.no_winner.share == pytest.approx(0.5, abs=0.03) and said(many, "seats")["found"] is False
    assert f"where {many.fair_share:.1%} is a fair share" in said(many, "seats")["text"]
    none = report_of(trial_of(rules("everybody loses when true", 2), "high,low", seating="rotated", by=("pot",)), 10)
    assert said(none, "no_winner")["text"].startswith("Nobody wins 100.0%")


def test_partners_stay_together_when_bots_change_seats():
    sides = [(1, 3), (2, 4)]
    assert (
        lineups("abab", 4, "rotated", sides) == [tuple("abab"), tuple("baba")] == lineups("ab", 4, "round robin", sides)
    )
    assert len(lineups("aabb", 4, "rotated", sides)) == 12 and games_needed(5, "abab", 4, "rotated", sides) == 6
    assert lineups("ab", 3, "round robin", [(1,), (2, 3)]) == [tuple("abb"), tuple("baa")]


def test_bots_are_compared_on_payoffs_where_the_rules_state_them(rules):
    path = rules(TEAMS + "team even = Player - odd\nlowest score wins\npayoff = me.bid + rank(me, Player)", 4)
    found = report_of(trial_of(path, "high,low,high,low", seating="rotated"), 40)
    assert [one.mean for one in found.payoffs] == [5.5, 6.5, 7.5, 8.5]
    assert found.payoffs[0].margin == pytest.approx(1.96 * 4.5 / 39**0.5, 1e-3)
    assert [(one.bot, one.mean) for one in found.payoffs_by_bot] == [("high", 11.5), ("low", 2.5)]
    assert [one.share for one in found.by_bot] == [0, 1] and found.outright_wins.title == "Lowest total"
    assert said(found, "bots")["text"].startswith("low wins more often than high")
    assert said(found, "bot_payoffs")["text"].startswith("high is paid the most")


def test_the_closest_games_are_those_of_the_lowest_totals(rules, tmp_path):
    invoke("simulate", rules("lowest score wins", 3), "--games", 12, "--jobs", 1, "--save", tmp_path / "saved")
    for path in (found := list((tmp_path / "saved").glob("closest*"))):
        first, second, _ = sorted(int(line[5:]) for line in path.read_text().splitlines() if line.startswith("take"))
        assert f"the two lowest totals are {second - first} point" in path.read_text()
    assert len(found) == 3


def test_a_sweep_of_a_cooperative_game_compares_and_ranks_the_games_won(rules):
    options = "--sweep", "need=3,9,15", "--want", "won=40,even_seats", "--jobs", 1, "--games", 400
    path = rules(TOGETHER + "payoff = pot - need", 2)
    found = json.loads(invoke("simulate", path, *options, "--format", "json"))
    won = [one["cooperative"]["won"]["share"] for one in found["reports"]]
    assert won == pytest.approx([0.9, 0.45, 0.06], abs=0.06) and found["ranking"][0]["case"] == 1
    assert found["ranking"][0]["miss"] == pytest.approx(abs(won[1] - 0.4) / 0.4)
    assert said(found, "wins")["text"].startswith("The share of games won is")
    assert "a difference of 12.00" in said(found, "payoffs")["text"]


@needs_native
def test_a_report_says_how_often_search_had_only_the_view(root):
    found = report_of(trial_of(root / "docs/examples/kuhn_poker", "mcts:10"), 20)
    assert found.searches == sum(sum(use.by_seat) for use in found.move_use) and found.by_view_alone == 0
    assert f"For all of the {found.searches} moves" in said(found, "search")["text"]


def chance(path):
    checked = read_rules(path)
    return work_out(checked, declared_odds(checked)[0]).entries[0].probability


@pytest.mark.parametrize(
    ("more", "goal", "expected"),
    [
        ("", "seat(3).bid == 9", 0),
        (TEAMS, "seat(3).bid == 9", 1),
        (TEAMS, "seat(2).bid == 9", 0),
        (TEAMS, "winners == odd", 1),
        ("everybody wins when pot == 27", "winners == Player", 1),
        ("everybody loses when pot > 17", "game_over and seat(1) in winners", 0),
        ("everybody loses when pot > 8", "game_over and winners == {}", 1),
    ],
)
def test_best_play_has_partners_help_and_the_others_hinder(rules, more, goal, expected):
    assert (
        chance(rules(f'{more}\nodds it "It":\n    by seat(1)\n    look ahead to the end\n    goal {goal}', 3))
        == expected
    )


def test_a_later_partner_plays_for_the_goal_too(rules):
    table = 'odds it "It":\n    play take 0; take 0\n    look ahead to the end\n    goal seat(4).bid == 9'
    assert chance(rules(f"team pair = {{seat(1), seat(3), seat(4)}}\n{table}", 4)) == 1


def test_odds_in_a_game_with_secrets_are_for_chance_alone(write_rules):
    game = """
        kind Card = 1 to 4
        state stock: pile of Card = Card, seen by nobody
        state held: pile of Card, seen by nobody
        state guessed: 0 to 4
        turn:
            choose start
            deal 2 from stock to held
            choose guess(n in Card)
            guessed = n
        end done at once when true
        odds it "It":
            goal {} in held
    """
    assert chance(write_rules(game.format(3))) == Fraction(1, 2)
    with pytest.raises(
        RulesError, match=r"(?s)game.rules:15:6: error\[no-odds\]: a player has a choice.*:12:5: this is"
    ):
        chance(write_rules(game.format("guessed")))

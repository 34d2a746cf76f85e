"""Who plays for the goal of an odds table. Each chance can be worked out by hand."""

import json

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.playtest.odds.tables import declared_odds, work_out

# With best play, whoever moves first takes the last stone. Either player can lose against one who tries to win.
NIM = """
state left: 0 to 5 = 5
state taker: Player or none
state loser: Player or none
state dealer: Player
state colour: 0 to 2
each player has last_stones: 0 to 2
let won(who: Player) = game_over and winners == {who}
let both(one: flag, other: flag) = one and other
let challenger = seat(2)
turn:
    choose take(stones in 1 to 2) where stones <= left
    left -= stones
    taker = me
    if left == 0:
        me.last_stones = stones
        loser = next_player(me)
end over at once when left == 0
score points = if left == 0 and taker == me then 1 else 0
"""
SECOND_STARTS = "setup:\n    chance paint(n in 1 to 2)\n    colour = n\n    next turn goes to seat(2)\n"
TOSS = "setup:\n    chance toss(p in Player) weight rank(p, Player)\n    next turn goes to p\n    dealer = p\n"
TO_THE_END = "look ahead to the end"


@pytest.fixture(autouse=True)
def python_engine(monkeypatch):
    monkeypatch.setenv("FUZZNET_ENGINE", "python")


@pytest.fixture
def table(write_rules):
    def worked_out(rules, *lines, players="2"):
        checked = read_rules(write_rules(rules + 'odds table "Table":\n    ' + "\n    ".join(lines) + "\n", players))
        return work_out(checked, declared_odds(checked)[0])

    return worked_out


def chances(table):
    return " ".join(str(entry.probability) for entry in table.entries)


@pytest.mark.parametrize(
    "goal",
    [
        "game_over and winners == {p}",
        "p in winners",
        "winners[p]",
        "won(p)",
        "both(game_over, taker == p)",
        "p.last_stones > 0",
        "total(p) == 1",
        "points(p) > points(next_player(p))",
        "game_over and (every q in Player where q != p: total(p) > total(q))",
        "some q in winners: q == p",
        "game_over and winners - {p} == {}",
        "game_over and next_player(p) not in winners",
        "game_over and not won(next_player(p))",
        "game_over and (p not in winners) == false",
        "won(p) and seat(1).last_stones + seat(2).last_stones > 0",
        "if p == seat(1) then won(seat(1)) else won(challenger)",
        "winners == team_of(p)",
    ],
)
@pytest.mark.parametrize(("set_up", "expected"), [("", "1 0"), (SECOND_STARTS, "0 1"), (TOSS, "1/3 2/3")])
def test_the_seat_that_a_goal_is_about_plays_for_it(table, goal, set_up, expected):
    found = table(NIM + set_up, "for each p in Player", TO_THE_END, f"goal {goal}")
    assert chances(found) == expected and [entry.by for entry in found.entries] == ["seat 1", "seat 2"]


@pytest.mark.parametrize("set_up", ["", SECOND_STARTS, TOSS])
@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("won(first_player)", "1"),
        ("won(me)", "1"),
        ("game_over and taker == first_player", "1"),
        ("won(next_player(first_player))", "0"),
        ("game_over and first_player not in winners", "0"),
        ("left == 4", "1"),
        ("me.last_stones > seat(1).last_stones + seat(2).last_stones - 1 and game_over", "1"),
    ],
)
def test_set_up_decides_who_is_first(table, set_up, goal, expected):
    assert chances(table(NIM + set_up, TO_THE_END, f"goal {goal}")) == expected


@pytest.mark.parametrize(
    ("lines", "expected", "by"),
    [
        (["given: next turn goes to seat(2)", TO_THE_END, "goal won(seat(1))"], "0", "seat 1"),
        (["play toss 1; take 1", TO_THE_END, "goal won(first_player)"], "0", "seat 1"),
        (["play toss 1; take 1", TO_THE_END, "goal won(me)"], "1", "seat 2"),
        ([TO_THE_END, "goal won(dealer)"], "1", "`dealer`"),
        ([TO_THE_END, "goal game_over and dealer not in winners"], "0", "all but `dealer`"),
        (["play toss 1", "by seat(2)", "goal left == 4"], "0", "seat 2"),
        (
            ["by first_player", TO_THE_END, "goal game_over and total(seat(1)) != total(seat(2))"],
            "1",
            "the first player",
        ),
        (["play toss 1; take 2", TO_THE_END, "by taker", "goal game_over and loser == seat(2)"], "1", "seat 1"),
        (["play toss 1", TO_THE_END, "goal loser == seat(2)"], "1", "seat 1"),
        (["play toss 1", TO_THE_END, "goal game_over and total(seat(1)) + total(seat(2)) == 1"], "1", None),
        (["given: left = 1", "goal total(seat(1)) > total(seat(2))"], "1", None),
    ],
)
def test_the_table_says_who_plays(table, lines, expected, by):
    found = table(NIM + TOSS, *lines)
    assert (chances(found), found.entries[0].by) == (expected, by)


@pytest.mark.parametrize(
    ("goal", "reason"),
    [
        ("total(seat(2)) > total(seat(1))", "names both `seat.2.` and `seat.1.`"),
        ("won(seat(1)) or (won(challenger) and challenger.last_stones == 2)", "names both"),
        ("game_over and taker.last_stones == 2", "about `taker`, which can change"),
        ("loser == seat(1)", "only met where the player that it names has lost"),
    ],
)
def test_a_seat_that_cant_be_told_is_asked_for(table, goal, reason):
    with pytest.raises(RulesError, match=rf"game\.rules:\d+:10: error\[no-odds\]: .*{reason}") as refusal:
        table(NIM, TO_THE_END, f"goal {goal}")
    assert "`by seat(1)`" in str(refusal.value)


def test_a_table_that_is_only_prevented_doesnt_ask_to_look_further(table):
    found = table(NIM, "by seat(2)", "goal left == 4")
    assert (chances(found), found.note) == ("0", None)


def test_choices_in_set_up_are_made_for_the_seat_once_it_is_settled(table):
    handicap = "    choose cut(size in 3 to 4)\n    left = size\n"
    assert chances(table(NIM + TOSS + handicap, TO_THE_END, "goal won(first_player)")) == "1/3"
    early = NIM + TOSS.replace("setup:\n", "setup:\n" + handicap)
    with pytest.raises(RulesError, match="before it is settled who the first player is"):
        table(early, TO_THE_END, "goal won(first_player)")
    assert chances(table(early, TO_THE_END, "goal won(seat(1))")) == "2/3"
    with pytest.raises(RulesError, match="`by` needs a player who stays the same"):
        table(early, "by to_move", "goal game_over")


def test_a_goal_that_set_up_settles_is_played_for_there(table):
    rules = NIM + "setup:\n    as seat(2):\n        choose name(p in Player)\n        next turn goes to p\n"
    assert chances(table(rules, "for each p in Player", "goal first_player == p")) == "0 1"


def test_a_blow_that_ends_the_game_is_not_its_victims_goal(table):
    rules = """each player has lives: 0 to 1 = 1
turn:
    choose aim(care in 1 to 2)
    chance shot(n in 1 to 4)
    if n <= care: next_player(me).lives = 0
    choose rest
end over at once when some p in Player: p.lives == 0
score alive = me.lives
"""
    found = table(rules, "goal seat(2).lives == 0")
    assert (chances(found), found.entries[0].by) == ("1/2", "seat 1")


BIDS = """each player has bid: 0 to 2
turn:
    choose take(n in 0 to 2)
    me.bid = n
end done after the round when true
"""
PAIRS = BIDS + "score points = me.bid\nteam odd = {seat(1), seat(3)}\nteam even = Player - odd\n"
TOGETHER = BIDS + "everybody wins when (sum p in Player: p.bid) == 8\n"


@pytest.mark.parametrize(
    ("rules", "goal", "expected", "by"),
    [
        (PAIRS, "game_over and winners == even", "0", "seats 2 and 4"),
        (PAIRS, "seat(4) in winners", "1", "seats 2 and 4"),
        (PAIRS, "seat(2).bid + seat(4).bid == 4", "1", "seats 2 and 4"),
        (PAIRS, "game_over and seat(3) not in winners", "0", "seats 2 and 4"),
        (BIDS + "score points = me.bid\n", "game_over and seat(3) not in winners", "0", "seats 1, 2 and 4"),
        (TOGETHER, "seat(2).bid > seat(3).bid and game_over", "1", "seats 1, 2, 3 and 4"),
        (TOGETHER, "game_over and me not in winners", "0", "nobody"),
    ],
)
def test_partners_play_together(table, rules, goal, expected, by):
    found = table(rules, TO_THE_END, f"goal {goal}", players="4")
    assert (chances(found), found.entries[0].by) == (expected, by)


@pytest.mark.parametrize("choice", ["secretly choose", "everybody chooses"])
def test_no_player_acts_on_what_they_cant_see(table, choice):
    with pytest.raises(RulesError, match="can't be worked out in a game with secrets"):
        table(BIDS.replace("choose", choice).replace("2)\n    me", "2):\n        me"), "by seat(2)", "goal me.bid == 1")


def test_another_seats_luck_is_worked_out_in_a_game_with_secrets(table):
    rules = BIDS.replace(
        "0 to 2\nturn:", "0 to 2, seen by owner\nturn:\n    chance gift(g in 0 to 2)\n    seat(2).bid = g"
    )
    rules = rules.replace("    me.bid = n\n", "")
    assert chances(table(rules, "goal seat(2).bid == 2")) == "1/3"


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (["by left", "goal game_over"], "a player"),
        (["by me", "by seat(2)", "goal game_over"], "already has a `by` line"),
        ([TO_THE_END, TO_THE_END, "goal game_over"], "two `look ahead` lines"),
        (["goal won(mover)"], "looks back at the last turn"),
    ],
)
def test_a_bad_line_is_refused(table, lines, problem):
    with pytest.raises(RulesError, match=problem):
        table(NIM, *lines)


def test_by_is_still_a_name(table):
    assert chances(table(NIM + "let by = seat(2)\n", "by by", TO_THE_END, "goal won(by)")) == "0"


def test_the_command_says_who_plays(write_rules, fuzznet):
    path = write_rules(NIM + f'odds wins "Wins":\n    for each p in Player\n    {TO_THE_END}\n    goal won(p)\n')
    assert "Playing for the goal: seat 1 where p is 1; seat 2 where p is 2." in " ".join(
        fuzznet("odds", path).stdout.split()
    )
    [found] = json.loads(fuzznet("odds", path, "--format", "json").stdout)["tables"]
    assert [(entry["by"], entry["probability"]) for entry in found["entries"]] == [("seat 1", "1/1"), ("seat 2", "0/1")]

"""`diff` notices any change in the result of a game, or in what a seat sees."""

import json

import pytest

from tests.playtest.playing import invoke

GAME = """
kind Key: iron, brass, gold
state ring: pile of Key = Key, seen by nobody
each player has pocket: pile of Key, seen by owner
each player has memo: Key or none, seen by owner
state sign: Key or none
state ledger: Key or none, seen by nobody
state doors: 0 to 2
turn:
    draw from ring to me.pocket as key
    do nothing
    choose unlock
    doors += 1
end out at once when doors == 2
everybody wins when gold in ring
a player wins when gold in me.pocket and doors == 2
"""


@pytest.fixture
def difference(write_rules):
    def found(old, new):
        assert old in GAME
        paths = write_rules(GAME, name="old.rules"), write_rules(GAME.replace(old, new), name="new.rules")
        [search] = json.loads(invoke("diff", *paths, "--no-verdicts", "--format", "json"))["searches"]
        return search["difference"]

    return found


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("everybody wins", "it is a draw", "calls it a draw"),
        ("everybody wins", "everybody loses", "gives the win to nobody"),
        (
            "everybody wins when gold in ring\na player wins when",
            "a player wins when gold in ring or",
            "`a player wins`",
        ),
        ("gold in me.pocket", "gold not in me.pocket", "gives the win to seat"),
    ],
)
def test_another_result_is_a_difference(difference, old, new, says):
    found = difference(old, new)
    assert found["about"] == "winners" and says in found["new"]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("sign = key", "shows seat 1 `sign` as iron"),
        ("next_player(me).memo = key", "shows seat 2 `memo[2]` as iron"),
        ("me.memo = key", "shows seat 1 `memo[1]` as iron"),
        ("reveal key", "shows seat 1 iron"),
        ("show key to next_player(me)", "shows seat 2 iron"),
    ],
)
def test_a_card_that_gets_out_is_a_difference_at_once(difference, line, says):
    found = difference("do nothing", line)
    assert (found["moves"], found["new"]) == (["draw ring iron"], says)


def test_state_that_only_one_version_has_is_a_difference_once_it_is_seen_to_change(difference):
    start = "turn:\n    draw from ring to me.pocket as key\n"
    assert difference(start, f"state glint: flag\n{start}") is None
    found = difference(start, f"state glint: flag\n{start}    glint = key == gold\n")
    assert (found["moves"], found["new"]) == (["draw ring gold"], "shows seat 1 `glint` as true")


def test_what_no_seat_sees_is_no_difference(difference):
    assert difference("do nothing", "ledger = key") is None

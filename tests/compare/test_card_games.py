"""`diff` on card files, secrets and the rules for winning."""

import json
import shutil
import subprocess

import pytest

from tests.playtest.playing import invoke

GAME = """language 1
game "Test"
players 2
kind Card from "data/cards.csv" with value: -5 to 5, suits: set of 1 to 3, is_wild: flag, effect: text
state stock: pile of Card = Card, seen by nobody
each player has hand: pile of Card, seen by owner
state turns: 0 to 2
turn:
    draw from stock to me.hand
    secretly choose wink(n in 1 to 2)
    show me.hand to me
    turns += 1
end done at once when turns == 2
score worth = sum card in me.hand: card.value
everybody loses when turns == 1
it is a draw when turns == 0
payoff = worth(me)
"""
CARDS = "name,value,suits,is_wild,effect\nAnt,-1,1;2,x,Bites.\nBee,2,,,Stings.\n"


@pytest.fixture
def diff(tmp_path):
    def run(old, new):
        for name, edit in (("old", ("", "")), ("new", (old, new))):
            (tmp_path / name / "data").mkdir(parents=True, exist_ok=True)
            (tmp_path / name / "game.rules").write_text(GAME.replace(*edit))
            (tmp_path / name / "data/cards.csv").write_text(CARDS.replace(*edit))
        return json.loads(invoke("diff", tmp_path / "old", tmp_path / "new", "--no-verdicts", "--format", "json"))

    return run


@pytest.mark.parametrize(
    ("old", "new", "rule", "about", "does"),
    [
        ("payoff = worth(me)", "payoff = 2 * worth(me)", "payoff", "payoffs", "pays -2, 4"),
        ("payoff =", "lowest score wins\npayoff =", "lowest score wins", "winners", "gives the win to seat 1"),
        ("when turns == 1", "when turns == 2", "everybody loses", "winners", "gives the win to nobody"),
        ("when turns == 0", "when turns == 2", "it is a draw", "winners", "calls it a draw"),
        ("payoff =", "team all = Player\npayoff =", "team all", "winners", "gives the win to seat 1 and seat 2"),
        ("seen by owner", "seen by others", "state hand", "secrets", "has it seen by all but its owner"),
        ("secretly choose", "choose", "turn", "secrets", "lets seat 2 see all of the last move"),
        ("me.hand to me\n", "me.hand to Player\n", "turn", "secrets", "shows seat 2 {Ant}"),
        ("Bee,2", "Bee,3", "kind Card", "scores", "has scores so far of 3, 0"),
    ],
)
def test_a_game_shows_each_new_sort_of_difference(diff, old, new, rule, about, does):
    found = diff(old, new)
    difference = found["searches"][0]["difference"]
    assert [one["rule"] for one in found["rules"]] == [rule]
    assert (difference["about"], difference["new"]) == (about, does)


def test_a_card_file_is_compared_by_what_it_means(diff):
    assert not diff(CARDS, "Effect;Name;Value;Suits;Is wild\nBites.;Ant;-1;1,2;yes\n\nStings.;Bee;2;;no\n")["rules"]
    [rule] = (found := diff("Bites.", "Nips."))["rules"]
    assert rule["change"] == "reworded" and found["same_play"] == ["standard"]
    assert rule["lines"][1:3] == ['-    Ant: -1, {1, 2}, true, "Bites."', '+    Ant: -1, {1, 2}, true, "Nips."']


def test_the_order_of_the_rules_for_winning_matters(diff):
    first, second = "everybody loses when turns == 1\n", "it is a draw when turns == 0\n"
    assert [one["change"] for one in diff(first + second, second + first)["rules"]] == ["reordered"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("path", ["new", "new/game.rules"])
def test_a_revision_has_its_own_card_file(diff, tmp_path, monkeypatch, path):
    diff("", "")
    monkeypatch.chdir(tmp_path)
    for command in ("init", "add .", "-c user.name=A -c user.email=a@example.org -c commit.gpgsign=false commit -m a"):
        subprocess.run(["git", *command.split()], check=True, capture_output=True)
    (tmp_path / "new/data/cards.csv").write_text(CARDS.replace("Bee,2", "Bee,4"))
    for old in ("HEAD", f"HEAD:{path}"):
        assert '-    Bee: 2, {}, false, "Stings."' in invoke("diff", old, path, "--no-verdicts")

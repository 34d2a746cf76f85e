"""`--set Smithy.cost=3`, wherever a setting can be given."""

import json

import pytest

from fuzznet_rules import RulesError, load

TABLE = """Code,Name,Cost,Rare,Suit,Tags,Needs,Path,Words
B1,Ash Tree,2,no,red,red,2 red,"red, blue",Hi
B2,St. Elm,3,yes,,,,blue,Ho
"""
RULES = """
kind Suit: red, blue
kind Card from "cards.csv" with cost: 0 to 9, rare: flag, suit: Suit or none, tags: set of Suit, needs: pile of Suit,
    path: list of Suit, words: text
each player has got: number
turn:
    choose take(card in Card):
        me.got = card.cost + (if card.rare then 10 else 0) + (if card.suit == blue then 100 else 0)
            + 1000 * count(card.tags) + 10000 * copies(red, card.needs) + 100000 * rank(card.path[1], Suit)
end done at once when true
score points = me.got
at the end cheap "It costs under 5":
    seat(1).got mod 10 < 5
"""


@pytest.fixture
def rules(write_rules, tmp_path):
    (tmp_path / "cards.csv").write_text(TABLE)
    return write_rules(RULES)


@pytest.mark.parametrize(
    "name, value, score, kept",
    [
        ("Ash_Tree.cost", 2, 121002, None),
        ("Ash_Tree.cost", 7, 121007, "Ash_Tree.cost=7"),
        ("ash tree . COST", "7", 121007, "Ash_Tree.cost=7"),
        ("B1.rare", "yes", 121012, "Ash_Tree.rare=true"),
        ("Ash_Tree.suit", "Blue", 121102, "Ash_Tree.suit=blue"),
        ("Ash_Tree.suit", "none", 121002, "Ash_Tree.suit=none"),
        ("Ash_Tree.tags", "{blue, red}", 122002, "Ash_Tree.tags=red+blue"),
        ("Ash_Tree.tags", "none", 120002, "Ash_Tree.tags=none"),
        ("Ash_Tree.needs", "red+red", 121002, None),
        ("Ash_Tree.needs", "red+blue+red+red", 131002, "Ash_Tree.needs=red+red+red+blue"),
        ("Ash_Tree.path", "blue+red+red", 221002, "Ash_Tree.path=blue+red+red"),
        ("St. Elm.cost", 1, 121002, "St_Elm.cost=1"),
    ],
)
def test_an_attribute_of_any_type_can_be_set(rules, name, value, score, kept):
    game = load(rules, settings={name: value})
    assert game.start().play("take Ash Tree").scores[0] == score
    assert repr(game).endswith(f"2 players, {kept}>" if kept else "2 players>")


@pytest.mark.parametrize(
    "settings, words",
    [
        ({"Ash_Tree.cost": 10}, "`Ash_Tree.cost` can't be `10`"),
        ({"Ash_Tree.cots": 1}, "did you mean `cost`"),
        ({"Ash_Tre.cost": 1}, "did you mean `Ash_Tree`"),
        ({"red.cost": 1}, "`red` has no attribute"),
        ({"cost": 1}, "as in Ash_Tree.cost"),
        ({"Ash_Tree.words": "x"}, "is text"),
        ({"Ash_Tree.path": "none"}, "can't be empty"),
        ({"Ash_Tree.cost": 1, "B1.cost": 4}, "set twice"),
    ],
)
def test_mistakes(rules, settings, words):
    with pytest.raises(RulesError) as caught:
        load(rules, settings=settings)
    assert words in str(caught.value)


def test_a_proof_and_its_counterexample_are_about_what_was_set(fuzznet, rules, tmp_path):
    assert fuzznet("verify", rules).returncode == 0
    done = fuzznet("verify", rules, "--set", "Ash_Tree.cost=5")
    assert done.returncode == 1 and "Ash_Tree.cost=5: refuted" in done.stdout
    (tmp_path / "pasted.txt").write_text(done.stdout)
    [saved] = tmp_path.rglob("*cost*/cheap.game")
    for record in (saved, "pasted.txt"):
        assert "121005" in fuzznet("replay", record, rules).stdout


def test_a_sweep_and_records(fuzznet, rules, tmp_path):
    done = fuzznet("simulate", rules, "--sweep", "ash tree.cost=1..3", "--games", 40, "--format", "json")
    sweep = json.loads(done.stdout)
    assert sweep["cases"] == [{"Ash_Tree.cost": cost} for cost in (1, 2, 3)]
    assert [one["totals"][0]["least"] for one in sweep["reports"]] == [121001, 121002, 121003]
    (folder := tmp_path / "games").mkdir()
    (folder / "a.txt").write_text("set: Ash Tree.cost=4, St. Elm.cost=1\ntake Ash Tree\n")
    (folder / "b.txt").write_text("take Ash Tree\n")
    cases = json.loads(fuzznet("report", folder, rules, "--format", "json").stdout)["cases"]
    assert cases == [{"Ash_Tree.cost": 2, "St_Elm.cost": 3}, {"Ash_Tree.cost": 4, "St_Elm.cost": 1}]

"""Moves, state and outcomes in the rules' own words."""

import pytest

from fuzznet_rules.game.positions import Playable, cells_of, legal_moves
from fuzznet_rules.game.replay import replay
from fuzznet_rules.ir.fingerprint import fingerprint
from fuzznet_rules.ir.variant import variant, variants
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_everything, compile_game

GAME = """
kind Fruit: apple, blood_orange
state dice[1 to 2] "": 0 to 6, reset each turn
each player has crate[fruit in Fruit] "crates of {fruit}": 0 to 9
each player has seen[Fruit] "sightings by {me}": flag
state spoilt_fruit: set of Fruit
picture rolled "Dice":
    show grid across 1 to 2
    for die in 1 to 2 where dice[die] > 0: mark die with die labelled "{dice[die]}"
turn:
    choose:
        pick(fruit in Fruit) "{me} picks a {fruit}, having {me.crate[fruit]}":
            me.crate[fruit] += 1
            me.seen[fruit] = true
            repeat up to 2 times: say "{6 / dice[1]} can't be worked out"
        spoil(some_fruit in any of Fruit, amount in 1 to 2):
            spoilt_fruit = some_fruit
        gamble:
            for die in 1 to 2:
                chance roll(face in 1 to 6)
                dice[die] = face
            repeat up to 2 times: say "the dice show {dice}!"
end full at once when me.crate[apple] == 2 or spoilt_fruit == Fruit
score apples = me.crate[apple]
score oranges = me.crate[blood_orange]
"""


@pytest.fixture
def told(write_rules):
    def play(moves, more="", text=GAME, players="2"):
        rules = read_rules(write_rules(text + more, players))
        playable = Playable(compile_game(rules, variant(rules), narrated=True))
        game = replay(playable, moves.split("; "))
        assert game.problem is None
        return playable.view, game

    return play


def test_a_move_is_told_as_things_stood_before_it_and_what_faults_is_not_said(told):
    [step] = told("pick blood_orange")[1].steps
    assert step.words == "Seat 1 picks a blood orange, having 0."
    assert step.changes == ("seat 1's crates of blood orange: 1 (was 0)", "sightings by seat 1 for blood orange: yes")
    assert step.line(1).startswith("   1. seat 1: pick blood_orange  (Seat 1 picks a blood orange, having 0. Seat 1's")


def test_what_has_no_wording_is_still_told_without_code(told):
    first, second = told("spoil {blood_orange} 2; spoil {} 1")[1].steps
    assert first.words == "Seat 1 chooses to spoil: some fruit blood orange; amount 2."
    assert (first.changes, second.words) == (
        ("spoilt fruit: blood orange added",),
        "Seat 2 chooses to spoil: amount 1.",
    )


def test_each_say_is_told_in_order_and_dice_stay_as_they_fell(told):
    _, game = told("gamble; roll 3; roll 5; pick apple")
    step = game.steps[2]
    assert step.words == "By chance, roll: face 5. The dice show 3 and 5! The dice show 3 and 5!"
    assert not step.changes and "dice" not in game.steps[3].words

    def faces(step):
        table = legal_moves(step.after)[0].table
        return [mark["label"] for mark in table.describe(cells_of(step.after), rest=step.rest)["zones"][0]["marks"]]

    assert [*map(faces, game.steps)] == [[], ["3"], ["3", "5"], []]


def test_saying_more_than_the_log_holds_loses_only_words(told):
    _, game = told(
        "go; go", text='state n: 0 to 9\nturn:\n    choose go: n += 1\n    repeat up to 300 times: say "{n}"'
    )
    assert [step.said for step in game.steps] == [("1.",) * 200, ("2.",) * 200]


@pytest.mark.parametrize(
    ("moves", "more", "result"),
    [
        ("pick apple; pick apple; pick apple", "", "seat 1 wins"),
        ("spoil {apple,blood_orange} 1", "", "it is a draw"),
        ("spoil {apple,blood_orange} 1", "break ties by apples", "seats 1 and 2 share the win"),
        (
            "spoil {apple,blood_orange} 1",
            'outcome rot "all {count(spoilt_fruit)} rot" when spoilt_fruit == Fruit',
            "all 2 rot",
        ),
        (
            "pick apple; pick blood_orange; spoil {apple,blood_orange} 1",
            "break ties by oranges",
            "seat 2 wins the tie with seat 1 at 1, on “oranges”: 1 against 0",
        ),
    ],
)
def test_results(told, moves, more, result):
    view, game = told(moves, more)
    assert view.result(cells_of(game.last)) == result


def test_wording_is_no_part_of_the_game_that_is_proved(write_rules):
    bare = "state n: 0 to 3\nturn:\n    choose go:\n        if n < 3:\n            n += 1\n"
    worded = (
        bare.replace("go:", 'go "on":')
        .replace("n += 1", 'say "{1 / n}"\n            n += 1')
        .replace("n: 0", 'n "N": 0')
    )
    programs = [
        compile_game(rules := read_rules(write_rules(text)), variant(rules), "verify").program
        for text in (bare, worded)
    ]
    assert fingerprint(programs[0]) == fingerprint(programs[1])


def test_the_new_words_can_still_be_names(told):
    names = "state say: 0 to 9\nstate also: flag\nstate copies: flag\nprocedure outcome(): say = 1\nlet passage = 2\n"
    _, game = told(
        "component", text=names + "turn:\n    choose component: outcome()\n    also = true\n    say += passage\n"
    )
    assert game.steps[0].changes == ("say: 3 (was 0)", "also: yes")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('state n[k in 1 to 2] "{j}": flag', "`j`"),
        ('state n "{to_move}": flag', "not-fixed"),
        ('component c "C": board', "a board needs a picture"),
        ('component c "C": meeple', "no sort of component called `meeple`"),
        ('component c "C": disc showing rolled', "only a board or a card"),
        ('component c "C": card showing nothing_at_all', "no picture called"),
        ('component c "C": disc, 0 - 1 copies', "-1 copies"),
        ('component c "C": disc, 999999 copies', "too many pieces"),
        ('outcome o "{before(spoilt_fruit)}" when true', "looks back"),
        ('edition one:\n    also called "x"', "follows no rule"),
        ('sooner or later s "S":\n    say "x"\n    game_over', "can have `say`"),
    ],
)
def test_mistakes_are_located(write_rules, text, complaint):
    with pytest.raises(RulesError, match=complaint) as raised:
        compile_everything(rules := read_rules(write_rules(GAME + text)), variants(rules))
    assert raised.value.diagnostics[0].span.line > len(GAME.splitlines())

"""What the manual says to write does what it says, and an example that fails says where."""

import re

import pytest

from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.examples import run_examples

POT = "state pot: 0 to 3\nturn:\n    choose add(n in 1 to 2): pot += n\n"


def reasons(path):
    return [one.reason for one in run_examples(read_rules(path))]


def test_a_veto_can_be_vetoed(root, tmp_path):
    manual = (root / "docs/language.md").read_text(encoding="utf-8")
    [recipe] = [one for one in re.findall(r"```rules\n(.*?)```", manual, re.DOTALL) if 'game "Veto"' in one]
    recipe += """
example "Three vetoes":
    play play; object; object; decline; object; decline; decline; decline
    expect seat(1).coins == 0 and to_move == seat(2)
"""
    (path := tmp_path / "veto.rules").write_text(recipe, encoding="utf-8")
    assert reasons(path) == ["", "", ""]


def test_a_given_position_fills_piles_by_moving_cards(write_rules):
    rules = """
        kind Card: attack, nope, bomb, skip
        state stock: pile of Card = Card, seen by nobody
        each player has hand: pile of Card, seen by owner
        turn: draw from stock to me.hand
        example "Filled":
            given:
                move {attack, nope} from stock to seat(1).hand
                put bomb from stock on top of stock
            refuse draw stock skip
            play draw stock bomb
            expect seat(1).hand == {attack, nope, bomb}
    """
    assert reasons(write_rules(rules)) == [""]


def test_a_count_can_be_multiplied_without_brackets(after):
    assert after(POT + "score s = 7 * count n in 1 to 3: n <= pot\n", "add 2").scores[0] == 14


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("play add 1; add 3; add 1", "^move 2 of 3 on this line, at column 17: .*add 3"),
        ("refuse add 3; add 1", "^move 2 of 2 on this line, at column 19: `add 1` should be refused"),
        ("play add 2; add 2; add 2", r"`pot`.*, after `add 2` \(move 2 of 3 at .*game.rules:8:17\)"),
        ("play add 3", "^(?!move)."),
    ],
)
def test_an_example_names_the_move_at_which_it_fails(write_rules, line, words):
    [reason] = reasons(write_rules(f'{POT}example "Wrong":\n    {line}\n'))
    assert re.search(words, reason), reason

"""Values that the back ends once agreed on, and had wrong."""

import pytest

from fuzznet_rules import RuleFault, load
from fuzznet_rules.game.positions import cells_of

GAME = """
state level: 1 to 2
state result: -99 to 99
let costs = {{1: [5, 6], 2: [7, 8, 9]}}
turn:
    choose pick(n in 1 to 2)
    level = n
    let held = costs[level]
    level = 3 - n
    result = {}
score points = result
"""


@pytest.fixture
def result(write_rules):
    return lambda expression, level: load(write_rules(GAME.format(expression))).start().play(f"pick {level}").scores[0]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("count(costs[n])", [2, 3]),
        ("sum(costs[n])", [11, 24]),
        ("count(if n == 1 then [1] else [1, 2])", [1, 2]),
        ("count(held)", [2, 3]),
        ("sum(held)", [11, 24]),
        ("held[n + 1]", [6, 9]),
    ],
)
def test_one_of_several_tables_has_only_its_own_keys(result, expression, expected):
    assert [result(expression, level) for level in (1, 2)] == expected


@pytest.mark.parametrize("expression", ["costs[n][3]", "held[3]"])
def test_a_key_of_another_table_is_a_fault(result, expression):
    assert result(expression, 2) == 9
    with pytest.raises(RuleFault):
        result(expression, 1)


def test_first_looks_no_further_than_it_must(result):
    assert [result("first at in 1 to 3: costs[n][at] in {6, 9}", level) for level in (1, 2)] == [2, 3]
    with pytest.raises(RuleFault, match="nothing to take the first of"):
        result("first at in 1 to 3: costs[n][at] == 0", 2)


def test_a_number_made_from_a_flag_is_written_as_a_number(write_rules):
    rules = "state on: flag\nstate n: 0 to 1\nturn:\n    choose go\n    n = if on then 0 else 1"
    game = load(write_rules(rules))
    array = next(one for one in game._playable.program.arrays if one.name == "n")
    assert array.domain.sort.words(cells_of(game.start().play("go"))[array.base]) == "1"


def test_a_set_of_changing_names_can_be_an_argument(write_rules):
    rules = """
        kind Edge: top, bottom
        kind Suit: hearts, clubs, spades
        kind Odd = {hearts, spades}
        state held: Suit or none
        let size(cards: set of Odd) = count(cards)
        turn:
            choose hold(card in Suit)
            held = card
        score points = size({held})
    """
    start = load(write_rules(rules)).start()
    assert (start.scores, start.play("hold spades").scores) == ([0, 0], [1, 1])
    with pytest.raises(RuleFault, match="a member of `cards`"):
        assert start.play("hold clubs").scores

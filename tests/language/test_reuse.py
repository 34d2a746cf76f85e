"""Lowering reuses the value of an expression when its inputs are the same. These differ in one input only."""

import pytest

from fuzznet_rules import RuleFault, load

STATE = """
each player has coins: 0 to 9
each player has held: set of 1 to 4
state owner: Player or none
let purse = me.coins
let twice = purse * 2
let holds(p: Player, low: 1 to 4) = count it in p.held: it >= low and it != 3
turn:
    choose take(n in 1 to 4)
    me.coins += n
    add n to me.held
"""


def scores(path, *moves):
    position = load(path).start()
    for move in moves:
        position = position.play(move)
    return position.scores


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("twice", [12, 6]),
        ("sum twice in 1 to 2: twice + purse", [15, 9]),
        ("holds(me, 1) * 10 + holds(me, 4)", [21, 0]),
        ("count it in me.held: it * 3 == purse", [1, 0]),
        ("count it in 1 to 2: some it in me.held: it == 3", [0, 2]),
    ],
)
def test_me_and_locals(line, expected, write_rules):
    assert scores(write_rules(f"{STATE}score line = {line}"), "take 2", "take 3", "take 4") == expected


def test_a_set_that_faults_does_so_even_if_no_member_could_fit(write_rules):
    with pytest.raises(RuleFault):
        scores(write_rules(f"{STATE}score line = count it in owner.held: it > 4"))


def test_a_kind_with_wide_gaps(write_rules):
    text = """
        kind Note = {-7, 1, 500, 999999999999}
        state last: -9 to 999999999999
        turn:
            choose pay(it in Note + {2})
            last = it
        score place = if last in Note then rank(last, Note) else 0
    """
    found = [scores(write_rules(text), f"pay {note}")[0] for note in (-7, 1, 2, 500, 999999999999)]
    assert found == [1, 2, 0, 3, 4]

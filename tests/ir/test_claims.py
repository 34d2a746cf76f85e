"""What claims that look back mean."""

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game

GAME = """
each player has coins: 0 to 1
let gain = seat(1).coins - before(seat(1).coins)
turn:
    choose earn
    me.coins = 1
never wrong "Wrong": {}
"""


@pytest.fixture
def lower(write_rules):
    def lower(condition):
        rules = read_rules(write_rules(GAME.format(condition)))
        return compile_game(rules, variant(rules), "verify")

    return lower


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("seat(1).coins == 0 or played(earn)", True),
        ("mover.coins == 1 or seat(1).coins == 0", True),
        ("not (played(earn) and seat(1).coins == 1)", True),
        ("some p in Player: p.coins == 0 or p == mover", True),
        ("if first_round then seat(1).coins == 0 else played(earn)", True),
        ("seat(1).coins == 1 or not played(earn)", False),
        ("seat(1).coins == 0 and gain == 0", False),
        ("mover.coins == 0", False),
    ],
)
def test_after_set_up_only_the_parts_that_do_not_look_back_count(lower, condition, holds):
    compiled = lower(condition)
    machine = Machine(compiled.program)
    machine.start(cells := machine.blank())
    assert evaluate(compiled.claims[0].statement.formula, cells) != holds


@pytest.mark.parametrize("condition", ["before(gain) > 0", "before(played(earn))", "before(before(first_round))"])
def test_looking_back_two_turns_is_refused(lower, condition):
    with pytest.raises(RulesError, match="only one turn"):
        lower(condition)

"""Effort is counted in turns, so a game whose turns are dear must be seen to be heavy."""

import pytest

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.search.weighing import heaviness
from tests.agreement.trials import lower


def weight_of_one_turn(*choices):
    turn = "".join(f"    choose move_{at}(few in any of 1 to {size})\n" for at, size in enumerate(choices))
    text = f'language 1\ngame "Short"\nplayers 2\nsetup:\n{turn}turn: choose stop\nend done at once when true\n'
    return heaviness(Machine(lower(text).program))


@pytest.mark.parametrize("before", range(8))
def test_one_dear_choice_makes_a_short_game_heavy_wherever_it_comes(before):
    assert weight_of_one_turn(*[1] * before, 16) > 1


def test_a_short_game_of_cheap_choices_is_ordinary():
    assert weight_of_one_turn(*[3] * 8) == 1

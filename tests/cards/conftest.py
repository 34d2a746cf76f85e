import pytest

from fuzznet_rules import RulesError, load
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_everything


@pytest.fixture
def after(write_rules):
    """The position after some moves, separated by semicolons."""

    def play(text, moves="", players="2"):
        position = load(write_rules(text, players)).start()
        for move in filter(None, moves.split(";")):
            position = position.play(move)
        return position

    return play


@pytest.fixture
def refusal(write_rules):
    """The first error that `fuzznet check` would give."""

    def check(text, players="2"):
        with pytest.raises(RulesError) as caught:
            rules = read_rules(write_rules(text, players))
            compile_everything(rules, variants(rules))
        return caught.value.diagnostics[0]

    return check

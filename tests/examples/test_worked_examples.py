import pytest

from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.examples import run_examples


@pytest.mark.slow
@pytest.mark.parametrize("game", ["azul", "carcassonne", "catan", "chess", "dominion", "go"])
def test_they_pass(root, game):
    results = list(run_examples(read_rules(root / "docs/examples" / game)))
    assert len(results) > 1
    assert [(one.example, one.reason) for one in results if not one.passed] == []

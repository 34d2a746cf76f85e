import random
from pathlib import Path

import pytest

from fuzznet_rules import RuleFault, RulesError
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.files.reading import source_from_text
from fuzznet_rules.language.ruleset import check_rules
from fuzznet_rules.lowering import compile_everything, compile_game


@pytest.fixture(scope="session")
def orchard():
    """A small game that uses every part of the language."""
    return Path(__file__).with_name("orchard.rules").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def diagnose():
    """What `fuzznet check` finds in a text."""

    def run(text):
        try:
            rules = check_rules([source_from_text("game.rules", text)])
            return compile_everything(rules, variants(rules))
        except RulesError as problem:
            return list(problem.diagnostics)

    return run


@pytest.fixture(scope="session")
def random_game():
    """The moves and final scores of a seeded game, which ends at a fault or after `length` moves."""

    def play(rules, variant=None, purpose="play", length=60):
        engine = Playable(compile_game(rules, variant or variants(rules)[0], purpose))
        dice, story = random.Random(1), []
        try:
            position = engine.start()
            while not position.is_over and len(story) < length:
                story.append(dice.choice(position.moves()))
                position = position.play(story[-1])
            return [*story, position.scores, position.winners]
        except RuleFault as fault:
            return [*story, fault.site.message]

    return play

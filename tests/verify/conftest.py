from dataclasses import replace

import pytest

from fuzznet_rules import load
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.options import Effort, Options, plans_beside
from fuzznet_rules.verify.run import verify

# No game is small enough to be visited whole, and nothing is guessed, so "proved" can only come from induction.
INDUCTION_ONLY = Effort(
    wandering=4000,
    searching=200_000,
    positions=0,
    samples=6,
    property_games=2,
    shortening=20_000,
    unrolled=0,
    lemmas=0,
    plans=0,
)


class Verdicts:
    def __init__(self, path, report):
        self.path, self.report = path, report

    def __getitem__(self, claim):
        [result] = [one for one in self.report.results if claim in (one.claim, one.label)]
        return result

    def replayed(self, result):
        position = load(self.path, result.edition, result.players, result.settings).start()
        for move in result.moves:
            position = position.play(move)
        return position


@pytest.fixture
def verify_path():
    def run(path, effort=None, **options):
        effort = replace(INDUCTION_ONLY, **(effort or {}))
        return Verdicts(
            path, verify(read_rules(path), Options(jobs=0, effort=effort, plans=plans_beside(path), **options))
        )

    return run


@pytest.fixture
def verified(write_rules, verify_path):
    return lambda text, counts="2", **options: verify_path(write_rules(text, counts), **options)

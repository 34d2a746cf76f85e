"""Importing this loads all that jobs need, and builds a small game, so that each job is forked ready to work."""

import gc
from contextlib import suppress
from pathlib import Path

from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.serve.preview import building, playtests, verdicts  # noqa: F401

with suppress(Exception):  # Whatever is wrong is told by the first job that meets it.
    _rules = read_rules(Path(__file__).parents[1] / "starters" / "cards")
    building.pages_of(_rules, {"index", "play"})
    building.build_engine(_rules.sources, "", variant(_rules), lambda _: None)
gc.collect()

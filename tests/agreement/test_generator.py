"""The generated games use the whole language."""

from contextlib import suppress
from dataclasses import replace
from typing import get_args, get_type_hints

import pytest

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.parsing import table_cache
from tests.agreement.programs import RICH
from tests.agreement.trials import read, run_trials
from tests.agreement.vocabulary import RARE_TOPICS

NOT_PLAYED = {
    *(s.Prose, s.NamedProse, s.Component, s.Term, s.Ruling, s.Picture, s.Grid, s.Mark),
    *(s.Look, s.LookLine, s.Background, s.Border),
    *(s.Example, s.Odds, s.Scenario, s.Pin, s.Move, s.Expect),
    *(s.Reading, *s.Reading.__subclasses__()),
}
"""The rulebook's parts, scripts that are run on top of a back end, and the lines that say how to read a table."""
ONE_WAY_ONLY = {(s.Claim, "wording"), (s.NamesKind, "file"), (s.NamesKind, "sheet"), (s.History, "longest")}
BASES = {s.Node, s.Documented, s.Rule}


def operators():
    signs = {terminal.name: terminal.pattern.value for terminal in table_cache.parser().terminals}
    rules = [rule for rule in table_cache.parser().rules if rule.origin.name.endswith("_op")]
    return {" ".join(signs[symbol.name] for symbol in rule.expansion) for rule in rules}


def features(node):
    """Its class, each of its parts as given or not, and the word of each part that is one."""
    yield type(node)
    for field in s.field_names(node):
        value = getattr(node, field)
        yield type(node), field, bool(value)
        if isinstance(value, str):
            yield from [value, (type(node), field, value)]


def wanted():
    yield from [*operators(), *builtins.VALUES, *builtins.FUNCTIONS]
    shapes = {one for one in vars(s).values() if isinstance(one, type) and issubclass(one, s.Node)}
    for shape in shapes - BASES - NOT_PLAYED:
        yield shape
        for field, hint in get_type_hints(shape).items():
            choices = [inner for one in get_args(hint) for inner in (one, *get_args(one))]
            yield from ((shape, field, word) for word in choices if isinstance(word, str))
            is_optional = hint is bool or type(None) in choices
            if is_optional and field not in ("prose", "title") and (shape, field) not in ONE_WAY_ONLY:
                yield from [(shape, field, False), (shape, field, True)]


@pytest.mark.slow
def test_every_construct_is_generated():
    found = set()

    def constructs(text, random, seen):
        nodes = (node for top in read(text).top_level for node in s.descendants(top))
        found.update(feature for node in nodes for feature in features(node))

    with suppress(AssertionError):  # What is missing is named below.
        run_trials(constructs, replace(RICH, topics=RARE_TOPICS), 50, lambda _: found.issuperset(wanted()))
    assert len(operators()) > 15
    assert set(wanted()) - found == set()

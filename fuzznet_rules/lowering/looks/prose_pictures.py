"""Looks at the pictures in prose without building the rulebook."""

import re
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError
from fuzznet_rules.language.files.art import read_art
from fuzznet_rules.language.ruleset import RuleSet

_CODE_OR_PICTURE = re.compile(r"`[^`]*`|(?<!\\)!\[[^\]]*\]\(\s*(?:<([^>{:]+)>|([^\s()<{:#]+)(?=[\s)]))")


def unusable_pictures(rules: RuleSet) -> Iterator[Diagnostic]:
    """These are warnings, since the game can be played without its book."""
    declared = [*rules.top_level, *(one for edition in rules.editions.values() for one in edition.declarations)]
    for span in dict.fromkeys(one.prose.span for one in declared if isinstance(one, s.Documented) and one.prose):
        for found in (one for one in _CODE_OR_PICTURE.finditer(span.text) if one.lastindex):
            start, end = (span.start + at for at in found.span(found.lastindex or 0))
            try:
                read_art(unquote(found[1] or found[2]), replace(span, start=start, end=end))
            except RulesError as problem:
                yield from (replace(one, severity="warning") for one in problem.diagnostics)

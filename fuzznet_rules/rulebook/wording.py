"""Puts the rule files' names and values into words for players."""

import re
from collections.abc import Iterable, Sequence

from fuzznet_rules.ir.variant import SettingValue, Variant
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet


def spoken(name: str) -> str:
    """`column_a` as `column A`."""
    return re.sub(r"(?<=\w)_([a-z])\b", lambda found: " " + found[1].upper(), name).replace("_", " ")


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str], joiner: str = "and") -> str:
    *first, last = list(items) or ["nothing"]
    return f"{', '.join(first)} {joiner} {last}" if first else last


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def player_counts(counts: Sequence[int]) -> str:
    if len(counts) > 2 and counts[-1] - counts[0] + 1 == len(counts):
        return f"{counts[0]} to {counts[-1]} players"
    return listed([*map(str, counts[:-1]), counted(counts[-1], "player")], "or")


def setting_words(value: SettingValue) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else spoken(str(value))


def settings_words(settings: Iterable[tuple[str, SettingValue]]) -> str:
    return listed(f"{spoken(name)} set to {setting_words(value)}" for name, value in settings)


def edition_title(edition: Edition) -> str:
    return edition.title if edition.syntax and edition.syntax.title else sentence_case(spoken(edition.name))


def variant_words(rules: RuleSet, variant: Variant) -> str:
    edition = [edition_title(rules.edition(variant.edition))] if len(rules.editions) > 1 else []
    settings = [settings_words(variant.settings)] if variant.settings else []
    return ", ".join([*edition, counted(variant.players, "player"), *settings])

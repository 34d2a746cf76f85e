"""Puts the rule files' names and values into words for players."""

from collections.abc import Iterable

from fuzznet_rules.ir.variant import SettingValue, Variant
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.phrases import counted, listed, sentence_case, spoken
from fuzznet_rules.language.ruleset import RuleSet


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

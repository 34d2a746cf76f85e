"""Puts the rule files' names and values into words for players."""

from collections.abc import Iterable, Sequence

from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.variant import SettingValue, Variant
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.phrases import counted, listed, sentence_case, spoken
from fuzznet_rules.language.ruleset import RuleSet


def setting_words(value: SettingValue) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else spoken(str(value))


def settings_words(settings: Iterable[tuple[str, SettingValue]]) -> str:
    return listed(f"{spoken(name)} set to {setting_words(value)}" for name, value in settings)


def seats_words(seats: Sequence[int]) -> str:
    return f"{'seats' if len(seats) > 1 else 'seat'} {listed(map(str, seats))}"


def contest_words(program: Program) -> str:
    """What a table of scores doesn't show of who wins. Nothing, if each plays alone for the highest."""
    contest = program.contest
    told = [f"{sentence_case(spoken(team.title))}: {seats_words(team.seats)}." for team in contest.teams]
    if contest.is_cooperative:
        return "You win or lose together." if program.players > 1 else ""
    if contest.lowest_wins:
        told.append("The lowest score wins.")
    return " ".join(told)


def edition_title(edition: Edition) -> str:
    return edition.title if edition.syntax and edition.syntax.title else sentence_case(spoken(edition.name))


def variant_words(rules: RuleSet, variant: Variant) -> str:
    edition = [edition_title(rules.edition(variant.edition))] if len(rules.editions) > 1 else []
    settings = [settings_words(variant.settings)] if variant.settings else []
    return ", ".join([*edition, counted(variant.players, "player"), *settings])

"""One way of playing a rule set: an edition, a player count and the settings that were asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from fuzznet_rules.language.characters import DOUBLE_QUOTES, SINGLE_QUOTES, as_typed
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.phrases import counted, player_counts
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.settable import not_settable, settable

SettingValue: TypeAlias = bool | int | str


@dataclass(frozen=True)
class Variant:
    edition: str
    players: int
    settings: tuple[tuple[str, SettingValue], ...] = ()

    def __str__(self) -> str:
        changed = [f"{name}={setting_text(value)}" for name, value in self.settings]
        return ", ".join([self.edition, counted(self.players, "player"), *changed])


@dataclass(frozen=True)
class TunedStrategy:
    """One of the rules' strategies, with the settings of its own that were asked for."""

    name: str
    settings: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return ":".join([self.name, *map("=".join, self.settings)])


def setting_text(value: SettingValue) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _unquoted(text: str) -> str:
    """The text without the quotes around it. Some shells pass quotes on, and none removes curly ones."""
    quotes = SINGLE_QUOTES + DOUBLE_QUOTES
    return text[1:-1].strip() if len(text) > 1 and text[0] in quotes and text[-1] in quotes else text


def parse_assignments(assignments: Sequence[str]) -> dict[str, SettingValue]:
    """Reads `NAME=VALUE` pairs. The values stay text until the rules say what they should be."""
    settings: dict[str, SettingValue] = {}
    for assignment in assignments:
        name, equals, value = (part.strip() for part in _unquoted(as_typed(assignment).strip()).partition("="))
        if not (name and equals and (value := _unquoted(value))):
            raise error("bad-setting", f"`{assignment}` should read NAME=VALUE")
        if settings.setdefault(name, value) != value:
            raise error("bad-setting", f"`{name}` is set twice, to `{settings[name]}` and to `{value}`")
    return settings


def variants(
    rules: RuleSet,
    edition: str | None = None,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
) -> list[Variant]:
    """Every variant that fits. Each setting must belong to at least one of the editions, and applies to those."""
    editions = list(rules.editions.values()) if edition is None else [rules.edition(edition)]
    counts = rules.player_counts
    if players is not None and players not in counts:
        raise error("player-count", f"{rules.title} is for {player_counts(counts)}, not {players}")
    asked: dict[str, dict[str, SettingValue]] = {one.name: {} for one in editions}
    for typed, value in (settings or {}).items():
        names = {one.name: name for one in editions if (name := settable(one, typed))}
        if not names:
            raise not_settable(editions, typed)
        for own, name in ((asked[one], name) for one, name in names.items()):
            if own.setdefault(name, value) != value:
                raise error("bad-setting", f"`{name}` is set twice, to `{own[name]}` and to `{value}`")
    return [
        Variant(one.name, count, tuple(sorted(asked[one.name].items())))
        for one in editions
        for count in (counts if players is None else [players])
    ]


def variant(
    rules: RuleSet,
    edition: str | None = None,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
) -> Variant:
    """The one variant that is asked for: by default the first edition, for the fewest players."""
    return variants(rules, rules.edition(edition).name, players, settings)[0]

"""Sweeps: the same experiment for each combination of settings, player counts, editions and versions of the rules."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from fuzznet_rules.ir.variant import SettingValue, Variant, variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.settable import settable
from fuzznet_rules.lowering import queries_about
from fuzznet_rules.playtest.running.experiment import Experiment
from fuzznet_rules.playtest.running.lineups import in_turn

MOST_VALUES = 32
MOST_CASES = 256
_RANGE = re.compile(r"(-?[0-9]{1,18})\s*\.\.\s*(-?[0-9]{1,18})")


def _parse(text: str) -> tuple[str, list[str]]:
    """Reads a sweep: `NAME=` and then values or ranges, with commas between. The values stay text until the rules read
    them."""
    name, _, listed = (part.strip() for part in text.partition("="))
    advice = "write a range as NAME=16..20, or a list as NAME=true,false"
    values: list[str] = []
    for item in (part.strip() for part in listed.split(",")):
        ends = _RANGE.fullmatch(item)
        if not name or not item or (re.search(r"\.\.|[0-9]-", item) and not (ends and int(ends[1]) <= int(ends[2]))):
            raise error("bad-sweep", f"can't read the sweep `{text}`", help=advice)
        values += map(str, range(int(ends[1]), int(ends[2]) + 1)[: MOST_VALUES + 1]) if ends else [item]
    if len(values) > MOST_VALUES:
        raise error("bad-sweep", f"a sweep can have at most {MOST_VALUES} values")
    return name, list(dict.fromkeys(values))


@dataclass(frozen=True)
class SweptCase:
    values: dict[str, SettingValue]
    experiment: Experiment


@dataclass(frozen=True)
class Asked:
    """What the options fix for every case."""

    edition: str | None
    players: int | None
    settings: Mapping[str, SettingValue]


def _has_setting(rules: RuleSet, edition: str | None, name: str) -> bool:
    return settable(rules.edition(edition), name) is not None


class Sweeper:
    """Makes a sweep's cases. `versions` holds the rules by name. A setting applies in the cases that have it."""

    def __init__(self, versions: Mapping[str, RuleSet], asked: Asked, sweeps: Sequence[str]) -> None:
        self._versions, self._asked = versions, asked
        self._own: dict[str, list[str]] = {}
        self._settings: dict[str, list[str]] = {}
        self._order: list[str] = []
        for name, values in map(_parse, sweeps):
            is_setting = any(_has_setting(rules, asked.edition, name) for rules in versions.values())
            is_own = name.casefold() in ("players", "edition") and not is_setting
            if name.casefold() in map(str.casefold, self._order):
                raise error("bad-sweep", f"`{name}` is swept twice", help="list its values once, with commas between")
            fixed = (
                getattr(asked, name.casefold()) is not None
                if is_own
                else name.casefold() in map(str.casefold, asked.settings)
            )
            if fixed:
                raise error("bad-sweep", f"`{name}` is both set and swept")
            self._order.append(name := name.casefold() if is_own else name)
            (self._own if is_own else self._settings)[name] = values
        if not all(re.fullmatch("[0-9]{1,6}", count) for count in self._own.get("players", ())):
            raise error("bad-sweep", "`players` takes whole numbers", help="write players=2..4")
        if len(versions) * prod(map(len, [*self._own.values(), *self._settings.values()])) > MOST_CASES:
            raise error("bad-sweep", f"a sweep can have at most {MOST_CASES} combinations")

    def _variant(self, rules: RuleSet, swept: Mapping[str, str], bots: int | None) -> Variant:
        edition = swept["edition"] if "edition" in self._own else self._asked.edition
        players = int(swept["players"]) if "players" in self._own else self._asked.players
        settings = {**self._asked.settings, **{name: swept[name] for name in self._settings}}
        kept = {name: value for name, value in settings.items() if _has_setting(rules, edition, name)}
        for name in settings.keys() - kept.keys():
            editions: Sequence[str | None] = self._own.get("edition", [edition or ""])
            if not any(_has_setting(other, one or None, name) for other in self._versions.values() for one in editions):
                for one in rules.edition(edition).all(s.Strategy):
                    if any(rule.name.text == name for rule in one.settings):
                        advice = f"compare its values as bots: --round-robin --bots {one.name.text}:{name}=VALUE,..."
                        raise error("bad-setting", f"`{name}` is a strategy's setting, not the game's", help=advice)
                variant(rules, edition, None, {name: settings[name]})  # It says what is wrong with the name.
        return variant(rules, edition, bots if players is None else players, kept)

    def _values(self, rules: RuleSet, chosen: Variant, swept: Mapping[str, str]) -> Iterator[tuple[str, SettingValue]]:
        for name in self._order:
            if name in self._own:
                yield name, chosen.players if name == "players" else chosen.edition
            elif known := settable(rules.edition(chosen.edition), name):
                yield known, queries_about(rules, chosen).as_set(known)

    def cases(self, plain: Experiment) -> list[SweptCase]:
        """The sweep's cases. `plain` says all but the rules and the variant. Where seats outnumber its bots, they take
        them in turn."""
        found: dict[object, SweptCase] = {}
        axes = {**self._own, **self._settings}
        seats = len(plain.bots) if len(plain.bots) > 1 and plain.seating != "round robin" else None
        for (version, rules), values in product(self._versions.items(), product(*map(axes.__getitem__, self._order))):
            swept = dict(zip(self._order, values, strict=True))
            chosen = self._variant(rules, swept, seats)
            labels: dict[str, SettingValue] = {"rules": version} if len(self._versions) > 1 else {}
            labels.update(self._values(rules, chosen, swept))
            fills = "players" in self._own and seats and seats < chosen.players
            bots = in_turn(plain.bots, chosen.players) if fills else plain.bots
            experiment = replace(plain, sources=rules.sources, variant=chosen, bots=bots)
            found.setdefault(tuple(labels.items()), SweptCase(labels, experiment))
        return list(found.values())

"""Sweeps: the same experiment under each value of one setting."""

import re
from dataclasses import replace

from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.playtest.experiment import Experiment
from fuzznet_rules.playtest.report import BalanceReport, Sweep

MOST_VALUES = 32
_RANGE = re.compile(r"(-?[0-9]{1,18})\s*\.\.\s*(-?[0-9]{1,18})")


def _parse(text: str) -> tuple[str, list[str]]:
    """`NAME=` and then values or ranges, with commas between. The values stay text until the rules read them."""
    name, _, listed = (part.strip() for part in text.partition("="))
    advice = "write a range as NAME=16..20, or a list as NAME=true,false"
    values: list[str] = []
    for item in (part.strip() for part in listed.split(",")):
        ends = _RANGE.fullmatch(item)
        if not name or not item or (".." in item and not (ends and int(ends[1]) <= int(ends[2]))):
            raise error("bad-sweep", f"can't read the sweep `{text}`", help=advice)
        values += map(str, range(int(ends[1]), int(ends[2]) + 1)[: MOST_VALUES + 1]) if ends else [item]
    if len(values) > MOST_VALUES:
        raise error("bad-sweep", f"a sweep can have at most {MOST_VALUES} values")
    return name, list(dict.fromkeys(values))


class Sweeping:
    def __init__(self, text: str, rules: RuleSet, plain: Experiment) -> None:
        name, values = _parse(text)
        base = plain.variant
        found = variant(rules, base.edition, base.players, {name: values[0]}).settings
        if not found:
            raise error("bad-sweep", f"the edition `{base.edition}` has no setting called `{name}`")
        [(self.setting, _)] = found
        if self.setting in dict(base.settings):
            raise error("bad-sweep", f"`{self.setting}` is both set and swept")
        changed = (replace(base, settings=(*base.settings, (self.setting, value))) for value in values)
        self.experiments = [replace(plain, variant=one) for one in changed]

    def compare(self, reports: list[BalanceReport]) -> Sweep:
        games = [experiment.compiled() for experiment in self.experiments]
        rule = next(one for one in games[0].edition.all(s.Setting) if one.name.text == self.setting)
        return Sweep(
            setting=self.setting,
            values=[game.queries.setting(rule)[0].as_setting() for game in games],
            games=sum(report.games for report in reports),
            moves=sum(report.moves for report in reports),
            seconds=sum(report.seconds for report in reports),
            reports=reports,
        )

"""The whole comparison of two versions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from fuzznet_rules.compare.declarations import plays_the_same, rule_changes, setting_changes
from fuzznet_rules.compare.games import search
from fuzznet_rules.compare.report import Comparison, GameSearch
from fuzznet_rules.compare.versions import Named
from fuzznet_rules.engine.compile import compile_everything
from fuzznet_rules.engine.game import Engine
from fuzznet_rules.ir.lower import Lowered
from fuzznet_rules.ir.variant import SettingValue, Variant, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.ruleset import RuleSet


@dataclass(frozen=True)
class Scope:
    """The options must fit the new version. They apply to the old one as far as they can."""

    edition: str | None
    players: int | None
    settings: Mapping[str, SettingValue]
    moves: int
    seed: int
    verdicts: bool


def _counterpart(old: RuleSet, variant: Variant) -> Variant | None:
    if variant.edition not in old.editions or variant.players not in old.player_counts:
        return None
    rules = old.editions[variant.edition].rules
    settings = tuple(pair for pair in variant.settings if isinstance(rules.get(pair[0]), s.Setting))
    return Variant(variant.edition, variant.players, settings)


def compare(old: Named, new: Named, scope: Scope, progress: Callable[[str], None]) -> Comparison:
    chosen = variants(new.rules, scope.edition, scope.players, scope.settings)
    compile_everything(new.rules, chosen)
    common = {variant: earlier for variant in chosen if (earlier := _counterpart(old.rules, variant))}
    editions = dict.fromkeys(variant.edition for variant in common)
    same_play = [name for name in editions if plays_the_same(old.rules.editions[name], new.rules.editions[name])]
    searches: list[GameSearch] = []
    for variant, earlier in common.items():
        if variant.edition not in (*same_play, *(one.edition for one in searches if one.difference)):
            progress(f"Playing both versions ({variant})")
            engines = Engine(Lowered(old.rules, earlier)), Engine(Lowered(new.rules, variant))
            searches.append(search(*engines, [], scope.moves, scope.seed))
    return Comparison(
        old=old.name,
        new=new.name,
        seed=scope.seed,
        rules=list(rule_changes(old.rules, new.rules)),
        settings=list(setting_changes(old.rules, new.rules)),
        verdicts=None,
        same_play=same_play,
        searches=searches,
        exit_code=int(any(one.difference and one.difference.new_faults for one in searches)),
    )

"""Works out the settings that an example or an odds table pins."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.variant import SettingValue, Variant, variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering.expressions.lowerer import ExpressionLowerer
from fuzznet_rules.lowering.expressions.values import constant


def scenario_variant(
    rules: RuleSet,
    declaration: s.Example | s.Odds,
    players: int | None = None,
    settings: Mapping[str, SettingValue] | None = None,
    edition: Edition | None = None,
) -> Variant:
    """The variant that the scenario pins, and otherwise the fewest players and the rules' own settings. The last three
    arguments take the place of what it pins.

    A pin's value is worked out with the other pins in force, but for any that in turn depend on it.
    """
    scenario, edition = declaration.scenario, edition or rules.edition_of(declaration)
    players = scenario.players.value if players is None and scenario.players else players
    asked = variant(rules, edition.name, players, settings)
    pins = {pin.name.text: pin.value for pin in scenario.settings if pin.name.text not in dict(asked.settings)}

    @cache
    def needed(name: str) -> set[str]:
        found: set[str] = set()
        waiting: list[s.Node] = [pins[name]]
        while waiting:
            for text in {one.text for one in s.descendants(waiting.pop()) if isinstance(one, s.Name)} - found:
                found.add(text)
                rule = edition.rules.get(text)
                parts = (part for part in s.children(rule) if not isinstance(part, s.Template)) if rule else ()
                waiting += [pins[text]] if text in pins else parts
        return found & pins.keys()

    def with_pins(names: set[str]) -> Variant:
        return replace(asked, settings=tuple(sorted([*asked.settings, *((name, value(name)) for name in names)])))

    @cache
    def value(name: str) -> SettingValue:
        x = ExpressionLowerer(rules, with_pins({other for other in needed(name) if name not in needed(other)}))
        found = x.scalar(pins[name], x.top)
        return Single(constant(found.expr, pins[name].span), found.sort).as_setting()

    return with_pins(set(pins))

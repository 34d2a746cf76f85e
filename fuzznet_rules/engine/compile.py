"""Compiles everything in a rule set without playing it, to find the mistakes that depend on the variant."""

from collections.abc import Sequence

from fuzznet_rules.ir.lower import Lowered, scenario_variant
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, in_order
from fuzznet_rules.language.ruleset import RuleSet


def compile_everything(rules: RuleSet, variants: Sequence[Variant]) -> None:
    """Raises `RulesError` with all that it finds."""
    diagnostics: list[Diagnostic] = []
    lowered: dict[Variant, Lowered] = {}
    for variant in variants:
        try:
            lowered[variant] = one = Lowered(rules, variant, "verify")
            one.pictures  # noqa: B018 - worked out for its errors
        except RulesError as problem:
            diagnostics += problem.diagnostics
    for declaration in () if diagnostics else rules.scenarios():
        try:
            if (pinned := scenario_variant(rules, declaration)) not in lowered:
                lowered[pinned] = Lowered(rules, pinned)
            _compile_scenario(lowered[pinned], declaration)
        except RulesError as problem:
            diagnostics += problem.diagnostics
    if diagnostics:
        raise RulesError(*in_order(diagnostics))


def _compile_scenario(lowered: Lowered, declaration: s.Example | s.Odds) -> None:
    scenario = declaration.scenario
    lowered.text(declaration.title)
    for names in lowered.instances(declaration.each if isinstance(declaration, s.Odds) else ())[:1]:
        lowered.given(scenario.given or (), names)
        for event in scenario.events:
            if isinstance(event, s.Expect):
                lowered.expression(event.condition, names)
        if isinstance(declaration, s.Odds):
            lowered.expression(declaration.goal, names)

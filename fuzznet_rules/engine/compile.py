"""Compiles a rule set without playing it, to find the mistakes that depend on the edition, players and settings.

Lowering all of every variant takes seconds, and almost all of that finds the same mistakes again. So each variant has
its fixed values worked out, each edition is lowered for its most players, where the limits bite first, and each claim
is lowered in the first variant that it applies to.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from fuzznet_rules.ir.lower import Lowered, Lowering, collector_paused, scenario_variant
from fuzznet_rules.ir.lowering import turns
from fuzznet_rules.ir.lowering.claims import lower_claim
from fuzznet_rules.ir.lowering.statements import Statements
from fuzznet_rules.ir.lowering.values import Members, Scalar, Table, Value, constant, fixed
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, in_order
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span


class _Findings:
    """Each mistake once, with the variants in which it shows."""

    def __init__(self) -> None:
        self.found: dict[tuple[str, object], tuple[Diagnostic, dict[Variant, None]]] = {}

    @contextmanager
    def of(self, variant: Variant) -> Iterator[None]:
        try:
            yield
        except RulesError as problem:
            for one in problem.diagnostics:
                self.found.setdefault((one.code, one.span or one.message), (one, {}))[1][variant] = None

    def diagnostics(self, variants: Sequence[Variant]) -> list[Diagnostic]:
        most = {variant.edition: variant for variant in variants}.values()
        return in_order(
            one if where.keys() >= set(most) and len(where) in (len(most), len(variants)) else _noted(one, where)
            for one, where in self.found.values()
        )


def _noted(diagnostic: Diagnostic, where: dict[Variant, None]) -> Diagnostic:
    return replace(diagnostic, note=f"this happens in: {next(iter(where))}")


@collector_paused()
def compile_everything(rules: RuleSet, variants: Sequence[Variant]) -> None:
    """Raises `RulesError` with all that it finds."""
    findings = _Findings()
    lowered: dict[Variant, Lowering] = {}
    largest = {variant.edition: variant for variant in variants}.values()
    done: set[object] = set()
    for variant in variants:
        with findings.of(variant):
            lowered[variant] = Lowering(rules, variant)
        if variant in largest and variant in lowered:
            with findings.of(variant):
                lowered[variant] = whole = Lowered(rules, variant, "playtest")
                whole.pictures  # noqa: B018 - worked out for its errors
        if variant in lowered:
            _compile_the_rest(lowered[variant], variant, findings, done)
    for declaration in rules.scenarios():
        edition = rules.edition_of(declaration).name
        with findings.of(Variant(edition, rules.player_counts[0])):
            pinned = scenario_variant(rules, declaration)
            with findings.of(pinned):
                if pinned not in lowered:
                    lowered[pinned] = Lowering(rules, pinned)
                _compile_scenario(lowered[pinned], declaration)
    if findings.found:
        raise RulesError(*findings.diagnostics(variants))


def _compile_the_rest(lowering: Lowering, variant: Variant, findings: _Findings, done: set[object]) -> None:
    """What play doesn't need: prose, titles, claims and notes."""
    declared = lowering.declared
    for template in lowering.rules.analysis.fixed_texts.get(variant.edition, ()):
        for part in (part for part in template.parts if not isinstance(part, str)):
            with findings.of(variant):
                _require_fixed(lowering.value(part), part.span)
    for claim in declared.edition.all(s.Claim):
        with findings.of(variant):
            if any(one.statement for one in lower_claim(declared, claim, formulas=claim not in done)):
                done.add(claim)
    if not done.issuperset(notes := declared.edition.all(s.Note)):
        done.update(notes)
        with findings.of(variant):
            turns.note_updates(Statements(declared, []))


def _require_fixed(value: Value, span: Span) -> None:
    if isinstance(value, Scalar):
        constant(value.expr, span)
    elif isinstance(value, Members):
        fixed(value, span)
    elif isinstance(value, Table):
        for _, entry in value.entries(span):
            _require_fixed(entry, span)


def _compile_scenario(lowered: Lowering, declaration: s.Example | s.Odds) -> None:
    scenario = declaration.scenario
    for names in lowered.instances(declaration.each if isinstance(declaration, s.Odds) else ())[:1]:
        lowered.given(scenario.given or (), names)
        for event in scenario.events:
            if isinstance(event, s.Expect):
                lowered.expression(event.condition, names)
        if isinstance(declaration, s.Odds):
            lowered.expression(declaration.goal, names)

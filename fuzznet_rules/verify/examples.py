"""Runs the examples. A given position is a designer's assertion, so it never counts as a witness or as coverage."""

from collections.abc import Iterator, Sequence

from fuzznet_rules.engine.game import Engine
from fuzznet_rules.engine.scenarios import run_scenario
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.lower import Lowered
from fuzznet_rules.ir.lowering.claims import Claim, Holds, lower_claim
from fuzznet_rules.ir.lowering.pins import scenario_variant
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.dependencies import dependencies_in
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.verify.report import ExampleResult


def _invariants(lowered: Lowered) -> list[tuple[Claim, Expr]]:
    """What a position must satisfy to be one that a game could reach, as far as can be told without its history."""
    dependencies = dependencies_in(lowered.edition)
    return [
        (claim, claim.statement.formula)
        for syntax in lowered.edition.all(s.Claim)
        if syntax.form in ("always", "never") and not syntax.known_finding
        if not syntax.only_in or lowered.edition.name in (name.text for name in syntax.only_in)
        if not any(
            dependencies.of(formula, [one.name.text for one in syntax.each]).keys() & {"note", "last turn"}
            for formula in filter(None, (syntax.whenever, syntax.body))
        )
        for claim in lower_claim(lowered.declared, syntax)
        if isinstance(claim.statement, Holds)
    ]


def _broken(invariants: list[tuple[Claim, Expr]], cells: Sequence[int]) -> Claim | None:
    for claim, formula in invariants:
        try:
            if not evaluate(formula, cells):
                return claim
        except RuleFault:
            return claim
    return None


def run_examples(rules: RuleSet, edition: str | None = None, players: int | None = None) -> Iterator[ExampleResult]:
    engines: dict[Variant, tuple[Engine, list[tuple[Claim, Expr]]]] = {}
    for example in rules.scenarios():
        variant = scenario_variant(rules, example)
        if (
            not isinstance(example, s.Example)
            or edition not in (None, variant.edition)
            or players not in (None, variant.players)
        ):
            continue
        if variant not in engines:
            lowered = Lowered(rules, variant)
            engines[variant] = Engine(lowered), _invariants(lowered)
        engine, invariants = engines[variant]
        run = run_scenario(engine, example.scenario)
        span, reason = run.failure or (example.span, "")
        if run.given and (claim := _broken(invariants, run.given)):
            span, reason = example.span, f"its given position breaks the claim `{claim.name}`: {claim.title}"
        yield (
            ExampleResult(
                example=engine.lowered.text(example.title),
                edition=variant.edition,
                players=variant.players,
                settings=engine.lowered.settings,
                file=span.file,
                line=span.line,
                passed=not reason,
                reason=reason,
            )
        )

"""Runs the examples. A given position is a designer's assertion, so it never counts as a witness or as coverage."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.scenarios import run_scenario
from fuzznet_rules.ir.claims import Claim, Holds
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import compile_game, queries_about, scenario_variant
from fuzznet_rules.verify.reports.model import ExampleResult


def _broken(claims: Sequence[Claim], cells: Sequence[int]) -> Claim | None:
    for claim in claims:
        try:
            if isinstance(claim.statement, Holds) and not evaluate(claim.statement.formula, cells):
                return claim
        except RuleFault:
            return claim
    return None


def example_failure(playable: Playable, example: s.Example) -> tuple[Span, str] | None:
    """Where and why the example fails, if it does. The game must have been compiled for `examples`."""
    run = run_scenario(playable, example.scenario)
    if run.given and (claim := _broken(playable.compiled.claims, run.given)):
        return example.span, f"its given position breaks the claim `{claim.name}`: {claim.title}"
    return run.failure


def chosen_examples(rules: RuleSet, edition: str | None, players: int | None) -> list[tuple[s.Example, Variant]]:
    pinned = ((one, scenario_variant(rules, one)) for one in rules.scenarios())
    return [
        (example, variant)
        for example, variant in pinned
        if isinstance(example, s.Example) and edition in (None, variant.edition) and players in (None, variant.players)
    ]


def run_examples(
    rules: RuleSet, edition: str | None = None, players: int | None = None, known: Sequence[ExampleResult | None] = ()
) -> Iterator[ExampleResult]:
    """The result of each of the `chosen_examples`. Those that are `known`, in the same order, aren't run again."""
    playable_for = cache(lambda variant: Playable(compile_game(rules, variant, "examples")))
    for number, (example, variant) in enumerate(chosen_examples(rules, edition, players)):
        if known and (result := known[number]):
            yield result
            continue
        changed = queries_about(rules, variant).changed_settings()  # Most examples pin only the defaults.
        playable = playable_for(replace(variant, settings=tuple(sorted(changed.items()))))
        span, reason = example_failure(playable, example) or (example.span, "")
        yield (
            ExampleResult(
                example=playable.compiled.queries.text(example.title),
                edition=variant.edition,
                players=variant.players,
                settings=dict(playable.compiled.variant.settings),
                file=span.file,
                line=span.line,
                passed=not reason,
                reason=reason,
            )
        )

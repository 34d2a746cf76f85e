"""Verifies a rule set: its examples, and its claims for every edition and player count that was asked for."""

from collections.abc import Callable
from functools import partial

from fuzznet_rules.ir.lower import collector_paused
from fuzznet_rules.ir.lowering.declarations import Declarations
from fuzznet_rules.ir.variant import Variant, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.verify.examples import run_examples
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.report import ExampleResult, Notice, Report
from fuzznet_rules.verify.saved import prepare_store
from fuzznet_rules.verify.variant import VariantReport, verify_variant
from fuzznet_rules.verify.verdicts import OBLIGATIONS
from fuzznet_rules.verify.workers import run_tasks

__all__ = ["Options", "verify"]
Progress = Callable[[int, int], None]


def _check_claim_names(rules: RuleSet, chosen: list[Variant], names: tuple[str, ...]) -> None:
    known = {claim.name.text for one in chosen for claim in rules.editions[one.edition].all(s.Claim)}
    known.update(name for name, _ in OBLIGATIONS.values())
    for name in names:
        if name not in known:
            raise error("unknown-claim", f"there is no claim called `{name}`", help=did_you_mean(name, known))


def _examples(rules: RuleSet, options: Options) -> list[ExampleResult]:
    with collector_paused():
        return list(run_examples(rules, options.edition, options.players))


def verify(rules: RuleSet, options: Options | None = None, progress: Progress = lambda done, total: None) -> Report:
    """Raises `RulesError` if the rules don't compile, or the options select nothing."""
    options = options or Options()
    chosen = variants(rules, options.edition, options.players, options.settings)
    changed = any(Declarations(rules, one).changed_settings() for one in chosen)
    _check_claim_names(rules, chosen, options.claims)
    if options.store:
        prepare_store(options.store)
    largest_first = sorted(chosen, key=lambda one: -one.players)
    tasks: list[Callable[[RuleSet], VariantReport | list[ExampleResult]]] = [
        partial(verify_variant, variant=one, options=options) for one in largest_first
    ]
    if not options.claims:
        tasks.append(partial(_examples, options=options))
    by_variant: dict[Variant, VariantReport] = {}
    examples: list[ExampleResult] = []
    progress(0, len(tasks))
    for done, (place, outcome) in enumerate(run_tasks(rules, tasks, options.jobs), 1):
        if isinstance(outcome, VariantReport):
            by_variant[largest_first[place]] = outcome
        else:
            examples = outcome
        progress(done, len(tasks))

    parts = [by_variant[one] for one in chosen]
    report = Report(
        ok=False,
        seed=options.seed,
        rules_digest=rules.digest,
        complete=not (changed or options.claims) and len(chosen) == len(variants(rules)),
        results=[result for part in parts for result in part.results],
        examples=examples,
        left_out=[claim for part in parts for claim in part.left_out],
        problems=[problem for part in parts for problem in part.problems],
        warnings=_unreached(parts),
        property_runs=[run for part in parts for run in part.property_runs],
    )
    for name in set(options.claims) - {result.claim for result in report.results}:
        raise error("nothing-selected", f"`{name}` doesn't apply to any of these editions, player counts and settings")
    built_in = {name for name, _ in OBLIGATIONS.values()}
    if not (options.claims or examples or any(result.claim not in built_in for result in report.results)):
        message = "there is nothing to check: no claim or example applies, so add one"
        report.problems.append(Notice(message=message, file=rules.sources[0].path, line=1))
    report.ok = report.exit_code == 0
    return report


def _unreached(parts: list[VariantReport]) -> list[Notice]:
    reached: dict[tuple[str, int, str], bool] = {}
    for place, seen in (pair for part in parts for pair in part.coverage.items()):
        reached[place] = seen or reached.get(place, False)
    places = sorted(place for place, seen in reached.items() if not seen)
    return [
        Notice(message=f"no game was found that reaches {what}", file=file, line=line) for file, line, what in places
    ]

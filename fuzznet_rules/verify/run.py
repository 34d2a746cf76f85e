"""Verifies a rule set: its examples, and its claims for every edition and player count that was asked for."""

from collections.abc import Callable
from functools import partial

from fuzznet_rules.ir.variant import Variant, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering import collector_paused, queries_about
from fuzznet_rules.verify.examples import run_examples
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.reports.model import ExampleResult, Notice, Report
from fuzznet_rules.verify.saved import prepare_store
from fuzznet_rules.verify.variant import Reach, VariantReport, verify_variant
from fuzznet_rules.verify.verdicts import OBLIGATIONS
from fuzznet_rules.verify.workers import run_tasks
from fuzznet_rules.versions import version_of
from solver import solving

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
    changed = any(queries_about(rules, one).changed_settings() for one in chosen)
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
        versions={"fuzznet": version_of("fuzznet"), "z3": solving.VERSION, "hypothesis": version_of("hypothesis")},
        results=[result for part in parts for result in part.results],
        examples=examples,
        left_out=[claim for part in parts for claim in part.left_out],
        problems=[problem for part in parts for problem in part.problems],
        warnings=[*(one for part in parts for one in part.warnings), *_unreached(parts)],
        property_runs=[run for part in parts for run in part.property_runs],
    )
    for name in set(options.claims) - {result.claim for result in report.results}:
        raise error("nothing-selected", f"`{name}` doesn't apply to any of these editions, player counts and settings")
    built_in = {name for name, _ in OBLIGATIONS.values()}
    if not (options.claims or examples or any(result.claim not in built_in for result in report.results)):
        message = "there is nothing to check: no claim or example applies to these editions and player counts"
        report.problems.append(Notice(message=message, file=rules.sources[0].path, line=1))
    report.warnings += [] if options.claims else _never_made(rules, report)
    report.ok = report.exit_code == 0
    return report


def _never_made(rules: RuleSet, report: Report) -> list[Notice]:
    """The claims that this run left out, and that a run of everything would leave out too."""
    made = {(one.file, one.line) for one in report.results}
    idle = {
        claim
        for edition in rules.editions.values()
        for claim in edition.all(s.Claim)
        if (claim.span.file, claim.span.line) not in made
    }
    for one in variants(rules):
        if here := idle.intersection(rules.editions[one.edition].declarations):
            idle -= {claim for claim in here if queries_about(rules, one).applies(claim)}
    why = "its `only` and `for each` lines leave it out of every edition and player count"
    return [
        Notice(message=f"no run checks `{claim.name.text}`: {why}", file=claim.span.file, line=claim.span.line)
        for claim in sorted(idle, key=lambda claim: (claim.span.file, claim.span.start))
    ]


def _unreached(parts: list[VariantReport]) -> list[Notice]:
    """What no variant reached."""
    best: dict[tuple[str, int, int, str], Reach] = {}
    for place, reach in (pair for part in parts for pair in part.coverage.items()):
        best[place] = max(reach, best.get(place, reach))
    openings = {Reach.NEVER: "there is no game", Reach.NOT_FOUND: "no game was found"}
    return [
        Notice(message=f"{openings[reach]} {what}", file=file, line=line)
        for (file, line, _, what), reach in sorted(best.items())
        if reach in openings
    ]

"""Verifies a rule set: its examples, and its claims for every edition and player count that was asked for."""

import signal
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace

from fuzznet_rules.ir.variant import Variant, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.language.files.store import prepare_store
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering import queries_about
from fuzznet_rules.verify.conclusion import Reach, VariantReport, not_begun
from fuzznet_rules.verify.dispatch import Job, Update, updates
from fuzznet_rules.verify.memory import tool_versions
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.progress.hints import check_plans_can_be_saved
from fuzznet_rules.verify.reports.model import MEANING, ExampleResult, Notice, Report, Result, Stop
from fuzznet_rules.verify.verdicts import BUILT_IN

__all__ = ["Options", "verify"]
Failure = Result | ExampleResult | Notice


@dataclass
class RunState:
    """How far a run has come. `failures` only grows, and has one for each claim or example. `claims` are those that
    were picked, if any."""

    chosen: list[Variant]
    claims: tuple[str, ...] = ()
    finished: set[Variant | None] = field(default_factory=set)
    """The variants that are verified to the end, and None for the examples."""
    activities: dict[Job, str] = field(default_factory=dict)
    failures: dict[object, Failure] = field(default_factory=dict)
    parts: dict[Variant | None, VariantReport] = field(default_factory=dict)
    examples: list[ExampleResult] = field(default_factory=list)

    @property
    def total(self) -> int:
        return len(self.chosen) + (not self.claims)

    @property
    def done(self) -> int:
        return len(self.finished)

    @property
    def doing(self) -> list[str]:
        return [f"{job.variant}: {words}" if job.variant else words for job, words in self.activities.items()]

    def take(self, update: Update) -> None:
        job, found = update.job, update.found
        self.activities[job] = update.activity
        if not update.activity:
            del self.activities[job]
            self.finished.update([] if job.stage == "glance" else [job.variant])
        failures: dict[object, Failure] = {}
        if isinstance(found, VariantReport):
            self.parts[job.variant] = found
            failures = {(one.file, one.line): one for one in found.problems}
            failures |= {one.claim: one for one in reversed(found.results) if one.outcome == "failed"}
        elif found is not None:
            self.examples = found
            failures = {(one.file, one.line): one for one in found if not one.passed}
        self.failures |= {key: one for key, one in failures.items() if key not in self.failures}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what had been settled by then."""

    def __init__(self, report: Report) -> None:
        self.report = report


class Terminated(SystemExit):
    """SIGTERM, with what had been settled by then."""

    def __init__(self, report: Report) -> None:
        super().__init__(128 + signal.SIGTERM)
        self.report = report


def _check_claim_names(rules: RuleSet, chosen: list[Variant], names: tuple[str, ...]) -> None:
    known = {claim.name.text for one in chosen for claim in rules.editions[one.edition].all(s.Claim)}
    known.update(BUILT_IN)
    for name in names:
        if name not in known:
            raise error("unknown-claim", f"there is no claim called `{name}`", help=did_you_mean(name, known))


def verify(
    rules: RuleSet, options: Options | None = None, observe: Callable[[RunState], None] = lambda _: None
) -> Report:
    """Verifies the rules, and calls `observe` often. Raises `RulesError` if they don't compile, or the options select
    nothing."""
    options, started = options or Options(), time.monotonic()
    chosen = variants(rules, options.edition, options.players, options.settings)
    changed = {one: queries_about(rules, one).changed_settings() for one in chosen}
    _check_claim_names(rules, chosen, options.claims)
    if options.save_plans and options.plans:
        for one, settings in changed.items():
            check_plans_can_be_saved(options.plans, replace(one, settings=tuple(sorted(settings.items()))))
    if options.store:
        prepare_store(options.store)
    report = Report(
        ok=False,
        seed=options.seed,
        rules_digest=rules.digest,
        meaning=MEANING,
        complete=not (any(changed.values()) or options.claims) and len(chosen) == len(variants(rules)),
        versions=tool_versions(),
        results=[],
    )
    state = RunState(chosen, options.claims)
    try:
        with closing(updates(rules, chosen, options)) as stream:
            for update in stream:
                if update:
                    state.take(update)
                if options.fail_fast and state.failures:
                    return _only(report, next(iter(state.failures.values())))
                observe(state)
                is_late = options.time_limit is not None and time.monotonic() - started >= options.time_limit
                if is_late and state.done < state.total:
                    return _filled(report, rules, chosen, options, state, "time limit")
    except KeyboardInterrupt:
        raise Interrupted(_filled(report, rules, chosen, options, state, "interrupted")) from None
    except SystemExit as stop:
        if stop.code != 128 + signal.SIGTERM:
            raise
        raise Terminated(_filled(report, rules, chosen, options, state, "interrupted")) from None
    return _filled(report, rules, chosen, options, state, None)


def report_so_far(rules: RuleSet, options: Options, state: RunState) -> Report:
    """What a run that is still going has found. It never passes."""
    report = Report(ok=False, seed=options.seed, rules_digest=rules.digest, meaning=MEANING, complete=False, results=[])
    return _filled(report, rules, state.chosen, options, state, "interrupted")


def _only(report: Report, failure: Failure) -> Report:
    field = "results" if isinstance(failure, Result) else "problems" if isinstance(failure, Notice) else "examples"
    return report.model_copy(update={field: [failure], "complete": False, "stopped": "first failure"})


def _filled(
    report: Report, rules: RuleSet, chosen: list[Variant], options: Options, state: RunState, stopped: Stop | None
) -> Report:
    parts = [state.parts.get(one) or not_begun(rules, one, options.claims) for one in chosen]
    report.stopped, report.examples = stopped, state.examples
    for name in ("results", "left_out", "problems", "warnings", "property_runs", "lemmas"):
        setattr(report, name, [one for part in parts for one in getattr(part, name)])
    for name in set(options.claims) - {result.claim for result in report.results}:
        raise error("nothing-selected", f"`{name}` doesn't apply to any of these editions, player counts and settings")
    if stopped:
        return report
    if not (options.claims or report.examples or any(result.claim not in BUILT_IN for result in report.results)):
        message = "there is nothing to check: no claim or example applies to these editions and player counts"
        report.problems.append(Notice(message=message, file=rules.sources[0].path, line=1))
    report.warnings += [*_unreached(parts), *([] if options.claims else _never_made(rules, report))]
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

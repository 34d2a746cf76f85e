"""`fuzznet verify`."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fuzznet_rules.atomic_files import check_folder, write_atomically
from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.commands.watch import watch
from fuzznet_rules.cli.output.terminal import in_words, say, say_json, show_diagnostics, warn
from fuzznet_rules.ir.variant import Variant, parse_assignments
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.files.store import store_beside
from fuzznet_rules.language.ruleset import RuleSet, read_rules
from fuzznet_rules.verify.options import Effort, Options, plans_beside

if TYPE_CHECKING:
    from fuzznet_rules.verify.reports.model import Report


class VerifyFormat(StrEnum):
    text = "text"
    json = "json"
    junit = "junit"
    github = "github"


Budget = Annotated[float, typer.Option(metavar="FACTOR", help="Scale the effort of every proof and search.")]
TimeLimit = Annotated[
    float | None, typer.Option("--time-limit", metavar="SECONDS", help="Stop by then, and report what is settled.")
]
_REPORTING_SECONDS = 0.5


def time_left(limit: float | None) -> float | None:
    """The seconds of the limit that are left for verifying. Starting up and reporting count too."""
    if limit is not None and not limit > 0:
        raise error("bad-option", "--time-limit must be more than 0")
    return None if limit is None else limit - time.process_time() - _REPORTING_SECONDS


def effort(budget: float) -> Effort:
    if not 0 < budget <= 10_000:
        raise error("bad-option", "--budget must be more than 0, and at most 10000")
    return Effort().times(budget)


def verify(
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    claim: Annotated[list[str] | None, typer.Option(metavar="ID", help="Report only this claim. Repeatable.")] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Neither use nor write saved results, games and proofs.")
    ] = False,
    budget: Budget = 1.0,
    save_failures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each failing game to this new or empty folder.")
    ] = None,
    watching: Annotated[bool, typer.Option("--watch", help="Verify again whenever a rule file is saved.")] = False,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop at the first failure, and report it.")] = False,
    time_limit: TimeLimit = None,
    save_plans: Annotated[
        bool, typer.Option("--save-plans", help="Write the plans that prove progress beside the rules, as hints.")
    ] = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    output: Annotated[VerifyFormat, typer.Option("--format", help="How to write the report.")] = VerifyFormat.text,
) -> None:
    """Run the examples, and prove or find games for the claims, in every edition and player count."""
    if save_failures and save_failures.exists() and (not save_failures.is_dir() or any(save_failures.iterdir())):
        raise error(
            "not-empty", f"{save_failures} exists and is not an empty folder", help="name a new or empty folder"
        )
    asked = Options(
        edition=edition,
        players=players,
        settings=parse_assignments(settings or []),
        claims=tuple(claim or ()),
        seed=seed,
        jobs=jobs,
        effort=effort(budget),
        store=None if fresh else store_beside(rules),
        plans=plans_beside(rules),
        save_plans=save_plans,
        fail_fast=fail_fast,
        time_limit=time_limit,
    )
    time_left(time_limit)
    if save_plans and (claim or fail_fast):
        raise error(
            "bad-option", "--save-plans needs every claim to be settled, so it can't go with --claim or --fail-fast"
        )
    if watching:
        if save_failures:
            raise error("bad-option", "--watch can't be used with --save-failures, which needs an empty folder")
        watch(rules, [argument for argument in sys.argv[1:] if argument != "--watch"])
    if save_failures:
        with options.checking_destination("--save-failures"):
            check_folder(save_failures)
    raise typer.Exit(verify_once(rules, asked, output, save_failures))


def verify_once(path: Path, asked: Options, output: VerifyFormat, save_failures: Path | None = None) -> int:
    """Prints the report, and returns the exit code."""
    from fuzznet_rules.verify.reports.ci import annotation
    from fuzznet_rules.verify.run import Interrupted, Terminated

    try:
        rules = read_rules(path)
        show_diagnostics(rules.analysis.diagnostics)
        report = run_verifier(rules, asked, failures=output is VerifyFormat.text)
    except Interrupted as interruption:
        report = interruption.report
    except Terminated as termination:
        _hand_over(rules, termination.report, output, save_failures)  # Here, a second signal is ignored.
        raise
    except RulesError as problem:
        for one in problem.diagnostics if output is VerifyFormat.github else ():
            if one.span:
                say(annotation(one.severity, one.span.file, one.span.line, one.code, one.message))
        raise
    _hand_over(rules, report, output, save_failures)
    return 130 if report.stopped == "interrupted" else report.exit_code


def _hand_over(rules: RuleSet, report: "Report", output: VerifyFormat, save_failures: Path | None) -> None:
    if save_failures:
        try:
            _save_failures(report, save_failures)
        except OSError as problem:
            warn(f"error: not every failing game was saved: {in_words(problem)}")
    _print(rules, report, output)


def run_verifier(rules: RuleSet, asked: Options, *, failures: bool = False) -> "Report":
    """Verifies the rules, with a live table on a terminal. With `failures`, it shows each failure as it is found."""
    from fuzznet_rules.backends.choosing import why_not_native
    from fuzznet_rules.cli.output.verify_news import news
    from fuzznet_rules.verify import run

    if reason := why_not_native():
        warn(f"note: searching with the Python engine, which is much slower, because {reason}")
    with surviving_workers(), news(rules, failures=failures) as observe:
        return run.verify(rules, replace(asked, time_limit=time_left(asked.time_limit)), observe)


@contextmanager
def surviving_workers() -> Iterator[None]:
    from fuzznet_rules.worker_pool import WorkerDied

    try:
        yield
    except WorkerDied:
        warn("error: a worker process was killed or crashed, so there is no result")
        raise typer.Exit(3) from None


def _save_failures(report: "Report", folder: Path) -> None:
    from fuzznet_rules.game.records.record import Record
    from fuzznet_rules.verify.saved import record_path

    def save(variant: Variant, name: str, moves: list[str], comment: str) -> str:
        if os.path.lexists(path := record_path(folder, variant, name)):
            raise OSError(errno.EEXIST, "Something else wrote this file during the run", str(path))
        write_atomically(path, Record.of(variant, moves).text(comment))
        return str(path)

    for result in report.results:
        if result.moves is not None and result.outcome != "met":
            name = " ".join(map(str, [result.claim, *result.for_.values()]))
            result.record = save(result.variant, name, result.moves, f"{result.label}: {result.title}")
            if result.other_moves is not None:
                comment = f"{result.label}: the second game"
                result.other_record = save(result.variant, f"{name} other", result.other_moves, comment)


def _print(rules: RuleSet, report: "Report", output: VerifyFormat) -> None:
    from fuzznet_rules.verify.reports import ci
    from fuzznet_rules.verify.reports.text import tally, text_report

    if output is VerifyFormat.json:
        say_json(report)
    elif output is VerifyFormat.junit:
        say(ci.junit(rules, report))
    elif output is VerifyFormat.github:
        say("\n".join([*ci.github_annotations(rules, report), tally(report)]))
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            try:
                with open(summary, "a", encoding="utf-8") as page:
                    page.write(ci.github_summary(rules, report))
            except OSError as problem:
                warn(f"warning: the job summary wasn't written: {in_words(problem)}")
    else:
        say(text_report(rules, report))

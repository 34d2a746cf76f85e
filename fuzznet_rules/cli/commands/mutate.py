"""`fuzznet mutate`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.commands.verify import Budget, effort, surviving_workers
from fuzznet_rules.cli.output.progress import progress_bar
from fuzznet_rules.cli.output.terminal import say, say_json, warn
from fuzznet_rules.ir.variant import parse_assignments
from fuzznet_rules.language.files.store import store_beside
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.options import Options, plans_beside

if TYPE_CHECKING:
    from fuzznet_rules.verify.mutation.run import MutationReport

_CAUGHT = {"example fails": "fail an example", "claim fails": "fail a claim", "proof is lost": "break a proof"}


def mutate(
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    sample: Annotated[int, typer.Option(metavar="N", min=1, help="How many edits to try.")] = 200,
    fail_under: Annotated[
        float, typer.Option(metavar="PERCENT", min=0, max=100, help="Exit with 1 if fewer are caught.")
    ] = 0,
    budget: Budget = 1.0,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    output: options.Output = options.Format.text,
) -> None:
    """Make small edits to the rules, and list those that no claim or example notices."""
    from fuzznet_rules.verify.mutation import run
    from fuzznet_rules.verify.reports.text import text_report

    checked = read_rules(rules)
    asked = Options(
        edition,
        players,
        parse_assignments(settings or []),
        (),
        seed,
        jobs,
        effort(budget),
        store_beside(rules),
        plans=plans_beside(rules),
    )
    try:
        with surviving_workers(), progress_bar("Trying edits") as progress:
            report = run.mutate(checked, asked, sample, progress)
    except run.NotVerified as problem:
        warn(text_report(checked, problem.report))
        warn("\nerror: the rules must pass `fuzznet verify` before edits to them can show anything")
        raise typer.Exit(problem.report.exit_code) from None
    if output is options.Format.json:
        say_json(report)
    else:
        say(_in_words(report))
    raise typer.Exit(int(100 * report.caught < fail_under * report.counted))


def _in_words(report: "MutationReport") -> str:
    lines = []
    for fate, heading in (
        ("survives", "Nothing notices these edits:"),
        ("same game", "These compile to the same game:"),
    ):
        if listed := [one for one in report.mutants if one.fate == fate]:
            lines += [heading, *(f"{one.file}:{one.line}:{one.column}: {one.edit}" for one in listed), ""]
    fates: Counter[str] = Counter(mutant.fate for mutant in report.mutants)
    how = ", ".join(f"{fates[fate]} {words}" for fate, words in _CAUGHT.items())
    share = f" ({100 * report.caught / report.counted:.1f}%)" if report.counted else ""
    lines.append(f"Caught {report.caught} of {report.counted}{share}: {how}.")
    return "\n".join(
        [*lines, f"Tried {len(report.mutants)} of {report.possible_edits} possible edits. Seed {report.seed}."]
    )

"""`fuzznet diff`."""

from contextlib import ExitStack
from enum import StrEnum
from functools import cache
from typing import Annotated

import typer

from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.commands.verify import run_verifier
from fuzznet_rules.cli.output.progress import progress_bar
from fuzznet_rules.cli.output.terminal import say, say_json
from fuzznet_rules.ir.variant import parse_assignments
from fuzznet_rules.verify.options import Options


class DiffFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


Old = Annotated[str, typer.Argument(metavar="OLD", help="A folder, a file, a git revision, or REVISION:PATH.")]
New = Annotated[str, typer.Argument(metavar="[NEW]", help="The same for the new version.")]
MoveBudget = Annotated[
    int, typer.Option("--moves", metavar="N", min=1, help="How many moves to try in each edition and player count.")
]
NoVerdicts = Annotated[bool, typer.Option("--no-verdicts", help="Don't verify the two versions. It is much quicker.")]


def diff(
    old: Old,
    new: New = str(options.DEFAULT_RULES),
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    moves: MoveBudget = 60_000,
    no_verdicts: NoVerdicts = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    output: Annotated[DiffFormat, typer.Option("--format", help="How to write the result.")] = DiffFormat.text,
) -> None:
    """Say which rules, settings and verdicts differ between two versions, and find a short game that shows it."""
    from fuzznet_rules.cli.output.diff_text import Markdown, Plain, written
    from fuzznet_rules.compare.run import compare
    from fuzznet_rules.compare.versions import read_versions

    asked = Options(edition=edition, players=players, settings=parse_assignments(settings or []), seed=seed, jobs=jobs)
    versions = read_versions(old, new, options.DEFAULT_RULES)
    with ExitStack() as bars:
        # The verifier shows its own table, so this one starts only when the games do.
        bar = cache(lambda: bars.enter_context(progress_bar("Playing both versions")))
        verify = None if no_verdicts else run_verifier
        comparison = compare(*versions, asked, moves, verify, lambda done, total: bar()(done, total))
    if output is DiffFormat.json:
        say_json(comparison)
    else:
        say(written(comparison, Markdown() if output is DiffFormat.markdown else Plain()))
    raise typer.Exit(comparison.exit_code)

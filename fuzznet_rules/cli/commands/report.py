"""`fuzznet report`."""

from pathlib import Path
from typing import Annotated

import typer

from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.output.playtest_text import (
    Groupings,
    PlaytestFormat,
    PlaytestOutput,
    one_line_each,
    show_playtest,
)
from fuzznet_rules.cli.output.progress import progress_bar
from fuzznet_rules.cli.output.terminal import show_diagnostics
from fuzznet_rules.ir.variant import parse_assignments, variants
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.ruleset import read_rules


def report(
    records: Annotated[Path, typer.Argument(metavar="RECORDS", help="A folder of game records.")],
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    by: Groupings = None,
    output: PlaytestOutput = PlaytestFormat.text,
) -> None:
    """Report on games that people played, as `simulate` does on bots' games. Options override the header lines."""
    from fuzznet_rules.playtest.reports.model import Takeaway
    from fuzznet_rules.playtest.running.recorded import SUFFIXES, RecordCounter, record_files

    (files, others), checked, asked = record_files(records), read_rules(rules), parse_assignments(settings or [])
    variants(checked, edition, players, asked)  # A mistake in the options is told once, and not for each record.
    counter = RecordCounter(checked, edition, players, asked, one_line_each(by))
    for path in (path for path in others if path.suffix != ".rules"):
        counter.leave_out(path, "it isn't a text file", f"save a record as {', '.join(filter(None, SUFFIXES))}")
    with progress_bar("Reading") as show:
        for done, path in enumerate(files):
            show(done, len(files))
            counter.add(path)
    show_diagnostics(counter.diagnostics)
    if not (result := counter.result()):
        raise error("no-records", f"{records} has no game that can be counted")
    for name, note in counter.notes:
        text = f"{note.who} noted, after move {note.after} of {name}: {note.words}"
        result.conclusions.append(Takeaway(topic="note", text=text))
    show_playtest(result, checked.title, output)
    if any(one.severity == "error" for one in counter.diagnostics):
        raise typer.Exit(1)

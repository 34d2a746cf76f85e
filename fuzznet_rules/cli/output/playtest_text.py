"""Writes a playtest's report in the form that was asked for."""

import shutil
import sys
import textwrap
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from fuzznet_rules.cli.output.terminal import say, say_json

if TYPE_CHECKING:
    from fuzznet_rules.playtest.reports.model import BalanceReport, Sweep


class PlaytestFormat(StrEnum):
    text = "text"
    json = "json"
    csv = "csv"
    html = "html"


PlaytestOutput = Annotated[PlaytestFormat, typer.Option("--format", help="How to write the report.")]
Groupings = Annotated[
    list[str] | None,
    typer.Option("--by", metavar="WHAT", help="Break the results down by a measure, a move or a formula. Repeatable."),
]


def one_line_each(texts: list[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(" ".join(text.split()) for text in texts or ()))


def _say_wrapped(text: str, bullet: str = "") -> None:
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
    wrapper = textwrap.TextWrapper(
        max(width, 20), bullet, " " * len(bullet), break_long_words=False, break_on_hyphens=False
    )
    say(wrapper.fill(text))


def show_playtest(result: "BalanceReport | Sweep", title: str, output: PlaytestFormat) -> None:
    from fuzznet_rules.playtest.reports.tables import RANGES, as_csv, caption, report_tables, saved_words

    if output is PlaytestFormat.json:
        say_json(result)
    elif output is PlaytestFormat.csv:
        say(as_csv(result).rstrip("\n"))
    elif output is PlaytestFormat.html:
        from fuzznet_rules.playtest.reports.page import as_html

        say(as_html(result, title))
    else:
        from fuzznet_rules.cli.output.figure_tables import show_table

        _say_wrapped(f"{title}, {caption(result)}.")
        say()
        for text in (*(one.text for one in result.conclusions), *saved_words(result)):
            _say_wrapped(text, "- ")
        say()
        _say_wrapped(f"{result.moves:,} moves in {result.seconds:.2f} s. {RANGES}")
        for table in report_tables(result):
            gap = " " if len(table.headings) == 1 or table.headings[0] == "Mean" else "\n"
            rows = [
                [at, *(f.text + (f"{gap}({f.interval})" if f.interval else "") for f in row)] for at, row in table.rows
            ]
            show_table(table.title, table.headings, rows)
            if table.note:
                _say_wrapped(table.note)

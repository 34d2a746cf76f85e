"""`fuzznet odds`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.output.terminal import say, say_json, warn
from fuzznet_rules.ir.variant import Variant, parse_assignments, setting_text
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.ruleset import read_rules

if TYPE_CHECKING:
    from fuzznet_rules.playtest.odds.tables import Entry, OddsTable


class ReachOption(StrEnum):
    turn = "turn"
    go_again = "go-again"
    game = "game"


HowFar = Annotated[
    ReachOption | None, typer.Option("--reach", help="How far to look, in place of what the tables say.")
]
Memory = Annotated[
    int | None,
    typer.Option("--memory", metavar="MB", min=1, max=10**7, help="Refuse a table that needs more than this."),
]


def _written(entry: "Entry", places: int) -> str:
    from fuzznet_rules.playtest.reports.estimates import percentage

    is_short = not entry.margin and entry.probability.denominator < 10**24
    precisely = str(entry.probability) if is_short else f"about {float(entry.probability):.5g}"
    return f"{percentage(entry.probability, places)}\n{precisely}"


def _show(table: "OddsTable") -> None:
    """Prints an odds table. The last of several axes runs across."""
    from fuzznet_rules.cli.output.figure_tables import show_table
    from fuzznet_rules.playtest.odds.tables import REACH_WORDS

    down, across = (table.axes[:-1], table.axes[-1]) if len(table.axes) > 1 else (table.axes, None)
    grid: dict[str, dict[str, str]] = {}
    for entry in table.entries:
        row = grid.setdefault(", ".join(setting_text(entry.values[axis]) for axis in down), {})
        heading = f"{across} {setting_text(entry.values[across])}" if across else "chance"
        row[heading] = _written(entry, table.places)
    headings = list(dict.fromkeys(heading for row in grid.values() for heading in row))
    played = Variant(table.edition, table.players, tuple(table.settings.items()))
    say(f"{table.title} ({played}), {REACH_WORDS[table.reach]}")
    show_table(", ".join(down), headings, [[at, *(row.get(h, "") for h in headings)] for at, row in grid.items()])
    for remark in filter(None, (table.who_plays, table.note)):
        say(f"\n{remark}")


def odds(
    rules: options.Rules = options.DEFAULT_RULES,
    edition: options.EditionName = None,
    players: options.Players = None,
    settings: options.Settings = None,
    output: options.Output = options.Format.text,
    reach: HowFar = None,
    memory: Memory = None,
) -> None:
    """Work out the rules' odds tables exactly, under best play."""
    from fuzznet_rules.backends.choosing import why_not_native
    from fuzznet_rules.playtest.odds.tables import MEMORY, OddsReport, ScenarioFailed, declared_odds, work_out

    checked, asked = read_rules(rules), parse_assignments(settings or [])
    declared = declared_odds(checked, edition and checked.edition(edition).name)
    if not declared:
        places = ", ".join(dict.fromkeys(checked.edition_of(one).name for one in declared_odds(checked)))
        if places:
            raise error("no-odds", f"no odds table is set in `{edition}`", help=f"there are tables for {places}")
        raise error("no-odds", "the rules declare no odds table", help="add an `odds` declaration")
    if reason := why_not_native():
        warn(f"note: using the slower Python engine, because {reason}")
    try:
        further = None if reach is None else cast("Any", reach.value)
        tables = [work_out(checked, one, players, asked, None, further, memory or MEMORY) for one in declared]
        report = OddsReport(tables=tables)
    except ScenarioFailed as failure:
        warn(str(failure))
        raise typer.Exit(1) from None
    if output is options.Format.json:
        say_json(report)
        return
    for number, table in enumerate(report.tables):
        if number:
            say()
        _show(table)

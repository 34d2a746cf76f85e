"""A report or a sweep as titled tables of figures, from which the terminal, CSV and HTML forms are all written."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from fuzznet_rules.ir.variant import Variant, setting_text
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.playtest.estimates import Share, Spread, percentage
from fuzznet_rules.playtest.report import BalanceReport, Sweep


@dataclass(frozen=True)
class Figure:
    """`value` is None when no game finished. `low` and `high` are its 95% interval, if it has one."""

    unit: Literal["share", "mean", "count"]
    value: float | None
    low: float | None = None
    high: float | None = None

    @property
    def text(self) -> str:
        return "-" if self.value is None else self.write(self.value)

    @property
    def interval(self) -> str:
        return "" if self.low is None or self.high is None else f"{self.write(self.low)} to {self.write(self.high)}"

    def write(self, number: float) -> str:
        if self.unit == "share":
            return percentage(number)
        return f"{number:,.0f}" if self.unit == "count" else f"{number:z,.2f}"


@dataclass(frozen=True)
class ReportTable:
    title: str
    headings: list[str]
    rows: list[tuple[str, list[Figure]]]
    histograms: tuple[tuple[str, Spread], ...] = ()


def caption(result: BalanceReport | Sweep) -> str:
    report, swept = (result.reports[0], result.setting) if isinstance(result, Sweep) else (result, None)
    settings = tuple(pair for pair in report.settings.items() if pair[0] != swept)
    games = counted(report.games, "game") + (f" for each value of {swept}" if swept else "")
    return f"{games} ({Variant(report.edition, report.players, settings)}, seed {report.seed})"


def _mean(spread: Spread | None) -> Figure:
    if spread is None or spread.margin is None:
        return Figure("mean", spread.mean if spread else None)
    return Figure("mean", spread.mean, spread.mean - spread.margin, spread.mean + spread.margin)


def _spreads(title: str, spreads: list[tuple[str, Spread | None]]) -> ReportTable:
    ranks = {"Least": "least", "5%": "p5", "Median": "median", "95%": "p95", "Most": "most"}
    rows = [
        (label, [_mean(spread), *(Figure("count", getattr(spread, rank, None)) for rank in ranks.values())])
        for label, spread in spreads
    ]
    return ReportTable(title, ["Mean", *ranks], rows, tuple((label, spread) for label, spread in spreads if spread))


def _of_report(report: BalanceReport) -> Iterator[ReportTable]:
    def shares(title: str, rows: Iterable[tuple[str, Share]]) -> ReportTable:
        figures = [(label, Figure("share", row.share, row.low, row.high)) for label, row in rows]
        return ReportTable(
            title, ["Share"], [(at, [f if report.finished else Figure("share", None)]) for at, f in figures]
        )

    seats = [f"Seat {seat.seat}" for seat in report.seats]
    games = {"Finished": report.finished, f"Cut off at {counted(report.move_limit, 'move')}": report.cut_off}
    yield ReportTable("Games", ["Games"], [(label, [Figure("count", count)]) for label, count in games.items()])
    yield shares("Wins by seat", ((f"Seat {seat.seat} ({seat.bot})", seat) for seat in report.seats))
    yield shares(
        "Wins by bot", ((f"{b.bot} ({len(b.seats)} seat{'s' * (len(b.seats) > 1)})", b) for b in report.by_bot)
    )
    yield _spreads("Game length", [("Moves", report.length_in_moves), ("Turns", report.length_in_turns)])
    yield shares("How games end", ((ending.title, ending) for ending in report.endings))
    tie_breaks = ((f"Tie-break {number}: {line.title}", line) for number, line in enumerate(report.tie_breaks, 1))
    outright, shared = report.outright_wins, report.shared_wins
    yield shares("What decides the winner", [(outright.title, outright), *tie_breaks, (shared.title, shared)])
    points = [*((line.title, line.by_seat) for line in report.score_lines), ("Total", report.totals)]
    yield ReportTable("Mean score", seats, [(title, list(map(_mean, by_seat))) for title, by_seat in points])
    uses = [(use.name, [use.count, *use.by_seat]) for use in report.move_use]
    per_game = [(name, [Figure("mean", count / report.games) for count in counts]) for name, counts in uses]
    yield ReportTable("Moves per game", ["All", *seats], per_game)
    measured = [((f"{m.title}, at the end", m.at_end), (f"{m.title}, at its peak", m.peak)) for m in report.measures]
    yield _spreads("Measures", [row for rows in measured for row in rows])


def _of_sweep(sweep: Sweep) -> Iterator[ReportTable]:
    """Each value is a column. It holds the first figure of each row, or for scores every seat's."""
    headings = [f"{sweep.setting}={setting_text(value)}" for value in sweep.values]
    for alike in zip(*map(_of_report, sweep.reports), strict=True):
        rows: dict[tuple[str, int], list[Figure]] = {}
        for column, table in enumerate(alike):
            seen: list[str] = []
            for label, figures in table.rows:
                by_seat = [f"{label}, {heading.lower()}" for heading in table.headings]
                for name, figure in zip(by_seat if table.title == "Mean score" else [label], figures, strict=False):
                    rows.setdefault((name, seen.count(name)), [Figure("count", None)] * len(alike))[column] = figure
                    seen.append(name)
        title = alike[0].title + (" (mean)" if alike[0].headings[0] == "Mean" else "")
        yield ReportTable(title, headings, [(label, figures) for (label, _), figures in rows.items()])


def report_tables(result: BalanceReport | Sweep) -> list[ReportTable]:
    return [table for table in (_of_sweep(result) if isinstance(result, Sweep) else _of_report(result)) if table.rows]


def _inert(text: str) -> str:
    """Keeps a spreadsheet from running a designer's title as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(result: BalanceReport | Sweep) -> str:
    """One figure a line, unrounded. A sweep has all of each report, under its setting."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["setting", "table", "row", "column", "value", "low", "high"])
    runs = [("", result)] if isinstance(result, BalanceReport) else []
    if isinstance(result, Sweep):
        runs = [(f"{result.setting}={setting_text(v)}", r) for v, r in zip(result.values, result.reports, strict=True)]
    for setting, report in runs:
        for table in report_tables(report):
            for label, figures in table.rows:
                for heading, figure in zip(table.headings, figures, strict=True):
                    writer.writerow(
                        [setting, table.title, _inert(label), heading, figure.value, figure.low, figure.high]
                    )
    return text.getvalue()

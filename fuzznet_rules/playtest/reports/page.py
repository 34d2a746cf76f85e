"""A report or a sweep as one HTML page. Its charts are inline, and it loads nothing and runs no script.

A chart's places are percentages of its width, so it fits any screen while its text keeps its size.
"""

from collections import Counter
from dataclasses import dataclass
from importlib.resources import files
from math import ceil, floor, log10

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from fuzznet_rules.playtest.reports.estimates import Spread
from fuzznet_rules.playtest.reports.model import BalanceReport, Sweep
from fuzznet_rules.playtest.reports.tables import RANGES, ReportTable, caption, report_tables, saved_words

MOST_BARS = 40
MOST_TICKS = 5


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float
    unit: str = ""

    @staticmethod
    def over(low: float, high: float, *, unit: str = "", least_step: float = 0.0) -> "Axis":
        """An axis that covers `low` to `high`, with round ends and steps."""
        wanted = max((high - low) / MOST_TICKS, least_step) or 1
        size = 10.0 ** floor(log10(wanted))
        step = next(size * times for times in (1, 2, 5, 10) if size * times >= wanted * 0.999)
        start = floor(low / step + 1e-9) * step
        return Axis(start, max(ceil(high / step - 1e-9) * step, start + step), step, unit)

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        steps = range(ceil(self.low / self.step - 1e-9), floor(self.high / self.step + 1e-9) + 1)
        values = [number * self.step for number in steps]
        scale, sign = {"share": (100, "%"), "change": (100, "")}.get(self.unit, (1, ""))
        return [(self.at(one), f"{scale * one:z,.10g}{sign}") for one in values]


@dataclass(frozen=True)
class Bar:
    first: int
    last: int
    share: float


@dataclass(frozen=True)
class Histogram:
    bars: list[Bar]
    across: Axis
    up: Axis


def _histogram(spread: Spread) -> Histogram:
    width, games, total = -((spread.least - spread.most - 1) // MOST_BARS), Counter[int](), spread.games
    for value, count in spread.histogram:
        games[(value - spread.least) // width * width + spread.least] += count
    bars = [Bar(first, first + width - 1, count / total) for first, count in games.items()]
    step = Axis.over(spread.least, spread.most, least_step=1).step
    across = Axis(spread.least - 0.5, bars[-1].last + 0.5, step)
    return Histogram(bars, across, Axis.over(0, max(bar.share for bar in bars), unit="share"))


def _axis(table: ReportTable) -> Axis | None:
    """The axis for a chart of the first column, if that is worth drawing."""
    figures = [row[0] for _, row in table.rows]
    if table.histograms or not (table.fair or len(table.headings) == 1) or figures[0].unit == "count":
        return None
    ends = [end for one in figures for end in (one.value, one.low, one.high) if end is not None]
    return Axis.over(min(0, *ends), max(*ends, *table.fair, 0), unit=figures[0].unit) if ends else None


def _render(template: str, **values: object) -> Markup:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    text = files(__package__).joinpath(f"{template}.html.jinja").read_text(encoding="utf-8")
    return Markup(environment.from_string(text).render(values))


def styles() -> Markup:
    return Markup(files(__package__).joinpath("page.css").read_text(encoding="utf-8"))


def report_html(result: BalanceReport | Sweep) -> Markup:
    """The report without a page round it. It needs the `styles`."""
    return _render(
        "report",
        caption=caption(result),
        conclusions=[*(one.text for one in result.conclusions), *saved_words(result)],
        ranges=RANGES,
        tables=report_tables(result),
        histogram_of=_histogram,
        axis_of=_axis,
    )


def as_html(result: BalanceReport | Sweep, game: str) -> str:
    page = str(_render("page", game=game, styles=styles(), report=report_html(result)))
    return page.encode("ascii", "xmlcharrefreplace").decode()  # Standard output may not be UTF-8.

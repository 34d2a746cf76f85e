"""A report or a sweep as one HTML page. Its charts are inline, and it loads nothing and runs no script."""

from collections import Counter
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from fuzznet_rules.playtest.estimates import Spread
from fuzznet_rules.playtest.report import BalanceReport, Sweep
from fuzznet_rules.playtest.report_tables import Figure, ReportTable, caption, report_tables

MOST_BARS = 48


@dataclass(frozen=True)
class Bar:
    first: int
    last: int
    games: int


def _bars(spread: Spread) -> list[Bar]:
    width, games = -((spread.least - spread.most - 1) // MOST_BARS), Counter[int]()
    for value, count in spread.histogram:
        games[(value - spread.least) // width] += count
    firsts = range(spread.least, spread.most + 1, width)
    return [Bar(first, min(first + width - 1, spread.most), games[at]) for at, first in enumerate(firsts)]


def _stretch(table: ReportTable, figure: Figure, start: float, end: float) -> str:
    """CSS that places `start` to `end` on a scale that the whole table shares."""
    ends = [at for _, row in table.rows for each in row for at in (each.value, each.low, each.high) if at is not None]
    least, most = (0.0, 1.0) if figure.unit == "share" else (min(0, *ends), max(0, *ends))
    span = most - least or 1
    return f"left:{(min(start, end) - least) / span:.2%};width:{abs(end - start) / span:.2%}"


def as_html(result: BalanceReport | Sweep, game: str) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(files(__package__).joinpath("page.html.jinja").read_text(encoding="utf-8"))
    page = template.render(
        game=game, caption=caption(result), tables=report_tables(result), bars=_bars, stretch=_stretch
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()  # Standard output may not be UTF-8.

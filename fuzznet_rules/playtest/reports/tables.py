"""A report or a sweep as titled tables of figures, from which the terminal, CSV and HTML forms are all written."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from os.path import commonpath, dirname
from typing import Literal

from fuzznet_rules.ir.variant import setting_text
from fuzznet_rules.language.phrases import counted, listed, sentence_case
from fuzznet_rules.playtest.reports.cards import signed_points
from fuzznet_rules.playtest.reports.estimates import Share, Spread, percentage
from fuzznet_rules.playtest.reports.model import (
    BalanceReport,
    BotPayoff,
    Breakdown,
    CardBalance,
    Effect,
    GameShare,
    SeatWins,
    Sweep,
)

MOST_GROUPS = 20
MOST_HISTOGRAMS = 8
MOST_COLUMNS = 8
_IN_THE_OVERVIEW = (
    "Wins by seat",
    "Wins by team",
    "Wins by dealt side",
    "Games won and lost",
    "Mean payoff by seat",
    "Game length",
)
RANGES = (
    "A figure's range is its 95% confidence interval. "
    "At most one report in 20 claims a difference that isn't there, so confirm a surprise with other games. "
    "To keep to that, a claim and the range of a difference allow for every comparison made. "
    "What only just stands out is said to be too close to call."
)


@dataclass(frozen=True)
class Figure:
    """One figure of a table. `value` is None when no game finished. `low` and `high` are its 95% interval, if any."""

    unit: Literal["share", "change", "mean", "count"]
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
        if self.unit == "change":
            return signed_points(number)
        return f"{number:,.0f}" if self.unit == "count" else f"{number:z,.2f}"


@dataclass(frozen=True)
class ReportTable:
    """A titled table of figures. `fair` has each row's fair share, if the first column is wins. Only CSV has what isn't
    `telling`."""

    title: str
    headings: list[str]
    rows: list[tuple[str, list[Figure]]]
    histograms: tuple[tuple[str, Spread], ...] = ()
    fair: tuple[float, ...] = ()
    telling: bool = True
    note: str = ""
    legend: tuple[str, str] = ("with 95% intervals", "the fair share")
    """For its chart: what the ranges are, and what `fair` is."""


def caption(result: BalanceReport | Sweep) -> str:
    report, swept = (result.reports[0], result.setting.split(",")) if isinstance(result, Sweep) else (result, [])
    settings = [f"{name}={setting_text(value)}" for name, value in report.settings.items() if name not in swept]
    fixed = [] if "edition" in swept else [report.edition]
    if "players" not in swept:
        fixed.append(counted(report.players, "player"))
    if report.seating == "recorded":
        return counted(result.games, "recorded game") + (
            f" ({', '.join(fixed + settings)})" if fixed + settings else ""
        )
    games = counted(report.games, "game") + (
        f" in each of {counted(len(result.cases), 'case')}" if isinstance(result, Sweep) else ""
    )
    bots = listed(dict.fromkeys(report.bots)) + {"rotated": ", rotated", "round robin": ", in a round robin"}.get(
        report.seating, ""
    )
    return f"{games} ({', '.join([*fixed, *settings, f'seed {report.seed}'])}), played by {bots}"


def _mean(spread: Spread | BotPayoff | None) -> Figure:
    if spread is None or spread.margin is None:
        return Figure("mean", spread.mean if spread else None)
    return Figure("mean", spread.mean, spread.mean - spread.margin, spread.mean + spread.margin)


def _share(share: Share, games: float) -> Figure:
    return Figure("share", share.share, share.low, share.high) if games else Figure("share", None)


def _spreads(title: str, spreads: list[tuple[str, Spread | None]], drawn: slice) -> ReportTable:
    ranks = {"Least": "least", "5%": "p5", "Median": "median", "95%": "p95", "Most": "most"}
    rows = [
        (label, [_mean(spread), *(Figure("count", getattr(spread, rank, None)) for rank in ranks.values())])
        for label, spread in spreads
    ]
    varied = tuple((label, spread) for label, spread in spreads[drawn] if spread and spread.least < spread.most)
    telling = any(spread and (spread.least < spread.most or title == "Measures") for _, spread in spreads)
    return ReportTable(title, ["Mean", *ranks], rows, varied[:MOST_HISTOGRAMS], telling=telling)


def _together(report: BalanceReport) -> Iterator[ReportTable]:
    if result := report.cooperative:
        shown = (one for one in (result.won, result.drawn, result.lost) if one.games or one is not result.drawn)
        yield ReportTable(
            "Games won and lost", ["Share"], [(one.title, [_share(one, report.finished)]) for one in shown]
        )
        if len(report.by_bot) > 1 and report.seating in ("round robin", "recorded"):
            bots = [(one.bot, [_share(one, one.games)]) for one in report.by_bot]
            yield ReportTable(f"Games won with each {_player(report)}", ["Share"], bots)


def _player(report: BalanceReport) -> str:
    return "player" if report.seating == "recorded" else "bot"


def _seats(seats: list[int]) -> str:
    return f"{'seats' if len(seats) > 1 else 'seat'} {listed(map(str, seats))}"


def _seat_label(seat: SeatWins, *, with_bot: bool) -> str:
    return f"Seat {seat.seat} ({seat.bot})" if with_bot else f"Seat {seat.seat}"


def _payoffs(report: BalanceReport) -> Iterator[ReportTable]:
    is_fixed = report.seating == "fixed" and len(report.by_bot) > 1
    if report.payoffs:
        pairs = zip(report.seats, report.payoffs, strict=True)
        seats = [(_seat_label(one, with_bot=is_fixed), [_mean(paid)]) for one, paid in pairs]
        is_told = report.cooperative and report.payoffs == report.totals
        yield ReportTable("Mean payoff by seat", ["Payoff"], seats, telling=not is_told)
    if report.payoffs_by_bot:
        bots = [(one.bot, [_mean(one)]) for one in report.payoffs_by_bot]
        says_more = not (is_fixed and len(bots) == report.players)
        yield ReportTable(f"Mean payoff by {_player(report)}", ["Payoff"], bots, telling=says_more)


def _wins(report: BalanceReport) -> Iterator[ReportTable]:
    is_fixed, is_contested, fair_share = report.seating == "fixed", report.is_contested, report.fair_share
    if report.dealt_sides:
        dealt = [(sentence_case(one.title), [_share(one, one.games)]) for one in report.dealt_sides]
        yield ReportTable("Wins by dealt side", ["Share"], dealt)
    if report.teams:
        teams = [
            (f"{one.title} ({_seats(one.seats)})" if one.name else one.title, [_share(one, report.finished)])
            for one in report.teams
        ]
        yield ReportTable("Wins by team", ["Share"], teams, fair=(fair_share,) * len(teams), telling=is_contested)
    seats = [(_seat_label(one, with_bot=is_fixed), [_share(one, report.finished)]) for one in report.seats]
    by_seat = is_contested and not report.teams
    yield ReportTable("Wins by seat", ["Share"], seats, fair=(fair_share,) * report.players, telling=by_seat)
    bots = [
        (f"{one.bot} ({counted(len(one.seats), 'seat')})" if is_fixed else one.bot, [_share(one, one.games)])
        for one in report.by_bot
    ]
    says_more = len(bots) > 1 and not (is_fixed and len(bots) == report.players)
    fair = tuple(one.fair_share for one in report.by_bot)
    yield ReportTable(f"Wins by {_player(report)}", ["Share"], bots, fair=fair, telling=is_contested and says_more)
    if len(report.matches) > 1 and not is_fixed:
        matches = [(" against ".join(one.bots), [_share(one, one.wins)]) for one in report.matches]
        fair = tuple(one.fair_share for one in report.matches)
        yield ReportTable("Head to head", ["Share"], matches, fair=fair, telling=is_contested)


def _of_breakdown(report: BalanceReport, breakdown: Breakdown, most: int | None) -> ReportTable:
    groups, note = breakdown.groups, ""
    if most and len(groups) > most:
        highest = sorted(groups, key=lambda group: -group.seats[0].low)[: most // 2]
        lowest = sorted((one for one in groups if one not in highest), key=lambda group: -group.seats[0].high)
        groups = [one for one in groups if one in highest or one in lowest[-most // 2 :]]
        note = f"These {most} of {len(breakdown.groups):,} groups are {report.sides[0].words}'s best and worst. "
        note += "JSON and CSV have them all."
    bots = report.by_bot if report.seating in ("rotated", "round robin") and len(report.by_bot) > 1 else []
    seats = {side.at: f"{sentence_case(side.words)} wins" for side in report.telling_sides}
    drawn = ["Drawn"] if report.cooperative and report.shared_wins.games else []
    rows = [
        (
            group.label,
            [
                *(_share(group.seats[at], group.games) for at in seats),
                *(_share(one, one.games) for one in group.dealt_sides),
                *(_share(one, one.games) for one in group.by_bot[: len(bots)]),
                *(_share(Share.of(group.drawn, group.games), group.games) for _ in drawn),
                *map(_mean, group.payoffs),
                _mean(group.length_in_turns),
                Figure("count", group.games),
            ],
        )
        for group in groups
    ]
    winners = [*(sentence_case(one.words) for one in report.dealt_sides), *(one.bot for one in bots)]
    paid = [f"Seat {at + 1} is paid" for at in range(len(report.payoffs))]
    headings = [*seats.values(), *(f"{name} wins" for name in winners), *drawn, *paid, "Turns", "Games"]
    fair = (report.fair_share,) * len(rows) if len(report.sides) > 1 else ()
    return ReportTable(f"By {breakdown.by}", headings, rows, fair=fair, note=note)


def _deciding(report: BalanceReport) -> Iterator[tuple[str, GameShare]]:
    """The rows of the table of what decides the winner. Each game is in one row."""
    for one in report.decided_by:
        if one.name == "tie_break":
            yield from ((f"Tie-break {number}: {line.title}", line) for number, line in enumerate(report.tie_breaks, 1))
        elif one.name not in ("level", "it_is_a_draw"):
            yield one.title, one
    yield report.shared_wins.title, report.shared_wins


def _cards(balance: CardBalance) -> Iterator[ReportTable]:
    def effect(found: Effect | None) -> Figure:
        return Figure("change", found.change, found.low, found.high) if found else Figure("change", None)

    def moves(names: list[str]) -> str:
        return listed(names, "or") if names else "choose"

    def counts(heading: str, names: list[str]) -> str:
        return f" {heading} is how many times a game anybody chose to {moves(names)} it." if names else ""

    rows = [
        (
            one.title,
            [
                *(effect(one.effect), Figure("share", one.seen), Figure("mean", one.taken)),
                *(Figure("mean", one.played), Figure("count", one.trials)),
            ],
        )
        for one in balance.cards
    ]
    note = (
        f"A trial plays a game out twice from a player's first chance to {moves(balance.tried)} the card: once with "
        "that made, and once with it forbidden to them. The effect is the difference in their chance of winning, in "
        f"percentage points. Seen is a share of the games.{counts('Taken', balance.taking)}"
        f"{counts('Played', balance.playing)}"
    )
    yield ReportTable(
        f"Members of {balance.kind}",
        ["Effect", "Seen", "Taken", "Played", "Trials"],
        rows,
        fair=() if balance.typical is None else (balance.typical,) * len(rows),
        note=note,
        legend=("with ranges that allow for the number of cards", "the typical card"),
    )


def _of_report(report: BalanceReport, most_groups: int | None = MOST_GROUPS) -> Iterator[ReportTable]:
    def shares(title: str, rows: list[tuple[str, GameShare]], telling: bool) -> ReportTable:
        return ReportTable(
            title, ["Share"], [(at, [_share(row, report.finished)]) for at, row in rows], telling=telling
        )

    seats = [f"Seat {seat.seat}" for seat in report.seats]
    stopped = "Not finished" if report.seating == "recorded" else f"Cut off at {counted(report.move_limit, 'move')}"
    games = [
        (label, [Figure("count", count)]) for label, count in (("Finished", report.finished), (stopped, report.cut_off))
    ]
    yield ReportTable("Games", ["Games"], games, telling=False)
    yield from _cards(report.cards) if report.cards else ()
    yield from _together(report) if report.cooperative else _wins(report)
    yield from _payoffs(report)
    yield from (_of_breakdown(report, one, most_groups) for one in report.breakdowns)
    yield _spreads("Game length", [("Moves", report.length_in_moves), ("Turns", report.length_in_turns)], slice(1, 2))
    endings = [(ending.title, ending) for ending in report.endings]
    yield shares("How games end", endings, sum(bool(ending.games) for ending in report.endings) > 1)
    usual = {"total", "level", "a_player_wins", *(("everybody_wins", "goal_missed") if report.cooperative else ())}
    is_telling = any(one.games and one.name not in usual for one in report.decided_by)
    yield shares("What decides the winner", list(_deciding(report)), is_telling)
    points = [*((line.title, line.by_seat) for line in report.score_lines), ("Total", report.totals)]
    lowest = "Lower scores are better." if report.lowest_wins else ""
    means = [(title, list(map(_mean, by_seat))) for title, by_seat in points]
    yield ReportTable("Mean score", seats, means, telling=report.has_points, note=lowest)
    if report.teams:
        teams = [(one.title, [_mean(one.total)]) for one in report.teams]
        yield ReportTable("Mean score by team", ["Total"], teams, telling=report.has_points, note=lowest)
    if report.winning_margin:
        margins = _spreads("Winning margin", [("Points ahead", report.winning_margin)], slice(1))
        yield replace(margins, telling=report.has_points)
    uses = [
        (report.move_words(use, use.name), [use.count, *use.by_seat])
        for use in report.move_use
        if not (use.is_chance and report.inferred)
    ]
    per_game = [(name, [Figure("mean", count / report.games) for count in counts]) for name, counts in uses]
    yield ReportTable(
        "Moves per game", ["All", *seats], per_game, telling=sum(not use.is_chance for use in report.move_use) > 1
    )
    measured = [((f"{m.title}, at the end", m.at_end), (f"{m.title}, at its peak", m.peak)) for m in report.measures]
    yield _spreads("Measures", [row for rows in measured for row in rows], slice(0, None, 2))


def _overview(sweep: Sweep) -> Iterator[ReportTable]:
    """The tables of a sweep in which each case is a row, the best first."""
    misses = {one.case: Figure("mean", one.miss, one.low, one.high) for one in sweep.ranking}
    order = [*misses, *(case for case in range(len(sweep.reports)) if case not in misses)]
    cases, none = [(sweep.labels[case], sweep.reports[case]) for case in order], Figure("share", None)
    if misses:
        rows = [(sweep.labels[case], [miss]) for case, miss in misses.items()]
        yield ReportTable(
            f"Ranking for {listed(sweep.wanted)}", ["Miss"], rows, note="A miss of 0.10 is a tenth off target."
        )
    rivals = [(label, one) for label, one in cases if not one.cooperative]
    if won := [(label, [_share(one.cooperative.won, one.finished)]) for label, one in cases if one.cooperative]:
        yield ReportTable("Games won", ["Share"], won)
    by_team = all(one.teams for _, one in rivals)
    shares = [
        {side.words: one.seats[side.at] for side in one.sides}
        if by_team
        else {f"seat {seat.seat}": seat for seat in one.seats}
        for _, one in rivals
    ]
    names = list(dict.fromkeys(name for own in sorted(shares, key=len) for name in own))
    wins = [
        (label, [_share(own[name], one.finished) if name in own else none for name in names])
        for (label, one), own in zip(rivals, shares, strict=True)
    ]
    yield ReportTable(
        "Wins by team" if by_team else "Wins by seat",
        [f"{sentence_case(name)} wins" for name in names],
        wins,
        fair=tuple(one.fair_share for _, one in rivals),
        telling=any(one.is_contested for _, one in rivals),
    )
    dealt = [(label, {side.words: _share(side, side.games) for side in one.dealt_sides}) for label, one in cases]
    if sides := list(dict.fromkeys(name for _, own in dealt for name in own)):
        by_side = [(label, [own.get(name, none) for name in sides]) for label, own in dealt]
        yield ReportTable("Wins by dealt side", [f"{sentence_case(name)} wins" for name in sides], by_side)
    most = max(len(one.payoffs) for one in sweep.reports)
    paid = [(label, list(map(_mean, [*one.payoffs, *[None] * most][:most]))) for label, one in cases]
    yield ReportTable("Mean payoff", [f"Seat {at + 1}" for at in range(most)], paid, telling=most > 0)
    yield ReportTable("Game length", ["Turns"], [(label, [_mean(one.length_in_turns)]) for label, one in cases])


def _side_by_side(sweep: Sweep) -> Iterator[ReportTable]:
    """The tables in which each case is a column, with the first figure of each row, or for scores every seat's."""
    alike: dict[str, dict[int, ReportTable]] = {}
    for column, report in enumerate(sweep.reports):
        for table in _of_report(report):
            alike.setdefault(table.title, {})[column] = table
    for title, tables in alike.items():
        rows: dict[tuple[str, int], list[Figure]] = {}
        for column, table in tables.items():
            seen: list[str] = []
            for label, figures in table.rows:
                by_seat = [f"{label}, {heading.lower()}" for heading in table.headings]
                for name, figure in zip(by_seat if title == "Mean score" else [label], figures, strict=False):
                    rows.setdefault((name, seen.count(name)), [Figure("count", None)] * len(sweep.reports))[column] = (
                        figure
                    )
                    seen.append(name)
        telling = any(one.telling for one in tables.values()) and title not in _IN_THE_OVERVIEW
        telling = telling or (title == "Games" and any(report.cut_off for report in sweep.reports))
        first = table.headings[0]
        note = table.note if title.startswith("Mean score") and all(one.lowest_wins for one in sweep.reports) else ""
        title += f" ({first.lower()})" if first in ("Mean", "Effect") or first.endswith("wins") else ""
        yield ReportTable(
            title, sweep.labels, [(label, figures) for (label, _), figures in rows.items()], telling=telling, note=note
        )


def report_tables(result: BalanceReport | Sweep) -> list[ReportTable]:
    """The tables that say something, without rows that have no figures and peaks that only repeat the end."""
    if isinstance(result, Sweep):
        is_narrow = len(result.reports) <= MOST_COLUMNS or "," not in result.setting
        tables = [*_overview(result), *(_side_by_side(result) if is_narrow else ())]
    else:
        tables = list(_of_report(result))
    kept = []
    for table in (table for table in tables if table.telling):
        filled = [any(figure.value is not None for figure in figures) for _, figures in table.rows]
        for at in range(1, len(table.rows), 2) if table.title.startswith("Measures") else ():
            filled[at] &= table.rows[at][1] != table.rows[at - 1][1]
        if any(filled):
            kept.append(replace(table, rows=[*compress(table.rows, filled)], fair=(*compress(table.fair, filled),)))
    return kept


def saved_words(result: BalanceReport | Sweep) -> Iterator[str]:
    reports = result.reports if isinstance(result, Sweep) else [result]
    if reports[0].matching is not None:
        yield f"{sum(one.matching or 0 for one in reports):,} of {counted(result.games, 'game')} met the condition."
    if saved := [game for report in reports for game in report.saved]:
        folder, kinds = commonpath([dirname(game.path) or "." for game in saved]), Counter(game.why for game in saved)
        yield f"Saved in {folder or '.'}: {listed(f'{count} {why}' for why, count in kinds.items())}."


def _inert(text: str) -> str:
    """Keeps a spreadsheet from running a designer's title as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(result: BalanceReport | Sweep) -> str:
    """The result as CSV: one figure a line, unrounded. A sweep has all of each report, under its setting."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["setting", "table", "row", "column", "value", "low", "high"])
    runs = zip(result.labels, result.reports, strict=True) if isinstance(result, Sweep) else [("", result)]
    tables = [(setting, table) for setting, report in runs for table in _of_report(report, None)]
    if isinstance(result, Sweep) and result.ranking:
        tables.append(("", next(_overview(result))))
    for setting, table in tables:
        for label, figures in table.rows:
            for heading, figure in zip(table.headings, figures, strict=True):
                texts = map(_inert, (setting, table.title, label, heading))
                writer.writerow([*texts, figure.value, figure.low, figure.high])
    return text.getvalue()

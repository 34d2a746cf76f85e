"""Turns a tally into a report."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

from fuzznet_rules.ir.program import Program
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.playtest import report as r
from fuzznet_rules.playtest.conclusions import conclude
from fuzznet_rules.playtest.estimates import Share, Spread
from fuzznet_rules.playtest.groupings import groupings
from fuzznet_rules.playtest.lineups import Lineup
from fuzznet_rules.playtest.tally import Column, Tally


class _Results:
    """Who won some finished games."""

    def __init__(self, columns: Mapping[Column, Counter[int]], lineups: Sequence[Lineup]) -> None:
        self._lineups = [(lineup, columns.get(Column("winners", at), Counter())) for at, lineup in enumerate(lineups)]
        self._players, self.bots = len(lineups[0]), list(dict.fromkeys(name for one in lineups for name in one))
        self.winners = sum((counts for _, counts in self._lineups), Counter[int]())
        self.games, self.everybody = self.winners.total(), (1 << self._players) - 1

    def of_seat(self, seat: int) -> Share:
        return Share.of(_wins(self.winners, 1 << seat - 1), self.games)

    def _played(self, *bots: str) -> list[tuple[Lineup, Counter[int]]]:
        return [pair for pair in self._lineups if all(bot in pair[0] for bot in bots)]

    def of_bot(self, bot: str) -> r.BotWins:
        played, places = self._played(bot), range(self._players)
        games = sum(counts.total() for _, counts in played)
        by_seat = [sum(counts.total() for lineup, counts in played if lineup[at] == bot) for at in places]
        held = sum(by_seat) / games if games else sum(lineup.count(bot) for lineup, _ in played) / len(played)
        return r.BotWins(
            bot=bot,
            seats=[at + 1 for at in places if any(lineup[at] == bot for lineup, _ in played)],
            games=games,
            games_by_seat=by_seat,
            fair_share=held / self._players,
            **Share.of(sum(_wins(counts, _held(lineup, bot)) for lineup, counts in played), games).model_dump(),
        )

    def matches(self) -> Iterator[r.Match]:
        for pair in combinations(self.bots, 2):
            if games := sum(counts.total() for _, counts in self._played(*pair)):
                held = [([_held(lineup, bot) for bot in pair], counts) for lineup, counts in self._played(*pair)]
                first, second = (sum(_wins(counts, seats[at]) for seats, counts in held) for at in (0, 1))
                sat = [sum(seats[at].bit_count() * counts.total() for seats, counts in held) for at in (0, 1)]
                level = sum(sum(seats).bit_count() * counts[self.everybody] for seats, counts in held) / self._players
                share, fair = Share.of(first, first + second).model_dump(), sat[0] / sum(sat)
                yield r.Match(
                    bots=[*pair], games=games, wins=float(first + second), level=level, fair_share=fair, **share
                )


def _held(lineup: Lineup, bot: str) -> int:
    return sum(1 << at for at, name in enumerate(lineup) if name == bot)


def _wins(winners: Counter[int], seats: int) -> Fraction:
    parts = (Fraction(games * (won & seats).bit_count(), won.bit_count()) for won, games in winners.items() if won)
    return sum(parts, Fraction(0))


def summarise(
    compiled: CompiledGame, tally: Tally, lineups: Sequence[Lineup], by: Sequence[str], **played: Any
) -> r.BalanceReport:
    """`played` gives the fields that say how the games came about."""
    program, columns, results = compiled.program, tally.columns, _Results(tally.columns, lineups)
    seats, decided = range(1, program.players + 1), columns[Column("tie_break")]

    def outcome(name: str, title: str, games: int) -> r.GameShare:
        return r.GameShare(name=name, title=title, games=games, **Share.of(games, tally.finished).model_dump())

    def spread(column: Column) -> Spread | None:
        return Spread.of(columns[column])

    def sitting_in(seat: int) -> str:
        return ", ".join(bot for bot in results.bots if any(lineup[seat - 1] == bot for lineup in lineups))

    alone = sum(games for won, games in results.winners.items() if won.bit_count() == 1)
    report = r.BalanceReport(
        **played,
        edition=compiled.variant.edition,
        players=program.players,
        settings=dict(compiled.variant.settings),
        games=tally.games,
        finished=tally.finished,
        cut_off=tally.cut_off,
        moves=tally.uses.total(),
        win_share=[results.of_seat(seat).share for seat in seats],
        seats=[r.SeatWins(seat=seat, bot=sitting_in(seat), **results.of_seat(seat).model_dump()) for seat in seats],
        by_bot=list(map(results.of_bot, results.bots)),
        matches=list(results.matches()),
        length_in_moves=spread(Column("moves")),
        length_in_turns=spread(Column("turns")),
        endings=[
            outcome(ending.name, ending.title, columns[Column("ending")][number])
            for number, ending in enumerate(program.endings, 1)
        ],
        outright_wins=outcome("total", "Highest total", alone - (tally.finished - decided[0])),
        tie_breaks=[
            outcome(line.name, line.title, decided[number]) for number, line in enumerate(program.tie_breaks, 1)
        ],
        shared_wins=outcome("shared", "Shared win or draw", tally.finished - alone),
        all_level=results.winners[results.everybody],
        totals=[spread(Column("total", 0, seat)) for seat in seats],
        score_lines=[
            r.Points(name=line.name, title=line.title, by_seat=[spread(Column("line", at, seat)) for seat in seats])
            for at, line in enumerate(program.score_lines)
        ],
        move_use=_move_use(program, tally),
        measures=[
            r.Measured(
                name=one.name,
                title=one.title,
                keys=dict(one.keys),
                at_end=spread(Column("measure", at)),
                peak=spread(Column("peak", at)),
            )
            for at, one in enumerate(program.measures)
            if one.is_amount
        ],
        breakdowns=list(_breakdowns(compiled, tally, lineups, by)),
    )
    report.conclusions = conclude(report)
    return report


def _breakdowns(
    compiled: CompiledGame, tally: Tally, lineups: Sequence[Lineup], by: Sequence[str]
) -> Iterator[r.Breakdown]:
    for number, grouping in enumerate(groupings(compiled, by)):
        groups = []
        for key in sorted(key for key in tally.groups if key.grouping == number):
            results = _Results(tally.groups[key], lineups)
            group = r.Group(
                label=grouping.label(compiled.program, key),
                games=results.games,
                seats=[results.of_seat(seat) for seat in range(1, compiled.program.players + 1)],
                by_bot=list(map(results.of_bot, results.bots)),
                length_in_turns=Spread.of(tally.groups[key][Column("turns")]),
            )
            groups.append(group)
        yield r.Breakdown(by=grouping.name, groups=groups)


def _move_use(program: Program, tally: Tally) -> list[r.MoveUse]:
    """Kinds of move that share a name are counted together."""
    counts = {kind.name: [0] * (1 + program.players) for kind in program.move_kinds}
    for (seat, kind), count in tally.uses.items():
        counts[program.move_kinds[kind].name][seat] += count
    drawn = {kind.name for kind in program.chance_kinds}
    return [
        r.MoveUse(name=name, count=sum(row), by_seat=row[1:], by_chance=row[0], is_chance=name in drawn)
        for name, row in counts.items()
    ]

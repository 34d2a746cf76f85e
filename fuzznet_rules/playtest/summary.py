"""Turns a tally into a report."""

from collections.abc import Iterator, Sequence
from typing import Any

from fuzznet_rules.ir.program import Program
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.playtest import report as r
from fuzznet_rules.playtest.conclusions import conclude
from fuzznet_rules.playtest.estimates import Share, Spread
from fuzznet_rules.playtest.groupings import groupings
from fuzznet_rules.playtest.lineups import Lineup
from fuzznet_rules.playtest.sides import sides_of
from fuzznet_rules.playtest.tally import Column, Tally
from fuzznet_rules.playtest.wins import Wins, bot_payoffs


def summarise(
    compiled: CompiledGame, tally: Tally, lineups: Sequence[Lineup], by: Sequence[str], **played: Any
) -> r.BalanceReport:
    """`played` gives the fields that say how the games came about."""
    program, contest, columns = compiled.program, compiled.program.contest, tally.columns
    results, verdicts = Wins(contest, columns, lineups), {rule.verdict for rule in compiled.edition.all(s.Result)}
    seats, decided = range(1, program.players + 1), columns[Column("tie_break")]

    def outcome(name: str, title: str, games: int) -> r.GameShare:
        return r.GameShare(name=name, title=title, games=games, **Share.of(games, tally.finished).model_dump())

    def spread(column: Column) -> Spread | None:
        return Spread.of(columns[column])

    def sitting_in(seat: int) -> str:
        return ", ".join(bot for bot in results.bots if any(lineup[seat - 1] == bot for lineup in lineups))

    alone = sum(games for won, games in results.winners.items() if results.sides_among(won) == 1)
    unwon = results.winners[0] - (drawn := columns[Column("drawn")][1])
    lost = outcome("lost", "Lost" if contest.is_cooperative else "Nobody wins", unwon)
    together = r.SharedResult(won=outcome("won", "Won", alone), lost=lost, drawn=outcome("drawn", "Drawn", drawn))
    is_by_rule = contest.is_cooperative or "a player wins" in verdicts
    outright = "Won outright" if is_by_rule else "Lowest total" if contest.lowest_wins else "Highest total"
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
        outright_wins=outcome("total", outright, alone - (tally.finished - decided[0])),
        tie_breaks=[
            outcome(line.name, line.title, decided[number]) for number, line in enumerate(program.tie_breaks, 1)
        ],
        shared_wins=outcome("shared", "Shared win or draw", tally.finished - alone - unwon),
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
        teams=list(_teams(program, tally, results)),
        cooperative=together if contest.is_cooperative else None,
        no_winner=lost if "everybody loses" in verdicts and not contest.is_cooperative else None,
        lowest_wins=contest.lowest_wins,
        payoffs=[spread(Column("payoff", 0, seat)) for seat in seats if contest.payoffs],
        payoffs_by_bot=list(bot_payoffs(tally.payoffs, lineups)),
        searches=tally.searches or None,
        by_view_alone=tally.by_view_alone if tally.searches else None,
    )
    report.conclusions = conclude(report)
    return report


def _teams(program: Program, tally: Tally, results: Wins) -> Iterator[r.TeamWins]:
    teams = {team.seats: team for team in program.contest.teams}
    for side in sides_of(program.contest) if teams and not program.contest.is_cooperative else ():
        team = teams.get(side)
        yield r.TeamWins(
            name=team.name if team else None,
            title=team.title if team else f"Seat {side[0]}",
            seats=list(side),
            total=Spread.of(tally.columns[Column("team" if team else "total", 0, side[0])]),
            **results.of_seat(side[0]).model_dump(),
        )


def _breakdowns(
    compiled: CompiledGame, tally: Tally, lineups: Sequence[Lineup], by: Sequence[str]
) -> Iterator[r.Breakdown]:
    for number, grouping in enumerate(groupings(compiled, by)):
        groups = []
        for key in sorted(key for key in tally.groups if key.grouping == number):
            results = Wins(compiled.program.contest, tally.groups[key], lineups)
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

"""Turns a tally into a report."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.results import WON, Decider
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.playtest.reports import model as r
from fuzznet_rules.playtest.reports.conclusions import conclude
from fuzznet_rules.playtest.reports.estimates import Share, Spread
from fuzznet_rules.playtest.reports.wins import Wins, bot_payoffs
from fuzznet_rules.playtest.running.groupings import groupings
from fuzznet_rules.playtest.running.lineups import Lineup
from fuzznet_rules.playtest.running.tally import ABSENT, Column, Tally

_DECIDERS = {
    Decider.A_PLAYER_WINS: "Won outright",
    Decider.EVERYBODY_WINS: "Everybody wins",
    Decider.EVERYBODY_LOSES: "Nobody wins",
    Decider.IT_IS_A_DRAW: "Drawn by the rules",
    Decider.GOAL_MISSED: "The goal is missed",
    Decider.ELIMINATION: "Last in play",
    Decider.TOTAL: "Highest total",
    Decider.TIE_BREAK: "A tie-break",
    Decider.LEVEL: "Level",
    Decider.SURVIVAL: "The players survive",
}


def summarise(
    compiled: CompiledGame, tally: Tally, lineups: Sequence[Lineup], by: Sequence[str], **played: Any
) -> r.BalanceReport:
    """The report on a tally. `played` gives the fields that say how the games came about."""
    program, contest, columns = compiled.program, compiled.program.contest, tally.columns
    results, deciders = Wins(contest, columns, lineups), program.result.deciders
    seats, decided = range(1, program.players + 1), columns[Column("tie_break")]

    def outcome(name: str, title: str, games: int) -> r.GameShare:
        return r.GameShare(name=name, title=title, games=games, **Share.of(games, tally.finished).model_dump())

    def spread(column: Column) -> Spread | None:
        return Spread.of(columns[column])

    def sitting_in(seat: int) -> str:
        return ", ".join(bot for bot in results.bots if any(lineup[seat - 1] == bot for lineup in lineups))

    titles = _DECIDERS | ({Decider.TOTAL: "Lowest total"} if contest.lowest_wins else {})
    by_decider, has_rivals = columns[Column("decider")], len(contest.sides) > 1
    won, won_by_all = results.games - results.drawn - results.unwon, results.won_by_all if has_rivals else 0
    lost = outcome("lost", "Lost" if contest.is_cooperative else "Nobody wins", results.unwon)
    drawn = outcome("drawn", "Drawn", results.drawn)
    can_all_win = has_rivals and (results.won_by_all or Decider.EVERYBODY_WINS in deciders)
    if (
        contest.is_cooperative
        or Decider.A_PLAYER_WINS in deciders
        or (by_decider[Decider.ELIMINATION] and by_decider[Decider.TOTAL])
    ):
        outright = "Won outright"
    else:
        outright = titles[Decider.ELIMINATION if by_decider[Decider.ELIMINATION] else Decider.TOTAL]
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
        outright_wins=outcome("total", outright, won - won_by_all - by_decider[Decider.TIE_BREAK]),
        tie_breaks=[
            outcome(line.name, line.title, decided[number]) for number, line in enumerate(program.tie_breaks, 1)
        ],
        shared_wins=outcome("shared", "Shared win or draw", results.drawn),
        decided_by=[outcome(one.name.lower(), titles[one], by_decider[one]) for one in deciders],
        all_level=results.drawn_by_all if has_rivals else results.won_by_all,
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
        dealt_sides=[one for one in _dealt_sides(program, columns) if one.games],
        cooperative=r.SharedResult(won=outcome("won", "Won", won), lost=lost, drawn=drawn)
        if contest.is_cooperative
        else None,
        won_by_all=outcome("won_by_all", "Everybody wins", won_by_all) if can_all_win else None,
        joint_wins=results.joint,
        no_winner=lost if Decider.EVERYBODY_LOSES in deciders and not contest.is_cooperative else None,
        winning_margin=Spread.of({lead: games for lead, games in columns[Column("margin")].items() if lead != ABSENT}),
        lowest_wins=contest.lowest_wins,
        payoffs=_payoffs(program, columns),
        payoffs_by_bot=list(bot_payoffs(tally.payoffs, lineups)),
        searches=tally.searches or None,
        by_view_alone=tally.by_view_alone if tally.searches else None,
    )
    report.conclusions = conclude(report)
    return report


def _payoffs(program: Program, columns: Mapping[Column, Counter[int]]) -> list[Spread | None]:
    return [Spread.of(columns[Column("payoff", 0, at + 1)]) for at in range(len(program.result.payoffs))]


def _dealt_sides(program: Program, columns: Mapping[Column, Counter[int]]) -> Iterator[r.DealtSideWins]:
    for at, side in enumerate(program.result.dealt_sides):
        fates = columns[Column("side", at)]
        won, games = fates[WON], fates.total() - fates[ABSENT]
        yield r.DealtSideWins(title=side.title, games=games, won=won, **Share.of(won, games).model_dump())


def _teams(program: Program, tally: Tally, results: Wins) -> Iterator[r.TeamWins]:
    teams = {team.seats: team for team in program.contest.teams}
    for side in program.contest.sides if teams and not program.contest.is_cooperative else ():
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
    were_dealt = [one.games for one in _dealt_sides(compiled.program, tally.columns)]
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
                drawn=results.drawn,
                dealt_sides=list(compress(_dealt_sides(compiled.program, tally.groups[key]), were_dealt)),
                payoffs=_payoffs(compiled.program, tally.groups[key]),
            )
            groups.append(group)
        yield r.Breakdown(by=grouping.name, groups=groups)


def _move_use(program: Program, tally: Tally) -> list[r.MoveUse]:
    """How often each move was made. The players' kinds that share a name are counted together, and chance's apart."""
    counts = {
        (kind.name, is_chance): [0] * (1 + program.players)
        for kind in program.move_kinds
        for is_chance, kinds in ((False, program.player_kinds), (True, program.chance_kinds))
        if kind in kinds
    }
    for (seat, kind), count in tally.uses.items():
        counts[program.move_kinds[kind].name, seat == 0][seat] += count
    return [
        r.MoveUse(name=name, count=sum(row), by_seat=row[1:], by_chance=row[0], is_chance=is_chance)
        for (name, is_chance), row in counts.items()
    ]

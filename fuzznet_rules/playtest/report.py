"""The balance report of a simulation. Shares and spreads cover finished games only; move counts cover all games."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Literal

from pydantic import BaseModel

from fuzznet_rules.game.records.record import Record
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.variant import SettingValue
from fuzznet_rules.playtest.estimates import Share, Spread
from fuzznet_rules.playtest.experiment import Experiment
from fuzznet_rules.playtest.tally import Column, Tally


class SeatWins(Share):
    seat: int
    bot: str


class BotWins(Share):
    """All the bot's seats together."""

    bot: str
    seats: list[int]


class GameShare(Share):
    name: str
    title: str
    games: int


class Points(BaseModel):
    name: str
    title: str
    by_seat: list[Spread | None]


class MoveUse(BaseModel):
    name: str
    count: int
    by_seat: list[int]
    by_chance: int


class Measured(BaseModel):
    name: str
    title: str
    at_end: Spread | None
    peak: Spread | None
    """The highest value between turns in each game."""


class BalanceReport(BaseModel):
    format: Literal[1] = 1
    edition: str
    players: int
    settings: dict[str, SettingValue]
    bots: list[str]
    seed: int
    move_limit: int
    engine: Literal["native", "python"]
    seconds: float
    games: int
    finished: int
    cut_off: int
    moves: int
    win_share: list[float]
    seats: list[SeatWins]
    by_bot: list[BotWins]
    length_in_moves: Spread | None
    length_in_turns: Spread | None
    endings: list[GameShare]
    outright_wins: GameShare
    tie_breaks: list[GameShare]
    shared_wins: GameShare
    totals: list[Spread | None]
    score_lines: list[Points]
    move_use: list[MoveUse]
    measures: list[Measured]


class FaultReport(BaseModel):
    """Takes the place of a report when the rules fault. Games count from 1."""

    format: Literal[1] = 1
    fault: str
    game: int
    seed: int
    record: Record


class Sweep(BaseModel):
    """The same games under each value of a setting."""

    format: Literal[1] = 1
    setting: str
    values: list[SettingValue]
    games: int
    moves: int
    seconds: float
    reports: list[BalanceReport]


def summarise(experiment: Experiment, tally: Tally, seconds: float, *, native: bool) -> BalanceReport:
    compiled = experiment.compiled()
    program = compiled.program
    columns, finished, seats = tally.columns, tally.finished, range(1, program.players + 1)
    winners, decided = columns[Column("winners")], columns[Column("tie_break")]
    bots = list(experiment.bots) * (program.players // len(experiment.bots))

    def wins(group: Sequence[int]) -> dict[str, float]:
        held = sum(1 << seat - 1 for seat in group)
        parts = (Fraction(games * (won & held).bit_count(), won.bit_count()) for won, games in winners.items() if won)
        return Share.of(sum(parts), finished).model_dump()

    def outcome(name: str, title: str, games: int) -> GameShare:
        return GameShare(name=name, title=title, games=games, **Share.of(games, finished).model_dump())

    def spread(column: Column) -> Spread | None:
        return Spread.of(columns[column])

    def games_where(holds: Callable[[int], bool]) -> int:
        return sum(games for won, games in winners.items() if holds(won.bit_count()))

    titles = {line.name: line.title for line in program.score_lines}
    held = {bot: [seat for seat in seats if bots[seat - 1] == bot] for bot in bots}
    return BalanceReport(
        edition=experiment.variant.edition,
        players=program.players,
        settings=dict(compiled.variant.settings),
        bots=bots,
        seed=experiment.seed,
        move_limit=experiment.move_limit,
        engine="native" if native else "python",
        seconds=seconds,
        games=tally.games,
        finished=finished,
        cut_off=tally.cut_off,
        moves=tally.uses.total(),
        win_share=[wins([seat])["share"] for seat in seats],
        seats=[SeatWins(seat=seat, bot=bots[seat - 1], **wins([seat])) for seat in seats],
        by_bot=[BotWins(bot=bot, seats=group, **wins(group)) for bot, group in held.items()],
        length_in_moves=spread(Column("moves")),
        length_in_turns=spread(Column("turns")),
        endings=[
            outcome(ending.name, ending.title, columns[Column("ending")][number])
            for number, ending in enumerate(program.endings, 1)
        ],
        outright_wins=outcome("total", "Highest total", games_where(lambda n: n == 1) - (finished - decided[0])),
        tie_breaks=[
            outcome(name, titles.get(name, name), decided[number]) for number, name in enumerate(program.tie_breaks, 1)
        ],
        shared_wins=outcome("shared", "Shared win or draw", games_where(lambda n: n != 1)),
        totals=[spread(Column("total", 0, seat)) for seat in seats],
        score_lines=[
            Points(name=line.name, title=line.title, by_seat=[spread(Column("line", number, seat)) for seat in seats])
            for number, line in enumerate(program.score_lines)
        ],
        move_use=_move_use(program, tally),
        measures=[
            Measured(name=m.name, title=m.title, at_end=spread(Column("measure", at)), peak=spread(Column("peak", at)))
            for at, m in enumerate(program.measures)
        ],
    )


def _move_use(program: Program, tally: Tally) -> list[MoveUse]:
    """Kinds of move that share a name are counted together."""
    counts = {kind.name: [0] * (1 + program.players) for kind in program.move_kinds}
    for (seat, kind), count in tally.uses.items():
        counts[program.move_kinds[kind].name][seat] += count
    return [MoveUse(name=name, count=sum(row), by_seat=row[1:], by_chance=row[0]) for name, row in counts.items()]

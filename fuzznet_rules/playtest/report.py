"""The reports of playtests. Shares and spreads cover finished games only; move counts cover all games."""

from typing import Literal

from pydantic import BaseModel

from fuzznet_rules.game.records.record import Record
from fuzznet_rules.ir.variant import SettingValue, setting_text
from fuzznet_rules.playtest.estimates import Share, Spread
from fuzznet_rules.playtest.lineups import Seating


class Takeaway(BaseModel):
    """`found` is whether it claims a difference, or None if it compares nothing."""

    topic: str
    text: str
    found: bool | None = None


class SeatWins(Share):
    seat: int
    bot: str


class BotWins(Share):
    """All the bot's seats together, in the finished games that it played."""

    bot: str
    seats: list[int]
    games: int
    games_by_seat: list[int]
    fair_share: float


class Match(Share):
    """The first bot's share of the `wins` that went to either of the two, in the games where they met. `level` is how
    much of `wins` came from games that every seat shared."""

    bots: list[str]
    games: int
    wins: float
    level: float
    fair_share: float


class Group(BaseModel):
    label: str
    games: int
    seats: list[Share]
    by_bot: list[BotWins]
    length_in_turns: Spread | None


class Breakdown(BaseModel):
    by: str
    groups: list[Group]


class Uncounted(BaseModel):
    path: str
    reason: str


class SavedGame(BaseModel):
    why: str
    game: int
    path: str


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
    is_chance: bool


class Measured(BaseModel):
    name: str
    title: str
    keys: dict[str, str]
    at_end: Spread | None
    peak: Spread | None
    """The highest value between turns in each game."""


class BalanceReport(BaseModel):
    format: Literal[1] = 1
    conclusions: list[Takeaway] = []
    edition: str
    players: int
    settings: dict[str, SettingValue]
    bots: list[str]
    seating: Seating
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
    matches: list[Match]
    length_in_moves: Spread | None
    length_in_turns: Spread | None
    endings: list[GameShare]
    outright_wins: GameShare
    tie_breaks: list[GameShare]
    shared_wins: GameShare
    all_level: int
    totals: list[Spread | None]
    score_lines: list[Points]
    move_use: list[MoveUse]
    measures: list[Measured]
    breakdowns: list[Breakdown]
    saved: list[SavedGame] = []
    matching: int | None = None
    inferred: int = 0
    """How many outcomes the records left out."""
    left_out: list[Uncounted] = []


class FaultReport(BaseModel):
    """Takes the place of a report when the rules fault. Games count from 1."""

    format: Literal[1] = 1
    fault: str
    game: int
    seed: int
    record: Record


class Ranked(BaseModel):
    """`miss` is how far a case is from what is wanted, with the ends of its range."""

    case: int
    miss: float
    low: float
    high: float


class Sweep(BaseModel):
    """The same games in each case. With several axes, `setting` and each of `values` have them all, with commas."""

    format: Literal[1] = 1
    conclusions: list[Takeaway] = []
    setting: str
    values: list[SettingValue]
    cases: list[dict[str, SettingValue]]
    wanted: list[str] = []
    ranking: list[Ranked] = []
    games: int
    moves: int
    seconds: float
    reports: list[BalanceReport]
    left_out: list[Uncounted] = []

    @property
    def labels(self) -> list[str]:
        return [", ".join(f"{name}={setting_text(value)}" for name, value in case.items()) for case in self.cases]

"""The reports of playtests. Shares and spreads cover finished games only; move counts cover all games."""

from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from fuzznet_rules.game.records.record import Record
from fuzznet_rules.ir.variant import SettingValue, setting_text
from fuzznet_rules.playtest.reports.estimates import Share, Spread
from fuzznet_rules.playtest.running.lineups import Seating


def _if_any(default: object = None) -> Any:
    """A field that JSON has only for a game that it applies to."""
    return Field(default=default, exclude_if=lambda value: value == default)


class Takeaway(BaseModel):
    """One conclusion of a report. `found` is whether it claims a difference, or None if it compares nothing."""

    topic: str
    text: str
    found: bool | None = None


class SeatWins(Share):
    seat: int
    bot: str


class TeamWins(Share):
    """A team's share of the wins. A player who is in no team counts as one, with no `name`."""

    name: str | None
    title: str
    seats: list[int]
    total: Spread | None


class Side(NamedTuple):
    """The players who win or lose together, as a sentence calls them, and the place of their first seat from 0."""

    words: str
    at: int


class DealtSideWins(Share):
    """A dealt side's share of the wins: of the `games` in which somebody was on it, those that it `won`."""

    title: str
    games: int
    won: int

    @property
    def words(self) -> str:
        return f'the side "{self.title}"'


class BotPayoff(BaseModel):
    """A bot's mean payoff for one of its seats, with half its 95% interval."""

    bot: str
    games: int
    mean: float
    margin: float | None


class BotWins(Share):
    """The share of the wins of all a bot's seats together, in the finished games that it played."""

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
    drawn: int = 0
    dealt_sides: list[DealtSideWins] = _if_any([])
    payoffs: list[Spread | None] = _if_any([])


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


class SharedResult(BaseModel):
    """How a co-operative game came out."""

    won: GameShare
    lost: GameShare
    drawn: GameShare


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


class Effect(BaseModel):
    """What choosing a card adds to the chance of winning, as a share. The range allows for the number of cards."""

    change: float
    low: float
    high: float


class CardFigures(BaseModel):
    """`seen` and `offered` are shares of the games. `taken`, `played` and `moves` are counts for a game, of all its
    players together. There is no `effect` with too few `trials`."""

    name: str
    title: str
    seen: float
    offered: float
    taken: float
    played: float
    moves: dict[str, float]
    trials: int
    effect: Effect | None
    verdict: Literal["too strong", "too weak"] | None = None


class CardBalance(BaseModel):
    """`taking` and `playing` name the moves that count as those, and `tried` the ones that were made and forbidden.
    `typical` is the median of the effects."""

    kind: str
    games: int
    taking: list[str]
    playing: list[str]
    tried: list[str]
    typical: float | None
    cards: list[CardFigures]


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
    decided_by: list[GameShare] = []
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
    teams: list[TeamWins] = _if_any([])
    dealt_sides: list[DealtSideWins] = _if_any([])
    cooperative: SharedResult | None = _if_any()
    no_winner: GameShare | None = _if_any()
    """The games that nobody won, where the players are rivals but can all lose."""
    won_by_all: GameShare | None = _if_any()
    """The games that everybody won, where the players are rivals but can all win."""
    joint_wins: int = _if_any(0)
    """Games that several rivals won, or all of them."""
    winning_margin: Spread | None = _if_any()
    """The winners' lead in points over their best rival, in the games that went to the scores. A tie counts as 0."""
    lowest_wins: bool = _if_any(False)
    payoffs: list[Spread | None] = _if_any([])
    payoffs_by_bot: list[BotPayoff] = _if_any([])
    searches: int | None = _if_any()
    by_view_alone: int | None = _if_any()
    cards: CardBalance | None = _if_any()

    @property
    def sides(self) -> list[Side]:
        if self.cooperative:
            return [Side("everybody" if self.players > 1 else "the player", 0)]
        teams = [Side(f"team {one.title}" if one.name else one.title.lower(), one.seats[0] - 1) for one in self.teams]
        return teams or [Side(f"seat {at + 1}", at) for at in range(self.players)]

    @property
    def telling_sides(self) -> list[Side]:
        """The sides, without the second of two if its wins follow from the first's."""
        return self.sides if len(self.sides) > 2 or self.unwon or self.joint_wins else self.sides[:1]

    def move_words(self, use: MoveUse, name: str) -> str:
        """`name`, and whose move it is if chance and the players each have one of that name."""
        is_shared = sum(one.name == use.name for one in self.move_use) > 1
        return f"{name} (by chance)" if is_shared and use.is_chance else name

    @property
    def unwon(self) -> int:
        """Games between rivals that nobody won."""
        return self.no_winner.games if self.no_winner else 0

    @property
    def even_games(self) -> int:
        """Games between rivals that came out the same for all."""
        return self.all_level + self.unwon + (self.won_by_all.games if self.won_by_all else 0)

    @property
    def is_contested(self) -> bool:
        """Whether one side did better than another in any game."""
        return len(self.sides) > 1 and self.even_games < self.finished

    @property
    def has_points(self) -> bool:
        """Whether the scores say more than who won."""
        by_seat = (*(line.by_seat for line in self.score_lines), self.totals)
        return len({value for spreads in by_seat for one in spreads if one for value, _ in one.histogram}) > 2

    @property
    def fair_share(self) -> float:
        """One side's fair share of the games."""
        if self.joint_wins:
            return sum(self.win_share[side.at] for side in self.sides) / len(self.sides)
        return (1 - self.unwon / (self.finished or 1)) / len(self.sides)


class FaultReport(BaseModel):
    """Takes the place of a report when the rules fault. Games count from 1."""

    format: Literal[1] = 1
    fault: str
    game: int
    seed: int
    record: Record


class Ranked(BaseModel):
    """A case in a ranking. `miss` is how far it is from what is wanted, with the ends of its range."""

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

"""A whole game in the IR. Every back end, and every proof, starts from this and nothing else."""

from dataclasses import dataclass
from functools import cached_property

from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.moves import MoveKind, kind_of
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.ir.results import ResultFormulas
from fuzznet_rules.ir.secrets import Secrets, seen_values
from fuzznet_rules.ir.statements import Body, Choose, along_longest_run, walk

PAUSE = 0
"""The cell that says where play is paused: `AT_REST`, or a pause's number. Arrays follow it, and then kept locals."""
AT_REST = 0
"""The value of the pause cell between turns, or when the game is over."""


@dataclass(frozen=True, eq=False)
class ScoreLine:
    name: str
    title: str
    points: tuple[Expr, ...]
    """The line's points, by seat."""


@dataclass(frozen=True)
class Measure:
    """A declared measure, for one of its `for each` values."""

    name: str
    title: str
    value: Expr
    sort: Sort
    keys: tuple[tuple[str, str], ...] = ()
    """The name and the notation of each of the measure's `for each` values."""

    @property
    def is_amount(self) -> bool:
        """Whether the measure has a mean and a peak. A flag counts as 0 or 1."""
        return self.sort.family in ("number", "flag")


@dataclass(frozen=True)
class Seating:
    """The order of play, where it isn't simply round the table from seat 1. Each array is there if a rule needs it."""

    had_turn: Array
    """By seat: whether it has had a turn in this round. A missed turn counts."""
    round_over: Array
    """Whether the round is over. It is used only while play is handed over."""
    first: Array | None
    eliminated: Array | None
    skipped: Array | None
    reversed: Array | None


@dataclass(frozen=True)
class Ending:
    name: str
    title: str
    condition: Expr
    """What triggers the ending, at the end of a turn by the seat in `to_move`."""


@dataclass(frozen=True)
class Team:
    name: str
    title: str
    seats: tuple[int, ...]


@dataclass(frozen=True)
class Contest:
    """Who plays against whom, and for what."""

    compared: tuple[Expr, ...]
    """By seat: its total, with those of its partners."""
    lowest_wins: bool = False
    teams: tuple[Team, ...] = ()
    is_cooperative: bool = False
    """Whether the players always win or lose together."""
    payoffs: tuple[Expr, ...] = ()
    """The payoffs by seat, if the rules state them."""

    @property
    def sides(self) -> list[tuple[int, ...]]:
        """The seats of each team, of each player who is in none, or of everybody in a co-operative game."""
        return list(dict.fromkeys(self.side_of(seat) for seat in range(1, len(self.compared) + 1)))

    def side_of(self, seat: int) -> tuple[int, ...]:
        """The seat and its partners."""
        if self.is_cooperative:
            return tuple(range(1, len(self.compared) + 1))
        return next((team.seats for team in self.teams if seat in team.seats), (seat,))


@dataclass(frozen=True, eq=False)
class Program:
    """A game that runs `setup` once, rests, then runs `turn` and rests until `over` is set. Each turn has a move."""

    players: int
    arrays: tuple[Array, ...]
    setup: Body
    turn: Body
    move_kinds: tuple[MoveKind, ...]
    to_move: Array
    """The seat whose turn it is, or is about to be."""
    over: Array
    ending: Array
    """0, or the number from 1 of the entry in `endings` that was triggered."""
    endings: tuple[Ending, ...]
    score_lines: tuple[ScoreLine, ...]
    totals: tuple[Expr, ...]
    """The total scores, by seat."""
    result: ResultFormulas
    contest: Contest
    tie_breaks: tuple[ScoreLine, ...]
    """The tie-break lines, with each seat's points added to its partners'."""
    measures: tuple[Measure, ...]
    strategies: tuple[str, ...]
    first_round: Array | None = None
    """Whether this is the first round. Only a game that asks about it keeps track of it."""
    mover: Array | None = None
    """The seat whose turn began last, or 0 until one has. It is kept only for claims and odds."""
    round_ended: Array | None = None
    """Whether the last turn ended a round. It is kept for `verify`, where rounds matter and the order can change."""
    went_again: Array | None = None
    """Whether the last turn handed play to its own player. It is kept only for odds."""
    piles: tuple[Pile, ...] = ()
    secrets: Secrets | None = None
    seating: Seating | None = None

    @property
    def initial(self) -> list[int]:
        """The pause cell and the arrays, before set-up."""
        return [AT_REST, *(value for array in self.arrays for value in array.initial)]

    @property
    def leaders(self) -> tuple[Expr, ...]:
        return self.result.leaders

    @property
    def deciding_line(self) -> Expr:
        return self.result.deciding_line

    def _kinds_offered(self, *, to_chance: bool) -> frozenset[MoveKind]:
        choices = (one for one in walk(self.setup + self.turn) if isinstance(one, Choose))
        return frozenset(option.kind for one in choices if (one.actor.high == 0) == to_chance for option in one.options)

    @cached_property
    def chance_kinds(self) -> frozenset[MoveKind]:
        return self._kinds_offered(to_chance=True)

    @cached_property
    def player_kinds(self) -> frozenset[MoveKind]:
        """The kinds of move that players make, which may be chance's too. One that is never offered is the players'."""
        return self._kinds_offered(to_chance=False) | (frozenset(self.move_kinds) - self.chance_kinds)

    @cached_property
    def longest_turn(self) -> int:
        """The most moves that a turn can take. Set-up counts as a turn."""
        return max(
            1, *(along_longest_run(body, lambda one: isinstance(one, Choose)) for body in (self.setup, self.turn))
        )

    def is_blind(self, kind: MoveKind) -> bool:
        """Whether a secret may decide where in the rules this kind of move is offered."""
        return self.secrets is not None and kind.name in self.secrets.blind_moves

    def seen_values(self, seat: int) -> list[Expr]:
        return seen_values(self.arrays, seat)

    def notation(self, move: int) -> str:
        return kind_of(self.move_kinds, move).notation(move)

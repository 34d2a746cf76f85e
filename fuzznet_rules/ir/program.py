"""A whole game in the IR. Every back end, and every proof, starts from this and nothing else."""

from dataclasses import dataclass
from functools import cached_property

from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.moves import MoveKind, kind_of
from fuzznet_rules.ir.statements import Body, Choose, most_moves, walk

PAUSE = 0
"""The cell that says where play is paused: `AT_REST`, or a pause's number. Arrays follow it, and then kept locals."""
AT_REST = 0
"""Between turns, or over."""


@dataclass(frozen=True, eq=False)
class ScoreLine:
    name: str
    title: str
    points: tuple[Expr, ...]
    """By seat."""


@dataclass(frozen=True)
class Measure:
    """One for each of its `for each` values."""

    name: str
    title: str
    value: Expr
    sort: Sort
    keys: tuple[tuple[str, str], ...] = ()
    """The name and the notation of each of those values."""

    @property
    def is_amount(self) -> bool:
        """Whether it has a mean and a peak. A flag counts as 0 or 1."""
        return self.sort.family in ("number", "flag")


@dataclass(frozen=True)
class Ending:
    name: str
    title: str
    condition: Expr
    """What triggers it, at the end of a turn by the seat in `to_move`."""


@dataclass(frozen=True, eq=False)
class Program:
    """A game runs `setup` once, rests, and then runs `turn` and rests until `over` is set. Each turn has a move."""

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
    """By seat."""
    leaders: tuple[Expr, ...]
    """By seat: whether it would win, alone or not, if the game ended now."""
    tie_breaks: tuple[str, ...]
    deciding_line: Expr
    """0, or the number from 1 of the entry in `tie_breaks` that would decide the game if it ended now."""
    measures: tuple[Measure, ...]
    strategies: tuple[str, ...]
    first_round: Array | None = None
    """Only a game that asks about the first round keeps track of it."""
    mover: Array | None = None
    """The seat whose turn began last, or 0 until one has. It is kept only for claims and odds."""
    round_ended: Array | None = None
    """Whether the last turn ended a round. It is kept for `verify`, where rounds matter and the order can change."""
    went_again: Array | None = None
    """Whether the last turn handed play to its own player. It is kept only for odds."""

    @property
    def initial(self) -> list[int]:
        """The pause cell and the arrays, before set-up."""
        return [AT_REST, *(value for array in self.arrays for value in array.initial)]

    @cached_property
    def chance_kinds(self) -> frozenset[MoveKind]:
        choices = (one for one in walk(self.setup + self.turn) if isinstance(one, Choose) and one.actor.high == 0)
        return frozenset(option.kind for choice in choices for option in choice.options)

    @property
    def longest_turn(self) -> int:
        """In moves. Set-up counts as a turn."""
        return max(most_moves(self.setup), most_moves(self.turn), 1)

    def notation(self, move: int) -> str:
        return kind_of(self.move_kinds, move).notation(move)

"""What is kept from whom.

A seat's *view* of a position is the value of each of `seen_values`. Its *history* is its view at each choice and each
rest so far, with as much of each move as it saw. No cell in a view may say which statement wrote it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import Domain, Sort
from fuzznet_rules.ir.expressions import Array, Expr, Var
from fuzznet_rules.ir.piles import Pile

ONLOOKER = 0
"""In place of a seat: somebody who sees every secret."""


class Veil(IntEnum):
    """How much of a move is kept from a seat."""

    NOTHING = 0
    ARGUMENTS = 1
    ALL = 2


@dataclass(frozen=True)
class Showing:
    """Where the values that go by the same `words` are left, until the next move. The array's axes are the seat that is
    shown, the place in its list, and an entry, which is 0 throughout if there is none. Otherwise it holds a value less
    `low`, plus 1; or 1, and then the copies of each of `members`."""

    array: Array
    words: str
    sort: Sort
    low: int = 0
    members: Domain | None = None


@dataclass(frozen=True)
class Secrets:
    veil: Array
    """By seat, the `Veil` of the last move."""
    showings: tuple[Showing, ...]
    revealed: Array | None
    """By seat, until the next move: 1 more than the move that it chose at the same time as the others."""
    locals: frozenset[Var]
    """The locals whose values some seat may not know."""
    totals_seen: tuple[tuple[Expr, ...], ...]
    """By seat: whether it can work out each seat's total."""
    blind_moves: frozenset[str]
    """Moves that may be offered under a condition that the player can't see, so that the pause is itself a secret."""


def sees(array: Array, seat: int, index: int) -> bool:
    if seat == ONLOOKER or array.seen_by in ("all", "nobody"):
        return seat == ONLOOKER or array.seen_by == "all"
    return (index * len(array.axes[0]) // array.size == seat - 1) == (array.seen_by == "owner")


def sees_row(pile: Pile, seat: int, row: int) -> bool:
    return sees(pile.loose, seat, row * len(pile.cards))


def sees_size(pile: Pile, seat: int, row: int) -> bool:
    return sees(pile.held, seat, row)


def seen_cells(arrays: Sequence[Array], seat: int) -> list[tuple[Array, int]]:
    return [(one, index) for one in arrays if one.is_in_play for index in range(one.size) if sees(one, seat, index)]


def seen_values(arrays: Sequence[Array], seat: int) -> list[Expr]:
    return [build.load(array, build.const(index)) for array, index in seen_cells(arrays, seat)]

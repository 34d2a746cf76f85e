"""Piles of cards. A pile counts the copies of each card, and keeps an order only for those that lie on top."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from typing import TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.expressions import Array, Expr, Var

FEW_LEVELS = 64
"""An order that is kept deeper than this is counted through in a loop."""
ALL_CARDS_KEPT = "every_card_is_in_one_place", "No card is ever lost, or held twice"
"""The name and the title of the obligation that `all_kept` states."""


@dataclass(frozen=True, eq=False)
class Pile:
    """One declared pile, with a *row* for each player and key. `loose` counts the cards that lie in no particular
    order. `order` holds those above them from the top down, each as its place in `cards` from 1, and then zeros.

    Cards pass only between piles of the same `family`."""

    loose: Array
    order: Array | None
    held: Array
    """The size of each row."""
    family: int
    face: Array | None = None
    """For a pile whose top is face up: a copy of the first entry of each row's order. It is no part of `arrays`."""

    @property
    def arrays(self) -> list[Array]:
        return [one for one in (self.loose, self.order, self.held) if one]

    @property
    def cards(self) -> Domain:
        return self.loose.axes[-1]

    @property
    def rows(self) -> int:
        return self.loose.size // len(self.cards)

    @property
    def depth(self) -> int:
        return len(self.order.axes[-1]) if self.order else 0

    def loose_index(self, row: Expr, place: Expr) -> Expr:
        return build.total((build.scale(row, len(self.cards)), place))

    def order_index(self, row: Expr, level: Expr) -> Expr:
        return build.total((build.scale(row, self.depth), level))

    def lying_at(self, row: Expr, level: Expr) -> Expr:
        """The entry of the order at that level, from 0."""
        assert self.order
        return build.load(self.order, self.order_index(row, level))

    def loose_copies(self, row: Expr, place: Expr) -> Expr:
        return build.load(self.loose, self.loose_index(row, place))

    def ordered(self, row: Expr) -> list[Expr]:
        return [self.lying_at(row, build.const(level)) for level in range(self.depth)]

    @cached_property
    def _level(self) -> Var:
        return build.variable("level", 0, self.depth - 1)

    def copies(self, row: Expr, place: Expr) -> Expr:
        if self.depth > FEW_LEVELS:
            level = self._level
            above = build.fold("sum", level, build.equal(self.lying_at(row, level), build.shift(place, 1)))
            return build.total((self.loose_copies(row, place), above))
        each = (build.equal(card, build.shift(place, 1)) for card in self.ordered(row))
        return build.total((self.loose_copies(row, place), *each))

    def size(self, row: Expr) -> Expr:
        return build.load(self.held, row)

    def members(self, row: Expr) -> list[Expr]:
        """The counts that add up to the row's size."""
        loose = (self.loose_copies(row, build.const(place)) for place in range(len(self.cards)))
        return [*loose, *(build.less(build.FALSE, card) for card in self.ordered(row))]

    def counted(self, row: Expr) -> Expr:
        return build.total(self.members(row))

    def is_sized(self, row: Expr) -> Expr:
        """Whether the row's size is the number of its cards."""
        return build.equal(build.subtract(self.counted(row), self.size(row)), build.FALSE)

    def has_no_gap(self, row: Expr) -> Expr:
        filled = [build.less(build.FALSE, card) for card in self.ordered(row)]
        return build.every(map(build.implies, filled[1:], filled))

    @cached_property
    def sizes(self) -> tuple[Expr, ...]:
        return tuple(self.size(build.const(row)) for row in range(self.rows))

    def contents(self, cells: Sequence[int], row: int) -> tuple[list[int], list[int]]:
        """The cards on top, from the top down, and then the others."""
        values, start = self.cards.values, self.loose.base + row * len(self.cards)
        first = self.order.base + row * self.depth if self.order else 0
        above = [values[card - 1] for card in cells[first : first + self.depth] if card]
        return above, [value for place, value in enumerate(values) for _ in range(cells[start + place])]


TableRow: TypeAlias = tuple[Pile, Expr]
Counted: TypeAlias = tuple[int, int | None]
"""A family, and one of its cards or None for them all."""


def rows_of(piles: Sequence[Pile]) -> list[TableRow]:
    return [(pile, build.const(row)) for pile in piles for row in range(pile.rows)]


def counts(rows: Sequence[TableRow]) -> dict[Counted, Expr]:
    """How many of each card there are in these rows. The counts of all cards are added up from the sizes."""
    found: dict[Counted, list[Expr]] = {}
    for pile, row in rows:
        for place, card in enumerate(pile.cards.values):
            found.setdefault((pile.family, card), []).append(pile.copies(row, build.const(place)))
        found.setdefault((pile.family, None), []).append(pile.size(row))
    return {what: build.total(parts) for what, parts in found.items()}


def starting_counts(piles: Sequence[Pile]) -> Counter[Counted]:
    found = Counter[Counted]()
    for pile in piles:
        for card, copies in zip(cycle(pile.cards.values), pile.loose.initial):
            found.update({(pile.family, card): copies, (pile.family, None): copies})
    return found


def kept_counts(piles: Sequence[Pile]) -> list[Expr]:
    """Formulas which say that each family has just the cards that it started with."""
    started = starting_counts(piles)
    return [build.equal(count, build.const(started[what])) for what, count in counts(rows_of(piles)).items()]


def all_kept(piles: Sequence[Pile]) -> Expr:
    each = (one for pile, row in rows_of(piles) for one in (pile.has_no_gap(row), pile.is_sized(row)))
    return build.every((*kept_counts(piles), *each))

"""Piles of cards. A pile counts the copies of each card, and keeps an order only for those that lie on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.expressions import Array, Expr

ALL_CARDS_KEPT = "every_card_is_in_one_place", "No card is ever lost, or held twice"
"""The name and the title of the obligation that `all_kept` states."""


@dataclass(frozen=True, eq=False)
class Pile:
    """One declaration, with a *row* for each player and key. `loose` counts the cards that lie in no particular order.
    `order` holds those above them from the top down, each as its place in `cards` from 1, and then zeros.

    Cards pass only between piles of the same `family`."""

    loose: Array
    order: Array | None
    family: int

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

    def order_index(self, row: Expr, level: int) -> Expr:
        return build.shift(build.scale(row, self.depth), level)

    def loose_copies(self, row: Expr, place: Expr) -> Expr:
        return build.load(self.loose, self.loose_index(row, place))

    def ordered(self, row: Expr) -> list[Expr]:
        order = self.order
        return [build.load(order, self.order_index(row, level)) for level in range(self.depth)] if order else []

    def copies(self, row: Expr, place: Expr) -> Expr:
        above = (build.equal(card, build.shift(place, 1)) for card in self.ordered(row))
        return build.total((self.loose_copies(row, place), *above))

    def size(self, row: Expr) -> Expr:
        loose = (self.loose_copies(row, build.const(place)) for place in range(len(self.cards)))
        return build.total((*loose, *(build.less(build.FALSE, card) for card in self.ordered(row))))

    @cached_property
    def sizes(self) -> tuple[Expr, ...]:
        return tuple(self.size(build.const(row)) for row in range(self.rows))

    def contents(self, cells: Sequence[int], row: int) -> tuple[list[int], list[int]]:
        """The cards on top, from the top down, and then the others."""
        values, start = self.cards.values, self.loose.base + row * len(self.cards)
        first = self.order.base + row * self.depth if self.order else 0
        above = [values[card - 1] for card in cells[first : first + self.depth] if card]
        return above, [value for place, value in enumerate(values) for _ in range(cells[start + place])]


def all_kept(piles: Sequence[Pile]) -> Expr:
    """That each family has just the cards that it started with, and that no order has a gap in it."""
    found: dict[tuple[int, int], list[Expr]] = {}
    gapless: list[Expr] = []
    for pile, row in ((one, at) for one in piles for at in range(one.rows)):
        for place, card in enumerate(pile.cards.values):
            started = build.const(-pile.loose.initial[row * len(pile.cards) + place])
            found.setdefault((pile.family, card), []).extend(
                (pile.copies(build.const(row), build.const(place)), started)
            )
        filled = [build.less(build.FALSE, card) for card in pile.ordered(build.const(row))]
        gapless += map(build.implies, filled[1:], filled)
    return build.every((*(build.equal(build.total(parts), build.FALSE) for parts in found.values()), *gapless))

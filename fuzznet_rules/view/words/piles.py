"""A pile in a player's words: its cards if the seat can look through it, and otherwise how many there are."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.ir.secrets import sees_row, sees_size
from fuzznet_rules.language.phrases import counted, listed
from fuzznet_rules.view.stencils import HELD, PLACE, Stencil, Stencils, among, joined, when
from fuzznet_rules.view.words.state import StateWords


class PileWords(StateWords):
    def __init__(self, pile: Pile, labels: Sequence[str] | None, seat: int) -> None:
        super().__init__(pile.loose, labels, seat)
        self.pile = pile

    @cached_property
    def members(self) -> list[str]:
        return [self.pile.cards.sort.spoken(card) for card in self.pile.cards.values]

    def is_changed(self, before: Sequence[int], after: Sequence[int]) -> bool:
        return any(before[one.cells] != after[one.cells] for one in (self.array, self.pile.order) if one)

    def _cards(self, cards: Iterable[int]) -> str:
        sort = self.pile.cards.sort
        named = ((sort.spoken(card), copies) for card, copies in Counter(cards).items())
        return listed(f"{name} \u00d7{copies}" if copies > 1 else name for name, copies in named)

    def _held(self, cells: Sequence[int], row: int) -> Counter[int]:
        above, loose = self.pile.contents(cells, row)
        return Counter(sorted(above + loose))

    def has_gained(self, before: Sequence[int], after: Sequence[int]) -> bool:
        seen = (row for row in range(len(self.labels)) if sees_row(self.pile, self.seat, row))
        return any(self._held(after, row) - self._held(before, row) for row in seen)

    def changes(self, before: Sequence[int], after: Sequence[int]) -> Iterator[str]:
        for row, label in enumerate(self.labels):
            old, new = self._held(before, row), self._held(after, row)
            if sees_row(self.pile, self.seat, row):
                moved = ((new - old, "added"), (old - new, "removed"))
                yield from (f"{label}: {self._cards(cards.elements())} {how}" for cards, how in moved if cards)
            elif old.total() != new.total() and sees_size(self.pile, self.seat, row):
                yield f"{label}: {counted(new.total(), 'card')} (was {old.total()})"

    def in_order(self, row: int, each: Stencil) -> Stencil:
        """`each` for the cards on top, from the top down. What is `HELD` is the card's place, from 1."""
        order, depth = self.pile.order, self.pile.depth
        return ["each", order.base + row * depth, depth, each] if order else None

    def loose(self, row: int, each: Stencil) -> Stencil:
        """`each` for the other cards. What is `HELD` is how many copies there are."""
        return ["each", self.array.base + row * len(self.members), len(self.members), each]

    def size(self, row: int, stencils: Stencils) -> Stencil:
        is_seen = among(sees_size(self.pile, seat, row) for seat in stencils.watchers)
        return when(is_seen, ["cell", self.pile.held.base + row])

    def holding(self, at: int, stencils: Stencils) -> Stencil:
        above = self.in_order(at, stencils.entry(["", *self.members], HELD)) if self.pile.order else None
        copies = when(["is", HELD, 1], None, joined(" \u00d7", HELD))
        loose = self.loose(at, joined(stencils.entry(self.members, PLACE), copies))
        cards = [
            "join",
            "; ",
            when(above, joined("on top, ", ["join", ", then ", above])),
            when(loose, ["listed", loose]),
        ]
        size = self.size(at, stencils)
        return when(size, when(self.seers(at, stencils), cards, ["counted", size, "card"]))

"""Moves as numbers, and their notation. A move's number means the same in every position of a program."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb, prod

from fuzznet_rules.ir.domains import Domain


@dataclass(frozen=True)
class Slot:
    """One argument of a move: a value of `domain`, or a subset of it as a bit mask over its places.

    A subset with `picks` has up to that many members, which may repeat, and is numbered among all such. Each pick is a
    place from 1, or 0 for none, and none is higher than the one before. No more than `most_legal` are ever on offer.
    """

    domain: Domain
    subset: bool
    picks: int = 0
    most_legal: int = 0

    @property
    def radix(self) -> int:
        if self.picks:
            return comb(len(self.domain) + self.picks, self.picks)
        return 1 << len(self.domain) if self.subset else len(self.domain)

    @cached_property
    def worths(self) -> tuple[tuple[int, ...], ...]:
        """What each value of each pick adds to the digit."""
        values = range(len(self.domain) + 1)
        return tuple(tuple(comb(pick + left - 1, left) for pick in values) for left in range(self.picks, 0, -1))

    def picked(self, digit: int) -> list[int]:
        found = []
        for worth in self.worths:
            found.append(pick := bisect_right(worth, digit) - 1)
            digit -= worth[pick]
        return found

    def places(self, digit: int) -> list[int]:
        """The places in the domain of the digit's value, or of its members, in ascending order."""
        if self.picks:
            return [pick - 1 for pick in reversed(self.picked(digit)) if pick]
        return [place for place in range(len(self.domain)) if digit >> place & 1] if self.subset else [digit]

    def digit(self, places: Sequence[int]) -> int | None:
        """The digit that stands for `places`, or None if there are too many of them."""
        if self.picks:
            pairs = zip(self.worths, sorted(places, reverse=True), strict=False)
            return sum(worth[place + 1] for worth, place in pairs) if len(places) <= self.picks else None
        if len(set(places)) < len(places):
            return None
        return sum(1 << place for place in places) if self.subset else places[0]

    def value(self, digit: int) -> int:
        return digit if self.subset else self.domain.values[digit]

    def notation(self, digit: int) -> str:
        words = ",".join(self.domain.sort.notation(self.domain.values[place]) for place in self.places(digit))
        return f"{{{words}}}" if self.subset else words


@dataclass(frozen=True)
class MoveKind:
    """The moves `base` up to `base + count`: one name, with its arguments as digits, the last changing fastest."""

    name: str
    slots: tuple[Slot, ...]
    base: int

    @cached_property
    def count(self) -> int:
        return prod(slot.radix for slot in self.slots)

    @property
    def most_legal(self) -> int:
        return prod(slot.most_legal or slot.radix for slot in self.slots)

    @cached_property
    def strides(self) -> tuple[int, ...]:
        return tuple(prod(slot.radix for slot in self.slots[at + 1 :]) for at in range(len(self.slots)))

    def has(self, move: int) -> bool:
        return 0 <= move - self.base < self.count

    def digits(self, move: int) -> list[int]:
        offset = move - self.base
        return [offset // stride % slot.radix for slot, stride in zip(self.slots, self.strides, strict=True)]

    def number(self, digits: Sequence[int]) -> int:
        return self.base + sum(digit * stride for digit, stride in zip(digits, self.strides, strict=True))

    def notation(self, move: int) -> str:
        return " ".join([self.name, *map(Slot.notation, self.slots, self.digits(move))])


def kind_of(kinds: Sequence[MoveKind], move: int) -> MoveKind:
    return kinds[bisect_right(kinds, move, key=lambda kind: kind.base) - 1]

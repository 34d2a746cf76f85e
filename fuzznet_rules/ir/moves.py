"""Moves as numbers, and their notation. A move's number means the same in every position of a program."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

from fuzznet_rules.ir.domains import Domain


@dataclass(frozen=True)
class Slot:
    """One argument of a move: a value of `domain`, or a subset of it as a bit mask over its places."""

    domain: Domain
    subset: bool

    @property
    def radix(self) -> int:
        return 1 << len(self.domain) if self.subset else len(self.domain)

    def value(self, digit: int) -> int:
        return digit if self.subset else self.domain.values[digit]

    def notation(self, digit: int) -> str:
        write, values = self.domain.sort.notation, self.domain.values
        if not self.subset:
            return write(values[digit])
        return "{" + ",".join(write(value) for place, value in enumerate(values) if digit >> place & 1) + "}"


@dataclass(frozen=True)
class MoveKind:
    """The moves `base` up to `base + count`: one name, with its arguments as digits, the last changing fastest."""

    name: str
    slots: tuple[Slot, ...]
    base: int

    @cached_property
    def count(self) -> int:
        return prod(slot.radix for slot in self.slots)

    @cached_property
    def strides(self) -> tuple[int, ...]:
        return tuple(prod(slot.radix for slot in self.slots[at + 1 :]) for at in range(len(self.slots)))

    def digits(self, move: int) -> list[int]:
        offset = move - self.base
        return [offset // stride % slot.radix for slot, stride in zip(self.slots, self.strides, strict=True)]

    def number(self, digits: Sequence[int]) -> int:
        return self.base + sum(digit * stride for digit, stride in zip(digits, self.strides, strict=True))

    def notation(self, move: int) -> str:
        return " ".join([self.name, *map(Slot.notation, self.slots, self.digits(move))])


def kind_of(kinds: Sequence[MoveKind], move: int) -> MoveKind:
    return kinds[bisect_right(kinds, move, key=lambda kind: kind.base) - 1]

"""What the integers of the IR stand for, and how they are written for people."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod
from typing import Literal

from fuzznet_rules.language.phrases import spoken

NOBODY = 0
"""The value of `none`, and the seat of chance. Names, rows and seats count from 1."""


@dataclass(frozen=True, eq=False)
class Sort:
    """A family of values. For names and rows, `names[value]` is the value in move notation. One that comes from a table
    also has one of `labels`, which is as it was typed there, and may have one of `codes`."""

    family: Literal["flag", "number", "player", "name", "row", "none"]
    names: Sequence[str] = field(default=(), repr=False)
    labels: Mapping[int, str] = field(default_factory=dict, repr=False, kw_only=True)
    codes: Mapping[int, str] = field(default_factory=dict, repr=False, kw_only=True)

    def notation(self, value: int) -> str:
        if self.family == "flag":
            return "true" if value else "false"
        if self.family == "number":
            return f"{value:d}"  # Generated Python may leave a bool for 0 or 1.
        if value == NOBODY:
            return "none"
        return f"{value:d}" if self.family == "player" else self.names[value]

    def words(self, value: int) -> str:
        if value in self.labels:
            return self.labels[value]
        return f"seat {value:d}" if self.family == "player" and value else self.notation(value)

    def spoken(self, value: int) -> str:
        """The value in words for players."""
        if self.family == "flag":
            return "yes" if value else "no"
        return self.labels[value] if value in self.labels else spoken(self.words(value))


FLAG = Sort("flag")
NUMBER = Sort("number")
PLAYER = Sort("player")
NONE = Sort("none")


@dataclass(frozen=True)
class Domain:
    """Finitely many values of one sort, ascending. `values` is a `range` whenever they have no gaps."""

    sort: Sort
    values: Sequence[int]

    @staticmethod
    def of(sort: Sort, values: Sequence[int]) -> "Domain":
        if isinstance(values, range):
            return Domain(sort, values)
        ordered = tuple(sorted(set(values)))
        if ordered and ordered[-1] - ordered[0] + 1 == len(ordered):
            return Domain(sort, range(ordered[0], ordered[-1] + 1))
        return Domain(sort, ordered)

    @property
    def low(self) -> int:
        return self.values[0] if self.values else 0

    @property
    def high(self) -> int:
        return self.values[-1] if self.values else 0

    @property
    def gapless(self) -> bool:
        return isinstance(self.values, range)

    @cached_property
    def places(self) -> tuple[int, ...]:
        """For each value from `low` to `high`, its place in `values`, or -1 in a gap."""
        found = {value: place for place, value in enumerate(self.values)}
        return tuple(found.get(value, -1) for value in range(self.low, self.high + 1))

    def find(self, value: int) -> int:
        """The place of `value`, or -1."""
        values = self.values
        at = value - values.start if isinstance(values, range) else bisect_left(values, value)
        return at if 0 <= at < len(values) and values[at] == value else -1

    def __len__(self) -> int:
        return len(self.values)


class AnyNumber(Domain):
    """The type `number`, whose ends are only the engine's limit."""


@dataclass(frozen=True, eq=False)
class RowSort(Sort):
    """A sort whose row `n` is `rows[n - 1]`. Parts are found by `fields`, or for an ordering by the places of
    `keys`."""

    name: str = ""
    parts: tuple[Sort, ...] = ()
    rows: tuple[tuple[int, ...], ...] = field(default=(), repr=False)
    fields: tuple[str, ...] = ()
    keys: Domain | None = None

    @cached_property
    def columns(self) -> list[tuple[int, ...]]:
        return [tuple(row[at] for row in self.rows) for at in range(len(self.parts))]

    @cached_property
    def numbers(self) -> dict[tuple[int, ...], int]:
        return {row: number for number, row in enumerate(self.rows, 1)}

    @cached_property
    def spans(self) -> list[Domain]:
        """For each part, every value from its lowest to its highest."""
        return [Domain(sort, range(min(one), max(one) + 1)) for sort, one in zip(self.parts, self.columns, strict=True)]

    @cached_property
    def by_parts(self) -> tuple[int, ...]:
        """The row's number, or 0, for each combination of the `spans`. It is empty if nearly all would be 0."""
        if prod(map(len, self.spans)) > 64 * len(self.rows) + 1024:
            return ()
        return tuple(self.numbers.get(row, 0) for row in product(*(span.values for span in self.spans)))

    @cached_property
    def all_parts(self) -> Domain:
        return Domain.of(self.parts[0], [part for row in self.rows for part in row])

    @cached_property
    def everything(self) -> Domain:
        return Domain(self, range(1, len(self.rows) + 1))


FLAGS = Domain(FLAG, range(2))
PILES = Domain(Sort("name", ("none", "in the draw pile", "face up", "discarded", "retired")), range(1, 5))
"""Where a card of a deck lies."""

"""A piece of state in a player's words: what it holds, and how it has changed."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from fuzznet_rules.ir.domains import FLAG, NOBODY, NUMBER, PILES, PLAYER
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.secrets import ONLOOKER, sees
from fuzznet_rules.language.phrases import listed, spoken
from fuzznet_rules.view.stencils import HELD, PLACE, Filling, Stencil, Stencils, among, joined, when

FEW_VALUES = 16
"""The most values that are all told. Of more, those that are still as they started go without saying."""


class StateWords:
    """An array in words. Each of `labels` stands for one cell, or with `members`, for a run with a cell for each."""

    def __init__(self, array: Array, labels: Sequence[str] | None, seat: int = ONLOOKER) -> None:
        """`labels` are the rules' own wording, if they have any."""
        self.array, self._own, self.seat = array, labels, seat

    @cached_property
    def labels(self) -> list[str]:
        if self._own is not None:
            return list(self._own)
        array, labels = self.array, []
        axes = array.axes if array.shape == "values" else array.axes[:-1]
        for keys in product(*(axis.values for axis in axes)):
            words = [axis.sort.spoken(key) for axis, key in zip(axes, keys, strict=True)]
            owner = f"{words.pop(0)}'s " if words and axes[0].sort is PLAYER else ""
            labels.append(owner + spoken(array.name) + (f" for {', '.join(words)}" if words else ""))
        return labels

    @cached_property
    def members(self) -> list[str]:
        array = self.array
        if array.shape == "values" or (self._own is not None and len(self._own) in (0, array.size)):
            return []
        return [array.axes[-1].sort.spoken(key) for key in array.axes[-1].values]

    @cached_property
    def is_long(self) -> bool:
        """Whether values that are still as they started go without saying. That comes sooner with several keys."""
        return len(self.labels) > (FEW_VALUES // 2 if self.array.axes[1:] else FEW_VALUES)

    def _runs(self, cells: Sequence[int]) -> Iterator[Sequence[int]]:
        width, base = len(self.members) or 1, self.array.base
        return (cells[base + at * width : base + (at + 1) * width] for at in range(len(self.labels)))

    def is_seen(self, at: int) -> bool:
        """Whether the seat sees what that label stands for."""
        return sees(self.array, self.seat, at * (len(self.members) or 1))

    def is_changed(self, before: Sequence[int], after: Sequence[int]) -> bool:
        return before[self.array.cells] != after[self.array.cells]

    def changes(self, before: Sequence[int], after: Sequence[int]) -> Iterator[str]:
        sort, runs = self.array.domain.sort, zip(self.labels, self._runs(before), self._runs(after), strict=True)
        for label, old, new in (run for at, run in enumerate(runs) if self.is_seen(at)):
            if old != new and not self.members:
                obvious = sort is FLAG or (old[0] == NOBODY and sort is not NUMBER)
                was = "" if obvious else f" (was {sort.spoken(old[0])})"
                yield f"{label}: {sort.spoken(new[0])}{was}"
            elif old != new:
                for value in reversed(self.array.domain.values):
                    if moved := [name for name, a, b in zip(self.members, old, new, strict=True) if a != b == value]:
                        how = sort.words(value) if self.array.shape == "deck" else "added" if value else "removed"
                        yield f"{label}: {listed(moved)} {how}"

    def seers(self, at: int, stencils: Stencils) -> Stencil:
        """Whether the watcher sees what that label stands for."""
        return among(sees(self.array, seat, at * (len(self.members) or 1)) for seat in stencils.watchers)

    def holding(self, at: int, stencils: Stencils) -> Stencil:
        """What a label holds, as far as the watcher sees. What is empty, `none` or false goes without saying."""
        array, width = self.array, len(self.members) or 1
        sort, first = array.domain.sort, array.base + at * width

        def lying(value: int, each: Stencil = None) -> Stencil:
            return ["each", first, width, when(["is", HELD, value], each or stencils.entry(self.members, PLACE))]

        if array.shape == "deck":
            draw_pile, face_up, *others = PILES.values
            rest = (when(lying(one), joined("; ", ["listed", lying(one)], f" {sort.words(one)}")) for one in others)
            words = joined(["listed", lying(face_up)], " face up; ", ["sum", lying(draw_pile, 1)], " to draw", *rest)
        elif self.members:
            words = when(lying(1), ["listed", lying(1)])
        else:
            words, blank = stencils.words(sort, ["cell", first]), array.initial[at] if self.is_long else 0
            words = when(["is", ["cell", first], blank], None, words) if self.is_long or sort is not NUMBER else words
        return when(self.seers(at, stencils), words)

    def line(self, at: int, stencils: Stencils) -> Stencil:
        return when(holding := self.holding(at, stencils), joined(f"{self.labels[at]}: ", holding))

    def lines(self, cells: Sequence[int], players: int) -> list[str]:
        """A line for each label that the seat sees."""
        stencils = Stencils(players)
        stencil = ["all", *(self.line(at, stencils) for at in range(len(self.labels)))]
        return list(Filling(stencils, cells, self.seat)(stencil))

"""A piece of state in a player's words: what it holds, and how it has changed."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product

from fuzznet_rules.ir.domains import FLAG, NOBODY, NUMBER, PILES, PLAYER
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.secrets import ONLOOKER, sees
from fuzznet_rules.language.phrases import listed, spoken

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

    def lines(self, cells: Sequence[int]) -> Iterator[str]:
        """A line for each label that the seat sees. What is empty, `none` or false goes without saying."""
        sort, blank, is_long = self.array.domain.sort, self.array.initial, self.is_long
        for at, (label, run) in enumerate(zip(self.labels, self._runs(cells), strict=True)):
            if not self.is_seen(at):
                continue
            lying = {one: [name for name, value in zip(self.members, run, strict=False) if value == one] for one in run}
            if self.array.shape == "deck":
                draw_pile, face_up, *others = PILES.values
                rest = "".join(f"; {listed(lying[pile])} {sort.words(pile)}" for pile in others if pile in lying)
                to_draw = len(lying.get(draw_pile, ()))
                yield f"{label}: {listed(lying.get(face_up, ()))} face up; {to_draw} to draw{rest}"
            elif self.members and 1 in lying:
                yield f"{label}: {listed(lying[1])}"
            elif not self.members and (run[0] != blank[at] if is_long else run[0] or sort is NUMBER):
                yield f"{label}: {sort.spoken(run[0])}"

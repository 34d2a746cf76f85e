"""Guesses what each column of a designer's spreadsheet holds, so that `fuzznet init` can declare it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fuzznet_rules.language.files.tables.cells import FLAGS, NOTHING
from fuzznet_rules.language.files.tables.grid import key
from fuzznet_rules.language.files.tables.lists import items
from fuzznet_rules.language.files.tables.numbers import amount

_MOSTLY = 0.7
_MOST_MEMBERS = 16
_MEMBER = re.compile(r"[^\W\d_]{1,20}(?:[ '-][^\W\d_]{1,20})?")


@dataclass(frozen=True)
class Numbers:
    values: tuple[int, ...]

    @property
    def type(self) -> str:
        """A range with room for the numbers to change."""
        low, high = min(self.values), max(self.values)
        return f"{-_roomy(-low) if low < 0 else 0} to {_roomy(high)}"


@dataclass(frozen=True)
class Members:
    """`form` is the type, with `{}` for the name of the kind."""

    words: tuple[str, ...]
    form: str


Contents = Numbers | Members | str


def _roomy(number: int) -> int:
    return next(one for zeros in range(1, 17) for first in "125" if (one := int(first + "0" * zeros)) > number)


def numbers_in(cells: Sequence[str], point: str) -> Numbers | None:
    """The column's numbers, if most of its cells are numbers that have one unit or none."""
    filled = [cell for cell in cells if key(cell) not in NOTHING]
    read = [one for cell in filled if (one := amount(cell, point)) and len(one.unit.split()) <= 1]
    units = Counter(one.unit_key for one in read if one.unit)
    alike = [one.value for one in read if not one.unit or one.unit_key == units.most_common(1)[0][0]]
    return Numbers(tuple(alike)) if alike and len(alike) >= _MOSTLY * len(filled) and len(units) <= 1 else None


def _members_in(cells: Sequence[str]) -> Members | None:
    """The column's words, if it uses a few short ones again and again."""
    lists = [
        [*items(cell.replace(" - ", ","), lambda _: None, is_counted=True)]
        for cell in cells
        if key(cell) not in NOTHING
    ]
    used = [one.words for found in lists for one in found]
    words = tuple({key(word): word for word in reversed(used)}.values())[::-1]
    if not words or len(words) > min(_MOST_MEMBERS, 2 * len(used) // 3) or not all(map(_MEMBER.fullmatch, words)):
        return None
    if any(sum(one.copies for one in found) > len({key(one.words) for one in found}) for found in lists):
        return Members(words, "pile of {}")
    if any(len(found) > 1 for found in lists):
        return Members(words, "set of {}")
    return Members(words, "{}" if len(lists) == len(cells) else "{} or none")


def contents_of(cells: Sequence[str], point: str) -> Contents:
    keys = set(map(key, cells))
    if keys <= FLAGS.keys() and keys - {"", "-", "0", "1"}:
        return "flag"
    return numbers_in(cells, point) or _members_in(cells) or "text"

"""Reads a cell that lists several things, such as `Deed - Raid` or `2 clay, 1 reed`."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_STRONG = re.compile(r"[,;|\n]")
_JOINERS = r"\s*&\s*|\s+and\s+|(?<=\w)\s*\+\s*(?=\w)"
_DASHES = r"\s+-\s+|(?<=[^\W\d])-(?=[^\W\d])"
_COUNTED = re.compile(r"([0-9]{1,6})\s*(?:[x*]\s+|\*)?(?P<a>.+)|(?P<b>.+?)\s*(?:\s[x*]|[*:=(]|\s)\s*([0-9]{1,6})\)?")
_LONGEST = 2_000


class Item(NamedTuple):
    """One thing in a list. `meant` is None if the words stand for nothing that is known."""

    words: str
    meant: object | None
    copies: int = 1


def items(cell: str, meaning: Callable[[str], object | None], *, is_counted: bool) -> Iterator[Item]:
    """The items that a cell lists. Commas, semicolons and line breaks part the items. Spaces, `+`, `&` and `and` do so
    only between things that are known, and so does a dash where it can't be a minus."""
    parts = [part.strip() for part in _STRONG.split(cell)]
    if len(cell) > _LONGEST or meaning(cell) is not None:
        parts = [cell]
    at = 0
    while at < len(parts):
        joined = ", ".join(parts[at : at + 2])
        is_one = at + 1 < len(parts) and meaning(parts[at]) is None and _one(joined, meaning)
        part, at = (joined, at + 2) if is_one else (parts[at], at + 1)
        if part:
            yield from _several(part, meaning, is_counted) or [_unknown(part)]


def _unknown(part: str) -> Item:
    found = _COUNTED.fullmatch(part)
    return (
        Item(found["a"], None, int(found[1])) if found and found["a"] and found["a"][0].isalpha() else Item(part, None)
    )


def _one(words: str, meaning: Callable[[str], object | None]) -> Item | None:
    if (meant := meaning(words)) is not None:
        return Item(words, meant)
    if not (found := _COUNTED.fullmatch(words)):
        return None
    name = (found["a"] or found["b"]).strip()
    meanings = (meaning(one) for one in (name, name.removesuffix("s"), name.removesuffix("es")))
    meant = next((one for one in meanings if one is not None), None)
    return None if meant is None or isinstance(meant, int) else Item(name, meant, int(found[1] or found[4]))


def _several(part: str, meaning: Callable[[str], object | None], is_counted: bool) -> list[Item] | None:
    if whole := _one(part, meaning):
        return [whole]
    pieces = re.split(_JOINERS if is_counted else f"{_JOINERS}|{_DASHES}", part.removeprefix("and "))
    runs = [_spaced(piece.split(), meaning) for piece in pieces]
    found = [item for run in runs for item in run]
    return found if all(runs) and not any(isinstance(item.meant, int) for item in found if pieces[1:]) else None


def _spaced(words: list[str], meaning: Callable[[str], object | None]) -> list[Item]:
    """The items in `words`, or none unless every word is used. A count belongs to what follows, if the first does."""
    found, at = list[Item](), 0
    while at < len(words):
        ends = range(min(len(words), at + 8), at, -1)
        ends_well = (end for end in ends if not (words[0].isdecimal() and words[end - 1].isdecimal() and end > at + 1))
        item, at = next(((one, end) for end in ends_well if (one := _one(" ".join(words[at:end]), meaning))), (None, 0))
        if item is None:
            return []
        found.append(item)
    return found

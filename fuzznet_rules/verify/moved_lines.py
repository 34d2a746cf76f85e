"""Moves the files, lines and columns in a stored result to where the same rules are written now."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from fuzznet_rules.language.source import Source
from fuzznet_rules.verify.outlines import Outline, place_of

Place: TypeAlias = tuple[str, int, int | None]
"""A file, a line, and a column if one was told."""
Anchors: TypeAlias = dict[str, list[tuple[int, int]]]
"""For each place, every span that starts there, as the number of an outline and a number within it."""

_NAMED_BY_USERS = ("for", "settings")
_WORDED_BY_USERS = ("title", "example", "why", "moves", "other_moves")
_BARE_LINE = re.compile(r"\blines? \d")


class Unsure(Exception):
    """A place can't be followed for certain."""


def _pattern(paths: Sequence[str]) -> re.Pattern[str]:
    files = "|".join(map(re.escape, sorted(paths, key=len, reverse=True)))
    return re.compile(rf"({files})(?::(\d+)(?::(\d+))?)?")


def _written(place: Place) -> str:
    return ":".join(str(part) for part in place if part is not None)


def _with_places(data: Any, paths: Sequence[str], move: Callable[[Place], Place]) -> Any:
    """The data with each place moved, whether it is in the fields `file`, `line` and `column`, or in a sentence."""
    pattern = _pattern(paths)

    def in_words(found: re.Match[str]) -> str:
        if not found[2]:
            raise Unsure
        return _written(move((found[1], int(found[2]), int(found[3]) if found[3] else None)))

    def moved(value: Any, field: str) -> Any:
        if field in (*_NAMED_BY_USERS, *_WORDED_BY_USERS):
            return value
        if isinstance(value, str):
            if _BARE_LINE.search(value):
                raise Unsure
            return pattern.sub(in_words, value)
        if isinstance(value, list):
            return [moved(one, field) for one in value]
        if not isinstance(value, dict):
            return value
        place = {}
        if "file" in value:
            new = move((value["file"], value["line"], value.get("column")))
            place = dict(zip(("file", "line", "column"), new, strict=True))
        return {name: place[name] if name in place else moved(one, name) for name, one in value.items()}

    return moved(data, "")


def anchors_of(data: Any, sources: Sequence[Source], outlines: Sequence[Outline]) -> Anchors:
    """Ties each place in the data to the rules. Raises `Unsure` if one can't be, or if the rules' own words could be
    taken for a place."""
    paths, anchors = [source.path for source in sources], Anchors()
    if any(found[2] for source in sources for found in _pattern(paths).finditer(source.text)):
        raise Unsure

    def tie(place: Place) -> Place:
        if (name := _written(place)) not in anchors:
            anchors[name] = [
                (which, number)
                for which, outline in enumerate(outlines)
                for number in outline.lines.get(place[:2], ())
                if place[2] in (None, place_of(outline.spans[number])[2])
            ]
        if not anchors[name]:
            raise Unsure
        return place

    _with_places(data, paths, tie)
    return anchors


def relocated(data: Any, old_paths: Sequence[str], anchors: Anchors, outlines: Sequence[Outline]) -> Any:
    """The data with its places as they are now. Raises `Unsure` if what shared a line no longer does."""

    def follow(place: Place) -> Place:
        now = (place_of(outlines[which].spans[number]) for which, number in anchors[_written(place)])
        found, *others = {(file, line, place[2] and column) for file, line, column in now}
        if others:
            raise Unsure
        return found

    return _with_places(data, old_paths, follow)

"""Puts names, lists and numbers into English."""

import re
from collections.abc import Iterable, Sequence


def spoken(name: str) -> str:
    """`column_a` as `column A`."""
    return re.sub(r"(?<=\w)_([a-z])\b", lambda found: " " + found[1].upper(), name).replace("_", " ")


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Iterable[str], joiner: str = "and") -> str:
    *first, last = list(items) or ["nothing"]
    return f"{', '.join(first)} {joiner} {last}" if first else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def player_counts(counts: Sequence[int]) -> str:
    if len(counts) > 2 and counts[-1] - counts[0] + 1 == len(counts):
        return f"{counts[0]} to {counts[-1]} players"
    return listed([*map(str, counts[:-1]), counted(counts[-1], "player")], "or")

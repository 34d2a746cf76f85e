"""Puts names, lists and numbers into English."""

import re
import unicodedata
from collections.abc import Iterable, Sequence


def spoken(name: str) -> str:
    """The name as it is spoken: `column_a` as `column A`."""
    return re.sub(r"(?<=\w)_([a-z])\b", lambda found: " " + found[1].upper(), name).replace("_", " ")


def sentence_case(text: str) -> str:
    """The text with a capital first letter, although a word such as `eBay` stays as it is."""
    return text if re.match(r"\w[^\W\d_]*?[A-Z]", text) else text[:1].upper() + text[1:]


def sentence(words: str) -> str:
    words = sentence_case(words.strip())
    is_open = words and (words[-1] in ")_*%" or unicodedata.category(words[-1])[0] in "LNS")
    return f"{words}." if is_open else words


def hyphenated(title: str) -> str:
    """The title in small letters with hyphens, in any script: `Größe & Gewicht` as `größe-gewicht`."""
    letters = unicodedata.normalize("NFC", title).lower().replace("_", " ").replace("-", " ")
    kept = (one for one in letters if one.isspace() or unicodedata.category(one)[0] in "LMN")
    return "-".join("".join(kept).split())


def listed(items: Iterable[str], joiner: str = "and") -> str:
    *first, last = list(items) or ["nothing"]
    return f"{', '.join(first)} {joiner} {last}" if first else last


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def ordinal(number: int) -> str:
    endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def player_counts(counts: Sequence[int]) -> str:
    if len(counts) > 2 and counts[-1] - counts[0] + 1 == len(counts):
        return f"{counts[0]} to {counts[-1]} players"
    return listed([*map(str, counts[:-1]), counted(counts[-1], "player")], "or")

"""Fits words into a box. SVG doesn't wrap text, so lines are broken here, by the widths of Helvetica's letters."""

import unicodedata
from collections.abc import Iterator
from functools import cache

from markupsafe import Markup

from fuzznet_rules.language.characters import spelled_out
from fuzznet_rules.rulebook.drawing.elements import Spot, element

_FONTS = "Helvetica,Arial,'Liberation Sans',Roboto,'Libertinus Serif',sans-serif"
_WIDTHS = {
    " .,;:!|'ijlI/": 0.28,
    "ft": 0.31,
    "r()-[]*": 0.37,
    "cksvxyzJ": 0.53,
    "mM%": 0.86,
    "w": 0.75,
    "W@\u2014": 0.98,
}
_LEADING, _SMALLEST = 1.17, 1.0


@cache
def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if unicodedata.east_asian_width(letter) in "WF" or unicodedata.category(letter) == "So":
        return 1.05
    return next((width for letters, width in _WIDTHS.items() if letter in letters), 0.72 if letter.isupper() else 0.58)


def _width(words: str) -> float:
    return sum(map(_letter_width, words))


def _pieces(word: str, room: float) -> Iterator[str]:
    while len(word) > 1 and _width(word) > room:
        end = next(at for at in range(1, len(word) + 1) if _width(word[: at + 1]) + 0.37 > room)
        yield word[:end] + ("-" if word[end - 1 : end + 1].isalpha() and _letter_width(word[end - 1]) < 1 else "")
        word = word[end:]
    yield word


def _lines(text: str, room: float) -> Iterator[str]:
    for paragraph in text.split("\n"):
        line, used = "", 0.0
        for word in (piece for whole in paragraph.split() for piece in _pieces(whole, room)):
            if line and used + (width := _width(f" {word}")) <= room:
                line, used = f"{line} {word}", used + width
                continue
            yield from filter(None, [line])
            line, used = word, _width(word)
        yield line


def fitted(text: str, box: Spot, largest: float, *, is_bold: bool = False) -> tuple[float, list[str]]:
    """The largest size at which the text fits, and its lines. A word is broken only to keep the rest large."""
    text, size, across = spelled_out(text.strip()), largest, box.width / (1.06 if is_bold else 1)
    if (widest := max(map(_width, text.split()), default=1) or 1) * largest * 0.5 <= across:
        size = min(size, across / widest * 0.999)
    while len(lines := list(_lines(text, across / size))) * size * _LEADING > box.height and size > _SMALLEST:
        size *= 0.95
    return size, lines


def lettered(text: str, box: Spot, largest: float, ink: str, *, is_bold: bool = False) -> Markup:
    """The text in the middle of the box. A long one starts at its left."""
    size, lines = fitted(text, box, largest, is_bold=is_bold)
    anchor, x = ("start", box.x - box.width / 2) if len(lines) > 7 else ("middle", box.x)
    top = box.y + size * (0.35 - _LEADING * (len(lines) - 1) / 2)
    # The space between two lines keeps their words apart when copied, but it counts when the first is centred.
    shifts = [size * _width(" ") / 2 if anchor == "middle" else 0] * (len(lines) - 1) + [0]
    spans = Markup(" ").join(
        element("tspan", line, x=x + shifts[at], y=top + at * size * _LEADING) for at, line in enumerate(lines) if line
    )
    font = f"font-size:{size:.2f}px;font-weight:{700 if is_bold else 400};font-family:{_FONTS}"
    return (
        element("text", spans, style=f"fill:{ink};stroke:none;{font};text-anchor:{anchor};dominant-baseline:auto")
        if spans
        else Markup()
    )

"""Lays out a diagnostic for reading: its message, then each source line with the place marked."""

import unicodedata
from collections.abc import Iterable, Iterator
from typing import Literal

from fuzznet_rules.language.characters import is_invisible
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.source import Span

Emphasis = Literal["plain", "strong", "error", "warning", "aside"]
StyledLine = list[tuple[Emphasis, str]]
WIDEST = 130
LONGEST_MESSAGE = 500


def _shown(text: str) -> str:
    """The text with invisible characters made visible, apart from the joiners that some scripts are spelt with."""
    text = text.replace("\t", "    ")
    return "".join(f"<U+{ord(c):04X}>" if is_invisible(c) and c not in "\u200c\u200d" else c for c in text)


def _width(text: str) -> int:
    spacing = (one for one in text if unicodedata.category(one) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(one) in "WF" else 1 for one in spacing)


def _excerpt(span: Span, role: Emphasis, mark: str, gutter: int) -> Iterator[StyledLine]:
    """The source line with the place marked. A place that runs over several lines is marked to the end of its first."""
    line, start = span.source.line(span.line), span.column - 1
    if not line.strip() or span.end == 0:
        return
    end = min(start + span.end - span.start, len(line.rstrip()))
    before, marked, rest = line[:start], line[start:end], line[max(start, end) :].rstrip()
    if len(line) > WIDEST:
        before = before if len(before) < 50 else "..." + before[-47:]
        marked, rest = (marked, rest) if len(marked) < 60 else (marked[:57], "...")
        rest = rest if len(rest) < 30 else rest[:27] + "..."
    before, marked, rest = map(_shown, (before, marked, rest))
    yield [("aside", f"{span.line:>{gutter}} | "), ("plain", before + marked + rest)]
    yield [("aside", f"{'':>{gutter}} | "), ("plain", " " * _width(before)), (role, mark * max(_width(marked), 1))]


def _brief(text: str) -> str:
    return _shown(text if len(text) <= LONGEST_MESSAGE else f"{text[:300]} ... {text[-150:]}")


def rows(diagnostic: Diagnostic) -> Iterator[StyledLine]:
    span, severity = diagnostic.span, diagnostic.severity
    places = [one for one in (span, *(place for place, _ in diagnostic.related)) if one]
    gutter = max((len(str(place.line)) for place in places), default=0) + 2
    yield [
        ("strong", f"{_shown(str(span))}: " if span else ""),
        (severity, f"{severity}[{diagnostic.code}]"),
        ("strong", f": {_brief(diagnostic.message)}"),
    ]
    if span:
        yield from _excerpt(span, severity, "^", gutter)
    for place, words in diagnostic.related:
        yield [("plain", f"{_shown(str(place))}: "), ("aside", "note"), ("plain", f": {_brief(words)}")]
        yield from _excerpt(place, "aside", "-", gutter)
    for label, text in (("note", diagnostic.note), ("help", diagnostic.help)):
        if text:
            yield [("aside", f"  {label}"), ("plain", f": {_brief(text)}")]


def render(diagnostics: Iterable[Diagnostic]) -> str:
    """The diagnostics as text, without colour."""
    return "\n\n".join("\n".join("".join(text for _, text in row) for row in rows(one)) for one in diagnostics)

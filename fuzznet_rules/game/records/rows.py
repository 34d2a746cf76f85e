"""Cuts a record into rows without their comments, undoing what a spreadsheet's export or a table adds."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fuzznet_rules.game.notation import fold
from fuzznet_rules.game.records.printed_games import MORE_OF_A_STEP
from fuzznet_rules.game.records.vocabulary import Vocabulary
from fuzznet_rules.language.characters import as_typed
from fuzznet_rules.language.source import Source, Span

_DELIMITERS = "\t;,|"
_DRESSED = re.compile(r'[\t;,|"]')
_QUOTED = re.compile(r'"[^"]*"')
_BRACKETED = re.compile(r"\{[^{}]*\}|\([^()]*\)")
_HIDE, _SHOW = str.maketrans(_DELIMITERS, "\ud800\ud801\ud802\ud803"), str.maketrans("\ud800\ud801\ud802\ud803", " ;,|")
"""Tables that hide the delimiters inside brackets as surrogates, which decoded text never has, and bring them back."""
_OPEN_CELL = re.compile(r'(?:[^"#]|"[^"]*")*(?<![^\t;,])"(?:[^"]|"")*')
_CELL_ENDS = re.compile(r'(?:[^"]|"")*"(?=[\t;,\n]|\Z)[^\n]*')
_COLUMNS = {
    "move": re.compile(r"(moves?|actions?|plays?|played|choice|notation)( made| played| taken)?"),
    "who": re.compile(r"(player|seat|who|mover|by|side|name)( name| no\.?| number| #)?"),
    "number": re.compile(r"((move|turn|round|step|ply) ?)?(#|n|no\.?|nr\.?|num|number|index)?"),
    "note": re.compile(r".*\b(note|comment|remark|time|timestamp|date|score|result|change|why)s?\b.*"),
}


class Row(NamedTuple):
    span: Span
    text: str
    """The row's cells that aren't empty, with commas between them."""


@dataclass(frozen=True)
class _Heading:
    delimiter: str
    columns: list[str | None]

    def arrange(self, cells: list[str], words: Vocabulary) -> list[str]:
        """Puts a row in the order that people type in: number, player, move."""
        if not any(cells[1:]) or cells[0].startswith("#"):
            return [] if cells[0].isdecimal() and self.columns[0] != "move" else cells
        first = self.columns.index("move")
        found: dict[str | None, list[str]] = {"number": [], "who": [], "move": []}
        for at, cell in enumerate(cells):
            column = self.columns[at] if at < len(self.columns) else None
            if at == first and cell.isdecimal() and self.columns.count("move") > 1:
                column = "number"
            # Other columns may hold the move's arguments, unless its own cell does.
            if column is None and at > first and not any(" " in one for one in found["move"][:1]):
                column = "move"
            found.setdefault(column, []).extend([cell] if cell else [])
        if not found["move"]:
            # A row that was only made ready is empty, but a header or a move in the wrong column is not.
            strays = [*found.get(None, []), *found["number"], *found["who"]]
            return cells if any(map(words.starts_like_move, strays)) or cells[0].endswith(":") else []
        number = [f"{one}." for one in found["number"] if one.isdecimal()][-1:]
        who = [f"seat {one}:" if one.isdecimal() else f"{one.rstrip(':')}:" for one in found["who"]]
        return [*number, *sorted(who, key=lambda one: not one.startswith("seat "))[:1], *found["move"]]


def _heading(cells: list[str], delimiter: str, words: Vocabulary) -> _Heading | None:
    names = [fold(cell).strip("*:").replace("_", " ") for cell in cells]
    columns = [next((key for key, form in _COLUMNS.items() if name and form.fullmatch(name)), None) for name in names]
    if "move" not in columns or sum(map(bool, names)) < 2:
        return None
    # A move may be called `play`, and a comment may say anything.
    has_move = any(word in words.lengths for name in names for word in name.split()[:1])
    if (has_move and len(set(columns) - {None}) < 2) or any(re.search(r"#.|^\W*[0-9]", name) for name in names):
        return None
    return _Heading(delimiter, columns)


def _cells(line: str, delimiter: str) -> list[str]:
    hidden = _BRACKETED.sub(lambda found: found[0].translate(_HIDE), line)
    try:
        cells = next(csv.reader([hidden], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        cells = hidden.split(delimiter)
    return [" ".join(cell.translate(_SHOW).split()) for cell in cells]


def _delimiter(line: str) -> str:
    bare = _BRACKETED.sub("", _QUOTED.sub("", line))
    return next((one for part in (bare.partition("#")[0].strip(), bare) for one in _DELIMITERS if one in part), ",")


def rows(source: Source, words: Vocabulary) -> Iterator[Row]:
    heading, start = None, 0
    while start < len(source.text):
        end = end if (end := source.text.find("\n", start)) >= 0 else len(source.text)
        line = source.text[start:end]
        if heading and _OPEN_CELL.fullmatch(line) and (rest := _CELL_ENDS.match(source.text, end)):
            end = rest.end()  # A note with a line break in it.
            line = source.text[start:end].replace("\n", " ")
        written, line = line, "" if MORE_OF_A_STEP.fullmatch(line) else words.named(line)
        typed, comment = line.partition("#")[0], line[len(line.partition("#")[0]) :]
        kept = written.removesuffix(comment)
        span = Span(source, start + len(kept) - len(kept.lstrip()), start + len(kept.rstrip()))
        if "\n" in source.text[start:end]:
            span = Span(source, span.start, end)
        start, text = end + 1, " ".join(as_typed(typed).split())
        if _DRESSED.search(line := as_typed(line)) and not words.is_move(text) and (text or line[1:2] in _DELIMITERS):
            delimiter = heading.delimiter if heading and heading.delimiter in line else _delimiter(line)
            cells = _cells(line, delimiter)
            if not words.is_move(" ".join(cells)) and (found := _heading(cells, delimiter, words)):
                heading = found
                continue
            if heading and text and delimiter == heading.delimiter:
                cells = heading.arrange(cells, words)
            comma = ", " if f"{delimiter} " in line else ","
            text = text and comma.join(filter(None, cells)).partition("#")[0].strip(", ")
        if text:
            yield Row(span, text)

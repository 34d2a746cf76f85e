"""Cuts the text of a table into rows and cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from fuzznet_rules.language import limits
from fuzznet_rules.language.characters import DOUBLE_QUOTES, as_typed
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.source import Source, Span

TOP_ROWS = 30
"""How many rows that aren't blank are searched for the headings."""
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=([,;\t|])"?[,;\t]*\n', re.IGNORECASE)
_UNSEEN = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad")) | dict.fromkeys(range(32), " ")
_UNSEEN |= dict.fromkeys(map(ord, "\n\v\x85\u2028\u2029"), "\n")
_QUOTES = dict.fromkeys(map(ord, DOUBLE_QUOTES)) | {0x2018: "'", 0x2019: "'"}


def tidied(cell: str) -> str:
    """The cell with one sort of line break, and without what can't be seen."""
    if cell.isascii() and cell.isprintable():
        return cell.strip()
    lines = unicodedata.normalize("NFC", cell.translate(_UNSEEN)).strip().split("\n")
    return "\n".join(line.rstrip() for line in lines)


def one_line(cell: str) -> str:
    return " ".join(cell.split())


def key(cell: str) -> str:
    """A key that is the same for cells that differ only in letter case, spacing, quotation marks and typography."""
    return one_line(as_typed(cell).translate(_QUOTES)).casefold()


def quoted(cell: str) -> str:
    """The cell as a string in the rules that has the same key."""
    return (
        '"'
        + one_line(cell.translate(dict.fromkeys(map(ord, DOUBLE_QUOTES)))).replace("{", "{{").replace("}", "}}")
        + '"'
    )


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


class Row(NamedTuple):
    """A row of a table. `number` is as a spreadsheet shows it. `written` are the cells before they were tidied."""

    number: int
    cells: Sequence[str]
    written: Sequence[str]
    whole: Span

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def span(self, column: int) -> Span:
        source, end = self.whole.source, self.whole.end
        earliest = min(self.whole.start + sum(map(len, self.written[:column])) + column, end)
        value = self.written[column] if column < len(self.written) else ""
        start = max(source.text.find(value.partition('"')[0], earliest, end), earliest)
        return Span(source, start, min(start + len(value), end))


class Grid(NamedTuple):
    """The rows of a table that aren't blank, and the separator of their cells."""

    rows: list[Row]
    separator: str


def _rows(source: Source, start: int, separator: str, *, has_quotes: bool) -> Iterator[Row]:
    stream = io.StringIO(source.text[start:])
    lines, quote = iter(stream.readline, ""), '"' if has_quotes else None
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=has_quotes, strict=True, quotechar=quote)
    at, number, cells = start, 0, 0
    try:
        for number, written in enumerate(reader, 1):
            at, whole = start + stream.tell(), Span(source, at, start + stream.tell())
            if not "".join(written).strip():
                continue
            if number > limits.TABLE_ROWS:
                raise limits.too_large("this file has too many rows", limits.TABLE_ROWS, whole)
            if (cells := cells + len(written)) > limits.TABLE_CELLS:
                raise limits.too_large("this file has too many cells", limits.TABLE_CELLS, whole)
            if any(tidy := [*map(tidied, written)]):
                yield Row(number, tidy, written, whole)
    except csv.Error as problem:
        why = "a quotation mark in it has no partner"
        if "field limit" in str(problem):
            why = f"a cell in it has over {csv.field_size_limit():,} characters, or else {why}"
        place = Span(source, at, at + 1)
        raise error("bad-table", f"row {number + 1} can't be read: {why}", place, "save the file again") from None


def _has_quotes(source: Source, start: int, separator: str) -> bool:
    """Whether quotation marks quote cells. Between tabs, a quotation mark may be just a part of the cell. It is, if
    that gives every line as many cells, and taking it for quoting would fail or would join lines."""
    if separator != "\t" or source.sheets or '"' not in source.text:
        return not source.sheets
    tabs = [line.count("\t") for line in source.text[start:].split("\n", limits.TABLE_ROWS) if line.strip()]
    try:
        rows = sum(1 for _ in _rows(source, start, separator, has_quotes=True))
    except RulesError:
        return False
    return len(set(tabs)) > 1 or not tabs[0] or rows == sum(1 for _ in _rows(source, start, "\t", has_quotes=False))


def grid_of(source: Source, fit: Callable[[Row], int]) -> Grid:
    """The table's grid. Its separator is the one that gives the best `fit` for headings, and then the most cells."""
    declared = _SEPARATOR_LINE.match(source.text)
    start = declared.end() if declared else 0

    def score(separator: str) -> tuple[int, int]:
        top: list[Row] = []
        try:
            top += islice(_rows(source, start, separator, has_quotes=separator != "\t"), TOP_ROWS)
        except RulesError as problem:
            if problem.diagnostics[0].code == "too-large":
                raise
        widths = sorted(len(row.cells) for row in top) or [0]
        return max(map(fit, top), default=0), widths[(len(widths) - 1) // 2]

    separator = "\t" if source.sheets else declared[1] if declared else max(_SEPARATORS, key=score)
    return Grid(list(_rows(source, start, separator, has_quotes=_has_quotes(source, start, separator))), separator)

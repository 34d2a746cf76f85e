"""Collects what is wrong with the cells of a table, so that all of it is reported in one run."""

import re
from collections.abc import Iterator

from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.files.tables.grid import Row
from fuzznet_rules.language.files.tables.headings import Headings
from fuzznet_rules.language.phrases import listed

_ERROR = re.compile(r"#(?:DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!|ERROR!)|Err:[0-9]{3}")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9:.]+)?|[0-9]+:[0-9]{2}:[0-9]{2}")
UNSAVED = "#UNSAVED!"
_MOST_ROWS = 20


def failed_formula(cell: str) -> str | None:
    if cell == UNSAVED:
        return "this formula has no saved value; open the workbook in a spreadsheet program, and save it"
    return f"the spreadsheet shows the error `{cell}` here" if _ERROR.fullmatch(cell) else None


def spoilt(cell: str, *, is_from_a_sheet: bool) -> str | None:
    """Why the cell no longer holds what was typed."""
    if is_from_a_sheet and _DATE.fullmatch(cell):
        return f"the spreadsheet has turned this into the date or time `{cell}`"
    return failed_formula(cell)


class Mistakes:
    """The mistakes in a table's cells. Cells of one column that are wrong in the same way make one error."""

    def __init__(self, headings: Headings) -> None:
        self._headings = headings
        self._rows: dict[tuple[int, str, str | None], list[Row]] = {}

    def where(self, row: Row, column: int) -> str:
        sheet = self._headings.kind.sheet
        return f"{f'sheet {sheet.raw}, ' if sheet else ''}row {row.number}, {self._headings.column_words(column)}"

    def add(self, row: Row, column: int, message: str, advice: str | None) -> None:
        self._rows.setdefault((column, message, advice), []).append(row)

    def diagnostics(self) -> Iterator[Diagnostic]:
        for (column, message, advice), (first, *others) in self._rows.items():
            more = [str(row.number) for row in others[:_MOST_ROWS]]
            if len(others) > _MOST_ROWS:
                more.append(f"{len(others) - _MOST_ROWS:,} more")
            note = f"so too in {'rows' if len(more) > 1 else 'row'} {listed(more)}" if more else None
            yield Diagnostic(
                "bad-table", f"{self.where(first, column)}: {message}", first.span(column), advice, note=note
            )

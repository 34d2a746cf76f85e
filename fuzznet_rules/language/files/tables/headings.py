"""Finds the row of headings, the column of each attribute, and the columns that give the names."""

import re
from collections.abc import Sequence
from functools import cached_property

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean, error
from fuzznet_rules.language.files.tables.grid import TOP_ROWS, Row, grid_of, key, letters, one_line, quoted
from fuzznet_rules.language.files.tables.naming import plain_name
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.language.source import Source, Span

PRIVATE_REMARKS = re.compile(r"(.*[ _])?(notes?|comments?|remarks?|to_?dos?)([ _].*)?", re.IGNORECASE)
COUNTS_COPIES = re.compile(
    r"#|x|n|qty|quantity|count|copies|amount|duplication|duplicates|frequency|how[ _]many|anzahl"
    r"|(?:(?:num|no|nr|number|#)\.?[ _]?(?:of[ _])?|card[ _]|deck[ _]|total[ _])(?:cards|copies|count|qty|in[ _]deck)"
)
FILE_NAME = re.compile(r"[^\n]*[\w)]\.(?:png|jpe?g|gif|svg|webp|bmp|tiff?|psd|pdf)|https?://\S+", re.IGNORECASE)
UNKNOWN_NAME = '"ITS NAME"'
IDENTIFIES = re.compile(r"(?:\w+_)?(?:id|code|index|key|no|nr|number)")


def _folded(text: str) -> str:
    return plain_name(text).casefold() or key(text)


def add_line(line: str) -> str:
    return f"add this line to the rules: `{line}`"


def line_to_add(advice: str) -> str | None:
    """The first line that the advice says to add, unless it has a gap to fill in."""
    found = re.search(add_line("(.*?)") + "(?:;|$)", advice)
    return found[1] if found and UNKNOWN_NAME not in found[1] else None


class Headings:
    """A table's headings, and the `rows` below them. Raises `RulesError` unless each attribute has a column."""

    def __init__(self, kind: s.NamesKind, readings: Sequence[s.Reading], source: Source) -> None:
        self.kind, self.source, self._title = kind, source, kind.name.text
        self._asked = {one.attribute and one.attribute.text: one for one in readings if isinstance(one, s.ReadColumns)}
        self._without = {one.what for one in readings if isinstance(one, s.ReadWithout)}
        own = _folded(self._title)
        self._name_words = ["name", own, f"{own}_name", f"{own}name", "card_name", "cardname"]
        self._name_words += ["title", f"{own}_title", "card_title", "card", "names"]
        self._wanted = {self._heading_for(one.name.text) for one in kind.attributes} - {None}
        rows, self.separator = grid_of(source, self._fit)
        fits = [(self._fit(row), -at) for at, row in enumerate(rows[:TOP_ROWS])]
        at = -max(fits, default=(0, 0))[1]
        self.row = rows[at] if rows and "headings" not in self._without else None
        self.above, self.rows = (rows[:at], rows[at + 1 :]) if self.row else ([], rows)
        self.width = len(self.row.cells) if self.row else max((len(row.cells) for row in rows), default=0)
        if rows:
            self.columns = self._columns(self.row) if self.row else self._in_order()
        if not self.rows:
            advice = "it needs a row of headings, and then a row for each member"
            message = f"this {'sheet' if source.sheets else 'file'} has no members for {self._title}"
            raise error("bad-table", message, Span(source, 0, 0), self._other_sheet or advice)

    def _heading_for(self, attribute: str) -> str | None:
        column = self._asked[attribute].columns[0] if attribute in self._asked else None
        return None if isinstance(column, s.Name) else _folded(column.raw if column else attribute)

    def _fit(self, row: Row) -> int:
        found = {_folded(cell) for cell in row.cells[:500] if len(cell) < 200}
        return 2 * len(self._wanted & found) + (not found.isdisjoint(self._name_words) and len(found - {""}) > 1)

    def heading(self, column: int) -> str:
        return one_line(self.row.cell(column)) if self.row else ""

    def column_words(self, column: int) -> str:
        return f"column {letters(column)}" + (f" ({heading[:40]})" if (heading := self.heading(column)) else "")

    def as_written(self, column: int) -> str:
        """The column as a `read` line names it."""
        alike = [at for at in range(self.width) if _folded(self.heading(at)) == _folded(self.heading(column))]
        return quoted(self.heading(column)) if self.heading(column) and len(alike) == 1 else letters(column)

    def repeated_in(self, row: Row) -> list[int] | None:
        """If the row has the headings again: for each of the first row's columns, where it now stands."""
        if not self.row or self._keys.isdisjoint(map(str.casefold, row.cells)):
            return None
        places = {_folded(cell): at for at, cell in reversed(list(enumerate(row.cells))) if cell}
        first = [_folded(cell) for cell in self.row.cells]
        needed = [first[column] for column in self.columns] or first
        if not (all(one in places for one in needed if one) and len(places.keys() & first) >= min(2, len(self._keys))):
            return None
        in_place = [at for at, one in enumerate(first) if _folded(row.cell(at)) == one or one not in places]
        return [at if at in in_place else places[one] for at, one in enumerate(first)]

    @cached_property
    def _keys(self) -> set[str]:
        return {cell.casefold() for cell in (self.row.cells if self.row else ()) if cell}

    @property
    def _other_sheet(self) -> str | None:
        if len(self.source.sheets) < 2 or self.kind.sheet:
            return None
        others = self.source.sheets[1:]
        likely = next((one for one in others if _folded(one).startswith(_folded(self._title))), others[0])
        return f"this is the first sheet; for another, write `sheet {quoted(likely)}` after the name of the file"

    def _find(self, row: Row | None, column: s.Template | s.Name) -> list[int]:
        if isinstance(column, s.Name):
            return [at for at in range(self.width) if letters(at) == column.text.upper()]
        cells = list(enumerate(row.cells if row else ()))
        exact = [at for at, cell in cells if key(cell) == key(column.raw)]
        return exact or [at for at, cell in cells if _folded(cell) == _folded(column.raw)]

    def _named(self, column: s.Template | s.Name) -> int:
        if len(found := self._find(self.row, column)) == 1:
            return found[0]
        advice = did_you_mean(column.span.text, map(self.as_written, range(self.width)))
        advice = f"name it by its letter: `column {letters(found[0])}`" if found else advice
        raise error(
            "bad-table", f"the table has {'two such columns' if found else 'no such column'}", column.span, advice
        )

    def _columns(self, row: Row) -> list[int]:
        found = {
            name: [self._named(self._asked[name.text].columns[0])]
            if name.text in self._asked
            else self._find(row, s.Template(name.span, (name.text,)))
            for name in (one.name for one in self.kind.attributes)
        }
        taken = {column for own in found.values() for column in own}
        if problems := [self._unplaced(row, name, own, taken) for name, own in found.items() if len(own) != 1]:
            is_data = not taken and any(re.fullmatch(r"\W?-?[0-9]+", cell) for cell in row.cells)
            raise RulesError(*([self._no_headings(row)] if is_data else problems))
        return [own[0] for own in found.values()]

    def _no_headings(self, row: Row) -> Diagnostic:
        wanted = [f"`{one.name.text}`" for one in self.kind.attributes]
        order = listed(["the name", *wanted] if self.width > len(wanted) else wanted)
        advice = f"if it has none, and its columns are {order}, {add_line(f'read {self._title} without headings')}"
        message = f"row {row.number} has no column headed {listed(wanted, 'or')}"
        return Diagnostic("bad-table", message, row.span(0), advice, note=self._other_sheet)

    def _unplaced(self, row: Row, name: s.Name, found: Sequence[int], taken: set[int]) -> Diagnostic:
        start = f"read {self._title}.{name.text} from column"
        if found:
            message = f"row {row.number}, column {letters(found[1])}: two columns are headed `{self.heading(found[1])}`"
            advice = f"to read the first, {add_line(f'{start} {letters(found[0])}')}"
            if len(named := [self.heading(at) for at in self._headed_as_names()]) > len(set(named)):
                advice = "these look like tables side by side; put one below the other, or each on a sheet of its own"
            return Diagnostic("bad-table", message, row.span(found[1]), advice)
        free = [at for at in range(self.width) if at not in taken and _folded(self.heading(at)) not in self._name_words]
        close = did_you_mean(name.text, map(self.heading, free)) or ""
        counts = COUNTS_COPIES.fullmatch(name.text)
        likely = [
            at for at in free if f"`{self.heading(at)}`" in close or _folded(name.text) in _folded(self.heading(at))
        ]
        likely += [at for at in free if counts and COUNTS_COPIES.fullmatch(key(self.heading(at)))] + free[-1:]
        advice = (
            f"if it is {self.column_words(likely[0])}, {add_line(f'{start} {self.as_written(likely[0])}')}"
            if likely
            else ""
        )
        note = f"it has {listed(f'`{one_line(cell)}`' for cell in row.cells[:20] if cell)}"
        advice = self._other_sheet if self._other_sheet and not taken else advice
        message, related = (
            f"row {row.number} has no column headed `{name.text}`",
            ((name.span, "the rules ask for it here"),),
        )
        return Diagnostic("bad-table", message, row.span(0), advice or None, related, note=note)

    def _in_order(self) -> list[int]:
        """The attributes' columns in a table without headings. Of the columns that hold anything, the names come first
        if there is one to spare, and then the attributes."""
        asked = {name: [*map(self._named, one.columns)] for name, one in self._asked.items()}
        filled = (at for at in range(self.width) if any(row.cell(at) for row in self.rows))
        free = [at for at in filled if not any(at in own for own in asked.values())]
        left = [one.name for one in self.kind.attributes if one.name.text not in asked]
        if len(free) < len(left):
            raise error("bad-table", f"no column is left for `{left[len(free)].text}`", left[len(free)].span)
        places = iter(free[len(free) > len(left) and None not in asked and "names" not in self._without :])
        return [asked[one.name.text][0] if one.name not in left else next(places) for one in self.kind.attributes]

    def names_for_certain(self) -> list[int] | None:
        """The columns that the rules or a heading give the names by. There are none if the rows are to be numbered."""
        if None in self._asked or "names" in self._without:
            return [] if None not in self._asked else [*map(self._named, self._asked[None].columns)]
        filled = (at for at in self._headed_as_names() if any(row.cell(at) for row in self.rows))
        return next(([at] for at in filled if at not in self.columns), None)

    def _headed_as_names(self) -> list[int]:
        headed = [(at, _folded(self.heading(at))) for at in range(self.width)]
        first = [at for at, word in headed if word in self._name_words[:2]]
        return first + [at for wanted in self._name_words[2:] for at, word in headed if word == wanted]

    def could_be_names(self, rows: Sequence[Row]) -> list[int]:
        """The columns that could give the names, the likeliest first: words, then a heading such as `Title` that is an
        attribute too, then numbers."""
        words, numbers = list[int](), list[int]()
        for at in (at for at in range(self.width) if at not in self.columns):
            cells = [cell for row in rows if (cell := row.cell(at))]
            if 2 * len(cells) <= len(rows) or all(map(FILE_NAME.fullmatch, cells)):
                continue
            if not all(re.fullmatch(r"[\W\d]*\d[\W\d]*|#[0-9a-fA-F]{6}", cell) for cell in cells):
                words.append(at)
            elif len(set(cells)) == len(cells) and IDENTIFIES.fullmatch(_folded(self.heading(at)) or "id"):
                numbers.append(at)
        return words + self._headed_as_names() + numbers

"""Writes a first game round a designer's spreadsheet: its columns are declared, and its cards are dealt and played."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import jinja2

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.files.tables.filling import fill_in
from fuzznet_rules.language.files.tables.finding import table_from
from fuzznet_rules.language.files.tables.grid import TOP_ROWS, Row, grid_of, key, letters, quoted
from fuzznet_rules.language.files.tables.headings import (
    COUNTS_COPIES,
    IDENTIFIES,
    PRIVATE_REMARKS,
    Headings,
    line_to_add,
)
from fuzznet_rules.language.files.tables.members import Roster
from fuzznet_rules.language.files.tables.mistakes import Mistakes
from fuzznet_rules.language.files.tables.naming import is_a_name, plain_name
from fuzznet_rules.language.files.tables.numbers import amount
from fuzznet_rules.language.parsing import lexer
from fuzznet_rules.language.parsing.parser import parse
from fuzznet_rules.language.source import Source, Span
from fuzznet_rules.starters.columns import Contents, Members, Numbers, contents_of, numbers_in

_TEMPLATE = Path(__file__).with_name("from_sheet.rules.jinja")
_POINTS = ("points", "vp", "vps", "victory_points", "score", "value")
_MOST_COLUMNS = 60
_MOST_GUESSES = 40


class Start(NamedTuple):
    text: str
    notes: list[str]
    """What was made of the table, or nothing if some of its cells are still in doubt."""
    guesses: list[str]


def _could_be_headings(row: Row) -> bool:
    cells = {cell for cell in row.cells if cell}
    numbers = sum(bool((one := amount(cell, ".")) and not one.unit) for cell in cells)
    return 4 * numbers < len(cells)


class _Sheet:
    def __init__(self, source: Source, origin: str) -> None:
        self._source, self._origin = source, origin
        rows, separator = grid_of(source, lambda _: 0)
        if not rows:
            raise error("bad-table", "this table is empty", Span(source, 0, 0))
        widest = max(len(row.cells) - row.cells.count("") for row in rows[:TOP_ROWS])
        first = next(row for row in rows if 2 * (len(row.cells) - row.cells.count("")) > widest)
        self._head = first if _could_be_headings(first) else None
        if self._head is rows[-1]:
            raise error("bad-table", "this table has headings, but no cards under them", Span(source, 0, 0))
        self._rows = rows[rows.index(first) + bool(self._head) :]
        self._point = "," if separator == ";" else "."
        self.readings = [] if self._head else ["read Card without headings"]
        used = (at for at in range(max(len(row.cells) for row in rows)) if any(row.cell(at) for row in self._rows))
        self._names = self._attribute_names([at for at in used if not self._head or self._head.cell(at)])
        roster = self._roster()
        self._rows = roster.rows or self._rows
        self.columns: dict[int, Contents] = {
            at: contents_of(self._cells(at), self._point)
            for at in [at for at in self._names if at not in roster.names][:_MOST_COLUMNS]
            if any(self._cells(at))
        }
        worded = [at for at, one in self.columns.items() if not isinstance(one, Numbers)]
        self.private = [at for at in worded if PRIVATE_REMARKS.fullmatch(self._names[at])]
        self.columns = {at: one for at, one in self.columns.items() if at not in self.private}
        self.readings += self._placing(list(self.columns))
        if roster.names and not roster.is_certain:
            self.readings.append(f"read Card names from column {letters(roster.names[0])}")

    def _cells(self, at: int) -> list[str]:
        return [row.cell(at) for row in self._rows]

    def _heading(self, at: int) -> str:
        return self._head.cell(at) if self._head else ""

    def _attribute_names(self, columns: list[int]) -> dict[int, str]:
        wished = {at: plain_name(self._heading(at)).lower() for at in columns}
        is_alone = {name: list(wished.values()).count(name) == 1 for name in wished.values()}
        return {
            at: name if name.isidentifier() and is_alone[name] else f"column_{letters(at).lower()}"
            for at, name in wished.items()
        }

    def _placing(self, columns: list[int]) -> Iterator[str]:
        for at in (at for at in columns if self._names[at] != plain_name(self._heading(at)).lower()):
            yield f"read Card.{self._names[at]} from column {letters(at)}"

    def _roster(self) -> Roster:
        """The members, as they are read when only the columns of numbers are declared."""
        columns = [at for at, name in self._names.items() if not IDENTIFIES.fullmatch(name)]
        columns = [at for at in columns if numbers_in(self._cells(at), self._point)][:_MOST_COLUMNS]
        attributes = ", ".join(f"{self._names[at]}: number" for at in columns)
        lines = [f"kind Card from {self._origin}{' with ' if columns else ''}{attributes}", *self.readings]
        kind, *readings = parse(Source("", "\n".join([*lines, *self._placing(columns)]))).declarations
        assert isinstance(kind, s.NamesKind)
        told = [one for one in readings if isinstance(one, s.Reading)]
        headings = Headings(kind, told, self._source)
        return Roster(headings, told, (), Mistakes(headings))

    def number_for(self, *names: str) -> str | None:
        numbers = [self._names[at] for at, one in self.columns.items() if isinstance(one, Numbers)]
        return next((name for name in names if name in numbers), None)

    @property
    def copies(self) -> str | None:
        """The attribute that counts each card's copies. It doesn't just number the rows, and is seldom 0."""
        for at, one in self.columns.items():
            if isinstance(one, Numbers) and COUNTS_COPIES.fullmatch(key(self._heading(at))) and min(one.values) >= 0:
                is_index = len(one.values) > 3 and one.values == tuple(range(1, len(one.values) + 1))
                if not is_index and 2 * sum(map(bool, one.values)) > len(one.values):
                    return self._names[at]
        return None

    def declared(self, taken: set[str]) -> tuple[dict[str, list[str]], list[str]]:
        """The kinds that the columns need, and each attribute with its type. Columns that share words share a kind."""
        kinds: dict[str, list[str]] = {}
        attributes = []
        for at, one in self.columns.items():
            if isinstance(one, Members):
                words = [plain_name(word) for word in one.words]
                shared = [kind for kind, own in kinds.items() if {*map(key, own)} & {*map(key, words)}]
                kind = shared[0] if shared else self._names[at].title().replace("_", "")
                new = [word for word in words if key(word) not in map(key, kinds.get(kind, ()))]
                wanted = new if shared else [kind, *new]
                fits = not shared[1:] and len(set(wanted) - taken) == len(wanted) and all(map(is_a_name, wanted))
                if fits:
                    kinds.setdefault(kind, []).extend(new)
                    taken.update(wanted)
                one = one.form.format(kind) if fits else "text"
            attributes.append(f"{self._names[at]}: {one.type if isinstance(one, Numbers) else one}")
        return kinds, attributes


def start_from(file: Path, name: str, data: bytes, sheet: str | None, title: str) -> Start:
    """The rules for the table in `file`, which they will call `name`."""
    if quoted(name) != f'"{name}"':
        raise error("bad-option", f"the rules can't name the file `{name}`", help="give it a plainer name")
    origin = quoted(name) + (f" sheet {quoted(sheet)}" if sheet else "")
    [kind] = parse(Source("--sheet", f"kind Card from {origin}")).declarations
    assert isinstance(kind, s.NamesKind)
    table = table_from(str(file), data, kind)
    found = _Sheet(table, origin)
    template = jinja2.Template(_TEMPLATE.read_text(encoding="utf-8"), trim_blocks=True, keep_trailing_newline=True)
    code = Source("", "\n".join(one for one in template.render().splitlines() if not one.startswith(">")))
    own = {token.text for token in lexer.tokens(code, 0, len(code.text))}
    kinds, attributes = found.declared({*own, *builtins.VALUES, *builtins.FUNCTIONS})
    facts = {"title": quoted(title), "origin": origin, "kinds": kinds, "attributes": attributes}
    guesses: list[str] = []
    while True:
        text = template.render(
            **facts, readings=found.readings, guesses=guesses, copies=found.copies, points=found.number_for(*_POINTS)
        )
        try:
            notes = fill_in(parse(Source("", text)).declarations, [table])[1]
            notes += [f"Column {letters(at)} seems to be your own notes, so it is left out." for at in found.private]
            return Start(text, notes, guesses)
        except RulesError as problem:
            lines = (line_to_add(one.help or "") for one in problem.diagnostics)
            new = [line for line in dict.fromkeys(lines) if line and line not in guesses]
            if not new or len(guesses) + len(new) > _MOST_GUESSES:
                return Start(text, [], guesses)
            guesses += new

"""Reads the members of a kind, and their attributes, from a CSV file as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fuzznet_rules.language import limits
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.characters import as_typed
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean, error
from fuzznet_rules.language.files import decode_table, read_bytes
from fuzznet_rules.language.parser import parse
from fuzznet_rules.language.parser_driver import RESERVED
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.language.source import Source, Span

MOST_ROWS = 5_000
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_NUMBER = re.compile(r"([-+]?) ?([0-9]{1,15})(?:[.,]00?)?")
_SCIENTIFIC = re.compile(r"[-+]?[0-9](?:[.,][0-9]{1,15})?[eE]\+[0-9]{2}")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\u00ad")) | dict.fromkeys(range(32), " ")
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "x", "1", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "no", "n", "", "0", "falsch", "faux", "falso"), False),
}


class _Cell(NamedTuple):
    text: str
    span: Span
    row: int
    column: int

    def where(self, heading: str) -> str:
        letters, number = "", self.column + 1
        while number:
            number, letter = divmod(number - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"row {self.row}, column {letters}" + f" ({heading})" * bool(heading)


def _files_named_in(source: Source) -> Iterator[s.Template]:
    for node in (node for one in parse(source).declarations for node in _declared_in(one)):
        if isinstance(node, s.NamesKind) and node.file:
            yield node.file


def _declared_in(declaration: s.TopLevel) -> Iterator[s.Node]:
    yield declaration
    for change in declaration.changes if isinstance(declaration, s.Edition) else ():
        yield change.replacement if isinstance(change, s.Replace) else change


def _outside(file: s.Template) -> RulesError:
    advice = "put the file beside the rule files, or in a folder below them, and name it from there"
    return error("unreadable-file", "only a file inside the rules' own folder can be read", file.span, advice)


def _from_disk(rules: Source, name: PurePosixPath) -> tuple[str, bytes] | None:
    folder = Path(rules.path).parent
    if not (path := folder / name).resolve().is_relative_to(folder.resolve()):
        return None
    if not path.is_file():
        others = [one.name for one in path.parent.iterdir()] if path.parent.is_dir() else []
        raise error("unreadable-file", "there is no such file", help=did_you_mean(path.name, others))
    return str(path), read_bytes(path)


def with_card_files(
    sources: Sequence[Source], read: Callable[[Source, PurePosixPath], tuple[str, bytes] | None] = _from_disk
) -> tuple[Source, ...]:
    """The rule files, and then the files that they name. `read` gives None for one that leads out of the folder."""
    found: dict[str, Source] = {}
    for source, file in ((one, named) for one in sources for named in _files_named_in(one)):
        name = PurePosixPath(file.raw.replace("\\", "/"))
        if name.is_absolute() or ".." in name.parts or re.match(r"[A-Za-z]:|~", file.raw):
            raise _outside(file)
        try:
            if (content := read(source, name)) is None:
                raise _outside(file)
        except (OSError, ValueError, RuntimeError) as problem:
            raise error("unreadable-file", f"cannot read this file: {problem}", file.span) from None
        except RulesError as problem:
            raise RulesError(*(replace(one, span=one.span or file.span) for one in problem.diagnostics)) from None
        found[file.raw] = replace(decode_table(*content), named=file.raw)
    return (*sources, *found.values())


def _folded(text: str) -> str:
    return _as_name(text).casefold()


def _as_name(text: str) -> str:
    """`King's Guard` as `Kings_Guard`."""
    kept = (one if f"a{one}".isidentifier() else " " for one in re.sub("['\u2019]", "", text))
    return "_".join("".join(kept).replace("_", " ").split())


def _rows(source: Source, separator: str, start: int) -> Iterator[list[_Cell]]:
    """Those that aren't blank, numbered as a spreadsheet shows them."""
    stream, text = io.StringIO(source.text[start:]), source.text
    reader, at = csv.reader(iter(stream.readline, ""), delimiter=separator, skipinitialspace=True, strict=True), start
    for number in range(1, len(text) + 2):
        try:
            if (values := next(reader, None)) is None:
                return
        except csv.Error:
            message = f"row {number} can't be read: a quotation mark in it has no partner"
            raise error("bad-table", message, Span(source, at, at + 1), "save the file again as CSV") from None
        end, cells = start + stream.tell(), []
        for column, value in enumerate(values):
            written = value.replace('"', '""') if text.startswith('"', at) else value
            first = max(text.find(written, at, end), at)
            span = Span(source, first, min(first + len(written), end))
            cells.append(_Cell(" ".join(value.translate(_INVISIBLE).split()), span, number, column))
            at = (found + 1) if (found := text.find(separator, span.end, end)) >= 0 else span.end
        at = end
        if any(cell.text for cell in cells):
            yield cells


class _Table:
    """The rows under the first that has all the headings."""

    def __init__(self, kind: s.NamesKind, source: Source) -> None:
        self.kind, wanted = kind, {_folded(one.name.text) for one in kind.attributes}
        declared = _SEPARATOR_LINE.match(source.text)
        tries: list[tuple[tuple[int, int, int], list[list[_Cell]]]] = []
        problems: list[RulesError] = []
        for separator in declared[1] if declared and declared[1] in _SEPARATORS else _SEPARATORS:
            try:
                rows = list(_rows(source, separator, declared.end() if declared else 0))
            except RulesError as problem:
                problems.append(problem)
                continue
            for at, row in enumerate(rows[:10]):
                tries.append(((len(wanted & {_folded(cell.text) for cell in row}), -at, len(row)), rows[at:]))
        (matched, _, _), rows = max(tries, key=lambda one: one[0], default=((0, 0, 0), []))
        if problems and (matched < len(wanted) or not rows):
            raise problems[0]
        if len(rows) < 2:
            advice = "it needs a row of headings, and then a row for each member"
            raise error("bad-table", f"this file has no members for {kind.name.text}", Span(source, 0, 0), advice)
        if len(rows) > MOST_ROWS:
            raise limits.too_large("this file has too many rows", MOST_ROWS, rows[MOST_ROWS][0].span)
        self.headings, *self.rows = rows
        self.columns = [self._column(one.name) for one in kind.attributes]
        others = [cell for cell in self.headings if cell.column not in self.columns]
        named = (cell for cell in others if _folded(cell.text) in (_folded(kind.name.text), "name"))
        filled = (cell for cell in others if any(self.cell(row, cell.column).text for row in self.rows))
        if (names := next(named, None) or next(filled, None)) is None:
            raise error("bad-table", "no column is left for the names", self.headings[0].span, "add one, headed `name`")
        self.names = names.column
        for cell in (cell for row in self.rows for cell in row[len(self.headings) :] if cell.text):
            raise self.mistake(cell, "this is beyond the last heading", "put quotes round a cell that holds a comma")

    def _column(self, attribute: s.Name) -> int:
        found = [cell for cell in self.headings if _folded(cell.text) == _folded(attribute.text)]
        if found[1:]:
            raise error("bad-table", f"{found[1].where('')}: two columns are headed `{found[1].text}`", found[1].span)
        if not found:
            headings = listed(f"`{cell.text}`" for cell in self.headings[:12] if cell.text)
            message = f"row {self.headings[0].row} has no column headed `{attribute.text}`"
            related = ((attribute.span, "the rules ask for it here"),)
            raise RulesError(Diagnostic("bad-table", message, self.headings[0].span, f"it has {headings}", related))
        return found[0].column

    def cell(self, row: list[_Cell], column: int) -> _Cell:
        end = row[-1].span
        return row[column] if column < len(row) else _Cell("", Span(end.source, end.end, end.end), row[0].row, column)

    def where(self, cell: _Cell) -> str:
        return cell.where(self.headings[cell.column].text if cell.column < len(self.headings) else "")

    def mistake(self, cell: _Cell, message: str, advice: str | None = None) -> RulesError:
        return error("bad-table", f"{self.where(cell)}: {message}", cell.span, advice)

    def members(self) -> Iterator[s.Name]:
        seen: dict[str, int] = {}
        for cell in (self.cell(row, self.names) for row in self.rows):
            if not (name := _as_name(cell.text)):
                raise self.mistake(cell, "this row has no name", "give it one, or delete the row")
            if not name.isidentifier() or name in RESERVED or len(name) > limits.NAME_LENGTH:
                advice = "a name starts with a letter, and isn't a word such as `none` or `me`"
                raise self.mistake(cell, f"`{cell.text[:60]}` can't be a name", advice)
            if (first := seen.setdefault(name.casefold(), cell.row)) != cell.row:
                advice = "give each card one row, with a column for how many copies there are"
                raise self.mistake(cell, f"`{cell.text}` is in row {first} too", advice)
            yield s.Name(cell.span, name)

    def value(self, cell: _Cell, type: s.Type, names: Mapping[str, str]) -> s.Expr | s.Template:
        text, span = cell.text, cell.span
        if s.is_text(type):
            return s.Template(span, (text,))
        if type.form == "set":
            items = (cell._replace(text=item.strip()) for item in re.split(r"[,;|/]", text) if item.strip())
            return s.SetOf(span, tuple(self._single(item, names) for item in items))
        if type.values.span.text == "flag":
            if text.casefold() not in _FLAGS:
                raise self.mistake(cell, f"`{text[:60]}` should be yes or no")
            return s.Word(span, "true" if _FLAGS[text.casefold()] else "false")
        if type.form == "optional" and text.casefold() in ("", "-", "none"):
            return s.Word(span, "none")
        if not text:
            raise self.mistake(cell, "this is empty", f"it should be `{type.values.span.text}`")
        return self._single(cell, names)

    def _single(self, cell: _Cell, names: Mapping[str, str]) -> s.Expr:
        text = as_typed(cell.text)
        if _SCIENTIFIC.fullmatch(text) and (exact := Decimal(text.replace(",", "."))) == int(exact):
            text = str(int(exact))
        if number := _NUMBER.fullmatch(text):
            size = s.Number(cell.span, int(number[2]))
            return s.Unary(cell.span, "-", size) if number[1] not in ("", "+") else size
        if name := names.get(_as_name(cell.text)) or names.get(_folded(cell.text)):
            return s.Name(cell.span, name)
        message = f"`{cell.text[:60]}` is not a whole number, or a member of any kind"
        raise self.mistake(cell, message, did_you_mean(cell.text, names.values()))


def fill_in(top_level: Sequence[s.TopLevel], sources: Sequence[Source]) -> list[s.TopLevel]:
    """With each kind that is read from a file given its members and entries. Raises `RulesError`."""
    kinds = [node for one in top_level for node in _declared_in(one) if isinstance(node, s.NamesKind)]
    files, tables = {source.named: source for source in sources if source.named is not None}, {}
    for kind, file in ((kind, kind.file) for kind in kinds if kind.file):
        if file.raw not in files:
            raise error("unreadable-file", "this file can't be read from here", file.span)
        tables[kind] = _Table(kind, files[file.raw])
    members = {kind: tuple(tables[kind].members()) if kind in tables else kind.members for kind in kinds}
    exact = {name.text: name.text for names in members.values() for name in names}
    names, filled = {_folded(name): name for name in exact} | exact, dict[s.Node, s.NamesKind]()
    for kind, table in tables.items():
        cells = [
            (table.cell(row, column), attribute.type)
            for row in table.rows
            for column, attribute in zip(table.columns, kind.attributes, strict=True)
        ]
        entries = tuple(s.Entry(cell.span, table.value(cell, type, names), table.where(cell)) for cell, type in cells)
        filled[kind] = replace(kind, members=members[kind], entries=entries)

    def changed(change: s.Declaration | s.Replace | s.Remove) -> s.Declaration | s.Replace | s.Remove:
        if isinstance(change, s.Replace) and change.replacement in filled:
            return replace(change, replacement=filled[change.replacement])
        return filled.get(change, change)

    return [
        replace(one, changes=tuple(map(changed, one.changes)))
        if isinstance(one, s.Edition) and filled
        else filled.get(one, one)
        for one in top_level
    ]

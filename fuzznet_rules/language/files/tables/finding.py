"""Finds the tables that the rules name, and reads each as text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from fuzznet_rules.language import limits
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.files.reading import beside, decode_text, outside, read_bytes, relative_name
from fuzznet_rules.language.files.tables.workbooks import is_workbook, read_sheet
from fuzznet_rules.language.parsing.parser import parse
from fuzznet_rules.language.source import Source, Span


def declared_in(top_level: Iterable[s.TopLevel]) -> Iterator[s.Node]:
    """Each declaration, with those of the editions."""
    for declaration in top_level:
        yield declaration
        for change in declaration.changes if isinstance(declaration, s.Edition) else ():
            yield change.replacement if isinstance(change, s.Replace) else change


def _from_disk(rules: Source, name: PurePosixPath) -> tuple[str, bytes]:
    try:
        path = beside(Span(rules, 0, 0), str(name))
    except RulesError as problem:
        raise RulesError(*(replace(one, span=None) for one in problem.diagnostics)) from None
    return str(path), read_bytes(path, limits.WORKBOOK_BYTES)


def table_from(path: str, data: bytes, kind: s.NamesKind) -> Source:
    """The kind's table, given the bytes of its file."""
    sheet = kind.sheet
    if is_workbook(data):
        return replace(read_sheet(path, data, sheet and sheet.raw), named=kind.table)
    if sheet:
        raise error("bad-table", "only a workbook has sheets", sheet.span, "leave out `sheet` and its name")
    if len(data) > limits.TABLE_BYTES:
        raise limits.too_large("this file has too many bytes", limits.TABLE_BYTES, Span(Source(path, ""), 0, 0))
    return Source(path, re.sub(r"\r\r\n|\r\n?", "\n", decode_text(path, data)), named=kind.table)


def with_tables(
    sources: Sequence[Source], read: Callable[[Source, PurePosixPath], tuple[str, bytes] | None] = _from_disk
) -> tuple[Source, ...]:
    """The rule files, and then the tables that they name. `read` gives None for a file that is out of the folder."""
    found: dict[tuple[str, str], Source] = {}
    for source in sources:
        for kind in declared_in(parse(source).declarations):
            if not (isinstance(kind, s.NamesKind) and (file := kind.file)) or kind.table in found:
                continue
            name = relative_name(file.raw, file.span)
            try:
                if (content := read(source, name)) is None:
                    raise outside(file.span)
                found[kind.table] = table_from(*content, kind)
            except (OSError, ValueError, RuntimeError) as problem:
                raise error("unreadable-file", f"cannot read this file: {problem}", file.span) from None
            except RulesError as problem:
                place = (kind.sheet or file).span
                raise RulesError(*(replace(one, span=one.span or place) for one in problem.diagnostics)) from None
    return (*sources, *found.values())

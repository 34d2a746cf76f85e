"""The program that `workbooks` runs. It is given a workbook on standard input, and prints one sheet in JSON.

Calamine reads the values. It takes an error, or a formula that was never worked out, for a blank, and a percentage for
its fraction. Those cells are looked for here, so that each reads as it does on screen.
"""

import json
import re
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, SheetTypeEnum

Marks = Iterator[tuple[int, int, str]]
"""The row and column of a cell, from 0, with `%` or what it shows."""
_MEMORY = 600 << 20
_MEDIA = re.compile(r".*\.(png|jpe?g|gif|bmp|tiff?|webp|svg|emf|wmf|wdp|pdf)", re.IGNORECASE)
_XLS_ERROR = re.compile(rb"\x05\x02\x08\x00(....)...\x01|\x06\x00..(....)..\x02\x00.\x00\x00\x00\xff\xff", re.DOTALL)
_ATTRIBUTE = re.compile(rb"""(?:\w+:)?([-\w]+)=["']([^"']*)""")


class _TooLarge(Exception):
    """Its argument names the limit."""


def _elements(xml: bytes, tag: str) -> list[dict[str, str]]:
    """The attributes of each element at that path, without their name spaces."""
    found = ElementTree.fromstring(xml).iterfind(".//" + "/".join(f"{{*}}{one}" for one in tag.split("/")))
    return [{name.rpartition("}")[2]: value for name, value in one.attrib.items()} for one in found]


def _xlsx_marks(parts: dict[str, bytes], sheet: str) -> Marks:
    link = next(one["id"] for one in _elements(parts["xl/workbook.xml"], "sheet") if one["name"] == sheet)
    target = next(one for one in _elements(parts["xl/_rels/workbook.xml.rels"], "Relationship") if one["Id"] == link)
    xml = parts["xl/" + target["Target"].lower().removeprefix("/").removeprefix("xl/")]
    styles = parts.get("xl/styles.xml", b"<none/>")
    custom = {one["numFmtId"]: re.sub(r'"[^"]*"|\\.', "", one["formatCode"]) for one in _elements(styles, "numFmt")}
    formats = {"9": "%", "10": "%"} | custom
    is_percent = ["%" in formats.get(one.get("numFmtId", ""), "") for one in _elements(styles, "cellXfs/xf")]
    percent = {str(at).encode() for at, found in enumerate(is_percent) if found}
    if not (percent or re.search(rb't="e"|[<:]f[ >]', xml)):
        return
    for cell in re.finditer(rb"<(?:\w+:)?c ([^>/]*)>(.*?)</(?:\w+:)?c>", xml, re.DOTALL):
        own, value = dict(_ATTRIBUTE.findall(cell[1])), re.search(rb"[<:]v>([^<]+)", cell[2])
        is_unsaved = not value and own.get(b"t", b"n") == b"n" and re.search(rb"[<:]f[ >]", cell[2])
        mark = "#UNSAVED!" if is_unsaved else "%" if own.get(b"s") in percent else ""
        mark = value[1].decode() if value and own.get(b"t") == b"e" else mark
        if mark and (place := re.fullmatch(rb"([A-Z]+)([0-9]+)", own.get(b"r", b""))):
            column = sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(place[1])))
            yield int(place[2]) - 1, column - 1, mark


def _ods_marks(xml: bytes, place: int) -> Marks:
    table, row, column, rows = re.split(rb"<table:table[ >]", xml)[place + 1], 0, 0, 1
    if not re.search(rb'"percentage"|:formula=', table):
        return
    for tag in re.finditer(rb"<table:(?:covered-)?table-(row|cell)([ />][^>]*)(?:>\s*<text:p>([^<]*))?", table):
        own = dict(_ATTRIBUTE.findall(tag[2]))
        if tag[1] == b"row":
            row, column, rows = row + rows, 0, int(own.get(b"number-rows-repeated", 1))
            continue
        first, column = column, column + int(own.get(b"number-columns-repeated", 1))
        shown = (tag[3] or b"").decode() if own.get(b"value-type") else "#UNSAVED!"
        if mark := "%" if own.get(b"value-type") == b"percentage" else shown * (b"formula" in own):
            yield from ((down - 1, across, mark) for down in range(row, row + rows) for across in range(first, column))


def _xls_marks(data: bytes) -> Marks:
    """Of every sheet. A mark counts only where the cell is blank."""
    for found in _XLS_ERROR.finditer(data):
        row, column = struct.unpack("<HH", found[1] or found[2])
        yield row, column, "#ERROR!"


def _unpacked(data: bytes, most: int) -> dict[str, bytes]:
    """Python reads no more of a part than its stated size."""
    with ZipFile(BytesIO(data)) as archive:
        parts = [one for one in archive.infolist() if not _MEDIA.fullmatch(one.filename)]
        if sum(one.file_size for one in parts) > most:
            raise _TooLarge("bytes")
        return {one.filename.replace("\\", "/").lower(): archive.read(one) for one in parts}


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).replace("\t", " ").replace("\r\n", "\n").replace("\r", "\n").replace("\n", "\u2028")


def _read(data: bytes, asked: dict[str, Any]) -> dict[str, Any]:
    parts = _unpacked(data, asked["bytes"]) if data.startswith(b"PK") and is_zipfile(BytesIO(data)) else {}
    repeats = re.finditer(
        rb'number-rows-repeated="([0-9]{5,})"((?:(?!</table:table-row>).)*)', parts.get("content.xml", b"")
    )
    if any(int(one[1]) > asked["rows"] and b"value-type" in one[2] for one in repeats):
        raise _TooLarge("rows")
    book = CalamineWorkbook.from_filelike(BytesIO(data))
    names = [one.name for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
    wanted = (asked["sheet"] or names[0]).strip().casefold()
    if (name := next((one for one in names if one.strip().casefold() == wanted), None)) is None:
        return {"sheets": names}
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height > asked["rows"] or height * width > asked["cells"]:
        raise _TooLarge("rows" if height > asked["rows"] else "cells")
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    marks = _xlsx_marks(parts, name) if "xl/workbook.xml" in parts else iter(()) if parts else _xls_marks(data)
    for row, column, mark in _ods_marks(parts["content.xml"], names.index(name)) if "content.xml" in parts else marks:
        if mark == "%" and row < len(rows) and column < width and type(value := rows[row][column]) in (int, float):
            rows[row][column] = f"{value * 100:.13g}%"
        elif mark != "%" and row < len(rows) and column < asked["cells"] // height and (parts or column < width):
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = mark if rows[row][column] == "" else rows[row][column]
    if sum(len(cell) for row in rows for cell in row if isinstance(cell, str)) > asked["text"]:
        raise _TooLarge("text")
    return {"sheets": names, "text": "\n".join("\t".join(map(_shown, row)) for row in rows)}


def main() -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    try:
        answer = _read(sys.stdin.buffer.read(), json.loads(sys.argv[1]))
    except _TooLarge as limit:
        answer = {"over": limit.args[0]}
    except MemoryError:
        answer = {"over": "cells"}
    except BaseException as problem:  # Calamine's panics are no `Exception`.
        answer = {"over": "cells"} if "Cell limit" in str(problem) else {"damage": str(problem) or "it is damaged"}
    print(json.dumps(answer))


if __name__ == "__main__":
    main()

"""The program that `workbooks` runs. It is given a workbook on standard input, and prints one sheet in JSON.

Calamine reads the values. It takes an error, or a formula that was never worked out, for a blank, and knows nothing of
formats. Those cells are looked for here, so that each reads as it does on screen.
"""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO, StringIO
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineWorkbook, SheetTypeEnum

_MEMORY = 600 << 20
_MEDIA = re.compile(r".*\.(png|jpe?g|gif|bmp|tiff?|webp|svg|emf|wmf|wdp|pdf)", re.IGNORECASE)
_ATTRIBUTE = re.compile(rb"""(?:\w+:)?([-\w]+)=["']([^"']*)""")


class _Look(NamedTuple):
    """How one cell looks. Rows and columns count from 0."""

    row: int
    column: int
    shown: str = ""
    """What the cell shows, if it holds no value."""
    form: str = ""
    """The form of a number: `%`, or the zeros that it is padded to."""
    is_struck: bool = False
    down_to: int = 0
    """The last row that the cell is merged over."""


class _TooLarge(Exception):
    """A workbook is over a limit, which the argument names."""


def _elements(xml: bytes, tag: str) -> list[dict[str, str]]:
    """The attributes of each element at that path, without their name spaces."""
    found = ElementTree.fromstring(xml).iterfind(".//" + "/".join(f"{{*}}{one}" for one in tag.split("/")))
    return [{name.rpartition("}")[2]: value for name, value in one.attrib.items()} for one in found]


def _format(code: str) -> str:
    plain = re.sub(r'"[^"]*"|\\.', "", code)
    return "%" if "%" in plain else plain if re.fullmatch("00+", plain) else ""


def _xlsx_place(name: bytes) -> tuple[int, int]:
    letters = name.rstrip(b"0123456789")
    column = sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(letters)))
    return int(name[len(letters) :]) - 1, column - 1


def _xlsx_looks(parts: dict[str, bytes], sheet: str) -> Iterator[_Look]:
    link = next(one["id"] for one in _elements(parts["xl/workbook.xml"], "sheet") if one["name"] == sheet)
    target = next(one for one in _elements(parts["xl/_rels/workbook.xml.rels"], "Relationship") if one["Id"] == link)
    xml = parts["xl/" + target["Target"].lower().removeprefix("/").removeprefix("xl/")]
    for first, last in re.findall(rb'mergeCell ref="([A-Z]+[0-9]+):([A-Z]+[0-9]+)', xml):
        yield _Look(*_xlsx_place(first), down_to=_xlsx_place(last)[0])
    styles = parts.get("xl/styles.xml", b"<none/>")
    formats = {"9": "%", "10": "%"} | {one["numFmtId"]: one["formatCode"] for one in _elements(styles, "numFmt")}
    strikes = (font.find("{*}strike") for font in ElementTree.fromstring(styles).iterfind("{*}fonts/{*}font"))
    struck = {str(at) for at, one in enumerate(strikes) if one is not None and one.get("val") not in ("0", "false")}
    looks = {
        str(at).encode(): (_format(formats.get(one.get("numFmtId", ""), "")), one.get("fontId") in struck)
        for at, one in enumerate(_elements(styles, "cellXfs/xf"))
    }
    if not (any(map(any, looks.values())) or re.search(rb't="e"|[<:]f[ >]', xml)):
        return
    for cell in re.finditer(rb"<(?:\w+:)?c ([^>/]*)>(.*?)</(?:\w+:)?c>", xml, re.DOTALL):
        own, value = dict(_ATTRIBUTE.findall(cell[1])), re.search(rb"[<:]v>([^<]+)", cell[2])
        is_unsaved = not value and own.get(b"t", b"n") == b"n" and re.search(rb"[<:]f[ >]", cell[2])
        shown = value[1].decode() if value and own.get(b"t") == b"e" else "#UNSAVED!" if is_unsaved else ""
        look = looks.get(own.get(b"s", b""), ("", False))
        if (shown or any(look)) and re.fullmatch(rb"[A-Z]+[0-9]+", own.get(b"r", b"")):
            yield _Look(*_xlsx_place(own[b"r"]), shown, *look)


def _ods_looks(xml: bytes, place: int) -> Iterator[_Look]:
    styles, *tables = re.split(rb"<table:table[ >]", xml)
    named = re.findall(rb'<style:style [^>]*?style:name="([^"]*)"((?:(?!<style:style ).)*)', styles, re.DOTALL)
    struck = {name for name, style in named if re.search(rb'line-through-style="(?!none)', style)}
    table, row, column, rows = tables[place], 0, 0, 1
    if not (struck or re.search(rb'"percentage"|:formula=|rows-spanned|<text:p>0[0-9]', table)):
        return
    for tag in re.finditer(rb"<table:(?:covered-)?table-(row|cell)([ />][^>]*)(?:>\s*<text:p>([^<]*))?", table):
        own, text = dict(_ATTRIBUTE.findall(tag[2])), (tag[3] or b"").decode()
        if tag[1] == b"row":
            row, column, rows = row + rows, 0, int(own.get(b"number-rows-repeated", 1))
            continue
        first, column = column, column + int(own.get(b"number-columns-repeated", 1))
        sort, more = own.get(b"value-type"), int(own.get(b"number-rows-spanned", 1)) - 1
        shown = "" if b"formula" not in own else text if sort else "#UNSAVED!"
        form = "%" if sort == b"percentage" else "0" * len(text) if re.fullmatch("0[0-9]+", text) else ""
        is_struck = bool(sort) and own.get(b"style-name") in struck
        for down in range(row - 1, row - 1 + rows) if shown or form or is_struck or more else ():
            yield from (_Look(down, across, shown, form, is_struck, down + more) for across in range(first, column))


def _xls_looks(data: bytes, name: str) -> Iterator[_Look]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, logfile=StringIO(), formatting_info=True, ragged_rows=True)
    sheet = book.sheet_by_name(name)
    yield from (_Look(top, left, down_to=end - 1) for top, end, left, _ in sheet.merged_cells)
    for row, cells in enumerate(sheet.get_rows()):
        for column, cell in enumerate(cells):
            style = book.xf_list[cell.xf_index]
            form = book.format_map.get(style.format_key)
            shown = xlrd.error_text_from_code.get(cell.value, "#ERROR!") if cell.ctype == xlrd.XL_CELL_ERROR else ""
            look = _format((form and form.format_str) or ""), bool(book.font_list[style.font_index].struck_out)
            if shown or any(look):
                yield _Look(row, column, shown, *look)


def _as_on_screen(rows: list[list[Any]], looks: list[_Look], most_columns: int) -> None:
    """Makes the rows read as on screen. A cell merged downwards counts in each row that has anything of its own."""
    for row, column, shown, form, _, _ in (one for one in looks if one.row < len(rows) and one.column < most_columns):
        cells = rows[row]
        cells += [""] * (column + 1 - len(cells))
        if type(value := cells[column]) in (int, float) and form:
            cells[column] = f"{value * 100:.13g}%" if form == "%" else _shown(value).zfill(len(form))
        elif value == "":
            cells[column] = shown
    for look in (one for one in looks if one.row < len(rows) and one.column < len(rows[one.row])):
        for cells in rows[look.row + 1 : look.down_to + 1]:
            if look.column < len(cells) and any(cell != "" for cell in cells):
                cells[look.column] = rows[look.row][look.column]


def _unpacked(data: bytes, most: int) -> dict[str, bytes]:
    """The workbook's parts by name, without its pictures. Python reads no more of a part than its stated size."""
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
    if "content.xml" in parts:
        looks = list(_ods_looks(parts["content.xml"], names.index(name)))
    else:
        looks = list(
            _xlsx_looks(parts, name) if "xl/workbook.xml" in parts else () if parts else _xls_looks(data, name)
        )
    _as_on_screen(rows, looks, asked["cells"] // max(height, 1))
    if sum(len(cell) for row in rows for cell in row if isinstance(cell, str)) > asked["text"]:
        raise _TooLarge("text")
    text = "\n".join("\t".join(map(_shown, row)) for row in rows)
    return {"sheets": names, "text": text, "struck": [one[:2] for one in looks if one.is_struck]}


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

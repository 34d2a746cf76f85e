"""Reads a table as the rules would, and gives it back as plain values."""

import re
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.rulebook.pages.attribute_tables import attribute_rows

KINDS = "kind Good: wool, ore, sea_salt\nkind Trait: Wild, Tame\n"


class Folder:
    """Its rules read `Card` from one file."""

    def __init__(self, path, attributes, table=None, more="", file="cards.csv"):
        self.path, self.file = path, path / file
        if table is not None:
            self.file.write_bytes(table.encode())
        kind = f'kind Card from "{file}"' + f" with {attributes}" * bool(attributes)
        self.rules = path / "game.rules"
        turn = "" if "turn:" in more else 'turn:\n    choose pick(card in Card) "{card}"\n'
        self.rules.write_text(f'language 1\ngame "T"\nplayers 1\n{KINDS}{kind}\n{turn}{more}\n', encoding="utf-8")

    def compiled(self):
        return compile_game(rules := read_rules(self.rules), variant(rules))

    @property
    def cards(self):
        """Each as a player reads it: its label, and then its attributes."""
        compiled = self.compiled()
        return [tuple(row) for row in attribute_rows(compiled, compiled.edition.rules["Card"])[1:]]

    @property
    def note(self):
        return read_rules(self.rules).analysis.tables[0]

    @property
    def errors(self):
        with pytest.raises(RulesError) as caught:
            self.compiled()
        return caught.value.diagnostics

    def take_the_advice(self):
        """Adds each line that an error says to add, and returns those."""
        lines = list(
            dict.fromkeys(re.search("add this line to the rules: `(.*?)`", one.help)[1] for one in self.errors)
        )
        self.rules.write_text(self.rules.read_text(encoding="utf-8") + "\n".join([*lines, ""]), encoding="utf-8")
        return lines


def _cells(rows):
    """A cell that is a pair has a look: a number format, `struck`, or `merged` with the cell below."""
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            if cell is not None:
                yield down, across, *(cell if isinstance(cell, tuple) else (cell, ""))


def write_xlsx(path, sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for down, across, value, look in _cells(rows):
            cell = sheet.cell(down + 1, across + 1, value)
            if look == "merged":
                sheet.merge_cells(f"{cell.coordinate}:{cell.offset(1).coordinate}")
            elif look == "struck":
                cell.font = openpyxl.styles.Font(strike=True)
            elif look:
                cell.number_format = look
    book.save(path)


def write_xls(path, sheets):
    import xlwt

    book = xlwt.Workbook()
    for title, rows in sheets.items():
        sheet = book.add_sheet(title)
        for down, across, value, look in _cells(rows):
            if value == "#REF!":
                sheet.row(down).set_cell_error(across, value)
            elif look == "merged":
                sheet.write_merge(down, down + 1, across, across, value)
            else:
                style = ("font: struck_out on", None) if look == "struck" else ("", look or None)
                sheet.write(down, across, value, xlwt.easyxf(*style) if look else xlwt.Style.default_style)
    book.save(str(path))


def write_ods(path, sheets, repeats=1):
    """The last row of each sheet is there `repeats` times."""

    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        value, look = value if isinstance(value, tuple) else (value, "")
        if value == "#REF!":
            own = 'table:formula="of:=#REF!" office:value-type="string" office:string-value=""'
        elif isinstance(value, str):
            own = 'office:value-type="string"'
        elif look == "0%":
            own = f'office:value-type="percentage" office:value="{value}"'
        else:
            own = f'office:value-type="float" office:value="{value}"'
        own += {"merged": ' table:number-rows-spanned="2"', "struck": ' table:style-name="cut"'}.get(look, "")
        shown = str(value).zfill(look.count("0"))
        lines = "".join(f"<text:p>{line.replace('&', '&amp;')}</text:p>" for line in shown.split("\n"))
        return f"<table:table-cell {own}>{lines}</table:table-cell>"

    def table(title, rows):
        times = [1] * (len(rows) - 1) + [repeats]
        written = (
            f'<table:table-row table:number-rows-repeated="{count}">{"".join(map(cell, row))}</table:table-row>'
            for row, count in zip(rows, times, strict=True)
        )
        return f'<table:table table:name="{title}">{"".join(written)}</table:table>'

    spaces = " ".join(
        f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in ("office", "style", "table", "text")
    )
    struck = (
        '<style:style style:name="cut"><style:text-properties style:text-line-through-style="solid"/></style:style>'
    )
    body = "".join(table(*one) for one in sheets.items())
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:automatic-styles>{struck}</office:automatic-styles>"
            f"<office:body><office:spreadsheet>{body}"
            "</office:spreadsheet></office:body></office:document-content>",
        )

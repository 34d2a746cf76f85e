"""Prints tables of figures, whole: a narrow terminal gets them in parts, never with digits cut off."""

import shutil
import sys
from collections.abc import Sequence

from rich.box import SIMPLE_HEAD
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fuzznet_rules.cli.output.terminal import plain

_GAP = 3


def show_table(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints a table whose rows each start with their label. Lines of a cell after its first are dimmed."""
    cells = [[plain(cell) for cell in row] for row in ([title, *headings], *rows)]
    widths = [
        max(cell_len(line) for cell in column for line in cell.split("\n")) for column in zip(*cells, strict=True)
    ]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sum(widths) + _GAP * len(widths)
    parts: list[list[int]] = []
    for column in range(1, len(widths)):
        if not parts or sum(widths[at] + _GAP for at in parts[-1]) + widths[column] > room:
            parts.append([0])
        parts[-1].append(column)
    console = Console(width=sum(widths) + _GAP * len(widths), highlight=False)
    for part in parts:
        table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for at in part:
            table.add_column(Text(cells[0][at]), justify="right" if at else "left")
        for row in cells[1:]:
            table.add_row(
                *(
                    Text.assemble(row[at].partition("\n")[0], ("".join(row[at].partition("\n")[1:]), "dim"))
                    for at in part
                )
            )
        console.print()
        console.print(table)

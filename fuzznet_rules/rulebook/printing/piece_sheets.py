"""Lays out boards and tokens on sheets that are printed on one side. Lengths are in millimetres."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import ceil, inf
from typing import NamedTuple

from fuzznet_rules.rulebook.printing.paper import Box, Page, Paper
from fuzznet_rules.rulebook.printing.pieces import HEIGHT, WIDTH, Cutout
from fuzznet_rules.rulebook.printing.press import Press

_HEADING, _GAP, _TOP, _SLACK = 5.0, 8.0, 15.0, 0.01
_HAIRLINE = "#c8c8c8"


class _Block(NamedTuple):
    """Pieces in cells of one size that touch, so that one cut serves two."""

    heading: str
    width: float
    height: float
    columns: int
    is_turned: bool
    pieces: Sequence[Cutout]

    @property
    def rows(self) -> int:
        return ceil(len(self.pieces) / self.columns)

    @property
    def above(self) -> float:
        return _HEADING if self.heading else 0


def _length(width: float, height: float, count: int) -> float:
    """How much of a sheet's height so many pieces take."""
    fits = width <= WIDTH + _SLACK and height <= HEIGHT + _SLACK
    return ceil(count / ((WIDTH + _SLACK) // width)) * height if fits else inf


def _blocks(pieces: Sequence[Cutout]) -> Iterator[_Block]:
    """Boards of one size go together, and so do the tokens of one component."""
    groups: dict[object, list[Cutout]] = {}
    for one in sorted(pieces, key=lambda one: not one.is_board):
        groups.setdefault((one.width, one.height) if one.is_board else one.title, []).append(one)
    for group in groups.values():
        width, height = max(one.width for one in group), max(one.height for one in group)
        is_turned = group[0].is_board and _length(height, width, len(group)) < _length(width, height, len(group))
        width, height = (height, width) if is_turned else (width, height)
        heading, columns = "" if group[0].is_board else group[0].title, max(1, int((WIDTH + _SLACK) // width))
        most = columns * max(1, int((HEIGHT + _SLACK - _HEADING * bool(heading)) // height))
        for start in range(0, len(group), most):
            some = group[start : start + most]
            yield _Block(heading, width, height, min(columns, len(some)), is_turned, some)


def _draw(page: Page, block: _Block, left: float, top: float) -> None:
    whole, cells = Box(left, top, block.columns * block.width, block.rows * block.height), []
    for at, piece in enumerate(block.pieces):
        row, column = divmod(at, block.columns)
        cells.append(cell := Box(left + column * block.width, top + row * block.height, block.width, block.height))
        width, height = (piece.height, piece.width) if block.is_turned else (piece.width, piece.height)
        box = Box(cell.left + (cell.width - width) / 2, cell.top + (cell.height - height) / 2, width, height)
        page.picture(piece.svg, box, piece.title, -90 if block.is_turned else 0)
        corners = [(cell.left, cell.top), (cell.right, cell.top), (cell.right, cell.bottom), (cell.left, cell.bottom)]
        for start, end in pairwise([*corners, corners[0]]):
            page.line(start, end, _HAIRLINE)
    page.cut_marks(cells, whole, 2.2)
    if block.heading:
        page.words(block.heading, left + WIDTH / 2, top - _HEADING - 0.3, WIDTH, is_centred=False)


def piece_sheets(press: Press, pieces: Sequence[Cutout], paper: Paper, title: str) -> Iterator[Page]:
    """Each sheet and then its empty back, so that they can be printed with the cards. Each block goes on the first
    sheet that has room for it."""
    pages: list[Page] = []
    used: list[float] = []
    for block in _blocks(pieces):
        tall = block.above + block.rows * block.height
        at = next((at for at, top in enumerate(used) if top + tall <= HEIGHT + _SLACK), len(used))
        if at == len(used):
            pages.append(Page(press, paper))
            used.append(0)
        _draw(pages[at], block, (paper.width - WIDTH) / 2, _TOP + used[at] + block.above)
        used[at] += tall + _GAP
    for number, page in enumerate(pages, 1):
        label, back = f"{title}, pieces {number} of {len(pages)}", Page(press, paper)
        for side, words in ((page, label), (back, f"{label}: the back, which is empty")):
            side.words(words, paper.width / 2, paper.height - 11, WIDTH)
            yield side

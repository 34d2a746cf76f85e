"""Draws the rules' pictures as text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from fuzznet_rules.cli.terminal import plain
from fuzznet_rules.ir.expressions import Array, Const, Expr, Load, nodes
from fuzznet_rules.ir.interpret import evaluate, write
from fuzznet_rules.ir.lowering.pictures import BoardLayout, GridLayout, Picture
from fuzznet_rules.ir.statements import Shown

SEAT_COLOURS = ("red", "cyan", "green", "yellow", "magenta", "blue")
_GLYPHS = {"disc": "●", "ring": "○", "square": "■", "cross": "✕", "wire": "→", "empty": "·"}
_ASCII = {"disc": "*", "ring": "o", "square": "#", "cross": "x", "wire": ">", "empty": "."}


@dataclass(frozen=True)
class _Piece:
    shape: str
    label: str
    owner: int
    meaning: str


def arrays_shown(picture: Picture) -> set[Array]:
    roots: list[Expr] = []
    for mark in picture.marks:
        labels = (expr for part in mark.label if isinstance(part, Shown) for item in part.items for expr in item)
        roots += (mark.shown, mark.owner, *mark.at, *labels)
    return {node.array for node in nodes(*roots) if isinstance(node, Load)}


def aligned(rows: Sequence[Sequence[Text]], gap: int) -> list[Text]:
    widths = [max(cell.cell_len for cell in column) + gap for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        padded = (Text.assemble(cell, " " * (width - cell.cell_len)) for cell, width in zip(row, widths, strict=True))
        lines.append(Text().join(padded))
        lines[-1].rstrip()
    return lines


class Drawing:
    """Raises `RuleFault` if a mark does."""

    def __init__(self, picture: Picture, cells: Sequence[int], *, unicode: bool) -> None:
        self._picture, self._glyphs = picture, _GLYPHS if unicode else _ASCII
        self._pieces: dict[tuple[int, ...], list[_Piece]] = defaultdict(list)
        for mark in picture.marks:
            if evaluate(mark.shown, cells):
                piece = _Piece(mark.shape, plain(write(mark.label, cells)), evaluate(mark.owner, cells), mark.meaning)
                self._pieces[tuple(evaluate(place, cells) for place in mark.at)].append(piece)
        owners = {mark.owner.low if isinstance(mark.owner, Const) else -1 for mark in picture.marks}
        self._one_owner = owners <= {0, picture.seat}

    def lines(self) -> list[Text]:
        layout = self._picture.layout
        rows = list(self._board(layout) if isinstance(layout, BoardLayout) else self._grid(layout))
        return aligned(rows, 2)

    def key(self) -> dict[str, str]:
        """What the marks on show mean, with their signs."""
        signs = self._glyphs | {"badge": "( )", "highlight": "[ ]"}
        pieces = (piece for pieces in self._pieces.values() for piece in pieces)
        return {plain(piece.meaning): signs[piece.shape] for piece in pieces if piece.meaning and piece.shape in signs}

    def _place(self, name: str, *at: int) -> Text:
        pieces, text = self._pieces.get(at, []), Text(name)
        for piece in sorted(pieces, key=lambda piece: piece.shape != "text"):
            if piece.shape == "text":
                written = f"{' ' if name else ''}{piece.label} "
            elif piece.shape == "badge":
                written = f"({piece.label})"
            else:
                seat = "" if self._one_owner or not piece.owner else str(piece.owner)
                sign = self._glyphs.get(piece.shape, "") + seat
                written = f"{sign}:{piece.label}" if seat and piece.label else sign + piece.label
            text.append(written, SEAT_COLOURS[(piece.owner - 1) % len(SEAT_COLOURS)] if piece.owner else None)
        text.rstrip()
        if any(piece.shape == "highlight" for piece in pieces):
            return Text.assemble("[", text or " ", "]")
        return text or Text(self._glyphs["empty"], "dim")

    def _board(self, layout: BoardLayout) -> Iterator[list[Text]]:
        """Each space lists the spaces that its lines run to. A mark on a line stands beside the far end."""
        words = layout.columns[0].sort.words
        for row in range(max(map(len, layout.columns))):
            line = []
            for column in layout.columns:
                text = Text()
                for space in column.values[row : row + 1]:
                    text += self._place(words(space), space)
                    ends = [end for start, end in layout.wires if start == space]
                    text.append(f" {self._glyphs['wire']}" if ends else "", "dim")
                    for end in ends:
                        marked = (space, end) in self._pieces
                        text += Text(" ") + (self._place(words(end), space, end) if marked else Text(words(end), "dim"))
                line.append(text)
            yield line

    def _grid(self, layout: GridLayout) -> Iterator[list[Text]]:
        across, down = layout.across, layout.rows
        heading = [Text(across.sort.words(value), "dim") for value in across.values]
        if down is None:
            yield from (heading, [self._place("", value) for value in across.values])
            return
        rows = [[Text(), *heading]]
        for row in down.values:
            rows.append([Text(down.sort.words(row), "dim"), *(self._place("", value, row) for value in across.values)])
        yield from reversed(rows) if layout.upwards else rows

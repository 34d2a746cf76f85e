"""Draws the rules' pictures as text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from rich.text import Text

from fuzznet_rules.cli.output.terminal import plain
from fuzznet_rules.ir.pictures import BoardLayout, GridLayout, MapLayout, TableLayout
from fuzznet_rules.view.pictures.scenes import Placed, Scene

SEAT_COLOURS = ("red", "cyan", "green", "yellow", "magenta", "blue")
_IN_A_LINE = 6
_GLYPHS = {
    "disc": "●",
    "ring": "○",
    "square": "■",
    "card": "■",
    "cross": "✕",
    "figure": "♟",
    "house": "▲",
    "tower": "♜",
    "wire": "→",
    "empty": "·",
}
_ASCII = {
    "disc": "*",
    "ring": "o",
    "square": "#",
    "card": "#",
    "cross": "x",
    "figure": "&",
    "house": "^",
    "tower": "H",
    "wire": ">",
    "empty": ".",
}


def aligned(rows: Sequence[Sequence[Text]], gap: int) -> list[Text]:
    widths = [max(cell.cell_len for cell in column) + gap for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        padded = (Text.assemble(cell, " " * (width - cell.cell_len)) for cell, width in zip(row, widths, strict=True))
        lines.append(Text().join(padded))
        lines[-1].rstrip()
    return lines


def _letters(layout: TableLayout, tile: int, turn: int) -> list[str]:
    """The lines of a tile, or its name if it has no rim."""
    words = layout.tiles.sort.spoken
    if not (rim := layout.rims.get(tile)):
        return [plain(words(tile)) + "'" * turn]
    along = len(rim) // 4
    letters = [plain(words(rim[at - turn * along]))[0] for at in range(len(rim))]
    top, right, bottom, left = (letters[side * along : (side + 1) * along] for side in range(4))
    middle = (f"{one}{' ' * (2 * along + 1)}{other}" for one, other in zip(reversed(left), right, strict=True))
    return [f"  {' '.join(top)}", *middle, f"  {' '.join(reversed(bottom))}"]


def loose_tiles(layout: TableLayout, tiles: Sequence[int]) -> list[Text]:
    """Tiles side by side, before they are turned, each under its name."""
    blocks = ([plain(layout.tiles.sort.words(tile)), *_letters(layout, tile, 0)] for tile in tiles)
    return aligned([[*map(Text, row)] for row in zip(*blocks, strict=True)], 3)


class TextPicture:
    """A scene with some marks, drawn as text."""

    def __init__(self, scene: Scene, marks: Sequence[Placed], *, unicode: bool) -> None:
        self._scene, self._glyphs = scene, _GLYPHS if unicode else _ASCII
        self._pieces: dict[tuple[int, ...], list[Placed]] = defaultdict(list)
        for mark in marks:
            self._pieces[mark.at].append(mark._replace(label=plain(mark.label)))

    def lines(self) -> list[Text]:
        layout = self._scene.picture.layout
        if isinstance(layout, GridLayout) and layout.hexagonal:
            return [*self._hexes(layout), *self._on_the_rim(layout)]
        if isinstance(layout, TableLayout):
            return self._table(layout)
        if isinstance(layout, MapLayout):
            return aligned(list(self._map(layout)), 2)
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
            elif piece.shape == "die":
                written = f"[{piece.label}]"
            elif piece.shape == "badge":
                written = f"({piece.label})"
            else:
                seat = piece.whose
                sign = self._glyphs.get(piece.shape, "") + seat
                written = f"{sign}:{piece.label}" if seat and piece.label else sign + piece.label
            text.append(written, SEAT_COLOURS[(piece.owner - 1) % len(SEAT_COLOURS)] if piece.owner else None)
        text.rstrip()
        if any(piece.shape == "highlight" for piece in pieces):
            return Text.assemble("[", text or " ", "]")
        return text or Text(self._glyphs["empty"], "dim")

    def _board(self, layout: BoardLayout) -> Iterator[list[Text]]:
        """A board's rows. Each space lists where its lines run to. A mark on a line stands beside the far end."""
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

    def _map(self, layout: MapLayout) -> Iterator[list[Text]]:
        """Each place, with the routes that start there."""
        words = layout.places.sort.words
        for place in layout.places.values:
            lines = []
            for route in (one for one in layout.routes if one.ends[0] == place):
                at = next((one for one in ((route.value,), route.ends, route.ends[::-1]) if one in self._pieces), ())
                lines.append(
                    self._place(
                        plain(
                            f"{words(route.ends[1])} ({words(route.value)})" if route.value else words(route.ends[1])
                        ),
                        *at,
                    )
                )
            yield [
                self._place(plain(words(place)), place),
                Text(f"{self._glyphs['wire']} " if lines else "") + Text(", ").join(lines),
            ]

    def _on_the_rim(self, layout: GridLayout) -> Iterator[Text]:
        """What lies on the corners and edges of hexes, a few to a line."""
        marked = [one.value for one in layout.rim if (one.value,) in self._pieces and layout.spaces]
        told = [self._place(f"{layout.spaces.sort.words(one)} ", one) for one in marked if layout.spaces]
        yield from (Text("  ").join(told[at : at + _IN_A_LINE]) for at in range(0, len(told), _IN_A_LINE))

    def _table(self, layout: TableLayout) -> list[Text]:
        """Each tile as the first letters of the parts round its rim, and then what lies on the tiles."""
        tiles = {at[:2]: at[3:] for at in self._pieces if at[3:]}
        columns, rows = (
            range(min(own, default=0), max(own, default=0) + 1) for own in zip((0, 0), *tiles, strict=True)
        )
        blocks = {at: _letters(layout, *lying) for at, lying in tiles.items()}
        height = layout.points // 4 + 2 if layout.points else 1
        grid = [[Text(), *(Text(str(column), "dim") for column in columns)]]
        for row, line in product(reversed(rows), range(height)):
            cells = (Text(blocks[column, row][line] if (column, row) in blocks else "") for column in columns)
            grid.append([Text(str(row) if line == height // 2 else "", "dim"), *cells])
        others = (at for at in list(self._pieces) if not at[3:])
        return [*aligned(grid, 2), *(self._place(f"{self._scene.place_words(at).strip()}: ", *at) for at in others)]

    def _hexes(self, layout: GridLayout) -> list[Text]:
        """The lines of a grid of hexagons. Each row lies half a place further right than the one before it. The
        headings are by the first row."""
        rows = list(self._grid(layout))
        rows = rows[::-1] if layout.upwards else rows
        half = max(cell.cell_len for row in rows for cell in row[1:]) // 2 + 1
        half, margin = max(half, 2), max(row[0].cell_len for row in rows)
        lines = []
        for at, (name, *places) in enumerate(rows):
            line = Text.assemble(" " * (half * at + margin - name.cell_len), name, "  ")
            for place in places:
                line += Text.assemble(place, " " * (2 * half - place.cell_len))
            line.rstrip()
            lines.append(line)
        return lines[::-1] if layout.upwards else lines

    def _grid(self, layout: GridLayout) -> Iterator[list[Text]]:
        across, down = layout.across, layout.rows
        heading = [Text(across.sort.words(value), "dim") for value in across.values]
        if down is None:
            yield from (heading, [self._place("", value) for value in across.values])
            return
        rows = [] if layout.hexagonal and layout.spaces else [[Text(), *heading]]
        for row in down.values:
            spots = ((value, row) for value in across.values)
            cells = (self._place("", *at) if at in layout.places or not layout.places else Text() for at in spots)
            rows.append([Text(down.sort.words(row), "dim"), *cells])
        yield from reversed(rows) if layout.upwards else rows

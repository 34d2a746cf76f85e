"""Where things go in a picture: the places of a board or a grid, and its empty background."""

from dataclasses import dataclass
from math import cos, hypot, pi, sin, sqrt
from statistics import fmean

from markupsafe import Markup, escape

from fuzznet_rules.ir.pictures import BoardLayout, GridLayout
from fuzznet_rules.view.pictures.scenes import Scene, longest, possible

RADIUS = 18
LETTER = 8
"""A generous width for one character."""
_MARGIN = 12
_BOARD_ROW, _BOARD_GAP, _GRID_ROW = 56, 50, 44
_WIDE_HEX, _ON_THE_RIM = 72, 20
CELL_GAP = _GRID_ROW - 2 * RADIUS
"""How much wider a grid's cell is than what lies in it."""


def element(tag: str, content: str | None = None, /, **attributes: str | float) -> Markup:
    """An SVG element. Text and attributes are escaped, and `css` is its class."""
    written = "".join(
        f' {"class" if name == "css" else name.replace("_", "-")}="{_attribute(value)}"'
        for name, value in attributes.items()
    )
    return Markup(f"<{tag}{written}/>" if content is None else f"<{tag}{written}>{escape(content)}</{tag}>")


def _attribute(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"


@dataclass(frozen=True)
class Spot:
    """A box, by its centre."""

    x: float
    y: float
    width: float = 2 * RADIUS
    height: float = 2 * RADIUS

    def box(self, css: str, corner: float = 99, grow: float = 0) -> Markup:
        width, height = self.width + 2 * grow, self.height + 2 * grow
        x, y = self.x - width / 2, self.y - height / 2
        return element("rect", css=css, x=x, y=y, width=width, height=height, rx=min(corner, height / 2))

    def hexagon(self, css: str, grow: float = 0) -> Markup:
        """A regular hexagon on its point, as wide as the box."""
        half = self.width / 2 + grow
        corners = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))
        points = (f"{self.x + across * half:.1f},{self.y + down * half / sqrt(3):.1f}" for across, down in corners)
        return element("polygon", css=css, points=" ".join(points))

    def text(self, words: str, css: str = "words") -> Markup:
        return element("text", words, css=css, x=self.x, y=self.y) if words else Markup()

    def edge(self, x: float, y: float) -> tuple[float, float]:
        """Where a line towards that point leaves the box, whose ends are round."""
        reach = (self.width - self.height) / 2
        hub = min(max(x, self.x - reach), self.x + reach)
        scale = self.height / 2 / (hypot(x - hub, y - self.y) or 1)
        return hub + (x - hub) * scale, self.y + (y - self.y) * scale


@dataclass(frozen=True)
class Wire:
    """A line of a board. `spot` is where marks on it go: near its start, since lines cross in the middle."""

    path: str
    spot: Spot
    last: Spot


def _width(characters: int) -> float:
    return 2 * RADIUS if characters <= 3 else characters * LETTER + 14


class Board:
    def __init__(self, scene: Scene, layout: BoardLayout) -> None:
        self.spots: dict[int, Spot] = {}
        self._column_of = {space: at for at, column in enumerate(layout.columns) for space in column.values}
        self._row_of = {space: at for column in layout.columns for at, space in enumerate(column.values)}
        bends = any(self._is_bent(*wire) for wire in layout.wires)
        margin = _MARGIN + 24 * bends
        self.height: float = max(map(len, layout.columns)) * _BOARD_ROW + 2 * margin - 8
        left: float = margin
        for column in layout.columns:
            labels = [
                longest(mark.label)
                for mark in scene.picture.marks
                if mark.shape != "badge" and any(space in possible(mark.at[0]) for space in column.values)
            ]
            width = _width(max([0, *labels, *(len(scene.names[space]) for space in column.values)]))
            for row, space in enumerate(column.values):
                y = self.height / 2 + (row - (len(column) - 1) / 2) * _BOARD_ROW
                self.spots[space] = Spot(left + width / 2, y, width)
            left += width + _BOARD_GAP
        self.width = left - _BOARD_GAP + margin
        parts = []
        for start, end in layout.wires:
            wire = self.wire(start, end)
            parts.append(element("path", css="wire", d=wire.path))
            is_back = self._column_of[end] < self._column_of[start] or (
                self._column_of[end] == self._column_of[start] and end <= start
            )
            if is_back and (start == end or (end, start) not in layout.wires):
                parts.append(wire.last.box("wire-end"))
        for space, spot in self.spots.items():
            parts += [spot.box("space"), spot.text(scene.names[space], "name")]
        self.background = Markup().join(parts)

    def _is_bent(self, start: int, end: int) -> bool:
        """Whether a line is curved. A straight one is sure to miss the other spaces only between neighbouring columns,
        or rows of one column."""
        apart = abs(self._column_of[start] - self._column_of[end])
        return apart != 1 and (apart > 0 or abs(self._row_of[start] - self._row_of[end]) != 1)

    def wire(self, start: int, end: int) -> Wire:
        a, b = self.spots[start], self.spots[end]
        if start == end:
            (x0, y0), (x1, y1), (x, y) = a.edge(a.x + 99, a.y - 60), a.edge(a.x + 99, a.y + 60), (a.x + a.width, a.y)
        elif self._is_bent(start, end):
            bend = 64 / hypot(b.x - a.x, b.y - a.y)
            x, y = (a.x + b.x) / 2 + (b.y - a.y) * bend, (a.y + b.y) / 2 - (b.x - a.x) * bend
            (x0, y0), (x1, y1) = a.edge(x, y), b.edge(x, y)
        else:
            (x0, y0), (x1, y1) = a.edge(*b.edge(a.x, a.y)), b.edge(*a.edge(b.x, b.y))
            x, y = (x0 + x1) / 2, (y0 + y1) / 2
        t = min(0.5, 17 / (hypot(x1 - x0, y1 - y0) or 1))
        near = ((1 - t) ** 2 * p0 + 2 * t * (1 - t) * p + t**2 * p1 for p0, p, p1 in ((x0, x, x1), (y0, y, y1)))
        path = f"M{x0:.1f} {y0:.1f}Q{x:.1f} {y:.1f} {x1:.1f} {y1:.1f}"
        return Wire(path, Spot(next(near), next(near), 20, 20), Spot(x1, y1, 8, 8))

    def path(self, at: tuple[int, ...]) -> str:
        return self.wire(*at).path if len(at) == 2 else ""

    def spot(self, at: tuple[int, ...]) -> Spot:
        return self.spots[at[0]] if len(at) == 1 else self.wire(*at).spot


class Grid:
    def __init__(self, scene: Scene, layout: GridLayout) -> None:
        across, rows = layout.across, layout.rows
        self._columns = {value: at for at, value in enumerate(across.values)}
        in_order = list(rows.values[:: -1 if layout.upwards else 1]) if rows else [0]
        self._rows = {value: at for at, value in enumerate(in_order)}
        tops = [across.sort.spoken(value) for value in across.values] if scene.headed[0] else []
        sides = [rows.sort.spoken(value) for value in in_order] if rows and scene.headed[1] else []
        labels = [longest(mark.label) for mark in scene.picture.marks if mark.shape != "badge"]
        badges = [longest(mark.label) - 1 for mark in scene.picture.marks if mark.shape == "badge"]
        self._inner = _width(max([0, *labels, *badges, *map(len, tops)]))
        self._inner = max(self._inner, _WIDE_HEX) if layout.rim else self._inner
        self._step = self._inner + CELL_GAP
        self._left = _MARGIN + (max(map(len, sides)) * LETTER + (_ON_THE_RIM if layout.rim else 6) if sides else 0)
        self._top = _MARGIN + 16 * bool(tops or layout.rim)
        is_hex, last = layout.hexagonal, len(in_order) - 1
        self._cell_height = self._step * 2 / sqrt(3) if is_hex else _GRID_ROW
        self._row_step = self._cell_height * (0.75 if is_hex else 1)
        self._shifts = [(last - row if layout.upwards else row) * self._step / 2 * is_hex for row in range(last + 1)]
        self.width = self._left + len(across) * self._step + max(self._shifts) + _MARGIN
        self.height: float = self._top + last * self._row_step + self._cell_height + _MARGIN
        self._rim = {one.value: one for one in layout.rim}
        cells = map(self.spot, layout.places or [(column, row) for column in self._columns for row in self._rows])
        parts = [one.hexagon("cell hexagon", CELL_GAP / 2) if is_hex else one.box("cell", 7, 2.5) for one in cells]
        for column, words in zip(across.values, tops, strict=False):
            parts.append(Spot(self.spot((column, in_order[0])).x, self._top - 10).text(words, "axis"))
        for row, shift, words in zip(in_order, self._shifts, sides, strict=False):
            first = min((column for column, own in layout.places if own == row), default=across.low)
            left = self._left + shift + self._columns[first] * self._step - (_ON_THE_RIM if layout.rim else 6)
            parts.append(Spot(left, self.spot((across.low, row)).y).text(words, "axis side"))
        self.background = Markup().join(parts)

    def _corner(self, place: tuple[int, ...], hour: int) -> tuple[float, float]:
        middle, angle = self.spot(place), hour * pi / 6
        return middle.x + sin(angle) * self._cell_height / 2, middle.y - cos(angle) * self._cell_height / 2

    def _ends(self, at: tuple[int, ...]) -> list[tuple[float, float]]:
        """The two ends of an edge, or the one of a corner, or none for any other place."""
        if not (rim := len(at) == 1 and self._rim.get(at[0])):
            return []
        return [self._corner(rim.place, rim.hour + step) for step in ((-1, 1) if rim.hour % 2 else (0,))]

    def path(self, at: tuple[int, ...]) -> str:
        """The line along an edge, or nothing for any other place."""
        ends = self._ends(at)
        return "M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*ends[0], *ends[1]) if ends[1:] else ""

    def spot(self, at: tuple[int, ...]) -> Spot:
        if ends := self._ends(at):
            return Spot(fmean(x for x, _ in ends), fmean(y for _, y in ends), _ON_THE_RIM, _ON_THE_RIM)
        row = self._rows[at[1]] if len(at) > 1 else 0
        x = self._left + self._shifts[row] + (self._columns[at[0]] + 0.5) * self._step
        return Spot(x, self._top + row * self._row_step + self._cell_height / 2, self._inner)

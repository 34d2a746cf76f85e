"""Where things go in a picture: the places of a board or a grid, and its empty background."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import cos, hypot, pi, sin, sqrt
from statistics import fmean

from markupsafe import Markup

from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.pictures import BoardLayout, GridLayout, Mark
from fuzznet_rules.language.builtins import SIDES
from fuzznet_rules.rulebook.drawing.elements import (
    DARK,
    LETTER,
    RADIUS,
    Spot,
    element,
    ink_on,
    mixed,
    moved,
    painted,
    seat_class,
    seat_style,
)
from fuzznet_rules.rulebook.drawing.faces import FaceDrawer, edge_colour
from fuzznet_rules.view.pictures.scenes import Scene, longest, possible

_MARGIN = 12
_BOARD_ROW, _BOARD_GAP, _GRID_ROW = 56, 50, 44
_WIDE_HEX, _ON_THE_RIM, _PORTRAIT = 76, 22, 50
CELL_GAP = _GRID_ROW - 2 * RADIUS
"""How much wider a grid's cell is than what lies in it."""
_CARD = 64, 90
_CHESSBOARD = "#b58863"


@dataclass(frozen=True)
class Wire:
    """A line of a board. `spot` is where marks on it go: near its start, since lines cross in the middle."""

    spot: Spot
    last: Spot


def _width(characters: int) -> float:
    return 2 * RADIUS if characters <= 3 else characters * LETTER + 14


def _letters(scene: Scene, mark: Mark) -> int:
    """How long a mark's label can be. One that is drawn as a face needs no room."""
    values = (
        {one for one in possible(mark.subject.items[0][1]) if one} if mark.subject and scene.faces_on(mark) else None
    )
    return 0 if values and values <= scene.faces_on(mark).keys() else longest(mark.label)


def _portrait(scene: Scene, faces: FaceDrawer, sort: Sort, value: int, spot: Spot) -> Markup:
    """A space or a heading as the art of what it names, if that has any."""
    if not ((face := scene.face_of(sort, value)) and (face.art or face.icon)):
        return Markup()
    size, colour = spot.height, edge_colour(face)
    frame = painted(
        "rect",
        mixed(colour, "#ffffff", 0.6),
        colour,
        2,
        x=spot.x - size / 2,
        y=spot.y - size / 2,
        width=size,
        height=size,
        rx=8,
    )
    return frame + moved(faces.emblem(face), spot.x, spot.y, size / 98)


class Board:
    def __init__(self, scene: Scene, layout: BoardLayout, faces: FaceDrawer) -> None:
        self.spots: dict[int, Spot] = {}
        self._column_of = {space: at for at, column in enumerate(layout.columns) for space in column.values}
        self._row_of = {space: at for column in layout.columns for at, space in enumerate(column.values)}
        bends = any(self._is_bent(*wire) for wire in layout.wires)
        margin = _MARGIN + 24 * bends
        self.height: float = max(map(len, layout.columns)) * _BOARD_ROW + 2 * margin - 8
        left: float = margin
        for column in layout.columns:
            labels = [
                _letters(scene, mark)
                for mark in scene.picture.marks
                if mark.shape != "badge" and any(space in possible(mark.at[0]) for space in column.values)
            ]
            has_art = all(_portrait(scene, faces, column.sort, space, Spot(0, 0)) for space in column.values)
            width = (
                _PORTRAIT
                if has_art
                else _width(max([0, *labels, *(len(scene.names[space]) for space in column.values)]))
            )
            for row, space in enumerate(column.values):
                y = self.height / 2 + (row - (len(column) - 1) / 2) * _BOARD_ROW
                self.spots[space] = Spot(
                    left + width / 2, y, width, _PORTRAIT if has_art else 2 * RADIUS, "space", scene.names[space]
                )
            left += width + _BOARD_GAP
        self.width = left - _BOARD_GAP + margin
        parts = []
        for start, end in layout.wires:
            wire = self.wire(start, end)
            parts.append(element("path", css="wire", d=wire.spot.path))
            is_back = self._column_of[end] < self._column_of[start] or (
                self._column_of[end] == self._column_of[start] and end <= start
            )
            if is_back and (start == end or (end, start) not in layout.wires):
                parts.append(wire.last.box("wire-end"))
        for space, spot in self.spots.items():
            portrait = (
                _portrait(scene, faces, layout.columns[0].sort, space, spot) if spot.height == _PORTRAIT else None
            )
            parts.append(portrait or spot.box("space") + spot.text(spot.name, "name"))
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
        return Wire(Spot(next(near), next(near), 20, 20, "wire", path=path, ends=(x0, y0, x1, y1)), Spot(x1, y1, 8, 8))

    def spot(self, at: tuple[int, ...]) -> Spot:
        return self.spots[at[0]] if len(at) == 1 else self.wire(*at).spot


class Grid:
    def __init__(self, scene: Scene, layout: GridLayout, faces: FaceDrawer) -> None:
        across, rows, scenery, self._is_hex = layout.across, layout.rows, scene.picture.scenery, layout.hexagonal
        self._columns = {value: at for at, value in enumerate(across.values)}
        in_order = list(rows.values[:: -1 if layout.upwards else 1]) if rows else [0]
        self._rows = {value: at for at, value in enumerate(in_order)}
        has_art = rows and all(_portrait(scene, faces, rows.sort, one, Spot(0, 0)) for one in in_order)
        tops = [across.sort.spoken(value) for value in across.values] if scene.headed[0] else []
        sides = [rows.sort.spoken(value) for value in in_order] if rows and scene.headed[1] and not layout.rim else []
        labels = [
            _letters(scene, mark) - (mark.shape == "badge")
            for mark in scene.picture.marks
            if not (layout.rim and len(mark.at) == 1)
        ]
        has_cards = any(mark.shape == "card" for mark in scene.layered) and not self._is_hex
        self._inner = max(
            _width(max([0, *labels, *map(len, tops)])), _WIDE_HEX * bool(layout.rim), _CARD[0] * has_cards
        )
        self._inner_height = _CARD[1] if has_cards else 2 * RADIUS
        self._step, border = self._inner + CELL_GAP, 14 * bool(scenery.borders)
        named = 2 * RADIUS + 4 if has_art else max(map(len, sides), default=0) * LETTER + 4 * bool(sides)
        self._left: float = (
            (margin := _MARGIN + 12 * bool(layout.rim) + border) + named - 6 * bool(sides and not has_art)
        )
        self._left += border * self._is_hex
        self._top = margin + 10 * bool(tops)
        last = len(in_order) - 1
        self._cell_height = self._step * 2 / sqrt(3) if self._is_hex else self._inner_height + CELL_GAP
        self._row_step = self._cell_height * (0.75 if self._is_hex else 1)
        self._shifts = [
            (last - row if layout.upwards else row) * self._step / 2 * self._is_hex for row in range(last + 1)
        ]
        self._rim = {one.value: one for one in layout.rim}
        places = layout.places or [(column, row) for column in self._columns for row in self._rows]
        self._left -= min(self.spot(one).x for one in places) - self._step / 2 - self._left
        self.width = max(self.spot(one).x for one in places) + self._step / 2 + margin + border * self._is_hex
        self.height: float = self._top + last * self._row_step + self._cell_height + margin
        corners = [self.spot((across.values[x], in_order[y])) for x, y in ((0, 0), (-1, 0), (-1, -1), (0, -1))]
        is_chess = any(face.style == "chess pieces" for mark in scene.layered for face in scene.faces_on(mark).values())
        pattern = "" if self._is_hex else scenery.pattern or "chequers" * is_chess
        parts = [
            *(self._border(corners, side, seat, scene.seat_faces.get(seat)) for side, seat in scenery.borders),
            *self._cells(places, corners, pattern, scenery.colour, is_clear=bool(scenery.art)),
        ]
        ink = {"style": f"fill:{ink_on(scenery.colour)}"} if scenery.colour else {}
        for column, words in zip(across.values, tops, strict=False):
            parts.append(Spot(self.spot((column, in_order[0])).x, self._top - 10 - border).text(words, "axis", **ink))
        for row, words in zip(in_order, sides, strict=False):
            first = self.spot((min((column for column, own in layout.places if own == row), default=across.low), row))
            end = first.x - self._step / 2 - 4 - border
            portrait = (
                _portrait(scene, faces, rows.sort, row, Spot(end - RADIUS, first.y)) if rows and has_art else None
            )
            parts.append(portrait or Spot(end, first.y).text(words, "axis side", **ink))
        self.background = Markup().join(parts)

    def _cells(
        self, places: Sequence[tuple[int, ...]], corners: Sequence[Spot], pattern: str, colour: str, *, is_clear: bool
    ) -> Iterator[Markup]:
        first, last = corners[0], corners[2]
        if pattern == "crossings":
            lines = [f"M{self.spot((one, *list(self._rows)[:1])).x:g} {first.y:g}V{last.y:g}" for one in self._columns]
            lines += (f"M{first.x:g} {first.y + at * self._row_step:g}H{last.x:g}" for at in self._rows.values())
            yield element(
                "path",
                css="wire",
                d="".join(lines),
                **({"style": f"stroke:{mixed(colour, DARK, 0.75)}"} if colour else {}),
            )
            return
        for place in places:
            spot, css = self.spot(place), "cell clear" if is_clear else "cell"
            if pattern == "chequers":
                is_dark, dark = (
                    (self._columns[place[0]] + len(self._rows) - self._rows[place[-1]]) % 2,
                    colour or _CHESSBOARD,
                )
                yield spot.box(
                    "cell",
                    0,
                    CELL_GAP / 2,
                    style=f"fill:{dark if is_dark else mixed(dark, '#fff3dc', 0.78)};stroke:none",
                )
            else:
                yield spot.hexagon(f"{css} hexagon", CELL_GAP / 2) if self._is_hex else spot.box(css, 7, 2.5)

    def _border(self, corners: Sequence[Spot], side: str, seat: int, face: Face | None) -> Markup:
        """A band along a side, under the cells, which bears the seat's number."""
        start, end = corners[at := SIDES.index(side)], corners[(at + 1) % 4]
        x, y = fmean(one.x for one in corners), fmean(one.y for one in corners)
        reach = self._step / 2 + 17

        def beyond(corner: Spot) -> tuple[float, float]:
            down = reach if corner.y > y else -reach
            slant = (corners[3].x - corners[0].x) / ((corners[3].y - corners[0].y) or 1)
            return corner.x + down * slant + reach * hypot(1, slant) * (
                1 if corner in corners[1:3] else -1
            ), corner.y + down

        (x0, y0), (x1, y1) = beyond(start), beyond(end)
        band = element("path", css="band", d=f"M{x:.1f} {y:.1f}L{x0:.1f} {y0:.1f}L{x1:.1f} {y1:.1f}Z")
        inward = 8 / (hypot(x - (x0 + x1) / 2, y - (y0 + y1) / 2) or 1)
        number = Spot((x0 + x1) / 2 * (1 - inward) + x * inward, (y0 + y1) / 2 * (1 - inward) + y * inward).text(
            f"{seat}", "small"
        )
        return element(
            "g", band + number, css=f"border {seat_class(seat)}", style=seat_style(face.colour if face else "")
        )

    def _corner(self, place: tuple[int, ...], hour: int) -> tuple[float, float]:
        middle, angle = self.spot(place), hour * pi / 6
        return middle.x + sin(angle) * self._cell_height / 2, middle.y - cos(angle) * self._cell_height / 2

    def spot(self, at: tuple[int, ...]) -> Spot:
        if rim := len(at) == 1 and self._rim.get(at[0]):
            if rim.hour % 2 == 0:
                return Spot(*self._corner(rim.place, rim.hour), _ON_THE_RIM + 4, _ON_THE_RIM + 4, "corner")
            (x0, y0), (x1, y1) = (self._corner(rim.place, rim.hour + step) for step in (-1, 1))
            ends = tuple(one + (other - one) * 0.2 for one, other in ((x0, x1), (y0, y1), (x1, x0), (y1, y0)))
            path = "M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*ends)
            return Spot((x0 + x1) / 2, (y0 + y1) / 2, _ON_THE_RIM, _ON_THE_RIM, "edge", path=path, ends=ends)
        row = self._rows[at[1]] if len(at) > 1 else 0
        x = self._left + self._shifts[row] + (self._columns[at[0]] + 0.5) * self._step
        form = "land" if self._rim else "hex" if self._is_hex else "cell"
        return Spot(x, self._top + row * self._row_step + self._cell_height / 2, self._inner, self._inner_height, form)

"""Draws a table with no edge, which is as large as the tiles on it, and each tile from the parts round its rim."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from markupsafe import Markup

from fuzznet_rules.ir.pictures import TableLayout
from fuzznet_rules.rulebook.drawing.layouts import Spot, element

SIDE = 72
_COLOURS = ("#cfe3b4", "#f3efe2", "#d9a86c", "#a9cbe8", "#e8b4c8", "#c9bde6", "#f0dc82", "#b5b9bd")
_LEFT_OVER = "#8f8b80"
_COLOUR = re.compile(r"[a-zA-Z]+|#[0-9a-fA-F]{3,8}")


def _on_the_rim(share: float) -> tuple[float, float]:
    """The point so far round a tile, clockwise from its top left corner, as an offset from its middle."""
    side, along = divmod(share % 1 * 4, 1)
    x, y = (along - 0.5) * SIDE, -SIDE / 2
    for _ in range(int(side)):
        x, y = -y, x
    return x, y


def _stretches(rim: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Each part with the start and the end of a stretch of it, which may run on past the last point."""
    first = next((at for at in range(len(rim)) if rim[at] != rim[at - 1]), 0)
    for part, run in groupby(range(first, first + len(rim)), lambda at: rim[at % len(rim)]):
        points = list(run)
        yield part, points[0], points[-1] + 1


class TileTable:
    """The middle of the tile at column 0 and row 0 is the origin."""

    width = height = 6.0 * SIDE
    background = Markup()

    def __init__(self, layout: TableLayout) -> None:
        self._layout = layout

    def spot(self, at: tuple[int, ...]) -> Spot:
        x, y = at[0] * SIDE, -at[1] * SIDE
        if not at[2]:
            return Spot(x, y, SIDE / 3, SIDE / 3)
        right, down = _on_the_rim((at[2] - 0.5) / self._layout.points)
        return Spot(x + 0.7 * right, y + 0.7 * down, 20, 20)

    def path(self, at: tuple[int, ...]) -> str:
        return ""

    def box(self, places: Iterable[tuple[int, ...]]) -> tuple[float, ...]:
        """The left, top, width and height of what those places need, with room for a tile all round."""
        columns, rows = zip((0, 0), *(at[:2] for at in places), strict=True)
        across, down = max(columns) - min(columns) + 3, max(rows) - min(rows) + 3
        return (min(columns) - 1.5) * SIDE, (-max(rows) - 1.5) * SIDE, across * SIDE, down * SIDE

    def _fill(self, part: int) -> str:
        colours = self._layout.colours
        is_given = _COLOUR.fullmatch(colours[part])
        return f"fill:{colours[part] if is_given else _COLOURS[list(colours).index(part) % len(_COLOURS)]}"

    def face(self, tile: int) -> Markup:
        """A tile before it is turned. Neighbouring parts share a curve. Dead ends meet in what is left over."""
        rim = self._layout.rims.get(tile, ())
        stretches = list(_stretches(rim))

        def point(at: int) -> str:
            return "{:.1f} {:.1f}".format(*_on_the_rim(at / len(rim)))

        under = f"fill:{_LEFT_OVER if rim else 'none'}"
        drawn = element("rect", x=-SIDE / 2, y=-SIDE / 2, width=SIDE, height=SIDE, style=under)
        for part in dict.fromkeys(rim):
            own = [(start, end) for one, start, end in stretches if one == part]
            runs = ("L".join(map(point, range(start, end + 1))) for start, end in own)
            curve = "Q0 0 " if stretches[1:] else "L"
            path = f"M{curve.join([*runs, point(own[0][0])])}Z"
            drawn += element("path", css="part", d=path, style=self._fill(part))
        return drawn + Spot(0, 0, SIDE, SIDE).box("outline", 0)

    def loose(self, tile: int, name: str) -> Markup:
        """A picture of one tile by itself."""
        size = SIDE + 2
        box = f"{-size / 2:g} {-size / 2:g} {size} {size}"
        return element(
            "svg", self.face(tile), css="picture", viewBox=box, width=size, height=size, role="img", aria_label=name
        )

    def tile(self, at: tuple[int, ...], label: str, *, stressed: bool) -> Markup:
        column, row, _, tile, turn = at
        drawn = element("g", self.face(tile), transform=f"rotate({90 * turn})")
        drawn += Markup() if self._layout.rims else Spot(0, 0).text(label, "small")
        drawn += Spot(-SIDE / 2 + 3, -SIDE / 2 + 7).text(f"{column}, {row}", "where")
        drawn += Spot(0, 0, SIDE, SIDE).box("halo", 0, -2) if stressed else Markup()
        return element("g", drawn, css="tile", transform=f"translate({column * SIDE} {-row * SIDE})")

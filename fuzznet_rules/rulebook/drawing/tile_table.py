"""A table with no edge, which is as large as the tiles on it, and the drawing of a tile from the parts round its
rim."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from markupsafe import Markup

from fuzznet_rules.ir.pictures import TableLayout
from fuzznet_rules.rulebook.drawing.elements import Spot, mixed, painted

SIDE = 72
_COLOURS = ("#cfe3b4", "#f3efe2", "#d9a86c", "#a9cbe8", "#e8b4c8", "#c9bde6", "#f0dc82", "#b5b9bd")
_LEFT_OVER = "#8f8b80"


def _on_the_rim(share: float, side: float) -> tuple[float, float]:
    """The point so far round a tile, clockwise from its top left corner, as an offset from its middle."""
    turns, along = divmod(share % 1 * 4, 1)
    x, y = (along - 0.5) * side, -side / 2
    for _ in range(int(turns)):
        x, y = -y, x
    return x, y


def _stretches(rim: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Each part with the start and the end of a stretch of it, which may run on past the last point."""
    first = next((at for at in range(len(rim)) if rim[at] != rim[at - 1]), 0)
    for part, run in groupby(range(first, first + len(rim)), lambda at: rim[at % len(rim)]):
        points = list(run)
        yield part, points[0], points[-1] + 1


def rim_drawing(rim: Sequence[tuple[int, str]]) -> Markup:
    """A tile that is 100 across, before it is turned. Neighbouring parts share a curve. Dead ends meet in what is left
    over."""
    stretches = list(_stretches([part for part, _ in rim]))

    def point(at: int) -> str:
        return "{:.1f} {:.1f}".format(*_on_the_rim(at / len(rim), 100))

    drawn = painted("rect", _LEFT_OVER, x=-50, y=-50, width=100, height=100)
    for part, given in dict(rim).items():
        own, colour = (
            [(start, end) for one, start, end in stretches if one == part],
            given or _COLOURS[part % len(_COLOURS)],
        )
        runs = ("L".join(map(point, range(start, end + 1))) for start, end in own)
        curve = "Q0 0 " if stretches[1:] else "L"
        drawn += painted(
            "path",
            colour,
            mixed(colour, "#3a3226", 0.55),
            1.2,
            css="part",
            d=f"M{curve.join([*runs, point(own[0][0])])}Z",
        )
    return drawn


class TileTable:
    """The middle of the tile at column 0 and row 0 is the origin."""

    width = height = 6.0 * SIDE
    background = Markup()

    def __init__(self, layout: TableLayout) -> None:
        self._points = layout.points

    def spot(self, at: tuple[int, ...]) -> Spot:
        x, y = at[0] * SIDE, -at[1] * SIDE
        if not at[2]:
            return Spot(x, y, 26, 26, "point")
        right, down = _on_the_rim((at[2] - 0.5) / self._points, SIDE)
        return Spot(x + 0.72 * right, y + 0.72 * down, 22, 22, "point")

    def box(self, places: Iterable[tuple[int, ...]]) -> tuple[float, ...]:
        """The left, top, width and height of what those places need."""
        columns, rows = zip((0, 0), *(at[:2] for at in places), strict=True)
        across, down = max(columns) - min(columns) + 2, max(rows) - min(rows) + 2
        return (min(columns) - 1) * SIDE, (-max(rows) - 1) * SIDE, across * SIDE, down * SIDE

"""Pictures: a layout and a list of marks, each with the condition under which it shows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.language.source import Span

OUTSIDE_ITS_PICTURE = "this mark falls outside its picture"


@dataclass(frozen=True)
class BoardLayout:
    columns: tuple[Domain, ...]
    wires: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class GridLayout:
    across: Domain
    rows: Domain | None
    upwards: bool
    sources: tuple[str, ...] = ()
    """Each axis as it is written."""
    hexagonal: bool = False
    """Whether each row lies half a place further right than the one before it."""
    spaces: Domain | None = None
    places: tuple[tuple[int, ...], ...] = ()
    """For a board of squares or hexes, which has no `sources`: the column and row of each of its `spaces`."""
    rim: tuple["Rim", ...] = ()
    """The corners and edges of its hexes. A mark on one of those is at its value."""


class Rim(NamedTuple):
    """A corner or an edge, by the column and row of a hex that has it and by the hour at which it lies there."""

    value: int
    place: tuple[int, ...]
    hour: int


@dataclass(frozen=True, eq=False)
class TableLayout:
    """A table with no edge. A mark is at a column, a row, and a point round the tile there or else 0. For the mark that
    is the tile, which tile it is and its turn follow."""

    tiles: Domain
    points: int
    rims: Mapping[int, Sequence[int]]
    """The parts of each tile, if it has points."""
    colours: Mapping[int, str]
    """For each part, its colour as the rules give it, or nothing."""
    kinds: tuple[Domain, Domain]
    """The places, and the points round them. A picture's first marks are the tiles in those places."""

    def can_draw(self, cards: Domain) -> bool:
        """Whether these are all tiles with a rim."""
        return cards.sort is self.tiles.sort and self.rims.keys() >= set(cards.values)


FEW_TILES = 8
"""A pile with up to so many different tiles is drawn beside the table."""


Layout: TypeAlias = BoardLayout | GridLayout | TableLayout


@dataclass(frozen=True)
class Mark:
    """One shape in a picture. `at` is a space, the two ends of a line, or a value of each axis of a grid. `owner` is a
    seat or 0."""

    shown: Expr
    shape: str
    at: tuple[Expr, ...]
    label: Text
    owner: Expr
    meaning: str
    span: Span
    stands_for: tuple[tuple[str, Single], ...] = ()
    """The value of each `for` around the mark, with that loop's set as it is written."""
    seen: tuple[Expr, ...] = ()
    """By seat, if the mark depends on a secret: whether that seat can see all that it depends on."""

    @property
    def has_changing_label(self) -> bool:
        return any(one.reads for part in self.label if isinstance(part, Shown) for item in part.items for one in item)

    def readings(self) -> Iterator[Expr]:
        """All that the mark depends on. What isn't shown isn't evaluated, since it may fault."""
        yield self.shown
        yield from (build.choose(self.shown, value, build.FALSE) for value in (*self.at, self.owner))
        for present, item in (item for part in self.label if isinstance(part, Shown) for item in part.items):
            yield (wanted := build.every((self.shown, present)))
            yield build.choose(wanted, item, build.FALSE)


@dataclass(frozen=True)
class Picture:
    """A layout with its marks. `seat` is the player that its `for each` names, or 0."""

    name: str
    title: str
    seat: int
    layout: Layout
    marks: tuple[Mark, ...]

    def seen_by(self, seat: int) -> "Picture":
        """The picture without the marks that would give a secret away to the seat. Seat 0 sees them all."""
        if not (seat and any(mark.seen for mark in self.marks)):
            return self
        shown = (build.every((*mark.seen[seat - 1 : seat], mark.shown)) for mark in self.marks)
        marks = (replace(mark, shown=one, seen=()) for mark, one in zip(self.marks, shown, strict=True))
        return replace(self, marks=tuple(mark for mark in marks if mark.shown is not build.FALSE))

    def readings(self) -> Iterator[Expr]:
        """All that drawing the picture evaluates, with a fault for a mark that falls outside it."""
        layout = self.layout
        for mark in self.marks:
            unplaced: Expr = build.FALSE
            if isinstance(layout, TableLayout) or (isinstance(layout, GridLayout) and len(mark.at) == 1 and layout.rim):
                axes = []
            elif isinstance(layout, GridLayout):
                axes = [layout.across, *filter(None, [layout.rows])]
            else:
                spaces = Domain.of(layout.columns[0].sort, [one for column in layout.columns for one in column.values])
                axes, unplaced = [spaces] * len(mark.at), build.some(build.equal(at, build.FALSE) for at in mark.at)
            inside = build.some((build.negate(mark.shown), unplaced, build.every(map(build.member, axes, mark.at))))
            yield build.total(
                (*mark.readings(), build.checked(inside, 1, 1, Site("mark", OUTSIDE_ITS_PICTURE, mark.span)))
            )


@dataclass(frozen=True)
class Piece:
    """Identical things in the box. A board or a card may show a `picture`. `owner` is a seat or 0."""

    shape: str
    label: str
    owner: int
    copies: int
    picture: Picture | None = None

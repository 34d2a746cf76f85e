"""Pictures: a layout and a list of marks, each with the condition under which it shows."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.expressions import Array, Expr, Load, Site, nodes
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.language.files.art import Art
from fuzznet_rules.language.source import Span

OUTSIDE_ITS_PICTURE = "this mark falls outside its picture"


@dataclass(frozen=True)
class BoardLayout:
    columns: tuple[Domain, ...]
    wires: tuple[tuple[int, int], ...]

    @property
    def spaces(self) -> Domain:
        return Domain.of(self.columns[0].sort, [one for column in self.columns for one in column.values])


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
    kinds: tuple[Domain, Domain]
    """The places, and the points round them. A picture's first marks are the tiles in those places."""


class Route(NamedTuple):
    """A line of a map. `value` is its name, or 0 if it has none."""

    value: int
    ends: tuple[int, int]
    length: int = 1


@dataclass(frozen=True, eq=False)
class MapLayout:
    """Places that are joined by routes. A mark is at a place, at a route, or at the two ends of one."""

    places: Domain
    routes: tuple[Route, ...]
    positions: Mapping[int, tuple[int, int]]
    """How far right and down each place lies, if the rules say."""
    edges: tuple[tuple[int, int], ...]
    """The positions of the left and right edges of a picture under them, and of its top and bottom."""

    @property
    def spaces(self) -> Domain:
        return Domain.of(self.places.sort, [*self.places.values, *(one.value for one in self.routes if one.value)])


Layout: TypeAlias = BoardLayout | GridLayout | TableLayout | MapLayout


class Scenery(NamedTuple):
    """What lies behind a picture. `borders` has each side of a grid that belongs to a seat."""

    colour: str = ""
    art: Art | None = None
    pattern: str = ""
    borders: tuple[tuple[str, int], ...] = ()


def whoever_holds(written: str) -> str:
    """A set's text, which is the same for `me.hand` as for `p.hand`."""
    return re.sub(r"\w+\.", ".", written)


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
    def subject(self) -> Shown | None:
        """The label, if it is nothing but one value."""
        only = self.label[0] if len(self.label) == 1 else None
        return only if isinstance(only, Shown) and [one for one, _ in only.items] == [build.TRUE] else None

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


def arrays_shown(marks: Iterable[Mark]) -> set[Array]:
    return {
        one.array for one in nodes(*(value for mark in marks for value in mark.readings())) if isinstance(one, Load)
    }


@dataclass(frozen=True)
class Picture:
    """A layout with its marks. `about` are the values of its `for each`, and `seat` is the player among them, or 0."""

    name: str
    title: str
    seat: int
    layout: Layout
    marks: tuple[Mark, ...]
    about: tuple[Single, ...] = ()
    scenery: Scenery = Scenery()  # noqa: RUF009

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
                axes = [layout.places if isinstance(layout, MapLayout) and mark.at[1:] else layout.spaces] * len(
                    mark.at
                )
                unplaced = build.some(build.equal(at, build.FALSE) for at in mark.at)
            inside = build.some((build.negate(mark.shown), unplaced, build.every(map(build.member, axes, mark.at))))
            yield build.total(
                (*mark.readings(), build.checked(inside, 1, 1, Site("mark", OUTSIDE_ITS_PICTURE, mark.span)))
            )


@dataclass(frozen=True)
class Piece:
    """Identical things in the box. A board or a card may show a `picture`. `owner` is a seat or 0. It is
    `about` the value that its label consists of, or else the one value of its `for each`."""

    shape: str
    label: str
    owner: int
    copies: int
    picture: Picture | None = None
    about: Single | None = None

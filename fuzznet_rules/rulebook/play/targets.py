"""Finds the places in the pictures that show a move's arguments, so that tapping one can choose it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from fuzznet_rules.ir.domains import NUMBER, Domain, RowSort
from fuzznet_rules.ir.pictures import BoardLayout, GridLayout, TableLayout
from fuzznet_rules.ir.statements import Option, Param, Shown
from fuzznet_rules.rulebook.drawing.svg import Drawing
from fuzznet_rules.view.pictures.scenes import axes


@dataclass(frozen=True)
class Target:
    """A `mark` of a picture, or else a place `at`, in which None stands for a whole row or column.

    It gives the argument the value of digit `digit`, or narrows it to the rows that have `part` in them. A cell of a
    grid can give the `next` argument its digit too.
    """

    picture: int
    mark: int | None = None
    at: tuple[int | None, ...] | None = None
    digit: int | None = None
    part: int | None = None
    next: int | None = None
    gaps: bool | None = None
    """On a table with no edge: it stands for each column and row that this argument and the next can be."""
    around: tuple[int, int] | None = None
    """There too: it stands for each place or point that the argument can be. This has the first of the kind, and how
    many points a place has, or 0 for places."""


def targets(option: Option, drawings: Sequence[Drawing]) -> list[list[Target]]:
    """Each argument's targets. If marks show the very set that it comes from, like a row of cards, only they count."""
    found = []
    for param, following in zip(option.params, (*option.params[1:], None), strict=False):
        narrow = [one for source in param.sources[1:] for one in _marks_from(source, param, drawings)]
        if not narrow and param.sources and not param.sources[0].isidentifier():
            narrow = list(_marks_from(param.sources[0], param, drawings))
        found.append(
            narrow or [one for at, drawing in enumerate(drawings) for one in _in(at, drawing, param, following)]
        )
    return found


def _marks_from(source: str, param: Param, drawings: Sequence[Drawing]) -> Iterator[Target]:
    domain = param.slot.domain
    for picture, drawing in enumerate(drawings):
        for number, mark in enumerate(drawing.scene.layered):
            for written, (value, sort) in mark.stands_for:
                if written == source and sort is domain.sort and (digit := domain.find(value)) >= 0:
                    yield Target(picture, mark=number, digit=digit)


def _in(picture: int, drawing: Drawing, param: Param, following: Param | None) -> list[Target]:
    layout = drawing.picture.layout
    if isinstance(layout, BoardLayout):
        places = list(_on_board(picture, layout, param))
    elif isinstance(layout, TableLayout):
        return [*_on_table(picture, layout, param, following), *_on_marks(picture, drawing, param, by_loop=False)]
    elif spaces := layout.spaces:
        digits = map(param.slot.domain.find, spaces.values) if spaces.sort is param.slot.domain.sort else ()
        places = [Target(picture, at=at, digit=one) for at, one in zip(layout.places, digits, strict=False) if one >= 0]
        on_the_rim = ((one.value, param.slot.domain.find(one.value)) for one in layout.rim if digits)
        places += (Target(picture, at=(at,), digit=digit) for at, digit in on_the_rim if digit >= 0)
    else:
        places = list(_on_grid(picture, layout, param, following))
    return [*places, *_on_marks(picture, drawing, param, by_loop=not places)]


def _on_board(picture: int, layout: BoardLayout, param: Param) -> Iterator[Target]:
    domain, sort, names = param.slot.domain, param.slot.domain.sort, layout.columns[0].sort
    spaces = [space for column in layout.columns for space in column.values]
    if sort is names:
        yield from (Target(picture, at=(one,), digit=digit) for one in spaces if (digit := domain.find(one)) >= 0)
    elif isinstance(sort, RowSort) and all(part is names for part in sort.parts):
        for wire in layout.wires:
            if (digit := domain.find(sort.numbers.get(wire, -1))) >= 0:
                yield Target(picture, at=wire, digit=digit)
        parts = () if param.slot.subset else sort.all_parts.values
        yield from (Target(picture, at=(one,), part=one) for one in spaces if one in parts)


def _on_table(picture: int, layout: TableLayout, param: Param, following: Param | None) -> Iterator[Target]:
    domain = param.slot.domain
    if all(one and "Coordinate" in one.sources and not one.slot.subset for one in (param, following)):
        yield Target(picture, gaps=True)
    for kind, points in zip(layout.kinds, (0, layout.points), strict=True):
        if kind.sort is domain.sort and kind.low <= domain.low <= domain.high <= kind.high and not param.slot.subset:
            yield Target(picture, around=(kind.low, points))


def _runs_along(axis: Domain, written: str, param: Param | None) -> bool:
    """Whether an argument runs along an axis. Any numbers could be any others, so those must be written alike."""
    if param is None or axis.sort is not param.slot.domain.sort:
        return False
    return (
        written in param.sources
        if axis.sort is NUMBER
        else any(axis.find(one) >= 0 for one in param.slot.domain.values)
    )


def _on_grid(picture: int, layout: GridLayout, param: Param, following: Param | None) -> Iterator[Target]:
    domain, sort, both = param.slot.domain, param.slot.domain.sort, list(zip(axes(layout), layout.sources, strict=True))
    cells = list(product(*(axis.values for axis, _ in both)))
    for way, (axis, written) in enumerate(both):
        if not _runs_along(axis, written, param):
            continue
        is_paired = len(both) == 2 and _runs_along(*both[1 - way], following)
        if following and is_paired and not (param.slot.subset or following.slot.subset):
            digits = ((at, domain.find(at[way]), following.slot.domain.find(at[1 - way])) for at in cells)
            yield from (
                Target(picture, at=at, digit=one, next=other) for at, one, other in digits if min(one, other) >= 0
            )
            return
        for value in (value for value in axis.values if domain.find(value) >= 0):
            line = tuple(value if other == way else None for other in range(len(both)))
            yield Target(picture, at=line, digit=domain.find(value))
        return
    if isinstance(sort, RowSort) and len(both) == len(sort.parts) == 2:
        for step in (1, -1):
            columns = zip(sort.parts[::step], sort.columns[::step], both, strict=True)
            if all(part is axis.sort and set(column) <= set(axis.values) for part, column, (axis, _) in columns):
                digits = ((at, domain.find(sort.numbers.get(at[::step], -1)), 0) for at in cells)
                yield from (Target(picture, at=at, digit=digit) for at, digit, _ in digits if digit >= 0)
                return


def _on_marks(picture: int, drawing: Drawing, param: Param, *, by_loop: bool) -> Iterator[Target]:
    """Marks that bear the name of an argument's value, and with `by_loop`, those drawn for each value of its kind."""
    domain = param.slot.domain
    for number, mark in enumerate(drawing.scene.layered):
        named = [
            item
            for part in mark.label
            if isinstance(part, Shown) and part.sort is domain.sort
            for _, item in part.items
        ]
        values = [item.low for item in named if item.low == item.high and len(named) == 1 and domain.sort is not NUMBER]
        if by_loop:
            values += (
                value for written, (value, sort) in mark.stands_for if written in param.sources and sort is domain.sort
            )
        if values and (digit := domain.find(values[0])) >= 0:
            yield Target(picture, mark=number, digit=digit)

"""Finds what on the table shows a move's arguments, so that tapping it can choose them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, PLAYER, Domain, RowSort
from fuzznet_rules.ir.expressions import Array, Load, nodes
from fuzznet_rules.ir.pictures import BoardLayout, GridLayout, MapLayout, TableLayout, whoever_holds
from fuzznet_rules.ir.statements import Option, Param, Shown
from fuzznet_rules.view.pictures.scenes import Scene, axes
from fuzznet_rules.view.table.zones import Zone

_PILE = re.compile(r"(?:face_up\()?(?:(?P<holder>\w+)\.)?(?P<name>\w*)(?:\[(?P<key>\w+)\])?")


@dataclass(frozen=True)
class Target:
    """Something in a `zone`: a `mark`, or a place `at`, in which None stands for a whole row or column.

    It gives the argument the value of digit `digit`, or narrows it to the rows that have `part` in them. A cell of a
    grid can give the `next` argument its digit too.
    """

    zone: int | None = None
    mark: int | None = None
    at: tuple[int | None, ...] | None = None
    digit: int | None = None
    part: int | None = None
    next: int | None = None
    every: str | None = None
    """It stands for each `card`, `place` or `seat` that shows a value of the argument; for each `card in a place`,
    which gives the next argument too; or on a table with no edge, for each `gap` that this and the next can be."""
    holder: int | None = None
    """Of a zone that each seat has: the earlier argument that says whose counts, or -1 for anybody else's. Otherwise it
    is the mover's."""
    key: int | None = None
    """The earlier argument that says which of the zone's places counts."""
    around: tuple[int, int] | None = None
    """On a table with no edge: it stands for each place or point that the argument can be. This has the first of the
    kind, and how many points a place has, or 0 for places."""


class Source(NamedTuple):
    holder: str | None
    name: str
    key: str | None


def pile_named(written: str) -> Source:
    """The state that a set, as it is written, starts with."""
    found = _PILE.match(written)
    assert found
    return Source(**found.groupdict())


def _sources(param: Param) -> list[str]:
    return [*map(whoever_holds, param.sources)]


def _touched(option: Option) -> set[Array]:
    """The state that a move reads or changes."""
    statements = list(ir.walk(option.body))
    values = (
        *(guard.condition for guard in option.all_guards),
        *(value for one in statements for value in ir.own_expressions(one)),
    )
    read = {one.array for one in nodes(*values) if isinstance(one, Load)}
    return read | {one.array for one in statements if isinstance(one, ir.Store)}


def targets(option: Option, zones: Sequence[Zone]) -> list[list[Target]]:
    """Each argument's targets. If the table shows the very set that it comes from, like a hand, only that counts."""
    found, touched = [], _touched(option) if option.params else set()
    scenes = [(at, zone.scene) for at, zone in enumerate(zones) if zone.scene]
    for place, (param, following) in enumerate(zip(option.params, (*option.params[1:], None), strict=False)):
        earlier, sources = [one.name for one in option.params[:place]], _sources(param)
        narrow = [one for source in sources[1:] for one in _marks_from(source, param, scenes)]
        if not narrow and sources and not sources[0].isidentifier():
            narrow = list(_marks_from(sources[0], param, scenes))
        narrow += _cards(param, earlier, zones)
        wide = (
            one
            for at, scene in scenes
            for one in _in(at, scene, param, following, is_touched=bool(scene.arrays & touched))
        )
        seats = [Target(every="seat")] if param.slot.domain.sort is PLAYER else []
        places = list(_places(option, place, zones, touched))
        found.append(narrow or seats or [*places, *(one for one in wide if not (places and None in (one.at or ())))])
    return found


def _holder(holder: str | None, earlier: Sequence[str]) -> int | None:
    return None if holder in (None, "me") else earlier.index(holder) if holder in earlier else -1


def _cards(param: Param, earlier: Sequence[str], zones: Sequence[Zone]) -> Iterator[Target]:
    for source in map(pile_named, param.sources):
        for at, zone in enumerate(zones):
            if (
                zone.array
                and zone.array.name == source.name
                and zone.cards
                and zone.cards.sort is param.slot.domain.sort
            ):
                key = earlier.index(source.key) if source.key in earlier else None
                yield Target(at, every="card", holder=_holder(source.holder, earlier), key=key)


def _places(option: Option, place: int, zones: Sequence[Zone], touched: set[Array]) -> Iterator[Target]:
    param, following = option.params[place], option.params[place + 1 : place + 2]
    seats = [at for at, one in enumerate(option.params[:place]) if one.slot.domain.sort is PLAYER]
    for at, zone in enumerate(zones):
        if (
            zone.array
            and zone.keys
            and zone.array in touched
            and _runs_along(zone.keys[0], "".join(zone.keys[1].split()), param)
        ):
            within = (pile_named(source)[1:] for one in following if not one.slot.subset for source in one.sources)
            is_paired = (zone.array.name, param.name) in within and not param.slot.subset
            yield Target(at, every="card in a place" if is_paired else "place", holder=seats[-1] if seats else None)


def _marks_from(source: str, param: Param, scenes: Sequence[tuple[int, Scene]]) -> Iterator[Target]:
    domain = param.slot.domain
    for zone, scene in scenes:
        for number, mark in enumerate(scene.layered):
            for written, (value, sort) in mark.stands_for:
                if written == source and sort is domain.sort and (digit := domain.find(value)) >= 0:
                    yield Target(zone, mark=number, digit=digit)


def _in(zone: int, scene: Scene, param: Param, following: Param | None, *, is_touched: bool) -> list[Target]:
    """A heading or a label is too slight a likeness, unless the move has to do with what the picture shows."""
    layout, domain = scene.picture.layout, param.slot.domain
    if isinstance(layout, BoardLayout | MapLayout):
        places = list(_on_board(zone, layout, param))
    elif isinstance(layout, TableLayout):
        return list(_on_table(zone, layout, param, following))
    elif spaces := layout.spaces:
        digits = map(domain.find, spaces.values) if spaces.sort is domain.sort else ()
        places = [Target(zone, at=at, digit=one) for at, one in zip(layout.places, digits, strict=False) if one >= 0]
        on_the_rim = ((one.value, domain.find(one.value)) for one in layout.rim if digits)
        places += (Target(zone, at=(at,), digit=digit) for at, digit in on_the_rim if digit >= 0)
    else:
        is_a_cell = layout.rows is not None or layout.across.sort is NUMBER
        found = _on_grid(zone, layout, param, following)
        places = [one for one in found if is_touched or (is_a_cell and None not in (one.at or ()))]
    is_faced = isinstance(layout, GridLayout) and layout.spaces is not None
    return [*places, *(_on_marks(zone, scene, param, by_loop=not places) if is_touched and not is_faced else ())]


def _on_board(zone: int, layout: BoardLayout | MapLayout, param: Param) -> Iterator[Target]:
    domain, sort, spaces = param.slot.domain, param.slot.domain.sort, layout.spaces
    if sort is spaces.sort:
        yield from (Target(zone, at=(one,), digit=digit) for one in spaces.values if (digit := domain.find(one)) >= 0)
    elif isinstance(sort, RowSort) and all(part is spaces.sort for part in sort.parts):
        for wire in (
            layout.wires
            if isinstance(layout, BoardLayout)
            else (one.ends[::way] for one in layout.routes for way in (1, -1))
        ):
            if (digit := domain.find(sort.numbers.get(wire, -1))) >= 0:
                yield Target(zone, at=wire, digit=digit)
        parts = () if param.slot.subset else sort.all_parts.values
        yield from (Target(zone, at=(one,), part=one) for one in spaces.values if one in parts)


def _on_table(zone: int, layout: TableLayout, param: Param, following: Param | None) -> Iterator[Target]:
    domain = param.slot.domain
    if all(one and "Coordinate" in one.sources and not one.slot.subset for one in (param, following)):
        yield Target(zone, every="gap")
    for kind, points in zip(layout.kinds, (0, layout.points), strict=True):
        if kind.sort is domain.sort and kind.low <= domain.low <= domain.high <= kind.high and not param.slot.subset:
            yield Target(zone, around=(kind.low, points))


def _runs_along(axis: Domain, written: str, param: Param | None) -> bool:
    """Whether an argument runs along an axis. Any numbers could be any others, so those must be written alike."""
    if param is None or axis.sort is not param.slot.domain.sort:
        return False
    return (
        written in _sources(param)
        if axis.sort is NUMBER
        else any(axis.find(one) >= 0 for one in param.slot.domain.values)
    )


def _on_grid(zone: int, layout: GridLayout, param: Param, following: Param | None) -> Iterator[Target]:
    domain, sort, both = param.slot.domain, param.slot.domain.sort, list(zip(axes(layout), layout.sources, strict=True))
    cells = list(product(*(axis.values for axis, _ in both)))
    for way, (axis, written) in enumerate(both):
        if not _runs_along(axis, written, param):
            continue
        is_paired = len(both) == 2 and _runs_along(*both[1 - way], following)
        if following and is_paired and not (param.slot.subset or following.slot.subset):
            digits = ((at, domain.find(at[way]), following.slot.domain.find(at[1 - way])) for at in cells)
            yield from (Target(zone, at=at, digit=one, next=other) for at, one, other in digits if min(one, other) >= 0)
            return
        for value in (value for value in axis.values if domain.find(value) >= 0):
            line = tuple(value if other == way else None for other in range(len(both)))
            yield Target(zone, at=line, digit=domain.find(value))
        return
    if isinstance(sort, RowSort) and len(both) == len(sort.parts) == 2:
        for step in (1, -1):
            columns = zip(sort.parts[::step], sort.columns[::step], both, strict=True)
            if all(part is axis.sort and set(column) <= set(axis.values) for part, column, (axis, _) in columns):
                digits = ((at, domain.find(sort.numbers.get(at[::step], -1)), 0) for at in cells)
                yield from (Target(zone, at=at, digit=digit) for at, digit, _ in digits if digit >= 0)
                return


def _on_marks(zone: int, scene: Scene, param: Param, *, by_loop: bool) -> Iterator[Target]:
    """Marks that bear the name of an argument's value, and with `by_loop`, those drawn for each value of its kind."""
    domain = param.slot.domain
    for number, mark in enumerate(scene.layered):
        named = [
            item
            for part in mark.label
            if isinstance(part, Shown) and part.sort is domain.sort
            for _, item in part.items
        ]
        values = [item.low for item in named if item.low == item.high and len(named) == 1 and domain.sort is not NUMBER]
        if by_loop:
            values += (
                value
                for written, (value, sort) in mark.stands_for
                if written in _sources(param) and sort is domain.sort
            )
        if values and (digit := domain.find(values[0])) >= 0:
            yield Target(zone, mark=number, digit=digit)

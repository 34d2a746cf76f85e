"""Lowers a table with no edge: the places on it, which are taken in order as tiles are laid, and the points round them.

Besides where each tile lies, the position keeps what lies beside it and which feature each point belongs to. Both
follow from the tiles, and are brought up to date as one is laid.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NOBODY, NUMBER, Domain
from fuzznet_rules.ir.expressions import Array, Expr, Site
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.lattices import RIM
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.cell_layout import Moment
from fuzznet_rules.lowering.expressions.attributes import Attributes
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Members, Scalar, Value, known_place, place_in, with_none, within

SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))
"""The step across each side of a tile, clockwise from the top."""
_TURNS = Domain(NUMBER, range(len(SIDES)))


def _is_some(value: Expr) -> Expr:
    return build.less(build.FALSE, value)


def _or_none(condition: Expr, value: Expr) -> Expr:
    return build.choose(condition, value, build.const(NOBODY))


class LaidTiles:
    """Places and points are counted from 0 here, unless they are called values."""

    def __init__(self, x: Evaluator, attributes: Attributes, kind: s.NamesKind) -> None:
        assert kind.lattice and kind.lattice.of
        self._x, self._attributes, name = x, attributes, kind.name.text
        self.places, self.tiles = x.domain(kind.name, x.top), x.domain(kind.lattice.of, x.top)
        self._rim = next((one for one in x.edition.all(s.NamesKind) if s.has_form(one, "points")), None)
        self.points = x.domain(self._rim.name, x.top) if self._rim else Domain(self.places.sort, ())
        self.each = len(self.points) // len(self.places)
        """How many points there are round a place."""
        self.lines = Domain(NUMBER, range(1 - len(self.places), len(self.places)))
        domains = {"tile": with_none(self.tiles), "column": self.lines, "row": self.lines, "turn": _TURNS}
        self.state = {
            part: x.layout.add(f"{name}.{part}", [self.places], domain, "state") for part, domain in domains.items()
        }
        self._laid = x.layout.add("tiles laid", (), Domain(NUMBER, range(len(self.places) + 1)), "system")
        self._reach = x.layout.add("reach of the table", (), Domain(NUMBER, range(len(self.places) + 1)), "system")
        self._beside = x.layout.add("tile beside", [self.places, _TURNS], with_none(self.places), "system")
        self.features = self._rim and x.layout.add("feature", [self.points], with_none(self.points), "system")

    @cached_property
    def rims(self) -> list[list[int]]:
        """For each tile, its part at each point before it is turned."""
        if not self._rim:
            return []
        [part] = (one.type for one in self._rim.built_in if one.name.text == "part")
        if self._x.type_domain(part).sort is not self.places.sort:
            raise error("wrong-type", "the parts of a tile need names", part.span, "write `kind Part: road, field`")
        rims = [self._attributes.list_of(RIM, tile) for tile in self.tiles.values]
        for tile, rim in zip(self.tiles.values, rims, strict=True):
            if len(rim) != self.each:
                name, found = self.tiles.sort.words(tile), counted(len(rim), "part")
                raise error(
                    "wrong-size", f"the `{RIM}` of {name} has {found}, and should have {self.each}", self._rim.span
                )
        return rims

    @cached_property
    def _turned_rims(self) -> list[list[int]]:
        shifts = [turn * self.each // len(SIDES) for turn in _TURNS.values]
        return [rim[self.each - shift :] + rim[: self.each - shift] for rim in self.rims for shift in shifts]

    def _load(self, array: Array, index: Expr, moment: Moment) -> Expr:
        return build.load(self._x.layout.at(array, moment), index)

    def _on_the_rim(self, table: tuple[int, ...], tile: Expr, turn: Expr, number: Expr) -> Expr:
        row = build.total((build.scale(known_place(self.tiles, tile), len(SIDES)), turn))
        return build.lookup(table, build.total((build.scale(row, self.each), number)))

    def _point(self, place: Expr, number: Expr) -> Expr:
        return build.nth(self.points, build.total((build.scale(place, self.each), number)))

    def _facing(self, place: Expr, number: Expr, moment: Moment) -> Expr:
        along = self.each // len(SIDES)
        side = build.binary("div", number, build.const(along))
        other = self._load(self._beside, build.total((build.scale(place, len(SIDES)), side)), moment)
        opposite = tuple((at // along + 2) % len(SIDES) * along + along - 1 - at % along for at in range(self.each))
        there = known_place(self.places, other)
        are_laid = (_is_some(self._load(self.state["tile"], one, moment)) for one in (place, there))
        return _or_none(build.every((_is_some(other), *are_laid)), self._point(there, build.lookup(opposite, number)))

    def has(self, value: Expr) -> bool:
        """Whether the value is a place or a point."""
        return any(one.low <= value.high <= one.high for one in (self.places, self.points) if len(one))

    def attribute(self, name: str, value: Expr, span: Span, moment: Moment) -> Value:
        sort = self.places.sort
        if self.places.low <= value.high <= self.places.high:
            place = place_in(self.places, value, "the place", span)
            if name in self.state:
                return Scalar(self._load(self.state[name], place, moment), self.state[name].domain.sort)
            return self._among([self._point(place, build.const(number)) for number in range(self.each)])
        point = place_in(self.points, value, "the point", span)
        place, number = (build.binary(operator, point, build.const(self.each)) for operator in ("div", "mod"))
        tile, turn = (self._load(self.state[part], place, moment) for part in ("tile", "turn"))
        if name == "number":
            return Scalar(build.shift(number, 1), NUMBER)
        if name == "neighbours":
            around = (build.binary("mod", build.shift(number, step), build.const(self.each)) for step in (-1, 1))
            return self._among([self._point(place, one) for one in around])
        if name == "part":
            parts = tuple(part for rim in self._turned_rims for part in rim)
            return Scalar(_or_none(_is_some(tile), self._on_the_rim(parts, tile, turn, number)), sort)
        if name == "feature":
            assert self.features
            return Scalar(self._load(self.features, point, moment), sort)
        return Scalar(self._facing(place, number, moment) if name == "facing" else build.nth(self.places, place), sort)

    def _among(self, points: list[Expr]) -> Members:
        def holds(point: Expr) -> Expr:
            return build.some(build.equal(point, one) for one in points)

        return Members(self.points, holds, picks=tuple((build.TRUE, one) for one in points))

    def last_laid(self, moment: Moment) -> Scalar:
        laid = self._load(self._laid, build.FALSE, moment)
        place = build.clamp(build.shift(laid, -1), 0, len(self.places) - 1)
        return Scalar(_or_none(_is_some(laid), build.nth(self.places, place)), self.places.sort)

    def place_at(self, column: Expr, row: Expr, span: Span, moment: Moment) -> Expr:
        def is_there(value: Expr) -> Expr:
            place = known_place(self.places, value)
            x, y, tile = (self._load(self.state[part], place, moment) for part in ("column", "row", "tile"))
            return build.every((build.equal(x, column), build.equal(y, row), _is_some(tile)))

        found = self._x.fold("first", self.places, span, is_there)
        value = build.nth(self.places, build.clamp(found, 0, len(self.places) - 1))
        return _or_none(build.less(found, build.const(len(self.places))), value)

    def _around(self, column: Expr, row: Expr, span: Span, moment: Moment) -> list[Expr]:
        return [self.place_at(build.shift(column, right), build.shift(row, up), span, moment) for right, up in SIDES]

    def is_gap(self, column: Expr, row: Expr, span: Span, moment: Moment) -> Expr:
        """The opening tests only save looking for the tiles."""
        reach = self._load(self._reach, build.FALSE, moment)
        is_near = (build.at_most(_size(line), reach) for line in (column, row))
        is_first = build.equal(self._load(self._laid, build.FALSE, moment), build.FALSE)
        touches = build.some((is_first, *map(_is_some, self._around(column, row, span, moment))))
        return build.every((*is_near, build.negate(_is_some(self.place_at(column, row, span, moment))), touches))

    def changes(self, lay: s.Lay, env: Env, keep: Callable[[Expr], Expr]) -> Iterator[tuple[Expr, ir.Store]]:
        """The stores that lay a tile, each with its condition. They read the position only through `keep`."""
        x, last = self._x, len(self.places) - 1
        tile = keep(within(self.tiles, x.expr(lay.tile, env), "the tile", lay.tile.span))
        column, row = (
            keep(within(self.lines, x.expr(one, env), f"the {what}", one.span))
            for one, what in ((lay.column, "column"), (lay.row, "row"))
        )
        turn = keep(within(_TURNS, x.expr(lay.turn, env), "the turn", lay.turn.span)) if lay.turn else build.FALSE
        is_taken = _is_some(self.place_at(column, row, lay.span, "now"))
        no_room = Site("range", f"there is room for only {len(self.places)} tiles on the table", lay.span)
        taken = build.fail(Site("range", "a tile lies there already", lay.span), 0)
        place = keep(build.choose(is_taken, taken, build.checked(build.load(self._laid), 0, last, no_room)))
        others = [*map(keep, self._around(column, row, lay.span, "now"))]
        reach = keep(
            build.extreme("max", [build.load(self._reach), *(build.shift(_size(one), 1) for one in (column, row))])
        )
        for array, value in zip(self.state.values(), (tile, column, row, turn), strict=True):
            yield build.TRUE, ir.Store(array, place, value)
        for side, other in enumerate(others):
            yield build.TRUE, ir.Store(self._beside, build.shift(build.scale(place, len(SIDES)), side), other)
            back = build.shift(build.scale(known_place(self.places, other), len(SIDES)), (side + 2) % len(SIDES))
            yield _is_some(other), ir.Store(self._beside, back, build.nth(self.places, place))
        yield build.TRUE, ir.Store(self._reach, build.FALSE, reach)
        yield build.TRUE, ir.Store(self._laid, build.FALSE, build.shift(place, 1))

    def joining(self) -> ir.Body:
        """Statements that give each point of the tile just laid its feature, and join those that now meet."""
        if not (features := self.features):
            return ()
        place = known_place(self.places, self.last_laid("now").expr)
        number, point = build.variable("number", 0, self.each - 1), build.variable("point", 0, len(self.points) - 1)
        firsts = tuple(rim.index(part) for rim in self._turned_rims for part in rim)
        tile, turn = (build.load(self.state[part], place) for part in ("tile", "turn"))
        first = self._on_the_rim(firsts, tile, turn, number)
        own, facing = known_place(self.points, self._point(place, number)), self._facing(place, number, "now")
        pair = build.load(features, own), build.load(features, known_place(self.points, facing))
        kept, lost = (build.variable("feature", NOBODY, self.points.high) for _ in range(2))
        renamed = ir.When(build.equal(build.load(features, point), lost), (ir.Store(features, point, kept),))
        joined = ir.Bind(kept, build.binary("min", *pair)), ir.Bind(lost, build.binary("max", *pair))
        are_apart = build.every((_is_some(facing), build.negate(build.equal(*pair))))
        return (
            ir.Loop(number, (ir.Store(features, own, self._point(place, first)),)),
            ir.Loop(number, (ir.When(are_apart, (*joined, ir.Loop(point, (renamed,)))),)),
        )


def _size(number: Expr) -> Expr:
    return build.clamp(build.binary("max", number, build.scale(number, -1)), 0, 2**62)

"""Lowers pictures to marks, with their loops and branches written out, and components to pieces."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from string import ascii_lowercase

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import NUMBER, PLAYER, Domain, Sort
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.pictures import (
    BoardLayout,
    GridLayout,
    Layout,
    Mark,
    Picture,
    Piece,
    Rim,
    Scenery,
    TableLayout,
    whoever_holds,
)
from fuzznet_rules.ir.statements import Shown
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.claims.formulas import fixed_text
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Scalar, constant, single, within
from fuzznet_rules.lowering.looks.faces import colour_or_art
from fuzznet_rules.lowering.looks.maps import lower_map


def as_written(source: s.Expr) -> str:
    return "".join(source.span.text.split())


def lower_picture(declared: Declarations, picture: s.Picture) -> list[Picture]:
    """A picture for each value of its `for each`."""
    x, found = declared.x, []
    for env in x.instances(picture.each, x.top):
        about = tuple(single(x.scalar(binder.name, env)) for binder in picture.each)
        layout, marks = laid_out(declared, picture.layout, env, _marks(x, picture.body, env, build.TRUE, ()))
        seat = next((one.value for one in about if one.sort is PLAYER), 0)
        title = fixed_text(x, picture.title, env, for_players=True)
        found.append(Picture(picture.name.text, title, seat, layout, marks, about, _scenery(x, picture, env)))
    return found


def laid_out(
    declared: Declarations, written: s.Name | s.Grid, env: Env, marks: Iterable[Mark]
) -> tuple[Layout, tuple[Mark, ...]]:
    """The layout, with the marks at its places."""
    placed = (one for mark in marks for one in _placed(declared, written, mark))
    return _layout(declared, written, env), (*_tiles(declared, written), *placed)


def with_seers(x: Evaluator, mark: Mark) -> Mark:
    seers = x.layout.sight.of(mark.readings())
    return mark if seers == x.layout.sight.everybody else replace(mark, seen=seers)


def _scenery(x: Evaluator, picture: s.Picture, env: Env) -> Scenery:
    found = Scenery()
    for one in picture.scenery:
        if isinstance(one, s.Border):
            seat = constant(x.player(one.owner, env), one.owner.span)
            found = found._replace(borders=(*found.borders, *((side.text, seat) for side in one.sides)))
            continue
        colour, art = colour_or_art(fixed_text(x, one.fill, env), one.fill.span) if one.fill else ("", None)
        pattern = one.pattern.text if one.pattern else found.pattern
        found = found._replace(colour=colour or found.colour, art=art or found.art, pattern=pattern)
    return found


def _layout(declared: Declarations, layout: s.Name | s.Grid, env: Env) -> Layout:
    x = declared.x
    if isinstance(layout, s.Grid):
        rows, sources = x.domain(layout.rows, env) if layout.rows else None, filter(None, (layout.across, layout.rows))
        written = tuple(whoever_holds(as_written(one)) for one in sources)
        return GridLayout(x.domain(layout.across, env), rows, layout.upwards, written, layout.hexagonal)
    if _is_table(declared, layout):
        table = declared.table
        rims = dict(zip(table.tiles.values, table.rims, strict=False))
        return TableLayout(table.tiles, table.each, rims, (table.places, table.points))
    if x.edition.map(layout):
        return lower_map(declared, layout)
    if (kinds := x.edition.spaces(layout)) and (lattice := kinds[0].lattice):
        sizes = lattice.size if lattice.form == "squares" else (2 * lattice.size[0] - 1,) * 2
        across, rows = (Domain(NUMBER, range(1, size + 1)) for size in sizes)
        if lattice.form == "squares":
            across = Domain(Sort("name", ("none", *ascii_lowercase)), across.values)
        else:
            rows = Domain(Sort("name", ("none", *ascii_lowercase)), rows.values)
        spaces, is_hex = x.domain(layout, env), lattice.form == "hexes"
        places = {
            spaces.sort.notation(at): tuple(one.low for one in _place(declared, build.const(at), layout.span))
            for at in spaces.values
        }
        named = ((at, spaces.sort.notation(at).split("_")) for kind in kinds[1:] for at in declared.kind(kind).values)
        rim = tuple(Rim(at, places[hexagon], int(hour)) for at, (hexagon, hour) in named)
        return GridLayout(across, rows, not is_hex, (), is_hex, spaces, tuple(places.values()), rim)
    board = x.edition.rules[layout.text]
    assert isinstance(board, s.Board)
    return BoardLayout(tuple(x.domain(column, x.top) for column in board.columns), tuple(declared.wires_of(board)))


def _is_table(declared: Declarations, layout: s.Name | s.Grid) -> bool:
    return isinstance(layout, s.Name) and s.has_form(declared.edition.rules.get(layout.text), "places")


def _on_the_table(declared: Declarations, value: Expr, span: Span, *names: str) -> list[Expr]:
    found = (declared.table.attribute(name, value, span, "now") for name in names)
    return [one.expr for one in found if isinstance(one, Scalar)]


def _tiles(declared: Declarations, layout: s.Name | s.Grid) -> Iterator[Mark]:
    """A mark for each tile, if the picture shows a table with no edge."""
    for place in map(build.const, declared.table.places.values if _is_table(declared, layout) else ()):
        column, row, tile, turn = _on_the_table(declared, place, layout.span, "column", "row", "tile", "turn")
        label, at = (Shown(declared.names, ((build.TRUE, tile),)),), (column, row, build.FALSE, tile, turn)
        yield Mark(build.less(build.FALSE, tile), "tile", at, label, build.FALSE, "", layout.span)


def _placed(declared: Declarations, layout: s.Name | s.Grid, mark: Mark) -> Iterator[Mark]:
    """The mark, with its space given as the layout wants it. One that could be on several kinds is a mark for each."""
    kinds = declared.edition.spaces(layout) if isinstance(layout, s.Name) else []
    if not kinds:
        yield mark
        return
    value, span = mark.at[0], mark.span
    domains = [(kind, declared.kind(kind)) for kind in kinds]
    fitting = [(kind, own) for kind, own in domains if own.low <= value.high and value.low <= own.high] or domains[:1]
    for at, (kind, own) in enumerate(fitting):
        others = [other for _, other in fitting if other is not own]
        is_here = (
            build.member(own, value) if at else build.negate(build.some(build.member(one, value) for one in others))
        )
        shown, space = build.every((mark.shown, is_here)), within(own, value, "the place of this mark", span)
        if s.has_form(kind, "squares", "hexes"):
            yield replace(mark, shown=shown, at=_place(declared, space, span))
        elif s.has_form(kind, "corners", "edges"):
            yield replace(mark, shown=shown, at=(space,))
        else:
            is_point = s.has_form(kind, "points")
            place, number = (
                _on_the_table(declared, space, span, "place", "number") if is_point else (space, build.FALSE)
            )
            tile, *where = _on_the_table(declared, place, span, "tile", "column", "row")
            yield replace(mark, shown=build.every((shown, build.less(build.FALSE, tile))), at=(*where, number))


def _place(declared: Declarations, space: Expr, span: Span) -> tuple[Expr, ...]:
    found = (declared.attributes.of(axis).get(space, span) for axis in ("column", "row"))
    return tuple(one.expr for one in found if isinstance(one, Scalar))


def _marks(x: Evaluator, body: s.Body, env: Env, shown: Expr, loops: tuple[tuple[str, Single], ...]) -> Iterator[Mark]:
    for statement in body if shown is not build.FALSE else ():
        if isinstance(statement, s.Let):
            env = env.bind(statement.name, x.value(statement.value, env))
        elif isinstance(statement, s.If):
            left = shown
            for branch in (statement, *statement.chained):
                condition = build.FALSE if left is build.FALSE else x.expr(branch.condition, env)
                yield from _marks(x, branch.then, env, build.every((left, condition)), loops)
                left = build.every((left, build.negate(condition)))
            yield from _marks(x, statement.otherwise, env, left, loops)
        elif isinstance(statement, s.For):
            for given, inner in x.cases(statement.binders, statement.where, env):
                values = (
                    (whoever_holds(as_written(one.source)), single(x.scalar(one.name, inner)))
                    for one in statement.binders
                )
                yield from _marks(x, statement.body, inner, build.every((shown, given)), (*loops, *values))
        elif isinstance(statement, s.Mark):
            label = x.text(statement.label, env) if statement.label else ()
            owner = x.expr(statement.owner, env) if statement.owner else build.FALSE
            meaning = fixed_text(x, statement.meaning, env, for_players=True) if statement.meaning else ""
            at = tuple(x.expr(place, env) for place in statement.at)
            yield with_seers(x, Mark(shown, statement.shape.text, at, label, owner, meaning, statement.span, loops))


def _about(x: Evaluator, component: s.Component, env: Env) -> Single | None:
    parts = component.label.parts if component.label else ()
    named = [x.value(one, env) for one in parts if len(parts) == 1 and not isinstance(one, str)]
    values = named or [x.scalar(binder.name, env) for binder in component.each]
    return single(values[0]) if len(values) == 1 and isinstance(values[0], Scalar) else None


def lower_component(x: Evaluator, component: s.Component, pictures: Sequence[Picture]) -> list[Piece]:
    """A component's pieces: one for each value of its `for each`, and for each picture that it shows."""
    shown = [one for name in component.pictures for one in pictures if one.name == name.text]
    pieces, total = [], 0
    for env in x.instances(component.each, x.top):
        label = fixed_text(x, component.label, env, for_players=True) if component.label else ""
        owner = constant(x.player(component.owner, env), component.owner.span) if component.owner else 0
        copies = x.constant(component.copies, env) if component.copies else 1
        if copies < 0:
            raise error("wrong-size", f"there can't be {copies} copies", (component.copies or component).span)
        if (total := total + copies * (len(shown) or 1)) > limits.PIECES:
            raise limits.too_large("this component has too many pieces", limits.PIECES, component.name.span)
        shape, about = component.shape.text, _about(x, component, env)
        pieces += [
            Piece(shape, label, owner or one.seat, copies, one, about or next(iter(one.about), None)) for one in shown
        ]
        pieces += [] if component.pictures else [Piece(shape, label, owner, copies, about=about)]
    return [piece for piece in pieces if piece.copies]

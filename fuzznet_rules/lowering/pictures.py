"""Lowers pictures to marks, with their loops and branches written out, and components to pieces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_lowercase

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import NUMBER, PLAYER, Domain, Sort
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.pictures import BoardLayout, GridLayout, Layout, Mark, Picture, Piece, Rim, TableLayout
from fuzznet_rules.ir.statements import Shown
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.claims.formulas import fixed_text
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Scalar, constant, single, within


def set_as_written(source: s.Expr) -> str:
    """A set's text, which is the same for `me.hand` as for `p.hand`."""
    return re.sub(r"\w+\.", ".", "".join(source.span.text.split()))


def lower_picture(declared: Declarations, picture: s.Picture) -> list[Picture]:
    """A picture for each value of its `for each`."""
    x = declared.x
    return [
        Picture(
            picture.name.text,
            fixed_text(x, picture.title, env, for_players=True),
            _seat(x, picture, env),
            _layout(declared, picture.layout, env),
            (
                *_tiles(declared, picture),
                *(
                    one
                    for mark in _marks(x, picture.body, env, build.TRUE, ())
                    for one in _placed(declared, picture, mark)
                ),
            ),
        )
        for env in x.instances(picture.each, x.top)
    ]


def _seat(x: Evaluator, picture: s.Picture, env: Env) -> int:
    values = (x.scalar(binder.name, env) for binder in picture.each)
    return next((value.expr.low for value in values if value.sort is PLAYER), 0)


def _layout(declared: Declarations, layout: s.Name | s.Grid, env: Env) -> Layout:
    x = declared.x
    if isinstance(layout, s.Grid):
        rows, sources = x.domain(layout.rows, env) if layout.rows else None, filter(None, (layout.across, layout.rows))
        written = tuple(map(set_as_written, sources))
        return GridLayout(x.domain(layout.across, env), rows, layout.upwards, written, layout.hexagonal)
    if _is_table(declared, layout):
        table = declared.table
        rims = dict(zip(table.tiles.values, table.rims, strict=False))
        parts = sorted({part for rim in rims.values() for part in rim})
        colours = {part: _colour(declared, part, layout.span) for part in parts}
        return TableLayout(table.tiles, table.each, rims, colours, (table.places, table.points))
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


def _colour(declared: Declarations, part: int, span: Span) -> str:
    member = declared.edition.members.get(declared.names.notation(part))
    if not (member and any(one.name.text == "colour" and s.is_text(one.type) for one in member[1].attributes)):
        return ""
    found = declared.attributes.of("colour").get(build.const(part), span)
    assert isinstance(found, Scalar)
    return found.sort.words(found.expr.low)


def _on_the_table(declared: Declarations, value: Expr, span: Span, *names: str) -> list[Expr]:
    found = (declared.table.attribute(name, value, span, "now") for name in names)
    return [one.expr for one in found if isinstance(one, Scalar)]


def _tiles(declared: Declarations, picture: s.Picture) -> Iterator[Mark]:
    """A mark for each tile, if the picture shows a table with no edge."""
    for place in map(build.const, declared.table.places.values if _is_table(declared, picture.layout) else ()):
        column, row, tile, turn = _on_the_table(declared, place, picture.span, "column", "row", "tile", "turn")
        label, at = (Shown(declared.names, ((build.TRUE, tile),)),), (column, row, build.FALSE, tile, turn)
        yield Mark(build.less(build.FALSE, tile), "tile", at, label, build.FALSE, "", picture.layout.span)


def _placed(declared: Declarations, picture: s.Picture, mark: Mark) -> Iterator[Mark]:
    """The mark, with its space given as the layout wants it. One that could be on several kinds is a mark for each."""
    kinds = declared.edition.spaces(picture.layout) if isinstance(picture.layout, s.Name) else []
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
                values = ((set_as_written(one.source), single(x.scalar(one.name, inner))) for one in statement.binders)
                yield from _marks(x, statement.body, inner, build.every((shown, given)), (*loops, *values))
        elif isinstance(statement, s.Mark):
            label = x.text(statement.label, env) if statement.label else ()
            owner = x.expr(statement.owner, env) if statement.owner else build.FALSE
            meaning = fixed_text(x, statement.meaning, env, for_players=True) if statement.meaning else ""
            at = tuple(x.expr(place, env) for place in statement.at)
            mark, sight = (
                Mark(shown, statement.shape.text, at, label, owner, meaning, statement.span, loops),
                x.layout.sight,
            )
            seers = sight.of(mark.readings())
            yield mark if seers == sight.everybody else replace(mark, seen=seers)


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
        pieces += [Piece(component.shape.text, label, owner or one.seat, copies, one) for one in shown]
        pieces += [] if component.pictures else [Piece(component.shape.text, label, owner, copies)]
    return [piece for piece in pieces if piece.copies]

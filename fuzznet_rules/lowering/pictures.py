"""Lowers pictures to marks, with their loops and branches written out, and components to pieces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from string import ascii_lowercase

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import NUMBER, PLAYER, Domain, Sort
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.pictures import BoardLayout, GridLayout, Mark, Picture, Piece
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.claims.formulas import fixed_text
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Scalar, constant, single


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
            tuple(_placed(declared, picture, one) for one in _marks(x, picture.body, env, build.TRUE, ())),
        )
        for env in x.instances(picture.each, x.top)
    ]


def _seat(x: Evaluator, picture: s.Picture, env: Env) -> int:
    values = (x.scalar(binder.name, env) for binder in picture.each)
    return next((value.expr.low for value in values if value.sort is PLAYER), 0)


def _layout(declared: Declarations, layout: s.Name | s.Grid, env: Env) -> BoardLayout | GridLayout:
    x = declared.x
    if isinstance(layout, s.Grid):
        rows, sources = x.domain(layout.rows, env) if layout.rows else None, filter(None, (layout.across, layout.rows))
        written = tuple(map(set_as_written, sources))
        return GridLayout(x.domain(layout.across, env), rows, layout.upwards, written, layout.hexagonal)
    if lattice := x.edition.tiles(layout):
        sizes = lattice.size if lattice.form == "squares" else (2 * lattice.size[0] - 1,) * 2
        across, rows = (Domain(NUMBER, range(1, size + 1)) for size in sizes)
        if lattice.form == "squares":
            across = Domain(Sort("name", ("none", *ascii_lowercase)), across.values)
        spaces, is_hex = x.domain(layout, env), lattice.form == "hexes"
        places = (tuple(one.low for one in _place(declared, build.const(at), layout.span)) for at in spaces.values)
        return GridLayout(across, rows, not is_hex, (), is_hex, spaces, tuple(places))
    board = x.edition.rules[layout.text]
    assert isinstance(board, s.Board)
    return BoardLayout(tuple(x.domain(column, x.top) for column in board.columns), tuple(declared.wires_of(board)))


def _placed(declared: Declarations, picture: s.Picture, mark: Mark) -> Mark:
    """The mark, with a square or a hex given as its column and its row."""
    if not (isinstance(picture.layout, s.Name) and declared.edition.tiles(picture.layout)):
        return mark
    return replace(mark, at=_place(declared, mark.at[0], mark.span))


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

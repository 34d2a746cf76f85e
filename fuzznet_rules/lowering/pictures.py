"""Lowers pictures to marks, with their loops and branches written out."""

from collections.abc import Iterator

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import PLAYER
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.pictures import BoardLayout, GridLayout, Mark, Picture
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering.claims import fixed_text
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.evaluator import Env, Evaluator


def lower_picture(declared: Declarations, picture: s.Picture) -> list[Picture]:
    """One for each value of its `for each`."""
    x = declared.x
    return [
        Picture(
            picture.name.text,
            fixed_text(x, picture.title, env),
            _seat(x, picture, env),
            _layout(declared, picture.layout, env),
            tuple(_marks(x, picture.body, env, build.TRUE)),
        )
        for env in x.instances(picture.each, x.top)
    ]


def _seat(x: Evaluator, picture: s.Picture, env: Env) -> int:
    values = (x.scalar(binder.name, env) for binder in picture.each)
    return next((value.expr.low for value in values if value.sort is PLAYER), 0)


def _layout(declared: Declarations, layout: s.Name | s.Grid, env: Env) -> BoardLayout | GridLayout:
    x = declared.x
    if isinstance(layout, s.Grid):
        return GridLayout(
            x.domain(layout.across, env), x.domain(layout.rows, env) if layout.rows else None, layout.upwards
        )
    board = x.edition.rules[layout.text]
    assert isinstance(board, s.Board)
    return BoardLayout(tuple(x.domain(column, x.top) for column in board.columns), tuple(declared.wires_of(board)))


def _marks(x: Evaluator, body: s.Body, env: Env, shown: Expr) -> Iterator[Mark]:
    for statement in body if shown is not build.FALSE else ():
        if isinstance(statement, s.Let):
            env = env.bind(statement.name, x.value(statement.value, env))
        elif isinstance(statement, s.If):
            condition = x.expr(statement.condition, env)
            yield from _marks(x, statement.then, env, build.every((shown, condition)))
            yield from _marks(x, statement.otherwise, env, build.every((shown, build.negate(condition))))
        elif isinstance(statement, s.For):
            for given, inner in x.cases(statement.binders, statement.where, env):
                yield from _marks(x, statement.body, inner, build.every((shown, given)))
        elif isinstance(statement, s.Mark):
            label = x.text(statement.label, env) if statement.label else ()
            owner = x.expr(statement.owner, env) if statement.owner else build.FALSE
            meaning = fixed_text(x, statement.meaning, env) if statement.meaning else ""
            at = tuple(x.expr(place, env) for place in statement.at)
            yield Mark(shown, statement.shape.text, at, label, owner, meaning, statement.span)

"""Lowers pictures to a layout and a list of marks, each with the condition under which it shows."""

from collections.abc import Iterator
from dataclasses import dataclass

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import PLAYER, Domain
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.lowering.claims import fixed_text
from fuzznet_rules.ir.lowering.declarations import Declarations
from fuzznet_rules.ir.lowering.expressions import Env
from fuzznet_rules.ir.statements import Text
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span


@dataclass(frozen=True)
class BoardLayout:
    columns: tuple[Domain, ...]
    wires: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class GridLayout:
    across: Domain
    rows: Domain | None
    upwards: bool


@dataclass(frozen=True)
class Mark:
    """`at` is a space, the two ends of a line, or a value of each axis of a grid. `owner` is a seat or 0."""

    shown: Expr
    shape: str
    at: tuple[Expr, ...]
    label: Text
    owner: Expr
    meaning: str
    span: Span


@dataclass(frozen=True)
class Picture:
    """`seat` is the player that its `for each` names, or 0."""

    name: str
    title: str
    seat: int
    layout: BoardLayout | GridLayout
    marks: tuple[Mark, ...]


def lower_picture(declared: Declarations, picture: s.Picture) -> list[Picture]:
    """One for each value of its `for each`."""
    return [
        Picture(
            picture.name.text,
            fixed_text(declared, picture.title, env),
            _seat(declared, picture, env),
            _layout(declared, picture.layout, env),
            tuple(_marks(declared, picture.body, env, build.TRUE)),
        )
        for env in declared.x.instances(picture.each, declared.top)
    ]


def _seat(declared: Declarations, picture: s.Picture, env: Env) -> int:
    values = (declared.x.scalar(binder.name, env) for binder in picture.each)
    return next((value.expr.low for value in values if value.sort is PLAYER), 0)


def _layout(declared: Declarations, layout: s.Name | s.Grid, env: Env) -> BoardLayout | GridLayout:
    x = declared.x
    if isinstance(layout, s.Grid):
        return GridLayout(
            x.domain(layout.across, env), x.domain(layout.rows, env) if layout.rows else None, layout.upwards
        )
    board = declared.edition.rules[layout.text]
    assert isinstance(board, s.Board)
    return BoardLayout(
        tuple(x.domain(column, declared.top) for column in board.columns), tuple(declared.wires_of(board))
    )


def _marks(declared: Declarations, body: s.Body, env: Env, shown: Expr) -> Iterator[Mark]:
    x = declared.x
    for statement in body if shown is not build.FALSE else ():
        if isinstance(statement, s.Let):
            env = env.bind(statement.name, x.value(statement.value, env))
        elif isinstance(statement, s.If):
            condition = x.expr(statement.condition, env)
            yield from _marks(declared, statement.then, env, build.every((shown, condition)))
            yield from _marks(declared, statement.otherwise, env, build.every((shown, build.negate(condition))))
        elif isinstance(statement, s.For):
            for given, inner in x.cases(statement.binders, statement.where, env):
                yield from _marks(declared, statement.body, inner, build.every((shown, given)))
        elif isinstance(statement, s.Mark):
            label = x.text(statement.label, env) if statement.label else ()
            owner = x.expr(statement.owner, env) if statement.owner else build.FALSE
            meaning = fixed_text(declared, statement.meaning, env) if statement.meaning else ""
            at = tuple(x.expr(place, env) for place in statement.at)
            yield Mark(shown, statement.shape.text, at, label, owner, meaning, statement.span)

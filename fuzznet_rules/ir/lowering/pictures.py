"""Lowers pictures to a layout and a list of marks, each with the condition under which it shows."""

from collections.abc import Iterator
from dataclasses import dataclass

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import PLAYER, Domain
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.lowering.claims import fixed_text
from fuzznet_rules.ir.lowering.declarations import Declarations
from fuzznet_rules.ir.lowering.expressions import Env
from fuzznet_rules.ir.readings import text_values
from fuzznet_rules.ir.statements import Text
from fuzznet_rules.language import syntax as s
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

    def readings(self) -> Iterator[Expr]:
        """All that drawing it evaluates, with a fault for a mark that falls outside it."""
        layout = self.layout
        for mark in self.marks:
            unplaced: Expr = build.FALSE
            if isinstance(layout, GridLayout):
                axes = [layout.across, *filter(None, [layout.rows])]
            else:
                spaces = Domain.of(layout.columns[0].sort, [one for column in layout.columns for one in column.values])
                axes, unplaced = [spaces] * len(mark.at), build.some(build.equal(at, build.FALSE) for at in mark.at)
            inside = build.checked(
                build.every(map(build.member, axes, mark.at)), 1, 1, Site("mark", OUTSIDE_ITS_PICTURE, mark.span)
            )
            placed = build.total((inside, mark.owner, *text_values(mark.label)))
            yield build.choose(
                mark.shown, build.total((*mark.at, build.choose(unplaced, mark.owner, placed))), build.FALSE
            )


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

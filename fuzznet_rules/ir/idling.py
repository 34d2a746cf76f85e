"""Finds the ways through a block on which no move is made, and stops a loop that goes round by one."""

from functools import partial

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.readings import checks


def exits_without_move(body: ir.Body, *, follows_calls: bool = True) -> set[int | None]:
    """The labels that `body` can leave before any move has been made, with None for running off its end."""
    found, exits = set[int | None](), partial(exits_without_move, follows_calls=follows_calls)
    for statement in body:
        inner: set[int | None] = {None}
        if isinstance(statement, ir.Leave):
            inner = {statement.label}
        elif isinstance(statement, ir.Choose):
            inner = set() if statement.otherwise is None else exits(statement.otherwise)
        elif isinstance(statement, ir.Call) and follows_calls:
            inner = exits_without_move(statement.routine.body, follows_calls=False)
        elif isinstance(statement, ir.Call):
            inner = {None, *ir.labels_left(statement.routine)}
        elif ir.bodies(statement):
            inner = set().union(*map(exits, ir.bodies(statement)))
        if isinstance(statement, ir.Scope) and statement.label in inner:
            inner = inner - {statement.label} | {None}
        found |= inner - {None}
        if None not in inner:
            return found
    return found | {None}


def with_idle_passes_checked(body: ir.Body, idle: Array) -> ir.Body:
    """`body` with a fault at the end of each pass that has made no move. The one cell of `idle` counts the passes under
    way that have made none yet, so it serves for loops within loops, and within calls.

    A routine that ends the turn leaves the count too high until the next move. No pass can end well before that."""
    count = build.load(idle)

    def counted(step: int) -> ir.Store:
        return ir.Store(idle, build.FALSE, build.clamp(build.shift(count, step), 0, idle.domain.high))

    def changed(statements: ir.Body) -> ir.Body:
        return tuple(statement(ir.with_bodies(one, changed)) for one in statements)

    def statement(one: ir.Statement) -> ir.Statement:
        if not (isinstance(one, ir.Unending) and one.idle):
            return one
        check = checks([build.checked(count, 0, 0, one.idle)])
        return ir.Unending(one.var, (counted(1), *ir.before_leaving(one.body, (counted(-1),)), *check))

    return ir.opened_with(changed(body), lambda _: (ir.Store(idle, build.FALSE, build.FALSE),))

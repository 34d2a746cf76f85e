"""Finds the ways through a block on which no move is made."""

from functools import partial

from fuzznet_rules.ir import statements as ir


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

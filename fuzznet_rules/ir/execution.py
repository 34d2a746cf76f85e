"""Runs statements directly, for a given position, and as the plain statement of what they mean."""

from collections.abc import MutableSequence
from typing import assert_never

from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.statements import Bind, Body, Call, Choose, Leave, Loop, Scope, Store, When


def execute(body: Body, cells: MutableSequence[int], variables: dict[e.Var, int]) -> int | None:
    """Runs statements that have no choice among them. Returns the label that is being left, if any."""
    for statement in body:
        leaving = None
        match statement:
            case Store():
                index = evaluate(statement.index, cells, variables)
                cells[statement.array.base + index] = evaluate(statement.value, cells, variables)
            case Bind():
                variables[statement.var] = evaluate(statement.value, cells, variables)
            case When():
                holds = evaluate(statement.condition, cells, variables)
                leaving = execute(statement.then if holds else statement.otherwise, cells, variables)
            case Loop():
                for variables[statement.var] in range(statement.var.high + 1):  # noqa: B020
                    if (leaving := execute(statement.body, cells, variables)) is not None:
                        break
            case Scope():
                leaving = execute(statement.body, cells, variables)
                leaving = None if leaving == statement.label else leaving
            case Leave():
                leaving = statement.label
            case Call(routine):
                values = [evaluate(one, cells, variables) for one in statement.arguments]
                leaving = execute(routine.body, cells, dict(zip(routine.parameters, values, strict=True)))
            case Choose():
                raise AssertionError("a choice needs an engine")
            case _:
                assert_never(statement)
        if leaving is not None:
            return leaving
    return None

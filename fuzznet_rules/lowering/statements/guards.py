"""Places each guard of a move at the first argument that can decide it."""

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import TypeVar

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import All
from fuzznet_rules.ir.readings import text_values

AnyOption = TypeVar("AnyOption", bound=ir.Option)


def with_guards(option: AnyOption, guards: Iterable[ir.Guard], waiting: Container[ir.Guard] = ()) -> AnyOption:
    """The option with its guards placed. A guard that can fault keeps its place in the order, so that those before it
    still protect it. So does one whose reason can, or that is `waiting`, and that waits for all the arguments, which
    the reason may use."""
    variables = [one.variables for one in option.params]
    levels: list[list[ir.Guard]] = [[] for _ in range(len(variables) + 1)]
    deepest = barrier = 0
    for guard in guards:
        if guard in waiting or any(value.faults for value in text_values(guard.reason)):
            barrier = deepest = len(variables)
        for part in guard.condition.parts if isinstance(guard.condition, All) else (guard.condition,):
            if part is build.TRUE:
                continue
            level = max((at for at, own in enumerate(variables, 1) if part.variables.intersection(own)), default=0)
            level = max(level, deepest if part.faults else barrier)
            deepest, barrier = max(deepest, level), level if part.faults else barrier
            levels[level].append(ir.Guard(part, guard.reason, guard.span))
    params = tuple(replace(one, guards=tuple(own)) for one, own in zip(option.params, levels[1:], strict=True))
    return replace(option, guards=tuple(levels[0]), params=params)

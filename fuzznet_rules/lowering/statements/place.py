"""Where a statement stands, which is all that its lowering takes from the statements around it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import Value


@dataclass(frozen=True)
class Place:
    env: Env
    loop: int | None = None
    """The label of the loop around the statement."""
    event: int | None = None
    """The label of the event that the statement's rule answers."""
    arguments: Mapping[str, Var] = field(default_factory=dict)
    """The names that stand for a move's argument, or a member of one."""
    depth: Expr = build.FALSE
    """How many calls of recursive procedures are under way."""
    copies: int = 1
    """How many times the loops around the statement have written it out."""

    def argument(self, written: s.Expr | None) -> Var | None:
        return self.arguments.get(written.text) if isinstance(written, s.Name) else None

    def bind(self, name: s.Name, value: Value, argument: Var | None) -> "Place":
        others = {other: one for other, one in self.arguments.items() if other != name.text}
        arguments = others | {name.text: argument} if argument else others
        return replace(self, env=self.env.bind(name, value), arguments=arguments)

    def elsewhere(self) -> "Place":
        """The start of a procedure or an action that is reached from here."""
        return Place(Env(self.env.me), depth=self.depth, copies=self.copies)


LowerBlock: TypeAlias = Callable[[s.Body, Place], ir.Body]

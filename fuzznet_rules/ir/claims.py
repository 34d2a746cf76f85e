"""Claims, as formulas over positions at rest."""

from dataclasses import dataclass
from typing import TypeAlias, assert_never

from fuzznet_rules.ir.constants import Names
from fuzznet_rules.ir.expressions import Expr, Load, Role, nodes
from fuzznet_rules.ir.variant import SettingValue
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span


@dataclass(frozen=True)
class Holds:
    """True at every rest. `condition` is when it says anything at all, and `parts` when each of its parts does."""

    formula: Expr
    condition: Expr
    parts: dict[Span, Expr]


@dataclass(frozen=True)
class Possible:
    """Some game has a rest for each stage, each later than the one before."""

    stages: tuple[Expr, ...]


@dataclass(frozen=True)
class StillPossible:
    """From each rest with `condition`, a rest with `goal` can be reached: with `later`, only a later one counts."""

    condition: Expr
    goal: Expr
    later: bool


Assertion: TypeAlias = Holds | Possible | StillPossible


@dataclass(frozen=True, eq=False)
class Claim:
    """One claim for one value of each of its `for each` names. `statement` is None if it is left out."""

    syntax: s.Claim
    names: Names
    title: str
    statement: Assertion | None

    @property
    def name(self) -> str:
        return self.syntax.name.text

    @property
    def bindings(self) -> dict[str, SettingValue]:
        return {name: value.as_setting() for name, value in self.names.items()}

    @property
    def formulas(self) -> tuple[Expr, ...]:
        match self.statement:
            case Holds(formula, condition):
                return (formula, condition)
            case Possible(stages):
                return stages
            case StillPossible(condition, goal):
                return (condition, goal)
            case None:
                return ()
            case _:
                assert_never(self.statement)


def reads(formula: Expr, role: Role) -> bool:
    return any(isinstance(node, Load) and node.array.role == role for node in nodes(formula))

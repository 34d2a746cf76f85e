"""Claims, as formulas over positions at rest."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Names
from fuzznet_rules.ir.domains import Domain, Sort
from fuzznet_rules.ir.expressions import Expr, Load, Role, Var, nodes
from fuzznet_rules.ir.variant import SettingValue
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span

Stages: TypeAlias = tuple[Expr, ...]
"""Formulas to be met in this order, each at a later rest."""


@dataclass(frozen=True)
class Holds:
    """A claim that `formula` is true at every rest. `condition` is when it says anything at all, and `parts` when each
    of its parts does."""

    formula: Expr
    condition: Expr
    parts: dict[Span, Expr]


@dataclass(frozen=True)
class Possible:
    """A claim that some game has a rest for each stage, each later than the one before."""

    stages: tuple[Expr, ...]


@dataclass(frozen=True)
class Aim:
    name: str
    var: Var
    domain: Domain


@dataclass(frozen=True)
class Handle:
    """An aim, or a part of one that is a row, by which a plan can name a move's argument."""

    name: str
    value: Expr
    sort: Sort


@dataclass(frozen=True)
class Guide:
    """How a proof might go. None of it is trusted, and none of it can fault.

    Play stays within `region` while some turn lowers `measure`, whose earlier parts count for more. The measure may
    read `aims`, whose values must be such that `aimed` holds.
    """

    region: Expr | None = None
    measure: tuple[Expr, ...] = ()
    aims: tuple[Aim, ...] = ()
    aimed: Expr = build.TRUE
    handles: tuple[Handle, ...] = ()


@dataclass(frozen=True)
class Pursuit:
    """From each rest with `condition`, whoever is `steering` can bring about a rest with `goal`, whatever the others
    choose; or with `for_ever`, can see to it that every rest has `goal`. It is a seat, or all of them and chance too.

    With `later`, the rest at which the condition holds doesn't count. `from_start` stands in for the condition: the
    claim is then made once, before set-up.
    """

    condition: Expr
    goal: Expr
    later: bool
    steering: int | Literal["all", "nobody"] = "all"
    for_ever: bool = False
    from_start: bool = False
    guide: Guide = Guide()


Assertion: TypeAlias = Holds | Possible | Pursuit


@dataclass(frozen=True, eq=False)
class Claim:
    """One claim for one value of each of its `for each` names. `statement` is None if it is left out."""

    syntax: s.Claim
    names: Names
    title: str
    statement: Assertion | None
    is_known_finding: bool = False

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
            case Pursuit(condition, goal):
                return (condition, goal)
            case None:
                return ()
            case _:
                assert_never(self.statement)


def reads(formula: Expr, role: Role) -> bool:
    return any(isinstance(node, Load) and node.array.role == role for node in nodes(formula))

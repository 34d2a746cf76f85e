"""What a game that is compiled to be told carries besides its play. None of it can fault, or change a move."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fuzznet_rules.ir.expressions import Array, Expr, Var
from fuzznet_rules.ir.statements import Text


@dataclass(frozen=True)
class Saying:
    """A move's own wording, or else what a `say` adds. `text` reads nothing but `values`."""

    text: Text
    values: tuple[Var, ...]
    is_move: bool
    heard: Expr | None = None
    """Who hears the saying, unless all do: a bit for each seat, and bit 0 for an onlooker. It too reads `values`."""


@dataclass(frozen=True)
class Log:
    """The first `length` cells of `entries` hold, for each thing that was said, its number and then its values.
    Whoever reads them sets `length` back to 0."""

    length: Array
    entries: Array


@dataclass(frozen=True)
class Narration:
    log: Log | None = None
    sayings: tuple[Saying, ...] = ()
    labels: Mapping[Array, tuple[str, ...]] = field(default_factory=dict)
    """A piece of state's own wording, for each combination of its keys. With none, its changes aren't told."""
    outcomes: tuple[tuple[Expr, Text], ...] = ()
    """Conditions with their texts. The first whose condition holds announces the result."""

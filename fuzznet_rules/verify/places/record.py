"""What a walk through the rules leaves: facts, in order, and the points at which something is to be shown."""

from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from fuzznet_rules.ir.expressions import Expr, Site
from solver.terms import Term


class Local(NamedTuple):
    """A lemma about one point or one loop. `about` is the formula about rests that it carries, or else anything."""

    number: int
    about: Hashable


Lemma: TypeAlias = Expr | Local
Goal: TypeAlias = Lemma | Site


Use: TypeAlias = Literal["plain", "guard", "control", "trend", "long", "far"]
"""A fact may also say that a move was legal, or only which way the walk went, or tie an amount to what it was before.
Those that add up many things come into a query later, and `far` ones last."""


def bare(term: Term) -> Term:
    return term.operands[0] if term.op == "not" else term


@dataclass(frozen=True, eq=False)
class Fact:
    """`body` holds where `path` does, unless its `lemma` has been dropped."""

    path: Term
    body: Term
    lemma: Lemma | None = None
    use: Use = "plain"
    aside: frozenset[Term] = frozenset()
    """Terms that it reads, but that are no reason to bring it in."""


@dataclass(frozen=True, eq=False)
class Point:
    """Each of `goals` is to hold where `path` does. Only the first `facts` may be used, without the `hidden` ones,
    which are about other branches."""

    path: Term
    goals: dict[Goal, Term]
    facts: int
    hidden: tuple[range, ...]


@dataclass(frozen=True, eq=False)
class Arrival:
    """A way to come to a head, if the `condition` holds. It `sees` facts as a point does. `values` gives what the
    head's unknowns and running totals are then."""

    record: "Record"
    path: Term
    condition: Term
    sees: tuple[int, tuple[range, ...]]
    values: Callable[[], Mapping[Term, Term]]


@dataclass(frozen=True, eq=False)
class Head:
    """The start of a turn, or of any pass of a loop. A lemma about it is seen just where the fact at `position` is.
    The terms in `before` are the same on every pass."""

    path: Term
    position: int
    unknowns: Set[Term]
    before: Sequence[Term]
    arrivals: list[Arrival]


@dataclass(eq=False)
class Record:
    """Of set-up, or of one seat's turn from the rest `start`. A query may take any of the `values` and
    `conditions` for an unknown, and seldom needs to look into one of the `counts`."""

    start: Sequence[Term] | None
    facts: list[Fact] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    heads: list[Head] = field(default_factory=list)
    values: set[Term] = field(default_factory=set)
    conditions: set[Term] = field(default_factory=set)
    counts: set[Term] = field(default_factory=set)
    cards: set[Term] = field(default_factory=set)
    """The values that say which cards a pile holds, and not just how many."""

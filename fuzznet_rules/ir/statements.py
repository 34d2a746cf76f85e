"""The IR's statements: structured, bounded, and pausing only at `Choose`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias, assert_never

from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.expressions import Array, Expr, Site, Var
from fuzznet_rules.ir.moves import MoveKind, Slot
from fuzznet_rules.language.source import Span


@dataclass(frozen=True)
class Shown:
    """A value written into text: one item, or a list of those items whose condition holds."""

    sort: Sort
    items: tuple[tuple[Expr, Expr], ...]
    """Pairs of condition and value."""


Text: TypeAlias = tuple[str | Shown, ...]


@dataclass(frozen=True, eq=False)
class Store:
    """Writes to a cell. The index is evaluated first. The value is already known to lie in the array's domain."""

    array: Array
    index: Expr
    value: Expr


@dataclass(frozen=True, eq=False)
class Bind:
    var: Var
    value: Expr


@dataclass(frozen=True, eq=False)
class When:
    condition: Expr
    then: "Body"
    otherwise: "Body" = ()


@dataclass(frozen=True, eq=False)
class Handling(When):
    """Statements that move cards, and leave them all accounted for. Its condition is true, and only proofs tell it
    from any other `When`. `rows` pick out the piles."""

    rows: tuple[Expr, ...] = ()


@dataclass(frozen=True, eq=False)
class Loop:
    """Runs `body` with `var` at each of `0..var.high`."""

    var: Var
    body: "Body"


@dataclass(frozen=True, eq=False)
class Scope:
    label: int
    body: "Body"


@dataclass(frozen=True, eq=False)
class Leave:
    """Carries on after the enclosing `Scope` with this label."""

    label: int


@dataclass(frozen=True, eq=False)
class Guard:
    condition: Expr
    reason: Text
    span: Span


@dataclass(frozen=True, eq=False)
class Picking:
    """The variables of a slot with picks. Each of `fits` is evaluated for every value of its pick but 0, given those
    before it."""

    picks: tuple[Var, ...]
    fits: tuple[Expr, ...]
    supply: tuple[Expr, ...]
    """How many of each member there are to pick from. Only proofs read this and `total`, which can't fault."""
    total: Expr


@dataclass(frozen=True, eq=False)
class Param:
    """One argument of an option. `var` takes each value of the slot's domain or, for a subset, each mask of the places
    that are `eligible`.

    `eligible` is evaluated whole, in order, before the first mask. `guards` are tried in order once `var` is known.
    """

    var: Var
    slot: Slot
    eligible: tuple[Expr, ...]
    guards: tuple[Guard, ...]
    sources: tuple[str, ...] = ()
    """The sets that the rules take the argument from, as written, the narrowest last. Pictures are matched by them."""
    picking: Picking | None = None
    """The argument's picks, if it has any, which are read in place of `var`."""
    name: str = ""
    """What the players know the argument as."""

    @property
    def variables(self) -> tuple[Var, ...]:
        return self.picking.picks if self.picking else (self.var,)

    def values(self, digit: int) -> Iterator[tuple[Var, int]]:
        return zip(self.variables, self.slot.picked(digit) if self.picking else [self.slot.value(digit)], strict=True)


@dataclass(frozen=True, eq=False)
class Option:
    """The moves of one name at a choice. `guards` are tried before any argument is looked at.

    At a chance choice the last guard has checked that `weight` is positive. `ratings` has one entry for each of the
    program's strategies. Both are evaluated only for legal moves.
    """

    kind: MoveKind
    guards: tuple[Guard, ...]
    params: tuple[Param, ...]
    weight: Expr
    ratings: tuple[Expr, ...]
    body: "Body"
    span: Span
    veils: tuple[Expr, ...] = ()
    """By seat, if any is kept from seeing the whole move: a `Veil`. They can't fault, and may read its arguments."""
    open_arguments: frozenset[int] = frozenset()
    """The places of the arguments that `Veil.ARGUMENTS` leaves in view."""
    unsaid: frozenset[int] = frozenset()
    """The places of the option's `requirements` that the player can't judge, and so is given no reason for."""

    @property
    def variables(self) -> tuple[Var, ...]:
        return tuple(var for param in self.params for var in param.variables)

    @property
    def all_guards(self) -> tuple[Guard, ...]:
        return self.guards + tuple(guard for param in self.params for guard in param.guards)


@dataclass(frozen=True, eq=False)
class Choose:
    """Pauses for a move by seat `actor` (0 for chance), which cannot fault.

    With no legal move it runs `otherwise`, or faults at `site` with the value 0 if there is none.
    """

    actor: Expr
    options: tuple[Option, ...]
    otherwise: "Body | None"
    site: Site


Statement: TypeAlias = Store | Bind | When | Loop | Scope | Leave | Choose
Body: TypeAlias = tuple[Statement, ...]


def bodies(statement: Statement) -> tuple[Body, ...]:
    match statement:
        case Store() | Bind() | Leave():
            return ()
        case When():
            return (statement.then, statement.otherwise)
        case Loop() | Scope():
            return (statement.body,)
        case Choose():
            return (*(option.body for option in statement.options), statement.otherwise or ())
        case _:
            assert_never(statement)


def walk(body: Body) -> Iterator[Statement]:
    for statement in body:
        yield statement
        for inner in bodies(statement):
            yield from walk(inner)


def with_bodies(statement: Statement, changed: Callable[[Body], Body]) -> Statement:
    if isinstance(statement, When):
        return replace(statement, then=changed(statement.then), otherwise=changed(statement.otherwise))
    if isinstance(statement, Loop | Scope):
        return replace(statement, body=changed(statement.body))
    if isinstance(statement, Choose):
        options = tuple(replace(one, body=changed(one.body)) for one in statement.options)
        return replace(statement, options=options, otherwise=statement.otherwise and changed(statement.otherwise))
    return statement


def opened_with(body: Body, opening: Callable[[Option], Body]) -> Body:
    """`body` with the statements that `opening` gives put at the start of each move's own."""

    def opened(statement: Statement) -> Statement:
        if isinstance(statement, Choose):
            return replace(
                statement, options=tuple(replace(one, body=opening(one) + one.body) for one in statement.options)
            )
        return statement

    return tuple(opened(with_bodies(one, lambda inner: opened_with(inner, opening))) for one in body)


def own_expressions(statement: Statement) -> Iterator[Expr]:
    """The expressions of the statement itself, without those of the bodies inside it."""
    match statement:
        case Store():
            yield from (statement.index, statement.value)
        case Bind():
            yield statement.value
        case When():
            yield statement.condition
        case Loop() | Scope() | Leave():
            pass
        case Choose():
            yield statement.actor
            for option in statement.options:
                yield from (option.weight, *option.ratings)
                for param in option.params:
                    yield from (*param.eligible, *(param.picking.fits if param.picking else ()))
                for guard in option.all_guards:
                    yield guard.condition
                    shown = (part for part in guard.reason if isinstance(part, Shown))
                    yield from (expr for part in shown for item in part.items for expr in item)
        case _:
            assert_never(statement)


def own_writes(statement: Statement) -> Iterator[Array | Var]:
    """The arrays and locals that the statement itself changes."""
    if isinstance(statement, Store):
        yield statement.array
    elif isinstance(statement, Bind | Loop):
        yield statement.var
    elif isinstance(statement, Choose):
        yield from (var for option in statement.options for var in option.variables)


def unrolled_size(body: Body) -> int:
    """How many statements there would be with every loop written out."""
    return sum(
        1 + (statement.var.high + 1 if isinstance(statement, Loop) else 1) * sum(map(unrolled_size, bodies(statement)))
        for statement in body
    )


def most_moves(body: Body) -> int:
    """The most moves that one run of `body` can take."""
    return sum(
        isinstance(statement, Choose)
        + (statement.var.high + 1 if isinstance(statement, Loop) else 1)
        * max(map(most_moves, bodies(statement)), default=0)
        for statement in body
    )

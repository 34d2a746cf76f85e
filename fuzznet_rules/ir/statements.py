"""The IR's statements: structured, pausing only at `Choose`, and bounded from one pause to the next."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.expressions import Array, Expr, Site, Var
from fuzznet_rules.ir.moves import MoveKind, Slot
from fuzznet_rules.ir.piles import TableRow
from fuzznet_rules.language.source import Span

_PAST_COUNTING = 1 << 62
FEWEST_FILLED = 4
"""Fewer cells than this are stored one by one."""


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


@dataclass(frozen=True, eq=False, kw_only=True)
class Move(Handling):
    """A handling that takes `copies` of one loose card from a pile, and adds them to another; or with no `places`, all
    its cards, to lie loose in a pile of the same kind. It can fault only for want of them. `then` does just that:
    for a whole pile, it ends with a loop over the counts and a statement for the sizes."""

    source: TableRow
    target: TableRow
    places: tuple[Expr, Expr] | None = None
    """Of the card, in each pile."""
    copies: Expr = build.TRUE


@dataclass(frozen=True, eq=False)
class Loop:
    """Runs `body` with `var` at each of `0..var.high`."""

    var: Var
    body: "Body"


@dataclass(frozen=True, eq=False)
class Fill(Loop):
    """A loop that stores one number in a run of cells, which an engine can do at a stroke. Make it with `fill`."""

    array: Array
    start: Expr
    value: int


@dataclass(frozen=True, eq=False)
class Unending(Loop):
    """A loop that runs until it is left. Each pass that comes to its end has made a move. Nothing reads `var`, which
    stands for the first pass and for the later ones."""

    idle: Site | None = None
    """The fault of a pass with no move, if one can't be ruled out. `ir/idling.py` writes the check into `body`."""


@dataclass(frozen=True, eq=False)
class Scope:
    label: int
    body: "Body"


@dataclass(frozen=True, eq=False)
class Leave:
    """Carries on after the enclosing `Scope` with this label."""

    label: int


@dataclass(eq=False, repr=False)
class Routine:
    """Statements that read no locals but their own and the `parameters`. They may leave the scope of the whole turn.
    The body is set once, after any calls in it have been made."""

    parameters: tuple[Var, ...]
    most_open: int
    """How many calls of it can be under way. One that calls itself faults rather than pass this."""
    body: "Body" = ()


@dataclass(frozen=True, eq=False)
class Call:
    """Each argument lies in its parameter's interval, and can't fault."""

    routine: Routine
    arguments: tuple[Expr, ...]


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

    def arguments(self, move: int) -> Iterator[tuple[Var, int]]:
        for param, digit in zip(self.params, self.kind.digits(move), strict=True):
            yield from param.values(digit)

    @property
    def all_guards(self) -> tuple[Guard, ...]:
        return self.guards + tuple(guard for param in self.params for guard in param.guards)


@dataclass(frozen=True, eq=False)
class Choose:
    """Pauses for a move by seat `actor` (0 for chance), which cannot fault.

    With no legal move it runs `otherwise`, or faults at `site` with the value 0 if there is none. One that `is_sure`
    has a legal move wherever the cards are all accounted for, by the way that it was lowered.
    """

    actor: Expr
    options: tuple[Option, ...]
    otherwise: "Body | None"
    site: Site
    is_sure: bool = False


Statement: TypeAlias = Store | Bind | When | Loop | Scope | Leave | Call | Choose
Body: TypeAlias = tuple[Statement, ...]


def fill(array: Array, start: Expr, length: int, value: int) -> Body:
    """Statements that store `value` in `length` cells from `start`, which can't fault, or read any of them."""
    if length < FEWEST_FILLED:
        return tuple(Store(array, build.shift(start, at), build.const(value)) for at in range(length))
    var = build.variable("cell", 0, length - 1)
    return (Fill(var, (Store(array, build.total((start, var)), build.const(value)),), array, start, value),)


def bodies(statement: Statement) -> tuple[Body, ...]:
    """The blocks that are written within the statement, which a routine's isn't."""
    match statement:
        case Store() | Bind() | Leave() | Call():
            return ()
        case When():
            return (statement.then, statement.otherwise)
        case Loop() | Scope():
            return (statement.body,)
        case Choose():
            return (*(option.body for option in statement.options), statement.otherwise or ())
        case _:
            assert_never(statement)


def walk(body: Sequence[Statement]) -> Iterator[Statement]:
    """Each statement in the order written. Those of a routine come once, after its first call."""
    waiting, called = list(reversed(body)), set[Routine]()
    while waiting:
        yield (statement := waiting.pop())
        if isinstance(statement, Call) and statement.routine not in called:
            called.add(statement.routine)
            waiting += reversed(statement.routine.body)
        elif type(statement) is not Store:
            for inner in reversed(bodies(statement)):
                waiting += reversed(inner)


def routines(body: Sequence[Statement]) -> list[Routine]:
    """All that `body` can come to call."""
    return list(dict.fromkeys(one.routine for one in walk(body) if isinstance(one, Call)))


def labels_left(routine: Routine) -> set[int]:
    """Those of the scopes outside the routine that it can leave."""
    everything = list(walk(routine.body))
    left = {one.label for one in everything if isinstance(one, Leave)}
    return left - {one.label for one in everything if isinstance(one, Scope)}


def throughout(changed: Callable[[Body], Body], *whole: Body) -> list[Body]:
    """Each of `whole` as `changed` makes it, calling copies of its routines that are changed in the same way."""
    copies = {one: replace(one) for one in routines([statement for body in whole for statement in body])}

    def linked(body: Body) -> Body:
        return tuple(
            replace(one, routine=copies[one.routine]) if isinstance(one, Call) else with_bodies(one, linked)
            for one in body
        )

    for copy in copies.values():
        copy.body = linked(changed(copy.body))
    return [linked(changed(body)) if copies else changed(body) for body in whole]


def with_bodies(statement: Statement, changed: Callable[[Body], Body]) -> Statement:
    if isinstance(statement, Move | Fill):
        return statement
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


def before_leaving(body: Body, last: Body) -> Body:
    """`body` with `last` before each `Leave` of a scope outside it."""
    inside = {one.label for one in walk(body) if isinstance(one, Scope)}

    def changed(statements: Body) -> Body:
        return tuple(new for one in statements for new in statement(one))

    def statement(one: Statement) -> Body:
        if isinstance(one, Leave) and one.label not in inside:
            return (*last, one)
        return (with_bodies(one, changed),)

    return changed(body)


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
        case Call():
            yield from statement.arguments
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


def free_variables(body: Iterable[Statement]) -> set[Var]:
    """The locals that `body` may read before it binds them."""
    free, bound = set[Var](), set[Var]()
    for statement in body:
        read = set[Var]().union(*(expr.variables for expr in own_expressions(statement)))
        if inner := bodies(statement):
            read = read.union(*map(free_variables, inner)).difference(own_writes(statement))
        free |= read - bound
        bound.update([statement.var] if isinstance(statement, Bind) else ())
    return free


def along_longest_run(body: Body, cost: Callable[[Statement], int], join: Callable[[list[int]], int] = max) -> int:
    """The `cost` of each statement itself, added up along a run. `join` gives that of a choice between blocks."""
    called = routines(body)
    of_routines = dict.fromkeys(called, 0)

    def of_body(body: Body) -> int:
        total = 0
        for one in body:
            inner = join([0, *(of_body(part) for part in bodies(one))])
            inner = of_routines[one.routine] if isinstance(one, Call) else inner
            passes = _PAST_COUNTING if isinstance(one, Unending) else one.var.high + 1 if isinstance(one, Loop) else 1
            total += cost(one) + inner * passes
        return total

    for _ in range(sum(one.most_open for one in called)):  # Each pass goes one call deeper.
        if of_routines == (deeper := {one: min(of_body(one.body), _PAST_COUNTING) for one in called}):
            break
        of_routines = deeper
    return of_body(body)

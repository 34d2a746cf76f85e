"""What the lowering of any statement needs: small IR statements, loops, and values that are held as they are now."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count, groupby

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import Array, Const, Expr, Var
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.values import (
    Members,
    Scalar,
    Table,
    Value,
    as_members,
    cards_of,
    counted_members,
    known_place,
    pick,
    set_of,
    table_of,
)
from fuzznet_rules.lowering.secrets.cues import Held

TURN_LABEL = 0
FEW = 32
"""Up to this many places are gone through one by one, and held in locals."""
FEW_SECRETS = 128
"""Like `FEW`, for a set that is held in a game with secrets, where each local has seers of its own."""


def when(condition: Expr, then: ir.Body, otherwise: ir.Body = ()) -> ir.Body:
    if isinstance(condition, Const):
        return then if condition.value else otherwise
    return (ir.When(condition, then, otherwise),) if then or otherwise or condition.faults else ()


def scope(label: int, body: ir.Body) -> ir.Body:
    leaves = any(isinstance(inner, ir.Leave) and inner.label == label for inner in ir.walk(body))
    return (ir.Scope(label, body),) if leaves else body


def put(array: Array, value: Expr, index: int = 0) -> ir.Store:
    return ir.Store(array, build.const(index), value)


def each(places: int, body: Callable[[Expr], Sequence[ir.Statement]], few: int | None = None) -> ir.Body:
    """`body` for each place from 0, as a loop unless there are `few`."""
    if places <= (FEW if few is None else few):
        return tuple(statement for place in range(places) for statement in body(build.const(place)))
    counter = build.variable("place", 0, places - 1)
    return (ir.Loop(counter, inner),) if (inner := tuple(body(counter))) else ()


def clear(arrays: Sequence[Array]) -> ir.Body:
    """Statements that put the arrays back as they started."""

    def cleared(array: Array) -> ir.Body:
        if sum(1 for _ in groupby(array.initial)) == 1:
            return ir.fill(array, build.FALSE, array.size, array.initial[0])
        return each(array.size, lambda at: [ir.Store(array, at, build.lookup(array.initial, at))])

    return tuple(statement for array in arrays for statement in cleared(array))


def tidied(body: ir.Body, cleared: ir.Body) -> ir.Body:
    """`body`, with `cleared` on every way out."""
    return ir.before_leaving(body, cleared) + cleared


class StatementWriter:
    """Many values are held at once in a *scratch* array, which is blank whenever it isn't `in_use`."""

    def __init__(self, declared: Declarations) -> None:
        self.declared, self.x = declared, declared.x
        self.labels = count(TURN_LABEL + 1)
        self.routine: ir.Routine | None = None
        """The one whose body is being written."""
        self.scratch: dict[tuple[ir.Routine | None, int, Domain], list[Array]] = {}
        self.in_use: list[Array] = []
        self._count = 0

    def add(self, statements: int, span: Span) -> None:
        self._count += statements
        if self._count > limits.STATEMENTS:
            advice = "in a game with secrets, each procedure is written out wherever it is used"
            raise limits.too_large("the rules have too many statements", limits.STATEMENTS, span, advice)

    def loop(self, counter: Var, body: ir.Body, statement: s.Node) -> ir.Body:
        if body:
            limits.check_loop(loop := ir.Loop(counter, body), statement.span)
        return (loop,) if body else ()

    def keep(self, expr: Expr, name: str, out: list[ir.Statement]) -> Expr:
        if not (expr.reads or expr.faults or expr.loops):
            return expr
        out.append(ir.Bind(var := build.variable(name, expr.low, expr.high), expr))
        return var

    @property
    def _has_scratch(self) -> bool:
        """A routine that calls itself would write over its own, and a given position has no room for any."""
        return not (self.x.layout.is_final or (self.routine and self.routine.most_open > 1))

    def keep_each(
        self, places: int, value: Callable[[Expr], Expr], name: str, span: Span, out: list[ir.Statement]
    ) -> Callable[[Expr], Expr]:
        """The value at each place as it is now, until the statement that is being lowered has been `released`."""

        def in_locals() -> Callable[[Expr], Expr]:
            self.add(places, span)
            kept = [self.keep(value(build.const(place)), name, out) for place in range(places)]
            return lambda place: pick(place, kept)

        def in_scratch() -> Callable[[Expr], Expr]:
            found = value(counter := build.variable("place", 0, places - 1))
            if not (found.reads or found.faults):
                return value
            array = self._take_scratch(places, Domain(NUMBER, range(min(found.low, 0), max(found.high, 1) + 1)), span)
            if self.x.layout.sight.is_needed:
                out.append(Held(array=array, whole=build.fold("max", counter, found)))
            out.append(ir.Loop(counter, (ir.Store(array, counter, found),)))
            return lambda place: build.clamp(build.load(array, place), found.low, found.high)

        is_many = places > FEW and self._has_scratch
        return self.x.rolled_or_written_out(in_scratch, in_locals, places) if is_many else in_locals()

    def _take_scratch(self, places: int, values: Domain, span: Span) -> Array:
        alike = self.scratch.setdefault((self.routine, places, values), [])
        if (array := next((one for one in alike if one not in self.in_use), None)) is None:
            axes, layout = [Domain(NUMBER, range(places))], self.x.layout
            alike.append(array := layout.add("scratch", axes, values, "system", span=span, seen_by="nobody"))
        self.in_use.append(array)
        return array

    def released(self, body: ir.Body, in_use_before: int) -> ir.Body:
        """`body`, with the scratch arrays that were taken for it left blank."""
        taken, self.in_use[in_use_before:] = self.in_use[in_use_before:], []
        return tidied(body, clear(taken)) if taken else body

    def hold(self, value: Value, name: s.Name, out: list[ir.Statement], exists: Expr = build.TRUE) -> Value:
        """The value as it is now, whatever happens to the position afterwards. It is looked at only if it `exists`."""

        def if_it_exists(expr: Expr) -> Expr:
            return build.choose(exists, expr, build.const(expr.low))

        def keep(expr: Expr) -> Expr:
            return self.keep(if_it_exists(expr), name.text, out)

        match value:
            case Scalar():
                return Scalar(keep(value.expr), value.sort)
            case Members(universe) if value.holds is not None:
                amount = value.copies or value.known
                if value.picks and not any(one.reads or one.faults for pair in value.picks for one in pair):
                    return value
                if len(universe) > (FEW_SECRETS if self.x.layout.sight.is_needed else FEW) and self._has_scratch:
                    kept = self.keep_each(
                        len(universe),
                        lambda at: if_it_exists(amount(build.nth(universe, at))),
                        name.text,
                        name.span,
                        out,
                    )
                    if value.copies:
                        size = value.size and keep(value.size)
                        return counted_members(universe, lambda item: kept(known_place(universe, item)), size)
                    return Members(universe, lambda item: kept(known_place(universe, item)))
                self.x.go_through(universe, name.span)
                items = [item.expr for _, item in value.candidates(name.span)]
                if not any(one.reads or one.faults for one in map(amount, items)):
                    return value
                universe, amounts = (
                    Domain.of(universe.sort, [one.low for one in items]),
                    [keep(amount(one)) for one in items],
                )
                if value.copies:
                    return replace(cards_of(universe, amounts), size=value.size and keep(value.size))
                return set_of(universe, amounts)
            case Table():
                self.x.go_through(value.keys.universe, name.span)
                keys = as_members(self.hold(value.keys, name, out, exists), name.span)
                entries = [
                    self.hold(value.get(key, name.span), name, out, build.every((exists, keys.known(key))))
                    for key in map(build.const, keys.universe.values)
                ]
                return table_of(keys, entries)
            case _:
                return value

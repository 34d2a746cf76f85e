"""What the lowering of any statement needs: small IR statements, and values that are held as they are now."""

from dataclasses import replace
from itertools import count

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import Domain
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
    set_of,
    table_of,
)

TURN_LABEL = 0


def when(condition: Expr, then: ir.Body, otherwise: ir.Body = ()) -> ir.Body:
    if isinstance(condition, Const):
        return then if condition.value else otherwise
    return (ir.When(condition, then, otherwise),) if then or otherwise or condition.faults else ()


def scope(label: int, body: ir.Body) -> ir.Body:
    leaves = any(isinstance(inner, ir.Leave) and inner.label == label for inner in ir.walk(body))
    return (ir.Scope(label, body),) if leaves else body


def put(array: Array, value: Expr, index: int = 0) -> ir.Store:
    return ir.Store(array, build.const(index), value)


def clear(arrays: list[Array]) -> ir.Body:
    return tuple(put(array, build.const(value), at) for array in arrays for at, value in enumerate(array.initial))


class StatementWriter:
    def __init__(self, declared: Declarations) -> None:
        self.declared, self.x = declared, declared.x
        self.labels = count(TURN_LABEL + 1)
        self._count = 0

    def add(self, statements: int, span: Span) -> None:
        self._count += statements
        if self._count > limits.TURN_STATEMENTS:
            advice = "each `for` is written out once for each value, and each procedure wherever it is used"
            what = "written out in full, the rules have too many statements"
            raise limits.too_large(what, limits.TURN_STATEMENTS, span, advice)

    def loop(self, counter: Var, body: ir.Body, statement: s.Node) -> ir.Body:
        loop = ir.Loop(counter, body)
        if ir.unrolled_size((loop,)) > limits.TURN_STATEMENTS:
            what = "written out in full, this loop has too many statements"
            raise limits.too_large(what, limits.TURN_STATEMENTS, statement.span)
        return (loop,) if body else ()

    def keep(self, expr: Expr, name: str, out: list[ir.Statement]) -> Expr:
        if not (expr.reads or expr.faults):
            return expr
        out.append(ir.Bind(var := build.variable(name, expr.low, expr.high), expr))
        return var

    def hold(self, value: Value, name: s.Name, out: list[ir.Statement], exists: Expr = build.TRUE) -> Value:
        """The value as it is now, whatever happens to the position afterwards. It is looked at only if it `exists`."""

        def keep(expr: Expr) -> Expr:
            return self.keep(build.choose(exists, expr, build.const(expr.low)), name.text, out)

        match value:
            case Scalar():
                return Scalar(keep(value.expr), value.sort)
            case Members() if value.holds is not None:
                candidates = list(value.candidates(name.span))
                self.x.go_through(value.universe, name.span)
                amounts = (value.copies(item.expr) if value.copies else present for present, item in candidates)
                if not any(amount.reads or amount.faults for amount in amounts):
                    return value
                universe = Domain.of(value.universe.sort, [item.expr.low for _, item in candidates])
                if value.copies:
                    held = cards_of(universe, [keep(value.copies(item.expr)) for _, item in candidates])
                    return replace(held, size=value.size and keep(value.size))
                return set_of(universe, [keep(present) for present, _ in candidates])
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

"""Works out an expression for every value of its variables at once, if it reads nothing else and can't fault."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product, repeat

from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.interpret import evaluate

_QUICK: dict[e.Operator, Callable[[int, int], int]] = {
    "mul": operator.mul,
    "min": min,
    "max": max,
    "eq": operator.eq,
    "lt": operator.lt,
    "le": operator.le,
}


def is_pure(expr: e.Expr) -> bool:
    return not (expr.reads or expr.faults)


def rows(root: e.Expr, variables: Sequence[e.Var]) -> Iterator[Sequence[int]]:
    """For each combination of the other variables, the values as the last one rises. Flags may come as `bool`."""
    *outer, last = variables
    values = range(last.low, last.high + 1)
    steady: dict[e.Expr, Sequence[int]] = {last: values}
    for combination in product(*(range(var.low, var.high + 1) for var in outer)):
        yield _Row(dict(zip(outer, combination, strict=True)), last, steady).of(root)


class _Row:
    """`steady` keeps the rows of the nodes that have no variable but the last."""

    def __init__(self, given: dict[e.Var, int], last: e.Var, steady: dict[e.Expr, Sequence[int]]) -> None:
        self._given, self._last, self._steady = given, last, steady
        self._done: dict[e.Expr, Sequence[int]] = {}

    def of(self, node: e.Expr) -> Sequence[int]:
        known = self._steady if node.variables <= self._last.variables else self._done
        if node not in known:
            known[node] = list(self._values(node))
        return known[node]

    def _values(self, node: e.Expr) -> Iterator[int]:
        values, of = self._steady[self._last], self.of
        if self._last not in node.variables:
            return repeat(evaluate(node, (), self._given), len(values))
        match node:
            case e.Lookup():
                return map(node.table.__getitem__, of(node.index))
            case e.Sum():
                total = iter(of(node.terms[0]))
                for term in node.terms[1:]:
                    total = iter(list(map(operator.add, total, of(term))))
                return map(node.constant.__add__, total) if node.constant else total
            case e.Binary():
                return map(_QUICK.get(node.operator) or partial(e.apply, node.operator), of(node.left), of(node.right))
            case e.Not():
                return map(operator.not_, of(node.operand))
            case e.All() | e.Some():
                return map(all if isinstance(node, e.All) else any, zip(*map(of, node.parts), strict=True))
            case e.If():
                sides = zip(of(node.condition), of(node.then), of(node.otherwise), strict=True)
                return (then if holds else otherwise for holds, then, otherwise in sides)
            case _:
                return (evaluate(node, (), {**self._given, self._last: value}) for value in values)

"""Evaluates expressions directly. It serves for what is worked out once (text, pictures, given positions), and as the
plain statement of what they mean."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import assert_never

from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.searches import fewest_steps, longest_trail

FOLDING: dict[e.FoldOperator, Callable[[Iterable[int]], int]] = {
    "every": all,
    "some": any,
    "sum": sum,
    "min": min,
    "max": max,
}


class RuleFault(Exception):
    """The rules broke their own limits in play."""

    def __init__(self, site: e.Site, value: int) -> None:
        super().__init__(site, value)
        self.site = site
        self.value = value

    @property
    def file(self) -> str:
        return self.site.span.file

    @property
    def line(self) -> int:
        return self.site.span.line

    def __str__(self) -> str:
        return f"{self.site.span}: {self.site.describe(self.value)}"


def evaluate(root: e.Expr, cells: Sequence[int], variables: Mapping[e.Var, int] | None = None) -> int:
    return int(_reader(cells, variables or {})(root))


def _fold(node: e.Fold, cells: Sequence[int], outer: Callable[[e.Expr], int]) -> int:
    var, places = node.var, range(outer(node.ends[0]), outer(node.ends[1]) + 1)
    values = (_reader(cells, {var: place}, (var, outer))(node.body) for place in places)
    if node.operator == "first":
        return next(compress(places, values), var.high + 1)
    return FOLDING[node.operator](values)


def _search(node: e.Steps | e.Trail, cells: Sequence[int], outer: Callable[[e.Expr], int]) -> int:
    given, points = {var: outer(var) for var in node.variables}, node.bound[1].high + 1

    def part(at: int, first: int, second: int) -> int:
        return _reader(cells, given | dict(zip(node.bound, (first, second), strict=True)))(node.parts[at])

    if isinstance(node, e.Steps):
        return fewest_steps(node.graph, points, outer(node.parts[0]), partial(part, 1))
    lengths = [part(0, link, 0) for link in range(len(node.graph))]
    return longest_trail(node.graph, lengths, [part(1, 0, point) for point in range(points)])


def _reader(
    cells: Sequence[int], variables: Mapping[e.Var, int], within: tuple[e.Var, Callable[[e.Expr], int]] | None = None
) -> Callable[[e.Expr], int]:
    """Gives the value of any node. `within` a fold, what doesn't depend on its variable is left to the outer reader."""
    done: dict[e.Expr, int] = {}

    def value(node: e.Expr) -> int:
        if node not in done:
            done[node] = within[1](node) if within and within[0] not in node.variables else work_out(node)
        return done[node]

    def work_out(node: e.Expr) -> int:
        match node:
            case e.Const():
                return node.value
            case e.Load():
                return cells[node.array.base + value(node.index)]
            case e.Var():
                return variables[node]
            case e.Lookup():
                return node.table[value(node.index)]
            case e.Sum():
                return sum(map(value, node.terms), node.constant)
            case e.Binary():
                return e.apply(node.operator, value(node.left), value(node.right))
            case e.Not():
                return 1 - value(node.operand)
            case e.All():
                return int(all(map(value, node.parts)))
            case e.Some():
                return int(any(map(value, node.parts)))
            case e.If():
                return value(node.then if value(node.condition) else node.otherwise)
            case e.Checked():
                found = value(node.operand)
                if not node.low <= found <= node.high:
                    raise RuleFault(node.site, found)
                return found
            case e.Named():
                return value(node.operand)
            case e.Linked():
                return e.is_linked(node.onward, [value(one) for one in node.open])
            case e.Fold():
                return _fold(node, cells, value)
            case e.Steps() | e.Trail():
                return _search(node, cells, value)
            case _:
                assert_never(node)

    return value

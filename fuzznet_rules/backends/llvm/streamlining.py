"""Rewrites an expression into one that native code runs faster, with the same value and the same faults.

What depends only on a few small variables is worked out for all their values. That shows many range checks to be idle,
and turns the geometry of a board into tables.
"""

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.idle_checks import IdleChecks
from fuzznet_rules.ir.tabulation import is_pure

FEWEST_NODES = 6
"""A smaller expression is as quickly worked out as looked up."""
_WORTH_TWO_WAYS = 60
"""An expression this large gets a copy with no checks, for the values that can't fault."""


class Streamliner:
    """Call it on an expression. It remembers what it has done."""

    def __init__(self) -> None:
        self._checks = IdleChecks()
        self._tabled: dict[Expr, Expr] = {}

    def __call__(self, node: Expr) -> Expr:
        node = self._checks.removed(node)
        if node.faults and node.work >= _WORTH_TWO_WAYS and not node.loops:
            risks = self._checks.values(risk := self._checks.risk(node))
            if risks and sum(risks) < len(risks) / 2:
                quick = self._with_tables(build.without_faults(node, self._checks.safe))
                return build.choose(self._with_tables(risk), node, quick)
        return self._with_tables(node)

    def _with_tables(self, node: Expr) -> Expr:
        if node.work < FEWEST_NODES or not node.variables:
            return node
        if node not in self._tabled:
            self._tabled[node] = self._table(node) or build.rewrite(self._regrouped(node), self._with_tables)
        return self._tabled[node]

    def _table(self, node: Expr) -> Expr | None:
        if not is_pure(node) or (values := self._checks.values(node)) is None:
            return None
        index: Expr = build.FALSE
        for var in e.in_order(node.variables):
            index = build.total((build.scale(index, var.high - var.low + 1), build.shift(var, -var.low)))
        return build.lookup(values, index) if index.work + 1 < node.work else None

    def _regrouped(self, node: Expr) -> Expr:
        """A junction that can't fault, with its pure parts made one, so that they are looked up together."""
        if not isinstance(node, e.All | e.Some) or node.faults:
            return node
        join = build.every if isinstance(node, e.All) else build.some
        pure = [part for part in node.parts if is_pure(part)]
        if len(pure) < 2 or not (table := self._table(join(pure))):
            return node
        first = node.parts.index(pure[0])
        self._tabled[table] = table
        return join((*node.parts[:first], table, *(part for part in node.parts[first:] if not is_pure(part))))

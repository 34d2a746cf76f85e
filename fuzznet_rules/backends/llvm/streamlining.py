"""Rewrites an expression into one that native code runs faster, with the same value and the same faults.

What depends only on a few small variables is worked out for all their values. That shows many range checks to be idle,
and turns the geometry of a board into tables.
"""

from math import prod

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.tabulation import is_pure, rows

MOST_ENTRIES = 4_096
FEWEST_NODES = 6
"""A smaller expression is as quickly worked out as looked up."""
_WORTH_TWO_WAYS = 60
"""An expression this large gets a copy with no checks, for the values that can't fault."""
_MOST_WORK = 2_000_000
"""For all the tables of one module."""


class Streamliner:
    """Call it on an expression. It remembers what it has done."""

    def __init__(self) -> None:
        self._unchecked: dict[Expr, Expr] = {}
        self._risks: dict[Expr, Expr] = {}
        self._safe: dict[Expr, Expr] = {}
        self._tabled: dict[Expr, Expr] = {}
        self._work = 0

    def __call__(self, node: Expr) -> Expr:
        node = self._without_idle_checks(node)
        if node.faults and node.work >= _WORTH_TWO_WAYS and not node.loops:
            risks = self._values(risk := self._risk(node))
            if risks and sum(risks) < len(risks) / 2:
                quick = self._with_tables(build.without_faults(node, self._safe))
                return build.choose(self._with_tables(risk), node, quick)
        return self._with_tables(node)

    def _values(self, node: Expr) -> tuple[int, ...] | None:
        """Those of a pure expression, with its last variable changing fastest, unless there are too many."""
        entries = prod(var.high - var.low + 1 for var in node.variables)
        if not node.variables or entries > MOST_ENTRIES or self._work + entries * node.work > _MOST_WORK:
            return None
        self._work += entries * node.work
        return tuple(int(value) for row in rows(node, e.in_order(node.variables)) for value in row)

    def _risk(self, node: Expr) -> Expr:
        """A pure condition that holds at least wherever the node faults."""
        if node.faults and node not in self._risks:
            self._risks[node] = self._new_risk(node)
        return self._risks.get(node, build.FALSE)

    def _new_risk(self, node: Expr) -> Expr:
        def known(condition: Expr, *, to_be: bool) -> Expr:
            value = build.without_faults(condition, self._safe)
            return build.TRUE if value.reads else value if to_be else build.negate(value)

        if isinstance(node, e.Checked):
            value = build.without_faults(node.operand, self._safe)
            outside = build.less(value, build.const(node.low)), build.less(build.const(node.high), value)
            return build.TRUE if value.reads else build.some((self._risk(node.operand), *outside))
        if isinstance(node, e.All | e.Some):
            risk: Expr = build.FALSE
            for part in reversed(node.parts):
                risk = build.some((self._risk(part), build.every((known(part, to_be=isinstance(node, e.All)), risk))))
            return risk if risk.depth < 60 else build.TRUE
        if isinstance(node, e.If):
            sides = ((True, node.then), (False, node.otherwise))
            taken = (build.every((known(node.condition, to_be=way), self._risk(side))) for way, side in sides)
            return build.some((self._risk(node.condition), *taken))
        if isinstance(node, e.Search):
            return build.TRUE
        if isinstance(node, e.Fold):
            return build.fold("some", node.var, self._risk(node.body))
        return build.some(map(self._risk, e.operands(node)))

    def _without_idle_checks(self, node: Expr) -> Expr:
        if node.faults and node not in self._unchecked:
            found = build.rewrite(node, self._without_idle_checks)
            if isinstance(found, e.All | e.Some | e.If) and (risk := self._risk(found)) is not build.TRUE:
                is_idle = risk is build.FALSE or not any(self._values(risk) or [True])
                found = build.without_faults(found, self._safe) if is_idle else found
            self._unchecked[node] = found
        return self._unchecked.get(node, node)

    def _with_tables(self, node: Expr) -> Expr:
        if node.work < FEWEST_NODES or not node.variables:
            return node
        if node not in self._tabled:
            self._tabled[node] = self._table(node) or build.rewrite(self._regrouped(node), self._with_tables)
        return self._tabled[node]

    def _table(self, node: Expr) -> Expr | None:
        if not is_pure(node) or (values := self._values(node)) is None:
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

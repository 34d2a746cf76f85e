"""Finds range checks that can never fail, though intervals don't show it: those that an earlier condition protects, and
those that depend only on a few small variables, all of whose values can be tried."""

from collections.abc import Iterator
from math import prod

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.tabulation import rows

MOST_ENTRIES = 4_096
_LOOKED_BACK = 8
_MOST_WORK = 2_000_000
"""For all the values that one `IdleChecks` works out."""


def _bounds(condition: Expr, *, holds: bool) -> Iterator[tuple[Expr, int, int]]:
    """Values with the intervals that they lie in, where the condition holds or where it doesn't."""
    if isinstance(condition, e.Not):
        yield from _bounds(condition.operand, holds=not holds)
    elif isinstance(condition, e.All if holds else e.Some):
        yield from (one for part in e.operands(condition) for one in _bounds(part, holds=holds))
    elif isinstance(condition, e.Binary) and condition.operator == "eq":
        value, other = condition.left, condition.right
        if holds:
            yield value, other.low, other.high
        elif isinstance(other, e.Const):
            yield value, value.low + (other.value == value.low), value.high - (other.value == value.high)
    elif isinstance(condition, e.Binary) and condition.operator in ("lt", "le"):
        small, large = (condition.left, condition.right) if holds else (condition.right, condition.left)
        gap = int((condition.operator == "lt") == holds)
        yield from ((small, small.low, large.high - gap), (large, small.low + gap, large.high))


def _assuming(condition: Expr, node: Expr, *, holds: bool) -> Expr:
    """`node`, for where it is known whether the condition holds."""
    known, done = dict[Expr, tuple[int, int]](), dict[Expr, Expr]()
    for value, low, high in _bounds(condition, holds=holds) if node.faults else ():
        bare, by = (value.terms[0], value.constant) if isinstance(value, e.Sum) and not value.terms[1:] else (value, 0)
        least, most = known.get(bare, (bare.low, bare.high))
        known[bare] = max(low - by, least), min(high - by, most)

    def visit(one: Expr) -> Expr:
        if one.faults and one not in done:
            low, high = known.get(one.operand, (one.low - 1, 0)) if isinstance(one, e.Checked) else (one.low - 1, 0)
            is_idle = isinstance(one, e.Checked) and one.low <= low and high <= one.high
            is_hidden = isinstance(one, e.Fold | e.Search) and not condition.variables.isdisjoint(_bound_in(one))
            if is_idle:
                done[one] = build.clamp(visit(e.operands(one)[0]), one.low, one.high)
            else:
                done[one] = one if is_hidden else build.rewrite(one, visit)
        return done.get(one, one)

    return visit(node) if known else node


def _bound_in(loop: e.Fold | e.Search) -> tuple[e.Var, ...]:
    return (loop.var,) if isinstance(loop, e.Fold) else loop.bound


def _guarded(node: Expr) -> Expr:
    """The node without the checks that its own conditions protect."""
    if isinstance(node, e.If) and node.faults:
        sides = (
            _assuming(node.condition, side, holds=way) for way, side in ((True, node.then), (False, node.otherwise))
        )
        return build.choose(node.condition, *sides)
    if isinstance(node, e.All | e.Some) and node.faults:
        join, parts = build.every if isinstance(node, e.All) else build.some, node.parts
        earlier = (join(parts[max(at - _LOOKED_BACK, 0) : at]) if one.faults else one for at, one in enumerate(parts))
        return join(_assuming(*pair, holds=isinstance(node, e.All)) for pair in zip(earlier, parts, strict=True))
    return node


class IdleChecks:
    """It remembers what it has done."""

    def __init__(self) -> None:
        self._unchecked: dict[Expr, Expr] = {}
        self._risks: dict[Expr, Expr] = {}
        self.safe: dict[Expr, Expr] = {}
        self._work = 0

    def values(self, node: Expr) -> tuple[int, ...] | None:
        """Those of a pure expression, with its last variable changing fastest, unless there are too many."""
        entries = prod(var.high - var.low + 1 for var in node.variables)
        if not node.variables or entries > MOST_ENTRIES or self._work + entries * node.work > _MOST_WORK:
            return None
        self._work += entries * node.work
        return tuple(int(value) for row in rows(node, e.in_order(node.variables)) for value in row)

    def risk(self, node: Expr) -> Expr:
        """A pure condition that holds at least wherever the node faults."""
        if node.faults and node not in self._risks:
            self._risks[node] = self._new_risk(node)
        return self._risks.get(node, build.FALSE)

    def _new_risk(self, node: Expr) -> Expr:
        def known(condition: Expr, *, to_be: bool) -> Expr:
            value = build.without_faults(condition, self.safe)
            return build.TRUE if value.reads else value if to_be else build.negate(value)

        if isinstance(node, e.Checked):
            value = build.without_faults(node.operand, self.safe)
            outside = build.less(value, build.const(node.low)), build.less(build.const(node.high), value)
            return build.TRUE if value.reads else build.some((self.risk(node.operand), *outside))
        if isinstance(node, e.All | e.Some):
            risk: Expr = build.FALSE
            for part in reversed(node.parts):
                risk = build.some((self.risk(part), build.every((known(part, to_be=isinstance(node, e.All)), risk))))
            return risk if risk.depth < 60 else build.TRUE
        if isinstance(node, e.If):
            sides = ((True, node.then), (False, node.otherwise))
            taken = (build.every((known(node.condition, to_be=way), self.risk(side))) for way, side in sides)
            return build.some((self.risk(node.condition), *taken))
        if isinstance(node, e.Search):
            return build.TRUE
        if isinstance(node, e.Fold):
            return build.fold("some", node.var, self.risk(node.body))
        return build.some(map(self.risk, e.operands(node)))

    def removed(self, node: Expr) -> Expr:
        """The expression without its idle checks."""
        if node.faults and node not in self._unchecked:
            found = _guarded(build.rewrite(node, self.removed))
            if isinstance(found, e.All | e.Some | e.If | e.Checked) and (risk := self.risk(found)) is not build.TRUE:
                is_idle = risk is build.FALSE or not any(self.values(risk) or [True])
                found = build.without_faults(found, self.safe) if is_idle else found
            self._unchecked[node] = found
        return self._unchecked.get(node, node)

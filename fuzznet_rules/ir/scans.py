"""Finds the loops that need only visit the cells of a row that pass one test, such as the cards that a hand holds.
Native code tests a whole row at once, for a bit mask of those cells."""

from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.expressions import Expr, Var

FEWEST_CELLS = 16
"""It must be at least 4: LLVM 22 miscompiles the search for the lowest bit of a mask that has only two."""


class Scan(NamedTuple):
    """`test` compares the cell `start + var` of `array` with `value`, as `operator` does in that order, or `is_denied`
    for the opposite. Neither `start` nor `value` can fault, or depends on `var`."""

    test: Expr
    array: e.Array
    start: Expr
    operator: e.Operator
    value: Expr
    is_denied: bool


def _start(load: Expr, var: Var) -> Expr | None:
    def times_in(index: Expr) -> int:
        """How often `var` is added in, or more than once if it is used in any other way."""
        if isinstance(index, e.Sum):
            return sum(map(times_in, index.terms))
        return 1 if index is var else 2 if var in index.variables else 0

    if not isinstance(load, e.Load) or times_in(load.index) != 1:
        return None
    return build.shift(build.substitute(load.index, {var: build.const(var.low)}), -var.low)


def scan_for(condition: Expr, var: Var) -> Scan | None:
    """A scan that finds at least the values of `var` for which the condition is true or faults."""
    test = condition.parts[0] if isinstance(condition, e.All) else condition
    if test.faults or test.loops or var.high - var.low + 1 < FEWEST_CELLS:
        return None
    plain, is_denied = (test.operand, True) if isinstance(test, e.Not) else (test, False)
    cases: list[tuple[Expr, e.Operator, Expr, bool]] = [(plain, "eq", build.FALSE, not is_denied)]
    if isinstance(plain, e.Binary) and plain.operator in ("eq", "lt", "le"):
        mirrored: dict[e.Operator, e.Operator] = {"eq": "eq", "lt": "le", "le": "lt"}
        cases = [(plain.left, plain.operator, plain.right, is_denied)]
        cases += [(plain.right, mirrored[plain.operator], plain.left, is_denied != (plain.operator != "eq"))]
    for load, operator, value, is_opposite in cases:
        if isinstance(load, e.Load) and var not in value.variables and (start := _start(load, var)):
            fits = load.low <= value.low and value.high <= load.high  # Only then is it sure to fit a cell.
            return Scan(test, load.array, start, operator, value, is_opposite) if fits else None
    return None


def scan_of(fold: e.Fold) -> Scan | None:
    """A scan that finds at least the values that bear on the fold."""
    body = fold.body
    if fold.operator in ("some", "first"):
        return scan_for(body, fold.var)
    if fold.operator == "every":
        return scan_for(build.negate(body.parts[0] if isinstance(body, e.Some) else body), fold.var)
    if isinstance(body, e.If):
        is_neutral = body.otherwise is build.const({"sum": 0, "max": fold.low}.get(fold.operator, fold.high))
        return scan_for(body.condition, fold.var) if is_neutral else None
    return scan_for(body, fold.var) if fold.operator == "sum" and isinstance(body, e.All) else None

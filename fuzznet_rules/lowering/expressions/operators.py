"""Lowers operators and quantifiers."""

from collections.abc import Callable, Sequence
from typing import Literal, assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAG, NOBODY, NUMBER, Domain
from fuzznet_rules.ir.expressions import Const, Expr, Site
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import (
    Members,
    Scalar,
    Value,
    as_members,
    common_sort,
    counted_members,
    flag,
    union,
)

_COMPARISONS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "==": build.equal,
    "!=": lambda left, right: build.negate(build.equal(left, right)),
    "<": build.less,
    "<=": build.at_most,
    ">": lambda left, right: build.negate(build.at_most(left, right)),
    ">=": lambda left, right: build.negate(build.less(left, right)),
}


def binary(x: Evaluator, expr: s.Binary, env: Env) -> Value:
    operator, sides = expr.operator, (expr.left, expr.right)
    if operator in ("and", "or"):
        return flag((build.every if operator == "and" else build.some)(x.expr(side, env) for side in sides))
    if operator == "implies":
        condition = x.expr(expr.left, env)
        return flag(build.TRUE if condition is build.FALSE else build.implies(condition, x.expr(expr.right, env)))
    if operator in ("in", "not in"):
        item = x.expr(expr.left, env)
        found = x.members(expr.right, env).has(item)
        return flag(found if operator == "in" else build.negate(found))
    first, second = x.value(expr.left, env), x.value(expr.right, env)
    if not (isinstance(first, Scalar) and isinstance(second, Scalar)) or (
        operator in "+-" and first.sort is not NUMBER
    ):
        sets = as_members(first, expr.left.span), as_members(second, expr.right.span)
        for members in sets:
            x.go_through(members.universe, expr.span)
        return _of_sets(operator, *sets, expr.span)
    left, right = first.expr, second.expr
    if operator in _COMPARISONS:
        return flag(_COMPARISONS[operator](left, right))
    if operator == "to":
        universe = Domain(NUMBER, range(left.low, right.high + 1))
        if isinstance(left, Const) and isinstance(right, Const):
            return Members(universe)
        return Members(universe, lambda item: build.every((build.at_most(left, item), build.at_most(item, right))))
    if operator in ("/", "mod"):
        if right.low <= 0 <= right.high:
            by_zero = build.fail(Site("division", "this divides by zero", expr.span), right.high or right.low or 1)
            right = build.choose(build.equal(right, build.FALSE), by_zero, right)
        return Scalar(build.binary("div" if operator == "/" else "mod", left, right), NUMBER)
    if operator == "*":
        return Scalar(build.binary("mul", left, right), NUMBER)
    return Scalar(build.total((left, right)) if operator == "+" else build.subtract(left, right), NUMBER)


def _of_sets(operator: str, left: Members, right: Members, span: Span) -> Value:
    if left.copies and operator == "-":
        return counted_members(
            left.universe, lambda item: build.clamp(build.subtract(left.amount(item), right.amount(item)), 0, 2**62)
        )
    if operator == "-":
        return Members(left.universe, lambda item: build.every((left.known(item), build.negate(right.has(item)))))
    both = Members(union([left.universe, right.universe], span))
    if (left.copies or right.copies) and operator == "+":
        return counted_members(both.universe, lambda item: build.total((left.amount(item), right.amount(item))))
    if operator == "+":
        if left.holds is None and right.holds is None:
            return both
        return Members(both.universe, lambda item: build.some((left.has(item), right.has(item))))
    items = (item.expr for _, item in both.candidates(span))
    same = build.every(build.equal(left.amount(item), right.amount(item)) for item in items)
    for pile, other in ((left, right), (right, left)):
        if pile.copies and pile.size and not len(other.universe):
            same = build.equal(pile.size, build.FALSE)  # Unlike its cards, a pile's size is seen by all.
    return flag(same if operator == "==" else build.negate(same))


def set_of_items(items: Sequence[Scalar], span: Span) -> Members:
    """The set of the items. `none` is never a member."""
    sort = common_sort([item.sort for item in items])
    floor = [] if sort in (NUMBER, FLAG) else [NOBODY + 1]
    universe = union([Domain(sort, range(max([item.expr.low, *floor]), item.expr.high + 1)) for item in items], span)
    if all(isinstance(item.expr, Const) for item in items):
        return Members(universe)
    return Members(universe, lambda value: build.some(build.equal(item.expr, value) for item in items))


def quantified(x: Evaluator, expr: s.Quantified, env: Env) -> Scalar:
    test = expr.body if expr.quantifier in ("some", "no", "count") else None
    cases = x.cases(expr.binders, expr.where, env, test, each_copy=expr.quantifier in ("count", "sum"))
    match expr.quantifier:
        case "every":
            return flag(build.every(build.implies(given, x.expr(expr.body, inner)) for given, inner in cases))
        case "some" | "no":
            found = build.some(build.every((given, x.expr(expr.body, inner))) for given, inner in cases)
            return flag(found if expr.quantifier == "some" else build.negate(found))
        case "count":
            return Scalar(build.total(build.every((given, x.expr(expr.body, inner))) for given, inner in cases), NUMBER)
        case "sum":
            terms = (build.choose(given, x.expr(expr.body, inner), build.FALSE) for given, inner in cases)
            return Scalar(build.total(terms), NUMBER)
        case "largest" | "smallest":
            options = [(given, x.expr(expr.body, inner)) for given, inner in cases]
            return Scalar(_extreme("max" if expr.quantifier == "largest" else "min", options, expr), NUMBER)
        case "first":
            name = expr.binders[0].name
            options = [(build.every((given, x.expr(expr.body, inner))), x.expr(name, inner)) for given, inner in cases]
            return Scalar(_extreme("min", options, expr), x.members(expr.binders[0].source, env).universe.sort)
        case _:
            assert_never(expr.quantifier)


def _earliest(options: list[tuple[Expr, Expr]]) -> Expr:
    """The value of the first option that holds, or else of the last. Later ones aren't looked at, so can't fault."""
    if len(options) == 1:
        return options[0][1]
    early, late = options[: len(options) // 2], options[len(options) // 2 :]
    return build.choose(build.some(given for given, _ in early), _earliest(early), _earliest(late))


def _extreme(operator: Literal["min", "max"], options: list[tuple[Expr, Expr]], expr: s.Quantified) -> Expr:
    site = Site("range", f"there is nothing to take the {expr.quantifier} of", expr.span)
    if not options:
        return build.fail(site, 1)
    if expr.quantifier == "first" and any(given.faults for given, _ in options):
        return _earliest([*options, (build.TRUE, build.fail(site, options[0][1].low))])
    worst = min(value.low for _, value in options) if operator == "max" else max(value.high for _, value in options)
    values = [build.choose(given, value, build.const(worst)) for given, value in options]
    while len(values) > 1:
        paired = [build.binary(operator, left, right) for left, right in zip(values[::2], values[1::2], strict=False)]
        values = paired + values[2 * len(paired) :]
    return build.choose(build.some(given for given, _ in options), values[0], build.fail(site, values[0].low))

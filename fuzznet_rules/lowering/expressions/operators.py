"""Lowers operators and quantifiers."""

from collections.abc import Callable, Sequence
from typing import Literal, assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAG, NOBODY, NUMBER, Domain
from fuzznet_rules.ir.expressions import Const, Expr, Site
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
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
    if operator == "*" and isinstance(first, Scalar) and isinstance(cards := second, Members):
        site = Site("range", "there can't be {value} copies of a card", expr.left.span)
        times = build.checked(first.expr, 0, max(first.expr.high, 0), site)
        return counted_members(cards.universe, lambda item: build.binary("mul", times, cards.amount(item)))
    if not (isinstance(first, Scalar) and isinstance(second, Scalar)) or (
        operator in "+-" and first.sort is not NUMBER
    ):
        sets = as_members(first, expr.left.span), as_members(second, expr.right.span)
        return _of_sets(x, operator, *sets, expr.span)
    left, right = first.expr, second.expr
    if operator in _COMPARISONS:
        return flag(_COMPARISONS[operator](left, right))
    if operator == "to":
        left, right = x.tight(left), x.tight(right)
        universe = Domain(NUMBER, range(left.low, right.high + 1))
        if isinstance(left, Const) and isinstance(right, Const):
            return Members(universe)
        ends = None if left.faults or right.faults else (left, right)
        return Members(
            universe, lambda item: build.every((build.at_most(left, item), build.at_most(item, right))), ends=ends
        )
    if operator in ("/", "mod"):
        if right.low <= 0 <= right.high:
            by_zero = build.fail(Site("division", "this divides by zero", expr.span), right.high or right.low or 1)
            right = build.choose(build.equal(right, build.FALSE), by_zero, right)
        return Scalar(build.binary("div" if operator == "/" else "mod", left, right), NUMBER)
    if operator == "*":
        return Scalar(build.binary("mul", left, right), NUMBER)
    return Scalar(build.total((left, right)) if operator == "+" else build.subtract(left, right), NUMBER)


def _of_sets(x: Evaluator, operator: str, left: Members, right: Members, span: Span) -> Value:
    if left.copies and operator == "-":
        return counted_members(
            left.universe, lambda item: build.clamp(build.subtract(left.amount(item), right.amount(item)), 0, 2**62)
        )
    if operator == "-":
        return Members(left.universe, lambda item: build.every((left.known(item), build.negate(right.has(item)))))
    x.step(span, min(len(left.universe) + len(right.universe), limits.COLLECTION_MEMBERS) // 16)
    both = Members(union([left.universe, right.universe], span))
    if (left.copies or right.copies) and operator == "+":
        return counted_members(both.universe, lambda item: build.total((left.amount(item), right.amount(item))))
    if operator == "+":
        if left.holds is None and right.holds is None:
            return both
        return Members(both.universe, lambda item: build.some((left.has(item), right.has(item))))
    same = x.fold("every", both.universe, span, lambda item: build.equal(left.amount(item), right.amount(item)))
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


def for_every(x: Evaluator, expr: s.Quantified, env: Env, holds: Callable[[Env], Expr]) -> Expr:
    def part(given: Expr, inner: Env) -> Expr:
        return build.implies(given, holds(inner))

    return x.over("every", expr.binders, expr.where, env, part, absent=build.TRUE)


def for_some(x: Evaluator, expr: s.Quantified, env: Env, holds: Callable[[Env], Expr]) -> Expr:
    """Whether `holds` is true of some combination of the quantifier's binders."""
    return x.over("some", expr.binders, expr.where, env, lambda given, inner: build.every((given, holds(inner))))


def quantified(x: Evaluator, expr: s.Quantified, env: Env) -> Scalar:
    def body(inner: Env) -> Expr:
        return x.expr(expr.body, inner)

    def total(term: Callable[[Expr, Env], Expr]) -> Scalar:
        return Scalar(x.over("sum", expr.binders, expr.where, env, term), NUMBER)

    match expr.quantifier:
        case "every":
            return flag(for_every(x, expr, env, body))
        case "some" | "no":
            found = for_some(x, expr, env, body)
            return flag(found if expr.quantifier == "some" else build.negate(found))
        case "count":
            return total(lambda given, inner: build.every((given, body(inner))))
        case "sum":
            return total(lambda given, inner: build.choose(given, body(inner), build.FALSE))
        case "largest" | "smallest":
            return Scalar(_extreme(x, "max" if expr.quantifier == "largest" else "min", expr, env), NUMBER)
        case "first":
            return _first(x, expr, env)
        case _:
            assert_never(expr.quantifier)


def _nothing(expr: s.Quantified, like: int) -> Expr:
    return build.fail(Site("range", f"there is nothing to take the {expr.quantifier} of", expr.span), like)


def _first(x: Evaluator, expr: s.Quantified, env: Env) -> Scalar:
    """The members after the first that fits aren't looked at, so they can't fault."""
    binder = expr.binders[0]
    members = x.members(binder.source, env)
    universe = members.universe

    def part(given: Expr, inner: Env) -> Expr:
        return build.every((given, x.expr(expr.body, inner)))

    def fits(item: Expr) -> Expr:
        if (present := members.known(item)) is build.FALSE:
            return present
        inner = env.bind(binder.name, Scalar(item, universe.sort))
        return x.over("some", expr.binders[1:], expr.where, inner, part, present)

    place = x.fold("first", universe, binder.span, fits, members.ends)
    if place.low == len(universe) and not place.faults:
        return Scalar(_nothing(expr, 1), universe.sort)
    found = build.nth(universe, build.clamp(place, 0, len(universe) - 1))
    is_found = build.less(place, build.const(len(universe)))
    return Scalar(build.choose(is_found, found, _nothing(expr, found.low)), universe.sort)


def _extreme(x: Evaluator, operator: Literal["min", "max"], expr: s.Quantified, env: Env) -> Expr:
    values: list[Expr] = []

    def noted(_: Expr, inner: Env) -> Expr:
        values.append(x.expr(expr.body, inner))
        return build.FALSE

    x.over("some", expr.binders, expr.where, env, noted)
    if not values:
        return _nothing(expr, 1)
    worst = build.const(min(one.low for one in values) if operator == "max" else max(one.high for one in values))

    def part(given: Expr, inner: Env) -> Expr:
        return build.choose(given, x.expr(expr.body, inner), worst)

    best = x.over(operator, expr.binders, expr.where, env, part, absent=worst)
    return build.choose(for_some(x, expr, env, lambda _: build.TRUE), best, _nothing(expr, best.low))

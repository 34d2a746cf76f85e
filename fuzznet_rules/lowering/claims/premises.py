"""When a claim, and each part of it, is more than empty words: its `implies` has a true left side, its `every` has a
member."""

from collections.abc import Iterator
from functools import partial

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.dependencies import dependencies_in
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.operators import for_some


def definition_of(x: Evaluator, use: s.Name | s.Call, env: Env) -> tuple[s.Expr, Env] | None:
    if not (rule := dependencies_in(x.edition).definition(use, env.locals)):
        return None
    pairs = zip(rule.parameters or (), use.arguments if isinstance(use, s.Call) else (), strict=True)
    return rule.value, Env(env.me, {one.name.text: x.argument(one, given, env) for one, given in pairs})


def premise(x: Evaluator, expr: s.Expr, env: Env) -> Expr:
    x.step(expr.span)
    match expr:
        case s.Binary(operator="implies"):
            given = x.expr(expr.left, env)
            return given if given is build.FALSE else build.every((given, premise(x, expr.right, env)))
        case s.Binary(operator="and"):
            later = build.every((x.expr(expr.left, env), premise(x, expr.right, env)))
            return build.some((premise(x, expr.left, env), later))
        case s.Quantified(quantifier="every"):
            return for_some(x, expr, env, partial(premise, x, expr.body))
        case s.Quantified(quantifier="no"):
            return for_some(x, expr, env, lambda _: build.TRUE)
        case s.Name() | s.Call() if found := definition_of(x, expr, env):
            return premise(x, *found)
        case _:
            return build.TRUE


def premises_of_parts(x: Evaluator, expr: s.Expr, env: Env, whenever: Expr) -> dict[Span, Expr]:
    """The premise of each side of an `and` or `or` that could be empty, and each branch of an `if`. None can fault."""
    found: dict[Span, list[Expr]] = {}
    for span, condition in _parts(x, expr, env, whenever):
        found.setdefault(span, []).append(condition)
    return {span: build.without_faults(build.some(conditions)) for span, conditions in found.items()}


def _part_spans(x: Evaluator, every: s.Quantified, env: Env) -> list[Span]:
    """Where the parts of the quantifier's body are written."""
    found: dict[Span, Expr] = {}

    def noted(inner: Env) -> Expr:
        found.update(_parts(x, every.body, inner, build.TRUE))
        return build.FALSE

    for_some(x, every, env, noted)
    return list(found)


def _part_at(x: Evaluator, expr: s.Expr, span: Span, env: Env) -> Expr:
    return build.some(condition for at, condition in _parts(x, expr, env, build.TRUE) if at == span)


def _parts(x: Evaluator, expr: s.Expr, env: Env, given: Expr) -> Iterator[tuple[Span, Expr]]:
    def part(side: s.Expr, condition: Expr, *, branch: bool = False) -> Iterator[tuple[Span, Expr]]:
        if (here := build.every((given, condition))) is not build.FALSE:
            own, joined = premise(x, side, env), isinstance(side, s.Binary) and side.operator == "and"
            if (own is not build.TRUE and not joined) or (branch and not isinstance(side, s.Word)):
                yield side.span, build.every((here, own))
            yield from _parts(x, side, env, here)
        elif branch and isinstance(expr, s.Conditional) and dependencies_in(x.edition).of(expr.condition, env.locals):
            yield side.span, build.FALSE  # Unlike a setting, a test of the position was meant to go either way.

    match expr:
        case s.Binary(operator="implies") if (left := x.expr(expr.left, env)) is not build.FALSE:
            yield from _parts(x, expr.right, env, build.every((given, left)))
        case s.Binary(operator="and" | "or"):
            left = x.expr(expr.left, env)
            yield from part(expr.left, build.TRUE)
            yield from part(expr.right, left if expr.operator == "and" else build.negate(left))
        case s.Conditional():
            yield from part(expr.then, condition := x.expr(expr.condition, env), branch=True)
            yield from part(expr.otherwise, build.negate(condition), branch=True)
        case s.Quantified(quantifier="every"):
            for span in _part_spans(x, expr, env):
                yield span, build.every((given, for_some(x, expr, env, partial(_part_at, x, expr.body, span))))
        case s.Name() | s.Call() if found := definition_of(x, expr, env):
            yield from _parts(x, *found, given)

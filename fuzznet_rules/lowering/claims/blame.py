"""Says, in a formula's own words, which part of it is false in a position, and for which values."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from fuzznet_rules.ir.domains import NUMBER
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.texts import write
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.lowering.claims.premises import definition_of
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Scalar

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LONGEST_QUOTE = 90


def blame(x: Evaluator, formula: s.Expr, env: Env, wanted: bool, cells: Sequence[int]) -> str:
    """A sentence on which part keeps the formula from coming out as `wanted`, which it must not do in this position."""
    chosen: list[str] = []

    def holds(expr: s.Expr, env: Env) -> bool:
        return bool(evaluate(x.expr(expr, env), cells))

    def shown(expr: s.Expr, env: Env) -> str:
        return write(x.text(s.Template(expr.span, (expr,)), env), cells)

    def culprit(expr: s.Expr, env: Env, wanted: bool) -> str:
        match expr:
            case s.Unary(operator="not"):
                return culprit(expr.operand, env, not wanted)
            case s.Binary(operator="implies") if wanted:
                return culprit(expr.right, env, True)
            case s.Binary() if expr.operator == ("and" if wanted else "or"):
                return culprit(expr.right if holds(expr.left, env) == wanted else expr.left, env, wanted)
            case s.Conditional():
                return culprit(expr.then if holds(expr.condition, env) else expr.otherwise, env, wanted)
            case s.Quantified() if expr.quantifier in (("every", "no") if wanted else ("some",)):
                of_each = expr.quantifier == "every"
                for given, inner in x.cases(expr.binders, expr.where, env):
                    if evaluate(given, cells) and holds(expr.body, inner) != of_each:
                        chosen.extend(f"{one.name.text} = {shown(one.name, inner)}" for one in expr.binders)
                        return culprit(expr.body, inner, of_each)
            case s.Name() if found := definition_of(x, expr, env):
                return culprit(*found, wanted)
        sides = ""
        if isinstance(expr, s.Binary) and expr.operator in _COMPARISONS:
            sides = f": {shown(expr.left, env)} against {shown(expr.right, env)}"
        return f"`{_quoted(expr)}` is {str(not wanted).lower()}{sides}."

    try:
        found = culprit(formula, env, wanted)
    except RuleFault:
        return f"`{_quoted(formula)}` is {str(not wanted).lower()}."
    return f"With {', '.join(chosen)}, {found}" if chosen else found


def figures(x: Evaluator, formula: s.Expr, env: Env, cells: Sequence[int]) -> list[str]:
    """The comparisons of numbers that decide the formula, in words for those who don't read formulas."""

    def value(expr: s.Expr, env: Env) -> int:
        return evaluate(x.expr(expr, env), cells)

    def deciding(expr: s.Expr, env: Env) -> Iterator[str]:
        match expr:
            case s.Unary(operator="not"):
                yield from deciding(expr.operand, env)
            case s.Binary(operator="and" | "or" | "implies"):
                if value(expr.left, env) == (expr.operator == "or"):
                    yield from deciding(expr.left, env)
                    return
                if value(expr.right, env) == (expr.operator == "and"):
                    yield from deciding(expr.left, env)
                yield from deciding(expr.right, env)
            case s.Conditional():
                yield from deciding(expr.then if value(expr.condition, env) else expr.otherwise, env)
            case s.Quantified():
                for given, inner in x.cases(expr.binders, expr.where, env):
                    if evaluate(given, cells) and value(expr.body, inner) == (expr.quantifier != "every"):
                        yield from deciding(expr.body, inner)
                        return
            case s.Name() if found := definition_of(x, expr, env):
                yield from deciding(*found)
            case s.Binary() if expr.operator in _COMPARISONS:
                side = x.value(expr.left, env)
                if isinstance(side, Scalar) and side.sort is NUMBER and x.expr(expr, env).reads:
                    yield from _compared(expr.left, value(expr.left, env), expr.right, value(expr.right, env))

    try:
        return list(dict.fromkeys(deciding(formula, env)))
    except RuleFault:
        return []


def _called(expr: s.Expr) -> str:
    while isinstance(expr, s.Index):
        expr = expr.base
    if isinstance(expr, s.Call) and expr.name.text in ("count", "sum") and expr.arguments:
        return (inside := _called(expr.arguments[0])) and f"the {expr.name.text} of {inside}"
    name = expr.name if isinstance(expr, s.Field | s.Call) else expr
    return spoken(name.text) if isinstance(name, s.Name) else ""


def _compared(left: s.Expr, first: int, right: s.Expr, second: int) -> Iterator[str]:
    sides = (_called(left), first), (_called(right), second)
    one, other = (f"{name} ({number})" if name else str(number) for name, number in sides)
    if first != second:
        yield f"{one} is {'more' if first > second else 'less'} than {other}"
    elif name := sides[0][0] or sides[1][0]:
        yield f"{name} is {first}"


def _quoted(expr: s.Expr) -> str:
    return shorten(expr.span.text, _LONGEST_QUOTE, placeholder="...")

"""Says, in a formula's own words, which part of it is false in a position, and for which values."""

from collections.abc import Sequence
from textwrap import shorten

from fuzznet_rules.ir.interpret import RuleFault, evaluate, write
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering.evaluator import Env, Evaluator
from fuzznet_rules.lowering.premises import definition_of

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LONGEST_QUOTE = 90


def blame(x: Evaluator, formula: s.Expr, env: Env, wanted: bool, cells: Sequence[int]) -> str:
    """The formula must not come out as `wanted` in this position."""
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


def _quoted(expr: s.Expr) -> str:
    return shorten(expr.span.text, _LONGEST_QUOTE, placeholder="...")

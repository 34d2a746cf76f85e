"""What a condition that looks back at the last turn says at the first rest, before there has been one.

Each comparison or flag that looks back is neither true nor false there, and the condition holds only if the rest of it
settles the matter. Which parts look back is read from the text, so that no folding can change the answer.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr, FoldOperator
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.dependencies import dependencies_in
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator


@dataclass(frozen=True)
class _Part:
    """A part of a condition. `passed` holds the parameters whose arguments look back, each with its argument."""

    expr: s.Expr
    env: Env
    passed: "Mapping[str, _Part]"


class FirstRest:
    def __init__(self, x: Evaluator) -> None:
        self._x = x
        self._dependencies = dependencies_in(x.edition)

    def looks_back(self, expr: s.Expr, env: Env) -> bool:
        return "last turn" in self._dependencies.of(expr, env.locals)

    def holds(self, expr: s.Expr, env: Env) -> Expr:
        return self._settled(_Part(expr, env, {}), True)

    def _is_open(self, part: _Part) -> bool:
        names = self._dependencies.names(part.expr)
        return self.looks_back(part.expr, part.env) or any(name.text in part.passed for name in names)

    def _settled(self, part: _Part, wanted: bool) -> Expr:
        """When the part is sure to come out as `wanted`."""
        x, expr, env = self._x, part.expr, part.env
        x.step(expr.span)
        if not self._is_open(part):
            return x.expr(expr, env) if wanted else build.negate(x.expr(expr, env))

        def inner(expr: s.Expr, wanted: bool) -> Expr:
            return self._settled(replace(part, expr=expr), wanted)

        match expr:
            case s.Unary(operator="not"):
                return inner(expr.operand, not wanted)
            case s.Binary(operator="and" | "or" | "implies"):
                join = build.every if (expr.operator == "and") == wanted else build.some
                sides = (expr.left, wanted != (expr.operator == "implies")), (expr.right, wanted)
                return join(inner(*side) for side in sides)
            case s.Conditional() if not self._is_open(replace(part, expr=expr.condition)):
                condition = x.expr(expr.condition, env)
                then = build.FALSE if condition is build.FALSE else inner(expr.then, wanted)
                return then if condition is build.TRUE else build.choose(condition, then, inner(expr.otherwise, wanted))
            case s.Quantified(quantifier="every" | "some" | "no"):
                return self._found(expr, expr.binders, part, wanted == (expr.quantifier == "some"))
            case s.Name() if expr.text in part.passed:
                return self._settled(part.passed[expr.text], wanted)
            case s.Name() | s.Call() if rule := self._dependencies.definition(expr, env.locals):
                pairs = list(
                    zip(rule.parameters or (), expr.arguments if isinstance(expr, s.Call) else (), strict=True)
                )
                values = {one.name.text: x.argument(one, given, env) for one, given in pairs}
                passed = {one.name.text: replace(part, expr=given) for one, given in pairs}
                passed = {name: given for name, given in passed.items() if self._is_open(given)}
                return self._settled(_Part(rule.value, Env(env.me, values), passed), wanted)
            case _:
                return build.FALSE

    def _found(self, expr: s.Quantified, binders: tuple[s.Binder, ...], part: _Part, found: bool) -> Expr:
        """When it is sure that a member is, or isn't, `found`: one that fits, or for `every`, one that doesn't."""
        if not binders:
            tests = [(expr.where, found)] if expr.where else []
            tests.append((expr.body, found != (expr.quantifier == "every")))
            return (build.every if found else build.some)(self._settled(replace(part, expr=e), w) for e, w in tests)
        if self._is_open(replace(part, expr=binders[0].source)):
            return build.FALSE
        passed = {name: given for name, given in part.passed.items() if name != binders[0].name.text}

        def decides(present: Expr, env: Env) -> Expr:
            inner = self._found(expr, binders[1:], _Part(expr, env, passed), found)
            return build.every((present, inner)) if found else build.implies(present, inner)

        operator: FoldOperator = "some" if found else "every"
        return self._x.over(operator, binders[:1], None, part.env, decides, absent=build.const(not found))

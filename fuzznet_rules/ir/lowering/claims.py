"""Lowers claims to formulas over positions at rest."""

from dataclasses import dataclass
from typing import TypeAlias, assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import All, Expr, If, Load, Not, Role, Some, nodes
from fuzznet_rules.ir.interpret import write
from fuzznet_rules.ir.lowering.declarations import Declarations, setting_value
from fuzznet_rules.ir.lowering.expressions import Env
from fuzznet_rules.ir.lowering.values import constant
from fuzznet_rules.ir.statements import Shown
from fuzznet_rules.ir.variant import SettingValue
from fuzznet_rules.language import syntax as s


@dataclass(frozen=True)
class Holds:
    """True at every rest. `condition` is when it says anything at all."""

    formula: Expr
    condition: Expr


@dataclass(frozen=True)
class Possible:
    """Some game has a rest for each stage, each later than the one before."""

    stages: tuple[Expr, ...]


@dataclass(frozen=True)
class StillPossible:
    """From each rest with `condition`, a rest with `goal` can be reached: a later one, if the goal is about a turn."""

    condition: Expr
    goal: Expr


Statement: TypeAlias = Holds | Possible | StillPossible


@dataclass(frozen=True, eq=False)
class Claim:
    """One claim for one value of each of its `for each` names. `statement` is None if it is left out."""

    syntax: s.Claim
    bindings: dict[str, SettingValue]
    title: str
    statement: Statement | None
    env: Env | None = None

    @property
    def name(self) -> str:
        return self.syntax.name.text

    @property
    def formulas(self) -> tuple[Expr, ...]:
        match self.statement:
            case Holds(formula, condition):
                return (formula, condition)
            case Possible(stages):
                return stages
            case StillPossible(condition, goal):
                return (condition, goal)
            case None:
                return ()
            case _:
                assert_never(self.statement)


def reads(formula: Expr, role: Role) -> bool:
    return any(isinstance(node, Load) and node.array.role == role for node in nodes(formula))


def fixed_text(declared: Declarations, template: s.Template, env: Env) -> str:
    text = declared.x.text(template, env)
    for shown, source in zip(text, template.parts, strict=True):
        if isinstance(shown, Shown) and not isinstance(source, str):
            for expr in (expr for item in shown.items for expr in item):
                constant(expr, source.span)
    return write(text)


def lower_claim(declared: Declarations, claim: s.Claim, *, formulas: bool = True) -> list[Claim]:
    """Without `formulas`, only its titles and where it applies are worked out, and every instance is left out."""
    x = declared.x
    if claim.only_in and declared.edition.name not in (name.text for name in claim.only_in):
        return [Claim(claim, {}, claim.title.raw, None)]
    lowered = []
    for env in x.instances(claim.each, declared.top):
        bindings = {binder.name.text: setting_value(x.scalar(binder.name, env)) for binder in claim.each}
        applies = not claim.only_when or x.constant(claim.only_when, env)
        title = fixed_text(declared, claim.title, env)
        lowered.append(
            Claim(claim, bindings, title, _statement(declared, claim, env) if applies and formulas else None, env)
        )
    return lowered or [Claim(claim, {}, claim.title.raw, None)]


def _statement(declared: Declarations, claim: s.Claim, env: Env) -> Statement:
    x, layout = declared.x, declared.layout

    def after_a_turn() -> Expr:
        return build.less(build.FALSE, build.load(layout.mover_cell()))

    def formula(expr: s.Expr) -> Expr:
        """Set-up is not a turn, so what speaks of the last turn counts for nothing until there has been one."""
        lowered = x.expr(expr, env)
        if not reads(lowered, "trace"):
            return lowered
        at_first = build.every((build.negate(after_a_turn()), _regardless_of_turn(lowered, True)))
        return build.some((build.every((after_a_turn(), lowered)), at_first))

    whenever = formula(claim.whenever) if claim.whenever else build.TRUE
    match claim.form:
        case "possible":
            return Possible(tuple(formula(stage) for stage in (claim.body, claim.later) if stage))
        case "still possible":
            return StillPossible(whenever, formula(claim.body))
        case "never":
            return Holds(build.negate(formula(claim.body)), build.TRUE)
        case "always" | "at the end" | "every turn":
            if claim.form != "always":
                moment = after_a_turn() if claim.form == "every turn" else build.load(layout.over)
                whenever = build.every((moment, whenever))
            condition = build.every((whenever, _premise(declared, claim.body, env)))
            return Holds(build.implies(whenever, x.expr(claim.body, env)), condition)
        case _:
            assert_never(claim.form)


def _regardless_of_turn(formula: Expr, wanted: bool) -> Expr:
    """When the formula comes out as `wanted` without the help of any part that looks back."""
    if not reads(formula, "trace"):
        return formula if wanted else build.negate(formula)
    match formula:
        case Not():
            return _regardless_of_turn(formula.operand, not wanted)
        case All() | Some():
            join = build.every if isinstance(formula, All) == wanted else build.some
            return join(_regardless_of_turn(part, wanted) for part in formula.parts)
        case If(condition=condition) if not reads(condition, "trace"):
            return build.choose(
                condition, *(_regardless_of_turn(one, wanted) for one in (formula.then, formula.otherwise))
            )
        case _:
            return build.FALSE


def _premise(declared: Declarations, expr: s.Expr, env: Env) -> Expr:
    """When the formula is more than empty words: its `implies` has a true left side, its `every` has a member."""
    x = declared.x
    x.step(expr.span)
    match expr:
        case s.Binary(operator="implies"):
            given = x.expr(expr.left, env)
            return given if given is build.FALSE else build.every((given, _premise(declared, expr.right, env)))
        case s.Binary(operator="and"):
            later = build.every((x.expr(expr.left, env), _premise(declared, expr.right, env)))
            return build.some((_premise(declared, expr.left, env), later))
        case s.Quantified(quantifier="every"):
            cases = x.cases(expr.binders, expr.where, env)
            return build.some(build.every((given, _premise(declared, expr.body, inner))) for given, inner in cases)
        case s.Quantified(quantifier="no"):
            return build.some(given for given, _ in x.cases(expr.binders, expr.where, env))
        case s.Name() | s.Call() if found := definition_of(declared, expr, env):
            return _premise(declared, *found)
        case _:
            return build.TRUE


def definition_of(declared: Declarations, use: s.Name | s.Call, env: Env) -> tuple[s.Expr, Env] | None:
    name, arguments = (use.text, ()) if isinstance(use, s.Name) else (use.name.text, use.arguments)
    rule = declared.edition.rules.get(name)
    if not isinstance(rule, s.Definition) or name in env.locals or (rule.parameters is None) != isinstance(use, s.Name):
        return None
    pairs = zip(rule.parameters or (), arguments, strict=True)
    return rule.value, Env(env.me, {one.name.text: declared.x.argument(one, given, env) for one, given in pairs})

"""Lowers claims to formulas over positions at rest."""

from dataclasses import dataclass
from typing import TypeAlias, assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr, Load, Role, nodes
from fuzznet_rules.ir.interpret import write
from fuzznet_rules.ir.lowering.declarations import Declarations, setting_value
from fuzznet_rules.ir.lowering.expressions import Env
from fuzznet_rules.ir.lowering.first_rest import FirstRest
from fuzznet_rules.ir.lowering.premises import premise, premises_of_parts
from fuzznet_rules.ir.lowering.values import constant
from fuzznet_rules.ir.statements import Shown
from fuzznet_rules.ir.variant import SettingValue
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span


@dataclass(frozen=True)
class Holds:
    """True at every rest. `condition` is when it says anything at all, and `parts` when each of its parts does."""

    formula: Expr
    condition: Expr
    parts: dict[Span, Expr]


@dataclass(frozen=True)
class Possible:
    """Some game has a rest for each stage, each later than the one before."""

    stages: tuple[Expr, ...]


@dataclass(frozen=True)
class StillPossible:
    """From each rest with `condition`, a rest with `goal` can be reached: with `later`, only a later one counts."""

    condition: Expr
    goal: Expr
    later: bool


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


def applies(declared: Declarations, claim: s.Claim) -> bool:
    """Whether it is made in this variant, for any of its `for each` values."""
    if claim.only_in and declared.edition.name not in (name.text for name in claim.only_in):
        return False
    x = declared.x
    return any(not claim.only_when or x.constant(claim.only_when, env) for env in x.instances(claim.each, declared.top))


def lower_claim(declared: Declarations, claim: s.Claim, *, formulas: bool = True) -> list[Claim]:
    """Without `formulas`, only its titles and where it applies are worked out, and every instance is left out."""
    x = declared.x
    if claim.only_in and declared.edition.name not in (name.text for name in claim.only_in):
        return [Claim(claim, {}, claim.title.raw, None)]
    lowered = []
    for env in x.instances(claim.each, declared.top):
        bindings = {binder.name.text: setting_value(x.scalar(binder.name, env)) for binder in claim.each}
        made = not claim.only_when or x.constant(claim.only_when, env)
        title = fixed_text(declared, claim.title, env)
        lowered.append(
            Claim(claim, bindings, title, _statement(declared, claim, env) if made and formulas else None, env)
        )
    return lowered or [Claim(claim, {}, claim.title.raw, None)]


def _statement(declared: Declarations, claim: s.Claim, env: Env) -> Statement:
    x, layout, first_rest = declared.x, declared.layout, FirstRest(declared.x)

    def after_a_turn() -> Expr:
        return build.less(build.FALSE, build.load(layout.mover_cell()))

    def formula(expr: s.Expr) -> Expr:
        """Set-up is not a turn, so what speaks of the last turn counts for nothing until there has been one."""
        lowered = x.expr(expr, env)
        if not first_rest.looks_back(expr, env):
            return lowered
        at_first = build.every((build.negate(after_a_turn()), first_rest.holds(expr, env)))
        return build.some((build.every((after_a_turn(), lowered)), at_first))

    whenever = formula(claim.whenever) if claim.whenever else build.TRUE
    match claim.form:
        case "possible":
            return Possible(tuple(formula(stage) for stage in (claim.body, claim.later) if stage))
        case "still possible":
            return StillPossible(whenever, formula(claim.body), first_rest.looks_back(claim.body, env))
        case "never":
            return Holds(build.negate(formula(claim.body)), build.TRUE, {})
        case "always" | "at the end" | "every turn":
            if claim.form != "always":
                moment = after_a_turn() if claim.form == "every turn" else build.load(layout.over)
                whenever = build.every((moment, whenever))
            condition = build.every((whenever, premise(x, claim.body, env)))
            parts = premises_of_parts(x, claim.body, env, whenever)
            return Holds(build.implies(whenever, x.expr(claim.body, env)), condition, parts)
        case _:
            assert_never(claim.form)

"""Lowers claims to formulas over positions at rest."""

from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Assertion, Claim, Holds, Possible, StillPossible
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import write
from fuzznet_rules.ir.statements import Shown
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.dependencies import dependencies_in
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.lowering.evaluator import Env, Evaluator
from fuzznet_rules.lowering.first_rest import FirstRest
from fuzznet_rules.lowering.premises import premise, premises_of_parts
from fuzznet_rules.lowering.values import constant, single


def fixed_text(x: Evaluator, template: s.Template, env: Env) -> str:
    text = x.text(template, env)
    for shown, source in zip(text, template.parts, strict=True):
        if isinstance(shown, Shown) and not isinstance(source, str):
            for expr in (expr for item in shown.items for expr in item):
                constant(expr, source.span)
    return write(text)


def applies(x: Evaluator, claim: s.Claim) -> bool:
    """Whether it is made in this variant, for any of its `for each` values."""
    if not claim.is_made_in(x.edition.name):
        return False
    return any(not claim.only_when or x.constant(claim.only_when, env) for env in x.instances(claim.each, x.top))


def is_invariant(edition: Edition, claim: s.Claim) -> bool:
    """Whether it is meant to hold of every position, and can be judged without knowing how that came about."""
    if claim.form not in ("always", "never") or claim.known_finding or not claim.is_made_in(edition.name):
        return False
    names, dependencies = [one.name.text for one in claim.each], dependencies_in(edition)
    formulas = filter(None, (claim.whenever, claim.body))
    return not any(dependencies.of(formula, names).keys() & {"note", "last turn"} for formula in formulas)


def lower_claim(x: Evaluator, claim: s.Claim, *, formulas: bool = True) -> list[Claim]:
    """Without `formulas`, only its titles and where it applies are worked out, and every instance is left out."""
    if not claim.is_made_in(x.edition.name):
        return [Claim(claim, {}, claim.title.raw, None)]
    lowered = []
    for env in x.instances(claim.each, x.top):
        names = {binder.name.text: single(x.scalar(binder.name, env)) for binder in claim.each}
        made = not claim.only_when or x.constant(claim.only_when, env)
        title = fixed_text(x, claim.title, env)
        lowered.append(Claim(claim, names, title, _statement(x, claim, env) if made and formulas else None))
    return lowered or [Claim(claim, {}, claim.title.raw, None)]


def _statement(x: Evaluator, claim: s.Claim, env: Env) -> Assertion:
    layout, first_rest = x.layout, FirstRest(x)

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

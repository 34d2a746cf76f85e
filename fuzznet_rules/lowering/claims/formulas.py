"""Lowers claims to formulas over positions at rest."""

from collections.abc import Iterator
from math import prod
from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Aim, Assertion, Claim, Guide, Handle, Holds, Possible, Pursuit
from fuzznet_rules.ir.domains import RowSort
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.piles import ALL_CARDS_KEPT, all_kept
from fuzznet_rules.ir.statements import Shown
from fuzznet_rules.ir.texts import tell, with_spaces, write
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.dependencies import dependencies_in
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.claims.first_rest import FirstRest
from fuzznet_rules.lowering.claims.premises import premise, premises_of_parts
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Scalar, constant, single


def fixed_text(x: Evaluator, template: s.Template, env: Env, *, for_players: bool = False) -> str:
    text = x.text(template, env)
    for shown, source in zip(text, template.parts, strict=True):
        if isinstance(shown, Shown) and not isinstance(source, str):
            for expr in (expr for item in shown.items for expr in item):
                constant(expr, source.span)
    return tell(with_spaces(text)) if for_players else write(text)


def applies(x: Evaluator, claim: s.Claim) -> bool:
    """Whether the claim is made in this variant, for any of its `for each` values."""
    if not claim.is_made_in(x.edition.name):
        return False
    return any(not claim.only_when or x.constant(claim.only_when, env) for env in x.instances(claim.each, x.top))


def is_invariant(edition: Edition, claim: s.Claim) -> bool:
    """Whether the claim is meant to hold of every position, and can be judged without knowing how that came about."""
    if (
        claim.form not in ("always", "never")
        or claim.is_known_to_fail_in(edition.name)
        or not claim.is_made_in(edition.name)
    ):
        return False
    names, dependencies = [one.name.text for one in claim.each], dependencies_in(edition)
    formulas = filter(None, (claim.whenever, claim.body))
    return not any(dependencies.of(formula, names).keys() & {"note", "last turn"} for formula in formulas)


def lower_claim(x: Evaluator, claim: s.Claim, *, formulas: bool = True) -> list[Claim]:
    """The claim for each of its `for each` values. Without `formulas`, only its titles and where it applies are worked
    out, and every instance is left out."""
    if not claim.is_made_in(x.edition.name):
        return [Claim(claim, {}, claim.title.raw, None)]
    lowered = []
    for env in x.instances(claim.each, x.top):
        names = {binder.name.text: single(x.scalar(binder.name, env)) for binder in claim.each}
        made = not claim.only_when or x.constant(claim.only_when, env)
        title = fixed_text(x, claim.title, env)
        statement = _statement(x, claim, env) if made and formulas else None
        lowered.append(Claim(claim, names, title, statement, claim.is_known_to_fail_in(x.edition.name)))
    return lowered or [Claim(claim, {}, claim.title.raw, None)]


def card_claim(x: Evaluator) -> Claim:
    """The obligation of a game with piles. It is proved like any claim, and supports the others."""
    span = next(state.name.span for state in x.edition.all(s.State) if state.type.form == "pile")
    name, title = ALL_CARDS_KEPT
    syntax = s.Claim(span, s.Name(span, name), "always", s.Template(span, (title,)), s.Word(span, "true"), None)
    return Claim(syntax, {}, title, Holds(all_kept(list(x.layout.piles.values())), build.TRUE, {}))


def _statement(x: Evaluator, claim: s.Claim, env: Env) -> Assertion:
    layout, first_rest = x.layout, FirstRest(x)

    def after_a_turn() -> Expr:
        return build.less(build.FALSE, build.load(layout.mover_cell()))

    def formula(expr: s.Expr) -> Expr:
        """Lowers a condition. Set-up is not a turn, so talk of the last turn counts for nothing until there is one."""
        lowered = x.expr(expr, env)
        if not first_rest.looks_back(expr, env):
            return lowered
        at_first = build.every((build.negate(after_a_turn()), first_rest.holds(expr, env)))
        return build.some((build.every((after_a_turn(), lowered)), at_first))

    if claim.wording:
        x.text(claim.wording, env)  # It may look back at what the formulas don't, which has to be kept too.
    whenever = formula(claim.whenever) if claim.whenever else build.TRUE
    match claim.form:
        case "possible":
            return Possible(tuple(formula(stage) for stage in (claim.body, claim.later) if stage))
        case "still possible" | "sooner or later" | "can force" | "can keep":
            later, for_ever = first_rest.looks_back(claim.body, env), claim.form == "can keep"
            goal = build.implies(after_a_turn(), x.expr(claim.body, env)) if later and for_ever else formula(claim.body)
            if claim.form == "still possible":
                return Pursuit(whenever, goal, later, guide=_guide(x, claim, env))
            seat = constant(x.player(claim.by, env), claim.by.span) if claim.by else None
            return Pursuit(whenever, goal, later, seat or "nobody", for_ever, not claim.whenever, _guide(x, claim, env))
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


def _guide(x: Evaluator, claim: s.Claim, env: Env) -> Guide:
    region = build.without_faults(x.expr(claim.keeping, env)) if claim.keeping else None
    aims: list[Aim] = []
    aimed: list[Expr] = []
    for binder in claim.aiming.binders if claim.aiming else ():
        source = x.members(binder.source, env)
        var = build.variable(binder.name.text, source.universe.low, source.universe.high)
        aims.append(Aim(binder.name.text, var, source.universe))
        aimed.append(source.has(var))
        env = env.bind(binder.name, Scalar(var, source.universe.sort))
        if prod(len(aim.domain) for aim in aims) > limits.AIMS:
            raise limits.too_large("there are too many things to aim for", limits.AIMS, binder.span)
    aimed += [x.expr(claim.aiming.where, env)] if claim.aiming and claim.aiming.where else []
    parts = (build.scale(x.expr(part.value, env), -1 if part.raising else 1) for part in claim.measure)
    measure, handles = tuple(map(build.without_faults, parts)), tuple(one for aim in aims for one in _handles(aim))
    return Guide(region, measure, tuple(aims), build.without_faults(build.every(aimed)), handles)


def _handles(aim: Aim) -> Iterator[Handle]:
    yield Handle(aim.name, aim.var, sort := aim.domain.sort)
    if isinstance(sort, RowSort) and aim.var.low > 0:
        for name, part, column in zip(sort.fields, sort.parts, sort.columns, strict=False):
            yield Handle(f"{aim.name}.{name}", build.lookup(column, build.shift(aim.var, -1)), part)

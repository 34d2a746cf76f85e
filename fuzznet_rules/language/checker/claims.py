"""Checks a claim's formulas, and that each of its lines goes with its form."""

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.checker.context import Analysis, Surroundings
from fuzznet_rules.language.checker.expressions import ExpressionChecker
from fuzznet_rules.language.phrases import listed

_REACHING = ("still possible", "sooner or later", "can force")
_BY_A_PLAYER = ("can force", "can keep")


def check_claim(x: ExpressionChecker, analysis: Analysis, claim: s.Claim, scope: Surroundings) -> None:
    inner = x.bind(claim.each, scope)
    x.template(claim.title, inner)
    x.wording(claim.wording, inner)
    for formula in filter(None, (claim.only_when, claim.whenever, claim.body, claim.later, claim.keeping)):
        x.expect(formula, t.FLAG, inner)
    if claim.by:
        x.expect(claim.by, t.PLAYER, inner)
    aimed = x.bind(claim.aiming.binders if claim.aiming else (), inner)
    if claim.aiming and claim.aiming.where:
        x.expect(claim.aiming.where, t.FLAG, aimed)
    for part in claim.measure:
        x.expect(part.value, t.NUMBER, aimed)

    lines: list[tuple[str, s.Node | None, tuple[str, ...]]] = [
        ("`and later`", claim.later, ("possible",)),
        ("`by` and a player", claim.by, _BY_A_PLAYER),
        ("`while keeping`", claim.keeping, (*_REACHING, "can keep")),
        ("`say`", claim.wording, ("always", "never", "at the end", "every turn", "possible")),
        ("`aiming for`", claim.aiming, _REACHING),
        ("a measure", claim.measure[0] if claim.measure else None, _REACHING),
    ]
    for what, line, forms in lines:
        if line and claim.form not in forms:
            owners = listed((f"`{form}`" for form in forms), "or")
            analysis.report("misplaced", f"only a {owners} claim can have {what}", line.span)
    if claim.form in _BY_A_PLAYER and not claim.by:
        advice = "put a line such as `by seat(1)` before the condition, each on a line of its own"
        analysis.report("misplaced", f"a `{claim.form}` claim needs to say who can", claim.name.span, advice)
    if claim.form in _BY_A_PLAYER and x.edition.has_secrets:
        message = f"a `{claim.form}` claim can't be settled in a game with secrets"
        advice = "a proof would let the player act on what they can't see; make the claim in an edition without secrets"
        analysis.report("misplaced", message, claim.name.span, advice)
    if claim.aiming and not claim.measure and claim.form in _REACHING:
        advice = "add a line such as `by lowering distance(target)`"
        analysis.report("misplaced", "an aim is of use only to a measure", claim.aiming.span, advice)
    if claim.whenever and claim.form in ("possible", "never"):
        message = f"a `{claim.form}` claim has no `whenever`"
        analysis.report("misplaced", message, claim.whenever.span, "join the two conditions with `and`")
    if claim.known_finding and claim.testing_is_enough:
        message = "a known finding needs a refutation, so testing can't be enough for it"
        analysis.report("misplaced", message, claim.name.span)

"""Refuses rules that hide something, and then give it away by what is always public: the cards in a public pile, the
size of a pile, and whose move it is."""

from collections.abc import Callable, Sequence

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Load, nodes
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DECLINE_MOVE
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.secrets.cues import Lying, Moved, origin_of
from fuzznet_rules.lowering.secrets.forks import Fork
from fuzznet_rules.lowering.secrets.knowledge import Knowledge, Secret

_SIZES = "everybody sees how many cards a pile holds"
_ONE_PILE = "add `, size hidden` to the piles, or put the cards in one"
_OR_REVEAL = "; or if all are to know, `reveal` it first"
_ASK_ANYWAY = "ask the player whether or not it is so, and limit their moves with `where`" + _OR_REVEAL


def check_draw(
    statement: s.Deal | s.Peek, source: Pile, target: Pile | None, *, is_face_up: bool, players: int
) -> None:
    """Refuses a hidden draw from a pile that all can look through. A pile that `is_face_up` is kept in order, so a draw
    takes the card that all saw on top."""
    seen_by = target.loose.seen_by if target else "owner"
    if source.loose.seen_by != "all" or seen_by == "all" or (seen_by == "owner" and players == 1) or is_face_up:
        return
    name = source.loose.name
    hidden = f"goes to `{target.loose.name}`" if target else "is looked at"
    advice = f"add `, seen by nobody` to `{name}`"
    if target and seen_by == "nobody":
        advice = f"first `move` them to a pile that is `seen by nobody`, and draw from that; or {advice}"
    message = f"everybody can look through `{name}`, so all would see which card {hidden}"
    raise error("secret", message, statement.span, advice)


def check_piles_named(moved: Moved, known: Knowledge) -> None:
    """Refuses a move of cards whose choice of pile gives a secret away. A secret move that chooses a card may also
    choose whose hand it goes to: the card is what it hides."""
    for pile, row, written in (moved.source, moved.target):
        if pile.held.seen_by == pile.loose.seen_by or known.seers([row], in_step=True) == known.sight.everybody:
            continue
        is_stored = any(isinstance(one, Load) and one.array.seen_by != "all" for one in nodes(row))
        if not moved.argument or pile.loose.seen_by == "nobody" or is_stored:
            message = f"{_SIZES}, so this gives away {known.blame([row])[1]}"
            raise error("secret", message, written.span, _ONE_PILE + _OR_REVEAL)


def _filled(body: ir.Body) -> dict[tuple[Pile, Expr], Lying]:
    """The piles that nobody sees, and that the block moves cards to."""
    targets = (one.target for one in ir.walk(body) if isinstance(one, Moved) and one.source.pile is not one.target.pile)
    return {
        (one.pile, one.row): one
        for one in targets
        if (one.pile.loose.seen_by, one.pile.held.seen_by) == ("nobody", "all")
    }


def _check_filled(sides: Sequence[ir.Body], secret: str, advice: str, *, or_none: bool) -> None:
    """Refuses sides that fill different hidden piles. With `or_none`, it is enough that one side fills a pile."""
    filled = [found for one in sides if (found := _filled(one)) or or_none]
    for own, other in ((own, other) for own in filled for other in filled):
        for lying in (own[key] for key in own if key not in other):
            raise error("secret", f"{_SIZES}, so this gives away {secret}", lying.written.span, advice)


def check_secret_options(names: Sequence[str], bodies: Sequence[ir.Body]) -> None:
    sides = [body for name, body in zip(names, bodies, strict=True) if name != DECLINE_MOVE]
    secret = f"whether {' or '.join(f'`{name}`' for name in names if name != DECLINE_MOVE)} was chosen"
    _check_filled(sides, secret, f"{_ONE_PILE}; or leave out `secretly`, and a card still stays hidden", or_none=True)


def _is_discreet(choice: ir.Choose) -> bool:
    return any(one.is_discreet for one in filter(None, map(origin_of, choice.options)))


def _asked(secret: Secret, span: Span) -> RulesError:
    return error("secret", f"everybody sees whose move it is, so asking gives away {secret}", span, _ASK_ANYWAY)


def check_actor(choice: ir.Choose, known: Knowledge) -> None:
    if _is_discreet(choice) and known.seers([choice.actor], in_step=True) != known.sight.everybody:
        raise _asked(known.blame([choice.actor])[1], choice.site.span)


def check_branch(when: ir.When, fork: Fork, secret: Secret, is_revealed: Callable[[ir.Choose], bool]) -> None:
    """Refuses a branch on a secret, if a pile's size or whose move it is would give the secret away. A choice can't, if
    the condition `is_revealed` by then."""
    _check_filled(ir.bodies(when), str(secret), _ONE_PILE + _OR_REVEAL, or_none=secret.is_chosen)
    for own, other in (fork.sides, fork.sides[::-1]):
        for choice in sorted((one.choice for one in own.choices - other.choices), key=lambda one: one.site.span.start):
            is_asked_anyway = not other.exits and all(one.choice.actor is choice.actor for one in other.choices)
            if _is_discreet(choice) and not is_asked_anyway and not is_revealed(choice):
                raise _asked(secret, choice.site.span)

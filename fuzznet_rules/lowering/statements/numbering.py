"""Orders and numbers the moves by how they are written, so that neither says which statement offers a move.

Names go in the order in which the rules first offer them, with `decline` last.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.moves import MoveKind, Slot
from fuzznet_rules.language.builtins import DECLINE_MOVE
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits

_TOO_MANY = "this move has too many combinations of arguments"


def checked_kind(name: str, slots: tuple[Slot, ...], span: Span) -> MoveKind:
    """A kind of move, checked against the limits. Its moves are numbered from 0 until `numbered` is given it."""
    kind = MoveKind(name, slots, 0)
    if sum(slot.picks for slot in slots) > 2 * limits.PICKS:
        raise limits.too_large("this move can pick too many at once", 2 * limits.PICKS, span)
    if kind.most_legal > limits.CHOICE_MOVES:
        raise limits.too_large(_TOO_MANY, limits.CHOICE_MOVES, span)
    return kind


def numbered(options: Iterable[ir.Option]) -> dict[MoveKind, MoveKind]:
    """For each option's kind, the same kind with its move numbers, in the order of those numbers."""
    spans: dict[MoveKind, Span] = {}
    for option in options:
        spans.setdefault(option.kind, option.span)
    names = {name: at for at, name in enumerate(dict.fromkeys(kind.name for kind in spans))}
    found, base = {}, 0
    for kind in sorted(spans, key=lambda one: (one.name == DECLINE_MOVE, names[one.name])):
        found[kind], base = replace(kind, base=base), base + kind.count
        if base > limits.MOVE_NUMBERS:
            advice = "say how many are chosen, as in `1 to 3 of`"
            raise limits.too_large(_TOO_MANY, limits.MOVE_NUMBERS, spans[kind], advice)
    return found


def common_kind(options: Sequence[ir.Option]) -> MoveKind:
    """A kind that has every move of these options, which differ only in what their arguments range over."""
    slots = []
    for own in zip(*(one.kind.slots for one in options), strict=True):
        if own[0].subset and len(set(own)) > 1:
            message = "a secret decides where this move is offered, and so what it chooses several of, or how many"
            advice = "make the choice in one place, and narrow it with `where`"
            raise error("secret", message, options[-1].span, advice)
        values = [value for one in own for value in one.domain.values]
        slots.append(replace(own[0], domain=Domain.of(own[0].domain.sort, values)))
    return checked_kind(options[0].kind.name, tuple(slots), options[0].span)


def widened(option: ir.Option, kind: MoveKind) -> tuple[ir.Option, ir.Body]:
    """The option with its legal moves as moves of `kind`, and what its body must now start with. It gives no
    reasons."""
    wider = {
        param.var: build.variable(param.var.name, slot.domain.low, slot.domain.high)
        for param, slot in zip(option.params, kind.slots, strict=True)
        if slot != param.slot
    }
    narrow: dict[Var, Expr] = {var: build.clamp(wide, var.low, var.high) for var, wide in wider.items()}

    def changed(values: Iterable[Expr]) -> tuple[Expr, ...]:
        return tuple(build.substitute(one, narrow) for one in values)

    def param(old: ir.Param, slot: Slot) -> ir.Param:
        within = [build.member(old.slot.domain, wider[old.var])] if old.var in wider else []
        conditions = (*within, *changed(one.condition for one in old.guards))
        picking = old.picking and ir.Picking(
            old.picking.picks, changed(old.picking.fits), changed(old.picking.supply), *changed([old.picking.total])
        )
        guards = tuple(ir.Guard(one, (), option.span) for one in conditions)
        var = wider.get(old.var, old.var)
        return replace(old, var=var, slot=slot, eligible=changed(old.eligible), guards=guards, picking=picking)

    head = replace(
        option,
        kind=kind,
        params=tuple(map(param, option.params, kind.slots)),
        weight=changed([option.weight])[0],
        ratings=changed(option.ratings),
        veils=changed(option.veils),
    )
    return head, tuple(ir.Bind(var, value) for var, value in narrow.items())

"""Checks the state that is a pile, and the statements that move its cards."""

from typing import assert_never

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.checker.context import Surroundings
from fuzznet_rules.language.checker.expressions import ExpressionChecker

_HOW_TO_DECLARE = "declare one with `state stock: pile of Card` or `each player has hand: pile of Card`"


def check_start(x: ExpressionChecker, state: s.State, type: t.Type, scope: Surroundings) -> None:
    """Checks what the state starts as, and that what else is said of it fits."""
    is_pile, name = state.type.form == "pile", state.name
    if state.initial:
        keyed = scope
        for key_name, key in () if is_pile else zip(state.key_names, state.keys, strict=True):
            if key_name and x.edition.is_unused(key_name.text):
                keyed = x.declare(key_name, x.item(key, scope), keyed)
        x.expect(state.initial, type, keyed)
    if (stock := state.stock) and not is_pile:
        x.report("misplaced", "only a pile has copies of its cards", stock.span, _HOW_TO_DECLARE)
    elif stock:
        x.expect(stock.cards, type, scope)
        card = x.item(stock.cards, scope)
        x.expect(stock.copies, t.NUMBER, x.declare(stock.name, card, scope) if stock.name else scope)
    if is_pile and state.reset:
        x.report("misplaced", "a pile can't be reset, since its cards would be lost", name.span, "`move` them instead")
    for is_said, words in ((state.shows_top, "top face up"), (state.hides_size, "size hidden")):
        if is_said and (not is_pile or state.seen_by == "all"):
            advice = "add `, seen by nobody` or `, seen by owner`" if is_pile else _HOW_TO_DECLARE
            x.report("misplaced", f"`{words}` is for a pile that not everybody can look through", name.span, advice)
    if state.seen_by in ("owner", "others") and not state.per_player:
        advice = "declare it with `each player has`, or write `seen by nobody`"
        x.report("misplaced", f"`{name.text}` is shared, so it has no owner", name.span, advice)


def _card(x: ExpressionChecker, pile: s.Expr, scope: Surroundings) -> t.One | t.Unknown:
    found, state = x.check(pile, scope), x.pile(pile, scope)
    if state and isinstance(found, t.Set):
        x.analysis.changed.add(state.name)
        return found.item
    if isinstance(found, t.Deck):
        return x.mismatch(pile, "a pile", found, "a `deck` has its own statements, such as `refill` and `discard`")
    return x.mismatch(pile, "a pile", found, f"say which, as in `{pile.span.text}[...]`" if state else _HOW_TO_DECLARE)


def _between(x: ExpressionChecker, source: s.Expr, target: s.Expr, scope: Surroundings) -> t.One | t.Unknown:
    card, wanted = _card(x, source, scope), _card(x, target, scope)
    if not t.overlaps(card, wanted):
        x.report("wrong-type", f"this pile can't hold {t.describe(card)}", target.span)
    return card


def check_pile_statement(x: ExpressionChecker, statement: s.PileStatement, scope: Surroundings) -> Surroundings:
    match statement:
        case s.Deal() | s.Peek():
            scope.needs.setdefault("choice", statement.span)
            if statement.count:
                x.expect(statement.count, t.NUMBER, scope)
            if isinstance(statement, s.Peek):
                _card(x, statement.pile, scope)
                return scope
            card, count = _between(x, statement.source, statement.target, scope), statement.count
            if statement.reshuffle:
                _between(x, statement.reshuffle.source, statement.source, scope)
            is_one = not count or (isinstance(count, s.Number) and count.value == 1 and not statement.may_run_out)
            if statement.name and not is_one:
                advice = "draw them into a pile of their own, which can then be read"
                x.report("misplaced", "only a single card can be given a name", statement.name.span, advice)
            return x.declare(statement.name, card, scope) if statement.name else scope
        case s.Transfer():
            card = _between(x, statement.source, statement.target, scope)
            if isinstance(statement, s.Insertion):
                scope.needs.setdefault("choice", statement.span)
                if statement.depth:
                    x.expect(statement.depth, t.NUMBER, scope)
            if statement.cards:
                found = x.check(statement.cards, scope)
                is_many = isinstance(found, t.Set) and statement.verb == "move"
                if not t.overlaps(found, t.Set(card) if is_many else card):
                    several = ", or several" if statement.verb == "move" else ""
                    x.mismatch(statement.cards, t.describe(card) + several, found)
        case s.PassRound(pile=name):
            piles = {text: state for text, state in x.fields.items() if state.type.form == "pile" and not state.keys}
            if name.text in piles:
                x.use(piles[name.text], name, scope)
                x.analysis.changed.add(piles[name.text].name)
            else:
                x.unknown("pile that each player has", name, piles)
            x.expect(statement.receiver, t.PLAYER, scope)
        case _:
            assert_never(statement)
    return scope

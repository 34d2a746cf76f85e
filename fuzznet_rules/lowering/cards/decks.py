"""Lowers the statements that move the cards of a `deck`, each of which has a cell that says where it lies."""

from dataclasses import replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DECK_PILES, DRAW_MOVE
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.functions import pile
from fuzznet_rules.lowering.expressions.values import Deck, known_place, place_in
from fuzznet_rules.lowering.statements.choices import ChoiceLowerer
from fuzznet_rules.lowering.statements.writing import StatementWriter, each, when

_PILE = {name: build.const(number) for number, name in enumerate(DECK_PILES, 1)}


class DeckLowerer:
    def __init__(self, writer: StatementWriter, choices: ChoiceLowerer) -> None:
        self._writer, self._x, self._choices = writer, writer.x, choices

    def _deck(self, name: s.Name, env: Env) -> Deck:
        deck = self._x.value(name, env)
        assert isinstance(deck, Deck)
        return deck

    def move_card(self, statement: s.MoveCard, env: Env) -> ir.Body:
        deck = self._deck(statement.deck, env)
        index = place_in(deck.array.axes[0], self._x.expr(statement.card, env), "the card", statement.card.span)
        target: Expr = _PILE[{"discard": "discards", "retire": "retired", "turn up": "face_up"}[statement.verb]]
        if statement.verb == "discard":
            cards, lies = deck.array.axes[0], build.load(deck.array, index)
            message = f"only a face-up card can be discarded from `{deck.name}`, and {{value}}"
            site = Site("discard", message, statement.span, (cards, deck.array.domain))
            which = build.total((build.scale(index, len(DECK_PILES)), lies), -1)
            refusal = build.checked(build.subtract(build.const(-1), which), target.low, target.low, site)
            target = build.choose(build.equal(lies, _PILE["face_up"]), target, refusal)
        return (ir.Store(deck.array, index, target),)

    def refill(self, statement: s.Refill, env: Env) -> ir.Body:
        deck, label, span = self._deck(statement.deck, env), next(self._writer.labels), statement.span
        if deck.face_up < 1:
            return ()
        cards, reason = pile(deck, "draw_pile"), "that card is not in the draw pile"
        face_up = self._x.fold("sum", cards.universe, span, pile(deck, "face_up").known)
        can_draw = self._x.fold("some", cards.universe, span, cards.known)

        def shuffled_back(place: Expr) -> ir.Body:
            where = build.load(deck.array, place)
            is_discarded = build.equal(where, _PILE["discards"])
            return (ir.Store(deck.array, place, build.choose(is_discarded, _PILE["draw_pile"], where)),)

        head, drawn = self._choices.draw(deck.name, cards.universe, cards.known, reason, span)
        card = known_place(cards.universe, drawn)
        draw = replace(head, body=(*self._choices.noted(DRAW_MOVE), ir.Store(deck.array, card, _PILE["face_up"])))
        body = (
            *when(build.at_most(build.const(deck.face_up), face_up), (ir.Leave(label),)),
            *when(build.negate(can_draw), each(deck.array.size, shuffled_back)),
            ir.Choose(build.FALSE, (draw,), (ir.Leave(label),), Site("no_move", "no card to draw", span)),
        )
        counter = build.variable("draw", 0, min(deck.face_up, deck.array.size) - 1)
        return (ir.Scope(label, self._writer.loop(counter, body, statement)),)

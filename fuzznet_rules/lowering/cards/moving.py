"""Lowers the statements that move cards between piles. Each card leaves one just as it comes to another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Site, Var
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.cards.pile_rows import PileRow
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import Members, Scalar, as_members, known_place
from fuzznet_rules.lowering.secrets.chosen_cards import pile_seers
from fuzznet_rules.lowering.secrets.contradictions import check_draw
from fuzznet_rules.lowering.secrets.cues import Lying, Moved
from fuzznet_rules.lowering.secrets.showing import ShowLowerer
from fuzznet_rules.lowering.secrets.sight import Seers
from fuzznet_rules.lowering.statements.choices import ChoiceLowerer
from fuzznet_rules.lowering.statements.seating import is_in_play
from fuzznet_rules.lowering.statements.writing import StatementWriter, scope, when


class _Taken(NamedTuple):
    """A whole pile, on its way to another."""

    cards: list[tuple[Expr, Expr]]
    """Each card, with its copies that lie in no order."""
    ordered: list[tuple[Expr, Expr]]
    """From the top down: whether there is a card, and which it is."""
    size: Expr


class PileLowerer:
    def __init__(self, writer: StatementWriter, choices: ChoiceLowerer, showing: ShowLowerer) -> None:
        self._writer, self._choices, self._showing = writer, choices, showing
        self._x, self._layout = writer.x, writer.x.layout

    def _row(self, pile: s.Expr, env: Env, out: list[ir.Statement]) -> PileRow:
        ref = self._writer.declared.place(pile, env)
        is_steady = not ref.index.faults and self._layout.sight.lasts(ref.index)
        return PileRow(
            self._layout.piles[ref.array], ref.index if is_steady else self._writer.keep(ref.index, "pile", out), pile
        )

    def _cue(self, statement: s.Deal | s.Transfer, env: Env, argument: Var | None = None) -> ir.Body:
        def lying(pile: s.Expr) -> Lying:
            ref = self._writer.declared.place(pile, env)
            return Lying(self._layout.piles[ref.array], build.without_faults(ref.index), pile)

        if not self._layout.sight.is_needed:
            return ()
        return (Moved(source=lying(statement.source), target=lying(statement.target), argument=argument),)

    def _check_draw(self, statement: s.Deal | s.Peek, source: Pile, target: Pile | None) -> None:
        is_face_up = bool(target) and self._writer.declared.piles.stays_stacked(source.loose.name)
        check_draw(statement, source, target, is_face_up=is_face_up, players=len(self._layout.seats))

    def _seers(self, *rows: PileRow) -> Seers:
        return pile_seers(self._layout.sight, *(Lying(*one) for one in rows))

    def _take(self, source: PileRow, place: Expr, span: Span) -> ir.Body:
        """Statements that take a card from `source`: the highest copy, if any is in order."""
        out, matches = list[ir.Statement](), [build.equal(card, build.shift(place, 1)) for card in source.ordered]
        above = [self._writer.keep(build.some(matches[: at + 1]), "above", out) for at in range(len(matches))]
        below = [*source.ordered[1:], build.FALSE]
        moved = (build.choose(*three) for three in zip(above, below, source.ordered, strict=False))
        closed_up = tuple(source.set_order(at, card) for at, card in enumerate(moved))
        return (*out, *when(build.some(above[-1:]), closed_up, source.loose_taken(place, span)), source.resize(-1))

    def _moved(self, card: Expr, source: PileRow, target: PileRow, span: Span, *, on_top: bool) -> ir.Body:
        self._writer.add(6 + 2 * source.pile.depth + target.pile.depth, span)
        places = [source.place_of(card, span), target.place_of(card, target.written.span)]
        old, new = map(build.without_faults, places)
        steps = (*self._take(source, old, span), *target.given(new, on_top=on_top))
        return checks(places) + _handling(steps, source, target)

    def _draw(self, source: PileRow, seers: Seers, span: Span, *, from_the_top: bool) -> tuple[ir.Option, Expr]:
        cards, top = source.pile.cards, source.ordered[:1] if from_the_top else []

        def copies(card: Expr) -> Expr:
            loose, number = source.loose(known_place(cards, card)), build.shift(known_place(cards, card), 1)
            return build.choose(build.less(build.FALSE, top[0]), build.equal(top[0], number), loose) if top else loose

        reason = f"that card can't be drawn from {source.words}"
        head, card = self._choices.draw(source.pile.loose.name, cards, copies, reason, span)
        return replace(head, body=self._choices.noted(DRAW_MOVE), veils=self._showing.veils(seers)), card

    def deal(self, deal: s.Deal, env: Env, rest: Callable[[Env], ir.Body]) -> ir.Body:
        """Lowers a deal or a draw. `rest` lowers what follows, once it is known what the card is called."""
        writer, out = self._writer, list[ir.Statement]()
        count = writer.keep(self._x.expr(deal.count, env), "cards", out) if deal.count else build.TRUE
        source, target = self._row(deal.source, env, out), self._row(deal.target, env, out)
        self._check_draw(deal, source.pile, target.pile)
        out += self._cue(deal, env)
        head, card = self._draw(source, self._seers(source, target), deal.span, from_the_top=True)
        body = head.body + self._moved(card, source, target, deal.span, on_top=deal.on_top)
        body += rest(env.bind(deal.name, Scalar(card, source.pile.cards.sort))) if deal.name else ()
        site = Site("no_move", f"a card must be drawn from {source.words}, but it is empty", deal.span)
        draw = (ir.Choose(build.FALSE, (replace(head, body=body),), None, site),)
        if count.high < 2:
            return (*out, *when(build.less(build.FALSE, count), draw))
        counter, label = build.variable("dealt", 0, count.high - 1), next(writer.labels)
        done = when(build.at_most(count, counter), (ir.Leave(label),))
        return (*out, *scope(label, writer.loop(counter, (*done, *draw), deal)))

    def peek(self, peek: s.Peek, env: Env) -> ir.Body:
        """Lowers a look at a pile. Chance settles each card that isn't in order yet, so all see how many those are."""
        out, sight = list[ir.Statement](), self._layout.sight
        count = self._writer.keep(self._x.expr(peek.count, env), "cards", out) if peek.count else build.TRUE
        source, looker = self._row(peek.pile, env, out), sight.only(env.me)
        self._check_draw(peek, source.pile, None)
        cards = source.pile.cards
        for level, lying in enumerate(source.ordered[: max(count.high, 0)]):
            self._writer.add(5, peek.span)
            head, card = self._draw(source, sight.either(looker, self._seers(source)), peek.span, from_the_top=False)
            place = known_place(cards, card)
            above = [build.less(build.FALSE, one) for one in source.ordered[max(level - 1, 0) : level]]
            is_next = build.every((*above, is_blank := build.equal(lying, build.FALSE)))
            settled = (*source.loose_taken(place, peek.span), source.set_order(level, build.shift(place, 1)))
            body = head.body + _handling(when(is_next, settled), source)
            draw = ir.Choose(build.FALSE, (replace(head, body=body),), (), Site("no_move", "no card", peek.span))
            out += self._showing.learnt([*above, is_blank], sight.everybody)
            out += when(build.every((build.less(build.const(level), count), is_next)), (draw,))
        for level, lying in enumerate(source.ordered[: max(count.high, 0)]):
            shown = Scalar(source.card_numbered(lying), cards.sort)
            words = f"card {level + 1} from the top of the {spoken(source.pile.loose.name)}"
            is_there = build.every((build.less(build.const(level), count), build.less(build.FALSE, lying)))
            out += self._showing.learnt([build.less(build.FALSE, lying)], sight.everybody)
            out += when(is_there, self._showing.show(shown, looker, (words,), peek.span))
        return tuple(out)

    def _emptied(self, source: PileRow, span: Span, out: list[ir.Statement], *, keeps_order: bool) -> _Taken:
        self._writer.add(4 * len(source.pile.cards) + 6 * source.pile.depth, span)
        cards, keep = source.pile.cards, self._writer.keep
        out += () if keeps_order else source.shuffled()
        lying = [keep(one, "card", out) for one in source.ordered] if keeps_order else []
        places = [build.const(place) for place in range(len(cards))]
        taken = [keep(source.loose(place), "copies", out) for place in places]
        size = keep(source.size, "cards", out)
        out += (source.set_order(level, build.FALSE) for level in range(len(lying)))
        out += (*(source.set_loose(place, build.FALSE) for place in places), source.set_size(build.FALSE))
        ordered = [(build.less(build.FALSE, one), source.card_numbered(one)) for one in lying]
        return _Taken(list(zip(map(build.const, cards.values), taken, strict=True)), ordered, size)

    def _filled(self, target: PileRow, taken: _Taken) -> ir.Body:
        """Statements that add `taken` to the target. Its ordered cards come next below the target's own."""
        out: list[ir.Statement] = []
        above = build.total(build.less(build.FALSE, one) for one in target.ordered)
        above = self._writer.keep(above, "above", out) if taken.ordered else above
        for level, (is_there, card) in enumerate(taken.ordered):
            place = target.place_of(card, target.written.span)
            out += when(is_there, target.placed_at(build.shift(above, level), place))
        for card, copies in taken.cards:
            added = target.change(place := target.place_of(card, target.written.span), copies)
            out += when(build.less(build.FALSE, copies), (added,)) if place.faults else (added,)
        return (*out, target.set_size(build.total((target.size, taken.size))))

    def transfer(self, transfer: s.Transfer, env: Env, argument: Var | None) -> ir.Body:
        """Lowers a transfer between piles. `argument` is that of a move, if it names the cards."""
        out, span, steps = list[ir.Statement](), transfer.span, list[ir.Statement]()
        moved = transfer.cards and self._writer.hold(self._x.value(transfer.cards, env), s.Name(span, "card"), out)
        source, target = self._row(transfer.source, env, out), self._row(transfer.target, env, out)
        if transfer.source is transfer.target:
            return (*out, *_handling(source.shuffled(), source))
        out += self._cue(transfer, env, argument)
        if not moved:
            keeps_order = bool(source.pile.depth and target.pile.depth) and transfer.verb != "shuffle"
            taken = self._emptied(source, span, steps, keeps_order=keeps_order)
            if transfer.verb == "swap":
                steps += self._filled(source, self._emptied(target, span, steps, keeps_order=keeps_order))
            steps += (*self._filled(target, taken), *(target.shuffled() if transfer.verb == "shuffle" else ()))
            return (*out, *_handling(steps, source, target))
        cards = [(build.TRUE, moved.expr)] if isinstance(moved, Scalar) else _one_by_one(as_members(moved, span), span)
        named = (one for pair in cards for one in pair if not one.reads)
        out += self._showing.learnt(named, self._seers(source, target))
        for present, card in cards:
            out += when(present, self._moved(card, source, target, span, on_top=transfer.verb == "put"))
        return tuple(out)

    def pass_round(self, passing: s.PassRound, env: Env) -> ir.Body:
        """Lowers the passing of each player's pile to another. Players who have been eliminated keep theirs."""
        writer, out, seats = self._writer, list[ir.Statement](), [*map(build.const, self._layout.seats.values)]
        state, steps = writer.declared.edition.rules[passing.pile.text], list[ir.Statement]()
        assert isinstance(state, s.State)
        pile, receivers = self._layout.piles[writer.declared.ref(state).array], []
        for seat in seats:
            receiver = self._x.player(passing.receiver, replace(env, me=seat))
            receivers.append(writer.keep(build.choose(is_in_play(self._layout, seat), receiver, seat), "receiver", out))
        givers = [PileRow(pile, build.shift(seat, -1), passing.pile) for seat in seats]
        hands = [self._emptied(giver, passing.span, steps, keeps_order=True) for giver in givers]
        for receiver, taken in zip(receivers, hands, strict=True):
            for target in givers[receiver.low - 1 : receiver.high]:
                writer.add(len(pile.cards) + 3 * pile.depth, passing.span)
                steps += when(build.equal(receiver, build.shift(target.row, 1)), self._filled(target, taken))
        return (*out, *_handling(steps))


def _handling(steps: Sequence[ir.Statement], *piles: PileRow) -> ir.Body:
    return (ir.Handling(build.TRUE, tuple(steps), (), tuple(one.row for one in piles)),) if steps else ()


def _one_by_one(cards: Members, span: Span) -> Sequence[tuple[Expr, Expr]]:
    return cards.picks or [(present, card.expr) for present, card in cards.each_copy(span)]

"""Lowers the statements that move cards between piles. Each card leaves one just as it comes to another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.choices import ChoiceLowerer
from fuzznet_rules.lowering.evaluator import Env
from fuzznet_rules.lowering.seating import is_in_play
from fuzznet_rules.lowering.showing import Shower
from fuzznet_rules.lowering.sight import Seers
from fuzznet_rules.lowering.values import Members, Scalar, as_members, known_place, place_in
from fuzznet_rules.lowering.writing import StatementWriter, scope, when


class _Row(NamedTuple):
    """One pile on the table. Nothing that is done to the cards changes `row`."""

    pile: Pile
    row: Expr
    written: s.Expr

    @property
    def words(self) -> str:
        return f"`{' '.join(self.written.span.text.split())}`"

    @property
    def ordered(self) -> list[Expr]:
        return self.pile.ordered(self.row)

    def loose(self, place: Expr) -> Expr:
        return self.pile.loose_copies(self.row, place)

    def set_loose(self, place: Expr, copies: Expr) -> ir.Store:
        site = Site("range", f"{self.words} would hold {{value}} copies of a card", self.written.span)
        counted = build.checked(copies, 0, self.pile.loose.domain.high, site)
        return ir.Store(self.pile.loose, self.pile.loose_index(self.row, place), counted)

    def change(self, place: Expr, by: Expr) -> ir.Store:
        return self.set_loose(place, build.total((self.loose(place), by)))

    def set_order(self, level: int, card: Expr) -> ir.Store:
        assert self.pile.order
        return ir.Store(self.pile.order, self.pile.order_index(self.row, level), card)

    def place_of(self, card: Expr, span: Span) -> Expr:
        return place_in(self.pile.cards, card, f"a card of {self.words}", span)

    def loosened(self, level: int) -> ir.Body:
        """Counts the card at that level among the loose ones too."""
        card = self.ordered[level]
        place = build.clamp(build.shift(card, -1), 0, len(self.pile.cards) - 1)
        return when(build.less(build.FALSE, card), (self.change(place, build.TRUE),))

    def shuffled(self) -> ir.Body:
        levels = range(self.pile.depth)
        return tuple(one for at in levels for one in (*self.loosened(at), self.set_order(at, build.FALSE)))

    def closed_up(self, level: int) -> ir.Body:
        return tuple(
            self.set_order(at, card) for at, card in enumerate([*self.ordered[level + 1 :], build.FALSE], level)
        )

    def given(self, place: Expr, *, on_top: bool) -> ir.Body:
        if not on_top:
            return (self.change(place, build.TRUE),)
        lowered = [self.set_order(at, card) for at, card in enumerate([build.shift(place, 1), *self.ordered[:-1]])]
        return (*self.loosened(self.pile.depth - 1), *reversed(lowered))


class PileLowerer:
    def __init__(self, writer: StatementWriter, choices: ChoiceLowerer, shower: Shower) -> None:
        self._writer, self._choices, self._shower = writer, choices, shower
        self._x, self._layout = writer.x, writer.x.layout

    def _row(self, pile: s.Expr, env: Env, out: list[ir.Statement]) -> _Row:
        ref = self._writer.declared.place(pile, env)
        is_steady = not ref.index.faults and self._layout.sight.lasts(ref.index)
        return _Row(
            self._layout.piles[ref.array], ref.index if is_steady else self._writer.keep(ref.index, "pile", out), pile
        )

    def _seers(self, *rows: _Row) -> Seers:
        """Those who know which piles they are, and can look through one of them."""
        sight = self._layout.sight
        inside = (sight.of_part(one.pile.loose, one.row, one.pile.rows) for one in rows)
        return sight.either(
            *(sight.both([sight.of([one.row]), seers]) for one, seers in zip(rows, inside, strict=True))
        )

    def _take(self, source: _Row, place: Expr, span: Span, out: list[ir.Statement]) -> None:
        """The highest copy, if any is in order."""
        site = Site("pile", f"there is no {{value}} in {source.words} to take", span, among=source.pile.cards)
        missing = build.checked(build.subtract(build.const(-1), place), 1, 1, site)
        loose = (
            *checks([build.choose(build.less(build.FALSE, source.loose(place)), build.TRUE, missing)]),
            source.change(place, build.const(-1)),
        )
        matches = [build.equal(card, build.shift(place, 1)) for card in source.ordered]
        found = self._writer.keep(build.some(matches), "found", out)
        above = [self._writer.keep(build.some(matches[: at + 1]), "above", out) for at in range(len(matches))]
        below = [*source.ordered[1:], build.FALSE]
        moved = (build.choose(*three) for three in zip(above, below, source.ordered, strict=False))
        out += when(found, tuple(source.set_order(at, card) for at, card in enumerate(moved)), loose)

    def _draw(self, source: _Row, seers: Seers, span: Span, *, from_the_top: bool) -> tuple[ir.Option, Expr]:
        cards, top = source.pile.cards, source.ordered[:1] if from_the_top else []

        def copies(card: Expr) -> Expr:
            loose, number = source.loose(known_place(cards, card)), build.shift(known_place(cards, card), 1)
            return build.choose(build.less(build.FALSE, top[0]), build.equal(top[0], number), loose) if top else loose

        reason = f"that card can't be drawn from {source.words}"
        head, card = self._choices.draw(source.pile.loose.name, cards, copies, reason, span)
        self._layout.sight.declare(card, seers)
        return replace(head, body=self._choices.noted(DRAW_MOVE), veils=self._shower.veils(seers)), card

    def deal(self, deal: s.Deal, env: Env, rest: Callable[[Env], ir.Body]) -> ir.Body:
        """`rest` lowers what follows, once it is known what the card is called."""
        writer, out = self._writer, list[ir.Statement]()
        count = writer.keep(self._x.expr(deal.count, env), "cards", out) if deal.count else build.TRUE
        source, target = self._row(deal.source, env, out), self._row(deal.target, env, out)
        head, card = self._draw(source, self._seers(source, target), deal.span, from_the_top=True)
        taken: ir.Body = (source.change(known_place(source.pile.cards, card), build.const(-1)),)
        if source.ordered:
            taken = when(build.less(build.FALSE, source.ordered[0]), source.closed_up(0), taken)
        writer.add(3 + source.pile.depth, deal.span)
        body = (*head.body, *taken, *target.given(target.place_of(card, deal.target.span), on_top=deal.on_top))
        body += rest(env.bind(deal.name, Scalar(card, source.pile.cards.sort))) if deal.name else ()
        site = Site("no_move", f"a card must be drawn from {source.words}, but it is empty", deal.span)
        draw = (ir.Choose(build.FALSE, (replace(head, body=body),), None, site),)
        if count.high < 2:
            return (*out, *when(build.less(build.FALSE, count), draw))
        counter, label = build.variable("dealt", 0, count.high - 1), next(writer.labels)
        done = when(build.at_most(count, counter), (ir.Leave(label),))
        return (*out, *scope(label, writer.loop(counter, (*done, *draw), deal)))

    def peek(self, peek: s.Peek, env: Env) -> ir.Body:
        """Chance settles each card that isn't in order yet."""
        out, sight = list[ir.Statement](), self._layout.sight
        count = self._writer.keep(self._x.expr(peek.count, env), "cards", out) if peek.count else build.TRUE
        source, looker = self._row(peek.pile, env, out), sight.only(env.me)
        cards = source.pile.cards
        for level, lying in enumerate(source.ordered[: max(count.high, 0)]):
            self._writer.add(5, peek.span)
            head, card = self._draw(source, sight.either(looker, self._seers(source)), peek.span, from_the_top=False)
            place = known_place(cards, card)
            body = (*head.body, source.change(place, build.const(-1)), source.set_order(level, build.shift(place, 1)))
            draw = ir.Choose(build.FALSE, (replace(head, body=body),), (), Site("no_move", "no card", peek.span))
            is_next = build.every(build.less(build.FALSE, one) for one in source.ordered[max(level - 1, 0) : level])
            wanted = build.every((build.less(build.const(level), count), is_next, build.equal(lying, build.FALSE)))
            out += when(wanted, (draw,))
        for level, lying in enumerate(source.ordered[: max(count.high, 0)]):
            shown = Scalar(build.nth(cards, build.clamp(build.shift(lying, -1), 0, len(cards) - 1)), cards.sort)
            words = f"card {level + 1} from the top of the {spoken(source.pile.loose.name)}"
            is_there = build.every((build.less(build.const(level), count), build.less(build.FALSE, lying)))
            out += when(is_there, self._shower.show(shown, looker, (words,), peek.span))
        return tuple(out)

    def _emptied(self, source: _Row, span: Span, out: list[ir.Statement]) -> list[tuple[Expr, Expr]]:
        """Each card, with how many of it were taken."""
        self._writer.add(4 * len(source.pile.cards) + 3 * source.pile.depth, span)
        out += source.shuffled()
        places = [build.const(place) for place in range(len(source.pile.cards))]
        taken = [self._writer.keep(source.loose(place), "copies", out) for place in places]
        out += (source.set_loose(place, build.FALSE) for place in places)
        return list(zip(map(build.const, source.pile.cards.values), taken, strict=True))

    def _filled(self, target: _Row, cards: Sequence[tuple[Expr, Expr]]) -> ir.Body:
        out: list[ir.Statement] = []
        for card, copies in cards:
            added = target.change(place := target.place_of(card, target.written.span), copies)
            out += when(build.less(build.FALSE, copies), (added,)) if place.faults else (added,)
        return tuple(out)

    def transfer(self, transfer: s.Transfer, env: Env) -> ir.Body:
        out, span = list[ir.Statement](), transfer.span
        moved = transfer.cards and self._writer.hold(self._x.value(transfer.cards, env), s.Name(span, "card"), out)
        source, target = self._row(transfer.source, env, out), self._row(transfer.target, env, out)
        if transfer.source is transfer.target:
            return (*out, *source.shuffled())
        if not moved:
            taken = self._emptied(source, span, out)
            out += self._filled(source, self._emptied(target, span, out)) if transfer.verb == "swap" else ()
            return (*out, *self._filled(target, taken), *(target.shuffled() if transfer.verb == "shuffle" else ()))
        cards = [(build.TRUE, moved.expr)] if isinstance(moved, Scalar) else _one_by_one(as_members(moved, span), span)
        self._layout.sight.learn((card for _, card in cards), self._seers(source, target))
        for present, card in cards:
            self._writer.add(4 + 2 * source.pile.depth + target.pile.depth, span)
            steps: list[ir.Statement] = []
            self._take(source, self._writer.keep(source.place_of(card, span), "card", steps), span, steps)
            place = self._writer.keep(target.place_of(card, transfer.target.span), "card", steps)
            steps += target.given(place, on_top=transfer.verb == "put")
            out += when(present, tuple(steps))
        return tuple(out)

    def pass_round(self, passing: s.PassRound, env: Env) -> ir.Body:
        """Those who have been eliminated keep theirs."""
        writer, out, seats = self._writer, list[ir.Statement](), [*map(build.const, self._layout.seats.values)]
        state = writer.declared.edition.rules[passing.pile.text]
        assert isinstance(state, s.State)
        pile, receivers = self._layout.piles[writer.declared.ref(state).array], []
        for seat in seats:
            receiver = self._x.player(passing.receiver, replace(env, me=seat))
            receivers.append(writer.keep(build.choose(is_in_play(self._layout, seat), receiver, seat), "receiver", out))
        hands = [self._emptied(_Row(pile, build.shift(seat, -1), passing.pile), passing.span, out) for seat in seats]
        for receiver, cards in zip(receivers, hands, strict=True):
            out += self._filled(_Row(pile, build.shift(receiver, -1), passing.pile), cards)
        return tuple(out)


def _one_by_one(cards: Members, span: Span) -> Sequence[tuple[Expr, Expr]]:
    return cards.picks or [(present, card.expr) for present, card in cards.each_copy(span)]

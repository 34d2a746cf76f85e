"""Lowers the statements that move cards between piles. Each card leaves one just as it comes to another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import Expr, Load, Site, Var, nodes
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.diagnostics import RulesError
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
from fuzznet_rules.lowering.statements.writing import FEW_SECRETS, StatementWriter, each, scope, when

_FEW_MOVES = 6
"""A set with no more possible cards than this is moved by a statement for each."""


class _Taken(NamedTuple):
    """A whole pile, on its way to another."""

    source: PileRow
    copies: Callable[[Expr], Expr]
    """By place, those that lie in no order."""
    depth: int
    lying: Callable[[Expr], Expr]
    """By level, down to `depth`: the entry of the order."""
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
        out, depth = list[ir.Statement](), source.pile.depth
        levels, card = Domain(NUMBER, range(depth)), build.shift(place, 1)
        first = self._x.fold("first", levels, span, lambda at: build.equal(source.lying_at(at), card))
        level = self._writer.keep(first, "level", out)

        def closed_up(at: Expr) -> ir.Body:
            below, here = source.lying_at(build.shift(at, 1)), source.lying_at(at)
            return (source.set_order(at, build.choose(build.at_most(level, at), below, here)),)

        in_order = (*each(depth - 1, closed_up), source.set_order(build.const(depth - 1), build.FALSE)) if depth else ()
        is_in_order = build.less(level, build.const(depth))
        return (*out, *when(is_in_order, in_order, source.loose_taken(place, span)), source.resize(-1))

    def _moved(
        self, card: Expr, source: PileRow, target: PileRow, span: Span, *, on_top: bool, copies: Expr = build.TRUE
    ) -> ir.Body:
        """Statements that move so many `copies` of the card, which are at least one."""
        self._writer.add(6, span)
        places = [source.place_of(card, span), target.place_of(card, target.written.span)]
        old, new = map(build.without_faults, places)
        if not (on_top or source.pile.depth):
            return (*checks(places), source.moved_to(target, (old, new), copies, span))
        one = _handling((*self._take(source, old, span), *target.given(new, on_top=on_top)), source, target)
        if copies.high > 1:
            counter, label = build.variable("copy", 0, copies.high - 1), next(self._writer.labels)
            done = when(build.at_most(copies, counter), (ir.Leave(label),))
            one = scope(label, (ir.Loop(counter, (*done, *one)),))
        return checks(places) + one

    def _draw(self, source: PileRow, seers: Seers, span: Span, *, from_the_top: bool) -> tuple[ir.Option, Expr]:
        cards, top = source.pile.cards, [source.lying_at(build.FALSE)] if from_the_top and source.pile.depth else []

        def copies(card: Expr) -> Expr:
            loose, number = source.loose(known_place(cards, card)), build.shift(known_place(cards, card), 1)
            return build.choose(build.less(build.FALSE, top[0]), build.equal(top[0], number), loose) if top else loose

        reason = f"that card can't be drawn from {source.words}"
        head, card = self._choices.draw(source.pile.loose.name, cards, copies, reason, span)
        return replace(head, body=self._choices.noted(DRAW_MOVE), veils=self._showing.veils(seers)), card

    def deal(self, deal: s.Deal, env: Env, rest: Callable[[Env], ir.Body]) -> ir.Body:
        """Lowers a deal or a draw. `rest` lowers what follows, once it is known what the card is called."""
        writer, out = self._writer, list[ir.Statement]()
        count = writer.keep(self._x.tight(self._x.expr(deal.count, env)), "cards", out) if deal.count else build.TRUE
        source, target = self._row(deal.source, env, out), self._row(deal.target, env, out)
        self._check_draw(deal, source.pile, target.pile)
        out += self._cue(deal, env)
        head, card = self._draw(source, self._seers(source, target), deal.span, from_the_top=True)
        body = head.body + self._moved(card, source, target, deal.span, on_top=deal.on_top)
        body += rest(env.bind(deal.name, Scalar(card, source.pile.cards.sort))) if deal.name else ()
        site = Site("no_move", f"a card must be drawn from {source.words}, but it is empty", deal.span)
        draw: ir.Body = (ir.Choose(build.FALSE, (replace(head, body=body),), None, site),)
        is_empty = build.equal(source.size, build.FALSE)
        draw = when(build.negate(is_empty), draw) if deal.may_run_out else draw
        if deal.reshuffle:
            reserve = self._row(deal.reshuffle.source, env, out)
            draw = when(is_empty, self._cue(deal.reshuffle, env) + self._whole(deal.reshuffle, reserve, source)) + draw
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
            settled = (
                *source.loose_taken(place, peek.span),
                source.set_order(build.const(level), build.shift(place, 1)),
            )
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

    def _drawn_loose(self, pile: PileRow, span: Span, then: Callable[[Expr], ir.Body]) -> ir.Choose:
        """Chance picks one of the cards that are in no order, for `then` to do something with, given its place."""
        head, card = self._draw(pile, self._seers(pile), span, from_the_top=False)
        body = head.body + _handling(then(known_place(pile.pile.cards, card)), pile)
        site = Site("no_move", "no card to draw", span)
        return ir.Choose(build.FALSE, (replace(head, body=body),), None, site, is_sure=True)

    def _settled(self, pile: PileRow, span: Span) -> ir.Body:
        """Chance moves that put all of the pile in order. All see how many those are."""
        level = build.variable("level", 0, pile.pile.depth - 1)
        is_blank, above = (
            build.equal(pile.lying_at(level), build.FALSE),
            build.clamp(build.shift(level, -1), 0, level.high),
        )
        is_next = build.some((build.equal(level, build.FALSE), build.less(build.FALSE, pile.lying_at(above))))

        def placed(place: Expr) -> ir.Body:
            steps = (*pile.loose_taken(place, span), pile.set_order(level, build.shift(place, 1)))
            return when(build.every((is_next, is_blank)), steps)

        draw = when(build.every((build.less(level, pile.size), is_blank)), (self._drawn_loose(pile, span, placed),))
        return (ir.Loop(level, (*self._showing.learnt([is_blank], self._layout.sight.everybody), *draw)),)

    def insertion(self, insertion: s.Insertion, env: Env, argument: Var | None) -> ir.Body:
        x, writer, out, span = self._x, self._writer, list[ir.Statement](), insertion.span
        card = insertion.cards and writer.keep(x.expr(insertion.cards, env), "card", out)
        depth = insertion.depth and x.expr(insertion.depth, env)
        if insertion.depth and depth:
            site = Site("range", "a card can't go under {value} others", insertion.depth.span)
            depth = writer.keep(build.checked(depth, 0, max(depth.high, 0), site), "depth", out)
        source, target = self._row(insertion.source, env, out), self._row(insertion.target, env, out)
        out += self._cue(insertion, env, argument)
        if not card:
            return (*out, *self._shuffled_onto(source, target, span))
        out += self._showing.learnt([] if card.reads else [card], self._seers(source, target))
        places = [source.place_of(card, span), target.place_of(card, target.written.span)]
        (old, new), levels = map(build.without_faults, places), Domain(NUMBER, range(target.pile.depth))
        steps = [*self._take(source, old, span)]
        ordered = x.fold("sum", levels, span, lambda at: build.less(build.FALSE, target.lying_at(at)))
        level = writer.keep(build.binary("min", depth, ordered) if depth else ordered, "level", steps)
        moved = _handling((*steps, *target.inserted(level, new)), source, target)
        return (*out, *checks(places), *self._settled(target, span), *moved)

    def _shuffled_onto(self, source: PileRow, target: PileRow, span: Span) -> ir.Body:
        """Once the target is all in order, the cards that come to it are the only loose ones."""
        out, label = [*self._settled(target, span)], next(self._writer.labels)
        count, steps = self._writer.keep(source.size, "cards", out), list[ir.Statement]()
        taken = self._emptied(source, span, steps, keeps_order=False)
        out += _handling((*steps, *self._filled(target, taken)), source, target)

        def lifted(place: Expr) -> ir.Body:
            return (*target.loose_taken(place, span), target.resize(-1), *target.given(place, on_top=True))

        counter = build.variable("lifted", 0, max(count.high - 1, 0))
        done = when(build.at_most(count, counter), (ir.Leave(label),))
        return (*out, *scope(label, (ir.Loop(counter, (*done, self._drawn_loose(target, span, lifted))),)))

    def _emptied(self, source: PileRow, span: Span, out: list[ir.Statement], *, keeps_order: bool) -> _Taken:
        pile, writer, depth = source.pile, self._writer, source.pile.depth if keeps_order else 0
        out += () if keeps_order else source.shuffled()
        lying = writer.keep_each(depth, source.lying_at, "card", span, out)
        copies = writer.keep_each(len(pile.cards), source.loose, "copies", span, out)
        size = writer.keep(source.size, "cards", out)
        out += source.blanked(pile.order) if pile.order and depth else ()
        out += (*source.blanked(pile.loose), source.set_size(build.FALSE))
        return _Taken(source, copies, depth, lying, size)

    def _filled(self, target: PileRow, taken: _Taken) -> ir.Body:
        """Statements that add `taken` to the target. Its ordered cards come next below the target's own."""
        out, span, levels = list[ir.Statement](), target.written.span, Domain(NUMBER, range(target.pile.depth))
        above = self._x.fold("sum", levels, span, lambda at: build.less(build.FALSE, target.lying_at(at)))
        above = self._writer.keep(above, "above", out) if taken.depth else above

        def in_order(level: Expr) -> ir.Body:
            place = target.place_of(taken.source.card_numbered(lying := taken.lying(level)), span)
            return when(build.less(build.FALSE, lying), target.placed_at(build.total((above, level)), place))

        def loose(at: Expr) -> ir.Body:
            place, copies = target.place_of(build.nth(taken.source.pile.cards, at), span), taken.copies(at)
            added = (target.change(place, copies),)
            return when(build.less(build.FALSE, copies), added) if place.faults else added

        out += (*each(taken.depth, in_order), *each(len(taken.source.pile.cards), loose))
        return (*out, target.set_size(build.total((target.size, taken.size))))

    def transfer(self, transfer: s.Transfer, env: Env, argument: Var | None) -> ir.Body:
        """Lowers a transfer between piles. `argument` is that of a move, if it names the cards."""
        out, span, name = list[ir.Statement](), transfer.span, s.Name(transfer.span, "card")
        cards = transfer.cards and self._x.value(transfer.cards, env)
        if isinstance(cards, Scalar) or (isinstance(cards, Members) and not self._is_unshaken(cards, transfer, env)):
            cards = self._writer.hold(cards, name, out)
        source, target = self._row(transfer.source, env, out), self._row(transfer.target, env, out)
        if transfer.source is transfer.target:
            return (*out, *_shuffled(source))
        out += self._cue(transfer, env, argument)
        if not cards:
            return (*out, *self._whole(transfer, source, target))
        moved, seers = (
            partial(self._moved, source=source, target=target, span=span, on_top=transfer.verb == "put"),
            self._seers(source, target),
        )
        members = None if isinstance(cards, Scalar) else as_members(cards, span)
        if members is None or members.picks:
            pairs = [(build.TRUE, cards.expr)] if isinstance(cards, Scalar) else (members and members.picks) or ()
            out += self._showing.learnt((one for pair in pairs for one in pair if not one.reads), seers)
            return (*out, *(one for present, card in pairs for one in when(present, moved(card))))
        universe, amount = members.universe, members.copies or members.known
        if len(universe) <= FEW_SECRETS and self._layout.sight.is_needed:
            named = (
                one for value in map(build.const, universe.values) for one in (amount(value), members.known(value))
            )
            out += self._showing.learnt((one for one in named if not one.reads), seers)

        def all_copies(at: Expr) -> ir.Body:
            card, kept = build.nth(universe, at), list[ir.Statement]()
            copies = self._writer.keep(amount(card), "copies", kept)
            is_any = copies if copies.high <= 1 else build.less(build.FALSE, copies)
            return (*kept, *when(is_any, moved(card, copies=copies if copies.high > 1 else build.TRUE)))

        return (*out, *each(len(universe), all_copies, few=_FEW_MOVES))

    def _is_unshaken(self, cards: Members, transfer: s.Transfer, env: Env) -> bool:
        """Whether moving each card leaves the amounts of the others as they were, so that they needn't be held."""
        if cards.holds is None or cards.picks or len(cards.universe) <= _FEW_MOVES:
            return False
        refs = [self._writer.declared.place(one, env) for one in (transfer.source, transfer.target)]
        piles, universe = [self._layout.piles[ref.array] for ref in refs], cards.universe
        card = build.nth(universe, build.variable("place", 0, len(universe) - 1))
        try:
            amount = (cards.copies or cards.known)(card)
        except RulesError:
            return False
        own = {
            pile.loose_copies(ref.index, known_place(pile.cards, card)) for pile, ref in zip(piles, refs, strict=True)
        }
        changed = {array for pile in piles for array in pile.arrays}
        loads = (one for one in nodes(amount) if isinstance(one, Load) and one.array in changed)
        return not amount.faults and all(pile.cards == universe for pile in piles) and own.issuperset(loads)

    def _whole(self, transfer: s.Transfer, source: PileRow, target: PileRow) -> ir.Body:
        keeps_order = bool(source.pile.depth and target.pile.depth) and transfer.verb != "shuffle"
        shuffled, span, steps = (
            target.shuffled() if transfer.verb == "shuffle" else (),
            transfer.span,
            list[ir.Statement](),
        )
        if transfer.verb != "swap" and not keeps_order and source.pile.cards == target.pile.cards:
            return (source.emptied_into(target), *source.top_shown(), *(_shuffled(target) if shuffled else ()))
        taken = self._emptied(source, span, steps, keeps_order=keeps_order)
        if transfer.verb == "swap":
            steps += self._filled(source, self._emptied(target, span, steps, keeps_order=keeps_order))
        return _handling((*steps, *self._filled(target, taken), *shuffled), source, target)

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
                writer.add(1, passing.span)
                steps += when(build.equal(receiver, build.shift(target.row, 1)), self._filled(target, taken))
        return (*out, *_handling(steps), *(one for giver in givers for one in giver.top_shown()))


def _shuffled(pile: PileRow) -> ir.Body:
    return (pile.emptied_into(pile), *pile.top_shown()) if pile.pile.depth else ()


def _handling(steps: Sequence[ir.Statement], *piles: PileRow) -> ir.Body:
    shown = (statement for one in piles for statement in one.top_shown())
    return (ir.Handling(build.TRUE, tuple(steps), (), tuple(one.row for one in piles)), *shown) if steps else ()

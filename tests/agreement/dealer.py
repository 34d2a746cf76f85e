"""Carries out the statements that move cards, as "Piles" in docs/cards.md has it."""

from collections import Counter
from dataclasses import replace

from tests.agreement.sight import draw_move, sees, show
from tests.agreement.values import NONE, Cards, each, need, only_if_needed


def changed(table, keys, value):
    if not keys:
        return value
    return {**table, keys[0]: changed(table[keys[0]], keys[1:], value)}


class Place:
    """One pile."""

    def __init__(self, referee, state, name, keys):
        self.referee, self.state, self.name, self.keys = referee, state, name, keys
        self.rule = referee.rules[name]

    @property
    def cards(self):
        found = self.state[self.name]
        for key in self.keys:
            found = found[key]
        return found

    @cards.setter
    def cards(self, cards):
        self.state[self.name] = changed(self.state[self.name], self.keys, self.referee.fit(cards, self.rule.type))

    def emptied(self):
        cards, self.cards = self.cards, Cards()
        return cards

    def watchers(self):
        owner = self.keys[0] if self.rule.per_player else None
        return {player for player in self.referee.seats if sees(self.rule, owner, player)}


class Dealer:
    """For one statement. Those that draw are coroutines, like the referee's."""

    def __init__(self, referee, view, turn):
        self.referee, self.view, self.turn = referee, view, turn

    def place(self, expr):
        return Place(self.referee, self.view.state, *self.referee.target(expr, self.view)[:2])

    def _how_many(self, statement):
        return self.referee.value(statement.count, self.view) if statement.count else 1

    def _draw(self, pile, among, watchers):
        need(among)
        cards = {draw_move(pile.name, card): card for card in among}
        weights = dict(Counter(draw_move(pile.name, card) for card in among))
        veils = dict.fromkeys(cards, f"draw {pile.name} ?")
        return cards[(yield from self.referee.ask(0, weights, self.view, self.turn, watchers, veils))]

    def deal(self, statement):
        """Returns the last card."""
        source, target, card = self.place(statement.source), self.place(statement.target), None
        with only_if_needed():
            reserve = statement.reshuffle and self.place(statement.reshuffle.source)
        for _ in range(self._how_many(statement)):
            if reserve and not source.cards:
                source.cards = Cards(each(reserve.emptied()))
            if statement.may_run_out and not source.cards:
                break
            among = source.cards.top[:1] or source.cards.loose
            card = yield from self._draw(source, among, source.watchers() | target.watchers())
            source.cards = source.cards.without(card)
            target.cards = target.cards.with_on_top(card) if statement.on_top else target.cards.with_loose([card])
        return card

    def _settle(self, pile, wanted, watchers, *, on_top=False):
        while len((cards := pile.cards).top) < wanted:
            card = yield from self._draw(pile, cards.loose, watchers)
            rest = Cards(Cards(cards.loose).without(card).loose, cards.top)
            pile.cards = rest.with_on_top(card, 0 if on_top else len(cards.top))

    def insert(self, statement):
        referee = self.referee
        card, depth = (one and referee.value(one, self.view) for one in (statement.cards, statement.depth))
        source, target = self.place(statement.source), self.place(statement.target)
        need(depth is None or depth >= 0)
        for pile in (source, target) if statement.cards else ():
            referee.fit([card], pile.rule.type)
        yield from self._settle(target, len(each(target.cards)), target.watchers())
        if statement.cards:
            source.cards = source.cards.without(card)
            target.cards = target.cards.with_on_top(card, len(target.cards.top) if depth is None else depth)
            referee.on_move(statement, source.watchers() | target.watchers())
        else:
            cards = each(source.emptied())
            target.cards = target.cards.with_loose(cards)
            yield from self._settle(target, len(each(target.cards)), target.watchers(), on_top=True)

    def peek(self, statement):
        pile, me = self.place(statement.pile), self.view.me
        wanted = max(min(self._how_many(statement), len(each(pile.cards))), 0)
        yield from self._settle(pile, wanted, pile.watchers() | {me})
        for depth, card in enumerate(pile.cards.top[:wanted]):
            show(self.view.state, {me}, f"{pile.name} {depth}", card)

    def transfer(self, statement):
        source, target = self.place(statement.source), self.place(statement.target)
        if statement.verb == "swap":
            source.cards, target.cards = target.cards, source.cards
        elif statement.verb == "shuffle":
            target.cards = Cards([*each(source.emptied()), *each(target.emptied())])
        elif statement.cards is None:
            whole = source.emptied()
            target.cards = target.cards.with_pile(whole)
        else:
            found = self.referee.value(statement.cards, self.view)
            for card in (cards := each(found) if isinstance(found, frozenset) else [found]):
                source.cards = source.cards.without(card)
            lying = target.cards
            target.cards = lying.with_on_top(*cards) if statement.verb == "put" else lying.with_loose(cards)
            self.referee.on_move(statement, source.watchers() | target.watchers())

    def pass_round(self, statement):
        def pile(player):
            need(player != NONE)
            return Place(self.referee, self.view.state, statement.pile.text, [player])

        givers = sorted(self.view.state["the seating"].in_play)
        takers = [pile(self.referee.value(statement.receiver, replace(self.view, me=giver))) for giver in givers]
        for taker, cards in zip(takers, [pile(giver).emptied() for giver in givers], strict=True):
            taker.cards = taker.cards.with_pile(cards)

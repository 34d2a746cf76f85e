"""Makes up a position that matches a seat's view alone, for when no guess at its whole history was found."""

from array import array
from collections import Counter
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Arena, Backend, Ints, ints
from fuzznet_rules.game.hidden.seat_history import SEAT, SeatHistory
from fuzznet_rules.ir.secrets import sees_row

LOOSE, CARDS, FIRST_CARD, ORDER, DEPTH, SIZE = range(6)
"""The fields of a pile on the table: its first cell; how many cards it counts, and where `Dealer.cards` lists them; the
first cell and the length of its order; and the cell with its size, or `SEEN`."""
FIELDS = 6
SEEN = -1


class Dealer(NamedTuple):
    piles: Ints
    """For each seat from 1, the fields of each pile."""
    rows: int
    cards: Ints
    copies: Ints
    """How many copies of each card there are in all."""
    left: Ints
    locals: Ints
    """Each local's cell, its lowest value and its highest."""


def dealer_of(backend: Backend, *, wanted: bool) -> Dealer:
    program, numbers, copies = backend.program, dict[tuple[int, int], int](), Counter[int]()
    rows, cards, piles = [(pile, row) for pile in program.piles for row in range(pile.rows)], list[int](), list[int]()
    starts = {}
    for pile in program.piles:
        starts[pile] = len(cards)
        cards += (numbers.setdefault((pile.family, card), len(numbers)) for card in pile.cards.values)
        for index, count in enumerate(pile.loose.initial):
            copies[cards[starts[pile] + index % len(pile.cards)]] += count
    for seat in range(1, program.players + 1) if wanted else ():
        for pile, row in rows:
            order, is_seen = pile.order.base + row * pile.depth if pile.order else 0, sees_row(pile, seat, row)
            piles += (pile.loose.base + row * len(pile.cards), len(pile.cards), starts[pile], order, pile.depth)
            piles.append(SEEN if is_seen else pile.held.base + row)
    secret = program.secrets.locals if program.secrets else ()
    homes = {cell: var for var, cell in backend.layout.flow.cells.items() if var in secret}
    ranges = [one for cell, var in homes.items() for one in (cell, var.low, var.high)]
    in_all = array("q", [copies[card] for card in range(len(numbers))])
    return Dealer(array("q", piles), len(rows), array("q", cards), in_all, ints(len(numbers)), array("q", ranges))


def _deal(backend: Backend, dealer: Dealer, at: int, size: int, arena: Arena) -> None:
    piles, left = dealer.piles, dealer.left
    first, total = piles[at + FIRST_CARD], 0
    for place in range(piles[at + CARDS]):
        arena[piles[at + LOOSE] + place] = 0
        total += left[dealer.cards[first + place]]
    for level in range(piles[at + DEPTH]):
        arena[piles[at + ORDER] + level] = 0
    for dealt in range(min(size, total)):
        place, skipped = 0, backend.below(total - dealt)
        while skipped >= left[dealer.cards[first + place]]:
            skipped -= left[dealer.cards[first + place]]
            place += 1
        left[dealer.cards[first + place]] -= 1
        arena[piles[at + LOOSE] + place] += 1


def redeal(backend: Backend, history: SeatHistory, dealer: Dealer, arena: Arena) -> None:
    """Deals the cards that the seat can't see anew, in slot 0. That holds some position of the game, from which comes
    whatever is secret but isn't a card."""
    seat, piles, left, now = history.about[SEAT], dealer.piles, dealer.left, history.now
    for cell in range(len(now)):
        arena[cell] = now[cell] if history.is_known[seat * len(now) + cell] != 0 else arena[cell]
    for at in range(0, len(dealer.locals), 3):
        cell = dealer.locals[at]
        arena[cell] = min(max(arena[cell], dealer.locals[at + 1]), dealer.locals[at + 2])
    for card in range(len(left)):
        left[card] = dealer.copies[card]
    own = (seat - 1) * dealer.rows * FIELDS
    for at in range(own, own + dealer.rows * FIELDS, FIELDS):
        if piles[at + SIZE] == SEEN:
            for place in range(piles[at + CARDS]):
                left[dealer.cards[piles[at + FIRST_CARD] + place]] -= now[piles[at + LOOSE] + place]
            for level in range(piles[at + DEPTH]):
                if now[piles[at + ORDER] + level] > 0:
                    left[dealer.cards[piles[at + FIRST_CARD] + now[piles[at + ORDER] + level] - 1]] -= 1
    for at in range(own, own + dealer.rows * FIELDS, FIELDS):
        if piles[at + SIZE] != SEEN:
            _deal(backend, dealer, at, now[piles[at + SIZE]], arena)

"""Makes up a position that matches a seat's view alone, for when no guess at its whole history was found."""

from array import array
from collections import Counter
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Arena, Backend, Ints, ints
from fuzznet_rules.game.hidden.seat_history import SEAT, SeatHistory
from fuzznet_rules.ir.secrets import sees_row, sees_size

LOOSE, CARDS, FIRST_CARD, ORDER, DEPTH, SIZE, KNOWN, FACE = range(8)
"""The fields of a pile on the table: its first cell; how many cards it counts, and where `Dealer.cards` lists them; the
first cell and the length of its order; the cell with its size; what the seat knows of it; and the cell with its top
card if that is face up, or else 0."""
FIELDS = 8
NOTHING, ITS_SIZE, ALL = range(3)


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
            order = pile.order.base + row * pile.depth if pile.order else 0
            piles += (pile.loose.base + row * len(pile.cards), len(pile.cards), starts[pile], order, pile.depth)
            known = ALL if sees_row(pile, seat, row) else ITS_SIZE if sees_size(pile, seat, row) else NOTHING
            piles += (pile.held.base + row, known, pile.face.base + row if pile.face else 0)
    secret = program.secrets.locals if program.secrets else ()
    homes = {cell: var for var, cell in backend.layout.flow.cells.items() if var in secret}
    ranges = [one for cell, var in homes.items() for one in (cell, var.low, var.high)]
    in_all = array("q", [copies[card] for card in range(len(numbers))])
    return Dealer(array("q", piles), len(rows), array("q", cards), in_all, ints(len(numbers)), array("q", ranges))


def _clear(dealer: Dealer, at: int, arena: Arena) -> int:
    """Empties a pile of all but a top card that is face up, and returns how many cards that leaves."""
    piles = dealer.piles
    for level in range(piles[at + DEPTH]):
        arena[piles[at + ORDER] + level] = 0
    for place in range(piles[at + CARDS]):
        arena[piles[at + LOOSE] + place] = 0
    if piles[at + FACE] == 0 or arena[piles[at + FACE]] == 0:
        return 0
    arena[piles[at + ORDER]] = arena[piles[at + FACE]]
    dealer.left[dealer.cards[piles[at + FIRST_CARD] + arena[piles[at + FACE]] - 1]] -= 1
    return 1


def _stack(backend: Backend, dealer: Dealer, at: int, arena: Arena) -> None:
    """Puts the cards under a top that is face up in some order, so that taking it turns up another."""
    piles, loose = dealer.piles, 0
    for place in range(piles[at + CARDS]):
        loose += arena[piles[at + LOOSE] + place]
    for level in range(1, min(piles[at + DEPTH], loose + 1)):
        found, skipped = 0, backend.below(loose + 1 - level)
        while skipped >= arena[piles[at + LOOSE] + found]:
            skipped -= arena[piles[at + LOOSE] + found]
            found += 1
        arena[piles[at + LOOSE] + found] -= 1
        arena[piles[at + ORDER] + level] = found + 1


def _scatter(backend: Backend, dealer: Dealer, own: int, arena: Arena) -> None:
    """Puts each card that is left in one of the piles of which nothing is known."""
    piles = dealer.piles
    for card in range(len(dealer.left)):
        for _ in range(dealer.left[card]):
            found, cell, size = 0, 0, 0
            for at in range(own, own + dealer.rows * FIELDS, FIELDS):
                for place in range(piles[at + CARDS] if piles[at + KNOWN] == NOTHING else 0):
                    if dealer.cards[piles[at + FIRST_CARD] + place] == card:
                        found += 1
                        if backend.below(found) == 0:
                            cell, size = piles[at + LOOSE] + place, piles[at + SIZE]
            if found > 0:
                arena[cell] += 1
                arena[size] += 1


def _deal(backend: Backend, dealer: Dealer, at: int, size: int, arena: Arena) -> None:
    piles, left = dealer.piles, dealer.left
    first, total = piles[at + FIRST_CARD], 0
    for place in range(piles[at + CARDS]):
        total += left[dealer.cards[first + place]]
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
        if piles[at + KNOWN] == ALL:
            for place in range(piles[at + CARDS]):
                left[dealer.cards[piles[at + FIRST_CARD] + place]] -= now[piles[at + LOOSE] + place]
            for level in range(piles[at + DEPTH]):
                if now[piles[at + ORDER] + level] > 0:
                    left[dealer.cards[piles[at + FIRST_CARD] + now[piles[at + ORDER] + level] - 1]] -= 1
        else:
            arena[piles[at + SIZE]] = _clear(dealer, at, arena)
    for at in range(own, own + dealer.rows * FIELDS, FIELDS):
        if piles[at + KNOWN] == ITS_SIZE:
            _deal(backend, dealer, at, now[piles[at + SIZE]] - arena[piles[at + SIZE]], arena)
            arena[piles[at + SIZE]] = now[piles[at + SIZE]]
    _scatter(backend, dealer, own, arena)
    for at in range(own, own + dealer.rows * FIELDS, FIELDS):
        if piles[at + KNOWN] != ALL and piles[at + FACE] != 0 and arena[piles[at + FACE]] != 0:
            _stack(backend, dealer, at, arena)

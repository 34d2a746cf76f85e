"""Works out a deal from the cards that a record has each seat play.

A rule such as following suit is met only by a whole hand, so moves are forced until each card has found its seat. The
deal is then tried under the full rules. Where the deal decides who moves, several are tried.
"""

from collections.abc import Iterator
from random import Random

from fuzznet_rules.game.records.following import Attempt, Follower
from fuzznet_rules.ir.domains import Sort
from fuzznet_rules.ir.moves import kind_of
from fuzznet_rules.ir.program import Program
from fuzznet_rules.language.builtins import DRAW_MOVE

MOST_DEALS = 40
MOST_SWAPS = 8
"""The most swaps of cards that are tried for one refused move."""
Card = tuple[Sort, int]


def _cards_in(program: Program, move: int) -> list[Card]:
    kind, sorts = kind_of(program.move_kinds, move), {pile.cards.sort for pile in program.piles}
    arguments = (pair for pair in zip(kind.slots, kind.digits(move), strict=True) if pair[0].domain.sort in sorts)
    return [(slot.domain.sort, slot.domain.values[at]) for slot, digit in arguments for at in slot.places(digit)]


def _drawn(program: Program, move: int) -> Card | None:
    is_draw = kind_of(program.move_kinds, move).name == DRAW_MOVE
    return next(iter(_cards_in(program, move)), None) if is_draw else None


def _draw_of(program: Program, like: int, card: Card) -> int:
    """The draw of this card from the same pile as `like`, or `like` itself if that pile can't hold the card."""
    kind = kind_of(program.move_kinds, like)
    place = kind.slots[-1].domain.find(card[1]) if kind.slots[-1].domain.sort is card[0] else -1
    return like if place < 0 else kind.number([*kind.digits(like)[:-1], place])


def redeals(follower: Follower, tried: Attempt) -> Iterator[list[int]]:
    """Guesses that give the cards of the refused move to its seat, in place of cards that nobody has played."""
    program, refused = follower.playable.program, follower.patterns[tried.entries]
    seat = refused.seat if refused.seat > 0 else tried.mover
    needed = [card for move in refused.moves[:1] if not refused.is_open for card in _cards_in(program, move)]
    dealt = [_drawn(program, move) for move in tried.guesses]
    played = {
        card
        for one in follower.patterns[: tried.entries]
        if not one.is_open
        for card in _cards_in(program, one.moves[0])
    }
    own = [at for at in reversed(range(len(dealt))) if dealt[at] and seat in tried.seers[at]]
    missing = [card for card in needed if card not in (dealt[at] for at in own)] or needed
    spare = sorted((at for at in own if dealt[at] not in needed), key=lambda at: dealt[at] in played)
    for first in range(min(len(spare), MOST_SWAPS) if missing else 0):
        guesses, cards = tried.guesses[:], dealt[:]
        for at, card in zip(spare[first:], missing, strict=False):
            old, holders = cards[at], [other for other, one in enumerate(cards) if one == card]
            assert old
            for place, new in ((at, card), *((other, old) for other in holders[-1:])):
                guesses[place], cards[place] = _draw_of(program, guesses[place], new), new
        yield guesses


def deal_for(follower: Follower) -> Attempt:
    """The legal game that gets furthest."""
    best, wanted = follower.follow(()), len(follower.patterns)
    for seed in range(MOST_DEALS):
        if best.entries == wanted or follower.steps_left <= 0:
            break
        forced = follower.follow((), luck=Random(seed), forcing=True)
        while forced.entries < wanted:
            tries = (follower.follow(guesses, forcing=True) for guesses in redeals(follower, forced))
            if not (better := next((one for one in tries if one.entries > forced.entries), None)):
                break
            forced = better
        best = max(best, follower.follow(forced.guesses), key=lambda one: one.entries)
    return best

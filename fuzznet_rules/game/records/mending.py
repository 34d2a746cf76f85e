"""Looks for one way through a record that has too many to follow, such as one that leaves out the deal of a large deck.

Where the game goes wrong, it changes one earlier outcome to mention what the refused move does, and keeps the change if
the game then gets further.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from fuzznet_rules.game.notation import words_of
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.records.dealing import deal_for, redeals
from fuzznet_rules.game.records.following import Attempt, Follower
from fuzznet_rules.game.records.inference import Explanation
from fuzznet_rules.game.records.patterns import Pattern
from fuzznet_rules.ir.moves import kind_of

MOST_STEPS = 400_000
MOST_STEPS_WITH_PILES = 60_000
"""The most steps for working out a deal, and as many again for mending it."""
MOST_OUTCOMES = 10_000
"""The most outcomes that are tried. Of a kind of move that has more, only those that were on offer are."""


def _changes(follower: Follower, tried: Attempt) -> Iterator[list[int]]:
    """The guesses with one outcome changed, the latest first. A moved outcome swaps with the one that it replaces."""
    playable, refused = follower.playable, follower.patterns[tried.entries]

    def arguments(move: int) -> list[str]:
        return [item for word in words_of(playable.notation(move))[1:] for item in word.strip("{}").split(",")]

    needed = set() if refused.is_open else {word for move in refused.moves for word in arguments(move)}
    for must_mention in (True, False):
        for at, old in reversed(list(enumerate(tried.guesses))):
            kind = kind_of(playable.program.move_kinds, old)
            is_few = kind.count <= MOST_OUTCOMES
            for new in range(kind.base, kind.base + kind.count) if is_few else tried.offers[at][:MOST_OUTCOMES]:
                if new != old and needed.isdisjoint(arguments(new)) != must_mention:
                    swapped = [old if must_mention and one == new else one for one in tried.guesses]
                    yield [*swapped[:at], new, *swapped[at + 1 :]]


def mend(playable: Playable, cells: Sequence[int], patterns: Sequence[Pattern]) -> Explanation:
    has_piles = bool(playable.program.piles)
    follower = Follower(playable, cells, patterns, MOST_STEPS_WITH_PILES if has_piles else MOST_STEPS)
    best = deal_for(Follower(playable, cells, patterns, MOST_STEPS_WITH_PILES)) if has_piles else follower.follow(())
    while best.entries < len(patterns):
        changes = chain(redeals(follower, best), _changes(follower, best))
        tries = map(follower.follow, takewhile(lambda _: follower.steps_left > 0, changes))
        if not (better := next((one for one in tries if one.entries > best.entries), None)):
            break
        best = better
    return Explanation(best.moves, best.entries, is_exhaustive=False)

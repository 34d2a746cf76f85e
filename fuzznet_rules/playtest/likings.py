"""How the search plays on beyond its tree when it has no strategy: at random at first, and then as experience suggests.

Each name and each move has a liking, the same in every position. A choice is a short knock-out between candidates
drawn at random, in which the better liked is more likely to go on. After a simulation that went well for a seat,
whatever won its contests is liked more. This is policy gradient, and costs little more than a random move.
"""

from typing import NamedTuple

from fuzznet_rules.backends.protocol import Backend, Floats, Ints, floats, ints

NAMES, MOVES = 64, 960
"""Likings for each seat. In a larger game, some share one."""
OTHER_NAMES, OTHER_MOVES = 2, 1
"""Candidates after the first."""
RATE = 0.3
OWNER, CONTESTS = range(2)
"""Places in `Likings.used`."""


class Likings(NamedTuple):
    seats: int
    liking: Floats
    """By the seat that is searching, so that no bot learns from another, and then by the seat that moves."""
    winner: Ints
    loser: Ints
    surprise: Floats
    """Like the two above, for each contest of this simulation: the chance that it had of going the other way."""
    used: Ints


def no_likings(seats: int, longest: int) -> Likings:
    """With room for simulations of `longest` moves."""
    contests = longest * (OTHER_NAMES + OTHER_MOVES)
    liking = floats(seats * seats * (NAMES + MOVES) if longest else 0)
    return Likings(seats, liking, ints(contests), ints(contests), floats(contests), ints(2))


def forget(likings: Likings) -> None:
    for at in range(len(likings.liking)):
        likings.liking[at] = 0.0


def _keeps(backend: Backend, likings: Likings, seat: int, holder: int, rival: int) -> bool:
    if holder == rival:
        return True
    own, at = (likings.used[OWNER] * likings.seats + seat) * (NAMES + MOVES), likings.used[CONTESTS]
    lead = likings.liking[own + holder] - likings.liking[own + rival]
    chance = 0.5 + 0.5 * lead / (1.0 + abs(lead))
    keeps = backend.uniform() < chance
    likings.winner[at], likings.loser[at] = own + (holder if keeps else rival), own + (rival if keeps else holder)
    likings.surprise[at], likings.used[CONTESTS] = 1.0 - chance if keeps else chance, at + 1
    return keeps


def liked_move(backend: Backend, likings: Likings, seat: int, moves: Ints, starts: Ints, names: int) -> int:
    """`starts` has where each name's run of `moves` starts."""
    name = backend.below(names)
    for _ in range(OTHER_NAMES if names > 1 else 0):
        other = backend.below(names)
        holder, rival = backend.kind(moves[starts[name]]), backend.kind(moves[starts[other]])
        name = name if _keeps(backend, likings, seat, holder % NAMES, rival % NAMES) else other
    first, count = starts[name], starts[name + 1] - starts[name]
    move = moves[first + backend.below(count)]
    for _ in range(OTHER_MOVES if count > 1 else 0):
        other = moves[first + backend.below(count)]
        move = move if _keeps(backend, likings, seat, NAMES + move % MOVES, NAMES + other % MOVES) else other
    return move


def reinforce(likings: Likings, gain: Floats) -> None:
    """`gain` is by seat: how much better than usual the simulation went, from -1 to 1."""
    for at in range(likings.used[CONTESTS]):
        step = RATE * likings.surprise[at] * gain[likings.winner[at] // (NAMES + MOVES) % likings.seats]
        likings.liking[likings.winner[at]] += step
        likings.liking[likings.loser[at]] -= step

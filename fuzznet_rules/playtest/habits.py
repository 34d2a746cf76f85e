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
RATE = 1.0
OWNER, CONTESTS = range(2)
"""Places in `Habits.used`."""


class Habits(NamedTuple):
    seats: int
    liking: Floats
    """By the seat that is searching, so that no bot learns from another, and then by the seat that moves."""
    winner: Ints
    loser: Ints
    surprise: Floats
    """Like the two above, for each contest of this simulation: the chance that it had of going the other way."""
    used: Ints


def no_habits(seats: int, longest: int) -> Habits:
    """With room for simulations of `longest` moves."""
    contests = longest * (OTHER_NAMES + OTHER_MOVES)
    liking = floats(seats * seats * (NAMES + MOVES) if longest else 0)
    return Habits(seats, liking, ints(contests), ints(contests), floats(contests), ints(2))


def forget(habits: Habits) -> None:
    for at in range(len(habits.liking)):
        habits.liking[at] = 0.0


def _keeps(backend: Backend, habits: Habits, seat: int, holder: int, rival: int) -> bool:
    if holder == rival:
        return True
    own, at = (habits.used[OWNER] * habits.seats + seat) * (NAMES + MOVES), habits.used[CONTESTS]
    lead = habits.liking[own + holder] - habits.liking[own + rival]
    chance = 0.5 + 0.5 * lead / (1.0 + abs(lead))
    keeps = backend.uniform() < chance
    habits.winner[at], habits.loser[at] = own + (holder if keeps else rival), own + (rival if keeps else holder)
    habits.surprise[at], habits.used[CONTESTS] = 1.0 - chance if keeps else chance, at + 1
    return keeps


def habitual_move(backend: Backend, habits: Habits, seat: int, moves: Ints, starts: Ints, names: int) -> int:
    """`starts` has where each name's run of `moves` starts."""
    name = backend.below(names)
    for _ in range(OTHER_NAMES if names > 1 else 0):
        other = backend.below(names)
        holder, rival = backend.kind(moves[starts[name]]), backend.kind(moves[starts[other]])
        name = name if _keeps(backend, habits, seat, holder % NAMES, rival % NAMES) else other
    first, count = starts[name], starts[name + 1] - starts[name]
    move = moves[first + backend.below(count)]
    for _ in range(OTHER_MOVES if count > 1 else 0):
        other = moves[first + backend.below(count)]
        move = move if _keeps(backend, habits, seat, NAMES + move % MOVES, NAMES + other % MOVES) else other
    return move


def reinforce(habits: Habits, gain: Floats) -> None:
    """`gain` is by seat: how much better than usual the simulation went, from -1 to 1."""
    for at in range(habits.used[CONTESTS]):
        step = RATE * habits.surprise[at] * gain[habits.winner[at] // (NAMES + MOVES) % habits.seats]
        habits.liking[habits.winner[at]] += step
        habits.liking[habits.loser[at]] -= step

"""How the search plays on beyond its tree when it has no strategy: at random at first, and then as experience suggests.

Each name and each move has a preference, the same in every position. A choice is a short knock-out between candidates
drawn at random, in which the preferred one is more likely to go on. After a simulation that went well for a seat,
whatever won its contests is preferred more. This is policy gradient, and costs little more than a random move.
"""

from typing import NamedTuple

from fuzznet_rules.backends.protocol import Backend, Floats, Ints, floats, ints

NAMES, MOVES = 64, 960
"""How many preferences each seat has for names and for moves. In a larger game, some share one."""
OTHER_NAMES, OTHER_MOVES = 2, 1
"""How many candidates, after the first, there are for a name and for a move."""
RATE = 0.3
OWNER, CONTESTS = range(2)
"""Places in `PlayoutPolicy.used`."""


class PlayoutPolicy(NamedTuple):
    seats: int
    preference: Floats
    """The preferences, by the searching seat, so that no bot learns from another, and then by the seat that moves."""
    winner: Ints
    loser: Ints
    surprise: Floats
    """For each contest of this simulation, like `winner` and `loser`: the chance that it had of going the other way."""
    used: Ints


def blank_policy(seats: int, longest: int) -> PlayoutPolicy:
    """A policy with no preferences yet, and with room for simulations of `longest` moves."""
    contests = longest * (OTHER_NAMES + OTHER_MOVES)
    preference = floats(seats * seats * (NAMES + MOVES) if longest else 0)
    return PlayoutPolicy(seats, preference, ints(contests), ints(contests), floats(contests), ints(2))


def forget(policy: PlayoutPolicy) -> None:
    for at in range(len(policy.preference)):
        policy.preference[at] = 0.0


def _keeps(backend: Backend, policy: PlayoutPolicy, seat: int, holder: int, rival: int) -> bool:
    if holder == rival:
        return True
    own, at = (policy.used[OWNER] * policy.seats + seat) * (NAMES + MOVES), policy.used[CONTESTS]
    lead = policy.preference[own + holder] - policy.preference[own + rival]
    chance = 0.5 + 0.5 * lead / (1.0 + abs(lead))
    keeps = backend.uniform() < chance
    policy.winner[at], policy.loser[at] = own + (holder if keeps else rival), own + (rival if keeps else holder)
    policy.surprise[at], policy.used[CONTESTS] = 1.0 - chance if keeps else chance, at + 1
    return keeps


def preferred_move(backend: Backend, policy: PlayoutPolicy, seat: int, moves: Ints, starts: Ints, names: int) -> int:
    """The move that wins the knock-outs. `starts` has where each name's run of `moves` starts."""
    name = backend.below(names)
    for _ in range(OTHER_NAMES if names > 1 else 0):
        other = backend.below(names)
        holder, rival = backend.kind(moves[starts[name]]), backend.kind(moves[starts[other]])
        name = name if _keeps(backend, policy, seat, holder % NAMES, rival % NAMES) else other
    first, count = starts[name], starts[name + 1] - starts[name]
    move = moves[first + backend.below(count)]
    for _ in range(OTHER_MOVES if count > 1 else 0):
        other = moves[first + backend.below(count)]
        move = move if _keeps(backend, policy, seat, NAMES + move % MOVES, NAMES + other % MOVES) else other
    return move


def reinforce(policy: PlayoutPolicy, gain: Floats) -> None:
    """Updates the preferences. `gain` is by seat: how much better than usual the simulation went, from -1 to 1."""
    for at in range(policy.used[CONTESTS]):
        step = RATE * policy.surprise[at] * gain[policy.winner[at] // (NAMES + MOVES) % policy.seats]
        policy.preference[policy.winner[at]] += step
        policy.preference[policy.loser[at]] -= step

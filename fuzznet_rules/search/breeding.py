"""The kernel of a search for a way to play, which finds what only a whole game's worth of like choices leads to.

Each seat has a *taste* for each move, and the legal move with the most taste, give or take some noise, is made. Chance
goes by the tastes of the seat that chose last. Tastes are changed a few at a time, and kept if their game gets about as
near to the goal.
"""

from array import array
from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Backend, Ints, ints
from fuzznet_rules.search.walking import GAME, Walker, begin_turn

TASTES = 1021
NEAREST, RECORD, STALE, WORK = range(4)
UNREACHED = 1 << 50
_RANGE, _NOISE, _CHANGED_ONE_IN = 100, 16, 12
_SEATS_APART = 389
"""Seats with the same tastes would share out what one of them needs all of."""
_LONGEST, _MOST_MOVES, _MOST_WORK = 400, 1500, 10_000
_LUCK, _PATIENCE = 100, 2_000
"""Games without a record after which the kept tastes' last distance is put down to luck, and they are given up."""
_OFFERS_PER_MOVE, _LONG_LIST, _WORK_PER_SUBSET = 6, 200, 3
"""Listing so many legal moves is as much work as making one. A long list is mostly of subsets, which cost far more."""


class Breed(NamedTuple):
    """`distance` is the probe to bring down to 0."""

    distance: int
    status: Ints
    kept: Ints
    tastes: Ints


def new_breed(distance: int) -> Breed:
    return Breed(distance, array("q", [UNREACHED, UNREACHED, 0, 0]), ints(TASTES), ints(TASTES))


def tastiest(backend: Backend, walker: Walker, breed: Breed, count: int, seat: int) -> int:
    best, most = 0, -1
    for at in range(count):
        taste = breed.tastes[(walker.moves[at] + seat * _SEATS_APART) % TASTES] + backend.below(_NOISE)
        if taste > most:
            best, most = walker.moves[at], taste
    return best


def play_by_taste(backend: Backend, walker: Walker, breed: Breed) -> int:
    """Plays a game, and returns its distance where it ends or is cut off, or `FAULT`."""
    path, distance, seat, limit = walker.path, UNREACHED, 0, breed.status[WORK] + _MOST_WORK
    path[0] = 0
    for turn in range(_LONGEST):
        count = begin_turn(backend, walker, GAME, turn == 0)
        while count > 0:
            if path[0] + 2 >= min(len(path), _MOST_MOVES) or breed.status[WORK] > limit:
                return backend.probe(breed.distance, walker.arena, GAME)
            if backend.actor(walker.arena, GAME) != 0:
                seat = backend.actor(walker.arena, GAME)
            path[0] += 1
            breed.status[WORK] += 1 + count // _OFFERS_PER_MOVE + max(count - _LONG_LIST, 0) * _WORK_PER_SUBSET
            path[path[0]] = tastiest(backend, walker, breed, count, seat)
            count = backend.play(walker.arena, GAME, path[path[0]], walker.moves)
        if count == FAULT:
            return FAULT
        distance = backend.probe(breed.distance, walker.arena, GAME)
        if backend.is_over(walker.arena, GAME):
            break
    return distance


def breed_on(backend: Backend, walker: Walker, breed: Breed, moves: int) -> int:
    """Goes on for so many moves. Returns `FAULT`, with that game in the walker's path, or else 0."""
    status = breed.status
    limit = status[WORK] + moves
    while status[WORK] < limit:
        rarity = 1 if status[NEAREST] == UNREACHED else _CHANGED_ONE_IN << backend.below(4)
        for at in range(TASTES):
            breed.tastes[at] = backend.below(_RANGE) if backend.below(rarity) == 0 else breed.kept[at]
        distance = play_by_taste(backend, walker, breed)
        if distance == FAULT:
            return FAULT
        status[WORK] += TASTES // _OFFERS_PER_MOVE
        status[STALE] = 0 if distance < status[RECORD] else status[STALE] + 1
        status[RECORD] = min(distance, status[RECORD])
        if distance <= status[NEAREST]:
            status[NEAREST] = distance
            for at in range(TASTES):
                breed.kept[at] = breed.tastes[at]
        if status[STALE] > _PATIENCE:
            status[NEAREST], status[RECORD], status[STALE] = UNREACHED, UNREACHED, 0
        elif status[STALE] % _LUCK == _LUCK - 1 and status[NEAREST] < UNREACHED:
            status[NEAREST] += 1
    return 0

"""The kernel of the guided search.

It keeps one game. It goes back to some rest of it, mostly a late one, and plays on from there, trying a turn or two at
each step and taking the one that ends nearest to the goal, or changing one turn and repeating the old ones after it.
The new game replaces the old if it gets about as near. So early on it is a best-first descent, and on a finished game
it is hill-climbing on the ending. When it stalls, the conditions that are still unmet count for more; after a while of
that it starts afresh, with other habits.
"""

import math
from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints
from fuzznet_rules.search.walking import (
    BEST,
    GAME,
    TRIAL,
    Walker,
    begin_turn,
    new_habits,
    new_style,
    play_like,
    take_turn,
)

FOUND = 1
UNREACHED = 1 << 50
RESTS, FIXED, NEAREST, RECORD, STALE, LIFE, SPENT = range(7)
STATUS_SIZE = 7

ATTEMPTS_BEFORE_STRESS = 30
ATTEMPTS_WITH_ONE_CONDITION = 400
"""Attempts before stress for a goal with one condition. Stress can't tip it against another, so only patience helps."""
STRESSES_BEFORE_RESTART = 15
TEMPERATURE = 3.0
"""The mean of how much further from the goal a new game may be, and still be kept."""


class Climb(NamedTuple):
    """The state of a guided search. The kept game has `status[RESTS]` rests, the first `status[FIXED]` of which are
    never given up. Rest `n` is in slot `n` of `rests`, after `lengths[n]` of `moves`. The `new_` buffers hold a game
    that is being tried. `distances` is the survey of `Distances.of`, and `parts` its latest values."""

    status: Ints
    rests: Arena
    lengths: Ints
    moves: Ints
    new_rests: Arena
    new_lengths: Ints
    turn: Ints
    distances: int
    parts: Ints
    weights: Ints


def measure(backend: Backend, climb: Climb, arena: Arena, slot: int) -> int:
    """A position's distance: 0 at the goal, and otherwise the weighted sum of the distances to its conditions."""
    backend.survey(climb.distances, arena, slot, climb.parts)
    if climb.parts[0] != 0:
        return 0
    total = 3 if backend.is_over(arena, slot) else 1
    for part in range(1, len(climb.parts)):
        total += climb.weights[part] * climb.parts[part]
    return total


def best_turn(backend: Backend, walker: Walker, climb: Climb, tries: int, is_setup: bool) -> int:
    """Advances the game in `GAME` by the best of some turns. Returns its distance, or `FAULT`."""
    arena, path = walker.arena, walker.path
    start, nearest, length = path[0], UNREACHED, 0
    for _ in range(tries):
        path[0] = start
        backend.copy(arena, TRIAL, arena, GAME)
        climb.status[SPENT] += 1
        if take_turn(backend, walker, TRIAL, is_setup) == FAULT:
            return FAULT
        found = measure(backend, climb, arena, TRIAL)
        if found < nearest:
            nearest, length = found, path[0] - start
            backend.copy(arena, BEST, arena, TRIAL)
            for at in range(length):
                climb.turn[at] = path[start + 1 + at]
    backend.copy(arena, GAME, arena, BEST)
    for at in range(length):
        path[start + 1 + at] = climb.turn[at]
    path[0] = start + length
    return nearest


def old_turn(backend: Backend, walker: Walker, climb: Climb, rest: int) -> int:
    """Like `best_turn`, but it repeats the turn that led to a rest of the kept game, as far as it can."""
    climb.status[SPENT] += 1
    count, first = begin_turn(backend, walker, GAME, False), climb.lengths[rest - 1] + 1
    if play_like(backend, walker, GAME, count, climb.moves, first, climb.lengths[rest] + 1) == FAULT:
        return FAULT
    return measure(backend, climb, walker.arena, GAME)


def go_back(backend: Backend, walker: Walker, climb: Climb) -> int:
    """Puts the walker at some rest of the kept game, and returns how many rests that keeps."""
    status, path = climb.status, walker.path
    kept = status[RESTS] - backend.below(min(status[RESTS] - status[FIXED], 2 << backend.below(7)) + 1)
    path[0] = 0
    if kept > 0:
        backend.copy(walker.arena, GAME, climb.rests, kept - 1)
        path[0] = climb.lengths[kept - 1]
        for at in range(1, path[0] + 1):
            path[at] = climb.moves[at]
    return kept


def consider(backend: Backend, walker: Walker, climb: Climb, kept: int, rests: int, nearest: int) -> None:
    """Keeps the first `rests` of the game that was tried, if it got near enough and isn't only longer."""
    status = climb.status
    status[STALE] += 1
    if nearest < status[RECORD]:
        status[RECORD], status[STALE] = nearest, 0
    slack = int(-math.log(1.0 - backend.uniform()) * TEMPERATURE)
    as_short = rests <= status[RESTS] + 2 or backend.below(8) == 0
    if rests > kept and (nearest < status[NEAREST] or (nearest <= status[NEAREST] + slack and as_short)):
        status[RESTS], status[NEAREST] = rests, nearest
        for rest in range(kept, rests):
            backend.copy(climb.rests, rest, climb.new_rests, rest)
            climb.lengths[rest] = climb.new_lengths[rest]
        for at in range(1, climb.lengths[rests - 1] + 1):
            climb.moves[at] = walker.path[at]


def attempt(backend: Backend, walker: Walker, climb: Climb) -> int:
    """Tries one new ending. Returns `FOUND` or `FAULT`, with the game in the walker's path, or else 0."""
    status, kept = climb.status, go_back(backend, walker, climb)
    new_style(backend, walker)
    tries, patience = 1 + backend.below(2), 2 << backend.below(4)
    whims = 1 + backend.below(walker.players) if status[LIFE] < STRESSES_BEFORE_RESTART and backend.below(8) < 3 else 0
    inserted, repeat_from, repeat_to = 0, 0, 0
    if kept > 0 and backend.below(8) < 3:
        inserted = walker.players if backend.below(8) < 3 else 0
        repeat_from, repeat_to = kept + max(inserted, 1), status[RESTS] + inserted
    rests, nearest, nearest_rests = kept, UNREACHED, kept
    while rests < len(climb.lengths) and (rests < repeat_to or rests - nearest_rests < patience):
        if rests > 0 and backend.is_over(walker.arena, GAME):
            break
        walker.whim[0] = int(rests < kept + whims)
        if repeat_from <= rests < repeat_to:
            found = old_turn(backend, walker, climb, rests - inserted)
        else:
            found = best_turn(backend, walker, climb, tries, rests == 0)
        if found <= 0:
            return FOUND if found == 0 else FAULT
        backend.copy(climb.new_rests, rests, walker.arena, GAME)
        climb.new_lengths[rests] = walker.path[0]
        rests += 1
        if found < nearest or (found == nearest and backend.below(3) == 0):
            nearest, nearest_rests = found, rests
        elif backend.below(8) == 0:
            new_style(backend, walker)
    status[SPENT] += 1
    consider(backend, walker, climb, kept, nearest_rests, nearest)
    return 0


def stress_what_is_unmet(backend: Backend, climb: Climb) -> None:
    status = climb.status
    if status[NEAREST] < UNREACHED:
        measure(backend, climb, climb.rests, status[RESTS] - 1)
        for part in range(1, len(climb.parts)):
            if climb.parts[part] > 0:
                climb.weights[part] += 1 + climb.weights[part] // 4
        status[NEAREST] = measure(backend, climb, climb.rests, status[RESTS] - 1)
    status[RECORD], status[STALE] = status[NEAREST], 0


def climb_on(backend: Backend, walker: Walker, climb: Climb, turns: int) -> int:
    """Makes attempts until one ends in `FOUND` or `FAULT`, or `turns` more turns have been tried."""
    status = climb.status
    limit = status[SPENT] + turns
    while status[SPENT] < limit:
        if status[STALE] > (ATTEMPTS_BEFORE_STRESS if len(climb.weights) > 2 else ATTEMPTS_WITH_ONE_CONDITION):
            stress_what_is_unmet(backend, climb)
            status[LIFE] -= 1
        if status[LIFE] <= 0:
            new_habits(backend, walker)
            for part in range(len(climb.weights)):
                climb.weights[part] = 1
            status[RESTS], status[LIFE] = status[FIXED], STRESSES_BEFORE_RESTART
            status[NEAREST], status[RECORD], status[STALE] = UNREACHED, UNREACHED, 0
        outcome = attempt(backend, walker, climb)
        if outcome != 0:
            return outcome
    return 0

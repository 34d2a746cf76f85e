"""The kernel of the guided search.

It keeps one game. It goes back to some rest of it, mostly a late one, and plays on from there, trying a few turns at
each step and taking the one that ends nearest to the goal. The new game replaces the old if it gets at least about as
near. So early on it is a best-first descent, and on a finished game it is hill-climbing on the ending.
"""

import math
from typing import NamedTuple

from fuzznet_rules.engine.kernel import FAULT, Cells, Engine, Ints
from fuzznet_rules.verify.search.walking import (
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
UNREACHED = 1 << 40
RESTS, NEAREST, FIXED, STALE, RECORD, SPENT, LIFE = 0, 1, 2, 3, 4, 5, 23
STATUS_SIZE = 24


class Climb(NamedTuple):
    """The kept game has `status[RESTS]` rests, the first `status[FIXED]` of which are never given up. Rest `n` is in
    slot `n` of `rests`, after `lengths[n]` of `moves`. The `new_` buffers hold a game that is being tried."""

    status: Ints
    rests: Cells
    lengths: Ints
    moves: Ints
    new_rests: Cells
    new_lengths: Ints
    turn: Ints
    parts: Ints
    weights: Ints


def measure(engine: Engine, climb: Climb, distance: int, arena: Cells, slot: int) -> int:
    """0 at the goal, and otherwise the weighted sum of the distances to its conditions."""
    engine.survey(distance, arena, slot, climb.parts)
    if climb.parts[0] != 0:
        return 0
    total = 1
    for part in range(1, len(climb.parts)):
        total += climb.weights[part] * climb.parts[part]
    return total


def stress_what_is_unmet(engine: Engine, climb: Climb, distance: int) -> None:
    """Makes the conditions that the kept game fails count for more, which tips the search out of a dead end."""
    status = climb.status
    if status[RESTS] > 0 and status[NEAREST] < UNREACHED:
        measure(engine, climb, distance, climb.rests, status[RESTS] - 1)
        for part in range(1, len(climb.parts)):
            if climb.parts[part] > 0:
                climb.weights[part] += 1 + climb.weights[part] * status[13] // 8
            climb.weights[part] = min(climb.weights[part], 1 << 14)
        status[NEAREST] = (
            measure(engine, climb, distance, climb.rests, status[RESTS] - 1) + (status[RESTS] - 1) * status[18] // 16
        )
    status[RECORD], status[STALE] = status[NEAREST], 0


def best_turn(engine: Engine, walker: Walker, climb: Climb, distance: int, tries: int, is_setup: bool) -> int:
    """Advances the game in `GAME` by the best of some turns. Returns its distance, or `FAULT`."""
    arena, path = walker.arena, walker.path
    start, nearest, length = path[0], UNREACHED, 0
    for _ in range(tries):
        path[0] = start
        engine.copy(arena, TRIAL, arena, GAME)
        climb.status[SPENT] += 1
        if take_turn(engine, walker, TRIAL, is_setup) == FAULT:
            return FAULT
        found = measure(engine, climb, distance, arena, TRIAL)
        if found > 0 and engine.is_over(arena, TRIAL):
            found += 2
        if found < nearest:
            nearest, length = found, path[0] - start
            engine.copy(arena, BEST, arena, TRIAL)
            for at in range(length):
                climb.turn[at] = path[start + 1 + at]
            if found == 0:
                break
    engine.copy(arena, GAME, arena, BEST)
    for at in range(length):
        path[start + 1 + at] = climb.turn[at]
    path[0] = start + length
    return nearest


def old_turn(engine: Engine, walker: Walker, climb: Climb, distance: int, rest: int) -> int:
    """Like `best_turn`, but it repeats the turn that led to a rest of the kept game, as far as it can."""
    climb.status[SPENT] += 1
    count, first = begin_turn(engine, walker, GAME, False), climb.lengths[rest - 1] + 1
    if play_like(engine, walker, GAME, count, climb.moves, first, climb.lengths[rest] + 1) == FAULT:
        return FAULT
    return measure(engine, climb, distance, walker.arena, GAME)


def cut_point(engine: Engine, status: Ints) -> int:
    """How many of the kept rests to keep."""
    free = status[RESTS] - status[FIXED]
    if free == 0:
        return status[FIXED]
    return status[RESTS] - engine.below(min(free, 2 << engine.below(status[10])) + 1)


def attempt(engine: Engine, walker: Walker, climb: Climb, distance: int) -> int:
    """Tries one new ending. Returns `FOUND` or `FAULT`, with the game in the walker's path, or else 0."""
    status, arena, path = climb.status, walker.arena, walker.path
    kept = cut_point(engine, status)
    path[0] = 0
    if kept > 0:
        engine.copy(arena, GAME, climb.rests, kept - 1)
        path[0] = climb.lengths[kept - 1]
        for at in range(path[0] + 1):
            path[at] = climb.moves[at] if at > 0 else path[0]
    new_style(engine, walker)
    tries, patience = 1 << engine.below(status[8]), status[9] << engine.below(4)
    rests, nearest, nearest_rests = kept, UNREACHED, kept
    ties = status[11]
    whims = 0
    if status[LIFE] < status[12] and engine.below(8) < status[17]:
        whims = 1 + engine.below(walker.players)
    changed, delay, repeat_to = 1, 0, 0
    if kept > 0 and engine.below(8) < status[15]:
        if engine.below(8) < status[16]:
            changed, delay = walker.players, walker.players
        repeat_to = status[RESTS] + delay
    while rests < len(climb.lengths) and (rests < repeat_to or rests - nearest_rests < patience):
        if rests > 0 and engine.is_over(arena, GAME):
            break
        walker.whim[0] = int(rests < kept + whims)
        if kept + changed <= rests < repeat_to:
            found = old_turn(engine, walker, climb, distance, rests - delay)
        else:
            found = best_turn(engine, walker, climb, distance, tries, rests == 0)
        if found <= 0:
            return FOUND if found == 0 else FAULT
        found += rests * status[18] // 16
        engine.copy(climb.new_rests, rests, arena, GAME)
        climb.new_lengths[rests] = path[0]
        rests += 1
        if found < nearest or (found == nearest and ties > 0 and engine.below(ties) == 0):
            nearest, nearest_rests = found, rests
        elif engine.below(8) == 0:
            new_style(engine, walker)
    status[SPENT] += 1
    status[STALE] += 1
    if nearest < status[RECORD]:
        status[RECORD], status[STALE] = nearest, 0
    slack = int(-math.log(1.0 - engine.uniform()) * status[7])
    shorter = nearest_rests <= status[RESTS] + 2 or engine.below(8) == 0
    if nearest < status[NEAREST] or (nearest <= status[NEAREST] + slack and nearest < UNREACHED and shorter):
        status[RESTS], status[NEAREST] = nearest_rests, nearest
        for rest in range(kept, nearest_rests):
            engine.copy(climb.rests, rest, climb.new_rests, rest)
            climb.lengths[rest] = climb.new_lengths[rest]
        for at in range(1, climb.lengths[nearest_rests - 1] + 1):
            climb.moves[at] = path[at]
    return 0


def climb_on(engine: Engine, walker: Walker, climb: Climb, distance: int, turns: int) -> int:
    """Makes attempts until `turns` more turns have been tried, starting afresh when it has stopped getting nearer."""
    status = climb.status
    limit = status[SPENT] + turns
    while status[SPENT] < limit:
        if status[STALE] > status[6]:
            stress_what_is_unmet(engine, climb, distance)
            status[LIFE] -= 1
        if status[LIFE] <= 0:
            status[LIFE] = status[12]
            for part in range(len(climb.weights)):
                climb.weights[part] = 1 + engine.below(status[14])
            new_habits(engine, walker)
            status[RESTS], status[NEAREST], status[RECORD], status[STALE] = status[FIXED], UNREACHED, UNREACHED, 0
        outcome = attempt(engine, walker, climb, distance)
        if outcome != 0:
            return outcome
    return 0

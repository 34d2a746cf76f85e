"""The kernel that goes through a game breadth first: to see whether it is small, and for the shortest games."""

from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, mix

GOING, WHOLE, TOO_LARGE = 0, 1, 2
NEXT, STOPS, POSITIONS, MOVES_LEFT = 0, 1, 2, 3
"""Places in `status`."""
NOWHERE = -2
"""As a parent: not found yet. The parent of what comes before any move is -1."""


class SweepBuffers(NamedTuple):
    """Slot `n` of the arena is the `n`th choice found, reached by `steps[n]` from `parents[n]`; the last is scratch.
    `slots` and `seen` are hash tables: of those choices, and of what the `visible` cells hold at them. `found_from` and
    `found_by` are the parent and the move of the first rest with each formula of the survey, and then of a fault."""

    arena: Arena
    parents: Ints
    steps: Ints
    slots: Ints
    seen: Ints
    visible: Ints
    legal: Ints
    scratch: Ints
    survey: int
    values: Ints
    found_from: Ints
    found_by: Ints
    status: Ints
    most_positions: int


def note(sweep: SweepBuffers, goal: int, parent: int, move: int) -> None:
    if sweep.found_from[goal] == NOWHERE:
        sweep.found_from[goal], sweep.found_by[goal] = parent, move


def count_position(backend: Backend, sweep: SweepBuffers, slot: int) -> None:
    key = 0
    for at in range(len(sweep.visible)):
        key = mix(key, backend.cell(sweep.arena, slot, sweep.visible[at]))
    at = key % len(sweep.seen)
    while sweep.seen[at] != 0 and sweep.seen[at] != key | 1:
        at = (at + 1) % len(sweep.seen)
    if sweep.seen[at] == 0:
        sweep.seen[at] = key | 1
        sweep.status[POSITIONS] += 1


def arrive(backend: Backend, sweep: SweepBuffers, count: int, parent: int, move: int) -> None:
    """Takes in the scratch position, for which `start` or `play` gave `count`."""
    arena, spare = sweep.arena, len(sweep.parents)
    if count == 0:
        count = backend.survey(sweep.survey, arena, spare, sweep.values)
        for goal in range(count):
            if sweep.values[goal] != 0:
                note(sweep, goal, parent, move)
        if count != FAULT and backend.is_over(arena, spare):
            return
        count = FAULT if count == FAULT else backend.resume(arena, spare, sweep.scratch)
    if count == FAULT:
        backend.clear_fault()
        note(sweep, len(sweep.found_from) - 1, parent, move)
        return
    backend.tidy(arena, spare)
    at = backend.hash(arena, spare) % len(sweep.slots)
    while sweep.slots[at] != 0:
        if backend.same(arena, sweep.slots[at] - 1, arena, spare):
            return
        at = (at + 1) % len(sweep.slots)
    slot = sweep.status[STOPS]
    backend.copy(arena, slot, arena, spare)
    sweep.slots[at], sweep.parents[slot], sweep.steps[slot] = slot + 1, parent, move
    sweep.status[STOPS] += 1
    count_position(backend, sweep, slot)


def sweep_on(backend: Backend, sweep: SweepBuffers, batch: int) -> int:
    """Plays about `batch` more moves, and says how things stand."""
    arena, status, spare = sweep.arena, sweep.status, len(sweep.parents)
    if status[STOPS] == 0:
        arrive(backend, sweep, backend.start(arena, spare, sweep.scratch), -1, 0)
    while status[NEXT] < status[STOPS]:
        if batch <= 0:
            return GOING
        parent = status[NEXT]
        count = backend.moves(arena, parent, sweep.legal)
        for at in range(count):
            if status[STOPS] == spare or status[POSITIONS] > sweep.most_positions or status[MOVES_LEFT] <= 0:
                return TOO_LARGE
            backend.copy(arena, spare, arena, parent)
            arrive(backend, sweep, backend.play(arena, spare, sweep.legal[at], sweep.scratch), parent, sweep.legal[at])
            status[MOVES_LEFT] -= 1
        batch -= count
        status[NEXT] += 1
    return WHOLE

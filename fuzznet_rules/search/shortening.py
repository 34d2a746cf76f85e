"""The kernel that shortens a game: leave out some of each seat's turns, and see if the rest still get there.

Each seat follows what is left of its own old turns, passing over any that can't be played now. Where the old game has
nothing legal to offer, such as a card that now has to be drawn, the move is random.
"""

from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Backend, Ints
from fuzznet_rules.search.walking import GAME, Walker, is_legal, new_style, play_like

LOOK_AHEAD = 3
SETUP = 0


class Script(NamedTuple):
    """A game that is being shortened. Turn `n` of the game is `moves[starts[n]:starts[n + 1]]`, played by `seats[n]`.
    Turn 0 is set-up, by seat 0. `moves[0]` is the game's length, and `seats[0]` its number of turns. `offered` is
    `moves` with some blanked."""

    moves: Ints
    starts: Ints
    seats: Ints
    dropped: Ints
    offered: Ints
    next_turns: Ints
    new_starts: Ints
    new_seats: Ints


def usable_turn(walker: Walker, script: Script, seat: int, count: int) -> int:
    """The seat's next old turn that starts with a legal move, or -1."""
    turn, looked = script.next_turns[seat], 0
    while turn < script.seats[0] and looked < LOOK_AHEAD:
        if script.seats[turn] == seat and script.dropped[turn] == 0 and script.starts[turn] < script.starts[turn + 1]:
            if is_legal(walker.moves, count, script.moves[script.starts[turn]]):
                script.next_turns[seat] = turn + 1
                return turn
            looked += 1
        turn += 1
    return -1


def follow_turn(backend: Backend, walker: Walker, script: Script, turn: int, count: int) -> int:
    if turn < 0:
        return play_like(backend, walker, GAME, count, script.offered, 0, 0)
    return play_like(backend, walker, GAME, count, script.offered, script.starts[turn], script.starts[turn + 1])


def follow(backend: Backend, walker: Walker, script: Script, stages: Ints, to_move: int) -> int:
    """Plays the script until the probes in `stages` have been 0 one after another, or with no stages until the rules
    fault. Returns the number of turns that took, or 0 if it took more moves than the script has, or never happened."""
    arena, path = walker.arena, walker.path
    for seat in range(len(script.next_turns)):
        script.next_turns[seat] = 1
    path[0], turns, stage = 0, 0, 0
    while turns + 1 < len(script.starts):
        script.new_starts[turns] = path[0] + 1
        if turns == SETUP:
            count = follow_turn(backend, walker, script, SETUP, backend.start(arena, GAME, walker.moves))
        else:
            script.new_seats[turns] = backend.cell(arena, GAME, to_move)
            count = backend.resume(arena, GAME, walker.moves)
            count = follow_turn(
                backend, walker, script, usable_turn(walker, script, script.new_seats[turns], count), count
            )
        turns += 1
        if count == FAULT:
            backend.clear_fault()
            return turns if len(stages) == 0 and path[0] <= script.moves[0] else 0
        if path[0] > script.moves[0]:
            return 0
        if stage < len(stages) and backend.probe(stages[stage], arena, GAME) == 0:
            stage += 1
            if stage == len(stages):
                return turns
        if backend.is_over(arena, GAME):
            return 0
    return 0


def drop_some(backend: Backend, script: Script) -> None:
    """Leaves out a stretch of turns, or one turn of each seat, or a single turn, or a few moves within a turn."""
    turns, seats = script.seats[0], len(script.next_turns) - 1
    for turn in range(turns):
        script.dropped[turn] = 0
    length = script.moves[0]
    for at in range(length + 1):
        script.offered[at] = script.moves[at]
    way = backend.below(4)
    if turns < 2 or way == 3:
        first = 1 + backend.below(max(length, 1))
        for at in range(first, min(length + 1, first + 1 + backend.below(5))):
            script.offered[at] = -1
        return
    if way == 0:
        first = 1 + backend.below(turns - 1)
        for turn in range(first, min(turns, first + seats * (1 + backend.below(1 << backend.below(4))))):
            script.dropped[turn] = 1
        return
    for seat in range(1, seats + 1 if way == 1 else 2):
        for _ in range(4 * seats):
            turn = 1 + backend.below(turns - 1)
            if script.seats[turn] == seat or way == 2:
                script.dropped[turn] = 1
                break


def try_without_some(backend: Backend, walker: Walker, script: Script, stages: Ints, to_move: int) -> int:
    """Plays the script with some of it dropped. It leaves that game in the path, and returns what `follow` does."""
    drop_some(backend, script)
    new_style(backend, walker)
    return follow(backend, walker, script, stages, to_move)


def shorten(backend: Backend, walker: Walker, script: Script, stages: Ints, to_move: int, budget: int) -> None:
    """Leaves the shortest game that it finds in the script."""
    spent = 0
    while spent < budget:
        turns = try_without_some(backend, walker, script, stages, to_move)
        spent += walker.path[0] + 1
        if turns > 0:
            for at in range(walker.path[0] + 1):
                script.moves[at] = walker.path[at]
            for turn in range(turns):
                script.starts[turn], script.seats[turn] = script.new_starts[turn], script.new_seats[turn]
            script.starts[turns], script.seats[0] = walker.path[0] + 1, turns

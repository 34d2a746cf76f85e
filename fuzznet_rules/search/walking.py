"""Kernels that play turns at random, in a style that changes from game to game.

A style gives each move name a weight, and a leaning towards its first or last arguments. Games in one style reach
corners, such as three sixes five times running, that even play never would. Chance is chosen like any other move.
"""

from array import array
from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints

EVEN, LOW, HIGH = 0, 1, 2
ARENA_SLOTS = 4
GAME, TRIAL, BEST = 0, 1, 2
"""Slots of the scratch arena."""
_STUBBORN_MOVES = 300
"""After so many in one turn, moves are picked evenly, since a habit may be what keeps the turn from ending."""


class Walker(NamedTuple):
    """The state of random play. `kind_ends` holds, by move kind, the first number past its moves. `path[0]` is how many
    moves follow it.

    `weights` picks a turn's first move, and `habits` its others, unless `whim[0]` is set.
    """

    arena: Arena
    moves: Ints
    kind_ends: Ints
    weights: Ints
    leanings: Ints
    habits: Ints
    whim: Ints
    path: Ints
    players: int


def blank_walker(backend: Backend, longest: int) -> Walker:
    """A new walker, with room for a path of so many moves."""
    kinds = backend.program.move_kinds
    return Walker(
        arena=backend.arena(ARENA_SLOTS),
        moves=backend.move_buffer(),
        kind_ends=array("q", [kind.base + kind.count for kind in kinds]),
        weights=array("q", [1]) * len(kinds),
        leanings=ints(len(kinds)),
        habits=array("q", [1]) * len(kinds),
        whim=ints(1),
        path=ints(longest + 1),
        players=backend.program.players,
    )


class Watch(NamedTuple):
    """For each formula of a survey, the length of the path at the first and last rests where it held, or -1."""

    survey: int
    values: Ints
    first: Ints
    last: Ints


def new_habits(backend: Backend, walker: Walker) -> None:
    """Ranks the move names for the choices that come up within a turn. Keeping to one ranking for a whole game leaves
    some things unused until late in it, which even play would use up at once."""
    step = 0 if backend.below(8) == 0 else 7
    for kind in range(len(walker.habits)):
        walker.habits[kind] = 1 << step * backend.below(8)


def new_style(backend: Backend, walker: Walker) -> None:
    spread = 1 + backend.below(3) * 3
    for kind in range(len(walker.weights)):
        walker.weights[kind] = 1 << backend.below(spread)
        leaning = backend.below(5)
        walker.leanings[kind] = leaning if leaning <= HIGH else EVEN


def styled_move(backend: Backend, walker: Walker, count: int, weights: Ints) -> int:
    """Picks a move's name, and then its arguments. The legal moves of one name lie together."""
    moves = walker.moves
    if count == 1:
        return moves[0]
    total, first, size, chosen, at = 0, 0, 0, 0, 0
    while at < count:
        kind, start = backend.kind(moves[at]), at
        lowest = walker.kind_ends[kind - 1] if kind > 0 else 0
        while at < count and lowest <= moves[at] < walker.kind_ends[kind]:
            at += 1
        total += weights[kind]
        if backend.below(total) < weights[kind]:
            first, size, chosen = start, at - start, kind
    place = backend.below(size)
    if walker.leanings[chosen] != EVEN and backend.below(8) != 0:
        place = 0 if walker.leanings[chosen] == LOW else size - 1
    return moves[first + place]


def is_legal(moves: Ints, count: int, move: int) -> bool:
    for at in range(count):  # noqa: SIM110 - kernels have no generators
        if moves[at] == move:
            return True
    return False


def play_like(backend: Backend, walker: Walker, slot: int, count: int, old: Ints, first: int, end: int) -> int:
    """Plays on with the moves `old[first:end]` wherever they are legal, and otherwise at random, adding each to the
    path. Returns 0 at the next rest, or `FAULT`."""
    path = walker.path
    opening = path[0]
    while count > 0:
        if path[0] + 1 == len(path):
            return FAULT  # A game that outgrows the path is dropped, since its replay shows no fault.
        ahead = first
        while ahead < end and not is_legal(walker.moves, count, old[ahead]):
            ahead += 1
        if ahead < end:
            move, first = old[ahead], ahead + 1
        elif path[0] - opening > _STUBBORN_MOVES:
            move = walker.moves[backend.below(count)]
        elif path[0] == opening or walker.whim[0] != 0:
            move = styled_move(backend, walker, count, walker.weights)
        else:
            move = styled_move(backend, walker, count, walker.habits)
        path[0] += 1
        path[path[0]] = move
        count = backend.play(walker.arena, slot, move, walker.moves)
    return count


def begin_turn(backend: Backend, walker: Walker, slot: int, is_setup: bool) -> int:
    if is_setup:
        return backend.start(walker.arena, slot, walker.moves)
    return backend.resume(walker.arena, slot, walker.moves)


def take_turn(backend: Backend, walker: Walker, slot: int, is_setup: bool) -> int:
    return play_like(backend, walker, slot, begin_turn(backend, walker, slot, is_setup), walker.path, 0, 0)


def note_hits(backend: Backend, walker: Walker, watch: Watch) -> int:
    count = backend.survey(watch.survey, walker.arena, GAME, watch.values)
    for goal in range(count):
        if watch.values[goal] != 0:
            watch.last[goal] = walker.path[0]
            if watch.first[goal] < 0:
                watch.first[goal] = walker.path[0]
    return count


def wander(backend: Backend, walker: Walker, watch: Watch, turns: int, is_new: bool) -> int:
    """Plays a new game, or on from where the walker is, for at most `turns` turns, noting hits. Returns how many turns
    it played, or `FAULT`."""
    new_habits(backend, walker)
    new_style(backend, walker)
    if is_new:
        walker.path[0] = 0
    for turn in range(turns):
        walker.whim[0] = int(backend.below(16) == 0)
        if (
            take_turn(backend, walker, GAME, is_new and turn == 0) == FAULT
            or note_hits(backend, walker, watch) == FAULT
        ):
            return FAULT
        if backend.is_over(walker.arena, GAME):
            return turn + 1
        if backend.below(64) == 0:
            new_style(backend, walker)
    return turns


def retrace(backend: Backend, walker: Walker, game: Ints, watch: Watch) -> int:
    """Plays a game's moves for as long as they are legal, noting hits. Returns `FAULT` or 0."""
    arena, moves, path = walker.arena, walker.moves, walker.path
    path[0] = 0
    count = backend.start(arena, GAME, moves)
    while count != FAULT:
        if count == 0:
            if note_hits(backend, walker, watch) == FAULT:
                return FAULT
            if backend.is_over(arena, GAME) or path[0] == len(game):
                return 0
            count = backend.resume(arena, GAME, moves)
        elif path[0] < min(len(game), len(path) - 1) and is_legal(moves, count, game[path[0]]):
            path[0] += 1
            count = backend.play(arena, GAME, game[path[0] - 1], moves)
        else:
            return 0
    return FAULT

"""Finds the outcomes of chance that a record leaves out, by following every way that it could have gone.

A written outcome is taken at the first chance move that it fits in form. Any other chance move was left out.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from fuzznet_rules.backends.choosing import open_backend, why_not_native
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints, mix
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.backends.traces import Traces, clear_traces, traces_of
from fuzznet_rules.game.records.patterns import ANY_SEAT, Pattern
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.program import Program

ROOMS = (1 << 10, 1 << 18, 1 << 24)
"""Positions that may be remembered. The first try is in Python, which needs no compiling."""
PYTHON_ROOMS = (1 << 10, 1 << 17)
PILE_ROOMS, PYTHON_PILE_ROOMS = ROOMS[:2], (1 << 10, 1 << 14)
"""The rooms with piles, whose positions are large. A deal that doesn't fit in these is seldom within reach at all."""
STEPS_IN_A_RUN = 200_000
MOST_DEAD_ENDS = 200
TURN_BITS = 10
DEPTH, SEEN, FURTHEST, BEST, BEST_LENGTH, DEAD_ENDS, LISTED, TURNS_VARY, GOES_ON = range(9)
"""Places in `_Search.used`."""
SHORT, IN_A_TURN, BETWEEN_TURNS, FINISHED = range(4)
"""How a way through the record ends, from worst to best."""
BUSY, FULL, DONE = range(3)


class _Search(NamedTuple):
    """The state of a search through a record. Buffers from `arena` to `taken` are by depth."""

    arena: Arena
    entry: Ints
    """How many of the record's entries lie behind. It is 1 more in the next turn, where chance may yet end the game."""
    turns: Ints
    first: Ints
    cursor: Ints
    last: Ints
    """The end of the moves left to try, which lie in `listed` from `cursor` on."""
    taken: Ints
    """The move being tried, doubled, and 1 more if it uses up an entry."""
    listed: Ints
    moves: Ints
    seen: Ints
    """A table of hashes."""
    used: Ints
    best: Ints
    dead_ends: Arena
    """Some positions in which the furthest entry is the next."""
    starts: Ints
    allowed: Ints
    """Each entry's moves, ascending, from its place in `starts`."""
    fits: Ints
    """Whether an entry has the form of a kind of move: by entry and kind."""
    free_starts: Ints
    free: Ints
    """From the place in `free_starts`, which is laid out as `fits` is: the stride and radix of each free argument."""
    bases: Ints
    """The first number of each kind of move."""
    seats: Ints
    movers: Ints
    """By entry: a bit for each seat that made it on some way, with bit 0 for chance."""
    traces: Traces
    survey: int
    values: Ints
    lowest: Ints
    highest: Ints
    """With `lowest`, the bounds over the ways that finish the game: of its turns, and then the survey's values."""


def _allows(search: _Search, entry: int, kind: int, made: int) -> bool:
    move, place = made, kind * len(search.seats) + entry
    for at in range(search.free_starts[place], search.free_starts[place + 1], 2):
        move -= (made - search.bases[kind]) // search.free[at] % search.free[at + 1] * search.free[at]
    low, high = search.starts[entry], search.starts[entry + 1]
    while low < high:
        middle = (low + high) // 2
        if search.allowed[middle] == move:
            return True
        if search.allowed[middle] < move:
            low = middle + 1
        else:
            high = middle
    return False


def _keep(search: _Search, depth: int, ending: int) -> None:
    used, entry = search.used, min(search.entry[depth], len(search.seats))
    if entry > used[FURTHEST] or (entry == used[FURTHEST] and ending > used[BEST]):
        used[FURTHEST], used[BEST], used[BEST_LENGTH], used[DEAD_ENDS] = entry, ending, depth, 0
        for at in range(depth):
            search.best[at] = search.taken[at]


def _finish(backend: Backend, search: _Search, depth: int) -> None:
    if backend.survey(search.survey, search.arena, depth, search.values) == FAULT:
        backend.clear_fault()
        return
    _keep(search, depth, FINISHED)
    for at in range(len(search.lowest)):
        value = search.turns[depth] if at == 0 else search.values[at - 1]
        search.lowest[at], search.highest[at] = min(search.lowest[at], value), max(search.highest[at], value)


def _is_new(backend: Backend, search: _Search, depth: int) -> bool:
    """Notes the position at this depth, and returns whether it is new. The table holds the high bits of a hash, and in
    the low ones the turns that it took to get there."""
    clear_traces(backend, search.traces, search.arena, depth)
    key = mix(backend.hash(search.arena, depth), search.entry[depth])
    at, held = key % len(search.seen), (key >> TURN_BITS | 1) << TURN_BITS | search.turns[depth] % (1 << TURN_BITS)
    while search.seen[at] != 0:
        if search.seen[at] >> TURN_BITS == held >> TURN_BITS:
            search.used[TURNS_VARY] |= int(search.seen[at] != held)
            return False
        at = (at + 1) % len(search.seen)
    search.seen[at] = held
    search.used[SEEN] += 1
    return True


def _list(backend: Backend, search: _Search, depth: int, count: int) -> None:
    entry, entries, used = search.entry[depth], len(search.seats), search.used
    seat, is_written = backend.actor(search.arena, depth), False
    if entry < entries:
        for at in range(count):
            is_written = is_written or search.fits[backend.kind(search.moves[at]) * entries + entry] != 0
        is_written = is_written and (seat == 0 or search.seats[entry] == ANY_SEAT or search.seats[entry] == seat)
    for at in range(count):
        if _allows(search, entry, backend.kind(search.moves[at]), search.moves[at]) if is_written else seat == 0:
            search.listed[used[LISTED]] = 2 * search.moves[at] + int(is_written)
            used[LISTED] += 1
            if is_written:
                search.movers[entry] |= 1 << seat
    if used[LISTED] == search.first[depth] and entry > entries:
        used[GOES_ON] = 1
    elif used[LISTED] == search.first[depth]:
        _keep(search, depth, IN_A_TURN if entry == entries else SHORT)
        if entry == used[FURTHEST] and used[DEAD_ENDS] < MOST_DEAD_ENDS:
            backend.copy(search.dead_ends, used[DEAD_ENDS], search.arena, depth)
            used[DEAD_ENDS] += 1


def _arrive(backend: Backend, search: _Search, depth: int, count: int) -> None:
    """Lists what to try from the position at this depth, which has `count` moves."""
    search.first[depth], search.cursor[depth] = search.used[LISTED], search.used[LISTED]
    entry, entries = search.entry[depth], len(search.seats)
    if count == 0 and backend.is_over(search.arena, depth):
        if entry < entries:
            _keep(search, depth, SHORT)
        else:
            _finish(backend, search, depth)
    elif count == 0 and entry > entries:
        search.used[GOES_ON] = 1
    else:
        if count == 0:
            if entry == entries:
                _keep(search, depth, BETWEEN_TURNS)
                search.entry[depth] += 1
            search.turns[depth] += 1
            count = backend.resume(search.arena, depth, search.moves)
        if count == FAULT:
            _keep(search, depth, SHORT)
            backend.clear_fault()
        elif _is_new(backend, search, depth):
            _list(backend, search, depth, count)
    search.last[depth] = search.used[LISTED]


def _explore(backend: Backend, search: _Search) -> int:
    used = search.used
    if used[SEEN] == 0 and used[DEPTH] == 0:
        _arrive(backend, search, 0, backend.moves(search.arena, 0, search.moves))
    for _ in range(STEPS_IN_A_RUN):
        depth = used[DEPTH]
        if search.cursor[depth] == search.last[depth]:
            if depth == 0:
                return DONE
            used[DEPTH], used[LISTED] = depth - 1, search.first[depth]
            continue
        has_room = depth + 1 < len(search.entry) and used[LISTED] + len(search.moves) <= len(search.listed)
        if 4 * used[SEEN] > 3 * len(search.seen) or not has_room:
            return FULL
        taken = search.listed[search.cursor[depth]]
        search.cursor[depth] += 1
        search.taken[depth], used[DEPTH] = taken, depth + 1
        search.entry[depth + 1], search.turns[depth + 1] = search.entry[depth] + (taken & 1), search.turns[depth]
        backend.copy(search.arena, depth + 1, search.arena, depth)
        _arrive(backend, search, depth + 1, backend.play(search.arena, depth + 1, taken >> 1, search.moves))
    return BUSY


@dataclass(frozen=True)
class Explanation:
    """One way through the record's first `entries` entries. `moves` pairs each move with whether it uses one up."""

    moves: list[tuple[int, bool]]
    entries: int
    is_exhaustive: bool
    dead_ends: Sequence[list[int]] = ()
    is_over: bool | None = None
    """Whether the game is over. Like all that follows, it is None where the ways differ, or weren't all followed."""
    turns: int | None = None
    figures: Sequence[int | None] = ()
    movers: Sequence[int | None] = ()


class Explainer:
    """Finds the outcomes that the records of one program leave out. `figures` are to be read where a game ends."""

    def __init__(self, program: Program, figures: Sequence[Expr] = ()) -> None:
        self._program, self._figures = program, figures
        self._backends: dict[bool, tuple[Backend, int]] = {}

    def _backend(self, *, native: bool) -> tuple[Backend, int]:
        if native not in self._backends:
            backend = open_backend(self._program, optimise=True) if native else PythonBackend(self._program)
            self._backends[native] = backend, backend.add_survey(self._figures)
        return self._backends[native]

    def explain(self, cells: Sequence[int], patterns: Sequence[Pattern], *, in_set_up: bool) -> Explanation:
        """Finds a way through the record from `cells`, which are paused at the first choice."""
        native, slow = (PILE_ROOMS, PYTHON_PILE_ROOMS) if self._program.piles else (ROOMS, PYTHON_ROOMS)
        for room in slow if why_not_native() else native:
            backend, survey = self._backend(native=room > ROOMS[0])
            search = self._search(backend, survey, patterns, room)
            backend.write(search.arena, 0, cells)
            search.turns[0] = not in_set_up
            while (progress := backend.run(_explore, search)) == BUSY:
                pass
            if progress == DONE:
                break
        used, is_known = search.used, progress == DONE and search.used[BEST] > SHORT
        moves = [(taken >> 1, bool(taken & 1)) for taken in search.best[: used[BEST_LENGTH]]]
        dead_ends = [backend.read(search.dead_ends, slot) for slot in range(used[DEAD_ENDS])]
        if not is_known:
            return Explanation(moves, used[FURTHEST], progress == DONE, dead_ends)
        turns, *figures = (
            low if low == high else None for low, high in zip(search.lowest, search.highest, strict=True)
        )
        movers = [seats.bit_length() - 1 if seats.bit_count() == 1 else None for seats in search.movers]
        is_over = False if used[BEST] != FINISHED else None if used[GOES_ON] else True
        return Explanation(
            moves, used[FURTHEST], True, (), is_over, None if used[TURNS_VARY] else turns, figures, movers
        )

    def _search(self, backend: Backend, survey: int, patterns: Sequence[Pattern], room: int) -> _Search:
        kinds, width = self._program.move_kinds, 1 + len(self._figures)
        depth = min(room, (2 + len(patterns)) * self._program.longest_turn + 2_000, 20 * len(patterns) + 5_000)
        depth = max(depth, len(patterns) + 2)
        free = [one.free.get(at, ()) for at in range(len(kinds)) for one in patterns]
        return _Search(
            arena=backend.arena(depth),
            entry=ints(depth),
            turns=ints(depth),
            first=ints(depth),
            cursor=ints(depth),
            last=ints(depth),
            taken=ints(depth),
            listed=ints(2 * len(backend.move_buffer()) + min(8 * room, 1 << 21)),
            moves=backend.move_buffer(),
            seen=ints(room),
            used=array("q", [0, 0, -1, 0, 0, 0, 0, 0, 0]),
            best=ints(depth),
            dead_ends=backend.arena(MOST_DEAD_ENDS),
            starts=array("q", accumulate((len(one.moves) for one in patterns), initial=0)),
            allowed=array("q", (move for one in patterns for move in one.moves)),
            fits=array("q", (at in one.kinds for at in range(len(kinds)) for one in patterns)),
            free_starts=array("q", accumulate((2 * len(own) for own in free), initial=0)),
            free=array("q", (number for own in free for pair in own for number in pair)),
            bases=array("q", (kind.base for kind in kinds)),
            seats=array("q", (one.seat for one in patterns)),
            movers=ints(len(patterns)),
            traces=traces_of(backend),
            survey=survey,
            values=ints(width),
            lowest=array("q", [1 << 62]) * width,
            highest=array("q", [-1 << 62]) * width,
        )

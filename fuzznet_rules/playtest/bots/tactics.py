"""Looks one turn ahead for each side, so that a search neither misses a win at once nor allows one.

Sampling can't promise that: with a hundred moves on offer, it tries each about twice. A *line* is the choices that one
seat makes in a row within a turn. Every line of one choice is tried, and longer ones while there is room. Nothing is
taken for sure beyond a move of chance, and a fault is left for the search or the game to meet.
"""

from typing import NamedTuple

from fuzznet_rules.backends.playout import onward
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints
from fuzznet_rules.playtest.bots.appraisal import LOSERS, Appraisal, sure_fates

LONGEST_LINE = 4
USUAL_ROOM, ROOM_IN_DANGER = 25, 300
"""For each simulation of the search: how many moves a look may make before it stops going into longer lines."""
_DONE = -2


class Lines(NamedTuple):
    """A walk through the lines from a position. Slot `n` of `arena` is the position after `n` choices."""

    arena: Arena
    waiting: Ints
    """A stack of the moves that are still to be tried."""
    tops: Ints
    """By the number of choices, from 1: where the moves for that choice end in `waiting`."""
    length: Ints
    """Holds the number of choices in the latest line."""
    offered: Ints
    """The moves on offer after the latest line."""


class Tactics(NamedTuple):
    own: Lines
    replies: Lines
    room: Ints


def tactics_room(backend: Backend, *, wanted: bool) -> Tactics:
    def lines() -> Lines:
        longest = LONGEST_LINE if wanted else 0
        offered = backend.move_buffer() if wanted else ints(0)
        waiting = ints(longest * backend.layout.most_moves)
        return Lines(backend.arena(1 + longest), waiting, ints(1 + longest), ints(1), offered)

    return Tactics(lines(), lines(), ints(1))


def _go_deeper(lines: Lines, moves: Ints, first: int, last: int) -> None:
    length = lines.length[0]
    for at in range(last - first):
        lines.waiting[lines.tops[length] + at] = moves[first + at]
    lines.tops[length + 1], lines.length[0] = lines.tops[length] + last - first, length + 1


def _begin(backend: Backend, lines: Lines, arena: Arena, slot: int, moves: Ints, first: int, last: int) -> None:
    """Starts a walk through the lines that open with one of `moves[first:last]`."""
    backend.copy(lines.arena, 0, arena, slot)
    lines.length[0] = 0
    _go_deeper(lines, moves, first, last)


def _next_line(backend: Backend, lines: Lines, room: Ints) -> int:
    """Plays the next line. Returns how many moves are on offer after it, 0 if it ends the game, `FAULT` or `_DONE`."""
    seat = backend.actor(lines.arena, 0)
    while lines.length[0] > 0:
        length = lines.length[0]
        if lines.tops[length] == lines.tops[length - 1]:
            lines.length[0] = length - 1
            continue
        lines.tops[length] -= 1
        room[0] -= 1
        backend.copy(lines.arena, length, lines.arena, length - 1)
        count = backend.play(lines.arena, length, lines.waiting[lines.tops[length]], lines.offered)
        if count > 0 and length < LONGEST_LINE and room[0] > 0 and backend.actor(lines.arena, length) == seat:
            _go_deeper(lines, lines.offered, 0, count)
        else:
            count = onward(backend, lines.arena, length, lines.offered, count)
            backend.clear_fault()
            return count
    return _DONE


def keep_winning(
    backend: Backend, tactics: Tactics, appraisal: Appraisal, arena: Arena, moves: Ints, count: int, room: int
) -> int:
    """If some of the moves of slot 0 open a line that wins, leaves those with the shortest at the front of `moves`.
    Returns how many they are, which may be 0."""
    seat, own, kept, shortest = backend.actor(arena, 0), tactics.own, 0, LONGEST_LINE
    tactics.room[0] = room
    for at in range(count):
        _begin(backend, own, arena, 0, moves, at, at + 1)
        offered, needed = _next_line(backend, own, tactics.room), LONGEST_LINE + 1
        while offered != _DONE:
            if offered == 0 and sure_fates(backend, appraisal, own.arena, own.length[0]) >> seat & 1 != 0:
                needed = min(needed, own.length[0])
            offered = _next_line(backend, own, tactics.room)
        if needed < shortest:
            kept, shortest = 0, needed
        if needed == shortest:
            moves[kept] = moves[at]
            kept += 1
    return kept


def _is_beaten(backend: Backend, tactics: Tactics, appraisal: Appraisal, seat: int, count: int) -> bool:
    """Whether the seat has lost after its latest line, or whoever chooses next has a line that beats it."""
    own, replies, lost = tactics.own, tactics.replies, 1 << LOSERS + seat
    if count <= 0:
        return count != FAULT and sure_fates(backend, appraisal, own.arena, own.length[0]) & lost != 0
    rival = backend.actor(own.arena, own.length[0])
    if rival == 0 or appraisal.sides[rival - 1] == appraisal.sides[seat - 1]:
        return False
    _begin(backend, replies, own.arena, own.length[0], own.offered, 0, count)
    offered, beaten = _next_line(backend, replies, tactics.room), lost | 1 << rival
    while offered != _DONE:
        if offered == 0 and sure_fates(backend, appraisal, replies.arena, replies.length[0]) & beaten == beaten:
            return True
        offered = _next_line(backend, replies, tactics.room)
    return False


def _loses(backend: Backend, tactics: Tactics, appraisal: Appraisal, arena: Arena, moves: Ints, at: int) -> bool:
    """Whether the seat is beaten after every line that opens with `moves[at]`."""
    _begin(backend, tactics.own, arena, 0, moves, at, at + 1)
    offered = _next_line(backend, tactics.own, tactics.room)
    while offered != _DONE and _is_beaten(backend, tactics, appraisal, backend.actor(arena, 0), offered):
        offered = _next_line(backend, tactics.own, tactics.room)
    return offered == _DONE


def keep_safer(
    backend: Backend,
    tactics: Tactics,
    appraisal: Appraisal,
    arena: Arena,
    moves: Ints,
    count: int,
    move: int,
    simulations: int,
    stop: Ints,
) -> int:
    """If `move` loses by the end of the next seat's line, leaves those that don't at the front of `moves`. Returns how
    many they are, or 0 if there is nothing to gain. Only then are all moves tried against all replies."""
    chosen, kept = 0, 0
    while moves[chosen] != move:
        chosen += 1
    tactics.room[0] = simulations * USUAL_ROOM
    if not (appraisal.has_rivals and _loses(backend, tactics, appraisal, arena, moves, chosen)):
        return 0
    tactics.room[0] = simulations * ROOM_IN_DANGER
    for at in range(count):
        if at != chosen and stop[0] == 0 and not _loses(backend, tactics, appraisal, arena, moves, at):
            moves[kept] = moves[at]
            kept += 1
    return kept

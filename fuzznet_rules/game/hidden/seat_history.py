"""Takes down what one seat has seen of a game. It is all that a bot which searches is given of a game with secrets."""

from array import array
from itertools import pairwise
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Arena, Backend, Ints, ints, mix
from fuzznet_rules.ir.program import PAUSE
from fuzznet_rules.ir.secrets import Veil, seen_cells
from fuzznet_rules.ir.statements import Choose
from fuzznet_rules.language.builtins import DRAW_MOVE

MOST_VALUES = 1 << 20
"""The most values in all the views of one history. A longer game is judged by its last view alone."""
MOST_MOVES = 2_000
SEAT, LENGTH = range(2)
"""Places in `SeatHistory.about`. The length is `UNKNOWN` if the game didn't start at set-up, or is too long."""
UNKNOWN = -1
HIDDEN = -1
"""Stands for a move of which nothing was seen. A move seen by name alone is this, less 1 more than its name."""
_ALL, _ARGUMENTS = int(Veil.ALL), int(Veil.ARGUMENTS)


class SeatHistory(NamedTuple):
    about: Ints
    moves: Ints
    actors: Ints
    """Who moves at each choice. `views` are by choice too."""
    views: Ints
    rests: Ints
    """A hash of the view at the rest that each choice follows, or 0. Set-up may come to one before any choice."""
    now: Arena
    """The position, with 0 for all that the seat doesn't know."""
    width: int
    surveys: Ints
    """The survey of each seat's view, from seat 1. The views are equally long."""
    is_known: Ints
    """Whether a seat knows a cell: for each seat from 1, by cell."""
    names: Ints
    """The number of each kind of move's name. Draws from different piles count as different names."""
    is_blind: Ints
    """By kind of move: whether the seat that is offered it may not know where in the rules the game is paused."""
    veil: int
    rests_matter: bool
    """Whether the view at a rest can differ from that at the next choice."""
    values: Ints
    replies: Ints
    """Like `values`, room to work in."""


def blank_history(backend: Backend, *, wanted: bool) -> SeatHistory:
    """An empty history. Unless it is wanted, nothing is compiled."""
    program, flow, stride = backend.program, backend.layout.flow, backend.layout.stride
    secrets, seats = program.secrets, range(1, program.players + 1) if wanted else ()
    views = [program.seen_values(seat) for seat in seats]
    width = max(map(len, views), default=1)
    room = min(MOST_VALUES // width, MOST_MOVES) * wanted
    is_known = ints(stride * (1 + len(seats)))
    open_locals = [cell for var, cell in flow.cells.items() if secrets and var not in secrets.locals]
    for seat in seats:
        for cell in (PAUSE, *open_locals, *(one.base + index for one, index in seen_cells(program.arrays, seat))):
            is_known[seat * stride + cell] = 1
    names = [
        (
            kind.name,
            kind.slots[0].domain.sort
            if kind.name == DRAW_MOVE and kind in program.chance_kinds and kind.slots
            else None,
        )
        for kind in program.move_kinds
    ]
    assert all(len(one) == len(other) for one, other in pairwise(views))
    return SeatHistory(
        about=ints(2),
        moves=ints(room),
        actors=ints(room + 1),
        views=ints((room + 1) * width),
        rests=ints(room + 1),
        now=backend.arena(1),
        width=width,
        surveys=array("q", [0, *map(backend.add_survey, views)]),
        is_known=is_known,
        names=array("q", map(names.index, names)),
        is_blind=array("q", map(program.is_blind, program.move_kinds)),
        veil=secrets.veil.base if secrets else 0,
        rests_matter=not isinstance(next(iter(program.turn), None), Choose),
        values=ints(width),
        replies=backend.move_buffer(),
    )


def view_hash(backend: Backend, history: SeatHistory, seat: int, arena: Arena, slot: int) -> int:
    backend.survey(history.surveys[seat], arena, slot, history.values)
    found = 1
    for at in range(history.width):
        if history.values[at] != 0:
            found = mix(found + at, history.values[at]) >> 1
    return found


def as_seen(backend: Backend, history: SeatHistory, seat: int, move: int, arena: Arena, slot: int) -> int:
    """What the seat saw of a move that has just been made."""
    veil = backend.cell(arena, slot, history.veil + seat - 1)
    return HIDDEN if veil == _ALL else HIDDEN - 1 - history.names[backend.kind(move)] if veil == _ARGUMENTS else move


def _note_choice(backend: Backend, history: SeatHistory, step: int, count: int) -> None:
    """Goes on to the next choice in `now`, where `count` moves are on offer."""
    seat, now = history.about[SEAT], history.now
    history.rests[step] = 0
    if count == 0:
        history.rests[step] = view_hash(backend, history, seat, now, 0) if history.rests_matter else 1
        backend.resume(now, 0, history.replies)
    history.actors[step] = backend.actor(now, 0)
    backend.survey(history.surveys[seat], now, 0, history.values)
    for at in range(history.width):
        history.views[step * history.width + at] = history.values[at]


def witness(backend: Backend, history: SeatHistory, arena: Arena, trail: Ints, length: int, shift: int) -> None:
    """Notes the history of the seat to move in slot 0. `trail` has the moves from set-up, shifted left by `shift`."""
    seat, now = backend.actor(arena, 0), history.now
    history.about[SEAT], history.about[LENGTH] = seat, length if length <= len(history.moves) else UNKNOWN
    if history.about[LENGTH] != UNKNOWN:
        _note_choice(backend, history, 0, backend.start(now, 0, history.replies))
        for step in range(length):
            count = backend.play(now, 0, trail[step] >> shift, history.replies)
            history.moves[step] = as_seen(backend, history, seat, trail[step] >> shift, now, 0)
            _note_choice(backend, history, step + 1, count)
    backend.copy(now, 0, arena, 0)
    backend.tidy(now, 0)
    for cell in range(len(now)):
        now[cell] = now[cell] * history.is_known[seat * len(now) + cell]

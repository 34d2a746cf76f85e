"""The cells that a network reads for each seat. They are listed from that seat round the table, so that what is learnt
in one seat serves in all."""

from array import array
from collections.abc import Container, Iterator
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Ints
from fuzznet_rules.ir.domains import NUMBER, PLAYER
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.secrets import sees

AMOUNT, NAME, SEAT = range(3)
"""How a cell is read: as a number, as one of several things, or as a seat counted from the reader's own."""
BANDS = 16
MOST_NAMES = 64
MOST_SENSES = 6000
_LARGEST = 10**7
"""A cell that can hold more is a fingerprint, which says nothing."""
_LEVELS = 3
"""How far down the order of a pile is read."""


class Senses(NamedTuple):
    players: int
    cells: Ints
    """By seat from 0 and then by sense: the cell that is read."""
    forms: Ints
    origins: Ints
    """The value that counts for nothing, which is the one that the cell starts with."""
    sizes: Ints
    """For an amount, how many bands lie above its origin. Otherwise, how many things are told apart."""
    rows: Ints
    """Where each sense's rows of weights start, and then where the last ends. Row 0 is for what is always so."""


class Sense(NamedTuple):
    """A cell as seat 1 reads it."""

    array: Array
    at: int


def band(amount: int) -> int:
    """Small amounts are told apart exactly, and larger ones roughly. It is below `BANDS`."""
    if amount <= 9:
        return amount
    if amount <= 17:
        return 10 + (amount - 10) // 3
    return 13 if amount <= 27 else 14 if amount <= 60 else 15


def level_of(senses: Senses, at: int, seat: int, value: int) -> int:
    """What the seat makes of this value in the sense's cell. It is 0 for the origin."""
    if senses.forms[at] == AMOUNT:
        return value - senses.origins[at]
    if senses.forms[at] == NAME:
        return (value - senses.origins[at]) % senses.sizes[at]
    return 0 if value == 0 else (value - seat) % senses.players + 1


def is_by_seat(one: Array, players: int) -> bool:
    return bool(one.axes) and one.axes[0].sort is PLAYER and list(one.axes[0].values) == list(range(1, players + 1))


def _turned(sense: Sense, seat: int, players: int) -> int:
    """The index that is to this seat what the sense's is to seat 1."""
    one = sense.array
    return (sense.at + (seat - 1) * one.size // players) % one.size if is_by_seat(one, players) else sense.at


def _readable(program: Program, names: Container[str], *, sees_all: bool) -> Iterator[Sense]:
    orders, seats = {pile.order: pile.depth for pile in program.piles}, range(1, program.players + 1)
    for one in sorted(program.arrays, key=lambda one: (one.size, one.name)):
        if one.is_in_play and one.name in names and one.domain.low < one.domain.high <= _LARGEST:
            for sense in (Sense(one, at) for at in range(one.size) if at % orders.get(one, 1) < _LEVELS):
                if sees_all or all(sees(one, seat, _turned(sense, seat, program.players)) for seat in seats):
                    yield sense


def senses_of(program: Program, names: Container[str], *, sees_all: bool) -> tuple[Senses, list[Sense]]:
    """The senses of a player, which read only what their seat sees; or those of a judge who `sees_all`. They are of
    the arrays with these names."""
    read, players = list(_readable(program, names, sees_all=sees_all))[:MOST_SENSES], program.players
    cells = (one.array.base + _turned(one, seat, players) for seat in range(1, players + 1) for one in read)
    senses = Senses(players, array("q", cells), array("q"), array("q"), array("q"), array("q", [1]))
    for one, at in read:
        domain, origin = one.domain, one.initial[at]
        if domain.sort is NUMBER:
            form, size = AMOUNT, band(domain.high - origin)
        else:
            form, size = (SEAT, players + 1) if domain.sort is PLAYER else (NAME, domain.high - domain.low + 1)
        senses.forms.append(form)
        senses.origins.append(origin)
        senses.sizes.append(size := min(size, MOST_NAMES))
        senses.rows.append(senses.rows[-1] + size + (1 + band(origin - domain.low) if form == AMOUNT else 0))
    return senses, read

"""A network with one hidden layer, which reads a position through `Senses`.

Each seat keeps the sums of its hidden layer, and only the cells that have changed since it last looked are added in.
The changes go on a tape. A row's gradient is then each of its changes times the errors of all later looks, so learning
costs no more than looking does, however large the position.
"""

import math
from typing import NamedTuple

from fuzznet_rules.backends.protocol import ROW, Arena, Backend, Floats, Ints, add_row, dot, floats, ints
from fuzznet_rules.playtest.learning.senses import AMOUNT, Senses, band, level_of
from fuzznet_rules.playtest.learning.traits import MOST_TRAITS

_UNSEEN = -(1 << 62)
_PER_UNIT, _MOST_UNITS = 0.2, 40
_LEAK = 0.1
_MEMORY = 0.99


class Network(NamedTuple):
    senses: Senses
    weights: Floats
    """The rows of the senses, then those of the traits that can be a context, and then those of the outputs."""
    outputs: int
    """The row of the first output."""
    contexts: Ints
    """By seat: the length of the context of its last look, and then that context."""
    seen: Ints
    levels: Ints
    """By seat and sense, like `seen`: what the seat made of the value that it last saw."""
    sums: Floats
    hidden: Floats
    """One row, whose last number is always 1."""
    taped_rows: Ints
    taped_amounts: Floats
    taped: Ints
    """How long the tape is, and how much of it has been added in."""


class Gradient(NamedTuple):
    """The way that a network's weights should move. `sizes` has each row's usual mean square."""

    slopes: Floats
    sizes: Floats
    is_touched: Ints
    later: Floats
    """By seat: the errors of the hidden layer's sums, added up over the looks that have been gone back through."""


def most_taped(senses: Senses) -> int:
    """The most that one look can put on the tape."""
    return 3 * len(senses.forms) + 2 * MOST_TRAITS


def network_of(senses: Senses, traits: int, outputs: int, more_tape: int = 0) -> Network:
    """A network whose weights are all 0."""
    cells, tape = len(senses.cells), most_taped(senses) + more_tape
    return Network(
        senses=senses,
        weights=floats((senses.rows[-1] + traits + outputs) * ROW),
        outputs=senses.rows[-1] + traits,
        contexts=ints(senses.players * (1 + MOST_TRAITS)),
        seen=ints(cells),
        levels=ints(cells),
        sums=floats(senses.players * ROW),
        hidden=floats(ROW),
        taped_rows=ints(tape),
        taped_amounts=floats(tape),
        taped=ints(2),
    )


def gradient_of(network: Network) -> Gradient:
    rows = len(network.weights) // ROW
    return Gradient(floats(rows * ROW), floats(rows), ints(rows), floats(len(network.sums)))


def output(network: Network, row: int) -> float:
    return dot(network.weights, (network.outputs + row) * ROW, network.hidden, 0)


def look_away(network: Network, seat: int) -> None:
    """Makes the seat's next look start from nothing, and clears the tape."""
    count = len(network.senses.forms)
    network.contexts[(seat - 1) * (1 + MOST_TRAITS)], network.taped[0], network.taped[1] = 0, 0, 0
    for at in range((seat - 1) * count, seat * count):
        network.seen[at], network.levels[at] = _UNSEEN, 0
    for at in range(ROW):
        network.sums[(seat - 1) * ROW + at] = network.weights[at]


def _tape(network: Network, row: int, amount: float) -> None:
    at = network.taped[0]
    network.taped_rows[at], network.taped_amounts[at], network.taped[0] = row, amount, at + 1


def _row_of(senses: Senses, at: int, level: int) -> int:
    if senses.forms[at] != AMOUNT:
        return senses.rows[at] + level
    return senses.rows[at] + (band(level) if level > 0 else senses.sizes[at] + band(-level))


def _tape_change(network: Network, at: int, old: int, new: int) -> None:
    senses = network.senses
    if old != 0:
        _tape(network, _row_of(senses, at, old), -1.0)
    if new != 0:
        _tape(network, _row_of(senses, at, new), 1.0)
    if senses.forms[at] == AMOUNT:
        change = max(-_MOST_UNITS, min(new, _MOST_UNITS)) - max(-_MOST_UNITS, min(old, _MOST_UNITS))
        _tape(network, senses.rows[at], _PER_UNIT * change)


def look(backend: Backend, network: Network, arena: Arena, seat: int) -> None:
    """Brings the seat's `levels` up to the position in slot 0. `think` must follow."""
    senses, start = network.senses, (seat - 1) * len(network.senses.forms)
    for at in range(len(senses.forms)):
        value = backend.cell(arena, 0, senses.cells[start + at])
        if value != network.seen[start + at]:
            level = level_of(senses, at, seat, value)
            if level != network.levels[start + at]:
                _tape_change(network, at, network.levels[start + at], level)
            network.seen[start + at], network.levels[start + at] = value, level


def think(network: Network, seat: int, context: Ints, length: int) -> None:
    """Fills `hidden` from what the seat has just looked at, with these traits in place of its last context."""
    own, kept, first = (seat - 1) * ROW, (seat - 1) * (1 + MOST_TRAITS), network.senses.rows[len(network.senses.forms)]
    for at in range(max(length, network.contexts[kept])):
        old = network.contexts[kept + 1 + at] if at < network.contexts[kept] else -1
        new = context[at] if at < length else -1
        if old != new and old >= 0:
            _tape(network, first + old, -1.0)
        if old != new and new >= 0:
            _tape(network, first + new, 1.0)
        network.contexts[kept + 1 + at] = new
    for at in range(network.taped[1], network.taped[0]):
        add_row(network.sums, own, network.weights, network.taped_rows[at] * ROW, network.taped_amounts[at])
    network.contexts[kept], network.taped[1] = length, network.taped[0]
    for at in range(ROW - 1):
        network.hidden[at] = max(network.sums[own + at], _LEAK * network.sums[own + at])
    network.hidden[ROW - 1] = 1.0


def blame_output(
    network: Network, gradient: Gradient, row: int, error: float, hidden: Floats, start: int, errors: Floats
) -> None:
    """Notes that an output should have been higher by `error`, where the hidden layer was as from `start`."""
    row += network.outputs
    add_row(gradient.slopes, row * ROW, hidden, start, error)
    add_row(errors, 0, network.weights, row * ROW, error)
    gradient.is_touched[row] = 1


def blame_look(
    network: Network, gradient: Gradient, seat: int, hidden: Floats, start: int, errors: Floats, first: int, end: int
) -> None:
    """Passes the hidden layer's `errors` back to the changes from `first` to `end` on the tape, and clears them. A
    seat's looks must be gone through from its last to its first."""
    own = (seat - 1) * ROW
    for at in range(ROW - 1):
        gradient.later[own + at] += errors[at] * (1.0 if hidden[start + at] > 0.0 else _LEAK)
    add_row(errors, 0, errors, 0, -1.0)
    for at in range(first, end):
        add_row(gradient.slopes, network.taped_rows[at] * ROW, gradient.later, own, network.taped_amounts[at])
        gradient.is_touched[network.taped_rows[at]] = 1


def finish_blame(gradient: Gradient) -> None:
    """Follows the last `blame_look` of a game."""
    for at in range(len(gradient.later)):
        gradient.slopes[at % ROW] += gradient.later[at]
        gradient.later[at] = 0.0
    gradient.is_touched[0] = 1


def improve(network: Network, gradient: Gradient, rate: float, floor: float) -> None:
    """Moves each row by about `rate`, as RMSProp does, and clears the gradient. A row whose slopes are usually far
    below `floor` has seldom mattered, and moves less."""
    slopes = gradient.slopes
    for row in range(len(gradient.sizes)):
        if gradient.is_touched[row] != 0:
            square, usual = dot(slopes, row * ROW, slopes, row * ROW) / ROW, gradient.sizes[row]
            gradient.sizes[row] = _MEMORY * usual + (1.0 - _MEMORY) * square if usual > 0.0 else square
            add_row(network.weights, row * ROW, slopes, row * ROW, rate / (math.sqrt(gradient.sizes[row]) + floor))
            add_row(slopes, row * ROW, slopes, row * ROW, -1.0)
            gradient.is_touched[row] = 0

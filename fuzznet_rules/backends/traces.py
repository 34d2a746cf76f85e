"""Clears what a position holds only about the way there, so that kernels see equal positions as equal."""

from array import array
from collections.abc import Collection
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Arena, Backend, Ints
from fuzznet_rules.ir.expressions import Array


class Traces(NamedTuple):
    cells: Ints
    stride: int


def traces_of(backend: Backend, unread: Collection[Array] = ()) -> Traces:
    """The cells of the traces, which play never reads, and of any `unread` arrays. Who moved last is kept, since it
    tells set-up from a turn."""
    program = backend.program
    arrays = (one for one in program.arrays if one in unread or (one.role == "trace" and one is not program.mover))
    cells = (cell for one in arrays for cell in range(one.base, one.base + one.size))
    return Traces(array("q", cells), backend.layout.stride)


def clear_traces(backend: Backend, traces: Traces, arena: Arena, slot: int) -> None:
    backend.tidy(arena, slot)
    for at in range(len(traces.cells)):
        arena[slot * traces.stride + traces.cells[at]] = 0

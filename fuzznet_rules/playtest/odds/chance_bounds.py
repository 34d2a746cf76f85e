"""Hems in the chance of reaching the goal from each node of a graph, where play may go round in loops.

The chances are the least solution of "a player's node is worth its best child, and chance's the weighted mean". Whole
numbers that are rounded down and start at 0 stay under it. Once they are at rest, rounding up takes them to numbers
that the equations no longer raise, and any such numbers lie over it. So both bounds are certain.
"""

from array import array
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Backend, Ints, ints
from fuzznet_rules.playtest.odds.position_graph import CHANCE, FOR, MET, STEPS_IN_A_RUN, PositionGraph
from fuzznet_rules.search.enumeration import ROOT

FINEST = 1 << 44
WORK_PER_EDGE, LEAST_WORK = 2_000, 50_000_000
"""How often edges may be read before the bounds are given up, and the least in all on native code."""
DEPTH, STACKED, COUNTED, ORDERED, START, ROUNDING, WORK, LOOPS = range(8)
"""Places in `Bounds.used`."""
FINISHED = 1 << 62


class Bounds(NamedTuple):
    """A low and a high bound on each node's chance, in parts of `whole`."""

    graph: PositionGraph
    whole: int
    low: Ints
    high: Ints
    order: Ints
    """The nodes, each after all that it leads to, but for those that lead back to it. A run of these ends with the
    complement of its last."""
    used: Ints


class _Walk(NamedTuple):
    """The stacks of Tarjan's algorithm. Until they are needed, `low` and `high` hold its two numbers for each node."""

    path: Ints
    cursor: Ints
    stack: Ints


def _enter(bounds: Bounds, walk: _Walk, node: int) -> None:
    used = bounds.used
    used[COUNTED] += 1
    bounds.high[node], bounds.low[node] = used[COUNTED], used[COUNTED]
    walk.path[used[DEPTH]], walk.cursor[used[DEPTH]] = node, bounds.graph.first_edge[node]
    walk.stack[used[STACKED]] = node
    used[DEPTH] += 1
    used[STACKED] += 1


def _close(bounds: Bounds, walk: _Walk, node: int) -> None:
    used, member = bounds.used, -1
    while member != node:
        used[STACKED] -= 1
        member = walk.stack[used[STACKED]]
        bounds.high[member], bounds.order[used[ORDERED]] = FINISHED, ~member if member == node else member
        used[ORDERED] += 1


def _sort(backend: Backend, bounds: Bounds, walk: _Walk) -> bool:
    """Takes the next steps of filling `order`, and returns whether there is more to do."""
    used, graph, reached, earliest = bounds.used, bounds.graph, bounds.high, bounds.low
    if used[COUNTED] == 0:
        _enter(bounds, walk, ROOT)
    for _ in range(10 * STEPS_IN_A_RUN):
        if used[DEPTH] == 0:
            return False
        node, edge = walk.path[used[DEPTH] - 1], walk.cursor[used[DEPTH] - 1]
        if edge < graph.first_edge[node + 1]:
            child = graph.target[edge]
            walk.cursor[used[DEPTH] - 1] += 1
            if child >= ROOT and reached[child] == 0:
                _enter(bounds, walk, child)
            elif child >= ROOT and reached[child] != FINISHED:
                earliest[node], used[LOOPS] = min(earliest[node], reached[child]), 1
        else:
            used[DEPTH] -= 1
            if earliest[node] == reached[node]:
                _close(bounds, walk, node)
            else:
                parent = walk.path[used[DEPTH] - 1]
                earliest[parent] = min(earliest[parent], earliest[node])
    return True


def _raised(bounds: Bounds, values: Ints, node: int, rounding: int) -> bool:
    graph = bounds.graph
    first, last, chooser = graph.first_edge[node], graph.first_edge[node + 1], graph.chooser[node]
    value, weights = 0 if chooser == CHANCE else values[graph.target[first]], 0
    for edge in range(first, last):
        child = values[graph.target[edge]]
        if chooser == CHANCE:
            value, weights = value + child * graph.weight[edge], weights + graph.weight[edge]
        else:
            value = max(value, child) if chooser == FOR else min(value, child)
    if chooser == CHANCE:
        value = (value + rounding * (weights - 1)) // weights
    bounds.used[WORK] += last - first
    if value <= values[node]:
        return False
    values[node] = value
    return True


def _tighten(backend: Backend, bounds: Bounds) -> bool:
    """Goes over one run of `order` until it is at rest, and then the next. Returns whether there is more to do."""
    used, until = bounds.used, bounds.used[WORK] + 100 * STEPS_IN_A_RUN
    while used[START] < used[ORDERED] and used[WORK] < until:
        at, changed, entry = used[START], False, 0
        while entry >= 0:
            entry = bounds.order[at]
            node = entry if entry >= 0 else ~entry
            if used[ROUNDING] == 0:
                changed = _raised(bounds, bounds.low, node, 0) or changed
                bounds.high[node] = bounds.low[node]
            else:
                changed = _raised(bounds, bounds.high, node, 1) or changed
            at += 1
        if not changed:
            used[START] = at if used[ROUNDING] != 0 else used[START]
            used[ROUNDING] = 1 - used[ROUNDING]
    return used[START] < used[ORDERED]


def _heaviest(backend: Backend, graph: PositionGraph) -> int:
    most = 1
    for node in range(ROOT, len(graph.chooser)):
        total = 0
        for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
            total += graph.weight[edge]
        most = max(most, total)
    return most


def sorted_nodes(backend: Backend, graph: PositionGraph) -> Bounds:
    """A `Bounds` with `order` and `used[LOOPS]` filled in, and as yet no bounds."""
    count = len(graph.chooser)
    whole = min(FINEST, (1 << 62) // backend.run(_heaviest, graph))
    bounds = Bounds(graph, whole, ints(count), ints(count), ints(count - ROOT), ints(LOOPS + 1))
    walk = _Walk(ints(count), ints(count), ints(count))
    while backend.run(_sort, bounds, walk):
        pass
    return bounds


def hem_in(backend: Backend, bounds: Bounds) -> bool:
    """Tightens the bounds, and returns whether they came to rest. If not, only `low` holds."""
    for values in (bounds.low, bounds.high):
        values[:] = array("q", [0]) * len(values)
        values[MET] = bounds.whole
    most = WORK_PER_EDGE * len(bounds.graph.target) + LEAST_WORK * backend.native
    while backend.run(_tighten, bounds):
        if bounds.used[WORK] > most:
            return False
    return True

"""Goes through a whole game, if it is small, keeping its rests for claims to be read at."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Backend, Ints, ints, mix
from fuzznet_rules.backends.traces import Traces
from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.search.enumeration import (
    EDGES,
    FAULTED,
    FULL,
    LAST_MOVE,
    NEW,
    NODES,
    OPENED,
    RESTING,
    RESUME,
    ROOT,
    WHOLE,
    Graph,
    blank_graph,
    explore,
    game_to,
    grow,
    plant,
)

_NODES_A_POSITION, _MOVES_A_POSITION = 12, 200
"""The most nodes, and moves, for each position. A rest is kept once for each way there that a claim can tell apart."""
_MOST_CELLS = 20_000_000
_FIRST_ROOM, _BATCH = 256, 2_000
_COUNTED, _POSITIONS = range(2)
"""Places in `_Census.counts`."""


class _Census(NamedTuple):
    cells: Ints
    """The cells that tell positions apart."""
    seen: Ints
    """A hash table of what those cells have held."""
    counts: Ints


def _count_new_nodes(backend: Backend, graph: Graph, census: _Census) -> int:
    seen, counts = census.seen, census.counts
    for node in range(counts[_COUNTED], graph.used[NODES]):
        if graph.actor[node] != RESTING and 2 * counts[_POSITIONS] < len(seen):
            key = 0
            for at in range(len(census.cells)):
                key = mix(key, backend.cell(graph.arena, node, census.cells[at]))
            at = key % len(seen)
            while seen[at] != 0 and seen[at] != key | 1:
                at = (at + 1) % len(seen)
            counts[_POSITIONS] += int(seen[at] == 0)
            seen[at] = key | 1
    counts[_COUNTED] = graph.used[NODES]
    return counts[_POSITIONS]


def _start(backend: Backend, graph: Graph) -> None:
    backend.start(graph.arena, NEW, graph.replies)


def _first_rests(backend: Backend, graph: Graph, survey: int, values: Ints, found: Ints) -> int:
    """Notes the first rest with each formula of the survey. Returns the first at which one faults, or 0."""
    for node in range(ROOT, graph.used[NODES]):
        count = backend.survey(survey, graph.arena, node, values) if graph.actor[node] < 0 else 0
        if count == FAULT:
            return node
        for at in range(count):
            found[at] = node if found[at] == 0 and values[at] != 0 else found[at]
    return 0


class WholeGame:
    """The graph of a whole game, from set-up or from the rest `start`. `limit` and `positions` count as the Python API
    does, which is without rests, notes or the last turn. It stops short at the limit, and at `fault`, which is a
    shortest game that faults."""

    def __init__(self, backend: Backend, limit: int, start: Sequence[int] | None = None) -> None:
        self._backend, size, arrays = backend, backend.layout.flow.size, backend.program.arrays
        self.graph = graph = blank_graph(backend, _FIRST_ROOM, Traces(ints(0), 0), keeps_rests=True)
        history = {cell for one in arrays if not one.is_in_play for cell in range(one.base, one.base + one.size)}
        in_play = array("q", (cell for cell in range(size) if cell not in history))
        most_nodes = min(_NODES_A_POSITION * limit, _MOST_CELLS // size)
        census = _Census(in_play, ints(2 * min(limit, most_nodes) + 3), array("q", [ROOT, 0]))
        backend.write(graph.arena, NEW, start) if start else backend.run(_start, graph)
        graph.used[LAST_MOVE] = RESUME
        if not backend.faulted():
            backend.run(plant, graph)
        while True:
            outcome = backend.run(explore, graph, _BATCH)
            self.positions = backend.run(_count_new_nodes, graph, census)
            is_within = self.positions <= limit and graph.used[NODES] - ROOT <= most_nodes
            if not is_within or graph.used[EDGES] > _MOVES_A_POSITION * limit or outcome in (WHOLE, FAULTED):
                break
            if outcome == FULL:
                grow(backend, graph, 1 << 62)
        self.is_whole = is_within and outcome == WHOLE
        self.fault: Moves | None = None
        if backend.take_fault():
            last = graph.used[LAST_MOVE]
            self.fault = game_to(graph, graph.used[OPENED]) + (() if last == RESUME else (last,))

    def shortest_games(self, formulas: Sequence[Expr]) -> dict[Expr, Moves]:
        """A shortest game to each formula that holds at a rest that was reached. One that faults there sets `fault`."""
        backend, found = self._backend, ints(len(formulas))
        if faulty := backend.run(_first_rests, self.graph, backend.add_survey(formulas), ints(len(formulas)), found):
            backend.clear_fault()
            self.fault = game_to(self.graph, faulty)
        return {one: game_to(self.graph, node) for one, node in zip(formulas, found, strict=True) if node}

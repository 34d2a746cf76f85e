"""The exact chance that a goal holds when a turn ends, if the player whose turn it is tries for it and all others try
to prevent it. A kernel maps the turn's positions, which form no cycle, and Python does the sums in fractions."""

from array import array
from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints
from fuzznet_rules.ir.expressions import Expr, Load, nodes
from fuzznet_rules.ir.flow import Branch, Flow, Jump, Pause
from fuzznet_rules.ir.program import AT_REST, PAUSE
from fuzznet_rules.ir.statements import Store, walk

MOST_BYTES = 1 << 30
FIRST_ROOM = 1 << 12
STEPS_IN_A_RUN = 100_000
MISSED, MET, ROOT = range(3)
"""Nodes 0 and 1 stand for every position in which the goal is settled."""
NEW, OPENED, CLOSED = range(3)
NODES, EDGES, STACKED, ORDERED = range(4)
"""Places in `TurnGraph.used`."""
FULL, BUSY, DONE = range(3)


class TooManyPositions(Exception):
    """The turn is too large to work out exactly."""


class TurnGraph(NamedTuple):
    """Buffers from `arena` to `order` are by node, and a node's edges lie side by side in `target` and `weight`."""

    arena: Arena
    stage: Ints
    seat: Ints
    first_edge: Ints
    edges: Ints
    order: Ints
    """Nodes, each after all that it leads to."""
    buckets: Ints
    """A hash table of nodes."""
    target: Ints
    weight: Ints
    stack: Ints
    used: Ints
    moves: Ints
    replies: Ints
    unsettled: Ints
    """By pause: whether the rest of the turn can still change the goal."""
    goal: int
    mover: int
    """The cell that is 0 until set-up is over."""


def _place(backend: Backend, graph: TurnGraph, slot: int) -> int:
    """Where the hash table holds the slot's position, or would hold it."""
    at = backend.hash(graph.arena, slot) % len(graph.buckets)
    while graph.buckets[at] and not backend.same(graph.arena, graph.buckets[at], graph.arena, slot):
        at = (at + 1) % len(graph.buckets)
    return at


def _node(backend: Backend, graph: TurnGraph) -> int:
    """The node for the position in the first free slot, which is kept if it is new."""
    slot = graph.used[NODES]
    in_set_up = backend.cell(graph.arena, slot, graph.mover) == 0
    if in_set_up and backend.cell(graph.arena, slot, PAUSE) == AT_REST:
        if backend.resume(graph.arena, slot, graph.replies) == FAULT:
            return MISSED
        in_set_up = False
    if not in_set_up and not graph.unsettled[backend.cell(graph.arena, slot, PAUSE)]:
        return MET if backend.probe(graph.goal, graph.arena, slot) else MISSED
    backend.tidy(graph.arena, slot)
    at = _place(backend, graph, slot)
    if not graph.buckets[at]:
        graph.buckets[at], graph.used[NODES] = slot, slot + 1
    return graph.buckets[at]


def _open(backend: Backend, graph: TurnGraph, node: int, count: int) -> None:
    arena, used = graph.arena, graph.used
    graph.stage[node], graph.seat[node] = OPENED, backend.actor(arena, node)
    graph.first_edge[node], graph.edges[node] = used[EDGES], count
    for at in range(count):
        backend.copy(arena, used[NODES], arena, node)
        if backend.play(arena, used[NODES], graph.moves[at], graph.replies) == FAULT:
            return
        child = _node(backend, graph)
        graph.target[used[EDGES]] = child
        graph.weight[used[EDGES]] = 1 if graph.seat[node] else backend.weight(arena, node, graph.moves[at])
        used[EDGES] += 1
        if child >= ROOT and graph.stage[child] == NEW:
            graph.stack[used[STACKED]] = child
            used[STACKED] += 1


def _explore(backend: Backend, graph: TurnGraph) -> int:
    used = graph.used
    for _ in range(STEPS_IN_A_RUN):
        if used[STACKED] == 0 or backend.faulted():
            return DONE
        node = graph.stack[used[STACKED] - 1]
        if graph.stage[node] == NEW:
            count = backend.moves(graph.arena, node, graph.moves)
            if used[NODES] + count >= len(graph.stage) or used[EDGES] + count >= len(graph.target):
                return FULL
            _open(backend, graph, node, count)
            continue
        if graph.stage[node] == OPENED:
            graph.stage[node], graph.order[used[ORDERED]] = CLOSED, node
            used[ORDERED] += 1
        used[STACKED] -= 1
    return BUSY


def _unsettled(flow: Flow, goal: Expr) -> Ints:
    read = {node.array for node in nodes(goal) if isinstance(node, Load)}
    matters = [
        any(isinstance(inner, Store) and inner.array in read for inner in walk(tuple(block.statements)))
        for block in flow.blocks
    ]
    changed = True
    while changed:
        changed = False
        for at, block in enumerate(flow.blocks):
            match leaving := block.exit:
                case Jump():
                    onward = [leaving.target]
                case Branch():
                    onward = [leaving.then, leaving.otherwise]
                case Pause():
                    onward = [*leaving.targets, *([] if leaving.otherwise is None else [leaving.otherwise])]
                case _:
                    onward = []
            if not matters[at] and any(matters[target] for target in onward):
                matters[at] = changed = True
    return array("q", [0, *(any(matters[target] for target in pause.targets) for pause in flow.pauses)])


def _reindex(backend: Backend, graph: TurnGraph) -> None:
    for node in range(ROOT, graph.used[NODES]):
        graph.buckets[_place(backend, graph, node)] = node


def _grow(backend: Backend, graph: TurnGraph) -> None:
    """Doubles the room for nodes or for edges, whichever is fuller."""
    by_edge = graph.target, graph.weight, graph.stack
    by_node = graph.arena, graph.stage, graph.seat, graph.first_edge, graph.edges, graph.order, graph.buckets
    if sum(len(buffer) * buffer.itemsize for buffer in by_edge + by_node) > MOST_BYTES // 2:
        raise TooManyPositions
    nodes_are_fuller = len(graph.stage) - graph.used[NODES] < len(graph.target) - graph.used[EDGES]
    for buffer in by_node if nodes_are_fuller else by_edge:
        buffer.frombytes(bytes(len(buffer) * buffer.itemsize))
    if nodes_are_fuller:
        graph.buckets[:] = ints(len(graph.buckets))
        backend.run(_reindex, graph)


def _map_turn(backend: Backend, cells: Sequence[int], goal: Expr) -> TurnGraph:
    assert backend.program.mover
    graph = TurnGraph(
        arena=backend.arena(FIRST_ROOM),
        stage=ints(FIRST_ROOM),
        seat=ints(FIRST_ROOM),
        first_edge=ints(FIRST_ROOM),
        edges=ints(FIRST_ROOM),
        order=ints(FIRST_ROOM),
        buckets=ints(2 * FIRST_ROOM),
        target=ints(FIRST_ROOM),
        weight=ints(FIRST_ROOM),
        stack=ints(FIRST_ROOM),
        used=array("q", [ROOT + 1, 0, 1, 0]),
        moves=backend.move_buffer(),
        replies=backend.move_buffer(),
        unsettled=_unsettled(backend.layout.flow, goal),
        goal=backend.add_probes([goal])[0],
        mover=backend.program.mover.base,
    )
    backend.write(graph.arena, ROOT, cells)
    graph.stack[0] = ROOT
    while (progress := backend.run(_explore, graph)) != DONE:
        if progress == FULL:
            _grow(backend, graph)
    backend.raise_fault()
    return graph


def best_chance(backend: Backend, cells: Sequence[int], goal: Expr) -> Fraction:
    """`cells` must be paused at a choice. If that is in set-up, the turn is the first one."""
    graph, mover = _map_turn(backend, cells, goal), cells[backend.program.to_move.base]
    # Few different chances occur, so nodes hold their chance's number, and each different sum is done once.
    chances, numbers = [Fraction(0), Fraction(1)], [MISSED, MET, *[0] * (graph.used[NODES] - ROOT)]
    number_of = {chance: number for number, chance in enumerate(chances)}
    sums: dict[tuple[int, tuple[int, ...], bytes], int] = {}
    for node in graph.order[: graph.used[ORDERED]]:
        edges, seat = slice(graph.first_edge[node], graph.first_edge[node] + graph.edges[node]), graph.seat[node]
        children, weights = tuple(map(numbers.__getitem__, graph.target[edges])), graph.weight[edges]
        key = seat, children, weights.tobytes()
        if key not in sums:
            found = [chances[child] for child in children]
            if seat:
                chance = max(found) if seat == mover else min(found)
            else:
                chance = Fraction(sum(map(mul, found, weights)), sum(weights))
            sums[key] = number_of.setdefault(chance, len(chances))
            if sums[key] == len(chances):
                chances.append(chance)
        numbers[node] = sums[key]
    return chances[numbers[ROOT]]

"""Maps the positions that can follow one, breadth first, in a kernel. Nodes are numbered in the order of how many moves
lead to them, so the first that meets a goal ends a shortest game."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from fuzznet_rules.backends.playout import onward
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints
from fuzznet_rules.backends.traces import Traces, clear_traces
from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir.program import PAUSE

OPEN, NEW, ROOT = range(3)
"""Slots of the arena: the position whose moves are being tried, the one that a move led to, and the first node. As
targets, 0 and 1 stand for the positions that the `endings` settle."""
NODES, EDGES, OPENED, LAST_MOVE, NOTES = range(5)
"""Places in `Graph.used`. `NOTES` has two."""
WHOLE, BUSY, FULL, FAULTED = range(4)
"""How things stand. A graph is `FULL` if it has no room for the next node's moves."""
OVER, RESTING = -1, -2
"""What stands in place of an actor at the end of a game, and at a rest."""
RESUME = -1
"""What stands in place of the move that leads on from a rest."""
NO_PROBE = -1
DEEPEST = 300
"""Moves that may be replayed to recall a position."""


class Graph(NamedTuple):
    """The positions that have been mapped, and the moves between them. Node `n` has the edges from `first_edge[n]` up
    to `first_edge[n + 1]`, in the order of its moves. The buffers from `key` to `way_in`, and `weight`, are empty where
    they aren't wanted."""

    arena: Arena
    """Each node's position, unless there are keys."""
    key: Ints
    """Each node's hash, which then stands for its position. That is recalled by replaying the game from set-up."""
    parent: Ints
    way_in: Ints
    """The move from the parent."""
    actor: Ints
    """The seat, 0 for chance, `OVER` or `RESTING`."""
    first_edge: Ints
    buckets: Ints
    """A hash table of nodes."""
    target: Ints
    weight: Ints
    keeps_rests: bool
    endings: Ints
    """By pause, `NO_PROBE`, or a probe that gives 0 where play is to be followed. Otherwise it gives 1 more than
    `target + 2 * note`, and `used[NOTES + target]` gets the bit for that note."""
    traces: Traces
    used: Ints
    moves: Ints
    replies: Ints
    path: Ints


def blank_graph(
    backend: Backend,
    room: int,
    traces: Traces,
    *,
    endings: Sequence[int] = (),
    by_key: bool = False,
    keeps_rests: bool = False,
) -> Graph:
    """An empty graph with room for so many nodes and edges. One that `keeps_rests` has parents, and no weights."""
    parents = room if by_key or keeps_rests else 0
    return Graph(
        arena=backend.arena(ROOT if by_key else room),
        key=ints(room if by_key else 0),
        parent=ints(parents),
        way_in=ints(parents),
        actor=ints(room),
        first_edge=ints(room),
        buckets=ints(2 * room),
        target=ints(room),
        weight=ints(0 if keeps_rests else room),
        keeps_rests=keeps_rests,
        endings=array("q", endings or [NO_PROBE] * (1 + len(backend.layout.flow.pauses))),
        traces=traces,
        used=ints(NOTES + 2),
        moves=backend.move_buffer(),
        replies=backend.move_buffer(),
        path=ints(DEEPEST if by_key else 0),
    )


def _bucket(backend: Backend, graph: Graph, slot: int) -> int:
    """Where the hash table holds the slot's position, or would hold it."""
    arena, buckets, key = graph.arena, graph.buckets, backend.hash(graph.arena, slot)
    at = key % len(buckets)
    while buckets[at] != 0:
        if graph.key[buckets[at]] == key if len(graph.key) else backend.same(arena, buckets[at], arena, slot):
            break
        at = (at + 1) % len(buckets)
    return at


def node_of_new(backend: Backend, graph: Graph) -> int:
    """The node for the position in slot `NEW`, or 0."""
    clear_traces(backend, graph.traces, graph.arena, NEW)
    return graph.buckets[_bucket(backend, graph, NEW)]


def _kept(backend: Backend, graph: Graph, parent: int, move: int, count: int) -> int:
    """The node for the position in slot `NEW`, which has `count` moves. It is added if there is none."""
    arena = graph.arena
    clear_traces(backend, graph.traces, arena, NEW)
    at = _bucket(backend, graph, NEW)
    if graph.buckets[at] == 0:
        node = graph.used[NODES]
        graph.buckets[at], graph.used[NODES] = node, node + 1
        graph.actor[node] = backend.actor(arena, NEW) if count > 0 else OVER if backend.is_over(arena, NEW) else RESTING
        if len(graph.key):
            graph.key[node] = backend.hash(arena, NEW)
        else:
            backend.copy(arena, node, arena, NEW)
        if len(graph.parent):
            graph.parent[node], graph.way_in[node] = parent, move
    return graph.buckets[at]


def _with_next_choice(backend: Backend, graph: Graph, parent: int, move: int, count: int) -> int:
    """Like `_kept`. The choice after a rest takes no more moves to reach, so it is the next node."""
    known, node = graph.used[NODES], _kept(backend, graph, parent, move, count)
    if node == known and graph.actor[node] == RESTING:
        count = backend.resume(graph.arena, NEW, graph.replies)
        if count != FAULT:
            _kept(backend, graph, node, RESUME, count)
    return node


def _target(backend: Backend, graph: Graph, parent: int, move: int, count: int) -> int:
    arena = graph.arena
    while count != FAULT:
        probe = graph.endings[backend.cell(arena, NEW, PAUSE)]
        ending = 0 if probe == NO_PROBE else backend.probe(probe, arena, NEW)
        if ending != 0:
            graph.used[NOTES + (ending - 1) % 2] |= 1 << (ending - 1) // 2
            return (ending - 1) % 2
        if count > 0 or graph.keeps_rests or backend.is_over(arena, NEW):
            return _with_next_choice(backend, graph, parent, move, count)
        count = backend.resume(arena, NEW, graph.replies)
    return 0


def plant(backend: Backend, graph: Graph) -> None:
    """Makes the position in slot `NEW` the root."""
    graph.used[NODES], graph.used[OPENED] = ROOT, ROOT
    count = backend.moves(graph.arena, NEW, graph.replies)
    if count != FAULT:
        _with_next_choice(backend, graph, 0, RESUME, count)


def recall(backend: Backend, graph: Graph, node: int) -> int:
    """Puts the node's position in slot `OPEN`, and returns its number of moves, or `FAULT` if it lies too deep."""
    arena, moves, depth = graph.arena, graph.moves, 0
    if len(graph.key) == 0:
        backend.copy(arena, OPEN, arena, node)
        return backend.moves(arena, OPEN, moves)
    while node > ROOT:
        if depth == DEEPEST:
            return FAULT
        graph.path[depth], node = graph.way_in[node], graph.parent[node]
        depth += 1
    count = onward(backend, arena, OPEN, moves, backend.start(arena, OPEN, moves))
    for at in range(depth - 1, -1, -1):
        count = onward(backend, arena, OPEN, moves, backend.play(arena, OPEN, graph.path[at], moves))
    return count


def explore(backend: Backend, graph: Graph, batch: int) -> int:
    """Plays about `batch` more moves, and says how things stand. A fault is left in the back end."""
    arena, used, moves = graph.arena, graph.used, graph.moves
    while not backend.faulted():
        node = used[OPENED]
        graph.first_edge[node] = used[EDGES]
        if node == used[NODES] or batch <= 0:
            return WHOLE if node == used[NODES] else BUSY
        count = 0 if graph.actor[node] == OVER else recall(backend, graph, node)
        if graph.actor[node] == RESTING:
            moves[0], count = RESUME, 1
        if count == FAULT or used[NODES] + 2 * count >= len(graph.actor) or used[EDGES] + count > len(graph.target):
            return FULL
        for at in range(count):
            move, edge = moves[at], used[EDGES]
            used[LAST_MOVE], used[EDGES] = move, edge + 1
            backend.copy(arena, NEW, arena, OPEN)
            if move == RESUME:
                graph.target[edge] = _target(backend, graph, node, move, backend.resume(arena, NEW, graph.replies))
            else:
                graph.target[edge] = _target(backend, graph, node, move, backend.play(arena, NEW, move, graph.replies))
            if len(graph.weight):
                graph.weight[edge] = backend.weight(arena, OPEN, move) if graph.actor[node] == 0 else 1
            if backend.faulted():
                return FAULTED
        used[OPENED], batch = node + 1, batch - 1 - count
    return FAULTED


def _reindex(backend: Backend, graph: Graph) -> None:
    for at in range(len(graph.buckets)):
        graph.buckets[at] = 0
    for node in range(ROOT, graph.used[NODES]):
        graph.buckets[_bucket(backend, graph, node)] = node


def grow(backend: Backend, graph: Graph, most_bytes: int, least_for_a_node: int = 0) -> bool:
    """Gives the nodes or the edges, whichever are fuller, up to half as much room again, if that fits."""
    by_node = (graph.arena, graph.parent, graph.way_in, graph.actor, graph.first_edge, graph.buckets)
    by_edge, nodes, edges = (graph.target, graph.weight), len(graph.actor), len(graph.target)
    node_bytes = max(sum(len(one) * one.itemsize for one in by_node) // nodes, least_for_a_node)
    spare = most_bytes - nodes * node_bytes - edges * 16
    nodes_are_fuller = (nodes - graph.used[NODES]) // 2 <= edges - graph.used[EDGES]
    buffers, room, each = (by_node, nodes, node_bytes) if nodes_are_fuller else (by_edge, edges, 16)
    if (more := min(room // 2, spare // 2 // each)) <= room // 64:
        return False
    for buffer in buffers:
        buffer.frombytes(bytes(len(buffer) // room * more * buffer.itemsize))
    if nodes_are_fuller:
        backend.run(_reindex, graph)
    return True


def game_to(graph: Graph, node: int) -> Moves:
    """The moves to the node, from the root of a graph that has parents."""
    moves = []
    while node > ROOT:
        moves.append(graph.way_in[node])
        node = graph.parent[node]
    return tuple(move for move in reversed(moves) if move != RESUME)

"""Maps every position from one up to where a goal is settled, in a kernel and within a limit on memory."""

from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple, get_args

from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Ints, ints
from fuzznet_rules.backends.traces import Traces, clear_traces, traces_of
from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr, Load, nodes
from fuzznet_rules.ir.flow import Branch, Flow, Jump, Pause
from fuzznet_rules.ir.program import AT_REST, PAUSE
from fuzznet_rules.ir.statements import Store, walk
from fuzznet_rules.language.syntax import Reach

FIRST_ROOM = 1 << 12
STEPS_IN_A_RUN = 100_000
MOST_IN_PYTHON = 100_000
"""Positions, past one turn, without native code."""
SOLVING_BYTES = 56
"""What each node needs later, when the positions themselves have been let go."""
MISSED, MET, ROOT = range(3)
"""Nodes 0 and 1 stand for every position in which the goal is settled."""
CHANCE, FOR, AGAINST, EITHER = range(4)
"""Who chooses at a node: chance, or a player who is for the goal, against it, or may be either."""
NODES, EDGES, OPENED, CHOICES, STANDINGS = range(5)
"""Places in `_Mapping.used`. `STANDINGS` has two, as in `Mapped.standings`."""
FULL, BUSY, DONE, BLIND = range(4)
TURN, GO_AGAIN, GAME = range(3)
"""In the order of `Reach`."""


class TooManyPositions(Exception):
    """There is no room for more than the number that it holds."""


class BlindChoice(Exception):
    """In a game with secrets, a player has a choice to make. It holds the choice's place in the rules."""


class Objective(NamedTuple):
    goal: Expr
    stances: Sequence[tuple[Expr, Expr]]
    """By seat, once set-up is over: whether it may be playing for the goal, and whether against."""
    standing: Expr
    """A small number, to be noted wherever the goal is settled."""
    watched: Sequence[Expr]
    """A turn is followed for as long as it can change one of these."""


class PositionGraph(NamedTuple):
    """Node `n` has the edges from `first_edge[n]` up to `first_edge[n + 1]`."""

    chooser: Ints
    first_edge: Ints
    target: Ints
    weight: Ints


class Mapped(NamedTuple):
    graph: PositionGraph
    standings: tuple[int, int]
    """For `MISSED` and `MET`, a bit for each value that the standing had there."""
    has_choices: bool
    """Whether any player has more than one move."""


class _Mapping(NamedTuple):
    graph: PositionGraph
    arena: Arena
    buckets: Ints
    """A hash table of nodes."""
    used: Ints
    moves: Ints
    replies: Ints
    unsettled: Ints
    """By pause: whether what is still in reach can change the goal."""
    traces: Traces
    goal: int
    stances: int
    """Like `goal`, a probe. It has two bits for each seat, which are `FOR`, `AGAINST` or `EITHER`."""
    standing: int
    later_stances: Ints
    """By node in set-up: all that `stances` comes to where set-up ends. Empty unless the map starts in set-up."""
    reach: int
    mover: int
    """The cell that is 0 until set-up is over."""
    went_again: int
    has_secrets: bool


def _place(backend: Backend, mapping: _Mapping, slot: int) -> int:
    """Where the hash table holds the slot's position, or would hold it."""
    arena, buckets = mapping.arena, mapping.buckets
    at = backend.hash(arena, slot) % len(buckets)
    while buckets[at] and not backend.same(arena, buckets[at], arena, slot):
        at = (at + 1) % len(buckets)
    return at


def _goes_on(backend: Backend, mapping: _Mapping, slot: int) -> bool:
    if mapping.reach == TURN or backend.is_over(mapping.arena, slot):
        return False
    return mapping.reach == GAME or backend.cell(mapping.arena, slot, mapping.went_again) != 0


def _settled(backend: Backend, mapping: _Mapping, slot: int, node: int) -> int:
    mapping.used[STANDINGS + node] |= 1 << backend.probe(mapping.standing, mapping.arena, slot)
    return node


def _is_in_set_up(backend: Backend, mapping: _Mapping, slot: int) -> bool:
    return backend.cell(mapping.arena, slot, mapping.mover) == 0


def _stance(stances: int, seat: int) -> int:
    return CHANCE if seat == 0 else stances >> 2 * (seat - 1) & EITHER


def _node(backend: Backend, mapping: _Mapping) -> int:
    """The node for the position in the first free slot, which is kept if it is new."""
    arena, slot = mapping.arena, mapping.used[NODES]
    if backend.cell(arena, slot, PAUSE) == AT_REST:
        if not _is_in_set_up(backend, mapping, slot):
            if backend.probe(mapping.goal, arena, slot):
                return _settled(backend, mapping, slot, MET)
            if not _goes_on(backend, mapping, slot):
                return _settled(backend, mapping, slot, MISSED)
        if backend.resume(arena, slot, mapping.replies) == FAULT:
            return MISSED
    if not _is_in_set_up(backend, mapping, slot) and not mapping.unsettled[backend.cell(arena, slot, PAUSE)]:
        return _settled(backend, mapping, slot, MET if backend.probe(mapping.goal, arena, slot) else MISSED)
    clear_traces(backend, mapping.traces, arena, slot)
    at = _place(backend, mapping, slot)
    if not mapping.buckets[at]:
        mapping.buckets[at], mapping.used[NODES] = slot, slot + 1
    return mapping.buckets[at]


def _explore(backend: Backend, mapping: _Mapping) -> int:
    arena, used, graph = mapping.arena, mapping.used, mapping.graph
    for _ in range(STEPS_IN_A_RUN):
        node = used[OPENED]
        graph.first_edge[node] = used[EDGES]
        if node == used[NODES] or backend.faulted():
            return DONE
        count = backend.moves(arena, node, mapping.moves)
        if used[NODES] + count >= len(graph.chooser) or used[EDGES] + count >= len(graph.target):
            return FULL
        actor, is_in_set_up = backend.actor(arena, node), _is_in_set_up(backend, mapping, node)
        if actor != 0 and count > 1:
            used[CHOICES] += 1
            if mapping.has_secrets:
                return BLIND
        if actor != 0 and not is_in_set_up:
            graph.chooser[node] = _stance(backend.probe(mapping.stances, arena, node), actor)
        for at in range(count):
            slot = used[NODES]
            backend.copy(arena, slot, arena, node)
            if backend.play(arena, slot, mapping.moves[at], mapping.replies) == FAULT:
                return DONE
            if is_in_set_up and backend.cell(arena, slot, PAUSE) == AT_REST:
                mapping.later_stances[node] |= backend.probe(mapping.stances, arena, slot)
            graph.target[used[EDGES]] = _node(backend, mapping)
            graph.weight[used[EDGES]] = 1 if actor != 0 else backend.weight(arena, node, mapping.moves[at])
            used[EDGES] += 1
        used[OPENED] += 1
    return BUSY


def _settle_set_up(backend: Backend, mapping: _Mapping) -> None:
    """A player in set-up is for the goal or against it only if that is so however set-up goes on from there."""
    graph, later, changed = mapping.graph, mapping.later_stances, True
    while changed:
        changed = False
        for node in range(mapping.used[NODES] - 1, ROOT - 1, -1):
            if _is_in_set_up(backend, mapping, node):
                before = later[node]
                for edge in range(graph.first_edge[node], graph.first_edge[node + 1]):
                    later[node] |= later[graph.target[edge]]
                changed = changed or later[node] != before
                graph.chooser[node] = _stance(later[node], backend.actor(mapping.arena, node))


def _unsettled(flow: Flow, watched: Sequence[Expr]) -> Ints:
    read = {node.array for node in nodes(*watched) if isinstance(node, Load)}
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


def _reindex(backend: Backend, mapping: _Mapping) -> None:
    for at in range(len(mapping.buckets)):
        mapping.buckets[at] = 0
    for node in range(ROOT, mapping.used[NODES]):
        mapping.buckets[_place(backend, mapping, node)] = node


def _grow(backend: Backend, mapping: _Mapping, most_bytes: int) -> None:
    """Gives the nodes or the edges, whichever are fuller, up to half as much room again."""
    graph, used = mapping.graph, mapping.used
    by_node = (mapping.arena, graph.chooser, graph.first_edge, mapping.buckets, mapping.later_stances)
    by_edge = (graph.target, graph.weight)
    node_room, edge_room = len(graph.chooser), len(graph.target)
    node_bytes = max(sum(len(one) * one.itemsize for one in by_node) // node_room, 16 + SOLVING_BYTES)
    spare = most_bytes - node_room * node_bytes - edge_room * 16
    nodes_are_fuller = node_room - used[NODES] < edge_room - used[EDGES]
    buffers, room, each = (by_node, node_room, node_bytes) if nodes_are_fuller else (by_edge, edge_room, 16)
    if (more := min(room // 2, spare // 2 // each)) <= room // 64:
        raise TooManyPositions(used[NODES] - ROOT)
    for buffer in buffers:
        buffer.frombytes(bytes(len(buffer) // room * more * buffer.itemsize))
    if nodes_are_fuller:
        backend.run(_reindex, mapping)


def map_positions(
    backend: Backend, probe: Callable[[Expr], int], cells: Sequence[int], aim: Objective, reach: Reach, most_bytes: int
) -> Mapped:
    """`cells` must be paused at a choice. If that is in set-up, the turn is the first one. `probe` compiles an
    expression. Raises `BlindChoice`, since play that is best for one who sees every secret is no guide."""
    program, flow = backend.program, backend.layout.flow
    assert program.mover and program.went_again
    bits = (flag for pair in aim.stances for flag in pair)
    mapping = _Mapping(
        graph=PositionGraph(ints(FIRST_ROOM), ints(FIRST_ROOM), ints(FIRST_ROOM), ints(FIRST_ROOM)),
        arena=backend.arena(FIRST_ROOM),
        buckets=ints(2 * FIRST_ROOM),
        used=array("q", [ROOT + 1, 0, ROOT, 0, 0, 0]),
        moves=backend.move_buffer(),
        replies=backend.move_buffer(),
        unsettled=_unsettled(flow, aim.watched) if reach == "turn" else array("q", [1]) * (1 + len(flow.pauses)),
        traces=traces_of(backend),
        goal=probe(aim.goal),
        stances=probe(build.total(build.scale(flag, 1 << place) for place, flag in enumerate(bits))),
        standing=probe(aim.standing),
        later_stances=ints(0 if cells[program.mover.base] else FIRST_ROOM),
        reach=get_args(Reach).index(reach),
        mover=program.mover.base,
        went_again=program.went_again.base,
        has_secrets=program.secrets is not None,
    )
    backend.write(mapping.arena, ROOT, cells)
    graph, used = mapping.graph, mapping.used
    while (progress := backend.run(_explore, mapping)) != DONE:
        if progress == BLIND:
            raise BlindChoice(flow.pauses[backend.read(mapping.arena, used[OPENED])[PAUSE] - 1].choice.site.span)
        if reach != "turn" and not backend.native and used[NODES] > MOST_IN_PYTHON:
            raise TooManyPositions(used[NODES] - ROOT)
        if progress == FULL:
            _grow(backend, mapping, most_bytes)
    backend.raise_fault()
    if mapping.later_stances:
        backend.run(_settle_set_up, mapping)
    del graph.chooser[used[NODES] :], graph.first_edge[used[NODES] + 1 :]
    del graph.target[used[EDGES] :], graph.weight[used[EDGES] :]
    return Mapped(graph, (used[STANDINGS + MISSED], used[STANDINGS + MET]), bool(used[CHOICES]))

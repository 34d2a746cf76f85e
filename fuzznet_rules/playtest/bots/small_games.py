"""Solves a game outright if it is small, so that the search need only choose among moves that are all best.

Each seat plays for its own result, and chance is drawn by weight. A position is known by its hash and by the way to
it, so the room that is needed doesn't grow with the size of a position. Worth is counted from that of a game that
goes round for ever.
"""

from typing import NamedTuple

from fuzznet_rules.backends.playout import onward
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Floats, Ints, floats, ints
from fuzznet_rules.backends.traces import Traces, clear_traces, traces_of
from fuzznet_rules.playtest.bots.appraisal import Appraisal, endless, judge

MOVES_PER_SIMULATION = 500
"""A search of 200 simulations solves a game that has up to 100,000 moves between all its positions."""
MOST_MOVES = 1 << 21
DEEPEST = 300
MOST_SWEEPS = 300
FOR_LEAD, FOR_POINTS = 1e-4, 1e-6
"""So small that they only choose between moves with the same chance of winning."""
PATIENCE = 0.9999
"""Where play can go round, each move shrinks a result by this much, so that a won game is also finished."""
ALIKE = 1e-13
NODES, EDGES, VERDICT = range(3)
"""Places in `Solution.counts`."""
UNTRIED, SOLVED, UNSOLVED = range(3)
OVER = -1


class Solution(NamedTuple):
    """Buffers from `key` to `first_edge` are by node, from 1. A node's edges lie side by side, in its moves' order."""

    key: Ints
    parent: Ints
    way_in: Ints
    """The move from the parent."""
    seat: Ints
    """`OVER`, or 0 for chance."""
    waiting: Ints
    first_edge: Ints
    target: Ints
    weight: Ints
    worth: Floats
    """For each node, by seat from 0. A game that never ends is worth 0."""
    buckets: Ints
    counts: Ints
    arena: Arena
    moves: Ints
    replies: Ints
    path: Ints
    traces: Traces


def solution_room(backend: Backend, simulations: int, most_moves: int = MOST_MOVES) -> Solution:
    edges = min(simulations * MOVES_PER_SIMULATION, most_moves)
    nodes = edges + 3
    return Solution(
        key=ints(nodes),
        parent=ints(nodes),
        way_in=ints(nodes),
        seat=ints(nodes),
        waiting=ints(nodes),
        first_edge=ints(nodes),
        target=ints(edges),
        weight=ints(edges),
        worth=floats(nodes * backend.program.players),
        buckets=ints(2 * nodes),
        counts=ints(3),
        arena=backend.arena(2),
        moves=backend.move_buffer(),
        replies=backend.move_buffer(),
        path=ints(DEEPEST),
        traces=traces_of(backend),
    )


def _key(backend: Backend, solution: Solution) -> int:
    clear_traces(backend, solution.traces, solution.arena, 1)
    return backend.hash(solution.arena, 1)


def _bucket(solution: Solution, key: int) -> int:
    at = key % len(solution.buckets)
    while solution.buckets[at] != 0 and solution.key[solution.buckets[at]] != key:
        at = (at + 1) % len(solution.buckets)
    return at


def _node(backend: Backend, solution: Solution, appraisal: Appraisal, parent: int, move: int, count: int) -> int:
    """For the position in slot 1, which has `count` moves."""
    key, players = _key(backend, solution), len(appraisal.worth) - 1
    at = _bucket(solution, key)
    if solution.buckets[at] == 0:
        node = solution.counts[NODES] + 1
        solution.counts[NODES], solution.buckets[at] = node, node
        solution.key[node], solution.parent[node], solution.way_in[node] = key, parent, move
        solution.seat[node] = backend.actor(solution.arena, 1) if count > 0 else OVER
        if count == 0 and judge(backend, appraisal, solution.arena, 1, FOR_LEAD, FOR_POINTS) != FAULT:
            for seat in range(players):
                solution.worth[node * players + seat] = appraisal.worth[seat + 1] - endless(appraisal)
    return solution.buckets[at]


def _go_to(backend: Backend, solution: Solution, node: int) -> int:
    """Puts the node's position in slot 0, and returns its number of moves, or `FAULT` if it lies too deep."""
    arena, moves, depth = solution.arena, solution.moves, 0
    while node > 1:
        if depth == DEEPEST:
            return FAULT
        solution.path[depth], node = solution.way_in[node], solution.parent[node]
        depth += 1
    count = onward(backend, arena, 0, moves, backend.start(arena, 0, moves))
    for at in range(depth - 1, -1, -1):
        count = onward(backend, arena, 0, moves, backend.play(arena, 0, solution.path[at], moves))
    return count


def _map(backend: Backend, solution: Solution, appraisal: Appraisal, stop: Ints) -> bool:
    arena, counts, replies, node = solution.arena, solution.counts, solution.replies, 1
    count = onward(backend, arena, 1, replies, backend.start(arena, 1, replies))
    _node(backend, solution, appraisal, 0, 0, count)
    while node <= counts[NODES]:
        solution.first_edge[node] = counts[EDGES]
        count = 0 if solution.seat[node] == OVER else _go_to(backend, solution, node)
        if count == FAULT or counts[EDGES] + count > len(solution.target) or stop[0] != 0:
            return False
        for at in range(count):
            move, edge = solution.moves[at], counts[EDGES]
            backend.copy(arena, 1, arena, 0)
            after = onward(backend, arena, 1, replies, backend.play(arena, 1, move, replies))
            solution.target[edge] = _node(backend, solution, appraisal, node, move, after)
            solution.weight[edge] = 1 if solution.seat[node] != 0 else backend.weight(arena, 0, move)
            counts[EDGES] += 1
            if backend.faulted():
                return False
        node += 1
    solution.first_edge[node] = counts[EDGES]
    return True


def _update(solution: Solution, players: int, node: int, patience: float) -> bool:
    """Works the node's worth out from its children's, and returns whether that changed it."""
    first, last, mover, changed = solution.first_edge[node], solution.first_edge[node + 1], solution.seat[node], False
    worth, target = solution.worth, solution.target
    best = -2.0
    if mover != 0:
        for edge in range(first, last):
            best = max(best, worth[target[edge] * players + mover - 1])
    for seat in range(players):
        total, weights = 0.0, 0.0
        for edge in range(first, last):
            if mover == 0 or worth[target[edge] * players + mover - 1] >= best - ALIKE:
                total += worth[target[edge] * players + seat] * solution.weight[edge]
                weights += solution.weight[edge]
        new = patience * total / weights
        changed = changed or abs(new - worth[node * players + seat]) > ALIKE
        worth[node * players + seat] = new
    return changed


def _order(solution: Solution) -> int:
    """Lists in `parent` the nodes that no loop leads to, each before its children, and returns how many."""
    waiting, order, listed, done = solution.waiting, solution.parent, 0, 0
    for edge in range(solution.counts[EDGES]):
        waiting[solution.target[edge]] += 1
    if waiting[1] == 0:
        order[0], listed = 1, 1
    while done < listed:
        for edge in range(solution.first_edge[order[done]], solution.first_edge[order[done] + 1]):
            waiting[solution.target[edge]] -= 1
            if waiting[solution.target[edge]] == 0:
                order[listed] = solution.target[edge]
                listed += 1
        done += 1
    return listed


def _settle(solution: Solution, players: int, stop: Ints) -> bool:
    nodes = solution.counts[NODES]
    goes_round = _order(solution) < nodes
    for _ in range(MOST_SWEEPS):
        changed = False
        for at in range(nodes, 0, -1):
            node = at if goes_round else solution.parent[at - 1]
            if solution.seat[node] != OVER and _update(solution, players, node, PATIENCE if goes_round else 1.0):
                changed = True
        if not (changed and goes_round) or stop[0] != 0:
            return stop[0] == 0
    return False


def keep_best(
    backend: Backend,
    solution: Solution,
    appraisal: Appraisal,
    arena: Arena,
    moves: Ints,
    count: int,
    room: int,
    stop: Ints,
) -> int:
    """Leaves the best moves of slot 0 at the front of `moves`, and returns how many they are. If the game has more
    than `room` moves in all, they all stay. The first call tries to solve it, and draws no random number."""
    players, counts = len(appraisal.worth) - 1, solution.counts
    if counts[VERDICT] == UNTRIED:
        is_solved = _map(backend, solution, appraisal, stop) and _settle(solution, players, stop)
        counts[VERDICT] = SOLVED if is_solved else UNSOLVED
        backend.clear_fault()  # It is reported by a game that meets it.
    if counts[VERDICT] != SOLVED or counts[EDGES] > room:
        return count
    backend.copy(solution.arena, 1, arena, 0)
    node = solution.buckets[_bucket(solution, _key(backend, solution))]
    if node == 0:
        return count  # A given position need not be one that play reaches.
    first, seat, best, kept = solution.first_edge[node], solution.seat[node] - 1, -2.0, 0
    for at in range(count):
        best = max(best, solution.worth[solution.target[first + at] * players + seat])
    for at in range(count):
        if solution.worth[solution.target[first + at] * players + seat] >= best - ALIKE:
            moves[kept] = moves[at]
            kept += 1
    return kept

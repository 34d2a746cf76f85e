"""Solves a game outright if it is small, so that the search need only choose among moves that are all best.

Each seat plays for its own result, and chance is drawn by weight. A position is known by its hash and by the way to
it, so the room that is needed doesn't grow with the size of a position. Worth is counted from that of a game that
goes round for ever.
"""

from typing import NamedTuple

from fuzznet_rules.backends.playout import onward
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Floats, Ints, floats, ints
from fuzznet_rules.backends.traces import traces_of
from fuzznet_rules.playtest.bots.appraisal import Appraisal, endless, judge
from fuzznet_rules.search.enumeration import (
    BUSY,
    EDGES,
    NEW,
    NODES,
    OPEN,
    OVER,
    ROOT,
    WHOLE,
    Graph,
    blank_graph,
    explore,
    node_of_new,
    plant,
    recall,
)

MOVES_PER_SIMULATION = 500
"""The solver's room for each simulation. With 200, it solves a game of up to 100,000 moves between all its
positions."""
MOST_MOVES = 1 << 21
MOST_SWEEPS = 300
FOR_LEAD, FOR_POINTS = 1e-4, 1e-6
"""Weights for the lead and for points, so small that they only choose between moves with the same chance of winning."""
PATIENCE = 0.9999
"""Where play can go round, each move shrinks a result by this much, so that a won game is also finished."""
ALIKE = 1e-13
UNTRIED, SOLVED, UNSOLVED = range(3)
_BATCH = 1_000


class Solution(NamedTuple):
    graph: Graph
    worth: Floats
    """The worth of each node, by seat from 0. A game that never ends is worth 0."""
    waiting: Ints
    verdict: Ints


def solution_room(backend: Backend, simulations: int, most_moves: int = MOST_MOVES) -> Solution:
    room = min(simulations * MOVES_PER_SIMULATION, most_moves) + ROOT + 2
    graph = blank_graph(backend, room, traces_of(backend), by_key=True)
    return Solution(graph, floats(room * backend.program.players), ints(room), ints(1))


def _map(backend: Backend, solution: Solution, appraisal: Appraisal, stop: Ints) -> bool:
    graph, players, progress = solution.graph, len(appraisal.worth) - 1, BUSY
    if onward(backend, graph.arena, NEW, graph.replies, backend.start(graph.arena, NEW, graph.replies)) == FAULT:
        return False
    plant(backend, graph)
    while progress == BUSY and stop[0] == 0:
        progress = explore(backend, graph, _BATCH)
    for node in range(ROOT, graph.used[NODES] if progress == WHOLE else ROOT):
        if graph.actor[node] == OVER:
            if recall(backend, graph, node) == FAULT:
                return False
            judge(backend, appraisal, graph.arena, OPEN, FOR_LEAD, FOR_POINTS)
            for seat in range(players):
                solution.worth[node * players + seat] = appraisal.worth[seat + 1] - endless(appraisal)
    return progress == WHOLE and not backend.faulted()


def _update(solution: Solution, players: int, node: int, patience: float) -> bool:
    """Works the node's worth out from its children's, and returns whether that changed it."""
    graph, worth, changed = solution.graph, solution.worth, False
    first, last, mover, target = graph.first_edge[node], graph.first_edge[node + 1], graph.actor[node], graph.target
    best = -2.0
    if mover != 0:
        for edge in range(first, last):
            best = max(best, worth[target[edge] * players + mover - 1])
    for seat in range(players):
        total, weights = 0.0, 0.0
        for edge in range(first, last):
            if mover == 0 or worth[target[edge] * players + mover - 1] >= best - ALIKE:
                total += worth[target[edge] * players + seat] * graph.weight[edge]
                weights += graph.weight[edge]
        new = patience * total / weights
        changed = changed or abs(new - worth[node * players + seat]) > ALIKE
        worth[node * players + seat] = new
    return changed


def _order(solution: Solution) -> int:
    """Lists in `parent` the nodes that no loop leads to, each before its children, and returns how many."""
    graph = solution.graph
    waiting, order, listed, done = solution.waiting, graph.parent, 0, 0
    for edge in range(graph.used[EDGES]):
        waiting[graph.target[edge]] += 1
    if waiting[ROOT] == 0:
        order[0], listed = ROOT, 1
    while done < listed:
        for edge in range(graph.first_edge[order[done]], graph.first_edge[order[done] + 1]):
            waiting[graph.target[edge]] -= 1
            if waiting[graph.target[edge]] == 0:
                order[listed] = graph.target[edge]
                listed += 1
        done += 1
    return listed


def _settle(solution: Solution, players: int, stop: Ints) -> bool:
    nodes = solution.graph.used[NODES] - ROOT
    goes_round = _order(solution) < nodes
    for _ in range(MOST_SWEEPS):
        changed = False
        for at in range(nodes - 1, -1, -1):
            node = ROOT + at if goes_round else solution.graph.parent[at]
            if solution.graph.actor[node] != OVER and _update(solution, players, node, PATIENCE if goes_round else 1.0):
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
    players, graph, verdict = len(appraisal.worth) - 1, solution.graph, solution.verdict
    if verdict[0] == UNTRIED:
        is_solved = _map(backend, solution, appraisal, stop) and _settle(solution, players, stop)
        verdict[0] = SOLVED if is_solved else UNSOLVED
        backend.clear_fault()  # It is reported by a game that meets it.
    if verdict[0] != SOLVED or graph.used[EDGES] > room:
        return count
    backend.copy(graph.arena, NEW, arena, 0)
    node = node_of_new(backend, graph)
    if node == 0:
        return count  # A given position need not be one that play reaches.
    first, seat, best, kept = graph.first_edge[node], graph.actor[node] - 1, -2.0, 0
    for at in range(count):
        best = max(best, solution.worth[graph.target[first + at] * players + seat])
    for at in range(count):
        if solution.worth[graph.target[first + at] * players + seat] >= best - ALIKE:
            moves[kept] = moves[at]
            kept += 1
    return kept

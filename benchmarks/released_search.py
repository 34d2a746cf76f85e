"""The tree search of release 2bbf407, kept as the rival in `bots.py`. It has today's names for the back end."""

import math
from typing import NamedTuple

from fuzznet_rules.backends.playout import onward, random_move
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Floats, Ints, floats, ints

HORIZON = 300
"""Moves in one simulation, inside the tree and beyond it."""
EXPLORATION = 0.7
MARGIN_SHARE = 0.3
"""How much of a result is the lead in points rather than the win. It still guides a search that is sure to lose."""
MOST_NODES = 1 << 21


class Tree(NamedTuple):
    """Buffers from `move` to `reward` are by node; node 0 is the root, and a node's children lie side by side."""

    move: Ints
    """A move; or for a node that stands for a name, the complement of its place among the names on offer."""
    first_child: Ints
    children: Ints
    visits: Ints
    reward: Floats
    """The sum of results for the seat that chose the node's move."""
    used: Ints
    """Holds the number of nodes."""
    path: Ints
    choosers: Ints
    arena: Arena
    moves: Ints
    starts: Ints
    """Where each name's run of `moves` starts."""
    standing: int
    """The survey of each seat's lead flag, and then each seat's total."""
    values: Ints
    results: Floats
    """By seat, from 1."""
    line: Ints
    """The length of the latest simulation and then its moves, which show the way to a fault."""


def plant(backend: Backend, simulations: int, most_nodes: int = MOST_NODES) -> Tree:
    """Room for searches of up to this many simulations. With none, nothing is compiled."""
    program, widest = backend.program, backend.layout.most_moves
    nodes = 1 + 2 * widest + min(simulations * widest, most_nodes)
    return Tree(
        move=ints(nodes),
        first_child=ints(nodes),
        children=ints(nodes),
        visits=ints(nodes),
        reward=floats(nodes),
        used=ints(1),
        path=ints(2 * HORIZON),
        choosers=ints(2 * HORIZON),
        arena=backend.arena(1),
        moves=backend.move_buffer(),
        starts=backend.move_buffer(),
        standing=backend.add_survey((*program.leaders, *program.totals)) if simulations else 0,
        values=ints(2 * program.players),
        results=floats(1 + program.players),
        line=ints(1 + HORIZON + program.longest_turn),
    )


def _names(backend: Backend, tree: Tree, count: int) -> int:
    """Fills `starts`, and returns how many names are on offer. Moves of one name are listed together."""
    names, at, last = 0, 0, backend.kind(tree.moves[count - 1])
    while at < count:
        tree.starts[names], kind = at, backend.kind(tree.moves[at])
        names += 1
        at = count if kind == last else at + 1
        while at < count and backend.kind(tree.moves[at]) == kind:
            at += 1
    tree.starts[names] = count
    return names


def _expand(backend: Backend, tree: Tree, node: int, first: int, count: int, by_name: bool) -> None:
    """Children are shuffled, so that trying the unvisited ones in order favours none."""
    used = tree.used[0]
    tree.first_child[node], tree.children[node], tree.used[0] = used, count, used + count
    for at in range(count):
        child, other = used + at, used + backend.below(at + 1)
        tree.move[child] = tree.move[other]
        tree.move[other] = ~at if by_name else tree.moves[first + at]
        tree.children[child], tree.visits[child], tree.reward[child] = 0, 0, 0.0


def _log(number: int) -> float:
    """Nearly the natural logarithm. The platform's own may differ in the last bit between machines of a cluster."""
    whole = 0
    while number >> whole > 1:
        whole += 1
    return 0.6931 * (whole - 1 + number / (1 << whole))


def _select(tree: Tree, node: int) -> int:
    first = tree.first_child[node]
    spread = EXPLORATION * math.sqrt(_log(tree.visits[node] + 1))
    best, best_bound = first, -1.0
    for child in range(first, first + tree.children[node]):
        visits = tree.visits[child]
        if visits == 0:
            return child
        bound = tree.reward[child] / visits + spread / math.sqrt(visits)
        if bound > best_bound:
            best, best_bound = child, bound
    return best


def _judge(tree: Tree) -> None:
    players, winners = len(tree.results) - 1, 0
    for seat in range(players):
        winners += tree.values[seat]
    for seat in range(players):
        rival, found = 0, False
        for other in range(players):
            if other != seat and (not found or tree.values[players + other] > rival):
                rival, found = tree.values[players + other], True
        lead = float(tree.values[players + seat]) - float(rival)
        margin = 0.5 + 0.5 * lead / (abs(lead) + 4.0)
        tree.results[seat + 1] = (1.0 - MARGIN_SHARE) * tree.values[seat] / max(winners, 1) + MARGIN_SHARE * margin


def _step(backend: Backend, tree: Tree, move: int) -> int:
    """Past the horizon it stops at a rest, since scores are sure to make sense only there."""
    tree.line[0] += 1
    tree.line[tree.line[0]] = move
    count = backend.play(tree.arena, 0, move, tree.moves)
    return onward(backend, tree.arena, 0, tree.moves, count) if tree.line[0] < HORIZON else count


def _descend(backend: Backend, tree: Tree, node: int, seat: int, count: int) -> int:
    """The child to go on to, after making the node's children if it has none."""
    if tree.children[node] == 0:
        names = 1 if seat == 0 else _names(backend, tree, count)
        if tree.move[node] < 0:
            name = ~tree.move[node]
            _expand(backend, tree, node, tree.starts[name], tree.starts[name + 1] - tree.starts[name], False)
        else:
            _expand(backend, tree, node, 0, names if names > 1 else count, names > 1)
    if seat != 0:
        return _select(tree, node)
    drawn, child = random_move(backend, tree.arena, 0, tree.moves, count), tree.first_child[node]
    while tree.move[child] != drawn:
        child += 1
    return child


def _any_move(backend: Backend, tree: Tree, count: int) -> int:
    names = _names(backend, tree, count)
    if names == 1 or backend.actor(tree.arena, 0) == 0:
        return random_move(backend, tree.arena, 0, tree.moves, count)
    name = backend.below(names)
    return tree.moves[tree.starts[name] + backend.below(tree.starts[name + 1] - tree.starts[name])]


def _simulate(backend: Backend, tree: Tree, count: int) -> None:
    node, depth = 0, 0
    while count > 0 and tree.line[0] < HORIZON:
        fresh = node != 0 and tree.move[node] >= 0 and tree.visits[node] == 0
        if fresh or (tree.children[node] == 0 and tree.used[0] + count > len(tree.move)):
            break
        seat = backend.actor(tree.arena, 0)
        node = _descend(backend, tree, node, seat, count)
        tree.path[depth], tree.choosers[depth] = node, seat
        depth += 1
        if tree.move[node] >= 0:
            count = _step(backend, tree, tree.move[node])
    while count > 0:
        count = _step(backend, tree, _any_move(backend, tree, count))
    if count != FAULT and backend.survey(tree.standing, tree.arena, 0, tree.values) != FAULT:
        _judge(tree)
        tree.visits[0] += 1
        for at in range(depth):
            tree.visits[tree.path[at]] += 1
            tree.reward[tree.path[at]] += tree.results[tree.choosers[at]]


def _most_visited(tree: Tree, node: int) -> int:
    best = tree.first_child[node]
    for child in range(best + 1, best + tree.children[node]):
        ahead = tree.visits[child] - tree.visits[best]
        if ahead > 0 or (ahead == 0 and tree.reward[child] > tree.reward[best]):
            best = child
    return best


def searched_move(
    backend: Backend, tree: Tree, arena: Arena, moves: Ints, count: int, simulations: int, stop: Ints
) -> int:
    """The move to play in slot 0. After a fault it means nothing, and `tree.line` leads on to the fault."""
    if count == 1:
        return moves[0]
    tree.used[0], tree.children[0], tree.visits[0] = 1, 0, 0
    for _ in range(simulations):
        backend.copy(tree.arena, 0, arena, 0)
        for at in range(count):
            tree.moves[at] = moves[at]
        tree.line[0] = 0
        _simulate(backend, tree, count)
        if backend.faulted() or stop[0]:
            return moves[0]
    tree.line[0] = 0
    best = _most_visited(tree, 0)
    return tree.move[best if tree.move[best] >= 0 else _most_visited(tree, best)]

"""The nodes of a tree search, and how one picks among them."""

import math
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Floats, Ints, floats, ints
from fuzznet_rules.playtest.bots.appraisal import LOSERS

EXPLORATION = 0.7
MOST_FAVOURED = 12


class Nodes(NamedTuple):
    """The nodes of a search. Node 0 is the root, and a node's children lie side by side."""

    move: Ints
    """A move; or for a node that stands for a name, the complement of its place among the names on offer."""
    first_child: Ints
    children: Ints
    visits: Ints
    reward: Floats
    """The sum of results for the seat that chose the node's move."""
    favour: Floats
    """With a strategy: the share of attention that the move's rank among the ratings earns."""
    fates: Ints
    """The seats that are sure to win from here and the seats that are sure to lose, in the bits that `judge` gives."""
    used: Ints
    """Holds the number of nodes."""


def node_room(count: int) -> Nodes:
    return Nodes(ints(count), ints(count), ints(count), ints(count), floats(count), floats(count), ints(count), ints(1))


def rank_children(nodes: Nodes, node: int) -> None:
    """Turns the ratings that lie in the children's `reward` into favour."""
    first, last = nodes.first_child[node], nodes.first_child[node] + nodes.children[node]
    for child in range(first, last):
        nodes.favour[child] = 0.0
    for rank in range(min(last - first, MOST_FAVOURED)):
        top = -1
        for child in range(first, last):
            if nodes.favour[child] == 0.0 and (top < 0 or nodes.reward[child] > nodes.reward[top]):
                top = child
        nodes.favour[top] = 1.0 / (rank + 1)
    for child in range(first, last):
        nodes.reward[child] = 0.0
        nodes.favour[child] = max(nodes.favour[child], 1.0 / (last - first + MOST_FAVOURED))


def rough_log(number: int) -> float:
    """Nearly the natural logarithm. The platform's own may differ in the last bit between machines of a cluster."""
    whole = 0
    while number >> whole > 1:
        whole += 1
    return 0.6931 * (whole - 1 + number / (1 << whole))


def _certainty(fates: int, seat: int) -> int:
    """1 if the seat is sure to win, -1 if it is sure to lose, and otherwise 0."""
    return (fates >> seat & 1) - (fates >> LOSERS + seat & 1)


def most_promising(nodes: Nodes, node: int, seat: int, scale: float) -> int:
    """The child to try, by UCT. `scale` is how widely the seat's results have varied."""
    first, spread = nodes.first_child[node], EXPLORATION * scale * math.sqrt(rough_log(nodes.visits[node] + 1))
    best, best_bound = first, -1e9
    for child in range(first, first + nodes.children[node]):
        visits = nodes.visits[child]
        bound = 50.0 if visits == 0 else nodes.reward[child] / visits + spread / math.sqrt(visits)
        bound += 100.0 * _certainty(nodes.fates[child], seat)
        if bound > best_bound:
            best, best_bound = child, bound
    return best


def most_favoured(nodes: Nodes, node: int, seat: int, scale: float) -> int:
    """The child to try, by PUCT: each starts from its siblings' mean, and is tried sooner the better it is rated."""
    first, total, seen = nodes.first_child[node], 0.0, 0
    for child in range(first, first + nodes.children[node]):
        total, seen = total + nodes.reward[child], seen + nodes.visits[child]
    usual, spread = total / max(seen, 1), EXPLORATION * scale * math.sqrt(seen + 1)
    best, best_bound = first, -1e9
    for child in range(first, first + nodes.children[node]):
        bound = (nodes.reward[child] + usual + spread * nodes.favour[child]) / (nodes.visits[child] + 1)
        bound += 1e5 * _certainty(nodes.fates[child], seat)
        if bound > best_bound:
            best, best_bound = child, bound
    return best


def most_visited(nodes: Nodes, node: int, seat: int) -> int:
    """The child with the most visits. A sure win comes before any, and a sure loss after."""
    best = nodes.first_child[node]
    for child in range(best + 1, best + nodes.children[node]):
        surer = _certainty(nodes.fates[child], seat) - _certainty(nodes.fates[best], seat)
        ahead = surer if surer != 0 else nodes.visits[child] - nodes.visits[best]
        if ahead > 0 or (ahead == 0 and nodes.reward[child] > nodes.reward[best]):
            best = child
    return best


def settle_fates(nodes: Nodes, node: int, seat: int) -> None:
    """Sets what is sure at the node: what is sure after each of the moves that `seat`, or chance, might make there."""
    first, best, fates = nodes.first_child[node], -2, 0
    for child in range(first, first + nodes.children[node]):
        certainty = _certainty(nodes.fates[child], seat) if seat != 0 else 0
        if certainty > best:
            best, fates = certainty, nodes.fates[child]
        elif certainty == best:
            fates &= nodes.fates[child]
    nodes.fates[node] = fates

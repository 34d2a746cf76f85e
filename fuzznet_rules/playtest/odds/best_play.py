"""The chance of reaching a goal, if some players try for it and the others try to prevent it. It is a fraction where
that is practical, and otherwise two close bounds."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from operator import mul
from typing import NamedTuple

from fuzznet_rules.backends.protocol import Backend
from fuzznet_rules.playtest.odds.chance_bounds import LOOPS, ORDERED, Bounds, hem_in, sorted_nodes
from fuzznet_rules.playtest.odds.position_graph import CHANCE, FOR, MET, MISSED, PositionGraph
from fuzznet_rules.search.enumeration import ROOT

MOST_BITS = 1 << 26
"""The most bits in all the different fractions of one graph, past one turn."""
MOST_LOOPING_NODES = 5_000
MOST_TERMS = 200_000
ONE = -1
"""In a sum of unknowns by node, the key of the constant."""


class Chance(NamedTuple):
    low: Fraction
    high: Fraction


def _nodes(bounds: Bounds) -> Iterator[int]:
    return (entry if entry >= 0 else ~entry for entry in islice(bounds.order, bounds.used[ORDERED]))


def _edges(graph: PositionGraph, node: int) -> slice:
    return slice(graph.first_edge[node], graph.first_edge[node + 1])


def _combined(graph: PositionGraph, node: int, children: list[Fraction]) -> Fraction:
    if chooser := graph.chooser[node]:
        return max(children) if chooser == FOR else min(children)
    weights = graph.weight[_edges(graph, node)]
    return Fraction(sum(map(mul, children, weights)), sum(weights))


def _without_loops(bounds: Bounds, most_bits: float) -> Fraction | None:
    """The exact chance in a graph without loops, or None past `most_bits`. Few different chances occur, so nodes hold
    their chance's number, and each different sum is done once."""
    graph, chances, numbers, bits = bounds.graph, [Fraction(0), Fraction(1)], bounds.low, 0
    numbers[MISSED], numbers[MET] = MISSED, MET
    number_of = {chance: number for number, chance in enumerate(chances)}
    sums: dict[tuple[int, tuple[int, ...], bytes], int] = {}
    for node in _nodes(bounds):
        edges = _edges(graph, node)
        children = tuple(map(numbers.__getitem__, graph.target[edges]))
        if (key := (graph.chooser[node], children, graph.weight[edges].tobytes())) not in sums:
            chance = _combined(graph, node, [chances[child] for child in children])
            sums[key] = number_of.setdefault(chance, len(chances))
            if sums[key] == len(chances):
                chances.append(chance)
            if (bits := bits + 512 + 2 * chance.denominator.bit_length()) > most_bits:
                return None
        numbers[node] = sums[key]
    return chances[numbers[ROOT]]


def _ways_on(bounds: Bounds) -> dict[int, int] | None:
    """A child for each player's node whose chance is over 0: one that looks best. Those for the goal are taken working
    back from it, so that with them play has some chance of getting there whatever the others do."""
    graph, low, high = bounds.graph, bounds.low, bounds.high
    waiting = [node for node in _nodes(bounds) if high[node]]
    chosen, reached = dict[int, int](), {MET}
    while waiting:
        for node in waiting:
            children, chooser = graph.target[_edges(graph, node)], graph.chooser[node]
            near = [child for child in children if child in reached and (not chooser or high[child] >= low[node])]
            if near and (chooser in (CHANCE, FOR) or len(near) == len(children)):
                reached.add(node)
                chosen[node] = (max if chooser == FOR else min)(near, key=low.__getitem__)
        if len(left := [node for node in waiting if node not in reached]) == len(waiting):
            return None
        waiting = left
    return chosen


def _solved(bounds: Bounds, chosen: dict[int, int]) -> dict[int, Fraction] | None:
    """The chances when the players go these ways, by eliminating one node's unknown after another."""
    graph, sums, terms = bounds.graph, dict[int, dict[int, Fraction]](), 0
    rank = {node: at for at, node in enumerate(node for node in _nodes(bounds) if node in chosen)}
    for node in rank:
        edges, own = _edges(graph, node), dict[int, Fraction]()
        parts = (
            [(chosen[node], 1)]
            if graph.chooser[node]
            else [*zip(graph.target[edges], graph.weight[edges], strict=True)]
        )
        total = sum(weight for _, weight in parts)
        for child, weight in (part for part in parts if part[0] == MET or part[0] in rank):
            key = ONE if child == MET else child
            own[key] = own.get(key, Fraction(0)) + Fraction(weight, total)
        while known := [key for key in own if key in sums]:
            factor = own.pop(first := min(known, key=rank.__getitem__))
            for key, share in sums[first].items():
                own[key] = own.get(key, Fraction(0)) + factor * share
            if (terms := terms + len(sums[first]) * (1 + factor.denominator.bit_length() // 256)) > MOST_TERMS:
                return None
        leaving = 1 - own.pop(node, Fraction(0))
        sums[node] = {key: share / leaving for key, share in own.items()}
    chances = {ONE: Fraction(1), MET: Fraction(1)}
    for node in reversed(rank):
        chances[node] = sum((share * chances[key] for key, share in sums[node].items()), Fraction(0))
    return chances


def _with_loops(bounds: Bounds) -> Fraction | None:
    """The exact chance in a graph with loops, or None if it isn't found. If no player can better the chances of
    `_ways_on`, they solve the equations, and so lie over the least solution. They also lie under it, since the ways for
    the goal never let play go round for ever while a chance is left."""
    graph, zero = bounds.graph, Fraction(0)
    chosen = _ways_on(bounds) if len(graph.chooser) <= MOST_LOOPING_NODES else None
    if chosen is None or (chances := _solved(bounds, chosen)) is None:
        return None
    for node in _nodes(bounds):
        children = [chances.get(child, zero) for child in graph.target[_edges(graph, node)]]
        if _combined(graph, node, children) != chances.get(node, zero):
            return None
    return chances.get(ROOT, zero)


def best_chance(backend: Backend, graph: PositionGraph, *, must_be_exact: bool) -> Chance:
    """The chance of reaching the goal with best play. No node may be `EITHER`. `must_be_exact` is for a graph without
    loops. Bounds that won't come to rest leave a high of 1."""
    bounds = sorted_nodes(backend, graph)
    has_loops = bool(bounds.used[LOOPS])
    if not has_loops and (exact := _without_loops(bounds, float("inf") if must_be_exact else MOST_BITS)) is not None:
        return Chance(exact, exact)
    if not hem_in(backend, bounds):
        for node in range(ROOT, len(graph.chooser)):
            bounds.high[node] = bounds.whole
    if has_loops and (exact := _with_loops(bounds)) is not None:
        return Chance(exact, exact)
    return Chance(Fraction(bounds.low[ROOT], bounds.whole), Fraction(bounds.high[ROOT], bounds.whole))

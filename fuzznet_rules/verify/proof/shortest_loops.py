"""Finds the shortest play that stays among some stops of a game's graph for good: to the end, or round a loop."""

from collections import deque
from collections.abc import Callable, Container, Iterator, Sequence
from itertools import chain

from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.search.enumeration import RESUME

_MOST_VISITS = 1_000_000


def _spread(
    edges: Sequence[Sequence[tuple[int, int]]], among: Container[int], start: int
) -> Iterator[tuple[int, Moves]]:
    """Each stop that at least one edge leads to from `start`, nearest first, with the moves that get there."""
    waiting, seen = deque[tuple[int, Moves]](), set[int]()

    def go_on(at: int, moves: Moves) -> None:
        for move, to in edges[at]:
            if to in among and to not in seen:
                waiting.appendleft((to, moves)) if move == RESUME else waiting.append((to, (*moves, move)))

    go_on(start, ())
    while waiting:
        at, moves = waiting.popleft()
        if at not in seen:
            seen.add(at)
            yield at, moves
            go_on(at, moves)


def shortest_way(
    edges: Sequence[Sequence[tuple[int, int]]],
    among: Container[int],
    start: int,
    is_rest: Callable[[int], bool],
    known: Moves,
) -> Moves:
    """The shortest play from `start` that stays `among` the stops for good. `known` is one such way. A loop starts and
    ends at a rest. In a very large graph it may stop at a short one."""
    best, visits = known, 0
    for at, there in chain([(start, ())] if start in among else [], _spread(edges, among, start)):
        if len(there) >= len(best) or visits > _MOST_VISITS:
            break
        if not edges[at]:
            return there
        for again, round_trip in _spread(edges, among, at) if is_rest(at) else ():
            visits += 1
            if again == at or len(there) + len(round_trip) >= len(best):
                best = min(best, there + round_trip, key=len)
                break
    return best

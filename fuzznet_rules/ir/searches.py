"""What the searches of a graph mean, which every back end must match."""

from collections.abc import Callable, Sequence

from fuzznet_rules.ir.expressions import Graph

OPEN, GOAL = 1, 2


def fewest_steps(graph: Graph, points: int, start: int, step: Callable[[int, int], int]) -> int:
    steps, reached = {start: 0}, [start]
    for here in reached:
        for there in graph[here] if graph else range(points):
            if there not in steps and (found := step(here, there)):
                if found == GOAL:
                    return steps[here] + 1
                steps[there] = steps[here] + 1
                reached.append(there)
    return 0


def links_at(ends: Graph, points: int) -> list[list[tuple[int, int]]]:
    """For each point, its links, each with the point at the other end."""
    found: list[list[tuple[int, int]]] = [[] for _ in range(points)]
    for link, (one, other) in enumerate(ends):
        found[one].append((link, other))
        found[other].append((link, one))
    return found


def longest_trail(ends: Graph, lengths: Sequence[int], is_passable: Sequence[int]) -> int:
    left, links = list(lengths), links_at(ends, len(is_passable))

    def onward(point: int) -> int:
        best = 0
        for link, far in links[point]:
            if length := left[link]:
                left[link] = 0
                best = max(best, length + (onward(far) if is_passable[far] else 0))
                left[link] = length
        return best

    return max(map(onward, range(len(is_passable))))

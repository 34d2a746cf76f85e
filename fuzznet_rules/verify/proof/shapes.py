"""The simplest shapes that hold a cloud of points: the equations that they all meet, and the edges of their hull."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import gcd
from typing import TypeAlias

Point: TypeAlias = tuple[int, int]


class Equations:
    """The equations that some points all meet. Each is the factors of some coordinates, by place, in a sum that is the
    same for every point so far. Each has one coordinate of its own, and otherwise uses the earliest that will do."""

    def __init__(self, points: Iterable[Sequence[int]]) -> None:
        self._origin: Sequence[int] = ()
        self.sums: list[dict[int, int]] = []
        for point in points:
            self.add(point)

    def excess(self, factors: dict[int, int], point: Sequence[int]) -> int:
        return sum(factor * (point[place] - self._origin[place]) for place, factor in factors.items())

    def constant(self, factors: dict[int, int]) -> int:
        return sum(factor * self._origin[place] for place, factor in factors.items())

    def add(self, point: Sequence[int]) -> None:
        if not self._origin:
            self._origin, self.sums = point, [{place: 1} for place in range(len(point))]
        excesses = [self.excess(factors, point) for factors in self.sums]
        if (first := next((at for at, excess in enumerate(excesses) if excess), None)) is None:
            return
        lost, by = self.sums.pop(first), excesses.pop(first)
        for at, (factors, excess) in enumerate(zip(self.sums, excesses, strict=True)):
            if excess:
                mixed = {one: by * factors.get(one, 0) - excess * lost.get(one, 0) for one in sorted(lost | factors)}
                divisor = gcd(*mixed.values())
                self.sums[at] = {one: factor // divisor for one, factor in mixed.items() if factor}


def hull_edges(points: Iterable[Point]) -> Iterator[tuple[int, int, int]]:
    """Each `a`, `b` and `c` such that `a * x + b * y <= c` is an edge that slopes by a whole number, one way or the
    other."""
    ordered = sorted(set(points))
    for side in (ordered, ordered[::-1]):
        chain: list[Point] = []
        for x, y in side:
            while len(chain) > 1:
                (x0, y0), (x1, y1) = chain[-2:]
                if (x1 - x0) * (y - y0) > (y1 - y0) * (x - x0):
                    break
                chain.pop()
            chain.append((x, y))
        for (x0, y0), (x1, y1) in pairwise(chain):
            divisor = gcd(x1 - x0, y1 - y0)
            a, b = (y1 - y0) // divisor, (x0 - x1) // divisor
            if min(abs(a), abs(b)) == 1:
                yield a, b, a * x0 + b * y0

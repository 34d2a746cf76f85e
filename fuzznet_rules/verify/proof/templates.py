"""Lemmas from templates: what is true of every sampled position, and false of one that a proof can't get past."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, product
from math import gcd

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Const, Expr, cells_read, nodes
from fuzznet_rules.verify.proof.quantities import KeyedFact, Quantities, Worded
from fuzznet_rules.verify.proof.shapes import Equations, hull_edges

_FEWEST_SAMPLES = 20
_MOST_PAIRS = 600
_LARGEST_FACTOR = 1000


class _Cloud:
    """The numbers of the samples in which a guard holds."""

    def __init__(self, guard: Worded | None, points: list[Sequence[int]]) -> None:
        self.guard, self.points = guard, points
        self.edges: dict[tuple[int, int], list[tuple[int, int, int]]] = {}

    @cached_property
    def equations(self) -> Equations:
        return Equations(self.points)

    @cached_property
    def columns(self) -> list[tuple[int, ...]]:
        return list(zip(*self.points, strict=True))

    def add(self, point: Sequence[int]) -> None:
        self.points.append(point)
        self.equations.add(point)
        vars(self).pop("columns", None)
        for (x, y), edges in self.edges.items():
            edges[:] = [(a, b, c) for a, b, c in edges if a * point[x] + b * point[y] <= c]

    def edges_of(self, x: int, y: int) -> list[tuple[int, int, int]]:
        """The edges of two numbers' hull that half of the samples lead to expect, and that the other half keep to,
        which are less likely to be luck."""
        if (x, y) not in self.edges:
            points = list(zip(self.columns[x], self.columns[y], strict=True))
            edges, seen = hull_edges(points[: len(points) // 2]), set(points)
            self.edges[x, y] = [(a, b, c) for a, b, c in edges if all(a * u + b * v <= c for u, v in seen)]
        return self.edges[x, y]


class Templates:
    """Makes lemmas that fit the samples. `landmarks` are expressions whose constants make likely bounds."""

    def __init__(self, quantities: Quantities, samples: Iterable[Sequence[int]], landmarks: Sequence[Expr]) -> None:
        self._quantities, self._numbers, self._facts = quantities, quantities.numbers, quantities.facts
        self._measure = compile_expressions(*(one.value for one in self._numbers))
        self._tests = [compile_expressions(*fact.values) for fact in self._facts]
        self._number_reads = [cells_read(one.value) for one in self._numbers]
        self._fact_reads = [cells_read(*fact.values) for fact in self._facts]
        constants = {node.value for node in nodes(*landmarks) if isinstance(node, Const)}
        constants.update(end for one in self._numbers for end in (one.value.low, one.value.high))
        self._landmarks = sorted({sign * (one + step) for one in constants for step in (-1, 0, 1) for sign in (1, -1)})
        self._truths = [bytearray() for _ in self._facts]
        """For each fact, a byte for each key of each sample."""
        self._masks: dict[int, int] = {}
        self._clouds: dict[tuple[int, bool] | None, _Cloud] = {}
        self._points: list[Sequence[int]] = []
        for cells in samples:
            self.allow(cells)

    def allow(self, cells: Sequence[int]) -> None:
        """Adds a sample, so that from now on every lemma is true of this position."""
        self._points.append(point := self._measure(cells))
        for truths, test in zip(self._truths, self._tests, strict=True):
            truths.extend(test(cells))
        self._masks.clear()
        for guard, cloud in self._clouds.items():
            if guard is None or self._truths[guard[0]][-1] == guard[1]:
                cloud.add(point)

    def against(self, cells: Sequence[int], about: Collection[int]) -> Iterator[Worded]:
        """Lemmas that are false of this position and read one of the cells that it is `about`, the likeliest first."""
        if not self._points:
            return
        point, truths = self._measure(cells), [test(cells) for test in self._tests]
        near = [at for at, reads in enumerate(self._number_reads) if not reads.isdisjoint(about)]
        plain = [at for at, fact in enumerate(self._facts) if not fact.axes]
        guarded = [self._cloud((at, bool(truths[at][0]))) for at in plain]
        guarded = [one for one in guarded if _FEWEST_SAMPLES <= len(one.points) < len(self._points)]
        guarded.sort(key=lambda one: -len(one.points))
        families: list[Callable[[_Cloud, Sequence[int], Sequence[int]], Iterator[Worded]]]
        families = [self._equations, self._bounds, self._remainders, self._edges]
        yield from self._equations(whole := self._cloud(None), point, near)
        yield from self._implications(truths, about)
        for cloud, family in (*product([whole], families[1:]), *((c, f) for f in families for c in guarded)):
            for lemma in family(cloud, point, near):
                guard = cloud.guard
                yield (
                    Worded(f"{guard.words} implies {lemma.words}", build.implies(guard.value, lemma.value))
                    if guard
                    else lemma
                )

    def equations(self) -> Iterator[Worded]:
        """Those that all the samples keep to."""
        for factors in self._cloud(None).equations.sums if self._points else ():
            if max(map(abs, factors.values())) <= _LARGEST_FACTOR:
                yield self._compared(factors, "==", self._cloud(None).equations.constant(factors))

    def _cloud(self, guard: tuple[int, bool] | None) -> _Cloud:
        if guard not in self._clouds:
            cloud = _Cloud(None, list(self._points))
            if guard:
                fact, holds, truths = self._facts[guard[0]], guard[1], self._truths[guard[0]]
                points = [point for point, truth in zip(self._points, truths, strict=True) if truth == holds]
                cloud = _Cloud(Worded(fact.said(holds, ()), _as(holds, fact.values[0])), points)
            self._clouds[guard] = cloud
        return self._clouds[guard]

    def _compared(self, factors: Mapping[int, int], relation: str, constant: int) -> Worded:
        """The lemma that a sum is equal to the constant, or at most it, written without minus signs where it can be."""
        sides = [{at: sign * factor for at, factor in factors.items() if sign * factor > 0} for sign in (1, -1)]
        if not sides[0] or (relation == "==" and sides[1] and len(sides[1]) < len(sides[0])):
            sides, constant, relation = sides[::-1], -constant, {"<=": ">="}.get(relation, relation)
        left, right = (
            " + ".join((f"{factor} * " if factor > 1 else "") + self._numbers[at].words for at, factor in side.items())
            for side in sides
        )
        right = (
            f"{right} {'+' if constant > 0 else '-'} {abs(constant)}" if right and constant else right or f"{constant}"
        )
        first, second = (
            [build.scale(self._numbers[at].value, factor) for at, factor in side.items()] for side in sides
        )
        pair = build.total(first), build.total(second, constant)
        value = build.equal(*pair) if relation == "==" else build.at_most(*pair[:: 1 if relation == "<=" else -1])
        return Worded(f"{left} {relation} {right}", value)

    def _equations(self, cloud: _Cloud, point: Sequence[int], near: Sequence[int]) -> Iterator[Worded]:
        equations = cloud.equations
        for factors in sorted(equations.sums, key=len):
            small = max(map(abs, factors.values())) <= _LARGEST_FACTOR
            if small and equations.excess(factors, point) and not factors.keys().isdisjoint(near):
                yield self._compared(factors, "==", equations.constant(factors))

    def _bounds(self, cloud: _Cloud, point: Sequence[int], near: Sequence[int]) -> Iterator[Worded]:
        """Bounds that `point` breaks. What was reached often is taken for the bound, and otherwise the next number that
        the rules mention."""
        for at, sign in product(near, (1, -1)):
            column = cloud.columns[at]
            reached = max(column) if sign > 0 else -min(column)
            place = min(bisect_left(self._landmarks, reached), len(self._landmarks) - 1)
            bound = reached if column.count(sign * reached) >= _FEWEST_SAMPLES else self._landmarks[place]
            if reached <= bound < sign * point[at]:
                yield self._compared({at: sign}, "<=", bound)

    def _remainders(self, cloud: _Cloud, point: Sequence[int], near: Sequence[int]) -> Iterator[Worded]:
        for at in near:
            number, first = self._numbers[at], cloud.columns[at][0]
            if (step := gcd(*(value - first for value in set(cloud.columns[at])))) > 1 and (point[at] - first) % step:
                remainder = build.binary("mod", number.value, build.const(step))
                words = f"{number.words} mod {step} == {first % step}"
                yield Worded(words, build.equal(remainder, build.const(first % step)))

    def _edges(self, cloud: _Cloud, point: Sequence[int], near: Sequence[int]) -> Iterator[Worded]:
        wide = [at for at, one in enumerate(self._numbers) if one.value.high - one.value.low > 1]
        pairs = [pair for pair in combinations(wide, 2) if pair[0] in near or pair[1] in near][:_MOST_PAIRS]
        broken = [
            (
                -sum(a * u + b * v == c for u, v in set(zip(cloud.columns[x], cloud.columns[y], strict=True))),
                x,
                y,
                a,
                b,
                c,
            )
            for x, y in pairs
            for a, b, c in cloud.edges_of(x, y)
            if a * point[x] + b * point[y] > c and max(abs(a), abs(b)) <= _LARGEST_FACTOR
        ]
        for _, x, y, a, b, c in sorted(broken, key=lambda edge: (edge[-1] != 0, edge)):
            yield self._compared({x: a, y: b}, "<=", c)

    def _mask(self, at: int, holds: bool) -> int:
        if at not in self._masks:
            self._masks[at] = int.from_bytes(self._truths[at])
        return self._masks[at] if holds else self._masks[at] ^ int.from_bytes(b"\1" * len(self._truths[at]))

    def _implications(self, truths: Sequence[Sequence[int]], about: Collection[int]) -> Iterator[Worded]:
        """Lemmas against one fact, or two about one key, that this position has and no sample has."""
        facts, near = self._facts, {at for at, reads in enumerate(self._fact_reads) if not reads.isdisjoint(about)}
        here = [(at, holds) for at in range(len(facts)) for holds in (True, False) if holds in truths[at]]
        masks = {one: self._mask(*one) for one in here}
        keys = {(at, holds): int.from_bytes(bytes(truth == holds for truth in truths[at])) for at, holds in here}
        for at, holds in here:
            if at in near and not masks[at, holds]:
                yield self._never([(facts[at], holds)])
        for first, second in combinations((one for one in here if masks[one]), 2):
            comparable = facts[first[0]].axes == facts[second[0]].axes and (first[0] in near or second[0] in near)
            if comparable and keys[first] & keys[second] and not masks[first] & masks[second]:
                ordered = sorted((first, second), key=lambda one: masks[one].bit_count())
                yield self._never([(facts[at], holds) for at, holds in ordered])

    def _never(self, together: Sequence[tuple[KeyedFact, bool]]) -> Worded:
        *given, (last, holds) = together
        names = self._quantities.names(len(last.axes))
        words = " implies ".join([*(fact.said(so, names) for fact, so in given), last.said(not holds, names)])
        binders = ", ".join(f"{name} in {source}" for name, source in zip(names, last.sources, strict=True))
        cases = ((_as(not so, fact.values[key]) for fact, so in together) for key in range(len(last.values)))
        return Worded(f"every {binders}: {words}" if names else words, build.every(map(build.some, cases)))


def _as(holds: bool, value: Expr) -> Expr:
    return value if holds else build.negate(value)

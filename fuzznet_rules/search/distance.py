"""Turns a formula into a distance: 0 exactly where it holds, and smaller the nearer a position seems to be.

The distance only steers the search. It never faults, and what it finds is judged by the formula itself.
"""

from collections.abc import Sequence
from functools import partial

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.program import Program

FAR = 1 << 20
MOST_PARTS = 16
"""A goal with more conditions than this has them measured in groups."""
STEP = 4
"""The distance of one false flag, or of a number being off by one."""
_LOOK_INTO_COUNTS = 8
"""A count of at most this many conditions is measured by the distances of the conditions themselves."""


def _least(distances: Sequence[e.Expr]) -> e.Expr:
    if len(distances) < 2:
        return distances[0] if distances else build.const(FAR)
    return build.binary("min", _least(distances[::2]), _least(distances[1::2]))


def _sum_of_least(distances: list[e.Expr], how_many: int) -> e.Expr:
    if how_many > len(distances):
        return build.const(FAR)
    least = []
    for _ in range(how_many):
        smallest, rest = distances[0], []
        for other in distances[1:]:
            rest.append(build.binary("max", smallest, other))
            smallest = build.binary("min", smallest, other)
        least.append(smallest)
        distances = rest
    return build.total(least)


class Distances:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.total = partial(build.without_faults, done={})
        self._known: dict[tuple[e.Expr, bool], e.Expr] = {}
        system = (build.load(program.ending), build.load(program.over))
        self._triggers = {
            number: ending.condition
            for number, ending in enumerate(program.endings, 1)
            if not any(node in system for node in e.nodes(ending.condition))
        }

    def of(self, formula: e.Expr) -> list[e.Expr]:
        """The formula itself, and then the distance to each of the conditions that make it up."""
        formula = self.total(formula)
        parts = _conditions(formula)
        groups = [build.every(parts[first::MOST_PARTS]) for first in range(min(len(parts), MOST_PARTS))]
        return [formula, *(self._to(group, True) for group in groups)]

    def _to(self, node: e.Expr, wanted: bool) -> e.Expr:
        if (node, wanted) not in self._known:
            self._known[node, wanted] = build.clamp(self._measure(node, wanted), 0, FAR)
        return self._known[node, wanted]

    def _measure(self, node: e.Expr, wanted: bool) -> e.Expr:
        match node:
            case e.Const():
                return build.const(0 if bool(node.value) == wanted else FAR)
            case e.Not():
                return self._to(node.operand, not wanted)
            case e.Named():
                return self._to(node.operand, wanted)
            case e.All() | e.Some():
                parts = [self._to(part, wanted) for part in node.parts]
                return build.total(parts) if isinstance(node, e.All) == wanted else _least(parts)
            case e.If():
                return self._either(node.condition, node.then, node.otherwise, wanted)
            case e.Load() if node.array is self._program.over and wanted:
                return self._unless(node, self._to_ending(list(self._triggers)))
            case e.Binary(operator="eq" | "lt" | "le"):
                return self._comparison(node, wanted)
            case _:
                return self._unless(node if wanted else build.negate(node), build.FALSE)

    def _unless(self, holds: e.Expr, further: e.Expr) -> e.Expr:
        return build.choose(holds, build.FALSE, build.shift(further, STEP))

    def _to_ending(self, endings: Sequence[int]) -> e.Expr:
        triggers = [self.total(self._triggers[ending]) for ending in endings if ending in self._triggers]
        return _least([self._to(trigger, True) for trigger in triggers]) if triggers else build.FALSE

    def _either(self, condition: e.Expr, then: e.Expr, otherwise: e.Expr, wanted: bool) -> e.Expr:
        sides = ((True, then), (False, otherwise))
        return _least([build.total((self._to(condition, way), self._to(side, wanted))) for way, side in sides])

    def _comparison(self, node: e.Binary, wanted: bool) -> e.Expr:
        left, right = node.left, node.right
        holds = node if wanted else build.negate(node)
        if isinstance(left, e.If) and isinstance(right, e.Const):
            then, otherwise = (build.binary(node.operator, side, right) for side in (left.then, left.otherwise))
            return self._either(left.condition, then, otherwise, wanted)
        if wanted and any(isinstance(side, e.Load) and side.array is self._program.ending for side in (left, right)):
            endings = [right.low] if node.operator == "eq" else list(self._triggers)
            return self._unless(holds, self._to_ending(endings))
        if node.operator != "eq":
            gap = int(node.operator == "lt")
            return self._at_most(left, right, gap) if wanted else self._at_most(right, left, 1 - gap)
        if any(isinstance(side, e.Load) and side.array.domain.sort.family != "number" for side in (left, right)):
            return self._unless(holds, build.FALSE)
        if wanted:
            return build.total((self._at_most(left, right, 0), self._at_most(right, left, 0)))
        return _least([self._at_most(left, right, 1), self._at_most(right, left, 1)])

    def _at_most(self, left: e.Expr, right: e.Expr, gap: int) -> e.Expr:
        """The distance to `left + gap <= right`."""
        if isinstance(left, e.Const) and (count := _small_count(right)):
            return _sum_of_least([self._to(flag, True) for flag in count.terms], left.value + gap - count.constant)
        if isinstance(right, e.Const) and (count := _small_count(left)):
            must_fail = len(count.terms) + count.constant + gap - right.value
            return _sum_of_least([self._to(flag, False) for flag in count.terms], must_fail)
        if left.low + gap > right.high:
            return build.const(FAR)
        return build.scale(build.clamp(build.shift(build.subtract(left, right), gap), 0, FAR), STEP)


def _conditions(node: e.Expr) -> list[e.Expr]:
    """Formulas that all hold exactly when `node` does."""
    match node:
        case e.All():
            return list(dict.fromkeys(condition for part in node.parts for condition in _conditions(part)))
        case e.Not(operand=e.Some(parts=parts)):
            return _conditions(build.every(map(build.negate, parts)))
        case e.Binary(operator="eq", left=e.If() as left, right=e.Const() as right):
            then, otherwise = build.equal(left.then, right), build.equal(left.otherwise, right)
            if otherwise is build.FALSE:
                return _conditions(build.every((left.condition, then)))
            if then is build.FALSE:
                return _conditions(build.every((build.negate(left.condition), otherwise)))
    return [node]


def _small_count(node: e.Expr) -> e.Sum | None:
    is_small = isinstance(node, e.Sum) and len(node.terms) <= _LOOK_INTO_COUNTS
    return (
        node
        if isinstance(node, e.Sum) and is_small and all(0 <= one.low <= one.high <= 1 for one in node.terms)
        else None
    )

"""Works out which seats can tell the value of an expression from what they see, and from what they already know."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.expressions import Array, Expr, Var
from fuzznet_rules.ir.unrolling import FOR_PROOFS, Unroller

Seers: TypeAlias = tuple[Expr, ...]
"""By seat, whether it sees. None of the formulas can fault, and each reads only what its own seat can see."""
_MOST_CASES = 5_000


class Sight:
    """Works out which seats can tell a value. It errs towards saying that a seat can't."""

    def __init__(self, to_move: Array, *, is_needed: bool) -> None:
        self._seats = [build.const(seat) for seat in to_move.domain.values]
        self._to_move = build.load(to_move)
        self.everybody: Seers = (build.TRUE,) * len(self._seats)
        self.nobody: Seers = (build.FALSE,) * len(self._seats)
        self.written_out = Unroller(FOR_PROOFS)
        """A fold is judged more finely one value at a time."""
        self.is_needed = is_needed
        """Whether the game has secrets."""

    def only(self, seat: Expr) -> Seers:
        return tuple(build.equal(seat, one) for one in self._seats)

    def of_part(self, array: Array, index: Expr, size: int) -> Seers:
        """Who sees part `index` of an array that is cut into `size` parts."""
        if array.seen_by in ("all", "nobody"):
            return self.everybody if array.seen_by == "all" else self.nobody
        owner = build.binary("div", build.without_faults(index), build.const(size // len(self._seats)))
        owners = self.only(build.shift(owner, 1))
        return owners if array.seen_by == "owner" else tuple(map(build.negate, owners))

    def of(self, values: Iterable[Expr], known: Mapping[Expr | Array, Seers] = MappingProxyType({})) -> Seers:
        """Who can work all the values out. Nobody knows a local that isn't among the `known`."""
        if not self.is_needed:
            return self.everybody
        found = self._of(values := list(values), known)
        if found == self.everybody or not any(one.loops for one in values):
            return found
        return self._of(map(self.written_out, values), known)

    def _of(self, values: Iterable[Expr], known: Mapping[Expr | Array, Seers]) -> Seers:
        done, plain = dict[Expr, Seers](), dict[Expr, Expr]()

        def visit(node: Expr) -> Seers:
            if not (node.reads or node.variables) or (told := known.get(node)) == self.everybody:
                return self.everybody
            if node not in done:
                done[node] = self.either(told, work_out(node)) if told else work_out(node)
            return done[node]

        def work_out(node: Expr) -> Seers:
            if isinstance(node, Var):
                return self.nobody
            if isinstance(node, e.Load):
                cells = known.get(node.array) or self.of_part(node.array, node.index, node.array.size)
                return self.both([visit(node.index), cells])
            if isinstance(node, e.Fold):
                each = self._of([node.body], ChainMap({node.var: self.everybody}, known))  # type: ignore[arg-type]
                return tuple(build.fold("every", node.var, one) for one in each)
            if isinstance(node, e.Search):
                (one, other), told = node.bound, dict.fromkeys(node.bound, self.everybody)
                each = self._of(node.parts, ChainMap(told, known))  # type: ignore[arg-type]
                return tuple(build.fold("every", one, build.fold("every", other, seer)) for seer in each)
            if isinstance(node, e.If):
                condition = build.without_faults(node.condition, plain)
                sides = zip(visit(node.then), visit(node.otherwise), strict=True)
                return self.both([visit(node.condition), tuple(build.choose(condition, *pair) for pair in sides)])
            parts = e.operands(node)
            seers = self.both(map(visit, parts))
            if isinstance(node, e.All | e.Some) and seers != self.everybody:
                first = parts[: next(at for at, part in enumerate(parts) if visit(part) != self.everybody)]
                values = [build.without_faults(part, plain) for part in first]
                decided = build.some(map(build.negate, values) if isinstance(node, e.All) else values)
                return tuple(build.some((decided, one)) for one in seers)
            return seers

        return self.both(map(visit, values))

    def both(self, seers: Iterable[Seers]) -> Seers:
        return tuple(map(build.every, zip(self.everybody, *dict.fromkeys(seers), strict=True)))

    def either(self, *seers: Seers) -> Seers:
        return tuple(map(build.some, zip(*seers, strict=True)))

    def lasts(self, value: Expr) -> bool:
        """Whether the value stays as it is until the turn ends."""
        return not value.reads or all(one is self._to_move for one in e.nodes(value) if isinstance(one, e.Load))

    def lasting(self, seers: Seers) -> Seers:
        """Those of the seers that can still be picked out after the position has changed."""
        return tuple(one if self.lasts(one) else build.FALSE for one in seers)

    def includes(self, seers: Seers, seat: Expr, given: Iterable[Expr] = (), aliases: Mapping[Var, Expr] = {}) -> bool:
        """Whether the seat is one of the seers wherever all that is `given` holds. `aliases` are what locals equal."""
        if seers == self.everybody:
            return True
        facts = [build.without_faults(one) for one in given if self.lasts(one)]
        wanted = build.every(map(build.implies, self.only(seat), seers))
        return self._always(build.substitute(wanted, aliases)) or (
            bool(facts) and self._always(build.substitute(build.implies(build.every(facts), wanted), aliases))
        )

    def _always(self, formula: Expr) -> bool:
        waiting = [formula]
        for _ in range(_MOST_CASES):
            if not waiting:
                return True
            if (case := waiting.pop()) is not build.TRUE:
                if (case := self.written_out(case)).loops:
                    return False
                parts = e.nodes(case)
                small = (one for one in parts if isinstance(one, Var) and one.high - one.low <= len(self._seats))
                if (part := self._to_move if self._to_move in parts else next(small, None)) is None:
                    return False
                waiting += (build.replaced(case, {part: build.const(at)}) for at in range(part.low, part.high + 1))
        return False

"""Works out which seats can tell the value of an expression from what they have seen."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.expressions import Array, Expr, Var

Seers: TypeAlias = tuple[Expr, ...]
"""By seat, whether it is one. None of them can fault, and each reads only what its own seat can see."""
_MOST_CASES = 5_000


class Sight:
    """It errs towards saying that a seat can't. A local that it hasn't been told of is known to all."""

    def __init__(self, to_move: Array, *, is_needed: bool) -> None:
        self._seats = [build.const(seat) for seat in to_move.domain.values]
        self._to_move = build.load(to_move)
        self.everybody: Seers = (build.TRUE,) * len(self._seats)
        self.nobody: Seers = (build.FALSE,) * len(self._seats)
        self.is_needed = is_needed
        """Whether the game has secrets."""
        self.secret_locals: set[Var] = set()
        self._locals: dict[Expr, Seers] = {}
        self._aliases: dict[Var, Expr] = {}
        self._conditions: list[Expr] = []

    def only(self, seat: Expr) -> Seers:
        return tuple(build.equal(seat, one) for one in self._seats)

    def of_part(self, array: Array, index: Expr, size: int) -> Seers:
        """Who sees part `index` of an array that is cut into `size` parts."""
        if array.seen_by in ("all", "nobody"):
            return self.everybody if array.seen_by == "all" else self.nobody
        owner = build.binary("div", build.without_faults(index), build.const(size // len(self._seats)))
        owners = self.only(build.shift(owner, 1))
        return owners if array.seen_by == "owner" else tuple(map(build.negate, owners))

    def of(self, values: Iterable[Expr], shown: Collection[Expr] = ()) -> Seers:
        """Who can work them all out, given that all know those that are `shown`."""
        if not self.is_needed:
            return self.everybody
        done, plain = dict.fromkeys(shown, self.everybody), dict[Expr, Expr]()

        def visit(node: Expr) -> Seers:
            if node not in done:
                done[node] = work_out(node) if node.reads or node.variables else self.everybody
            return done[node]

        def work_out(node: Expr) -> Seers:
            if isinstance(node, Var):
                return self._locals.get(node, self.everybody)
            if isinstance(node, e.Load):
                return self.both([visit(node.index), self.of_part(node.array, node.index, node.array.size)])
            if isinstance(node, e.If):
                condition, sides = (
                    build.without_faults(node.condition, plain),
                    (visit(node.then), visit(node.otherwise)),
                )
                taken = tuple(build.choose(condition, *pair) for pair in zip(*sides, strict=True))
                return self.both([visit(node.condition), taken])
            parts = e.operands(node)
            seers = self.both(map(visit, parts))
            if isinstance(node, e.All | e.Some) and seers != self.everybody:
                known = parts[: next(at for at, part in enumerate(parts) if visit(part) != self.everybody)]
                values = [build.without_faults(part, plain) for part in known]
                decided = build.some(map(build.negate, values) if isinstance(node, e.All) else values)
                return tuple(build.some((decided, one)) for one in seers)
            return seers

        return self.both(map(visit, values))

    def both(self, seers: Iterable[Seers]) -> Seers:
        return tuple(map(build.every, zip(self.everybody, *dict.fromkeys(seers), strict=True)))

    def either(self, *seers: Seers) -> Seers:
        return tuple(map(build.some, zip(*seers, strict=True)))

    def lasts(self, value: Expr) -> bool:
        """Whether it stays as it is until the turn ends."""
        return not value.reads or all(one is self._to_move for one in e.nodes(value) if isinstance(one, e.Load))

    def declare(self, var: Var, seers: Seers) -> None:
        if self.is_needed:
            self._locals[var] = lasting = tuple(one if self.lasts(one) else build.FALSE for one in seers)
            self.secret_locals.update([var] if lasting != self.everybody else [])

    def remembering(self, value: Expr) -> Seers:
        """Who knows what it was, whatever has happened to the position since."""
        read = (one for one in e.nodes(value) if isinstance(one, e.Load | Var))
        ways = (tuple(one if self.lasts(one) else build.FALSE for one in self.of(part)) for part in ([value], read))
        return self.either(*ways)

    def bind(self, var: Var, value: Expr) -> None:
        if not self.is_needed:
            return
        self.declare(var, self.remembering(value))
        if self.lasts(value):
            self._aliases[var] = build.substitute(build.without_faults(value), self._aliases)

    def learn(self, values: Iterable[Expr], seers: Seers) -> None:
        """For the rest of the block, they know those of these that are locals."""
        for var in (one for one in values if isinstance(one, Var) and one in self._locals):
            self.declare(var, self.either(self._locals[var], seers))

    @contextmanager
    def block(self) -> Iterator[None]:
        earlier = dict(self._locals)
        yield
        self._locals.update(earlier)

    @contextmanager
    def branch(self, condition: Expr) -> Iterator[None]:
        """Around what is reached or not according to `condition`."""
        self._conditions.append(condition)
        yield
        self._conditions.pop()

    def knows_the_way(self, seat: Expr) -> bool:
        """Whether that seat can tell which branches were taken to get here."""
        return self._is_among(seat, self.both(map(self.remembering, self._conditions)), ())

    def is_plain_to_all(self, actor: Expr) -> bool:
        """Whether it tells nobody anything that this seat is asked to move here."""
        return self.both(map(self.remembering, (actor, *self._conditions))) == self.everybody

    def is_seen_by(self, seat: Expr, values: Sequence[Expr], given: Sequence[Expr] = ()) -> bool:
        """Whether that seat can always work them out, wherever all that is `given` holds."""
        seers = self.of(values)
        return self._is_among(seat, seers, ()) or (bool(given) and self._is_among(seat, seers, given))

    def _is_among(self, seat: Expr, seers: Seers, given: Sequence[Expr]) -> bool:
        if seers == self.everybody:
            return True
        facts = [build.without_faults(one) for one in given if self.lasts(one)]
        wanted = build.every(map(build.implies, self.only(seat), seers))
        waiting = [build.substitute(build.implies(build.every(facts), wanted), self._aliases)]
        for _ in range(_MOST_CASES):
            if not waiting:
                return True
            if (case := waiting.pop()) is not build.TRUE:
                small = (
                    one for one in e.nodes(case) if isinstance(one, Var) and one.high - one.low <= len(self._seats)
                )
                if (part := self._to_move if self._to_move in e.nodes(case) else next(small, None)) is None:
                    return False
                waiting += (build.replaced(case, {part: build.const(at)}) for at in range(part.low, part.high + 1))
        return False

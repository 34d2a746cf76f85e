"""Shared terms over integers, with constants folded as they are built.

Every term is total, and its value lies in `low..high` under every assignment of its unknowns. The encoding takes its
widths from those intervals, so nothing may narrow one on trust: `narrow` really clamps. Truth values are 0 and 1.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, assert_never

Op: TypeAlias = Literal[
    "const", "unknown", "sum", "mul", "div", "mod", "bit", "table", "narrow", "opaque",
    "ite", "eq", "le", "not", "and", "linked",
]  # fmt: skip
_SMALL = 64


@dataclass(eq=False, slots=True, repr=False)
class Term:
    """A term, which is never changed once it is made. `data` is a sum's constant, a table's entries, which bit is
    meant, or the two ends of each of a graph's edges."""

    op: Op
    operands: tuple["Term", ...]
    data: tuple[int, ...]
    low: int
    high: int


class Terms:
    """Makes terms. Equal terms from one maker are the same object."""

    def __init__(self) -> None:
        self._shared: dict[tuple[object, ...], Term] = {}
        self._constants: dict[int, Term] = {}
        self.false, self.true = self.const(0), self.const(1)

    @property
    def count(self) -> int:
        return len(self._shared)

    def _make(self, op: Op, operands: tuple[Term, ...], low: int, high: int, data: tuple[int, ...] = ()) -> Term:
        if low == high:
            return self.const(low)
        key = (op, operands, data)
        term = self._shared.get(key)
        if term is None:
            term = self._shared[key] = Term(op, operands, data, low, high)
        return term

    def const(self, value: int) -> Term:
        term = self._constants.get(value)
        if term is None:
            term = self._constants[value] = Term("const", (), (), int(value), int(value))
        return term

    def unknown(self, low: int, high: int) -> Term:
        return self.const(low) if low == high else Term("unknown", (), (), low, high)

    def sum(self, terms: Iterable[Term], constant: int = 0) -> Term:
        kept = []
        for term in terms:
            if term.op == "const":
                constant += term.low
            elif term.op == "sum" and len(term.operands) == 1:
                kept.append(term.operands[0])
                constant += term.data[0]
            else:
                kept.append(term)
        if len(kept) == 1 and not constant:
            return kept[0]
        if kept and all(term.op == "table" and term.operands == kept[0].operands for term in kept):
            rows = zip(*(term.data for term in kept), strict=True)
            return self.table_from(tuple(sum(row, constant) for row in rows), kept[0].operands[0])
        low, high = sum(term.low for term in kept), sum(term.high for term in kept)
        return self._make("sum", tuple(kept), low + constant, high + constant, (constant,))

    def mul(self, left: Term, right: Term) -> Term:
        if self.true in (left, right):
            return right if left is self.true else left
        if left.op == "table" and right.op == "const":
            return self._mapped(left, lambda value: value * right.low)
        corners = [a * b for a in (left.low, left.high) for b in (right.low, right.high)]
        return self._make("mul", (left, right), min(corners), max(corners))

    def div(self, left: Term, right: Term) -> Term:
        """`left` divided by `right`, rounded down, or 0 for a divisor of 0."""
        divisors = [d for d in (right.low, -1, 0, 1, right.high) if right.low <= d <= right.high]
        corners = [a // b if b else 0 for a in (left.low, left.high) for b in divisors]
        return self._make("div", (left, right), min(corners), max(corners))

    def mod(self, left: Term, right: Term) -> Term:
        """`left` modulo `right`, with the sign of the divisor, or 0 for a divisor of 0."""
        if right.op == "const" and (left.op == "table" or left.high - left.low < _SMALL):
            return self._mapped(left, lambda value: value % right.low if right.low else 0)
        return self._make("mod", (left, right), min(0, right.low + 1), max(0, right.high - 1))

    def bit(self, term: Term, place: int) -> Term:
        """The bit at `place` of `term`, which must not be negative."""
        if term.op == "const" or term.high >> place == 0:
            return self.const(term.high >> place & 1)
        return self._make("bit", (term,), 0, 1, (place,))

    def table(self, entries: Sequence[int], index: Term) -> Term:
        part = tuple(entries[index.low : index.high + 1])
        assert index.low >= 0 and len(part) == index.high - index.low + 1
        if index.op == "table":
            return self.table_from(tuple(entries[entry] for entry in index.data), index.operands[0])
        return self.table_from(part, index)

    def table_from(self, entries: tuple[int, ...], index: Term) -> Term:
        """The entry that `index` picks, where the first is for its lowest value."""
        if index.op == "sum" and len(index.operands) == 1:
            index = index.operands[0]
        return self._make("table", (index,), min(entries), max(entries), entries)

    def _mapped(self, term: Term, function: Callable[[int], int]) -> Term:
        """`function` of `term`, as a table of the same index, so that a walk round a board from a chosen space folds at
        every step."""
        if term.op == "table":
            return self.table_from(tuple(map(function, term.data)), term.operands[0])
        return self.table_from(tuple(map(function, range(term.low, term.high + 1))), term)

    def narrow(self, term: Term, low: int, high: int) -> Term:
        """`term` if it lies in `low..high`, and otherwise some value that does."""
        if low <= term.low and term.high <= high:
            return term
        if term.high < low or high < term.low:
            return self.const(low)
        low, high = max(low, term.low), min(high, term.high)
        if term.op == "table":
            return self.table_from(tuple(at if low <= at <= high else low for at in term.data), term.operands[0])
        return self._make("narrow", (term,), low, high, (low, high))

    def opaque(self, term: Term) -> Term:
        """`term`, which a query may ask to have treated as an unknown."""
        return self._make("opaque", (term,), term.low, term.high)

    def linked(self, is_open: Sequence[Term], edges: tuple[int, ...]) -> Term:
        """Whether a path leads from point 0 to point 1, with each point on it open."""
        ends = [one.low for one in is_open], [one.high for one in is_open]
        return self._make("linked", tuple(is_open), _has_path(ends[0], edges), _has_path(ends[1], edges), edges)

    def ite(self, condition: Term, then: Term, otherwise: Term) -> Term:
        if then is otherwise or condition is self.true:
            return then
        if condition is self.false:
            return otherwise
        if condition.op == "not":
            condition, then, otherwise = condition.operands[0], otherwise, then
        low, high = min(then.low, otherwise.low), max(then.high, otherwise.high)
        if (low, high) == (0, 1):
            if then.op == "const":
                return self.any((condition, otherwise)) if then.low else self.all((self.no(condition), otherwise))
            if otherwise.op == "const":
                return self.any((self.no(condition), then)) if otherwise.low else self.all((condition, then))
        return self._make("ite", (condition, then, otherwise), low, high)

    def select(self, index: Term, choices: Sequence[Term]) -> Term:
        """The choice that `index` picks, where the first is for its lowest value."""
        found = choices[-1]
        for place in range(len(choices) - 2, -1, -1):
            found = self.ite(self.eq(index, self.const(index.low + place)), choices[place], found)
        return found

    def eq(self, left: Term, right: Term) -> Term:
        if left is right:
            return self.true
        if left.high < right.low or right.high < left.low:
            return self.false
        if left.op == "const":
            left, right = right, left
        if right.op == "const":
            if (left.low, left.high) == (0, 1):
                return left if right.low else self.no(left)
            if left.op == "sum" and len(left.operands) == 1:
                return self.eq(left.operands[0], self.const(right.low - left.data[0]))
            if left.op == "mul" and (factor := left.operands[1]).op == "const":
                times, rest = divmod(right.low, factor.low)
                return self.false if rest else self.eq(left.operands[0], self.const(times))
            if left.op == "table":
                return self.table_from(tuple(int(entry == right.low) for entry in left.data), left.operands[0])
        return self._make("eq", (left, right), 0, 1)

    def le(self, left: Term, right: Term) -> Term:
        if left is right or left.high <= right.low:
            return self.true
        if left.op == "table" and right.op == "const":
            return self._mapped(left, lambda value: int(value <= right.low))
        if left.op == "const" and right.op == "table":
            return self._mapped(right, lambda value: int(left.low <= value))
        return self.false if right.high < left.low else self._make("le", (left, right), 0, 1)

    def lt(self, left: Term, right: Term) -> Term:
        return self.no(self.le(right, left))

    def between(self, low: int, term: Term, high: int) -> Term:
        if term.op == "table":
            return self.table_from(tuple(int(low <= entry <= high) for entry in term.data), term.operands[0])
        return self.all((self.le(self.const(low), term), self.le(term, self.const(high))))

    def no(self, term: Term) -> Term:
        if term.op == "not":
            return term.operands[0]
        return self._shared.get(("not", (term,), ())) or self._make("not", (term,), 1 - term.high, 1 - term.low)

    def all(self, terms: Iterable[Term]) -> Term:
        kept: dict[Term, None] = {}
        for term in terms:
            if term is self.false:
                return term
            if term is not self.true:
                kept[term] = None
        if len(kept) < 2:
            return next(iter(kept), self.true)
        return self._make("and", tuple(kept), 0, 1)

    def any(self, terms: Iterable[Term]) -> Term:
        kept: dict[Term, None] = {}
        for term in terms:
            if term is self.true:
                return term
            if term is not self.false:
                kept[term] = None
        if len(kept) < 2:
            return next(iter(kept), self.false)
        return self.no(self._make("and", tuple(map(self.no, kept)), 0, 1))

    def implies(self, condition: Term, consequence: Term) -> Term:
        return self.any((self.no(condition), consequence))


def in_order(roots: Iterable[Term], known: Mapping[Term, object], leaves: Container[Term] = ()) -> list[Term]:
    """The terms under `roots` that aren't `known`, each after its operands. It doesn't look under `leaves`."""
    ordered: list[Term] = []
    seen: set[Term] = set()
    path: list[tuple[Term | None, Iterator[Term]]] = [(None, iter(roots))]
    while path:
        for term in path[-1][1]:
            if term not in seen and term not in known:
                seen.add(term)
                if term.operands and term not in leaves:
                    path.append((term, iter(term.operands)))
                    break
                ordered.append(term)
        else:
            if (parent := path.pop()[0]) is not None:
                ordered.append(parent)
    return ordered


def conjuncts(root: Term) -> list[Term]:
    """Terms that all hold exactly when `root` does, none of which is a conjunction."""
    found: dict[Term, None] = {}
    waiting = [root]
    while waiting:
        if (term := waiting.pop()) not in found:
            found[term] = None
            waiting += reversed(term.operands) if term.op == "and" else ()
    return [term for term in found if term.op != "and"]


class Model:
    """Values for terms. An unknown that was given none has its lowest."""

    def __init__(self, unknowns: Mapping[Term, int]) -> None:
        self._values = dict(unknowns)

    def __getitem__(self, root: Term) -> int:
        for term in () if root in self._values else in_order([root], self._values):
            self._values[term] = _value(term, [self._values[operand] for operand in term.operands])
        return self._values[root]

    def deciding(self, root: Term) -> set[Term]:
        """Terms under `root` whose values are enough to give it the value that it has."""
        seen, waiting = set[Term](), [root]
        while waiting:
            if (term := waiting.pop()) in seen:
                continue
            seen.add(term)
            if term.op == "ite":
                waiting += [term.operands[0], term.operands[1 if self[term.operands[0]] else 2]]
            elif term.op == "and" and not self[term]:
                waiting.append(next(one for one in term.operands if not self[one]))
            else:
                waiting += term.operands
        return seen


def _has_path(is_open: Sequence[int], edges: Sequence[int]) -> int:
    reached, size = {0} if is_open[0] else set(), -1
    while size != len(reached):
        size = len(reached)
        reached.update(
            end for start, end in zip(edges[::2], edges[1::2], strict=True) if start in reached and is_open[end]
        )
    return int(1 in reached)


def _value(term: Term, values: list[int]) -> int:
    match term.op:
        case "const" | "unknown":
            return term.low
        case "sum":
            return sum(values, term.data[0])
        case "mul":
            return values[0] * values[1]
        case "div":
            return values[0] // values[1] if values[1] else 0
        case "mod":
            return values[0] % values[1] if values[1] else 0
        case "bit":
            return values[0] >> term.data[0] & 1
        case "table":
            return term.data[values[0] - term.operands[0].low]
        case "narrow":
            return values[0] if term.low <= values[0] <= term.high else term.low
        case "opaque":
            return values[0]
        case "ite":
            return values[1] if values[0] else values[2]
        case "eq":
            return int(values[0] == values[1])
        case "le":
            return int(values[0] <= values[1])
        case "not":
            return 1 - values[0]
        case "and":
            return int(all(values))
        case "linked":
            return _has_path(values, term.data)
        case _:
            assert_never(term.op)

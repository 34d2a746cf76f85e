"""Finds the sums that are worth carrying through a turn as running totals, and takes them apart."""

from collections import Counter
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.unrolling import one_level

FEWEST_BITS = 12
"""A sum whose members have fewer bits than this, all told, is as easily added up again."""
_MOST_READS = 8
"""Cells that a member may read, on average. With more, every store would change most of the members."""


@dataclass(frozen=True, eq=False)
class LongSum:
    """A sum that is, apart from a constant, `members` each times its factor. `readers` has the members that can read
    each cell. `shared` is a local or a single value, such as whose turn it is, that most of them read."""

    members: dict[e.Expr, int]
    readers: dict[int, list[e.Expr]]
    shared: e.Expr | None
    _cases: dict[int, e.Expr] = field(default_factory=dict)

    def only_adds(self, whole: e.Sum) -> bool:
        """Whether nothing is taken away, so that the sum's `low` is its value when each member is at its own."""
        spread = sum(times * (member.high - member.low) for member, times in self.members.items())
        return min(self.members.values()) > 0 and spread == whole.high - whole.low

    def case(self, whole: e.Sum, value: int) -> e.Expr:
        """The sum where what is `shared` has this value."""
        assert self.shared
        if value not in self._cases:
            self._cases[value] = build.replaced(whole, {self.shared: build.const(value)})
        return self._cases[value]


_found: WeakKeyDictionary[e.Sum, LongSum | None] = WeakKeyDictionary()


def _members(node: e.Expr, factor: int, found: Counter[e.Expr]) -> None:
    if isinstance(node, e.Sum):
        for term in node.terms:
            _members(term, factor, found)
    elif isinstance(node, e.Named):
        _members(node.operand, factor, found)
    elif isinstance(node, e.Binary) and node.operator == "mul" and isinstance(node.right, e.Const):
        _members(node.left, factor * node.right.value, found)
    else:
        found[node] += factor


def long_sum(node: e.Sum) -> LongSum | None:
    if node not in _found:
        _found[node] = _take_apart(node) if node.reads and not node.faults and len(node.terms) > 1 else None
    return _found[node]


def _take_apart(node: e.Sum) -> LongSum | None:
    members = Counter[e.Expr]()
    _members(node, 1, members)
    if len(members) < 3 or sum((one.high - one.low).bit_length() for one in members if one.reads) < FEWEST_BITS:
        return None
    single = Counter(
        one
        for member in members
        for one in e.nodes(member)
        if one in member.variables or (isinstance(one, e.Load) and one.array.size == 1)
    )
    shared = next((one for one, uses in single.most_common(1) if 2 * uses > len(members)), None)
    readers: dict[int, list[e.Expr]] = {}
    reads = 0
    for member in () if node.variables else members:
        cells = e.cells_read(member)
        if (reads := reads + len(cells)) > _MOST_READS * len(members):
            return LongSum(members, {}, shared)
        for cell in sorted(cells):
            readers.setdefault(cell, []).append(member)
    return LongSum(members, readers, shared)


def long_sums_in(*roots: e.Expr) -> list[e.Sum]:
    """The outermost long sums in `roots`."""
    found: list[e.Sum] = []
    seen: set[e.Expr] = set()
    waiting = list(roots)
    while waiting:
        if (node := waiting.pop()) not in seen and node.reads:
            seen.add(node)
            if isinstance(node, e.Sum) and long_sum(node):
                found.append(node)
            elif not isinstance(node, e.Search):
                waiting += [one_level(node)] if isinstance(node, e.Fold) else e.operands(node)
    return found

"""Expressions as terms, with what is too large to write out left as an unknown.

- The same search or fold, of the same cells and variables, is the same unknown. Nothing else is known of it.
- Such a fold is safe if its body is, for a fresh unknown in place of its variable. Its first value is always tried, so
  that may be assumed after the fold too.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.verify.proof.formulas import Formulas
from fuzznet_rules.verify.proof.long_sums import long_sum
from solver.terms import Term, Terms

MOST_WORK = 12_000
"""The most steps of a fold that is written out."""
MOST_CELLS = 128
"""The most cells that an index is followed to. With more, what it reads or may write is unknown."""
_MOST_CASES = 8


class Unknowns:
    """The unknowns that stand for large expressions, in any position."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self._made: dict[tuple[object, ...], Term] = {}
        self.work = cache(e.shared_work)
        self.case = cache(lambda node, key, value: build.replaced(node, {key: build.const(value)}))
        self._arrays = cache(lambda node: list(dict.fromkeys(a.array for a in e.nodes(node) if isinstance(a, e.Load))))

    def is_large(self, node: e.Expr) -> bool:
        return isinstance(node, e.Search) or (isinstance(node, e.Fold) and self.work(node) > MOST_WORK)

    def of(self, node: e.Expr, position: Formulas) -> Term:
        cells = (tuple(position.cells[array.cells]) for array in self._arrays(node))
        key = (node, *map(position.value, e.in_order(node.variables)), *cells)
        if key not in self._made:
            self._made[key] = self.terms.unknown(node.low, node.high)
        return self._made[key]

    def entry(self, load: e.Load, index: Term, cells: Sequence[Term]) -> Term:
        key = (load.array, index, *cells[load.array.base + index.low : load.array.base + index.high + 1])
        if key not in self._made:
            self._made[key] = self.terms.unknown(load.low, load.high)
        return self._made[key]


class Sketch(Formulas):
    """`total` gives a sum as a running total, if it can. With `sites`, `safe` speaks only of those."""

    def __init__(
        self,
        unknowns: Unknowns,
        cells: Sequence[Term],
        variables: Mapping[e.Var, Term] | None = None,
        total: Callable[[e.Sum], Term | None] | None = None,
        sites: Container[e.Site] | None = None,
    ) -> None:
        super().__init__(unknowns.terms, cells, variables)
        self._unknowns, self._running_total, self._sites = unknowns, total, sites

    def given(self, var: e.Var, value: Term) -> "Sketch":
        inner = Sketch(self._unknowns, self.cells, self._variables, self._running_total, self._sites)
        inner._outer = (var, value, self)
        return inner

    def only_at(self, site: e.Site) -> "Sketch":
        narrower = Sketch(self._unknowns, self.cells, self._variables, self._running_total, [site])
        narrower._values = self._values
        return narrower

    def _value(self, node: e.Expr) -> Term:
        if isinstance(node, e.Load) and (index := self._index(node.index)).high - index.low >= MOST_CELLS:
            return self._unknowns.entry(node, index, self.cells)
        if isinstance(node, e.Sum) and self._running_total and (parts := long_sum(node)):
            if (key := next(iter(e.in_order(node.variables)), parts.shared)) is None:
                return self._running_total(node) or super()._value(node)
            if not node.loops and (value := self._index(key)).high - value.low < _MOST_CASES:
                cases = (self._unknowns.case(node, key, one) for one in range(value.low, value.high + 1))
                return self.terms.select(value, [*map(self.value, cases)])
        return self._unknowns.of(node, self) if self._unknowns.is_large(node) else super()._value(node)

    def _safety(self, node: e.Expr) -> Term:
        if isinstance(node, e.Checked) and self._sites is not None and node.site not in self._sites:
            return self.safe(node.operand)
        if isinstance(node, e.Fold) and self._unknowns.is_large(node):
            return self.given(node.var, self.terms.unknown(node.var.low, node.var.high)).safe(node.body)
        return super()._safety(node)

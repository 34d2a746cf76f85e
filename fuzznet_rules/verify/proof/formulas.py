"""IR expressions as terms, on one symbolic position."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.unrolling import one_level
from fuzznet_rules.verify.proof.long_sums import LongSum, long_sum
from fuzznet_rules.verify.proof.running_totals import History, RunningTotal
from solver.terms import Term, Terms

_MOST_CASES = 8


def member(terms: Terms, domain: Domain, value: Term) -> Term:
    if domain.gapless:
        return terms.between(domain.low, value, domain.high)
    runs = ([one for _, one in run] for _, run in groupby(enumerate(domain.values), lambda pair: pair[1] - pair[0]))
    return terms.any(
        terms.between(run[0], value, run[-1])
        if run[2:]
        else terms.any(terms.eq(value, terms.const(one)) for one in run)
        for run in runs
    )


class Formulas:
    """Expressions as terms, on one position. `value` is an expression's value wherever `safe` holds, which is wherever
    evaluating it doesn't fault. A value that passes one of the engine's limits stays at the limit, and is safe: the
    real game stops there, so that only adds runs.

    The cells and variables must not change while this is in use. With a `history` of the cells, long sums are running
    totals, and values are right only if nothing faulted on the way here.
    """

    def __init__(
        self,
        terms: Terms,
        cells: Sequence[Term],
        variables: Mapping[e.Var, Term] | None = None,
        history: Callable[[], History] | None = None,
    ) -> None:
        self.terms = terms
        self.cells = cells
        self._variables = {} if variables is None else variables
        self._history = history
        self._replaced: Mapping[int, Term] = {}
        self._values: dict[e.Expr, Term] = {}
        self._safe: dict[e.Expr, Term] = {}
        self._outer: tuple[e.Var, Term, Formulas] | None = None

    def given(self, var: e.Var, value: Term) -> "Formulas":
        inner = Formulas(self.terms, self.cells, self._variables, self._history)
        inner._outer = (var, value, self)
        return inner

    def with_values(self, values: Mapping[e.Var, Term]) -> "Formulas":
        assert not self._outer
        return Formulas(self.terms, self.cells, {**self._variables, **values}, self._history)

    def recounted(self, sums: Iterable[e.Sum]) -> Term:
        """The fact that these running totals are what adding up again gives. Being so by construction, it may be
        assumed."""
        plain = Formulas(self.terms, self.cells, self._variables)
        return self.terms.all(self.terms.eq(self.value(one), plain.value(one)) for one in sums)

    def nothing_counted(self, sums: Iterable[e.Sum]) -> Term:
        """The part of `recounted` that is most often needed: a total is at its lowest just when each member is."""
        terms, plain, facts = self.terms, Formulas(self.terms, self.cells, self._variables), []
        for one in sums:
            if (tracked := long_sum(one)) and tracked.only_adds(one):
                lowest = (terms.eq(plain.value(member), terms.const(member.low)) for member in tracked.members)
                facts.append(terms.eq(terms.eq(self.value(one), terms.const(one.low)), terms.all(lowest)))
        return terms.all(facts)

    def within_total(self, whole: e.Sum, expressions: Sequence[e.Expr]) -> Term | None:
        """If the expressions read just one cell of a plain sum of cells: the fact that it leaves room in the total for
        the others. It is so by construction, and far less for a solver to go through than `recounted`."""
        terms, tracked = self.terms, long_sum(whole)
        assert tracked
        plain = {
            e.cells_read(one).pop(): one
            for one in tracked.members
            if isinstance(one, e.Load) and not one.index.size > 1
        }
        loads = [
            one for one in e.nodes(*expressions) if isinstance(one, e.Load) and one.array.base + one.index.low in plain
        ]
        if any(one.loops for one in expressions):
            return None
        if len(loads) != 1 or len(plain) != len(tracked.members) or not tracked.only_adds(whole):
            return None
        load, index = loads[0], self._index(loads[0].index)
        cells = range(load.array.base + index.low, load.array.base + index.high + 1)
        if any(cell not in plain for cell in cells):
            return None
        return terms.le(terms.sum([self.value(load)], whole.low - load.low), self.value(whole))

    def holds(self, formula: e.Expr) -> Term:
        return self.terms.all((self.safe(formula), self.value(formula)))

    def value(self, node: e.Expr) -> Term:
        term = self._values.get(node)
        if term is None:
            if self._outer and node is self._outer[0]:
                term = self._outer[1]
            elif self._outer and self._outer[0] not in node.variables:
                term = self._outer[2].value(node)
            else:
                term = self._value(node)
            self._values[node] = term
        return term

    def _index(self, index: e.Expr) -> Term:
        return self.terms.narrow(self.value(index), index.low, index.high)

    def _value(self, node: e.Expr) -> Term:
        terms, value = self.terms, self.value
        match node:
            case e.Const():
                return terms.const(node.value)
            case e.Load():
                index, base = self._index(node.index), node.array.base
                if index.op == "const":
                    return self._replaced.get(base + index.low) or self.cells[base + index.low]
                cells = range(base + index.low, base + index.high + 1)
                return terms.select(index, [self._replaced.get(cell) or self.cells[cell] for cell in cells])
            case e.Binary():
                return self._binary(node.operator, value(node.left), value(node.right))
            case e.Not():
                return terms.no(value(node.operand))
            case e.All():
                return terms.all(map(value, node.parts))
            case e.Some():
                return terms.any(map(value, node.parts))
            case e.Var():
                return self._variables[node]
            case e.Lookup():
                return terms.table(node.table, self._index(node.index))
            case e.Sum():
                tracked = long_sum(node) if self._history else None
                return (tracked and self._total(node, tracked)) or terms.sum(map(value, node.terms), node.constant)
            case e.If():
                return terms.ite(value(node.condition), value(node.then), value(node.otherwise))
            case e.Checked() if node.site.kind == "limit":
                return value(build.clamp(node.operand, node.low, node.high))
            case e.Checked():
                return terms.narrow(value(node.operand), node.low, node.high)
            case e.Named():
                return terms.opaque(value(node.operand))
            case e.Linked():
                edges = tuple(end for start, ends in enumerate(node.onward) for one in ends for end in (start, one))
                return terms.linked([*map(value, node.open)], edges)
            case e.Fold():
                return value(one_level(node))
            case e.Steps() | e.Trail():
                return terms.unknown(node.low, node.high)  # What holds whatever it finds, holds of what it does find.
            case _:
                assert_never(node)

    def _total(self, node: e.Sum, tracked: LongSum) -> Term | None:
        terms = self.terms
        assert self._history
        if (shared := tracked.shared) is not None:
            key = terms.narrow(self.value(shared), shared.low, shared.high)
            if key.high - key.low < _MOST_CASES:
                cases = [self.value(tracked.case(node, one)) for one in range(key.low, key.high + 1)]
                return terms.select(key, cases)
        if not tracked.readers:
            return None
        history = self._history()
        start, change = (
            self._read(history.start.cells, {})(node),
            RunningTotal(terms, tracked, self._read).change(history),
        )
        return terms.narrow(terms.sum((start, change)), node.low, node.high)

    def _read(self, cells: Sequence[Term], replaced: Mapping[int, Term]) -> Callable[[e.Expr], Term]:
        plain = Formulas(self.terms, cells)
        plain._replaced = replaced
        return plain.value

    def _binary(self, operator: e.Operator, left: Term, right: Term) -> Term:
        terms = self.terms
        match operator:
            case "eq" | "lt" | "le" | "mul" | "div" | "mod":
                result: Term = getattr(terms, operator)(left, right)
                return result
            case "min":
                smaller = terms.ite(terms.le(left, right), left, right)
                return terms.narrow(smaller, min(left.low, right.low), min(left.high, right.high))
            case "max":
                larger = terms.ite(terms.le(right, left), left, right)
                return terms.narrow(larger, max(left.low, right.low), max(left.high, right.high))
            case "bit":
                places = range(right.low, right.high + 1)
                return terms.any(terms.all((terms.eq(right, terms.const(at)), terms.bit(left, at))) for at in places)
            case _:
                assert_never(operator)

    def safe(self, node: e.Expr) -> Term:
        if not node.faults:
            return self.terms.true
        if node not in self._safe:
            self._safe[node] = self._safety(node)
        return self._safe[node]

    def _safety(self, node: e.Expr) -> Term:
        terms = self.terms
        if isinstance(node, e.Fold):
            return self.safe(one_level(node))
        if isinstance(node, e.Search):
            return terms.unknown(0, 1)
        if isinstance(node, e.If):
            sides = terms.ite(self.value(node.condition), self.safe(node.then), self.safe(node.otherwise))
            return terms.all((self.safe(node.condition), sides))
        if isinstance(node, e.All | e.Some):
            rest = terms.true
            for part in reversed(node.parts):
                goes_on = self.value(part) if isinstance(node, e.All) else terms.no(self.value(part))
                rest = terms.all((self.safe(part), terms.implies(goes_on, rest)))
            return rest
        parts = [self.safe(operand) for operand in e.operands(node)]
        if isinstance(node, e.Checked) and node.site.kind != "limit":
            parts.append(terms.between(node.low, self.value(node.operand), node.high))
        return terms.all(parts)

"""IR expressions as terms, on one symbolic position."""

from collections.abc import Mapping, Sequence
from typing import assert_never

from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.domains import Domain
from solver.terms import Term, Terms


def member(terms: Terms, domain: Domain, value: Term) -> Term:
    if domain.gapless:
        return terms.between(domain.low, value, domain.high)
    return terms.any(terms.eq(value, terms.const(one)) for one in domain.values)


class Formulas:
    """`value` is the expression's value wherever `safe` holds, which is wherever evaluating it doesn't fault.

    The cells and variables must not change while this is in use.
    """

    def __init__(self, terms: Terms, cells: Sequence[Term], variables: Mapping[e.Var, Term] | None = None) -> None:
        self.terms = terms
        self.cells = cells
        self._variables = {} if variables is None else variables
        self._values: dict[e.Expr, Term] = {}
        self._safe: dict[e.Expr, Term] = {}
        self._outer: tuple[e.Var, Term, Formulas] | None = None

    def given(self, var: e.Var, value: Term) -> "Formulas":
        inner = Formulas(self.terms, self.cells, self._variables)
        inner._outer = (var, value, self)
        return inner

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
                found = self.cells[base + index.high]
                for place in range(index.high - 1, index.low - 1, -1):
                    found = terms.ite(terms.eq(index, terms.const(place)), self.cells[base + place], found)
                return found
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
                return terms.sum(map(value, node.terms), node.constant)
            case e.If():
                return terms.ite(value(node.condition), value(node.then), value(node.otherwise))
            case e.Checked():
                return terms.narrow(value(node.operand), node.low, node.high)
            case e.Named():
                return terms.opaque(value(node.operand))
            case _:
                assert_never(node)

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
        if isinstance(node, e.Checked):
            parts.append(terms.between(node.low, self.value(node.operand), node.high))
        return terms.all(parts)

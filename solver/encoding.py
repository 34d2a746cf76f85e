"""Writes a question about terms as SMT-LIB, over Booleans and bit-vectors just wide enough for each term's interval.

A term that can be negative is in two's complement, and any other is unsigned. Sums and products are worked out modulo
the width of their result, which is exact because the result fits. The text depends only on the terms' structure.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from solver.terms import Term, in_order

_LOGICAL = {"not", "and", "eq", "le", "bit"}
_EITHER = {"const", "unknown", "ite", "table", "opaque"}


def width(low: int, high: int) -> int:
    return max(high.bit_length(), 1) if low >= 0 else max((~low).bit_length(), max(high, 0).bit_length()) + 1


def is_boolean(term: Term) -> bool:
    return term.op in _LOGICAL or (term.op in _EITHER and term.low >= 0 and term.high <= 1)


def _literal(value: int, bits: int) -> str:
    return f"(_ bv{value % (1 << bits)} {bits})"


@dataclass(frozen=True)
class Query:
    text: str
    unknowns: dict[str, Term]


def encode(facts: Sequence[Term], *, abstract: bool = False) -> Query:
    """Asks whether all the facts can hold. With `abstract`, opaque terms are unknowns, so only a "no" counts."""
    return _Encoder(abstract).query(facts)


class _Encoder:
    def __init__(self, abstract: bool) -> None:
        self._abstract = abstract
        self._names: dict[Term, str] = {}

    def query(self, facts: Sequence[Term]) -> Query:
        declarations, bindings, limits, unknowns = [], [], [], {}
        for term in in_order(facts, {}, through_opaque=not self._abstract):
            if term.op == "const":
                continue
            name = self._names[term] = f"t{len(self._names)}"
            if term.op != "unknown" and not (self._abstract and term.op == "opaque"):
                bindings.append(f"(let (({name} {self._definition(term)}))")
                continue
            unknowns[name] = term
            sort = "Bool" if is_boolean(term) else f"(_ BitVec {width(term.low, term.high)})"
            declarations.append(f"(declare-const {name} {sort})")
            if not is_boolean(term):
                limits.append(self._between(term.low, term, term.high))
        body = f"(and true {' '.join([*limits, *map(self._truth, facts)])})"
        return Query("\n".join([*declarations, "(assert", *bindings, body + ")" * (len(bindings) + 1)]), unknowns)

    def _truth(self, term: Term) -> str:
        if term.op == "const":
            return "true" if term.low else "false"
        return self._names[term] if is_boolean(term) else f"(= {self._names[term]} #b1)"

    def _bits(self, term: Term, bits: int) -> str:
        """The term modulo 2 to the `bits`."""
        if term.op == "const":
            return _literal(term.low, bits)
        name = self._names[term]
        if is_boolean(term):
            return f"(ite {name} {_literal(1, bits)} {_literal(0, bits)})"
        own = width(term.low, term.high)
        if own >= bits:
            return name if own == bits else f"((_ extract {bits - 1} 0) {name})"
        return f"((_ {'sign' if term.low < 0 else 'zero'}_extend {bits - own}) {name})"

    def _between(self, low: int, term: Term, high: int) -> str:
        lowest = min(low, term.low)
        bits, at_most = width(lowest, max(high, term.high)), "bvsle" if lowest < 0 else "bvule"
        value = self._bits(term, bits)
        return f"(and ({at_most} {_literal(low, bits)} {value}) ({at_most} {value} {_literal(high, bits)}))"

    def _definition(self, term: Term) -> str:
        operands, bits = term.operands, width(term.low, term.high)
        match term.op:
            case "and" | "not":
                return f"({term.op} {' '.join(map(self._truth, operands))})"
            case "ite":
                condition, *sides = operands
                written = map(self._truth, sides) if is_boolean(term) else (self._bits(side, bits) for side in sides)
                return f"(ite {self._truth(condition)} {' '.join(written)})"
            case "eq" | "le":
                left, right = operands
                if term.op == "eq" and is_boolean(left) and is_boolean(right):
                    return f"(= {self._truth(left)} {self._truth(right)})"
                low = min(left.low, right.low)
                bits = width(low, max(left.high, right.high))
                relation = "=" if term.op == "eq" else "bvsle" if low < 0 else "bvule"
                return f"({relation} {self._bits(left, bits)} {self._bits(right, bits)})"
            case "sum":
                return f"(bvadd {' '.join(self._bits(one, bits) for one in operands)} {_literal(term.data[0], bits)})"
            case "mul":
                return f"(bvmul {self._bits(operands[0], bits)} {self._bits(operands[1], bits)})"
            case "div" | "mod":
                return self._division(term, bits)
            case "bit":
                return (
                    f"(= ((_ extract {term.data[0]} {term.data[0]}) {self._bits(operands[0], term.data[0] + 1)}) #b1)"
                )
            case "table":
                return self._table(term, bits)
            case "narrow":
                inside = self._between(term.low, operands[0], term.high)
                return f"(ite {inside} {self._bits(operands[0], bits)} {_literal(term.low, bits)})"
            case "opaque":
                return self._truth(operands[0]) if is_boolean(term) else self._bits(operands[0], bits)
            case "const" | "unknown":
                raise AssertionError("these have no definition")
            case _:
                assert_never(term.op)

    def _division(self, term: Term, bits: int) -> str:
        """`bvsmod` takes the divisor's sign, so taking it off first makes the division exact, and so rounded down."""
        left, right = term.operands
        if term.op == "mod" and right.op == "const" and right.low == 1 << bits:
            return self._bits(left, bits)
        wide = max(bits, *(width(min(one.low, -1), one.high) for one in term.operands)) + 2
        dividend, divisor = self._bits(left, wide), self._bits(right, wide)
        result = f"(bvsmod {dividend} {divisor})"
        if term.op == "div":
            result = f"(bvsdiv (bvsub {dividend} {result}) {divisor})"
        return f"(ite (= {divisor} {_literal(0, wide)}) {_literal(0, bits)} ((_ extract {bits - 1} 0) {result}))"

    def _table(self, term: Term, bits: int) -> str:
        index = term.operands[0]
        size = width(index.low, index.high)
        key, tests = self._bits(index, size), dict[int, list[str]]()
        for value, entry in enumerate(term.data, index.low):
            tests.setdefault(entry, []).append(f"(= {key} {_literal(value, size)})")
        *rare, common = sorted(tests, key=lambda entry: len(tests[entry]))
        if is_boolean(term):
            hit = f"(or false {' '.join(tests[rare[0]])})"
            return hit if rare[0] else f"(not {hit})"
        chain = "".join(f"(ite (or false {' '.join(tests[entry])}) {_literal(entry, bits)} " for entry in rare)
        return chain + _literal(common, bits) + ")" * len(rare)

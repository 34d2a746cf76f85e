"""Writes a question about terms as SMT-LIB, over Booleans and bit-vectors just wide enough for each term's interval.

A term that can be negative is in two's complement, and any other is unsigned. Sums and products are worked out modulo
the width of their result, which is exact because the result fits. The text depends only on the terms' structure.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, permutations
from typing import assert_never

from solver import paths
from solver.terms import Term, in_order

_LOGICAL = {"not", "and", "eq", "le", "bit", "linked"}
_MOST_COMPARED = 200
_CHARACTERS_AN_ADDITION = 250
_EITHER = {"const", "unknown", "ite", "table", "opaque"}


@lru_cache(maxsize=4096)
def width(low: int, high: int) -> int:
    return max(high.bit_length(), 1) if low >= 0 else max((~low).bit_length(), max(high, 0).bit_length()) + 1


def is_boolean(term: Term) -> bool:
    return term.op in _LOGICAL or (term.op in _EITHER and term.low >= 0 and term.high <= 1)


@lru_cache(maxsize=4096)
def literal(value: int, bits: int) -> str:
    return f"(_ bv{value % (1 << bits)} {bits})"


@dataclass(frozen=True)
class Query:
    text: str
    unknowns: dict[str, Term]
    has_integers: bool = False

    @property
    def is_mostly_logic(self) -> bool:
        """Whether the query has few additions for its length, and no division or search for a path."""
        is_light = self.text.count("(bvadd") * _CHARACTERS_AN_ADDITION < len(self.text)
        return is_light and "(bvsmod" not in self.text and "(bvult" not in self.text


def encode(facts: Sequence[Term], abstract: Container[Term] = ()) -> Query:
    """Asks whether all the facts can hold. The `abstract` terms are unknowns, so with any only a "no" counts."""
    return BitEncoder(abstract).query(facts)


class BitEncoder:
    def __init__(self, abstract: Container[Term]) -> None:
        self._abstract = abstract
        self._names: dict[Term, str] = {}
        self._further_declarations: list[str] = []
        self._further_limits: list[str] = []

    def query(self, facts: Sequence[Term]) -> Query:
        declarations, bindings, limits, unknowns = [], [], [], {}
        for term in in_order(facts, {}, self._abstract):
            if term.op == "const":
                continue
            if term.op == "not" and term not in self._abstract and type(self) is BitEncoder:
                self._names[term] = self._definition(term)  # Z3 reads this more quickly than a name for it.
                continue
            name = self._names[term] = f"t{len(self._names)}"
            if term.op != "unknown" and term not in self._abstract:
                bindings.append(f"(let (({name} {self._definition(term)}))")
                continue
            unknowns[name] = term
            sort = "Bool" if is_boolean(term) else self._sort(term)
            declarations.append(f"(declare-const {name} {sort})")
            if not is_boolean(term):
                limits.append(self._between(term.low, term, term.high))
        searches = {self._names[one]: one for one in self._names if one.op == "linked" and one not in self._abstract}
        flags = {name: [*map(self._truth, one.operands)] for name, one in searches.items()}
        for name, term in searches.items():
            declarations += paths.declarations(name, len(term.operands))
            limits += paths.constraints(name, flags[name], term.data)
        shapes = {name: (len(one.operands), one.data) for name, one in searches.items()}
        alike = (pair for pair in permutations(searches, 2) if shapes[pair[0]] == shapes[pair[1]])
        limits += (
            paths.comparison(one, flags[one], other, flags[other]) for one, other in islice(alike, _MOST_COMPARED)
        )
        declarations += self._further_declarations
        body = f"(and true {' '.join([*limits, *self._further_limits, *map(self._truth, facts)])})"
        return Query("\n".join([*declarations, "(assert", *bindings, body + ")" * (len(bindings) + 1)]), unknowns)

    def _sort(self, term: Term) -> str:
        return f"(_ BitVec {width(term.low, term.high)})"

    def _constant(self, value: int, like: Term) -> str:
        return literal(value, width(like.low, like.high))

    def _truth(self, term: Term) -> str:
        if term.op == "const":
            return "true" if term.low else "false"
        return self._names[term] if is_boolean(term) else f"(= {self._names[term]} {self._constant(1, term)})"

    def _bits(self, term: Term, bits: int) -> str:
        """The term modulo 2 to the `bits`."""
        if term.op == "const":
            return literal(term.low, bits)
        name = self._names[term]
        if is_boolean(term):
            return f"(ite {name} {literal(1, bits)} {literal(0, bits)})"
        own = width(term.low, term.high)
        if own >= bits:
            return name if own == bits else f"((_ extract {bits - 1} 0) {name})"
        return f"((_ {'sign' if term.low < 0 else 'zero'}_extend {bits - own}) {name})"

    def _between(self, low: int, term: Term, high: int) -> str:
        lowest = min(low, term.low)
        bits, at_most = width(lowest, max(high, term.high)), "bvsle" if lowest < 0 else "bvule"
        value = self._bits(term, bits)
        return f"(and ({at_most} {literal(low, bits)} {value}) ({at_most} {value} {literal(high, bits)}))"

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
                return f"(bvadd {self._added(operands, bits)} {literal(term.data[0], bits)})"
            case "mul":
                return f"(bvmul {self._bits(operands[0], bits)} {self._bits(operands[1], bits)})"
            case "div" | "mod":
                return self._division(term, bits)
            case "bit":
                return (
                    f"(= ((_ extract {term.data[0]} {term.data[0]}) {self._bits(operands[0], term.data[0] + 1)}) #b1)"
                )
            case "table":
                return self._table(term)
            case "narrow":
                inside = self._between(term.low, operands[0], term.high)
                return f"(ite {inside} {self._bits(operands[0], bits)} {literal(term.low, bits)})"
            case "opaque":
                return self._truth(operands[0]) if is_boolean(term) else self._bits(operands[0], bits)
            case "linked":
                return f"{self._names[term]}r1"
            case "const" | "unknown":
                raise AssertionError("these have no definition")
            case _:
                assert_never(term.op)

    def _added(self, operands: Sequence[Term], bits: int) -> str:
        """The operands' sum as a balanced tree, with each part just wide enough. That a part can't wrap round is then
        plain to a solver."""
        if len(operands) == 1:
            return self._bits(operands[0], bits)
        low, high, middle = sum(one.low for one in operands), sum(one.high for one in operands), len(operands) // 2
        own = min(width(low, high), bits)
        added = f"(bvadd {self._added(operands[:middle], own)} {self._added(operands[middle:], own)})"
        return added if own == bits else f"((_ {'sign' if low < 0 else 'zero'}_extend {bits - own}) {added})"

    def _division(self, term: Term, bits: int) -> str:
        """A `div` or a `mod`. `bvsmod` takes the divisor's sign, so taking it off first makes the division exact, and
        so rounded down."""
        left, right = term.operands
        if term.op == "mod" and right.op == "const" and right.low == 1 << bits:
            return self._bits(left, bits)
        wide = max(bits, *(width(min(one.low, -1), one.high) for one in term.operands)) + 2
        dividend, divisor = self._bits(left, wide), self._bits(right, wide)
        result = f"(bvsmod {dividend} {divisor})"
        if term.op == "div":
            result = f"(bvsdiv (bvsub {dividend} {result}) {divisor})"
        return f"(ite (= {divisor} {literal(0, wide)}) {literal(0, bits)} ((_ extract {bits - 1} 0) {result}))"

    def _table(self, term: Term) -> str:
        index, (common, rare) = term.operands[0], _by_entry(term.data)

        def is_at(place: int) -> str:
            if is_boolean(index):
                return self._truth(index) if index.low + place else f"(not {self._truth(index)})"
            return f"(= {self._names[index]} {self._constant(index.low + place, index)})"

        hits = {entry: f"(or false {' '.join(map(is_at, places))})" for entry, places in rare}
        if is_boolean(term):
            return f"(not {hits[0]})" if common else hits[1]
        chain = "".join(f"(ite {hit} {self._constant(entry, term)} " for entry, hit in hits.items())
        return chain + self._constant(common, term) + ")" * len(hits)


@lru_cache(maxsize=2048)
def _by_entry(entries: tuple[int, ...]) -> tuple[int, list[tuple[int, list[int]]]]:
    """A table's most common entry, and each of the others with its places."""
    places: dict[int, list[int]] = {}
    for place, entry in enumerate(entries):
        places.setdefault(entry, []).append(place)
    *rare, common = sorted(places, key=lambda entry: len(places[entry]))
    return common, [(entry, places[entry]) for entry in rare]

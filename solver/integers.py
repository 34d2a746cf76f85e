"""Writes a question over the integers, where a solver can reason about heavy sums without adding up their bits."""

from collections.abc import Container, Sequence
from dataclasses import replace

from solver.encoding import BitEncoder, Query, is_boolean
from solver.terms import Term, in_order

LONG = 24
"""A sum is heavy with this many operands, or with `_MANY` unknowns that can each differ by `WIDE`."""
_MANY, WIDE = 3, 16
_LARGEST_DIVISOR = 10_000


def heavy_sums(facts: Sequence[Term], abstract: Container[Term] = (), width: int = WIDE) -> set[Term]:
    """The heavy sums in the facts, and the wide unknowns in them. There are none if the facts multiply or divide by an
    unknown."""
    wide: dict[Term, frozenset[Term]] = {}
    heavy: set[Term] = set()
    for term in in_order(facts, {}, abstract):
        if term.op == "unknown" or term in abstract:
            wide[term] = frozenset([term] if term.high - term.low >= width and term.op != "sum" else [])
        elif term.op in ("mul", "div", "mod") and term.operands[1].op != "const":
            return set()
        elif term.op in ("sum", "mul", "narrow", "opaque"):
            wide[term] = frozenset().union(*(wide.get(one, ()) for one in term.operands))
            if len(term.operands) >= LONG or len(wide[term]) >= _MANY:
                heavy |= {term, *wide[term]}
    return heavy


def is_arithmetic(term: Term) -> bool:
    """Whether the term adds up amounts, which is slow bit by bit."""
    return term.op == "sum" and sum(one.high - one.low > 2 for one in term.operands) > 1


def is_linear(term: Term) -> bool:
    """Whether a solver can follow the term over the integers. It gets lost in the remainders of a digest."""
    if term.op == "mul":
        return any(one.op == "const" or (one.low, one.high) == (0, 1) for one in term.operands)
    return term.op not in ("div", "mod") or (
        term.operands[1].op == "const" and abs(term.operands[1].low) <= _LARGEST_DIVISOR
    )


def reads_any(goal: Term, heavy: set[Term], abstract: Container[Term] = ()) -> bool:
    return bool(heavy) and not heavy.isdisjoint(in_order([goal], {}, abstract))


def encode_integers(facts: Sequence[Term], abstract: Container[Term] = ()) -> Query:
    """Asks over the integers whether all the facts can hold. They may multiply and divide only by constants."""
    return replace(_IntegerEncoder(abstract).query(facts), has_integers=True)


def _literal(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


class _IntegerEncoder(BitEncoder):
    def __init__(self, abstract: Container[Term]) -> None:
        super().__init__(abstract)
        self._counted: set[Term] = set()

    def _summand(self, term: Term) -> str:
        """A solver is told the interval of what is added, which it would otherwise know only once each case in it is
        decided. So a truth value gets a number of its own."""
        if term.op == "const":
            return self._number(term)
        name = self._names[term] + ("n" if is_boolean(term) else "")
        if term not in self._counted and is_boolean(term):
            self._further_declarations.append(f"(declare-const {name} Int)")
            self._further_limits.append(f"(<= 0 {name}) (<= {name} 1) (= {self._names[term]} (<= 1 {name}))")
        elif term not in self._counted and term.op in ("ite", "narrow", "table", "div", "mod"):
            self._further_limits.append(self._between(term.low, term, term.high))
        self._counted.add(term)
        return name

    def _sort(self, term: Term) -> str:
        return "Int"

    def _constant(self, value: int, like: Term) -> str:
        return _literal(value)

    def _number(self, term: Term) -> str:
        if term.op == "const":
            return _literal(term.low)
        return f"(ite {self._names[term]} 1 0)" if is_boolean(term) else self._names[term]

    def _between(self, low: int, term: Term, high: int) -> str:
        return f"(and (<= {_literal(low)} {self._number(term)}) (<= {self._number(term)} {_literal(high)}))"

    def _definition(self, term: Term) -> str:
        numbers, is_logic = [*map(self._number, term.operands)], is_boolean(term)
        match term.op:
            case "ite" if not is_logic:
                return f"(ite {self._truth(term.operands[0])} {numbers[1]} {numbers[2]})"
            case "opaque" if not is_logic:
                return numbers[0]
            case "eq" if not all(map(is_boolean, term.operands)):
                return f"(= {numbers[0]} {numbers[1]})"
            case "mul" if term.operands[1].op == "const":
                return f"(* {self._summand(term.operands[0])} {numbers[1]})"
            case "mul" if flags := [at for at, one in enumerate(term.operands) if (one.low, one.high) == (0, 1)]:
                return f"(ite {self._truth(term.operands[flags[0]])} {numbers[1 - flags[0]]} 0)"
            case "le" | "mul":
                return f"({'<=' if term.op == 'le' else '*'} {numbers[0]} {numbers[1]})"
            case "sum":
                return f"(+ {' '.join(map(self._summand, term.operands))} {_literal(term.data[0])})"
            case "div" | "mod":
                by = term.operands[1].low  # SMT-LIB rounds down only where it is positive.
                down = f"(div {numbers[0] if by > 0 else f'(- {numbers[0]})'} {abs(by)})"
                return "0" if not by else down if term.op == "div" else f"(- {numbers[0]} (* {_literal(by)} {down}))"
            case "bit":
                return f"(= (mod (div {numbers[0]} {1 << term.data[0]}) 2) 1)"
            case "narrow":
                above = f"(<= {_literal(term.low)} {numbers[0]})" if term.operands[0].low < term.low else "true"
                below = f"(<= {numbers[0]} {_literal(term.high)})" if term.high < term.operands[0].high else "true"
                return f"(ite (and {above} {below}) {numbers[0]} {_literal(term.low)})"
            case _:
                return super()._definition(term)

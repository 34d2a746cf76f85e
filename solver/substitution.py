"""Puts terms in the place of others."""

from collections.abc import Mapping
from typing import assert_never

from solver.terms import Term, Terms, in_order


def substitute(terms: Terms, root: Term, values: Mapping[Term, Term]) -> Term:
    """`root` with each of the terms in `values` replaced. It is right wherever each replacement lies within the
    interval of the term that it replaces."""
    done: dict[Term, Term] = {}
    for term in in_order([root], {}, values):
        if term in values:
            done[term] = terms.narrow(values[term], term.low, term.high) if term.op == "unknown" else values[term]
        else:
            operands = [done[one] for one in term.operands]
            done[term] = term if operands == list(term.operands) else _rebuilt(terms, term, operands)
    return done[root]


def _rebuilt(terms: Terms, term: Term, operands: list[Term]) -> Term:
    first = operands[0]
    match term.op:
        case "sum":
            return terms.sum(operands, term.data[0])
        case "mul" | "div" | "mod" | "ite" | "eq" | "le" | "opaque":
            made: Term = getattr(terms, term.op)(*operands)
            return made
        case "bit":
            return terms.bit(terms.narrow(first, 0, term.operands[0].high), term.data[0])
        case "table":
            low, high = term.operands[0].low, term.operands[0].high
            return terms.table(term.data, terms.sum([terms.narrow(first, low, high)], -low))
        case "narrow":
            inside = terms.between(term.low, first, term.high)
            return terms.narrow(terms.ite(inside, first, terms.const(term.low)), term.low, term.high)
        case "not":
            return terms.no(first)
        case "and":
            return terms.all(operands)
        case "linked":
            return terms.linked(operands, term.data)
        case "const" | "unknown":
            raise AssertionError("these have no operands")
        case _:
            assert_never(term.op)

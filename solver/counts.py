"""Stands in for long counts with unknowns and a few laws, so that a solver needn't add them up.

Each law is true of the real counts. So if the facts can't hold of the stand-ins, they can't hold at all.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations

from solver.integers import LONG
from solver.terms import Term, Terms, in_order

_MOST_COMPARED = 40
_MOST_VALUES = 8


def _is_count(term: Term) -> bool:
    return (
        term.op == "sum" and len(term.operands) >= LONG and all((one.low, one.high) == (0, 1) for one in term.operands)
    )


def stand_ins(terms: Terms, facts: Sequence[Term]) -> tuple[set[Term], list[Term]]:
    """The counts to take for unknowns, and their laws."""
    counts = [term for term in in_order(facts, {}) if _is_count(term)]
    laws, partitions = list(_comparisons(terms, counts)), dict.fromkeys(filter(None, map(_counted_cells, counts)))
    for cells in partitions:
        values = range(min(cell.low for cell in cells), max(cell.high for cell in cells) + 1)
        parts = [terms.sum(terms.eq(cell, terms.const(value)) for cell in cells) for value in values]
        laws.append(terms.eq(terms.sum(parts), terms.const(len(cells))))
        counts += [part for part in parts if _is_count(part) and part not in counts]
    for count in counts:
        laws.append(terms.eq(terms.eq(count, terms.const(count.low)), terms.no(terms.any(count.operands))))
    return set(counts), laws


def _comparisons(terms: Terms, counts: Sequence[Term]) -> Iterator[Term]:
    """Laws that a count is no more than another that has all of its members. That is worth saying if they are about the
    same things, and not just of different values in the same cells."""
    read = {one: {term for term in in_order(one.operands[:1], {}) if term.op == "unknown"} for one in counts}
    pairs = (pair for pair in permutations(counts, 2) if not (_counted_cells(pair[0]) and _counted_cells(pair[1])))
    alike = ((a, b) for a, b in pairs if len(a.operands) == len(b.operands) and read[a] & read[b])
    for fewer, more in islice(alike, _MOST_COMPARED):
        within = terms.all(map(terms.implies, fewer.operands, more.operands))
        yield terms.implies(within, terms.le(terms.sum([fewer], -fewer.low), terms.sum([more], -more.low)))


def _counted_cells(count: Term) -> tuple[Term, ...]:
    """The cells that `count` tests for some value, if they have few. The counts of all those values add up to their
    number."""
    if any(one.op != "eq" or one.operands[1].op != "const" for one in count.operands):
        return ()
    cells = tuple(one.operands[0] for one in count.operands)
    return cells if max(cell.high for cell in cells) - min(cell.low for cell in cells) < _MOST_VALUES else ()

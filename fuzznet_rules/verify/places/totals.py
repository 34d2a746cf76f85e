"""Long sums as running totals: added up once, and then changed by the difference that each store makes.

A solver can't compare two long sums, but needs only the differences to compare these. Each total is equal to its sum
whatever the unknowns are, since every store to a `followed` array is in the versions.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from fuzznet_rules.ir import expressions as e
from fuzznet_rules.ir.program import Program
from fuzznet_rules.verify.places.record import Record
from fuzznet_rules.verify.proof.formulas import Formulas
from fuzznet_rules.verify.proof.long_sums import LongSum, long_sum
from solver.terms import Term, Terms

FEWEST_CELLS = 6
_FEW_MEMBERS = 4


@dataclass(eq=False)
class Version:
    """The followed arrays at one point of a walk. The `cells` are those of the `parent`, but for the `written` ones. If
    there is a `picked` index and value, just the one that the index picks has changed. At a join, they are those of
    the first of the `arrivals` whose condition holds, or else of the last."""

    cells: Sequence[Term]
    parent: "Version | None" = None
    written: Sequence[int] = ()
    picked: tuple[Term, Term] | None = None
    arrivals: Sequence[tuple[Term, "Version"]] = ()
    totals: dict[e.Sum, Term] = field(default_factory=dict)


class _Changed(Formulas):
    def __init__(self, terms: Terms, cells: Sequence[Term], replaced: Mapping[int, Term]) -> None:
        super().__init__(terms, cells)
        self._replaced = replaced


class Totals:
    def __init__(self, terms: Terms, program: Program, record: Record) -> None:
        self._terms, self._record = terms, record
        piled = {array for pile in program.piles for array in pile.arrays}
        self.followed = {one for one in program.arrays if one.size >= FEWEST_CELLS and one not in piled}
        self._parts = cache(self._taken_apart)

    def _taken_apart(self, node: e.Sum) -> LongSum | None:
        parts = None if node.loops else long_sum(node)
        is_followed = parts and all(one.array in self.followed for one in e.nodes(node) if isinstance(one, e.Load))
        return parts if is_followed and parts and parts.readers else None

    def of(self, node: e.Sum, version: Version) -> Term | None:
        """None if the sum isn't followed."""
        if not (parts := self._parts(node)):
            return None
        waiting = [version]
        while waiting:
            one = waiting[-1]
            earlier = [one.parent] if one.parent else [arrival for _, arrival in one.arrivals]
            if node in one.totals:
                waiting.pop()
            elif missing := [other for other in earlier if node not in other.totals]:
                waiting += missing
            else:
                one.totals[node] = total = self._total(node, parts, one)
                self._record.values.add(total)
        return version.totals[node]

    def _total(self, node: e.Sum, parts: LongSum, version: Version) -> Term:
        terms, before = self._terms, version.parent
        if version.arrivals:
            total = version.arrivals[-1][1].totals[node]
            for condition, arrival in reversed(version.arrivals[:-1]):
                total = terms.ite(condition, arrival.totals[node], total)
            return total
        members = dict.fromkeys(one for cell in version.written for one in parts.readers.get(cell, ()))
        if before and not members:
            return before.totals[node]
        if before and version.picked:
            index, value = version.picked
            old = terms.select(index, [before.cells[cell] for cell in version.written])
            new, was = (
                terms.select(index, [self._read(parts, before, cell, one) for cell in version.written])
                for one in (value, old)
            )
        elif before and len(members) <= _FEW_MEMBERS:
            new, was = (self._added(parts, list(members), Formulas(terms, one.cells)) for one in (version, before))
        else:
            self._record.counts.add(total := Formulas(terms, version.cells).value(node))
            return total
        total = before.totals[node]
        return total if new is was else terms.sum((total, new, terms.mul(was, terms.const(-1))))

    def _read(self, parts: LongSum, version: Version, cell: int, value: Term) -> Term:
        """The members that read the cell, added up with this value in it."""
        return self._added(parts, parts.readers.get(cell, ()), _Changed(self._terms, version.cells, {cell: value}))

    def _added(self, parts: LongSum, members: Sequence[e.Expr], position: Formulas) -> Term:
        terms = self._terms
        return terms.sum(terms.mul(position.value(one), terms.const(parts.members[one])) for one in members)

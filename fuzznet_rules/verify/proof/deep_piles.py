"""States that a handling keeps the cards, in a form that a solver can follow where a pile is in order all the way down.

Taking a card moves each of those below it up a level, and two long sums of nearly the same things are hard to compare.
Their difference is small at every level, though, so it is added up one level at a time.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.piles import Counted, TableRow
from fuzznet_rules.verify.proof.formulas import Formulas
from solver.terms import Term, Terms

DEEP = 8
"""A pile is deep if it can have more cards than this in order."""
_SLACK = 2


def least_counts(rows: Sequence[TableRow]) -> dict[Counted, Expr]:
    """Lower bounds on the real counts: a card counts once for each pile that has it anywhere in its order."""
    found: dict[Counted, list[Expr]] = {}
    for pile, row in rows:
        for place, card in enumerate(pile.cards.values):
            is_ordered = build.some(build.equal(one, build.const(place + 1)) for one in pile.ordered(row))
            found.setdefault((pile.family, card), []).extend((pile.loose_copies(row, build.const(place)), is_ordered))
        found.setdefault((pile.family, None), []).append(pile.size(row))
    return {what: build.total(parts) for what, parts in found.items()}


class CardChanges:
    """How the cards change between two positions. A difference that grows past `_SLACK` counts as a loss, which errs on
    the safe side."""

    def __init__(self, terms: Terms, before: Formulas, after: Formulas, rows: Sequence[TableRow]) -> None:
        self._terms, self._before, self._after, self._rows = terms, before, after, rows
        self._is = cache(self._compared)

    def _differs(self, pairs: Sequence[tuple[Term, Term]]) -> Term:
        """A term that is false only if the sum of the first of each pair equals that of the second."""
        terms, so_far, too_far = self._terms, self._terms.false, []
        for old, new in (pair for pair in pairs if pair[0] is not pair[1]):
            wide = terms.sum((so_far, new, terms.mul(old, terms.const(-1))))
            too_far.append(terms.no(terms.between(-_SLACK, wide, _SLACK)))
            so_far = terms.narrow(wide, -_SLACK, _SLACK)
        return terms.any((*too_far, terms.no(terms.eq(so_far, terms.false))))

    def _compared(self, cell: Term, number: Term) -> Term:
        """Whether the cell is `number`, in terms of the cells that it came from, so each is compared only once."""
        if cell.op != "ite":
            return self._terms.eq(cell, number)
        condition, then, otherwise = cell.operands
        return self._terms.ite(condition, self._is(then, number), self._is(otherwise, number))

    def _pairs(self, values: Sequence[Expr]) -> list[tuple[Term, Term]]:
        return [(self._before.value(one), self._after.value(one)) for one in values]

    def losses(self) -> Iterator[Term]:
        """For each family, terms that say that the count of any one card, or the number of all, may have changed."""
        for family in dict.fromkeys(pile.family for pile, _ in self._rows):
            own = [(pile, row) for pile, row in self._rows if pile.family == family]
            card = build.variable("card", min(one.cards.low for one, _ in own), max(one.cards.high for one, _ in own))
            unknown, pairs = self._terms.unknown(card.low, card.high), list[tuple[Term, Term]]()
            before, after = (one.given(card, unknown) for one in (self._before, self._after))
            for pile, row in own:
                is_held, place = build.member(pile.cards, card), build.place(pile.cards, card)
                place = build.clamp(place, 0, len(pile.cards) - 1)
                number = before.value(build.choose(is_held, build.shift(place, 1), build.const(-1)))
                loose = build.choose(is_held, pile.loose_copies(row, place), build.FALSE)
                pairs += ((self._is(old, number), self._is(new, number)) for old, new in self._pairs(pile.ordered(row)))
                pairs.append((before.value(loose), after.value(loose)))
            yield self._differs(pairs)
            yield self._differs(self._pairs([pile.size(row) for pile, row in own]))

    def miscounts(self) -> Iterator[Term]:
        """For each pile, a term that says that its size didn't change with its cards."""
        for pile, row in self._rows:
            yield self._differs([*self._pairs(pile.members(row)), self._pairs([pile.size(row)])[0][::-1]])

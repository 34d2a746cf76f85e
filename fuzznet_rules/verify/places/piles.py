"""What a walk may take for granted about piles outside a handling, once the cards have been shown to be kept."""

from collections.abc import Iterator, Sequence, Set

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.verify.places.guesses import Guesses
from fuzznet_rules.verify.places.record import Fact, Record, bare
from fuzznet_rules.verify.places.sketch import Sketch
from fuzznet_rules.verify.proof.card_keeping import CardKeeping
from solver.terms import Term, Terms


class Piles:
    """`card_cells` say which cards a pile holds, and not just how many."""

    def __init__(self, cards: CardKeeping, guesses: Guesses, record: Record) -> None:
        self._cards, self._domains, self._record = cards, guesses.domains, record
        arrays = (one for pile in guesses.program.piles for one in (pile.loose, pile.order) if one)
        self.card_cells = {one.base + at for one in arrays for at in range(one.size)}

    def sizes(self, path: Term, sketch: Sketch, cells: Set[int]) -> Iterator[Fact]:
        """What follows from the sizes of the piles that have one of these cells."""
        for size, law, is_long in self._cards.laws_over(cells):
            if (holds := sketch.value(law)) is not sketch.terms.true:
                yield Fact(path, holds, use="long" if is_long else "plain", aside=frozenset([sketch.value(size)]))
        totals = map(sketch.value, self._cards.totals_over(cells))
        yield from (Fact(path, one, use="long") for one in totals if one is not sketch.terms.true)

    def counts(self, path: Term, sketch: Sketch, cells: Set[int]) -> Iterator[Fact]:
        """What follows from how many there are of each card that one of these cells counts."""
        terms = sketch.terms
        bounds = (terms.le(sketch.cells[cell], terms.const(most)) for cell, most in self._cards.most_copies(cells))
        yield from (Fact(path, one) for one in bounds if one is not terms.true)
        counts = map(sketch.value, self._cards.counts_over(cells))
        yield from (Fact(path, one, use="far") for one in counts if one is not terms.true)

    def has_tipped_out(self, move: ir.Handling, sketch: Sketch, cells: list[Term]) -> bool:
        """Makes a move of a whole pile that is in order at one stroke, if it is known which piles are meant. The
        target may be the source."""
        if not (isinstance(move, ir.Move) and not move.places and move.source[0].depth and self._cards.is_proved):
            return False
        terms, source, target = sketch.terms, move.source[0], move.target[0]
        old, new = sketch.value(move.source[1]), sketch.value(move.target[1])
        if old.op != "const" or new.op != "const":
            return False
        assert source.order
        width, first = len(source.cards), source.order.base + old.low * source.depth
        order, loose = cells[first : first + source.depth], source.loose.base + old.low * width
        taken = [[cells[loose + at], *(terms.eq(one, terms.const(at + 1)) for one in order)] for at in range(width)]
        cells[first : first + source.depth] = [terms.false] * source.depth
        for emptied, filled, amounts in (
            (loose, target.loose.base + new.low * width, taken),
            (source.held.base + old.low, target.held.base + new.low, [[cells[source.held.base + old.low]]]),
        ):
            for at, amount in enumerate(amounts):
                cells[emptied + at] = terms.false
                cells[filled + at] = _capped(terms, [cells[filled + at], *amount], self._domains[filled + at].high)
                self._record.values.add(bare(cells[filled + at]))
        return True


def _capped(terms: Terms, amounts: Sequence[Term], most: int) -> Term:
    """The sum of amounts that aren't negative, wherever that is no more than `most`."""
    if most == 1:
        return terms.any(terms.lt(terms.false, one) for one in amounts)
    total = terms.sum(amounts)
    return terms.narrow(terms.ite(terms.le(total, terms.const(most)), total, terms.const(most)), 0, most)

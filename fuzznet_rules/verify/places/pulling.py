"""Pulls a goal that has failed back to the last head that it depends on, as a lemma: "from here, it will hold".

The lemma may read only the head's own unknowns, and those from before the head, which are the same on every pass. Any
other gets the value that it had in the failure. Like any lemma, it is to be shown wherever a run comes to the head.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from fuzznet_rules.verify.places.cones import Cones
from fuzznet_rules.verify.places.record import Fact, Head, Local, Point, bare
from solver.substitution import substitute
from solver.terms import Model, Term, Terms, in_order

_MOST_TERMS = 6_000


class Pulled(NamedTuple):
    """What a `Local` lemma is about, that was pulled back from a goal in so many steps."""

    depth: int


def _unknowns(under: Sequence[Term]) -> set[Term]:
    return {one for one in under if one.op == "unknown"}


class Puller:
    def __init__(self, terms: Terms, cones: Sequence[Cones]) -> None:
        self._terms, self._cones, self._numbers = terms, {one.record: one for one in cones}, count()
        self._made: set[tuple[Head, Term]] = set()

    def pull(
        self, cones: Cones, point: Point, goal: Term, facts: Sequence[Fact], model: Model, depth: int
    ) -> tuple[int, list[tuple[Cones, Point]]] | None:
        """The number of a new fact, with the points at which its lemma is to be shown."""
        terms, under = self._terms, in_order([goal], {})
        read = _unknowns(under)
        deciding = Model({one: model[one] for one in read}).deciding(goal)
        heads = (one for one in reversed(cones.record.heads) if one.position < point.facts)
        head = next((one for one in heads if not deciding.isdisjoint(one.unknowns)), None)
        if head is None or len(under) > _MOST_TERMS:
            return None
        steady = {*head.unknowns, *_unknowns(in_order(head.before, {}))}
        conditions = [point.path, *(one.body for one in facts if one.use in ("guard", "control") and model[one.path])]
        premises = self._premises(conditions, head, steady, model)
        values = {one: terms.const(model[one]) for one in read - steady}
        body = terms.implies(terms.all(premises), substitute(terms, goal, values))
        if body.op == "const" or (head, body) in self._made:
            return None
        self._made.add((head, body))
        lemma, points = Local(next(self._numbers), Pulled(depth)), []
        for arrival in head.arrivals:
            there: Mapping[Term, Term] = arrival.values()
            holds = terms.implies(arrival.condition, substitute(terms, body, there))
            if holds is not terms.true and arrival.path is not terms.false:
                points.append((self._cones[arrival.record], Point(arrival.path, {lemma: holds}, *arrival.sees)))
        for other, _ in points:
            other.note_new_steps()
        return cones.add(Fact(head.path, body, lemma), head.position), points

    def _premises(self, conditions: Sequence[Term], head: Head, steady: set[Term], model: Model) -> list[Term]:
        """What was so at the head, that sent the failure the way that it went."""
        unsteady, at_head = set[Term](), set[Term]()
        for term in in_order(conditions, {}):
            if (term.op == "unknown" and term not in steady) or not unsteady.isdisjoint(term.operands):
                unsteady.add(term)
            elif term in head.unknowns or not at_head.isdisjoint(term.operands):
                at_head.add(term)
        waiting, seen, premises = list(conditions), set[Term](), []
        while waiting:
            if (term := bare(waiting.pop())) in seen:
                continue
            seen.add(term)
            if term in at_head:
                premises.append(term if model[term] else self._terms.no(term))
            elif term.op == "and" and term in unsteady:
                waiting += term.operands if model[term] else [one for one in term.operands if not model[one]][:1]
        return premises

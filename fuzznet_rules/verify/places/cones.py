"""Picks the facts and the definitions that lie near a goal. Leaving either out is safe, but only for proving.

A *slice* follows values back to where they came from, and leaves the conditions on the way as unknowns. A fact or a
condition that reads only the slice is brought in. Each *widening* also brings in those that merely touch it, with the
slices of all else that they read.
"""

from collections import defaultdict
from collections.abc import Container, Iterable
from typing import NamedTuple

from fuzznet_rules.verify.places.record import Fact, Goal, Point, Record, bare
from solver.terms import Term, in_order


class Reach(NamedTuple):
    """From the widening `far` on, all the conditions on the path are brought in, and so may the facts that are seldom
    needed. With more widenings than that, long counts are looked into. With `only_amounts`, which cards a pile holds
    matters only where the goal itself reads that."""

    steps_back: int
    widenings: int
    far: int = 2
    only_amounts: bool = False


class Cone(NamedTuple):
    facts: list[Fact]
    unopened: set[Term]


class Cones:
    def __init__(self, record: Record) -> None:
        self.record, self.steps = record, set[Term]()
        self.note_new_steps()
        self.positions = list(range(len(record.facts)))
        """For each fact, where in the walk it belongs."""
        self.conditions = record.conditions - record.values
        self._edges: dict[Term, list[Term]] = {}
        self._reads: dict[Term, set[Term]] = {}
        self.facts_about: dict[Term, list[int]] = defaultdict(list)
        self.conditions_about: dict[Term, list[Term]] = defaultdict(list)
        self.control = [number for number, fact in enumerate(record.facts) if fact.use == "control"]
        for number, fact in enumerate(record.facts):
            for term in self.reads(fact.body) - fact.aside:
                self.facts_about[term].append(number)
        for condition in self.conditions:
            for term in self.reads(condition):
                self.conditions_about[term].append(condition)

    def note_new_steps(self) -> None:
        self.steps.update(one for one in self.record.values | self.record.conditions if one.operands)

    def add(self, fact: Fact, position: int) -> int:
        """Adds a fact as if the walk had left it at that position, and returns its number."""
        self.record.facts.append(fact)
        self.positions.append(position)
        for term in self.reads(fact.body):
            self.facts_about[term].append(len(self.positions) - 1)
        return len(self.positions) - 1

    def edge(self, *roots: Term) -> list[Term]:
        """The steps and the unknowns that the roots come down to."""
        return [one for one in in_order(roots, {}, self.steps) if one.op == "unknown" or one in self.steps]

    def under(self, step: Term) -> list[Term]:
        if step not in self._edges:
            self._edges[step] = self.edge(*step.operands)
        return self._edges[step]

    def reads(self, root: Term) -> set[Term]:
        """The values that a goal, a fact or a condition comes down to."""
        if (root := bare(root)) not in self._reads:
            is_value = root.op == "unknown" or (root in self.steps and root not in self.conditions)
            self._reads[root] = {root} if is_value else set(self.under(root))
        return self._reads[root]

    def around(
        self, point: Point, goals: Iterable[Term], reach: Reach, dropped: Container[Goal], wanted: Iterable[int] = ()
    ) -> Cone:
        """The facts that are `wanted` are brought in, however far off."""
        growing = _Growing(self, point, reach, dropped)
        growing.chosen.update(numbers := [*filter(growing.is_usable, wanted)])
        for root in (*goals, *(self.record.facts[number].body for number in numbers)):
            growing.open(root)
        growing.looks_at_cards = not reach.only_amounts
        for widening in range(1, reach.widenings + 1):
            if not growing.widen(is_far=widening >= reach.far) and widening >= reach.far:
                break
        growing.close()
        return Cone([self.record.facts[number] for number in sorted(growing.chosen)], self.steps - growing.opened)


class _Growing:
    """`depths` has each term of the slice, with how many steps further back it may be followed."""

    def __init__(self, cones: Cones, point: Point, reach: Reach, dropped: Container[Goal]) -> None:
        self._cones, self._point, self._steps_back, self._dropped = cones, point, reach.steps_back, dropped
        self._depths: dict[Term, int] = {}
        self._reach, self.looks_at_cards = reach, True
        self._met = set(cones.edge(point.path))
        """The conditions that the query is sure to have."""
        self._on_the_path = set(self._met)
        self.opened: set[Term] = set()
        self.chosen = set(filter(self.is_usable, cones.control))

    def is_usable(self, number: int) -> bool:
        point, position = self._point, self._cones.positions[number]
        is_visible = position < point.facts and not any(position in one for one in point.hidden)
        return is_visible and self._cones.record.facts[number].lemma not in self._dropped

    def open(self, root: Term) -> None:
        """Adds the slice of a goal, a fact or a condition."""
        cones, opens_counts = self._cones, self._reach.widenings > self._reach.far and not self._reach.only_amounts
        self.opened.add(bare(root))
        waiting = [(term, self._steps_back) for term in cones.reads(root)]
        while waiting:
            term, depth = waiting.pop()
            if self._reach.only_amounts and term in cones.record.cards:
                depth = 0 if self.looks_at_cards else -1
            if self._depths.get(term, -1) >= depth:
                continue
            self._depths[term] = depth
            if term in cones.conditions:
                self._met.add(term)
            elif depth and term.operands and (opens_counts or term not in cones.record.counts):
                self.opened.add(term)
                waiting += ((one, depth - 1) for one in cones.under(term))
            for number in cones.facts_about.get(term, ()) if depth and term.op == "unknown" else ():
                if cones.record.facts[number].use == "trend" and self.is_usable(number):
                    self.chosen.add(number)
                    waiting += ((one, depth - 1) for one in cones.reads(cones.record.facts[number].body))

    def _touching(self, *, is_far: bool) -> set[int]:
        facts, about = self._cones.record.facts, self._cones.facts_about
        numbers = {number for term in self._depths for number in about.get(term, ())} - self.chosen
        later = [] if self._reach.widenings > 1 else ["long"]
        later += [] if is_far and not self._reach.only_amounts else ["far"]
        return {one for one in numbers if facts[one].use not in later and self.is_usable(one)}

    def widen(self, *, is_far: bool) -> bool:
        """Returns whether anything was added."""
        cones, numbers = self._cones, self._touching(is_far=is_far)
        guards = cones.edge(*(cones.record.facts[one].path for one in self.chosen)) if is_far else []
        conditions = [
            one
            for one in self._met.union(guards) - self.opened
            if is_far or not cones.reads(one).isdisjoint(self._depths) or one not in self._on_the_path
        ]
        self.chosen |= numbers
        for root in (*conditions, *(cones.record.facts[one].body for one in numbers)):
            self.open(root)
        return bool(numbers or conditions)

    def close(self) -> None:
        """Brings in what reads only the slice."""
        cones, inside = self._cones, self._depths.keys()
        for number in self._touching(is_far=False):
            fact = cones.record.facts[number]
            if cones.reads(fact.body) - fact.aside <= inside:
                self.chosen.add(number)
                self.opened.add(bare(fact.body))
        conditions = {one for term in inside for one in cones.conditions_about.get(term, ())}
        self.opened.update(one for one in conditions if cones.reads(one) <= inside)

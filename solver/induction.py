"""Proves properties together by induction, dropping those that don't go through until the rest do.

What is kept at the end has been shown, in one pass with no drop, to hold after every case on the assumption of nothing
but what is kept. A property is dropped on anything other than `UNSAT`.
"""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Generic, TypeVar

from solver.counts import stand_ins
from solver.integers import heavy_sums, reads_any
from solver.solving import Answer, Solver
from solver.terms import Model, Term, Terms

K = TypeVar("K", bound=Hashable)
_FEW = 8
"""Where there are long counts, this many properties are quicker asked one by one."""
TOGETHER = 0.25
"""The most of the budget that goes on asking about several properties at once."""


@dataclass(frozen=True)
class Case(Generic[K]):
    """A base case or a step. `broken` says when it breaks each property; `assumed`, what each may be taken to say of
    the state before it. A base case assumes nothing. Each is first tried with its `abstract` terms as unknowns."""

    given: Sequence[Term]
    assumed: dict[K, Term]
    broken: dict[K, Term]
    abstract: dict[K, Collection[Term]] = field(default_factory=dict)
    about: dict[K, Term] = field(default_factory=dict)
    """The heart of `broken`, which decides the form that the solver gets it in."""
    further: dict[K, Callable[[], Term]] = field(default_factory=dict)
    """What is true anyway where a property is `broken`. It is told to a solver that ran out of budget without it."""
    pieces: dict[K, Sequence[Term]] = field(default_factory=dict)
    """For a property of many parts: wherever it is assumed and `broken`, one of these holds."""
    seldom_needed: Collection[Term] = ()
    """Large terms, which every question is first asked without."""


@dataclass(frozen=True)
class Drop:
    """Why a property was dropped. `case` is an index into the cases. `model` is None if the budget ran out."""

    case: int
    model: Model | None


class Induction(Generic[K]):
    """A proof by induction, to which properties may be added, and from which they may be dropped, at any time. Each
    query gets `share` of the solver's budget."""

    def __init__(self, terms: Terms, solver: Solver, cases: Sequence[Case[K]], share: float = 1) -> None:
        self._terms, self._solver, self._cases, self._share = terms, solver, cases, share
        self.kept: list[K] = []
        self.dropped: dict[K, Drop] = {}
        self._shown: list[set[K]] = [set() for _ in cases]
        self._at = 0

    def drop(self, found: Mapping[K, Drop]) -> None:
        self.dropped.update(found)
        self.kept = [key for key in self.kept if key not in found]
        for case, shown in zip(self._cases, self._shown, strict=True):
            if any(key in case.assumed for key in found):
                shown.clear()

    def breakages(self) -> dict[K, Drop]:
        """Some properties that one case can't be shown to keep. With none, all that are kept are proved."""
        for _ in self._cases:
            shown = self._shown[self._at]
            shown.update([key for key in self.kept if key not in shown and self._holds_in_the_abstract(key)])
            shown.update(self._shown_in_pieces([key for key in self.kept if key not in shown]))
            for group in self._groups([key for key in self.kept if key not in shown]):
                if found := self._ask(group, self._share):
                    return {key: Drop(self._at, model) for key, model in found.items()}
                shown.update(group)
            self._at = (self._at + 1) % len(self._cases)
        return {}

    def _groups(self, asked: Sequence[K]) -> list[list[K]]:
        """The properties in groups to ask about. Those about large sums go apart, as the solver gets them in another
        form."""
        case = self._cases[self._at]
        heavy = heavy_sums([*self._facts(case), *(case.broken[key] for key in asked)]) if asked[1:] else set()
        large = {key for key in asked if reads_any(case.about.get(key, case.broken[key]), heavy)}
        small, rest = ([key for key in asked if (key in large) == side] for side in (False, True))
        return [small, *([key] for key in rest)] if len(rest) <= _FEW else [small, rest]

    def _facts(self, case: Case[K]) -> list[Term]:
        return [*case.given, *(case.assumed[key] for key in self.kept if key in case.assumed)]

    def _holds_in_the_abstract(self, key: K) -> bool:
        if not (abstract := (case := self._cases[self._at]).abstract.get(key)):
            return False
        facts = [*self._facts(case), case.broken[key]]
        return self._solver.check(facts, abstract=abstract, share=self._share) is Answer.UNSAT

    def _shown_in_pieces(self, asked: Sequence[K]) -> list[K]:
        """The properties that have pieces, if none of those can hold. A solver takes far longer over many parts at once
        than over a few at a time."""
        case = self._cases[self._at]
        wide = [key for key in asked if key in case.pieces]
        for pieces in zip_longest(*(case.pieces[key] for key in wide), fillvalue=self._terms.false):
            question, about = [*self._facts(case), self._terms.any(pieces)], self._about(wide)
            answer = self._solver.check(question, abstract=case.seldom_needed, share=self._share, about=about)
            if answer is not Answer.UNSAT:
                return []
        return wide

    def _about(self, asked: Sequence[K]) -> Term:
        case = self._cases[self._at]
        return self._terms.all(case.about.get(key, case.broken[key]) for key in asked)

    def _ask(self, asked: Sequence[K], share: float) -> dict[K, Model | None]:
        """Asks about the properties all at once, and about each alone if that is too hard."""
        case = self._cases[self._at]
        asked = [key for key in asked if case.broken[key] is not self._terms.false]
        facts, together = self._facts(case), share if len(asked) == 1 else min(share, TOGETHER)
        question, about = [*facts, self._terms.any(case.broken[key] for key in asked)], self._about(asked)
        counts, laws = stand_ins(self._terms, question) if asked else ((), [])
        if counts and 1 < len(asked) <= _FEW:
            return self._ask_each(asked, share)
        if (abstract := {*counts, *case.seldom_needed}) and (
            self._solver.check([*laws, *question], abstract=abstract, share=together, about=about) is Answer.UNSAT
        ):
            return {}
        answer = self._solver.check(question, share=together, about=about)
        if answer is Answer.UNKNOWN and len(asked) == 1 and asked[0] in case.further:
            broken = self._terms.all((case.broken[asked[0]], case.further[asked[0]]()))
            answer = self._solver.check([*facts, broken], share=share, about=about)
        if isinstance(answer, Model):
            return {key: answer for key in asked if answer[case.broken[key]]}
        if answer is Answer.UNSAT:
            return {}
        if len(asked) == 1:
            return {asked[0]: None}
        return self._ask_each(asked, share)

    def _ask_each(self, asked: Sequence[K], share: float) -> dict[K, Model | None]:
        return {key: model for one in asked for key, model in self._ask([one], share).items()}


def prove(
    terms: Terms, solver: Solver, cases: Sequence[Case[K]], properties: Sequence[K], share: float = 1
) -> dict[K, Drop]:
    """The properties that were dropped, in that order. All the others are proved."""
    induction = Induction(terms, solver, cases, share)
    induction.kept += properties
    while found := induction.breakages():
        induction.drop(found)
    return induction.dropped

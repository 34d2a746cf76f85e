"""Proves properties together by induction, dropping those that don't go through until the rest do.

What is kept at the end has been shown, in one pass with no drop, to hold after every case on the assumption of nothing
but what is kept. A property is dropped on anything other than `UNSAT`.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from solver.solving import Answer, Solver
from solver.terms import Model, Term, Terms

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Case(Generic[K]):
    """A base case or a step. `broken` says when it breaks each property; `assumed`, what each may be taken to say of
    the state before it. A base case assumes nothing."""

    given: Sequence[Term]
    assumed: Mapping[K, Term]
    broken: Mapping[K, Term]


@dataclass(frozen=True)
class Drop:
    """`case` is an index into the cases. `model` is None if the budget ran out."""

    case: int
    model: Model | None


def prove(terms: Terms, solver: Solver, cases: Sequence[Case[K]], properties: Sequence[K]) -> dict[K, Drop]:
    """The properties that were dropped, in that order. All the others are proved."""
    dropped: dict[K, Drop] = {}
    settled: set[int] = set()
    while waiting := [number for number in range(len(cases)) if number not in settled]:
        number = waiting[0]
        kept = [key for key in properties if key not in dropped]
        found = _breakages(terms, solver, cases[number], kept, kept)
        dropped.update((key, Drop(number, model)) for key, model in found.items())
        if not found:
            settled.add(number)
        settled -= {done for done in settled if any(key in cases[done].assumed for key in found)}
    return dropped


def _breakages(
    terms: Terms, solver: Solver, case: Case[K], kept: Sequence[K], asked: Sequence[K]
) -> dict[K, Model | None]:
    """Asks about them all at once, and about each alone if that is too hard."""
    asked = [key for key in asked if case.broken[key] is not terms.false]
    assumptions = [case.assumed[key] for key in kept if key in case.assumed]
    answer = solver.check([*case.given, *assumptions, terms.any(case.broken[key] for key in asked)])
    if isinstance(answer, Model):
        return {key: answer for key in asked if answer[case.broken[key]]}
    if answer is Answer.UNSAT:
        return {}
    if len(asked) == 1:
        return {asked[0]: None}
    return {key: model for one in asked for key, model in _breakages(terms, solver, case, kept, [one]).items()}

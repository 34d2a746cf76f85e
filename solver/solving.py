"""Asks Z3 whether facts can hold together, within a budget. Only `UNSAT` proves anything."""

from collections.abc import Sequence
from enum import Enum
from pathlib import Path

import z3

from solver.cache import ProofCache
from solver.encoding import Query, encode, width
from solver.terms import Model, Term

_BACKSTOP_MILLISECONDS_PER_STEP = 0.01
MOST_STEPS = 2**32 - 1
"""Z3 keeps its limit in 32 bits."""
VERSION = str(z3.get_version_string())


class Answer(Enum):
    UNSAT = "unsat"
    UNKNOWN = "unknown"


class EncodingError(Exception):
    """Z3 and the terms' own meaning disagree, so no answer can be trusted."""


class Solver:
    """`steps` is Z3's `rlimit` for each query, which gives the same answers on a slow machine as on a fast one.
    Another version of Z3 counts its steps in another way."""

    def __init__(self, steps: int, cache: Path | None = None, read_only: bool = False) -> None:
        self.steps = min(steps, MOST_STEPS)
        self.can_do_more = steps < MOST_STEPS
        self._read_only = read_only
        self.solved = 0
        """How many queries went to Z3, and not to the cache."""
        self._cache = ProofCache(cache, z3.get_full_version()) if cache else None

    def check(self, facts: Sequence[Term], *, abstract: bool = False) -> Model | Answer:
        """A model is checked against the facts before it is returned. An abstract query never gives one."""
        if any(fact.high == 0 for fact in facts):
            return Answer.UNSAT
        query = encode(facts, abstract=abstract)
        if self._cache and self._cache.has(query.text):
            return Answer.UNSAT
        found = self._solve(query)
        if found is Answer.UNSAT and self._cache and not self._read_only:
            self._cache.add(query.text)
        if isinstance(found, Model) and abstract:
            return Answer.UNKNOWN
        if isinstance(found, Model) and not all(found[fact] for fact in facts):
            raise EncodingError("the solver's model doesn't satisfy the query")
        return found

    def _solve(self, query: Query) -> Model | Answer:
        self.solved += 1
        solver = z3.SolverFor("QF_BV", ctx=z3.Context())
        solver.set("rlimit", self.steps)
        solver.set("timeout", int(self.steps * _BACKSTOP_MILLISECONDS_PER_STEP) + 10_000)
        solver.from_string(query.text)
        outcome = solver.check()
        if outcome == z3.unsat:
            return Answer.UNSAT
        if outcome != z3.sat:
            if "keyboard" in solver.reason_unknown():
                raise KeyboardInterrupt
            return Answer.UNKNOWN
        model, values = solver.model(), {}
        for declared in model.decls():
            if term := query.unknowns.get(declared.name()):
                value = model[declared]
                number = int(z3.is_true(value)) if z3.is_bool(value) else value.as_long()
                values[term] = number - (1 << width(term.low, term.high)) if number > term.high else number
        return Model(values)

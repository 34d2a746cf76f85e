"""Asks Z3 whether facts can hold together, within a budget. Only `UNSAT` proves anything."""

from collections.abc import Collection, Sequence
from enum import Enum
from hashlib import sha256
from pathlib import Path
from typing import Literal

import z3

from solver.cache import Proof, ProofCache
from solver.encoding import Query, encode, width
from solver.integers import WIDE, encode_integers, heavy_sums, is_arithmetic, is_linear, reads_any
from solver.terms import Model, Term, in_order

_BACKSTOP_MILLISECONDS_PER_STEP = 0.01
_QUERIES = 3
"""How many queries with the whole budget a solver has steps for."""
_STEPS_PER_CHARACTER, _STEPS_PER_QUERY = 2, 20_000
_SHORT_TRY = 1 / 8
_LONG_QUESTION = 8_000_000
"""A question of this many characters gets the whole budget."""
_READING = 3
"""`suggest` gives a long question so many times less than that."""
_SLOW_QUESTION, _SLOWEST = 600_000, 3
MOST_STEPS = 2**32 - 1
"""The most steps for one query. Z3 keeps its limit in 32 bits."""
VERSION = str(z3.get_version_string())


class Answer(Enum):
    UNSAT = "unsat"
    UNKNOWN = "unknown"


class EncodingError(Exception):
    """Z3 and the terms' own meaning disagree, so no answer can be trusted."""


def _slowness(query: Query) -> int:
    """How much longer than usual a step takes. Over the integers, that grows with the question."""
    return 1 + len(query.text) // _SLOW_QUESTION if query.has_integers else 1


def _solver_for(query: Query, context: z3.Context, *, needs_core: bool) -> z3.Solver:
    """Terms are folded and shared already, so where a query is mostly logic, Z3's usual rewriting costs more than it
    saves. Only the usual solver says which assumptions it needed."""
    if query.has_integers:
        return z3.SimpleSolver(context)
    if needs_core or not query.is_mostly_logic:
        return z3.SolverFor("QF_BV", ctx=context)
    shared = z3.With(z3.Tactic("simplify", context), flat=False, flat_and_or=False)
    search = z3.With(z3.Tactic("sat", context), ite_extra=False, burst_search=0, enable_pre_simplify=True)
    return z3.Then(shared, z3.Tactic("bit-blast", context), search, ctx=context).solver()


class Solver:
    """Checks facts with Z3. `steps` is Z3's `rlimit` for each query, which gives the same answers on a slow machine as
    on a fast one. Another version of Z3 counts its steps in another way."""

    def __init__(self, steps: int, cache: Path | None = None, read_only: bool = False) -> None:
        self.steps = min(steps, MOST_STEPS)
        self.can_do_more = steps < MOST_STEPS
        self.steps_left = _QUERIES * (steps + _STEPS_PER_QUERY)
        """For all the queries to come. Writing a query out counts too."""
        self._read_only = read_only
        self.solved = 0
        """How many queries went to Z3, and not to the cache."""
        self._cache = ProofCache(cache, z3.get_full_version()) if cache else None
        self._proved: dict[bytes, Proof] = {}
        self._too_hard: dict[bytes, int] = {}
        self._integers_lead = 0

    def check(
        self,
        facts: Sequence[Term],
        *,
        abstract: Collection[Term] = (),
        share: float = 1,
        about: Term | None = None,
        wide: int = WIDE,
    ) -> Model | Answer:
        """Whether the facts can hold together. A model is checked against the facts before it is returned. The
        `abstract` terms are taken for unknowns, and with any there is never a model. `share` is how much of the budget
        it may use. If what it is `about`, by default the last fact, has to do with large sums, integers are tried too.
        `wide` is how far the parts of such a sum can vary."""
        if any(fact.high == 0 for fact in facts):
            return Answer.UNSAT
        if not abstract and all(fact.low for fact in facts):
            return Model({})
        if self.steps_left <= 0:
            return Answer.UNKNOWN
        if reads_any(about or facts[-1], heavy_sums(facts, abstract, wide), abstract):
            found = self._ask_both_ways(encode_integers(facts, abstract), encode(facts, abstract), share)
        else:
            found = self._ask(encode(facts, abstract), share)
        if isinstance(found, Model) and abstract:
            return Answer.UNKNOWN
        if isinstance(found, Model) and not all(found[fact] for fact in facts):
            raise EncodingError("the solver's model doesn't satisfy the query")
        return found

    def suggest(
        self, facts: Sequence[Term], abstract: Collection[Term], share: float, switches: Sequence[Term] = ()
    ) -> Model | set[Term] | Literal[Answer.UNKNOWN]:
        """Like `check`, but a model gives values to the `abstract` terms, and so may be of no real case. Any arithmetic
        is over the integers, where what isn't linear is taken for an unknown too. The `switches` are unknowns that are
        taken to be true. If the facts can't hold, it returns enough of those to make that so."""
        if any(fact.high == 0 for fact in facts):
            return set()
        if self.steps_left <= 0:
            return Answer.UNKNOWN
        unknown = {one for one in in_order(facts, {}, abstract) if one in abstract or not is_linear(one)}
        adds_up = any(is_arithmetic(one) for one in in_order(facts, {}, unknown) if one not in unknown)
        query, wanted = (encode_integers if adds_up else encode)(facts, unknown), set(switches)
        assumed = [name for name, term in query.unknowns.items() if term in wanted]
        if _slowness(query) > _SLOWEST:
            return Answer.UNKNOWN
        found = self._answer(query, assumed, share * _READING / _slowness(query), 1 / _READING)
        return {query.unknowns[assumed[at]] for at in found.core} if isinstance(found, Proof) else found

    def _ask_both_ways(self, integers: Query, bits: Query, share: float) -> Model | Answer:
        """Asks over integers and over bits. The form that has more often answered where the other couldn't goes first.
        Where integers help, they are mostly quick, so until that is known they get a short try."""
        whole, short = (integers, 1.0), (integers, _SHORT_TRY)
        lead = self._integers_lead
        tries = [whole, (bits, 1)] if lead > 0 else [short, (bits, 1), whole] if lead > -2 else [(bits, 1), short]
        for number, (query, part) in enumerate(tries):
            if (found := self._ask(query, share, part)) is not Answer.UNKNOWN:
                self._integers_lead += bool(number) * (1 if query is integers else -1)
                return found
        return Answer.UNKNOWN

    def _ask(self, query: Query, share: float, part: float = 1) -> Model | Answer:
        found = self._answer(query, (), share, part)
        return Answer.UNSAT if isinstance(found, Proof) else found

    def _answer(
        self, query: Query, assumed: Sequence[str], share: float, part: float = 1
    ) -> Model | Proof | Literal[Answer.UNKNOWN]:
        """Asks one query. A long one gets a larger share of the budget, or that would be spent on reading it."""
        steps = max(int(self.steps * part * max(share, min(len(query.text) / _LONG_QUESTION, 1))), 1)
        key = sha256((asked := " ".join([query.text, *assumed])).encode()).digest()
        self.steps_left -= _STEPS_PER_CHARACTER * len(query.text)
        if key in self._proved:
            return self._proved[key]
        if (steps := min(steps, self.steps_left // _slowness(query))) <= self._too_hard.get(key, 0):
            return Answer.UNKNOWN
        # A cached proof costs what it first did, so that the budget ends where it would without the cache.
        cached = self._cache.proof(asked) if self._cache else None
        found, used = (cached, cached.steps) if cached and cached.steps <= steps else self._solve(query, assumed, steps)
        self.steps_left -= _STEPS_PER_QUERY + used * _slowness(query)
        if found is Answer.UNKNOWN:
            self._too_hard[key] = steps
        elif isinstance(found, Proof):
            self._proved[key] = found
            if self._cache and not self._read_only and found != cached:
                self._cache.add(asked, found)
        return found

    def _solve(
        self, query: Query, assumed: Sequence[str], steps: int
    ) -> tuple[Model | Proof | Literal[Answer.UNKNOWN], int]:
        """With the steps that it took."""
        self.solved += 1
        context = z3.Context()
        solver = _solver_for(query, context, needs_core=bool(assumed))
        solver.set("rlimit", steps)
        solver.set("timeout", int(steps * _BACKSTOP_MILLISECONDS_PER_STEP) + 10_000)
        solver.from_string(query.text)
        outcome = solver.check(*(z3.Bool(name, context) for name in assumed))
        used = next((value for key, value in solver.statistics() if key == "rlimit count"), 0)
        if outcome == z3.unsat:
            core = {one.decl().name() for one in solver.unsat_core()} if assumed else set()
            return Proof(used, tuple(at for at, name in enumerate(assumed) if name in core)), used
        if outcome != z3.sat:
            if "keyboard" in solver.reason_unknown():
                raise KeyboardInterrupt
            return Answer.UNKNOWN, used
        model, values = solver.model(), {}
        for declared in model.decls():
            if term := query.unknowns.get(declared.name()):
                value = model[declared]
                number = int(z3.is_true(value)) if z3.is_bool(value) else value.as_long()
                values[term] = number - (1 << width(term.low, term.high)) if number > term.high else number
        return Model(values), used

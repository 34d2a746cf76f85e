"""How a symbolic position came about, from which any long sum can be had as a running total.

Comparing two long sums bit by bit stalls a solver. So a sum is added up once, where the run starts, and each store adds
the difference that it makes. The total is right for as long as nothing has faulted, since a stored value is taken to
have passed its range check.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.verify.proof.long_sums import LongSum
from solver.terms import Model, Term, Terms

Linear: TypeAlias = Mapping[Term, int]
"""Terms, each times its factor. The constant is the factor of the term 1."""
Reader: TypeAlias = Callable[[Sequence[Term], Mapping[int, Term]], Callable[[Expr], Term]]
"""Evaluates expressions on cells, some of which are replaced."""
_SHORT = 4


@dataclass(eq=False)
class History:
    """How a symbolic position came about. `cells` never change. They are those of `parent` but for what is `written`;
    or for the one cell that `index` picks, counting from `base`, which got `value`; or they are those of the first of
    `arrivals` whose condition holds, which all came from `parent`. The last arrival's condition is not looked at."""

    cells: Sequence[Term]
    parent: "History | None" = None
    written: Iterable[int] = ()
    picked: tuple[int, Term, Term] | None = None
    """The `base`, `index` and `value` of a store to a cell that is picked."""
    arrivals: Sequence[tuple[Term, "History"]] = ()
    changes: dict[LongSum, Linear] = field(default_factory=dict)

    @property
    def start(self) -> "History":
        history = self
        while history.parent:
            history = history.parent
        return history


def _plus(first: Linear, second: Linear, factor: int = 1) -> Linear:
    if not second:
        return first
    added = dict(first)
    for term, times in second.items():
        if total := added.pop(term, 0) + factor * times:
            added[term] = total
    return added


class RunningTotal:
    def __init__(self, terms: Terms, tracked: LongSum, read: Reader) -> None:
        self._terms, self._tracked, self._read = terms, tracked, read

    def change(self, history: History) -> Term:
        """How much the sum has changed since the start."""
        tracked, waiting = self._tracked, [history]
        while waiting:
            one = waiting[-1]
            earlier = [*filter(None, [one.parent]), *(arrival for _, arrival in one.arrivals)]
            if missing := [other for other in earlier if tracked not in other.changes]:
                waiting += missing
            elif tracked not in waiting.pop().changes:
                one.changes[tracked] = _plus(one.parent.changes[tracked], self._step(one)) if one.parent else {}
        return self._term(history.changes[tracked])

    def _step(self, history: History) -> Linear:
        assert history.parent
        tracked, before = self._tracked, history.parent
        if history.arrivals:
            return self._joined(history, before.changes[tracked])
        if history.picked:
            return self._picked(before, *history.picked)
        old, new = self._read(before.cells, {}), self._read(history.cells, {})
        step: dict[Term, int] = {}
        cell_of = {member: before.cells[cell] for cell in history.written for member in tracked.readers.get(cell, ())}
        for member, cell in cell_of.items():
            by_cases = self._by_cases(new(member), old(member), cell)
            for term, times in (self._difference(new(member), old(member)) if by_cases is None else by_cases).items():
                step[term] = step.get(term, 0) + times * tracked.members[member]
        return step

    def _picked(self, before: History, base: int, index: Term, value: Term) -> Linear:
        """The change that a store to a picked cell makes. Each member is read on the cell that is picked, whichever it
        is. Where they are all alike, that is just what the rules say when they look at it."""
        terms, tracked, cells = self._terms, self._tracked, range(base + index.low, base + index.high + 1)
        picked = terms.select(index, [before.cells[cell] for cell in cells])
        factors = dict.fromkeys(tracked.members[one] for cell in cells for one in tracked.readers.get(cell, ()))
        step: Linear = {}
        for factor in factors if len(factors) <= _SHORT else [None]:
            olds, news = [], []
            for cell in cells:
                old, new = (self._read(before.cells, {cell: one}) for one in (picked, value))
                readers = [(one, tracked.members[one]) for one in tracked.readers.get(cell, ())]
                weighed = [(one, 1 if factor else times) for one, times in readers if factor in (None, times)]
                olds.append(terms.sum(terms.mul(old(one), terms.const(times)) for one, times in weighed))
                news.append(terms.sum(terms.mul(new(one), terms.const(times)) for one, times in weighed))
            step = _plus(step, self._difference(terms.select(index, news), terms.select(index, olds)), factor or 1)
        return step

    def _joined(self, history: History, entry: Linear) -> Linear:
        terms, conditions = self._terms, [condition for condition, _ in history.arrivals]
        changes = [arrival.changes[self._tracked] for _, arrival in history.arrivals]
        steps = [{} if change is entry else _plus(change, entry, -1) for change in changes]
        common = {term: times for term, times in steps[0].items() if all(one.get(term) == times for one in steps)}
        steps = [_plus(step, common, -1) for step in steps]
        factors = {times for step in steps for times in step.values()}
        if not factors:
            return common
        factor = factors.pop() if len(factors) == 1 else 1
        *others, merged = (self._term({term: times // factor for term, times in one.items()}) for one in steps)
        for condition, other in reversed(list(zip(conditions, others, strict=False))):
            merged = terms.ite(condition, other, merged)
        return _plus(common, self._linear(merged), factor)

    def _by_cases(self, new: Term, old: Term, cell: Term) -> Linear | None:
        """The difference between `new` and `old` for each value of the cell, if it has few and they depend on nothing
        else. A reshuffle then plainly leaves the face-up cards alone."""
        waiting, size = [new, old], 0
        while waiting:
            if (term := waiting.pop()) is not cell and term.op != "const":
                waiting, size = [*waiting, *term.operands], size + 1
                if size > 4 * _SHORT or term.op == "unknown":
                    return None
        if cell.high - cell.low > _SHORT or cell.op == "const":
            return None
        found: Linear = {}
        for value in range(cell.low, cell.high + 1):
            model, case = Model({cell: value}), self._terms.eq(cell, self._terms.const(value))
            found = _plus(found, self._linear(case), model[new] - model[old])
        return found if len(found) < 2 else None

    def _difference(self, new: Term, old: Term) -> Linear:
        terms = self._terms
        if new is old:
            return {}
        if min(new.low, old.low) == 0 and max(new.high, old.high) == 1 and new.op != "narrow":
            gained, lost = terms.all((new, terms.no(old))), terms.all((old, terms.no(new)))
            return _plus(self._linear(gained), self._linear(lost), -1)
        return _plus(self._linear(new), self._linear(old), -1)

    def _linear(self, root: Term) -> Linear:
        found: dict[Term, int] = {}
        waiting = [(root, 1)]
        while waiting:
            term, times = waiting.pop()
            if term.op == "narrow":
                waiting.append((term.operands[0], times))
            elif term.op == "sum" and len(term.operands) <= _SHORT:
                waiting += [(one, times) for one in (*term.operands, self._terms.const(term.data[0]))]
            elif term.op == "mul" and term.operands[1].op == "const":
                waiting.append((term.operands[0], times * term.operands[1].low))
            else:
                term, times = (self._terms.true, times * term.low) if term.op == "const" else (term, times)
                found[term] = found.get(term, 0) + times
        return {term: times for term, times in found.items() if times}

    def _term(self, linear: Linear) -> Term:
        """The sum as a term. Terms with the same factor are added up first, so that a sum seen before is shared."""
        terms, groups = self._terms, dict[int, list[Term]]()
        for term, times in linear.items():
            groups.setdefault(times, []).append(term)
        return terms.sum(terms.mul(terms.sum(group), terms.const(times)) for times, group in groups.items())

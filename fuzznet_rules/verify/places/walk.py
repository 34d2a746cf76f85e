"""Walks set-up or one turn once, on terms, noting what may be assumed and what is to be shown.

What makes it sound. Up to its first fault, a real run has values for the unknowns that make every fact so far true:

- A fact is guarded by its path, and a point sees only the facts from before it.
- A lemma is assumed only of the very terms of which it is to be shown, or at a head.
- A long loop, and a routine that calls itself, are *cut*. All that they can write is unknown at the *head*, where the
  walk stands for any pass or any call. A lemma there is to be shown on entry and on each way back to the head. A call
  from within leaves all that unknown again, but for the lemmas, which are also to be shown where the routine ends.
- `otherwise` may run unless a legal move has been shown to exist.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count, product
from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Array, Checked, Expr, Site, Var, nodes
from fuzznet_rules.verify.places.choices import any_move, requirements
from fuzznet_rules.verify.places.guesses import TRENDS, Guesses
from fuzznet_rules.verify.places.piles import Piles
from fuzznet_rules.verify.places.record import Arrival, Fact, Goal, Head, Lemma, Local, Point, Record, Use, bare
from fuzznet_rules.verify.places.sketch import MOST_CELLS, Sketch, Unknowns
from fuzznet_rules.verify.places.totals import Totals, Version
from fuzznet_rules.verify.places.writes import cells_written, steady_parameters
from fuzznet_rules.verify.proof.card_keeping import CardKeeping
from fuzznet_rules.verify.proof.formulas import member
from solver.terms import Term


@dataclass
class State:
    path: Term
    cells: list[Term]
    variables: dict[Var, Term]
    version: Version

    def under(self, path: Term) -> "State":
        return State(path, list(self.cells), dict(self.variables), self.version)

    def values(self, cells: Iterable[int], variables: Iterable[Var]) -> list[Term]:
        return [*(self.cells[cell] for cell in cells), *(self.variables[var] for var in variables)]


@dataclass(frozen=True)
class _Cut:
    """`lemmas` gives each lemma's term in a state."""

    cells: list[int]
    lemmas: Callable[[State], dict[Goal, Term]]


def sites_in(expr: Expr) -> list[Site]:
    checks = (one.site for one in (nodes(expr) if expr.faults else ()) if isinstance(one, Checked))
    return list(dict.fromkeys(site for site in checks if site.kind != "limit"))


class Walker:
    def __init__(self, unknowns: Unknowns, cards: CardKeeping, guesses: Guesses, record: Record) -> None:
        self._unknowns, self._cards, self._guesses, self.record = unknowns, cards, guesses, record
        self._terms, self._program = unknowns.terms, guesses.program
        self._totals = Totals(self._terms, self._program, record)
        self._piles = Piles(cards, guesses, record)
        self._hidden: tuple[range, ...] = ()
        self._leaving: list[tuple[int, State]] = []
        self._cuts: dict[ir.Routine, _Cut] = {}
        self._handling: ir.Handling | None = None
        self._has_joined = False
        self._carried: set[Term] = set()
        self._sites = cache(sites_in)
        self._seat = record.start[self._program.to_move.base].low if record.start else 0

    def sketch(self, state: State) -> Sketch:
        return Sketch(self._unknowns, state.cells, state.variables, partial(self._totals.of, version=state.version))

    def _wrote(self, state: State, array: Array, cells: Sequence[int], picked: tuple[Term, Term] | None = None) -> None:
        if array in self._totals.followed:
            state.version = Version(list(state.cells), state.version, cells, picked)

    def assume(self, path: Term, body: Term, lemma: Lemma | None = None, use: Use = "plain") -> None:
        if body is not self._terms.true:
            self.record.facts.append(Fact(path, body, lemma, use))

    def show(self, path: Term, goals: dict[Goal, Term]) -> None:
        goals = {goal: term for goal, term in goals.items() if term is not self._terms.true}
        if goals and path is not self._terms.false:
            self.record.points.append(Point(path, goals, *self._sees()))

    def _step(self, term: Term) -> Term:
        self.record.values.add(bare(term))
        return term

    def _condition(self, term: Term) -> Term:
        self.record.conditions.update([bare(term)] if bare(term).operands else [])
        return term

    def value(self, path: Term, sketch: Sketch, written: Expr) -> Term:
        """The expression's value, once each place where it can fault has been made a goal."""
        expr = self._guesses.checks.removed(written)
        if sites := self._sites(expr):
            is_in_range = self._handling in self._cards.in_range
            safe: dict[Goal, Term] = {site: sketch.only_at(site).safe(expr) for site in sites}
            self.show(path, {site: safe[site] for site in sites if not is_in_range or site.kind == "pile"})
            self.assume(path, self._terms.all(safe.values()))
        return sketch.value(expr)

    def know_types(self, state: State, cells: Iterable[int]) -> None:
        """Assumes what is true of these cells anywhere outside a handling."""
        sketch, cells = self.sketch(state), set(cells)
        for array in (one for one in self._program.arrays if not one.domain.gapless and one.size <= MOST_CELLS):
            for cell in cells.intersection(range(array.base, array.base + array.size)):
                self.assume(state.path, member(self._terms, array.domain, state.cells[cell]))
        self._know_piles(state, sketch, cells)
        if not self._handling:
            self.record.facts += self._piles.counts(state.path, sketch, cells)

    def _know_piles(self, state: State, sketch: Sketch, cells: set[int]) -> None:
        self.record.cards.update(state.cells[cell] for cell in cells & self._piles.card_cells)
        if not self._handling:
            self.record.facts += self._piles.sizes(state.path, sketch, cells)

    def know_rest(self, state: State) -> None:
        sketch = self.sketch(state)
        for formula in self._guesses.assumable:
            self._carried.add(term := sketch.value(formula))
            self.assume(state.path, term, formula)

    def _carry(self, state: State, after: ir.Statement) -> None:
        """Shows again each formula about rests whose cells have changed, so that a later query can start from here."""
        if self._has_joined and not (self._handling or isinstance(after, ir.Handling)):
            sketch, number, false = (
                self.sketch(state),
                next(self._guesses.numbers),
                self._guesses.false[after, self._seat],
            )
            now = {Local(number, one): sketch.value(one) for one in self._guesses.carried if one not in false}
            changed: dict[Goal, Term] = {lemma: term for lemma, term in now.items() if term not in self._carried}
            self._carried.update(changed.values())
            self.show(state.path, changed)
            for lemma in (one for one in now if one in changed):
                self.assume(state.path, now[lemma], lemma)
        self._has_joined = False

    def body(self, body: ir.Body, state: State | None) -> State | None:
        """Walks `body`, changing the state in place. None means that no run gets to its end."""
        for statement in body:
            if state is None or state.path is self._terms.false:
                return None
            if (state := self._statement(statement, state)) and isinstance(statement, ir.When | ir.Scope | ir.Choose):
                self._carry(state, statement)
        return state

    def _statement(self, statement: ir.Statement, state: State) -> State | None:
        terms, sketch = self._terms, self.sketch(state)
        match statement:
            case ir.Store():
                index, value = (self.value(state.path, sketch, one) for one in (statement.index, statement.value))
                self._store(state, statement, terms.narrow(index, statement.index.low, statement.index.high), value)
            case ir.Bind():
                state.variables[statement.var] = self._step(self.value(state.path, sketch, statement.value))
            case ir.Handling() if statement.condition is build.TRUE and not self._handling:
                self._handling, before = statement, list(state.cells)
                is_done = self._piles.has_tipped_out(statement, sketch, state.cells)
                end = state if is_done else self.body(statement.then, state)
                self._handling = None
                if end:
                    self._know_piles(end, self.sketch(end), _changed(before, end.cells))
                return end
            case ir.When():
                holds = self._condition(self.value(state.path, sketch, statement.condition))
                return self._branches(state, [(holds, statement.then), (terms.no(holds), statement.otherwise)])
            case ir.Fill() if (start := sketch.value(statement.start)).op == "const":
                first, length = statement.array.base + start.low, statement.var.high + 1
                state.cells[first : first + length] = [terms.const(statement.value)] * length
                self._wrote(state, statement.array, range(first, first + length))
            case ir.Loop():
                return self._loop(statement, state)
            case ir.Scope():
                earlier, entry = len(self._leaving), state.path
                end = self.body(statement.body, state)
                left = [one for label, one in self._leaving[earlier:] if label == statement.label]
                self._leaving[earlier:] = [pair for pair in self._leaving[earlier:] if pair[0] != statement.label]
                arrivals = [(one.path, one) for one in (*left, end) if one]
                return self._join(arrivals, entry if len(self._leaving) == earlier else None)
            case ir.Leave():
                self._leaving.append((statement.label, state))
                return None
            case ir.Call():
                return self._call(statement, state)
            case ir.Choose():
                return self._choose(statement, state)
            case _:
                assert_never(statement)
        return state

    def _store(self, state: State, store: ir.Store, index: Term, value: Term) -> None:
        terms, base = self._terms, store.array.base
        self._step(index), self._step(value)
        domain, places = store.array.domain, range(base + index.low, base + index.high + 1)
        if len(places) > MOST_CELLS:
            state.cells[places.start : places.stop] = (terms.unknown(domain.low, domain.high) for _ in places)
            self._wrote(state, store.array, places)
            return
        for place in range(index.low, index.high + 1):
            hit = terms.eq(index, terms.const(place))
            state.cells[base + place] = self._step(terms.ite(hit, value, state.cells[base + place]))
        self._wrote(state, store.array, places, (index, value))
        self._has_joined |= len(places) > 1 and store.array in self._totals.followed

    def _branches(self, state: State, branches: Sequence[tuple[Term, ir.Body]]) -> State | None:
        """Walks the branches and joins them. Their conditions exclude each other, and one of them holds."""
        terms, earlier, arrivals = self._terms, len(self._leaving), []
        hidden, first = self._hidden, len(self.record.facts)
        for condition, body in (one for one in branches if one[0] is not terms.false):
            self._hidden = (*hidden, range(first, len(self.record.facts)))
            if end := self.body(body, state.under(terms.all((state.path, condition)))):
                arrivals.append((condition, end))
        self._hidden = hidden
        return self._join(arrivals, state.path if len(self._leaving) == earlier else None)

    def _join(self, arrivals: Sequence[tuple[Term, State]], path: Term | None) -> State | None:
        """Merges the arrivals into one state. `path` is given if no run that came in has left for elsewhere."""
        if not arrivals:
            return None
        terms, joined = self._terms, arrivals[-1][1]
        arrived = terms.any(state.path for _, state in arrivals)
        changed = set[int]().union(*(_changed(state.cells, joined.cells) for _, state in arrivals[:-1]))
        for cell in sorted(changed):
            ways: dict[Term, list[Term]] = {}
            for condition, state in arrivals:
                ways.setdefault(state.cells[cell], []).append(condition)
            *others, value = sorted(ways, key=lambda one: len(ways[one]))
            for other in others:
                value = terms.ite(terms.any(ways[other]), other, value)
            joined.cells[cell] = self._step(value)
        for condition, state in reversed(arrivals[:-1]):
            for var, value in state.variables.items():
                joined.variables[var] = terms.ite(condition, value, joined.variables.get(var, value))
        if any(state.version is not joined.version for _, state in arrivals):
            joined.version = Version(list(joined.cells), arrivals=[(when, state.version) for when, state in arrivals])
        joined.path = path or arrived
        if path and arrivals[1:]:
            self._know_piles(joined, self.sketch(joined), changed)
        self._has_joined |= len(arrivals) > 1
        return joined

    def _loop(self, loop: ir.Loop, state: State) -> State | None:
        terms, var = self._terms, loop.var
        if not self._guesses.is_cut(loop):
            going: State | None = state
            for passes in range(var.high + 1):
                if going:
                    going.variables[var] = terms.const(passes)
                going = self.body(loop.body, going)
            return going
        entry = state.path
        state.variables[var] = terms.false
        cut = self._cut(state, loop)
        rebound = (one for statement in ir.walk((loop,)) for one in ir.own_writes(statement) if isinstance(one, Var))
        variables = [one for one in dict.fromkeys(rebound) if one in state.variables]
        before, sees = state.under(entry), self._sees()
        self._to_head(state, cut, variables)
        at_head = state.under(entry)
        head = self.head(at_head, cut.cells, variables, [entry, *before.cells, *before.variables.values()])
        head.arrivals.append(replace(self.arrival(at_head, before, cut.cells, variables), sees=sees))
        number, earlier = state.variables[var], len(self._leaving)
        is_last = (
            terms.false if isinstance(loop, ir.Unending) else self._condition(terms.eq(number, terms.const(var.high)))
        )
        if end := self.body(loop.body, state):
            again = end.under(terms.all((end.path, terms.no(is_last))))
            again.variables[var] = terms.narrow(terms.sum([number], 1), 0, var.high)
            self.show(again.path, cut.lemmas(again))
            head.arrivals.append(self.arrival(at_head, again, cut.cells, variables))
            self.assume(end.path, is_last, use="control")  # The walk stands for the pass on which the loop is left.
        if end is None or is_last is terms.false:
            self.assume(entry, terms.any(one.path for _, one in self._leaving[earlier:]), use="control")
            return None
        return end

    def _sees(self) -> tuple[int, tuple[range, ...]]:
        return len(self.record.facts), self._hidden

    def head(self, state: State, cells: Sequence[int], variables: Sequence[Var], before: Sequence[Term]) -> Head:
        unknowns = {one for one in state.values(cells, variables) if one.op == "unknown"}
        self.record.heads.append(head := Head(state.path, len(self.record.facts), unknowns, before, []))
        self.record.facts.append(Fact(state.path, self._terms.true))
        return head

    def arrival(self, head: State, state: State, cells: Sequence[int], variables: Sequence[Var]) -> Arrival:
        """Neither state may change afterwards."""

        @cache
        def own() -> dict[Term, Term]:
            return dict(zip(head.values(cells, variables), state.values(cells, variables), strict=True))

        def values() -> dict[Term, Term]:
            totals = {old: self._totals.of(node, state.version) or old for node, old in head.version.totals.items()}
            return {old: new for old, new in (totals | own()).items() if old.op != "const"}

        return Arrival(self.record, state.path, self._terms.true, self._sees(), values)

    def _cut(self, entry: State, cut: ir.Loop | ir.Call) -> _Cut:
        terms, guesses, number, before = self._terms, self._guesses, next(self._guesses.numbers), list(entry.cells)
        cells = cells_written(self._unknowns, (cut,), entry.cells, entry.variables)
        false = guesses.false[cut, self._seat]
        formulas = [
            one
            for one in guesses.for_heads(cut)
            if one not in false and one.variables <= entry.variables.keys() and not guesses.reads(one).isdisjoint(cells)
        ]
        counter = cut.var if isinstance(cut, ir.Loop) and not isinstance(cut, ir.Unending) else None
        trends = [
            (cell, trend)
            for cell, trend in product(guesses.amounts.intersection(cells), TRENDS)
            if (cell, trend) not in false
            if not trend.by_passes or (counter and (cell, trend._replace(by_passes=False)) in false)
        ]

        def lemmas(state: State) -> dict[Goal, Term]:
            sketch = self.sketch(state)
            found: dict[Goal, Term] = {Local(number, one): sketch.value(one) for one in formulas}
            for cell, trend in sorted(trends):
                low, high = (before[cell], state.cells[cell])[:: trend.sign]
                slack = [state.variables[counter]] if counter and trend.by_passes else []
                found[Local(number, (cell, trend))] = terms.le(low, terms.sum((high, *slack)))
            return found

        return _Cut(cells, lemmas)

    def _to_head(self, state: State, cut: _Cut, variables: Iterable[Var]) -> None:
        """Shows the cut's lemmas, and then forgets all but those."""
        terms = self._terms
        self.show(state.path, cut.lemmas(state))
        for cell in cut.cells:
            domain = self._guesses.domains[cell]
            state.cells[cell] = terms.unknown(domain.low, domain.high)
        state.version = Version(list(state.cells), state.version, cut.cells)
        state.variables.update((var, terms.unknown(var.low, var.high)) for var in variables)
        self.know_types(state, cut.cells)
        for lemma, term in cut.lemmas(state).items():
            assert isinstance(lemma, Local)
            self._carried.add(term)
            self.assume(state.path, term, lemma, "trend" if isinstance(lemma.about, tuple) else "plain")

    def _call(self, call: ir.Call, state: State) -> State | None:
        routine, sketch, outer = call.routine, self.sketch(state), dict(state.variables)
        if cut := self._cuts.get(routine):
            self._to_head(state, cut, ())
            return state
        arguments = [self._step(self.value(state.path, sketch, one)) for one in call.arguments]
        if routine.most_open > 1:
            self._cuts[routine] = cut = self._cut(state, call)
            self._to_head(state, cut, ())
        for var, argument in zip(routine.parameters, arguments, strict=True):
            is_known = not cut or var in steady_parameters(routine)
            state.variables[var] = argument if is_known else self._terms.unknown(var.low, var.high)
        end = self.body(routine.body, state)
        self._cuts.pop(routine, None)
        if end and cut:
            self.show(end.path, cut.lemmas(end))
        return end and replace(end, variables=outer)

    def _choose(self, choice: ir.Choose, state: State) -> State | None:
        terms, bodies = self._terms, [option.body for option in choice.options]
        for option in choice.options:
            state.variables.update((var, terms.unknown(var.low, var.high)) for var in option.variables)
        sketch = self.sketch(state)
        conditions = [list(self._conditions(option, state.path, sketch)) for option in choice.options]
        can_move = any_move(choice, sketch, self._unknowns)
        if choice.otherwise is None:
            self.show(state.path, {} if choice.is_sure and self._cards.is_proved else {choice.site: can_move})
        else:
            bodies.append(choice.otherwise)
            conditions.append([terms.no(can_move)])
        possible = [at for at, own in enumerate(conditions) if terms.false not in own]
        if not possible:
            self.assume(state.path, terms.false, use="control")
        picked, later = dict[int, Term](), terms.true
        for at in possible:
            is_it = terms.true if at == possible[-1] else terms.unknown(0, 1)
            self.record.conditions.add(is_it)
            picked[at], later = terms.all((later, is_it)), terms.all((later, terms.no(is_it)))
        for at in possible:
            for condition in conditions[at]:
                self.assume(terms.all((state.path, picked[at])), condition, use="guard")
        return self._branches(state, [(picked[at], bodies[at]) for at in possible])

    def _conditions(self, option: ir.Option, path: Term, sketch: Sketch) -> Iterator[Term]:
        """All that makes the option legal with its arguments. The engine tries them all, so a fault for any is one."""
        terms = self._terms
        for is_asked, part, is_eligibility in requirements(option, sketch):
            tried = path if is_eligibility else terms.all((path, is_asked))
            holds = terms.implies(is_asked, part if isinstance(part, Term) else self.value(tried, sketch, part))
            path = path if is_eligibility else terms.all((path, self._condition(holds)))
            yield holds


def _changed(old: Sequence[Term], new: Sequence[Term]) -> set[int]:
    return {cell for cell, one, other in zip(count(), old, new, strict=False) if one is not other}

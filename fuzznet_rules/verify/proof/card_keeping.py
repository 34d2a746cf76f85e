"""Proves that no card is ever lost or held twice, one handling of the cards at a time.

A deal is dozens of draws, which is too much for a solver to follow at once. But cards change only within a `Handling`.
If set-up starts with them all kept, and each handling keeps them from any position in which they are, then they are
kept at every point outside a handling, until something faults. Other proofs may then assume that anywhere.

A `Move` keeps them by its definition, so a game needs no proof of one. The agreement tests hold lowering to that.
"""

from collections.abc import Iterator, Sequence, Set
from itertools import cycle, islice, product

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Load, Var, cells_read, nodes
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.piles import Pile, all_kept, counts, kept_counts, rows_of, starting_counts
from fuzznet_rules.ir.program import Program
from fuzznet_rules.verify.proof.deep_piles import DEEP, CardChanges, least_counts
from fuzznet_rules.verify.proof.formulas import Formulas
from fuzznet_rules.verify.proof.symbolic import Run, execute, is_about_a_pile, position_at
from solver.counts import stand_ins
from solver.solving import Answer, Solver
from solver.terms import Term, Terms, in_order

_MOST_CASES = 32
_MANY_MOVES = 8
_MANY_COPIES = 6
_FEW_MEMBERS, _MANY_MEMBERS = 40, 160
_FEW_BITS = 32
"""A pile that takes no more bits than this is as easily added up."""
_MOST_CELLS = 6_000
"""Over all the places where a run can fault, the cells that are said to hold each card once."""


class CardKeeping:
    """The proof of card keeping. `free` are unknowns for the cells. Until `prove` succeeds, nothing may be assumed."""

    def __init__(self, program: Program, terms: Terms, solver: Solver, free: Sequence[Term]) -> None:
        self._program, self._terms, self._solver, self._free = program, terms, solver, free
        self.formula = all_kept(program.piles)
        self.is_proved = False
        self.in_range: set[ir.Handling] = set()
        """The handlings that can fault only for want of a card."""
        self._arrays = {array for pile in program.piles for array in pile.arrays}
        self._cells = {(pile, row): cells_read(pile.is_sized(row)) for pile, row in rows_of(program.piles)}
        self._laws = {one: self._sized(*one) for one in self._cells}
        self._started = starting_counts(program.piles)
        self._counts = {one: cells_read(one) for one in kept_counts(program.piles)}
        sizes = cells_read(*(size for pile in program.piles for size in pile.sizes))
        self._totals = {one: own for one, own in self._counts.items() if own <= sizes}

    def _handlings(self, body: ir.Body) -> Iterator[ir.Handling | None]:
        """The handlings in `body`, with None for anything else that changes a pile."""
        for statement in body:
            if isinstance(statement, ir.Handling):
                is_plain = not any(isinstance(one, ir.Choose | ir.Leave) for one in ir.walk(statement.then))
                yield statement if is_plain and statement.condition is build.TRUE else None
            elif isinstance(statement, ir.Store) and statement.array in self._arrays:
                yield None
            else:
                yield from (one for inner in ir.bodies(statement) for one in self._handlings(inner))

    def prove(self) -> None:
        program, in_range = self._program, set[ir.Handling]()
        if not program.piles or not evaluate(self.formula, program.initial):
            return
        whole = program.setup + program.turn
        whole += tuple(statement for routine in ir.routines(whole) for statement in routine.body)
        for handling in dict.fromkeys(self._handlings(whole)):
            if isinstance(handling, ir.Move):
                in_range.add(handling)
                continue
            if handling is None or not (answers := self.check(handling))[0]:
                return
            if answers[1]:
                in_range.add(handling)
        self.is_proved, self.in_range = True, in_range

    def _cases(self, handling: ir.Handling) -> Iterator[tuple[list[Term], dict[Var, Term]]]:
        """Cases that together cover every position. Each says which piles are meant, if there aren't too many ways."""
        terms = self._terms
        read = [one for statement in ir.walk(handling.then) for one in ir.own_expressions(statement)]
        variables = {one: terms.unknown(one.low, one.high) for one in nodes(*read) if isinstance(one, Var)}
        keys = [
            one
            for one in nodes(*handling.rows)
            if isinstance(one, Var) or (isinstance(one, Load) and one.array.size == 1)
        ]
        cases = list(islice(product(*(range(key.low, key.high + 1) for key in keys)), _MOST_CASES + 1))
        for values in cases if len(cases) <= _MOST_CASES else [()]:
            cells, known = list(self._free), dict(variables)
            for key, value in zip(keys, values, strict=False):
                if isinstance(key, Var):
                    known[key] = terms.const(value)
                else:
                    cells[key.array.base] = terms.const(value)
            yield cells, known

    def check(self, handling: ir.Handling) -> tuple[bool, bool]:
        """Whether the handling keeps the cards, and whether it also stays in range. Only the piles that it changes are
        looked at: they hold no more than there are, and must end up holding the same between them."""
        terms, is_in_range = self._terms, True
        for cells, variables in self._cases(handling):
            run = execute(terms, handling.then, cells, variables=variables)
            changed = {cell for cell, (old, new) in enumerate(zip(cells, run.after, strict=True)) if old is not new}
            rows = [one for one, own in self._cells.items() if not own.isdisjoint(changed)]
            before, after, held = Formulas(terms, cells), Formulas(terms, run.after), counts(rows)
            is_deep, gapless = any(pile.depth > DEEP for pile, _ in rows), [pile.has_no_gap(row) for pile, row in rows]
            bounded = least_counts(rows) if is_deep else held
            bounds = [terms.le(before.value(one), terms.const(self._started[what])) for what, one in bounded.items()]
            bounds += map(before.value, gapless)
            laws = [before.value(self._laws[one]) for one in rows]
            found = terms.no(terms.any(one.fault for one in run.hazards if is_about_a_pile(one.read)))
            faults = [one.fault for one in run.hazards if not is_about_a_pile(one.read)]
            is_in_range = is_in_range and self._none_of(faults, [found], bounds, laws)
            if is_deep and self._keeps_by_levels(CardChanges(terms, before, after, rows), run, gapless):
                continue
            completed = [found if is_in_range else run.completed]
            lost = [terms.no(terms.eq(before.value(count), after.value(count))) for count in held.values()]
            lost += (terms.no(after.value(pile.has_no_gap(row))) for pile, row in rows)
            start, end = position_at(terms, run.end.start), position_at(terms, run.end)
            sized = [start.value(pile.is_sized(row)) for pile, row in rows]
            miscounted = [terms.no(one) for pile, row in rows if (one := end.value(pile.is_sized(row))) not in sized]
            if not (
                self._none_of(lost, completed, bounds, laws)
                and self._none_of(miscounted, completed, sized + bounds, laws)
            ):
                return False, False
        return True, is_in_range

    def _keeps_by_levels(self, changes: CardChanges, run: Run, gapless: Sequence[Expr]) -> bool:
        terms, whole = self._terms, build.every(gapless)
        before, after = (Formulas(terms, cells).value(whole) for cells in (run.before, run.after))
        goals = (terms.no(after), *changes.losses(), *changes.miscounts())
        return all(self._solver.check([before, run.completed, goal]) is Answer.UNSAT for goal in goals)

    def _none_of(self, goals: list[Term], given: list[Term], facts: list[Term], laws: list[Term]) -> bool:
        """Whether none of the goals can hold. Each is first tried with only the facts about its own cells. Most are
        alike, and so asked only once."""

        def unknowns(term: Term) -> set[Term]:
            return {one for one in in_order([term], {}) if one.op == "unknown"}

        about, groups = {fact: unknowns(fact) for fact in facts}, dict[tuple[Term, ...], list[Term]]()
        for goal, own in ((one, unknowns(one)) for one in goals):
            groups.setdefault(tuple(fact for fact in facts if not own.isdisjoint(about[fact])), []).append(goal)
        return all(
            self._is_impossible([*near, *given, goal]) or self._is_impossible([*facts, *laws, *given, goal])
            for near, goal in ((near, self._terms.any(group)) for near, group in groups.items())
        )

    def _is_impossible(self, facts: list[Term]) -> bool:
        sums, laws = stand_ins(self._terms, facts)
        if sums and self._solver.check([*laws, *facts], abstract=sums) is Answer.UNSAT:
            return True
        return self._solver.check(facts, wide=_MANY_COPIES) is Answer.UNSAT

    def _sized(self, pile: Pile, row: Expr) -> Expr:
        """What follows from a pile's size being the number of its cards."""
        size, members = pile.size(row), pile.members(row)
        if sum(one.high.bit_length() for one in members) <= _FEW_BITS:
            return build.every((build.equal(pile.counted(row), size), pile.has_no_gap(row)))
        some = build.some(build.less(build.FALSE, one) for one in members)
        within = (build.at_most(one, size) for one in members if one.high > 1)
        return build.every((build.equal(some, build.less(build.FALSE, size)), *within, pile.has_no_gap(row)))

    def laws_over(self, cells: Set[int]) -> Iterator[tuple[Expr, Expr, bool]]:
        """For each pile with one of these cells: its size, each thing that follows from it, and if that is long."""
        for (pile, row), own in self._cells.items() if self.is_proved else ():
            if not own.isdisjoint(cells):
                yield pile.size(row), self._laws[pile, row], False
                if len(own) <= _MANY_MEMBERS:
                    yield pile.size(row), pile.is_sized(row), len(own) > _FEW_MEMBERS

    def totals_over(self, cells: Set[int]) -> Iterator[Expr]:
        """That the sizes add up to as many cards as at the start, for each family with one of these cells."""
        return (one for one, own in self._totals.items() if self.is_proved and not own.isdisjoint(cells))

    def most_copies(self, cells: Set[int]) -> Iterator[tuple[int, int]]:
        """Each of these cells that counts one card, with how many copies of it there are in all."""
        for pile in self._program.piles if self.is_proved else ():
            for cell, card in zip(range(pile.loose.base, pile.loose.cells.stop), cycle(pile.cards.values)):
                if cell in cells:
                    yield cell, self._started[pile.family, card]

    def counts_over(self, cells: Set[int]) -> Iterator[Expr]:
        """That there are as many as at the start, for some of the cards that have one of these cells."""
        counts = self._counts.items() if self.is_proved else ()
        return islice(
            (one for one, own in counts if one not in self._totals and not own.isdisjoint(cells)), _FEW_MEMBERS
        )

    def emptiness(self, cells: Sequence[Term], read: set[int]) -> Term:
        """What follows from the sizes of the piles among the cells `read`, in a position where the cards are kept."""
        here = Formulas(self._terms, cells)
        return self._terms.all(
            here.value(self._laws[one]) for one, own in self._cells.items() if not own.isdisjoint(read)
        )

    def dealt_cells(self, run: Run) -> set[Term]:
        """What the piles hold on the way through a long run. The facts say all that most proofs need of it."""
        places = [*(one.settled for one in run.hazards), run.after] if len(run.decisions) > _MANY_MOVES else []
        loose = [cell for pile in self._program.piles for cell in range(pile.loose.base, pile.loose.cells.stop)]
        return {cells[at] for cells in places for at in loose if cells[at].operands and self.is_proved}

    def facts(self, places: Sequence[tuple[Sequence[Term], Sequence[Expr]]]) -> list[Term]:
        """A fact for each position outside any handling, given what is read there, which is true if nothing has faulted
        on the way. The last positions are told the most."""
        terms, found, allowance = self._terms, list[Term](), _MOST_CELLS
        for cells, expressions in reversed(places):
            read, here = cells_read(*expressions) if self.is_proved else set[int](), Formulas(terms, cells)
            parts = [one for one, own in self._counts.items() if allowance > 0 and not read.isdisjoint(own)]
            allowance -= len(reached := cells_read(*parts))
            found.append(terms.all((self.emptiness(cells, read | reached), *map(here.value, parts))))
        return found[::-1]

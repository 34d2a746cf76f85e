"""Proves formulas about every rest of one program, by induction over turns.

The base is every completed set-up. The step is a turn by each seat from a position that is wholly free, but for the
types of its cells and what is being proved about rests. A formula that looks back at the last turn is never assumed.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial
from itertools import chain, product
from typing import Final, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import reads
from fuzznet_rules.ir.expressions import Expr, Load, Sum, cells_read, nodes
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.statements import Body, Unending, along_longest_run, routines, walk
from fuzznet_rules.verify.proof import lemmas
from fuzznet_rules.verify.proof.card_keeping import CardKeeping
from fuzznet_rules.verify.proof.formulas import Formulas, member
from fuzznet_rules.verify.proof.long_sums import long_sums_in
from fuzznet_rules.verify.proof.symbolic import Run, TooLong, execute, position_at
from fuzznet_rules.verify.proof.templates import Templates
from solver.induction import Case, Drop, Induction, prove
from solver.solving import Answer, Solver
from solver.terms import Term, Terms, conjuncts, in_order


class Obligations(Enum):
    NO_FAULT = "Neither the rules nor the claims ever fault."


NO_FAULT: Final = Obligations.NO_FAULT
Property: TypeAlias = Expr | Obligations
MOST_WORK = 3_000_000
"""For writing out set-up or one turn. A plain statement counts as ten."""
_LARGE, _VERY_LARGE = 1_000, 10_000
"""Statements, with loops and calls written out."""
_MANY_PILES, _MANY_CARDS, _MANY_MOVES = 24, 128, 500
_LONG_TURN = 100
"""With more values than this in the cells that are counted, their ranges are first tried from the totals alone."""
_MANY_PARTS, _PARTS_AT_ONCE = 32, 16
"""Where a turn can change more than so many parts of a claim, they are asked about a few at a time."""
_MOST_HELP = 4
"""How many lemmas are brought in for the sake of another, before it is given up."""


@dataclass(frozen=True)
class Gap:
    """Where a proof stopped: after `moves` from the rest `start`, or from set-up if that is None. No moves are given
    if the budget ran out."""

    start: tuple[int, ...] | None
    moves: tuple[int, ...] | None
    assumed: tuple[Expr, ...] = ()
    """What the proof had to go on, and is true of `start`."""


class Transition:
    """Set-up, or a turn. `given` is what the types say of the position `before` it."""

    def __init__(self, terms: Terms, run: Run, given: Sequence[Term], is_turn: bool) -> None:
        self.run = run
        self.given = given
        self.before = position_at(terms, run.end.start) if is_turn else None
        self.after = position_at(terms, run.end)


class _Cases:
    """Transitions as the cases of an induction, to which properties can be added."""

    def __init__(self, prover: "Prover", transitions: Sequence[Transition], evaluated: Sequence[Expr] = ()) -> None:
        self._prover, self.transitions, self._evaluated = prover, transitions, evaluated
        self.assumable: list[Expr] = []
        given = ([*one.given, *map(one.before.holds, prover.known)] if one.before else [] for one in transitions)
        self.cases = [
            Case[Property](facts, {}, {}, seldom_needed=set(one.run.long_searches))
            for one, facts in zip(transitions, given, strict=True)
        ]

    def add(self, properties: Sequence[Property]) -> "_Cases":
        formulas = [one for one in properties if one is not NO_FAULT]
        self.assumable += (assumable := [one for one in formulas if not reads(one, "trace")])
        for one, case in zip(self.transitions, self.cases, strict=True):
            case.assumed.update({formula: one.before.holds(formula) for formula in assumable} if one.before else {})
            case.broken.update((key, self._breaks(one, key, case.assumed.get(key))) for key in properties)
            case.about.update((key, one.after.holds(key)) for key in formulas if case.broken[key].high)
            for key in (key for key in formulas if key in case.assumed and case.broken[key].high):
                case.pieces.update({key: pieces} if (pieces := self._pieces(one, key, case.assumed[key])) else {})
            case.further.update((key, partial(one.after.recounted, long_sums_in(key))) for key in formulas)
            if NO_FAULT in properties and len(counted := one.run.counted_cells(self._sums)) > _LONG_TURN:
                case.abstract[NO_FAULT] = counted
            if dealt := self._prover.cards.dealt_cells(one.run):
                case.abstract.update((key, dealt) for key in properties if case.broken[key].high)
        return self

    @property
    def _sums(self) -> list[Sum]:
        cards = self._prover.cards
        return long_sums_in(*(one for one in (*self._prover.known, *self.assumable) if one is not cards.formula))

    def _breaks(self, one: Transition, formula: Property, assumed: Term | None) -> Term:
        terms, run, cards = self._prover.terms, one.run, self._prover.cards
        if formula is NO_FAULT:
            unsafe = terms.no(terms.all(map(one.after.safe, self._evaluated)))
            fault = run.fault_recounting(terms, self._sums, cards.facts([(at.settled, at.read) for at in run.hazards]))
            return terms.any((fault, terms.all((run.completed, unsafe, *cards.facts([(run.after, self._evaluated)])))))
        if (cards.is_proved and formula is cards.formula) or (holds := one.after.holds(formula)) is assumed:
            return terms.false
        return self._ends_without(one, formula, holds)

    def _pieces(self, one: Transition, formula: Expr, assumed: Term) -> list[Term]:
        """The ways to break the formula, each of which is about a few of its parts; or none, if it has few. Claims
        about the cards of piles are quicker asked whole."""
        if any(isinstance(node, Load) and node.array.shape == "pile" for node in nodes(formula)):
            return []
        before = set(conjuncts(assumed))
        parts = [part for part in conjuncts(one.after.holds(formula)) if part not in before]
        count = -(-len(parts) // _PARTS_AT_ONCE) if len(parts) > _MANY_PARTS else 0
        shares = (parts[at * len(parts) // count : (at + 1) * len(parts) // count] for at in range(count))
        return [self._ends_without(one, formula, self._prover.terms.all(share)) for share in shares]

    def _ends_without(self, one: Transition, formula: Expr, holds: Term) -> Term:
        """When the run is completed, and `holds`, which is some or all of the formula, is false."""
        terms, run, cards = self._prover.terms, one.run, self._prover.cards
        counted = one.after.nothing_counted(long_sums_in(formula))
        return terms.all((run.completed, terms.no(holds), counted, *cards.facts([(run.after, [formula])])))

    def deciding_cells(self, formula: Property, drop: Drop) -> set[int]:
        """The cells of the position before the turn that the formula's breaking comes down to."""
        assert drop.model
        one = self.transitions[drop.case]
        root = self.cases[drop.case].broken[formula] if formula is NO_FAULT else one.after.holds(formula)
        deciding = drop.model.deciding(root)
        return {cell for cell, term in enumerate(one.run.before) if term.op != "const" and term in deciding}

    def gap(self, drop: Drop) -> Gap:
        one, model = self.transitions[drop.case], drop.model
        if model is None:
            return Gap(None, None)
        start = tuple(model[cell] for cell in one.run.before) if one.before else None
        formulas = [*self._prover.known, *self.assumable]
        assumed = [given for given in formulas if one.before and model[one.before.holds(given)]]
        return Gap(start, tuple(one.run.moves(model)), tuple(assumed))


class Prover:
    """Proves formulas about every rest. `known` holds what has been proved of every rest. Nothing is added to it until
    faults have been ruled out. `found` has the words of the lemmas among them that came from templates."""

    def __init__(self, program: Program, solver: Solver, known: Sequence[Expr] = (), *, is_heavy: bool = False) -> None:
        """Of a game that `is_heavy`, only a short turn is written out."""
        self.program, self.is_heavy = program, is_heavy
        self.solver = solver
        self.terms = terms = Terms()
        self.known: list[Expr] = list(known)
        self.found: list[str] = []
        self.faultless = False
        self.stubborn_fault: Gap | None = None
        """The last fault that no lemma could rule out. Lemmas may have dealt with those that came before it."""
        self.free = [terms.false]
        """The cells of any rest, given what is `typed`."""
        self.typed: list[Term] = []
        for array in program.arrays:
            cells = [terms.unknown(array.domain.low, array.domain.high) for _ in range(array.size)]
            self.free += cells
            self.typed += [] if array.domain.gapless else [member(terms, array.domain, cell) for cell in cells]

    @cached_property
    def any_rest(self) -> Formulas:
        return Formulas(self.terms, self.free)

    @cached_property
    def cards(self) -> CardKeeping:
        cards = CardKeeping(self.program, self.terms, self.solver, self.free)
        cards.prove()
        return cards

    @cached_property
    def setup(self) -> Transition:
        blank = list(map(self.terms.const, self.program.initial))
        return Transition(self.terms, self._run(self.program.setup, blank), [], False)

    def _run(self, body: Body, cells: Sequence[Term]) -> Run:
        # Recursion that is not soon written out to its end doubles with each call, and never will be.
        most = MOST_WORK // 50 if self.is_heavy or any(one.most_open > 1 for one in routines(body)) else MOST_WORK
        return execute(self.terms, body, cells, in_range=self.cards.in_range, most_work=most, most_terms=MOST_WORK)

    @cached_property
    def is_large(self) -> bool:
        """Whether a query about a whole turn is likely to be too much: if it is long, with many piles or many cards,
        or very long, with many moves."""
        program = self.program
        piles, cards = sum(one.rows for one in program.piles), max((len(one.cards) for one in program.piles), default=0)
        length = sum(along_longest_run(body, lambda _: 1, sum) for body in (program.setup, program.turn))
        if length > _VERY_LARGE and program.longest_turn > _MANY_MOVES:
            return True
        return length > _LARGE and (piles > _MANY_PILES or cards > _MANY_CARDS)

    @cached_property
    def can_follow(self) -> bool:
        """Whether set-up and a turn are short enough to be written out. If they aren't, nothing may be asked."""
        if any(isinstance(one, Unending) for one in walk(self.program.setup + self.program.turn)):
            return False
        try:
            return bool(self.setup and self.turns)
        except TooLong:
            return False

    @cached_property
    def turn_starts(self) -> list[list[Term]]:
        """The cells before a turn by each seat, in the first round and after: knowing which lets much fold away."""
        terms, program, starts = self.terms, self.program, []
        split = [array for array in (program.first_round, program.to_move) if array]
        for values in product(*(array.domain.values for array in split)):
            starts.append(cells := list(self.free))
            cells[program.over.base] = terms.false
            for array, value in zip(split, values, strict=True):
                cells[array.base] = terms.const(value)
        return starts

    @cached_property
    def turns(self) -> list[Transition]:
        runs = (self._run(self.program.turn, cells) for cells in self.turn_starts)
        return [Transition(self.terms, run, self.typed, True) for run in runs]

    def setup_is_impossible(self) -> bool:
        return self.can_follow and self.solver.check([self.setup.run.completed]) is Answer.UNSAT

    def start(self, formulas: Sequence[Expr], evaluated: Sequence[Expr], share: float = 1) -> dict[Property, Gap]:
        """Proves that nothing faults, also in the `evaluated` formulas, together with as many of `formulas` as it can.
        Returns the gaps. If `NO_FAULT` is among them, nothing has been proved."""
        return self._establish(self._with_obligations(formulas), evaluated, share)

    def extend(self, formulas: Sequence[Expr], share: float = 1) -> dict[Property, Gap]:
        """Proves more, on top of what is known. Returns the gaps."""
        assert self.faultless
        left = [formula for formula in dict.fromkeys(formulas) if not self._follows(formula, share)]
        self.learn(formula for formula in formulas if formula not in left)
        return self._establish(left, (), share) if left else {}

    def _with_obligations(self, formulas: Sequence[Expr]) -> list[Property]:
        if self.faultless:
            return list(dict.fromkeys(formulas))
        afterwards = [one.run.after for one in (self.setup, *self.turns)]
        return [NO_FAULT, *dict.fromkeys([*lemmas.about_resets(self.program, afterwards), *formulas])]

    def _establish(self, wanted: Sequence[Property], evaluated: Sequence[Expr], share: float) -> dict[Property, Gap]:
        gaps = self._induct([self.setup, *self.turns], wanted, evaluated, share)
        self.faultless = self.faultless or NO_FAULT not in gaps
        self.learn(formula for formula in wanted if formula is not NO_FAULT and formula not in gaps and self.faultless)
        return gaps

    def with_lemmas(
        self,
        formulas: Sequence[Expr],
        guesses: Sequence[Expr],
        evaluated: Sequence[Expr],
        templates: Templates,
        rounds: int,
        share: float,
    ) -> set[Expr]:
        """Like `start`, but wherever a turn breaks something, it brings in a lemma that rules out the position before
        that turn. Returns the formulas that were proved. Only the lemmas that they need are kept."""
        wanted = self._with_obligations([*formulas, *guesses])
        cases = _Cases(self, [self.setup, *self.turns], evaluated).add(wanted)
        induction = Induction(self.terms, self.solver, cases.cases, share)
        induction.kept += wanted
        words: dict[Property, str] = {}
        helped = Counter[Property]()
        while NO_FAULT not in induction.dropped and (found := induction.breakages()):
            formula = min(found, key=lambda one: (one is not NO_FAULT and one not in formulas, one not in words))
            drop, lemma = found[formula], None
            run, model = cases.transitions[drop.case].run, drop.model
            helped[formula] += 1
            deserves = (
                formula is NO_FAULT or formula in formulas or helped[formula] <= (_MOST_HELP if formula in words else 0)
            )
            if model and drop.case and len(words) < rounds and deserves:
                start, deciding = [model[cell] for cell in run.before], cases.deciding_cells(formula, drop)
                likely = chain(templates.against(start, deciding), templates.against(start, range(len(start))))
                lemma = next((one for one in likely if one.value not in words and one.value not in wanted), None)
                if lemma is None and model[run.completed]:
                    templates.allow([model[cell] for cell in run.after])
            if lemma:
                words[lemma.value] = lemma.words
                cases.add([lemma.value])
                induction.kept.append(lemma.value)
            else:
                if formula is NO_FAULT and model and drop.case:
                    self.stubborn_fault = cases.gap(drop)
                induction.drop(found if drop.case == 0 else {formula: drop})
                if not (NO_FAULT in induction.kept or any(one in induction.kept for one in formulas)):
                    return set()
        if NO_FAULT in induction.dropped:
            return set()
        kept = induction.kept
        for lemma_value in [one for one in reversed(kept) if one in words]:
            fewer = Induction(self.terms, self.solver, cases.cases, share)
            fewer.kept += (one for one in kept if one is not lemma_value)
            kept = kept if fewer.breakages() else fewer.kept
        self.faultless = True
        self.learn(one for one in kept if one is not NO_FAULT)
        self.found += [words[one] for one in kept if one in words]
        return {one for one in formulas if one in kept}

    def can_be_read(self, shown: Sequence[Expr]) -> bool:
        """Whether no reason or rating faults, nor any of `shown` anywhere. The nearest facts are tried first."""
        terms, free = self.terms, self.any_rest
        if self.solver.check([*self.typed, terms.no(terms.all(map(free.safe, shown)))]) is Answer.UNSAT:
            shown = ()
        read = cells_read(*shown)
        nearest = [formula for formula in self.known if read & cells_read(formula)]
        for one in (self.setup, *self.turns):
            misread = one.run.misread(terms, shown)
            for known in (nearest, self.known):
                facts = [*one.given, *map(one.before.holds, known)] if one.before else []
                if self.solver.check([*facts, misread]) is Answer.UNSAT:
                    break
            else:
                return False
        return True

    def never_from(self, cells: Sequence[int], goal: Expr, seen: Iterable[Sequence[int]]) -> bool:
        """Whether no turn after this reachable rest ends with `goal`, because some values can't rise or fall from what
        they are now. `seen` are later rests, which rule out most such guesses cheaply."""
        assert self.faultless
        avoided = build.negate(goal)
        wanted = list(dict.fromkeys([avoided, *lemmas.bounds_seen(self.program, [cells, *seen])]))
        here = Formulas(self.terms, list(map(self.terms.const, cells)))
        if not reads(goal, "trace") and here.holds(avoided) is not self.terms.true:
            return False
        return avoided not in self._induct(self.turns, wanted, (), 1)

    def learn(self, formulas: Iterable[Expr]) -> None:
        self.known += [formula for formula in formulas if not reads(formula, "trace")]

    def _follows(self, formula: Expr, share: float) -> bool:
        """Whether the formula follows from what is known, with no turn taken: first with each scoring line as one
        unknown."""
        free = self.any_rest
        denied = self.terms.no(free.value(formula))
        lines = {term for term in in_order([denied], {}) if term.op == "opaque"}
        if self.solver.check([denied], abstract=lines, share=share) is Answer.UNSAT:
            return True
        return self.solver.check([*self.typed, *map(free.holds, self.known), denied], share=share) is Answer.UNSAT

    def _induct(
        self, transitions: Sequence[Transition], wanted: Sequence[Property], evaluated: Sequence[Expr], share: float
    ) -> dict[Property, Gap]:
        cases = _Cases(self, transitions, evaluated).add(wanted)
        dropped = prove(self.terms, self.solver, cases.cases, wanted, share)
        return {formula: cases.gap(drop) for formula, drop in dropped.items()}

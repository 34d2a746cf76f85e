"""Proves that play can be steered, or must go, to a goal: some plan always meets it or lowers a measure.

It asks for a position that the proved claims allow, and in which every plan so far fails. `unsat` is the proof.
Otherwise a plan for that position is added, and if there is none, that is where the proof stops.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Pursuit
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.verify.progress.demands import Demand
from fuzznet_rules.verify.progress.hints import Hint, PlanBook
from fuzznet_rules.verify.progress.planning import Planner
from fuzznet_rules.verify.proof.formulas import Formulas
from fuzznet_rules.verify.proof.plans import AIM, ChoicePoints, PlannedMove, TurnPlan
from fuzznet_rules.verify.proof.prover import Prover
from fuzznet_rules.verify.proof.running_totals import History
from fuzznet_rules.verify.proof.symbolic import Run, Steering, execute, position_at
from fuzznet_rules.verify.proof.unrolling import Unrolling
from solver.solving import Answer, Solver
from solver.terms import Model, Term

_PLAINLY = 0.01
"""The share of the budget for what may hold whatever the claims say."""
SET_UP = -1
"""The case for set-up. The other cases are places in the prover's `turn_starts`."""


@dataclass(frozen=True)
class StuckProof:
    """Where a proof stopped. The position may be unreachable."""

    why: Literal["outside", "over", "no aim", "no turn", "set-up", "solver", "plans"]
    cells: tuple[int, ...] = ()
    aims: Mapping[Var, int] = field(default_factory=dict)
    turn: Moves = ()
    """Where no choice may be planned, a turn that falls short."""
    model: Model | None = None


@dataclass
class Allowance:
    """How many more plans may be found, and each query's share of the solver's budget. `exclude` tries to prove that
    no game reaches a position."""

    plans: int
    share: float
    exclude: Callable[[Sequence[int]], bool] = lambda cells: False


class ProgressProver:
    """Proves claims about progress. `names` are those of the claims that the prover may know."""

    def __init__(self, prover: Prover, machine: Machine, book: PlanBook, names: Mapping[Expr, str]) -> None:
        self._names = names
        self._last_unused: frozenset[str] = frozenset()
        self._prover, self._terms, self._machine, self._book = prover, prover.terms, machine, book
        self._points = {False: ChoicePoints(prover.program.turn), True: ChoicePoints(prover.program.setup)}
        self._planning = Solver(prover.solver.steps // 10 + 1)
        self._variables: dict[Var, Term] = {}
        self._aims: dict[tuple[int, int, int], Term] = {}
        self._before: dict[int, Formulas] = {}
        self._runs: dict[object, tuple[Run, Formulas]] = {}

    def prove(self, claim: Pursuit, demand: Demand, label: str, allowance: Allowance) -> StuckProof | None:
        """Tries to prove the claim, and returns where the proof stopped, or None if it went through."""
        assert self._prover.faultless
        for place, aim in enumerate(demand.aims):
            key = (place, aim.var.low, aim.var.high)
            self._variables[aim.var] = self._aims.setdefault(key, self._terms.unknown(*key[1:]))
        return next(filter(None, self._stuck_proofs(claim, demand, label, allowance)), None)

    def _stuck_proofs(
        self, claim: Pursuit, demand: Demand, label: str, allowance: Allowance
    ) -> Iterator[StuckProof | None]:
        terms, free = self._terms, self._prover.any_rest
        start, over = free.holds(demand.start), free.value(build.load(self._prover.program.over))
        if claim.from_start:
            yield self._cover(SET_UP, demand.of_set_up, label, allowance)
        else:
            met = terms.false if claim.later else free.holds(demand.goal)
            yield self._none("outside", [free.holds(claim.condition), terms.no(start), terms.no(met)], allowance)
        if not claim.for_ever:
            yield self._none("over", [start, over], allowance)
            yield self._none("no aim", [start, terms.no(free.holds(demand.can_aim))], allowance)
        for case in range(len(self._prover.turn_starts)):
            yield self._cover(case, demand, label, allowance)

    def _none(
        self, why: Literal["outside", "over", "no aim"], facts: list[Term], allowance: Allowance
    ) -> StuckProof | None:
        prover, free = self._prover, self._prover.any_rest
        if prover.solver.check([*prover.typed, *facts], share=min(allowance.share, _PLAINLY)) is Answer.UNSAT:
            return None
        while True:
            answer = prover.solver.check([*prover.typed, *map(free.holds, prover.known), *facts], share=allowance.share)
            if not isinstance(answer, Model):
                return None if answer is Answer.UNSAT else StuckProof("solver")
            if not allowance.exclude(cells := tuple(answer[cell] for cell in prover.free)):
                return StuckProof(why, cells)

    def _start_of(self, case: int) -> Formulas:
        if case not in self._before:
            cells = self._prover.setup.run.before if case == SET_UP else self._prover.turn_starts[case]
            self._before[case] = position_at(self._terms, History(cells), self._variables)
        return self._before[case]

    def _run(self, case: int, demand: Demand, plan: TurnPlan) -> tuple[Run, Formulas]:
        """A plan's symbolic run, and the position after it. Each plan has unknowns of its own for what it leaves open,
        so two with the same moves don't share a run."""
        named = {text for move in plan.moves for text in move.arguments or ()}
        named.update(text for move in plan.moves for _, arguments in move.after for text in arguments)
        aims = {one.name: self._start_of(case).value(one.value) for one in demand.handles if AIM + one.name in named}
        if (key := (case, plan, demand.seat if plan.moves else None, *aims.items())) not in self._runs:
            body = self._prover.program.setup if case == SET_UP else self._prover.program.turn
            steering = Steering(plan.moves, self._points[case == SET_UP], aims, demand.seat)
            run = execute(self._terms, body, self._start_of(case).cells, steering)
            self._runs[key] = run, position_at(self._terms, run.end, self._variables)
        return self._runs[key]

    def _facts(self, case: int, demand: Demand, plans: Sequence[TurnPlan], unused: Collection[str] = ()) -> list[Term]:
        before, known = self._start_of(case), [one for one in self._prover.known if self._names.get(one) not in unused]
        given = (
            [] if case == SET_UP else [*self._prover.typed, *map(before.holds, (*known, demand.start, demand.aimed))]
        )
        runs = ((self._run(case, demand, plan), plan.part) for plan in plans)
        return [*given, *(demand.missed(run, before, after, part) for (run, after), part in runs)]

    def _cover(
        self, case: int, demand: Demand, label: str, allowance: Allowance, near: Term | None = None
    ) -> StuckProof | None:
        """Whether the plans cover every position of this case, or those of which `near` holds."""
        prover, book = self._prover, self._book
        hint = book.hinted(label, case)
        plans = [TurnPlan()] if demand.steering == "nobody" else list(dict.fromkeys(hint.plans))
        if hint.unused and near is None and self._holds(case, demand, Hint(plans, hint.unused), allowance):
            book.keep(label, case, self._thrifty(case, demand, Hint(plans, hint.unused), allowance))
            return None
        while True:
            facts = [*filter(None, [near]), *self._facts(case, demand, plans)]
            if not isinstance(answer := prover.solver.check(facts, share=allowance.share), Model):
                if answer is Answer.UNSAT and near is None:
                    book.keep(label, case, self._thrifty(case, demand, Hint(plans), allowance))
                return None if answer is Answer.UNSAT else StuckProof("solver")
            cells = () if case == SET_UP else tuple(answer[cell] for cell in self._start_of(case).cells)
            aims = {aim.var: answer[self._variables[aim.var]] for aim in demand.aims}
            if demand.steering == "nobody":
                plan, turn = None, tuple(self._run(case, demand, plans[0])[0].moves(answer))
            elif allowance.plans <= 0:
                return StuckProof("plans")
            else:
                allowance.plans -= 1
                plain = [TurnPlan(), *(TurnPlan((PlannedMove(one),)) for one in self._points[case == SET_UP].names)]
                known = book.plans(label) if demand.steering == "all" else [*plain, *book.plans(label)]
                plan, turn = self.planner(demand, cells, aims).plan(one for one in known if one not in plans), ()
            if plan is not None and plan not in plans:
                plans.append(plan)
                book.add(label, plan)
            elif case == SET_UP or not allowance.exclude(cells):
                return StuckProof("set-up" if case == SET_UP else "no turn", cells, aims, turn, answer)

    def _holds(self, case: int, demand: Demand, hint: Hint, allowance: Allowance) -> bool:
        facts = self._facts(case, demand, hint.plans, hint.unused)
        return self._prover.solver.check(facts, share=allowance.share) is Answer.UNSAT

    def _thrifty(self, case: int, demand: Demand, hint: Hint, allowance: Allowance) -> Hint:
        """The hint, for a book that is to be kept, without the plans and the claims that the proof can do without."""

        def better(other: Hint) -> Hint:
            return other if self._holds(case, demand, other, allowance) else hint

        if not self._book.is_thrifty or hint.unused:
            return hint
        for plan in list(hint.plans):
            hint = better(Hint([one for one in hint.plans if one is not plan]))
        hint = better(Hint(hint.plans, self._last_unused))
        for name in () if hint.unused else dict.fromkeys(filter(None, map(self._names.get, self._prover.known))):
            hint = better(Hint(hint.plans, hint.unused | {name}))
        self._last_unused = hint.unused
        return hint

    def planner(self, demand: Demand, cells: Sequence[int], aims: Mapping[Var, int]) -> Planner:
        return Planner(self._machine, self._points[not cells], self._planning, demand, cells, aims)

    def stuck_games(self, demand: Demand, unrolling: Unrolling, turns: int, allowance: Allowance) -> Iterator[Moves]:
        """Games of a few turns that end in a position with no good turn, each followed by a bad one if it is known."""
        terms = self._terms
        for depth in unrolling.depths(turns):
            for case, cells in enumerate(self._prover.turn_starts):
                near = terms.all((unrolling.reached(depth), *map(terms.eq, cells, unrolling.runs[depth].after)))
                stop = self._cover(case, demand, "", allowance, near) if near.high else None
                if stop and stop.why != "no turn":
                    return
                if stop and stop.model:
                    yield unrolling.game(stop.model, depth) + stop.turn

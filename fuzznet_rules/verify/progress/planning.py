"""Finds a plan for one position, and frees as many of its choices as can be freed. Nothing here is trusted."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Var
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.moves import Slot
from fuzznet_rules.verify.progress.demands import Demand
from fuzznet_rules.verify.proof.plans import AIM, FIRST, ChoicePoint, ChoicePoints, PlannedMove, TurnPlan
from fuzznet_rules.verify.proof.symbolic import Run, Steering, execute, position_at
from solver.solving import Answer, Solver
from solver.terms import Model, Term, Terms

_MOST_NODES = 20_000
"""The most nodes of one turn's tree, in the search for a player's answers to what the others choose."""
Made = tuple[ChoicePoint, tuple[str, ...]]


class Planner:
    """Plans a turn from these cells, with these values of the aims; or, with no cells, plans set-up."""

    def __init__(
        self,
        machine: Machine,
        points: ChoicePoints,
        solver: Solver,
        demand: Demand,
        cells: Sequence[int],
        aims: Mapping[Var, int],
    ) -> None:
        self._machine, self._points, self._solver, self._demand = machine, points, solver, demand
        self._cells, self._aims = cells, aims
        self._terms = terms = Terms()
        self._variables = {var: terms.const(value) for var, value in aims.items()}
        self._nodes = 0
        self._plain: set[ChoicePoint] = set()
        """The choice points that have only one name on offer."""

    def _missed(self, plan: TurnPlan | None) -> tuple[Run, Term]:
        terms, program, demand = self._terms, self._machine.program, self._demand
        aims = {one.name: terms.const(evaluate(one.value, (), self._aims)) for one in demand.handles}
        cells = list(map(terms.const, self._cells or program.initial))
        steering = Steering(plan.moves if plan else (), self._points, aims, demand.seat)
        run = execute(terms, program.turn if self._cells else program.setup, cells, steering)
        before, after = (position_at(terms, one, self._variables) for one in (run.end.start, run.end))
        return run, demand.missed(run, before, after, plan.part if plan else None)

    def works(self, plan: TurnPlan) -> bool:
        """Whether the plan never misses. One under which every run faults is of no use elsewhere, so doesn't count."""
        run, missed = self._missed(plan)
        return bool(run.completed.high) and self._solver.check([missed]) is Answer.UNSAT

    def plan(self, known: Iterable[TurnPlan]) -> TurnPlan | None:
        if found := next(filter(self.works, known), None):
            return found
        try:
            raw = self._shortest_turn() if self._demand.steering == "all" else self._strategy()
        except RuleFault:
            return None
        return self._freed(raw) if raw and self.works(raw) else None

    def _made(self, choice_size: int, option: ir.Option, counters: Mapping[Var, int], digits: Sequence[int]) -> Made:
        point = self._points.of(option, counters)
        self._plain.update([point] if choice_size == 1 else [])
        return point, tuple(map(self._argument, option.kind.slots, digits))

    def _argument(self, slot: Slot, digit: int) -> str:
        handles = () if slot.subset else (one for one in self._demand.handles if one.sort is slot.domain.sort)
        fitting = (one for one in handles if slot.domain.low <= one.value.low and one.value.high <= slot.domain.high)
        aim = next((one for one in fitting if evaluate(one.value, (), self._aims) == slot.value(digit)), None)
        return AIM + aim.name if aim else slot.notation(digit)

    def _shortest_turn(self) -> TurnPlan | None:
        terms, (run, missed) = self._terms, self._missed(None)
        length, facts, model = terms.sum(one.reached for one in run.decisions), [run.completed, terms.no(missed)], None
        while isinstance(found := self._solver.check(facts), Model):
            model, facts = found, [*facts[:2], terms.lt(length, terms.const(found[length]))]
        if model is None:
            return None
        made = [one for one in run.decisions if model[one.reached] and model[one.pick] < len(one.options)]
        moves = []
        for decision, move in zip(made, run.moves(model), strict=True):
            option = decision.options[model[decision.pick]][0]
            moves.append(self._made(len(decision.options), option, decision.counters, option.kind.digits(move)))
        values, after = self._demand.values(self._cells, self._aims), [model[cell] for cell in run.after]
        return TurnPlan(tuple(PlannedMove(*one) for one in moves), self._demand.part_met(values, after, self._aims))

    def _strategy(self) -> TurnPlan | None:
        start = Stepper.at(self._machine, self._cells)
        values = self._demand.values(self._cells, self._aims)
        moves = self._answers(start.go_on() if self._cells else start.set_up(), values, ())
        return None if moves is None else TurnPlan(tuple(moves))

    def _answers(self, at: Stepper, values: Sequence[int], after: tuple[Made, ...]) -> list[PlannedMove] | None:
        """The player's moves for the rest of the turn, each with the choices of others that call for it."""
        machine, self._nodes = self._machine, self._nodes + 1
        if not at.legal or self._nodes > _MOST_NODES:
            return None if at.legal or self._demand.part_met(values, at.cells, self._aims) is None else []
        options, counters = machine.pause(at.cells).choice.options, machine.locals(at.cells)
        ours, found = machine.actor(at.cells) == self._demand.steering, []
        for move in at.legal:
            option = next(one for one in options if 0 <= move - one.kind.base < one.kind.count)
            made = self._made(len(options), option, counters, option.kind.digits(move))
            later = after if ours or len(at.legal) == 1 else (*after, made)
            rest = self._answers(Stepper(machine, list(at.cells)).play(move), values, later)
            if ours and rest is not None:
                return [PlannedMove(*made, after), *rest]
            if not ours and rest is None:
                return None
            found += rest or []
        return None if ours else found

    def _freed(self, plan: TurnPlan) -> TurnPlan:
        for point in reversed(points := list(dict.fromkeys(move.point for move in plan.moves))):
            plan = next(filter(self.works, self._looser(plan, point)), plan)
        return plan._replace(moves=tuple(sorted(plan.moves, key=lambda move: points.index(move.point))))

    def _looser(self, plan: TurnPlan, point: ChoicePoint) -> Iterator[TurnPlan]:
        """Looser forms of the plan at one point. A choice among several names keeps its name, since that lets the other
        branches fold away."""
        here, others = ([move for move in plan.moves if (move.point == point) == same] for same in (True, False))
        name_only = [] if point in self._plain else [PlannedMove(point)]
        yield plan._replace(moves=(*name_only, *others))
        if len(here) == 1 and (arguments := here[0].arguments):
            firsts = tuple(FIRST if re.fullmatch(r"\{[^,]+\}", one) else one for one in arguments)
            if firsts != arguments:
                yield plan._replace(moves=(PlannedMove(point, firsts), *others))
        if any(move.after for move in here):
            [(usual, _)] = Counter(move.arguments for move in here).most_common(1)
            yield plan._replace(moves=(PlannedMove(point, usual), *others))

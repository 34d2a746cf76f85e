"""Runs set-up or one whole turn on terms, merging branches, with each choice a fresh unknown.

What makes it sound:

- Every real run corresponds to some values of the unknowns under which `completed` holds and the cells are its result.
- If a real run faults, `fault` holds for the unknowns chosen up to there, whatever the later ones are. Each fault
  assumes only the choices before it: a later one that can't be met would hide it.
- The search for a legal move may miss one, and that only adds runs and faults: `otherwise` may run, or `fault` holds,
  unless a move has been *shown* to exist. `completed` doesn't ask for that, since a move that is made was there.
- Under a plan, each planned move that a real run comes to is either shown to be legal there, or `blocked` holds.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.candidates import digit_of
from fuzznet_rules.ir.expressions import Checked, Expr, Sum, Var, cells_read, nodes
from fuzznet_rules.ir.readings import text_values
from fuzznet_rules.verify.proof.formulas import Formulas, member
from fuzznet_rules.verify.proof.legal_moves import moves_tried, some_move
from fuzznet_rules.verify.proof.plans import AIM, FIRST, ChoicePoint, ChoicePoints, PlannedMove, argument_value
from fuzznet_rules.verify.proof.running_totals import History
from solver.terms import Model, Term, Terms

_MOST_RECOUNTS = 40_000
"""Members of sums that may be added up again, over all the places where a run can fault."""
_MANY_MOVES = 500


class TooLong(Exception):
    """With its loops and calls written out, a body is more than a proof can follow."""


def _work(statement: ir.Statement, cells: int) -> int:
    """Roughly the terms that the statement itself makes. Lowering limits an expression that has no loop."""
    looping = sum(one.work for one in ir.own_expressions(statement) if one.loops)
    return 10 + cells // 100 + looping


@dataclass(frozen=True)
class Steering:
    """A plan's moves, the values of the aims that they may name, and the only seat whose choices they may fix."""

    moves: Sequence[PlannedMove]
    points: ChoicePoints
    aims: Mapping[str, Term]
    seat: int | None = None


@dataclass(frozen=True)
class _Hazard:
    """One place where a run can fault: when it does, what it reads, and the position there."""

    fault: Term
    read: Sequence[Expr]
    position: Formulas
    settled: Sequence[Term]
    """The cells of `position`; or within a handling of the cards, those from just before that."""
    is_search: bool
    """Whether it is that no legal move was found, which can be so in a run that doesn't fault."""


@dataclass(frozen=True)
class Decision:
    """A choice that a run may pass through. `pick` is the place of the option, or one past the last for `otherwise`."""

    reached: Term
    pick: Term
    options: tuple[tuple[ir.Option, tuple[Term, ...]], ...]
    """Each option with its arguments."""
    legal: Term
    """When this choice and those before it were legal."""
    position: Formulas
    counters: Mapping[Var, int]
    actor: Expr


@dataclass(frozen=True)
class Run:
    before: Sequence[Term]
    after: Sequence[Term]
    completed: Term
    """When each choice was legal, and nothing faulted on the way."""
    fault: Term
    decisions: Sequence[Decision]
    end: History
    hazards: Sequence[_Hazard]
    blocked: Term
    """When a planned move was due, and wasn't shown to be legal."""
    bad_reasons: Sequence[Term]
    """When a move is refused, and the reason faults."""
    long_searches: Sequence[Term]
    """The searches among many moves for a legal one, on which only an `otherwise` hangs. Few proofs need them."""

    def counted_cells(self, sums: Sequence[Sum]) -> set[Term]:
        """What the cells of these sums have become, wherever a check of a range reads them."""
        counted = cells_read(*sums)
        read = ((one.position.cells, cells_read(*one.read) & counted) for one in self.hazards)
        return {cells[at] for cells, some in read if some for at in counted if cells[at].op == "ite"}

    def fault_recounting(self, terms: Terms, sums: Sequence[Sum], known: Sequence[Term]) -> Term:
        """Like `fault`, but each place recounts those of the sums that bear on it, and assumes what is `known` there if
        nothing has faulted yet. A real run's first fault counts."""
        reads, faults, allowance = {one: cells_read(one) for one in sums}, [], _MOST_RECOUNTS
        for hazard, fact in zip(self.hazards, known, strict=True):
            read, cells, facts = cells_read(*hazard.read), hazard.position.cells, [fact]
            for one in (one for one in sums if any(cells[at] is not self.before[at] for at in reads[one] & read)):
                if (bound := hazard.position.within_total(one, hazard.read)) is not None:
                    facts.append(bound)
                elif (allowance := allowance - len(reads[one])) > 0:
                    facts.append(hazard.position.recounted([one]))
            faults.append(terms.all((hazard.fault, *facts)))
        return terms.any(faults)

    def moves(self, model: Model) -> list[int]:
        """The moves of the model's run. If that run faults, those after the fault mean nothing."""
        moves = []
        for decision in self.decisions:
            if model[decision.reached] and model[decision.pick] < len(decision.options):
                option, arguments = decision.options[model[decision.pick]]
                move = option.kind.base
                for slot, stride, argument in zip(option.kind.slots, option.kind.strides, arguments, strict=True):
                    move += stride * (model[argument] if slot.subset else slot.domain.find(model[argument]))
                moves.append(move)
        return moves

    def misread(self, terms: Terms, shown: Sequence[Expr]) -> Term:
        """When one of `shown` faults at a choice or at the end, or a reason or a legal move's rating does."""
        reads = {one: sorted(cells_read(one)) for one in shown}
        known: dict[object, Term] = {}

        def is_shown(position: Formulas) -> Term:
            keys = {one: (one, *map(position.cells.__getitem__, cells)) for one, cells in reads.items()}
            known.update({key: position.safe(one) for one, key in keys.items() if key not in known})
            return terms.all(known[key] for key in keys.values())

        faults = [terms.all((self.completed, terms.no(is_shown(Formulas(terms, self.after)))))]
        for one in self.decisions:
            visible = is_shown(one.position)
            for place, (option, _) in enumerate(one.options):
                fine = terms.all((visible, *map(one.position.safe, option.ratings)))
                faults.append(
                    terms.all((one.legal, one.reached, terms.eq(one.pick, terms.const(place)), terms.no(fine)))
                )
        return terms.any((*faults, *self.bad_reasons))


def position_at(terms: Terms, history: History, variables: Mapping[Var, Term] | None = None) -> Formulas:
    return Formulas(terms, history.cells, variables, lambda: history)


@dataclass
class _State:
    """A run so far. `cells` are those of `earlier`, but for what has been `written` since."""

    path: Term
    cells: list[Term]
    earlier: History
    written: dict[int, None] = field(default_factory=dict)

    def history(self) -> History:
        if self.written:
            self.earlier, self.written = History(list(self.cells), self.earlier, self.written), {}
        return self.earlier


@dataclass
class _Executor:
    terms: Terms
    legal: Term
    """When the choices so far were legal."""
    steering: Steering | None = None
    in_range: Container[ir.Statement] = ()
    work_left: float = inf
    most_terms: float = inf
    handling: tuple[ir.Handling, Sequence[Term]] | None = None
    """The handling that is under way, and the cells from just before it."""
    hazards: list[_Hazard] = field(default_factory=list)
    blocked: list[Term] = field(default_factory=list)
    bad_reasons: list[Term] = field(default_factory=list)
    long_searches: list[Term] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    variables: dict[Var, Term] = field(default_factory=dict)
    counters: dict[Var, int] = field(default_factory=dict)
    open: list[ir.Routine] = field(default_factory=list)
    """The routines that are under way."""
    leaving: list[tuple[int, _State]] = field(default_factory=list)
    made: dict[ChoicePoint, tuple[Term, ir.Option, Sequence[Term]]] = field(default_factory=dict)
    """Under a plan: when each move so far was made, and with what arguments."""

    def formulas(self, state: _State) -> Formulas:
        return Formulas(self.terms, state.cells, self.variables, state.history)

    def oblige(self, state: _State, fine: Term, *read: Expr, is_search: bool = False) -> None:
        is_ruled_out = self.handling and self.handling[0] in self.in_range and not is_about_a_pile(read)
        if fine is not self.terms.true and not is_ruled_out:
            fault = self.terms.all((self.legal, state.path, self.terms.no(fine)))
            position = position_at(self.terms, state.history(), self.values_for(read))
            settled = self.handling[1] if self.handling else position.cells
            self.hazards.append(_Hazard(fault, read, position, settled, is_search))

    def values_for(self, expressions: Sequence[Expr]) -> dict[Var, Term]:
        return {var: self.variables[var] for one in expressions for var in one.variables}

    def value(self, state: _State, expr: Expr) -> Term:
        formulas = self.formulas(state)
        self.oblige(state, formulas.safe(expr), expr)
        return formulas.value(expr)

    def body(self, body: ir.Body, state: _State | None) -> _State | None:
        """Runs `body`, changing the state in place. None means that no run gets to its end."""
        for statement in body:
            if state is None or state.path is self.terms.false:
                return None
            self.work_left -= _work(statement, len(state.cells))
            if self.work_left < 0 or self.terms.count > self.most_terms:
                raise TooLong
            state = self.statement(statement, state)
        return state

    def statement(self, statement: ir.Statement, state: _State) -> _State | None:
        terms = self.terms
        match statement:
            case ir.Store(array=array):
                index, value = self.value(state, statement.index), self.value(state, statement.value)
                self.store(state, array.base, terms.narrow(index, statement.index.low, statement.index.high), value)
            case ir.Bind():
                self.variables[statement.var] = self.value(state, statement.value)
            case ir.Handling() if statement.condition is build.TRUE and not self.handling:
                self.handling = statement, state.history().cells
                end, self.handling = self.body(statement.then, state), None
                return end
            case ir.When():
                condition = self.value(state, statement.condition)
                return self.branches(state, [(condition, statement.then), (terms.no(condition), statement.otherwise)])
            case ir.Unending():
                raise TooLong
            case ir.Loop():
                going: _State | None = state
                for count in range(statement.var.high + 1):
                    self.variables[statement.var], self.counters[statement.var] = terms.const(count), count
                    going = self.body(statement.body, going)
                return going
            case ir.Scope():
                entry, history, earlier = state.path, state.history(), len(self.leaving)
                end = self.body(statement.body, state)
                left = [one for label, one in self.leaving[earlier:] if label == statement.label]
                self.leaving[earlier:] = [pair for pair in self.leaving[earlier:] if pair[0] != statement.label]
                arrivals = [(one.path, one) for one in (*left, end) if one]
                return self.join(arrivals, history, entry if len(self.leaving) == earlier else None)
            case ir.Leave():
                self.leaving.append((statement.label, state))
                return None
            case ir.Call():
                return self.call(statement, state)
            case ir.Choose():
                return self.choose(statement, state)
            case _:
                assert_never(statement)
        return state

    def call(self, call: ir.Call, state: _State) -> _State | None:
        """A run that goes deeper than the routine allows has faulted already."""
        routine, outer, counters = call.routine, self.variables, self.counters
        if self.open.count(routine) == routine.most_open:
            return None
        self.variables = dict(zip(routine.parameters, [self.value(state, one) for one in call.arguments], strict=True))
        self.counters = {}
        self.open.append(routine)
        end = self.body(routine.body, state)
        self.open.pop()
        self.variables, self.counters = outer, counters
        return end

    def store(self, state: _State, base: int, index: Term, value: Term) -> None:
        terms = self.terms
        if index.op == "const":
            state.cells[base + index.low], state.written[base + index.low] = value, None
            return
        earlier = state.history()
        for place in range(index.low, index.high + 1):
            hit = terms.eq(index, terms.const(place))
            state.cells[base + place] = terms.ite(hit, value, state.cells[base + place])
        state.earlier = History(list(state.cells), earlier, picked=(base, index, value))

    def branches(self, state: _State, branches: Sequence[tuple[Term, ir.Body]]) -> _State | None:
        """Runs the branches and joins them. Their conditions exclude each other, and one of them holds."""
        terms, history, earlier, arrivals = self.terms, state.history(), len(self.leaving), []
        for condition, body in branches:
            if condition is terms.false:
                continue
            cells = list(state.cells) if body else state.cells
            if end := self.body(body, _State(terms.all((state.path, condition)), cells, history)):
                arrivals.append((condition, end))
        return self.join(arrivals, history, state.path if len(self.leaving) == earlier else None)

    def join(self, arrivals: Sequence[tuple[Term, _State]], entry: History, path: Term | None) -> _State | None:
        """Merges the arrivals into one state. `path` is given if every run that came in arrives here."""
        if not arrivals:
            return None
        ite, cells = self.terms.ite, arrivals[-1][1].cells
        for condition, state in reversed(arrivals[:-1]):
            cells = [
                new if new is old else ite(condition, new, old) for new, old in zip(state.cells, cells, strict=True)
            ]
        histories = [(condition, state.history()) for condition, state in arrivals]
        history = History(list(cells), entry, arrivals=histories) if histories[1:] else histories[0][1]
        return _State(path or self.terms.any(state.path for _, state in arrivals), cells, history)

    def choose(self, choice: ir.Choose, state: _State) -> _State | None:
        terms, formulas = self.terms, self.formulas(state)
        bodies = [option.body for option in choice.options]
        if choice.otherwise is not None:
            bodies.append(choice.otherwise)
        pick = terms.unknown(0, max(len(bodies) - 1, 0))
        offered = tuple((option, tuple(map(self.argument, option.params))) for option in choice.options)
        planned = list(self.planned(choice, formulas)) if self.steering else []
        for due, place, arguments in reversed(planned):
            pick = terms.ite(due, terms.const(place), pick)
            for param, argument in zip(choice.options[place].params, arguments or (), strict=False):
                self.variables[param.var] = terms.ite(due, argument, self.variables[param.var])
        if planned:
            offered = tuple((one, tuple(self.variables[param.var] for param in one.params)) for one in choice.options)
        picked = [terms.eq(pick, terms.const(place)) for place in range(len(bodies))]
        allowed = [
            terms.false if one is terms.false else self.allowed(option, state, formulas)
            for one, option in zip(picked, choice.options, strict=False)
        ]
        if choice.otherwise is not None:
            allowed.append(stuck := terms.no(self.any_move(choice, formulas)) if picked[-1].high else terms.false)
            if stuck.operands and sum(map(moves_tried, choice.options)) > _MANY_MOVES:
                self.long_searches.append(terms.no(stuck) if stuck.op == "not" else stuck)
        elif not self.steering:
            guards = (guard.condition for option in choice.options for guard in option.all_guards)
            self.oblige(state, self.any_move(choice, formulas), *guards, is_search=True)
        if self.steering:
            self.follow(choice, state, formulas, planned, allowed)
            for one, (option, made) in zip(picked, offered, strict=False):
                self.made[self.steering.points.of(option, self.counters)] = (
                    terms.all((state.path, one)),
                    option,
                    made,
                )
        taken = terms.any(terms.all(pair) for pair in zip(picked, allowed, strict=True))
        self.legal = terms.all((self.legal, terms.implies(state.path, taken)))
        position = position_at(terms, state.history(), dict(self.variables))
        self.decisions.append(
            Decision(state.path, pick, offered, self.legal, position, dict(self.counters), choice.actor)
        )
        possible = [terms.false if legal is terms.false else one for one, legal in zip(picked, allowed, strict=True)]
        return self.branches(state, list(zip(possible, bodies, strict=True)))

    def planned(self, choice: ir.Choose, formulas: Formulas) -> Iterator[tuple[Term, int, Sequence[Term] | None]]:
        """The plan's moves for this choice, of which at most one is due: when, which option, and its arguments."""
        terms, steering, free = self.terms, self.steering, self.terms.true
        assert steering
        for place, option in enumerate(choice.options):
            point = steering.points.of(option, self.counters)
            for move in (move for move in steering.moves if move.point == point):
                due = terms.all((free, *(self.was_made(PlannedMove(*one)) for one in move.after)))
                free = terms.all((free, terms.no(due)))
                yield due, place, self.arguments(option, move, formulas)

    def arguments(
        self, option: ir.Option, move: PlannedMove, formulas: Formulas | None = None
    ) -> Sequence[Term] | None:
        """A planned move's arguments. None leaves them to the adversary, as it does those that don't fit the option."""
        assert self.steering
        if (
            move.arguments is None
            or len(move.arguments) != len(option.params)
            or any(one.picking for one in option.params)
        ):
            return None
        terms, found = self.terms, []
        for param, text in zip(option.params, move.arguments, strict=True):
            aim = self.steering.aims.get(text.removeprefix(AIM)) if text.startswith(AIM) else None
            if aim and param.var.low <= aim.low and aim.high <= param.var.high:
                found.append(aim)
            elif text == FIRST and formulas and param.slot.subset and not any(one.variables for one in param.eligible):
                first = terms.false
                for place, eligible in reversed(list(enumerate(param.eligible))):
                    first = terms.ite(formulas.value(eligible), terms.const(1 << place), first)
                found.append(first)
            elif (value := argument_value(param.slot, text)) is not None:
                found.append(terms.const(value))
            else:
                return None
        return found

    def was_made(self, move: PlannedMove) -> Term:
        if move.point not in self.made:
            return self.terms.false
        made, option, arguments = self.made[move.point]
        return self.terms.all((made, *map(self.terms.eq, arguments, self.arguments(option, move) or ())))

    def follow(
        self,
        choice: ir.Choose,
        state: _State,
        formulas: Formulas,
        planned: Sequence[tuple[Term, int, Sequence[Term] | None]],
        allowed: Sequence[Term],
    ) -> None:
        """Notes when a planned move is due and can't be shown to be legal, or isn't this seat's to make."""
        terms, seat = self.terms, self.steering and self.steering.seat
        ours = terms.eq(formulas.value(choice.actor), terms.const(seat)) if seat and planned else terms.true
        for due, place, arguments in planned:
            shown = some_move(choice.options[place], formulas) if arguments is None else allowed[place]
            self.blocked.append(terms.all((self.legal, state.path, due, terms.no(terms.all((ours, shown))))))

    def any_move(self, choice: ir.Choose, formulas: Formulas) -> Term:
        return self.terms.any(some_move(option, formulas) for option in choice.options)

    def argument(self, param: ir.Param) -> Term:
        if param.picking:
            self.variables.update((pick, self.terms.unknown(pick.low, pick.high)) for pick in param.picking.picks)
            self.variables[param.var] = Formulas(self.terms, (), self.variables).value(digit_of(param))
            return self.variables[param.var]
        self.variables[param.var] = self.terms.unknown(param.var.low, param.var.high)
        return self.variables[param.var]

    def allowed(self, option: ir.Option, state: _State, formulas: Formulas) -> Term:
        """When the option is legal with its arguments. The engine tries them all, so a fault for any is a fault."""
        terms = self.terms
        so_far = terms.true

        def attempt(expr: Expr) -> Term:
            self.oblige(state, terms.implies(so_far, formulas.safe(expr)), expr)
            return formulas.value(expr)

        def meet(guard: ir.Guard) -> Term:
            is_met = attempt(guard.condition)
            if told := [one for one in text_values(guard.reason) if one.faults]:
                refused = self.legal, state.path, so_far, formulas.safe(guard.condition), terms.no(is_met)
                self.bad_reasons.append(terms.all((*refused, terms.no(terms.all(map(formulas.safe, told))))))
            return terms.all((so_far, is_met))

        for guard in option.guards:
            so_far = meet(guard)
        for param in option.params:
            argument = self.variables[param.var]
            inside = [
                terms.implies(terms.bit(argument, place), attempt(one)) for place, one in enumerate(param.eligible)
            ]
            so_far = terms.all(
                (so_far, *inside) if param.slot.subset else (so_far, member(terms, param.slot.domain, argument))
            )
            for pick, fits in zip(param.picking.picks, param.picking.fits, strict=True) if param.picking else ():
                earlier, is_made = so_far, terms.lt(terms.false, self.variables[pick])
                so_far = terms.all((earlier, is_made))
                so_far = terms.all((earlier, terms.implies(is_made, attempt(fits))))
            for guard in param.guards:
                so_far = meet(guard)
        return so_far


def is_about_a_pile(read: Sequence[Expr]) -> bool:
    """Whether the expressions can fault for want of a card."""
    return any(isinstance(one, Checked) and one.site.kind == "pile" for one in nodes(*read))


def execute(
    terms: Terms,
    body: ir.Body,
    start: Sequence[Term] | History,
    steering: Steering | None = None,
    *,
    variables: Mapping[Var, Term] | None = None,
    in_range: Container[ir.Statement] = (),
    most_work: float = inf,
    most_terms: float = inf,
) -> Run:
    """Runs `body` on terms. With `steering`, the run is taken never to be left without a move, so its `fault` means
    nothing. The handlings `in_range` have been proved to fault only for want of a card, in any position that a game can
    reach. Raises `TooLong` rather than pass `most_work`, which is an estimate, or make over `most_terms`."""
    history = start if isinstance(start, History) else History(start)
    executor = _Executor(terms, terms.true, steering, in_range, variables=dict(variables or {}), work_left=most_work)
    executor.most_terms = terms.count + most_terms
    end = executor.body(body, _State(terms.true, list(history.cells), history))
    fault = terms.any(hazard.fault for hazard in executor.hazards)
    sure_fault = terms.any(hazard.fault for hazard in executor.hazards if not hazard.is_search)
    completed = terms.all((executor.legal, terms.no(sure_fault))) if end else terms.false
    after, blocked = end.history() if end else history, terms.any(executor.blocked)
    return Run(
        history.cells,
        after.cells,
        completed,
        fault,
        executor.decisions,
        after,
        executor.hazards,
        blocked,
        executor.bad_reasons,
        executor.long_searches,
    )

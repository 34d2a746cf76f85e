"""Runs set-up or one whole turn on terms, merging branches, with each choice a fresh unknown.

What makes it sound:

- Every real run corresponds to some values of the unknowns under which `completed` holds and the cells are its result.
- If a real run faults, `fault` holds for the unknowns chosen up to there, whatever the later ones are. Each fault
  assumes only the choices before it: a later one that can't be met would hide it.
- `otherwise` may run unless a legal move has been *shown* to exist, so an incomplete search for one only adds runs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import assert_never

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.candidates import Each, Gate, Offer, Plan, Subsets, plan_option
from fuzznet_rules.ir.expressions import Expr, Var, cells_read
from fuzznet_rules.verify.proof.formulas import Formulas, member
from solver.terms import Model, Term, Terms

EXACT_SUBSETS = 1024
"""With more combinations than this, only some subsets are tried in the search for a legal move."""


@dataclass(frozen=True)
class Decision:
    """A choice that a run may pass through. `pick` is the place of the option, or one past the last for `otherwise`."""

    reached: Term
    pick: Term
    options: tuple[tuple[ir.Option, tuple[Term, ...]], ...]
    """Each with its arguments."""
    legal: Term
    """This choice and those before it were legal."""
    position: Formulas


@dataclass(frozen=True)
class Run:
    before: Sequence[Term]
    after: Sequence[Term]
    completed: Term
    """Each choice was legal, and nothing faulted on the way."""
    fault: Term
    decisions: Sequence[Decision]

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
        """When one of `shown` faults at a choice or at the end, or a legal move's rating does."""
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
        return terms.any(faults)


@dataclass
class _State:
    path: Term
    cells: list[Term]


@dataclass
class _Executor:
    terms: Terms
    legal: Term
    """The choices so far were legal."""
    faults: list[Term] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    variables: dict[Var, Term] = field(default_factory=dict)
    leaving: list[tuple[int, _State]] = field(default_factory=list)

    def formulas(self, state: _State) -> Formulas:
        return Formulas(self.terms, state.cells, self.variables)

    def oblige(self, state: _State, fine: Term) -> None:
        if fine is not self.terms.true:
            self.faults.append(self.terms.all((self.legal, state.path, self.terms.no(fine))))

    def value(self, state: _State, expr: Expr) -> Term:
        formulas = self.formulas(state)
        self.oblige(state, formulas.safe(expr))
        return formulas.value(expr)

    def body(self, body: ir.Body, state: _State | None) -> _State | None:
        """Changes the state in place. None means that no run gets to the end of the body."""
        for statement in body:
            if state is None or state.path is self.terms.false:
                return None
            state = self.statement(statement, state)
        return state

    def statement(self, statement: ir.Statement, state: _State) -> _State | None:
        terms = self.terms
        match statement:
            case ir.Store(array=array):
                index, value = self.value(state, statement.index), self.value(state, statement.value)
                for place in range(index.low, index.high + 1):
                    hit = terms.eq(index, terms.const(place))
                    state.cells[array.base + place] = terms.ite(hit, value, state.cells[array.base + place])
            case ir.Bind():
                self.variables[statement.var] = self.value(state, statement.value)
            case ir.When():
                condition = self.value(state, statement.condition)
                return self.branches(state, [(condition, statement.then), (terms.no(condition), statement.otherwise)])
            case ir.Loop():
                going: _State | None = state
                for count in range(statement.var.high + 1):
                    self.variables[statement.var] = terms.const(count)
                    going = self.body(statement.body, going)
                return going
            case ir.Scope():
                entry, earlier = state.path, len(self.leaving)
                end = self.body(statement.body, state)
                left = [one for label, one in self.leaving[earlier:] if label == statement.label]
                self.leaving[earlier:] = [pair for pair in self.leaving[earlier:] if pair[0] != statement.label]
                arrivals = [(one.path, one) for one in (*left, end) if one]
                return self.join(arrivals, entry if len(self.leaving) == earlier else None)
            case ir.Leave():
                self.leaving.append((statement.label, state))
                return None
            case ir.Choose():
                return self.choose(statement, state)
            case _:
                assert_never(statement)
        return state

    def branches(self, state: _State, branches: Sequence[tuple[Term, ir.Body]]) -> _State | None:
        """The conditions exclude each other, and one of them holds."""
        terms, earlier, arrivals = self.terms, len(self.leaving), []
        for condition, body in branches:
            if condition is terms.false:
                continue
            cells = list(state.cells) if body else state.cells
            if end := self.body(body, _State(terms.all((state.path, condition)), cells)):
                arrivals.append((condition, end))
        return self.join(arrivals, state.path if len(self.leaving) == earlier else None)

    def join(self, arrivals: Sequence[tuple[Term, _State]], path: Term | None) -> _State | None:
        """`path` is given if every run that came in arrives here."""
        if not arrivals:
            return None
        ite, cells = self.terms.ite, arrivals[-1][1].cells
        for condition, state in reversed(arrivals[:-1]):
            cells = [
                new if new is old else ite(condition, new, old) for new, old in zip(state.cells, cells, strict=True)
            ]
        return _State(path or self.terms.any(state.path for _, state in arrivals), cells)

    def choose(self, choice: ir.Choose, state: _State) -> _State | None:
        terms, formulas = self.terms, self.formulas(state)
        offered = tuple((option, tuple(map(self.argument, option.params))) for option in choice.options)
        allowed = [self.allowed(option, state, formulas) for option in choice.options]
        exists = terms.any(self.some_move(option, formulas) for option in choice.options)
        bodies = [option.body for option in choice.options]
        if choice.otherwise is None:
            self.oblige(state, exists)
        else:
            allowed.append(terms.no(exists))
            bodies.append(choice.otherwise)
        pick = terms.unknown(0, max(len(bodies) - 1, 0))
        picked = [terms.eq(pick, terms.const(place)) for place in range(len(bodies))]
        taken = terms.any(terms.all(pair) for pair in zip(picked, allowed, strict=True))
        self.legal = terms.all((self.legal, terms.implies(state.path, taken)))
        position = Formulas(terms, list(state.cells), dict(self.variables))
        self.decisions.append(Decision(state.path, pick, offered, self.legal, position))
        possible = [terms.false if legal is terms.false else one for one, legal in zip(picked, allowed, strict=True)]
        return self.branches(state, list(zip(possible, bodies, strict=True)))

    def argument(self, param: ir.Param) -> Term:
        self.variables[param.var] = self.terms.unknown(param.var.low, param.var.high)
        return self.variables[param.var]

    def allowed(self, option: ir.Option, state: _State, formulas: Formulas) -> Term:
        """When the option is legal with its arguments. The engine tries them all, so a fault for any is a fault."""
        terms = self.terms
        so_far = terms.true

        def attempt(expr: Expr) -> Term:
            self.oblige(state, terms.implies(so_far, formulas.safe(expr)))
            return formulas.value(expr)

        for guard in option.guards:
            so_far = terms.all((so_far, attempt(guard.condition)))
        for param in option.params:
            argument = self.variables[param.var]
            inside = [
                terms.implies(terms.bit(argument, place), attempt(one)) for place, one in enumerate(param.eligible)
            ]
            so_far = terms.all(
                (so_far, *inside) if param.slot.subset else (so_far, member(terms, param.slot.domain, argument))
            )
            for guard in param.guards:
                so_far = terms.all((so_far, attempt(guard.condition)))
        return so_far

    def some_move(self, option: ir.Option, formulas: Formulas) -> Term:
        """Implies that the option has a legal move, unless listing its moves faults."""
        terms = self.terms

        def search(plan: Plan, formulas: Formulas) -> Term:
            return terms.any(found for step in plan for found in tries(step, formulas))

        def tries(step: Offer | Gate | Each | Subsets, formulas: Formulas) -> Iterator[Term]:
            match step:
                case Offer():
                    yield terms.true
                case Gate():
                    if (condition := formulas.value(step.condition)) is not terms.false:
                        yield terms.all((condition, search(step.plan, formulas)))
                case Each():
                    for value in step.domain.values:
                        yield search(step.plan, formulas.given(step.var, terms.const(value)))
                case Subsets():
                    for condition, mask in self.masks(option, step.var, formulas.value(step.eligible)):
                        yield terms.all((condition, search(step.plan, formulas.given(step.var, mask))))
                case _:
                    assert_never(step)

        return search(plan_option(option), formulas)

    def masks(self, option: ir.Option, var: Var, eligible: Term) -> Iterator[tuple[Term, Term]]:
        """Subsets to try, each with the condition that it is eligible: all of them, or else one of each size."""
        terms, places = self.terms, range(var.high.bit_length())
        flags = [terms.bit(eligible, place) for place in places]
        if option.kind.count <= EXACT_SUBSETS:
            for mask in range(var.high + 1):
                yield terms.all(flags[place] for place in places if mask >> place & 1), terms.const(mask)
            return
        alone = sum(param.slot.subset for param in option.params) == 1
        yield terms.true, eligible
        for size in places if alone else places[:2]:
            taken = [terms.all((flags[at], terms.lt(terms.sum(flags[:at]), terms.const(size)))) for at in places]
            yield terms.true, terms.sum(terms.mul(one, terms.const(1 << at)) for at, one in enumerate(taken))


def execute(terms: Terms, body: ir.Body, cells: Sequence[Term]) -> Run:
    executor = _Executor(terms, terms.true)
    end = executor.body(body, _State(terms.true, list(cells)))
    fault = terms.any(executor.faults)
    completed = terms.all((executor.legal, terms.no(fault))) if end else terms.false
    return Run(cells, end.cells if end else cells, completed, fault, executor.decisions)

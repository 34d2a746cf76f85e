"""A program as numbered instructions, in the order written, for the proof in `in_step`.

Unlike `ir.flow`, it keeps calls as calls, and the test for an `otherwise` apart from the pause.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias, assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Array, Expr, Load, Var, in_order, nodes
from fuzznet_rules.ir.program import Program
from fuzznet_rules.verify.secrecy.dependence import Name, conditions


@dataclass
class Plain:
    """Statements that hold no choice, call or exit, and change no pivot."""

    body: ir.Body


@dataclass
class Assign:
    name: Name
    value: Expr


@dataclass
class Jump:
    """One that `escapes` leaves every routine that is under way."""

    target: int = -1
    escapes: bool = False


@dataclass
class Branch:
    """Goes on if the condition holds, or if the choice has a legal move."""

    test: Expr | ir.Choose
    otherwise: int = -1


@dataclass
class Pause:
    choice: ir.Choose
    targets: list[int] = field(default_factory=list)


@dataclass
class Return:
    routine: ir.Routine


class Rest:
    pass


Instruction: TypeAlias = Plain | Assign | Jump | Branch | Pause | ir.Call | Return | Rest


def possible(name: Name) -> range:
    bounds = name.domain if isinstance(name, Array) else name
    return range(bounds.low, bounds.high + 1)


def names_in(root: Expr) -> list[Name]:
    cells = (one.array for one in (nodes(root) if root.reads else ()) if isinstance(one, Load) and one.array.size == 1)
    return [*in_order(root.variables), *cells]


def _pivots(program: Program) -> dict[Name, None]:
    """The names, of no more values than a seat or none has, that say who has a move or who sees it."""
    sources, waiting = defaultdict[Name, list[Expr]](list), list[Expr]()
    for one in ir.walk(program.setup + program.turn):
        if isinstance(one, ir.Bind):
            sources[one.var].append(one.value)
        elif isinstance(one, ir.Call):
            for parameter, argument in zip(one.routine.parameters, one.arguments, strict=True):
                sources[parameter].append(argument)
        elif isinstance(one, ir.Choose):
            waiting += (one.actor, *(veil for option in one.options for veil in option.veils))
    found: dict[Name, None] = {program.to_move: None}
    while waiting:
        for name in names_in(waiting.pop()):
            if name not in found and len(possible(name)) <= program.players + 1:
                found[name] = None
                waiting += (one for one in sources[name] if not one.loops and len(names_in(one)) <= 2)
    return found


class Listing:
    """Set-up starts at 0, a turn at `turn`, and the routines from `first_routine` on.

    The proof takes each value of a *pivot* as a case of its own. Which names are `pivots`, and where each is `wanted`,
    bear only on how much it can prove and how fast.
    """

    def __init__(self, program: Program) -> None:
        self.pivots = _pivots(program)
        self.code: list[Instruction] = []
        self._plain: dict[ir.Statement, bool] = {}
        self._exits: dict[int, list[Jump]] = {}
        self._ends: dict[int, int] = {}
        self._add(program.setup)
        self.code.append(Rest())
        self.turn = len(self.code)
        self._add(program.turn)
        self.code.append(Rest())
        self.first_routine, self._outer_ends = len(self.code), dict(self._ends)
        self.entries: dict[ir.Routine, int] = {}
        self.locals: dict[ir.Routine, list[Var]] = {}
        """All that a call of each can change."""
        for routine in ir.routines(program.setup + program.turn):
            self.entries[routine] = len(self.code)
            self._add(routine.body)
            self.code.append(Return(routine))
            written = (name for one in ir.walk(routine.body) for name in ir.own_writes(one) if isinstance(name, Var))
            passed = (name for one in (routine, *ir.routines(routine.body)) for name in one.parameters)
            self.locals[routine] = [*written, *passed]
        self.wanted = self._wanted()

    def _is_plain(self, statement: ir.Statement) -> bool:
        if statement not in self._plain:
            self._plain[statement] = (
                not isinstance(statement, ir.Choose | ir.Call | ir.Leave | ir.Unending)
                and not any(name in self.pivots for name in ir.own_writes(statement))
                and all(self._is_plain(one) for body in ir.bodies(statement) for one in body)
            )
        return self._plain[statement]

    def _add(self, body: ir.Body) -> None:
        plain: list[ir.Statement] = []
        for statement in body:
            if self._is_plain(statement):
                plain.append(statement)
            else:
                self.code += [Plain(tuple(plain))] if plain else []
                plain.clear()
                self._add_one(statement)
        self.code += [Plain(tuple(plain))] if plain else []

    def _add_one(self, statement: ir.Statement) -> None:
        code = self.code
        match statement:
            case ir.Store():
                code.append(Assign(statement.array, statement.value))
            case ir.Bind():
                code.append(Assign(statement.var, statement.value))
            case ir.When():
                code.append(branch := Branch(statement.condition))
                self._add(statement.then)
                code.append(skip := Jump())
                branch.otherwise = len(code)
                self._add(statement.otherwise)
                skip.target = len(code)
            case ir.Unending():
                start = len(code)
                self._add(statement.body)
                code.append(Jump(start))
            case ir.Loop(var):
                code.append(Assign(var, build.FALSE))
                start = len(code)
                self._add(statement.body)
                again = Branch(build.less(var, build.const(var.high)), len(code) + 3)
                code += (again, Assign(var, build.shift(var, 1)), Jump(start))
            case ir.Scope():
                self._exits[statement.label] = []
                self._add(statement.body)
                self._ends[statement.label] = len(code)
                for jump in self._exits.pop(statement.label):
                    jump.target = len(code)
            case ir.Leave() if statement.label in self._exits:
                code.append(jump := Jump())
                self._exits[statement.label].append(jump)
            case ir.Leave():
                code.append(Jump(self._outer_ends[statement.label], escapes=True))
            case ir.Call():
                code.append(statement)
            case ir.Choose():
                self._add_choice(statement)
            case _:
                assert_never(statement)

    def _add_choice(self, choice: ir.Choose) -> None:
        code, branch, pause, ends = self.code, Branch(choice), Pause(choice), list[Jump]()
        code += [pause] if choice.otherwise is None else [branch, pause]
        for option in choice.options:
            pause.targets.append(len(code))
            self._add(option.body)
            code.append(end := Jump())
            ends.append(end)
        branch.otherwise = len(code)
        self._add(choice.otherwise or ())
        for end in ends:
            end.target = len(code)

    def _uses(self, at: int) -> tuple[Iterable[Expr], tuple[Name, ...], list[int]]:
        """What an instruction reads, what it sets, and what can follow it within its routine."""
        match one := self.code[at]:
            case Plain():
                return (expr for inner in ir.walk(one.body) for expr in ir.own_expressions(inner)), (), [at + 1]
            case Assign():
                return [one.value], (one.name,), [at + 1]
            case Jump():
                return [], (), [one.target]
            case Branch():
                return [] if isinstance(one.test, ir.Choose) else [one.test], (), [at + 1, one.otherwise]
            case Pause(choice):
                read = (expr for option in choice.options for expr in (*conditions(option), *option.veils))
                return [choice.actor, *read], tuple(ir.own_writes(choice)), one.targets
            case ir.Call():
                return one.arguments, (), [at + 1]
            case _:
                return [], (), []

    def _wanted(self) -> list[frozenset[Name]]:
        """For each instruction, the pivots that may yet be read."""
        cells = frozenset(one for one in self.pivots if isinstance(one, Array))
        wanted, uses = list[frozenset[Name]](), [self._uses(at) for at in range(len(self.code))]
        for one, (read, written, _) in zip(self.code, uses, strict=True):
            own = {var for expr in read for var in expr.variables if var in self.pivots}
            wanted.append(cells | own.difference(written if isinstance(one, Pause) else ()))
        before = None
        while before != wanted:
            before = list(wanted)
            for at, (_, written, onward) in reversed(list(enumerate(uses))):
                wanted[at] = wanted[at].union(*(wanted[target].difference(written) for target in onward))
        return wanted

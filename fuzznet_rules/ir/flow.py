"""Cuts a program into blocks at its pauses and calls, and finds the locals that a position has to keep."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeAlias, assert_never
from weakref import WeakKeyDictionary, ref

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.call_stack import CallStack
from fuzznet_rules.ir.expressions import Expr, Var, in_order
from fuzznet_rules.ir.program import Program

DEEPEST_LOOPS = 8
"""Loops and scopes within one block. Python allows 20 in a function."""


@dataclass(frozen=True)
class Jump:
    target: int


@dataclass(frozen=True)
class Branch:
    condition: Expr
    then: int
    otherwise: int


@dataclass(frozen=True, eq=False)
class Pause:
    """A choice, numbered from 1. Each option's block starts with the option's arguments bound."""

    number: int
    choice: ir.Choose
    targets: tuple[int, ...]
    otherwise: int | None


@dataclass(frozen=True)
class Rest:
    pass


Exit: TypeAlias = Jump | Branch | Pause | Rest


@dataclass
class Block:
    """Statements that hold no choice and no call, and run on to their end; and an exit."""

    statements: list[ir.Statement] = field(default_factory=list)
    exit: Exit = field(default_factory=Rest)

    @property
    def onward(self) -> tuple[int, ...]:
        """The blocks that can come next."""
        match leaving := self.exit:
            case Jump():
                return (leaving.target,)
            case Branch():
                return (leaving.then, leaving.otherwise)
            case Pause():
                return leaving.targets if leaving.otherwise is None else (*leaving.targets, leaving.otherwise)
            case Rest():
                return ()
            case _:
                assert_never(leaving)


class _Shape(NamedTuple):
    """Whether a statement holds a choice or a call, the labels that it can leave, and how deep its loops go."""

    is_cut: bool
    left: frozenset[int]
    depth: int


class Flow:
    """A program cut into blocks. Block `SETUP` starts the game and block `TURN` starts a turn.

    A local that matters at some pause lives in one of the position's `cells`, which it shares with others that never
    matter at the same time. `live[n]` are the locals that matter at pause `n`, and none does at rest. Those that are
    `carried` pass between blocks, but never over a pause. Any other is used within one block.
    """

    SETUP = 0
    TURN = 1

    def __init__(self, program: Program) -> None:
        self.program = program
        self.blocks = [Block(), Block()]
        self.pauses: list[Pause] = []
        self._after_scope: dict[int, int] = {}
        self._shapes: dict[ir.Statement, _Shape] = {}
        self._calls: list[tuple[ir.Call, int, int]] = []
        """Each with the block that it ends, and the block that follows it."""
        self._own_labels: set[int] | None = None
        """Those of the routine that is being cut."""
        self._escapes: list[Block] = []
        self._cut(program.setup, self.SETUP)
        self._cut(program.turn, self.TURN)
        self.stack = self._link_calls(len(program.initial)) if self._calls else None
        for block in self.blocks:
            if isinstance(block.exit, Jump):
                block.exit = Jump(self._skip_empty(block.exit.target))

        live_in = self._liveness()
        self.live = [(), *(in_order(self._live_at(pause, live_in)) for pause in self.pauses)]
        self.first_local = len(program.initial) + (self.stack.size if self.stack else 0)
        self.cells = self._shared_cells({var for live in self.live for var in live}, live_in)
        self.carried = in_order(set[Var]().union(*live_in) - self.cells.keys())
        self.size = max(self.cells.values(), default=self.first_local - 1) + 1

    def _new(self) -> int:
        self.blocks.append(Block())
        return len(self.blocks) - 1

    def _join(self, body: ir.Body, after: int) -> int:
        start = self._new()
        self.blocks[self._cut(body, start)].exit = Jump(after)
        return start

    def _shape(self, statement: ir.Statement) -> _Shape:
        if statement not in self._shapes:
            inner = [self._shape(one) for body in ir.bodies(statement) for one in body if type(one) not in _SIMPLE]
            left = frozenset[int]().union(*(one.left for one in inner))
            left = left - {statement.label} if isinstance(statement, ir.Scope) else left
            depth = max((one.depth for one in inner), default=0) + isinstance(statement, ir.Loop | ir.Scope)
            self._shapes[statement] = _Shape(
                isinstance(statement, ir.Choose | ir.Call) or any(one.is_cut for one in inner) or depth > DEEPEST_LOOPS,
                frozenset([statement.label]) if isinstance(statement, ir.Leave) else left,
                depth,
            )
        return self._shapes[statement]

    def labels_left(self, statement: ir.Statement) -> frozenset[int]:
        """Those of the scopes outside the statement that it can leave."""
        return frozenset() if type(statement) in _SIMPLE else self._shape(statement).left

    def _cut(self, body: ir.Body, at: int) -> int:
        """Adds `body` to block `at`, and returns the block in which it ends."""
        for statement in body:
            block, before = self.blocks[at], at
            if type(statement) in _SIMPLE or not ((shape := self._shape(statement)).is_cut or shape.left):
                block.statements.append(statement)
                continue
            at = self._new()
            match statement:
                case ir.When():
                    then, otherwise = self._join(statement.then, at), self._join(statement.otherwise, at)
                    block.exit = Branch(statement.condition, then, otherwise)
                case ir.Unending():
                    block.exit = Jump(start := self._new())
                    self.blocks[start].exit = Jump(self._join(statement.body, start))
                case ir.Loop(var):
                    again, step = self._new(), self._new()
                    start = self._join(statement.body, again)
                    block.statements.append(ir.Bind(var, build.FALSE))
                    block.exit = Jump(start)
                    self.blocks[again].exit = Branch(build.less(var, build.const(var.high)), step, at)
                    self.blocks[step] = Block([ir.Bind(var, build.shift(var, 1))], Jump(start))
                case ir.Scope():
                    self._after_scope[statement.label] = at
                    if self._own_labels is not None:
                        self._own_labels.add(statement.label)
                    block.exit = Jump(self._join(statement.body, at))
                case ir.Leave():
                    block.exit = Jump(self._after_scope[statement.label])
                    if self._own_labels is not None and statement.label not in self._own_labels:
                        self._escapes.append(block)
                case ir.Choose():
                    targets = tuple(self._join(option.body, at) for option in statement.options)
                    fallback = None if statement.otherwise is None else self._join(statement.otherwise, at)
                    block.exit = Pause(len(self.pauses) + 1, statement, targets, fallback)
                    self.pauses.append(block.exit)
                case ir.Call():
                    block.exit = Jump(at)  # Until it is known what has to be saved.
                    self._calls.append((statement, before, at))
                case ir.Store() | ir.Bind():
                    raise AssertionError("added to the block above")
                case _:
                    assert_never(statement)
        return at

    def _link_calls(self, first_cell: int) -> CallStack:
        """A caller saves the locals that it will need again, so at a pause only those of one routine matter."""
        spans: dict[ir.Routine, tuple[int, int]] = {}
        for call, _, _ in self._calls:  # Cutting a routine adds its own calls.
            if call.routine not in spans:
                self._own_labels, start = set(), self._new()
                spans[call.routine] = start, self._cut(call.routine.body, start)
        passed = []
        for call, before, _ in self._calls:
            passed.append([build.variable("argument", one.low, one.high) for one in call.arguments])
            self.blocks[before].statements += map(ir.Bind, passed[-1], call.arguments)
        live_in = self._liveness()
        saved = [in_order(live_in[after]) for _, _, after in self._calls]
        stack = CallStack(
            first_cell, [(call.routine, own) for (call, _, _), own in zip(self._calls, saved, strict=True)]
        )
        returns: dict[ir.Routine, list[tuple[int, int]]] = {routine: [] for routine in spans}
        for number, (call, before, after) in enumerate(self._calls):
            block, back = self.blocks[before], self._new()
            block.statements += (*stack.pushed(number), *map(ir.Bind, call.routine.parameters, passed[number]))
            block.exit = Jump(spans[call.routine][0])
            self.blocks[back] = Block([*stack.popped(number)], Jump(after))
            returns[call.routine].append((number, back))
        for routine, (_, end) in spans.items():
            self.blocks[end].exit = Jump(self._dispatch(stack.caller, returns[routine]))
        for block in self._escapes:
            block.statements += stack.emptied
        return stack

    def _dispatch(self, number: Expr, targets: list[tuple[int, int]]) -> int:
        """A block that goes on to the target with that number. They are in ascending order."""
        if len(targets) == 1:
            return targets[0][1]
        half, at = len(targets) // 2, self._new()
        early, late = self._dispatch(number, targets[:half]), self._dispatch(number, targets[half:])
        self.blocks[at].exit = Branch(build.less(number, build.const(targets[half][0])), early, late)
        return at

    def _skip_empty(self, target: int) -> int:
        while not self.blocks[target].statements and isinstance(onward := self.blocks[target].exit, Jump):
            target = onward.target
        return target

    @staticmethod
    def _live_at(pause: Pause, live_in: list[set[Var]]) -> set[Var]:
        """What a position paused here needs: there is a legal move, so `otherwise` is out of the question."""
        live = {var for expr in ir.own_expressions(pause.choice) for var in expr.variables}
        live.update(*(live_in[target] for target in pause.targets))
        return live - {var for option in pause.choice.options for var in option.variables}

    def _liveness(self) -> list[set[Var]]:
        """For each block, the locals that matter where it starts."""
        bound = [{one.var for one in block.statements if isinstance(one, ir.Bind)} for block in self.blocks]
        live_in = [ir.free_variables(block.statements) for block in self.blocks]
        sources: list[list[int]] = [[] for _ in self.blocks]
        for at, block in enumerate(self.blocks):
            for target in block.onward:
                sources[target].append(at)
        waiting = dict.fromkeys(range(len(self.blocks)))
        while waiting:
            at, live = waiting.popitem()[0], set[Var]()
            leaving = self.blocks[at].exit
            if isinstance(leaving, Pause):
                live = self._live_at(leaving, live_in)
                live |= set() if leaving.otherwise is None else live_in[leaving.otherwise]
            else:
                live.update(*(live_in[target] for target in self.blocks[at].onward))
                live |= leaving.condition.variables if isinstance(leaving, Branch) else set()
            if not live - bound[at] <= live_in[at]:
                live_in[at] |= live - bound[at]
                waiting.update(dict.fromkeys(sources[at]))
        return live_in

    def _shared_cells(self, kept: set[Var], live_in: list[set[Var]]) -> dict[Var, int]:
        """A secret shares a cell only with other secrets of its range, so that a guess can put any value there."""
        secret = self.program.secrets.locals if self.program.secrets else frozenset()
        blocks: dict[Var, list[int]] = {var: [] for var in in_order(kept)}
        for at, block in enumerate(self.blocks):
            present = live_in[at].union(
                var for one in ir.walk(block.statements) for var in ir.own_writes(one) if isinstance(var, Var)
            )
            for var in present & kept:
                blocks[var].append(at)
        for pause in self.pauses:  # An argument is stored whether or not its block reads it.
            for option, target in zip(pause.choice.options, pause.targets, strict=True):
                for var in kept.intersection(option.variables):
                    blocks[var].append(target)
        taken: list[set[int]] = [set() for _ in self.blocks]
        alike: dict[Hashable, list[int]] = {}
        cells, fresh = dict[Var, int](), count(self.first_local)
        for var, own in blocks.items():
            sort = alike.setdefault((var.low, var.high) if var in secret else None, [])
            busy = set[int]().union(*(taken[at] for at in own))
            if (cell := next((one for one in sort if one not in busy), None)) is None:
                sort.append(cell := next(fresh))
            cells[var] = cell
            for at in own:
                taken[at].add(cell)
        return cells


_SIMPLE = (ir.Store, ir.Bind)
_flows: WeakKeyDictionary[Program, ref[Flow]] = WeakKeyDictionary()


def flow_of(program: Program) -> Flow:
    """The program's flow, which is shared for as long as anything uses it."""
    if (flow := _flows[program]() if program in _flows else None) is None:
        _flows[program] = ref(flow := Flow(program))
    return flow

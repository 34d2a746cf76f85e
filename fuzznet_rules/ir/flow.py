"""Cuts a program into blocks at its pauses, and finds the locals that a position has to keep."""

from dataclasses import dataclass, field
from typing import TypeAlias, assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.statements import (
    Bind,
    Body,
    Choose,
    Leave,
    Loop,
    Scope,
    Statement,
    Store,
    When,
    own_expressions,
    walk,
)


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
    choice: Choose
    targets: tuple[int, ...]
    otherwise: int | None


@dataclass(frozen=True)
class Rest:
    pass


Exit: TypeAlias = Jump | Branch | Pause | Rest


@dataclass
class Block:
    """Statements that run without a pause, and an exit. They are only `Store`, `Bind`, and `When` made of those."""

    statements: list[Statement] = field(default_factory=list)
    exit: Exit = field(default_factory=Rest)


class Flow:
    """A program cut into blocks. Block `SETUP` starts the game and block `TURN` starts a turn.

    A local in `cells` lives in that cell of the position; any other is used within one block. `live[n]` holds the cells
    of the locals that still matter at pause `n`, and none matters at rest.
    """

    SETUP = 0
    TURN = 1

    def __init__(self, program: Program) -> None:
        self.program = program
        self.blocks = [Block(), Block()]
        self.pauses: list[Pause] = []
        self._after_scope: dict[int, int] = {}
        self._cut(program.setup, self.SETUP)
        self._cut(program.turn, self.TURN)
        for block in self.blocks:
            if isinstance(block.exit, Jump):
                block.exit = Jump(self._skip_empty(block.exit.target))

        live_in = self._liveness()
        self.first_local = len(program.initial)
        kept = sorted(set().union(*live_in), key=lambda var: var.number)
        self.cells = {var: self.first_local + at for at, var in enumerate(kept)}
        self.size = self.first_local + len(kept)
        self.live: list[tuple[int, ...]] = [()]
        for pause in self.pauses:
            needed = self._live_at(pause, live_in)
            self.live.append(tuple(sorted(self.cells[var] for var in needed if var in self.cells)))

    def _new(self) -> int:
        self.blocks.append(Block())
        return len(self.blocks) - 1

    def _join(self, body: Body, after: int) -> int:
        start = self._new()
        self.blocks[self._cut(body, start)].exit = Jump(after)
        return start

    def _cut(self, body: Body, at: int) -> int:
        """Adds `body` to block `at`, and returns the block in which it ends."""
        for statement in body:
            block = self.blocks[at]
            if all(isinstance(inner, Store | Bind | When) for inner in walk((statement,))):
                block.statements.append(statement)
                continue
            at = self._new()
            match statement:
                case When():
                    then, otherwise = self._join(statement.then, at), self._join(statement.otherwise, at)
                    block.exit = Branch(statement.condition, then, otherwise)
                case Loop(var):
                    again, step = self._new(), self._new()
                    start = self._join(statement.body, again)
                    block.statements.append(Bind(var, build.FALSE))
                    block.exit = Jump(start)
                    self.blocks[again].exit = Branch(build.less(var, build.const(var.high)), step, at)
                    self.blocks[step] = Block([Bind(var, build.shift(var, 1))], Jump(start))
                case Scope():
                    self._after_scope[statement.label] = at
                    block.exit = Jump(self._join(statement.body, at))
                case Leave():
                    block.exit = Jump(self._after_scope[statement.label])
                case Choose():
                    targets = tuple(self._join(option.body, at) for option in statement.options)
                    fallback = None if statement.otherwise is None else self._join(statement.otherwise, at)
                    block.exit = Pause(len(self.pauses) + 1, statement, targets, fallback)
                    self.pauses.append(block.exit)
                case Store() | Bind():
                    raise AssertionError("added to the block above")
                case _:
                    assert_never(statement)
        return at

    def _skip_empty(self, target: int) -> int:
        while not self.blocks[target].statements and isinstance(onward := self.blocks[target].exit, Jump):
            target = onward.target
        return target

    @staticmethod
    def _live_at(pause: Pause, live_in: list[set[Var]]) -> set[Var]:
        """What a position paused here needs: there is a legal move, so `otherwise` is out of the question."""
        live = {var for expr in own_expressions(pause.choice) for var in expr.variables}
        live.update(*(live_in[target] for target in pause.targets))
        return live - {var for option in pause.choice.options for var in option.variables}

    def _liveness(self) -> list[set[Var]]:
        live_in: list[set[Var]] = [set() for _ in self.blocks]
        read_at_pauses: set[Var] = set()
        changed = True
        while changed:
            changed = False
            for at in reversed(range(len(self.blocks))):
                match leaving := self.blocks[at].exit:
                    case Jump():
                        live = set(live_in[leaving.target])
                    case Branch():
                        live = live_in[leaving.then] | live_in[leaving.otherwise] | leaving.condition.variables
                    case Pause():
                        live = self._live_at(leaving, live_in)
                        live |= set() if leaving.otherwise is None else live_in[leaving.otherwise]
                        read_at_pauses |= live
                    case Rest():
                        live = set()
                    case _:
                        assert_never(leaving)
                live = _live_before(tuple(self.blocks[at].statements), live)
                changed |= live != live_in[at]
                live_in[at] = live
        return [*live_in, read_at_pauses]


def _live_before(body: Body, live: set[Var]) -> set[Var]:
    for statement in reversed(body):
        if isinstance(statement, When):
            live = _live_before(statement.then, live) | _live_before(statement.otherwise, live)
        elif isinstance(statement, Bind):
            live = live - {statement.var}
        live = live.union(*(expr.variables for expr in own_expressions(statement)))
    return live

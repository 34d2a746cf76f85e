"""The reference engine: a program as generated Python, working in place on a list of cells."""

from collections.abc import Callable, Iterator, Sequence
from typing import assert_never

from fuzznet_rules.backends.python.source import PythonModule, PythonWriter
from fuzznet_rules.backends.python.statements import BlockWriter
from fuzznet_rules.ir.candidates import Each, Gate, Offer, Plan, Subsets, plan_choice, plan_expressions
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.flow import Block, Branch, Flow, Jump, Pause, Rest, flow_of
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.program import AT_REST, PAUSE, Program
from fuzznet_rules.ir.statements import Choose, Option

Cells = list[int]
_DEEPEST_LOOPS = 18
"""How deeply loops are nested in one generated function. Python allows 20."""


class Machine:
    """Plays a program. `start`, `resume` and `play` run to the next choice and return its legal moves, or to the next
    rest and return none. They raise `RuleFault` when the rules fault, and leave the cells half changed."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.flow = flow = flow_of(program)
        module, homes = PythonModule(), {var: f"s[{cell}]" for var, cell in flow.cells.items()}
        writer = BlockWriter(module, flow, homes | {var: f"c[{at}]" for at, var in enumerate(flow.carried)})
        for number, block in enumerate(flow.blocks):
            module.define(f"b{number}", "s,c", list(_block(writer, block)))
        self._carried = {var: at for at, var in enumerate(flow.carried)}
        functions = module.run()
        self._blocks = [functions[f"b{number}"] for number in range(len(flow.blocks))]
        self._listers: dict[int, Callable[[Sequence[int]], list[int]]] = {}
        self._rest = (0,) * (flow.size - len(program.initial))

    def blank(self) -> Cells:
        """The cells before set-up."""
        return [*self.program.initial, *self._rest]

    def start(self, cells: Cells) -> list[int]:
        return self._run(cells, Flow.SETUP, [0] * len(self._carried))

    def resume(self, cells: Cells) -> list[int]:
        """Starts the next turn of a game that is at rest and not over."""
        return self._run(cells, Flow.TURN, [0] * len(self._carried))

    def play(self, cells: Cells, move: int) -> list[int]:
        """Makes `move`, which must be legal."""
        option, target = self.option(cells, move)
        carried = [0] * len(self._carried)
        for var, value in option.arguments(move):
            if var in self._carried:
                carried[self._carried[var]] = value
            elif var in self.flow.cells:
                cells[self.flow.cells[var]] = value
        return self._run(cells, target, carried)

    def is_over(self, cells: Sequence[int]) -> bool:
        return cells[PAUSE] == AT_REST and bool(cells[self.program.over.base])

    def pause(self, cells: Sequence[int]) -> Pause:
        return self.flow.pauses[cells[PAUSE] - 1]

    def moves(self, cells: Sequence[int]) -> list[int]:
        number = cells[PAUSE]
        if number == AT_REST:
            return []
        if number not in self._listers:
            self._listers[number] = lister(self.flow, number, self.pause(cells).choice)
        return self._listers[number](cells)

    def locals(self, cells: Sequence[int]) -> dict[Var, int]:
        """The values of those that matter where play is paused."""
        return {var: cells[self.flow.cells[var]] for var in self.flow.live[cells[PAUSE]]}

    def actor(self, cells: Sequence[int]) -> int:
        """The seat that must choose, or 0 for chance."""
        actor = self.pause(cells).choice.actor
        return evaluate(actor, cells, self.locals(cells) if actor.variables else None)

    def weight(self, cells: Sequence[int], move: int) -> int:
        return self._value(cells, move, lambda option: option.weight)

    def rating(self, cells: Sequence[int], move: int, strategy: int) -> int:
        return self._value(cells, move, lambda option: option.ratings[strategy])

    def tidy(self, cells: Sequence[int]) -> tuple[int, ...]:
        """The cells with dead locals zeroed, so that equal states give equal tuples."""
        flow = self.flow
        tidied = [*cells[: flow.first_local], *(0,) * (flow.size - flow.first_local)]
        for cell in map(flow.cells.__getitem__, flow.live[cells[PAUSE]]):
            tidied[cell] = cells[cell]
        return tuple(tidied)

    def _value(self, cells: Sequence[int], move: int, pick: Callable[[Option], Expr]) -> int:
        option, _ = self.option(cells, move)
        expr = pick(option)
        return evaluate(expr, cells, self.locals(cells) | dict(option.arguments(move)) if expr.variables else None)

    def option(self, cells: Sequence[int], move: int) -> tuple[Option, int]:
        pause = self.pause(cells)
        for option, target in zip(pause.choice.options, pause.targets, strict=True):
            if 0 <= move - option.kind.base < option.kind.count:
                return option, target
        raise ValueError(f"move {move} is not on offer")

    def _run(self, cells: Cells, block: int, carried: list[int]) -> list[int]:
        """Runs on from `block`. Each returns the next one's number, or the complement of the pause that it reached."""
        blocks = self._blocks
        while True:
            while block >= 0:
                block = blocks[block](cells, carried)
            cells[PAUSE] = ~block
            if (moves := self.moves(cells)) or cells[PAUSE] == AT_REST:
                return moves
            pause = self.pause(cells)
            if pause.otherwise is None:
                raise RuleFault(pause.choice.site, 0)
            block = pause.otherwise


def _block(writer: BlockWriter, block: Block) -> Iterator[str]:
    write = writer.value
    yield from writer.lines(block.statements)
    match leaving := block.exit:
        case Jump():
            yield f"return {leaving.target}"
        case Branch():
            yield f"return {leaving.then} if {write(leaving.condition)} else {leaving.otherwise}"
        case Pause():
            yield f"return {~leaving.number}"
        case Rest():
            yield f"return {~AT_REST}"
        case _:
            assert_never(leaving)


def _submasks(eligible: int) -> Iterator[int]:
    mask = 0
    yield mask
    while mask := (mask - eligible) & eligible:
        yield mask


def lister(flow: Flow, pause: int, choice: Choose) -> Callable[[Sequence[int]], list[int]]:
    module, plan = PythonModule(), plan_choice(choice)
    homes = {var: f"s[{flow.cells[var]}]" for var in flow.live[pause]}
    writer = PythonWriter(module, homes, plan_expressions(plan))

    def lines(plan: Plan, indent: str, known: dict[Expr, str]) -> Iterator[str]:
        if len(indent) % _DEEPEST_LOOPS == 0 and indent and plan:
            yield f"{indent}def deeper():"
            yield from lines(plan, indent + " ", dict(known))
            yield f"{indent}deeper()"
            return
        for step in plan:
            match step:
                case Offer():
                    yield f"{indent}offer({writer.write(step.move, known)})"
                    continue
                case Gate():
                    yield f"{indent}if {writer.write(step.condition, known)}:"
                case Each():
                    part = f"[:{writer.variable(step.only_first)}]" if step.only_first else ""
                    yield f"{indent}for {writer.variable(step.var)} in {module.datum(step.domain.values)}{part}:"
                case Subsets():
                    masks = f"{module.datum(_submasks)}({writer.write(step.eligible, known)})"
                    yield f"{indent}for {writer.variable(step.var)} in {masks}:"
                case _:
                    assert_never(step)
            yield from list(lines(step.plan, indent + " ", dict(known))) or [f"{indent} pass"]

    module.define("moves", "s", ["found=[]", "offer=found.append", *lines(plan, "", {}), "return found"])
    return module.run()["moves"]

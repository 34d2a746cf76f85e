"""Runs kernels as the ordinary Python that they are, on the generated Python of a `Machine`."""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Concatenate, Self, cast

from fuzznet_rules.backends.buffers import BufferLayout
from fuzznet_rules.backends.protocol import FAULT, GOLDEN, WORD, Arena, Backend, Ints, P, R, Register, ints, scramble
from fuzznet_rules.backends.python.machine import Machine, lister
from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.program import AT_REST, PAUSE, Program
from fuzznet_rules.ir.sampling import sampling_of

_AHEAD = Register.AHEAD.value


def _signed(word: int) -> int:
    return word - (word >> 63 << 64)


class PythonBackend(Backend):
    native = False

    def __init__(self, program: Program, machine: Machine | None = None, *, samples: bool = False) -> None:
        self.program, self._machine = program, machine
        self.layout = BufferLayout(program)
        plans = ((pause, sampling_of(pause.choice)) for pause in self.layout.flow.pauses if samples)
        self._samplings = {pause.number: plan for pause, plan in plans if plan}
        self._rough: dict[int, Callable[[Sequence[int]], list[int]]] = {}
        self._stride = self.layout.stride
        self._registers = ints(len(Register))
        self.seed(0)
        self._sites: list[Site] = []
        self._probed: list[tuple[Expr, ...]] = []
        self._python_probes: dict[int, Callable[[Any], tuple[int, ...]]] = {}

    @cached_property
    def machine(self) -> Machine:
        return self._machine or Machine(self.program)

    def prepare(self, *kernels: Callable[..., object], strategies: Iterable[int] | None = None) -> None:
        _ = self.machine

    def run(self, kernel: "Callable[Concatenate[Backend, P], R]", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return kernel(self, *args, **kwargs)

    def fork(self) -> Self:
        twin = copy(self)
        twin._registers = self._registers[:]
        return twin

    def add_probes(self, expressions: Iterable[Expr]) -> range:
        first = len(self._probed)
        self._probed += ((expr,) for expr in expressions)
        return range(first, len(self._probed))

    def add_survey(self, expressions: Iterable[Expr]) -> int:
        self._probed.append(tuple(expressions))
        return len(self._probed) - 1

    def arena(self, slots: int) -> Arena:
        return array(self.layout.typecode, [0]) * (slots * self._stride)

    def move_buffer(self) -> Ints:
        return ints(self.layout.most_moves + self.layout.SLACK)

    def read(self, arena: Arena, slot: int) -> list[int]:
        return list(self._cells(arena, slot))

    def write(self, arena: Arena, slot: int, cells: Iterable[int]) -> None:
        at = slot * self._stride
        memoryview(arena)[at : at + self.layout.flow.size] = array(arena.typecode, cells)

    def take_fault(self) -> RuleFault | None:
        site, value = self._registers[Register.SITE], self._registers[Register.VALUE]
        self.clear_fault()
        return RuleFault(self._sites[site - 1], value) if site else None

    def raise_fault(self) -> None:
        if fault := self.take_fault():
            raise fault

    def _number_site(self, site: Site) -> int:
        self._sites.append(site)
        return len(self._sites)

    def _record(self, fault: RuleFault) -> None:
        known = fault.site in self._sites
        self._registers[Register.SITE] = self._sites.index(fault.site) + 1 if known else self._number_site(fault.site)
        self._registers[Register.VALUE] = fault.value

    def _cells(self, arena: Arena, slot: int) -> list[int]:
        """A copy of the position, which stands in for a list. A view would stop the arena growing."""
        at = slot * self._stride
        return cast(list[int], arena[at : at + self.layout.flow.size])

    def _advance(self, arena: Arena, slot: int, moves: Ints, step: Callable[..., list[int]], *args: int) -> int:
        cells, at = self._cells(arena, slot), slot * self._stride
        count = self._listing(moves, step, cells, *args)
        arena[at : at + len(cells)] = cast(Arena, cells)
        return self._sampled(cells, moves, count)

    def _sampled(self, cells: list[int], moves: Ints, count: int) -> int:
        """Leaves only the move that native code would draw, from the next random word and without using it up."""
        if count <= 0 or (number := cells[PAUSE]) not in self._samplings:
            return count
        if number not in self._rough:
            self._rough[number] = lister(self.layout.flow, number, self._samplings[number].rough)
        left, legal, state = self._rough[number](cells), set(moves[:count]), self._registers[_AHEAD]
        while left[at := (scramble(state := state + GOLDEN & WORD) >> 32) * len(left) >> 32] not in legal:
            left[at] = left[-1]
            left.pop()
        moves[0] = left[at]
        return 1

    def _evaluate(self, number: int, arena: Arena, slot: int) -> tuple[int, ...]:
        if number not in self._python_probes:
            self._python_probes[number] = compile_expressions(*self._probed[number])
        return self._python_probes[number](self._cells(arena, slot))

    def _listing(self, moves: Ints, step: Callable[..., Sequence[int]], *args: object) -> int:
        try:
            found = step(*args)
        except RuleFault as fault:
            self._record(fault)
            return FAULT
        memoryview(moves)[: len(found)] = array("q", found)
        return len(found)

    def _value(self, work_out: Callable[..., int], *args: object) -> int:
        try:
            return work_out(*args)
        except RuleFault as fault:
            self._record(fault)
            return 0

    def start(self, arena: Arena, slot: int, moves: Ints) -> int:
        self.write(arena, slot, self.machine.blank())
        return self._advance(arena, slot, moves, self.machine.start)

    def resume(self, arena: Arena, slot: int, moves: Ints) -> int:
        return self._advance(arena, slot, moves, self.machine.resume)

    def play(self, arena: Arena, slot: int, move: int, moves: Ints) -> int:
        return self._advance(arena, slot, moves, self.machine.play, move)

    def moves(self, arena: Arena, slot: int, moves: Ints) -> int:
        cells = self._cells(arena, slot)
        return self._sampled(cells, moves, self._listing(moves, self.machine.moves, cells))

    def is_over(self, arena: Arena, slot: int) -> bool:
        at = slot * self._stride
        return arena[at + PAUSE] == AT_REST and arena[at + self.program.over.base] != 0

    def actor(self, arena: Arena, slot: int) -> int:
        return self.machine.actor(self._cells(arena, slot))

    def uneven(self, arena: Arena, slot: int) -> bool:
        return self.layout.uneven[arena[slot * self._stride + PAUSE]]

    def weight(self, arena: Arena, slot: int, move: int) -> int:
        return self._value(self.machine.weight, self._cells(arena, slot), move)

    def rating(self, arena: Arena, slot: int, move: int, strategy: int) -> int:
        return self._value(self.machine.rating, self._cells(arena, slot), move, strategy)

    def probe(self, number: int, arena: Arena, slot: int) -> int:
        return self._value(lambda: self._evaluate(number, arena, slot)[0])

    def survey(self, number: int, arena: Arena, slot: int, values: Ints) -> int:
        return self._listing(values, self._evaluate, number, arena, slot)

    def kind(self, move: int) -> int:
        return bisect_right(self.program.move_kinds, move, key=lambda kind: kind.base) - 1

    def cell(self, arena: Arena, slot: int, cell: int) -> int:
        return arena[slot * self._stride + cell]

    def copy(self, target: Arena, target_slot: int, source: Arena, source_slot: int) -> None:
        to, at, stride = target_slot * self._stride, source_slot * self._stride, self._stride
        memoryview(target)[to : to + stride] = source[at : at + stride]

    def tidy(self, arena: Arena, slot: int) -> None:
        self.write(arena, slot, self.machine.tidy(self._cells(arena, slot)))

    def hash(self, arena: Arena, slot: int) -> int:
        at, state = slot * self._stride, 0
        for word in array("Q", arena[at : at + self._stride].tobytes()):
            state = (state ^ word) * GOLDEN & WORD
            state ^= state >> 32
        return scramble(state) >> 1

    def same(self, first: Arena, first_slot: int, second: Arena, second_slot: int) -> bool:
        return self._cells(first, first_slot) == self._cells(second, second_slot)

    def faulted(self) -> bool:
        return self._registers[Register.SITE] != 0

    def clear_fault(self) -> None:
        self._registers[Register.SITE] = 0

    def seed(self, seed: int) -> None:
        self._registers[Register.RANDOM] = _signed(scramble(seed & WORD))
        self._random()

    def _random(self) -> int:
        word, state = self._registers[_AHEAD] & WORD, self._registers[0] + GOLDEN & WORD
        self._registers[0], self._registers[_AHEAD] = _signed(state), _signed(scramble(state))
        return word

    def below(self, limit: int) -> int:
        return self._random() * limit >> 64

    def uniform(self) -> float:
        return (self._random() >> 11) * 2.0**-53

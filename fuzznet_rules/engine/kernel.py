"""Kernels: loops that are written once, and run either as ordinary Python or as native code, with the same results.

    def longest_game(engine: Engine, arena: Cells, moves: Ints, games: int) -> int: ...

    engine = open_engine(program)
    result = engine.run(longest_game, engine.arena(1), engine.move_buffer(), 1000)
    engine.raise_fault()

A kernel is a module-level function in a subset of Python. Anything outside it raises `TypeError` with the line.

- **Types**, spelt by these names: `int` (64 bits), `float`, `bool`, the buffers `Ints`, `Floats` and `Cells`, `Engine`,
  and any `NamedTuple` of those, which saves passing ten buffers around. A result is `int`, `float`, `bool` or `None`.
  A local keeps the type of its first assignment: write `0.0`, not `0`, where a float is meant.
- **Statements**: assignment (plain, augmented, annotated, `a, b = b, a`), `if`, `while`, `for` over a `range` with a
  constant step, `break`, `continue`, `return`, `pass`.
- **Expressions**: `+ - * / // % << >> & | ^ ~`, comparisons (chained too), `not`, `and` and `or` on bools, `a if c else
  b`, `buffer[index]`, `record.field`, module-level constants (also as `Class.NAME`), `min`, `max`, `abs`, `int`,
  `float`, `bool`, `len`, `math.sqrt`, `math.log`, `math.exp`, and positional calls of other kernels.
- **Intrinsics**: the methods of `Engine` from `start` down, and `mix`.

Native code checks nothing: an index must lie in its buffer, a divisor must not be 0, and an int must not overflow. Test
a kernel on the Python engine, which does check. Nothing interrupts native code, so make each `run` a short batch.

Positions live in an *arena*, a `Cells` buffer, and are named by their *slot* in it, from 0. A fault of the rules never
unwinds through a kernel: the intrinsic records it and returns `FAULT` (or 0, if it gives a value), `faulted()` is true
until it is cleared, and the caller gets the `RuleFault` from `take_fault`. The position is then half changed.
"""

import os
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from enum import IntEnum
from functools import cache, cached_property
from importlib import import_module
from typing import Any, Concatenate, ParamSpec, Self, TypeAlias, TypeVar, cast

from fuzznet_rules.engine.layout import Layout
from fuzznet_rules.engine.machine import Machine
from fuzznet_rules.engine.python_source import compile_expressions
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.program import AT_REST, PAUSE, Program

Ints: TypeAlias = "array[int]"
Floats: TypeAlias = "array[float]"
Cells: TypeAlias = "array[int]"
P = ParamSpec("P")
R = TypeVar("R")

FAULT = -1
GOLDEN, SPREAD, FINISH = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
"""The constants of SplitMix64."""
_WORD = (1 << 64) - 1


class Register(IntEnum):
    """What an engine changes as it runs. Both back ends keep it in the same buffer."""

    RANDOM = 0
    SITE = 1
    """0, or the number from 1 of the site that faulted last."""
    VALUE = 2


def ints(length: int) -> Ints:
    return array("q", [0]) * length


def floats(length: int) -> Floats:
    return array("d", [0.0]) * length


def _scramble(word: int) -> int:
    word = (word ^ word >> 30) * SPREAD & _WORD
    word = (word ^ word >> 27) * FINISH & _WORD
    return word ^ word >> 31


def _signed(word: int) -> int:
    return word - (word >> 63 << 64)


def mix(first: int, second: int) -> int:
    """A hash of two ints, from 0 up to 2**63."""
    return _scramble(_scramble(first + GOLDEN & _WORD) + second & _WORD) >> 1


class Engine:
    """A program, a random number generator and the last fault. This class is the Python back end."""

    native = False

    def __init__(self, program: Program) -> None:
        self.program = program
        self.layout = Layout(program)
        self._stride = self.layout.stride
        self._registers = ints(len(Register))
        self._sites: list[Site] = []
        self._probed: list[tuple[Expr, ...]] = []
        self._python_probes: dict[int, Callable[[Any], tuple[int, ...]]] = {}

    @cached_property
    def machine(self) -> Machine:
        return Machine(self.program)

    def prepare(self, *kernels: Callable[..., object], strategies: Iterable[int] | None = None) -> None:
        """Does now whatever compiling the first `run` of each kernel would do. Giving `strategies` saves compiling the
        others, and is a promise never to ask for their ratings."""
        _ = self.machine

    def run(self, kernel: "Callable[Concatenate[Engine, P], R]", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return kernel(self, *args, **kwargs)

    def fork(self) -> Self:
        """An engine for another thread, which shares the code that has been prepared so far."""
        twin = copy(self)
        twin._registers = self._registers[:]
        return twin

    def add_probes(self, expressions: Iterable[Expr]) -> range:
        """Compiles expressions that have no variables, and returns their numbers for `probe`. Call it at any time."""
        first = len(self._probed)
        self._probed += ((expr,) for expr in expressions)
        return range(first, len(self._probed))

    def add_survey(self, expressions: Iterable[Expr]) -> int:
        """Like `add_probes`, for expressions that are always wanted together. What they share is worked out once."""
        self._probed.append(tuple(expressions))
        return len(self._probed) - 1

    def arena(self, slots: int) -> Cells:
        """Room for this many positions. Between runs, `arena.extend(engine.arena(more))` grows it."""
        return array(self.layout.typecode, [0]) * (slots * self._stride)

    def move_buffer(self) -> Ints:
        """Room for the legal moves of any position, which fill it from index 0. The rest of it is scratch."""
        return ints(self.layout.most_moves + self.layout.SLACK)

    def read(self, arena: Cells, slot: int) -> list[int]:
        """A position as `Machine` holds it."""
        return list(self._cells(arena, slot))

    def write(self, arena: Cells, slot: int, cells: Iterable[int]) -> None:
        at = slot * self._stride
        memoryview(arena)[at : at + self.layout.flow.size] = array(arena.typecode, cells)

    def take_fault(self) -> RuleFault | None:
        """The last fault, which is cleared."""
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

    def _cells(self, arena: Cells, slot: int) -> list[int]:
        """A copy of the position, which stands in for a list. A view would stop the arena growing."""
        at = slot * self._stride
        return cast(list[int], arena[at : at + self.layout.flow.size])

    def _advance(self, arena: Cells, slot: int, moves: Ints, step: Callable[..., list[int]], *args: int) -> int:
        cells, at = self._cells(arena, slot), slot * self._stride
        count = self._listing(moves, step, cells, *args)
        arena[at : at + len(cells)] = cast(Cells, cells)
        return count

    def _evaluate(self, number: int, arena: Cells, slot: int) -> tuple[int, ...]:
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

    def start(self, arena: Cells, slot: int, moves: Ints) -> int:
        """Puts a new game in the slot. Like `resume` and `play`, it runs to the next choice and returns how many legal
        moves it wrote, or runs to the next rest and returns 0, or returns `FAULT`."""
        self.write(arena, slot, self.machine.blank())
        return self._advance(arena, slot, moves, self.machine.start)

    def resume(self, arena: Cells, slot: int, moves: Ints) -> int:
        """Starts the next turn of a game that is at rest and not over."""
        return self._advance(arena, slot, moves, self.machine.resume)

    def play(self, arena: Cells, slot: int, move: int, moves: Ints) -> int:
        """`move` must be legal."""
        return self._advance(arena, slot, moves, self.machine.play, move)

    def moves(self, arena: Cells, slot: int, moves: Ints) -> int:
        """Lists the legal moves again: 0 at rest."""
        return self._listing(moves, self.machine.moves, self._cells(arena, slot))

    def is_over(self, arena: Cells, slot: int) -> bool:
        at = slot * self._stride
        return arena[at + PAUSE] == AT_REST and arena[at + self.program.over.base] != 0

    def actor(self, arena: Cells, slot: int) -> int:
        """The seat that must choose, or 0 for chance. The position must not be at rest."""
        return self.machine.actor(self._cells(arena, slot))

    def uneven(self, arena: Cells, slot: int) -> bool:
        """Whether this may be a chance choice with unequal weights. It is far cheaper than asking for them."""
        return self.layout.uneven[arena[slot * self._stride + PAUSE]]

    def weight(self, arena: Cells, slot: int, move: int) -> int:
        return self._value(self.machine.weight, self._cells(arena, slot), move)

    def rating(self, arena: Cells, slot: int, move: int, strategy: int) -> int:
        return self._value(self.machine.rating, self._cells(arena, slot), move, strategy)

    def probe(self, number: int, arena: Cells, slot: int) -> int:
        """The value of an expression given to `add_probes`."""
        return self._value(lambda: self._evaluate(number, arena, slot)[0])

    def survey(self, number: int, arena: Cells, slot: int, values: Ints) -> int:
        """Writes the values of the expressions given to `add_survey`, and returns how many, or `FAULT`."""
        return self._listing(values, self._evaluate, number, arena, slot)

    def kind(self, move: int) -> int:
        """The move's place in `program.move_kinds`."""
        return bisect_right(self.program.move_kinds, move, key=lambda kind: kind.base) - 1

    def cell(self, arena: Cells, slot: int, cell: int) -> int:
        """Cell `array.base + index` of the position, or `PAUSE`."""
        return arena[slot * self._stride + cell]

    def copy(self, target: Cells, target_slot: int, source: Cells, source_slot: int) -> None:
        to, at, stride = target_slot * self._stride, source_slot * self._stride, self._stride
        memoryview(target)[to : to + stride] = source[at : at + stride]

    def tidy(self, arena: Cells, slot: int) -> None:
        """Zeroes dead locals, so that `hash` and `same` see equal states as equal."""
        self.write(arena, slot, self.machine.tidy(self._cells(arena, slot)))

    def hash(self, arena: Cells, slot: int) -> int:
        """From 0 up to 2**63."""
        at, state = slot * self._stride, 0
        for word in array("Q", arena[at : at + self._stride].tobytes()):
            state = (state ^ word) * GOLDEN & _WORD
            state ^= state >> 32
        return _scramble(state) >> 1

    def same(self, first: Cells, first_slot: int, second: Cells, second_slot: int) -> bool:
        return self._cells(first, first_slot) == self._cells(second, second_slot)

    def faulted(self) -> bool:
        return self._registers[Register.SITE] != 0

    def clear_fault(self) -> None:
        self._registers[Register.SITE] = 0

    def seed(self, seed: int) -> None:
        """Restarts the random numbers, which otherwise carry on from run to run. `mix` makes one seed out of two."""
        self._registers[Register.RANDOM] = _signed(_scramble(seed & _WORD))

    def _random(self) -> int:
        state = self._registers[0] + GOLDEN & _WORD
        self._registers[0] = _signed(state)
        return _scramble(state)

    def below(self, limit: int) -> int:
        """A random int from 0 up to `limit`, which must be positive."""
        return self._random() * limit >> 64

    def uniform(self) -> float:
        """A random float from 0 up to 1."""
        return (self._random() >> 11) * 2.0**-53


def why_not_native() -> str | None:
    """Why `open_engine` would fall back to Python, or None if it wouldn't."""
    return "FUZZNET_ENGINE is set to python" if os.environ.get("FUZZNET_ENGINE") == "python" else _llvm_problem()


@cache
def _llvm_problem() -> str | None:
    try:
        import_module("llvmlite.binding").check_jit_execution()
    except ImportError:
        return "llvmlite is not installed"
    except OSError as error:
        return f"llvmlite can't run here ({error})"
    return None


def open_engine(program: Program, *, optimise: bool = False) -> Engine:
    """The native engine if it can run here. `optimise` makes the rules run faster, and take longer to compile."""
    if why_not_native():
        return Engine(program)
    from fuzznet_rules.engine.native.engine import NativeEngine

    return NativeEngine(program, optimise=optimise)

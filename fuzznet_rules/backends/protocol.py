"""Kernels: loops that are written once, and run either as ordinary Python or as native code, with the same results.

    def longest_game(backend: Backend, arena: Arena, moves: Ints, games: int) -> int: ...

    backend = open_backend(program)
    result = backend.run(longest_game, backend.arena(1), backend.move_buffer(), 1000)
    backend.raise_fault()

A kernel is a module-level function in a subset of Python. Anything outside it raises `TypeError` with the line.

- **Types**, spelt by these names: `int` (64 bits), `float`, `bool`, the buffers `Ints`, `Floats` and `Arena`,
  `Backend`, and any `NamedTuple` of those, which saves passing ten buffers around. A result is `int`, `float`, `bool`
  or `None`. A local keeps the type of its first assignment: write `0.0`, not `0`, for a float.
- **Statements**: assignment (plain, augmented, annotated, `a, b = b, a`), `if`, `while`, `for` over a `range` with a
  constant step, `break`, `continue`, `return`, `pass`.
- **Expressions**: `+ - * / // % << >> & | ^ ~`, comparisons (chained too), `not`, `and` and `or` on bools, `a if c else
  b`, `buffer[index]`, `record.field`, module-level constants (also as `Class.NAME`), `min`, `max`, `abs`, `int`,
  `float`, `bool`, `len`, `math.sqrt`, `math.log`, `math.exp`, and positional calls of other kernels.
- **Switches**: where a call passes `True` or `False`, an `if` on that parameter alone compiles only the branch taken.
- **Intrinsics**: the methods of `Backend` from `start` down, `mix`, `add_row` and `dot`.

Native code checks nothing: an index must lie in its buffer, a divisor must not be 0, and an int must not overflow. Test
a kernel on the Python backend, which does check. Nothing interrupts native code, so make each
`run` a short batch.

Positions live in an *arena*, an `Arena` buffer, and are named by their *slot* in it, from 0. A fault of the rules never
unwinds through a kernel: the intrinsic records it and returns `FAULT` (or 0, if it gives a value), `faulted()` is true
until it is cleared, and the caller gets the `RuleFault` from `take_fault`. The position is then half changed.
"""

from array import array
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Concatenate, ParamSpec, Protocol, Self, TypeAlias, TypeVar

from fuzznet_rules.backends.buffers import BufferLayout
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.program import Program

Ints: TypeAlias = "array[int]"
Floats: TypeAlias = "array[float]"
Arena: TypeAlias = "array[int]"
P = ParamSpec("P")
R = TypeVar("R")

FAULT = -1
GOLDEN, SPREAD, FINISH = 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB
"""The constants of SplitMix64."""
WORD = (1 << 64) - 1
ROW = 32
"""How many floats `add_row` and `dot` work on at once."""


class Register(IntEnum):
    """What a back end changes as it runs. Both back ends keep it in the same buffer."""

    RANDOM = 0
    SITE = 1
    """0, or the number from 1 of the site that faulted last."""
    VALUE = 2
    AHEAD = 3
    """The next random word. It is worked out beforehand, so that a move needn't wait for it."""


def ints(length: int) -> Ints:
    return array("q", [0]) * length


def floats(length: int) -> Floats:
    return array("d", [0.0]) * length


def scramble(word: int) -> int:
    word = (word ^ word >> 30) * SPREAD & WORD
    word = (word ^ word >> 27) * FINISH & WORD
    return word ^ word >> 31


def mix(first: int, second: int) -> int:
    """A hash of two ints, from 0 up to 2**63."""
    return scramble(scramble(first + GOLDEN & WORD) + second & WORD) >> 1


def add_row(target: Floats, to: int, source: Floats, start: int, times: float) -> None:
    """Adds the row from `start`, so many times, to the row from `to`."""
    pairs = zip(target[to : to + ROW], source[start : start + ROW], strict=True)
    target[to : to + ROW] = array("d", [old + times * more for old, more in pairs])


def dot(first: Floats, at: int, second: Floats, start: int) -> float:
    """The sum of two rows' products. It adds half to half, as native code does, so that both round alike."""
    left = [one * other for one, other in zip(first[at : at + ROW], second[start : start + ROW], strict=True)]
    while (half := len(left) // 2) > 0:
        left = [one + other for one, other in zip(left[:half], left[half:], strict=True)]
    return left[0]


class Backend(Protocol):
    """A program, a random number generator and the last fault. Kernels can call the methods from `start` down."""

    native: bool
    program: Program
    layout: BufferLayout

    def prepare(self, *kernels: Callable[..., object], strategies: Iterable[int] | None = None) -> None:
        """Does now whatever compiling the first `run` of each kernel would do. Giving `strategies` saves compiling the
        others, and is a promise never to ask for their ratings."""

    def run(self, kernel: "Callable[Concatenate[Backend, P], R]", /, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def fork(self) -> Self:
        """A back end for another thread, which shares the code that has been prepared so far."""

    def add_probes(self, expressions: Iterable[Expr]) -> range:
        """Compiles expressions that have no variables, and returns their numbers for `probe`. Call it at any time."""

    def add_survey(self, expressions: Iterable[Expr]) -> int:
        """Like `add_probes`, for expressions that are always wanted together. What they share is worked out once."""

    def arena(self, slots: int) -> Arena:
        """Room for this many positions. Between runs, `arena.extend(backend.arena(more))` grows it."""

    def move_buffer(self) -> Ints:
        """Room for the legal moves of any position, which fill it from index 0. The rest of it is scratch."""

    def read(self, arena: Arena, slot: int) -> list[int]:
        """A position as `Machine` holds it."""

    def write(self, arena: Arena, slot: int, cells: Iterable[int]) -> None: ...

    def take_fault(self) -> RuleFault | None:
        """The last fault, which is cleared."""

    def raise_fault(self) -> None: ...

    def start(self, arena: Arena, slot: int, moves: Ints) -> int:
        """Puts a new game in the slot. Like `resume` and `play`, it runs to the next choice and returns how many legal
        moves it wrote, or runs to the next rest and returns 0, or returns `FAULT`."""

    def resume(self, arena: Arena, slot: int, moves: Ints) -> int:
        """Starts the next turn of a game that is at rest and not over."""

    def play(self, arena: Arena, slot: int, move: int, moves: Ints) -> int:
        """Makes `move`, which must be legal."""

    def moves(self, arena: Arena, slot: int, moves: Ints) -> int:
        """Lists the legal moves again: 0 at rest."""

    def is_over(self, arena: Arena, slot: int) -> bool: ...

    def actor(self, arena: Arena, slot: int) -> int:
        """The seat that must choose, or 0 for chance. The position must not be at rest."""

    def uneven(self, arena: Arena, slot: int) -> bool:
        """Whether this may be a chance choice with unequal weights. It is far cheaper than asking for the weights."""

    def weight(self, arena: Arena, slot: int, move: int) -> int: ...

    def rating(self, arena: Arena, slot: int, move: int, strategy: int) -> int: ...

    def probe(self, number: int, arena: Arena, slot: int) -> int:
        """The value of an expression given to `add_probes`."""

    def survey(self, number: int, arena: Arena, slot: int, values: Ints) -> int:
        """Writes the values of the expressions given to `add_survey`, and returns how many, or `FAULT`."""

    def kind(self, move: int) -> int:
        """The move's place in `program.move_kinds`."""

    def cell(self, arena: Arena, slot: int, cell: int) -> int:
        """Cell `array.base + index` of the position, or `PAUSE`."""

    def copy(self, target: Arena, target_slot: int, source: Arena, source_slot: int) -> None: ...

    def tidy(self, arena: Arena, slot: int) -> None:
        """Zeroes dead locals, so that `hash` and `same` see equal states as equal."""

    def hash(self, arena: Arena, slot: int) -> int:
        """A hash of the position, from 0 up to 2**63."""

    def same(self, first: Arena, first_slot: int, second: Arena, second_slot: int) -> bool: ...

    def faulted(self) -> bool: ...

    def clear_fault(self) -> None: ...

    def seed(self, seed: int) -> None:
        """Restarts the random numbers, which otherwise carry on from run to run. `mix` makes one seed out of two."""

    def below(self, limit: int) -> int:
        """A random int from 0 up to `limit`, which must be positive."""

    def uniform(self) -> float:
        """A random float from 0 up to 1."""

"""Native code stepped from Python as a `Machine`. It is slow, and serves to compare the back ends move by move."""

from collections.abc import Sequence

from fuzznet_rules.backends.llvm.backend import NativeBackend
from fuzznet_rules.backends.protocol import Arena, Backend, Ints
from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.ir.program import Program

START, RESUME, PLAY, MOVES, ACTOR, WEIGHT, RATING, TIDY = range(8)


def _step(backend: Backend, arena: Arena, moves: Ints, what: int, move: int, strategy: int) -> int:
    if what == START:
        return backend.start(arena, 0, moves)
    if what == RESUME:
        return backend.resume(arena, 0, moves)
    if what == PLAY:
        return backend.play(arena, 0, move, moves)
    if what == MOVES:
        return backend.moves(arena, 0, moves)
    if what == ACTOR:
        return backend.actor(arena, 0)
    if what == WEIGHT:
        return backend.weight(arena, 0, move)
    if what == RATING:
        return backend.rating(arena, 0, move, strategy)
    backend.tidy(arena, 0)
    return 0


class NativeMachine(Machine):
    """As `Machine`, except that `start` always begins from `blank()`."""

    def __init__(self, program: Program, *, optimise: bool = False, hot: bool = False) -> None:
        super().__init__(program)
        self.backend = NativeBackend(program, optimise=optimise or hot)
        if hot:
            self.backend.heat(_step)
        self._arena, self._moves = self.backend.arena(1), self.backend.move_buffer()

    def _ask(self, cells: Sequence[int], what: int, move: int = 0, strategy: int = 0) -> int:
        self.backend.write(self._arena, 0, cells)
        result = self.backend.run(_step, self._arena, self._moves, what, move, strategy)
        self.backend.raise_fault()
        return result

    def _advance(self, cells: list[int], what: int, move: int = 0) -> list[int]:
        count = self._ask(cells, what, move)
        cells[:] = self.backend.read(self._arena, 0)
        return self._moves[:count].tolist()

    def start(self, cells: list[int]) -> list[int]:
        return self._advance(cells, START)

    def resume(self, cells: list[int]) -> list[int]:
        return self._advance(cells, RESUME)

    def play(self, cells: list[int], move: int) -> list[int]:
        return self._advance(cells, PLAY, move)

    def moves(self, cells: Sequence[int]) -> list[int]:
        return self._advance(list(cells), MOVES)

    def actor(self, cells: Sequence[int]) -> int:
        return self._ask(cells, ACTOR)

    def weight(self, cells: Sequence[int], move: int) -> int:
        return self._ask(cells, WEIGHT, move)

    def rating(self, cells: Sequence[int], move: int, strategy: int) -> int:
        return self._ask(cells, RATING, move, strategy)

    def tidy(self, cells: Sequence[int]) -> tuple[int, ...]:
        self._ask(cells, TIDY)
        return tuple(self.backend.read(self._arena, 0))

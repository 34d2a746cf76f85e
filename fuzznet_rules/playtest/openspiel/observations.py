"""Splits what the seats see into what is public and what is private, for those who ask for one without the other."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.secrets import Veil, sees
from fuzznet_rules.ir.statements import Bind, Body, Store, bodies
from fuzznet_rules.view.words.arrays import cell_names


class Audience(NamedTuple):
    """Whether what all see is taken in, and the seats whose private sight is."""

    is_public: bool
    seats: tuple[int, ...]

    @property
    def is_empty(self) -> bool:
        return not self.is_public and not self.seats


def _is_filled_alike(body: Body, array: Array, players: int) -> bool:
    """Whether each seat's row of the array is only ever given the same values at the same time as all the others."""
    each, rows = array.size // players, [list[Expr]() for _ in range(players)]
    for one in (*body, None):
        if isinstance(one, Store) and one.array is array:
            if one.value is not build.FALSE:
                if one.index.low // each != one.index.high // each:
                    return False
                rows[one.index.low // each].append(one.value)
        elif not isinstance(one, Bind):
            inner = bodies(one) if one else ()
            if any(row != rows[0] for row in rows) or not all(_is_filled_alike(part, array, players) for part in inner):
                return False
    return True


class Observation:
    """The cells that an audience sees, in a game with secrets.

    A list of shown values is public if the rules always show them to everybody. Comparing the seats' lists instead
    would tell each seat when the others had happened to be shown the same.
    """

    def __init__(self, program: Program, audience: Audience) -> None:
        assert program.secrets
        self._program, self._audience, self._veil = program, audience, program.secrets.veil
        lists = (showing.array for showing in program.secrets.showings)
        self._revealed = {one for one in lists if _is_filled_alike(program.setup + program.turn, one, program.players)}
        found = ((array, list(self._places(array))) for array in program.arrays if array.is_in_play)
        self.places = {array: places for array, places in found if places}
        """By array, the places in it that the audience sees."""
        loads = (build.load(array, build.const(at)) for array, places in self.places.items() for at in places)
        self.values = compile_expressions(*loads) if self.places else lambda cells: ()

    def _places(self, array: Array) -> Iterator[int]:
        is_public, seats = self._audience
        if array.seen_by == "all" or array in self._revealed:
            seats = (seats[:1] or (1,)) if is_public else ()
        return (at for at in range(array.size) if any(sees(array, seat, at) for seat in seats))

    @cached_property
    def names(self) -> list[str]:
        """The name of each of the `values`."""
        found = list[str]()
        for array, places in self.places.items():
            names = cell_names(array)
            found += (names[at].partition("'s ")[2] if array in self._revealed else names[at] for at in places)
        return found

    def text(self, cells: Sequence[int]) -> str:
        """Each value that isn't 0, with its name, as text."""
        values = zip(self.names, self.values(cells), strict=True)
        return "; ".join(f"{name} = {int(value)}" for name, value in values if value)

    def veil(self, cells: Sequence[int]) -> Veil | None:
        """The veil of the last move. None if only the private is taken in, and the move had nothing private."""
        veils = cells[self._veil.cells]
        own = min((veils[seat - 1] for seat in self._audience.seats), default=max(veils))
        return Veil(own) if self._audience.is_public or own < max(veils) else None

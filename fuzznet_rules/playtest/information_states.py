"""A seat's history as text: two games read the same just when the seat can't tell them apart."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.secrets import seen_cells
from fuzznet_rules.view.arrays import cell_names
from fuzznet_rules.view.sentences import veiled_notation


class Recollection(NamedTuple):
    """A history after so many moves, with the position from which it goes on."""

    moves: int
    text: str
    cells: tuple[int, ...]

    def __deepcopy__(self, memo: object) -> "Recollection":
        return self


class Witness:
    """Each view is written as what has changed since the one before, starting from the state before set-up."""

    def __init__(self, playable: Playable, seat: int) -> None:
        self._playable, self._seat = playable, seat
        self.view = compile_expressions(*playable.program.seen_values(seat))

    @cached_property
    def _names(self) -> list[str]:
        """Of each value in a view."""
        program = self._playable.program
        names = {array: cell_names(array) for array in program.arrays if array.is_in_play}
        return [names[array][index] for array, index in seen_cells(program.arrays, self._seat)]

    def _changes(self, before: Sequence[int], after: Sequence[int]) -> str:
        values = zip(self._names, before, after, strict=True)
        return "".join(f"; {name} = {int(new)}" for name, old, new in values if old != new)

    def _up_to_a_choice(self, before: Sequence[int], stepper: Stepper) -> str:
        now = self.view(stepper.cells)
        text = self._changes(before, now)
        if stepper.is_over:
            return text
        if not stepper.legal:
            text += "\nnew turn" + self._changes(now, self.view(stepper.go_on().cells))
        seat = stepper.machine.actor(stepper.cells)
        return f"{text}\n{f'seat {seat}' if seat else 'chance'}:"

    def at_the_start(self) -> Recollection:
        stepper = Stepper.at(self._playable.machine)
        blank = self.view(stepper.cells)
        text = f"seen by seat {self._seat}{self._up_to_a_choice(blank, stepper.set_up())}"
        return Recollection(0, text, tuple(stepper.cells))

    def after(self, earlier: Recollection, moves: Iterable[int]) -> Recollection:
        stepper, parts = Stepper.at(self._playable.machine, earlier.cells), [earlier.text]
        for move in moves:
            before, option = self.view(stepper.cells), stepper.machine.option(stepper.cells, move)[0]
            veil = self._playable.view_of(self._seat).veil(stepper.play(move).cells)
            parts += (" ", veiled_notation(option, move, veil), self._up_to_a_choice(before, stepper))
        return Recollection(earlier.moves + len(stepper.played), "".join(parts), tuple(stepper.cells))

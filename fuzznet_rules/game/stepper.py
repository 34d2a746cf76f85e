"""Takes one game forward on the reference machine: through set-up, a move at a time, and on from each rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self, TypeAlias

from fuzznet_rules.backends.python.machine import Cells, Machine

Moves: TypeAlias = tuple[int, ...]
"""The moves of a game, from set-up."""
Chooser: TypeAlias = Callable[["Stepper"], int | None]
"""Gives one of the legal moves, or None to stop."""


@dataclass(slots=True)
class Stepper:
    """One game on a machine, whose `cells` change in place. There are no `legal` moves at a rest. After a `RuleFault`
    only `played` means anything, and it includes the move that faulted."""

    machine: Machine
    cells: Cells
    legal: Sequence[int] = ()
    played: list[int] = field(default_factory=list)
    turn_began: int = 0
    """How many moves had been played at the last rest."""

    @classmethod
    def at(cls, machine: Machine, cells: Sequence[int] = (), legal: Sequence[int] = ()) -> Self:
        """A stepper in this position, whose locals can be left out. With no cells, it stands before set-up."""
        return cls(
            machine, [*cells, *machine.blank()[len(cells) :]] if len(cells) < machine.flow.size else [*cells], legal
        )

    @property
    def is_over(self) -> bool:
        return self.machine.is_over(self.cells)

    def set_up(self) -> Self:
        self.legal = self.machine.start(self.cells)
        return self

    def play(self, move: int) -> Self:
        self.played.append(move)
        self.legal = self.machine.play(self.cells, move)
        return self

    def go_on(self) -> Self:
        """Goes from a rest to the next turn's first choice. Anywhere else, and at the end, the game stays as it is."""
        if not self.legal and not self.is_over:
            self.legal, self.turn_began = self.machine.resume(self.cells), len(self.played)
        return self

    def rests(self, choose: Chooser) -> Iterator[Cells]:
        """Plays on, and yields the cells at each rest, including any that the game is at now."""
        while True:
            if not self.legal:
                yield self.cells
                if not self.go_on().legal:
                    return
            elif (move := choose(self)) is None:
                return
            else:
                self.play(move)


def following(moves: Sequence[int]) -> Chooser:
    """Makes these moves, for as long as they are legal."""

    def choose(stepper: Stepper) -> int | None:
        made = len(stepper.played)
        return moves[made] if made < len(moves) and moves[made] in stepper.legal else None

    return choose

"""The kernels' random play, one move at a time, for those who step through a game themselves."""

from array import array
from collections.abc import Sequence

from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.stepper import Chooser, Stepper
from fuzznet_rules.search.walking import blank_walker, new_habits, new_style, styled_move

_LONGEST_TURN = 2_000
"""A chooser gives up on a turn that has gone on for this many moves, since it may never end."""


class RandomPlayer:
    def __init__(self, machine: Machine, seed: int) -> None:
        self._backend = PythonBackend(machine.program, machine)
        self._walker = blank_walker(self._backend, 0)
        self._backend.seed(seed)

    def restyle(self) -> None:
        """Takes up other leanings, so that some games roll only sixes and others never pass."""
        new_habits(self._backend, self._walker)
        new_style(self._backend, self._walker)

    def move(self, legal: Sequence[int], *, by_habit: bool = False) -> int:
        walker = self._walker
        walker.moves[: len(legal)] = array("q", legal)
        return styled_move(self._backend, walker, len(legal), walker.habits if by_habit else walker.weights)

    def chooser(self, opening: Sequence[int] = (), *, is_set_in_its_ways: bool = False) -> Chooser:
        """A chooser that plays in a new style, after as much of the `opening` as is legal. One that
        `is_set_in_its_ways` always makes the same move from the same list."""
        self.restyle()
        seed = self._backend.below(1 << 62)

        def choose(at: Stepper) -> int | None:
            if len(at.played) < len(opening) and opening[len(at.played)] in at.legal:
                return opening[len(at.played)]
            if len(at.played) - at.turn_began > _LONGEST_TURN:
                return None
            if is_set_in_its_ways:
                self._backend.seed(seed)
            return self.move(at.legal, by_habit=is_set_in_its_ways)

        return choose

"""Looks for a game that never gets where every game should: it ends first, or comes back to an earlier position."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.stepper import Chooser, Moves, Stepper, following
from fuzznet_rules.ir.claims import Pursuit
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.search.random_player import RandomPlayer
from fuzznet_rules.verify.judge import Judge

_MOST_TURNS = 600
_ENOUGH = 4
"""How many games that fall short are looked for. The shortest of them is shown."""


@dataclass(frozen=True)
class Shortfall:
    """A game that is over at its end without the goal, or whose moves after the first `loop` lead back to where they
    start."""

    game: Moves
    loop: int | None


class _Watcher:
    def __init__(self, judge: Judge, claim: Pursuit) -> None:
        self._machine, self._claim = judge.machine, claim
        self._look = compile_expressions(claim.condition, claim.goal)
        arrays = (one for one in judge.machine.program.arrays if one.role != "trace")
        self._state = itemgetter(*(cell for one in arrays for cell in range(one.cells.start, one.cells.stop)))

    def play(self, choose: Chooser, past: int) -> Shortfall | bool:
        """Plays a game, and returns how it fell short, or else whether the goal was met after the first `past` moves.
        The trace of the last turn has no effect on what follows, so two rests that differ only there are the same."""
        claim, stepper = self._claim, Stepper.at(self._machine)
        waiting, seen = claim.from_start, dict[object, int]()
        with suppress(RuleFault):
            for cells in stepper.set_up().rests(choose):
                condition, goal = self._look(cells)
                if goal and (claim.from_start or len(stepper.played) >= past + claim.later):
                    return True
                if goal:
                    waiting, seen = False, {}
                waiting = waiting or bool(condition and (claim.later or not goal))
                if waiting and (stepper.is_over or self._state(cells) in seen):
                    return Shortfall(tuple(stepper.played), None if stepper.is_over else seen[self._state(cells)])
                if waiting:
                    seen[self._state(cells)] = len(stepper.played)
                if len(seen) > past + _MOST_TURNS:
                    break
        return False


def shortfall(judge: Judge, claim: Pursuit, game: Moves) -> Shortfall | None:
    found = _Watcher(judge, claim).play(following(game), len(game))
    return found if isinstance(found, Shortfall) else None


class Habits:
    """Plays games, in most of which the same position always gets the same move, so that they end or soon go round.
    `arrived` counts those that met the goal."""

    def __init__(self, judge: Judge, claim: Pursuit, seed: int) -> None:
        self._watcher, self._player = _Watcher(judge, claim), RandomPlayer(judge.machine, seed)
        self.arrived = 0

    def _shortfalls(self, starts: Iterable[Moves]) -> Iterator[Shortfall]:
        for number, start in enumerate(starts):
            choose = self._player.chooser(start, is_set_in_its_ways=number % 3 < 2)
            if isinstance(found := self._watcher.play(choose, len(start)), Shortfall):
                yield found
            else:
                self.arrived += found

    def shortest(self, starts: Iterable[Moves]) -> Shortfall | None:
        return min(islice(self._shortfalls(starts), _ENOUGH), key=lambda one: len(one.game), default=None)

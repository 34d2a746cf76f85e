"""Looks for a game that never gets where every game should: it ends first, or comes back to an earlier position."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from operator import itemgetter
from random import Random

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.stepper import Chooser, Moves, Stepper, following
from fuzznet_rules.ir.claims import Pursuit
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.moves import kind_of
from fuzznet_rules.verify.judge import Judge

_MOST_TURNS = 600
_ENOUGH = 4
"""The shortest of this many is shown."""


@dataclass(frozen=True)
class Shortfall:
    """The game is over at its end; or its moves after the first `loop` lead back to where they start."""

    game: Moves
    loop: int | None


class _Watcher:
    def __init__(self, judge: Judge, claim: Pursuit) -> None:
        self._machine, self._claim = judge.machine, claim
        self._look = compile_expressions(claim.condition, claim.goal)
        arrays = (one for one in judge.machine.program.arrays if one.role != "trace")
        self._state = itemgetter(*(cell for one in arrays for cell in range(one.cells.start, one.cells.stop)))

    def play(self, choose: Chooser, past: int) -> Shortfall | bool:
        """Or else whether the goal was met after the first `past` moves. The trace of the last turn has no effect on
        what follows, so two rests that differ only there are the same."""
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
        self._watcher, self._random, self._kinds = (
            _Watcher(judge, claim),
            Random(seed),
            judge.machine.program.move_kinds,
        )
        self.arrived = 0

    def _habit(self, start: Moves) -> Chooser:
        """Ranks the move names, and then takes each name's first arguments, its last, or some in a fixed order."""
        random, opening, is_whimsical = self._random, following(start), self._random.random() < 0.3
        names = {kind: (random.random(), random.choice([-1, 0, 1])) for kind in self._kinds}

        @cache
        def rank(move: int) -> tuple[float, float]:
            place, leaning = names[kind_of(self._kinds, move)]
            return place, leaning * move if leaning else random.random()

        def choose(at: Stepper) -> int | None:
            if len(at.played) < len(start):
                return opening(at)
            return random.choice(at.legal) if is_whimsical else min(at.legal, key=rank)

        return choose

    def _shortfalls(self, starts: Iterable[Moves]) -> Iterator[Shortfall]:
        for start in starts:
            if isinstance(found := self._watcher.play(self._habit(start), len(start)), Shortfall):
                yield found
            else:
                self.arrived += found

    def shortest(self, starts: Iterable[Moves]) -> Shortfall | None:
        return min(islice(self._shortfalls(starts), _ENOUGH), key=lambda one: len(one.game), default=None)

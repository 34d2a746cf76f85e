"""Guesses a measure of progress from sampled turns. Like any other, it counts only once it has been proved."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.search.random_player import RandomPlayer
from fuzznet_rules.verify.progress.demands import Demand
from fuzznet_rules.verify.proof.quantities import Quantities

_MOST_PARTS = 6
_TURNS_EACH = 16


@dataclass(frozen=True)
class GuessedMeasure:
    parts: tuple[Expr, ...]
    words: str
    """The measure as a claim's `by` line."""


class MeasureGuesser:
    """Guesses measures. With `every_turn`, one must fall on every sampled turn, and otherwise on some turn from each
    position."""

    def __init__(
        self, machine: Machine, quantities: Quantities, demand: Demand, *, every_turn: bool, seed: int
    ) -> None:
        self._machine, self._every_turn, self._random = machine, every_turn, Random(seed)
        self._player = RandomPlayer(machine, seed)
        self._numbers = [*quantities.numbers, quantities.seat]
        self._measure = compile_expressions(*(one.value for one in self._numbers))
        self._look = compile_expressions(demand.start, demand.goal, demand.stay)
        self._needs: list[set[tuple[int, ...]]] = []
        """The measure's needs. Each has how some turns change the numbers, and one of those turns must lower it."""

    def _turn(self, cells: Sequence[int], opening: Sequence[int] = ()) -> Sequence[int]:
        """The position after a random turn."""
        return next(Stepper.at(self._machine, cells).go_on().rests(self._player.chooser(opening)))

    def add_some(self, positions: Sequence[Sequence[int]], how_many: int) -> None:
        starts = [cells for cells in positions if self._look(cells)[0]]
        for cells in self._random.sample(starts, min(how_many, len(starts))):
            self.add(cells)

    def add(self, cells: Sequence[int], turn: Sequence[int] = (), priority: int = 1) -> None:
        with suppress(RuleFault):
            if self._machine.is_over(cells) or not self._look(cells)[0]:
                return
            before, changes = self._measure(cells), set[tuple[int, ...]]()
            for number in range(_TURNS_EACH * priority):
                _, met, stays = self._look(after := self._turn(cells, () if number else turn))
                if met and not self._every_turn:
                    return
                if not met and (stays or self._every_turn):
                    changes.add(
                        tuple(
                            (new > old) - (new < old) if stays else 0
                            for old, new in zip(before, self._measure(after), strict=True)
                        )
                    )
            self._needs += [{one} for one in sorted(changes)] if self._every_turn else [changes]

    def guess(self) -> GuessedMeasure | None:
        """A measure that meets the needs, if one is found. Each part is the number that settles most of what is left,
        and spoils none of it. Totals come last among the numbers, and win a tie."""
        needs, parts = list(dict.fromkeys(map(frozenset, self._needs))), list[tuple[int, int]]()
        while needs and len(parts) < _MOST_PARTS:
            scores = {
                (at, way): (sum(any(one[at] == way for one in need) for need in needs), at)
                for at in range(len(self._numbers))
                for way in (-1, 1)
                if all(any(one[at] != -way for one in need) for need in needs)
            }
            if not scores or not max(scores.values())[0]:
                return None
            parts.append(best := max(scores, key=scores.__getitem__))
            at, way = best
            unsettled = (need for need in needs if all(one[at] != way for one in need))
            needs = [frozenset(one for one in need if not one[at]) for need in unsettled]
        if needs:
            return None
        words = (f"{'raising' if way > 0 else 'lowering'} {self._numbers[at].words}" for at, way in parts)
        values = tuple(build.scale(self._numbers[at].value, -way) for at, way in parts)
        return GuessedMeasure(values, f"by {', then '.join(words)}" if parts else "")

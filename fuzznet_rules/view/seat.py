"""A position as one seat sees it. The terminal, the reports, the site and OpenSpiel all show it from here."""

from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import cached_property

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.program import PAUSE, Ending, ScoreLine
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.view.arrays import cell_names, changes_in, is_blank, state_lines
from fuzznet_rules.view.scenes import Scene

ONLOOKER = 0


class View:
    """Every seat sees all that is visible. Positions are given as their cells."""

    def __init__(self, compiled: CompiledGame, seat: int = ONLOOKER) -> None:
        self._compiled, self._program, self.seat = compiled, compiled.program, seat
        self.arrays = [array for array in compiled.program.arrays if array.is_visible]

    @cached_property
    def scenes(self) -> list[Scene]:
        return [Scene(picture) for picture in self._compiled.queries.pictures]

    @cached_property
    def totals(self) -> Callable[[Sequence[int]], tuple[int, ...]]:
        """By seat. Like `points`, it can fault in the middle of a turn."""
        return compile_expressions(*self._program.totals)

    @cached_property
    def _points(self) -> list[Callable[[Sequence[int]], tuple[int, ...]]]:
        return [compile_expressions(*line.points) for line in self._program.score_lines]

    def points(self, cells: Sequence[int]) -> dict[ScoreLine, tuple[int, ...]]:
        return {line: by_seat(cells) for line, by_seat in zip(self._program.score_lines, self._points, strict=True)}

    def scores_so_far(self, cells: Sequence[int]) -> list[int]:
        """The totals, without any line that can't be worked out yet."""
        with suppress(RuleFault):
            return list(self.totals(cells))
        scores = [0] * self._program.players
        for seat, points in (pair for line in self._program.score_lines for pair in enumerate(line.points)):
            with suppress(RuleFault):
                scores[seat] += evaluate(points, cells)
        return scores

    def winners(self, cells: Sequence[int]) -> list[int]:
        return [seat for seat, leads in enumerate(self._program.leaders, 1) if evaluate(leads, cells)]

    def ending(self, cells: Sequence[int]) -> Ending | None:
        """The one that has been triggered."""
        number = cells[self._program.ending.base]
        return self._program.endings[number - 1] if number else None

    def result(self, cells: Sequence[int]) -> str:
        """Of a game that is over."""
        winners = self.winners(cells)
        return f"seats {listed(map(str, winners))} share the win" if winners[1:] else f"seat {winners[0]} wins"

    def state(self, cells: Sequence[int], arrays: Container[Array], *, whole: bool) -> list[str]:
        return [line for array in self.arrays if array in arrays for line in state_lines(array, cells, whole=whole)]

    def changes(self, before: Sequence[int], after: Sequence[int], *, rested: bool) -> tuple[str, ...]:
        """What a move did. If it `rested`, resets go without saying."""
        resets = ("turn", "round") if after[self._program.to_move.base] == 1 else ("turn",)
        told = [
            change
            for array in self.arrays
            if array.role == "state" and before[array.cells] != after[array.cells]
            if not (rested and array.reset in resets and is_blank(array, after))
            for change in changes_in(array, before, after)
        ]
        if (ending := self.ending(after)) is not self.ending(before) and ending:
            told.append(f"the end is triggered: {ending.title}")
        return tuple(told)

    def value(self, cell: int, before: Sequence[int], after: Sequence[int]) -> str:
        """One cell, even one that only claims can read, and whether a turn changed it."""
        array = next(array for array in self._program.arrays if array.base <= cell < array.base + array.size)
        words, moved = array.domain.sort.words, before[cell] != after[cell] and array.role != "trace"
        name = cell_names(array)[cell - array.base]
        return f"{name} {f'goes from {words(before[cell])} to' if moved else 'is'} {words(after[cell])}"

    def observation(self, cells: Sequence[int]) -> str:
        """All of it, so that no two positions that this seat can tell apart read the same."""
        paused = " ".join(str(int(value)) for value in (cells[PAUSE], *cells[len(self._program.initial) :]))
        return "\n".join([*self.state(cells, self.arrays, whole=True), f"paused at: {paused}"])

"""A position as one seat sees it. The terminal, the reports, the site and OpenSpiel all show it from here."""

from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import cached_property

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.program import PAUSE, Ending, ScoreLine
from fuzznet_rules.ir.statements import Text
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.view.arrays import cell_names, is_blank, state_lines
from fuzznet_rules.view.scenes import Scene
from fuzznet_rules.view.sentences import outcomes, said, tell
from fuzznet_rules.view.state_words import StateWords

ONLOOKER = 0


class View:
    """Every seat sees all that is visible. Positions are given as their cells."""

    def __init__(self, compiled: CompiledGame, seat: int = ONLOOKER) -> None:
        self._compiled, self._program, self.seat = compiled, compiled.program, seat
        self.arrays = [array for array in compiled.program.arrays if array.is_visible]
        labels = compiled.narration.labels
        self.state_words = [StateWords(one, labels.get(one)) for one in self.arrays if one.role == "state"]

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

    @cached_property
    def outcomes(self) -> list[tuple[Expr, Text]]:
        return outcomes(self._program, self._compiled.narration)

    def result(self, cells: Sequence[int]) -> str:
        """Of a game that is over."""
        return next(tell(text, cells) for applies, text in self.outcomes if evaluate(applies, cells)).rstrip(". ")

    def said(self, cells: Sequence[int]) -> list[tuple[str, bool]]:
        """What was said on the way here from the last choice, each with whether it is the move's own wording."""
        return list(said(self._compiled.narration, cells))

    def pictured(self, cells: Sequence[int], *, rested: bool) -> Sequence[int]:
        """The cells to draw. Dice that a turn has just reset are left as they fell."""
        drawn = list(cells)
        for array, kept in self._compiled.narration.dice if rested else ():
            drawn[array.cells] = cells[kept.cells]
        return drawn

    def state(self, cells: Sequence[int], arrays: Container[Array]) -> list[str]:
        return [line for one in self.state_words if one.array in arrays for line in one.lines(cells)]

    def whole_state(self, cells: Sequence[int], arrays: Container[Array]) -> list[str]:
        """Under the names that the rule files use."""
        return [line for array in self.arrays if array in arrays for line in state_lines(array, cells)]

    def changes(self, before: Sequence[int], after: Sequence[int], *, rested: bool) -> tuple[str, ...]:
        """What a move did. If it `rested`, resets go without saying."""
        resets = ("turn", "round") if after[self._program.to_move.base] == 1 else ("turn",)
        told = [
            change
            for one in self.state_words
            if before[one.array.cells] != after[one.array.cells]
            if not (rested and one.array.reset in resets and is_blank(one.array, after))
            for change in one.changes(before, after)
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
        return "\n".join([*self.whole_state(cells, self.arrays), f"paused at: {paused}"])

"""A position as one seat sees it: its scores, what was said, and what a move changed."""

from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.program import AT_REST, PAUSE, Ending, ScoreLine
from fuzznet_rules.ir.secrets import ONLOOKER, Veil, seen_cells, sees_row
from fuzznet_rules.ir.statements import Text
from fuzznet_rules.ir.texts import tell
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.view.stencils import Filling, Stencils
from fuzznet_rules.view.table.plain_data import state_data
from fuzznet_rules.view.table.standing import seating
from fuzznet_rules.view.words.arrays import cell_names, is_blank, state_lines
from fuzznet_rules.view.words.piles import PileWords
from fuzznet_rules.view.words.sentences import outcomes, said
from fuzznet_rules.view.words.state import StateWords

_UNDONE = {"is out": "is back in", "is reversed": "goes the usual way again"}


class View:
    """What one seat sees of a game. An onlooker sees every secret. Positions are given as their cells."""

    def __init__(self, compiled: CompiledGame, seat: int = ONLOOKER) -> None:
        self._compiled, self._program, self.seat = compiled, compiled.program, seat
        self.arrays = [array for array in compiled.program.arrays if array.is_in_play]
        labels = compiled.narration.labels
        piles = {pile.loose: pile for pile in self._program.piles}
        self.state_words = [
            PileWords(piles[one], labels.get(one), seat) if one in piles else StateWords(one, labels.get(one), seat)
            for one in self.arrays
            if one.role == "state" and one.shape != "order"
        ]

    @cached_property
    def totals(self) -> Callable[[Sequence[int]], tuple[int, ...]]:
        """Gives each seat's total score. Like `points`, it can fault in the middle of a turn."""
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

    def sees_score(self, seat: int, cells: Sequence[int]) -> bool:
        """Whether that seat's score can be worked out from this view. At the end, all can."""
        secrets, is_over = self._program.secrets, cells[PAUSE] == AT_REST and cells[self._program.over.base]
        return not (secrets and self.seat) or bool(
            is_over or evaluate(secrets.totals_seen[self.seat - 1][seat - 1], cells)
        )

    def veil(self, cells: Sequence[int]) -> Veil:
        """How much of the move that led here is kept from the seat."""
        secrets = self._program.secrets
        return Veil(cells[secrets.veil.base + self.seat - 1]) if secrets and self.seat else Veil.NOTHING

    def seating(self, cells: Sequence[int]) -> list[str]:
        """How the order of play differs from plain turns round the table."""
        filling = Filling(Stencils(self._program.players), cells)
        return [words for _, words, holds in seating(self._program) if filling(holds)]

    def ending(self, cells: Sequence[int]) -> Ending | None:
        """The ending that has been triggered, if any."""
        number = cells[self._program.ending.base]
        return self._program.endings[number - 1] if number else None

    @cached_property
    def outcomes(self) -> list[tuple[Expr, Text]]:
        return outcomes(self._program, self._compiled.narration)

    def result(self, cells: Sequence[int]) -> str:
        """The result of a game that is over, in words."""
        return next(tell(text, cells) for applies, text in self.outcomes if evaluate(applies, cells)).rstrip(". ")

    def said(self, cells: Sequence[int]) -> list[tuple[str, bool]]:
        """What was said on the way here from the last choice, each with whether it is the move's own wording."""
        return list(said(self._compiled.narration, cells, self.seat))

    def _as_left(self, cells: Sequence[int], rest: Sequence[int], arrays: Iterable[Array]) -> list[int]:
        """The cells, with each of `arrays` that is blank put back as it was at the `rest` just gone by, if any."""
        left = list(cells)
        for array in arrays if rest else ():
            if is_blank(array, cells, self.seat):
                left[array.cells] = rest[array.cells]
        return left

    def whole_state(self, cells: Sequence[int], arrays: Container[Array]) -> list[str]:
        """The lines for these arrays, under the names that the rule files use."""
        return [line for array in self.arrays if array in arrays for line in state_lines(array, cells)]

    def changes(self, before: Sequence[int], after: Sequence[int], rest: Sequence[int]) -> tuple[str, ...]:
        """What a move did. If it ended a turn at `rest`, the next turn's resets go without saying."""
        left = tuple(self._as_left(after, rest, (one for one in self.arrays if one.reset)))
        told = [
            words for one in self.state_words if one.is_changed(before, left) for words in one.changes(before, left)
        ]
        old, new = self.seating(before), self.seating(after)
        told += (one for one in new if one not in old)
        told += (
            _UNDONE[words].join(one.split(words)) for one in old if one not in new for words in _UNDONE if words in one
        )
        if (ending := self.ending(after)) is not self.ending(before) and ending:
            told.append(f"the end is triggered: {ending.title}")
        return tuple(told)

    def sees_a_card_come(self, before: Sequence[int], after: Sequence[int]) -> bool:
        """Whether the changes name a card that a pile has gained."""
        piles = (one for one in self.state_words if isinstance(one, PileWords))
        return any(one.has_gained(before, after) for one in piles if one.is_changed(before, after))

    def value(self, cell: int, before: Sequence[int], after: Sequence[int]) -> str:
        """One cell, even one that only claims can read, and whether a turn changed it."""
        array = next(array for array in self._program.arrays if array.base <= cell < array.base + array.size)
        words, moved = array.domain.sort.words, before[cell] != after[cell] and array.role != "trace"
        name = cell_names(array)[cell - array.base]
        return f"{name} {f'goes from {words(before[cell])} to' if moved else 'is'} {words(after[cell])}"

    def observation(self, cells: Sequence[int]) -> str:
        """The whole view as text, so that no two positions that this seat can tell apart read the same."""
        if self._program.secrets and self.seat:
            system = (one for one in self.arrays if one.role == "system")
            seen = [int(cells[array.base + index]) for array, index in seen_cells(list(system), self.seat)]
            tops = [
                len(pile.contents(cells, row)[0])
                for pile in self._program.piles
                if pile.order
                for row in range(pile.rows)
                if sees_row(pile, self.seat, row)
            ]
            state = [f"{name}: {value}" for name, value in state_data(self._program, self.seat, cells).items()]
            return "\n".join([*state, f"so far: {' '.join(map(str, seen + tops))}"])
        paused = " ".join(str(int(value)) for value in (cells[PAUSE], *cells[len(self._program.initial) :]))
        return "\n".join([*self.whole_state(cells, self.arrays), f"paused at: {paused}"])

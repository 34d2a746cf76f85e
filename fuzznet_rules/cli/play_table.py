"""What lies on the table in `fuzznet play`: the rules' pictures, the decks, the state that no picture shows, and the
scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from fuzznet_rules.cli.play_pictures import Drawing, aligned, arrays_shown
from fuzznet_rules.cli.terminal import plain
from fuzznet_rules.engine.game import cells_of
from fuzznet_rules.engine.replay import cell_names, is_blank, is_set, reset_each, rows
from fuzznet_rules.ir.domains import PLAYER
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.lowering.declarations import PILES
from fuzznet_rules.ir.lowering.pictures import Picture
from fuzznet_rules.playtest.sitting import Sitting

_SHORT_ROW = 6
_GAP = 4


@dataclass(frozen=True)
class Panel:
    title: str
    lines: list[Text]
    key: dict[str, str] = field(default_factory=dict)


def _state_lines(array: Array, cells: Sequence[int], *, whole: bool) -> Iterator[str]:
    """Unless `whole`, empty sets are left out, as are the entries of a long table that are still blank."""
    words = array.domain.sort.words
    if not array.axes:
        yield f"{array.name}: {words(cells[array.base])}"
        return
    if [axis.sort for axis in array.axes] == [PLAYER]:
        values = zip(cell_names(array), cells[array.base :], strict=False)
        yield ", ".join(f"{name}: {words(value)}" for name, value in values)
        return
    for name, row in rows(array, cells):
        if array.domain is PILES:
            piles = {pile: [card for card in row if row[card] == pile] for pile in PILES.values}
            draw_pile, face_up, *others = PILES.values
            rest = [f"{', '.join(piles[pile])} {words(pile)}" for pile in others if piles[pile]]
            rest.insert(0, f"{len(piles[draw_pile])} to draw")
            yield f"{name}: {', '.join(piles[face_up]) or 'none'} face up  ({'; '.join(rest)})"
        elif whole or any(row.values()):
            every = not is_set(array) and (whole or len(row) <= _SHORT_ROW) and array.domain.sort is not PLAYER
            kept = {key: value for key, value in row.items() if value or every}
            listed = kept if is_set(array) else (f"{key}: {words(value)}" for key, value in kept.items())
            yield f"{name} = {{{', '.join(listed)}}}"


class TableView:
    def __init__(self, sitting: Sitting, console: Console) -> None:
        self._sitting, self._console = sitting, console
        self._lowered = lowered = sitting.engine.lowered
        self._reads = [(picture, arrays_shown(picture)) for picture in lowered.pictures]
        self._last_shown: list[Panel] = []

    def show(self, *, changes_only: bool = False, everything: bool = False) -> None:
        """Pictures that never change, and state that a picture already shows, come only with `everything`."""
        pictures = [
            self._picture(picture)
            for picture, reads in self._reads
            if everything or any(array.domain is not PILES for array in reads)  # The decks have their own panel.
        ]
        panels = [panel for panel in (*pictures, *self._state(everything), self._scores()) if panel.lines]
        wanted = [panel for panel in panels if not changes_only or panel not in self._last_shown]
        self._last_shown = panels
        shelves: list[list[Panel]] = []
        used = self._console.width
        for panel in wanted:
            width = max(line.cell_len for line in (Text(panel.title), *panel.lines)) + _GAP
            if (used := used + width) > self._console.width:
                shelves.append([])
                used = width
            shelves[-1].append(panel)
        key = {meaning: sign for panel in wanted for meaning, sign in panel.key.items()}
        lines = [Text()]
        for shelf in shelves:
            blocks = ([Text(plain(panel.title), "bold"), *panel.lines, Text()] for panel in shelf)
            lines += aligned(list(zip_longest(*blocks, fillvalue=Text())), _GAP)
        if key:
            lines += (Text("Key: " + ", ".join(f"{sign} {meaning}" for meaning, sign in key.items()), "dim"), Text())
        self._console.print(Text("\n").join(lines), soft_wrap=True)

    def _picture(self, picture: Picture) -> Panel:
        try:
            drawing = Drawing(picture, cells_of(self._sitting.position), unicode=not self._console.options.ascii_only)
        except RuleFault as fault:
            return Panel(picture.title, [Text(plain(f"This can't be drawn: {fault}"))])
        return Panel(picture.title, drawing.lines(), drawing.key())

    def _state(self, everything: bool) -> Iterator[Panel]:
        cells, program = cells_of(self._sitting.position), self._lowered.program
        pictured = {array for _, reads in self._reads for array in reads}
        # Dice that have just been reset aren't worth showing, but dice that rolled their lowest faces are.
        rolled = any(step.player is None for step in self._sitting.this_turn)
        idle = [] if rolled else reset_each("turn", self._lowered)
        decks, others = list[str](), list[str]()
        for array in program.arrays:
            unused = array in idle and is_blank(array, cells)
            if array.role == "state" and (everything or array.domain is PILES or not (unused or array in pictured)):
                (decks if array.domain is PILES else others).extend(_state_lines(array, cells, whole=everything))
        if ending := cells[program.ending.base]:
            others.append(f"The end is triggered: {program.endings[ending - 1].title}.")
        for title, lines in (("Cards", decks), ("In play", others)):
            yield Panel(title, [Text(plain(line)) for line in lines])

    def _scores(self) -> Panel:
        position, lines = self._sitting.position, []
        try:
            for seat, total in enumerate(position.scores):
                points = [(line.title, line.points[seat]) for line in self._lowered.program.score_lines]
                parts = [f"{title} {n}" for title, expr in points if (n := evaluate(expr, cells_of(position)))]
                detail = f"  ({', '.join(parts)})" if parts and len(points) > 1 else ""
                lines.append(Text.assemble(f"seat {seat + 1}: {total}", (plain(detail), "dim")))
        except RuleFault as fault:
            lines = [Text(plain(f"These can't be worked out yet: {fault}"))]
        return Panel("Scores", lines)

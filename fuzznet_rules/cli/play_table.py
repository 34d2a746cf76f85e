"""What lies on the table in `fuzznet play`: the rules' pictures, the decks, the state that no picture shows, and the
scores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from fuzznet_rules.cli.play_pictures import TextPicture, aligned
from fuzznet_rules.cli.terminal import plain
from fuzznet_rules.game.in_progress import GameInProgress
from fuzznet_rules.game.positions import cells_of
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.view.arrays import is_blank
from fuzznet_rules.view.scenes import Scene

_GAP = 4


@dataclass(frozen=True)
class Panel:
    title: str
    lines: list[Text]
    key: dict[str, str] = field(default_factory=dict)


class Tabletop:
    def __init__(self, game: GameInProgress, console: Console) -> None:
        self._game, self._console = game, console
        self._view = game.playable.view
        self._last_shown: list[Panel] = []

    def show(self, *, changes_only: bool = False, everything: bool = False) -> None:
        """Pictures that never change, and state that a picture already shows, come only with `everything`."""
        pictures = [
            self._picture(scene)
            for scene in self._view.scenes
            if everything or any(array.shape != "deck" for array in scene.arrays)  # The decks have their own panel.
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

    def _picture(self, scene: Scene) -> Panel:
        rested = any(step.ends_turn for step in self._game.steps[-1:])
        cells = self._view.pictured(cells_of(self._game.position), rested=rested)
        try:
            picture = TextPicture(scene, cells, unicode=not self._console.options.ascii_only)
        except (RuleFault, RulesError) as fault:
            return Panel(scene.picture.title, [Text(plain(f"This can't be drawn: {fault}".partition("\n")[0]))])
        return Panel(scene.picture.title, picture.lines(), picture.key())

    def _state(self, everything: bool) -> Iterator[Panel]:
        view, cells = self._view, cells_of(self._game.position)
        decks, others = (
            [one for one in view.arrays if one.role == "state" and (one.shape == "deck") == is_deck]
            for is_deck in (True, False)
        )
        if not everything:
            # Dice that have just been reset aren't worth showing, but dice that rolled their lowest faces are.
            rolled = any(step.player is None for step in self._game.this_turn)
            others = [one for one in others if rolled or one.reset != "turn" or not is_blank(one, cells)]
            others = [one for one in others if not any(one in scene.arrays for scene in view.scenes)]
        ending = [f"The end is triggered: {one.title}."] if (one := view.ending(cells)) else []
        for title, arrays, more in (("Cards", decks, []), ("In play", others, ending)):
            lines = view.whole_state(cells, arrays) if everything else view.state(cells, arrays)
            yield Panel(title, [Text(plain(line)) for line in (*lines, *more)])

    def _scores(self) -> Panel:
        cells, lines = cells_of(self._game.position), []
        try:
            points = self._view.points(cells)
            for seat, total in enumerate(self._view.totals(cells)):
                parts = [f"{line.title} {by_seat[seat]}" for line, by_seat in points.items() if by_seat[seat]]
                detail = f"  ({', '.join(parts)})" if parts and len(points) > 1 else ""
                lines.append(Text.assemble(f"seat {seat + 1}: {total}", (plain(detail), "dim")))
        except RuleFault as fault:
            lines = [Text(plain(f"These can't be worked out yet: {fault}"))]
        return Panel("Scores", lines)

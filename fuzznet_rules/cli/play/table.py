"""What a seat sees on the table in `fuzznet play`: the rules' pictures, the decks, the state that no picture shows,
and the scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from fuzznet_rules.cli.output.standing import team_total
from fuzznet_rules.cli.output.terminal import plain
from fuzznet_rules.cli.play.pictures import TextPicture, aligned, loose_tiles
from fuzznet_rules.game.positions import cells_of
from fuzznet_rules.game.session.in_progress import GameInProgress
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.pictures import TableLayout
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.phrases import listed, sentence_case
from fuzznet_rules.view.pictures.scenes import Placed, Scene
from fuzznet_rules.view.stencils import Json
from fuzznet_rules.view.words.arrays import is_blank
from fuzznet_rules.view.words.piles import PileWords
from fuzznet_rules.view.words.state import StateWords

_GAP = 4
_FEW_TILES = 8
"""A pile with up to so many different tiles is drawn beside the table."""


@dataclass(frozen=True)
class Panel:
    title: str
    lines: list[Text]
    key: dict[str, str] = field(default_factory=dict)


class Tabletop:
    def __init__(self, game: GameInProgress, console: Console) -> None:
        self._game, self._console = game, console
        self._view, self._table = game.playable.view, game.playable.table
        self._last_shown: list[Panel] = []

    def show(self, seat: int = ONLOOKER, *, changes_only: bool = False, everything: bool = False) -> None:
        """Prints the table as a seat sees it. Pictures that never change, and state that a picture already shows, come
        only with `everything`."""
        self._view, steps = self._game.playable.view_of(seat), self._game.steps
        cells = self._table.pictured(cells_of(self._game.position), steps[-1].rest if steps else (), seat)
        seen = self._table.describe(cells, seat)
        pictures = [self._picture(scene, marks, cells) for scene, marks in self._scenes(seen, cells, everything)]
        every = (*pictures, *self._tiles_in_hand(seen), *self._state(seen, everything), self._scores(seen["standing"]))
        panels = [panel for panel in every if panel.lines]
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

    def _scenes(self, seen: Json, cells: Sequence[int], everything: bool) -> Iterator[tuple[Scene, Sequence[Placed]]]:
        marks = {self._table.zones[zone["number"]].scene: zone.get("marks") for zone in seen["zones"]}
        for scene in self._table.scenes:
            if scene in marks and (
                everything or any(array.shape != "deck" for array in scene.arrays)
            ):  # Decks have a panel.
                yield scene, list(dict.fromkeys(Placed.described(one, self._table.faces) for one in marks[scene]))
            elif everything and not scene.is_live:
                yield scene, scene.marks_before_set_up(cells)

    def _picture(self, scene: Scene, marks: Sequence[Placed], cells: Sequence[int]) -> Panel:
        try:
            scene.marks(cells, self._view.seat)  # The description leaves out what faults, and a designer wants to know.
        except (RuleFault, RulesError) as fault:
            return Panel(scene.picture.title, [Text(plain(f"This can't be drawn: {fault}".partition("\n")[0]))])
        picture = TextPicture(scene, marks, unicode=not self._console.options.ascii_only)
        return Panel(scene.picture.title, picture.lines(), picture.key())

    def _tiles_in_hand(self, seen: Json) -> Iterator[Panel]:
        layouts = [one.picture.layout for one in self._table.scenes if isinstance(one.picture.layout, TableLayout)]
        for place in (place for zone in seen["zones"] for place in zone.get("places", ()) if layouts):
            tiles = sorted({card["value"] for card in place["cards"] or () if self._table.faces[card["face"]].rim})
            if 0 < len(tiles) <= _FEW_TILES:
                yield Panel(sentence_case(place["label"]), loose_tiles(layouts[0], tiles))

    def _state(self, seen: Json, everything: bool) -> Iterator[Panel]:
        view, cells = self._view, cells_of(self._game.position)
        # Dice that have just been reset aren't worth showing, but dice that rolled their lowest faces are.
        rolled = any(step.player is None for step in self._game.this_turn)
        notes = [f"{sentence_case(line['words'])}." for line in seen["lines"] if not line["state"]]
        notes += [f"The end is triggered: {ending}."] if (ending := seen["standing"]["ending"]) else []
        for title, more in (("Cards", []), ("In play", notes)):
            arrays = [one for one in view.arrays if one.role == "state" and (one.shape == "deck") == (title == "Cards")]
            names = {one.name for one in arrays if rolled or one.reset != "turn" or not is_blank(one, cells, view.seat)}
            lines = (
                self._whole_state(arrays, cells)
                if everything
                else (one["words"] for one in seen["lines"] if one["state"] in names)
            )
            yield Panel(title, [Text(plain(line)) for line in (*lines, *more)])

    def _whole_state(self, arrays: Sequence[Array], cells: Sequence[int]) -> Iterator[str]:
        """The lines for these arrays, even for what the rules have no words for."""
        view, piles = self._view, {pile.loose: pile for pile in self._game.playable.program.piles}
        for array in (one for one in arrays if one.shape != "order"):
            if array in piles:
                yield from PileWords(piles[array], None, view.seat).lines(cells, self._game.playable.program.players)
            elif array.seen_by != "all" and view.seat != ONLOOKER:
                yield from StateWords(array, None, view.seat).lines(cells, self._game.playable.program.players)
            else:
                yield from view.whole_state(cells, [array])

    def _scores(self, standing: Json) -> Panel:
        program, lines = self._game.playable.program, list[Text]()
        contest, scores = program.contest, [one["points"] for one in standing["totals"] or ()]
        for at, total in enumerate(scores):
            parts = [f"{line['title']} {own}" for line in standing["lines"] if (own := line["seats"][at]["points"])]
            detail = f"  ({', '.join(parts)})" if parts and standing["lines"][1:] else ""
            lines.append(
                Text.assemble(f"seat {at + 1}: {'secret' if total is None else total}", (plain(detail), "dim"))
            )
        for team in contest.teams:
            together = team_total(team, scores) if scores else None
            noun = "seats" if len(team.seats) > 1 else "seat"
            name = f"{team.title} ({noun} {listed(map(str, team.seats))})"
            lines.append(Text(plain(name if together is None else f"{name}: {together}")))
        if contest.is_cooperative and program.players > 1:
            lines.append(Text("All win or lose together.", "dim"))
        title = "Scores (lowest wins)" if contest.lowest_wins else "Scores"
        return Panel(title if program.score_lines else "Sides", lines)

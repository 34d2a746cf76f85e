"""What a seat sees on the table in `fuzznet play`: the rules' pictures, the decks, the state that no picture shows,
and the scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, product, zip_longest

from rich.console import Console
from rich.text import Text

from fuzznet_rules.cli.output.standing import team_total
from fuzznet_rules.cli.output.terminal import plain
from fuzznet_rules.cli.play.pictures import TextPicture, aligned, loose_tiles
from fuzznet_rules.game.positions import cells_of
from fuzznet_rules.game.session.in_progress import GameInProgress
from fuzznet_rules.ir.expressions import Array, cells_read
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.pictures import FEW_TILES, TableLayout
from fuzznet_rules.ir.secrets import ONLOOKER, sees_row, sees_size
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.phrases import counted, listed, sentence_case
from fuzznet_rules.view.pictures.scenes import Scene
from fuzznet_rules.view.words.arrays import is_blank
from fuzznet_rules.view.words.piles import PileWords
from fuzznet_rules.view.words.state import StateWords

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

    def show(self, seat: int = ONLOOKER, *, changes_only: bool = False, everything: bool = False) -> None:
        """Prints the table as a seat sees it. Pictures that never change, and state that a picture already shows, come
        only with `everything`."""
        self._view = self._game.playable.view_of(seat)
        pictures = [
            self._picture(scene)
            for scene, whole in zip(self._view.scenes, self._game.playable.view.scenes, strict=True)
            if scene.picture.marks or not whole.picture.marks  # An empty picture would pass for an empty hand.
            if everything or any(array.shape != "deck" for array in scene.arrays)  # The decks have their own panel.
        ]
        panels = [
            panel
            for panel in (*pictures, *self._tiles_in_hand(), *self._state(everything), self._scores())
            if panel.lines
        ]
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
        rest = self._game.steps[-1].rest if self._game.steps else ()
        cells = self._view.pictured(cells_of(self._game.position), rest)
        try:
            picture = TextPicture(scene, cells, unicode=not self._console.options.ascii_only)
        except (RuleFault, RulesError) as fault:
            return Panel(scene.picture.title, [Text(plain(f"This can't be drawn: {fault}".partition("\n")[0]))])
        return Panel(scene.picture.title, picture.lines(), picture.key())

    def _tiles_in_hand(self) -> Iterator[Panel]:
        view, cells = self._view, cells_of(self._game.position)
        layouts = [one.picture.layout for one in view.scenes if isinstance(one.picture.layout, TableLayout)]
        for layout, words in product(layouts[:1], view.state_words):
            if isinstance(words, PileWords) and layout.can_draw(words.pile.cards):
                for row, label in enumerate(words.labels):
                    tiles = sorted(set(chain(*words.pile.contents(cells, row))))
                    if words.is_seen(row) and 0 < len(tiles) <= FEW_TILES:
                        yield Panel(sentence_case(label), loose_tiles(layout, tiles))

    def _state(self, everything: bool) -> Iterator[Panel]:
        view, cells = self._view, cells_of(self._game.position)
        decks, others = (
            [one for one in view.arrays if one.role == "state" and (one.shape == "deck") == is_deck]
            for is_deck in (True, False)
        )
        if not everything:
            # Dice that have just been reset aren't worth showing, but dice that rolled their lowest faces are.
            rolled = any(step.player is None for step in self._game.this_turn)
            others = [one for one in others if rolled or one.reset != "turn" or not is_blank(one, cells, view.seat)]
            others = [one for one in others if not any(one in scene.arrays for scene in view.scenes)]
        notes = [] if everything else list(self._unpictured_sizes(others, cells))
        notes += [f"{sentence_case(words)}." for words in view.seating(cells)]
        notes += [f"The end is triggered: {one.title}."] if (one := view.ending(cells)) else []
        for title, arrays, more in (("Cards", decks, []), ("In play", others, notes)):
            lines = self._whole_state(arrays, cells) if everything else view.state(cells, arrays)
            yield Panel(title, [Text(plain(line)) for line in (*lines, *more)])

    def _unpictured_sizes(self, listed_already: Sequence[Array], cells: Sequence[int]) -> Iterator[str]:
        """The sizes of the unseen piles that nothing else shows. A picture of one's own hand doesn't say how many cards
        the others hold."""
        view = self._view
        piles = [one for one in view.state_words if isinstance(one, PileWords) and one.array not in listed_already]
        marks = (mark for scene in view.scenes for mark in scene.picture.marks if piles)
        pictured = cells_read(*(value for mark in marks for value in mark.readings()))
        for words, row, label in ((one, row, label) for one in piles for row, label in enumerate(one.labels)):
            pile = words.pile
            is_told = sees_row(pile, view.seat, row) or pile.held.base + row in pictured
            if not is_told and sees_size(pile, view.seat, row) and (size := cells[pile.held.base + row]):
                yield f"{label}: {counted(size, 'card')}"

    def _whole_state(self, arrays: Sequence[Array], cells: Sequence[int]) -> Iterator[str]:
        """The lines for these arrays, even for what the rules have no words for."""
        view, piles = self._view, {pile.loose: pile for pile in self._game.playable.program.piles}
        for array in (one for one in arrays if one.shape != "order"):
            if array in piles:
                yield from PileWords(piles[array], None, view.seat).lines(cells)
            elif array.seen_by != "all" and view.seat != ONLOOKER:
                yield from StateWords(array, None, view.seat).lines(cells)
            else:
                yield from view.whole_state(cells, [array])

    def _scores(self) -> Panel:
        program, cells = self._game.playable.program, cells_of(self._game.position)
        contest, lines, scores = program.contest, list[Text](), list[int | None]()
        try:
            for at, total in enumerate(program.totals if program.score_lines else ()):
                if not self._view.sees_score(at + 1, cells):
                    scores.append(None)
                    lines.append(Text(f"seat {at + 1}: secret"))
                    continue
                scores.append(evaluate(total, cells))
                points = ((line.title, evaluate(line.points[at], cells)) for line in program.score_lines)
                parts = [f"{title} {own}" for title, own in points if own]
                detail = f"  ({', '.join(parts)})" if parts and len(program.score_lines) > 1 else ""
                lines.append(Text.assemble(f"seat {at + 1}: {scores[at]}", (plain(detail), "dim")))
        except RuleFault as fault:
            lines, scores = [Text(plain(f"These can't be worked out yet: {fault}"))], []
        for team in contest.teams:
            together = team_total(team, scores) if scores else None
            noun = "seats" if len(team.seats) > 1 else "seat"
            name = f"{team.title} ({noun} {listed(map(str, team.seats))})"
            lines.append(Text(plain(name if together is None else f"{name}: {together}")))
        if contest.is_cooperative and program.players > 1:
            lines.append(Text("All win or lose together.", "dim"))
        title = "Scores (lowest wins)" if contest.lowest_wins else "Scores"
        return Panel(title if program.score_lines else "Sides", lines)

"""The step-through viewer. Each mark and each text is stored once, and a move lists only the marks that it switches."""

from collections.abc import Hashable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Generic, TypeVar

from markupsafe import Markup
from pydantic import BaseModel

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.game.replay import Replay, Step
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.characters import visible
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.rulebook.drawing import Drawing, seat_class
from fuzznet_rules.rulebook.templating import asset, in_script, render
from fuzznet_rules.rulebook.wording import variant_words
from fuzznet_rules.view.scenes import LAYERS, Placed
from fuzznet_rules.view.sentences import sentence

T = TypeVar("T", bound=Hashable)
_SIGNATURE = '<meta name="generator" content="fuzznet replay">'
"""Tells a file that the viewer wrote from any other."""
_SEAL = b"\n<!-- fuzznet digest "


@dataclass(frozen=True)
class Showing:
    """How a game is offered. It opens at move `moment`, where `why` says what has come about. `play_fields` start the
    same game in `play.html`."""

    name: str
    title: str
    moment: int = 0
    why: str = ""
    play_fields: dict[str, str] | None = None


class _Game(BaseModel):
    id: str
    title: str
    outcome: str
    moment: int
    why: str
    play: dict[str, str] | None
    steps: list[tuple[int, int, int, list[int], list[int], int]]
    """The start and then each move: the seat or 0, its notation, words and changes, marks switched, and the scores."""


class _Data(BaseModel):
    texts: list[str]
    scores: list[tuple[int, ...]]
    marks: list[tuple[int, int, str, str, int]]
    """Its picture, its layer, its SVG, its description, and a number that it keeps when it only makes room."""
    games: list[_Game]


class _Numbered(Generic[T]):
    def __init__(self) -> None:
        self.numbers: dict[T, int] = {}

    def __call__(self, value: T) -> int:
        return self.numbers.setdefault(value, len(self.numbers))


@dataclass(frozen=True)
class _Panel:
    seat: int
    css: str
    drawings: list[tuple[int, Drawing]]


class Viewer:
    """Any number of games of one variant."""

    def __init__(self, playable: Playable, drawings: list[Drawing]) -> None:
        self.playable = playable
        self._drawings = [drawing for drawing in drawings if drawing.scene.is_live]
        self._texts, self._scores = _Numbered[str](), _Numbered[tuple[int, ...]]()
        self._marks = _Numbered[tuple[int, Placed]]()
        self._games: dict[str, _Game] = {}

    def add(self, game: Replay, shown: Showing) -> str:
        """Returns the game's id, which is its name unless another game has that."""
        view, cells, steps = self.playable.view, None, []
        showing: list[tuple[Placed, ...]] = [()] * len(self._drawings)
        said = tuple(words for words, _ in view.said(cells_of(game.start))) if game.start else ()
        position = game.start
        for step in [Step(None, "", (), game.start, said=said), *game.steps]:
            position, switched = step.after or position, []
            cells = view.pictured(cells_of(step.after), rested=step.ends_turn) if step.after else cells
            for number, drawing in enumerate(self._drawings if cells else ()):
                old, new = showing[number], drawing.scene.marks(cells or ())
                if new is not old:
                    changed = set(old) ^ set(new)
                    switched += [self._marks((number, mark)) for mark in old + new if mark in changed]
                    showing[number] = new
            scores = self._scores(self._score(position) if position else ())
            texts = self._texts(step.move), self._texts(step.words), [*map(self._texts, step.changes)]
            steps.append((step.player or 0, *texts, switched, scores))
        name = shown.name
        while name in self._games and (self._games[name].title, self._games[name].steps) != (shown.title, steps):
            name += "-again"
        about = {"title": shown.title, "moment": shown.moment, "why": shown.why, "play": shown.play_fields}
        self._games[name] = _Game.model_validate({"id": name, "outcome": self._outcome(game), "steps": steps, **about})
        return name

    def _score(self, position: Position) -> tuple[int, ...]:
        """A scoring line need not make sense until set-up is done."""
        try:
            view, cells = self.playable.view, cells_of(position)
            return (*(one for points in view.points(cells).values() for one in points), *view.totals(cells))
        except RuleFault:
            return ()

    def _outcome(self, game: Replay) -> str:
        if isinstance(game.problem, IllegalMove):
            return f"The record stops here. {game.problem}."
        if game.problem:
            return f"The rules fault here: {game.problem.site.describe(game.problem.value)}."
        if not (game.last and game.last.is_over):
            return "The moves end here, before the game does."
        view, cells = self.playable.view, cells_of(game.last)
        return f"The game is over: {(ending := view.ending(cells)) and ending.title}. {sentence(view.result(cells))}"

    def _key(self) -> list[tuple[Markup, str]]:
        used = [[mark for at, mark in self._marks.numbers if at == number] for number in range(len(self._drawings))]
        entries = (entry for drawing, marks in zip(self._drawings, used, strict=True) for entry in drawing.key(marks))
        return [*{meaning: (swatch, meaning) for swatch, meaning in reversed([*entries])}.values()][::-1]

    def html(self) -> Markup:
        marks, identities = [], _Numbered[Hashable]()
        for number, mark in self._marks.numbers:
            drawing = self._drawings[number]
            svg, words = drawing.mark(mark, stressed=True), drawing.scene.mark_words(mark)
            marks.append((number, LAYERS.index(mark.shape), str(svg), words, identities((number, mark.identity))))
        data = _Data(
            texts=[*self._texts.numbers], scores=[*self._scores.numbers], marks=marks, games=[*self._games.values()]
        )
        seats = range(self.playable.program.players + 1)
        panels = [
            _Panel(seat, seat_class(seat), [pair for pair in enumerate(self._drawings) if pair[1].picture.seat == seat])
            for seat in (*seats[1:], 0)
        ]
        return render(
            "viewer",
            data=in_script(data.model_dump_json()),
            games=data.games,
            panels=[panel for panel in panels if panel.drawings],
            seats=seats[1:],
            lines=self.playable.program.score_lines,
            key=self._key(),
        )


def _sealed(page: bytes) -> bytes:
    return page + _SEAL + f"{sha256(page).hexdigest()} -->\n".encode()


def write_page(path: Path, playable: Playable, title: str, game: Replay) -> None:
    """One file, with its styles and script inside it. It replaces only another of its kind that nobody has changed."""
    if path.exists():
        old = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b""
        if _SIGNATURE.encode() not in old[:200]:
            raise error("not-ours", f"{path} exists, and fuzznet didn't write it", help="name another file")
        body, sealed, _ = old.rpartition(_SEAL)
        if sealed and old.rstrip() != _sealed(body).rstrip():
            raise error("not-ours", f"{path} has been changed since fuzznet wrote it", help="name another file")
    title = visible(title)
    compiled = playable.compiled
    viewer = Viewer(playable, [*map(Drawing, playable.view.scenes)])
    viewer.add(game, Showing("record", title))
    page = render(
        "standalone",
        signature=Markup(_SIGNATURE),
        game=compiled.rules.title,
        variant=variant_words(compiled.rules, compiled.variant),
        title=title,
        styles=Markup(asset("pictures.css") + asset("viewer.css")),
        script=Markup(asset("viewer.js")),
        viewer=viewer.html(),
    )
    write_atomically(path.resolve() if path.is_symlink() else path, _sealed(page.encode(errors="replace")))

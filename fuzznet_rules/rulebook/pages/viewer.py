"""The step-through viewer. Each mark and each text is stored once, and a move lists only the marks that it switches."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

from markupsafe import Markup
from pydantic import BaseModel

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.game.replay import Replay, Step, as_seen_by
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.characters import visible
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.rulebook.drawing.listing import Listing, is_on_show
from fuzznet_rules.rulebook.drawing.svg import Drawing, seat_class
from fuzznet_rules.rulebook.pages.wording import contest_words, variant_words
from fuzznet_rules.rulebook.templating import asset, in_script, render
from fuzznet_rules.view.pictures.scenes import LAYERS, Placed
from fuzznet_rules.view.words.sentences import sentence

T = TypeVar("T", bound=Hashable)
_SIGNATURE = '<meta name="generator" content="fuzznet replay">'
"""Tells a file that the viewer wrote from any other."""
_SEAL = b"\n<!-- fuzznet digest "


@dataclass(frozen=True)
class GameOnShow:
    """How a game is offered. It opens at move `moment`, where `why` says what has come about. `play_fields` start the
    same game in `play.html`."""

    name: str
    title: str
    moment: int = 0
    why: str = ""
    play_fields: dict[str, str] | None = None


_Steps: TypeAlias = list[tuple[int, int, int, list[int], list[int], int, list[int]]]
"""The start and then each move: the seat or 0, its notation, words and changes, marks switched, the scores, and the
lines of state."""
_Scores: TypeAlias = tuple[int | str, ...]


class _Game(BaseModel):
    id: str
    title: str
    outcome: str
    moment: int
    why: str
    play: dict[str, str] | None
    sides: list[_Steps]
    """The game's steps as an onlooker sees them, and then as each seat does if the game has secrets."""


class _Data(BaseModel):
    texts: list[str]
    scores: list[_Scores]
    marks: list[tuple[int, int, str, str, int]]
    """For each mark: its picture, layer, SVG and description, and a number that it keeps when it only makes room."""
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
    """Steps through any number of games of one variant."""

    def __init__(self, playable: Playable, drawings: list[Drawing]) -> None:
        self.playable = playable
        self._drawings = [drawing for drawing in drawings if drawing.scene.is_live]
        self._texts, self._scores = _Numbered[str](), _Numbered[_Scores]()
        self._marks = _Numbered[tuple[int, Placed]]()
        self._games: dict[str, _Game] = {}
        program = playable.program
        self._seats = range(1 + program.players * bool(program.secrets))
        lists_state = program.piles or program.secrets or program.seating
        self._listings = [Listing(playable.view_of(seat), playable.view.scenes) for seat in self._seats if lists_state]

    def add(self, game: Replay, shown: GameOnShow) -> str:
        """Adds a game and returns its id, which is its name unless another game has that."""
        name, sides = shown.name, [self._steps(game, seat) for seat in self._seats]
        while name in self._games and (self._games[name].title, self._games[name].sides) != (shown.title, sides):
            name += "-again"
        about = {"title": shown.title, "moment": shown.moment, "why": shown.why, "play": shown.play_fields}
        self._games[name] = _Game.model_validate({"id": name, "outcome": self._outcome(game), "sides": sides, **about})
        return name

    def _as_seen(self, game: Replay, seat: int) -> Iterator[Step]:
        said = self.playable.view_of(seat).said(cells_of(game.start)) if game.start else ()
        yield Step(None, "", (), before := game.start, said=tuple(words for words, _ in said))
        for step in game.steps:
            if seat and not step.after and step.player != seat:
                yield Step(step.player, "?", (), None)
            else:
                yield as_seen_by(seat, before, step) if before else step
            before = step.after

    def _steps(self, game: Replay, seat: int) -> _Steps:
        view, position, cells, steps = self.playable.view_of(seat), game.start, None, []
        showing: list[tuple[Placed, ...]] = [()] * len(self._drawings)
        pairs = zip(view.scenes, self.playable.view.scenes, strict=True)
        scenes = [own for own, whole in pairs if whole.is_live]
        for step in self._as_seen(game, seat):
            position, switched = step.after or position, []
            cells = view.pictured(cells_of(step.after), step.rest) if step.after else cells
            for number, scene in enumerate(scenes if cells else ()):
                old, new = showing[number], scene.marks(cells or ())
                if new is not old:
                    changed = set(old) ^ set(new)
                    switched += [self._marks((number, mark)) for mark in old + new if mark in changed]
                    showing[number] = new
            scores = self._scores(self._score(position, seat) if position else ())
            texts = self._texts(step.shown), self._texts(step.words), [*map(self._texts, step.changes)]
            lines = self._listings[seat].lines(cells_of(position)) if self._listings and position else ()
            steps.append((step.player or 0, *texts, switched, scores, [self._texts(line) for line, _ in lines]))
        return steps

    def _score(self, position: Position, seat: int) -> _Scores:
        """The table's cells, row by row. A scoring line need not make sense until set-up is done."""
        view, cells, contest = self.playable.view_of(seat), cells_of(position), self.playable.program.contest
        try:
            rows, payoffs = [*view.points(cells).values(), totals := view.totals(cells)], position.payoffs
        except RuleFault:
            return ()
        seen = [view.sees_score(at + 1, cells) for at in range(len(totals))]
        found: list[int | str] = [one if seen[at] else "?" for row in rows for at, one in enumerate(row)]
        for side in (contest.side_of(at + 1) for at in range(len(totals)) if contest.teams):
            found.append(sum(totals[one - 1] for one in side) if all(seen[one - 1] for one in side) else "?")
        return (*found[: len(found) * bool(self.playable.program.score_lines)], *payoffs)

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
            contest=self.playable.program.contest,
            about=contest_words(self.playable.program),
            sides=self._seats[1:],
            kept_from=lambda scene: " ".join(str(seat) for seat in self._seats if not is_on_show(scene, seat)),
        )


def _sealed(page: bytes) -> bytes:
    return page + _SEAL + f"{sha256(page).hexdigest()} -->\n".encode()


def write_page(path: Path, playable: Playable, title: str, game: Replay) -> None:
    """Writes the viewer as one file, with its styles and script inside it. It replaces only another of its kind that
    nobody has changed."""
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
    viewer.add(game, GameOnShow("record", title))
    page = render(
        "standalone",
        signature=Markup(_SIGNATURE),
        game=compiled.rules.title,
        variant=variant_words(compiled.rules, compiled.variant),
        title=title,
        styles=Markup(asset("pictures.css") + asset("viewer.css")),
        script=Markup(asset("fitting.js") + asset("viewer.js")),
        viewer=viewer.html(),
    )
    write_atomically(path.resolve() if path.is_symlink() else path, _sealed(page.encode(errors="replace")))

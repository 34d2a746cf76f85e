"""The step-through viewer. Each text is stored once, and a move lists only the numbers that it changes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

from markupsafe import Markup
from pydantic import BaseModel

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.replay import Replay, Step, as_seen_by
from fuzznet_rules.ir.program import PAUSE
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.language.characters import visible
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.phrases import sentence
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.drawing.kit import TABLE_SCRIPTS, kit
from fuzznet_rules.rulebook.drawing.svg import Easel
from fuzznet_rules.rulebook.pages.wording import variant_words
from fuzznet_rules.rulebook.templating import asset, in_script, render

VIEWER_SCRIPTS = (*TABLE_SCRIPTS, "table/viewer.js")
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


_Steps: TypeAlias = list[tuple[int, int, int, list[int]]]
"""The start and then each move: the seat or 0, and the texts of its notation, its words and its changes."""


class _Game(BaseModel):
    id: str
    title: str
    outcome: str
    moment: int
    why: str
    play: dict[str, str] | None
    sides: list[_Steps]
    """The game's steps as an onlooker sees them, and then as each seat does if the game has secrets."""
    tables: list[list[list[int]]]
    """For the same watchers, or for all if there is only one: by step, the place and the new value of each number that
    changes among the cells and the values that fill the table's stencil."""


class Viewer:
    """Steps through any number of games of one variant."""

    def __init__(self, playable: Playable, easel: Easel) -> None:
        self.playable, self._easel, program = playable, easel, playable.program
        self._texts: dict[str, int] = {}
        self._games: dict[str, _Game] = {}
        self._seats = range(1 + program.players * bool(program.secrets))
        self._cells = [
            PAUSE,
            *(cell for one in program.arrays if one.is_in_play for cell in range(one.base, one.base + one.size)),
        ]

    def _text(self, words: str) -> int:
        return self._texts.setdefault(words, len(self._texts))

    def add(self, game: Replay, shown: GameOnShow) -> str:
        """Adds a game and returns its id, which is its name unless another game has that."""
        name, sides = shown.name, [self._steps(game, seat) for seat in self._seats]
        while name in self._games and (self._games[name].title, self._games[name].sides) != (shown.title, sides):
            name += "-again"
        has_secret_dice = any(one.seen_by != "all" for one in self.playable.table.dice)
        tables = [list(self._tables(game, seat)) for seat in (self._seats if has_secret_dice else [ONLOOKER])]
        about = {"title": shown.title, "moment": shown.moment, "why": shown.why, "play": shown.play_fields}
        self._games[name] = _Game.model_validate(
            {"id": name, "outcome": self._outcome(game), "sides": sides, "tables": tables, **about}
        )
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
        steps = self._as_seen(game, seat)
        return [
            (one.player or 0, self._text(one.shown), self._text(one.words), [*map(self._text, one.changes)])
            for one in steps
        ]

    def _tables(self, game: Replay, seat: int) -> Iterator[list[int]]:
        table, first, last = self.playable.table, len(self.playable.program.initial), dict[int, int]()
        for position, rest in ((game.start, ()), *((step.after, step.rest) for step in game.steps)):
            cells = table.pictured(cells_of(position), rest, seat) if position else None
            now = (
                {**{at: cells[at] for at in self._cells}, **dict(enumerate(table.survey(cells), first))}
                if cells
                else last
            )
            yield [int(one) for at, value in now.items() if value != last.get(at, 0) for one in (at, value)]
            last = now

    def _outcome(self, game: Replay) -> str:
        if isinstance(game.problem, IllegalMove):
            return f"The record stops here. {game.problem}."
        if game.problem:
            return f"The rules fault here: {game.problem.site.describe(game.problem.value)}."
        if not (game.last and game.last.is_over):
            return "The moves end here, before the game does."
        view, cells = self.playable.view, cells_of(game.last)
        return f"The game is over: {(ending := view.ending(cells)) and ending.title}. {sentence(view.result(cells))}"

    def html(self, top: str = "", scripts: Sequence[str] = VIEWER_SCRIPTS) -> Markup:
        """`top` leads to the top of the site, from which it is to load the `scripts`."""
        games, table = [*self._games.values()], self.playable.table
        data = {
            "texts": [*self._texts],
            "games": [one.model_dump() for one in games],
            "cells": len(self.playable.program.initial),
        }
        data |= {"values": len(table.values), "kit": kit(table, self._easel)}
        written = in_script(json.dumps(data, separators=(",", ":")))
        return render("viewer", data=written, games=games, sides=self._seats[1:], scripts=scripts, top=top)


def _sealed(page: bytes) -> bytes:
    return page + _SEAL + f"{sha256(page).hexdigest()} -->\n".encode()


def standalone_page(playable: Playable, game: Replay, shown: GameOnShow) -> str:
    """The viewer with one game, and with its styles, scripts and art inside it."""
    compiled = playable.compiled
    viewer = Viewer(playable, Easel(compiled, art := ArtShelf()))
    viewer.add(game, shown)
    page = render(
        "standalone",
        signature=Markup(_SIGNATURE),
        game=compiled.rules.title,
        variant=variant_words(compiled.rules, compiled.variant),
        title=shown.title,
        styles=Markup("".join(map(asset, ("pictures.css", "table.css", "viewer.css")))),
        script=Markup("".join(map(asset, (*(["links.js"] if shown.play_fields else []), *VIEWER_SCRIPTS)))),
        viewer=viewer.html(scripts=()),
    )
    return art.embedded(page)


def write_page(path: Path, playable: Playable, title: str, game: Replay) -> None:
    """Writes the viewer as one file. It replaces only another of its kind that nobody has changed."""
    if path.exists():
        old = path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b""
        if _SIGNATURE.encode() not in old[:200]:
            raise error("not-ours", f"{path} exists, and fuzznet didn't write it", help="name another file")
        body, sealed, _ = old.rpartition(_SEAL)
        if sealed and old.rstrip() != _sealed(body).rstrip():
            raise error("not-ours", f"{path} has been changed since fuzznet wrote it", help="name another file")
    page = standalone_page(playable, game, GameOnShow("record", visible(title)))
    write_atomically(path.resolve() if path.is_symlink() else path, _sealed(page.encode(errors="replace")))

"""Opens tables and finds them again. Only those in use, and the last few engines, are kept in memory."""

import asyncio
import os
import re
import secrets
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.game.records.playtest_notes import RULES_FOLDER, one_line
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.files.store import store_beside
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.playtest.bots.names import Schooling
from fuzznet_rules.playtest.bots.opponents import FaultInPlay
from fuzznet_rules.playtest.learning.lessons import Tutor
from fuzznet_rules.playtest.learning.policy import Lesson
from fuzznet_rules.serve import jobs
from fuzznet_rules.serve.guard import is_same_token
from fuzznet_rules.serve.preview.site import Site
from fuzznet_rules.serve.tables.engine import Engine
from fuzznet_rules.serve.tables.journal import Heading, Journal, Seat
from fuzznet_rules.serve.tables.room import FINISHED, Room
from fuzznet_rules.serve.tables.rules_copy import copy_rules
from fuzznet_rules.serve.tables.table import Table
from fuzznet_rules.view.stencils import SPECTATOR

MOST_OPEN, LONGEST_NAME = 1000, 24
_OPEN, _CLOSED = ".table", ".closed"
_IDLE_ROOMS, _IDLE_ENGINES, _BOOKS = 10, 2, 2
_NAME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}-[0-9]{4}-[0-9a-f]{6}")
_EngineKey = tuple[str, str | None, int]


class Place(NamedTuple):
    """A seat as the designer fills it: with a bot, or else with a person, who needn't be named."""

    name: str = ""
    bot: str | None = None


def playtests_beside(rules: Path) -> Path:
    return rules / "playtests" if rules.is_dir() else rules.with_suffix(".playtests")


def _learn(copy: Path, variant: Variant, store: Path, send: jobs.Send) -> None:
    tutor = Tutor(read_rules(copy), variant, Schooling(), store)
    try:
        send(tutor.saved() or tutor.teach())
    except FaultInPlay as found:
        raise found.fault from None


def _bot_name(bot: str) -> str:
    return sentence_case(f"{spoken(bot.replace('mcts', 'search').replace(':', ' '))} bot")


def _seats(places: Sequence[Place]) -> list[Seat]:
    seats = []
    for number, (typed, bot) in enumerate(places, 1):
        name = _bot_name(bot) if bot else one_line(typed.replace(":", " "))[:LONGEST_NAME].strip()
        seats.append(Seat(name=name or f"Seat {number}", bot=bot, token=None if bot else secrets.token_urlsafe(16)))
    return seats


class Hall:
    """`folder` holds the finished games, the copies of the rules, and in a folder that git ignores, the tables."""

    def __init__(self, rules: Path, folder: Path, changed: jobs.Changed, warn: Callable[[str], None]) -> None:
        self._rules, self._folder, self._changed, self.warn = rules, folder, changed, warn
        self._tables, self._copies = folder / ".tables", folder / RULES_FOLDER
        self._rooms, self._engines, self._books = dict[str, Room](), dict[_EngineKey, Engine](), dict[str, Site]()
        self._lessons: dict[Engine, asyncio.Task[Lesson]] = {}
        self._loading, self._copying = asyncio.Lock(), asyncio.Lock()
        self._copied: tuple[object, str] = None, ""

    def stop(self) -> None:
        for site in self._books.values():
            site.stop()

    async def _engine(self, key: _EngineKey) -> Engine:
        engine = self._engines.pop(key, None) or await asyncio.to_thread(Engine, self._copies / key[0], *key[1:])
        self._engines[key] = engine
        used = {room.table.engine for room in self._rooms.values()}
        for old in [one for one, kept in self._engines.items() if kept not in used][:-_IDLE_ENGINES]:
            if learning := self._lessons.pop(self._engines.pop(old), None):
                learning.cancel()
        return engine

    async def _teach(self, engine: Engine) -> None:
        if engine not in self._lessons:
            job = partial(_learn, engine.copy, engine.playable.compiled.variant, store_beside(self._rules))
            self._lessons[engine] = asyncio.create_task(jobs.result(job, is_urgent=False))
        engine.lesson = await asyncio.shield(self._lessons[engine])

    async def open(self, version: object, edition: str | None, places: Sequence[Place]) -> str:
        """Opens a table for the rules as they are, and gives its name. `version` changes whenever they do. Raises
        `RulesError` or `OSError`."""
        if len(self._open_journals()) >= MOST_OPEN:
            raise error("too-large", f"{MOST_OPEN:,} tables are open", help="close some")
        async with self._copying:
            if self._copied[0] != version or not (self._copies / self._copied[1]).is_dir():
                self._copied = version, await jobs.result(partial(copy_rules, self._rules, self._copies))
            copy = self._copied[1]
        async with self._loading:
            engine = await self._engine((copy, edition, len(places)))
        for bot in (one.bot for one in places if one.bot):
            engine.check_bot(bot)
        try:
            engine.playable.start()
        except RuleFault as fault:
            raise RulesError(Diagnostic("fault", fault.site.describe(fault.value), fault.site.span)) from None
        name = f"{time.strftime('%Y-%m-%d-%H%M')}-{secrets.token_hex(3)}"
        heading = Heading(
            opened=time.strftime("%Y-%m-%d at %H:%M"),
            title=engine.playable.compiled.rules.title,
            rules=copy,
            edition=engine.playable.compiled.variant.edition,
            seats=_seats(places),
            watching=secrets.token_urlsafe(16),
            seed=secrets.token_hex(32),
        )
        await asyncio.to_thread(self._create, name, heading)
        self._changed.tell()
        return name

    def _create(self, name: str, heading: Heading) -> None:
        self._tables.mkdir(0o700, exist_ok=True)
        if not (ignore := self._tables / ".gitignore").exists():
            write_atomically(ignore, "# Tokens, and games with their secrets.\n*\n")
        Journal(self._tables / f"{name}{_OPEN}").create(heading)

    def _open_journals(self) -> list[Path]:
        names = os.listdir(self._tables) if self._tables.is_dir() else []
        return [self._tables / name for name in sorted(names, reverse=True) if name.endswith(_OPEN)]

    def unfinished(self) -> list[tuple[str, Heading]]:
        return [(path.stem, heading) for path in self._open_journals() if (heading := Journal(path).heading())]

    def _journal(self, name: str) -> Journal | None:
        paths = (self._tables / f"{name}{suffix}" for suffix in (_OPEN, FINISHED) if _NAME.fullmatch(name))
        return next((Journal(path) for path in paths if path.is_file()), None)

    def viewer(self, name: str, token: str) -> int | None:
        """The seat that the token is for, or `SPECTATOR`, or None if it opens nothing."""
        room = self._rooms.get(name)
        if not (heading := room.table.heading if room else (journal := self._journal(name)) and journal.heading()):
            return None
        tokens = {SPECTATOR: heading.watching} | {at: one.token for at, one in enumerate(heading.seats, 1) if one.token}
        return next((viewer for viewer, own in tokens.items() if is_same_token(token, own)), None)

    async def room(self, name: str) -> Room:
        """A table's room, which is kept for as long as anybody is `present` in it. Raises `RulesError` or `OSError`."""
        if name not in self._rooms:
            async with self._loading:
                if name not in self._rooms:
                    self._rooms[name] = await self._load(name)
                    self._rooms[name].play_on()
        room = self._rooms[name] = self._rooms.pop(name)
        for old in [one for one, kept in self._rooms.items() if kept.is_idle][:-_IDLE_ROOMS]:
            del self._rooms[old]
        return room

    async def _load(self, name: str) -> Room:
        if not (journal := self._journal(name)) or not (heading := journal.heading()):
            raise error("bad-record", "this table is closed")
        engine = await self._engine((heading.rules, heading.edition, len(heading.seats)))
        table = await asyncio.to_thread(lambda: Table(heading, engine, journal.entries()))
        room = Room(table, journal, self._folder / f"{name}.txt", self._teach, self.warn)
        await room.try_to_publish()
        return room

    async def close(self, name: str) -> None:
        """Its links stop working. Its journal is kept."""
        async with self._loading:
            if room := self._rooms.get(name):
                await room.close()
            if (journal := self._journal(name)) and journal.path.suffix == _OPEN:
                journal.rename(_CLOSED)
            self._rooms.pop(name, None)
        self._changed.tell()

    def book(self, copy: Path) -> Site:
        """The rulebook of a copy of the rules."""
        if not (site := self._books.pop(copy.name, None)):
            (site := Site(copy, self._changed)).start()
        self._books[copy.name] = site
        for old in [*self._books][:-_BOOKS]:
            self._books.pop(old).stop()
            self._changed.tell()
        return site

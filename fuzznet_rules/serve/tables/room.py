"""The people and the bots at one table, and what they ask of it. A change is on disk before anybody hears of it."""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import legal_moves
from fuzznet_rules.game.records.playtest_notes import one_line
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.phrases import spoken
from fuzznet_rules.playtest.bots.opponents import FaultInPlay
from fuzznet_rules.serve import jobs
from fuzznet_rules.serve.tables.engine import MOST_ASKED, Engine
from fuzznet_rules.serve.tables.journal import Entry, Journal, Noted, TakenBack
from fuzznet_rules.serve.tables.table import Table
from fuzznet_rules.view.stencils import Json

FINISHED = ".finished"
LONGEST_NOTE, MOST_NOTES, MOST_UNDOS = 1000, 200, 200
_BOTS_ALONE_SECONDS, _RETRY_SECONDS = 0.6, 5
_disk, _bots = ThreadPoolExecutor(8), ThreadPoolExecutor(2)


class _Request(BaseModel):
    model_config = ConfigDict(strict=True)

    id: int = Field(ge=0, lt=2**53)


class _AboutPosition(_Request):
    turn: int


class _Move(_AboutPosition):
    do: Literal["move"]
    move: int


class _Why(_AboutPosition):
    do: Literal["why"]
    moves: list[int] = Field(min_length=1, max_length=MOST_ASKED)


class _Undo(_AboutPosition):
    do: Literal["undo"]


class _Answer(_AboutPosition):
    do: Literal["answer"]
    to: int
    """The seat that asked."""
    agrees: bool


class _Note(_Request):
    do: Literal["note"]
    key: str = Field(max_length=40)
    after: int = Field(ge=0, lt=10**9)
    words: str = Field(max_length=LONGEST_NOTE)


Request: TypeAlias = _Move | _Why | _Undo | _Answer | _Note
REQUEST = TypeAdapter[Request](Annotated[Request, Field(discriminator="do")])


class Refused(Exception):
    """The request isn't carried out, for the reason given."""


@dataclass
class _Undoing:
    """A seat's wish to take back its last move, and the seats that have yet to agree."""

    seat: int
    awaited: set[int]


class Room:
    """`record` is where the game goes once it is over. `teach` gets an engine its lesson. `warn` tells the host."""

    def __init__(
        self,
        table: Table,
        journal: Journal,
        record: Path,
        teach: Callable[[Engine], Awaitable[None]],
        warn: Callable[[str], None],
    ) -> None:
        self.table, self.journal, self.changed, self.present = table, journal, jobs.Changed(), Counter[int]()
        self._record, self._teach, self._warn = record, teach, warn
        self._lock, self._playing = asyncio.Lock(), jobs.Slot()
        self._undoing: _Undoing | None = None
        self._refusal: tuple[int, int] | None = None
        """The seat whose wish to take a move back was last refused, and the seat that refused it."""
        self.is_closed = False

    @property
    def is_idle(self) -> bool:
        return not (self.present.total() or self._playing.is_busy or self._lock.locked())

    async def close(self) -> None:
        async with self._lock:
            self.is_closed = True
            self._playing.stop()
        self.changed.tell()

    def publish(self) -> None:
        """Writes the record of a game that can't go on, or adds the latest notes to one that nobody has edited."""
        table, is_new = self.table, self.journal.path.suffix != FINISHED
        if table.actor is not None:
            return
        path = self._record if table.is_over else self._record.with_stem(f"{self._record.stem}-stopped-{table.turn}")
        old, text = path.read_bytes() if path.exists() else None, table.record()
        earlier = (table.record(count).encode(errors="replace") for count in reversed(range(len(table.notes))))
        if (old is None and is_new) or (old and old != text.encode(errors="replace") and old in earlier):
            write_atomically(path, text)
        if table.is_over and is_new:
            self.journal.rename(FINISHED)

    async def try_to_publish(self) -> None:
        """The journal has the game either way, so this is tried again when the table is next opened."""
        try:
            await asyncio.get_running_loop().run_in_executor(_disk, self.publish)
        except OSError as problem:
            self._warn(f"a game's record can't be written: {problem}")

    async def _commit(self, entry: Entry) -> None:
        """Call it with the lock held. It must not be cancelled, or the disk could have what the table doesn't."""
        loop = asyncio.get_running_loop()
        try:
            await loop.run_in_executor(_disk, self.journal.append, entry)
        except OSError as problem:
            self._warn(f"a table can't be saved: {problem}")
            raise Refused("The host's computer can't save this. Tell them, and try again.") from None
        if isinstance(entry, TakenBack):
            await asyncio.to_thread(self.table.apply, entry)
        else:
            self.table.apply(entry)
        if not isinstance(entry, Noted):
            self._undoing = self._refusal = None
        if self.table.actor is None:
            await self.try_to_publish()
        self.changed.tell()
        self.play_on()

    def play_on(self) -> None:
        """Has bots and chance move until a person has to."""
        if not (self._playing.is_busy or self.is_closed) and self._is_for_the_server():
            self._playing.start(self._play())

    def _is_for_the_server(self) -> bool:
        actor, seats = self.table.actor, self.table.heading.seats
        is_wanted = self.present.total() or not all(one.bot for one in seats)
        return actor is not None and bool(is_wanted) and (not actor or seats[actor - 1].bot is not None)

    async def _think(self, bot: str) -> int:
        table, engine = self.table, self.table.engine
        assert table.position
        position, seed, earlier = table.position, table.seed(len(table.moves)), list(table.moves)
        try:
            if engine.is_learner(bot):
                await self._teach(engine)
            return await asyncio.get_running_loop().run_in_executor(
                _bots, engine.bot_move, bot, position, seed, earlier
            )
        except (FaultInPlay, RulesError):
            self._warn(f"the rules broke down while `{bot}` was thinking, so it moved at random; see the verdicts")
            return await asyncio.to_thread(engine.bot_move, "random", position, seed, earlier)

    async def _play(self) -> None:
        table, seats = self.table, self.table.heading.seats
        while True:
            async with self._lock:
                if not self._is_for_the_server():
                    return
                turn, bot = table.turn, seats[table.actor - 1].bot if table.actor else None
            move = await self._think(bot) if bot else None
            await asyncio.sleep(_BOTS_ALONE_SECONDS if all(one.bot for one in seats) else 0)
            try:
                async with self._lock:
                    if table.turn == turn:
                        await self._commit(table.with_chance(move))
            except Refused:
                await asyncio.sleep(_RETRY_SECONDS)

    async def news_for(self, viewer: int, known: tuple[int, int]) -> tuple[str, tuple[int, int]]:
        """All that a viewer may be told now, as JSON. `known` is what the last call gave: how many times moves had been
        taken back, and how many steps there were."""
        async with self._lock:
            table, undoing = self.table, self._undoing
            first = known[1] if known[0] == table.undone else 0
            state = table.state_for(viewer) | {
                "first": first,
                "mayUndo": not table.is_over and table.last_move_of(viewer) is not None,
                "undo": undoing and {"seat": undoing.seat, "awaited": sorted(undoing.awaited)},
                "refusedBy": self._refusal[1] if self._refusal and self._refusal[0] == viewer else None,
            }
            steps = ", ".join(table.steps_for(viewer, first))
            return f'{json.dumps(state).removesuffix("}")}, "steps": [{steps}]}}', (table.undone, len(table.moves) + 1)

    async def handle(self, seat: int, request: Request) -> dict[str, Json]:
        """Carries out a seat's request, and gives the answer. Raises `Refused`."""
        async with self._lock:
            table = self.table
            if self.is_closed or seat < 1:
                raise Refused("This table is closed." if self.is_closed else "A spectator can only watch.")
            if isinstance(request, _Note):
                await self._note(seat, request)
            elif isinstance(request, _Move) and table.made.get(seat) == (request.turn, request.move):
                pass  # It has been sent twice.
            elif request.turn != table.turn:
                raise Refused("The game has moved on.")
            elif isinstance(request, _Undo | _Answer):
                await self._undo(seat, request)
            elif table.actor != seat or not table.position:
                raise Refused("It is not your move.")
            elif isinstance(request, _Why):
                return self._why_not(request.moves)
            elif request.move in legal_moves(table.position)[1]:
                await self._commit(table.with_chance(request.move))
            else:
                raise Refused(f"That is not allowed: {self._why_not([request.move])['words']}.")
            return {}

    def _why_not(self, moves: list[int]) -> dict[str, Json]:
        """The reason of whichever of these moves gets furthest through its rule."""
        engine, position, found = self.table.engine, self.table.position, list[IllegalMove]()
        assert position
        for move in (one for one in moves if any(kind.has(one) for kind in engine.program.move_kinds)):
            try:
                engine.playable.read(position, engine.program.notation(move))
            except IllegalMove as problem:
                is_blind = any(kind.has(move) and engine.program.is_blind(kind) for kind in engine.program.move_kinds)
                found.append(IllegalMove("", problem.reason, None if is_blind else problem.span))
            except RuleFault:
                found.append(IllegalMove("", "the rules don't allow it, and can't say why"))
        places = [one.span.start if one.span else 0 for one in found]
        nearest = [one for one, place in zip(found, places, strict=True) if place == max(places)]
        first = nearest[0] if nearest else IllegalMove("", "there is no such move")
        return {
            "words": spoken(first.reason).replace("`", ""),
            "rule": first.span and engine.rule_at(first.span),
            "isOneOfSeveral": len({one.reason for one in nearest}) > 1,
        }

    async def _note(self, seat: int, note: _Note) -> None:
        own, words = [one.key for one in self.table.notes if one.seat == seat], one_line(note.words)
        if note.key in own:
            return
        if not words or len(own) >= MOST_NOTES:
            raise Refused(f"A seat can leave {MOST_NOTES} notes." if words else "The note is empty.")
        await self._commit(Noted(seat=seat, key=note.key, after=min(note.after, len(self.table.moves)), words=words))

    async def _undo(self, seat: int, request: _Undo | _Answer) -> None:
        table, undoing = self.table, self._undoing
        if isinstance(request, _Undo):
            if table.is_over or table.last_move_of(seat) is None:
                raise Refused("You have no move to take back.")
            if table.undone >= MOST_UNDOS:
                raise Refused(f"Moves can be taken back {MOST_UNDOS} times in a game.")
            if undoing and undoing.seat != seat:
                raise Refused("Somebody else has asked first.")
            people = {at for at, one in enumerate(table.heading.seats, 1) if not one.bot}
            self._undoing = undoing = undoing or _Undoing(seat, people - {seat})
            self._refusal = None
        elif not undoing or undoing.seat != request.to:
            raise Refused("They are no longer asking to take a move back.")
        elif request.agrees:
            undoing.awaited.discard(seat)
        else:
            self._undoing, self._refusal = None, None if seat == undoing.seat else (undoing.seat, seat)
        if self._undoing and not undoing.awaited:
            await self._commit(TakenBack(back_to=table.last_move_of(undoing.seat) or 0))
        self.changed.tell()

"""One hosted game: what has happened in it, what each viewer may know of that, and its record."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Position, legal_moves
from fuzznet_rules.game.records.moves import WrittenMove, entries
from fuzznet_rules.game.records.notices import GameNotice, taken_back
from fuzznet_rules.game.records.playtest_notes import PlaytestNote, played_by
from fuzznet_rules.game.records.record import Record
from fuzznet_rules.game.records.vocabulary import Vocabulary
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.serve.tables.engine import Engine
from fuzznet_rules.serve.tables.journal import Entry, Heading, Moved, Noted, TakenBack
from fuzznet_rules.serve.tables.seat_view import Step, described, told
from fuzznet_rules.view.stencils import SPECTATOR, Json

MOST_MOVES = 20_000
_RECENT = 30
"""How many of the last steps can be shown on the table. Earlier ones are kept only as words."""
_MOST_IN_A_ROW = 200
_BROKEN = "The rules break down here. The designer has the record. You can ask to take your last move back."


class _Told(NamedTuple):
    """A step for each viewer, the spectator last: as JSON, and whether it only deals a card."""

    texts: tuple[str, ...]
    only_deals: tuple[bool, ...]


def _about_undone(note: Noted, left: int) -> Noted:
    """The note's author reads it too, so it can't name a move, which may be another's secret."""
    return note.model_copy(update={"after": left, "words": f"{note.words} (About a move that was then taken back.)"})


class Table:
    """`turn` counts the times that the game has moved on or back, so a request can say which position it is about."""

    def __init__(self, heading: Heading, engine: Engine, past: Iterable[Entry]) -> None:
        self.heading, self.engine, self.turn, self.undone = heading, engine, 0, 0
        self.notices, self.notes = list[GameNotice](), list[Noted]()
        self.made: dict[int, tuple[int, int]] = {}
        """By seat: the turn of its last move, and that move."""
        self.moves, self.movers, self._told = list[int](), list[int](), list[_Told]()
        self._recent = deque([Step(None, 0, engine.playable.start())], maxlen=_RECENT)
        self._tell(self._recent[0])
        try:
            for entry in past:
                self.apply(entry)
        except IllegalMove as problem:
            raise error("bad-record", f"this table's game can't be played by its rules: {problem}") from None

    @property
    def position(self) -> Position | None:
        """None if the rules have faulted."""
        return self._recent[-1].after

    @property
    def is_over(self) -> bool:
        return bool(self.position and self.position.is_over)

    @property
    def actor(self) -> int | None:
        """The seat to move, 0 for chance, or None if the game can't go on."""
        is_open = self.position and not self.position.is_over and len(self.moves) < MOST_MOVES
        return self.position.player or 0 if self.position and is_open else None

    def _step(self, position: Position, move: int) -> Step:
        try:
            return Step(position, move, *self.engine.playable.advance(position, move))
        except RuleFault:
            return Step(position, move, None)

    def seed(self, number: int) -> str:
        """The luck of a move goes by its number, so taking one back brings no new roll."""
        return f"{self.heading.seed} {number}"

    def with_chance(self, move: int | None) -> Moved:
        """The entry for a legal move, or for chance's, with whatever chance then does. Nothing changes yet."""
        position, moves = self.position, list[int]()
        while (
            position
            and not position.is_over
            and len(moves) < _MOST_IN_A_ROW
            and (move is not None or not position.player)
        ):
            moves.append(self.engine.luck(position, self.seed(len(self.moves) + len(moves))) if move is None else move)
            position, move = self._step(position, moves[-1]).after, None
        return Moved(moves=[*map(self.engine.playable.notation, moves)])

    def _tell(self, step: Step) -> None:
        viewers = (*range(1, len(self.heading.seats) + 1), SPECTATOR)
        found = [told(self.engine, step, viewer) for viewer in viewers]
        texts = [json.dumps(one) for one in found]
        shared = (texts[texts.index(text)] for text in texts)
        self._told.append(_Told(tuple(shared), tuple(one["told"]["isDealt"] for one in found)))

    def apply(self, entry: Entry) -> None:
        match entry:
            case Moved():
                for text in entry.moves:
                    if not (position := self.position):
                        raise IllegalMove(text, "the rules have faulted")
                    move = self.engine.playable.read(position, text)
                    self.made[position.player or 0] = self.turn, move
                    self.moves.append(move)
                    self.movers.append(position.player or 0)
                    self._recent.append(self._step(position, move))
                    self._tell(self._recent[-1])
                self.turn += 1
            case TakenBack():
                self._go_back(entry.back_to)
            case Noted():
                self.notes.append(entry)

    def _go_back(self, left: int) -> None:
        recent = deque([Step(None, 0, self.engine.playable.start())], maxlen=_RECENT)
        for move in self.moves[:left]:
            assert recent[-1].after
            recent.append(self._step(recent[-1].after, move))
        undone = [*map(self.engine.playable.notation, self.moves[left:])]
        self.notices = [replace(one, after=min(one.after, left)) for one in self.notices]
        self.notices.append(taken_back(left, f"seat {self.movers[left]}", undone))
        self.notes = [_about_undone(one, left) if one.after > left else one for one in self.notes]
        del self.moves[left:], self.movers[left:], self._told[left + 1 :]
        self._recent, self.turn, self.undone = recent, self.turn + 1, self.undone + 1

    def last_move_of(self, seat: int) -> int | None:
        """How many moves came before it."""
        return next((at for at in reversed(range(len(self.movers))) if self.movers[at] == seat), None)

    def steps_for(self, viewer: int, first: int) -> Iterator[str]:
        """The steps from that number on, as JSON. The recent ones have the table, but for those within a deal."""
        own, oldest = viewer - 1 if viewer > 0 else -1, len(self._told) - len(self._recent)
        for number in range(first, len(self._told)):
            text, pair = self._told[number].texts[own], self._told[number : number + 2]
            if number < oldest or (pair[1:] and all(one.only_deals[own] for one in pair)):
                yield text
            else:
                table = described(self.engine, self._recent[number - oldest], viewer)
                yield f'{text.removesuffix("}")}, "table": {table}}}'

    def state_for(self, viewer: int) -> dict[str, Json]:
        position, actor = self.position, self.actor
        state: dict[str, Json] = {
            "turn": self.turn,
            "actor": actor,
            "isOver": self.is_over,
            "notices": [{"after": one.after, "words": one.words} for one in self.notices],
            "notes": [{"after": one.after, "words": one.words} for one in self.notes if one.seat == viewer],
        }
        if position and actor == viewer:
            state |= {"legal": list(legal_moves(position)[1]), "offers": self.engine.offered(position)}
        if actor is None and not self.is_over:
            state["fault"] = f"A hosted game stops after {MOST_MOVES:,} moves." if position else _BROKEN
        return state

    def _move_lines(self) -> list[str]:
        """Each move with who made it. A name that could be taken for a part of a move is left out."""
        playable, words = self.engine.playable, Vocabulary(self.engine.program.move_kinds)
        moves, names = [*map(playable.notation, self.moves)], {0: "chance"}
        for seat, one in enumerate(self.heading.seats, 1):
            names[seat] = f"seat {seat}"
            own = {move for move, mover in zip(moves, self.movers, strict=True) if mover == seat}
            lines = ((words.named(f"seat {seat} {one.name}: {move}"), move) for move in own)
            if all([*entries(line, words)] == [WrittenMove(move, None, seat, one.name)] for line, move in lines):
                names[seat] += f" {one.name}"
        return [f"{names[seat]}: {move}" for move, seat in zip(moves, self.movers, strict=True)]

    def record(self, notes: int | None = None) -> str:
        """The record, with every secret, and with all the notes or only so many."""
        heading, lines = self.heading, self._move_lines()
        noted = (PlaytestNote(one.after, heading.seats[one.seat - 1].name, one.words) for one in self.notes[:notes])
        asides = [(one.after, one.line(with_secrets=True)) for one in self.notices]
        for after, line in sorted([*asides, *((one.after, one.line()) for one in noted)], key=lambda one: one[0])[::-1]:
            lines.insert(min(after, len(self.moves)), line)
        about = f"{heading.title}, begun on {heading.opened}\n{played_by(heading.rules)}"
        return Record.of(self.engine.playable.compiled.variant, lines).text(about)

"""Game records: plain text that a playtester can type, with header lines and then one move a line."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from fuzznet_rules.game.records.moves import WrittenMove
from fuzznet_rules.game.records.notices import GameNotice, read_notices
from fuzznet_rules.game.records.reader import FROM_EXAMPLE, HEADERS, RecordReader
from fuzznet_rules.game.records.vocabulary import Vocabulary
from fuzznet_rules.ir.variant import SettingValue, Variant, setting_text
from fuzznet_rules.language.characters import visible
from fuzznet_rules.language.source import Source, Span


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    edition: str | None = None
    players: int | None = None
    settings: dict[str, SettingValue] = {}
    moves: list[str] = []

    @staticmethod
    def of(variant: Variant, moves: list[str]) -> "Record":
        return Record(edition=variant.edition, players=variant.players, settings=dict(variant.settings), moves=moves)

    def text(self, comment: str = "") -> str:
        lines = [f"# {visible(line)}" for line in comment.splitlines()]
        lines += [f"{name}: {value}" for name in HEADERS[:3] if (value := getattr(self, name)) is not None]
        lines += [f"set: {name}={setting_text(value)}" for name, value in self.settings.items()]
        return "\n".join([*lines, "", *self.moves, ""])


@dataclass(frozen=True)
class LocatedRecord:
    record: Record
    headers: dict[str, Span]
    """Where each kind of header line last stands."""
    rows: list[Span]
    """For each move, the row that it is in."""
    entries: list[WrittenMove]
    has_title: bool
    notices: list[GameNotice]
    example: str | None = None
    """The example whose given position the game starts from."""

    @staticmethod
    def of(reader: RecordReader) -> "LocatedRecord":
        single, entries = reader.headers.single, [entry for entry, _ in reader.moves]
        record = Record(
            edition=single.get("edition"),
            players=int(single["players"]) if "players" in single else None,
            settings=reader.headers.settings,
            moves=[entry.move for entry in entries],
        )
        rows = [row for _, row in reader.moves]
        notices = read_notices(reader.source.text, rows)
        return LocatedRecord(
            record, reader.headers.places, rows, entries, bool(reader.titles), notices, single.get(FROM_EXAMPLE)
        )

    def place(self, index: int) -> Span:
        """The span of a move if it stands in its row just as it was read, and otherwise that of the row."""
        row, move = self.rows[index], self.entries[index].move
        if row.text.count(move) != 1:
            return row
        start = row.start + row.text.index(move)
        return Span(row.source, start, start + len(move))


def parse_record(source: Source) -> LocatedRecord:
    """Reads a record without the rules, so a title can't be told from a move. `open_record` reads what people give to a
    command."""
    reader = RecordReader(source, Vocabulary())
    reader.read()
    return LocatedRecord.of(reader)


class ReportedNotice(BaseModel):
    """What every seat was told, and after how many moves."""

    after: int
    words: str


class ReplayReport(BaseModel):
    """What `fuzznet replay --format json` writes. `moves` are those that were played."""

    format: Literal[1] = 1
    ok: bool
    moves: list[str]
    is_over: bool
    scores: list[int | None] | None
    """Each seat's score. With `seat`, None for a score that is kept from that seat."""
    winners: list[int]
    problem: str | None
    inferred: list[int] = []
    """The numbers, from 1, of the moves that the record left out."""
    payoffs: list[int] = Field(default=[], exclude_if=lambda payoffs: not payoffs)
    seat: int | None = Field(default=None, exclude_if=lambda seat: seat is None)
    """The seat that the game is told for."""
    notices: list[ReportedNotice] = Field(default=[], exclude_if=lambda notices: not notices)

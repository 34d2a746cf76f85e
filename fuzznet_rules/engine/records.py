"""Game records: plain text that a playtester can type, with header lines and then one move a line."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from fuzznet_rules.ir.variant import SettingValue, Variant, parse_assignments, setting_text
from fuzznet_rules.language.characters import as_typed
from fuzznet_rules.language.diagnostics import RulesError, did_you_mean, error
from fuzznet_rules.language.source import Source, Span

_HEADERS = ("format", "edition", "players", "set")
_CONTENT = re.compile(r"^[^\S\n]*([^#\s](?:[^#\n]*[^#\s])?)", re.MULTILINE)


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
        lines = [f"# {line}" for line in comment.splitlines()]
        lines += [f"{name}: {value}" for name in _HEADERS[:3] if (value := getattr(self, name)) is not None]
        lines += [f"set: {name}={setting_text(value)}" for name, value in self.settings.items()]
        return "\n".join([*lines, "", *self.moves, ""])


@dataclass(frozen=True)
class LocatedRecord:
    record: Record
    headers: dict[str, Span]
    """Where each kind of header line last stands."""
    moves: list[Span]


def parse_record(source: Source) -> LocatedRecord:
    single: dict[str, str] = {}
    settings: dict[str, SettingValue] = {}
    headers: dict[str, Span] = {}
    moves: list[Span] = []
    for found in _CONTENT.finditer(source.text):
        span = Span(source, *found.span(1))
        key, colon, value = (part.strip() for part in as_typed(found[1]).partition(":"))
        if not colon:
            moves += [span] if key else []
            continue
        if (key := key.casefold()) not in _HEADERS:
            advice = did_you_mean(key, _HEADERS) or f"the headers are {', '.join(_HEADERS)}; start a comment with `#`"
            raise error("bad-record", f"`{key}` is not a header of a game record", span, advice)
        if moves:
            raise error("bad-record", "header lines must come before the first move", span)
        if key in single:
            raise error("bad-record", f"the record has a `{key}` line already", span)
        if key in ("format", "players") and not re.fullmatch(r"[0-9]{1,6}", value):
            raise error("bad-record", f"`{key}` must be a whole number", span)
        if not value:
            raise error("bad-record", f"nothing follows `{key}:`", span)
        headers[key] = span
        if key != "set":
            single[key] = value
            continue
        try:
            [name] = parse_assignments([value])
            settings |= parse_assignments([f"{name}={settings[name]}", value] if name in settings else [value])
        except RulesError as problem:
            raise error("bad-record", problem.diagnostics[0].message, span) from None
    if int(single.get("format", 1)) != 1:
        raise error("bad-record", "this release of fuzznet reads records of format 1 only", headers["format"])
    record = Record(
        edition=single.get("edition"),
        players=int(single["players"]) if "players" in single else None,
        settings=settings,
        moves=[" ".join(as_typed(span.text).split()) for span in moves],
    )
    return LocatedRecord(record, headers, moves)


class ReplayReport(BaseModel):
    """What `fuzznet replay --format json` writes. `moves` are those that were played."""

    format: Literal[1] = 1
    ok: bool
    moves: list[str]
    is_over: bool
    scores: list[int] | None
    winners: list[int]
    problem: str | None

"""Reads a game record as people type it, as a spreadsheet exports it, or as fuzznet printed it."""

import re
from collections.abc import Container
from dataclasses import dataclass, field

from fuzznet_rules.game.notation import UNKNOWN, fold
from fuzznet_rules.game.records import printed_games as reports
from fuzznet_rules.game.records.moves import WrittenMove, entries
from fuzznet_rules.game.records.rows import Row, rows
from fuzznet_rules.game.records.vocabulary import Vocabulary, nearest
from fuzznet_rules.ir.variant import SettingValue, parse_assignments
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean, error
from fuzznet_rules.language.source import Source, Span

HEADERS = ("format", "edition", "players", "set")
_HEADER = re.compile(rf"({'|'.join(HEADERS)})(?:\s*(:)|\s*[=,]|\s)[\s,]*(.*)", re.IGNORECASE)
FROM_EXAMPLE = "from-example"
_FROM_EXAMPLE = re.compile(rf"{FROM_EXAMPLE}\s*:[\s,]*(.*)", re.IGNORECASE)
_PLAIN_MOVE = re.compile(r"[^\W\d]\w*(?: (?:-?\w+|\{[-\w, ]*\}))*")
_LAYOUT = re.compile(r"[-=_*|:~`+, ]+|```\w+|sep=.?|[0-9]+[.)]")
_HEADING = re.compile(r"(?:move|action)s?:?", re.IGNORECASE)
_LABEL = re.compile(r"(?:game|match|round|session|playtest|table)(?: (?:no\. ?)?[0-9]+)?|title|date|event|notes?")
_AS_COMMENT = "start a title or a note with `#`"


@dataclass
class Headers:
    single: dict[str, str] = field(default_factory=dict)
    settings: dict[str, SettingValue] = field(default_factory=dict)
    places: dict[str, Span] = field(default_factory=dict)

    def add(self, key: str, value: str, span: Span) -> None:
        if key in self.single:
            raise error("bad-record", f"the record has a `{key}` line already", span)
        if key in ("format", "players") and not re.fullmatch(r"[0-9]{1,6}", value):
            raise error("bad-record", f"`{key}` must be a whole number", span)
        if not value:
            raise error("bad-record", f"nothing follows `{key}:`", span)
        if key == "format" and int(value) != 1:
            raise error("bad-record", "this release of fuzznet reads records of format 1 only", span)
        self.places[key] = span
        if key != "set":
            self.single[key] = value
            return
        earlier = [f"{name}={was}" for name, was in self.settings.items()]
        try:
            self.settings = parse_assignments([*earlier, *re.split(r"[,;](?=\s*(?:\w[^,;=]*\.)?\w+\s*=)", value)])
        except RulesError as problem:
            raise error("bad-record", problem.diagnostics[0].message, span) from None


class RecordReader:
    """Reads a record's headers and moves. `read_headers` needs only the names of the moves, and says which game's
    vocabulary `read` needs."""

    def __init__(self, source: Source, vocabulary: Vocabulary, names: Container[str] = (), title: str = "") -> None:
        self.source, self.words, self.names, self.title = source, vocabulary, names, title
        self.headers = Headers()
        self.moves: list[tuple[WrittenMove, Span]] = []
        """Each move with its row."""
        self.titles: list[Row] = []
        self.warnings: list[Diagnostic] = []
        self._variant: tuple[re.Match[str], Span] | None = None
        self._in_report = " player" in source.text and bool(reports.VARIANT.search(source.text))

    def read_headers(self) -> None:
        for row in rows(self.source, self.words):
            if reports.STEP.fullmatch(_typed(row)) or (self._is_named(row) and (self._variant or not self._in_report)):
                break
            self._header(row)
        self._apply_variant()

    def read(self) -> None:
        for row in rows(self.source, self.words):
            if self._header(row) or not (found := self._entries(row)):
                continue
            if not self.moves and self._may_be_title(row, found):
                self.titles.append(row)
            else:
                self._add(row, found)
        self._apply_variant()
        # With no game under it, a title is as likely to be the only move, or the start of some other document.
        take = self._pass_title if self.moves or self.headers.places else lambda row: self._add(row, self._entries(row))
        for row in self.titles:
            take(row)

    def _is_named(self, row: Row) -> bool:
        return fold(row.text.partition(" ")[0]) in self.names and ":" not in row.text and "=" not in row.text

    def _header(self, row: Row) -> bool:
        if self._variant_line(row):
            return True
        if found := _FROM_EXAMPLE.fullmatch(row.text):
            key, value, has_colon = FROM_EXAMPLE, found[1], True
        elif found := _HEADER.fullmatch(row.text):
            key, value, has_colon = found[1].lower(), found[3], bool(found[2])
        else:
            return False
        if not has_colon:
            is_value = "=" in value if key == "set" else value.isdecimal() or (key == "edition" and " " not in value)
            if not is_value or (key in self.names and "=" not in row.text):
                return False
        if self.moves:
            raise error("bad-record", "header lines must come before the first move", row.span, self._first_move())
        self.headers.add(key, value, row.span)
        return True

    def _first_move(self) -> str:
        entry, span = self.moves[0]
        return f"line {span.line} is read as the move `{entry.move}`; {_AS_COMMENT}"

    def _variant_line(self, row: Row) -> bool:
        if "player" not in row.text or not (found := reports.VARIANT.fullmatch(row.span.text)):
            return False
        if not self.moves:
            self._variant = found, row.span
        elif "they differ" in row.text or reports.STEP.search(self.source.text, row.span.end):
            raise error("bad-record", "a second game starts here", row.span, "keep one game in a record")
        return True

    def _apply_variant(self) -> None:
        """Fills in missing headers from the variant line, which `diff` follows with headers that say the same."""
        if self._variant:
            found, span = self._variant
            for key in ("edition", "players"):
                if key not in self.headers.single:
                    self.headers.add(key, found[key], span)
            if found["settings"] and not self.headers.settings:
                self.headers.add("set", found["settings"][1:], span)

    def _entries(self, row: Row) -> list[WrittenMove]:
        is_plain = self.words.is_move(row.text) if self.words.lengths else _PLAIN_MOVE.fullmatch(row.text)
        if is_plain:
            self._in_report = False
            return [WrittenMove(row.text)]
        typed = self.words.named(_typed(row))
        if step := reports.STEP.fullmatch(typed):
            self._in_report = False
            if len(found := list(entries(step[3], self.words))) == 1:
                move = UNKNOWN if not step[2] and reports.INFERRED.match(typed, step.end(3)) else found[0].move
                return [found[0]._replace(move=move, number=int(step[1][:9]), seat=int(step[2] or 0))]
        if reports.CUT_SHORT.fullmatch(typed):
            advice = "replay the record that the report names instead"
            raise error("bad-record", "the start of this game was left out when it was printed", row.span, advice)
        if not self.moves and _HEADING.fullmatch(row.text):
            return []
        if reports.CLOSING.fullmatch(typed):
            self._in_report = True
        elif not (reports.ASIDE.fullmatch(typed) or _LAYOUT.fullmatch(row.text)):
            found = list(entries(row.text, self.words))
            if not self._in_report or (found and self._is_typed_into_report(found[0].move)):
                return found
        return []

    def _is_typed_into_report(self, move: str) -> bool:
        is_near_game = bool(self.moves or self._variant) and len(move.split()) <= 1 + max(
            map(max, self.words.lengths.values()), default=-1
        )
        return self.words.is_move(move) or bool(
            is_near_game and _PLAIN_MOVE.fullmatch(move) and self.words.resembles_move(move)
        )

    def _may_be_title(self, row: Row, found: list[WrittenMove]) -> bool:
        text = fold(row.text)
        key, colon, value = text.partition(":")
        if not self.words.lengths or any(self.words.is_move(one.move) for one in found):
            return False
        if self.title and text.startswith(self.title) and not self.words.resembles_move(text.removeprefix(self.title)):
            return not self.words.is_name(_first(text)) or text == self.title
        if _LABEL.fullmatch(key.strip()) and not nearest(_first(key), self.words.lengths):
            return not (colon and self.words.resembles_move(value))
        is_like_header = colon and key.strip().isidentifier() and not re.fullmatch(r"\D+ \D+", value.strip())
        if "=" in text or is_like_header or _mistyped_header(key):
            return False
        if found[0].seat is not None or found[0].name or re.match(r"\(?[0-9]+[.)](?![0-9])", text):
            return False
        # Moves are written in small letters, so only a gap sets such a line apart from them.
        looks_plain = row.text.islower() and _PLAIN_MOVE.fullmatch(row.text) and not self._stands_apart(row)
        return not (looks_plain or self.words.resembles_move(row.text))

    def _stands_apart(self, row: Row) -> bool:
        after = re.compile(rf"[^\n]*\n(?:[^\w\n]*\n|\W*(?:{'|'.join(HEADERS)})\s*:)", re.IGNORECASE)
        return bool(after.match(self.source.text, row.span.end))

    def _pass_title(self, row: Row) -> None:
        text = fold(row.text)
        is_doubtful = _PLAIN_MOVE.fullmatch(text) and not (self._stands_apart(row) and " " in text)
        is_doubtful = is_doubtful or (":" in text and not _LABEL.match(text))
        if text != self.title and (is_doubtful or re.search(r"\b(edition|players)\b", text)):
            message = "this line is read as a title, not as a move or a header"
            self.warnings.append(Diagnostic("bad-record", message, row.span, _AS_COMMENT, severity="warning"))

    def _add(self, row: Row, found: list[WrittenMove]) -> None:
        first = found[0]
        # Seth and Bet are too like `set` to be doubted.
        is_header = first.name and first.name.isalpha() and _mistyped_header(first.name) not in (None, "set")
        if ":" in first.move or (is_header and not self.moves):
            key = fold(first.name or first.move.partition(":")[0])
            advice = did_you_mean(key, HEADERS) or f"the headers are {', '.join(HEADERS)}; {_AS_COMMENT}"
            message = f"`{key}` is not a header of a game record"
            if not first.name:
                message += ", and no move follows it"
            raise error("bad-record", message, row.span, advice)
        if not all(one.move for one in found):
            raise error("bad-record", "this names a seat, but no move follows it", row.span)
        if not self.moves and self.words.lengths and not self.words.is_name(_first(first.move)):
            self._refuse_as_header(row)
        self.moves += [(entry, row.span) for entry in found]

    def _refuse_as_header(self, row: Row) -> None:
        if self.words.resembles_move(row.text) and nearest(_first(fold(row.text)), self.words.lengths):
            return
        if header := _mistyped_header(row.text) or ("set" if "=" in row.text else None):
            like = "set: NAME=VALUE" if header == "set" else f"{header}: ..."
            raise error("bad-record", "this is neither a header nor a move", row.span, f"did you mean `{like}`?")


def _typed(row: Row) -> str:
    """The row as typed: the whole line, since what fuzznet prints has commas of its own, and may quote a `#`."""
    text, end = row.span.source.text, row.span.end
    line = text[row.span.start : end + len(text[end : end + 10_000].partition("\n")[0])]
    return " ".join((line if row.span.text.count("(") > row.span.text.count(")") else row.span.text).split())


def _first(text: str) -> str:
    return text.partition(" ")[0]


def _mistyped_header(text: str) -> str | None:
    """The header that `text` nearly is, alone or with a value that would suit it."""
    first, *rest = re.findall(r"\w+", fold(text)) or [""]
    header = nearest(first, HEADERS)
    return header if not rest or (len(rest) == 1 and (header == "edition" or rest[0].isdecimal())) else None

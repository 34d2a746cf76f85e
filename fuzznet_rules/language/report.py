"""What `fuzznet check --format json` writes."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.source import Span


class Location(BaseModel):
    """A place in a file. Lines and columns count characters from 1. The end is just past the last character."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int

    @staticmethod
    def of(span: Span) -> "Location":
        end = Span(span.source, span.end, span.end)
        return Location(
            file=_encodable(span.file), line=span.line, column=span.column, end_line=end.line, end_column=end.column
        )


class Related(BaseModel):
    message: str
    place: Location


class Mistake(BaseModel):
    severity: Literal["error", "warning"]
    code: str
    message: str
    place: Location | None
    related: list[Related]
    note: str | None
    help: str | None


class CheckReport(BaseModel):
    format: Literal[1] = 1
    ok: bool
    diagnostics: list[Mistake]
    tables: list[str] = Field(default=[], exclude_if=lambda tables: not tables)
    """What was made of each table."""

    @staticmethod
    def of(diagnostics: Sequence[Diagnostic], tables: Sequence[str] = ()) -> "CheckReport":
        findings = [
            Mistake(
                severity=one.severity,
                code=one.code,
                message=_encodable(one.message),
                place=Location.of(one.span) if one.span else None,
                related=[Related(message=words, place=Location.of(span)) for span, words in one.related],
                note=one.note and _encodable(one.note),
                help=one.help and _encodable(one.help),
            )
            for one in diagnostics
        ]
        ok = all(one.severity == "warning" for one in diagnostics)
        return CheckReport(ok=ok, diagnostics=findings, tables=list(tables))


def _encodable(text: str) -> str:
    """The text with escapes for what can't be encoded. File names and arguments can hold bytes that aren't text."""
    return text.encode(errors="backslashreplace").decode()

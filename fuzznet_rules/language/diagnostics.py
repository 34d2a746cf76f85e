"""Located messages about rule files, records and settings."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from fuzznet_rules.language.source import Span


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning. `code` is stable. `related` points at other places that matter, each with a few words."""

    code: str
    message: str
    span: Span | None = None
    help: str | None = None
    related: tuple[tuple[Span, str], ...] = ()
    severity: Literal["error", "warning"] = "error"
    note: str | None = None

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        lines = [f"{place}{self.severity}[{self.code}]: {self.message}"]
        lines += [f"{span}: {words}" for span, words in self.related]
        lines += [f"note: {self.note}"] if self.note else []
        return "\n".join([*lines, f"help: {self.help}"] if self.help else lines)


class RulesError(Exception):
    """The rule files, or what was asked of them, are invalid."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def error(code: str, message: str, span: Span | None = None, help: str | None = None) -> RulesError:
    return RulesError(Diagnostic(code, message, span, help))


def did_you_mean(word: str, candidates: Iterable[str]) -> str | None:
    by_folded = {candidate.casefold(): candidate for candidate in sorted(candidates)[:2000]}
    close = get_close_matches(word.casefold()[:100], by_folded, n=1, cutoff=0.6)
    return f"did you mean `{by_folded[close[0]]}`?" if close else None


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The diagnostics without repeats, by file and place."""
    return sorted(dict.fromkeys(diagnostics), key=lambda d: (d.span.file, d.span.start) if d.span else ("", 0))

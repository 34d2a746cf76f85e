"""Writes to the terminal. Text from users' files is shown as text: it can't carry markup or control codes."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from fuzznet_rules.language.characters import spelled_out, spelling
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.rendering import rows

if TYPE_CHECKING:
    from pydantic import BaseModel

MOST_DIAGNOSTICS = 50
_COLOURS = {"strong": "1", "error": "1;31", "warning": "1;33", "aside": "36"}
_REORDERING = re.compile("[\r\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """The text with control characters spelled out, and those too that could overwrite or reorder a line."""
    return _REORDERING.sub(lambda found: spelling(found[0]), spelled_out(text))


def say(text: str = "") -> None:
    """Prints a result on standard output."""
    print(plain(text))


def say_json(result: "BaseModel") -> None:
    """Prints a result as JSON in ASCII, so that it is valid whatever the encoding of standard output."""
    from pydantic_core import to_json

    fields = _encodable(result.model_dump(mode="json", by_alias=True))
    print(to_json(fields, indent=2, ensure_ascii=True, inf_nan_mode="null").decode())


def _encodable(value: Any) -> Any:
    """The value with any bytes that aren't text, as in a file name, spelled out as they are on the terminal."""
    if isinstance(value, dict):
        return {_encodable(key): _encodable(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_encodable(entry) for entry in value]
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def warn(text: str) -> None:
    """Prints progress or a diagnostic on standard error."""
    print(plain(text), file=sys.stderr)


def in_words(problem: OSError) -> str:
    """The file, if the system names one, and what is wrong with it."""
    why = problem.strerror or str(problem)
    return f"{os.fsdecode(problem.filename)}: {why}" if problem.filename else why


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Prints diagnostics. Past `MOST_DIAGNOSTICS`, warnings give way to errors, but a table's bad cells all show."""
    found = list(diagnostics)
    shown = found if len(found) <= MOST_DIAGNOSTICS else sorted(found, key=lambda one: one.severity)
    shown = [one for at, one in enumerate(shown) if at < MOST_DIAGNOSTICS or (one.span and one.span.source.named)]
    colours = _COLOURS if sys.stderr.isatty() and not os.environ.get("NO_COLOR") and _understands_colour() else {}
    for number, diagnostic in enumerate(shown):
        lines = (
            "".join(
                f"\x1b[{colours[role]}m{plain(text)}\x1b[0m" if role in colours else plain(text) for role, text in row
            )
            for row in rows(diagnostic)
        )
        print("\n".join(["", *lines] if number else lines), file=sys.stderr)
    if len(found) > 1:
        counts = Counter(sorted(one.severity for one in found))
        total = " and ".join(counted(count, severity) for severity, count in counts.items())
        warn(f"\n{total}" + (f"; the first {len(shown)} are shown." if len(shown) < len(found) else "."))


def _understands_colour() -> bool:
    return "WT_SESSION" in os.environ if os.name == "nt" else os.environ.get("TERM") != "dumb"

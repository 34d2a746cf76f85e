"""Writes to the terminal. Text from users' files is shown as text: it can't carry markup or control codes."""

import re
import sys
from collections.abc import Iterable

from fuzznet_rules.language.diagnostics import Diagnostic

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    """A result, on standard output."""
    print(plain(text))


def warn(text: str) -> None:
    """Progress or a diagnostic, on standard error."""
    print(plain(text), file=sys.stderr)


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        warn(str(diagnostic))

"""What every seat was told beside the moves, such as that some were taken back.

A record keeps a notice as a comment, so the moves read the same without it. The play page writes them too.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fuzznet_rules.language.source import Span

NOTICE_LINE = re.compile(r"^[^\S\n]*# told to all: (.+?)(?: \(undone: (.*)\))?[^\S\n]*$\n?", re.MULTILINE)


@dataclass(frozen=True)
class GameNotice:
    after: int
    """How many of the game's moves come before the notice."""
    words: str
    """What every seat is told alike. It names no move, since a seat may not have seen one that was taken back."""
    undone: str = ""
    """The moves that were taken back, with every secret."""

    def line(self, *, with_secrets: bool) -> str:
        undone = f" (undone: {self.undone})" if self.undone and with_secrets else ""
        return f"# told to all: {self.words}{undone}"


def taken_back(after: int, who: str, moves: Sequence[str]) -> GameNotice:
    """The notice for undoing these moves, of which `who` made the first."""
    first = f"{who.capitalize()}'s move {after + 1}"
    if len(moves) == 1:
        words = f"{first} was taken back. It may have shown something."
    else:
        more = "one" if len(moves) == 2 else len(moves) - 1
        words = f"{first} and the {more} after it were taken back. They may have shown something."
    return GameNotice(after, words, "; ".join(moves))


def read_notices(text: str, rows: Sequence[Span]) -> list[GameNotice]:
    """The notices in a record's text. `rows` has the row of each of its moves."""
    starts = [row.start for row in rows]
    return [GameNotice(bisect_left(starts, one.start()), one[1], one[2] or "") for one in NOTICE_LINE.finditer(text)]


def with_notices(lines: Sequence[str], notices: Iterable[GameNotice], *, with_secrets: bool) -> list[str]:
    """A line for each move of a game, with the notices in their places."""
    merged = list(lines)
    for notice in reversed(list(notices)):
        merged.insert(min(notice.after, len(lines)), notice.line(with_secrets=with_secrets))
    return merged

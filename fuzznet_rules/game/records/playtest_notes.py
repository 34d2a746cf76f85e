"""The comments that a hosted game's record has: which rules it was played by, and what its players noted."""

import re
from pathlib import Path
from typing import NamedTuple

from fuzznet_rules.language.characters import visible

RULES_FOLDER = ".rules"
"""Beside the records. It has a folder for each version of the rules, which is a copy of them."""
_PLAYED_BY = re.compile(rf"^# played by the rules in {re.escape(RULES_FOLDER)}/([-0-9a-z]+)[^\S\n]*$", re.MULTILINE)
_NOTE = re.compile(r"^# note after move ([0-9]{1,9}), by ([^:\n]+): (.*)$", re.MULTILINE)


class PlaytestNote(NamedTuple):
    after: int
    who: str
    words: str

    def line(self) -> str:
        return f"# note after move {self.after}, by {self.who}: {one_line(self.words)}"


def one_line(words: str) -> str:
    return " ".join(visible(words).split())


def played_by(version: str) -> str:
    return f"played by the rules in {RULES_FOLDER}/{version}"


def own_rules(record: Path, text: str) -> Path | None:
    """The copy of the rules that the record was played by, if it names one that is still beside it."""
    found = _PLAYED_BY.search(text)
    return folder if found and (folder := record.parent / RULES_FOLDER / found[1]).is_dir() else None


def read_notes(text: str) -> list[PlaytestNote]:
    return [PlaytestNote(int(after), who, words) for after, who, words in _NOTE.findall(text)]

"""Games saved beside the rules. They hold only moves, and are replayed and judged again each time they are used."""

import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.game.records.record import Record, parse_record
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.files.reading import read_source


def file_name(words: str) -> str:
    """A file name for the words. Different words give different names, even where letter case doesn't count."""
    slug = re.sub(r"[^a-z0-9_]+", "-", words.lower()).strip("-")[:80]
    return slug if re.fullmatch(r"[a-z0-9_ ]{1,80}", words) else f"{slug}-{sha256(words.encode()).hexdigest()[:6]}"


def variant_name(variant: Variant) -> str:
    settings = "".join(f" {name}={value}" for name, value in variant.settings)
    return file_name(f"{variant.edition} {variant.players}{settings}")


def record_path(folder: Path, variant: Variant, label: str) -> Path:
    return folder / variant_name(variant) / f"{file_name(label)}.game"


class SavedGames:
    """One variant's saved games. What can't be read or written is passed over, since the search can find it again."""

    def __init__(self, store: Path | None, variant: Variant, read_only: bool = False) -> None:
        self._read_only = read_only
        self._folder = store and store / "games"
        self._variant = variant
        self._saved: dict[str, list[str]] = {}

    def load(self, label: str) -> list[str] | None:
        """The moves saved under `label`. A game saved under the rules' own settings is worth trying under others."""
        return self._read(self._variant, label) or self._read(replace(self._variant, settings=()), label)

    def _read(self, variant: Variant, label: str) -> list[str] | None:
        if self._folder is None:
            return None
        try:
            return parse_record(read_source(record_path(self._folder, variant, label))).record.moves
        except RulesError:
            return None

    def save(self, label: str, moves: list[str]) -> Path | None:
        if self._folder is None or self._read_only:
            return None
        path = record_path(self._folder, self._variant, label)
        try:
            if (self._saved.get(label) or self._read(self._variant, label)) != moves:
                write_atomically(path, Record.of(self._variant, moves).text(label))
        except OSError:
            return None
        self._saved[label] = moves
        return path

"""A table on disk: a line of JSON that says what it is, and then one for each thing that has happened at it."""

import os
import sys
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel, TypeAdapter, ValidationError

from fuzznet_rules.language.diagnostics import error


class Seat(BaseModel):
    """A person has a `token`, and a bot has none."""

    name: str
    bot: str | None = None
    token: str | None = None


class Heading(BaseModel):
    """`rules` names the copy that the game is played by. `seed` decides all its luck, and never leaves the server."""

    format: Literal[1] = 1
    opened: str
    title: str
    rules: str
    edition: str
    seats: list[Seat]
    watching: str
    seed: str


class Moved(BaseModel):
    """A move, and those of chance that followed it."""

    moves: list[str]


class TakenBack(BaseModel):
    """Only so many moves are left."""

    back_to: int


class Noted(BaseModel):
    """`key` is the browser's own, by which a note that is sent again counts once."""

    seat: int
    key: str
    after: int
    words: str


Entry: TypeAlias = Moved | TakenBack | Noted
_ENTRY = TypeAdapter[Entry](Entry)


def _sync_folder(folder: Path) -> None:
    if sys.platform != "win32":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


class Journal:
    def __init__(self, path: Path) -> None:
        self.path, self._length = path, 0

    def create(self, heading: Heading) -> None:
        self.path.touch(0o600, exist_ok=False)
        self.append(heading)
        _sync_folder(self.path.parent)

    def append(self, entry: Entry | Heading) -> None:
        """Returns once the entry is on the disk. If that fails, none of it is."""
        with self.path.open("r+b", buffering=0) as file:
            end, left = file.seek(0, os.SEEK_END), f"{entry.model_dump_json()}\n".encode()
            if end != self._length:
                raise OSError(
                    f"{self.path} has changed; stop any other `fuzznet serve` of these rules, and start again"
                )
            try:
                while left:
                    left = left[file.write(left) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(end)
                raise
            self._length = file.tell()

    def heading(self) -> Heading | None:
        """None if the table is gone, or was never opened to the end."""
        try:
            with self.path.open("rb") as file:
                return Heading.model_validate_json(file.readline())
        except (OSError, ValidationError):
            return None

    def entries(self) -> list[Entry]:
        """A last line that a crash cut short was never acknowledged, and is dropped."""
        data = self.path.read_bytes()
        _, *lines, torn = data.split(b"\n")
        self._length = len(data) - len(torn)
        if torn:
            os.truncate(self.path, self._length)
        try:
            return [*map(_ENTRY.validate_json, lines)]
        except ValidationError:
            raise error("bad-record", f"{self.path} is damaged") from None

    def rename(self, suffix: str) -> None:
        self.path = self.path.replace(self.path.with_suffix(suffix))

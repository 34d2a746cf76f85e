"""The file that `fuzznet play` saves in. It never writes over what somebody else has put there."""

import errno
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.cli.output.terminal import warn
from fuzznet_rules.language.files.reading import encoding_of

_DENIED = (errno.EACCES, errno.EPERM, errno.EROFS)


class RecordFile:
    def __init__(self, path: Path | None, data: bytes = b"") -> None:
        """`data` is what was read from `path`. Its encoding and line ends are kept."""
        self.path, self._seen, self._is_ours = path, data, False
        self._encoding = "utf-8" if data.isascii() and b"\0" not in data else encoding_of(data)
        text = data.decode(self._encoding, "replace")
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self._line_end = found[0] if (found := re.search(r"\r\n|\r(?!\r)|\n", text)) else "\n"

    def has_lost_moves(self) -> bool:
        """Whether something else has changed the file since this game was written there."""
        return self._is_ours and self._on_disk() != self._seen

    def move_to(self, path: Path) -> None:
        """Saves in `path` from now on. Raises `FileExistsError` unless the file is new."""
        path.touch(exist_ok=False)
        self.path, self._seen = path, b""

    def write(self, text: str) -> None:
        data = (self._mark + text.replace("\n", self._line_end)).encode(self._encoding, "replace")
        if self.path is None:
            self._move_aside(Path("game.txt"), 1)
        elif self._on_disk() not in (self._seen, None):
            self._leave(self.path, "has been changed by something else")
        assert self.path
        try:
            write_atomically(Path(os.path.realpath(self.path)), data)
        except OSError as problem:
            if problem.errno not in _DENIED:
                raise
            self._leave(self.path, "is write-protected")
            write_atomically(self.path, data)
        self._seen, self._is_ours = data, True

    def _on_disk(self) -> bytes | None:
        """The file's bytes, or None if there is no such file. What can't be read counts as changed."""
        if self.path is None or not os.path.exists(self.path):
            return None
        with suppress(OSError):
            if self.path.is_file():
                return self.path.read_bytes()
        return self._seen + b"?"

    def _leave(self, path: Path, reason: str) -> None:
        try:
            self._move_aside(path, 2)
        except OSError:
            self._move_aside(Path("game.txt"), 1)
        warn(f"warning: {path} {reason}, so it is left as it is; this game is now saved in {self.path}")

    def _move_aside(self, like: Path, first: int) -> None:
        for number in count(first):
            with suppress(FileExistsError):
                self.move_to(like.with_name(f"{like.stem}-{number}{like.suffix}"))
                return

"""Remembers which queries were found unsatisfiable, and nothing else.

An entry is named by a hash of the solver's version and the whole query, and holds a second hash of them. So an entry
that is stale, cut short, or copied from another query matches nothing.
"""

import contextlib
import os
from hashlib import sha256
from pathlib import Path


class ProofCache:
    def __init__(self, folder: Path, solver_version: str) -> None:
        self._folder = folder
        self._version = solver_version

    def _entry(self, query: str) -> tuple[Path, bytes]:
        asked = sha256(f"{self._version}\n{query}".encode())
        name = asked.hexdigest()
        asked.update(b"\nunsat")
        return self._folder / name, asked.hexdigest().encode()

    def has(self, query: str) -> bool:
        path, seal = self._entry(query)
        try:
            return path.read_bytes() == seal
        except OSError:
            return False

    def add(self, query: str) -> None:
        path, seal = self._entry(query)
        draft = path.with_suffix(f".{os.getpid()}")
        with contextlib.suppress(OSError):  # Without a cache the proof is only done again.
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(seal)
            draft.replace(path)

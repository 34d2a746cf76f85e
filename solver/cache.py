"""Remembers which queries were found unsatisfiable, and in how many steps.

An entry is named by a hash of the solver's version and the whole query, and holds the steps and a second hash of it
all. So an entry that is stale, cut short, or copied from another query matches nothing.
"""

import contextlib
import os
from hashlib import sha256
from pathlib import Path


def _sealed(path: Path, steps: int) -> bytes:
    return f"{steps} {sha256(f'{path.name} unsat {steps}'.encode()).hexdigest()}".encode()


class ProofCache:
    def __init__(self, folder: Path, solver_version: str) -> None:
        self._folder = folder
        self._version = solver_version

    def _path(self, query: str) -> Path:
        return self._folder / sha256(f"{self._version}\n{query}".encode()).hexdigest()

    def steps(self, query: str) -> int | None:
        """How many steps it took to find the query unsatisfiable, if it was."""
        path = self._path(query)
        try:
            steps = int((entry := path.read_bytes()).partition(b" ")[0])
        except (OSError, ValueError):
            return None
        return steps if entry == _sealed(path, steps) else None

    def add(self, query: str, steps: int) -> None:
        path = self._path(query)
        draft = path.with_suffix(f".{os.getpid()}")
        with contextlib.suppress(OSError):  # Without a cache the proof is only done again.
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(_sealed(path, steps))
            draft.replace(path)

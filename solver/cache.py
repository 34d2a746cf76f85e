"""Remembers which queries were found unsatisfiable, and in how many steps.

An entry is named by a hash of the solver's version and the whole query, and holds the proof and a second hash of it
all. So an entry that is stale, cut short, or copied from another query matches nothing.
"""

import contextlib
import os
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple


class Proof(NamedTuple):
    """That a query is unsatisfiable. `core` has the places of the assumptions that it needed."""

    steps: int
    core: tuple[int, ...]


def _sealed(path: Path, proof: Proof) -> bytes:
    numbers = " ".join(map(str, (proof.steps, *proof.core)))
    return f"{numbers} {sha256(f'{path.name} unsat {numbers}'.encode()).hexdigest()}".encode()


class ProofCache:
    def __init__(self, folder: Path, solver_version: str) -> None:
        self._folder = folder
        self._version = solver_version

    def _path(self, query: str) -> Path:
        return self._folder / sha256(f"{self._version}\n{query}".encode()).hexdigest()

    def proof(self, query: str) -> Proof | None:
        path = self._path(query)
        try:
            steps, *core = map(int, (entry := path.read_bytes()).split()[:-1])
        except (OSError, ValueError):
            return None
        return proof if entry == _sealed(path, proof := Proof(steps, tuple(core))) else None

    def add(self, query: str, proof: Proof) -> None:
        path = self._path(query)
        draft = path.with_suffix(f".{os.getpid()}")
        with contextlib.suppress(OSError):  # Without a cache the proof is only done again.
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(_sealed(path, proof))
            draft.replace(path)

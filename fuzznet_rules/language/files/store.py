"""The folder beside the rules that holds whatever can be worked out again: proofs, found games and lessons."""

import os
from contextlib import suppress
from pathlib import Path

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.leftovers import remove_leftovers


def store_beside(rules: Path) -> Path:
    return rules / ".fuzznet" if rules.is_dir() else rules.parent / ".fuzznet" / rules.stem


def prepare_store(store: Path) -> None:
    """Keeps the cache out of git, and clears it of what a killed run left half written."""
    with suppress(OSError):
        for folder, _, _ in os.walk(store):
            remove_leftovers(Path(folder))
        for draft in store.glob(f"proofs/{'[0-9a-f]' * 64}.[0-9]*"):  # The solver's, which only cost a proof if in use.
            draft.unlink(missing_ok=True)
        if not (store / ".gitignore").exists():
            write_atomically(store / ".gitignore", "# Only a cache: it is always safe to delete this folder.\n*\n")

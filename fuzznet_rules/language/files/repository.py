"""Finds the git repository that a file is in."""

import os
from pathlib import Path


def repository_of(path: Path) -> Path | None:
    """The top folder of the repository that the path is in, if any. The path need not exist yet."""
    real = Path(os.path.realpath(path))
    return next((folder for folder in (real, *real.parents) if os.path.exists(folder / ".git")), None)

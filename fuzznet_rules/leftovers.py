"""Temporary files and folders that a killed run can't leave behind for long: the next run in that folder removes them.

A process holds a shared lock on a folder while it has something temporary there, and the system drops that lock when
the process dies. So whatever is there while nobody holds the lock is a leftover. Where folders can't be locked, as on
Windows, only what is a day old counts as one. Nobody waits for the lock, since any program may hold it, so the same
goes for what is made while another is clearing the folder, and its name says so.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = ".fuzznet-unfinished-"
_RANDOM_BYTES = 8
_NAMES = _PREFIX + "[0-9a-f]" * 2 * _RANDOM_BYTES
_UNLOCKED = "-unlocked"
_DAY = 24 * 60 * 60


def _lock(folder: Path, held: ExitStack, *, alone: bool) -> None:
    """Locks the folder until `held` closes. Raises `BlockingIOError` if another process is in the way, and another
    `OSError` if there are no locks here."""
    if sys.platform == "win32":
        raise OSError("folders can't be locked")
    import fcntl

    held.callback(os.close, descriptor := os.open(folder, os.O_RDONLY | os.O_DIRECTORY))
    fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def _is_old(path: Path) -> bool:
    return path.lstat().st_mtime < time.time() - _DAY


def remove_leftovers(folder: Path) -> None:
    """Removes a folder's leftovers. Whatever can't be removed, or may still be in use, stays for a later run."""
    with suppress(OSError), ExitStack() as held:
        listed = list(folder.glob(_NAMES + "*"))
        for path in listed:
            if path.match(_NAMES + _UNLOCKED) and _is_old(path):
                _remove(path)
        if not (found := [path for path in listed if path.match(_NAMES)]):
            return
        try:
            _lock(folder, held, alone=True)
        except BlockingIOError:
            return
        except OSError:
            found = list(filter(_is_old, found))
        for path in found:
            _remove(path)


@contextmanager
def temporary_path(folder: Path) -> Iterator[Path]:
    """A new name in `folder`. The file or folder that is given that name is removed afterwards."""
    # Not `tempfile`: on Windows it retries for ever in a folder that denies writing, and its files stay private.
    remove_leftovers(folder)
    with ExitStack() as held:
        name = _PREFIX + os.urandom(_RANDOM_BYTES).hex()
        try:
            _lock(folder, held, alone=False)
        except OSError:
            name += _UNLOCKED
        held.callback(_remove, path := folder / name)
        yield path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private, empty folder among the system's temporary files."""
    with temporary_path(Path(tempfile.gettempdir())) as folder:
        folder.mkdir(0o700)
        yield folder

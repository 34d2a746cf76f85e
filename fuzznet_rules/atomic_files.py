"""Writes files without ever leaving one half done."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    """A file that is replaced keeps its permissions, a write-protected one is refused, and any `OSError` names `path`.

    A symbolic link is replaced, not followed: resolve a path that the user named.
    """
    data = content.encode(errors="replace") if isinstance(content, str) else content
    try:
        if not path.parent.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        _replace(path, data, _replaceable(path))
    except OSError as problem:
        raise OSError(problem.errno, problem.strerror, str(path)) from None


def _replaceable(path: Path) -> os.stat_result | None:
    """Renaming asks only for the folder's permission, so the file's own is checked here."""
    if path.is_symlink() or not path.exists():
        return None
    old = path.stat()
    if not stat.S_ISREG(old.st_mode):
        raise OSError(errno.EISDIR if path.is_dir() else errno.EINVAL, "Not an ordinary file")
    if not old.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "The file is write-protected")
    return old


def _replace(path: Path, data: bytes, old: os.stat_result | None) -> None:
    # Not `tempfile`: on Windows it retries for ever in a folder that denies writing, and its files stay private.
    draft = path.parent / f".writing-{os.urandom(8).hex()}"
    try:
        with draft.open("xb") as file:
            if old:
                if sys.platform != "win32":
                    with suppress(OSError):
                        os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                with suppress(OSError):  # Some file systems have no permissions.
                    draft.chmod(stat.S_IMODE(old.st_mode))
            file.write(data)
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()

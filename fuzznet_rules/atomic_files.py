"""Writes files without ever leaving one half done, and tells beforehand whether that can be done."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fuzznet_rules.leftovers import temporary_path


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        raise OSError(problem.errno, problem.strerror, str(path)) from None


def write_atomically(path: Path, content: str | bytes) -> None:
    """Writes a file whole or not at all.

    A file that is replaced keeps its permissions, a write-protected one is refused, and any `OSError` names `path`. A
    symbolic link is replaced, not followed: resolve a path that the user named.
    """
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with _naming(path):
        if not path.parent.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
        _replace(path, data, _replaceable(path))


def check_folder(folder: Path) -> None:
    """Raises an `OSError` that names `folder`, unless files can be written in it, once it is made. It makes nothing.

    It tries a write, since permissions don't tell of a full disk or of a server's own rules.
    """
    with _naming(folder):
        nearest = next(one for one in (folder, *folder.parents) if os.path.lexists(one))
        if not nearest.is_dir():
            raise OSError(errno.ENOTDIR, "Not a folder: a file is in the way")
        with temporary_path(nearest) as trial:
            trial.write_bytes(b"\n")


def check_file(path: Path) -> None:
    """Raises the `OSError` that `write_atomically` would, and changes nothing."""
    check_folder(path.parent)
    with _naming(path):
        _replaceable(path)


def _replaceable(path: Path) -> os.stat_result | None:
    """The status of any file to replace, whose permission is checked here since renaming needs only the folder's."""
    if path.is_symlink() or not path.exists():
        return None
    old = path.stat()
    if not stat.S_ISREG(old.st_mode):
        raise OSError(errno.EISDIR if path.is_dir() else errno.EINVAL, "Not an ordinary file")
    if not old.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "The file is write-protected")
    return old


def _replace(path: Path, data: bytes, old: os.stat_result | None) -> None:
    with temporary_path(path.parent) as draft:
        with draft.open("xb") as file:
            if old:
                if sys.platform != "win32":
                    with suppress(OSError):
                        os.chown(draft, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                with suppress(OSError):  # Some file systems have no permissions.
                    draft.chmod(stat.S_IMODE(old.st_mode))
            file.write(data)
        os.replace(draft, path)

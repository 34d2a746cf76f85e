"""Sets up standard output and standard error: UTF-8 unless they are a terminal, and calm about a reader that leaves."""

import errno
import io
import os
import sys
from typing import Any, TextIO

_READER_LEFT = (errno.EPIPE, errno.ECONNRESET, *([errno.EINVAL] if sys.platform == "win32" else []))


class _Outlet(io.FileIO):
    """Drops what nobody reads, so that the command still runs to its end and its exit code is true."""

    label = ""
    broken = False

    def write(self, data: Any, /) -> int:
        if not self.broken:
            try:
                return super().write(data)
            except OSError as problem:
                self.broken = True
                if problem.errno not in _READER_LEFT:
                    raise OSError(problem.errno, problem.strerror, self.label) from None
        return len(data)


_outlets: list[_Outlet] = []


def _prepared(stream: TextIO | None, original: TextIO | None, label: str) -> TextIO:
    if stream is None:
        return open(os.devnull, "w", encoding="utf-8", errors="backslashreplace")
    if stream is not original or not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    _outlets.append(outlet := _Outlet(stream.fileno(), "w", closefd=False))
    outlet.label = label
    prompt = stream.line_buffering or stream.write_through
    return io.TextIOWrapper(io.BufferedWriter(outlet), "utf-8", "backslashreplace", line_buffering=prompt)


def prepare_streams() -> None:
    sys.stdout = _prepared(sys.stdout, sys.__stdout__, "standard output")
    sys.stderr = _prepared(sys.stderr, sys.__stderr__, "standard error")


def reader_left() -> bool:
    return any(outlet.broken for outlet in _outlets)

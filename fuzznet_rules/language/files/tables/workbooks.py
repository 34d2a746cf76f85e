"""Reads one sheet of a workbook as text: a line for each row, and a tab after each cell but the last.

A small file can ask for more memory than there is, which ends the process that reads it. So `sheet_reader` runs apart.
"""

import json
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from fuzznet_rules.language import limits
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.language.source import Source, Span

_TOO_LARGE = {
    "bytes": ("this workbook unpacks to too many bytes", limits.UNPACKED_BYTES),
    "rows": ("this sheet has too many rows", limits.TABLE_ROWS),
    "cells": ("this sheet has too many cells", limits.TABLE_CELLS),
    "text": ("this sheet has too many characters", limits.TABLE_BYTES),
}


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


@lru_cache(maxsize=4)
def read_sheet(path: str, data: bytes, sheet: str | None) -> Source:
    """The named sheet, or else the first. It is cached, since an editor asks for the same one again and again."""
    start = Span(Source(path, ""), 0, 0)
    if len(data) > limits.WORKBOOK_BYTES:
        raise limits.too_large("this file has too many bytes", limits.WORKBOOK_BYTES, start)
    asked = json.dumps({"sheet": sheet} | {what: most for what, (_, most) in _TOO_LARGE.items()})
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheet_reader.py")), asked]
    run = subprocess.run(command, input=data, capture_output=True, check=False)
    if run.returncode and b"alloc" not in run.stderr and b"MemoryError" not in run.stderr:
        raise RuntimeError(run.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "its reader was stopped")
    answer: dict[str, Any] = {"over": "cells"} if run.returncode else json.loads(run.stdout)
    if "over" in answer:
        advice = "delete the rows and columns beyond the table, or copy the table to a new workbook"
        raise limits.too_large(*_TOO_LARGE[answer["over"]], start, advice)
    if "damage" in answer:
        advice = "save it again as .xlsx, .xls, .ods or CSV, with no password"
        raise error("bad-table", f"this can't be read as a workbook: {answer['damage']}", start, advice)
    if "text" not in answer:
        advice = did_you_mean(sheet or "", answer["sheets"]) or f"it has {listed(map(repr, answer['sheets']))}"
        raise error("bad-table", f"the workbook has no sheet called `{sheet}`", help=advice)
    struck = frozenset((row, column) for row, column in answer["struck"])
    return Source(path, answer["text"], sheets=tuple(answer["sheets"]), struck=struck)

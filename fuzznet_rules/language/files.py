"""Finds and reads the files that users write, and writes files without ever leaving one half done."""

import os
import tempfile
from pathlib import Path

from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.source import Source, Span


def source_from_text(path: str, text: str) -> Source:
    return Source(path, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def read_source(path: Path) -> Source:
    start = Span(Source(str(path), ""), 0, 0)
    try:
        return source_from_text(str(path), path.read_bytes().decode("utf-8"))
    except OSError as problem:
        raise error("unreadable-file", f"cannot read this file: {problem.strerror}", start) from None
    except UnicodeDecodeError:
        raise error("bad-encoding", "this file is not UTF-8 text", start, "save it again as UTF-8") from None


def rule_files(path: Path) -> list[Path]:
    """The one file, or the folder's `*.rules` files in the order of their names."""
    if path.is_file():
        return [path]
    advice = "name a folder of .rules files, or start one with `fuzznet init DIR`"
    if not path.is_dir():
        raise error("no-rules", f"there are no rules at {path}", help=advice)
    found = sorted((file for file in path.glob("*.rules") if not file.name.startswith(".")), key=lambda f: f.name)
    if not found:
        raise error("no-rules", f"{path} has no .rules files", help=advice)
    return found


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder, "draft")
        draft.write_text(text, encoding="utf-8", newline="\n")
        os.replace(draft, path)

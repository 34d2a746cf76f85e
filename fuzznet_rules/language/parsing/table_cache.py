"""Builds Lark's parsing tables, which is slow, and keeps them as JSON in the user's cache folder.

The file starts with a checksum of the grammar, Lark's version and its own contents. One that doesn't match is ignored,
and so is a folder that can't be written to.
"""

import json
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

import lark
from lark.grammar import Rule
from lark.lexer import TerminalDef
from platformdirs import user_cache_path

from fuzznet_rules.atomic_files import write_atomically

_OPTIONS: dict[str, Any] = {
    "parser": "lalr",
    "lexer": "basic",
    "start": ["top", "formula"],
    "propagate_positions": True,
}


def grammar_text() -> str:
    return files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")


def build_parser(**options: Any) -> lark.Lark:
    return lark.Lark(grammar_text(), **_OPTIONS, **options)


def _checksum(text: str) -> str:
    return sha256(f"{lark.__version__}\n{_OPTIONS}\n{grammar_text()}\n{text}".encode()).hexdigest()


def _cache_file() -> Path:
    return user_cache_path("fuzznet", appauthor=False) / f"grammar-{_checksum('')[:16]}.json"


def _with_numbers(pairs: list[tuple[str, Any]]) -> dict[str | int, Any]:
    """A JSON object with numbers for keys again, where JSON has turned them into text."""
    return {int(key) if key.isdecimal() else key: value for key, value in pairs}


@cache
def parser() -> lark.Lark:
    # Lark doesn't promise the saved form, so whatever goes wrong with it only costs time.
    with suppress(Exception):
        checksum, _, text = _cache_file().read_text(encoding="utf-8").partition("\n")
        if checksum == _checksum(text):
            return lark.Lark.load(json.loads(text, object_pairs_hook=_with_numbers))
    built = build_parser()
    with suppress(Exception):
        data, memo = built.memo_serialize([TerminalDef, Rule])
        text = json.dumps({"data": data, "memo": memo}, separators=(",", ":"), default=list)
        write_atomically(_cache_file(), f"{_checksum(text)}\n{text}")
    return built

"""The arguments and options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fuzznet_rules.cli.output.terminal import in_words
from fuzznet_rules.language.diagnostics import error


class Format(StrEnum):
    text = "text"
    json = "json"


DEFAULT_RULES = Path("spec")
Rules = Annotated[Path, typer.Argument(metavar="[RULES]", help="A folder of .rules files, or one file.")]
EditionName = Annotated[str | None, typer.Option("--edition", metavar="NAME", help="The edition to use.")]
Players = Annotated[int | None, typer.Option("--players", metavar="N", help="The number of players.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="Change a setting, or an attribute as in Smithy.cost=3. Repeatable."
    ),
]
Seed = Annotated[int, typer.Option("--seed", metavar="N", min=0, max=2**62, help="The same seed gives the same games.")]
Jobs = Annotated[int | None, typer.Option("--jobs", metavar="N", min=1, help="Workers to use; by default, one a core.")]
Output = Annotated[Format, typer.Option("--format", help="How to write the result.")]


@contextmanager
def checking_destination(option: str) -> Iterator[None]:
    """Turns the system's refusal of a folder into an error about the option that names the folder."""
    try:
        yield
    except OSError as problem:
        advice = f"name another folder with {option}"
        raise error("bad-option", f"nothing can be written in {in_words(problem)}", help=advice) from None

"""The arguments and options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    text = "text"
    json = "json"


DEFAULT_RULES = Path("spec")
Rules = Annotated[Path, typer.Argument(metavar="[RULES]", help="A folder of .rules files, or one file.")]
EditionName = Annotated[str | None, typer.Option("--edition", metavar="NAME", help="The edition to use.")]
Players = Annotated[int | None, typer.Option("--players", metavar="N", help="The number of players.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting. Repeatable.")
]
Seed = Annotated[int, typer.Option("--seed", metavar="N", min=0, max=2**62, help="The same seed gives the same games.")]
Jobs = Annotated[int | None, typer.Option("--jobs", metavar="N", min=1, help="Workers to use; by default, one a core.")]
Output = Annotated[Format, typer.Option("--format", help="How to write the result.")]

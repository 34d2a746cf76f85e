"""`fuzznet init`."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from fuzznet_rules.cli.terminal import say
from fuzznet_rules.language.diagnostics import error


def _shipped_rules() -> Path:
    """A wheel carries the rules inside the package. In a checkout they lie beside it."""
    package = Path(__file__).parent.parent
    return package / "shipped" if (package / "shipped").is_dir() else package.parent / "spec"


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Copy the rules that come with fuzznet into a folder, to edit as your own."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise error("not-empty", f"{folder} exists and is not an empty folder", help="name a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".copying-") as staging:
        copy = Path(staging, "rules")
        shutil.copytree(_shipped_rules(), copy, ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile)
        for entry in copy.iterdir():
            entry.rename(folder / entry.name)
    say(f"Copied the rules to {folder}. Next, try: fuzznet verify {folder}")

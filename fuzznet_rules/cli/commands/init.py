"""`fuzznet init`."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from fuzznet_rules.cli.output.terminal import say
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.files.reading import is_rule_file

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder; with --github, also your rules.")]
GitHub = Annotated[bool, typer.Option("--github", help="Also write a GitHub workflow that verifies the rules.")]
InstallFrom = Annotated[
    str | None,
    typer.Option(
        "--install-from",
        metavar="SOURCE",
        help="Where the workflow gets fuzznet: a URL for pip, or a wheel or folder in your repository. "
        "By default, where this copy came from.",
    ),
]


def _shipped_rules() -> dict[Path, bytes]:
    """The rule files that come with fuzznet: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[2]
    folder = package / "shipped" if (package / "shipped").is_dir() else package.parent / "spec"
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {name: (folder / name).read_bytes() for name in names if not any(part[0] == "." for part in name.parts)}


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _create(files: dict[Path, bytes]) -> None:
    """Creates all the files or none, and never over another file."""
    with ExitStack() as undo:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with path.open("xb") as file:
                    undo.callback(_remove, path)
                    file.write(content)
            except OSError as problem:
                raise OSError(problem.errno, problem.strerror, str(path)) from None
        undo.pop_all()


def init(folder: Folder, github: GitHub = False, install_from: InstallFrom = None) -> None:
    """Copy the rules that come with fuzznet into a folder, to edit as your own."""
    if install_from is not None and not github:
        raise error("bad-option", "--install-from is for the workflow that --github writes", help="add --github")
    files, news = {}, []
    present = list(folder.iterdir()) if folder.is_dir() else [folder] if folder.exists() else []
    if not [one for one in present if not (github and one.name == ".git")]:
        files = {folder / name: content for name, content in _shipped_rules().items()}
        news.append(f"Copied the rules to {folder}. Next, try: fuzznet verify {folder}")
    elif not (github and any(map(is_rule_file, present))):
        raise error("not-empty", f"{folder} exists and is not an empty folder", help="name a new or empty folder")
    if github:
        from fuzznet_rules.cli.commands.workflow import workflow_for

        path, text, source = workflow_for(folder, install_from)
        if os.path.lexists(path):
            raise error("not-empty", f"{path} exists already", help="edit it, or delete it and run this again")
        files[path] = text.encode()
        news.append(f"Wrote {path}. Commit it, and GitHub verifies the rules on every push.")
        news.append(f"It installs fuzznet from {source}, which GitHub must be able to read without a password.")
    _create(files)
    say("\n".join(news))

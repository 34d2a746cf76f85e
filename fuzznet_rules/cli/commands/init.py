"""`fuzznet init`."""

import os
from contextlib import ExitStack, suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fuzznet_rules.cli.output.terminal import say
from fuzznet_rules.language import limits
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.files.reading import is_rule_file, read_bytes
from fuzznet_rules.language.files.tables.naming import plain_name

Folder = Annotated[
    Path,
    typer.Argument(
        metavar="DIR",
        help="A new or empty folder. With --from it can hold your other files, and with --github your rules.",
    ),
]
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


class Template(StrEnum):
    cards = "cards"
    board = "board"
    dice = "dice"


TemplateName = Annotated[Template | None, typer.Option("--template", help="A game of about a page, to start from.")]
Table = Annotated[Path | None, typer.Option("--from", metavar="FILE", help="Your spreadsheet of cards, to start from.")]
Sheet = Annotated[str | None, typer.Option("--sheet", metavar="NAME", help="Which sheet of it; by default, the first.")]


def _shipped_rules(template: Template | None) -> dict[Path, bytes]:
    """A template's files, or FuzzNet Labs': inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[2]
    folder = package / "shipped" if (package / "shipped").is_dir() else package.parent / "spec"
    folder = package / "starters" / template if template else folder
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {name: (folder / name).read_bytes() for name in names if not any(part[0] == "." for part in name.parts)}


def _from_table(folder: Path, table: Path, sheet: str | None, news: list[str]) -> dict[Path, bytes]:
    """The rules for a spreadsheet, with a copy of it unless it is in the folder already."""
    from fuzznet_rules.starters.from_sheet import start_from

    data, home = read_bytes(table, limits.WORKBOOK_BYTES), folder.resolve()
    is_inside = table.resolve().is_relative_to(home)
    name = table.resolve().relative_to(home).as_posix() if is_inside else table.name
    title = " ".join(plain_name(home.name).split("_")).title() or "My Game"
    start, rules = start_from(table, name, data, sheet, title), folder / "game.rules"
    news += [*start.notes, f"Wrote {rules}, which declares its columns and deals its cards."]
    if start.guesses:
        news += ["The table left some things in doubt. These lines are guesses, so change any that is wrong:"]
        news += [f"  {line}" for line in start.guesses]
    if not is_inside:
        news.append(f"The rules read {folder / name}, which is a copy. Edit that one from now on.")
    news.append(
        f"Next, try: fuzznet serve {folder}"
        if start.notes
        else f"Some cells are still in doubt. See: fuzznet check {folder}"
    )
    return {rules: start.text.encode()} | ({} if is_inside else {folder / name: data})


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


def init(
    folder: Folder,
    template: TemplateName = None,
    table: Table = None,
    sheet: Sheet = None,
    github: GitHub = False,
    install_from: InstallFrom = None,
) -> None:
    """Start a game in a folder: from a template, from your spreadsheet, or as a copy of FuzzNet Labs."""
    if install_from is not None and not github:
        raise error("bad-option", "--install-from is for the workflow that --github writes", help="add --github")
    if sheet is not None and table is None:
        raise error("bad-option", "--sheet is for the workbook that --from names", help="add --from FILE")
    if table and template not in (None, Template.cards):
        raise error("bad-option", "--from starts a card game", help="leave out --template")
    files, news = {}, list[str]()
    present = list(folder.iterdir()) if folder.is_dir() else [folder] if folder.exists() else []
    has_rules = any(map(is_rule_file, present))
    if table and not has_rules and present != [folder]:
        files = _from_table(folder, table, sheet, news)
    elif not [one for one in present if not (github and one.name == ".git")]:
        files = {folder / name: content for name, content in _shipped_rules(template).items()}
        news.append(f"Copied the rules to {folder}. Next, try: fuzznet {'serve' if template else 'verify'} {folder}")
    elif not (github and has_rules) or template or table:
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

"""`fuzznet fmt`."""

from pathlib import Path
from typing import Annotated

import typer

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.cli.commands import options
from fuzznet_rules.cli.output.terminal import in_words, say, show_diagnostics, warn
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.files.reading import decode_source, encoding_of, read_bytes, rule_files
from fuzznet_rules.language.formatting import formatted
from fuzznet_rules.language.phrases import counted

RuleSets = Annotated[list[Path] | None, typer.Argument(metavar="[RULES]...", help="Folders of .rules files, or files.")]
Check = Annotated[bool, typer.Option("--check", help="Change nothing, and exit with 1 if a file would change.")]


def _reformatted(file: Path) -> bytes | None:
    """What the file should hold, in its own encoding and with its own line ends, unless it does already."""
    source = decode_source(str(file), data := read_bytes(file))
    if (text := formatted(source)) == source.text:
        return None
    encoding = encoding_of(data)
    return text.replace("\n", "\r\n" if "\r\n" in data.decode(encoding) else "\n").encode(encoding)


def fmt(rules: RuleSets = None, check: Check = False) -> None:
    """Lay the rule files out in the standard way."""
    files = list(dict.fromkeys(file for one in rules or [options.DEFAULT_RULES] for file in rule_files(one)))
    changed, left = 0, 0
    for file in files:
        try:
            if (content := _reformatted(file)) is not None:
                if not check:
                    write_atomically(file.resolve(), content)
                say(f"{'Would format' if check else 'Formatted'} {file}")
                changed += 1
            continue
        except RulesError as problem:
            show_diagnostics(problem.diagnostics)
        except OSError as problem:
            warn(f"error: {in_words(problem)}")
        warn(f"Left {file} as it is.")
        left += 1
    if not changed and not left:
        say(f"Nothing to change in {counted(len(files), 'file')}.")
    if left or (check and changed):
        raise typer.Exit(2 if left else 1)

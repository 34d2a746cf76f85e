"""Copies the rules for a table, so that no later edit disturbs its game or changes how it is counted."""

import shutil
import time
from hashlib import file_digest, sha256
from pathlib import Path

from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.files.reading import noting_named_files, rule_files
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.leftovers import temporary_path
from fuzznet_rules.lowering import compile_everything
from fuzznet_rules.serve.jobs import Send


def _digest(folder: Path, names: list[Path]) -> str:
    digest = sha256()
    for name in names:
        with (folder / name).open("rb") as file:
            digest.update(name.as_posix().encode(errors="replace") + b"\0" + file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def copy_rules(rules: Path, copies: Path, send: Send) -> None:
    """Sends the name of a folder in `copies` that has the rule files, and the tables and pictures that they name."""
    with noting_named_files() as named:
        checked = read_rules(rules)
        compile_everything(checked, variants(checked))
    home = rules if rules.is_dir() else rules.parent
    names = sorted(one.relative_to(home) for one in {*rule_files(rules), *named} if one.is_file())
    if not (found := next(copies.glob(f"*-{_digest(home, names)}"), None)):
        copies.mkdir(parents=True, exist_ok=True)
        with temporary_path(copies) as draft:
            for name in names:
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(home / name, draft / name)
            digest = _digest(draft, names)
            if not rules.is_dir() and rules.suffix.lower() != ".rules":
                (draft / rules.name).rename(draft / "game.rules")
            found = draft.rename(copies / f"{time.strftime('%Y-%m-%d-%H%M')}-{digest}")
    send(found.name)

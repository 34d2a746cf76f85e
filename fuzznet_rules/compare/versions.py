"""Reads a version of the rules from a folder, a file or a git revision. The working tree is never touched."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.files.reading import decode_source, is_rule_file
from fuzznet_rules.language.files.tables.finding import with_tables
from fuzznet_rules.language.ruleset import RuleSet, check_rules, read_rules
from fuzznet_rules.language.source import Source

_ADVICE = "name a folder of .rules files, a git revision such as HEAD, or both, as in HEAD~1:spec"


@dataclass(frozen=True)
class NamedRules:
    """One version of the rules, with its name. `path` is None for a git revision."""

    name: str
    rules: RuleSet
    path: Path | None


class _Git:
    def __init__(self, asked: str, folder: Path) -> None:
        self._asked, self._folder = asked, folder

    def refusal(self, reason: str) -> RulesError:
        return error("no-rules", f"there are no rules at {self._asked}: {reason}", help=_ADVICE)

    def run(self, *arguments: str) -> bytes:
        try:
            done = subprocess.run(["git", *arguments], cwd=self._folder, capture_output=True, stdin=subprocess.DEVNULL)
        except FileNotFoundError:
            raise self.refusal("it is not a folder, and git is not installed") from None
        if done.returncode:
            said = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
            raise self.refusal(f'it is not a folder, and git says "{said}"')
        return done.stdout

    def resolved(self, name: str) -> str:
        return self.run("rev-parse", "--verify", name).decode().strip()

    def kind(self, name: str) -> str | None:
        """What git takes the name for, such as `commit` or `tree`."""
        try:
            return None if name.startswith("-") else self.run("cat-file", "-t", self.resolved(name)).decode().strip()
        except RulesError:
            return None

    def sources(self, target: str, label: str) -> tuple[Source, ...]:
        if target.startswith("-"):
            raise self.refusal("no revision starts with a dash")
        is_file = self.run("cat-file", "-t", target).strip() == b"blob"

        def beside(place: str, name: PurePosixPath) -> str:
            folder = re.sub(r"[^/:]*$", "", place) if is_file else place
            return f"{folder}{name}" if folder.endswith(("/", ":")) else f"{folder}/{name}"

        def read(_: Source, name: PurePosixPath) -> tuple[str, bytes]:
            return beside(label, name), self.run("cat-file", "blob", beside(target, name))

        if is_file:
            return with_tables([decode_source(label, self.run("cat-file", "blob", target))], read)
        return with_tables(self._rule_files(target, label), read)

    def _rule_files(self, target: str, label: str) -> list[Source]:
        sources = []
        listed = (
            entry.partition("\t") for entry in os.fsdecode(self.run("ls-tree", "-z", "--full-tree", target)).split("\0")
        )
        for details, _, name in sorted(listed, key=lambda entry: entry[2]):
            if is_rule_file(Path(name)) and " blob " in details:
                mode, _, blob = details.split()
                if mode == "120000":
                    raise self.refusal(f"{name} is a symbolic link there")
                sources.append(decode_source(str(PurePosixPath(label, name)), self.run("cat-file", "blob", blob)))
        if not sources:
            raise self.refusal(f"{label} has no .rules files")
        return sources


def _path_in(name: str, folder: Path) -> str | None:
    """The PATH of REVISION:PATH. A revision can have colons of its own, as in `main@{10:00}`, so git is asked."""
    if ":" not in name or _Git(name, folder).kind(name) in ("commit", "tag"):
        return None
    colons = [at for at, character in enumerate(name) if character == ":"]
    end = next((at for at in colons if _Git(name, Path()).kind(name[:at])), colons[0])
    return name[end + 1 :]


def _read(asked: str, other: str, default: Path) -> NamedRules:
    if os.path.exists(asked) or asked == str(default):
        return NamedRules(asked, read_rules(asked), Path(asked))
    beside = Path(other) if os.path.exists(other) else default
    folder = beside if beside.is_dir() and os.path.exists(other) else beside.parent
    if _path_in(asked, folder) is not None:
        return NamedRules(asked, check_rules(_Git(asked, Path()).sources(asked, asked)), None)
    if not os.path.exists(other) and (path := _path_in(other, folder)) is not None:
        label, git = f"{asked}:{path}", _Git(asked, Path())
    else:
        label, git = f"{asked}:{beside.as_posix()}", _Git(asked, folder)
        path = f"./{'' if folder == beside else beside.name}"
    # `:/words` would take a path for more words.
    revision = git.resolved(asked) if asked.startswith(":") else asked
    return NamedRules(label, check_rules(git.sources(f"{revision}:{path}", label)), None)


def read_versions(old: str, new: str, default: Path) -> tuple[NamedRules, NamedRules]:
    """Reads the old and the new rules. What exists on disk is a path. A revision without `:PATH` takes the other
    version's path, or else `default`."""
    return _read(old, new, default), _read(new, old, default)

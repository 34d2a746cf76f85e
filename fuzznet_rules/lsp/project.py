"""The rule set that a file belongs to, with the editor's unsaved text in place of what is on disk."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError
from fuzznet_rules.language.files.reading import is_rule_file, read_source, source_from_text
from fuzznet_rules.language.files.tables.finding import declared_in, with_tables
from fuzznet_rules.language.parsing.parser import parse
from fuzznet_rules.language.ruleset import RuleSet, analyse
from fuzznet_rules.language.source import Source, Span
from fuzznet_rules.lowering import compile_everything

_GAME_LINE = re.compile(r'^game\s+["\u201c\u201e]', re.MULTILINE)


@dataclass(frozen=True)
class Project:
    """The files of one rule set. `unreadable` says what is wrong with the files that are missing from `sources`."""

    sources: tuple[Source, ...]
    unreadable: tuple[Diagnostic, ...] = ()

    @cached_property
    def rules(self) -> RuleSet:
        return analyse(self.sources)

    def source(self, path: str) -> Source:
        return next(source for source in self.sources if source.path == path)

    def opened_at(self, span: Span) -> Span:
        """The place to open for a span: for a workbook, which an editor can't open, where the rules name the file."""
        if not span.source.sheets:
            return span
        written = (
            one for source in self.sources if not source.named for one in declared_in(parse(source).declarations)
        )
        kinds = (one for one in written if isinstance(one, s.NamesKind) and one.table == span.source.named)
        return next((one.file.span for one in kinds if one.file), span)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """The errors and warnings that `fuzznet check` gives."""
        if self.unreadable:
            return list(self.unreadable)
        if any(one.severity == "error" for one in self.rules.analysis.diagnostics):
            return self.rules.analysis.diagnostics
        try:
            return compile_everything(self.rules, variants(self.rules))
        except RulesError as problem:
            return list(problem.diagnostics)


def _identity(path: Path) -> object:
    """A key for all spellings of a file: macOS and Windows ignore letter case, and macOS how an accent is typed."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return path if path == path.parent else (_identity(path.parent), os.path.normcase(path.name))
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(path))


def _neighbours(path: str, open_paths: Collection[str]) -> list[str]:
    """The folder's rule files, in order. An open one is spelled as the editor spells it, and the others the same way
    whichever file asks."""
    home = _identity(Path(path).parent)
    here = [one for one in sorted(open_paths) if Path(one).is_absolute() and _identity(Path(one).parent) == home]
    spellings = {_identity(Path(one)): one for one in (*here, path)}
    saved = {file: _identity(file) for file in Path(here[0]).parent.iterdir()}
    files = {file: spellings.get(identity, str(file)) for file, identity in saved.items() if is_rule_file(file)}
    files |= {Path(one): one for one in spellings.values() if one not in files.values() and is_rule_file(Path(one))}
    return [files[file] for file in sorted(files, key=lambda file: file.name) if not file.is_dir()]


def project_of(path: str, open_texts: Mapping[str, str]) -> Project:
    """The project of the file's folder; or of the file alone, if it has a `game` line and so has another file there."""
    own, file = source_from_text(path, open_texts[path]), Path(path)
    if not (file.is_absolute() and file.parent.is_dir() and is_rule_file(file)):
        return Project((own,))
    sources: list[Source] = []
    unreadable: list[Diagnostic] = []
    for other in _neighbours(path, open_texts):
        try:
            text = open_texts.get(other)
            sources.append(read_source(Path(other)) if text is None else source_from_text(other, text))
        except RulesError as problem:
            unreadable += problem.diagnostics
    games = [source for source in sources if _GAME_LINE.search(source.text)]
    if own in games and len(games) > 1:
        sources, unreadable = [own], []
    try:
        return Project(with_tables(sources), tuple(unreadable))
    except RulesError as problem:
        return Project(tuple(sources), (*unreadable, *problem.diagnostics))

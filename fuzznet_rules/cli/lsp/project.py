"""The rule set that a file belongs to, with the editor's unsaved text in place of what is on disk."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fuzznet_rules.engine.compile import compile_everything
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError
from fuzznet_rules.language.files import is_rule_file, read_source, source_from_text
from fuzznet_rules.language.ruleset import RuleSet, analyse
from fuzznet_rules.language.source import Source

_GAME_LINE = re.compile(r'^game\s+["\u201c\u201e]', re.MULTILINE)


@dataclass(frozen=True)
class Project:
    """`unreadable` says what is wrong with the files that are missing from `sources`."""

    sources: tuple[Source, ...]
    unreadable: tuple[Diagnostic, ...] = ()

    @cached_property
    def rules(self) -> RuleSet:
        return analyse(self.sources)

    def source(self, path: str) -> Source:
        return next(source for source in self.sources if source.path == path)

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """The same as `fuzznet check` gives."""
        if self.unreadable:
            return list(self.unreadable)
        if any(one.severity == "error" for one in self.rules.analysis.diagnostics):
            return self.rules.analysis.diagnostics
        try:
            return compile_everything(self.rules, variants(self.rules))
        except RulesError as problem:
            return list(problem.diagnostics)


def project_of(path: str, open_texts: Mapping[str, str]) -> Project:
    """The file's folder; or the file alone, if it has a `game` line and so has another file there."""
    own, file = source_from_text(path, open_texts[path]), Path(path)
    if not (file.is_absolute() and file.parent.is_dir() and is_rule_file(file)):
        return Project((own,))
    neighbours = {*file.parent.iterdir(), *(one for one in map(Path, open_texts) if one.parent == file.parent)}
    sources: list[Source] = []
    unreadable: list[Diagnostic] = []
    for other in sorted((one for one in neighbours if is_rule_file(one) and not one.is_dir()), key=lambda f: f.name):
        try:
            text = open_texts.get(str(other))
            sources.append(read_source(other) if text is None else source_from_text(str(other), text))
        except RulesError as problem:
            unreadable += problem.diagnostics
    games = [source for source in sources if _GAME_LINE.search(source.text)]
    return Project((own,)) if own in games and len(games) > 1 else Project(tuple(sources), tuple(unreadable))

"""A whole rule set, read and checked. Everything after this point can rely on its names and types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from os import PathLike
from pathlib import Path

from fuzznet_rules.language import limits, phrases
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.checker.context import Analysis
from fuzznet_rules.language.checker.declarations import EditionChecker, scenario_edition
from fuzznet_rules.language.checker.warnings import warnings
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean, error, in_order
from fuzznet_rules.language.editions import Edition, Resolver
from fuzznet_rules.language.files.reading import misnamed_files, page_breaks, read_source, rule_files
from fuzznet_rules.language.files.tables.filling import fill_in
from fuzznet_rules.language.files.tables.finding import with_tables
from fuzznet_rules.language.lattices import with_lattices
from fuzznet_rules.language.parsing.parser import parse, parse_formula
from fuzznet_rules.language.source import Source, Span

LANGUAGE_VERSION = 1
MOST_PLAYERS = 16
_UNKNOWN = ("unknown-name", "unknown-edition", "unknown-rule")
_HEADERS = {"language": "language 1", "game": 'game "Its name"', "players": "players 2 to 4"}


_ABOUT_A_TABLE = re.compile(r"\s*(replace\s+)?kind\s+\w+\s+from\b|read\s")


@dataclass(frozen=True, eq=False)
class RuleSet:
    title: str
    player_counts: range
    sources: tuple[Source, ...]
    top_level: tuple[s.TopLevel, ...]
    """Everything at the top level of the files, in rulebook order."""
    editions: dict[str, Edition]
    analysis: Analysis

    @property
    def digest(self) -> str:
        """Identifies the text of the rule files, wherever they lie."""
        return sha256("\0".join(source.text for source in self.sources).encode(errors="replace")).hexdigest()

    def edition(self, name: str | None) -> Edition:
        """The edition of that name, or the first if `name` is None."""
        if name is None:
            return next(iter(self.editions.values()))
        if name not in self.editions:
            advice = did_you_mean(name, self.editions) or f"the editions are {', '.join(self.editions)}"
            raise error("unknown-edition", f"there is no edition called `{name}`", help=advice)
        return self.editions[name]

    def edition_of(self, declaration: s.Example | s.Odds) -> Edition:
        edition = scenario_edition(declaration, self.editions)
        assert edition is not None
        return edition

    def makes_sense_in(self, edition: Edition, declaration: s.Declaration) -> bool:
        """Whether prose, an example or odds that an edition inherits fit it. They may mention rules that it has removed
        or changed."""
        return EditionChecker(edition, self.editions, Analysis()).accepts(declaration)

    def typed_measure(self, edition: Edition, source: Source, *, is_flag: bool = False) -> s.Measure:
        """A measure for a formula from outside the rule files, named by its text unless it is a flag. Raises
        `RulesError`."""
        formula, analysis = parse_formula(source), Analysis()
        span = formula.span
        value = s.Conditional(span, formula, s.Number(span, 1), s.Number(span, 0)) if is_flag else formula
        measure = s.Measure(span, s.Name(span, "" if is_flag else source.text), None, value)
        if not EditionChecker(edition, self.editions, analysis).accepts(measure):
            raise RulesError(*analysis.diagnostics)
        return measure

    def scenarios(self) -> list[s.Example | s.Odds]:
        everything = (one for edition in self.editions.values() for one in edition.declarations)
        return [one for one in dict.fromkeys(everything) if isinstance(one, s.Example | s.Odds)]


def read_rules(path: str | PathLike[str]) -> RuleSet:
    sources = [read_source(file) for file in rule_files(Path(path))]
    unread = [*misnamed_files(Path(path)), *(warning for source in sources for warning in page_breaks(source))]
    try:
        rules = check_rules(with_tables(sources))
    except RulesError as problem:
        # What wasn't read may be just what the errors miss.
        raise RulesError(*problem.diagnostics, *unread) from None
    rules.analysis.diagnostics += unread
    return rules


def check_rules(sources: Sequence[Source]) -> RuleSet:
    rules = analyse(sources)
    if any(diagnostic.severity == "error" for diagnostic in rules.analysis.diagnostics):
        raise RulesError(*rules.analysis.diagnostics)
    return rules


def analyse(sources: Sequence[Source]) -> RuleSet:
    """Like `check_rules`, but it leaves errors in the analysis. Only an editor should use a rule set that has any."""
    analysis = Analysis()
    top_level: list[s.TopLevel] = []
    syntax_errors: list[Diagnostic] = []
    unreadable: set[str] = set()
    room = limits.TOKENS
    for source in (source for source in sources if source.named is None):
        parsed = parse(source)
        top_level += parsed.declarations
        syntax_errors += parsed.diagnostics
        unreadable |= parsed.unreadable
        if (room := room - parsed.tokens) < 0:
            what = "with this file, the rules have too many words and symbols"
            syntax_errors += limits.too_large(what, limits.TOKENS, Span(source, 0, 0)).diagnostics
            top_level = []
            break
    if len(written := [one for one in top_level if isinstance(one, s.Edition)]) > limits.EDITIONS:
        syntax_errors += limits.too_large("there are too many editions", limits.EDITIONS, written[-1].span).diagnostics
        top_level = []
    if any(
        _ABOUT_A_TABLE.match(one.span.source.text.split("\n")[one.span.line - 1]) for one in syntax_errors if one.span
    ):
        top_level = []  # Any name could be that of a card in the file.
    try:
        top_level, analysis.tables = fill_in(with_lattices(top_level), sources)
    except RulesError as problem:
        syntax_errors += problem.diagnostics
        top_level = []
    start = Span(sources[0], 0, 0)
    title, player_counts = _headers(top_level, start, analysis)
    resolver = Resolver(top_level, analysis.diagnostics)
    analysis.references.update(resolver.references)
    rules = RuleSet(title, player_counts, tuple(sources), tuple(top_level), resolver.editions, analysis)
    for edition in rules.editions.values():
        if not _lacks_parent(edition):
            _check_edition(edition, rules, start)
    _check_across_editions(rules)
    if syntax_errors:
        analysis.diagnostics = syntax_errors + _independent(analysis.diagnostics, unreadable, start)
    elif all(one.severity == "warning" for one in analysis.diagnostics):
        analysis.diagnostics += warnings(list(rules.editions.values()), analysis)
    analysis.diagnostics = in_order(analysis.diagnostics)
    return rules


def _lacks_parent(edition: Edition) -> bool:
    return _lacks_parent(edition.parent) if edition.parent else bool(edition.syntax and edition.syntax.extends)


def _independent(diagnostics: list[Diagnostic], unreadable: set[str], start: Span) -> list[Diagnostic]:
    """The diagnostics without what may only be missing because it couldn't be read, such as `pass_mark` after `let pass
    mark = 1`."""

    def follows(one: Diagnostic) -> bool:
        name = one.span.text if one.span and one.code in _UNKNOWN else ""
        return one.span == start or (bool(name) and (name in unreadable or unreadable.issuperset(name.split("_"))))

    return [one for one in diagnostics if not follows(one)]


def _headers(top_level: list[s.TopLevel], start: Span, analysis: Analysis) -> tuple[str, range]:
    found: dict[str, s.Header] = {}
    for header in (item for item in top_level if isinstance(item, s.Header)):
        earlier = found.setdefault(header.word, header)
        if earlier is not header and not (header.word == "language" and header.numbers == earlier.numbers):
            message, related = f"the rules have two `{header.word}` lines", ((earlier.span, "the first is here"),)
            advice = "a folder holds one game: remove one of the lines, or move the other game's files"
            analysis.diagnostics.append(Diagnostic("named-twice", message, header.span, advice, related))
    for word in (word for word in _HEADERS if word not in found):
        advice = f"add a line such as `{_HEADERS[word]}` at the top"
        analysis.report("missing-header", f"the rules have no `{word}` line", start, advice)
    if "language" in found and found["language"].numbers != (LANGUAGE_VERSION,):
        message = f"this release of fuzznet reads language {LANGUAGE_VERSION} only"
        analysis.report("language-version", message, found["language"].span, "a newer fuzznet may read these rules")
    fewest, most = found["players"].numbers if "players" in found else (1, MOST_PLAYERS)
    if not 1 <= fewest <= most <= MOST_PLAYERS:
        message = f"a game needs between 1 and {MOST_PLAYERS} players, with the fewest first"
        analysis.report("player-count", message, found["players"].span)
        fewest, most = 1, MOST_PLAYERS
    return found["game"].title if "game" in found else "", range(fewest, most + 1)


def _check_edition(edition: Edition, rules: RuleSet, start: Span) -> None:
    analysis = rules.analysis
    earlier = len(analysis.diagnostics)
    EditionChecker(edition, rules.editions, analysis).run()
    if not any(phase.phase == "turn" for phase in edition.all(s.Phase)):
        analysis.report("no-turn", "the rules don't say what happens in a turn", start, "add a `turn:` block")
    if edition.syntax and edition.parent:
        known = {(one.code, one.span) for one in analysis.diagnostics[:earlier]}
        here = (edition.syntax.name.span, f"this happens in the edition `{edition.name}`")
        analysis.diagnostics[earlier:] = [
            replace(one, related=(*one.related, here)) if not _within(one.span, edition.syntax.span) else one
            for one in analysis.diagnostics[earlier:]
            if (one.code, one.span) not in known
        ]


def _within(inner: Span | None, outer: Span) -> bool:
    return inner is not None and inner.source is outer.source and outer.start <= inner.start < outer.end


def _check_across_editions(rules: RuleSet) -> None:
    analysis = rules.analysis
    declarations = dict.fromkeys(one for edition in rules.editions.values() for one in edition.declarations)
    for rating in (rating for one in declarations if isinstance(one, s.Strategy) for rating in one.ratings):
        if rating.move in analysis.references or any(map(_lacks_parent, rules.editions.values())):
            continue
        if rating.move.text not in analysis.moves:
            analysis.unknown("move", rating.move, analysis.moves)
            continue
        known = analysis.moves[rating.move.text]
        for name in [name for name in rating.uses if name.text not in known] or rating.uses[-1:]:
            message = f"no `{rating.move.text}` move has `{name.text}` among its arguments or the names around it"
            analysis.report("unknown-name", message, name.span, did_you_mean(name.text, known - {name.text}))
    for declaration in rules.scenarios():
        scenario = declaration.scenario
        if scenario.players and scenario.players.value not in rules.player_counts:
            message = f"the game is for {phrases.player_counts(rules.player_counts)}, not {scenario.players.value}"
            analysis.report("player-count", message, scenario.players.span)
        edition = scenario_edition(declaration, rules.editions)
        if scenario.edition and edition and declaration not in edition.declarations:
            analysis.report("misplaced", "this is not part of the edition that it names", scenario.edition.span)

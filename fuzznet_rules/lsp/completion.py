"""Suggests the next word. The declaration being typed is seldom whole, so it is read as tokens and not as a tree."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from fuzznet_rules.language import builtins, limits
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import name_of
from fuzznet_rules.language.files.tables.naming import plain_name
from fuzznet_rules.language.parsing import lexer
from fuzznet_rules.language.parsing.driver import Stuck, closes_bracket, keywords, read_declaration, read_formula
from fuzznet_rules.language.parsing.lexer import Line, Token
from fuzznet_rules.language.parsing.syntax_errors import accepted_words
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Source
from fuzznet_rules.lsp.names import builtin_heading, heading, nodes

_IN_EXPRESSIONS = (
    s.Setting, s.NamesKind, s.SetKind, s.RowsKind, s.OrderingsKind, s.Deck, s.State, s.Note, s.Definition, s.Procedure,
    s.Score, s.Measure, s.Ending, s.Team, s.History,
)  # fmt: skip
_BIND_FOR_WHAT_FOLLOWS = {"let", "choose", "chance", "for", "secretly", "deal", "draw"}
_BEFORE_ANY_RULE = {"remove", "replace", "extends", "edition", "only", "show", "rate"}
_NAMED_AFTER: dict[str, type[s.Event | s.History]] = {
    "when": s.Event,
    "before": s.Event,
    "remember": s.History,
    "forget": s.History,
}
"""The one sort of name that follows each of these words, where it starts a line."""


class Suggestion(NamedTuple):
    word: str
    what: Literal["local", "rule", "member", "part", "builtin", "keyword"]
    detail: str = ""
    prose: str = ""


def suggestions(rules: RuleSet, source: Source, offset: int) -> list[Suggestion]:
    """The words that could be typed at `offset`, the nearest names first."""
    text, start = source.text, offset
    while start and f"a{text[start - 1]}".isidentifier():
        start -= 1
    # A stray character stands for the word being typed. Where the parser trips on it, it can say what it wanted.
    before = Source(source.path, text[:start] + "?")
    lines = _last_declaration(lexer.lines(before, limits.TOKENS)[0])
    if not lines or lines[-1].tokens[-1].span.end <= start:
        return []
    read: Callable[[Sequence[Line]], object]
    typed, read = lines, read_declaration
    if lines[-1].tokens[-1].kind == "prose" or any(one.text == '"' for one in lines[-1].tokens):
        brace = text.rfind("{", text.rfind("\n", 0, start) + 1, start)
        if brace < 0 or "}" in text[brace:start]:
            return []
        typed, read = [Line("", tuple(lexer.tokens(before, brace + 1, start + 1)))], read_formula
    tokens = typed[-1].tokens
    if not tokens:
        return []
    if len(tokens) > 1 and tokens[-2].text == ".":
        return _distinct(_parts(rules, players_only=len(tokens) > 2 and tokens[-3].text == "me"))
    sort = _NAMED_AFTER.get(tokens[0].text) if read is read_declaration and len(tokens) == 2 else None
    if sort and not (sort is s.Event and typed[-1].indent and lines[0].tokens[0].text != "edition"):
        return _distinct(_rule(node, node.name) for node in nodes(rules) if isinstance(node, sort))
    words, takes_name = list(keywords()), True
    try:
        read(typed)
    except Stuck as stuck:
        if stuck.token is tokens[-1]:
            words, takes_name = accepted_words(stuck), "NAME" in stuck.accepted
    local = [*_locals(lines), *_of_event(rules, lines)]
    names = [*local, *_rules(rules, tokens[0].text in _BEFORE_ANY_RULE), *_builtins()] if takes_name else []
    return _distinct(iter([*names, *(Suggestion(word, "keyword") for word in words if word.isalpha())]))


def _distinct(found: Iterator[Suggestion]) -> list[Suggestion]:
    first: dict[str, Suggestion] = {}
    for one in found:
        first.setdefault(one.word, one)
    return list(first.values())


def _last_declaration(lines: list[Line]) -> list[Line]:
    starts = [at for at, line in enumerate(lines) if not line.indent and not closes_bracket(line.tokens[0])]
    return lines[starts[-1] if starts else 0 :]


def _locals(lines: Sequence[Line]) -> Iterator[Suggestion]:
    """The locals of the lines around the last one, and of the `let` and choice lines before it in the same blocks."""
    level = lines[-1].indent + 1
    for line in reversed(lines):
        first = line.tokens[0].text
        if line.indent < level or (line.indent == level and first in _BIND_FOR_WHAT_FOLLOWS):
            yield from (Suggestion(name.text, "local") for name in _bound(line.tokens, bool(line.indent)))
        level = min(level, line.indent)


def _of_event(rules: RuleSet, lines: Sequence[Line]) -> Iterator[Suggestion]:
    """The names that a `when` or `before` rule around the last line takes from its event."""
    level, answered = lines[-1].indent + 1, None
    for line in reversed(lines):
        if line.indent < level and len(line.tokens) > 1 and line.tokens[0].text in ("when", "before"):
            answered = line.tokens[1].text
        level = min(level, line.indent)
    for node in nodes(rules) if answered else ():
        if isinstance(node, s.Event) and node.name.text == answered:
            yield from (Suggestion(one.name.text, "local", one.span.text) for one in node.parameters)


def _bound(tokens: Sequence[Token], indented: bool) -> Iterator[Token]:
    if len(tokens) > 2 and tokens[0].text in ("deal", "draw") and tokens[-2].text == "as" and tokens[-1].kind == "word":
        yield tokens[-1]
    for before, name, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_parameter = before.text in "(," and after.text == ":"
        if name.kind == "word" and (after.text == "in" or is_parameter or (indented and before.text == "let")):
            yield from [name] if name.text != "not" else []


def _prose(node: s.Node) -> str:
    return node.prose.raw if isinstance(node, s.Documented) and node.prose else ""


def _rule(node: s.Node, name: s.Name) -> Suggestion:
    return Suggestion(name.text, "rule", heading(node).split("\n")[0], _prose(node))


def _rules(rules: RuleSet, of_any_sort: bool) -> Iterator[Suggestion]:
    for node in nodes(rules):
        is_value = isinstance(node, _IN_EXPRESSIONS) and not (isinstance(node, s.State) and node.per_player)
        if (name := name_of(node)) and (is_value or of_any_sort):
            yield _rule(node, name)
        if isinstance(node, s.NamesKind):
            for member, label in node.labelled:
                is_plain = not label or plain_name(label) == member.text
                yield Suggestion(
                    member.text if is_plain else s.by_label(node.name.text, label), "member", node.name.text
                )


def _parts(rules: RuleSet, *, players_only: bool) -> Iterator[Suggestion]:
    for node in nodes(rules):
        if isinstance(node, s.State) and node.per_player:
            yield Suggestion(node.name.text, "part", heading(node), _prose(node))
        elif isinstance(node, s.RowsKind) and not players_only:
            yield from (Suggestion(one.name.text, "part", f"part of {node.name.text}") for one in node.binders)
        elif isinstance(node, s.NamesKind) and not players_only:
            for one in node.attributes + node.built_in:
                yield Suggestion(one.name.text, "part", f"attribute of {node.name.text}")


def _builtins() -> Iterator[Suggestion]:
    everything = builtins.VALUES | builtins.FUNCTIONS
    return (Suggestion(word, "builtin", builtin_heading(word), one.meaning) for word, one in everything.items())

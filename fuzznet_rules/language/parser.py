"""Drives Lark over one top-level declaration at a time, so that a mistake in one doesn't hide those in others.

Only `RESERVED` words are always keywords. Any other is a keyword where no name could stand, or where the words after
it show that it is one, so a later version can add keywords without breaking files that use them as names.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import lark

from fuzznet_rules.language import lexer, syntax, tables
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean, error
from fuzznet_rules.language.lexer import Line, Token
from fuzznet_rules.language.source import Source, Span
from fuzznet_rules.language.tree import TreeBuilder, attach_prose

OPERATOR_WORDS = frozenset({"and", "else", "implies", "in", "mod", "or", "then", "to", "where"})
RESERVED = OPERATOR_WORDS | {"false", "for", "if", "let", "me", "none", "not", "require", "true", "whenever"}
QUANTIFIERS = frozenset({"count", "every", "first", "largest", "no", "smallest", "some", "sum"})
BEFORE_OF = frozenset({"any", "orderings", "rows", "set", "some"})
_TERMINALS = {"number": "NUMBER", "string": "STRING", "prose": "PROSE"}
_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in double quotes",
    "MOVES": "a move",
    "_NL": "the end of the line",
    "_INDENT": "an indented block",
}


@cache
def _grammar() -> tuple[lark.Lark, dict[str, str]]:
    grammar = tables.parser()
    return grammar, {terminal.pattern.value: terminal.name for terminal in grammar.terminals}


class _Feeder:
    def __init__(self, start: str) -> None:
        grammar, self.keywords = _grammar()
        self.parser: Any = grammar.parse_interactive(start=start)
        self.brackets: list[Token] = []

    def accepts(self, terminal: str | None) -> bool:
        return terminal in self.parser.choices()

    def feed(self, terminal: str, span: Span, found: str) -> Any:
        token = lark.Token(terminal, span.text, span.start, 0, 0, 0, 0, span.end)
        try:
            return self.parser.feed_token(token)
        except lark.UnexpectedToken:
            raise self.unexpected(span, found) from None

    def unexpected(self, span: Span, found: str) -> RulesError:
        accepted = self.parser.accepts()
        words = sorted(word for word, terminal in self.keywords.items() if terminal in accepted)
        if {"NAME", "NUMBER"} <= accepted:
            options = ["a value"]
        else:
            operators = words if "*" not in words else [word for word in words if word in ":,)]}=" or word == "then"]
            options = [text for terminal, text in _DESCRIPTIONS.items() if terminal in accepted]
            options += [f"`{word}`" for word in operators]
        wanted = f"; expected {' or '.join(options)}" if 0 < len(options) <= 5 else ""
        return error("syntax", f"{found} is out of place here{wanted}", span, did_you_mean(span.text, words))

    def terminal(self, tokens: Sequence[Token], at: int) -> str:
        token = tokens[at]
        if token.kind in _TERMINALS:
            return _TERMINALS[token.kind]
        keyword = self.keywords.get(token.text)
        if token.kind != "word":
            if keyword is None:
                raise error("stray-character", f"`{token.text}` has no meaning here", token.span)
            return keyword
        if keyword is None or token.text in RESERVED:
            return keyword or "NAME"
        if not self.accepts(keyword):
            return "NAME"
        return keyword if not self.accepts("NAME") or _reads_as_keyword(tokens, at) else "NAME"

    def line(self, tokens: Sequence[Token]) -> None:
        for at, token in enumerate(tokens):
            if self.accepts("MOVES"):
                self.feed("MOVES", Span(token.span.source, token.span.start, tokens[-1].span.end), "a move")
                return
            self.feed(self.terminal(tokens, at), token.span, "prose" if token.kind == "prose" else f"`{token.text}`")
            if token.kind == "symbol" and token.text in "([{":
                self.brackets.append(token)
            elif token.kind == "symbol" and token.text in ")]}":
                self.brackets.pop()

    def end_line(self, last: Token) -> Span:
        if self.brackets:
            raise error("unclosed-bracket", f"this `{self.brackets[-1].text}` is never closed", self.brackets[-1].span)
        end = Span(last.span.source, last.span.end, last.span.end)
        self.feed("_NL", end, "the end of the line")
        return end


def _reads_as_keyword(tokens: Sequence[Token], at: int) -> bool:
    word, after = tokens[at].text, tokens[at + 1 : at + 3]
    if not after:
        return False
    if word in BEFORE_OF and after[0].text == "of":
        return True
    if word in QUANTIFIERS:
        return after[0].kind == "word" and after[0].text not in RESERVED and after[-1].text == "in"
    if word in BEFORE_OF:
        return False
    if after[0].kind == "word":
        return after[0].text not in OPERATOR_WORDS or (word, after[0].text) == ("only", "in")
    return after[0].kind != "symbol" or after[0].text in (":", "{")


def _parse_declaration(lines: Sequence[Line]) -> lark.Tree[lark.Token]:
    """A line that is indented further than its statement opens a block after `:`, and otherwise continues it."""
    feeder = _Feeder("top")
    indents = [lines[0].indent]
    feeder.line(lines[0].tokens)
    for previous, line in zip(lines, lines[1:], strict=False):  # noqa: RUF007
        first, tokens = line.tokens[0], line.tokens
        if line.indent > indents[-1]:
            if feeder.accepts("_INDENT") and not feeder.brackets:
                feeder.feed("_INDENT", Span(first.span.source, first.span.start, first.span.start), "an indented line")
                indents.append(line.indent)
        elif not (feeder.brackets and first.text in ")]}"):
            end = feeder.end_line(previous.tokens[-1])
            while line.indent < indents[-1]:
                indents.pop()
                feeder.feed("_DEDENT", end, "the end of the block")
            if line.indent != indents[-1]:
                raise error("indentation", "this line is not level with any of the lines above it", first.span)
            if [token.text for token in tokens[:2]] == ["and", "later"]:
                feeder.feed("_LATER", first.span, "`and later`")
                tokens = tokens[2:]
        feeder.line(tokens)
    end = feeder.end_line(lines[-1].tokens[-1])
    for _ in indents[1:]:
        feeder.feed("_DEDENT", end, "the end of the block")
    tree: lark.Tree[lark.Token] = feeder.feed("$END", end, "the end of the declaration")
    return tree


def _declarations(lines: list[Line]) -> Iterator[list[Line]]:
    group: list[Line] = []
    for line in lines:
        first = line.tokens[0]
        if group and line.indent == 0 and not (first.kind == "symbol" and first.text in ")]}"):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def parse_expression(span: Span) -> syntax.Expr:
    tokens = lexer.tokens(span.source, span.start, span.end)
    if not tokens:
        raise error("syntax", "there is nothing between these braces", span, "write `{{` and `}}` for plain braces")
    feeder = _Feeder("formula")
    feeder.line(tokens)
    tree = feeder.feed("$END", feeder.end_line(tokens[-1]), "the end")
    expression: syntax.Expr = TreeBuilder(span.source, parse_expression).build(tree)
    return expression


def parse(source: Source) -> tuple[list[syntax.TopLevel], list[Diagnostic]]:
    """The declarations that could be read, and what is wrong with the others."""
    builder = TreeBuilder(source, parse_expression)
    declarations: list[syntax.TopLevel] = []
    diagnostics: list[Diagnostic] = []
    for lines in _declarations(lexer.lines(source)):
        try:
            declarations.append(builder.build(_parse_declaration(lines)))
        except RulesError as problem:
            diagnostics += problem.diagnostics
    return attach_prose(declarations), diagnostics

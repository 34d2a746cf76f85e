"""Feeds the lines of one declaration to Lark, deciding which words are keywords and where blocks begin and end.

Only `RESERVED` words are always keywords. Any other is a keyword where no name could stand, or where the words after
it show that it is one, so a later version can add keywords without breaking files that use them as names.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import lark
from lark.parsers.lalr_analysis import Shift

from fuzznet_rules.language.parsing import table_cache
from fuzznet_rules.language.parsing.lexer import Line, Token
from fuzznet_rules.language.source import Span

OPERATOR_WORDS = frozenset({"and", "else", "implies", "in", "mod", "or", "then", "to", "where"})
RESERVED = OPERATOR_WORDS | {"false", "for", "if", "let", "me", "none", "not", "require", "true", "whenever"}
QUANTIFIERS = frozenset({"count", "every", "first", "largest", "no", "smallest", "some", "sum"})
BEFORE_OF = frozenset({"any", "list", "orderings", "pile", "rows", "set", "some"})
_PARTNERS = {
    **dict.fromkeys(("add", "move", "show"), "to"),
    **dict.fromkeys(("remove", "discard", "retire", "deal", "draw", "put"), "from"),
    "as": ":",
    "lay": "at",
    "mark": "with",
}
_BEFORE_A_VALUE = ("eliminate", "reveal", "skip")
_ASSIGNMENTS = ("=", "+=", "-=")
_EXTREMES = ("highest", "lowest")
_SLOPES = ("lowering", "raising")
_TERMINALS = {"number": "NUMBER", "string": "STRING", "prose": "PROSE"}
Obstacle = Literal["token", "end of line", "end of block", "level", "tabs", "bracket"]


@cache
def keywords() -> dict[str, str]:
    """Each word and symbol of the grammar, with Lark's name for it."""
    return {terminal.pattern.value: terminal.name for terminal in table_cache.parser().terminals}


class Stuck(Exception):
    """Reading stopped at `token`, or just after it for the end of a line or block. `line` counts from 0."""

    def __init__(self, obstacle: Obstacle, token: Token, line: int, parser: Any) -> None:
        self.obstacle = obstacle
        self.token = token
        self.line = line
        self._parser = parser

    @cached_property
    def accepted(self) -> set[str]:
        """Lark's names for what could have come next."""
        return set(self._parser.accepts())


class _Driver:
    def __init__(self, start: str) -> None:
        self.keywords = keywords()
        self.parser: Any = table_cache.parser().parse_interactive(start=start)
        self.brackets: list[tuple[Token, int]] = []
        self.number = 0
        self.above: list[Token] = []
        """The tokens on the earlier lines of the statement that is being read."""

    def accepts(self, terminal: str | None) -> bool:
        return terminal in self.parser.choices()

    def stuck(self, obstacle: Obstacle, token: Token) -> Stuck:
        return Stuck(obstacle, token, self.number, self.parser)

    def feed(self, terminal: str, token: Token, obstacle: Obstacle = "token") -> Any:
        start, end = token.span.start if obstacle == "token" else token.span.end, token.span.end
        if obstacle == "end of line":
            self.above = []
        try:
            return self.parser.feed_token(lark.Token(terminal, token.text, start, 0, 0, 0, 0, end))
        except lark.UnexpectedToken:
            raise self.stuck(obstacle, token) from None

    def terminal(self, tokens: Sequence[Token], at: int) -> str:
        token = tokens[at]
        if token.kind in _TERMINALS:
            return _TERMINALS[token.kind]
        keyword = self.keywords.get(token.text)
        if token.kind != "word":
            if keyword is None:
                raise self.stuck("token", token)
            return keyword
        if token.text in RESERVED and _names_an_attribute(self.above, tokens, at) and self.accepts("NAME"):
            return "NAME"
        if keyword is None or token.text in RESERVED:
            return keyword or "NAME"
        if not self.accepts(keyword):
            return "NAME"
        if not self.accepts("NAME"):
            return keyword
        # After a block, the tables offer whatever could follow any block. Only trying tells what fits here.
        likely, other = (keyword, "NAME") if _reads_as_keyword(tokens, at) else ("NAME", keyword)
        return likely if at or self.fits(likely) or not self.fits(other) else other

    def fits(self, terminal: str) -> bool:
        """Whether the terminal can come next. It follows the parser's tables without building anything."""
        state = self.parser.parser_state
        table, stack = state.parse_conf.states, list(state.state_stack)
        while terminal in table[stack[-1]]:
            action, rule = table[stack[-1]][terminal]
            if action is Shift:
                return True
            del stack[len(stack) - len(rule.expansion) :]
            stack.append(table[stack[-1]][rule.origin.name][1])
        return False

    def line(self, tokens: Sequence[Token]) -> None:
        for at, token in enumerate(tokens):
            if at and tokens[at - 1].text in ("play", "refuse") and self.accepts("MOVES"):
                self.feed("MOVES", token._replace(span=Span(token.span.source, token.span.start, tokens[-1].span.end)))
                return
            self.feed(self.terminal(tokens, at), token)
            if token.kind == "symbol" and token.text in "([{":
                self.brackets.append((token, self.number))
            elif token.kind == "symbol" and token.text in ")]}":
                self.brackets.pop()
        self.above += tokens

    def end_line(self, last: Token) -> None:
        if self.brackets:
            raise Stuck("bracket", *self.brackets[-1], self.parser)
        self.feed("_NL", last, "end of line")


def _names_an_attribute(above: Sequence[Token], tokens: Sequence[Token], at: int) -> bool:
    """Whether the word stands where an attribute's name does. A column of a table may be headed `To`."""
    before = tokens[at - 1].text if at else above[-1].text if above else ""
    after, opening = tokens[at + 1].text if at + 1 < len(tokens) else "", (above or tokens)[:2]
    return before == "." or (before in ("with", ",") and after == ":" and "kind" in (one.text for one in opening))


def _reads_as_keyword(tokens: Sequence[Token], at: int) -> bool:
    word, after = tokens[at].text, tokens[at + 1 : at + 3]
    if not after:
        return False
    if (word in BEFORE_OF and after[0].text == "of") or (at == 1 and tokens[0].text == "by" and word in _SLOPES):
        return True
    if word == "up" and after[0].text == "to":
        return tokens[at - 1].text in ("deal", "draw")
    if word in _EXTREMES and tokens[0].text == "break":
        return after[0].text != ","
    if word in QUANTIFIERS:
        return after[0].kind == "word" and after[0].text not in RESERVED and after[-1].text == "in"
    if word in BEFORE_OF:
        return False
    if after[0].kind == "word":
        return after[0].text not in OPERATOR_WORDS or (word, after[0].text) == ("only", "in")
    if word in _PARTNERS and after[0].text in ("(", "[", "-"):
        return _has_partner(tokens[at + 1 :], _PARTNERS[word])
    if word in _BEFORE_A_VALUE and after[0].text in ("(", "[", "-"):
        outside = _outside_brackets(tokens[at + 1 :])
        return outside != ["("] and not any(sign in outside for sign in _ASSIGNMENTS)
    return after[0].kind != "symbol" or after[0].text in (":", "{")


def _has_partner(rest: Sequence[Token], partner: str) -> bool:
    """Tells `add (n + 1) to marks` from the call `add(n + 1)` and from `add[n] = 1 to 3`."""
    return next((word for word in _outside_brackets(rest) if word in (partner, *_ASSIGNMENTS)), None) == partner


def _outside_brackets(tokens: Sequence[Token]) -> list[str]:
    """The texts of the tokens outside brackets. Each opening bracket stands for all it holds, and strings are blank."""
    found, depth = [], 0
    for token in tokens:
        text = token.text if token.kind in ("symbol", "word") else ""
        if not depth:
            found.append(text)
        depth += (text in ("(", "[", "{")) - closes_bracket(token)
    return found


def closes_bracket(token: Token) -> bool:
    return token.kind == "symbol" and token.text in ")]}"


class Declaration(NamedTuple):
    tree: lark.Tree[lark.Token]
    depths: list[int | None]
    """For each line, how many blocks it is in, or None if it continues the line above."""


def read_declaration(lines: Sequence[Line]) -> Declaration:
    """Parses a declaration. A line indented further than its statement opens a block after `:`, or else continues
    it."""
    driver = _Driver("top")
    margins = [lines[0].margin]
    depths: list[int | None] = [0, *(None for _ in lines[1:])]
    driver.line(lines[0].tokens)
    for number, (previous, line) in enumerate(pairwise(lines), 1):
        first, tokens, last = line.tokens[0], line.tokens, previous.tokens[-1]
        if not (line.margin.startswith(margins[-1]) or margins[-1].startswith(line.margin) or driver.brackets):
            raise Stuck("tabs", first, number, driver.parser)
        if line.indent > len(margins[-1]) or (driver.brackets and not margins[-1].startswith(line.margin)):
            if driver.accepts("_INDENT") and not driver.brackets:
                driver.feed("_INDENT", last, "end of line")
                depths[number] = len(margins)
                margins.append(line.margin)
        elif not (driver.brackets and closes_bracket(first)):
            driver.end_line(last)
            while line.indent < len(margins[-1]) and len(margins) > 1:
                margins.pop()
                if line.indent > len(margins[-1]):
                    raise Stuck("level", first, number, driver.parser)
                driver.feed("_DEDENT", last, "end of block")
            driver.number = number
            if line.margin != margins[-1]:
                raise driver.stuck("level", first)
            depths[number] = len(margins) - 1
            if [token.text for token in tokens[:2]] == ["and", "later"]:
                driver.feed("_LATER", first)
                tokens = tokens[2:]
        driver.number = number
        driver.line(tokens)
    driver.end_line(last := lines[-1].tokens[-1])
    for _ in margins[1:]:
        driver.feed("_DEDENT", last, "end of block")
    return Declaration(driver.feed("$END", last, "end of block"), depths)


def read_formula(lines: Sequence[Line]) -> lark.Tree[lark.Token]:
    """What stands between braces in prose, as one line."""
    driver, tokens = _Driver("formula"), lines[0].tokens
    driver.line(tokens)
    driver.end_line(tokens[-1])
    tree: lark.Tree[lark.Token] = driver.feed("$END", tokens[-1], "end of line")
    return tree

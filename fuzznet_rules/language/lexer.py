"""Splits rule text into lines of tokens. Whether a word is a keyword is for the parser to say."""

import re
from dataclasses import dataclass
from typing import Literal, cast

from fuzznet_rules.language.source import Source, Span

Kind = Literal["word", "number", "string", "symbol", "prose", "stray"]
TAB_WIDTH = 4
_TOKEN = re.compile(
    r"""[ \t]*(?:
        (?P<comment>\#.*)
      | (?P<word>[^\W\d]\w*)
      | (?P<number>[0-9]+(?!\w))
      | (?P<string>"[^"]*")
      | (?P<symbol>->|[=!<>+\-]=|[-+*/=<>()\[\]{},.:;])
      | (?P<stray>\w+|[^ \t])
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Token:
    kind: Kind
    text: str
    span: Span


@dataclass(frozen=True, slots=True)
class Line:
    """A line with something on it. Neighbouring lines of prose make one line with one token."""

    indent: int
    tokens: tuple[Token, ...]


def tokens(source: Source, start: int, end: int) -> tuple[Token, ...]:
    return tuple(
        Token(cast(Kind, kind), found[kind], Span(source, *found.span(kind)))
        for found in _TOKEN.finditer(source.text, start, end)
        if (kind := found.lastgroup) and kind != "comment"
    )


def lines(source: Source) -> list[Line]:
    found: list[Line] = []
    start, in_prose = 0, False
    for text in source.text.split("\n"):
        end, content = start + len(text), text.lstrip(" \t")
        margin = text[: len(text) - len(content)]
        indent = len(margin.expandtabs(TAB_WIDTH))
        is_prose = content.startswith(">") and not content.startswith(">=")
        if is_prose:
            joins = in_prose and found[-1].indent == indent
            span = Span(source, found.pop().tokens[0].span.start if joins else start + len(margin), end)
            found.append(Line(indent, (Token("prose", ">", span),)))
        elif on_line := tokens(source, start, end):
            found.append(Line(indent, on_line))
        start, in_prose = end + 1, is_prose
    return found

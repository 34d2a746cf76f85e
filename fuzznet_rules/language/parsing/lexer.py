"""Splits rule text into lines of tokens. Whether a word is a keyword is for the parser to say."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple, cast

from fuzznet_rules.language.source import Source, Span

TokenKind = Literal["word", "number", "string", "symbol", "prose", "stray"]
SPACES = " \t\f\u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"
_AS_SPACES = str.maketrans(dict.fromkeys(SPACES[2:], " "))


class Token(NamedTuple):
    kind: TokenKind
    text: str
    span: Span


class Line(NamedTuple):
    """A line with something on it. Neighbouring lines of prose make one line with one token."""

    margin: str
    tokens: tuple[Token, ...]

    @property
    def indent(self) -> int:
        """The length of the margin. The parser makes sure that the width of a tab doesn't matter."""
        return len(self.margin)


@lru_cache(maxsize=64)
def _pattern(text: str) -> re.Pattern[str]:
    """The pattern of the tokens in `text`. Python's `\\w` leaves out the vowel signs and joiners of many scripts."""
    marks = "".join(one for one in set(text) if not one.isalnum() and f"a{one}".isidentifier())
    letter = f"[\\w\u200c\u200d{''.join(sorted(marks.replace('_', '')))}]"
    return re.compile(
        rf"""(?P<comment>\#.*)
          | (?P<word>[^\W\d]{letter}*)
          | (?P<number>[0-9]+(?!\w|\.?[0-9]))
          | (?P<string>"[^"]*"|["\u201c\u201d\u201e][^"\u201c\u201d]*["\u201c\u201d])
          | (?P<symbol>->|[=!<>+\-]=|(?!\.\.|//|=[<>]|<>|[:*/]=)[-+*/=<>()\[\]{{}},.:;])
          | (?P<stray>[0-9]+\.[0-9]+|\w+|\.+|//|=[<>]|<>|[:*/]=|&&|\|\||[^{SPACES}\n])
        """,
        re.VERBOSE,
    )


def tokens(source: Source, start: int, end: int) -> Iterator[Token]:
    for found in _pattern(source.text).finditer(source.text, start, end):
        if found.lastgroup != "comment":
            yield Token(cast(TokenKind, found.lastgroup), found[0], Span(source, *found.span()))


def _in_braces(text: str) -> int:
    return sum(map(len, re.findall(r"\{[^{}]*\}", text))) if "{" in text else 0


def lines(source: Source, most_tokens: int) -> tuple[list[Line], int]:
    """The lines, and how many tokens they count as. It stops at the first token past `most_tokens`."""
    found: list[Line] = []
    start, in_prose, count = 0, False, 0
    for text in source.text.split("\n"):
        end, content = start + len(text), text.lstrip(SPACES)
        margin = text[: len(text) - len(content)].translate(_AS_SPACES)
        is_prose = content.startswith(">") and not content.startswith(">=")
        if is_prose:
            joins = in_prose and found[-1].margin == margin
            span = Span(source, found.pop().tokens[0].span.start if joins else start + len(margin), end)
            found.append(Line(margin, (Token("prose", ">", span),)))
            count += 1 + _in_braces(content)
        elif on_line := tuple(islice(tokens(source, start, end), most_tokens - count + 1)):
            found.append(Line(margin, on_line))
            count += len(on_line) + sum(_in_braces(one.text) for one in on_line if one.kind == "string")
        if count > most_tokens:
            break
        start, in_prose = end + 1, is_prose
    return found, count

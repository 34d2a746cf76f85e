"""Explains a syntax error by finding a small edit that lets reading go on, and then looks for the next error.

An edit is only ever offered as advice. A declaration that needs one is never checked or played.
"""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from fuzznet_rules.language import characters
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.parsing.driver import RESERVED, Stuck, keywords, read_declaration
from fuzznet_rules.language.parsing.lexer import Line, Token, TokenKind
from fuzznet_rules.language.parsing.syntax_errors import accepted_words, after, describe, foreign_statement
from fuzznet_rules.language.source import Span

EFFORT = 150_000
"""How many tokens may be read again for the sake of one file's advice."""
_SPELLINGS = {
    "=": ("==", ":", "in"), "==": ("=",), ":=": ("=",), ":": ("=", "then"), "is": ("==", "="), "equals": ("==",),
    "<>": ("!=",), "=<": ("<=",), "=>": (">=", "->", "implies"), "&&": ("and",), "&": ("and",), "||": ("or",),
    "|": ("or", "where"), "!": ("not",), "%": ("mod",), "..": ("to",), "...": ("to",), "-": ("to", "->"),
    ">": ("->",), "to": ("->",), "elif": ("else if",), "elseif": ("else if",), "elsif": ("else if",),
    "else": ("otherwise",), "otherwise": ("else",), "then": (":",), "do": (":",), "if": ("when", "where"),
    "when": ("where", "if", "whenever"), "where": ("when",), "def": ("procedure",), "function": ("procedure", "let"),
    "var": ("state", "let"), "const": ("let",), "all": ("every",), "each": ("every", ""), "any": ("some",),
    "exists": ("some",), "of": ("in",), "from": ("in",), "and": (",",), ";": ("", ","), ".": ("",), ",": ("",),
    "repeat": ("repeat up to",), "assert": ("require", "expect"), "action": ("an action",), "end": ("end the",),
}  # fmt: skip
_RESUMES = ("else", "otherwise")


class _Repair(NamedTuple):
    diagnostic: Diagnostic
    lines: list[Line]


def _tokens(text: str, span: Span) -> tuple[Token, ...]:
    kinds: dict[bool, TokenKind] = {True: "word", False: "symbol"}
    return tuple(Token(kinds[word.isidentifier()], word, span) for word in text.split())


def _edited(lines: Sequence[Line], number: int, start: int, end: int, text: str) -> list[Line]:
    """The lines, with `text` in place of the tokens from `start` up to `end` of one line."""
    margin, tokens = lines[number]
    tokens = (*tokens[:start], *_tokens(text, tokens[min(start, len(tokens) - 1)].span), *tokens[end:])
    return [*lines[:number], *([Line(margin, tokens)] if tokens else []), *lines[number + 1 :]]


def _missing_colons(lines: Sequence[Line], stuck: Stuck) -> Iterator[_Repair]:
    for number in range(stuck.line, max(stuck.line - 4, -1), -1):
        tokens = lines[number].tokens
        if tokens[-1].text != ":" and number + 1 < len(lines) and lines[number + 1].indent > lines[number].indent:
            advice = "a line that opens an indented block ends in `:`"
            found = Diagnostic("missing-colon", "this line needs a `:` at its end", after(tokens[-1]), advice)
            yield _Repair(found, _edited(lines, number, len(tokens), len(tokens), ":"))


def _stray_indents(lines: Sequence[Line], stuck: Stuck) -> Iterator[_Repair]:
    number, line = stuck.line, lines[stuck.line]
    if not number or line.indent <= lines[number - 1].indent or lines[number - 1].tokens[-1].text == ":":
        return
    message = "this line is indented further than the one above, so it is read as part of that line"
    found = Diagnostic("indentation", message, line.tokens[0].span, "line it up with the one above")
    if lines[number - 1].indent:
        yield _Repair(found, [*lines[:number], Line(lines[number - 1].margin, line.tokens), *lines[number + 1 :]])
    else:
        yield _Repair(found, list(lines[number:]))


def _respellings(lines: Sequence[Line], stuck: Stuck, at: int) -> Iterator[_Repair]:
    tokens = lines[stuck.line].tokens
    words = [word for word in keywords() if word.isalpha()]
    for place in dict.fromkeys(one for one in (at, at - 1, at - 2, 0) if 0 <= one < len(tokens)):
        token = tokens[place]
        for text in _SPELLINGS.get(token.text, ()):
            advice = f"write `{text}` instead" if text else "leave it out"
            found = Diagnostic("syntax", f"`{token.text}` can't be used here", token.span, advice)
            yield _Repair(found, _edited(lines, stuck.line, place, place + 1, text))
        if token.kind == "word" and token.text not in words:
            for word in get_close_matches(token.text.lower(), words, n=3, cutoff=0.66):
                found = Diagnostic("syntax", f"`{token.text}` is not a keyword", token.span, f"did you mean `{word}`?")
                yield _Repair(found, _edited(lines, stuck.line, place, place + 1, word))


def _bad_names(lines: Sequence[Line], stuck: Stuck, at: int) -> Iterator[_Repair]:
    tokens = lines[stuck.line].tokens
    if stuck.obstacle == "token" and stuck.token.text in RESERVED and "NAME" in stuck.accepted:
        if "NUMBER" not in stuck.accepted:
            message = f"`{stuck.token.text}` is one of the few words that can't be a name"
            found = Diagnostic("reserved-word", message, stuck.token.span, "pick another name")
            yield _Repair(found, _edited(lines, stuck.line, at, at + 1, "_"))
        return
    joined = "-" if at + 1 < len(tokens) and tokens[at].text == "-" else " "
    end = at + (2 if joined == "-" else 1)
    parts = [one for one in tokens[max(at - 1, 0) : end] if one.text != "-"]
    if len(parts) == 2 and all(one.kind == "word" and one.text not in RESERVED for one in parts):
        span = Span(parts[0].span.source, parts[0].span.start, parts[1].span.end)
        name = f"{parts[0].text}_{parts[1].text}"
        advice = f"write `{name}`" + (", or put a comma between two names" if "," in accepted_words(stuck) else "")
        found = Diagnostic(
            "syntax", f"a name can't have a {'hyphen' if joined == '-' else 'space'} in it", span, advice
        )
        yield _Repair(found, _edited(lines, stuck.line, at - 1, end, name))


def _omissions(lines: Sequence[Line], stuck: Stuck, at: int) -> Iterator[_Repair]:
    """Repairs that put in a missing word. Between two values any operator would do, so only what the grammar insists on
    is offered."""
    tokens, words = lines[stuck.line].tokens, accepted_words(stuck)
    if "*" in words or len(words) > 7:
        words = [word for word in (",", "then", "times", "else") if word in words]
    span = stuck.token.span if at < len(tokens) else after(stuck.token)
    for word in (*words, *(["( )"] if "(" in words else [])):
        place = f"before `{tokens[at].text}`" if at < len(tokens) else "at the end of this line"
        found = Diagnostic("syntax", f"`{word.replace(' ', '')}` is missing {place}", span)
        yield _Repair(found, _edited(lines, stuck.line, at, at, word))
    if at == len(tokens) == 1 and lines[stuck.line].indent and "(" in accepted_words(stuck):
        advice = f"to run a procedure, write `{tokens[0].text}()`; to make a move, write `choose {tokens[0].text}`"
        found = Diagnostic("syntax", "a name alone is not a statement", tokens[0].span, advice)
        yield _Repair(found, _edited(lines, stuck.line, at, at, "( )"))


def _candidates(lines: Sequence[Line], stuck: Stuck) -> Iterator[_Repair]:
    """The repairs to try, the likeliest first."""
    if stuck.obstacle not in ("token", "end of line"):
        return
    tokens = lines[stuck.line].tokens
    at = (
        next((at for at, one in enumerate(tokens) if one is stuck.token), 0)
        if stuck.obstacle == "token"
        else len(tokens)
    )
    if stuck.token.text == "//" and stuck.obstacle == "token":
        found = Diagnostic("syntax", "`//` has no meaning here", stuck.token.span, "a comment starts with `#`")
        yield _Repair(found, _edited(lines, stuck.line, at, len(tokens), ""))
    elif stuck.token.kind == "stray" and len(stuck.token.text) == 1 and not stuck.token.text.isascii():
        plain = characters.plain_form(stuck.token.text) or ""
        yield _Repair(describe(stuck, lines), _edited(lines, stuck.line, at, at + 1, plain))
        return
    yield from _missing_colons(lines, stuck)
    yield from _stray_indents(lines, stuck)
    yield from _respellings(lines, stuck, at)
    listing = "," in accepted_words(stuck)
    for finder in (_omissions, _bad_names) if listing else (_bad_names, _omissions):
        yield from finder(lines, stuck, at)


def _without_statement(lines: Sequence[Line], number: int) -> list[Line]:
    margin, tokens = lines[number]
    end = number + 1
    while end < len(lines) and (
        lines[end].indent > len(margin) or (lines[end].margin == margin and lines[end].tokens[0].text in _RESUMES)
    ):
        end += 1
    return [*lines[:number], Line(margin, _tokens("do nothing", tokens[0].span)), *lines[end:]]


class Repairer:
    def __init__(self) -> None:
        self._effort = EFFORT

    def _attempt(self, lines: Sequence[Line]) -> Stuck | None:
        self._effort -= 20 + sum(len(line.tokens) for line in lines)
        try:
            if lines:
                read_declaration(lines)
        except Stuck as stuck:
            return stuck
        return None

    def explain(self, lines: Sequence[Line], stuck: Stuck) -> list[Diagnostic]:
        """The error at `stuck`, and those on later lines that don't depend on it."""
        found: list[Diagnostic] = []
        later: Stuck | None = stuck
        while later and self._effort > 0:
            self._effort -= 200  # For asking Lark what it would have accepted.
            diagnostic, lines, later = self._next(lines, later)
            found.append(diagnostic)
        return found or [
            Diagnostic("syntax", "this can't be read", stuck.token.span, "put the errors above right first")
        ]

    def _next(self, lines: Sequence[Line], stuck: Stuck) -> tuple[Diagnostic, Sequence[Line], Stuck | None]:
        line = lines[stuck.line]
        line_end = line.tokens[-1].span.end
        if not (foreign := foreign_statement(line)):
            best: tuple[Diagnostic, Sequence[Line], Stuck] | None = None
            for diagnostic, repaired in _candidates(lines, stuck):
                if self._effort <= 0:
                    break
                if (later := self._attempt(repaired)) is None:
                    return diagnostic, repaired, None
                if later.token.span.start > (best[2].token.span.start if best else line_end):
                    best = diagnostic, repaired, later
            if best:
                return best
        diagnostic = foreign or describe(stuck, lines)
        if line.indent and stuck.obstacle in ("token", "end of line") and diagnostic.code != "indentation":
            rest = _without_statement(lines, stuck.line)
            if (later := self._attempt(rest)) and later.token.span.start > line_end:
                return diagnostic, rest, later
        return diagnostic, lines, None

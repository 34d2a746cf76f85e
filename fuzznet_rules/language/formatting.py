"""Lays a rule file out in the standard way. Only margins, spaces between tokens and runs of blank lines change: no
token moves to another line, and comments, prose and the moves of examples stay as they were typed."""

from collections.abc import Iterator
from typing import NamedTuple

import lark

from fuzznet_rules.language import limits
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.parsing import lexer
from fuzznet_rules.language.parsing.driver import closes_bracket, read_declaration
from fuzznet_rules.language.parsing.lexer import SPACES, Line
from fuzznet_rules.language.parsing.parser import by_declaration, parse
from fuzznet_rules.language.parsing.spacing import ends_value, spaced
from fuzznet_rules.language.source import Source, Span

INDENT = 4


class _Laid(NamedTuple):
    """A line of code, or a passage of prose, as it will be written."""

    line: Line
    indent: int
    text: str
    levels: tuple[int, ...]
    """How far the statements that it is in, and its own, were indented as typed."""


def formatted(source: Source) -> str:
    """The text of the file, formatted. A file with a syntax error raises it."""
    if (parsed := parse(source)).tokens > limits.TOKENS:
        raise limits.too_large("this file has too many words and symbols", limits.TOKENS, Span(source, 0, 0))
    if parsed.diagnostics:
        raise RulesError(*parsed.diagnostics)
    out: list[str] = []
    done, above = 0, None
    for group in by_declaration(lexer.lines(source, limits.TOKENS)[0]):
        for laid in _lay_out(group):
            start, end = laid.line.tokens[0].span.start, laid.line.tokens[-1].span.end
            out += _between(source.text[done:start].split("\n")[:-1], above, laid)
            done = source.text.find("\n", end) + 1 or len(source.text)
            comment = source.text[end:done].strip(f"{SPACES}\n")
            out += [" " * laid.indent + part for part in laid.text.split("\n")]
            out[-1] += f"  {comment}" if comment else ""
            above = laid
    out += _between(source.text[done:].split("\n"), above, None)
    kept = [line for at, line in enumerate(out) if line or (at > 0 and out[at - 1])]
    return "".join(f"{line}\n" for line in (kept if kept[-1:] != [""] else kept[:-1]))


def _width(margin: str) -> int:
    return len(margin.expandtabs(INDENT))


def _lay_out(lines: list[Line]) -> Iterator[_Laid]:
    tree, depths = read_declaration(lines)
    read = list(tree.scan_values(lambda one: isinstance(one, lark.Token)))
    names, moves = ({one.start_pos for one in read if one.type == sort} for sort in ("NAME", "MOVES"))
    levels: list[int] = []
    after_value = False
    for line, depth in zip(lines, depths, strict=True):
        tokens, typed = line.tokens, _width(line.margin)
        if depth is not None:
            levels[depth:], after_value, further = [typed], False, 0
        else:  # How far a line that continues another stands in shows its structure, which only its writer knows.
            further = max(typed - levels[-1], 0 if closes_bracket(tokens[0]) else 1)
        is_name = [token.span.start in names for token in tokens]
        code = next((at for at, token in enumerate(tokens) if token.span.start in moves), len(tokens))
        if tokens[0].kind == "prose":
            text = "\n".join(part.lstrip(SPACES) for part in tokens[0].span.text.split("\n"))
        else:
            text = spaced(tokens[:code], is_name.__getitem__, after_value)
        if code < len(tokens):
            text += " " + tokens[0].span.source.text[tokens[code].span.start : tokens[-1].span.end]
        after_value = ends_value(tokens[-1], is_name[-1])
        yield _Laid(line, INDENT * (len(levels) - 1) + further, text, tuple(levels))


def _between(lines: list[str], above: _Laid | None, below: _Laid | None) -> Iterator[str]:
    """Blank lines and comments. A comment goes with the line below it, unless it is further in than that and a block
    ends between the two."""
    for line in lines:
        comment = line.strip(SPACES)
        typed, indent = _width(line[: len(line) - len(line.lstrip(SPACES))]), below.indent if below else 0
        if above and len(above.levels) > (depth := len(below.levels) if below else 1):
            deeper = sum(level <= typed for level in above.levels[depth:])
            indent = INDENT * (depth - 1 + deeper) if deeper else indent
        yield " " * indent + comment if comment else ""

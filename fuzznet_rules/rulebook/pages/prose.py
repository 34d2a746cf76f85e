"""Fills in prose and turns it into HTML.

Prose is read as CommonMark with tables, here and not by MkDocs, so it can hold no HTML, attribute or remote image.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from fuzznet_rules.ir.constants import Constant, Single, constant_words
from fuzznet_rules.ir.domains import NUMBER
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.characters import spelled_out
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.files.art import Art, read_art
from fuzznet_rules.language.phrases import ordinal, player_counts, sentence_case, spoken
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import CompiledGame

_MARKDOWN = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(["table", "smartquotes"])
_BREAK = "&#8232;"
"""A line separator, which can stand in a heading or a table's cell. It becomes a line break."""
_ELSEWHERE = ("https://", "http://", "mailto:")


@dataclass(frozen=True)
class Section:
    """A heading and what follows it, or with `level` 0, what comes before the first heading."""

    level: int
    title: str
    bodies: tuple[tuple[str, Sequence[Token]], ...]
    """The section's text, or if it depends on the player count, several, each with words that say when it applies."""


def fill(compiled: CompiledGame, template: s.Template) -> str:
    """The template filled in, as Markdown. A table in the rules becomes a Markdown table."""

    text = ""
    for part in template.parts:
        if isinstance(part, str):
            text += part
        elif isinstance(value := compiled.queries.constant(part), dict):
            text += f"\n\n{_table(part, value)}\n\n"
        else:
            words = constant_words(value)
            text += _literally(words if text or _is_as_typed(value) else sentence_case(words))
    return text


def _is_as_typed(value: Constant) -> bool:
    return isinstance(value, Single) and value.value in value.sort.labels


def _literally(words: str) -> str:
    """Markdown that reads as these words, with their line breaks, wherever it stands."""
    return re.sub(
        r"[^\w\s,]|_|\n|^\s|\s$",
        lambda found: _BREAK if found[0] == "\n" else f"&#{ord(found[0])};",
        spelled_out(words),
    )


def _table(expr: s.Expr, table: dict[Single, Constant]) -> str:
    """A table in Markdown. One called `points_by_players` has `points` for each number of `players`."""

    def words(value: Constant) -> str:
        return _literally(constant_words(value))

    what, _, by = (sentence_case(spoken(part)) for part in getattr(expr, "text", "").partition("_by_"))
    if inner := {key: row for key, row in table.items() if isinstance(row, dict)}:
        columns = sorted({column for row in inner.values() for column in row}, key=lambda column: column.value)
        are_places = by and columns == [Single(at, NUMBER) for at in range(1, len(columns) + 1)]
        rows = [[by, *(ordinal(one.value) if are_places else words(one) for one in columns)]]
        rows += [[f"**{words(key)}**", *(words(row.get(one, {})) for one in columns)] for key, row in inner.items()]
    else:
        rows = [[by, *map(words, table)], [what if by else "", *map(words, table.values())]]
        rows = rows if by else [row[1:] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], [":-:"] * len(rows[0]), *rows[1:]))


def _split(markdown: str) -> Iterator[tuple[int, str, list[Token]]]:
    level, title, body = 0, "", list[Token]()
    tokens = iter(_MARKDOWN.parse(markdown))
    for token in tokens:
        if token.type == "heading_open" and token.level == 0:
            yield level, title, body
            children = next(tokens).children or ()
            words = (child.content or (" " if child.type.endswith("break") else "") for child in children)
            level, title, body = int(token.tag[1]), "".join(words), []
            next(tokens)
        else:
            body.append(token)
    yield level, title, body


def sections(variants: Sequence[CompiledGame], template: s.Template | None) -> list[Section]:
    """The template's sections. `variants` are one edition at each player count."""
    if template is None:
        return [Section(0, "", ())]
    found = []
    for versions in zip(*(_split(fill(compiled, template)) for compiled in variants), strict=False):
        by_text: dict[str, tuple[list[int], list[Token]]] = {}
        for compiled, (_, _, body) in zip(variants, versions, strict=True):
            text = "\n".join(token.content for token in body)
            by_text.setdefault(text, ([], body))[0].append(compiled.variant.players)
        bodies = [
            (f"With {player_counts(counts)}" if len(by_text) > 1 else "", body) for counts, body in by_text.values()
        ]
        level, title, body = versions[0]
        if level or body:
            found.append(Section(level, title, tuple(bodies) if body else ()))
    return found or [Section(0, "", ())]


def html(
    section: Section, span: Span, address: Callable[[str, Span], str | None], shelve: Callable[[Art], str]
) -> Markup:
    """A section as HTML. `address` finds the page of an anchor. Where it gives None, the link's words stand alone.
    `shelve` gives the address of one of the designer's pictures."""
    unlinked: list[Token] = []

    def checked(token: Token) -> Iterator[Token]:
        if token.type == "image" and not str(token.attrs["src"]).lower().startswith((*_ELSEWHERE, "#")):
            art = read_art(unquote(str(token.attrs["src"])), span)
            yield token.copy(attrs={**token.attrs, "src": shelve(art), "class": "art"})
        elif token.type == "image":
            yield from checked(Token("link_open", "a", 1, attrs={"href": token.attrs["src"]}))
            yield Token("text", "", 0, content=token.content or "picture")
            yield from checked(Token("link_close", "a", -1))
        elif token.type == "link_open" and not (href := str(token.attrs["href"])).lower().startswith(_ELSEWHERE):
            if not href.startswith("#"):
                advice = "link to a heading or a rule with `#its-anchor`, or to the web with `https://`"
                raise error("broken-link", f"the rulebook has nothing at `{href}`", span, advice)
            if found := address(unquote(href[1:]), span):
                yield token.copy(attrs={**token.attrs, "href": found})
            else:
                unlinked.append(token)
        elif token.type == "text" and "\u2028" in token.content:
            for at, line in enumerate(token.content.split("\u2028")):
                if at:
                    yield Token("hardbreak", "br", 0)
                yield token.copy(content=line)
        elif token.type == "link_close" and unlinked:
            unlinked.pop()
        else:
            yield (
                token.copy(children=[new for old in token.children for new in checked(old)])
                if token.children
                else token
            )

    parts = []
    for when, tokens in section.bodies:
        safe = [new for old in tokens for new in checked(old)]
        parts.append(Markup('<p class="when">{}:</p>').format(when) if when else Markup())
        parts.append(Markup(_MARKDOWN.renderer.render(safe, _MARKDOWN.options, {})))
    return Markup().join(parts)

"""Turns a book's pages into the plain data that `rulebook.typ` sets. Typst never reads any of it as markup."""

from collections.abc import Iterable, Iterator
from posixpath import basename
from typing import Any, TypeAlias

from fuzznet_rules.rulebook.html_tree import Element, read_html
from fuzznet_rules.rulebook.pages.book import Book
from fuzznet_rules.rulebook.pages.outline import Heading, Page
from fuzznet_rules.rulebook.printing.styles import with_style

Content: TypeAlias = str | dict[str, Any]
_ONLY_ON_SCREEN = {"source", "step-through", "on-screen", "front", "target", "question"}
_BLOCKS = (
    "p",
    "div",
    "section",
    "aside",
    "figure",
    "figcaption",
    "blockquote",
    "pre",
    "ul",
    "ol",
    "li",
    "table",
    "tr",
    "td",
    "th",
)
_STYLES = ("strong", "b", "em", "code", "del", "br", "hr")
_MILLIMETRES = 0.19
"""The printed length of each unit of a picture."""


def _image(svg: Element, height: float | None = None) -> Content:
    _, _, across, down = map(float, svg.attributes["viewbox"].split())
    scale = height / down if height else _MILLIMETRES
    return {
        "is": "image",
        "svg": with_style(svg.source),
        "width": across * scale,
        "alt": svg.attributes.get("aria-label", ""),
    }


class Setter:
    def __init__(self, book: Book) -> None:
        self._book, self._page = book, book.rules[0]
        self._pages = {f"{basename(page.name)}.html": page for page in book.parts}

    def _label(self, page: Page, anchor: str = "") -> str:
        return f"{basename(page.name)}#{anchor}"

    def _link(self, address: str) -> dict[str, str]:
        """Where a link leads in print. A link to a rule leads to its page. One that leaves the book is dropped, unless
        it is to the web."""
        if address.lower().startswith(("https://", "http://", "mailto:")):
            return {"web": address}
        name, _, anchor = address.partition("#")
        page = self._pages.get(name) if name else self._page
        headings = [one.anchor for one in self._book.parts[page] if isinstance(one, Heading)] if page else []
        return {"label": self._label(page, anchor if anchor in headings else "")} if page else {}

    def _inside(self, element: Element, picture_height: float | None = None) -> list[Content]:
        return [one for child in element.children for one in self._content(child, picture_height)]

    def _content(self, node: Element | str, height: float | None) -> Iterator[Content]:
        if isinstance(node, str):
            yield from [" ".join(f".{node}.".split())[1:-1]] if node else []
            return
        tag, classes = node.tag, node.classes
        if _ONLY_ON_SCREEN.intersection(classes):
            return
        if tag == "svg":
            yield _image(node, 4.5 if "swatch" in classes else 9 if "piece" in classes else height)
        elif tag == "pre":
            yield {"is": "pre", "text": "".join(map(str, next(node.find(lambda _: True), node).children)).rstrip()}
        elif tag == "table":
            rows = list(node.find(lambda one: one.tag == "tr"))
            cells = [[self._cell(cell) for cell in row.find(lambda one: one.tag in ("td", "th"))] for row in rows]
            heads = sum(
                len(list(head.find(lambda one: one.tag == "tr"))) for head in node.find(lambda one: one.tag == "thead")
            )
            yield {"is": "table", "rows": cells, "heads": heads, "columns": sum(cell["across"] for cell in cells[0])}
        elif tag == "a":
            yield {"is": "link", **self._link(node.attributes.get("href", "")), "in": self._inside(node)}
        else:
            inside = self._inside(node, 11 if "dice" in classes else height)
            if tag in ("div", "section", "figure", "ul", "ol", "blockquote"):
                inside = [one for one in inside if one != " "]
            if tag in _BLOCKS or tag in _STYLES or "tag" in classes:
                yield {"is": tag, "classes": classes, "in": inside, "start": int(node.attributes.get("start", 1))}
            else:
                yield from inside

    def _cell(self, cell: Element) -> dict[str, Any]:
        spans = {"across": int(cell.attributes.get("colspan", 1)), "down": int(cell.attributes.get("rowspan", 1))}
        is_centred = (
            "center" in cell.attributes.get("style", "")
            or "title" in cell.attributes
            or cell.attributes.get("scope") is not None
        )
        return {**spans, "centred": is_centred, "in": self._inside(cell)}

    def chapters(self, pages: Iterable[Page]) -> Iterator[dict[str, Any]]:
        for self._page in pages:
            content: list[Content] = []
            for part in self._book.parts[self._page]:
                if isinstance(part, Heading):
                    label = self._label(self._page, part.anchor)
                    content.append({"is": "heading", "level": part.level, "text": part.title, "label": label})
                else:
                    content += (one for one in self._inside(read_html(part)) if one != " ")
            yield {
                "title": self._page.title,
                "label": self._label(self._page),
                "in": content,
                "alone": self._page is self._book.quick_reference,
            }

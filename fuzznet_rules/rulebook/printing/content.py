"""Turns a book's pages into the plain data that `rulebook.typ` sets. Typst never reads any of it as markup."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from posixpath import basename
from typing import Any, TypeAlias
from xml.etree import ElementTree

from PIL import Image

from fuzznet_rules.rulebook.drawing.elements import element
from fuzznet_rules.rulebook.html_tree import Element, read_html
from fuzznet_rules.rulebook.pages.book import Book
from fuzznet_rules.rulebook.pages.outline import Heading, Page
from fuzznet_rules.rulebook.printing.press import INCH, Press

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
_CARD, _TOKEN = 31.0, 17.0
"""The shorter side of a face in a gallery, in millimetres."""
_ART = 150.0, 90.0
"""The most room that a picture in prose takes."""


class Setter:
    def __init__(self, book: Book, press: Press) -> None:
        self._book, self._page, self._press = book, book.rules[0], press
        self._pages = {f"{basename(page.name)}.html": page for page in book.parts}

    def _image(self, svg: str, width: float, height: float, alt: str) -> Content:
        return {"is": "image", "file": self._press.picture(svg, width, height), "width": width, "alt": alt}

    def _drawing(self, svg: Element, height: float | None) -> Content:
        _, _, across, down = map(float, svg.attributes["viewbox"].split())
        if "swatch" in svg.classes or "piece" in svg.classes:
            height = 4.5 if "swatch" in svg.classes else 15 if "face" in svg.classes else 9
        if "face" in svg.classes and "piece" not in svg.classes:
            scale = (height or _CARD) / min(across, down)
        else:
            scale = height / down if height else _MILLIMETRES
        return self._image(svg.source, across * scale, down * scale, svg.attributes.get("aria-label", ""))

    def _art(self, image: Element, height: float | None) -> Iterator[Content]:
        """The designer's own picture. One of few pixels is not blown up."""
        address, alt = image.attributes.get("src", "").lstrip("./"), image.attributes.get("alt", "")
        if (data := self._book.outline.cache.art.files().get(address)) is None:
            yield alt
            return
        if address.endswith(".svg"):
            root = ElementTree.fromstring(data)
            across, down = float(root.attrib["width"]), float(root.attrib["height"])
        else:
            across, down = Image.open(BytesIO(data)).size
        scale = min(_ART[0] / across, (height or _ART[1]) / down, INCH / 96)
        size = {"width": f"{across:g}", "height": f"{down:g}"}
        svg = element("svg", element("image", href=address, **size), viewBox=f"0 0 {across:g} {down:g}")
        yield self._image(svg, across * scale, down * scale, alt)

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

    def _inside(self, parent: Element, picture_height: float | None = None) -> list[Content]:
        return [one for child in parent.children for one in self._content(child, picture_height)]

    def _content(self, node: Element | str, height: float | None) -> Iterator[Content]:
        if isinstance(node, str):
            yield from [" ".join(f".{node}.".split())[1:-1]] if node else []
            return
        tag, classes = node.tag, node.classes
        if _ONLY_ON_SCREEN.intersection(classes):
            return
        if tag == "svg":
            yield self._drawing(node, height)
        elif tag == "img":
            yield from self._art(node, height)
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
            inside = self._inside(node, 11 if "dice" in classes else _TOKEN if "token" in classes else height)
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
        return {**spans, "centred": is_centred, "in": self._inside(cell, _TOKEN)}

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

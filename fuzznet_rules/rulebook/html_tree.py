"""Reads the HTML that the books are written in back as a tree, for the search and for print."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

_VOID = ("br", "hr", "img", "input")
_INLINE = ("a", "b", "code", "del", "em", "strong")


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    children: "list[Element | str]" = field(default_factory=list)
    source: str = ""
    """For a picture, all its SVG."""

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").split()

    def find(self, wanted: "Callable[[Element], bool]") -> "Iterator[Element]":
        """The outermost elements inside this one that are wanted."""
        for child in self.children:
            if isinstance(child, Element):
                yield from [child] if wanted(child) else child.find(wanted)

    def text(self, without: "Callable[[Element], bool]" = lambda _: False) -> str:
        def pieces(element: Element) -> Iterator[str]:
            for child in element.children:
                if isinstance(child, str):
                    yield child
                elif child.tag != "svg" and not without(child):
                    gap = "" if child.tag in _INLINE else " "
                    yield from (gap, *pieces(child), gap)

        return " ".join("".join(pieces(self)).split())


class _Reader(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.open, self._html, self._read = [Element("", {})], html, 0
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.open[-1].children.append(element := Element(tag, {name: value or "" for name, value in attrs}))
        if tag == "svg" and not any(one.tag == "svg" for one in self.open):
            start, depth = self._html.index("<svg", self._read), 0
            for found in re.compile("<svg|</svg>").finditer(self._html, start):
                self._read, depth = found.end(), depth + (1 if found[0] == "<svg" else -1)
                if not depth:
                    break
            element.source = self._html[start : self._read]
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if self.open[-1].tag == tag:
            self.open.pop()

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(data)


def read_html(html: str) -> Element:
    """The tree of some HTML, in which every element must be closed."""
    return _Reader(str(html)).open[0]

"""Writes `pictures.css` into a picture's own elements, in the light colours. Typst's reader of SVG knows neither
variables nor `:is` and `:not`, so the cascade is worked out here."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple, TypeAlias
from xml.etree import ElementTree

from fuzznet_rules.language.characters import spelled_out
from fuzznet_rules.rulebook.drawing.elements import mixed, seat_class
from fuzznet_rules.rulebook.templating import asset

_Path: TypeAlias = tuple[frozenset[str], ...]
"""The tag and the `.classes` of each element, from the outermost down to the one that is meant."""
_PAGE: _Path = (frozenset({":root", "body"}),)
_FONT = "font-family:Helvetica,Arial,'Liberation Sans','Libertinus Serif';font-size:15px;font-weight:600"
_ONLY_ON_PAPER = ".picture .card-edge { display: none; }"
"""A card's edge is wherever it is cut, and a printed line would show each slip of the knife."""


class _Step(NamedTuple):
    """What a selector asks of one element."""

    wanted: frozenset[str]
    barred: frozenset[str]

    def fits(self, names: frozenset[str]) -> bool:
        return self.wanted <= names and not self.barred & names


def _alternatives(selectors: str) -> Iterator[str]:
    if found := re.search(r":is\(([^()]*)\)", selectors):
        for one in found[1].split(","):
            yield from _alternatives(selectors.replace(found[0], one.strip(), 1))
    else:
        yield from selectors.split(",")


def _step(written: str) -> _Step:
    negation = r":not\(([^()]*)\)"
    wanted = re.findall(r"[.:#\[]?[^.:#\[]+", re.sub(negation, "", written))
    return _Step(frozenset(wanted), frozenset(re.findall(negation, written)))


def _declarations(body: str) -> dict[str, str]:
    parts = (one.partition(":") for one in body.split(";"))
    return {name.strip(): value.strip() for name, _, value in parts if value.strip()}


@cache
def _rules() -> list[tuple[list[_Step], dict[str, str]]]:
    """The rules, from the weakest to the strongest. Those under `@supports` or `@media` are for screens."""
    css = re.sub(r"/\*.*?\*/|@[^{}]*\{(?:[^{}]*\{[^{}]*\})*\s*\}", "", asset("pictures.css"), flags=re.DOTALL)
    found = []
    for selectors, body in re.findall(r"([^{}]+)\{([^{}]*)\}", css + _ONLY_ON_PAPER):
        for selector in dict.fromkeys(_alternatives(selectors)):
            strength = len(re.findall(r"\.|:root", selector)), len(re.findall(r"(?:^|\s)[a-z]", selector))
            found.append((strength, [_step(one) for one in selector.split() if one != ">"], _declarations(body)))
    return [(steps, declared) for _, steps, declared in sorted(found, key=lambda one: one[0])]


@cache
def _declared(path: _Path) -> Mapping[str, str]:
    """What the style sheet says of an element, with the variables that it inherits."""
    found = {name: value for name, value in _declared(path[:-1]).items() if name.startswith("--")} if path[1:] else {}
    for (*outer, last), declared in _rules():
        above = iter(path[:-1])
        if last.fits(path[-1]) and all(any(map(step.fits, above)) for step in outer):
            found |= declared
    return found


def _plain(value: str, known: Mapping[str, str]) -> str:
    value = re.sub(r"var\((--[\w-]+)\)", lambda found: _plain(known.get(found[1], "#000000"), known), value)
    value = re.sub(r"light-dark\(([^,()]+),[^()]*\)", r"\1", value)
    mixture = r"color-mix\(in srgb, (#\w{6}) (\d+)%, (#\w{6})\)"
    return re.sub(mixture, lambda found: mixed(found[3], found[1], int(found[2]) / 100), value)


def _write_styles(element: ElementTree.Element, above: _Path, inherited: Mapping[str, str]) -> None:
    path = (*above, frozenset({element.tag, *(f".{one}" for one in element.get("class", "").split())}))
    written = {**inherited, **_declarations(element.attrib.pop("style", ""))}
    known = {**_declared(path), **written}
    if own := [f"{name}:{_plain(value, known)}" for name, value in known.items() if not name.startswith("--")]:
        element.set("style", ";".join(own))
    if element.tag == "svg":
        element.set("style", _FONT)
    elif element.get("d") == "M-0 0H0":  # A round badge. Typst leaves out a line of no length, whatever its ends.
        element.set("d", "M-0.05 0H0.05")
    for child in element:
        _write_styles(child, path, {name: value for name, value in written.items() if name.startswith("--")})


def seat_colour(seat: int) -> str:
    return _plain("var(--own)", _declared((*_PAGE, frozenset({f".{seat_class(seat)}"}))))


def with_style(svg: str) -> str:
    """A picture as an SVG file that needs no style sheet."""
    root = ElementTree.fromstring(spelled_out(str(svg)))
    _write_styles(root, _PAGE, {})
    root.set("xmlns", "http://www.w3.org/2000/svg")
    return ElementTree.tostring(root, encoding="unicode")

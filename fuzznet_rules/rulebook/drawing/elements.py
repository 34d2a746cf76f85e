"""The pieces that all drawings are made of: SVG elements, boxes and colours."""

from dataclasses import dataclass
from math import hypot, sqrt

from markupsafe import Markup, escape

RADIUS = 18
LETTER = 8
"""A generous width for one character."""
SEAT_COLOURS = 6
DARK, LIGHT = "#22252a", "#fffdf7"


def element(tag: str, content: str | None = None, /, **attributes: str | float) -> Markup:
    """An SVG element. Text and attributes are escaped, and `css` is its class."""
    written = "".join(
        f' {"class" if name == "css" else name.replace("_", "-")}="{_attribute(value)}"'
        for name, value in attributes.items()
    )
    return Markup(f"<{tag}{written}/>" if content is None else f"<{tag}{written}>{escape(content)}</{tag}>")


def _attribute(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"


def painted(tag: str, fill: str, stroke: str = "none", line: float = 1, /, **attributes: str | float) -> Markup:
    """An element with colours of its own, which no style sheet changes."""
    outline = "" if stroke == "none" else f";stroke-width:{line:g};stroke-linejoin:round"
    return element(tag, style=f"fill:{fill};stroke:{stroke}{outline}", **attributes)


def moved(content: Markup, x: float, y: float, scale: float = 1, turn: float = 0) -> Markup:
    turned = f" rotate({turn:g})" if turn else ""
    return element("g", content, transform=f"translate({x:.1f} {y:.1f}){turned} scale({scale:.3g})")


def seat_class(seat: int) -> str:
    return f"seat-{(seat - 1) % SEAT_COLOURS + 1}" if seat else "no-seat"


def seat_style(colour: str) -> str:
    """What overrides `seat_class` where the rules give a seat its colour."""
    return f"--own:{colour};--on-own:{ink_on(colour)}" if colour else ""


def mixed(colour: str, other: str, share: float) -> str:
    """The colour with that share of the other in it."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + "".join(f"{round(one + (two - one) * share):02x}" for one, two in pairs)


def contrast(colour: str, other: str) -> float:
    """As WCAG measures it, from 1 to 21."""

    def brightness(one: str) -> float:
        red, green, blue = (((part / 255 + 0.055) / 1.055) ** 2.4 for part in bytes.fromhex(one[1:]))
        return float(0.05 + 0.2126 * red + 0.7152 * green + 0.0722 * blue)

    low, high = sorted(map(brightness, (colour, other)))
    return high / low


def ink_on(colour: str) -> str:
    return max((LIGHT, DARK), key=lambda ink: contrast(colour, ink) * (1.2 if ink == LIGHT else 1))


@dataclass(frozen=True)
class Spot:
    """A box, by its centre. As a place in a picture, its `form` says what sort of place. It may bear a `name`, or lie
    along a `path` between two `ends`."""

    x: float
    y: float
    width: float = 2 * RADIUS
    height: float = 2 * RADIUS
    form: str = "cell"
    name: str = ""
    path: str = ""
    ends: tuple[float, ...] = ()

    @property
    def room(self) -> str:
        """A key that is the same for places on which a mark looks the same."""
        return f"{self.form} {self.width:g} {self.height:g}"

    def box(self, css: str, corner: float = 99, grow: float = 0, **more: str) -> Markup:
        width, height = self.width + 2 * grow, self.height + 2 * grow
        x, y = self.x - width / 2, self.y - height / 2
        return element("rect", css=css, x=x, y=y, width=width, height=height, rx=min(corner, height / 2), **more)

    def hexagon(self, css: str, grow: float = 0, **more: str) -> Markup:
        """A regular hexagon on its point, as wide as the box."""
        half = self.width / 2 + grow
        corners = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))
        points = (f"{self.x + across * half:.1f},{self.y + down * half / sqrt(3):.1f}" for across, down in corners)
        return element("polygon", css=css, points=" ".join(points), **more)

    def text(self, words: str, css: str = "words", **more: str) -> Markup:
        return element("text", words, css=css, x=self.x, y=self.y, **more) if words else Markup()

    def edge(self, x: float, y: float) -> tuple[float, float]:
        """Where a line towards that point leaves the box, whose ends are round."""
        reach = (self.width - self.height) / 2
        hub = min(max(x, self.x - reach), self.x + reach)
        scale = self.height / 2 / (hypot(x - hub, y - self.y) or 1)
        return hub + (x - hub) * scale, self.y + (y - self.y) * scale

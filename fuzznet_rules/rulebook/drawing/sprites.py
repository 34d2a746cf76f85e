"""Draws each shape of a mark once, with blanks, for every sort of place. `stamped` fills one in, as
`web/table/marks.js` does. Colours come from `pictures.css`, and whatever a colour says, a number or a shape says
too."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from markupsafe import Markup, escape

from fuzznet_rules.rulebook.drawing.elements import Spot, element, moved
from fuzznet_rules.rulebook.drawing.tile_table import SIDE

SHARING = {"square": 1, "die": 1, "disc": 1, "figure": 2, "house": 2, "tower": 2}
"""Marks of the same group make room for each other on a place."""
_OUTLINES = {
    "figure": "M0-17a6 6 0 0 1 5 9q10 2 11 7q-1 3-8 2l8 15h-11l-5-8l-5 8h-11l8-15q-7 1-8-2q1-5 11-7a6 6 0 0 1 5-9z",
    "house": "M0-16l15 13v17h-30v-17z",
    "tower": "M-9-20l9 10v7h18v19h-36v-26z",
}
_EMBLEM, _FILL = Markup("{emblem}"), {"style": "{fill}"}


def _words(spot: Spot, blank: str = "{words}") -> Markup:
    return spot.text(blank, style="font-size:{size}px;{ink}")


def _shape(shape: str, spot: Spot, look: str) -> tuple[Markup, Spot]:
    """The drawing about the origin, and the box that it takes."""
    is_space, size = spot.form == "space", spot.height
    if spot.form == "land" and shape != "highlight":
        size = 30
        spot = replace(spot, x=-24 if shape in _OUTLINES else 0, y=15 if shape == "disc" else 0, height=size)
    if (shape == "card" and look == "bare") or (shape in ("card", "text") and look == "emblem" and not is_space):
        box = replace(spot, width=min(spot.width, size / 1.4))
        return element("svg", Markup("{svg}"), x=-spot.width / 2, y=-size / 2, width=spot.width, height=size), box
    if shape in _OUTLINES:
        number = Spot(0, 3 if shape == "figure" else 5).text("{words}", style="font-size:14px;{ink}")
        return moved(
            element("path", css="body", d=_OUTLINES[shape], **_FILL) + number, spot.x, spot.y, size / 32
        ), replace(spot, width=size)
    if shape == "badge":
        x, y = (0, 0) if spot.path else ((spot.width / 2 - 3) * (-1 if is_space else 1), -size / 2 + 3)
        pill = element("path", css="rim", d="M-{reach} 0H{reach}") + element(
            "path", css="body", d="M-{reach} 0H{reach}"
        )
        return moved(pill + Spot(0, 0).text("{label}", "small"), x, y), Spot(x, y, 20, 20)
    if shape == "cross":
        path = "M{0:g} {0:g}L{1:g} {1:g}M{0:g} {1:g}L{1:g} {0:g}".format(-size * 0.3, size * 0.3)
        drawn = element("path", css="backing", d=path) + element("path", css="body", d=path)
        return drawn + Spot(0, -size / 2 - 8).text("{label}", "axis"), spot
    if shape == "ring":
        grow = 2 if is_space else -3
        return spot.box("backing", grow=grow) + spot.box("body", grow=grow) + spot.text("{label}"), spot
    if shape == "highlight" and spot.path:
        return Spot(0, 0).text("{words}", "small"), spot
    if shape == "highlight" and spot.form in ("hex", "land"):
        inside = moved(_EMBLEM, 0, -15, 0.44) if spot.form == "land" else moved(_EMBLEM, 0, 0, size / 100)
        return spot.hexagon("body", 3, **_FILL) + (
            inside if look in ("emblem", "bare") else _words(spot, "{label}")
        ), spot
    if look == "aside":
        corner_tab = Spot(-spot.width / 2 + 3, -size / 2 + 3, 18, 14)
        return corner_tab.box("tab") + corner_tab.text("{label}", "on-tab"), corner_tab
    if look == "bare":
        return moved(_EMBLEM, spot.x, spot.y, size / 86 if shape != "die" else size / 96), replace(spot, width=size)
    if shape == "text" and not is_space:
        return _words(spot, "{label}"), spot
    if (
        shape == "die"
        or spot.form == "land"
        or (look != "long" and shape != "highlight" and (shape == "disc" or look == "emblem") and not is_space)
    ):
        spot = replace(spot, width=size)
    corner = 99 if shape == "disc" or (is_space and shape not in ("square", "die")) else 6
    inside = (
        moved(_EMBLEM, spot.x, spot.y, size / 104)
        if look == "emblem"
        else _words(spot, "{named}" if shape == "highlight" else "{words}")
    )
    above = Spot(0, -size / 2 - 8).text("{covered}", "axis tiny") if is_space and shape != "highlight" else Markup()
    return spot.box("body", corner, 2 * (look == "emblem" and is_space), **_FILL) + inside + above, spot


@cache
def sprite(shape: str, room: str, look: str) -> dict[str, str]:
    """A mark's `body`, the `halo` that points it out, and the `tab` that bears its owner's seat. Its `look` is `short`
    or `long` by its label; `aside` for text that makes way; or, by its face, `emblem` or `bare`."""
    form, width, height = room.split()
    spot = Spot(0, 0, float(width), float(height), form, path="{path}" if form in ("wire", "edge") else "")
    if shape == "tile":
        drawn, box = (
            element("g", _EMBLEM, transform=f"rotate({{turn}}) scale({SIDE / 100:g})"),
            Spot(0, 0, SIDE - 9, SIDE - 9),
        )
        drawn += Spot(-SIDE / 2 + 3, -SIDE / 2 + 7).text("{where}", "where")
    else:
        drawn, box = _shape(shape, spot, look)
    low_corner = Spot(box.x + box.width / 2 - 3, box.y + box.height / 2 - 3, 15, 15)
    is_hex = shape == "highlight" and form in ("hex", "land")
    line = Markup().join(
        element("path", css=css, d="{path}")
        for css in ("under-wire", "over-wire")
        if spot.path and shape in ("highlight", "cross")
    )
    placed = element("g", Markup("{halo}") + drawn + Markup("{tab}"), transform="translate({x} {y}) scale({scale})")
    return {
        "body": str(element("g", line + placed, css=f"{shape} on-{form} {look} {{seat}}", style="{own}")),
        "halo": str(
            box.hexagon("halo", 5) if is_hex else box.box("halo", 99 if shape in ("disc", "ring", "badge") else 7, 4)
        ),
        "tab": ""
        if shape in ("badge", "highlight") or look == "bare"
        else str(low_corner.box("tab") + low_corner.text("{whose}", "on-tab")),
    }


def stamped(template: str, blanks: Mapping[str, str | float]) -> Markup:
    """Text is escaped unless it is `Markup`."""

    def filled(found: re.Match[str]) -> str:
        value = blanks[found[1]]
        return escape(value) if isinstance(value, str) else f"{round(value, 2):g}"

    return Markup(re.sub(r"\{(\w+)\}", filled, template))

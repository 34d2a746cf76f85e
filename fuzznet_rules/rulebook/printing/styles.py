"""Gives a picture its own style sheet, in the plain CSS that Typst's reader of SVG knows, and in the light colours."""

import re
from functools import cache

from fuzznet_rules.rulebook.drawing.elements import SEAT_COLOURS, seat_class
from fuzznet_rules.rulebook.templating import asset

_RULE = re.compile(r"^\.picture ([^{}]+?) \{ ([^{}]+) \}$", re.MULTILINE)
_FONT = "text{font-family:Helvetica,Arial,'Liberation Sans','DejaVu Sans',serif;font-size:15px;font-weight:600}"


def _alternatives(selector: str) -> list[str]:
    if not (found := re.search(r":is\(([^()]*)\)", selector)):
        return [selector]
    return [whole for one in found[1].split(", ") for whole in _alternatives(selector.replace(found[0], one))]


def _tint(colour: str, share: int) -> str:
    return "#" + "".join(f"{255 - (255 - part) * share // 100:02x}" for part in bytes.fromhex(colour[1:]))


def _in_plain_colours(body: str, colours: dict[str, str]) -> str:
    mixed = r"color-mix\(in srgb, var\(--own\) (\d+)%, var\(--blank\)\)"
    body = re.sub(mixed, lambda found: _tint(colours["own"], int(found[1])), body)
    return re.sub(r"var\(--([\w-]+)\)", lambda found: colours[found[1]], body)


@cache
def _style_sheet() -> str:
    """`pictures.css`, with each rule that uses a seat's colour written out for every seat."""
    css = asset("pictures.css")
    colours = dict(re.findall(r"^  --([\w-]+): light-dark\((#\w+)", css, re.MULTILINE))
    owners = dict(re.findall(r"^\.([\w-]+) \{ --own: light-dark\((#\w+)", css, re.MULTILINE))
    rules = [_FONT]
    for selectors, body in _RULE.findall(css):
        for selector in _alternatives(selectors) if not body.startswith("--") else ():
            for owner in map(seat_class, range(SEAT_COLOURS + 1)) if "--own" in body else [""]:
                is_alarm = owner == seat_class(0) and selector.startswith(".cross")
                known = colours | {"own": colours["alarm"] if is_alarm else owners.get(owner, "")}
                plain = _in_plain_colours(body, known)
                seat = f".{owner}" if owner else ""
                gap = "" if " " in selector else " "
                rules.append(f"{seat}{gap}{selector}{{{plain}}}")
    return "".join(rules)


def with_style(svg: str) -> str:
    opening, _, rest = str(svg).partition(">")
    return f'{opening} xmlns="http://www.w3.org/2000/svg"><style>{_style_sheet()}</style>{rest}'

"""Draws an odds table as a chart. Each series has its own dashes and marker as well as its own colour."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from markupsafe import Markup

from fuzznet_rules.rulebook.drawing.elements import LETTER, SEAT_COLOURS, Spot, element, seat_class

MOST_LINES = SEAT_COLOURS
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 480, 310, 58, 458, 22, 254
_DASHES = ("none", "9 4", "2 4", "12 4 2 4", "5 5", "16 4")
_MARKERS = (
    "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0",
    "m-4 -4h8v8h-8z",
    "m0 -5.5l5.5 9.5h-11z",
    "m0 -6l6 6l-6 6l-6 -6z",
    "m0 5.5l5.5 -9.5h-11z",
    "m-2 -5h4v3h3v4h-3v3h-4v-3h-3v-4h3z",
)


def _line(number: int, points: Sequence[tuple[float, float]], marked: Sequence[tuple[float, float]]) -> Markup:
    path = "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
    line = element("path", css="line", d=path, stroke_dasharray=_DASHES[number])
    markers = element("path", css="marker", d="".join(f"M{x:.1f} {y:.1f}{_MARKERS[number]}" for x, y in marked))
    return element("g", line + markers, css=seat_class(number + 1))


def swatch(number: int, *, joined: bool) -> Markup:
    line = _line(number, [(0, 8), (48, 8)] if joined else [(24, 8)], [(24, 8)])
    return element("svg", line, css="picture swatch wide", viewBox="0 0 48 16", aria_hidden="true")


def chart(
    title: str, axis: str, labels: Mapping[str, str], lines: Sequence[Mapping[str, Fraction]], *, joined: bool
) -> Markup:
    """A chart in SVG. Each series has a chance for some of the steps along the axis, which `labels` lists. Steps that
    have no order aren't `joined` by a line, and each chance stands on a stem of its own."""
    steps = list(labels)

    def x(step: int) -> float:
        return _LEFT + (step + 0.5) * (_RIGHT - _LEFT) / len(steps)

    def y(chance: Fraction) -> float:
        return _BOTTOM - float(chance) * (_BOTTOM - _TOP)

    parts = [element("rect", css="paper", x=1, y=1, width=_WIDTH - 2, height=_HEIGHT - 2, rx=12)]
    for quarter in range(5):
        level = y(Fraction(quarter, 4))
        parts.append(element("path", css="rule-line", d=f"M{_LEFT} {level:g}H{_RIGHT}"))
        parts.append(Spot(_LEFT - 8, level).text(f"{25 * quarter}%", "axis side"))
    every = 1 + len(steps) * (max(map(len, labels.values())) + 1) * LETTER // (_RIGHT - _LEFT)
    parts += (Spot(x(at), _BOTTOM + 16).text(labels[steps[at]], "axis") for at in range(0, len(steps), every))
    parts.append(Spot((_LEFT + _RIGHT) / 2, _BOTTOM + 38).text(axis, "name"))
    for number, line in reversed(list(enumerate(lines))):
        points = [(x(at), y(line[step])) for at, step in enumerate(steps) if step in line]
        tops = [(x + (number - (len(lines) - 1) / 2) * 12, y) for x, y in points]
        parts += (
            [_line(number, points, points[::every])]
            if joined
            else (_line(number, [(x, _BOTTOM), (x, y)], [(x, y)]) for x, y in tops)
        )
    return element(
        "svg",
        Markup().join(parts),
        css="picture",
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        width=_WIDTH * 1.2,
        height=_HEIGHT * 1.2,
        role="img",
        aria_label=f"A {'line chart' if joined else 'chart'}: {title}. The table gives every figure.",
    )

"""Reads where things lie in a PDF, in millimetres from the top left of the page."""

from typing import NamedTuple

from pypdf.generic import ContentStream

MILLIMETRE = 72 / 25.4


class Picture(NamedTuple):
    """`up` is the way in which its top points."""

    left: float
    top: float
    width: float
    height: float
    up: str

    def holds(self, x, y):
        return self.left < x < self.left + self.width and self.top < y < self.top + self.height


def _at(page, matrix, x, y):
    a, b, c, d, e, f = map(float, matrix)
    return (a * x + c * y + e) / MILLIMETRE, (float(page.mediabox.height) - (b * x + d * y + f)) / MILLIMETRE


def words(page):
    """Each run of text with where it starts, its size, the way in which its top points, and its font."""
    found = []

    def visit(text, outer, inner, font, size):
        if text.strip():
            (x, y), (x1, y1) = (
                _at(page, outer, inner[4] + inner[2] * up, inner[5] + inner[3] * up) for up in (0, size)
            )
            way = ("right" if x1 > x else "left") if abs(x1 - x) > abs(y1 - y) else "up" if y1 < y else "down"
            found.append((text.strip(), x, y, abs(x1 - x) + abs(y1 - y), way, font["/BaseFont"]))

    page.extract_text(visitor_text=visit)
    return found


def _times(one, other):
    (a, b, c, d, e, f), (g, h, i, j, k, m) = one, other
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def _paths(page):
    """Each path with the operator that ends it, and the number of clips that it is already inside."""
    matrix, clips, saved, points = (1, 0, 0, 1, 0, 0), 0, [], []
    for operands, operator in ContentStream(page.get_contents(), page.pdf).operations:
        if operator == b"q":
            saved.append((matrix, clips))
        elif operator == b"Q":
            matrix, clips = saved.pop()
        elif operator == b"cm":
            matrix = _times([*map(float, operands)], matrix)
        elif operator in (b"m", b"l", b"c"):
            points.append(_at(page, matrix, *map(float, operands[-2:])))
        elif operator in (b"W", b"S", b"f", b"B"):
            yield operator, clips, points
            clips, points = clips + (operator == b"W"), []


def pictures(page):
    """The pictures on a sheet, in the order in which they are drawn. Each is clipped to its own box."""
    found = []
    for operator, clips, points in _paths(page):
        if operator == b"W" and not clips:
            (xs, ys), y0, y1 = zip(*points, strict=True), points[0][1], points[1][1]
            up = "up" if abs(y1 - y0) < 0.01 else "right" if y1 > y0 else "left"
            found.append(Picture(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys), up))
    return found


def lines(page):
    """The ends of each straight line that is in no picture."""
    return [points for operator, clips, points in _paths(page) if operator == b"S" and not clips and len(points) == 2]


def letters_in(runs, picture):
    """What a picture says of a page's `words`, with no spaces, since each letter is placed by itself."""
    return "".join(text for text, x, y, *_ in runs if picture.holds(x, y))


def text_of(*pages):
    return " ".join(" ".join(page.extract_text() for page in pages).split())

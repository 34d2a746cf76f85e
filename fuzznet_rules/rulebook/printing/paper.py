"""One side of a sheet, as the plain data that `sheets.typ` sets. Lengths are in millimetres, from the top left."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from fuzznet_rules.rulebook.printing.press import Press


class Paper(NamedTuple):
    name: str
    width: float
    height: float


PAPERS = {"a4": Paper("A4", 210, 297), "letter": Paper("Letter", 215.9, 279.4)}
EITHER_PAPER = Paper("A4 or Letter", 210, 279.4)
"""As wide as A4 and as high as Letter, so that it prints on both at its true size."""
_MARK, _CLEAR = 4.0, 0.8


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)


class Page:
    def __init__(self, press: Press, paper: Paper) -> None:
        self._press = press
        self.data: dict[str, Any] = {"width": paper.width, "height": paper.height}
        self.data |= {"fills": [], "pictures": [], "lines": [], "words": []}

    def fill(self, box: Box, colour: str) -> None:
        """A patch of colour, under the pictures."""
        self.data["fills"].append({**box._asdict(), "colour": colour})

    def picture(self, svg: str, box: Box, name: str, turn: int = 0) -> None:
        """A drawing that fills the box once it has been turned by so many degrees clockwise."""
        width, height = (box.height, box.width) if turn else (box.width, box.height)
        middle = {"x": box.left + box.width / 2, "y": box.top + box.height / 2}
        drawn = {"file": self._press.picture(svg, width, height), "width": width, "height": height}
        self.data["pictures"].append({**middle, **drawn, "turn": turn, "alt": name})

    def line(self, start: tuple[float, float], end: tuple[float, float], colour: str = "#000000") -> None:
        self.data["lines"].append({"start": start, "end": end, "colour": colour})

    def words(self, text: str, x: float, y: float, width: float, turn: int = 0, *, is_centred: bool = True) -> None:
        """One line of small print, in a box of that width about that middle."""
        self.data["words"].append({"text": text, "x": x, "y": y, "width": width, "turn": turn, "centred": is_centred})

    def cut_marks(self, boxes: Iterable[Box], around: Box, length: float = _MARK) -> None:
        """A mark at each end of each cut, just outside all that is printed."""
        edges = list(boxes)
        for x in sorted({round(x, 3) for box in edges for x in (box.left, box.right)}):
            for y in (around.top - _CLEAR - length, around.bottom + _CLEAR):
                self.line((x, y), (x, y + length))
        for y in sorted({round(y, 3) for box in edges for y in (box.top, box.bottom)}):
            for x in (around.left - _CLEAR - length, around.right + _CLEAR):
                self.line((x, y), (x + length, y))

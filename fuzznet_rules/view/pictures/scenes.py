"""Works out which marks a picture has in a position, and describes them for those who can't see it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.ir.domains import NOBODY, NUMBER, Domain
from fuzznet_rules.ir.expressions import Expr, Load, nodes
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.pictures import OUTSIDE_ITS_PICTURE, BoardLayout, GridLayout, Mark, Picture, TableLayout
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.ir.texts import tell, with_spaces
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.phrases import listed, sentence_case

TURNS = ("", ", turned right", ", upside down", ", turned left")
LAYERS = ("tile", "highlight", "square", "die", "disc", "text", "ring", "cross", "badge")
"""The shapes, from the lowest to the topmost."""
SOLID = ("square", "die", "disc")


class Placed(NamedTuple):
    """A mark in one position. It is number `share[0]` of the `share[1]` solid shapes that lie on its place."""

    shape: str
    at: tuple[int, ...]
    label: str
    owner: int
    meaning: str
    share: tuple[int, int] = (0, 0)
    slides: bool = False
    """Whether the mark's place only follows from the other cards of its pile."""

    @property
    def identity(self) -> tuple[object, ...]:
        """A key that a mark keeps when it only makes room for another, and a card when it slides along its row."""
        is_card = self.shape == "square" and self.label and len(self.at) == 2
        return (
            self.shape,
            () if self.slides and self.shape == "square" else self.at[1:] if is_card else self.at,
            self.label,
            self.owner,
        )


def axes(layout: GridLayout) -> list[Domain]:
    return [layout.across] if layout.rows is None else [layout.across, layout.rows]


def possible(value: Expr) -> Sequence[int]:
    """At least the values that an expression can have."""
    return value.array.domain.values if isinstance(value, Load) else range(value.low, value.high + 1)


def longest(text: Text) -> int:
    """The most characters that a text can take in any position."""

    def most(part: Shown, item: Expr) -> int:
        values = (item.low, item.high) if part.sort is NUMBER else possible(item)
        return max(len(part.sort.words(value)) for value in values)

    return sum(
        len(part) if isinstance(part, str) else sum(most(part, item) + 2 for _, item in part.items) - 2 for part in text
    )


class Scene:
    """One picture, ready to be looked at in many positions."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.title = sentence_case(picture.title)
        owners = {seat for mark in picture.marks for seat in possible(mark.owner)} | {picture.seat}
        self.is_shared = len(owners - {NOBODY}) > 1
        """Whether the picture can show more than one player's things, which then need telling apart."""
        self.layered = sorted(picture.marks, key=lambda mark: LAYERS.index(mark.shape))
        live = [[value for value in mark.readings() if value.reads] for mark in self.layered]
        self.is_live = any(live)
        self.is_hexagonal = isinstance(picture.layout, GridLayout) and picture.layout.hexagonal
        self.shows_dice = bool(picture.marks) and all(mark.shape == "die" for mark in picture.marks)
        self._read = compile_expressions(*(value for values in live for value in values)) if self.is_live else None
        self.arrays = {
            node.array for node in nodes(*(one for values in live for one in values)) if isinstance(node, Load)
        }
        """The arrays that the picture shows."""
        self._widths = [len(values) for values in live]
        self._scenes: dict[tuple[int, ...], tuple[Placed, ...]] = {}
        self._placed: dict[tuple[int, tuple[int, ...]], Placed | None] = {}

    @cached_property
    def names(self) -> dict[int, str]:
        """The spaces of a board of lines, or the corners and edges of hexes."""
        layout = self.picture.layout
        if isinstance(layout, GridLayout):
            return {one.value: layout.spaces.sort.spoken(one.value) for one in layout.rim if layout.spaces}
        columns = layout.columns if isinstance(layout, BoardLayout) else ()
        return {space: column.sort.spoken(space) for column in columns for space in column.values}

    @cached_property
    def closes_up(self) -> list[bool]:
        """For each axis of a grid: whether it only numbers the places in which the cards of a pile happen to lie."""
        layout, marks = self.picture.layout, self.picture.marks
        return [
            axis.sort is NUMBER
            and not (isinstance(layout, GridLayout) and layout.rim)
            and any(
                isinstance(one, Load) and one.array.shape == "pile" for one in nodes(*(one.at[way] for one in marks))
            )
            for way, axis in enumerate(axes(layout) if isinstance(layout, GridLayout) else ())
        ]

    @cached_property
    def headed(self) -> list[bool]:
        """Whether each axis of a grid has headings. A lone number says nothing."""
        layout = self.picture.layout
        if isinstance(layout, GridLayout) and layout.hexagonal and layout.spaces:
            return [False, True]  # A hex is named by its place in its row, and not by its column.
        pairs = zip(axes(layout) if isinstance(layout, GridLayout) else (), self.closes_up, strict=True)
        return [axis.sort is not NUMBER or (len(axis) > 1 and not closes_up) for axis, closes_up in pairs]

    def marks(self, cells: Sequence[int]) -> tuple[Placed, ...]:
        readings = self._read(cells) if self._read else ()
        if readings not in self._scenes:
            found, start = [], 0
            for number, width in enumerate(self._widths):
                key, start = (number, readings[start : start + width]), start + width
                if key not in self._placed:
                    self._placed[key] = self._place(self.layered[number], cells)
                if placed := self._placed[key]:
                    found.append(placed)
            self._scenes[readings] = _shared_out(list(dict.fromkeys(found)))
        return self._scenes[readings]

    def marks_before_set_up(self, cells: Sequence[int]) -> tuple[Placed, ...]:
        """The marks of a position that no game need be in, without what changes in play and makes no sense yet."""
        found = []
        for mark in self.layered:
            with suppress(*((RuleFault, RulesError) if any(value.reads for value in mark.readings()) else ())):
                found.append(self._place(mark, cells))
        return _shared_out(list(dict.fromkeys(filter(None, found))))

    def _place(self, mark: Mark, cells: Sequence[int]) -> Placed | None:
        if not evaluate(mark.shown, cells):
            return None
        at, layout = tuple(evaluate(value, cells) for value in mark.at), self.picture.layout
        is_on_a_grid = isinstance(layout, GridLayout) and len(at) == len(axes(layout))
        places = (
            [axis.values for axis in axes(layout)]
            if isinstance(layout, GridLayout) and is_on_a_grid
            else [[*self.names]] * len(at)
        )
        if not isinstance(layout, TableLayout) and any(
            value not in values for value, values in zip(at, places, strict=True)
        ):
            if isinstance(layout, BoardLayout) and NOBODY in at:
                return None
            advice = "put it under an `if` that leaves this case out"
            raise error("bad-mark", OUTSIDE_ITS_PICTURE, mark.span, advice)
        label = tell(with_spaces(mark.label), cells)
        return Placed(mark.shape, at, label, evaluate(mark.owner, cells), mark.meaning, slides=any(self.closes_up))

    def layout_words(self) -> str:
        layout = self.picture.layout
        if isinstance(layout, TableLayout):
            points = f" A tile has {layout.points} points, clockwise from its top left." if layout.points else ""
            return f"A table with no edge. Its columns count rightwards, and its rows upwards.{points}"
        if isinstance(layout, GridLayout):
            size = f"{len(layout.across)} wide and {len(layout.rows) if layout.rows else 1} high"
            if not layout.hexagonal:
                return f"A grid {size}."
            if layout.spaces:
                return f"A board of {len(layout.spaces)} hexagons, {(len(layout.across) + 1) // 2} to a side."
            before, after = ("below", "above") if layout.upwards else ("above", "below")
            return (
                f"A grid of hexagons, {size}. Each touches its neighbours in the row, the same column and the next in "
                f"the row {before}, and the same column and the one before in the row {after}."
            )
        ends = defaultdict(list)
        for start, end in layout.wires:
            ends[self.names[start]].append(self.names[end])
        return f"Lines run {'; '.join(f'from {start} to {listed(names)}' for start, names in ends.items())}."

    def whose(self, mark: Placed) -> str:
        """The number of the seat that owns a mark, where that needs saying."""
        return str(mark.owner) if self.is_shared and mark.owner not in (NOBODY, self.picture.seat) else ""

    def every_sort_of_mark(self) -> list[Placed]:
        """Enough marks for a key that needn't change from one position to the next."""
        return [
            Placed(mark.shape, (), "", (self.picture.seat or 1) * bool(mark.owner.high), mark.meaning)
            for mark in self.layered
        ]

    def place_words(self, place: tuple[int, ...]) -> str:
        layout = self.picture.layout
        if isinstance(layout, TableLayout):
            point = f", point {place[2]}" if place[2] else ""
            return f" at {place[0]}, {place[1]}{point}{TURNS[place[4]] if place[4:] else ''}"
        if isinstance(layout, BoardLayout) or len(place) < len(axes(layout)):
            spaces = " to ".join(self.names[at] for at in place)
            return f" on the line from {spaces}" if len(place) > 1 else f" on {spaces}"
        if layout.hexagonal and layout.spaces and place in layout.places:
            return f" on {layout.spaces.sort.spoken(layout.spaces.values[layout.places.index(place)])}"
        parts = zip(("column", "row"), axes(layout), place, self.headed, strict=False)
        words = ", ".join(f"{way} {axis.sort.spoken(at)}" for way, axis, at, is_headed in parts if is_headed)
        return words and f" at {words}"

    def mark_words(self, mark: Placed) -> str:
        place, owner = self.place_words(mark.at), f" of seat {mark.owner}" if self.whose(mark) else ""
        return f"{sentence_case(mark.meaning or mark.shape)}{owner}{place}{mark.label and ': '}{mark.label}."

    def description(self, marks: Sequence[Placed]) -> str:
        return " ".join([f"{self.title}.", *map(self.mark_words, marks), self.layout_words()])


def _shared_out(marks: list[Placed]) -> tuple[Placed, ...]:
    """Lets marks on one place make room for each other."""
    solids = defaultdict(list)
    for mark in marks:
        if mark.shape in SOLID:
            solids[mark.at].append(mark)

    def shared(mark: Placed) -> Placed:
        here = solids.get(mark.at, [])
        if mark in here and len(here) > 1:
            return mark._replace(share=(here.index(mark), len(here)))
        return mark._replace(share=(0, len(here))) if here and mark.shape == "text" else mark

    return tuple(map(shared, marks))

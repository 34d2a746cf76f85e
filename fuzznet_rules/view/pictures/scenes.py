"""Works out which marks a picture has in a position, and describes them for those who can't see it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import NOBODY, NUMBER, PLAYER, Domain, Sort
from fuzznet_rules.ir.expressions import Expr, Load, nodes
from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.pictures import (
    OUTSIDE_ITS_PICTURE,
    BoardLayout,
    GridLayout,
    MapLayout,
    Mark,
    Picture,
    TableLayout,
    arrays_shown,
)
from fuzznet_rules.ir.secrets import ONLOOKER
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.ir.texts import with_spaces
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.phrases import listed, sentence_case
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.view.stencils import AsNeeded, Filling, Json, Stencil, Stencils, joined, when

_TURNS = ("", ", turned right", ", upside down", ", turned left")
_LAYERS = (
    "tile",
    "highlight",
    "card",
    "square",
    "die",
    "disc",
    "text",
    "house",
    "tower",
    "figure",
    "ring",
    "cross",
    "badge",
)
"""The shapes, from the lowest to the topmost."""
DIE = {f"{number}": Face(f"{number}", "dice", standard=(f"{number}",)) for number in range(1, 7)}
_FEW_SPACES = 16


class Placed(NamedTuple):
    """A mark in one position. `whose` is its owner's seat, where that needs saying."""

    shape: str
    at: tuple[int, ...]
    label: str = ""
    owner: int = NOBODY
    meaning: str = ""
    whose: str = ""
    face: Face | None = None
    words: str = ""

    @staticmethod
    def described(mark: Json, faces: Sequence[Face]) -> "Placed":
        face = None if mark["face"] is None else faces[mark["face"]]
        return Placed(*(mark[key] for key in Placed._fields))._replace(at=tuple(mark["at"]), face=face)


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

    def __init__(self, picture: Picture, compiled: CompiledGame) -> None:
        self.picture, self._faces, self._players = picture, compiled.queries.faces, compiled.program.players
        self.title = sentence_case(picture.title)
        owners = {seat for mark in picture.marks for seat in possible(mark.owner)} | {picture.seat}
        self.is_shared = len(owners - {NOBODY}) > 1
        """Whether the picture can show more than one player's things, which then need telling apart."""
        self.layered = sorted(picture.marks, key=lambda mark: _LAYERS.index(mark.shape))
        self.arrays = arrays_shown(picture.marks)
        self.is_live = bool(self.arrays)
        self.is_hexagonal = isinstance(picture.layout, GridLayout) and picture.layout.hexagonal
        self.shows_dice = bool(picture.marks) and all(mark.shape == "die" for mark in picture.marks)
        self._faces_among = lru_cache(maxsize=256)(self._find_faces)

    @cached_property
    def names(self) -> dict[int, str]:
        """The spaces of a board of lines or of a map, or the corners and edges of hexes."""
        layout = self.picture.layout
        if isinstance(layout, GridLayout):
            return {one.value: layout.spaces.sort.spoken(one.value) for one in layout.rim if layout.spaces}
        if isinstance(layout, TableLayout):
            return {}
        return {space: layout.spaces.sort.spoken(space) for space in layout.spaces.values}

    @cached_property
    def places(self) -> list[tuple[int, ...]]:
        """Wherever a mark can lie. On a table with no edge, those on the tile at column 0 and row 0 stand for all."""
        layout, spaces = self.picture.layout, [(one,) for one in self.names]
        if isinstance(layout, TableLayout):
            return [(0, 0, point) for point in range(layout.points + 1)]
        if isinstance(layout, GridLayout):
            return [*product(*(axis.values for axis in axes(layout))), *spaces]
        ends = layout.places.values if isinstance(layout, MapLayout) else list(self.names)
        wires = (
            [one.ends[::way] for one in layout.routes for way in (1, -1)]
            if isinstance(layout, MapLayout)
            else layout.wires
        )
        lines = [mark.at for mark in self.layered if mark.at[1:]]
        moving = any(at.reads for line in lines for at in line) and len(ends) <= _FEW_SPACES
        known = (
            tuple(at.low for at in line) for line in lines if all(at.low == at.high and at.low in ends for at in line)
        )
        return list(dict.fromkeys([*spaces, *wires, *known, *(product(ends, repeat=2) if moving else ())]))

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

    def face_of(self, sort: Sort, value: int) -> Face | None:
        return self._faces.written(Single(value, sort)) if value and sort is not NUMBER else None

    def _find_faces(self, sort: Sort, values: Sequence[int], shape: str = "") -> dict[int, Face]:
        layout = self.picture.layout
        if shape == "card":
            return {one: self._faces.of(Single(one, sort)) for one in values if one}
        if shape == "tile" and isinstance(layout, TableLayout):
            return {one: self._faces.of(Single(one, sort)) for one in layout.tiles.values}
        return {one: face for one in values if (face := self.face_of(sort, one))}

    def faces_on(self, mark: Mark) -> Mapping[int, Face]:
        """The faces that a mark can have, by the value that is its label."""
        if not (subject := mark.subject) or subject.sort is NUMBER or mark.shape == "badge":
            return {}
        return self._faces_among(subject.sort, possible(subject.items[0][1]), shape=mark.shape)

    @cached_property
    def seat_faces(self) -> dict[int, Face]:
        return self._find_faces(PLAYER, range(1, self._players + 1))

    def _face(self, mark: Mark, label: Stencil, stencils: Stencils) -> Stencil:
        if mark.shape == "die":
            return stencils.entry({words: stencils.face(face) for words, face in DIE.items()}, label)
        faces, key = self.faces_on(mark), mark.subject.items[0][1] if mark.subject else mark.owner
        if not faces:
            faces, key = {} if mark.shape == "badge" else self.seat_faces, mark.owner
        return (
            stencils.entry({one: stencils.face(face) for one, face in faces.items()}, stencils.value(key))
            if faces
            else None
        )

    def _mark(self, number: int, stencils: Stencils) -> Stencil:
        mark = self.layered[number]
        at, owner, label = (
            [*map(stencils.value, mark.at)],
            stencils.value(mark.owner),
            stencils.text(with_spaces(mark.label)),
        )
        seats = (
            f"{one}" if self.is_shared and one not in (NOBODY, self.picture.seat) else "" for one in stencils.watchers
        )
        whose, what = stencils.entry(list(seats), owner), sentence_case(mark.meaning or mark.shape)
        owned, labelled = when(whose, joined(" of seat ", whose)), when(label, joined(": ", label))
        described = {
            "number": number,
            "shape": mark.shape,
            "at": ["all", *at],
            "label": label,
            "owner": owner,
            "meaning": mark.meaning,
            "whose": whose,
            "face": self._face(mark, label, stencils),
            "words": joined(what, owned, self._where(at, stencils), labelled, "."),
        }
        return when(stencils.seen_by(mark.seen) if mark.seen else True, when(stencils.value(mark.shown), described))

    def _where(self, at: Sequence[Stencil], stencils: Stencils) -> Stencil:
        if isinstance(self.picture.layout, TableLayout):
            turn = stencils.entry(_TURNS, at[4]) if at[4:] else None
            return joined(" at ", at[0], ", ", at[1], when(at[2], joined(", point ", at[2])), turn)
        if not any(isinstance(one, list) for one in at):
            return self._place_words.get(",".join(map(str, at)), "")
        return stencils.entry(self._place_words, ["join", ",", *at])

    @cached_property
    def _place_words(self) -> dict[str, str]:
        return {",".join(map(str, at)): self.place_words(at) for at in self.places}

    def stencil(self, stencils: Stencils) -> Stencil:
        """The marks that the watcher sees."""
        return ["all", *(self._mark(number, stencils) for number in range(len(self.layered)))]

    @cached_property
    def _own(self) -> tuple[Stencils, list[Stencil], list[Expr]]:
        stencils = Stencils(self._players)
        return stencils, self.stencil(stencils)[1:], stencils.values

    def _placed(self, cells: Sequence[int], seat: int, *, is_forgiving: bool) -> Iterable[Placed]:
        stencils, marks, values = self._own
        filling, layout, faces = (
            Filling(stencils, cells, seat, AsNeeded(values, cells)),
            self.picture.layout,
            stencils.faces,
        )
        for mark, stencil in zip(self.layered, marks, strict=True):
            is_spared = is_forgiving and any(value.reads for value in mark.readings())
            with suppress(*((RuleFault, RulesError) if is_spared else ())):
                if not (found := filling(stencil)):
                    continue
                at = found["at"]
                is_line = not isinstance(layout, GridLayout) and all(one in self.names for one in at)
                if is_line or isinstance(layout, TableLayout) or ",".join(map(str, at)) in self._place_words:
                    yield Placed.described(found, faces)
                elif not (isinstance(layout, BoardLayout | MapLayout) and NOBODY in at):
                    advice = "put it under an `if` that leaves this case out"
                    raise error("bad-mark", OUTSIDE_ITS_PICTURE, mark.span, advice)

    def marks(self, cells: Sequence[int], seat: int = ONLOOKER) -> tuple[Placed, ...]:
        """Raises `RuleFault` or `RulesError` if a mark that the seat sees can't be drawn."""
        return tuple(dict.fromkeys(self._placed(cells, seat, is_forgiving=False)))

    def marks_before_set_up(self, cells: Sequence[int], seat: int = ONLOOKER) -> tuple[Placed, ...]:
        """The marks of a position that no game need be in, without what changes in play and makes no sense yet."""
        return tuple(dict.fromkeys(self._placed(cells, seat, is_forgiving=True)))

    def identity(self, mark: Placed) -> tuple[object, ...]:
        """A key that a mark keeps when it only slides along a row of cards."""
        is_card = mark.shape == "square" and mark.label and len(mark.at) == 2
        at = () if any(self.closes_up) and mark.shape == "square" else mark.at[1:] if is_card else mark.at
        return mark.shape, at, mark.label, mark.owner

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
        for start, end in (one.ends for one in layout.routes) if isinstance(layout, MapLayout) else layout.wires:
            ends[self.names[start]].append(self.names[end])
        return f"Lines run {'; '.join(f'from {start} to {listed(names)}' for start, names in ends.items())}."

    def every_sort_of_mark(self) -> list[Placed]:
        """Enough marks for a key that needn't change from one position to the next."""
        found = []
        for mark in self.layered:
            owner = (self.picture.seat or 1) * bool(mark.owner.high)
            whose = f"{owner}" if self.is_shared and owner not in (NOBODY, self.picture.seat) else ""
            face = next(iter(self.faces_on(mark).values()), self.seat_faces.get(owner))
            found.append(Placed(mark.shape, (), "", owner, mark.meaning, whose, face))
        return found

    def place_words(self, place: tuple[int, ...]) -> str:
        layout = self.picture.layout
        if isinstance(layout, TableLayout):
            return str(self._where(place, Stencils(self._players)))
        if not isinstance(layout, GridLayout) or len(place) < len(axes(layout)):
            spaces = " to ".join(self.names[at] for at in place)
            return f" on the line from {spaces}" if len(place) > 1 else f" on {spaces}"
        if layout.spaces and place in layout.places:
            return f" on {layout.spaces.sort.spoken(layout.spaces.values[layout.places.index(place)])}"
        parts = zip(("column", "row"), axes(layout), place, self.headed, strict=False)
        words = ", ".join(f"{way} {axis.sort.spoken(at)}" for way, axis, at, is_headed in parts if is_headed)
        return words and f" at {words}"

    def description(self, marks: Sequence[Placed]) -> str:
        return " ".join([f"{self.title}.", *(mark.words for mark in marks), self.layout_words()])

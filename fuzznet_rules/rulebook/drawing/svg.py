"""Draws pictures as SVG."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import combinations
from math import ceil, sqrt

from markupsafe import Markup

from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.pictures import BoardLayout, MapLayout, Picture, Piece, TableLayout
from fuzznet_rules.language.phrases import sentence_case
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.drawing.elements import (
    LIGHT,
    Spot,
    contrast,
    element,
    ink_on,
    mixed,
    moved,
    seat_class,
    seat_style,
)
from fuzznet_rules.rulebook.drawing.faces import FaceDrawer, edge_colour, is_bare
from fuzznet_rules.rulebook.drawing.layouts import Board, Grid
from fuzznet_rules.rulebook.drawing.maps import Map
from fuzznet_rules.rulebook.drawing.sprites import SHARING, sprite, stamped
from fuzznet_rules.rulebook.drawing.tile_table import TileTable
from fuzznet_rules.view.pictures.scenes import Placed, Scene


class Easel:
    """Draws the pictures and faces of one variant."""

    def __init__(self, compiled: CompiledGame, art: ArtShelf) -> None:
        self._compiled, self.art, self.faces = compiled, art, FaceDrawer(art, self._diagram)
        self.drawing = cache(lambda scene: Drawing(scene, self))
        self.paint = cache(self._paint)

    def _diagram(self, picture: Picture, box: Spot) -> Markup:
        drawing = self.drawing(Scene(picture, self._compiled))
        width, height = drawing.frame.width, drawing.frame.height
        scale = min(box.width / width, box.height / height)
        marks = drawing.scene.marks_before_set_up(self._compiled.program.initial)
        drawn = element("g", drawing.frame.background + drawing.marks(marks), css="diagram")
        return moved(drawn, box.x - width * scale / 2, box.y - height * scale / 2, scale)

    def seat_style(self, seat: int) -> str:
        return seat_style(face.colour) if (face := self._compiled.queries.faces.seat(seat)) else ""

    def _paint(self, face: Face) -> dict[str, str]:
        """What a face gives to a mark: its look, if it has more than a colour, and the blanks of a sprite."""
        colour = mixed(edge_colour(face), LIGHT, 0.6) if face.is_card and face.art else edge_colour(face)
        look = "" if face.is_a_seat else "bare" if is_bare(face) else "emblem"
        return {
            "look": look,
            "emblem": self.faces.emblem(face),
            "svg": self.faces.svg(face),
            "fill": f"fill:{colour}",
            "ink": f"fill:{ink_on(colour)}",
        }

    def mark(self, mark: Placed, spot: Spot, others: Sequence[Placed] = (), *, stressed: bool = False) -> Markup:
        """`others` are all the marks on its place."""
        paint = self.paint(mark.face) if mark.face else {"look": "", "emblem": "", "fill": "", "ink": ""}
        group = [one for one in others if mark.shape in SHARING and SHARING.get(one.shape) == SHARING[mark.shape]] or [
            mark
        ]
        is_aside = mark.shape == "text" and spot.form != "space" and any(one.shape in SHARING for one in others)
        side, place, words = ceil(sqrt(len(group))), group.index(mark), mark.label or mark.whose or spot.name
        look = "aside" if is_aside else paint["look"] or ("long" if len(words) > 3 else "short")
        parts = sprite(mark.shape, spot.room, look)
        blanks: dict[str, str | float] = {
            **paint,
            "x": spot.x + (place % side - (side - 1) / 2) * spot.width / side,
            "y": spot.y + (place // side - (ceil(len(group) / side) - 1) / 2) * spot.height / side,
            "scale": 1 / side,
            "seat": seat_class(mark.owner),
            "own": self.seat_style(mark.owner),
            "label": mark.label,
            "words": words,
            "named": mark.label or spot.name,
            "covered": "" if words == spot.name else spot.name,
            "whose": mark.whose,
            "size": min(15 + 5 * (side > 1), 1.75 * spot.width / max(len(words), 1)),
            "reach": 3.5 * max(len(mark.label) - 1, 0),
            "path": spot.path,
            "turn": 90 * sum(mark.at[4:]),
            "where": ", ".join(map(str, mark.at[:2])),
        }
        extras = {"halo": parts["halo"] if stressed else "", "tab": parts["tab"] if mark.whose and mark.label else ""}
        return stamped(parts["body"], blanks | {name: stamped(one, blanks) for name, one in extras.items()})

    def piece(self, piece: Piece, face: Face | None) -> Markup:
        """A component, which takes all of its drawing."""
        if face and piece.shape == "card":
            return self.faces.svg(face).replace(Markup("picture face"), Markup("picture face piece"), 1)
        if piece.picture:
            drawn = Spot(32, 23, 62, 44).box("paper", 4) + self._diagram(piece.picture, Spot(32, 23, 60, 42))
            return element("svg", drawn, css="picture piece face", viewBox="0 0 64 46", aria_hidden="true")
        if piece.shape == "card":
            return self.piece(piece, Face(sentence_case(piece.label.partition(": ")[0])))
        face = face or (Face("5", "dice", standard=("5",)) if piece.shape == "die" and not piece.label else None)
        mark = Placed(piece.shape, (), piece.label, piece.owner, whose=f"{piece.owner or ''}", face=face)
        drawn = self.mark(mark, Spot(22, 22, form="edge" if piece.shape == "badge" else "cell", path=" "))
        return element("svg", drawn, css="picture piece", viewBox="0 0 46 46", aria_hidden="true")


class Drawing:
    def __init__(self, scene: Scene, easel: Easel) -> None:
        self.picture, self.scene, self._easel, layout = scene.picture, scene, easel, scene.picture.layout
        self.frame: Board | Grid | Map | TileTable
        if isinstance(layout, TableLayout | MapLayout):
            self.frame = TileTable(layout) if isinstance(layout, TableLayout) else Map(scene, layout)
        else:
            self.frame = (
                Board(scene, layout, easel.faces)
                if isinstance(layout, BoardLayout)
                else Grid(scene, layout, easel.faces)
            )
        self.foreground = self.frame.foreground if isinstance(self.frame, Map) else Markup()
        colours = [face.colour for face in scene.seat_faces.values()]
        self.numbers_seats = not (colours[1:] and all(contrast(*pair) > 4.5 for pair in combinations(colours, 2)))
        """Whether pieces bear their owners' seats. Black and white need nothing more."""

    def marks(self, marks: Sequence[Placed], stressed: Collection[Placed] = ()) -> Markup:
        by_place: dict[tuple[int, ...], list[Placed]] = {}
        shown = [one if self.numbers_seats else one._replace(whose="") for one in marks]
        for mark in shown:
            by_place.setdefault(mark.at, []).append(mark)
        pairs = zip(shown, marks, strict=True)
        return Markup().join(
            self._easel.mark(one, self.frame.spot(one.at), by_place[one.at], stressed=mark in stressed)
            for one, mark in pairs
        )

    def backdrop(self, box: Sequence[float]) -> Markup:
        (x, y, width, height), scenery = box, self.picture.scenery
        whole = Spot(x + width / 2, y + height / 2, width, height)
        paper = whole.box("paper", 12, -1, **({"style": f"fill:{scenery.colour}"} if scenery.colour else {}))
        return (
            paper
            + (self._easel.faces.image(scenery.art, whole, covers=True) if scenery.art else Markup())
            + self.frame.background
        )

    def svg(self, marks: Sequence[Placed], stressed: Collection[Placed] = ()) -> Markup:
        """The picture with these marks, of which the `stressed` have a halo."""
        frame = self.frame
        box = frame.box(one.at for one in marks) if isinstance(frame, TileTable) else (0, 0, frame.width, frame.height)
        return element(
            "svg",
            self.backdrop(box) + element("g", self.marks(marks, stressed), css="marks") + self.foreground,
            css="picture",
            viewBox=" ".join(f"{one:g}" for one in box),
            width=box[2],
            height=box[3],
            role="img",
            aria_label=self.scene.description(marks),
        )

    def key(self, marks: Iterable[Placed]) -> list[tuple[Markup, str]]:
        """A swatch for each shape and meaning among the marks."""
        entries = []
        for mark in {(mark.shape, mark.meaning): mark for mark in marks if mark.meaning}.values():
            whose = mark.whose if self.numbers_seats else ""
            sample = mark._replace(at=(), label=mark.label if len(mark.label) <= 2 else "", whose=whose)
            spot = Spot(18, 18, 30, 30, {"badge": "edge", "text": "space"}.get(mark.shape, "cell"), path=" ")
            swatch = element(
                "svg", self._easel.mark(sample, spot), css="picture swatch", viewBox="0 0 36 36", aria_hidden="true"
            )
            number = "small number" if mark.label else "number"
            entries.append((swatch, f"{mark.meaning} (the {number} is its seat)" if whose else mark.meaning))
        return entries

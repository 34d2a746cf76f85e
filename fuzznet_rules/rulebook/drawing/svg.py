"""Draws pictures as SVG. Colours come from `pictures.css`, and whatever a colour says, a number or a shape says too."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from math import ceil, sqrt

from markupsafe import Markup

from fuzznet_rules.ir.pictures import BoardLayout, Piece, TableLayout
from fuzznet_rules.rulebook.drawing.layouts import LETTER, Board, Grid, Spot, element
from fuzznet_rules.rulebook.drawing.tile_table import SIDE, TileTable
from fuzznet_rules.view.pictures.scenes import Placed, Scene

SEAT_COLOURS = 6
_SMALLEST_LETTER = 4
_PIPS = {"1": "4", "2": "26", "3": "246", "4": "0268", "5": "02468", "6": "023568"}
"""The pips of each face of a die, as places in a grid of three by three."""


def seat_class(seat: int) -> str:
    return f"seat-{(seat - 1) % SEAT_COLOURS + 1}" if seat else "no-seat"


class Drawing:
    def __init__(self, scene: Scene) -> None:
        self.picture = scene.picture
        self.scene = scene
        layout = scene.picture.layout
        self.frame: Board | Grid | TileTable
        if isinstance(layout, TableLayout):
            self.frame = TileTable(layout)
        else:
            self.frame = Board(scene, layout) if isinstance(layout, BoardLayout) else Grid(scene, layout)

    def svg(self, marks: Sequence[Placed], stressed: Collection[Placed] = ()) -> Markup:
        """The picture with these marks, of which the `stressed` have a halo."""
        frame, drawn = self.frame, Markup().join(self.mark(mark, mark in stressed) for mark in marks)
        is_endless = isinstance(frame, TileTable)
        x, y, width, height = (
            frame.box(one.at for one in marks) if isinstance(frame, TileTable) else (0, 0, frame.width, frame.height)
        )
        paper = element("rect", css="paper", x=x + 1, y=y + 1, width=width - 2, height=height - 2, rx=12)
        return element(
            "svg",
            paper + frame.background + element("g", drawn, css="marks"),
            css="picture",
            viewBox=f"{x:g} {y:g} {width:g} {height:g}",
            width=width,
            height=height,
            role="img",
            aria_label=self.scene.description(marks),
            **({"data_tile": SIDE} if is_endless else {}),
        )

    def mark(self, mark: Placed, stressed: bool) -> Markup:
        if isinstance(self.frame, TileTable) and mark.shape == "tile":
            return self.frame.tile(mark.at, mark.label, stressed=stressed)
        spot, under, name = self.frame.spot(mark.at), Markup(), ""
        if path := self.frame.path(mark.at):
            under = element("path", css="under-wire", d=path) + element("path", css="over-wire", d=path)
            if mark.shape == "highlight":
                return element("g", under + spot.text(mark.label, "small"), css=_classes(mark))
        elif isinstance(self.frame, Board):
            name = self.scene.names[mark.at[0]]
        elif self.scene.is_hexagonal and mark.at[1:] and mark.shape == "highlight":
            halo = spot.hexagon("halo", 5) if stressed else Markup()
            drawn = halo + spot.hexagon("body", 2) + spot.text(mark.label)
            return element("g", drawn, css=_classes(mark))
        return element("g", under + _shape(mark, spot, name, self.scene.whose(mark), stressed), css=_classes(mark))

    def key(self, marks: Iterable[Placed]) -> list[tuple[Markup, str]]:
        """A swatch for each shape and meaning among the marks."""
        entries = []
        for mark in {(mark.shape, mark.meaning): mark for mark in marks if mark.meaning}.values():
            whose, shape = self.scene.whose(mark), mark.shape
            sample = Placed(shape, (), mark.label if len(mark.label) <= 2 else "", mark.owner, "")
            spot = Spot(18, 18, 30, 30)
            if shape == "badge":
                drawn = _badge(replace(spot, height=24), sample.label or " ")
            elif shape == "text":
                drawn = Spot(18, 18, 34, 20).box("body")
            else:
                drawn = _shape(sample, spot, "", whose, stressed=False)
            group = element("g", drawn, css=_classes(mark))
            swatch = element("svg", group, css="picture swatch", viewBox="0 0 36 36", aria_hidden="true")
            number = "small number" if mark.label else "number"
            entries.append((swatch, f"{mark.meaning} (the {number} is its seat)" if whose else mark.meaning))
        return entries


def _classes(mark: Placed) -> str:
    return f"{mark.shape} {seat_class(mark.owner)}"


def _badge(spot: Spot, label: str) -> Markup:
    return replace(spot, width=len(label) * 7 + spot.height - 7).box("body") + spot.text(label, "small")


def _pips(spot: Spot, face: str) -> Markup:
    step, size = spot.height * 0.26, spot.height * 0.19
    places = (divmod(int(place), 3) for place in _PIPS[face])
    pips = (Spot(spot.x + (column - 1) * step, spot.y + (row - 1) * step, size, size) for row, column in places)
    return Markup().join(pip.box("pip") for pip in pips)


def piece_svg(piece: Piece) -> Markup:
    """A token, whose label shrinks so that it still fits a space. A board or a card is only hinted at."""
    label = piece.label
    if piece.shape in ("board", "card"):
        spot = Spot(22, 22, *((40, 30) if piece.shape == "board" else (28, 40)))
        mark = Placed("square", (), "", piece.owner, "")
        drawn = spot.box("body", 4) + replace(spot, width=spot.width - 12, height=spot.height - 12).box("cell", 2)
    else:
        wide = max(36, len(label) * _SMALLEST_LETTER + 4)
        spot, size = Spot(wide / 2 + 4, 22, wide), min(15, (wide - 4) / max(len(label), 1) / LETTER * 16)
        is_die = piece.shape == "die"
        mark = Placed(piece.shape, (), (label or "5") if is_die else "", piece.owner, "")
        drawn = spot.box("body") if piece.shape == "badge" else _shape(mark, spot, "", "", stressed=False)
        if words := "" if is_die else label or str(piece.owner or ""):
            drawn += element("text", words, css="words", x=spot.x, y=spot.y, style=f"font-size:{size:.1f}px")
        if label and piece.owner:
            corner = Spot(spot.x + wide / 2 - 3, 37, 16, 16)
            drawn += corner.box("tab") + corner.text(str(piece.owner), "on-tab")
    box = f"0 0 {2 * spot.x + 4:g} 48"
    return element("svg", element("g", drawn, css=_classes(mark)), css="picture piece", viewBox=box, aria_hidden="true")


def _shape(mark: Placed, spot: Spot, name: str, whose: str, stressed: bool) -> Markup:
    """A mark's SVG. `name` is that of the board's space under it. `whose` is a seat's number, if it needs saying."""
    place, sharing = mark.share
    words, style, corner = mark.label, "words", 99
    above = replace(spot, y=spot.y - spot.height / 2 - 8)
    low_corner = Spot(spot.x + spot.width / 2 - 3, spot.y + spot.height / 2 - 3, 16, 16)
    extra = low_corner.box("tab") + low_corner.text(whose, "on-tab") if whose else Markup()
    match mark.shape:
        case "badge":
            # On a board it keeps to the left, clear of the marks on lines that lead away.
            reach = spot.width / 2 - 2 - 3.5 * max(len(words) - 2, 0)
            x = spot.x + reach * (-1 if name else 1)
            spot = Spot(x, spot.y - spot.height / 2 + 3, len(words) * 7 + 13, 20)
            words, body = "", _badge(spot, words)
        case "cross":
            reach = spot.height * 0.3
            x, y, size = spot.x - reach, spot.y - reach, 2 * reach
            path = f"M{x:.1f} {y:.1f}l{size:g} {size:g}m0 {-size:g}l{-size:g} {size:g}"
            body = element("path", css="backing", d=path) + element("path", css="body", d=path)
            extra, words = extra + above.text(words, "axis"), ""
        case "ring":
            body = spot.box("backing", grow=2 if name else -3) + spot.box("body", grow=2 if name else -3)
        case "highlight":
            words, body = words or name, spot.box("body", 99 if name else 6)
        case "text" if not name:
            body = Markup()
            if sharing:
                spot, style = Spot(spot.x - spot.width / 2 + 3, spot.y - spot.height / 2 + 3, 14, 14), "on-tab"
                body = replace(spot, width=len(words) * 6 + 8).box("tab")
        case _:
            if not words:
                words, extra = whose or name, Markup()
            if name and words != name:
                extra += above.text(name, "axis tiny")
            if sharing > 1 and mark.shape != "text":
                side = ceil(sqrt(sharing))
                width, height = spot.width / side, spot.height / side
                x = spot.x + (place % side - (side - 1) / 2) * width
                y = spot.y + (place // side - (ceil(sharing / side) - 1) / 2) * height
                spot, style = Spot(x, y, width, height), "small"
            if mark.shape == "disc" and len(words) * LETTER < spot.height:
                spot = replace(spot, width=spot.width if name else spot.height)
            corner = 99 if mark.shape == "disc" or name else 6
            if mark.shape == "die":
                spot, corner = replace(spot, width=spot.height), 6
            body = spot.box("body", 6 if mark.shape == "square" else corner)
            if mark.shape == "die" and words in _PIPS:
                words, body = "", body + _pips(spot, words)
    halo = spot.box("halo", corner, 4.5) if stressed else Markup()
    return halo + body + spot.text(words, style) + extra

"""Draws an edition's boards and tokens, at sizes that suit each other. Printed lengths are in millimetres."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from math import ceil
from typing import NamedTuple

from markupsafe import Markup

from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.pictures import BoardLayout, Mark, Piece, TableLayout
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.rulebook.drawing.elements import DARK, LETTER, RADIUS, Spot, element, painted
from fuzznet_rules.rulebook.drawing.figures import face_of
from fuzznet_rules.rulebook.drawing.layouts import CELL_GAP
from fuzznet_rules.rulebook.drawing.lettering import lettered
from fuzznet_rules.rulebook.drawing.svg import Drawing, Easel
from fuzznet_rules.rulebook.printing.decks import has_a_back
from fuzznet_rules.rulebook.variant_cache import VariantCache
from fuzznet_rules.view.pictures.scenes import Placed, Scene

WIDTH, HEIGHT = 186.0, 244.0
"""What fits on both A4 and Letter, inside the cut marks."""
_CAPTION = 7.0
_LARGEST_SPACE, _SMALLEST_SPACE = 18.0, 13.0
_ON_A_LINE = 20
"""How wide a board's mark on a line is, in the units of a picture."""


class Cutout(NamedTuple):
    title: str
    width: float
    height: float
    svg: Markup
    is_board: bool = False


class _Listed(NamedTuple):
    title: str
    piece: Piece
    variant: Variant
    face: Face | None = None
    drawing: Drawing | None = None


def _listed(cache: VariantCache, variant: Variant) -> Iterator[_Listed]:
    """The pieces that have no backs. Where the rules list no components, each open picture of the state is a board."""
    compiled, easel = cache.compiled(variant), cache.easel(variant)
    for declared in (components := compiled.edition.all(s.Component)):
        title = compiled.queries.text(declared.title, for_players=True)
        for piece in (one for one in compiled.queries.pieces(declared) if not has_a_back(compiled, one)):
            picture = piece.picture if piece.shape == "board" else None
            drawing = easel.drawing(Scene(picture, compiled)) if picture else None
            if not (picture and isinstance(picture.layout, TableLayout)):
                yield _Listed(title, piece, variant, face_of(compiled, piece, declared), drawing)
    for picture in () if components else (*compiled.queries.pictures, *compiled.queries.boards):
        scene = Scene(picture, compiled)
        is_open = not any(mark.seen for mark in picture.marks)
        holds_cards = all(mark.shape == "card" for mark in picture.marks)
        if (
            scene.is_live
            and is_open
            and not (scene.shows_dice or holds_cards or isinstance(picture.layout, TableLayout))
        ):
            yield _Listed(
                scene.title, Piece("board", "", picture.seat, 1, picture), variant, None, easel.drawing(scene)
            )


def _moves(mark: Mark) -> bool:
    return mark.shape not in ("text", "highlight") and any(value.reads for value in mark.readings())


def _bare(drawing: Drawing, compiled: CompiledGame, loose: Collection[str]) -> Markup:
    """A board without labels that change, or what is put on it by hand: components, or else whatever moves."""
    marks = drawing.picture.marks
    changing = {(mark.shape, mark.meaning) for mark in marks if mark.has_changing_label}
    moving = {(mark.shape, mark.meaning) for mark in marks if _moves(mark) and not compiled.edition.all(s.Component)}
    kept = [
        mark._replace(label="", face=None) if (mark.shape, mark.meaning) in changing else mark
        for mark in drawing.scene.marks_before_set_up(compiled.program.initial)
        if mark.meaning.casefold() not in loose and (mark.shape, mark.meaning) not in moving
    ]
    return (
        drawing.backdrop((0, 0, drawing.frame.width, drawing.frame.height)) + drawing.marks(kept) + drawing.foreground
    )


def _scale(drawing: Drawing) -> float:
    """The largest scale at which a board fits a sheet one way or the other, within the sizes that fingers can use."""
    width, height = drawing.frame.width, drawing.frame.height
    fitting = max(
        min(across / width, (down - _CAPTION) / height) for across, down in ((WIDTH, HEIGHT), (HEIGHT, WIDTH))
    )
    space = 2 * RADIUS + CELL_GAP * drawing.scene.is_hexagonal
    return min(max(fitting, _SMALLEST_SPACE / space), _LARGEST_SPACE / (2 * RADIUS))


def _board(drawing: Drawing, drawn: Markup, scale: float) -> Iterator[Cutout]:
    """A board under its title, in parts if it is too large for a sheet."""
    width, height, title = drawing.frame.width * scale, drawing.frame.height * scale, drawing.scene.title
    ways = [
        (ceil(width / wide - 1e-6), ceil(height / (high - _CAPTION) - 1e-6))
        for wide, high in ((WIDTH, HEIGHT), (HEIGHT, WIDTH))
    ]
    across, down = min(ways, key=lambda way: way[0] * way[1])
    width, height = width / across, height / down
    for row, column in product(range(down), range(across)):
        name = f"{title}: row {row + 1} of {down}, part {column + 1} of {across}" if across * down > 1 else title
        top = _CAPTION - height * row
        part = element("g", drawn, transform=f"translate({-width * column:.3f} {top:.3f}) scale({scale:.5f})")
        band = painted("rect", "#ffffff", width=width + 1, height=_CAPTION)
        caption = lettered(name, Spot(width / 2, _CAPTION / 2, width - 4, _CAPTION - 1), 3.6, DARK, is_bold=True)
        svg = element("svg", part + band + caption, css="picture", viewBox=f"0 0 {width:.3f} {height + _CAPTION:.3f}")
        yield Cutout(name, width, height + _CAPTION, svg, is_board=True)


def _lies_on_lines(compiled: CompiledGame, title: str, shape: str) -> bool:
    """Whether the boards show a token on a line: by its title, or by its shape if no mark has that meaning."""
    marks = [(one.layout, mark) for one in compiled.queries.pictures for mark in one.marks if mark.shape == shape]
    meant = [(layout, mark) for layout, mark in marks if mark.meaning.casefold() == title.casefold()] or marks
    return bool(meant) and all(isinstance(layout, BoardLayout) and len(mark.at) == 2 for layout, mark in meant)


def _token(easel: Easel, listed: _Listed, scale: float, *, is_on_a_line: bool) -> Cutout:
    piece, face = listed.piece, listed.face
    shape = "square" if piece.shape == "board" else piece.shape
    is_wordy = len(piece.label) > 3 and (not face or face.is_a_seat) and shape in ("disc", "square")
    spot = Spot(0, 0, min(len(piece.label) * LETTER + 14, 160) if is_wordy else 2 * RADIUS)
    height = {"badge": 24, "cross": 46 if piece.label else 30}.get(shape, 46)
    width = height + (7 * max(len(piece.label) - 1, 0) if shape == "badge" else spot.width - 2 * RADIUS)
    mark = Placed(shape, (), piece.label, piece.owner, whose=f"{piece.owner or ''}", face=face)
    drawn = easel.mark(mark, Spot(0, 0, form="edge", path=" ") if shape == "badge" else spot)
    unit = scale * (_ON_A_LINE / height if is_on_a_line else 1 if shape in ("badge", "cross") else 0.88)
    svg = element("svg", drawn, css="picture", viewBox=f"{-width / 2:g} {-height / 2:g} {width:g} {height:g}")
    return Cutout(listed.title, width * unit, height * unit, svg)


def cutouts(cache: VariantCache, variants: Sequence[Variant]) -> tuple[list[Cutout], list[str]]:
    """What is printed on one side, and what has to be found elsewhere: enough for any of the variants. All is at the
    scale of the board that has to be smallest."""
    listed = [one for variant in variants for one in _listed(cache, variant)]
    loose = {
        cache.compiled(variants[-1]).queries.text(one.title, for_players=True).casefold()
        for one in cache.compiled(variants[-1]).edition.all(s.Component)
        if one.shape.text != "board"
    }
    scale = min((_scale(one.drawing) for one in listed if one.drawing), default=_LARGEST_SPACE / (2 * RADIUS))
    found, dice = Counter[Cutout](), Counter[str]()
    for variant in variants:
        compiled, here, rolled = cache.compiled(variant), Counter[Cutout](), Counter[str]()
        for one in (one for one in listed if one.variant == variant):
            if one.piece.shape == "die":
                rolled[one.title] += one.piece.copies
            elif one.drawing:
                parts = _board(one.drawing, _bare(one.drawing, compiled, loose), scale)
                here.update(dict.fromkeys(parts, one.piece.copies))
            else:
                is_on_a_line = _lies_on_lines(compiled, one.title, one.piece.shape)
                here[_token(cache.easel(variant), one, scale, is_on_a_line=is_on_a_line)] += one.piece.copies
        found, dice = found | here, dice | rolled
    return list(found.elements()), [f"{title} \u00d7 {copies}" for title, copies in dice.items()]

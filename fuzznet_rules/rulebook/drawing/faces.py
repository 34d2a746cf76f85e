"""Draws each card, tile and token once, for the screen and for paper. The shorter side of a face is 100 long."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from zlib import crc32

from markupsafe import Markup

from fuzznet_rules.ir.faces import Corner, Face
from fuzznet_rules.ir.pictures import Picture
from fuzznet_rules.language.files.art import Art
from fuzznet_rules.rulebook.drawing import standard_sets
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.drawing.elements import DARK, LIGHT, Spot, contrast, element, ink_on, mixed, moved, painted
from fuzznet_rules.rulebook.drawing.lettering import fitted, lettered
from fuzznet_rules.rulebook.drawing.tile_table import rim_drawing

_BACKS = ("#27508f", "#8c2f39", "#2c6b4f", "#5b3f8c", "#8a5a1f", "#1f6470", "#7a2f63")
_PLAIN = "#5c6f7c"


def sides(face: Face) -> tuple[float, float]:
    width, height = face.size if face.is_card else (1, 1)
    return 100 * width / min(width, height), 100 * height / min(width, height)


def edge_colour(face: Face) -> str:
    """The colour at the edge of a face, which runs on into the bleed of a printed one."""
    if face.is_reverse:
        return face.back.colour or _BACKS[crc32(face.name.encode(errors="replace")) % len(_BACKS)]
    return LIGHT if face.style in ("playing cards", "dice", "chess pieces") else face.colour or _PLAIN


def is_bare(face: Face) -> bool:
    """Whether its emblem is the whole piece, with no token or tile under it."""
    return bool(face.rim) or face.style == "chess pieces" or (face.style == "dice" and not (face.art or face.icon))


def finished_art(face: Face) -> Art | None:
    """The picture that is all of this side. That of a back must have its shape, and if square be a photograph."""
    if not face.is_reverse:
        return None if face.style == "tokens" else face.front
    (width, height), art = sides(face), face.back.art
    if not art or abs(art.published.shape * height / width - 1) >= 0.06:
        return None
    return art if width != height or art.published.suffix == "jpeg" else None


def _box(spot: Spot, fill: str, corner: float, stroke: str = "none", line: float = 1) -> Markup:
    x, y = spot.x - spot.width / 2, spot.y - spot.height / 2
    return painted("rect", fill, stroke, line, x=x, y=y, width=spot.width, height=spot.height, rx=corner)


def _between(width: float, top: float, bottom: float, margin: float) -> Spot:
    return Spot(width / 2, (top + bottom) / 2, width - 2 * margin, bottom - top)


def _corner(corner: Corner, x: float, colour: str) -> Markup:
    drawn = painted("circle", LIGHT, mixed(colour, DARK, 0.5), 1, cx=x, cy=13.5, r=10.5)
    drawn += lettered(
        corner.value, Spot(x, 12 if corner.meaning else 13.5, 17, 19), 13 if corner.meaning else 16, DARK, is_bold=True
    )
    return drawn + lettered(corner.meaning, Spot(x, 20, 13, 5), 4, DARK)


class FaceDrawer:
    def __init__(self, art: ArtShelf, diagram: Callable[[Picture, Spot], Markup]) -> None:
        """`diagram` draws a picture that stands on a card, in that box."""
        self._art, self._diagram = art, diagram
        self.drawing, self.emblem = cache(self._drawing), cache(self._emblem)

    def image(self, art: Art, box: Spot, *, covers: bool = False) -> Markup:
        """A photograph that is nearly the shape of the box is trimmed to fill it. Any other art is shown whole."""
        is_near = art.published.suffix == "jpeg" and 0.7 < art.published.shape * box.height / box.width < 1.43
        fit = f"xMidYMid {'slice' if covers or is_near else 'meet'}"
        x, y = box.x - box.width / 2, box.y - box.height / 2
        return element(
            "image", href=self._art.address(art), x=x, y=y, width=box.width, height=box.height, preserveAspectRatio=fit
        )

    def svg(self, face: Face, *, is_named: bool = False) -> Markup:
        width, height = sides(face)
        about = {"role": "img", "aria_label": face.words} if is_named else {"aria_hidden": "true"}
        return element(
            "svg",
            element("g", self.drawing(face)),
            css="picture face",
            viewBox=f"0 0 {width:.1f} {height:.1f}",
            **about,
        )

    def _emblem(self, face: Face) -> Markup:
        """What stands for the face on a token or a space: 100 across, with its middle at the origin."""
        ink = ink_on(edge_colour(face))
        if face.front:
            return self.image(face.front, Spot(0, 0, 100, 100))
        if face.style == "chess pieces":
            return standard_sets.chess_piece(*face.standard)
        if face.style == "dice" and not (face.art or face.icon):
            return standard_sets.die(face.standard[0], face.name, LIGHT, DARK)
        if face.style == "playing cards":
            return moved(standard_sets.playing_card_index(*face.standard), 0, 0, 0.85)
        if face.rim:
            drawn = rim_drawing(face.rim) + moved(self._sign(face, Spot(0, 0, 100, 100), DARK), 0, 0, 0.55)
            return drawn + moved(
                Markup().join(_corner(one, 13.5 + 73 * at, _PLAIN) for at, one in enumerate(face.corners)), -50, -50
            )
        words = face.large_number if face.corners and not face.text else face.name
        return self._sign(face, Spot(0, 0, 88, 88), ink) or lettered(words, Spot(0, 0, 84, 76), 62, ink, is_bold=True)

    def _sign(self, face: Face, box: Spot, ink: str) -> Markup:
        if isinstance(face.art, Art):
            return self.image(face.art, box)
        return lettered(face.icon, box, 0.75 * min(box.width, box.height), ink, is_bold=True)

    def _drawing(self, face: Face) -> Markup:
        (width, height), colour = sides(face), edge_colour(face)
        whole = Spot(width / 2, height / 2, width, height)
        if art := finished_art(face):
            return self.image(art, whole, covers=True)
        if face.is_reverse:
            return self._back(face, whole)
        if face.style == "playing cards":
            return standard_sets.playing_card(face.standard[0], face.standard[1], width, height)
        if face.is_card:
            return self._card(face, whole)
        body = _box(Spot(50, 50, 96, 96), colour, 48 if face.style == "tokens" else 12, mixed(colour, DARK, 0.45), 3)
        return moved(self.emblem(face), 50, 50) if is_bare(face) else body + moved(self.emblem(face), 50, 50, 0.88)

    def _back(self, face: Face, whole: Spot) -> Markup:
        colour, (x, y) = edge_colour(face), (whole.x, whole.y)
        trim = mixed(colour, ink := ink_on(colour), 0.55)
        drawn = _box(whole, colour, 7) + _box(Spot(x, y, whole.width - 12, whole.height - 12), "none", 4, trim, 1.5)
        room = whole.height - 20 - (words := min(32, whole.height / 4.2) * bool(face.name))
        middle, scale = 11 + room / 2, min(1, room / 76, (whole.width - 20) / 70)
        if face.back.art:
            drawn += self.image(face.back.art, Spot(x, middle, 70 * scale, 70 * scale))
        else:
            rings = "".join(
                f"M{x:g} {middle - size:g}l{size * 0.75:g} {size}l{-size * 0.75:g} {size}l{-size * 0.75:g} {-size}z"
                for size in (round(34 * scale), round(23 * scale), round(12 * scale))
            )
            drawn += painted("path", mixed(colour, ink, 0.12), trim, 1.5, d=rings)
        return drawn + lettered(
            face.name, Spot(x, whole.height - 10 - words / 2, whole.width - 20, words), 14, ink, is_bold=True
        )

    def _card(self, face: Face, whole: Spot) -> Markup:
        colour, width, corners = edge_colour(face), whole.width, face.corners
        ink, top, bottom = ink_on(colour), 27, whole.height - (16 if face.caption else 5)
        drawn = standard_sets.blank_card(width, whole.height, colour, mixed(colour, DARK, 0.4))
        left, right = 26 if corners else 5, width - (26 if corners[1:] else 4)
        drawn += lettered(face.name, Spot((left + right) / 2, 14, right - left, 23), 16, ink, is_bold=True)
        drawn += Markup().join(_corner(one, x, colour) for one, x in zip(corners, (13.5, width - 13.5), strict=False))
        drawn += lettered(face.caption, _between(width, bottom + 1, whole.height - 2, 8), 9.5, ink, is_bold=True)
        has_sign = bool(face.art or face.icon)
        is_flooded = not face.text and not isinstance(face.art, Picture) and corners and not face.caption
        paleness = 0.12 if is_flooded else 0.92 if isinstance(face.art, Picture) else 0.72
        drawn += _box(_between(width, top, bottom, 5), mixed(colour, LIGHT, paleness), 4)
        if face.text:
            roomy = (top + (bottom - top) * share for share in (0.58, 0.45, 0.33) if has_sign)
            split = next(
                (one for one in roomy if fitted(face.text, _between(width, one + 2, bottom - 2, 8), 11)[0] >= 9),
                top + (bottom - top) * 0.25 * has_sign,
            )
            drawn += _box(_between(width, split, bottom, 5), LIGHT, 4)
            drawn += lettered(face.text, _between(width, split + 2, bottom - 2, 8), 11 if has_sign else 13, DARK)
            bottom = split
        window = _between(width, top + 1.5, bottom - 1.5, 6.5)
        strong = ink if is_flooded else colour if contrast(colour, LIGHT) > 3 else mixed(colour, DARK, 0.55)
        if isinstance(face.art, Picture):
            return drawn + self._diagram(face.art, window)
        if has_sign and is_flooded:
            drawn += self._sign(face, _between(width, top, whole.y + 20, 10), strong)
            return drawn + lettered(
                face.large_number, _between(width, whole.y + 14, bottom, 10), 46, strong, is_bold=True
            )
        if has_sign or face.text:
            return drawn + (self._sign(face, window, strong) if has_sign else Markup())
        words = face.large_number if corners else face.name
        return drawn + lettered(
            words, replace(window, width=window.width - 6), 64 if len(words) < 4 else 24, strong, is_bold=True
        )

"""Lays out an edition's boards, cards and tokens on sheets. All lengths are in millimetres."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from math import ceil
from typing import Any

from fuzznet_rules.ir.pictures import Piece
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.rulebook.drawing.figures import pieces_in_the_box
from fuzznet_rules.rulebook.drawing.layouts import CELL_GAP, RADIUS
from fuzznet_rules.rulebook.drawing.svg import Drawing, piece_svg
from fuzznet_rules.rulebook.pages.attribute_tables import attribute_rows, has_attributes
from fuzznet_rules.rulebook.printing.styles import with_style
from fuzznet_rules.rulebook.variant_cache import VariantCache
from fuzznet_rules.view.pictures.scenes import Placed, Scene

WIDTH, HEIGHT = 186.0, 244.0
"""What fits on both A4 and Letter, inside the cut marks."""
CARD = 62.0, 81.0
_CAPTION, _GAP = 7.0, 8.0
_LARGEST_SPACE, _SMALLEST_SPACE = 18.0, 13.0
_LONGEST_LABEL = 32


@dataclass(frozen=True)
class Cutout:
    """A piece to cut out. A part of a board that is too large for one sheet has a `tile`: how far the picture is
    shifted, and its size."""

    shape: str
    width: float
    height: float
    title: str = ""
    label: str = ""
    svg: str = ""
    owner: int = 0
    tile: tuple[float, float, float, float] | None = None
    text: str = ""
    """What a card says in smaller letters, under its label."""


def _bare(drawing: Drawing, cells: Sequence[int], loose: set[str]) -> str:
    """A picture's SVG without labels that change, or the marks for components, which are put on it by hand."""
    changing = {(mark.shape, mark.meaning) for mark in drawing.picture.marks if mark.has_changing_label}
    marks: list[Placed] = [
        mark._replace(label="" if (mark.shape, mark.meaning) in changing else mark.label, share=(0, 0))
        for mark in drawing.scene.marks_before_set_up(cells)
        if mark.meaning.casefold() not in loose
    ]
    return with_style(drawing.svg(marks))


def _scale(drawing: Drawing) -> float:
    """The largest scale at which a board fits a sheet one way or the other, within the sizes that fingers can use."""
    width, height = drawing.frame.width, drawing.frame.height
    fitting = max(
        min(across / width, (down - _CAPTION) / height) for across, down in ((WIDTH, HEIGHT), (HEIGHT, WIDTH))
    )
    space = 2 * RADIUS + CELL_GAP * drawing.scene.is_hexagonal
    return min(max(fitting, _SMALLEST_SPACE / space), _LARGEST_SPACE / (2 * RADIUS))


def _board(drawing: Drawing, svg: str, scale: float) -> Iterator[Cutout]:
    width, height, title = drawing.frame.width * scale, drawing.frame.height * scale, drawing.scene.title
    if max(width, height + _CAPTION) <= HEIGHT + 0.01 and min(width, height + _CAPTION) <= WIDTH + 0.01:
        yield Cutout("board", width, height + _CAPTION, title, svg=svg)
        return
    across, down = ceil(width / WIDTH), ceil(height / (HEIGHT - _CAPTION))
    for row, column in product(range(down), range(across)):
        tile = width / across * column, height / down * row, width, height
        name = f"{title}: row {row + 1} of {down}, part {column + 1} of {across}"
        yield Cutout("board", width / across, height / down + _CAPTION, name, svg=svg, tile=tile)


def _label_and_text(words: str) -> tuple[str, str]:
    """A card's words as its label and its smaller text. Of many words, only those before a colon stand out."""
    label, colon, text = words.partition(": ")
    if colon and len(label) <= _LONGEST_LABEL < 2 * len(words):
        return label, text
    return (words, "") if len(words) <= _LONGEST_LABEL else ("", words)


def _cards_in_piles(compiled: CompiledGame) -> Iterator[tuple[str, Piece]]:
    """The cards that the piles start with, each with its pile's name and its attributes."""
    tables = [attribute_rows(compiled, kind) for kind in compiled.edition.all(s.NamesKind) if has_attributes(kind)]
    about = {
        name: "; ".join(f"{head} {value}" if len(value) <= _LONGEST_LABEL // 2 else value for head, value in pairs)
        for heads, *rows in tables
        for name, *values in rows
        for pairs in [zip(heads[1:], values, strict=True)]
    }
    for pile in compiled.program.piles:
        copies = Counter(card for row in range(pile.rows) for card in pile.contents(compiled.program.initial, row)[1])
        for card, count in copies.items():
            name = pile.cards.sort.labels.get(card) or sentence_case(pile.cards.sort.spoken(card))
            label = f"{name}: {about[name]}" if name in about else name
            yield sentence_case(spoken(pile.loose.name)), Piece("card", label, 0, count)


def _listed(cache: VariantCache, edition: Edition) -> Iterator[tuple[str, Piece]]:
    """Each piece with its title. Where the rule files list no components, each open picture is a board, and decks and
    piles have their cards."""
    compiled = cache.compiled(variant := cache.variants(edition)[-1])
    for declared in edition.all(s.Component):
        title = compiled.queries.text(declared.title, for_players=True)
        yield from ((title, piece) for piece in pieces_in_the_box(cache, edition, declared))
    if not edition.all(s.Component):
        decks = [array for array in compiled.program.arrays if array.shape == "deck" and array.role == "state"]
        for scene in cache.playable(variant).view.scenes:
            if scene.is_live and not (scene.shows_dice or any(mark.seen for mark in scene.picture.marks)):
                yield scene.title, Piece("board", "", scene.picture.seat, 1, scene.picture)
        yield from _cards_in_piles(compiled)
        for deck in decks:
            names = (deck.axes[0].sort.spoken(card) for card in deck.axes[0].values)
            yield from ((sentence_case(spoken(deck.name)), Piece("card", name, 0, 1)) for name in names)


def cutouts(cache: VariantCache, edition: Edition) -> tuple[list[Cutout], list[str]]:
    """What is printed, and what has to be found elsewhere. Tokens fit the spaces of the smallest board."""
    listed, wanted = list(_listed(cache, edition)), list[str]()
    cells: dict[int, list[int]] = {}
    loose = {title.casefold() for title, piece in listed if piece.shape != "board"}
    for variant in cache.variants(edition):
        compiled = cache.compiled(variant)
        cells |= {id(picture): compiled.program.initial for picture in compiled.queries.pictures}
    drawings = {id(piece.picture): Drawing(Scene(piece.picture)) for _, piece in listed if piece.picture}
    scale = min(
        (_scale(drawings[id(one.picture)]) for _, one in listed if one.shape == "board"),
        default=_LARGEST_SPACE / (2 * RADIUS),
    )
    found: list[Cutout] = []
    for title, piece in listed:
        drawing = drawings.get(id(piece.picture))
        svg = _bare(drawing, cells[id(piece.picture)], loose) if drawing else ""
        if piece.shape == "die":
            wanted.append(f"{title} \u00d7 {piece.copies}")
        elif drawing and piece.shape == "board":
            found += [*_board(drawing, svg, scale)] * piece.copies
        elif piece.shape == "card":
            shown = drawing.scene.title.removeprefix(title).strip(" :") if drawing else ""
            label, text = _label_and_text(sentence_case(piece.label or shown))
            found += [Cutout("card", *CARD, title, label, svg, piece.owner, text=text)] * piece.copies
        else:
            token = piece_svg(piece)
            _, _, across, down = map(float, token.partition('viewBox="')[2].partition('"')[0].split())
            size = scale * (0.62 if piece.shape == "badge" else 0.88)
            found += [Cutout("token", across * size, down * size, title, svg=with_style(token))] * piece.copies
    return found, wanted


def _blocks(pieces: Sequence[Cutout]) -> Iterator[dict[str, Any]]:
    """Pieces of one size that touch, so that one cut serves two. Tokens are all as wide as the widest of their sort."""
    for (shape, title), run in groupby(pieces, lambda one: (one.shape, "" if one.shape == "card" else one.title)):
        group = list(run)
        width, height = max(one.width for one in group), max(one.height for one in group)
        is_turned = width > WIDTH + 0.01 or height > HEIGHT + 0.01
        width, height = (height, width) if is_turned else (width, height)
        heading = title if shape == "token" else ""
        columns = max(1, int((WIDTH + 0.01) // width))
        most = columns * max(1, int((HEIGHT + 0.01 - _CAPTION * bool(heading)) // height))
        for start in range(0, len(group), most):
            some = group[start : start + most]
            across, down = min(columns, len(some)), ceil(len(some) / columns)
            yield {
                "heading": heading,
                "width": width,
                "height": height,
                "columns": across,
                "rows": down,
                "turned": is_turned,
                "pieces": [vars(one) for one in some],
            }


def sheets(pieces: Sequence[Cutout]) -> list[list[dict[str, Any]]]:
    """The blocks of pieces on each sheet. Each block goes on the first sheet that has room for it."""
    order = {"board": 0, "card": 1, "token": 2}
    laid: list[list[dict[str, Any]]] = []
    used: list[float] = []
    for block in _blocks(sorted(pieces, key=lambda one: order[one.shape])):
        heading = _CAPTION * bool(block["heading"])
        tall = heading + block["rows"] * block["height"]
        sheet = next((at for at, top in enumerate(used) if top + tall <= HEIGHT + 0.01), len(used))
        if sheet == len(used):
            laid.append([])
            used.append(0)
        laid[sheet].append({**block, "top": used[sheet] + heading})
        used[sheet] += tall + _GAP
    return laid

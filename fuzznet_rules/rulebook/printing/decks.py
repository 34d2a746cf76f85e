"""Gathers an edition's cards and tiles into decks, and gives each card its back."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from markupsafe import Markup

from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.faces import Face
from fuzznet_rules.ir.pictures import Piece, TableLayout
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.lowering import CompiledGame
from fuzznet_rules.rulebook.drawing.elements import DARK, LIGHT, Spot, element, moved, painted
from fuzznet_rules.rulebook.drawing.faces import FaceDrawer, edge_colour, finished_art, sides
from fuzznet_rules.rulebook.drawing.figures import face_of
from fuzznet_rules.rulebook.drawing.lettering import lettered
from fuzznet_rules.rulebook.printing.styles import seat_colour
from fuzznet_rules.rulebook.variant_cache import VariantCache

_LAID_TILE, _OTHER_TILE = 45.0, 25.0
_LONGEST_NAME = 48
_SAYS_NOTHING = ("", "card", "cards", "deck", "stock", "draw pile")


@dataclass(frozen=True)
class Side:
    """The front or the back of a card, as it is drawn. Its `size` is in millimetres."""

    name: str
    size: tuple[float, float]
    drawing: Markup
    colour: str
    is_picture_to_the_edge: bool
    tab: Markup
    """What says whose it is, on a face that has no caption."""

    def svg(self, bleed: float = 0) -> Markup:
        """The side with square corners, and with its edge run on for so many millimetres all round."""
        unit = 100 / min(self.size)
        (width, height), extra = (one * unit for one in self.size), bleed * unit
        under = painted("rect", self.colour, x=-extra - 1, y=-extra - 1, width="110%", height="110%")
        if self.is_picture_to_the_edge and bleed:
            grow = (extra + 0.5) / 50
            under += moved(self.drawing, -width * grow / 2, -height * grow / 2, 1 + grow)
        box = f"{-extra:.3f} {-extra:.3f} {width + 2 * extra:.3f} {height + 2 * extra:.3f}"
        return element("svg", under + self.drawing + self.tab, css="picture", viewBox=box)


class Card(NamedTuple):
    front: Side
    back: Side


class Deck(NamedTuple):
    title: str
    cards: Counter[Card]


class _Entry(NamedTuple):
    face: Face
    copies: int
    about: Single | None
    owner: int = 0


class _Pack(NamedTuple):
    """A deck of the rules, or piles between which cards pass: what it starts with, and all that it can hold."""

    title: str
    entries: list[_Entry]
    members: set[Single]


class _Lot(NamedTuple):
    """The cards of a component or of a pack, and the title of the deck that they belong to."""

    title: str
    entries: list[_Entry]
    deck: str
    is_a_pack: bool = False


def _packs(compiled: CompiledGame) -> Iterator[_Pack]:
    program, faces = compiled.program, compiled.queries.faces

    def entry(card: Single, copies: int, state: str) -> _Entry:
        rule = compiled.edition.rules.get(state)
        words = rule.type.span.text.replace(",", " ").split() if isinstance(rule, s.State) else []
        return _Entry(faces.of(card, state, *words), copies, card)

    for family in dict.fromkeys(pile.family for pile in program.piles):
        piles, entries, held = [pile for pile in program.piles if pile.family == family], [], Counter[str]()
        for pile in piles:
            copies = Counter(card for row in range(pile.rows) for card in pile.contents(program.initial, row)[1])
            entries += [entry(Single(card, pile.cards.sort), count, pile.loose.name) for card, count in copies.items()]
            held[pile.loose.name] = copies.total()
        members = {Single(card, pile.cards.sort) for pile in piles for card in pile.cards.values}
        yield _Pack(sentence_case(spoken(held.most_common(1)[0][0])), entries, members)
    for deck in (array for array in program.arrays if array.shape == "deck" and array.role == "state"):
        cards = [Single(card, deck.axes[-1].sort) for card in deck.axes[-1].values]
        yield _Pack(sentence_case(spoken(deck.name)), [entry(card, 1, deck.name) for card in cards], set(cards))


def _is_laid(compiled: CompiledGame, member: Single | None) -> bool:
    layouts = (one.layout for one in (*compiled.queries.pictures, *compiled.queries.boards))
    tiles = (one.tiles for one in layouts if isinstance(one, TableLayout))
    return member is not None and any(one.sort is member.sort and one.find(member.value) >= 0 for one in tiles)


def has_a_back(compiled: CompiledGame, piece: Piece) -> bool:
    """Whether a piece is printed with the cards: it is one, or it is a tile that is laid."""
    return piece.shape == "card" or (piece.shape == "square" and _is_laid(compiled, piece.about))


def _from_words(words: str, title: str) -> Face:
    """The face of a card that has only a label. Of many words, those before a colon are its name."""
    name, colon, text = words.partition(": ")
    if colon and len(name) <= _LONGEST_NAME:
        return Face(name, text=text)
    if words and len(words) <= _LONGEST_NAME:
        return Face(words)
    return Face("" if title.casefold() in _SAYS_NOTHING else title, text=words)


def _component_face(compiled: CompiledGame, declared: s.Component, piece: Piece, title: str) -> Face:
    faces, about = compiled.queries.faces, piece.about
    face = faces.of(about) if about and _is_laid(compiled, about) else face_of(compiled, piece, declared)
    shown = piece.picture.title.removeprefix(title).strip(" :") if piece.picture else ""
    plain = _from_words(sentence_case(piece.label or shown), title)
    if face is None:
        face = plain
    elif about and piece.label not in ("", about.sort.spoken(about.value)) and not face.text:
        face = replace(face, text=plain.text if plain.name == face.name else sentence_case(piece.label))
    if piece.owner and not (about and faces.written(about, *(one.source.span.text for one in declared.each))):
        own = faces.seat(piece.owner)
        face = replace(face, colour=(own and own.colour) or seat_colour(piece.owner))
    return replace(face, art=piece.picture) if piece.picture else face


def _lots(compiled: CompiledGame, packs: Sequence[_Pack]) -> list[_Lot]:
    """The cards among the components. If there are none, those of the packs that no component stands for."""
    found, counted = list[_Lot](), set[Single | None]()
    for declared in compiled.edition.all(s.Component):
        title, pieces = compiled.queries.text(declared.title, for_players=True), compiled.queries.pieces(declared)
        counted.update(piece.about for piece in pieces)
        entries = [
            _Entry(_component_face(compiled, declared, piece, title), piece.copies, piece.about, piece.owner)
            for piece in pieces
            if has_a_back(compiled, piece)
        ]
        found += [_Lot(title, entries, title)] if entries else []
    if found:
        return [lot._replace(deck=deck) for lot, deck in zip(found, _deck_titles(found, packs), strict=True)]
    for pack in (pack for pack in packs if not pack.members & counted):
        entries = [one for one in pack.entries if not counted or one.face.is_card or _is_laid(compiled, one.about)]
        found += [_Lot(pack.title, entries, pack.title, is_a_pack=True)] if entries else []
    return found


def _deck_titles(lots: Sequence[_Lot], packs: Sequence[_Pack]) -> list[str]:
    """The deck that each lot of cards belongs to. Lots that can be shuffled together are one deck, named after their
    pile. Two lots with the same cards are separate decks if the rules have a pack for each."""
    titles, members = [lot.title for lot in lots], [{one.about for one in lot.entries} for lot in lots]
    for (first, some), (second, others) in combinations(enumerate(members), 2):
        holders = [pack for pack in packs if pack.members & some and pack.members & others]
        if holders and (len(holders) == 1 or not some & others):
            titles = [holders[0].title if one in (titles[first], titles[second]) else one for one in titles]
    return titles


def _side(drawer: FaceDrawer, face: Face, whose: str = "") -> Side:
    tab, (width, height) = Markup(), sides(face)
    if whose and (finished_art(face) or face.style != "cards"):
        box = Spot(width / 2, height - 7, 30, 8)
        tab = box.box("tab", style=f"fill:{LIGHT}") + lettered(whose, box, 6, DARK, is_bold=True)
    name = "back" if face.is_reverse else " ".join(filter(None, (face.name, _number(face), whose)))
    return Side(name, face.size, drawer.drawing(face), edge_colour(face), bool(face.rim or finished_art(face)), tab)


def _number(face: Face) -> str:
    """What tells apart cards that have one name and no text, as the numbers of a colour do."""
    is_bare = face.style == "cards" and face.corners and not (face.text or face.caption)
    return face.corners[0].value if is_bare and face.corners[0].value not in face.name else ""


def _print_size(compiled: CompiledGame, entry: _Entry, asked: tuple[float, float] | None) -> tuple[float, float]:
    face = entry.face
    if face.is_card:
        return asked or face.size
    usual = _LAID_TILE if _is_laid(compiled, entry.about) else _OTHER_TILE
    side = min(asked or face.size) if asked or face.size != Face.size else usual
    return side, side


def _cards(cache: VariantCache, variant: Variant, size: tuple[float, float] | None) -> dict[str, Counter[Card]]:
    compiled, drawer = cache.compiled(variant), cache.easel(variant).faces
    lots = _lots(compiled, list(_packs(compiled)))
    has_cards = any(one.face.is_card for lot in lots for one in lot.entries)
    lots_with = Counter(about for lot in lots for about in {one.about for one in lot.entries})
    found: dict[str, Counter[Card]] = {}
    for title, entries, deck, is_a_pack in lots:
        on_the_back = cache.rules.title if deck.casefold() in _SAYS_NOTHING else deck
        for entry in entries:
            face, whose = entry.face, f"Seat {entry.owner}" if entry.owner else ""
            is_worth_saying = len(lots) > 1 and title.casefold() not in (*_SAYS_NOTHING, face.name.casefold())
            is_unclear = lots_with[entry.about] > 1 or not (face.caption or is_a_pack)
            lot = title if is_worth_saying and is_unclear else ""
            face = replace(
                face,
                caption=" \u00b7 ".join(filter(None, (lot, face.caption, whose))),
                size=_print_size(compiled, entry, size if face.is_card or not has_cards else None),
            )
            back = Face.reverse(face.is_card, face.size, face.back, on_the_back)
            found.setdefault(deck, Counter())[Card(_side(drawer, face, whose), _side(drawer, back))] += entry.copies
    return found


def decks(cache: VariantCache, variants: Sequence[Variant], size: tuple[float, float] | None = None) -> list[Deck]:
    """Enough cards for any of the variants. `size` replaces the rules' own: for tiles only if there are no cards."""
    found: dict[str, Counter[Card]] = {}
    for variant in variants:
        for title, cards in _cards(cache, variant, size).items():
            found[title] = found.get(title, Counter()) | cards
    return [Deck(*one) for one in found.items()]

"""Makes the sheets from which Tabletop Simulator imports a custom deck."""

from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from fuzznet_rules.rulebook.printing.decks import Card, Deck, Side
from fuzznet_rules.rulebook.printing.press import is_photograph, side_by_side

_COLUMNS, _ROWS, _PIXELS = range(2, 11), range(2, 8), 4096
"""The grids that the program takes, and the longest side of a picture that it shows in full."""
_MOST_CARDS = _COLUMNS[-1] * _ROWS[-1] - 1
"""The last slot is the face that others see of a card in somebody's hand."""


class Sheet(NamedTuple):
    """A grid of cards, with each card's size in pixels."""

    cards: Sequence[Card]
    columns: int
    rows: int
    slot: tuple[int, int]

    @property
    def has_unique_backs(self) -> bool:
        return len({card.back for card in self.cards}) > 1


def _sheet(cards: Sequence[Card], pixels: tuple[int, int]) -> Sheet:
    """The grid in which the cards can be largest, and of those the one with the fewest empty slots."""

    def scale(grid: tuple[int, int]) -> float:
        return min(1, *(_PIXELS // count / side for count, side in zip(grid, pixels, strict=True)))

    grids = (grid for grid in product(_COLUMNS, _ROWS) if grid[0] * grid[1] > len(cards))
    grid = max(grids, key=lambda one: (scale(one), -one[0] * one[1], one[0]))
    return Sheet(cards, *grid, (round(pixels[0] * scale(grid)), round(pixels[1] * scale(grid))))


def sheets(deck: Deck, png_of: Callable[[Side], Path]) -> Iterator[Sheet]:
    """A deck's sheets, with every copy. A sheet holds cards of one size."""
    for size in dict.fromkeys(card.front.size for card in deck.cards):
        cards = [card for card in deck.cards.elements() if card.front.size == size]
        with Image.open(png_of(cards[0].front)) as first:
            pixels = first.size
        yield from (_sheet(cards[at : at + _MOST_CARDS], pixels) for at in range(0, len(cards), _MOST_CARDS))


def grid_picture(sheet: Sheet, sides: Sequence[Side], png_of: Callable[[Side], Path]) -> tuple[bytes, str]:
    """These sides in the sheet's grid, with a back in the last slot, and the suffix of the picture's format. As a PNG,
    a grid of photographs would be too large to upload."""
    (width, height), slots = sheet.slot, dict[Side, list[int]]()
    for at, side in (*enumerate(sides), (sheet.columns * sheet.rows - 1, sheet.cards[0].back)):
        slots.setdefault(side, []).append(at)
    whole, photographs = Image.new("RGB", (width * sheet.columns, height * sheet.rows), "white"), 0

    def shrunk(side: Side) -> Image.Image:
        with Image.open(png_of(side)) as full:
            return full.convert("RGB").resize(sheet.slot, Image.Resampling.HAMMING)

    for small, places in zip(side_by_side(shrunk, slots), slots.values(), strict=True):
        photographs += is_photograph(small)
        for row, column in (divmod(at, sheet.columns) for at in places):
            whole.paste(small, (column * width, row * height))
    is_jpeg = 2 * photographs >= len(slots)
    whole.save(written := BytesIO(), "jpeg" if is_jpeg else "png", quality=92, subsampling=0, compress_level=2)
    return written.getvalue(), "jpg" if is_jpeg else "png"

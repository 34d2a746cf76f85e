"""Lays out cards for printing on both sides. The grid is centred, and the backs are its mirror image from left to
right, so each back lies behind its own front when the sheet is flipped on its long edge."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil
from typing import NamedTuple

from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.rulebook.drawing.elements import ink_on, mixed
from fuzznet_rules.rulebook.printing.decks import Card, Deck
from fuzznet_rules.rulebook.printing.paper import Box, Page, Paper
from fuzznet_rules.rulebook.printing.press import Press

MARGIN = 6.0
"""What a home printer can't reach, in millimetres. Nine poker cards just fit inside it on Letter."""
USUAL_BLEED = 3.0
_SPILL = 1.5
"""How far backs with no bleed still run on round the outside of the grid, where that costs no paper."""


class Grid(NamedTuple):
    """`width` and `height` are those of a card as it lies on the sheet, without its bleed."""

    paper: Paper
    width: float
    height: float
    bleed: float
    is_turned: bool

    @property
    def columns(self) -> int:
        return int((self.paper.width - 2 * MARGIN + 0.01) // (self.width + 2 * self.bleed))

    @property
    def rows(self) -> int:
        return int((self.paper.height - 2 * MARGIN + 0.01) // (self.height + 2 * self.bleed))

    @property
    def holds(self) -> int:
        return self.columns * self.rows

    @property
    def whole(self) -> Box:
        across, down = self.columns * (self.width + 2 * self.bleed), self.rows * (self.height + 2 * self.bleed)
        return Box((self.paper.width - across) / 2, (self.paper.height - down) / 2, across, down)

    def box(self, at: int, *, is_back: bool = False) -> Box:
        """Where the card in that place is cut."""
        row, column = divmod(at, self.columns)
        column = self.columns - 1 - column if is_back else column
        left = self.whole.left + self.bleed + column * (self.width + 2 * self.bleed)
        return Box(left, self.whole.top + self.bleed + row * (self.height + 2 * self.bleed), self.width, self.height)


def grid_for(size: tuple[float, float], count: int, paper: Paper, bleed: float | None) -> Grid:
    """The grid that holds most. With no `bleed` asked for, there is the usual one, unless it would both take more
    sheets for so many cards and cost each sheet a quarter of its cards."""

    def best(bleed: float) -> Grid:
        ways = Grid(paper, *size, bleed, False), Grid(paper, size[1], size[0], bleed, True)
        return max(ways, key=lambda grid: grid.holds)

    grid, tight = best(USUAL_BLEED if bleed is None else bleed), best(0)
    if bleed is None and tight.holds:
        is_free = grid.holds and ceil(count / grid.holds) == ceil(count / tight.holds)
        return grid if is_free or 4 * grid.holds > 3 * tight.holds else tight
    if not grid.holds:
        card = f"a card of {size[0]:g} by {size[1]:g} mm with {grid.bleed:g} mm of bleed"
        room = f"{paper.width - 2 * MARGIN:g} by {paper.height - 2 * MARGIN:g} mm"
        advice = f"a printer reaches {room} of it, so ask for less --bleed or a smaller --size"
        raise error("bad-option", f"{card} doesn't fit on {paper.name}", help=advice)
    return grid


def _corner_marks(page: Page, box: Box, bleed: float, colour: str) -> None:
    """Marks that outlast the margins, which the first cuts take off. With no bleed they lie along the cut itself."""
    start, end, ink = (
        (min(0.8, bleed / 2), bleed, ink_on(colour)) if bleed else (0, -1.5, mixed(colour, ink_on(colour), 0.6))
    )
    for (x, right), (y, down) in product(((box.left, -1), (box.right, 1)), ((box.top, -1), (box.bottom, 1))):
        page.line((x + right * start, y), (x + right * end, y), ink)
        page.line((x, y + down * start), (x, y + down * end), ink)


def _label(page: Page, grid: Grid, words: str) -> None:
    """Says what a side is, in whichever margin has room beyond the cut marks."""
    paper, whole = grid.paper, grid.whole
    if whole.top >= 12:
        page.words(words, paper.width / 2, whole.bottom + 7, paper.width - 20)
    elif whole.left >= 12:
        page.words(words, whole.left - 7, paper.height / 2, paper.height - 20, -90)


def _sheet(press: Press, grid: Grid, cards: Sequence[Card], label: str) -> tuple[Page, Page]:
    fronts, backs, turn = Page(press, grid.paper), Page(press, grid.paper), 90 if grid.is_turned else 0
    boxes = [grid.box(at) for at in range(len(cards))]
    for at, card in enumerate(cards if not grid.bleed else ()):
        backs.fill(grid.box(at, is_back=True).grown(_SPILL), card.back.colour)
    for at, (front, back) in enumerate(cards):
        fronts.picture(front.svg(grid.bleed), boxes[at].grown(grid.bleed), front.name, turn)
        backs.picture(back.svg(grid.bleed), grid.box(at, is_back=True).grown(grid.bleed), back.name, -turn)
        _corner_marks(fronts, boxes[at], grid.bleed, front.colour)
    fronts.cut_marks(boxes, grid.whole)
    _label(fronts, grid, f"{label}. Print at true size on both sides, flipped on the long edge.")
    _label(backs, grid, f"{label}: backs")
    return fronts, backs


def card_sheets(
    press: Press, decks: Sequence[Deck], paper: Paper, title: str, bleed: float | None = None
) -> Iterator[Page]:
    """The fronts of each sheet, and then its backs. Cards of one size share sheets, whatever their decks."""
    by_size: dict[tuple[float, float], list[Card]] = {}
    for card in (card for deck in decks for card in deck.cards.elements()):
        by_size.setdefault(card.front.size, []).append(card)
    grids = [(grid_for(size, len(cards), paper, bleed), cards) for size, cards in by_size.items()]
    sheets = [(grid, cards[at : at + grid.holds]) for grid, cards in grids for at in range(0, len(cards), grid.holds)]
    for number, (grid, cards) in enumerate(sheets, 1):
        yield from _sheet(press, grid, cards, f"{title}, cards {number} of {len(sheets)}")

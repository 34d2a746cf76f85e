"""How a card, a piece or a token looks, wherever it is shown."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from fuzznet_rules.language.builtins import CARD_SIZES
from fuzznet_rules.language.files.art import Art

if TYPE_CHECKING:
    from fuzznet_rules.ir.pictures import Picture


class Corner(NamedTuple):
    value: str
    meaning: str = ""


class Back(NamedTuple):
    colour: str = ""
    art: Art | None = None


@dataclass(frozen=True, eq=False)
class Face:
    """Colours are written `#rrggbb`, and sizes are in millimetres."""

    name: str
    style: str = "cards"
    corners: tuple[Corner, ...] = ()
    caption: str = ""
    text: str = ""
    colour: str = ""
    icon: str = ""
    art: "Art | Picture | None" = None
    front: Art | None = None
    """A finished picture, which takes the place of all the above."""
    back: Back = Back()  # noqa: RUF009
    size: tuple[float, float] = CARD_SIZES["poker"]
    standard: tuple[str, ...] = ()
    """Which of a standard set it is: a playing card's rank and suit, a chess piece, or a die's number."""
    rim: tuple[tuple[int, str], ...] = ()
    """For a tile that is laid: the part at each point round it, with its colour if it has one."""
    is_reverse: bool = False
    is_a_seat: bool = False
    order: int = 0
    """Where it is sorted in a hand, before the order of its kind."""

    @staticmethod
    def reverse(is_card: bool, size: tuple[float, float], back: Back | None, title: str = "") -> "Face":
        """The back of a card or a tile, which may bear the name of its deck."""
        return Face(title, "cards" if is_card else "tiles", back=back or Back(), size=size, is_reverse=True)

    @property
    def is_card(self) -> bool:
        return self.style in ("cards", "playing cards")

    @property
    def large_number(self) -> str:
        """What fills a face that has nothing else: a corner, but not a cost that could be taken for its worth."""
        return min(self.corners, key=lambda one: one.meaning.lower() in ("cost", "price")).value

    @property
    def words(self) -> str:
        """All that it says, for those who can't see it."""
        corners = (" ".join(filter(None, (meaning, value))) for value, meaning in self.corners)
        parts = (one.strip().rstrip(".") for one in (self.name, *corners, self.caption, *self.text.split("\n")))
        return ". ".join(filter(None, parts))

"""Draws playing cards, chess pieces and dice. A piece is 100 across, with its middle at the origin."""

from markupsafe import Markup

from fuzznet_rules.rulebook.drawing.elements import DARK, LIGHT, Spot, element, moved, painted
from fuzznet_rules.rulebook.drawing.lettering import lettered

_RED = "#c62430"
_STEM = "M0 4Q2 38 19 48H-19Q-2 38 0 4Z"
_SUITS = {
    "hearts": "M0 46C-14 26-46 6-46-20C-46-50-8-54 0-22C8-54 46-50 46-20C46 6 14 26 0 46Z",
    "diamonds": "M0-50Q17-22 39 0Q17 22 0 50Q-17 22-39 0Q-17-22 0-50Z",
    "spades": f"M0-50C14-30 45-12 45 12C45 36 12 40 0 14C-12 40-45 36-45 12C-45-12-14-30 0-50Z{_STEM}",
    "clubs": "".join(f"M{x - 22} {y}a22 22 0 1 1 44 0a22 22 0 1 1-44 0" for x, y in ((0, -26), (-25, 11), (25, 11)))
    + f"M0-12L12 10H-12Z{_STEM}",
}
_SIDES = {2: (), 3: (), 4: (-1, 1), 5: (-1, 1), 6: (-1, 0, 1), 7: (-1, 0, 1), 8: (-1, 0, 1), 9: (-1, -1 / 3, 1 / 3, 1)}
_MIDDLE = {2: (-1, 1), 3: (-1, 0, 1), 5: (0,), 7: (-0.5,), 8: (-0.5, 0.5), 9: (0,), 10: (-2 / 3, 2 / 3)}
"""How far down the suit's signs lie on a number card: in a column on each side, and in the middle."""
_HATS = {
    "K": "M-20-14l-3-21l12 10l11-15l11 15l12-10l-3 21z",
    "Q": "M-17-14l-5-13l10 4l3-11l9 8l9-8l3 11l10-4l-5 13z",
    "J": "M-21-13q-2-16 19-16q14 0 19 8l11-14q2 14-7 22z",
    "Joker": "M-19-13q-2-10-12-4q4-18 20-9q3-12 11-14q8 2 11 14q16-9 20 9q-10-6-12 4z",
}
_BASE = "M-27 40v-8q0-5 5-6h44q5 1 5 6v8z"
_PIECES = {
    "pawn": (
        "M-8-6q-1 20-11 32h38q-10-12-11-32z",
        "M-14-2q0-7 6-8h16q6 1 6 8z",
        "M-12-20a12 12 0 1 1 24 0a12 12 0 1 1-24 0",
    ),
    "rook": ("M-14-12l-2 30l-5 8h42l-5-8l-2-30z", "M-22-35h10v8h7v-8h10v8h7v-8h10v17l-8 7h-28l-8-7z"),
    "knight": (
        "M-18 26q0-14 14-25q3-3 2-8q-6 5-12 6l-7 7q-5 2-9-2q-3-3-1-7l13-20q3-5 8-7l1-10l9 8q23 3 25 33q1 13-2 25z",
    ),
    "bishop": (
        "M-8 10q-2 10-11 16h38q-9-6-11-16z",
        "M0-33q18 14 16 29q-1 7-7 11h-18q-6-4-7-11q-2-15 16-29z",
        "M-14 6h28v6h-28z",
        "M-5-37a5 5 0 1 1 10 0a5 5 0 1 1-10 0",
    ),
    "queen": (
        "M-31-22l13 24l1-32l10 29l7-34l7 34l10-29l1 32l13-24l-10 39l2 9h-46l2-9z",
        *(
            f"M{x - 4} {y}a4 4 0 1 1 8 0a4 4 0 1 1-8 0"
            for x, y in ((-31, -24), (-17, -33), (0, -38), (17, -33), (31, -24))
        ),
    ),
    "king": (
        "M-3-44h6v6h7v6h-7v14h-6v-14h-7v-6h7z",
        "M0 4q-10-14-7-22q7-7 14 0q3 8-7 22z",
        "M0-2q-6-14-17-13q-14 2-13 14q1 9 10 18l-2 9h44l-2-9q9-9 10-18q1-12-13-14q-11-1-17 13z",
    ),
}
_DETAILS = {
    "knight": "M-12-18l2-2M9-23q9 10 8 36",
    "bishop": "M6-17l-8 11",
    "king": "M0 0v15M-18 17h36",
    "queen": "M-19 17h38",
}
_PIPS = {"1": "4", "2": "26", "3": "246", "4": "0268", "5": "02468", "6": "023568"}
"""The pips of each face of a die, as places in a grid of three by three."""


def _ink(suit: str) -> str:
    return _RED if suit in ("hearts", "diamonds") else DARK


def _sign(suit: str, x: float, y: float, size: float, turn: float = 0) -> Markup:
    return moved(painted("path", _ink(suit), d=_SUITS[suit]), x, y, size / 100, turn) if suit else Markup()


def playing_card_index(rank: str, suit: str) -> Markup:
    return lettered(rank, Spot(0, -22, 80, 70), 56, _ink(suit), is_bold=True) + _sign(suit, 0, 20, 34)


def _court(rank: str, suit: str) -> Markup:
    """A head and shoulders, 50 across and 100 down."""
    robe, hair = ("#c62430", "#8a5a35") if _ink(suit) == _RED else ("#27508f", "#4a3b35")
    drawn = painted("rect", "#fbf0d2", robe, 1, x=-25, y=-48, width=50, height=96, rx=4)
    drawn += painted("path", robe, DARK, 1, d="M-25 44v-8q3-17 25-19q22 2 25 19v8q0 4-4 4h-42q-4 0-4-4z")
    drawn += painted(
        "path", hair, DARK, 1, d=f"M-16-14q-6 {'24-3 36h38q3-12-3-36' if rank == 'Q' else '12-2 22h36q4-10-2-22'}z"
    )
    drawn += painted("path", "#f6d3ae", DARK, 1, d="M-13-14v16q2 15 13 16q11-1 13-16v-16z")
    drawn += (
        painted("path", "#e9e4da", DARK, 1, d="M-13 2q6 6 13 2q7 4 13-2q0 18-13 25q-13-7-13-25z")
        if rank == "K"
        else Markup()
    )
    drawn += painted("path", "none", DARK, 1.5, d="M-7-4v2M7-4v2M-3.5 9q3.5 3 7 0")
    drawn += moved(painted("path", robe if rank[0] == "J" else "#efb92e", DARK, 1.2, d=_HATS[rank]), 0, -2, 0.82)
    return drawn + (painted("circle", LIGHT, cy=37, r=9) + _sign(suit, 0, 37, 12) if suit else Markup())


def blank_card(width: float, height: float, colour: str, edge: str) -> Markup:
    """The line round it is an element of its own, which print leaves out."""
    box = {"x": 0.5, "y": 0.5, "width": width - 1, "height": height - 1, "rx": 7}
    return painted("rect", colour, **box) + painted("rect", "none", edge, 1, css="card-edge", **box)


def playing_card(rank: str, suit: str, width: float, height: float) -> Markup:
    drawn = blank_card(width, height, LIGHT, "#a9a59a")
    index = moved(
        playing_card_index(rank, suit)
        if rank != "Joker"
        else lettered("J\nO\nK\nE\nR", Spot(0, 50, 60, 200), 30, _RED, is_bold=True),
        0,
        0,
        0.4,
    )
    drawn += moved(index, 13.5, 24) + moved(index, width - 13.5, height - 24, turn=180)
    x, y, reach = width / 2, height / 2, height * 0.29
    if rank in _HATS:
        return drawn + moved(_court(rank, suit), x, y, min(0.94, height / 120))
    if rank == "A" or not suit:
        return drawn + (_sign(suit, x, y, 48) or lettered(rank, Spot(x, y, 50, 70), 56, DARK, is_bold=True))
    places = [
        *((side * 14, down) for down in _SIDES[min(int(rank), 9)] for side in (-1, 1)),
        *((0, down) for down in _MIDDLE.get(int(rank), ())),
    ]
    return drawn + Markup().join(
        _sign(suit, x + across, y + down * reach, 18, 180 * (down > 0)) for across, down in places
    )


def chess_piece(piece: str) -> Markup:
    """The style sheet makes it black for seat 2, and otherwise white."""
    parts = Markup().join(element("path", css="wood", d=one) for one in (*_PIECES[piece], _BASE))
    return parts + (element("path", css="carving", d=_DETAILS[piece]) if piece in _DETAILS else Markup())


def die(number: str, name: str, colour: str, ink: str) -> Markup:
    drawn = painted("rect", colour, "#5c5a54", 3, x=-46, y=-46, width=92, height=92, rx=18)
    pips = (divmod(int(place), 3) for place in _PIPS.get(number, ""))
    drawn += Markup().join(painted("circle", ink, cx=(column - 1) * 24, cy=(row - 1) * 24, r=9) for row, column in pips)
    return drawn if number else drawn + lettered(name, Spot(0, 0, 76, 76), 56, ink, is_bold=True)

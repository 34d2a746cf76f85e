"""Tells which playing card, chess piece or side of a die a member is, from what it is called."""

import re
from collections.abc import Mapping, Sequence

_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COURT = {"jack": "J", "knave": "J", "queen": "Q", "king": "K", "ace": "A"}
_RANKS = {
    **{f"{number}": f"{number}" for number in range(2, 11)},
    **{word: f"{number}" for number, word in enumerate(_NUMBERS[1:], 2)},
    **_COURT,
    **{letter.lower(): letter for letter in _COURT.values()},
    "t": "10",
    "1": "A",
    "one": "A",
    "11": "J",
    "12": "Q",
    "13": "K",
    "14": "A",
}
SUITS = ("clubs", "diamonds", "spades", "hearts")
"""In the order of a hand, so that the colours alternate."""
_SUITS = {
    one: suit
    for suit, signs in zip(SUITS, ("♣♧", "♦♢", "♠♤", "♥♡"), strict=True)
    for one in (suit, suit[:-1], suit[0], *signs)
}
_CHESS = {name: name for name in ("pawn", "knight", "bishop", "rook", "queen", "king")} | {"castle": "rook"}
_DICE = {f"{number}": f"{number}" for number in range(1, 7)} | {one: f"{at}" for at, one in enumerate(_NUMBERS[:6], 1)}
ADVICE = {
    "playing cards": "give each a rank and a suit, as in `queen hearts` or `QH`, or call it a joker",
    "chess pieces": "call each a pawn, knight, bishop, rook, queen or king",
}


def _words(texts: Sequence[str]) -> list[str]:
    found = re.findall(r"[0-9]+|[^\W\d_]+|[♠-♧]", " ".join(texts).casefold())
    return [part for one in found for part in (one if re.fullmatch("[jqkat][cdhs]|[cdhs][jqkat]", one) else [one])]


def _first(table: Mapping[str, str], words: Sequence[str]) -> str:
    return next((table[one] for one in words if one in table), "")


def standard_member(style: str, names: Sequence[str]) -> tuple[str, ...] | None:
    """A `Face.standard`, from a member's name and then its attributes. It is None if these don't say."""
    words = _words(names)
    if style == "playing cards":
        rank = "Joker" if "joker" in words else _first(_RANKS, words)
        return (rank, _first(_SUITS, words)) if rank else None
    if style == "chess pieces":
        return (piece,) if (piece := _first(_CHESS, words)) else None
    return (_first(_DICE, words[:1]),) if style == "dice" else ()

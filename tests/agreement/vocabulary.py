"""The kinds that generated games are written in, and the declarations that generated text can refer to."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate

SORTS = ("number", "flag", "Player", "Suit", "Pair", "Order")
CAN_BE_NONE = ("Player", "Suit", "Pair", "Order")


@dataclass(frozen=True)
class Kind:
    """`values` are constants that lie in it. Unless it is `whole`, some values of its sort lie outside it."""

    text: str
    sort: str
    values: tuple[str, ...]
    whole: bool = False


WHOLE = {
    "flag": Kind("flag", "flag", ("false", "true"), True),
    "Player": Kind("Player", "Player", ("seat(1)", "seat(players)"), True),
    "Suit": Kind("Suit", "Suit", ("hearts", "clubs", "spades"), True),
    "Pair": Kind("Pair", "Pair", ("Pair(hearts, clubs)", "Pair(clubs, spades)"), True),
    "Order": Kind("Order", "Order", ("nth(Order, 1)", "nth(Order, 4)"), True),
}
ODD = Kind("Odd", "Suit", ("hearts", "spades"))


def numbers(name, values):
    return Kind(name, "number", tuple(map(str, values)))


LARGE = numbers("Large", range(1, 25))
"""Too many for each subset to be a move."""
TOPICS = (
    "piles",
    "secrets",
    "turn order",
    "winning",
    "attributes",
    "chains",
    "events",
    "loops",
    "foresight",
    "boards",
    "burying",
)
"""The parts of the language that only some of the games use."""
RARE_TOPICS = ("tiles", "lists", "faces")
"""A game has these only if its size asks. `faces` is for tops that are face up and sizes that are hidden."""
BOARD_TOPICS = ("runs", "partial calls")
"""These too are only had by asking, and add to `boards` and `chains`: `run(...) >= n`, and a `let` that is given its
first arguments and says what is next to what."""


def unbracketed(text):
    """For where brackets around the whole would be read as a call."""
    depths = accumulate((letter == "(") - (letter == ")") for letter in text[:-1])
    return unbracketed(text[1:-1]) if text.startswith("(") and all(depths) else text


def mentions(text, name):
    return name in re.findall(r"\w+", text)


def indented(lines):
    return [f"    {line}" for line in lines]


@dataclass(frozen=True)
class Holder:
    """A piece of state, or a note. `form` is "plain", "optional", "set" or "pile"."""

    name: str
    keys: tuple[Kind, ...]
    kind: Kind
    form: str
    per_player: bool = False
    seen_by: str = ""
    """Empty if it is public."""

    @property
    def type(self):
        forms = {"plain": "{}", "optional": "{} or none", "set": "set of {}", "pile": "pile of {}"}
        return forms[self.form].format(self.kind.text)


@dataclass(frozen=True)
class Routine:
    """A `let` or a procedure. Each parameter is a kind, and whether it takes a set of them."""

    name: str
    parameters: tuple[tuple[Kind, bool], ...] | None
    sort: str = ""
    is_set: bool = False
    looks_back: bool = False


@dataclass(frozen=True)
class Scope:
    """What may be written at one place. `names` holds each local's name, its sort, and whether it is a set."""

    names: tuple[tuple[str, str, bool], ...] = ()
    has_me: bool = True
    notes: bool = False
    looks_back: bool = False
    in_claim: bool = False
    in_loop: bool = False
    part: str = "turn"

    def bind(self, name, sort, is_set=False):
        return replace(self, names=(*(one for one in self.names if one[0] != name), (name, sort, is_set)))

    def of(self, sort, is_set=False):
        return [name for name, *type in self.names if type == [sort, is_set]]

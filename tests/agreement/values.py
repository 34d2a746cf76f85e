"""The plain Python values that the evaluator of the syntax tree works with, and its faults."""

from collections import Counter
from contextlib import contextmanager
from typing import NamedTuple


class Fault(Exception):
    """One that isn't `certain` lies in a part that the engine needn't look at, so it may or may not be reported."""

    certain = True


@contextmanager
def only_if_needed():
    try:
        yield
    except Fault as fault:
        fault.certain = False
        raise


def need(condition):
    if not condition:
        raise Fault


class Item(NamedTuple):
    """A name, a player or a row. `parts` pairs each of a row's fields or keys with what is there."""

    order: int
    text: str
    parts: tuple = ()


NONE = Item(0, "none")


def seat(number):
    return Item(number, str(number))


class Cards(frozenset):
    """A set with copies. In a pile, `top` holds those that are in order, from the top down, and `loose` the rest."""

    def __new__(cls, loose=(), top=()):
        loose = tuple(sorted(loose))
        cards = super().__new__(cls, (*top, *loose))
        cards.top, cards.loose = tuple(top), loose
        return cards

    def without(self, card):
        """Its highest copy goes."""
        need(card in self)
        top, loose = list(self.top), list(self.loose)
        (top if card in top else loose).remove(card)
        return Cards(loose, top)

    def with_loose(self, cards):
        return Cards((*self.loose, *cards), self.top)

    def with_pile(self, pile):
        """Its order comes next below this one's."""
        return Cards((*self.loose, *pile.loose), (*self.top, *pile.top))

    def with_on_top(self, card, under=0):
        return Cards(self.loose, (*self.top[:under], card, *self.top[under:]))


def each(members):
    """In order, and a card once for each copy."""
    return sorted((*members.top, *members.loose) if isinstance(members, Cards) else members)


def combined(sign, first, second):
    """Two sets, either of which may have copies."""
    if sign in ("==", "!="):
        return (each(first) == each(second)) == (sign == "==")
    if not (isinstance(first, Cards) or isinstance(second, Cards)):
        return first | second if sign == "+" else first - second
    first, second = Counter(each(first)), Counter(each(second))
    return Cards((first + second if sign == "+" else first - second).elements())


def frozen(value):
    """Hashable, and equal only for the same copies in the same order."""
    if isinstance(value, Cards):
        return value.top, value.loose
    return tuple(map(frozen, value.values())) if isinstance(value, dict) else value


def written(value):
    if isinstance(value, frozenset):
        return "{" + ",".join(map(written, each(value))) + "}"
    return value.text if isinstance(value, Item) else str(value).lower()

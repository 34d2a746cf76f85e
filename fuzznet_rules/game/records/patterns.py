"""The moves that an entry of a record could stand for, whatever the position."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from fuzznet_rules.game.notation import UNKNOWN, fold, words_of
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.moves import MoveKind

ANY_SEAT = -1


class Pattern(NamedTuple):
    moves: Sequence[int]
    """Ascending."""
    kinds: frozenset[int]
    """The places of the kinds of move that it has the form of."""
    seat: int
    is_open: bool
    """Whether it has a `?`."""


def _with_gaps(kind: MoveKind, words: list[str]) -> list[int]:
    """A last `?` stands for all the arguments that are left."""
    choices, rest = [], [fold(word) for word in words]
    for slot in kind.slots:
        spelt = [fold(slot.notation(digit)).split() for digit in range(slot.radix)]
        width = len(spelt[0]) if spelt else 1
        own, rest = (rest * width, rest) if rest == [UNKNOWN] else (rest[:width], rest[width:])
        own += [UNKNOWN] * (width - len(own)) * (own[-1:] == [UNKNOWN])
        fitting = (
            len(own) == len(one) and all(a in (UNKNOWN, b) for a, b in zip(own, one, strict=True)) for one in spelt
        )
        choices.append([digit for digit, fits in enumerate(fitting) if fits])
    return [] if rest not in ([], [UNKNOWN]) else [kind.number(digits) for digits in product(*choices)]


def pattern(playable: Playable, text: str, seat: int = ANY_SEAT) -> Pattern:
    """Only chance's moves can have a `?`."""
    kinds, (name, *words) = playable.program.move_kinds, words_of(text) or [""]
    is_open, found = UNKNOWN in (name, *words), dict[int, Sequence[int]]()
    named = [kind for kind in kinds if kind.name == name] or [kind for kind in kinds if fold(kind.name) == fold(name)]
    for at, kind in enumerate(kinds):
        if is_open and kind in playable.program.chance_kinds:
            is_bare = name == UNKNOWN and not words
            found[at] = (
                range(kind.base, kind.base + kind.count)
                if is_bare
                else _with_gaps(kind, words)
                if kind in named
                else []
            )
        elif not is_open and kind in named and (digits := playable.reader.digits(kind, words)) is not None:
            found[at] = [kind.number(digits)]
    moves = [move for own in found.values() for move in own]
    return Pattern(moves, frozenset(at for at, own in found.items() if own), seat, is_open)

"""The moves that an entry of a record could stand for, whatever the position."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from fuzznet_rules.game.notation import UNKNOWN, fold, words_of
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.moves import MoveKind, Slot

ANY_SEAT = -1


class Pattern(NamedTuple):
    moves: Sequence[int]
    """The moves that the entry could be, ascending, with 0 for each argument that is `free`."""
    kinds: frozenset[int]
    """The places of the kinds of move that the entry has the form of."""
    seat: int
    is_open: bool
    """Whether the entry has a `?`."""
    free: Mapping[int, Sequence[tuple[int, int]]]
    """By kind: the stride and the radix of each argument that can be anything. There may be too many values to list."""

    def allows(self, kinds: Sequence[MoveKind], move: int) -> bool:
        for at, arguments in self.free.items():
            if 0 <= (offset := move - kinds[at].base) < kinds[at].count:
                move -= sum(offset // stride % radix * stride for stride, radix in arguments)
        place = bisect_left(self.moves, move)
        return place < len(self.moves) and self.moves[place] == move


def _digits(playable: Playable, slot: Slot, words: list[str]) -> list[int]:
    if slot.subset:
        return playable.reader.digits(MoveKind("", (slot,), 0), words) or []
    spelt = (fold(slot.notation(digit)).split() for digit in range(slot.radix))
    fitting = (
        len(words) == len(one) and all(a in (UNKNOWN, b) for a, b in zip(words, one, strict=True)) for one in spelt
    )
    return [digit for digit, fits in enumerate(fitting) if fits]


def _with_gaps(playable: Playable, kind: MoveKind, words: list[str]) -> tuple[list[int], list[tuple[int, int]]]:
    """The moves, and their free arguments. A last `?` stands for all the arguments that are left."""
    choices, free, rest = [], [], [fold(word) for word in words]
    for slot, stride in zip(kind.slots, kind.strides, strict=True):
        width = 1 if slot.subset or not slot.radix else len(slot.notation(0).split())
        own, rest = (rest * width, rest) if rest == [UNKNOWN] else (rest[:width], rest[width:])
        if own[-1:] == [UNKNOWN]:
            own += [UNKNOWN] * (width - len(own))
        is_free = own == [UNKNOWN] * width and slot.radix > 0
        choices.append([0] if is_free else _digits(playable, slot, own))
        if is_free:
            free.append((stride, slot.radix))
    return [] if rest not in ([], [UNKNOWN]) else [kind.number(digits) for digits in product(*choices)], free


def pattern(playable: Playable, text: str, seat: int = ANY_SEAT) -> Pattern:
    """The pattern of an entry's text. Only chance's moves can have a `?`."""
    kinds, (name, *words) = playable.program.move_kinds, words_of(text) or [""]
    is_open, found, free = UNKNOWN in (name, *words), dict[int, list[int]](), dict[int, list[tuple[int, int]]]()
    named = [kind for kind in kinds if kind.name == name] or [kind for kind in kinds if fold(kind.name) == fold(name)]
    is_bare = name == UNKNOWN and not words
    for at, kind in enumerate(kinds):
        if is_open and kind in playable.program.chance_kinds and (is_bare or kind in named):
            found[at], free[at] = _with_gaps(playable, kind, [UNKNOWN] if is_bare else words)
        elif not is_open and kind in named and (digits := playable.reader.digits(kind, words)) is not None:
            found[at] = [kind.number(digits)]
    moves = [move for own in found.values() for move in own]
    return Pattern(moves, frozenset(at for at, own in found.items() if own), seat, is_open, free)

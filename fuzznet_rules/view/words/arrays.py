"""One array of a position as a designer would write it, with the names that the rule files use."""

from collections.abc import Iterator, Sequence
from itertools import product

from fuzznet_rules.ir.domains import PILES, PLAYER
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.secrets import sees


def cell_names(array: Array, depth: int | None = None) -> list[str]:
    """Each cell as a designer would say it, such as `seat 2's hand[king]`; or each part with `depth` keys."""
    names, axes = [], array.axes[:depth]
    for keys in product(*(axis.values for axis in axes)):
        words = [axis.sort.words(key) for axis, key in zip(axes, keys, strict=True)]
        owner = f"{words.pop(0)}'s " if words and axes[0].sort is PLAYER else ""
        names.append(f"{owner}{array.name}[{', '.join(words)}]" if words else f"{owner}{array.name}")
    return names


def _rows(array: Array, cells: Sequence[int]) -> Iterator[tuple[str, dict[str, int]]]:
    """The array cut along its last axis: each row's name, and its values by key."""
    last = array.axes[-1]
    keys = [last.sort.words(key) for key in last.values]
    for number, name in enumerate(cell_names(array, -1)):
        start = array.base + number * len(keys)
        yield name, dict(zip(keys, cells[start : start + len(keys)], strict=True))


def is_blank(array: Array, cells: Sequence[int], seat: int) -> bool:
    """Whether the array is as it started, as far as the seat can see."""
    pairs = enumerate(zip(cells[array.cells], array.initial, strict=True))
    return all(now == blank for at, (now, blank) in pairs if sees(array, seat, at))


def state_lines(array: Array, cells: Sequence[int]) -> Iterator[str]:
    words = array.domain.sort.words
    if not array.axes:
        yield f"{array.name}: {words(cells[array.base])}"
        return
    if [axis.sort for axis in array.axes] == [PLAYER]:
        values = zip(cell_names(array), cells[array.base :], strict=False)
        yield ", ".join(f"{name}: {words(value)}" for name, value in values)
        return
    for name, row in _rows(array, cells):
        if array.shape == "deck":
            piles = {pile: [card for card in row if row[card] == pile] for pile in PILES.values}
            draw_pile, face_up, *others = PILES.values
            rest = [f"{', '.join(piles[pile])} {words(pile)}" for pile in others if piles[pile]]
            rest.insert(0, f"{len(piles[draw_pile])} to draw")
            yield f"{name}: {', '.join(piles[face_up]) or 'none'} face up  ({'; '.join(rest)})"
        else:
            every = array.shape == "values" and array.domain.sort is not PLAYER
            kept = {key: value for key, value in row.items() if value or every}
            listed = kept if array.shape == "set" else (f"{key}: {words(value)}" for key, value in kept.items())
            yield f"{name} = {{{', '.join(listed)}}}"

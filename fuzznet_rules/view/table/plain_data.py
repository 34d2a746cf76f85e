"""A seat's view as plain Python values, for outside programs."""

from collections.abc import Iterator, Sequence
from typing import Any

from fuzznet_rules.ir.domains import FLAG, NOBODY, NUMBER, PILES, PLAYER, Sort
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.program import Program
from fuzznet_rules.ir.secrets import ONLOOKER, sees, sees_row, sees_size
from fuzznet_rules.language.builtins import DECK_PILES


def plain(sort: Sort, value: int) -> bool | int | str | None:
    if sort is FLAG or sort is NUMBER:
        return bool(value) if sort is FLAG else int(value)
    return None if value == NOBODY else int(value) if sort is PLAYER else sort.notation(value)


def state_data(program: Program, seat: int, cells: Sequence[int]) -> dict[str, Any]:
    """The state by name. What the seat can't see is left out, but for a pile, which is its size if that is seen."""
    piles = {pile.loose: pile for pile in program.piles}
    faces = {pile.face: pile.cards for pile in program.piles if pile.face}

    def entries(array: Array, depth: int, row: int) -> Iterator[tuple[Any, Any]]:
        axis = array.axes[depth]
        for place, key in enumerate(axis.values):
            yield from ((plain(axis.sort, key), one) for one in part(array, depth + 1, row * len(axis) + place))

    def part(array: Array, depth: int, row: int) -> Iterator[Any]:
        """The value of a part of the array, unless it is unseen."""
        if depth < len(array.axes) - (array.shape != "values"):
            yield from filter(None, [dict(entries(array, depth, row))])
        elif array in piles:
            pile, (above, loose) = piles[array], piles[array].contents(cells, row)
            cards = [plain(pile.cards.sort, card) for card in above + loose]
            if sees_size(pile, seat, row):
                yield cards if sees_row(pile, seat, row) else len(cards)
        elif array in faces:
            place = cells[array.base + row]
            yield plain(faces[array].sort, faces[array].values[place - 1]) if place else None
        elif array.shape == "values":
            if sees(array, seat, row):
                yield plain(array.domain.sort, cells[array.base + row])
        elif sees(array, seat, start := row * len(last := array.axes[-1])):
            held = [(plain(last.sort, key), cells[array.base + start + at]) for at, key in enumerate(last.values)]
            lying = {
                name: [key for key, one in held if one == at] for name, at in zip(DECK_PILES, PILES.values, strict=True)
            }
            yield lying if array.shape == "deck" else [key for key, one in held if one]

    declared = (one for one in program.arrays if one.role == "state" and one.shape != "order")
    return {array.name: value for array in declared for value in part(array, 0, 0)}


def shown_data(program: Program, seat: int, cells: Sequence[int]) -> list[tuple[str, Any]]:
    """What the seat has been shown since the last move, each thing with the words for it."""
    found: list[tuple[str, Any]] = []
    if not program.secrets or seat == ONLOOKER:
        return found
    if revealed := program.secrets.revealed:
        moves = enumerate(cells[revealed.cells], 1)
        found += ((f"seat {other}'s move", program.notation(move - 1)) for other, move in moves if move)
    for showing in program.secrets.showings:
        array, members, sort = showing.array, showing.members, showing.sort
        each, width = array.size // program.players, len(array.axes[-1])
        for start in range(array.base + (seat - 1) * each, array.base + seat * each, width):
            first, *copies = cells[start : start + width]
            if first and members is None:
                found.append((showing.words, plain(sort, first - 1 + showing.low)))
            elif first and members is not None:
                held = zip(members.values, copies, strict=True)
                found.append((showing.words, [plain(sort, one) for one, count in held for _ in range(count)]))
    return found

"""What docs/boards.md says of the functions on boards, worked out the plainest way."""

from itertools import count, takewhile
from typing import NamedTuple

from tests.agreement.values import NONE, need


def steps_from(start, through, leads):
    """The fewest steps to each space that can be reached."""
    found, last = {start: 0}, {start}
    for steps in count(1):
        if not (last := {end for end in through - found.keys() if any(leads(one, end) for one in last)}):
            return found
        found |= dict.fromkeys(last, steps)


def longest_trail(ends, lengths, through):
    """`ends` has the set of the two ends of each link."""

    def longest(point, left):
        ways = ((link, far) for link in left if point in ends[link] for far in ends[link] - {point})
        onward = (lengths[link] + (longest(far, left - {link}) if far in through else 0) for link, far in ways)
        return max(onward, default=0)

    return max((longest(point, frozenset(ends)) for point in frozenset().union(*ends.values())), default=0)


def on_squares(name, places, square, *others):
    """`places` has the column and the row of each square."""
    need(square != NONE)
    at, (x, y) = {place: one for one, place in places.items()}, places[square]

    def ray(right, up):
        squares = (at.get((x + times * right, y + times * up)) for times in count(1))
        return list(takewhile(bool, squares)) if right or up else []

    match name, *others:
        case "offset", right, up:
            return at.get((x + right, y + up), NONE)
        case "nearest", right, up, among:
            return next((one for one in ray(right, up) if one in among), NONE)
        case "run", right, up, among:
            ways = (takewhile(among.__contains__, ray(way * right, way * up)) for way in (1, -1))
            return 1 + sum(len(list(way)) for way in ways) if square in among else 0
    rays = [ray(right, up) for right in (-1, 0, 1) for up in (-1, 0, 1)]
    return next((frozenset(one[: one.index(others[0])]) for one in rays if others[0] in one), frozenset())


class Laid(NamedTuple):
    """A tile on a table with no edge. `rim` is as it was before it was turned."""

    tile: object = NONE
    column: int = 0
    row: int = 0
    turn: int = 0
    rim: tuple = ()

    def part(self, number):
        return self.rim[(number - self.turn * len(self.rim) // 4) % len(self.rim)]

    def spot(self, number):
        """Where a point lies on the table. A tile is twice as wide as a side has points."""
        along = len(self.rim) // 4
        x, y = 2 * (number % along) + 1 - along, along
        for _ in range(number // along):
            x, y = y, -x
        return x + 2 * along * self.column, y + 2 * along * self.row


def place_at(table, column, row):
    """`table` has the tiles in the order in which they were laid. Places and points count from 0."""
    return next((place for place, one in enumerate(table) if (one.column, one.row) == (column, row)), None)


def is_gap(table, column, row):
    touches = any(abs(one.column - column) + abs(one.row - row) == 1 for one in table)
    return touches and place_at(table, column, row) is None if table else column == row == 0


def _points(table):
    return [(place, number) for place, one in enumerate(table) for number in range(len(one.rim))]


def facing(table, place, number):
    spot = table[place].spot(number)
    return next(((at, one) for at, one in _points(table) if at != place and table[at].spot(one) == spot), None)


def feature(table, *point):
    def leads(start, end):
        is_one_part = start[0] == end[0] and table[start[0]].part(start[1]) == table[end[0]].part(end[1])
        return is_one_part or table[start[0]].spot(start[1]) == table[end[0]].spot(end[1])

    return min(steps_from(point, set(_points(table)), leads))

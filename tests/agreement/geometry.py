"""What docs/boards.md says of the functions on boards, worked out the plainest way."""

from itertools import count, takewhile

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

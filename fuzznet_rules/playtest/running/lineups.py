"""Who sits where. Game `n` of an experiment has line-up `n`, counted round and round."""

from collections.abc import Sequence
from itertools import combinations, cycle, islice, permutations
from math import comb
from typing import Literal, TypeAlias

from fuzznet_rules.backends.protocol import mix
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.playtest.bots.names import by_seat

Seating: TypeAlias = Literal["fixed", "rotated", "round robin", "recorded"]
Lineup: TypeAlias = tuple[str, ...]
Sides: TypeAlias = Sequence[Sequence[int]]
"""The seats of each team, and of each player who is in none."""
MOST_ORDERS = 24
MOST_ENTRANTS = 16


def in_turn(names: Sequence[str], players: int) -> Lineup:
    return tuple(islice(cycle(names), players))


def _rotations(order: Lineup) -> list[Lineup]:
    return [order[at:] + order[:at] for at in range(len(order))]


def _orders(names: Lineup) -> list[Lineup]:
    """The bots' orders round the table, so that none always follows the same other. A large table has a sample."""
    if len(names) <= 5:
        return [(names[0], *others) for others in dict.fromkeys(permutations(names[1:]))]
    shuffles = (sorted((mix(number, at), name) for at, name in enumerate(names)) for number in range(1, MOST_ORDERS))
    return [names, *(tuple(name for _, name in shuffled) for shuffled in shuffles)]


def _by_side(names: Sequence[str], players: int, seating: Seating, sides: Sides) -> Sequence[str] | None:
    """The bots, if each is to play whole sides. Partners who were given different bots change seats one by one."""
    if not sides or seating == "round robin":
        return names if sides else None
    seated = by_seat(names, players)
    is_whole = all(len({seated[seat - 1] for seat in side}) == 1 for side in sides)
    return [seated[side[0] - 1] for side in sides] if is_whole else None


def lineups(names: Sequence[str], players: int, seating: Seating, sides: Sides = ()) -> list[Lineup]:
    if whole := _by_side(names, players, seating, sides):
        places = [at for seat in range(1, players + 1) for at, side in enumerate(sides) if seat in side]
        return [tuple(lineup[at] for at in places) for lineup in lineups(whole, len(sides), seating)]
    if seating != "round robin":
        seated = by_seat(names, players)
        is_fixed = seating == "fixed" or len(set(seated)) == 1
        return [seated] if is_fixed else [lineup for order in _orders(seated) for lineup in _rotations(order)]
    if players == 1:
        raise error("bad-bot", "bots can't meet in a game for one player")
    if not 2 <= len(set(names)) == len(names) <= MOST_ENTRANTS:
        advice = "name them with --bots, as in --bots random,mcts"
        raise error("bad-bot", f"a round robin needs from 2 to {MOST_ENTRANTS} different bots", help=advice)
    pairs = [
        [*_rotations(in_turn(pair, players)), *_rotations(in_turn(pair[::-1], players))]
        for pair in combinations(names, 2)
    ]
    return [lineup for own in pairs for lineup in dict.fromkeys(own)]


def games_needed(asked: int, names: Sequence[str], players: int, seating: Seating, sides: Sides = ()) -> int:
    """The fewest games that are even-handed and at least as many as were asked for, for each pair in a round robin."""
    if whole := _by_side(names, players, seating, sides):
        return games_needed(asked, whole, len(sides), seating)
    count = len(lineups(names, players, seating))
    games, step = (asked * comb(len(names), 2), count) if seating == "round robin" else (asked, min(count, players))
    return games + -games % step

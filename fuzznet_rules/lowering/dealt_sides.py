"""Finds the sides that are dealt or chosen in play, from the rule `a player wins when`.

The rule is lowered for an unknown `me`. A *role* is what it reads of that player: a value of their own, a card that
they hold, or whether some piece of state names them. Each role is put in, in turn, and those that leave the same
condition are one side. Players of a side win together, so what is left must say nothing more about `me`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import FLAG, NOBODY, NUMBER, PLAYER
from fuzznet_rules.ir.expressions import Array, Binary, Const, Expr, Load, Var, nodes
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.results import DealtSide
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.phrases import listed, spoken
from fuzznet_rules.lowering import scoring
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import pick
from fuzznet_rules.lowering.statements.seating import is_in_play

MOST_ROLES = 256
_MOST_NAMED = 4
_MOST_TRIED = 2048
"""How many values of the conditions are worked out, to find those that say the same in other words."""
_OTHERS = "the others"


@dataclass(frozen=True)
class _Role:
    """A player's role. `title` is empty for having none. `readings` is what the rule then reads of `me`."""

    title: str
    readings: dict[Expr, Expr]
    holders: tuple[Expr, ...]
    """By seat: whether it holds the role. A seat that holds several has the first."""


def dealt_sides(x: Evaluator, turn: ir.Body) -> tuple[DealtSide, ...]:
    rule = next((one for one in x.edition.all(s.Result) if one.verdict == "a player wins"), None)
    if rule is None or len(x.layout.seats) == 1 or scoring.teams(x):
        return ()
    me = build.variable("me", 1, len(x.layout.seats))
    try:
        wins = build.without_faults(x.tight(x.expr(rule.condition, Env(me))))
    except RulesError:
        return ()  # It can be lowered only seat by seat, so it isn't the same for the players of a side.
    if x.layout.can_eliminate:  # A side may win without its dead.
        by_seat = [is_in_play(x.layout, build.const(seat)) for seat in x.layout.seats.values]
        is_alive = (is_in_play(x.layout, me), pick(build.shift(me, -1), by_seat))
        wins = build.replaced(wins, dict.fromkeys(is_alive, build.TRUE))
    reads = _reads_of(x, wins, me)
    changed = {one.array for one in ir.walk(turn) if isinstance(one, ir.Store)}
    roles = {array: found for array, read in reads.items() if (found := list(_roles(x, array, read, me)))}
    dealt = [array for array in roles if array not in changed]
    chosen = [array for array in roles if array in changed and not _is_number(array)]
    for arrays in ([*dealt, *chosen], dealt, *([one] for one in [*dealt, *chosen])):
        is_dealt = changed.isdisjoint(arrays)
        most = MOST_ROLES if is_dealt and not any(map(_is_number, arrays)) else len(x.layout.seats)
        if arrays and (sides := _sides(wins, me, [roles[array] for array in arrays], most, is_dealt=is_dealt)):
            return sides
    return ()


def _is_number(array: Array) -> bool:
    return array.axes[1].sort is NUMBER if array.axes[1:] else array.shape == "values" and array.domain.sort is NUMBER


def _reads_of(x: Evaluator, wins: Expr, me: Var) -> dict[Array, list[Expr]]:
    """The nodes that load from the row of `me`, or compare `me` with a piece of state."""

    def is_own(load: Load) -> bool:
        width, seats = load.array.size // len(x.layout.seats), x.layout.seats.values
        indexes = ((seat - 1, build.substitute(load.index, {me: build.const(seat)})) for seat in seats)
        is_plain = not any(isinstance(one, Load) and one.variables for one in nodes(load.index))
        return is_plain and all(row * width <= index.low and index.high < (row + 1) * width for row, index in indexes)

    found: dict[Array, list[Expr]] = {}
    for node in nodes(wins):
        if isinstance(node, Load) and node.variables and node.array.axes[0] == x.layout.seats and is_own(node):
            found.setdefault(node.array, []).append(node)
        elif isinstance(node, Binary) and node.operator == "eq" and me in (node.left, node.right):
            other = node.right if node.left is me else node.left
            if isinstance(other, Load) and not other.array.axes and other.array.domain.sort is PLAYER:
                found.setdefault(other.array, []).append(node)
    return found


def _roles(x: Evaluator, array: Array, reads: Sequence[Expr], me: Var) -> Iterator[_Role]:
    """The roles that the array can hold, if any."""
    seats, name = x.layout.seats.values, spoken(array.name).removeprefix("is ")
    if array.role != "state" or array.shape in ("order", "deck") or len(array.domain) > MOST_ROLES:
        return
    if not array.axes:
        named = tuple(build.equal(build.load(array), build.const(seat)) for seat in seats)
        yield _Role(name, dict.fromkeys(reads, build.TRUE), named)
        yield _Role("", dict.fromkeys(reads, build.FALSE), (build.TRUE,) * len(seats))
    elif len(array.axes) == 1:
        held = [build.load(array, build.const(seat - 1)) for seat in seats]
        for value in array.domain.values:
            if _is_number(array) or array.domain.sort is PLAYER:
                title = f"{name} {array.domain.sort.words(value)}"
            elif array.domain.sort in (FLAG, NUMBER):
                title = name if value else ""
            else:
                title = "" if value == NOBODY else array.domain.sort.spoken(value)
            holders = tuple(build.equal(one, build.const(value)) for one in held)
            yield _Role(title, dict.fromkeys(reads, build.const(value)), holders)
    elif len(array.axes) == 2 and array.shape != "values" and len(cards := array.axes[1]) < MOST_ROLES:
        places = {one: build.substitute(one.index, {me: build.TRUE}) for one in reads if isinstance(one, Load)}
        for place, card in enumerate(cards.values):
            row, title = tuple(int(at == place) for at in range(len(cards))), cards.sort.spoken(card)
            copies = (build.load(array, build.const((seat - 1) * len(cards) + place)) for seat in seats)
            yield _Role(
                f"{name} {title}" if _is_number(array) else title,
                {one: build.lookup(row, index) for one, index in places.items()},
                tuple(build.less(build.FALSE, one) for one in copies),
            )
        yield _Role("", dict.fromkeys(reads, build.FALSE), (build.TRUE,) * len(seats))


def _sides(wins: Expr, me: Var, kinds: list[list[_Role]], most: int, *, is_dealt: bool) -> tuple[DealtSide, ...]:
    """The sides that the roles make, if any. A player has one role of each kind. What changes in play is more often an
    achievement than a side, so it must make two sides that can win and none that has won already, and each must win
    together."""
    if prod(map(len, kinds)) > MOST_ROLES:
        return ()

    def left_by(*roles: _Role) -> Expr:
        return build.replaced(wins, {node: value for role in roles for node, value in role.readings.items()})

    # Of several cards in a hand, the one that makes a difference gives the side.
    kinds = [sorted(kind, key=lambda role: left_by(role) is left_by(kind[-1])) for kind in kinds]
    alike: dict[Expr, list[tuple[int, ...]]] = {}
    for places in product(*(range(len(kind)) for kind in kinds)):
        alike.setdefault(left_by(*(kind[at] for kind, at in zip(kinds, places, strict=True))), []).append(places)
    alike = _merged(alike, me)
    hopes = [one for one in alike if not isinstance(one, Const)]
    together = sum(me not in one.variables for one in hopes)
    are_sides = 2 * together >= len(hopes) > 0 if is_dealt else together == len(hopes) > 1 and build.TRUE not in alike
    if not are_sides or len(alike) < 2 or len(hopes) > most:
        return ()
    seats, held = range(me.high), [[_first_held(kind, at) for at in range(me.high)] for kind in kinds]

    def has(places: tuple[int, ...], at: int) -> Expr:
        return build.every(build.equal(own[at], build.const(place)) for own, place in zip(held, places, strict=True))

    return tuple(
        DealtSide(
            _title([[kind[at].title for kind, at in zip(kinds, places, strict=True)] for places in side]),
            tuple(build.some(has(places, at) for places in side) for at in seats),
        )
        for side in alike.values()
    )


def _merged(alike: dict[Expr, list[tuple[int, ...]]], me: Var) -> dict[Expr, list[tuple[int, ...]]]:
    """Joins the conditions that hold in the same positions, where they read little enough to try every one."""
    loads = (one for one in nodes(*alike) if isinstance(one, Load))
    domains = {
        one.array.base + place: one.array.domain for one in loads for place in range(one.index.low, one.index.high + 1)
    }
    if len(alike) * me.high * prod(map(len, domains.values())) > _MOST_TRIED:
        return alike
    cells, tables = [0] * (max(domains, default=0) + 1), {one: list[int]() for one in alike}
    for seat, *values in product(range(1, me.high + 1), *(domain.values for domain in domains.values())):
        for cell, value in zip(domains, values, strict=True):
            cells[cell] = value
        for condition, table in tables.items():
            table.append(evaluate(condition, cells, {me: seat}))
    first: dict[tuple[int, ...], Expr] = {}
    merged: dict[Expr, list[tuple[int, ...]]] = {}
    for condition, table in tables.items():
        plainest = build.const(table[0]) if len(set(table)) == 1 else first.setdefault(tuple(table), condition)
        merged[plainest] = sorted(merged.get(plainest, []) + alike[condition])
    return merged


def _first_held(kind: Sequence[_Role], at: int) -> Expr:
    found: Expr = build.const(len(kind) - 1)
    for place in reversed(range(len(kind) - 1)):
        found = build.choose(kind[place].holders[at], build.const(place), found)
    return found


def _title(ways: Sequence[Sequence[str]]) -> str:
    """A side's title, from the plainest ways of being on it. Each way is the titles of its roles."""
    titled = [[title for title in way if title] for way in ways]
    fewest = min((len(way) for way in titled if way), default=0)
    if [] in titled and fewest != 1:
        return _OTHERS
    names = [" with ".join(way) for way in titled if len(way) == fewest]
    return listed([*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"] if names[_MOST_NAMED:] else names)

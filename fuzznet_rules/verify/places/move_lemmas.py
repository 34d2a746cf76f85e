"""Lemmas that are read off what goes with the moving of a card. Each is proved or dropped like any other."""

from collections.abc import Iterator, Mapping, Set
from itertools import product
from math import prod
from typing import TypeGuard

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import All, Array, Checked, Const, Expr, Site, Sum, cells_read, in_order
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.ir.program import Program

_MOST_CASES, _SMALL = 600, 60


def _blocks(program: Program) -> Iterator[ir.Body]:
    yield program.turn
    yield from (one.body for one in ir.routines(program.turn))
    yield from (body for one in ir.walk(program.turn) if not isinstance(one, ir.Handling) for body in ir.bodies(one))


def _cases(keys: tuple[Expr, ...]) -> Iterator[dict[Expr, Expr]]:
    if prod(one.high - one.low + 1 for one in keys) <= _MOST_CASES:
        for values in product(*(range(one.low, one.high + 1) for one in keys)):
            yield dict(zip(keys, map(build.const, values), strict=True))


def _gain(body: ir.Body, amount: Array, known: Mapping[Expr, Expr], within: tuple[ir.Routine, ...] = ()) -> int:
    """The most that the statements add to the amount, going by intervals."""
    total, known = 0, dict(known)
    for one in body:
        if _is_stored(one, amount):
            value = one.value.operand if isinstance(one.value, Checked) else one.value
            if isinstance(value, Sum) and (old := build.load(amount, one.index)) in value.terms:
                added = build.total((term for term in value.terms if term is not old), value.constant)
                total += build.replaced(added, known).high
        elif isinstance(one, ir.Bind):
            known[one.var] = value if isinstance(value := build.replaced(one.value, known), Const) else one.var
        elif isinstance(one, ir.Call) and one.routine not in within:
            passed = zip(one.routine.parameters, (build.replaced(each, known) for each in one.arguments), strict=True)
            arguments: dict[Expr, Expr] = {var: value for var, value in passed if isinstance(value, Const)}
            total += _gain(one.routine.body, amount, known | arguments, (*within, one.routine))
        elif not isinstance(one, ir.Handling):
            ways = ir.bodies(one)
            if isinstance(one, ir.When) and isinstance(condition := build.replaced(one.condition, known), Const):
                ways = (ways[not condition.value],)
            passes = one.var.high + 1 if isinstance(one, ir.Loop) else 1
            gain = max((_gain(way, amount, known, within) for way in ways), default=0)
            total += max(passes * gain, gain)
    return total


def _worths(program: Program, amount: Array) -> dict[Pile, list[list[int]]]:
    """For each pile and card: the most that goes with the coming of its first copy, and of a later one."""
    found: dict[Pile, list[list[int]]] = {}
    for block in _blocks(program):
        moves = [one for one in block if isinstance(one, ir.Move) and one.places]
        for move in moves if moves and _gain(block, amount, {}) > 0 else ():
            assert move.places
            pile, row = move.target
            worths = found.setdefault(pile, [[0, 0] for _ in pile.cards.values])
            for known in _cases(in_order(move.places[1].variables)):
                place = build.replaced(move.places[1], dict(known))
                for at, held in product(range(place.low, place.high + 1), (0, 1)):
                    copies = {pile.loose_copies(row, build.const(at)): build.const(held)}
                    worths[at][held] = max(worths[at][held], _gain(block, amount, known | copies))
    return found


def paid_for(program: Program, amounts: Set[Array]) -> Iterator[Expr]:
    """That an amount has risen by no more than goes with the cards in a pile: the player's own, if each has both."""
    for amount in (one for one in program.arrays if one in amounts):
        stored = (one.value for one in ir.walk(program.setup + program.turn) if _is_stored(one, amount))
        start = max([*amount.initial, *(one.high for one in stored if isinstance(one, Const))])
        for pile, worths in _worths(program, amount).items():
            for at in range(amount.size if amount.size in (1, pile.rows) else 0):
                rows = map(build.const, range(pile.rows) if amount.size == 1 else [at])
                earned = build.total((one for row in rows for one in _earned(pile, row, worths)), start)
                yield build.at_most(build.load(amount, build.const(at)), earned)


def _is_stored(statement: ir.Statement, amount: Array) -> TypeGuard[ir.Store]:
    return isinstance(statement, ir.Store) and statement.array is amount


def _earned(pile: Pile, row: Expr, worths: list[list[int]]) -> Iterator[Expr]:
    if len({worth for own in worths for worth in own}) == 1:
        yield build.scale(pile.size(row), worths[0][0])
        return
    for place, (first, later) in enumerate(worths):
        copies = pile.copies(row, build.const(place))
        yield from (build.scale(copies, later), build.scale(build.less(build.FALSE, copies), max(first - later, 0)))


def still_required(program: Program) -> Iterator[Expr]:
    """That what a move required of a card, to bring it to a pile, is so for as long as it lies there."""
    choices = (one for one in ir.walk(program.turn) if isinstance(one, ir.Choose) and one.actor.high)
    for option in (option for choice in choices for option in choice.options):
        conditions = (build.without_faults(one.condition) for one in option.all_guards)
        parts = [part for one in conditions for part in (one.parts if isinstance(one, All) else [one])]
        moves = (one for one in ir.walk(option.body) if isinstance(one, ir.Move))
        for (pile, row), place in dict.fromkeys((one.target, one.places[1]) for one in moves if one.places):
            lies_there = build.less(build.FALSE, pile.copies(row, place))
            for part in parts:
                if part.reads and part.work <= _SMALL and part.variables and part.variables <= lies_there.variables:
                    keys = (build.load(program.to_move), *in_order(lies_there.variables))
                    pairs = ([build.replaced(one, known) for one in (lies_there, part)] for known in _cases(keys))
                    yield build.every(build.implies(premise, rest) for premise, rest in pairs if premise is not rest)


def something_to_take(program: Program, open_places: Set[Site]) -> Iterator[Expr]:
    """For a choice that may have no move: that the piles which it looks at aren't all empty."""
    for choice in (one for one in ir.walk(program.turn) if isinstance(one, ir.Choose) and one.site in open_places):
        read = cells_read(*(guard.condition for option in choice.options for guard in option.all_guards))
        piles = (pile for pile in program.piles if pile.loose.base in read)
        yield build.less(build.FALSE, build.total(size for pile in piles for size in pile.sizes))

"""Guesses at what holds of every rest, made without samples. Each is proved or dropped like any other formula."""

from collections.abc import Iterator, Sequence

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.program import Program
from solver.terms import Term


def _cells(program: Program) -> Iterator[tuple[int, Expr]]:
    for array in (array for array in program.arrays if array.role != "trace"):
        yield from ((array.base + place, build.load(array, build.const(place))) for place in range(array.size))


def about_resets(program: Program, afterwards: Sequence[Sequence[Term]]) -> list[Expr]:
    """What holds of every game, and of cells that set-up and every turn leave at one value, given what those leave."""
    guesses = [build.implies(build.load(program.over), build.less(build.FALSE, build.load(program.ending)))]
    for cell, load in _cells(program):
        if len(after := {cells[cell] for cells in afterwards}) == 1 and (value := after.pop()).op == "const":
            guesses.append(build.equal(load, build.const(value.low)))
    return guesses


def bounds_seen(program: Program, rests: Sequence[Sequence[int]]) -> list[Expr]:
    """Guesses that no value goes beyond what it was in these rests."""
    seen = ((load, [rest[cell] for rest in rests]) for cell, load in _cells(program))
    bounds = (((build.const(min(values)), load), (load, build.const(max(values)))) for load, values in seen)
    return [build.at_most(*pair) for both in bounds for pair in both]


def about_the_end(program: Program) -> list[Expr]:
    """What often holds of the end triggers, and would be tiresome for a designer to write."""
    ending, to_move = build.load(program.ending), build.load(program.to_move)
    triggered = build.less(build.FALSE, ending)
    guesses = [build.implies(triggered, build.load(program.over))]
    for number, rule in enumerate(program.endings, 1):
        by_seat = [
            build.replaced(rule.condition, {to_move: build.const(seat)}) for seat in program.to_move.domain.values
        ]
        guesses += [build.implies(condition, triggered) for condition in by_seat]
        guesses.append(build.implies(build.equal(ending, build.const(number)), build.some(by_seat)))
    return guesses

"""Searches for a game that faults at a given place, by noting how near its value has come to the end of its range."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import count, takewhile

from fuzznet_rules.backends.protocol import FAULT
from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import Array, Checked, Expr, Site, nodes
from fuzznet_rules.ir.program import Program
from fuzznet_rules.search import breeding
from fuzznet_rules.search.searcher import Searcher

_WIDEST, _MOST_WORK, _BATCH = 1_000, 2_000, 100_000
_WORTH_OPTIMISING = 10_000_000
"""So many moves repay the longer compiling."""


def _margins(statement: ir.Statement, sites: Container[Site]) -> Iterator[tuple[tuple[Site, bool], Expr]]:
    """For each end of a range that the statement checks: by how much the value would have to change to pass it."""
    roots = [one for one in ir.own_expressions(statement) if one.faults]
    known = {var for one in roots for var in one.variables}.difference(ir.own_writes(statement))
    for check in (one for one in nodes(*roots) if isinstance(one, Checked) and one.site in sites):
        value = build.without_faults(check.operand)
        if check.variables <= known and check.work <= _MOST_WORK and check.low < check.high:
            for is_top in (one for one in (True, False) if (value.high > check.high, value.low < check.low)[not one]):
                margin = build.shift(build.scale(value, -1), check.high) if is_top else build.shift(value, -check.low)
                yield (check.site, is_top), build.clamp(build.shift(margin, 1), 0, _WIDEST)


def _with_margins(program: Program, sites: Container[Site]) -> tuple[Program, list[Expr]]:
    """The program with a note of the least margins, and a distance to each fault. It has the same moves and faults. A
    margin that reads no local is first brought down at any choice, since its own place may seldom be reached."""
    ends = dict(pair for one in ir.walk(program.turn) for pair in _margins(one, sites))
    if not ends:
        return program, []
    places = {end: build.const(2 * at) for at, end in enumerate(ends)}
    axis, values = Domain(NUMBER, range(2 * len(ends))), Domain(NUMBER, range(_WIDEST + 1))
    starts = tuple(start for margin in ends.values() for start in (_WIDEST, 0 if margin.variables else _WIDEST))
    least = Array("margins", len(program.initial), (axis,), values, starts, "note", seen_by="nobody")

    def lowered(at: Expr, margin: Expr) -> ir.Store:
        return ir.Store(least, at, build.binary("min", build.load(least, at), margin))

    anywhere = [lowered(build.shift(places[end], 1), margin) for end, margin in ends.items() if not margin.variables]

    def noted(statement: ir.Statement) -> Iterator[ir.Statement]:
        yield from (lowered(places[end], margin) for end, margin in _margins(statement, sites))
        yield from anywhere if isinstance(statement, ir.Choose) and statement.actor.high else ()
        yield statement if isinstance(statement, ir.Handling) else ir.with_bodies(statement, body)

    def body(statements: ir.Body) -> ir.Body:
        return tuple(new for one in statements for new in noted(one))

    def distance(at: Expr) -> Expr:
        there, elsewhere = (build.load(least, one) for one in (at, build.shift(at, 1)))
        return build.choose(build.less(build.FALSE, elsewhere), build.shift(elsewhere, _WIDEST), there)

    [turn] = ir.throughout(body, program.turn)
    return replace(program, arrays=(*program.arrays, least), turn=turn), [*map(distance, places.values())]


def faulting_game(program: Program, sites: Container[Site], moves: int, seed: int) -> Moves | None:
    """A game that seems to fault, if so many moves find one. It must be judged."""
    noting, margins = _with_margins(program, sites)
    if not margins or not moves:
        return None
    searcher = Searcher(Machine(noting), seed, optimise=moves >= _WORTH_OPTIMISING)
    breeds = [*map(breeding.new_breed, searcher.compile(margins))]
    for number in takewhile(lambda _: sum(one.status[breeding.WORK] for one in breeds) < moves, count()):
        nearest = min(breeds, key=lambda one: one.status[breeding.RECORD])
        breed = nearest if number % 2 else breeds[number // 2 % len(breeds)]
        if searcher.backend.run(breeding.breed_on, searcher.walker, breed, min(moves, _BATCH)) == FAULT:
            return searcher.path()
    return None

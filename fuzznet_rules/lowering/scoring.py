"""Totals, winners and the deciding tie-break line, from the scoring lines."""

from dataclasses import dataclass
from functools import reduce

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.language import syntax as s
from fuzznet_rules.lowering.cell_layout import Moment
from fuzznet_rules.lowering.evaluator import Evaluator


@dataclass(frozen=True)
class Standings:
    """`comparisons` holds, by seat, the totals and then each tie-break line."""

    comparisons: tuple[tuple[Expr, ...], ...]
    leaders: tuple[Expr, ...]
    deciding_line: Expr


def tie_breaks(x: Evaluator) -> list[s.Score]:
    lines = {line.name.text: line for line in x.edition.all(s.Score)}
    return [lines[name.text] for rule in x.edition.all(s.TieBreak) for name in rule.lines]


def total(x: Evaluator, player: Expr, moment: Moment = "now") -> Expr:
    return build.total(x.score(line, player, moment) for line in x.edition.all(s.Score))


def standings(x: Evaluator, moment: Moment) -> Standings:
    """Those with the highest total are in the running; each line in turn keeps those of them who are highest on it."""
    seats = [build.const(seat) for seat in x.layout.seats.values]
    comparisons = [tuple(total(x, seat, moment) for seat in seats)]
    comparisons += [tuple(x.score(line, seat, moment) for seat in seats) for line in tie_breaks(x)]

    def level_or_ahead(mine: int, theirs: int, lines: int) -> Expr:
        def on_line(later: Expr, points: tuple[Expr, ...]) -> Expr:
            level = build.every((build.equal(points[theirs], points[mine]), later))
            return build.some((build.less(points[theirs], points[mine]), level))

        return reduce(
            on_line,
            reversed(comparisons[: lines - 1]),
            build.at_most(*(comparisons[lines - 1][at] for at in (theirs, mine))),
        )

    def running(lines: int) -> tuple[Expr, ...]:
        everybody = range(len(seats))
        return tuple(
            build.every(level_or_ahead(me, other, lines) for other in everybody if other != me) for me in everybody
        )

    deciding: Expr = build.FALSE
    for line in reversed(range(len(comparisons))):
        deciding = build.choose(build.at_most(build.total(running(line + 1)), build.TRUE), build.const(line), deciding)
    return Standings(tuple(comparisons), running(len(comparisons)), deciding)

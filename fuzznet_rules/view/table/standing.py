"""The scores and the result, as a seat may see them."""

from collections.abc import Iterator, Sequence

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.program import PAUSE, Program
from fuzznet_rules.ir.statements import Text
from fuzznet_rules.language.phrases import listed, sentence_case, spoken
from fuzznet_rules.view.stencils import Stencil, Stencils, when


def seats_words(seats: Sequence[int]) -> str:
    return f"{'seats' if len(seats) > 1 else 'seat'} {listed(map(str, seats))}"


def contest_words(program: Program) -> str:
    """What a table of scores doesn't show of who wins. Nothing, if each plays alone for the highest."""
    contest = program.contest
    told = [f"{sentence_case(spoken(team.title))}: {seats_words(team.seats)}." for team in contest.teams]
    if contest.is_cooperative:
        return "You win or lose together." if program.players > 1 else ""
    if contest.lowest_wins:
        told.append("The lowest score wins.")
    return " ".join(told)


def seating(program: Program) -> Iterator[tuple[int, str, Stencil]]:
    """Each way that the order of play can differ from plain turns: a seat or 0, the words, and whether it is so."""
    if not (order := program.seating):
        return
    for array, words in ((order.eliminated, "is out"), (order.skipped, "is to miss a turn")):
        yield from (
            (at + 1, f"seat {at + 1} {words}", ["cell", array.base + at]) for at in range(program.players) if array
        )
    if order.reversed:
        yield 0, "play is reversed", ["cell", order.reversed.base]


def standing(program: Program, outcomes: Sequence[tuple[Expr, Text]], stencils: Stencils) -> Stencil:
    """A score is null while it depends on a secret. A line that can't be worked out yet counts as 0."""
    is_over, seats = when(["cell", PAUSE], 0, ["cell", program.over.base]), range(program.players)
    by_scorer = zip(*program.secrets.totals_seen, strict=True) if program.secrets else [()] * program.players
    seen = [when(is_over, True, stencils.seen_by(one)) if one else True for one in by_scorer]

    def so_far(value: Expr) -> Stencil:
        return stencils.value(build.choose(build.succeeds(value), value, build.FALSE))

    def row(values: Sequence[Stencil], sides: Sequence[Sequence[int]] = ()) -> Stencil:
        cells = []
        for side in sides or [[at + 1] for at in seats]:
            cell = ["sum", *(values[one - 1] for one in side)]
            for one in side:
                cell = when(seen[one - 1], cell)
            cells.append({"points": cell})
        return ["all", *cells]

    points = [[*map(so_far, line.points)] for line in program.score_lines]
    totals, contest = [["sum", *(line[at] for line in points)] for at in seats], program.contest
    result: Stencil = None
    for applies, text in reversed(outcomes):
        result = when(stencils.value(applies), ["sentence", stencils.addressed(text)], result)
    lines = zip(program.score_lines, points, strict=True)
    return {
        "lines": ["all", *({"title": spoken(line.title), "seats": row(own)} for line, own in lines)],
        "totals": row(totals) if points else None,
        "withPartners": row(totals, [contest.side_of(at + 1) for at in seats]) if points and contest.teams else None,
        "payoffs": when(is_over, row([*map(so_far, program.result.payoffs)])) if program.result.payoffs else None,
        "about": contest_words(program),
        "ending": stencils.entry([None, *(one.title for one in program.endings)], ["cell", program.ending.base]),
        "result": when(is_over, result),
    }

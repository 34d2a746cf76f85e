"""Totals and the result, from the scoring lines, the teams and the rules for winning."""

from dataclasses import dataclass
from functools import reduce

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.results import DealtSide, Decider, ResultFormulas
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.lowering.cell_layout import Moment
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import fixed
from fuzznet_rules.lowering.statements.seating import is_in_play


@dataclass(frozen=True)
class Standings:
    """How the seats stand. `comparisons` holds, by seat with partners added up, the totals and each tie-break line."""

    comparisons: tuple[tuple[Expr, ...], ...]
    leaders: tuple[Expr, ...]
    deciding_line: Expr
    decider: Expr
    deciders: tuple[Decider, ...]
    tied: tuple[tuple[Expr, ...], ...]


def tie_breaks(x: Evaluator) -> list[s.Score | s.TieValue]:
    lines = {line.name.text: line for line in x.edition.all(s.Score)}
    written = (one for rule in x.edition.all(s.TieBreak) for one in rule.lines)
    return [lines[one.text] if isinstance(one, s.Name) else one for one in written]


def total(x: Evaluator, player: Expr, moment: Moment = "now") -> Expr:
    return build.total(x.score(line, player, moment) for line in x.edition.all(s.Score))


def teams(x: Evaluator) -> dict[s.Team, tuple[int, ...]]:
    """The teams that have any seats, with their seats."""
    found: dict[s.Team, tuple[int, ...]] = {}
    for team in x.edition.all(s.Team):
        members = x.members(team.members, x.top)
        if any(present.reads for present, _ in members.candidates(team.members.span)):
            advice = "for sides that are dealt or chosen in play, say who wins with `a player wins when`"
            raise error("not-fixed", "a team must be known before the game starts", team.members.span, advice)
        seats = tuple(fixed(members, team.members.span).values)
        for other, seat in ((other, seat) for other in found for seat in seats if seat in found[other]):
            related = ((other.name.span, "the other is here"),)
            raise RulesError(Diagnostic("named-twice", f"seat {seat} is in two teams", team.name.span, None, related))
        found |= {team: seats} if seats else {}
    return found


def sides(x: Evaluator) -> list[tuple[int, ...]]:
    """By seat: it and its partners."""
    formed = teams(x).values()
    return [next((team for team in formed if seat in team), (seat,)) for seat in x.layout.seats.values]


def _is_for_survival(x: Evaluator) -> bool:
    """Whether the players can lose together, and nothing can set one above another."""
    verdicts = {rule.verdict for rule in x.edition.all(s.Result)}
    is_unscored = not any((x.edition.all(s.Score), x.edition.all(s.TieBreak), x.layout.can_eliminate))
    return is_unscored and "everybody loses" in verdicts and "a player wins" not in verdicts


def is_cooperative(x: Evaluator) -> bool:
    verdicts = {rule.verdict for rule in x.edition.all(s.Result)}
    together = "everybody wins" in verdicts or _is_for_survival(x)
    is_one_side = len(set(sides(x))) == 1 and bool(verdicts or x.edition.all(s.Team))
    return is_one_side or (together and "a player wins" not in verdicts)


def standings(x: Evaluator, moment: Moment) -> Standings:
    """How the seats stand. Those with the best total are in the running; each line in turn keeps those of them who are
    best on it."""
    partners = [[build.const(seat) for seat in side] for side in sides(x)]
    rivals = [at for at, side in enumerate(partners) if side[0].value == at + 1]
    lines, is_lowest = tie_breaks(x), bool(x.edition.all(s.LowestWins))

    def points(line: s.Score | s.TieValue, seat: Expr) -> Expr:
        if isinstance(line, s.Score):
            return x.score(line, seat, moment)
        return build.named(x.expr(line.value, Env(seat, moment=moment)))

    comparisons = [tuple(build.total(total(x, seat, moment) for seat in side) for side in partners)]
    comparisons += [tuple(build.total(points(line, seat) for seat in side) for side in partners) for line in lines]
    lowest = [is_lowest, *(line.lowest if isinstance(line, s.TieValue) else is_lowest for line in lines)]
    ranks = [
        tuple(build.scale(one, -1) for one in row) if low else row for row, low in zip(comparisons, lowest, strict=True)
    ]
    if x.layout.can_eliminate:
        ranks.insert(0, tuple(build.some(is_in_play(x.layout, seat, moment) for seat in side) for side in partners))

    def level_or_ahead(mine: int, theirs: int, lines: int) -> Expr:
        def on_line(later: Expr, points: tuple[Expr, ...]) -> Expr:
            level = build.every((build.equal(points[theirs], points[mine]), later))
            return build.some((build.less(points[theirs], points[mine]), level))

        return reduce(
            on_line, reversed(ranks[: lines - 1]), build.at_most(*(ranks[lines - 1][at] for at in (theirs, mine)))
        )

    def running(line: int) -> tuple[Expr, ...]:
        lines = line + 1 + x.layout.can_eliminate
        return tuple(
            build.every(level_or_ahead(me, other, lines) for other in rivals if partners[other] != side)
            for me, side in enumerate(partners)
        )

    def is_one_left(left: tuple[Expr, ...]) -> Expr:
        return build.at_most(build.total(left[at] for at in rivals), build.TRUE)

    running_after = [running(line) for line in range(len(comparisons))]
    deciding: Expr = build.FALSE
    for line, left in reversed(list(enumerate(running_after))):
        deciding = build.choose(is_one_left(left), build.const(line), deciding)
    leaders = running_after[-1]
    in_order = [(Decider.ELIMINATION, build.equal(build.total(ranks[0][at] for at in rivals), build.TRUE))]
    in_order = in_order if x.layout.can_eliminate and len(rivals) > 1 else []
    in_order += [(Decider.TOTAL, is_one_left(running_after[0]))]
    in_order += [(Decider.TIE_BREAK, is_one_left(leaders))] if lines else []
    in_order += [(Decider.LEVEL, build.TRUE)] if len(rivals) > 1 else []

    results = x.edition.all(s.Result)
    verdicts = {rule.verdict for rule in results}
    is_alone = len(rivals) == 1 and "a player wins" in verdicts
    if is_alone or ("everybody wins" in verdicts and "a player wins" not in verdicts):
        leaders, deciding, in_order = (build.FALSE,) * len(partners), build.FALSE, [(Decider.GOAL_MISSED, build.TRUE)]
    elif _is_for_survival(x):
        in_order = [(Decider.SURVIVAL, build.TRUE)]
    for rule in reversed(results):
        if rule.verdict == "a player wins":
            won = [build.some(x.expr(rule.condition, Env(seat, moment=moment)) for seat in side) for side in partners]
            fits = build.some(won)
        else:
            fits = x.expr(rule.condition, Env(build.load(x.layout.at(x.layout.to_move, moment)), moment=moment))
            won = [build.const(rule.verdict != "everybody loses")] * len(partners)
        leaders = tuple(build.choose(fits, *pair) for pair in zip(won, leaders, strict=True))
        deciding = build.choose(fits, build.FALSE, deciding)
        in_order.insert(0, (Decider[rule.verdict.upper().replace(" ", "_")], fits))
    decider: Expr = build.const(in_order[-1][0])
    for one, decides in reversed(in_order[:-1]):
        decider = build.choose(decides, build.const(one), decider)
    deciders = tuple(one for one, _ in in_order)
    return Standings(tuple(comparisons), leaders, deciding, decider, deciders, tuple(running_after[:-1]))


def result(x: Evaluator, now: Standings, lines: tuple[str, ...], dealt: tuple[DealtSide, ...]) -> ResultFormulas:
    """The formulas for the game's result. `lines` are the names of the tie-break lines."""
    seats = [build.const(seat) for seat in x.layout.seats.values]
    payoffs = tuple(x.expr(rule.value, Env(seat)) for rule in x.edition.all(s.Payoff) for seat in seats)
    return ResultFormulas(now.leaders, now.decider, now.deciders, now.deciding_line, lines, now.tied, payoffs, dealt)

"""How far each side is ahead of its fair share: in wins, or in pay where the rules state payoffs."""

from statistics import fmean
from typing import NamedTuple

from fuzznet_rules.playtest.reports.estimates import FEWEST_FOR_MEANS, percentage, sure_edge, sure_reach
from fuzznet_rules.playtest.reports.model import BalanceReport, Side


class Edge(NamedTuple):
    """A share, and the range of its lead over the fair one."""

    share: float
    fair: float
    low: float
    high: float

    @property
    def reach(self) -> float:
        return max(self.high, -self.low)

    def __str__(self) -> str:
        ends = (percentage(min(1, max(0, self.fair + end))) for end in (self.low, self.high))
        return f"{percentage(self.share)} ({' to '.join(ends)})"


class PayEdge(Edge):
    """An edge with a mean payoff in place of the share. The fair one is the mean over all the sides."""

    def __str__(self) -> str:
        return f"{self.share:z,.2f} ({self.fair + self.low:z,.2f} to {self.fair + self.high:z,.2f})"


def _risk_of_each(report: BalanceReport, risk: float) -> float:
    """The risk that each side's comparison may take. With two sides, one comparison answers for both."""
    return risk / len(report.sides) if len(report.sides) > 2 else risk


def seat_edges(report: BalanceReport, risk: float) -> dict[Side, Edge]:
    """Each side's edge in wins. A game that nobody won, or that all did, favours nobody, as a draw does."""
    games, level, fair, each = report.finished, report.even_games, report.fair_share, _risk_of_each(report, risk)
    even = 1 / len(report.sides)

    def lead(share: float) -> tuple[float, float]:
        if not report.joint_wins:
            return sure_edge((share - fair + even) * games, games, level, even, each)
        # The shares don't add up to 1, so a side is set against the mean of the others, on a scale from 0 to 1.
        stretch = 2 * (1 - even)
        low, high = sure_edge((0.5 + (share - fair) / stretch) * games, games, level, 0.5, each)
        return stretch * low, stretch * high

    return {side: Edge(report.win_share[side.at], fair, *lead(report.win_share[side.at])) for side in report.sides}


def _paid(report: BalanceReport) -> dict[Side, tuple[float, float]]:
    """For each side, the mean payoff of its seats, and the margin of its lead over the fair one. One side's gain may be
    another's loss, so margins are added up, which is safe however they are related."""
    partners = {team.seats[0] - 1: team.seats for team in report.teams}
    own = {side: [report.payoffs[seat - 1] for seat in partners.get(side.at, [side.at + 1])] for side in report.sides}
    margins = {side: fmean(one.margin or 0 for one in paid if one) for side, paid in own.items()}
    even = 1 / len(own)
    return {
        side: (fmean(one.mean for one in paid if one), (1 - 2 * even) * margins[side] + even * sum(margins.values()))
        for side, paid in own.items()
    }


def is_played_for_pay(report: BalanceReport) -> bool:
    """Whether the sides are to be judged by their payoffs."""
    return len(report.sides) > 1 and bool(report.payoffs) and all(report.payoffs)


def pay_edges(report: BalanceReport, risk: float) -> dict[Side, Edge]:
    """Each side's edge in pay. Empty if there are too few games to compare means."""
    if (games := min(one.games for one in report.payoffs if one)) < FEWEST_FOR_MEANS:
        return {}
    paid, edges = _paid(report), dict[Side, Edge]()
    fair = fmean(mean for mean, _ in paid.values())
    for side, (mean, margin) in paid.items():
        lead, reach = round(mean - fair, 9), sure_reach(margin, games, _risk_of_each(report, risk))
        edges[side] = PayEdge(mean, fair, lead - reach, lead + reach)
    return edges


def pay_leads(report: BalanceReport) -> list[tuple[float, float]]:
    """Each side's lead in pay, with its 95% margin, as shares of the mean size of a payoff."""
    sizes = (
        fmean([abs(value) for value, _ in one.histogram], [games for _, games in one.histogram])
        for one in report.payoffs
        if one
    )
    paid, scale = _paid(report), fmean(sizes) or 1
    fair = fmean(mean for mean, _ in paid.values())
    return [((mean - fair) / scale, margin / scale) for mean, margin in paid.values()]

"""How far each side is ahead of its fair share: in wins, or in pay where the rules state payoffs."""

from dataclasses import dataclass, replace
from statistics import fmean

from fuzznet_rules.playtest.reports.estimates import FEWEST_FOR_MEANS, Share, percentage, sure_edge, sure_reach
from fuzznet_rules.playtest.reports.model import BalanceReport, Side

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Edge:
    """A share with the range that the tables give it, beside the fair share. Only that range is ever shown.

    `sure` is the range of its lead at the risk that a claim may take. A claim needs both to leave out a fair share."""

    share: float
    low: float
    high: float
    fair: float
    sure: tuple[float, float]
    decided: "tuple[Edge, int] | None" = None
    """Where level games hide a sure lead: the edge in the other games, and how many they are."""

    @property
    def lean(self) -> int:
        """1 if the whole range is above the fair share, -1 if it is below, and otherwise 0."""
        return (self.low > self.fair + _ROUNDING) - (self.high < self.fair - _ROUNDING)

    @property
    def sure_lean(self) -> int:
        return (self.sure[0] > 0) - (self.sure[1] < 0)

    @property
    def verdict(self) -> int:
        """1 if it can be claimed to be ahead, -1 if behind, and otherwise 0."""
        shown = self.decided[0] if self.decided else self
        return shown.lean if shown.lean == self.sure_lean else 0

    @property
    def reach(self) -> float:
        return max(self.high - self.fair, self.fair - self.low)

    def __str__(self) -> str:
        words = Share(share=self.share, low=self.low, high=self.high).with_range
        if not self.decided:
            return words
        edge, games = self.decided
        fair = "" if abs(edge.fair - self.fair) < _ROUNDING else f" (in which {percentage(edge.fair)} is fair)"
        return f"{words} overall, but {edge} of the {games:,} that were not level{fair}"


class PayEdge(Edge):
    """An edge with a mean payoff in place of the share. The fair one is the mean over all the sides."""

    def __str__(self) -> str:
        return f"{self.share:z,.2f} ({self.low:z,.2f} to {self.high:z,.2f})"


def with_decided(edge: Edge, part: float, games: float, fair: float) -> Edge:
    """The edge, with its `part` of the `games` that weren't level if only they show its lead."""
    if edge.lean or not edge.sure_lean:
        return edge
    share = Share.of(min(max(round(part, 6), 0), games), games)
    decided = Edge(share.share, *share.ends, fair, edge.sure)
    return replace(edge, decided=(decided, round(games))) if decided.verdict else edge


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

    def edge(wins: Share) -> Edge:
        whole = Edge(wins.share, *wins.ends, fair, lead(wins.share))
        if not 0 < level < games:
            return whole
        of_level = report.all_level * even + (report.won_by_all.games if report.won_by_all else 0)
        decided = games - level
        return with_decided(whole, wins.share * games - of_level, decided, (fair * games - of_level) / decided)

    return {side: edge(report.seats[side.at]) for side in report.sides}


def _paid(report: BalanceReport) -> dict[Side, tuple[float, float, float]]:
    """For each side, the mean payoff of its seats, its margin, and the margin of its lead over the fair one. One side's
    gain may be another's loss, so margins are added up, which is safe however they are related."""
    partners = {team.seats[0] - 1: team.seats for team in report.teams}
    own = {side: [report.payoffs[seat - 1] for seat in partners.get(side.at, [side.at + 1])] for side in report.sides}
    margins = {side: fmean(one.margin or 0 for one in paid if one) for side, paid in own.items()}
    even = 1 / len(own)
    return {
        side: (
            fmean(one.mean for one in paid if one),
            margins[side],
            (1 - 2 * even) * margins[side] + even * sum(margins.values()),
        )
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
    fair = fmean(mean for mean, *_ in paid.values())
    for side, (mean, own, margin) in paid.items():
        lead, reach = round(mean - fair, 9), sure_reach(margin, games, _risk_of_each(report, risk))
        edges[side] = PayEdge(mean, mean - own, mean + own, fair, (lead - reach, lead + reach))
    return edges


def pay_leads(report: BalanceReport) -> list[tuple[float, float]]:
    """Each side's lead in pay, with its 95% margin, as shares of the mean size of a payoff."""
    sizes = (
        fmean([abs(value) for value, _ in one.histogram], [games for _, games in one.histogram])
        for one in report.payoffs
        if one
    )
    paid, scale = _paid(report), fmean(sizes) or 1
    fair = fmean(mean for mean, *_ in paid.values())
    return [((mean - fair) / scale, margin / scale) for mean, _, margin in paid.values()]

"""Estimates from exact counts: with 95% confidence intervals, and with ranges that miss at a given risk."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import accumulate
from math import hypot, inf, log, sqrt
from statistics import NormalDist
from typing import Self

from pydantic import BaseModel

Z = NormalDist().inv_cdf(0.975)
FEWEST_FOR_MEANS = 30
TOO_CLOSE = "That is too close to call, allowing for every comparison made. Play more games."
"""Said where ranges suggest a difference that a report can't claim."""


def percentage(share: Fraction | float, places: int = 1) -> str:
    """The share as a percentage. What is rare is never shown as impossible, nor what is likely as certain."""
    step = 0.1 ** (places + 2)
    if 0 < share < step / 2 or 1 - step / 2 <= share < 1:
        return f"<{step:.{places}%}" if share < 0.5 else f">{1 - step:.{places}%}"
    return f"{float(share):.{places}%}"


def points(share: float) -> str:
    return f"{100 * share:z.1f} percentage points"


def gap_words(gap: float, low: float, high: float) -> str:
    return f"{points(gap)} ({100 * low:z.1f} to {100 * high:z.1f})"


class Share(BaseModel):
    """A share of games, with Wilson's score interval. A shared win counts in part, which only makes it cautious."""

    share: float
    low: float
    high: float

    @classmethod
    def of(cls, part: Fraction | float, games: Fraction | float) -> Self:
        if not games:
            return cls(share=0.0, low=0.0, high=1.0)
        share, pull = float(Fraction(part) / Fraction(games)), Z * Z / float(games)
        middle = (share + pull / 2) / (1 + pull)
        reach = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
        return cls(share=share, low=middle - reach if part else 0.0, high=middle + reach if part < games else 1.0)

    @property
    def ends(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def with_range(self) -> str:
        return f"{percentage(self.share)} ({percentage(self.low)} to {percentage(self.high)})"


class Spread(BaseModel):
    """One figure over the finished games. `margin` is half the mean's interval, which needs two games or more."""

    mean: float
    margin: float | None
    least: int
    p5: int
    median: int
    p95: int
    most: int
    histogram: list[tuple[int, int]]
    """Each value that occurred, with its number of games."""

    @property
    def games(self) -> int:
        return sum(games for _, games in self.histogram)

    @property
    def ends(self) -> tuple[float, float]:
        """The mean's interval. One game says nothing of it."""
        reach = inf if self.margin is None else self.margin
        return self.mean - reach, self.mean + reach

    @classmethod
    def of(cls, counts: Mapping[int, int]) -> Self | None:
        histogram = sorted(counts.items())
        if not histogram:
            return None
        running = list(accumulate(count for _, count in histogram))
        games = running[-1]
        mean = Fraction(sum(value * count for value, count in histogram), games)
        squares = sum(value * value * count for value, count in histogram) - games * mean * mean

        def percentile(percent: int) -> int:
            return next(pair[0] for pair, seen in zip(histogram, running, strict=True) if 100 * seen >= percent * games)

        return cls(
            mean=float(mean),
            margin=Z * sqrt(squares / (games - 1) / games) if games > 1 else None,
            least=histogram[0][0],
            p5=percentile(5),
            median=percentile(50),
            p95=percentile(95),
            most=histogram[-1][0],
            histogram=histogram,
        )


def are_apart(ranges: Iterable[tuple[float, float]]) -> bool:
    """Whether two of the ranges have nothing in common."""
    ends = list(ranges)
    return bool(ends) and max(low for low, _ in ends) > min(high for _, high in ends)


def _surprise(share: float, chance: float) -> float:
    """Kullback and Leibler's divergence of one coin from another."""
    return sum(p * log(p / q) for p, q in ((share, chance), (1 - share, 1 - chance)) if p > 0)


def sure_range(part: float, games: float, risk: float) -> tuple[float, float]:
    """A range that misses the true share at most `risk` of the time, however few the games and however small the risk.
    This is Zubkov and Serov's bound on the binomial distribution. Shared wins and rotated seats only make it
    cautious."""
    limit = NormalDist().inv_cdf(risk / 2) ** 2 / 2

    def lowest(part: float) -> float:
        if part <= 1:
            return 0.0
        low, high, share = 0.0, min((part - 1) / games, 1 - 1e-12), (part - 1) / games
        for _ in range(40):
            middle = (low + high) / 2
            low, high = (middle, high) if games * _surprise(share, middle) > limit else (low, middle)
        return low

    return lowest(part), 1 - lowest(games - part)


def sure_edge(part: float, games: float, level: float, fair: float, risk: float) -> tuple[float, float]:
    """The range of a share's lead over `fair`. The `level` games were shared by all, and favour nobody."""
    decided = games - level
    shares = sure_range(part - level * fair, decided, risk)
    ends = [
        weight * (share - fair) for weight in (sure_range(decided, games, risk) if level else [1]) for share in shares
    ]
    return min(ends), max(ends)


def sure_gap(first: tuple[float, float], second: tuple[float, float], risk: float) -> tuple[float, float]:
    """The range of the first share less the second, each given as a part and its games, by Newcombe's method."""
    one, other = (part / games for part, games in (first, second))
    (low, high), (other_low, other_high) = sure_range(*first, risk), sure_range(*second, risk)
    return one - other - hypot(one - low, other_high - other), one - other + hypot(high - one, other - other_low)


def sure_reach(margin: float, games: int, risk: float) -> float:
    """The margin at this risk, in place of a mean's 95% margin. It needs `FEWEST_FOR_MEANS` games. The second term
    takes the normal distribution towards Student's."""
    z = -NormalDist().inv_cdf(risk / 2)
    return (z + (z**3 + z) / (4 * (games - 1))) * margin / Z


def sure_gap_of_means(first: Spread, second: Spread, risk: float) -> tuple[float, float]:
    reach = sure_reach(hypot(first.margin or 0, second.margin or 0), min(first.games, second.games), risk)
    return first.mean - second.mean - reach, first.mean - second.mean + reach


def most_if_never_seen(games: int) -> float:
    """With 95% confidence, the largest share of games that can have something which none of these had."""
    return float(1 - 0.05 ** (1 / games))

"""Estimates with 95% confidence intervals, from exact counts."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate
from math import sqrt
from statistics import NormalDist
from typing import Self

from pydantic import BaseModel

Z = NormalDist().inv_cdf(0.975)


def percentage(share: Fraction | float) -> str:
    """What is rare is never shown as impossible, nor what is likely as certain."""
    return "<0.1%" if 0 < share < 0.0005 else ">99.9%" if 0.9995 <= share < 1 else f"{float(share):.1%}"


class Share(BaseModel):
    """A share of games, with Wilson's score interval. A shared win counts in part, which only makes it cautious."""

    share: float
    low: float
    high: float

    @classmethod
    def of(cls, part: Fraction | int, games: int) -> Self:
        if not games:
            return cls(share=0.0, low=0.0, high=1.0)
        share, pull = float(Fraction(part, games)), Z * Z / games
        middle = (share + pull / 2) / (1 + pull)
        reach = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
        return cls(share=share, low=middle - reach if part else 0.0, high=middle + reach if part < games else 1.0)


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

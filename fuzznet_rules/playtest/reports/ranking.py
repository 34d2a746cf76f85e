"""Ranks the cases of a sweep by how far they are from what the designer wants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fuzznet_rules.ir.program import Program
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.playtest.reports.advantages import is_played_for_pay, pay_leads
from fuzznet_rules.playtest.reports.estimates import Share, Spread
from fuzznet_rules.playtest.reports.model import BalanceReport, Ranked

_PLAIN = ("even_seats", "even_sides", "no_draws")
_ADVICE = (
    "write even_seats, even_sides, no_draws, turns=30, moves=100, won=40, or a measure's name and the mean to aim for"
)
_WON = "won"
"""The name of the wish for the percentage of games that somebody wins."""


@dataclass(frozen=True)
class Wish:
    name: str
    target: float | None = None

    def __str__(self) -> str:
        return self.name if self.target is None else f"{self.name}={self.target:g}"


def read_wishes(texts: Sequence[str], programs: Sequence[Program]) -> list[Wish]:
    measures = [{one.name for one in program.measures if one.is_amount} for program in programs]
    amounts, wishes = {"turns", "moves", _WON, *set.intersection(*measures)}, []
    for text in (part.strip() for one in texts for part in one.split(",")):
        name, has_target, target = (part.strip() for part in text.partition("="))
        name = name if name in amounts else re.sub(r"[\s-]+", "_", name.casefold())
        is_readable = (
            re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,15})?", target) and name in amounts if has_target else name in _PLAIN
        )
        if not is_readable:
            guess = None if name in {*amounts, *_PLAIN} else did_you_mean(name, {*amounts, *_PLAIN})
            raise error("bad-option", f"can't read the wish `{text}`", help=guess or _ADVICE)
        if name == "even_sides" and not has_target and not all(one.result.dealt_sides for one in programs):
            raise error("bad-option", "these rules deal no sides", help="for seats and teams, write even_seats")
        wishes.append(Wish(name, float(target) if has_target else None))
    return list(dict.fromkeys(wishes))


def _off(value: float, low: float, high: float, target: float, scale: float) -> tuple[float, ...]:
    return tuple(
        gap / scale
        for gap in (abs(value - target), max(0, low - target, target - high), max(high - target, target - low))
    )


def _miss(report: BalanceReport, wish: Wish) -> tuple[float, ...]:
    """How far the report misses the wish, as a share of the target, with the least and the most that it could be. Of
    several, the worst counts."""
    if wish == Wish("even_sides"):
        fair = sum(one.share for one in report.dealt_sides) / (len(report.dealt_sides) or 1)
        misses = [_off(one.share, one.low, one.high, fair, fair or 1) for one in report.dealt_sides] or [
            (1.0, 1.0, 1.0)
        ]
    elif wish == Wish("even_seats") and is_played_for_pay(report):
        misses = [_off(lead, lead - margin, lead + margin, 0, 1) for lead, margin in pay_leads(report)]
    elif wish.target is None:
        is_seats = wish.name == "even_seats"
        shares: Sequence[Share] = report.seats if is_seats else [report.shared_wins]
        target = report.fair_share * is_seats
        misses = [_off(one.share, one.low, one.high, target, target or 1) for one in shares]
        misses = [(0.0, 0.0, 0.0)] if is_seats and report.cooperative else misses
    elif wish.name == _WON and all(one.name != _WON for one in report.measures):
        won = Share.of(
            report.cooperative.won.games if report.cooperative else report.finished - report.unwon, report.finished
        )
        misses = [_off(100 * won.share, 100 * won.low, 100 * won.high, wish.target, abs(wish.target) or 100)]
    else:
        lengths = {"turns": [report.length_in_turns], "moves": [report.length_in_moves]}
        spreads: list[Spread | None] = [one.at_end for one in report.measures if one.name == wish.name] or lengths[
            wish.name
        ]
        scale = abs(wish.target) or 1
        margins = ((one.mean, scale if one.margin is None else one.margin) for one in spreads if one)
        misses = [_off(mean, mean - margin, mean + margin, wish.target, scale) for mean, margin in margins]
    return tuple(map(max, zip(*misses, strict=True)))


def rank(reports: Sequence[BalanceReport], wishes: Sequence[Wish]) -> list[Ranked]:
    """The cases, ranked by their misses plus the share of games cut off. A case in which all were is left out."""
    ranked = []
    for case, report in enumerate(reports):
        if report.finished:
            cut_off = (report.cut_off / report.games,) * 3
            miss, low, high = map(sum, zip(cut_off, *(_miss(report, wish) for wish in wishes), strict=True))
            ranked.append(Ranked(case=case, miss=miss, low=low, high=high))
    return sorted(ranked, key=lambda one: one.miss)

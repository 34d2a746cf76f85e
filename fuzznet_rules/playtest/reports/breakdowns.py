"""Says whether the results differ between the groups that `--by` makes. Each is compared with all the other games."""

from collections import Counter
from collections.abc import Callable, Iterator
from statistics import median
from typing import NamedTuple

from fuzznet_rules.playtest.reports.estimates import (
    FEWEST_FOR_MEANS,
    TOO_CLOSE,
    Share,
    Spread,
    are_apart,
    gap_words,
    percentage,
    points,
    sure_gap,
    sure_gap_of_means,
)
from fuzznet_rules.playtest.reports.model import BalanceReport, Breakdown, Group, Takeaway

Part = tuple[float, float]
"""A part of some games, and how many they are."""


class _Gap(NamedTuple):
    """A difference between a group and the other games. `clearness` is positive if its range leaves out 0."""

    clearness: float
    reach: float
    label: str
    words: str


def _shares(report: BalanceReport) -> Iterator[tuple[str, Part, Callable[[Group], Part]]]:
    """Each share of games that is part of the result: words for it, its part of all the games, and of a group."""
    games = report.finished

    def of_seat(at: int) -> Callable[[Group], Part]:
        return lambda group: (group.seats[at].share * group.games, group.games)

    def of_side(at: int) -> Callable[[Group], Part]:
        return lambda group: (group.dealt_sides[at].won, group.dealt_sides[at].games)

    for side in report.telling_sides:
        yield f"{side.words} wins {{}}", (report.win_share[side.at] * games, games), of_seat(side.at)
    for at, dealt in enumerate(report.dealt_sides):
        yield f"{dealt.words} wins {{}}", (dealt.won, dealt.games), of_side(at)
    drawn = "{} are drawn" if report.cooperative else "{} are drawn or shared"
    yield drawn, (report.shared_wins.games, games), lambda group: (group.drawn, group.games)


def _share_gap(words: str, label: str, inside: Part, whole: Part, risk: float) -> Iterator[_Gap]:
    outside = max(0.0, whole[0] - inside[0]), whole[1] - inside[1]
    if inside[1] and outside[1]:
        (low, high), own, others = sure_gap(inside, outside, risk), inside[0] / inside[1], outside[0] / outside[1]
        gap = gap_words(abs(own - others), *sorted((abs(low), abs(high))))
        told = f"{words.replace('{}', percentage(own))}, and otherwise {percentage(others)}: a difference of {gap}"
        yield _Gap(max(low, -high), max(high, -low), label, told)


def _pay_gap(seat: int, label: str, inside: Spread | None, whole: Spread, risk: float) -> Iterator[_Gap]:
    outside = inside and Spread.of(Counter(dict(whole.histogram)) - Counter(dict(inside.histogram)))
    if inside and outside and min(inside.games, outside.games) >= FEWEST_FOR_MEANS:
        low, high = sure_gap_of_means(inside, outside, risk)
        least, most = sorted((abs(low), abs(high)))
        gap = f"{abs(inside.mean - outside.mean):,.2f} ({least:,.2f} to {most:,.2f})"
        told = f"seat {seat} is paid {inside.mean:z,.2f}, and otherwise {outside.mean:z,.2f}: a difference of {gap}"
        yield _Gap(max(low, -high), max(high, -low), label, told)


def breakdown_words(report: BalanceReport, breakdown: Breakdown, risk: float) -> Takeaway:
    groups, by = [group for group in breakdown.groups if group.games < report.finished], breakdown.by
    if not groups:
        return Takeaway(topic="breakdown", text=f"`{by}` doesn't tell any of these games apart.")
    shares = [one for one in _shares(report) if 0 < one[1][0] < one[1][1] and report.all_level < report.finished]
    paid = [(at, one) for at, one in enumerate(report.payoffs) if one and one.least < one.most]
    if not shares and not paid:
        return Takeaway(topic="breakdown", text=f"Every game had the same result, whatever `{by}` was.")
    each, in_shares, in_pay = risk / len(groups) / (len(shares) + len(paid)), list[_Gap](), list[_Gap]()
    for group in groups:
        for words, whole, part_of in shares:
            in_shares += _share_gap(words, group.label, part_of(group), whole, each)
        for at, spread in paid:
            in_pay += _pay_gap(at + 1, group.label, group.payoffs[at], spread, each)
    paying, winning = ([one for one in gaps if one.clearness > 0] for gaps in (in_pay, in_shares))
    if paying or winning:
        clearest = max(paying or winning, key=lambda one: one.clearness)
        text = f'Results differ by `{by}`. In the games with "{clearest.label}", {clearest.words}.'
        if len(groups) > 2:
            text += f" In all, {len({one.label for one in paying + winning})} of the {len(groups)} groups stand out."
        return Takeaway(topic="breakdown", found=True, text=text)
    missed = [points(min(1, median(one.reach for one in in_shares)))] if in_shares else []
    missed += [f"{median(one.reach for one in in_pay):,.2f} in pay"] if in_pay else []
    if not missed:
        return Takeaway(topic="breakdown", text=f"The groups by `{by}` have too few games to compare.")
    shown = [[Share.of(*part_of(group)).ends for group in groups] for _, _, part_of in shares]
    shown += ([one.ends for group in groups if (one := group.payoffs[at])] for at, _ in paid)
    if any(map(are_apart, shown)):
        return Takeaway(topic="breakdown", found=False, text=f"Results may differ by `{by}`. {TOO_CLOSE}")
    text = (
        f"No difference found by `{by}`. In a typical group, one of up to {' or '.join(missed)} could have been missed."
    )
    return Takeaway(topic="breakdown", found=False, text=text)

"""The sentences that a report opens with.

A report as a whole raises a false alarm at most `RISK` of the time. The risk is split equally between the questions
that it asks, and within a question between the comparisons that it makes.
"""

from collections.abc import Callable, Sequence
from functools import partial
from statistics import median
from typing import NamedTuple, TypeAlias

from fuzznet_rules.language.phrases import counted, listed, sentence_case
from fuzznet_rules.playtest import remarks
from fuzznet_rules.playtest.estimates import (
    FEWEST_FOR_MEANS,
    percentage,
    sure_edge,
    sure_gap,
    sure_reach,
)
from fuzznet_rules.playtest.report import BalanceReport, BotWins, Breakdown, Match, Side, Takeaway

RISK = 0.05
UNEVEN_SEATING = 0.2
Question: TypeAlias = Callable[[float], Takeaway]
"""It is given the risk that it may take."""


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


def points(share: float) -> str:
    return f"{100 * share:z.1f} percentage points"


def gap_words(gap: float, low: float, high: float) -> str:
    return f"{points(gap)} ({100 * low:z.1f} to {100 * high:z.1f})"


def answers(questions: Sequence[Question]) -> list[Takeaway]:
    return [question(RISK / len(questions)) for question in questions]


def conclude(report: BalanceReport) -> list[Takeaway]:
    questions: list[Question] = []
    if has_rivals(report):
        if fixed := confounded(report):
            questions.append(partial(_confounded, report, fixed))
        else:
            questions.append(partial(_seats, report))
            questions += [partial(_strongest, report)] * bool(report.matches)
    if len(report.payoffs_by_bot) > 1 and not confounded(report):
        questions.append(partial(_best_paid, report))
    if has_rivals(report) or (report.finished and report.cooperative):
        questions += (partial(_breakdown, report, one) for one in report.breakdowns)
    return [
        *remarks.won_and_lost(report),
        *answers(questions),
        *remarks.mean_payoffs(report),
        *remarks.mean_score(report),
        *remarks.length(report),
        *remarks.unfinished(report),
        *remarks.never_seen([report]),
        *remarks.guesses([report]),
        *remarks.caveats(report),
    ]


def has_rivals(report: BalanceReport) -> bool:
    """Whether there are wins to share out."""
    return len(report.sides) > 1 and report.unwon < report.finished


def confounded(report: BalanceReport) -> BotWins | None:
    """A bot or a person who kept to one seat in enough games to be mistaken for it."""
    if len(report.by_bot) == 1 or report.seating not in ("fixed", "recorded"):
        return None
    if report.seating == "fixed":
        return report.by_bot[0]
    regulars = (one for one in report.by_bot if one.games > 2 and 3 * one.games >= report.finished)
    uneven = (
        one for one in regulars if max(one.games_by_seat) / sum(one.games_by_seat) > 1 / report.players + UNEVEN_SEATING
    )
    return next(uneven, None)


def seat_edges(report: BalanceReport, risk: float) -> dict[Side, Edge]:
    """With two sides, one comparison answers for both. A game that nobody won favours nobody, as a draw does."""
    sides, games, level = report.sides, report.finished, report.all_level + report.unwon
    even, each = 1 / len(sides), risk / (len(sides) if len(sides) > 2 else 1)
    shares = {side: report.win_share[side.at] for side in sides}
    return {
        side: Edge(share, report.fair_share, *sure_edge(share * games + report.unwon * even, games, level, even, each))
        for side, share in shares.items()
    }


def _confounded(report: BalanceReport, fixed: BotWins, risk: float) -> Takeaway:
    best, edge = max(seat_edges(report, risk).items(), key=lambda pair: pair[1].share)
    name = sentence_case(best.words)
    if report.seating == "fixed":
        seats = next((team.seats for team in report.teams if best.at + 1 in team.seats), [best.at + 1])
        bots = listed(dict.fromkeys(report.seats[seat - 1].bot for seat in seats))
        text = f"{name} ({bots}) wins {edge}, where {percentage(edge.fair)} is a fair share."
        why = "Seat and bot are confounded: each bot kept its seat, so either could be the cause. Add --rotate."
    else:
        seat = fixed.games_by_seat.index(most := max(fixed.games_by_seat)) + 1
        text = f"{name} wins {edge}, where {percentage(edge.fair)} is a fair share."
        why = (
            f"Seat and player are confounded: {fixed.bot} had seat {seat} in {most:,} of "
            f"{counted(fixed.games, 'game')}, so either could be the cause. Have people change seats."
        )
    return Takeaway(topic="confounded", text=f"{text} {why}")


def _seats(report: BalanceReport, risk: float) -> Takeaway:
    edges, fair = seat_edges(report, risk), percentage(report.fair_share)
    said = [f"{side.words} has an advantage, and wins {edge}" for side, edge in edges.items() if edge.low > 0]
    if len(edges) > 2:
        said += [f"{side.words} is at a disadvantage, and wins {edge}" for side, edge in edges.items() if edge.high < 0]
    if said:
        return Takeaway(topic="seats", found=True, text=f"{sentence_case('; '.join(said))}. A fair share is {fair}.")
    if not report.is_contested:
        seen = "every game was a draw, or a win for all" + ", or for nobody" * bool(report.unwon)
    else:
        seen = f"{report.sides[0].words} wins {edges[report.sides[0]]}, where {fair} is a fair share"
    missed = f"An edge of up to {points(max(edge.reach for edge in edges.values()))} could have been missed."
    if len(report.by_bot) > 1 and report.seating != "recorded":
        missed += " Unequal bots hide more: to judge the seats, have one bot play itself."
    text = f"No {'team' if report.teams else 'seat'} advantage found with these players: {seen}. {missed}"
    return Takeaway(topic="seats", found=False, text=text)


def _match_edge(match: Match, bot: str, risk: float) -> Edge:
    share, fair = (match.share, match.fair_share) if match.bots[0] == bot else (1 - match.share, 1 - match.fair_share)
    share = share if match.wins else fair
    return Edge(share, fair, *sure_edge(share * match.wins, match.wins, match.level, fair, risk))


def _strongest(report: BalanceReport, risk: float) -> Takeaway:
    noun = "player" if report.seating == "recorded" else "bot"

    def against(bot: str) -> dict[str, Edge]:
        own = (match for match in report.matches if bot in match.bots)
        return {one.bots[one.bots[0] == bot]: _match_edge(one, bot, risk / len(report.matches)) for one in own}

    ranked = sorted((one for one in report.by_bot if one.games), key=lambda one: -one.share / one.fair_share)
    records = {one.bot: edges for one in ranked if (edges := against(one.bot))}
    beats_all = (
        bot
        for bot, edges in records.items()
        if len(edges) == len(records) - 1 and all(edge.low > 0 for edge in edges.values())
    )
    champion = next(beats_all, None)
    top = champion or next(iter(records))
    rival, edge = min(records[top].items(), key=lambda pair: pair[1].low)
    taken = f"takes {edge} of the wins between them, where {percentage(edge.fair)} is even"
    if champion and len(records) == 2:
        better = "wins more often" if report.payoffs else "is stronger"
        return Takeaway(topic="bots", found=True, text=f"{top} {better} than {rival}, and {taken}.")
    if champion:
        best = "wins most often" if report.payoffs else f"is the strongest {noun}"
        text = f"{top} {best}, and beats each of the others. Against {rival}, the closest, {top} {taken}."
        return Takeaway(topic="bots", found=True, text=text)
    if edge.high < 0:
        text = f"No {noun} beats all the others. {top} wins the most, but loses to {rival}, and {taken}."
        return Takeaway(topic="bots", found=True, text=text)
    if edge.low > 0:
        text = f"{top} wins the most, but has not met everybody. Against {rival}, the closest, {top} {taken}."
        return Takeaway(topic="bots", found=True, text=text)
    text = f"No difference found between {top} and {rival}: {top} {taken}. "
    text += f"A lead of up to {points(edge.reach)} could have been missed."
    beaten = [name for name, one in records[top].items() if one.low > 0]
    return Takeaway(
        topic="bots", found=bool(beaten), text=text + f" {top} does beat {remarks.some_of(beaten)}." * bool(beaten)
    )


def _best_paid(report: BalanceReport, risk: float) -> Takeaway:
    """One bot's gain may be another's loss, so their margins are added up, which is safe however they are related."""
    first, second, *_ = ranked = sorted(report.payoffs_by_bot, key=lambda one: -one.mean)
    means = f"a mean of {first.mean:z,.2f} for each seat, against {second.mean:z,.2f}"
    if (games := min(first.games, second.games)) < FEWEST_FOR_MEANS:
        text = f"{first.bot} is paid {means} for {second.bot}, but that is from too few games to compare."
        return Takeaway(topic="bot_payoffs", text=text)
    gap, pairs = first.mean - second.mean, len(ranked) * (len(ranked) - 1) // 2
    reach = sure_reach((first.margin or 0) + (second.margin or 0), games, risk / pairs)
    if gap > reach:
        text = f"{first.bot} is paid the most: {means} for {second.bot}. "
        text += f"That is {gap:,.2f} ({gap - reach:,.2f} to {gap + reach:,.2f}) more."
        return Takeaway(topic="bot_payoffs", found=True, text=text)
    text = f"No difference found between the payoffs of {first.bot} and {second.bot}: {means}. "
    text += f"One of up to {gap + reach:,.2f} could have been missed."
    return Takeaway(topic="bot_payoffs", found=False, text=text)


def _breakdown(report: BalanceReport, breakdown: Breakdown, risk: float) -> Takeaway:
    """Each group is compared with all the other games."""
    groups, games = [group for group in breakdown.groups if group.games < report.finished], report.finished
    if not groups:
        return Takeaway(topic="breakdown", text=f"`{breakdown.by}` doesn't tell any of these games apart.")
    if max(report.win_share) in (0, 1) or report.all_level == games:
        return Takeaway(topic="breakdown", text=f"Every game had the same result, whatever `{breakdown.by}` was.")
    seats = {side.at: side.words for side in report.telling_sides}
    compared = []
    for group, at in ((group, at) for group in groups for at in seats):
        inside = group.seats[at].share * group.games, group.games
        outside = max(0.0, report.win_share[at] * games - inside[0]), games - group.games
        low, high = sure_gap(inside, outside, risk / len(groups) / len(seats))
        compared.append((max(low, -high), low, high, group, at, outside[0] / outside[1]))
    if found := [one for one in compared if one[0] > 0]:
        _, low, high, group, at, others = max(found, key=lambda one: one[0])
        gap = gap_words(abs(group.seats[at].share - others), *sorted((abs(low), abs(high))))
        text = (
            f'Results differ by `{breakdown.by}`. In the games with "{group.label}", {seats[at]} wins '
            f"{percentage(group.seats[at].share)}, and otherwise {percentage(others)}: a difference of {gap}."
        )
        count = len({one[3].label for one in found})
        text += f" In all, {count} of the {len(groups)} groups stand out." * (len(groups) > 2)
        return Takeaway(topic="breakdown", found=True, text=text)
    typical = points(min(1, median(max(high, -low) for _, low, high, *_ in compared)))
    text = (
        f"No difference found by `{breakdown.by}`. In a typical group, one of up to {typical} could have been missed."
    )
    return Takeaway(topic="breakdown", found=False, text=text)

"""The sentences that a report opens with.

A report as a whole raises a false alarm at most `RISK` of the time. The risk is split equally between the questions
that it asks, and within a question between the comparisons that it makes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from statistics import median
from typing import NamedTuple, TypeAlias

from fuzznet_rules.language.phrases import counted, listed
from fuzznet_rules.playtest.estimates import Share, most_if_never_seen, percentage, sure_edge, sure_gap
from fuzznet_rules.playtest.report import BalanceReport, BotWins, Breakdown, Match, Takeaway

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


def some_of(items: Sequence[str], most: int = 6) -> str:
    return listed([*items[: most - 1], f"{len(items) - most + 1} more"] if len(items) > most else items)


def conclude(report: BalanceReport) -> list[Takeaway]:
    questions: list[Question] = []
    if report.finished and report.players > 1:
        if fixed := confounded(report):
            questions.append(partial(_confounded, report, fixed))
        else:
            questions.append(partial(_seats, report))
            questions += [partial(_strongest, report)] * bool(report.matches)
        questions += (partial(_breakdown, report, one) for one in report.breakdowns)
    return [
        *answers(questions),
        *_points(report),
        *_length(report),
        *unfinished(report),
        *never_seen([report]),
        *caveats(report),
    ]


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


def seat_edges(report: BalanceReport, risk: float) -> list[Edge]:
    """With two players, one comparison answers for both."""
    fair, each = 1 / report.players, risk / (report.players if report.players > 2 else 1)
    games, level = report.finished, report.all_level
    return [Edge(share, fair, *sure_edge(share * games, games, level, fair, each)) for share in report.win_share]


def _confounded(report: BalanceReport, fixed: BotWins, risk: float) -> Takeaway:
    edges = seat_edges(report, risk)
    best = max(report.seats, key=lambda seat: seat.share)
    edge = edges[best.seat - 1]
    if report.seating == "fixed":
        text = f"Seat {best.seat} ({best.bot}) wins {edge}, where {percentage(edge.fair)} is a fair share."
        why = "Seat and bot are confounded: each bot kept its seat, so either could be the cause. Add --rotate."
    else:
        seat = fixed.games_by_seat.index(most := max(fixed.games_by_seat)) + 1
        text = f"Seat {best.seat} wins {edge}, where {percentage(edge.fair)} is a fair share."
        why = (
            f"Seat and player are confounded: {fixed.bot} had seat {seat} in {most:,} of "
            f"{counted(fixed.games, 'game')}, so either could be the cause. Have people change seats."
        )
    return Takeaway(topic="confounded", text=f"{text} {why}")


def _seats(report: BalanceReport, risk: float) -> Takeaway:
    edges = dict(enumerate(seat_edges(report, risk), 1))
    fair = percentage(1 / report.players)
    said = [f"seat {seat} has an advantage, and wins {edge}" for seat, edge in edges.items() if edge.low > 0]
    if report.players > 2:
        said += [f"seat {seat} is at a disadvantage, and wins {edge}" for seat, edge in edges.items() if edge.high < 0]
    if said:
        return Takeaway(topic="seats", found=True, text=f"S{'; '.join(said)[1:]}. A fair share is {fair}.")
    if report.all_level == report.finished:
        seen = "every game was a draw, or a win for all"
    else:
        seen = f"seat 1 wins {edges[1]}, where {fair} is a fair share"
    missed = f"An edge of up to {points(max(edge.reach for edge in edges.values()))} could have been missed."
    if len(report.by_bot) > 1 and report.seating != "recorded":
        missed += " Unequal bots hide more: to judge the seats, have one bot play itself."
    return Takeaway(topic="seats", found=False, text=f"No seat advantage found with these players: {seen}. {missed}")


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
        return Takeaway(topic="bots", found=True, text=f"{top} is stronger than {rival}, and {taken}.")
    if champion:
        text = (
            f"{top} is the strongest {noun}, and beats each of the others. Against {rival}, the closest, {top} {taken}."
        )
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
    return Takeaway(topic="bots", found=bool(beaten), text=text + f" {top} does beat {some_of(beaten)}." * bool(beaten))


def _breakdown(report: BalanceReport, breakdown: Breakdown, risk: float) -> Takeaway:
    """Each group is compared with all the other games."""
    groups, games = [group for group in breakdown.groups if group.games < report.finished], report.finished
    if not groups:
        return Takeaway(topic="breakdown", text=f"`{breakdown.by}` doesn't tell any of these games apart.")
    if max(report.win_share) == 1 or report.all_level == games:
        return Takeaway(topic="breakdown", text=f"Every game had the same result, whatever `{breakdown.by}` was.")
    seats = range(report.players if report.players > 2 else 1)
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
            f'Results differ by `{breakdown.by}`. In the games with "{group.label}", seat {at + 1} wins '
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


def with_margin(mean: float, margin: float | None) -> str:
    return f"{mean:z,.1f}" + (f" ({mean - margin:z,.1f} to {mean + margin:z,.1f})" if margin else "")


def _points(report: BalanceReport) -> Iterator[Takeaway]:
    """Where everybody always wins together, the score is the result."""
    if (total := report.totals[0]) and report.all_level == report.finished and (total.most or total.least):
        yield Takeaway(topic="score", text=f"The mean score is {with_margin(total.mean, total.margin)}.")


def _length(report: BalanceReport) -> Iterator[Takeaway]:
    if turns := report.length_in_turns:
        if turns.least == turns.most:
            text = f"Every finished game lasted {counted(turns.most, 'turn')}."
        else:
            text = f"A game lasts {with_margin(turns.mean, turns.margin)} turns on average, counting every player's"
            text += f", and nine in ten last from {turns.p5:,} to {turns.p95:,}." if turns.games >= 20 else "."
        yield Takeaway(topic="length", text=text)
    if (shared := report.shared_wins).games and report.all_level < report.finished:
        ends = f"{percentage(shared.low)} to {percentage(shared.high)}"
        yield Takeaway(topic="draws", text=f"{percentage(shared.share)} ({ends}) of games are drawn or shared.")


def _rarer(games: int) -> str:
    return f"under {percentage(most_if_never_seen(games)).lstrip('<')} of games"


def unfinished(report: BalanceReport) -> Iterator[Takeaway]:
    counts = f"{report.cut_off:,} of {counted(report.games, 'game')}"
    left_out = (
        "They are left out of the wins and the lengths."
        if report.finished
        else "So nothing can be said about who wins."
    )
    if report.seating == "recorded":
        if report.cut_off:
            yield Takeaway(topic="unfinished", text=f"In {counts} the record stops before the end. {left_out}")
    elif report.cut_off:
        share = Share.of(report.cut_off, report.games)
        text = (
            f"Some games don't end: {counts}, or {percentage(share.share)} ({percentage(share.low)} to "
            f"{percentage(share.high)}), were cut off at {counted(report.move_limit, 'move')}. {left_out}"
        )
        yield Takeaway(topic="unfinished", text=text)
    else:
        text = f"Every game ended. If play can go on for ever, it very likely does in {_rarer(report.games)}."
        yield Takeaway(topic="unfinished", text=text)


def _unused(counts: Iterable[tuple[str, int]]) -> list[str]:
    pairs = list(counts)
    used = {name for name, count in pairs if count}
    return [name for name in dict.fromkeys(name for name, _ in pairs) if name not in used]


def never_seen(reports: Sequence[BalanceReport]) -> Iterator[Takeaway]:
    """In any of the reports."""
    uses = ((report, use) for report in reports for use in report.move_use)
    moves = _unused((f"`{use.name}`", use.count + report.inferred * use.is_chance) for report, use in uses)
    finished = sum(report.finished for report in reports)
    endings = _unused((f'"{one.title}"', one.games) for report in reports for one in report.endings) if finished else []
    said = [
        f"the {noun}{'s' * (len(names) > 1)} {some_of(names)}"
        for noun, names in (("move", moves), ("ending", endings))
        if names
    ]
    if said:
        games = max(report.finished if endings else report.games for report in reports)
        rarity = f"If that can happen, it very likely does in {_rarer(games)}."
        yield Takeaway(topic="never", text=f"Never seen: {', and '.join(said)}. {rarity}")


def caveats(report: BalanceReport) -> Iterator[Takeaway]:
    if report.seating != "recorded" and set(report.bots) == {"random"}:
        text = "These players move at random, so good play may go differently. Try --bots mcts."
        yield Takeaway(topic="caveat", text=text)
    if report.inferred:
        text = f"The records leave out {counted(report.inferred, 'outcome')} of chance. No figure rests on them."
        yield Takeaway(topic="caveat", text=text)

"""The sentences that a report opens with.

A report as a whole raises a false alarm at most `RISK` of the time. The risk is split equally between the questions
that it asks, and within a question between the comparisons that it makes. A figure is quoted with the range that its
table gives it, and "none found" is never said beside ranges that suggest otherwise.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

from fuzznet_rules.language.phrases import counted, listed, sentence_case
from fuzznet_rules.playtest.reports import cards, plain_facts
from fuzznet_rules.playtest.reports.advantages import Edge, is_played_for_pay, pay_edges, seat_edges, with_decided
from fuzznet_rules.playtest.reports.breakdowns import breakdown_words
from fuzznet_rules.playtest.reports.estimates import (
    FEWEST_FOR_MEANS,
    TOO_CLOSE,
    percentage,
    points,
    sure_edge,
    sure_reach,
)
from fuzznet_rules.playtest.reports.model import BalanceReport, BotWins, Match, Side, Takeaway

RISK = 0.05
UNEVEN_SEATING = 0.2
Question: TypeAlias = Callable[[float], Takeaway]
"""A function that answers a question, given the risk that it may take."""


def answers(questions: Sequence[Question], report: BalanceReport) -> list[Takeaway]:
    risk = RISK - cards.CARD_RISK if report.cards else RISK
    return [question(risk / len(questions)) for question in questions]


def conclude(report: BalanceReport) -> list[Takeaway]:
    if report.seating == "recorded" and report.games == report.finished == 1:
        text = "One game can't show what is fair or usual. The tables say how it went."
        return [Takeaway(topic="caveat", text=text), *plain_facts.caveats(report)]
    questions: list[Question] = []
    if has_rivals(report) or is_played_for_pay(report):
        if fixed := confounded(report):
            questions.append(partial(_confounded, report, fixed))
        else:
            questions.append(partial(_paid_seats if is_played_for_pay(report) else _seats, report))
            questions += [partial(_strongest, report)] if report.matches and has_rivals(report) else []
    if len(report.payoffs_by_bot) > 1 and not confounded(report):
        questions.append(partial(_best_paid, report))
    if has_rivals(report) or (report.finished and (report.cooperative or report.payoffs)):
        questions += (partial(breakdown_words, report, one) for one in report.breakdowns)
    return [
        *((*cards.outliers(report.cards), *cards.unused(report.cards)) if report.cards else ()),
        *plain_facts.won_and_lost(report),
        *plain_facts.dealt_sides(report),
        *answers(questions, report),
        *plain_facts.mean_payoffs(report),
        *plain_facts.mean_score(report),
        *plain_facts.winning_margin(report),
        *plain_facts.length(report),
        *plain_facts.unfinished(report),
        *plain_facts.never_seen([report]),
        *plain_facts.guesses([report]),
        *plain_facts.caveats(report),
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


def _confounded(report: BalanceReport, fixed: BotWins, risk: float) -> Takeaway:
    paid = pay_edges(report, risk) if is_played_for_pay(report) else {}
    best, edge = max((paid or seat_edges(report, risk)).items(), key=lambda pair: pair[1].share)
    does = f"is paid {edge}, where {edge.fair:z,.2f}" if paid else f"wins {edge}, where {percentage(edge.fair)}"
    name = sentence_case(best.words)
    if report.seating == "fixed":
        seats = next((team.seats for team in report.teams if best.at + 1 in team.seats), [best.at + 1])
        bots = listed(dict.fromkeys(report.seats[seat - 1].bot for seat in seats))
        text = f"{name} ({bots}) {does} is a fair share."
        why = "Seat and bot are confounded: each bot kept its seat, so either could be the cause. Add --rotate."
    else:
        seat = fixed.games_by_seat.index(most := max(fixed.games_by_seat)) + 1
        text = f"{name} {does} is a fair share."
        why = (
            f"Seat and player are confounded: {fixed.bot} had seat {seat} in {most:,} of "
            f"{counted(fixed.games, 'game')}, so either could be the cause. Have people change seats."
        )
    return Takeaway(topic="confounded", text=f"{text} {why}")


def _uneven(edges: Mapping[Side, Edge], does: str) -> list[str]:
    said = [f"{side.words} has an advantage, and {does} {edge}" for side, edge in edges.items() if edge.verdict > 0]
    behind = ((side, edge) for side, edge in edges.items() if edge.verdict < 0 and len(edges) > 2)
    return said + [f"{side.words} is at a disadvantage, and {does} {edge}" for side, edge in behind]


def _doubtful(edges: Mapping[Side, Edge], does: str, fair: str) -> Takeaway | None:
    """The conclusion where no advantage can be claimed, but a range leaves out the fair share."""
    if not (leaning := [(side, edge) for side, edge in edges.items() if edge.lean]):
        return None
    side, edge = max(leaning, key=lambda pair: (pair[1].lean, abs(pair[1].share - pair[1].fair)))
    may = "have an advantage" if edge.lean > 0 else "be at a disadvantage"
    text = f"{sentence_case(side.words)} may {may}: it {does} {edge}, where {fair} is a fair share. {TOO_CLOSE}"
    return Takeaway(topic="seats", found=False, text=text)


def _paid_seats(report: BalanceReport, risk: float) -> Takeaway:
    """Says whether a seat has an advantage in pay, which is what counts where the rules state payoffs."""
    noun = "team" if report.teams else "seat"
    if not (edges := pay_edges(report, risk)):
        return Takeaway(topic="seats", text=f"There are too few games to compare the {noun}s' payoffs.")
    side, edge = next(iter(edges.items()))
    if said := _uneven(edges, "is paid"):
        text = f"{sentence_case('; '.join(said))}. A fair share is {edge.fair:z,.2f}."
        return Takeaway(topic="seats", found=True, text=text)
    if doubt := _doubtful(edges, "is paid", f"{edge.fair:z,.2f}"):
        return doubt
    seen = f"{side.words} is paid {edge}, where {edge.fair:z,.2f} is a fair share"
    missed = f"An edge of up to {max(one.reach for one in edges.values()):,.2f} could have been missed."
    text = f"No {noun} advantage found with these players: {seen}. {missed}{_unequal_bots(report)}"
    return Takeaway(topic="seats", found=False, text=text)


def _unequal_bots(report: BalanceReport) -> str:
    are_unequal = len(report.by_bot) > 1 and report.seating != "recorded"
    return " Unequal bots hide more: to judge the seats, have one bot play itself." if are_unequal else ""


def _seats(report: BalanceReport, risk: float) -> Takeaway:
    edges, fair = seat_edges(report, risk), percentage(report.fair_share)
    said = _uneven(edges, "wins")
    if said:
        return Takeaway(topic="seats", found=True, text=f"{sentence_case('; '.join(said))}. A fair share is {fair}.")
    if doubt := _doubtful(edges, "wins", fair):
        return doubt
    if not report.is_contested:
        seen = "every game was a draw, or a win for all" + (", or for nobody" if report.unwon else "")
    else:
        seen = f"{report.sides[0].words} wins {edges[report.sides[0]]}, where {fair} is a fair share"
    missed = f"An edge of up to {points(max(edge.reach for edge in edges.values()))} could have been missed."
    missed += _unequal_bots(report)
    text = f"No {'team' if report.teams else 'seat'} advantage found with these players: {seen}. {missed}"
    return Takeaway(topic="seats", found=False, text=text)


def _match_edge(match: Match, bot: str, risk: float) -> Edge:
    share, fair = (match.share, match.fair_share) if match.bots[0] == bot else (1 - match.share, 1 - match.fair_share)
    share, ends = share if match.wins else fair, match.ends if match.bots[0] == bot else (1 - match.high, 1 - match.low)
    edge = Edge(share, *ends, fair, sure_edge(share * match.wins, match.wins, match.level, fair, risk))
    part = share * match.wins - fair * match.level
    return with_decided(edge, part, match.wins - match.level, fair) if match.level else edge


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
        if len(edges) == len(records) - 1 and all(edge.verdict > 0 for edge in edges.values())
    )
    champion = next(beats_all, None)
    top = champion or next(iter(records))
    rival, edge = min(records[top].items(), key=lambda pair: (pair[1].verdict, pair[1].sure[0]))
    taken = f"takes, of the wins between them, {edge}" if edge.decided else f"takes {edge} of the wins between them"
    taken += f", where {percentage(edge.fair)} is even"
    if champion and len(records) == 2:
        better = "wins more often" if report.payoffs else "is stronger"
        return Takeaway(topic="bots", found=True, text=f"{top} {better} than {rival}, and {taken}.")
    if champion:
        best = "wins most often" if report.payoffs else f"is the strongest {noun}"
        text = f"{top} {best}, and beats each of the others. Against {rival}, the closest, {top} {taken}."
        return Takeaway(topic="bots", found=True, text=text)
    if edge.verdict < 0:
        text = f"No {noun} beats all the others. {top} wins the most, but loses to {rival}, and {taken}."
        return Takeaway(topic="bots", found=True, text=text)
    if edge.verdict > 0:
        text = f"{top} wins the most, but has not met everybody. Against {rival}, the closest, {top} {taken}."
        return Takeaway(topic="bots", found=True, text=text)
    if edge.lean:
        text = f"{top} may be {'ahead of' if edge.lean > 0 else 'behind'} {rival}: it {taken}. {TOO_CLOSE}"
    else:
        text = f"No difference found between {top} and {rival}: {top} {taken}. "
        text += f"A lead of up to {points(edge.reach)} could have been missed."
    beaten = [name for name, one in records[top].items() if one.verdict > 0]
    text += f" {top} does beat {plain_facts.some_of(beaten)}." if beaten else ""
    return Takeaway(topic="bots", found=bool(beaten), text=text)


def _best_paid(report: BalanceReport, risk: float) -> Takeaway:
    """Says which bot is paid the most. One bot's gain may be another's loss, so their margins are added up, which is
    safe however they are related."""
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
    if gap > (first.margin or 0) + (second.margin or 0):
        text = f"{first.bot} may be paid the most: {means} for {second.bot}. {TOO_CLOSE}"
        return Takeaway(topic="bot_payoffs", found=False, text=text)
    text = f"No difference found between the payoffs of {first.bot} and {second.bot}: {means}. "
    text += f"One of up to {gap + reach:,.2f} could have been missed."
    return Takeaway(topic="bot_payoffs", found=False, text=text)

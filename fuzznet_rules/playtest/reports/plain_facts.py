"""The sentences of a report that say what happened, and claim no difference."""

from collections.abc import Iterable, Iterator, Sequence

from fuzznet_rules.language.phrases import counted, listed, sentence_case
from fuzznet_rules.playtest.reports.estimates import Share, most_if_never_seen, percentage
from fuzznet_rules.playtest.reports.model import BalanceReport, DealtSideWins, Takeaway


def some_of(items: Sequence[str], most: int = 6) -> str:
    return listed([*items[: most - 1], f"{len(items) - most + 1} more"] if len(items) > most else items)


def won_and_lost(report: BalanceReport) -> Iterator[Takeaway]:
    if (result := report.cooperative) and report.finished:
        drawn = f", {result.drawn.with_range} are drawn," if result.drawn.games else ""
        text = f"{result.won.with_range} of games are won{drawn} and {result.lost.with_range} are lost."
        if report.players > 1:
            text = f"The players win or lose together. {text}"
        yield Takeaway(topic="cooperative", text=text)
    if report.no_winner and report.unwon:
        yield Takeaway(topic="no_winner", text=f"Nobody wins {report.no_winner.with_range} of games.")
    if report.won_by_all and report.won_by_all.games:
        yield Takeaway(topic="won_by_all", text=f"Everybody wins {report.won_by_all.with_range} of games.")


def dealt_sides(report: BalanceReport) -> Iterator[Takeaway]:
    def told(side: DealtSideWins) -> str:
        among = f" of the {counted(side.games, 'game')} that it is in" if side.games < report.finished else ""
        return f"{side.words} wins {side.with_range}{among}"

    if report.dealt_sides:
        yield Takeaway(topic="dealt_sides", text=f"{sentence_case('; '.join(map(told, report.dealt_sides)))}.")


def with_margin(mean: float, margin: float | None, places: int = 1) -> str:
    ends = f" ({mean - margin:z,.{places}f} to {mean + margin:z,.{places}f})" if margin else ""
    return f"{mean:z,.{places}f}{ends}"


def mean_payoffs(report: BalanceReport) -> Iterator[Takeaway]:
    """The sentence on the mean payoffs. Seats that were paid alike are told together."""
    alike: dict[str, list[str]] = {}
    for seat, paid in enumerate(report.payoffs, 1):
        if paid:
            alike.setdefault(with_margin(paid.mean, paid.margin, 2), []).append(str(seat))
    if len(alike) == 1 and all(report.payoffs):
        yield Takeaway(topic="payoffs", text=f"The mean payoff is {next(iter(alike))}.")
    elif alike:
        means = (f"{mean} for {'seats' if len(seats) > 1 else 'seat'} {listed(seats)}" for mean, seats in alike.items())
        yield Takeaway(topic="payoffs", text=f"The mean payoff is {'; '.join(means)}.")


def mean_score(report: BalanceReport) -> Iterator[Takeaway]:
    """The sentence on the mean score, which is the result where everybody always wins together."""
    total, is_shared = report.totals[0], report.cooperative or report.all_level == report.finished
    if total and is_shared and (total.most or total.least) and report.payoffs != report.totals:
        whose = " of seat 1" if report.cooperative and any(one != total for one in report.totals) else ""
        text = f"The mean score{whose} is {with_margin(total.mean, total.margin)}"
        yield Takeaway(topic="score", text=f"{text}, and lower is better." if report.lowest_wins else f"{text}.")


def length(report: BalanceReport) -> Iterator[Takeaway]:
    if turns := report.length_in_turns:
        if turns.least == turns.most:
            text = f"Every finished game lasted {counted(turns.most, 'turn')}."
        else:
            text = f"A game lasts {with_margin(turns.mean, turns.margin)} turns on average, counting every player's"
            text += f", and nine in ten last from {turns.p5:,} to {turns.p95:,}." if turns.games >= 20 else "."
        yield Takeaway(topic="length", text=text)
    if report.shared_wins.games and len(report.sides) > 1 and report.all_level < report.finished:
        yield Takeaway(topic="draws", text=f"{report.shared_wins.with_range} of games are drawn or shared.")


def winning_margin(report: BalanceReport) -> Iterator[Takeaway]:
    """The sentence on how close the games are."""
    if (lead := report.winning_margin) and report.has_points:
        where = (
            f"In the {counted(lead.games, 'game')} that went to the scores, the"
            if lead.games < report.finished
            else "The"
        )
        if lead.least == lead.most:
            text = f"{where} winning margin is always {counted(lead.most, 'point')}."
        else:
            text = f"{where} winning margin is {with_margin(lead.mean, lead.margin, 2)} points on average, "
            text += (
                f"and at most {lead.median:,} in half of them."
                if lead.games < report.finished
                else f"and at most {lead.median:,} in half of the games."
            )
        yield Takeaway(topic="margin", text=text)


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
    """The sentence on the moves and endings that were never seen in any of the reports."""
    uses = ((report, use) for report in reports for use in report.move_use)
    moves = _unused(
        (report.move_words(use, f"`{use.name}`"), use.count + report.inferred * use.is_chance) for report, use in uses
    )
    finished = sum(report.finished for report in reports)
    endings = _unused((f'"{one.title}"', one.games) for report in reports for one in report.endings) if finished else []
    said = [
        f"the {noun}{'s' if len(names) > 1 else ''} {some_of(names)}"
        for noun, names in (("move", moves), ("ending", endings))
        if names
    ]
    if said:
        games = max(report.finished if endings else report.games for report in reports)
        rarity = f"If that can happen, it very likely does in {_rarer(games)}."
        yield Takeaway(topic="never", text=f"Never seen: {', and '.join(said)}. {rarity}")


def guesses(reports: Sequence[BalanceReport]) -> Iterator[Takeaway]:
    """The sentence on how tree search guessed at the secrets, in all the reports together."""
    searches, alone = sum(one.searches or 0 for one in reports), sum(one.by_view_alone or 0 for one in reports)
    thought = f"the {counted(searches, 'move')} that it thought about"
    if alone:
        text = (
            f"For {alone:,} of {thought}, or {percentage(alone / searches)}, tree search matched its guesses at the "
            "secrets to the seat's view alone, and not to all that it had seen. It may play worse there."
        )
        yield Takeaway(topic="search", text=text)
    elif searches:
        text = f"For all of {thought}, tree search matched its guesses at the secrets to all that the seat had seen."
        yield Takeaway(topic="search", text=text)


def caveats(report: BalanceReport) -> Iterator[Takeaway]:
    if report.seating != "recorded" and set(report.bots) == {"random"}:
        text = "These players move at random, so good play may go differently. Try --bots learner."
        yield Takeaway(topic="caveat", text=text)
    if report.inferred:
        text = f"The records leave out {counted(report.inferred, 'outcome')} of chance. No figure rests on them."
        yield Takeaway(topic="caveat", text=text)

"""Sets the reports of several cases side by side, and says how they differ."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from fuzznet_rules.ir.variant import SettingValue, setting_text
from fuzznet_rules.language.phrases import counted, listed, sentence_case
from fuzznet_rules.playtest.reports import conclusions as said
from fuzznet_rules.playtest.reports import plain_facts
from fuzznet_rules.playtest.reports.advantages import is_played_for_pay, pay_edges, seat_edges
from fuzznet_rules.playtest.reports.cards import outliers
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
from fuzznet_rules.playtest.reports.model import BalanceReport, Sweep, Takeaway
from fuzznet_rules.playtest.reports.ranking import Wish, rank

Counts = dict[str, tuple[float, float]]
"""By case: a part, and the games that it is a part of."""


def compare(
    cases: Sequence[dict[str, SettingValue]], reports: list[BalanceReport], wishes: Sequence[Wish] = ()
) -> Sweep:
    axes = list(dict.fromkeys(name for case in cases for name in case))
    sweep = Sweep(
        setting=",".join(axes),
        values=[
            case[axes[0]]
            if list(case) == axes[:1] == axes
            else ",".join(setting_text(case.get(name, "")) for name in axes)
            for case in cases
        ],
        cases=list(cases),
        wanted=list(map(str, wishes)),
        ranking=rank(reports, wishes) if wishes else [],
        games=sum(report.games for report in reports),
        moves=sum(report.moves for report in reports),
        seconds=sum(report.seconds for report in reports),
        reports=reports,
    )
    named = dict(zip(sweep.labels, reports, strict=True))
    finished = {label: report for label, report in named.items() if report.finished}
    overall = reports[0].model_copy(update={"inferred": sum(report.inferred for report in reports)})
    sweep.conclusions = [
        *_best(sweep),
        *(found for label, one in named.items() if one.cards for found in outliers(one.cards, f"With {label}. ")),
        *said.answers(list(_questions(finished)), reports[0]),
        *_unfinished(named),
        *plain_facts.never_seen(reports),
        *plain_facts.guesses(reports),
        *plain_facts.caveats(overall),
    ]
    return sweep


def _best(sweep: Sweep) -> Iterator[Takeaway]:
    if sweep.ranking:
        first, *others = sweep.ranking
        report, labels = sweep.reports[first.case], sweep.labels
        shares = listed([percentage(report.win_share[side.at]) for side in report.sides])
        won = f"It is won in {shares} of games" if report.cooperative else f"Its seats win {shares}"
        won = f"Its teams win {shares}" if report.teams else won
        text = f"Closest to {listed(sweep.wanted)}: {labels[first.case]}."
        if turns := report.length_in_turns:
            text += f" {won}, and it lasts {plain_facts.with_margin(turns.mean, turns.margin)} turns."
        for one in report.measures:
            if one.at_end and any(wish.startswith(f"{one.name}=") for wish in sweep.wanted):
                text += f' "{one.title}" ends at {plain_facts.with_margin(one.at_end.mean, one.at_end.margin)}.'
        if close := [labels[one.case] for one in others if one.low <= first.high]:
            text += f" With this many games it is too close to call against {_some_cases(close)}."
        yield Takeaway(topic="ranking", text=text)


def _some_cases(labels: Sequence[str]) -> str:
    return plain_facts.some_of([f"({label})" if "," in label else label for label in labels], 4)


def _questions(reports: Mapping[str, BalanceReport]) -> Iterator[said.Question]:
    contested = {label: report for label, report in reports.items() if said.has_rivals(report)}
    paid = {label: report for label, report in reports.items() if is_played_for_pay(report)}
    if any(map(said.confounded, (contested | paid).values())):
        is_recorded = any(one.seating == "recorded" for one in reports.values())
        noun, advice = ("player", "Have people change seats.") if is_recorded else ("bot", "Add --rotate.")
        text = f"Seat and {noun} are confounded, so a seat's wins are also those of whoever sat there. {advice}"
        yield lambda _: Takeaway(topic="confounded", text=text)
    elif contested or paid:
        yield partial(_seats, contested | paid)
    by_side: dict[str, Counts] = {}
    for label, side in ((label, side) for label, report in reports.items() for side in report.dealt_sides):
        by_side.setdefault(f"the share of games won by {side.words}", {})[label] = side.won, side.games
    if by_side := _varying(by_side):
        yield partial(_shares, "dealt_sides", "the dealt sides' shares of the wins", by_side)
    together = {label: (one.cooperative.won.games, one.finished) for label, one in reports.items() if one.cooperative}
    if won := _varying({"the share of games won": dict(together)}):
        yield partial(_shares, "wins", "the share of games won", won)
    if len({tuple(report.sides) for report in contested.values()}) == 1 and len(contested) > 1:
        by_seat: dict[str, Counts] = {
            f"{side.words}'s share of the wins": {
                label: (one.win_share[side.at] * one.finished, one.finished) for label, one in contested.items()
            }
            for side in max((one.telling_sides for one in contested.values()), key=len)
        }
        whose = "teams" if any(one.teams for one in contested.values()) else "seats"
        yield partial(_shares, "wins", f"the {whose}' shares of the wins", by_seat)
        by_bot: dict[str, Counts] = {}
        for label, report in contested.items():
            for one in report.by_bot if report.seating in ("rotated", "round robin") and report.matches else ():
                by_bot.setdefault(f"{one.bot}'s share of the wins", {})[label] = one.share * one.games, one.games
        if by_bot := _varying(by_bot):
            yield partial(_shares, "bots", "the bots' shares of the wins", by_bot)
    if means := _paid(reports):
        yield partial(_payoffs, means)
    lengths = {label: one.length_in_turns for label, one in reports.items() if one.length_in_turns}
    if len(lengths) > 1:
        yield partial(_lengths, lengths)
    endings = {
        "the share of draws": {
            label: (float(one.shared_wins.games), float(one.finished)) for label, one in reports.items()
        }
    }
    endings["the share of games that nobody wins"] = {
        label: (one.unwon, one.finished) for label, one in reports.items() if not one.cooperative
    }
    endings["the share of games that everybody wins"] = {
        label: (one.won_by_all.games if one.won_by_all else 0, one.finished)
        for label, one in reports.items()
        if not one.cooperative
    }
    for label, report in reports.items():
        for ending in report.endings:
            endings.setdefault(f'the share of the ending "{ending.title}"', {})[label] = ending.games, report.finished
    if endings := _varying(endings):
        yield partial(_shares, "endings", "how games end", endings)


def _varying(figures: Mapping[str, Counts]) -> dict[str, Counts]:
    """The figures, without what only one case has, and what never or always happens."""
    counted_in = {name: {label: pair for label, pair in counts.items() if pair[1]} for name, counts in figures.items()}
    return {
        name: counts
        for name, counts in counted_in.items()
        if len(counts) > 1 and 0 < sum(part for part, _ in counts.values()) < sum(games for _, games in counts.values())
    }


def _seats(reports: Mapping[str, BalanceReport], risk: float) -> Takeaway:
    """Says whether the seats are uneven in any case. A case with payoffs is judged by them."""
    paid = {label for label, report in reports.items() if is_played_for_pay(report)}
    edges = {
        label: own
        for label, report in reports.items()
        if (own := (pay_edges if label in paid else seat_edges)(report, risk / len(reports)))
    }
    noun = "team" if all(report.teams for report in reports.values()) else "seat"
    if not edges:
        return Takeaway(topic="seats", text=f"There are too few games to compare the {noun}s' payoffs.")
    uneven = [label for label, own in edges.items() if any(edge.verdict for edge in own.values())]
    doubtful = [label for label, own in edges.items() if any(edge.lean for edge in own.values())]
    others = [
        (label in paid, edge.reach) for label, own in edges.items() if label not in uneven for edge in own.values()
    ]
    reaches = [f"{reach:,.2f} in pay" if is_paid else points(reach) for is_paid, reach in dict(sorted(others)).items()]
    missed = f"an edge of up to {' or '.join(reaches)} could have been missed"
    if not (uneven or doubtful):
        return Takeaway(topic="seats", found=False, text=f"No {noun} advantage found in any case, though {missed}.")
    seen = ((label, side, edge) for label in uneven or doubtful for side, edge in edges[label].items())
    label, side, edge = max(
        (one for one in seen if (one[2].verdict if uneven else one[2].lean)),
        key=lambda one: one[2].sure[0] / (1 if one[0] in paid else one[2].fair),
    )
    does = (
        f"is paid {edge}, where {edge.fair:z,.2f}" if label in paid else f"wins {edge}, where {percentage(edge.fair)}"
    )
    if not uneven:
        text = f"The {noun}s may be uneven with {_some_cases(doubtful)}. "
        text += f"With {label}, {side.words} {does} is a fair share."
        return Takeaway(topic="seats", found=False, text=f"{text} {TOO_CLOSE}")
    text = (
        f"The {noun}s are uneven {'in every case' if len(uneven) == len(reports) else f'with {_some_cases(uneven)}'}. "
        f"With {label}, {side.words} {does} is a fair share."
    )
    return Takeaway(topic="seats", found=True, text=f"{text} Elsewhere {missed}." if others else text)


def _pairs(count: int) -> int:
    return count * (count - 1) // 2


def _shares(topic: str, subject: str, figures: Mapping[str, Counts], risk: float) -> Takeaway:
    """Says whether shares differ between the cases. Only each figure's highest and lowest cases are compared, but at a
    risk that allows for every pair."""
    each, gaps = risk / sum(_pairs(len(counts)) for counts in figures.values()), []
    for name, counts in figures.items():
        shares = {label: part / games for label, (part, games) in counts.items()}
        least, *_, most = sorted(shares, key=shares.__getitem__)
        low, high = sure_gap(counts[most], counts[least], each)
        ends = f"{percentage(shares[most])} with {most}, and {percentage(shares[least])} with {least}"
        gap = gap_words(shares[most] - shares[least], low, high)
        gaps.append(
            (low, high, f"{sentence_case(name) if topic != 'bots' else name} is {ends}: a difference of {gap}.")
        )
    if (clearest := max(gaps))[0] > 0:
        return Takeaway(topic=topic, found=True, text=clearest[2])
    if any(are_apart(Share.of(*pair).ends for pair in counts.values()) for counts in figures.values()):
        return Takeaway(topic=topic, found=False, text=f"The cases may differ in {subject}. {TOO_CLOSE}")
    missed = points(min(1, max(high for _, high, _ in gaps)))
    return Takeaway(
        topic=topic,
        found=False,
        text=f"No difference found between the cases in {subject}. One of up to {missed} could have been missed.",
    )


def _lengths(lengths: Mapping[str, Spread], risk: float) -> Takeaway:
    if len(values := {value for one in lengths.values() for value, _ in one.histogram}) == 1:
        return Takeaway(topic="length", text=f"Every finished game lasted {counted(values.pop(), 'turn')}.")
    least, *_, most = sorted(lengths, key=lambda label: lengths[label].mean)
    ends = f"{lengths[most].mean:,.1f} turns with {most}, and {lengths[least].mean:,.1f} with {least}"
    if min(lengths[most].games, lengths[least].games) < FEWEST_FOR_MEANS:
        return Takeaway(topic="length", text=f"A game lasted {ends}, but that is from too few games to compare.")
    low, high = sure_gap_of_means(lengths[most], lengths[least], risk / _pairs(len(lengths)))
    if low > 0:
        gap = f"{lengths[most].mean - lengths[least].mean:,.1f} ({low:,.1f} to {high:,.1f})"
        return Takeaway(topic="length", found=True, text=f"A game lasts {ends}: a difference of {gap}.")
    if are_apart(one.ends for one in lengths.values()):
        return Takeaway(topic="length", found=False, text=f"The cases may differ in length: {ends}. {TOO_CLOSE}")
    text = f"No difference found in length, which is about {lengths[most].mean:,.0f} turns. "
    text += f"One of up to {high:,.1f} could have been missed."
    return Takeaway(topic="length", found=False, text=text)


def _paid(reports: Mapping[str, BalanceReport]) -> dict[str, dict[str, Spread]]:
    """By case, the payoffs of each seat that can be compared. Where all are paid alike, one stands for them."""
    is_alike = all(one.cooperative and one.payoffs[1:] == one.payoffs[:-1] for one in reports.values())
    found: dict[str, dict[str, Spread]] = {}
    for label, report in reports.items():
        for seat, paid in enumerate(report.payoffs[: 1 if is_alike else None], 1):
            if paid and paid.games >= FEWEST_FOR_MEANS:
                found.setdefault("The mean payoff" if is_alike else f"Seat {seat}'s mean payoff", {})[label] = paid
    return {name: cases for name, cases in found.items() if len(cases) > 1}


def _payoffs(figures: Mapping[str, Mapping[str, Spread]], risk: float) -> Takeaway:
    each, gaps = risk / sum(_pairs(len(cases)) for cases in figures.values()), []
    for name, cases in figures.items():
        means = {label: one.mean for label, one in cases.items()}
        least, *_, most = sorted(means, key=means.__getitem__)
        low, high = sure_gap_of_means(cases[most], cases[least], each)
        ends = f"{means[most]:z,.2f} with {most}, and {means[least]:z,.2f} with {least}"
        gap = f"{means[most] - means[least]:,.2f} ({low:,.2f} to {high:,.2f})"
        gaps.append((low, high, f"{name} is {ends}: a difference of {gap}."))
    if (clearest := max(gaps))[0] > 0:
        return Takeaway(topic="payoffs", found=True, text=clearest[2])
    if any(are_apart(one.ends for one in cases.values()) for cases in figures.values()):
        return Takeaway(topic="payoffs", found=False, text=f"The cases may differ in payoffs. {TOO_CLOSE}")
    missed = max(high for _, high, _ in gaps)
    text = f"No difference found between the cases in payoffs. One of up to {missed:,.2f} could have been missed."
    return Takeaway(topic="payoffs", found=False, text=text)


def _unfinished(reports: Mapping[str, BalanceReport]) -> Iterator[Takeaway]:
    label, worst = max(reports.items(), key=lambda pair: pair[1].cut_off / pair[1].games)
    if not worst.cut_off:
        worst = min(reports.values(), key=lambda report: report.games)
    count = sum(bool(report.cut_off) for report in reports.values())
    for one in plain_facts.unfinished(worst):
        where = f" That is with {label}" + (f", the worst of {counted(count, 'case')} with any." if count > 1 else ".")
        yield Takeaway(topic=one.topic, text=one.text + where if count else one.text)

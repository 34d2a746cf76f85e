"""What a position at rest is worth to each seat, for bots that look ahead."""

from array import array
from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Floats, Ints, floats, ints
from fuzznet_rules.ir import build

_FADING, _FOR_PROGRESS = 0.9, 0.3


class Appraisal(NamedTuple):
    survey: int
    values: Ints
    """Each seat's lead flag, and then what each seat plays for: its payoff, or its side's total, with higher better."""
    worth: Floats
    """By seat, from 1."""
    sides: Ints
    """By seat from 0, the first of it and its partners."""
    least_paid: int
    most_paid: int
    """They are equal unless the rules state payoffs."""
    progress: int
    """In a co-operative game with a score, the survey of that score above its lowest; or else -1."""
    best_progress: int
    on_the_way: Floats
    """In a simulation: the score at each rest so far, each counting for less than the one before; and the share that is
    left for those to come."""


def appraisal_of(backend: Backend, *, wanted: bool) -> Appraisal:
    """Unless they are wanted, nothing is compiled."""
    program, contest = backend.program, backend.program.contest
    least, most = (
        min((one.low for one in contest.payoffs), default=0),
        max((one.high for one in contest.payoffs), default=0),
    )
    points = [build.scale(total, -1 if contest.lowest_wins else 1) for total in contest.compared]
    if contest.is_cooperative:
        points = [build.total(dict.fromkeys(points))] * program.players
    survey = backend.add_survey((*program.leaders, *(contest.payoffs if least < most else points))) if wanted else 0
    sides = array("q", [contest.side_of(seat)[0] - 1 for seat in range(1, program.players + 1)])
    shared = build.shift(points[0], -points[0].low)
    progress = backend.add_survey([shared]) if wanted and contest.is_cooperative and shared.high else -1
    values, worth = ints(2 * program.players), floats(1 + program.players)
    return Appraisal(survey, values, worth, sides, least, most, progress, shared.high, floats(2))


def note_rest(backend: Backend, appraisal: Appraisal, arena: Arena) -> None:
    """Careless play loses most co-operative games, so how they end says little. How they went on the way says more."""
    if appraisal.progress >= 0 and backend.survey(appraisal.progress, arena, 0, appraisal.values) != FAULT:
        share = appraisal.on_the_way[1] * (1.0 if backend.is_over(arena, 0) else 1.0 - _FADING)
        appraisal.on_the_way[0] += share * appraisal.values[0] / appraisal.best_progress
        appraisal.on_the_way[1] -= share


def add_progress(appraisal: Appraisal) -> None:
    for seat in range(1, len(appraisal.worth) if appraisal.progress >= 0 else 0):
        appraisal.worth[seat] += _FOR_PROGRESS * (appraisal.on_the_way[0] - appraisal.worth[seat])


def _squashed(points: float, scale: float) -> float:
    return 0.5 + 0.5 * points / (abs(points) + scale)


def judge(backend: Backend, appraisal: Appraisal, arena: Arena, slot: int, for_lead: float, for_points: float) -> int:
    """Fills `worth`, from 0 to 1, and returns the winners as a bit for each seat from bit 1, or `FAULT`.

    The two weights are for the lead over the best rival and for the seat's own points. The rest is for the win.
    Where the rules state payoffs, those alone count, and no winners are returned."""
    if backend.survey(appraisal.survey, arena, slot, appraisal.values) == FAULT:
        return FAULT
    values, players, count, winners = appraisal.values, len(appraisal.worth) - 1, 0, 0
    if appraisal.least_paid < appraisal.most_paid:
        for seat in range(players):
            paid = values[players + seat] - appraisal.least_paid
            appraisal.worth[seat + 1] = paid / (appraisal.most_paid - appraisal.least_paid)
        return 0
    for seat in range(players):
        count += values[seat] if appraisal.sides[seat] == seat else 0
        winners |= values[seat] << seat + 1
    for seat in range(players):
        rival, found = 0, False
        for other in range(players):
            if appraisal.sides[other] != appraisal.sides[seat] and (not found or values[players + other] > rival):
                rival, found = values[players + other], True
        points = float(values[players + seat])
        appraisal.worth[seat + 1] = (
            (1.0 - for_lead - for_points) * values[seat] / max(count, 1)
            + for_lead * _squashed(points - float(rival), 4.0)
            + for_points * _squashed(points, 20.0)
        )
    return winners

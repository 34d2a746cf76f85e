"""What a position at rest is worth to each seat, for bots that look ahead. It is read from the game's result.

Seats play for their *stakes* where there are any: the payoffs, or the score of a side that can only win. Otherwise a
win is worth 1 however many have it, a draw is a win divided between those who draw, and a loss is worth 0.
"""

from array import array
from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Floats, Ints, floats, ints
from fuzznet_rules.ir import build
from fuzznet_rules.ir.results import DRAWN, LOST, WON, Decider

LOSERS = 31
"""The shift to the losers' bits. `judge` has a bit for each winner, from bit 1, and this much higher for each loser."""
_FADING, _FOR_PROGRESS = 0.9, 0.3
_UNFINISHED = 0.5
"""What is left of a win that hasn't happened yet. With any lead, that is less than a real win with none."""
_OF_A_STAKE, _OF_A_WIN = 0.01, 2e-4


class Appraisal(NamedTuple):
    survey: int
    values: Ints
    """Each seat's fate, and then its stake or else its side's total, with higher better."""
    worth: Floats
    """What the position is worth to each seat, from 1."""
    sides: Ints
    """By seat from 0, the first seat of its side."""
    has_rivals: bool
    least_paid: int
    most_paid: int
    """The highest stake, which equals `least_paid` unless there are stakes."""
    midway: Ints
    """In a simulation: as `values` half way to the horizon, and then whether that has been noted."""
    progress: int
    """In a co-operative game with a score, the survey of that score above its lowest; or else -1."""
    best_progress: int
    on_the_way: Floats
    """In a simulation: the score at each rest so far, each counting for less than the one before; and the share that is
    left for those to come."""


def appraisal_of(backend: Backend, *, wanted: bool) -> Appraisal:
    """Room to appraise positions. Unless appraisals are `wanted`, nothing is compiled."""
    program, contest, result = backend.program, backend.program.contest, backend.program.result
    points = [build.scale(total, -1 if contest.lowest_wins else 1) for total in contest.compared]
    if contest.is_cooperative:
        points = [build.total(dict.fromkeys(points))] * program.players
    has_rivals = len(contest.sides) > 1
    always_wins = not has_rivals and set(result.deciders) <= {Decider.TOTAL, Decider.TIE_BREAK}
    stakes = result.payoffs or (points if always_wins else ())
    least, most = min((one.low for one in stakes), default=0), max((one.high for one in stakes), default=0)
    shared = build.shift(points[0], -points[0].low)
    return Appraisal(
        survey=backend.add_survey((*result.fates, *(stakes if least < most else points))) if wanted else 0,
        values=ints(2 * program.players),
        worth=floats(1 + program.players),
        sides=array("q", [contest.side_of(seat)[0] - 1 for seat in range(1, program.players + 1)]),
        has_rivals=has_rivals,
        least_paid=least,
        most_paid=most,
        midway=ints(2 * program.players + 1),
        progress=backend.add_survey([shared]) if wanted and contest.is_cooperative and shared.high else -1,
        best_progress=shared.high,
        on_the_way=floats(2),
    )


def _sliver(appraisal: Appraisal) -> float:
    """An amount of worth so small that it only chooses between results that are otherwise alike."""
    width = appraisal.most_paid - appraisal.least_paid
    return _OF_A_STAKE / width if width > 0 else _OF_A_WIN


def endless(appraisal: Appraisal) -> float:
    """The worth of a game that never ends. It is below any win, draw or gain. Rivals would rather go on than lose, but
    a side with none would rather finish."""
    least, most = appraisal.least_paid, appraisal.most_paid
    if appraisal.has_rivals and least == most:
        return _sliver(appraisal)
    return (-least / (most - least) if appraisal.has_rivals and least < 0 < most else 0.0) - _sliver(appraisal)


def start_appraisal(appraisal: Appraisal) -> None:
    """Resets the appraisal before each simulation."""
    appraisal.on_the_way[0], appraisal.on_the_way[1] = 0.0, 1.0
    appraisal.midway[len(appraisal.values)] = 0


def note_rest(backend: Backend, appraisal: Appraisal, arena: Arena, is_past_midway: bool) -> None:
    """Notes how a simulation stands at a rest. Careless play loses most co-operative games, so how they end says
    little. How they went on the way says more."""
    if appraisal.progress >= 0 and backend.survey(appraisal.progress, arena, 0, appraisal.values) != FAULT:
        share = appraisal.on_the_way[1] * (1.0 if backend.is_over(arena, 0) else 1.0 - _FADING)
        appraisal.on_the_way[0] += share * appraisal.values[0] / appraisal.best_progress
        appraisal.on_the_way[1] -= share
    noted = len(appraisal.values)
    if is_past_midway and appraisal.least_paid < appraisal.most_paid and appraisal.midway[noted] == 0:
        appraisal.midway[noted] = int(backend.survey(appraisal.survey, arena, 0, appraisal.midway) != FAULT)


def add_the_way_there(appraisal: Appraisal, length: float) -> None:
    """Adjusts `worth` for how a simulation went. `length` is its share of the longest."""
    for seat in range(1, len(appraisal.worth)):
        if appraisal.worth[seat] > endless(appraisal):
            appraisal.worth[seat] -= 0.5 * _sliver(appraisal) * length
        if appraisal.progress >= 0:
            appraisal.worth[seat] += _FOR_PROGRESS * (appraisal.on_the_way[0] - appraisal.worth[seat])


def _squashed(points: float, scale: float) -> float:
    return 0.5 + 0.5 * points / (abs(points) + scale)


def _judge_stakes(appraisal: Appraisal, is_over: bool) -> None:
    """Fills `worth` from the stakes. A simulation that stops with them as they stood half way is taken never to end."""
    values, players = appraisal.values, len(appraisal.worth) - 1
    is_stuck = not is_over
    for seat in range(players):
        is_stuck = is_stuck and values[players + seat] == appraisal.midway[players + seat]
    for seat in range(players):
        paid = (values[players + seat] - appraisal.least_paid) / (appraisal.most_paid - appraisal.least_paid)
        appraisal.worth[seat + 1] = endless(appraisal) if is_stuck else paid + 0.01 * _sliver(appraisal) * values[seat]


def judge(backend: Backend, appraisal: Appraisal, arena: Arena, slot: int, for_lead: float, for_points: float) -> int:
    """Fills `worth`, from about 0 to 1. Returns `FAULT`, or the bits of the seats that can hope for no more than this
    win, and of those that would prefer anything to this loss.

    The two weights are for the lead over the best rival and for the seat's own points. The rest is for the win."""
    if backend.survey(appraisal.survey, arena, slot, appraisal.values) == FAULT:
        return FAULT
    values, players, drawing, fates = appraisal.values, len(appraisal.worth) - 1, 0, 0
    is_over = backend.is_over(arena, slot)
    if appraisal.least_paid < appraisal.most_paid:
        _judge_stakes(appraisal, is_over)
        return 0
    for seat in range(players):
        drawing += int(values[seat] == DRAWN and appraisal.sides[seat] == seat)
        fates |= int(values[seat] == WON) << seat + 1
        fates |= int(values[seat] == LOST and appraisal.has_rivals) << LOSERS + seat + 1
    for seat in range(players):
        rival, found = 0, False
        for other in range(players):
            if appraisal.sides[other] != appraisal.sides[seat] and (not found or values[players + other] > rival):
                rival, found = values[players + other], True
        points = float(values[players + seat])
        share = 1.0 if values[seat] == WON else 1.0 / max(drawing, 2) if values[seat] == DRAWN else 0.0
        appraisal.worth[seat + 1] = (
            (1.0 - for_lead - for_points) * share * (1.0 if is_over else _UNFINISHED)
            + for_lead * _squashed(points - float(rival), 4.0)
            + for_points * _squashed(points, 20.0)
        )
    return fates


def sure_fates(backend: Backend, appraisal: Appraisal, arena: Arena, slot: int) -> int:
    """The bits that `judge` gives for a finished game, or none after a fault. With stakes, a seat can hope for no more
    only if it has the highest that there is, and would prefer anything only if it has the lowest."""
    fates, players = judge(backend, appraisal, arena, slot, 0.0, 0.0), len(appraisal.worth) - 1
    if fates == FAULT:
        backend.clear_fault()
        return 0
    for seat in range(players if appraisal.least_paid < appraisal.most_paid else 0):
        paid = appraisal.values[players + seat]
        fates |= int(paid == appraisal.most_paid) << seat + 1 | int(paid == appraisal.least_paid) << LOSERS + seat + 1
    return fates

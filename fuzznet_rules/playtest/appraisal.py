"""What a position at rest is worth to each seat, for bots that look ahead."""

from typing import NamedTuple

from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Floats, Ints, floats, ints


class Appraisal(NamedTuple):
    survey: int
    values: Ints
    """Each seat's lead flag, and then each seat's total."""
    worth: Floats
    """By seat, from 1."""


def appraisal_of(backend: Backend, *, wanted: bool) -> Appraisal:
    """Unless they are wanted, nothing is compiled."""
    program = backend.program
    survey = backend.add_survey((*program.leaders, *program.totals)) if wanted else 0
    return Appraisal(survey, ints(2 * program.players), floats(1 + program.players))


def _squashed(points: float, scale: float) -> float:
    return 0.5 + 0.5 * points / (abs(points) + scale)


def judge(backend: Backend, appraisal: Appraisal, arena: Arena, slot: int, for_lead: float, for_points: float) -> int:
    """Fills `worth`, from 0 to 1, and returns the winners as a bit for each seat from bit 1, or `FAULT`.

    The two weights are for the lead over the best rival and for the seat's own points. The rest is for the win."""
    if backend.survey(appraisal.survey, arena, slot, appraisal.values) == FAULT:
        return FAULT
    values, players, count, winners = appraisal.values, len(appraisal.worth) - 1, 0, 0
    for seat in range(players):
        count += values[seat]
        winners |= values[seat] << seat + 1
    for seat in range(players):
        rival, found = 0, False
        for other in range(players):
            if other != seat and (not found or values[players + other] > rival):
                rival, found = values[players + other], True
        points = float(values[players + seat])
        appraisal.worth[seat + 1] = (
            (1.0 - for_lead - for_points) * values[seat] / max(count, 1)
            + for_lead * _squashed(points - float(rival), 4.0)
            + for_points * _squashed(points, 20.0)
        )
    return winners

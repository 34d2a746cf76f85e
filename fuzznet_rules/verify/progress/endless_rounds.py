"""Looks for a game in which play goes on but the round never ends, as when seat 1 is out of the game."""

from bisect import bisect_left

from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import build
from fuzznet_rules.search.searcher import Ascent
from fuzznet_rules.verify.schedule import Schedule

_TURNS_EACH = 3
"""A game that ends within this many turns for each seat was about to end anyway."""


def endless_round(schedule: Schedule) -> Moves | None:
    """A game after which play went on, and no way was found to end the round."""
    judge, searcher, program = schedule.judge, schedule.searcher, schedule.judge.playable.program
    assert program.round_ended
    ended, last = build.load(program.round_ended), _TURNS_EACH * program.players
    searcher.reseed(4)
    survey, ascent = searcher.survey([ended]), Ascent(searcher, ended)
    wandered = [one.game for one in searcher.wander(survey, schedule.effort.wandering // 4)]
    stretches: list[list[Moves]] = []
    for game in sorted(
        {*wandered, *schedule.ledger.found.values()} - {*searcher.faulted}, key=lambda one: (len(one), one)
    ):
        since = searcher.retrace(survey, game).last.get(ended, 0)
        if len(game) - since > last and len(stretches) < schedule.effort.samples:
            rests = [played for played, _ in judge.rests(game) if played >= since]
            stretches += [[game[:played] for played in rests[:-last]]] if len(rests) > last else []

    def is_endless(game: Moves) -> bool:
        ascent.restart(game, searcher.rest_after(survey, game))
        return ascent.go_on(schedule.effort.searching // 1000 + 1) is None

    stretch = next((one for one in stretches if is_endless(one[-1])), None)
    return stretch[bisect_left(stretch, True, hi=len(stretch) - 1, key=is_endless)] if stretch else None

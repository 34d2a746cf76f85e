"""Shares out an experiment's games among workers, and adds up what they count."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from fuzznet_rules.playtest.reports.cards import card_balance, card_uses
from fuzznet_rules.playtest.reports.model import BalanceReport, CardBalance
from fuzznet_rules.playtest.reports.summary import summarise
from fuzznet_rules.playtest.running.card_trials import CardStudy
from fuzznet_rules.playtest.running.experiment import Batch, Experiment
from fuzznet_rules.playtest.running.tally import Tally
from fuzznet_rules.playtest.running.workers import Workers

BATCH_SECONDS = 0.25
_WATCHED = 200


@dataclass(frozen=True)
class Simulation:
    report: BalanceReport
    tally: Tally


class _Played(NamedTuple):
    tally: Tally
    seconds: float
    native: bool


def _play(experiment: Experiment, games: int, workers: Workers, advance: Callable[[int], None]) -> _Played:
    """Batches are sized by the clock, which can't change the result. They are collected in order, so the `FaultInPlay`
    that is raised is always that of the earliest game."""
    for ready in [workers.submit(experiment, range(0)) for _ in range(workers.width())]:
        ready()

    started, tally, native = time.perf_counter(), Tally(), True
    waiting: deque[Callable[[], Batch]] = deque()
    dealt, size = 0, 1
    while tally.games < games:
        width = workers.width()
        while dealt < games and len(waiting) < 3 * width:
            count = max(1, min(size, games - dealt, games // width))
            waiting.append(workers.submit(experiment, range(dealt, dealt + count)))
            dealt += count
        batch = waiting.popleft()()
        if batch.fault:
            raise batch.fault
        tally.add(batch.tally)
        native &= batch.native
        advance(batch.tally.games)
        size = int(batch.tally.games * min(BATCH_SECONDS / max(batch.seconds, 1e-6), 100))
    return _Played(tally, time.perf_counter() - started, native)


def study_cards(
    experiment: Experiment, kind: str, games: int, workers: Workers, advance: Callable[[int], None], cases: int = 1
) -> CardBalance:
    """Watches some games to see which moves take a card, and then tries each card. Margins allow for the `cases`."""
    program, cards = experiment.compiled().program, experiment.cards(kind)
    watched = _play(replace(experiment, study=CardStudy(kind)), _WATCHED, workers, lambda games: None).tally
    uses = card_uses(program, cards, watched)
    tally = _play(replace(experiment, study=CardStudy(kind, uses.tried)), games, workers, advance).tally
    return card_balance(kind, program, cards, uses, tally, cases)


def simulate(
    experiment: Experiment,
    games: int,
    workers: Workers,
    advance: Callable[[int], None] = lambda games: None,
    cards: CardBalance | None = None,
) -> Simulation:
    """Plays the games, and reports on them, and on any study of `cards`. Raises `FaultInPlay`."""
    tally, seconds, native = _play(experiment, games, workers, advance)
    report = summarise(
        experiment.compiled(),
        tally,
        experiment.lineups,
        experiment.by,
        bots=experiment.bots if experiment.seating == "round robin" else experiment.lineups[0],
        seating=experiment.seating,
        seed=experiment.seed,
        move_limit=experiment.move_limit,
        engine="native" if native else "python",
        seconds=seconds,
        cards=cards,
    )
    return Simulation(report, tally)

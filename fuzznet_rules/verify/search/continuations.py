"""Tests "whenever this holds, that can still be reached", by searching on from sampled positions.

Samples come from random games and from the games found for other claims: a rest part of the way through, and the last
rest at which the condition held, which is where a way on is most nearly lost.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from random import Random

from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import StillPossible
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.verify.judge import Moves
from fuzznet_rules.verify.proof.exhaustion import GameGraph, TooLarge
from fuzznet_rules.verify.schedule import Schedule
from fuzznet_rules.verify.search.searcher import Ascent
from fuzznet_rules.verify.verdicts import Finding

_SMALL_GAME = 200
"""Cells in a position, up to which it is worth trying to visit the whole game at once."""


class Continuations:
    def __init__(self, schedule: Schedule, claims: Sequence[StillPossible]) -> None:
        self._schedule, self._ledger = schedule, schedule.ledger
        self._searcher = searcher = schedule.searcher
        searcher.reseed(3)
        self._survey = searcher.survey(list(dict.fromkeys(claim.condition for claim in claims)))
        wandered = [next(searcher.wander(self._survey, 1)) for _ in range(schedule.effort.samples)]
        found = sorted(set(self._ledger.found.values()), key=lambda game: (-len(game), game))[: schedule.effort.samples]
        random = Random(schedule.seed)
        cut_short = [one.game[: random.randint(0, len(one.game))] for one in wandered]
        self._sightings = [*wandered, *(searcher.retrace(self._survey, game) for game in (*found, *cut_short))]

    def test(self, claim: StillPossible, saved: Moves | None) -> Finding:
        schedule, condition = self._schedule, claim.condition
        small = len(schedule.judge.playable.program.initial) <= _SMALL_GAME
        if small and self._ledger.faultless and (graph := schedule.graph):
            game, how = graph.dead_end(claim), graph.how
            return Finding("proved", how) if game is None else Finding("refuted", f"no way on, {how}", game)
        sightings = [*([] if saved is None else [self._searcher.retrace(self._survey, saved)]), *self._sightings]
        samples = [one.game[: one.last[condition]] for one in sightings if condition in one.last]
        samples += [self._ledger.found[(condition,)]] if (condition,) in self._ledger.found else []
        samples = list(dict.fromkeys(samples))
        if not samples:
            return Finding("unknown", "no game was found in which its condition holds")
        ascent = Ascent(self._searcher, claim.goal)
        for sample in samples:
            cells = self._searcher.rest_after(self._survey, sample)
            with contextlib.suppress(RuleFault):
                if not claim.later and evaluate(claim.goal, cells):
                    continue
            ascent.restart(sample, cells)
            if ascent.go_on(schedule.effort.searching // 100 + 1) is None:
                schedule.take([])
                return self._stranded(claim, sample)
        return Finding(
            "tested", f"a way on was found from each of {counted(len(samples), 'position')}", tested=len(samples)
        )

    def _stranded(self, claim: StillPossible, game: Moves) -> Finding:
        schedule, judge = self._schedule, self._schedule.judge
        if judge.reaches(game, (claim.condition,)):
            cells = judge.last_rest(game)
            with contextlib.suppress(TooLarge):
                graph = GameGraph(judge, schedule.effort.positions, cells)
                if graph.fault is None and graph.dead_end(replace(claim, condition=build.TRUE)) == ():
                    return Finding("refuted", f"no way on, by visiting all {len(graph):,} later positions", game)
            if schedule.prover.faultless and schedule.prover.never_from(cells, claim.goal, self._later_rests(cells)):
                return Finding("refuted", "no way on, by induction from the position at the end of this game", game)
        return Finding("unknown", "no way on was found from the end of this game, and none was ruled out", game)

    def _later_rests(self, start: Sequence[int]) -> list[tuple[int, ...]]:
        machine, random = self._ledger.judge.machine, Random(self._schedule.seed)
        games = (Stepper.at(machine, start).go_on().rests(lambda one: random.choice(one.legal)) for _ in range(20))
        return [tuple(cells) for rests in games for cells in islice(rests, 100)]

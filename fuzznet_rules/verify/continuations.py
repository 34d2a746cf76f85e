"""Tests "whenever this holds, that can still be reached", by searching on from sampled positions.

Samples come from random games and from the games found for other claims: a rest part of the way through, and the last
rest at which the condition held, which is where a way on is most nearly lost.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from fuzznet_rules.ir import build
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.lowering.claims import StillPossible
from fuzznet_rules.language.diagnostics import counted
from fuzznet_rules.verify.exhaustion import Graph, TooLarge
from fuzznet_rules.verify.inquiry import Inquiry
from fuzznet_rules.verify.judge import Game
from fuzznet_rules.verify.search.searcher import Ascent
from fuzznet_rules.verify.verdicts import Finding

_SMALL_GAME = 200
"""Cells in a position, up to which it is worth trying to visit the whole game at once."""


class Continuations:
    def __init__(self, inquiry: Inquiry, claims: Sequence[StillPossible]) -> None:
        self._inquiry = inquiry
        self._searcher = searcher = inquiry.searcher
        searcher.reseed(3)
        self._survey = searcher.survey(list(dict.fromkeys(claim.condition for claim in claims)))
        wandered = [next(searcher.wander(self._survey, 1)) for _ in range(inquiry.effort.samples)]
        found = sorted(set(inquiry.found.values()), key=lambda game: (-len(game), game))[: inquiry.effort.samples]
        random = Random(inquiry.seed)
        cut_short = [one.game[: random.randint(0, len(one.game))] for one in wandered]
        self._sightings = [*wandered, *(searcher.retrace(self._survey, game) for game in (*found, *cut_short))]

    def test(self, claim: StillPossible, saved: Game | None) -> Finding:
        inquiry, condition = self._inquiry, claim.condition
        small = len(inquiry.judge.engine.program.initial) <= _SMALL_GAME
        if small and inquiry.faultless and (graph := inquiry.graph):
            game, how = graph.dead_end(claim), graph.how
            return Finding("proved", how) if game is None else Finding("refuted", f"no way on, {how}", game)
        sightings = [*([] if saved is None else [self._searcher.retrace(self._survey, saved)]), *self._sightings]
        samples = [one.game[: one.last[condition]] for one in sightings if condition in one.last]
        samples += [inquiry.found[(condition,)]] if (condition,) in inquiry.found else []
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
            if ascent.go_on(inquiry.effort.searching // 100 + 1) is None:
                inquiry.take([])
                return self._stranded(claim, sample)
        return Finding(
            "tested", f"a way on was found from each of {counted(len(samples), 'position')}", tested=len(samples)
        )

    def _stranded(self, claim: StillPossible, game: Game) -> Finding:
        inquiry, judge = self._inquiry, self._inquiry.judge
        if judge.reaches(game, (claim.condition,)):
            cells = judge.last_rest(game)
            with contextlib.suppress(TooLarge):
                graph = Graph(judge, inquiry.effort.positions, cells)
                if graph.fault is None and graph.dead_end(replace(claim, condition=build.TRUE)) == ():
                    return Finding("refuted", f"no way on, by visiting all {len(graph):,} later positions", game)
            if inquiry.prover.faultless and inquiry.prover.never_from(cells, claim.goal, self._later_rests(cells)):
                return Finding("refuted", "no way on, by induction from the position at the end of this game", game)
        return Finding("unknown", "no way on was found from the end of this game, and none was ruled out", game)

    def _later_rests(self, start: Sequence[int]) -> list[tuple[int, ...]]:
        machine, random, rests = self._inquiry.judge.machine, Random(self._inquiry.seed), []
        for _ in range(20):
            cells = list(start)
            for _ in range(100):
                if machine.is_over(cells):
                    break
                legal = machine.resume(cells)
                while legal:
                    legal = machine.play(cells, random.choice(legal))
                rests.append(tuple(cells))
        return rests

"""Tests a claim about where play can or must go, from sampled positions, and refutes it where that can be done.

Samples come from random games and from the games found for other claims: a rest part of the way through, and the last
rest at which the condition held, which is where a way on is most nearly lost.
"""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice
from random import Random

from fuzznet_rules.game.stepper import Moves, Stepper
from fuzznet_rules.ir.claims import Pursuit
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.search.random_player import RandomPlayer
from fuzznet_rules.search.searcher import Ascent, Sighting, Survey
from fuzznet_rules.verify.judge import Judge
from fuzznet_rules.verify.progress.endless_games import Habits, Shortfall, shortfall
from fuzznet_rules.verify.proof.exhaustion import Defeat, GameGraph, TooLarge
from fuzznet_rules.verify.schedule import Schedule
from fuzznet_rules.verify.verdicts import Finding

_HABITS = 4
"""How many games are played for each sample."""


def _fell_short(found: Shortfall) -> Finding:
    if found.loop is None:
        return Finding("refuted", f"the game is over after {counted(len(found.game), 'move')} without it", found.game)
    length = len(found.game) - found.loop
    moves = f"moves {found.loop + 1} to {len(found.game)}" if length > 1 else f"move {len(found.game)}"
    return Finding("refuted", f"play can go round for ever without it, by repeating {moves}", found.game)


def defeated(judge: Judge, claim: Pursuit, defeat: Defeat, how: str) -> Finding:
    if claim.steering == "all":
        return Finding("refuted", f"no way on, {how}", defeat.game)
    game = defeat.game + defeat.onward
    if claim.steering == "nobody" and not defeat.is_within_a_turn and (found := shortfall(judge, claim, game)):
        return _fell_short(found)
    if claim.steering == "nobody" and defeat.is_within_a_turn:
        return Finding("refuted", f"the last turn of this game can go on for ever, {how}", game)
    where = "" if claim.from_start else f"after {counted(len(defeat.game), 'move')}, "
    words = f"{where}seat {claim.steering} can't {'keep it so' if claim.for_ever else 'force it'}, {how}"
    return Finding("refuted", words, game, details=["This game is one way that it goes."] if defeat.onward else [])


class Refuter:
    def __init__(self, schedule: Schedule, claims: Sequence[Pursuit]) -> None:
        self._schedule, self._ledger, self._judge, self._claims = schedule, schedule.ledger, schedule.judge, claims

        self._goal = cache(lambda goal: schedule.searcher.survey([goal]))

    @cached_property
    def _survey(self) -> Survey:
        return self._schedule.searcher.survey(list(dict.fromkeys(claim.condition for claim in self._claims)))

    @cached_property
    def _sightings(self) -> list[Sighting]:
        schedule, searcher, survey = self._schedule, self._schedule.searcher, self._survey
        searcher.reseed(3)
        wandered = [next(searcher.wander(survey, 1)) for _ in range(schedule.effort.samples)]
        found = sorted(set(self._ledger.found.values()), key=lambda game: (-len(game), game))[: schedule.effort.samples]
        random = Random(schedule.seed)
        cut_short = [one.game[: random.randint(0, len(one.game))] for one in wandered]
        return [*wandered, *(searcher.retrace(survey, game) for game in (*found, *cut_short))]

    def _samples(self, claim: Pursuit, saved: Moves | None) -> list[Moves]:
        condition, searcher = claim.condition, self._schedule.searcher
        sightings = [*([] if saved is None else [searcher.retrace(self._survey, saved)]), *self._sightings]
        samples = [one.game[: one.last[condition]] for one in sightings if condition in one.last]
        samples += [self._ledger.found[(condition,)]] if (condition,) in self._ledger.found else []
        return list(dict.fromkeys(samples))

    def test(self, claim: Pursuit, saved: Moves | None, ended: Moves | None) -> Finding:
        """Tests the claim from sampled positions. `ended` is a game to a rest that refutes the claim by itself."""
        if ended is not None:
            return self.test_from(claim, ended) or defeated(self._judge, claim, Defeat(ended), "as it stands")
        if claim.steering == "nobody":
            return self._test_habits(claim, saved)
        samples = [] if claim.from_start else self._samples(claim, saved)
        if not (samples or claim.from_start):
            return Finding("unknown", "no game was found in which its condition holds")
        if claim.steering != "all":
            found = (self._by_visiting(claim, game, self._schedule.effort.positions // 50) for game in samples)
            return next(filter(None, found), Finding("unknown", "the game is too large to visit"))
        ascent = Ascent(self._schedule.searcher, claim.goal)
        if (lost := next((game for game in samples if self._is_lost(claim, ascent, game)), None)) is not None:
            words = (
                "no way on was found from the end of this game, and none was ruled out; if there is one, raise --budget"
            )
            return self._stranded(claim, ascent, lost) or Finding("unknown", words, lost)
        words = f"a way on was found from each of {counted(len(samples), 'position')}"
        return Finding("tested", words, tested=len(samples))

    def test_from(self, claim: Pursuit, game: Moves) -> Finding | None:
        """Tries to refute the claim from the end of this game."""
        if claim.steering == "nobody":
            habits = Habits(self._judge, claim, self._schedule.seed)
            found = habits.shortest([game] * self._schedule.effort.samples)
            return _fell_short(found) if found else None
        if claim.steering != "all":
            return None if claim.from_start else self._by_visiting(claim, game, self._schedule.effort.positions)
        ascent = Ascent(self._schedule.searcher, claim.goal)
        is_real = self._judge.reaches(game, (claim.condition,))
        return self._stranded(claim, ascent, game) if is_real and self._is_lost(claim, ascent, game) else None

    def _test_habits(self, claim: Pursuit, saved: Moves | None) -> Finding:
        if saved is not None and (found := shortfall(self._judge, claim, saved)):
            return _fell_short(found)
        starts = [()] * self._schedule.effort.samples if claim.from_start else self._samples(claim, None)
        habits = Habits(self._judge, claim, self._schedule.seed)
        if found := habits.shortest(sorted(starts * _HABITS, key=len)):
            return _fell_short(found)
        if not habits.arrived:
            return Finding("unknown", "no game was found that gets there, or that never does")
        return Finding("tested", f"it came about in {counted(habits.arrived, 'game')}", tested=habits.arrived)

    def _is_lost(self, claim: Pursuit, ascent: Ascent, game: Moves) -> bool:
        """Whether the search finds no way on."""
        cells = self._schedule.searcher.rest_after(self._survey, game)
        with suppress(RuleFault):
            if not claim.later and evaluate(claim.goal, cells):
                return False
        if self._judge.machine.is_over(cells):
            return True
        ascent.restart(game, cells)
        turns, searcher = self._schedule.effort.searching // 100 + 1, self._schedule.searcher
        # A search gives up on a way that comes no nearer for many turns, which random play doesn't.
        is_lost = ascent.go_on(turns) is None and not searcher.wanders_into(self._goal(claim.goal), game, turns // 4)
        self._schedule.take([])
        return is_lost

    def _stranded(self, claim: Pursuit, ascent: Ascent, game: Moves) -> Finding | None:
        """Refutes the claim by a game with no way on, cut back to the turn that lost the way if it can be refuted
        there."""
        positions = self._schedule.effort.positions
        try:
            starts = [game[:played] for played, cells in self._judge.rests(game) if evaluate(claim.condition, cells)]
        except RuleFault:
            return None
        del starts[: bisect_left(starts, True, hi=len(starts) - 1, key=lambda one: self._is_lost(claim, ascent, one))]

        @cache
        def refuted(start: Moves) -> Finding | None:
            share = 1 if start in (starts[0], starts[-1]) else 10
            return self._by_visiting(claim, start, positions // share) or self._by_induction(claim, start)

        if not starts or refuted(starts[0]) or not refuted(starts[-1]):
            return refuted(starts[0]) if starts else None
        return refuted(starts[bisect_left(starts, True, 1, len(starts) - 1, key=lambda one: bool(refuted(one)))])

    def _by_visiting(self, claim: Pursuit, game: Moves, positions: int) -> Finding | None:
        judge = self._judge
        if not judge.reaches(game, (claim.condition,)):
            return None
        with suppress(TooLarge):
            graph = GameGraph(judge, positions, judge.last_rest(game))
            if graph.fault is None and (defeat := graph.defeat(claim)):
                how = f"by visiting all {len(graph):,} later positions" if len(graph) > 1 else "since the game is over"
                return defeated(judge, claim, replace(defeat, game=game + defeat.game), how)
        return None

    def _by_induction(self, claim: Pursuit, game: Moves) -> Finding | None:
        prover, machine = self._schedule.prover, self._judge.machine
        cells, player = self._judge.last_rest(game), RandomPlayer(machine, self._schedule.seed)
        games = (Stepper.at(machine, cells).go_on().rests(player.chooser()) for _ in range(20))
        later = (tuple(rest) for rests in games for rest in islice(rests, 100))
        if prover.faultless and prover.can_follow and prover.never_from(cells, claim.goal, later):
            return Finding("refuted", "no way on, by induction from the position at the end of this game", game)
        return None

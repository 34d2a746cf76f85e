"""Settles the claims about where play can or must go: by visiting a small game, by a proof, or else by testing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Guide, Pursuit
from fuzznet_rules.ir.expressions import Expr, cells_read
from fuzznet_rules.ir.program import Program
from fuzznet_rules.verify.progress import stuck_proofs
from fuzznet_rules.verify.progress.demands import Demand
from fuzznet_rules.verify.progress.hints import PlanBook
from fuzznet_rules.verify.progress.measures import GuessedMeasure, MeasureGuesser
from fuzznet_rules.verify.progress.proving import Allowance, ProgressProver, StuckProof
from fuzznet_rules.verify.progress.refuting import Refuter, defeated
from fuzznet_rules.verify.schedule import QUICK, Schedule
from fuzznet_rules.verify.verdicts import Finding

_SMALL_GAME = 200
"""Cells in a position, up to which a measure is guessed even where testing is enough."""
_TINY_GAME = 20
"""A game of this fraction of the most positions is quicker to visit than to reason about."""
_GUESSES = 4
_SAMPLES = 150
_EXCLUSIONS = 6
_NEAR_THE_START = 3


def dead_end(claim: Pursuit, program: Program) -> Expr:
    """What, in a rest, is enough to refute the claim there and then."""
    if claim.from_start or (claim.for_ever and claim.later):
        return build.FALSE
    unmet = build.TRUE if claim.later else build.negate(claim.goal)
    return build.every((claim.condition, build.TRUE if claim.for_ever else build.load(program.over), unmet))


class Pursuits:
    def __init__(self, schedule: Schedule, claims: Sequence[Pursuit], book: PlanBook) -> None:
        self._schedule, self._ledger, self._book = schedule, schedule.ledger, book
        self._program, self._refuter = schedule.prover.program, Refuter(schedule, claims)

    @cached_property
    def _prover(self) -> ProgressProver:
        judge = self._schedule.judge
        names = {one.formulas[0]: one.name for one in judge.playable.compiled.claims if one.statement}
        return ProgressProver(self._schedule.prover, judge.machine, self._book, names)

    def settle(self, claim: Pursuit, label: str, saved: Moves | None, *, doubted: bool, lenient: bool) -> Finding:
        """Settles a claim. One that is `doubted` is tested before it is proved. With `lenient`, testing is enough."""
        schedule, ended = self._schedule, self._ledger.found.get((dead_end(claim, self._program),))
        if visited := schedule.is_small(schedule.effort.positions // _TINY_GAME) and self._by_visiting(claim):
            return visited
        tested = self._refuter.test(claim, saved, ended) if doubted or ended is not None else None
        stop, demand = None, None
        can_prove = schedule.prover.faultless and self._ledger.faultless and schedule.prover.can_follow
        if can_prove and not (tested and tested.verdict == "refuted"):
            guessing = not lenient or len(self._program.initial) <= _SMALL_GAME
            for demand, words, stop in self._attempts(claim, label, guessing):  # noqa: B007
                if stop is None:
                    return Finding("proved", words)
        if visited := self._by_visiting(claim):
            return visited
        tested = tested or self._refuter.test(claim, saved, ended)
        if tested.verdict != "refuted" and demand and stop and schedule.effort.unrolled:
            games = islice(self._near_the_start(demand, stop), _NEAR_THE_START)
            tested = next(filter(None, (self._refuter.test_from(claim, game) for game in games)), tested)
        return tested if tested.verdict == "refuted" else self._unproved(tested, claim, demand, stop, lenient)

    def _near_the_start(self, demand: Demand, stop: StuckProof) -> Iterator[Moves]:
        """Short games, from the solver, to where a proof stops as `stop` did."""
        effort, unrolling = self._schedule.effort, self._schedule.unrolling
        if stop.why == "over":
            ended = build.every((demand.start, build.load(self._program.over)))
            yield from (game for _, game in unrolling.games([ended], (), effort.unrolled, QUICK))
        elif stop.why == "no turn":
            turns = min(_NEAR_THE_START, effort.unrolled)
            yield from self._prover.stuck_games(demand, unrolling, turns, Allowance(effort.plans // 4, QUICK))

    def _by_visiting(self, claim: Pursuit) -> Finding | None:
        if not (graph := self._ledger.faultless and self._schedule.graph):
            return None
        defeat = graph.defeat(claim)
        if not defeat and claim.steering == "all" and claim.condition is build.TRUE and (trap := graph.trap()):
            return Finding("refuted", f"no way on, since this turn can never end, {graph.how}", trap)
        return defeated(self._schedule.judge, claim, defeat, graph.how) if defeat else Finding("proved", graph.how)

    def _allowance(self, demand: Demand, *, guessed: bool) -> Allowance:
        schedule, tries = self._schedule, iter(range(_EXCLUSIONS))
        about = cells_read(demand.start, demand.aimed, *demand.measure or ())
        plans, share = (schedule.effort.plans // 4, QUICK) if guessed else (schedule.effort.plans, 1)
        return Allowance(plans, share, lambda cells: next(tries, None) is not None and schedule.exclude(cells, about))

    def _attempts(self, claim: Pursuit, label: str, guessing: bool) -> Iterator[tuple[Demand, str, StuckProof | None]]:
        """Each proof that is tried, the words for it, and where it stopped."""
        schedule, prover = self._schedule, self._prover
        if not schedule.effort.plans:
            return
        if claim.guide.measure or claim.for_ever:
            demand = Demand.of(claim, claim.guide)
            words = "by induction over turns" if claim.for_ever else "by its measure of progress"
            yield demand, words, prover.prove(claim, demand, label, self._allowance(demand, guessed=False))
            return
        regions = dict.fromkeys([claim.guide.region] if claim.guide.region else [claim.condition, build.TRUE])
        manners = {"all": [False], "nobody": [True]}.get(str(claim.steering), [True, False])
        for region, every_turn in ((one, manner) for one in regions for manner in manners if guessing):
            blank = Demand.of(claim, Guide(region))
            guesser = MeasureGuesser(
                schedule.judge.machine, schedule.quantities, blank, every_turn=every_turn, seed=schedule.seed
            )
            guesser.add_some(schedule.samples, _SAMPLES)
            allowance, tried = self._allowance(blank, guessed=True), list[GuessedMeasure]()
            while len(tried) < _GUESSES and (measure := guesser.guess()) and measure not in tried:
                tried.append(measure)
                stop = prover.prove(claim, demand := replace(blank, measure=measure.parts), label, allowance)
                yield demand, f"{measure.words}, which was guessed" if measure.parts else "in one turn", stop
                if stop and stop.why == "no turn":
                    guesser.add(stop.cells, stop.turn, priority=8)

    def _unproved(
        self, tested: Finding, claim: Pursuit, demand: Demand | None, stop: StuckProof | None, lenient: bool
    ) -> Finding:
        if tested.game is not None or (lenient and tested.verdict == "tested"):
            return tested
        if not self._schedule.prover.can_follow:
            why_not = "progress can't be proved of a turn that is very long, or has a loop with no limit"
            advice = "; if a test will do, write `testing is enough`" if tested.verdict == "tested" else ""
            return replace(tested, reason=f"{tested.reason}, but {why_not}{advice}")
        if not self._ledger.faultless:
            return replace(tested, reason=f"{tested.reason}, but no proof is tried until faults have been ruled out")
        given = claim.guide.measure or claim.for_ever
        why = [] if given else ["no measure of progress could be guessed, so give one in a `by lowering` line"]
        details = []
        if demand and stop:
            why += [f"with the last guess, {stuck_proofs.REASONS[stop.why]}" if why else stuck_proofs.REASONS[stop.why]]
            details = stuck_proofs.describe(
                self._schedule.judge, self._prover, self._schedule.prover.known, demand, stop
            )
        return replace(tested, reason=f"{tested.reason}, but {'; '.join(why) or 'no proof was tried'}", details=details)

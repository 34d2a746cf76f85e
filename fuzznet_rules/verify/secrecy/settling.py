"""Takes the obligation to keep secrets to a verdict: by proof, by visiting everything, or by two games."""

from collections.abc import Sequence
from functools import cached_property

from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.verify import verdicts
from fuzznet_rules.verify.schedule import Schedule
from fuzznet_rules.verify.secrecy.in_step import MOST_WORK, OpenQuestion, doubt_in_step
from fuzznet_rules.verify.secrecy.leaks import Leak, LeakFinder
from fuzznet_rules.verify.secrecy.twins import twins
from fuzznet_rules.verify.secrecy.two_runs import TwoRuns, size_of_two_runs
from fuzznet_rules.verify.verdicts import Finding

_MOVES_PER_TURN = 20
"""Work on twins, for each turn of random play that the effort allows."""
_SOLVER_STEPS_PER_WORK = 75
_FEW_CELLS, _MANY_CELLS = 300, 1000
"""Past the first, a move that is visited costs in proportion to the size of a position. Past the second, work on twins
costs as its square. Fewer moves are allowed to match."""


class Secrecy:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule, self._ledger = schedule, schedule.ledger
        self.leak: Leak | None = None
        self._how: str | None = None
        self._doubt: OpenQuestion | None = None
        self._claim_may_help = False
        self._program = schedule.ledger.judge.playable.program
        self._games = 0
        self._is_settled = False

    @cached_property
    def _finder(self) -> LeakFinder:
        return LeakFinder(self._ledger.judge.playable)

    def glance(self, saved: Sequence[Moves]) -> None:
        """Looks briefly for a leak, even where the proof is to succeed: a leak would then show a bug in the proof."""
        schedule = self._schedule
        self.leak = self._finder.among(saved)
        if not self.leak:
            self._search(min(schedule.effort.wandering, type(schedule.effort).wandering) * _MOVES_PER_TURN)

    def _search(self, work: int) -> None:
        found, self._games = list[Leak](), 0
        if (cells := len(self._program.initial)) > _MANY_CELLS and (work := work * _MANY_CELLS**2 // cells**2) < cells:
            return  # So short a search isn't worth compiling.
        for pair in twins(self._schedule.searcher.backend, self._schedule.seed, work):
            self._games += 1
            found += filter(None, [pair and self._finder.among(pair)])
            if len(found) >= _MOVES_PER_TURN:
                break
        self.leak = min(found, key=lambda leak: len(leak.game), default=None)

    def settle(self) -> None:
        schedule, self._is_settled = self._schedule, True
        if self.leak or self._ledger.faults:
            return
        most_work = max(MOST_WORK, schedule.effort.solver_steps // _SOLVER_STEPS_PER_WORK)
        self._doubt = doubt_in_step(self._program, most_work)
        if self._doubt is None:
            self._how = "by following what each seat knows"
            return
        if self._ledger.faultless and size_of_two_runs(self._program) <= most_work and schedule.prover.can_follow:
            if (doubt := TwoRuns(schedule.prover).doubt()) is None:
                self._how = "by running each turn twice"
                return
            if doubt.span:
                self._doubt, self._claim_may_help = doubt, True
            self.leak = self._finder.among(doubt.games or ())
        if not self.leak:
            cells = max(len(self._program.initial), _FEW_CELLS)
            found = self._finder.everywhere(schedule.effort.positions * _FEW_CELLS // cells)
            if isinstance(found, Leak):
                self.leak, self._how = found, None
            else:
                self.leak, self._how = None, "by visiting every position" if found else ""
        if not (self.leak or self._how):
            self._search(schedule.effort.wandering * _MOVES_PER_TURN * 20)

    def finding(self) -> Finding:
        if leak := self.leak:
            move = self._ledger.judge.playable.labels.shown(leak.move)
            reason = f"two games look the same to seat {leak.seat}, but only the first offers it `{move}`"
            return Finding("refuted", reason, leak.game, span=leak.span, other_game=leak.other)
        if not (self._ledger.faultless and self._is_settled):
            return verdicts.waiting_for_faults(self._ledger, self._games)
        if self._how:
            return Finding("proved", self._how)
        doubt, why = self._doubt, "the proof ran out of budget; try a larger --budget"
        if doubt and doubt.span:
            advice = (
                "if its view always settles the matter, add a claim that says so"
                if self._claim_may_help
                else "have it depend only on what the seat sees, and keep what a player is shown in state of their own"
            )
            why = f"this move may depend on something that seat {doubt.seat} can't see; {advice}"
        return Finding(
            "tested",
            f"it held in {counted(self._games, 'game')}, but {why}",
            None,
            self._games,
            span=doubt.span if doubt else None,
        )

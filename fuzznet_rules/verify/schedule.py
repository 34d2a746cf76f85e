"""What to try next on the goals of one variant that are still open: proofs, random games, guided search, a visit to
every position. Whatever it learns goes into the ledger."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.verify.judge import Moves, Stages
from fuzznet_rules.verify.ledger import Ledger
from fuzznet_rules.verify.options import Effort
from fuzznet_rules.verify.proof import lemmas
from fuzznet_rules.verify.proof.exhaustion import GameGraph, TooLarge
from fuzznet_rules.verify.proof.prover import NO_FAULT, Gap, Property, Prover
from fuzznet_rules.verify.search.searcher import Ascent, Searcher, Sighting, Survey

BY_INDUCTION = "by induction over turns"
_FIRST_SHARE = 1000
"""Each goal's first guided search gets this fraction of the whole effort, and each later one a few times more."""


class Keenness(IntEnum):
    """How many rounds of guided search a goal gets."""

    COVERAGE = 1
    DOUBT = 3
    WANTED = 1000


class Schedule:
    def __init__(self, ledger: Ledger, prover: Prover, effort: Effort, seed: int) -> None:
        self.ledger, self.judge, self.prover, self.effort, self.seed = ledger, ledger.judge, prover, effort, seed
        self.goals: dict[Stages, Keenness] = {}
        self.climbed: set[Stages] = set()
        """Those found by guided search."""
        self.random_games = 0
        """How many random games the open goals have been looked for in."""
        self._shared: set[Moves] = set()
        self._ascents: dict[Stages, Ascent] = {}
        self._first_stages: dict[Stages, Moves] = {}
        self._spent = 0

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher(self.judge, self.seed)

    @cached_property
    def survey(self) -> Survey:
        """Of the goals that are open when it is first needed."""
        doubtful = () if self.ledger.faultless else self.judge.evaluated
        return self.searcher.survey(list(dict.fromkeys([*(goal[0] for goal in self.open()), *doubtful])))

    @cached_property
    def graph(self) -> GameGraph | None:
        """The whole game, if it is small and never faults."""
        try:
            graph = GameGraph(self.judge, self.effort.positions)
        except TooLarge:
            return None
        if graph.fault is not None:
            self.ledger.note_faults([graph.fault])
        return graph if graph.fault is None else None

    def open(self) -> list[Stages]:
        return list(filter(self.ledger.is_open, self.goals))

    def want(self, goal: Stages, keenness: Keenness) -> None:
        self.goals[goal] = max(keenness, self.goals.get(goal, keenness))

    def prove(self, together: Sequence[Expr], afterwards: Sequence[Expr] = ()) -> None:
        self._learn(together, self.prover.start(together, self.judge.evaluated))
        if self.prover.faultless:
            self.ledger.rule_out_faults(BY_INDUCTION)
            self._learn(afterwards, self.prover.extend(afterwards))

    def prove_with_guesses(self, formulas: Sequence[Expr]) -> None:
        """A second try, for when a proof has failed and random games don't show the claim to be false."""
        ledger = self.ledger
        unproved = [formula for formula in formulas if ledger.is_open((build.negate(formula),))]
        wanted = any((build.negate(formula),) in self.goals for formula in unproved) or not ledger.faultless
        if wanted and not ledger.faults and any(gap.start for gap in ledger.gaps.values()):
            ledger.gaps = {formula: gap for formula, gap in ledger.gaps.items() if formula not in (NO_FAULT, *unproved)}
            self.prove([*unproved, *lemmas.about_the_end(self.prover.program)])

    def _learn(self, formulas: Sequence[Expr], gaps: dict[Property, Gap]) -> None:
        for formula in formulas:
            if formula not in gaps and self.prover.faultless:
                self.ledger.rule_out((build.negate(formula),), BY_INDUCTION)
        self.ledger.note_gaps(gaps)

    def take(self, sightings: Iterable[Sighting]) -> None:
        """Offers the shortest game that was seen for each open goal."""
        shortest: dict[Expr, Moves] = {}
        for sighting in sightings:
            for formula, length in sighting.first.items():
                if formula not in shortest or length < len(shortest[formula]):
                    shortest[formula] = sighting.game[:length]
        for goal in self.open():
            if goal[0] in shortest and not self.ledger.offer(goal, shortest[goal[0]]) and len(goal) > 1:
                self._first_stages.setdefault(goal, shortest[goal[0]])
        self.ledger.note_faults(self.searcher.faulted)
        self.searcher.faulted.clear()

    def share(self, games: Iterable[Moves]) -> None:
        """Tries games that were found for one goal on all the others."""
        new = [game for game in dict.fromkeys(games) if game not in self._shared]
        self._shared.update(new)
        if self.open():
            self.take(self.searcher.retrace(self.survey, game) for game in new)

    def wander(self) -> None:
        if self.open() or not self.ledger.faultless:
            self.searcher.reseed(1)
            turns = self.effort.wandering * (10 if NO_FAULT in self.ledger.gaps and not self.ledger.faults else 1)
            self.take(self.searcher.wander(self.survey, turns))
            self.random_games = self.searcher.games

    def search(self, rounds: range, share_of_effort: float) -> None:
        for number in rounds:
            goals = [goal for goal in self.open() if self.goals[goal] > number]
            turns = -(-self.effort.searching * 3 ** min(number, 2) // _FIRST_SHARE)
            if not goals or not turns or self.ledger.faults:
                return
            for goal in goals:
                if goal not in self.ledger.found and (
                    number == 0 or self._spent < self.effort.searching * share_of_effort
                ):
                    self._climb(goal, turns)
            if self._spent >= self.effort.searching * share_of_effort:
                return

    def _ascent(self, stages: Stages) -> Ascent:
        if stages not in self._ascents:
            self._ascents[stages] = Ascent(self.searcher, stages[-1])
        return self._ascents[stages]

    def _climb(self, goal: Stages, turns: int) -> None:
        self._spent += turns
        game = self._ascent(goal).go_on(turns) if len(goal) == 1 else self._climb_in_stages(goal, turns)
        if game is not None and self.ledger.offer(goal, game):
            self.climbed.add(goal)
            del self._ascents[goal]
            self.share([game])
        self.take([])

    def _climb_in_stages(self, goal: Stages, turns: int) -> Moves | None:
        """A way to the first stage may lead nowhere, so each gets only a little of the effort."""
        first, second, each = self._ascent(goal[:1]), self._ascent(goal), min(turns, 4000)
        for _ in range(0, turns, each):
            if (opening := self._first_stages.pop(goal, None)) is None:
                if (opening := first.go_on(each)) is None:
                    continue
                first.restart()
            second.restart(opening, self.searcher.rest_after(self.survey, opening))
            if (game := second.go_on(each)) is not None:
                return game
        return None

    def rule_out(self) -> None:
        """Tries to prove that the goals which are still open can't be met: by induction, or by visiting everything."""
        goals = [goal for goal in self.open() if self.goals[goal] > Keenness.COVERAGE]
        if self.prover.faultless and not self.ledger.faults:
            denials = [
                denial for goal in goals for stage in goal if (denial := build.negate(stage)) not in self.ledger.gaps
            ]
            self._learn(denials, self.prover.extend(denials))
        unsettled = any(self.goals[goal] > Keenness.COVERAGE for goal in self.open()) or not self.ledger.faultless
        if unsettled and not self.ledger.faults and (graph := self.graph):
            how = graph.how
            self.ledger.rule_out_faults(how)
            for goal in self.open():
                if (game := graph.find(goal)) is None:
                    self.ledger.rule_out(goal, how)
                else:
                    self.ledger.offer(goal, game)

    def shorten(self, goals: Sequence[Stages], moves: int) -> None:
        if goals and moves:
            self.searcher.reseed(2)
            self.searcher.compile([self.searcher.unmet(stage) for goal in goals for stage in goal])
            for goal in goals:
                self.ledger.offer(goal, self.searcher.shorten(self.ledger.found[goal], goal, moves))

    def shorten_faults(self, moves: int) -> None:
        if self.ledger.faults and moves:
            self.ledger.note_faults(
                [self.searcher.shorten(one.game, (), moves) for one in list(self.ledger.faults.values())]
            )

"""Settles goals for one variant. A goal is something that might happen in a game: a claim failing, what a claim wants,
or its condition arising. Each ends up found, with a game the judge has replayed; ruled out, by a proof; or open."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr, FaultKind
from fuzznet_rules.verify.exhaustion import Graph, TooLarge
from fuzznet_rules.verify.judge import Faulted, Game, Judge, Stages
from fuzznet_rules.verify.options import Effort
from fuzznet_rules.verify.proofs import NO_FAULT, Gap, Prover, about_the_end
from fuzznet_rules.verify.search.searcher import Ascent, Searcher, Sighting, Survey

BY_INDUCTION = "by induction over turns"
_FIRST_SHARE = 1000
"""Each goal's first guided search gets this fraction of the whole effort, and each later one a few times more."""


class Keenness(IntEnum):
    """How many rounds of guided search a goal gets."""

    COVERAGE = 1
    DOUBT = 3
    WANTED = 1000


@dataclass(frozen=True)
class Goal:
    stages: Stages
    keenness: Keenness


class Inquiry:
    def __init__(self, judge: Judge, prover: Prover, effort: Effort, seed: int) -> None:
        self.judge = judge
        self.prover = prover
        self.effort = effort
        self.seed = seed
        self.goals: dict[Stages, Keenness] = {}
        self.found: dict[Stages, Game] = {}
        self.faults: dict[FaultKind, Faulted] = {}
        self.gaps: dict[Expr | None, Gap] = {}
        self.climbed: set[Stages] = set()
        """Those found by guided search."""
        self.random_games = 0
        """How many random games the open goals have been looked for in."""
        self._ruled_out: dict[Stages, str] = {}
        self._faultless: str | None = None
        self._shared: set[Game] = set()
        self._ascents: dict[Stages, Ascent] = {}
        self._first_stages: dict[Stages, Game] = {}
        self._spent = 0

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher(self.judge, self.seed)

    @cached_property
    def survey(self) -> Survey:
        """Of the goals that are open when it is first needed."""
        doubtful = () if self.faultless else self.judge.evaluated
        return self.searcher.survey(list(dict.fromkeys([*(goal[0] for goal in self.open()), *doubtful])))

    @cached_property
    def graph(self) -> Graph | None:
        """The whole game, if it is small and never faults."""
        try:
            graph = Graph(self.judge, self.effort.positions)
        except TooLarge:
            return None
        if graph.fault is not None:
            self.note_faults([graph.fault])
        return graph if graph.fault is None else None

    @property
    def faultless(self) -> str | None:
        """How it was proved that nothing faults, if it was."""
        return None if self.faults or self.contradicted else self._faultless

    def ruled_out(self, stages: Stages) -> str | None:
        """How it was proved that this can't happen, if it was. Nothing is proved until faults have been ruled out."""
        return self._ruled_out.get(stages) if self.faultless else None

    @property
    def contradicted(self) -> bool:
        """Whether a real game shows something that was proved impossible, which would be a bug in the verifier."""
        return bool(self._faultless and (self.faults or self._ruled_out.keys() & self.found.keys()))

    def open(self) -> list[Stages]:
        return [goal for goal in self.goals if goal not in self.found and not self.ruled_out(goal)]

    def want(self, goal: Goal) -> None:
        self.goals[goal.stages] = max(goal.keenness, self.goals.get(goal.stages, goal.keenness))

    def prove(self, together: Sequence[Expr], afterwards: Sequence[Expr]) -> None:
        self._learn(together, self.prover.start(together, self.judge.evaluated))
        if self.prover.faultless:
            self._faultless = BY_INDUCTION
            self._learn(afterwards, self.prover.extend(afterwards))

    def prove_with_guesses(self, formulas: Sequence[Expr]) -> None:
        """A second try, for when a proof has failed and random games don't show the claim to be false."""
        unproved = [
            formula
            for formula in formulas
            if (failure := (build.negate(formula),)) not in self.found and not self.ruled_out(failure)
        ]
        wanted = any((build.negate(formula),) in self.goals for formula in unproved) or not self.faultless
        if wanted and not self.faults and any(gap.start for gap in self.gaps.values()):
            self.gaps = {formula: gap for formula, gap in self.gaps.items() if formula not in (NO_FAULT, *unproved)}
            self.prove([*unproved, *about_the_end(self.prover.program)], [])

    def _learn(self, formulas: Sequence[Expr], gaps: dict[Expr | None, Gap]) -> None:
        self.gaps = gaps | self.gaps
        for formula in formulas:
            if formula not in gaps and self.prover.faultless:
                self._ruled_out[(build.negate(formula),)] = BY_INDUCTION
        for broken, gap in gaps.items():
            if gap.start is None and gap.moves is not None:
                self.note_faults([gap.moves])
                self.offer((build.negate(broken),) if broken else (), gap.moves)

    def offer(self, stages: Stages, game: Game) -> bool:
        """Keeps the game if the judge agrees that it meets the goal, and no shorter one is known."""
        if not stages or (stages in self.found and len(self.found[stages]) <= len(game)):
            return False
        if reaches := self.judge.reaches(game, stages):
            self.found[stages] = game
        return reaches

    def note_faults(self, games: Iterable[Game]) -> None:
        for game in sorted(games, key=len)[:20]:
            if faulted := self.judge.fault(game):
                known = self.faults.setdefault(faulted.fault.site.kind, faulted)
                self.faults[faulted.fault.site.kind] = min(known, faulted, key=lambda one: len(one.game))

    def take(self, sightings: Iterable[Sighting]) -> None:
        """Offers the shortest game that was seen for each open goal."""
        shortest: dict[Expr, Game] = {}
        for sighting in sightings:
            for formula, length in sighting.first.items():
                if formula not in shortest or length < len(shortest[formula]):
                    shortest[formula] = sighting.game[:length]
        for goal in self.open():
            if goal[0] in shortest and not self.offer(goal, shortest[goal[0]]) and len(goal) > 1:
                self._first_stages.setdefault(goal, shortest[goal[0]])
        self.note_faults(self.searcher.faulted)
        self.searcher.faulted.clear()

    def share(self, games: Iterable[Game]) -> None:
        """Tries games that were found for one goal on all the others."""
        new = [game for game in dict.fromkeys(games) if game not in self._shared]
        self._shared.update(new)
        if self.open():
            self.take(self.searcher.retrace(self.survey, game) for game in new)

    def wander(self) -> None:
        if self.open() or not self.faultless:
            self.searcher.reseed(1)
            turns = self.effort.wandering * (10 if NO_FAULT in self.gaps and not self.faults else 1)
            self.take(self.searcher.wander(self.survey, turns))
            self.random_games = self.searcher.games

    def search(self, rounds: range, share_of_effort: float) -> None:
        for number in rounds:
            goals = [goal for goal in self.open() if self.goals[goal] > number]
            turns = -(-self.effort.searching * 3 ** min(number, 2) // _FIRST_SHARE)
            if not goals or not turns or self.faults:
                return
            for goal in goals:
                if goal not in self.found and (number == 0 or self._spent < self.effort.searching * share_of_effort):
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
        if game is not None and self.offer(goal, game):
            self.climbed.add(goal)
            del self._ascents[goal]
            self.share([game])
        self.take([])

    def _climb_in_stages(self, goal: Stages, turns: int) -> Game | None:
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
        if self.prover.faultless and not self.faults:
            denials = [denial for goal in goals for stage in goal if (denial := build.negate(stage)) not in self.gaps]
            self._learn(denials, self.prover.extend(denials))
            self._ruled_out |= {
                goal: BY_INDUCTION for goal in goals if any((stage,) in self._ruled_out for stage in goal)
            }
        unsettled = any(self.goals[goal] > Keenness.COVERAGE for goal in self.open()) or not self.faultless
        if unsettled and not self.faults and (graph := self.graph):
            how = graph.how
            self._faultless = self._faultless or how
            for goal in self.open():
                if (game := graph.find(goal)) is None:
                    self._ruled_out[goal] = how
                else:
                    self.offer(goal, game)

    def shorten(self, goals: Sequence[Stages], moves: int) -> None:
        if goals and moves:
            self.searcher.reseed(2)
            self.searcher.compile([self.searcher.unmet(stage) for goal in goals for stage in goal])
            for goal in goals:
                self.offer(goal, self.searcher.shorten(self.found[goal], goal, moves))

    def shorten_faults(self, moves: int) -> None:
        if self.faults and moves:
            self.note_faults([self.searcher.shorten(one.game, (), moves) for one in list(self.faults.values())])

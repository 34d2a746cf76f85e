"""What to try next on the goals of one variant that are still open: proofs, random games, guided search, a visit to
every position. Whatever it learns goes into the ledger."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import chain, islice

from fuzznet_rules.game.stepper import Moves
from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.claims import Stages
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.search.searcher import Ascent, Searcher, Sighting, Survey
from fuzznet_rules.search.whole_game import WholeGame
from fuzznet_rules.verify.ledger import Ledger
from fuzznet_rules.verify.options import Effort
from fuzznet_rules.verify.places.watching import Played
from fuzznet_rules.verify.proof import lemmas
from fuzznet_rules.verify.proof.exhaustion import GameGraph, TooLarge
from fuzznet_rules.verify.proof.prover import NO_FAULT, Gap, Property, Prover
from fuzznet_rules.verify.proof.quantities import Quantities
from fuzznet_rules.verify.proof.templates import Templates
from fuzznet_rules.verify.proof.unrolling import Unrolling

BY_INDUCTION = "by induction over turns"
WITH_LEMMAS = "by induction over turns, with lemmas that were found"
QUICK = 1 / 10
"""The share of the solver's budget for a first try, and for a guess."""
LEMMAS_AT_ONCE = 4
_SAMPLE_GAMES, _SAMPLE_BATCHES = 50, 4
SAMPLED_MOVES = 1_500
_FIRST_SHARE = 1000
"""Each goal's first guided search gets this fraction of the whole effort, and each later one a few times more."""


class Priority(IntEnum):
    """How many rounds of guided search a goal gets."""

    COVERAGE = 1
    DOUBT = 3
    WANTED = 1000


class Schedule:
    def __init__(self, ledger: Ledger, prover: Prover, effort: Effort, seed: int) -> None:
        self.ledger, self.judge, self.prover, self.effort, self.seed = ledger, ledger.judge, prover, effort, seed
        self.goals: dict[Stages, Priority] = {}
        self.climbed: set[Stages] = set()
        """The goals that guided search found."""
        self.random_games = 0
        """How many random games the open goals have been looked for in."""
        self._shared: set[Moves] = set()
        self._ascents: dict[Stages, Ascent] = {}
        self._first_stages: dict[Stages, Moves] = {}
        self._spent = 0
        self._guessed_the_end = False
        self._tried: set[Expr] = set()
        self._explorations: dict[int, WholeGame | None] = {}

    @cached_property
    def searcher(self) -> Searcher:
        return Searcher(self.judge.machine, self.seed)

    @cached_property
    def survey(self) -> Survey:
        """The survey of the goals that are open when it is first needed. It is slow to compile, so there is one."""
        doubtful = () if self.ledger.faultless else self.judge.evaluated
        return self.searcher.survey(list(dict.fromkeys([*(goal[0] for goal in self.open()), *doubtful])))

    @cached_property
    def unrolling(self) -> Unrolling:
        return Unrolling(self.prover)

    @cached_property
    def quantities(self) -> Quantities:
        return Quantities(self.judge.playable.compiled)

    @cached_property
    def sampled(self) -> list[tuple[list[tuple[int, ...]], Played]]:
        """Random games. Where games are long, a few would show too little of how they start and end."""
        searcher, games = self.searcher, list[Moves]()
        searcher.reseed(5)
        survey = searcher.survey([])
        for _ in range(_SAMPLE_BATCHES):
            if len(games) < _SAMPLE_GAMES:
                games += (one.game for one in searcher.wander(survey, self.effort.wandering // 4))
        self.take([])
        return [self.judge.sample(game[: max(self.effort.wandering, SAMPLED_MOVES)]) for game in games]

    @cached_property
    def samples(self) -> list[tuple[int, ...]]:
        return list(dict.fromkeys(rest for rests, _ in self.sampled for rest in rests))

    @cached_property
    def templates(self) -> Templates:
        rules = (one for statement in ir.walk(self.prover.program.turn) for one in ir.own_expressions(statement))
        return Templates(self.quantities, self.samples, [*rules, *(stage for goal in self.goals for stage in goal)])

    def _explored(self, positions: int) -> WholeGame | None:
        """The game as far as its end or its first fault, unless it has more positions than this."""
        if positions not in self._explorations:
            game = WholeGame(self.searcher.backend, positions)
            self._explorations[positions] = game if game.is_whole or game.fault is not None else None
            self.ledger.note_faults([] if game.fault is None else [game.fault])
        return self._explorations[positions]

    def is_small(self, positions: int) -> bool:
        """Whether the game has no more positions than this. It is far quicker than making the `graph`."""
        return bool((game := self._explored(positions)) and game.is_whole)

    @cached_property
    def graph(self) -> GameGraph | None:
        """The whole game, if it is small and never faults."""
        if not self.is_small(self.effort.positions):
            return None
        try:
            graph = GameGraph(self.judge, self.effort.positions)
        except TooLarge:
            return None
        if graph.fault is not None:
            self.ledger.note_faults([graph.fault])
        return graph if graph.fault is None else None

    def open(self) -> list[Stages]:
        return list(filter(self.ledger.is_open, self.goals))

    def want(self, goal: Stages, priority: Priority) -> None:
        self.goals[goal] = max(priority, self.goals.get(goal, priority))

    def glance(self, goals: Sequence[Stages], games: Iterable[Moves]) -> None:
        """The cheapest look for these goals, and for faults: in the games that are given, and in random ones."""
        searcher, turns = self.searcher, min(self.effort.wandering, Effort.wandering)  # However large the budget.
        self.take((searcher.retrace(self.survey, game) for game in dict.fromkeys(games)), goals)
        searcher.reseed(6)
        self.take(searcher.wander(self.survey, turns), goals)
        self.random_games, searcher.games = searcher.games, 0

    def unproved(self, formulas: Sequence[Expr]) -> list[Expr]:
        return [formula for formula in formulas if self.ledger.is_open((build.negate(formula),))]

    def needs_proof(self, formulas: Sequence[Expr]) -> bool:
        """Whether anything that was asked for hangs on these formulas."""
        wanted = any((build.negate(formula),) in self.goals for formula in self.unproved(formulas))
        return (wanted or not self.ledger.faultless) and not self.ledger.faults

    def prove(self, together: Sequence[Expr], afterwards: Sequence[Expr] = (), share: float = 1) -> None:
        if not self.prover.can_follow:
            return
        self.learn(together, self.prover.start(together, self.judge.evaluated, share))
        if self.prover.faultless:
            self.learn(afterwards, self.prover.extend(afterwards, share))

    def _forget_gaps(self, formulas: Sequence[Expr]) -> None:
        self.ledger.gaps = {one: gap for one, gap in self.ledger.gaps.items() if one not in (NO_FAULT, *formulas)}

    def prove_with_guesses(self, formulas: Sequence[Expr]) -> None:
        """A second try, for when a proof has failed and random games don't show the claim to be false."""
        if self.needs_proof(formulas) and any(gap.start for gap in self.ledger.gaps.values()):
            self._forget_gaps(unproved := self.unproved(formulas))
            self.prove([*unproved, *lemmas.about_the_end(self.prover.program)], share=QUICK)

    def prove_with_lemmas(self, formulas: Sequence[Expr]) -> None:
        gaps = [self.ledger.gaps.get(one) for one in (NO_FAULT, *self.unproved(formulas))]
        if self.needs_proof(formulas) and any(gap and gap.start for gap in gaps) and self.effort.lemmas:
            prover, unproved, before = self.prover, self.unproved(formulas), len(self.prover.found)
            wanted = [*unproved, *(one for one in lemmas.about_the_end(prover.program) if one not in prover.known)]
            proved = prover.with_lemmas(
                unproved, wanted[len(unproved) :], self.judge.evaluated, self.templates, self.effort.lemmas, QUICK
            )
            self.learn(
                [one for one in unproved if one in proved], {}, WITH_LEMMAS if prover.found[before:] else BY_INDUCTION
            )
            if prover.stubborn_fault and not prover.faultless and gaps[0] and gaps[0].start:
                self.ledger.gaps[NO_FAULT] = prover.stubborn_fault

    def prove_with_patience(self, formulas: Sequence[Expr]) -> None:
        """Proves the formulas with the whole budget, where a proof ran out of it."""
        gaps = [self.ledger.gaps.get(one) for one in (NO_FAULT, *self.unproved(formulas))]
        if self.needs_proof(formulas) and any(gap and gap.moves is None for gap in gaps[bool(self.ledger.faultless) :]):
            self._forget_gaps(unproved := self.unproved(formulas))
            self.prove(
                [*unproved, *(one for one in lemmas.about_the_end(self.prover.program) if one not in self.prover.known)]
            )

    def exclude(self, cells: Sequence[int], about: Collection[int]) -> bool:
        """Tries to prove a lemma that is false of this position."""
        prover = self.prover
        guesses = [one for one in lemmas.about_the_end(prover.program) if one not in prover.known]
        if not prover.can_follow:
            return False
        if not self._guessed_the_end:
            self._guessed_the_end = True
            prover.start(guesses, (), QUICK)
            if not all(evaluate(build.without_faults(one), cells) for one in guesses if one in prover.known):
                return True
        if not self.effort.lemmas:
            return False
        found = chain(self.templates.against(cells, about), self.templates.against(cells, range(len(cells))))
        fresh = {
            one.value: one.words
            for one in islice((one for one in found if one.value not in self._tried), LEMMAS_AT_ONCE)
        }
        self._tried.update(fresh)
        proved = (
            prover.with_lemmas(list(fresh), (), (), self.templates, self.effort.lemmas // 4, QUICK) if fresh else set()
        )
        prover.found += [words for value, words in fresh.items() if value in proved]
        return bool(proved)

    def learn(self, formulas: Sequence[Expr], gaps: dict[Property, Gap], how: str = BY_INDUCTION) -> None:
        if self.prover.faultless:
            self.ledger.rule_out_faults(how)
            for formula in (formula for formula in formulas if formula not in gaps):
                self.ledger.rule_out((build.negate(formula),), how)
        self.ledger.note_gaps(gaps)

    def unroll(self, priority: Priority) -> None:
        """Asks the solver for a short game to each open goal of this priority, and to a fault."""
        ledger = self.ledger
        goals: list[Property] = [goal[0] for goal in self.open() if len(goal) == 1 and self.goals[goal] == priority]
        goals += [] if ledger.faultless or priority != Priority.DOUBT else [NO_FAULT]
        if goals and self.effort.unrolled and not ledger.faults and self.prover.can_follow:
            turns = max(self.effort.unrolled, 2 * self.prover.program.players)
            for goal, game in self.unrolling.games(goals, self.judge.evaluated, turns, QUICK):
                ledger.note_faults([game]) if goal is NO_FAULT else ledger.offer((goal,), game)
                self.share([game])

    def take(self, sightings: Iterable[Sighting], goals: Sequence[Stages] | None = None) -> None:
        """Offers the shortest game that was seen for each open goal, or for those among `goals`."""
        shortest: dict[Expr, Moves] = {}
        for sighting in sightings:
            for formula, length in sighting.first.items():
                if formula not in shortest or length < len(shortest[formula]):
                    shortest[formula] = sighting.game[:length]
        for goal in filter(self.ledger.is_open, self.goals if goals is None else goals):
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

    def wander(self, turns: int, seed: int) -> None:
        if turns > 0 and (self.open() or not self.ledger.faultless):
            self.searcher.reseed(seed)
            self.take(self.searcher.wander(self.survey, turns))
            self.random_games = max(self.random_games, self.searcher.games)

    def search(self, rounds: range, share_of_effort: float) -> Iterator[int]:
        """Runs rounds of guided search. It yields before each, with how many goals are left."""
        for number in rounds:
            goals = [goal for goal in self.open() if self.goals[goal] > number]
            turns = -(-self.effort.searching * 3 ** min(number, 2) // _FIRST_SHARE)
            if not goals or not turns or self.ledger.faults:
                return
            yield len(goals)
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
        """Searches for a two-stage goal. A way to the first stage may lead nowhere, so each gets only a little
        effort."""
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

    def denials(self) -> list[Expr]:
        """Formulas which say that the goals that are still open can't be met."""
        goals = (goal for goal in self.open() if self.goals[goal] > Priority.COVERAGE)
        return [build.negate(stage) for goal in goals for stage in goal]

    def rule_out(self) -> None:
        """Tries to prove that the goals which are still open can't be met: by induction, or by visiting everything."""
        if self.prover.faultless and not self.ledger.faults and self.denials() and self.prover.can_follow:
            denials = [denial for denial in self.denials() if denial not in self.ledger.gaps]
            self.learn(denials, self.prover.extend(denials, QUICK))
        unsettled = any(self.goals[goal] > Priority.COVERAGE for goal in self.open()) or not self.ledger.faultless
        if unsettled and not self.ledger.faults and (graph := self.graph):
            how = graph.how
            self.ledger.rule_out_faults(how)
            for goal in self.open():
                if (game := graph.find(goal)) is None:
                    self.ledger.rule_out(goal, how)
                else:
                    self.ledger.offer(goal, game)

    def shorten(self, goals: Sequence[Stages], moves: int, known: Sequence[Stages] = ()) -> None:
        """Shortens the goals' games. In a small game they become the shortest there are, as do those `known` from
        earlier runs."""
        every, faults = [*goals, *known], self.ledger.faults
        if not moves or not every:
            return
        if explored := self._explored(self.effort.positions):
            for formula, game in explored.shortest_games([goal[0] for goal in every if len(goal) == 1]).items():
                self.ledger.offer((formula,), game)
        if self.is_small(self.effort.positions):
            for goal in (goal for goal in every if len(goal) > 1 and not faults):
                if self.graph and (shortest := self.graph.find(goal)) is not None:
                    self.ledger.offer(goal, shortest)
            return
        if goals:
            self.searcher.reseed(2)
            self.searcher.compile([self.searcher.unmet(stage) for goal in goals for stage in goal])
            for goal in goals:
                self.ledger.offer(goal, self.searcher.shorten(self.ledger.found[goal], goal, moves))

    def shorten_faults(self, moves: int) -> None:
        if self.ledger.faults and moves:
            self.is_small(self.effort.positions)  # On the way it finds the nearest fault.
            self.ledger.note_faults(
                [self.searcher.shorten(one.game, (), moves) for one in list(self.ledger.faults.values())]
            )

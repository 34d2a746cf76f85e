"""Drives the search kernels for one program. Effort is counted in turns played, so a seed gives the same games on any
machine and on both engines."""

from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.protocol import FAULT, ints, mix
from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.stepper import Moves, Stepper, following
from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Stages
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.search import climbing, shortening, walking
from fuzznet_rules.search.distance import Distances

LONGEST_GAME = 1500
"""The most turns in a game that is searched."""
_BATCH = 20_000
_MOST_PATH = 200_000


@dataclass(frozen=True)
class Sighting:
    """A game, and for each formula that held in it, after how many moves it first and last did."""

    game: Moves
    first: dict[Expr, int]
    last: dict[Expr, int]


@dataclass(frozen=True)
class Survey:
    number: int
    formulas: Sequence[Expr]

    def watch(self) -> walking.Watch:
        unseen = array("q", [-1]) * len(self.formulas)
        return walking.Watch(self.number, ints(len(unseen)), unseen, unseen[:])

    def sighting(self, watch: walking.Watch, game: Moves) -> Sighting:
        first, last = (
            {formula: length for formula, length in zip(self.formulas, lengths, strict=True) if length >= 0}
            for lengths in (watch.first, watch.last)
        )
        return Sighting(game, first, last)


_LONG_TURN = 12
"""A turn of more moves than this counts as several."""


class Searcher:
    """Runs the search kernels for one program. Games that ended in a fault are added to `faulted`."""

    def __init__(self, machine: Machine, seed: int, *, optimise: bool = False) -> None:
        self._machine = machine
        self.program = program = machine.program
        self.backend = backend = open_backend(program, optimise=optimise)
        self.faulted: list[Moves] = []
        self.games = 0
        self.distances = Distances(program)
        self._seed = seed
        self._probes: dict[Expr, int] = {}
        self.per_turn, self.longest = min(program.longest_turn, _MOST_PATH), LONGEST_GAME
        self.walker = walking.blank_walker(backend, min(self.per_turn * (self.longest + 1), _MOST_PATH))
        self.reseed(0)

    def reseed(self, purpose: int) -> None:
        """Keeps one piece of work from depending on how much was done before it."""
        self.backend.seed(mix(self._seed, purpose))

    def path(self) -> Moves:
        return tuple(self.walker.path[1 : self.walker.path[0] + 1])

    def note_fault(self, game: Moves) -> None:
        self.backend.clear_fault()
        if len(game) + 1 < len(self.walker.path):  # Otherwise it has only run out of room.
            self.faulted.append(game)

    def compile(self, probes: Sequence[Expr]) -> list[int]:
        new = [probe for probe in dict.fromkeys(probes) if probe not in self._probes]
        self._probes.update(zip(new, self.backend.add_probes(new) if new else (), strict=True))
        return [self._probes[probe] for probe in probes]

    def survey(self, formulas: Sequence[Expr]) -> Survey:
        return Survey(self.backend.add_survey(formulas), formulas)

    def wander(self, survey: Survey, turns: int) -> Iterator[Sighting]:
        """Plays random games, most of them cut off early and a few very long."""
        while turns > 0:
            self.games += 1
            watch, limit = survey.watch(), min(self.longest, 100 << self.games % 3 if self.games % 16 else self.longest)
            played = self.backend.run(walking.wander, self.walker, watch, limit, True)
            turns -= max(played, 20, self.walker.path[0] // _LONG_TURN)
            if played == FAULT:
                self.note_fault(self.path())
            yield survey.sighting(watch, self.path())

    def wanders_into(self, goal: Survey, game: Moves, turns: int) -> bool:
        """Whether random play meets the survey's formula, from the end of a game that is at rest and not over."""
        while turns > 0:
            self.retrace(goal, game)
            played = self.backend.run(walking.wander, self.walker, watch := goal.watch(), self.longest, False)
            if played == FAULT:
                self.note_fault(self.path())
            if watch.first[0] >= 0:
                return True
            turns -= max(played, 20, self.walker.path[0] // _LONG_TURN)
        return False

    def retrace(self, survey: Survey, game: Moves) -> Sighting:
        watch = survey.watch()
        if self.backend.run(walking.retrace, self.walker, array("q", game), watch) == FAULT:
            self.note_fault(self.path())
        return survey.sighting(watch, game)

    def rest_after(self, survey: Survey, game: Moves) -> list[int]:
        """The position at the end of a game that ends at a rest."""
        self.retrace(survey, game)
        return self.backend.read(self.walker.arena, walking.GAME)

    def unmet(self, stage: Expr) -> Expr:
        return build.negate(self.distances.total(stage))

    def _script(self, game: Moves, *, ends_in_a_fault: bool) -> shortening.Script | None:
        starts, seats = [1], [0]
        with suppress(RuleFault):
            for cells in (stepper := Stepper.at(self._machine)).set_up().rests(following(game)):
                starts.append(len(stepper.played) + 1)
                seats.append(cells[self.program.to_move.base])
        if ends_in_a_fault or starts[-1] <= len(game):
            starts.append(len(game) + 1)
        turns = len(starts) - 1
        if not 0 < len(game) < _MOST_PATH or turns > self.longest:
            return None
        spare = ints(self.longest + 1 - turns)
        return shortening.Script(
            array("q", [len(game), *game]),
            array("q", starts) + spare,
            array("q", [turns, *seats[1:turns], 0]) + spare,
            ints(self.longest + 2),
            array("q", [len(game), *game]),
            ints(self.program.players + 1),
            ints(self.longest + 2),
            ints(self.longest + 2),
        )

    def shorten(self, game: Moves, stages: Stages, moves: int) -> Moves:
        """A game no longer than `game` that meets the stages, or with none, that faults. It must be judged."""
        if not (script := self._script(game, ends_in_a_fault=not stages)):
            return game
        probes = array("q", self.compile([self.unmet(stage) for stage in stages]))
        for _ in range(-(-moves // _BATCH)):
            self.backend.run(shortening.shorten, self.walker, script, probes, self.program.to_move.base, _BATCH)
        return tuple(script.moves[1 : script.moves[0] + 1])

    def shortenings(self, game: Moves) -> Iterator[Moves]:
        """An endless supply of games that are made of most of the turns of `game`, for a goal that is no formula."""
        script = self._script(game, ends_in_a_fault=False)
        while script:
            self.backend.run(shortening.try_without_some, self.walker, script, ints(0), self.program.to_move.base)
            yield self.path()[: len(game)]


class Ascent:
    """One guided search, which can be taken up again."""

    def __init__(self, searcher: Searcher, goal: Expr) -> None:
        self._searcher = searcher
        self._before: Moves = ()
        self._walker = searcher.walker._replace(habits=searcher.walker.habits[:], whim=ints(1))
        backend, longest, distances = searcher.backend, searcher.longest, searcher.distances.of(goal)
        self._climb = climbing.Climb(
            status=ints(climbing.STATUS_SIZE),
            rests=backend.arena(longest),
            lengths=ints(longest),
            moves=ints(len(searcher.walker.path)),
            new_rests=backend.arena(longest),
            new_lengths=ints(longest),
            turn=ints(searcher.per_turn),
            distances=backend.add_survey(distances),
            parts=ints(len(distances)),
            weights=ints(len(distances)),
        )

    def restart(self, before: Moves = (), rest: Sequence[int] | None = None) -> None:
        """Starts the search again from set-up, or from the `rest` that the moves `before` lead to."""
        climb, self._before = self._climb, before
        if rest is not None:
            self._searcher.backend.write(climb.rests, 0, rest)
            climb.lengths[0] = 0
        climb.status[climbing.FIXED] = int(rest is not None)
        climb.status[climbing.LIFE] = climb.status[climbing.STALE] = 0

    def go_on(self, turns: int) -> Moves | None:
        """Searches on, and returns a game that meets the goal, or None if the turns ran out or the rules faulted."""
        searcher = self._searcher
        for left in range(turns, 0, -_BATCH):
            outcome = searcher.backend.run(climbing.climb_on, self._walker, self._climb, min(left, _BATCH))
            if outcome == climbing.FOUND:
                return self._before + searcher.path()
            if outcome == FAULT:
                searcher.note_fault(self._before + searcher.path())
                break
        return None

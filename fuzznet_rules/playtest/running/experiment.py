"""What is to be played, in a form that can travel to any worker, and what a worker does with it."""

import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.protocol import Backend, Ints, ints
from fuzznet_rules.ir.domains import Domain
from fuzznet_rules.ir.variant import TunedStrategy, Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import did_you_mean, error
from fuzznet_rules.language.files.reading import read_source, rule_files
from fuzznet_rules.language.files.tables.finding import with_tables
from fuzznet_rules.language.ruleset import RuleSet, check_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import CompiledGame, Playtest, compile_game
from fuzznet_rules.playtest.bots.names import Bot, read_bots
from fuzznet_rules.playtest.bots.opponents import FaultInPlay
from fuzznet_rules.playtest.learning.policy import Lesson
from fuzznet_rules.playtest.running import lineups as seats
from fuzznet_rules.playtest.running.card_trials import CardRunner, CardStudy
from fuzznet_rules.playtest.running.game_runner import GameRunner
from fuzznet_rules.playtest.running.groupings import PAYOFFS, formulas_among, groupings
from fuzznet_rules.playtest.running.tally import Tally

KINDS = (s.NamesKind, s.SetKind, s.RowsKind)
checked_rules = lru_cache(maxsize=2)(check_rules)
_compiling = threading.Lock()
worker = threading.local()
"""A thread's state. `runner` is for its latest experiment. In a worker process, the parent sets `stop` to give up."""


def shared_rules(path: Path) -> RuleSet:
    """As `read_rules`, but experiments of these rules in this process won't check them again."""
    return checked_rules(with_tables([read_source(file) for file in rule_files(path)]))


@lru_cache(maxsize=32)
def _compiled(
    sources: tuple[Source, ...],
    variant: Variant,
    strategies: tuple[TunedStrategy, ...],
    by: tuple[str, ...],
    condition: str | None,
) -> CompiledGame:
    rules = checked_rules(sources)
    formulas = formulas_among(rules, edition := rules.edition(variant.edition), by)
    if condition is not None:
        formulas += (rules.typed_measure(edition, Source("--save-if", condition), is_flag=True),)
    return compile_game(rules, variant, Playtest(strategies, formulas))


@dataclass(frozen=True)
class Experiment:
    """The games to be played. `by` says what to group them by. With `saves`, it notes which are worth seeing."""

    sources: tuple[Source, ...]
    variant: Variant
    bots: tuple[str, ...]
    seed: int
    move_limit: int
    seating: seats.Seating = "fixed"
    by: tuple[str, ...] = ()
    saves: bool = False
    condition: str | None = None
    lesson: Lesson | None = None
    study: CardStudy | None = None
    """With one, only that is counted."""

    @property
    def lineups(self) -> list[seats.Lineup]:
        return seats.lineups(self.bots, self.variant.players, self.seating, self._sides())

    def games_needed(self, asked: int) -> int:
        return seats.games_needed(asked, self.bots, self.variant.players, self.seating, self._sides())

    def _sides(self) -> seats.Sides:
        """The seats of each side. Empty unless there are teams that play against each other."""
        if not checked_rules(self.sources).edition(self.variant.edition).all(s.Team):
            return ()
        contest = self.compiled().program.contest
        return () if contest.is_cooperative or not contest.teams else contest.sides

    def _bots(self) -> tuple[dict[str, Bot], tuple[TunedStrategy, ...]]:
        return read_bots(self.bots, checked_rules(self.sources).edition(self.variant.edition))

    def compiled(self) -> CompiledGame:
        """The compiled game. Raises `RulesError` if the variant, the bots or a formula don't fit the rules."""
        return _compiled(self.sources, self.variant, self._bots()[1], self.by, self.condition)

    def cards(self, kind: str) -> Domain:
        """The members of a kind to study. Raises `RulesError` if there is no such kind, or a bot is too slow for it."""
        compiled = self.compiled()
        kinds = {one.name.text: one for one in compiled.edition.all(s.Rule) if isinstance(one, KINDS)}
        if not (
            name := next((one for one in (kind, *kinds) if one in kinds and one.casefold() == kind.casefold()), None)
        ):
            advice = did_you_mean(kind, kinds) or f"the kinds are: {', '.join(kinds) or 'none'}"
            raise error("bad-option", f"there is no kind called `{kind}`", help=advice)
        if any(bot.simulations for bot in self._bots()[0].values()):
            advice = "use --bots learner, or one of your strategies"
            raise error("bad-bot", "a study of cards plays too many games for a bot that searches", help=advice)
        return compiled.queries.members(kinds[name])

    def runner(self, backend: Backend) -> GameRunner | CardRunner:
        compiled, bots = self.compiled(), self._bots()[0]
        seated = [[bots[name] for name in lineup] for lineup in self.lineups]
        if study := self.study:
            return CardRunner(backend, self.cards(study.kind), study.tried, seated, self.move_limit, self.lesson)
        pays_several = bool(compiled.program.result.payoffs) and len(bots) > 1
        return GameRunner(
            backend,
            compiled,
            seated,
            self.move_limit,
            groupings(compiled, self.by) + ([PAYOFFS] if pays_several else []),
            notes_games=self.saves,
            has_condition=self.condition is not None,
            lesson=self.lesson,
        )


@dataclass(frozen=True)
class Batch:
    tally: Tally
    fault: FaultInPlay | None
    seconds: float
    native: bool
    moves: list[int]
    """The moves of the batch's game, if it has just one and the experiment saves games."""


@lru_cache(maxsize=2)
def _runner(experiment: Experiment) -> GameRunner | CardRunner:
    is_random = set(experiment.bots) == {"random"} and not experiment.study
    return experiment.runner(open_backend(experiment.compiled().program, optimise=True, samples=is_random))


def play_batch(experiment: Experiment, numbers: range, stop: "Ints | None" = None) -> Batch:
    """Plays the games with these numbers. An empty batch gets the worker ready."""
    if getattr(worker, "runner", (None,))[0] != experiment:
        with _compiling:
            worker.runner = experiment, _runner(experiment).fork()
    runner, started = worker.runner[1], time.perf_counter()
    try:
        tally, fault = runner.play(experiment.seed, numbers, stop or getattr(worker, "stop", ints(1))), None
    except FaultInPlay as found:
        tally, fault = Tally(), found
    moves = runner.last_moves() if experiment.saves and len(numbers) == 1 else []
    return Batch(tally, fault, time.perf_counter() - started, runner.native, moves)

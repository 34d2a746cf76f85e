"""What is to be played, in a form that can travel to any worker, and what a worker does with it."""

import threading
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.protocol import Ints, ints
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.files import read_source, rule_files
from fuzznet_rules.language.ruleset import RuleSet, check_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import CompiledGame, Purpose, compile_game
from fuzznet_rules.playtest.bots import is_built_in, seat_bots
from fuzznet_rules.playtest.game_runner import FaultInPlay, GameRunner
from fuzznet_rules.playtest.tally import Tally

checked_rules = lru_cache(maxsize=2)(check_rules)
_compiling = threading.Lock()
worker = threading.local()
"""`runner` is for this thread's latest experiment. In a worker process, the parent sets `stop` to give up."""


def shared_rules(path: Path) -> RuleSet:
    """As `read_rules`, but experiments of these rules in this process won't check them again."""
    return checked_rules(tuple(map(read_source, rule_files(path))))


@lru_cache(maxsize=32)
def _compiled(sources: tuple[Source, ...], variant: Variant, purpose: Purpose) -> CompiledGame:
    return compile_game(checked_rules(sources), variant, purpose)


@dataclass(frozen=True)
class Experiment:
    sources: tuple[Source, ...]
    variant: Variant
    bots: tuple[str, ...]
    seed: int
    move_limit: int

    def compiled(self) -> CompiledGame:
        """Raises `RulesError` if the variant or the bots don't fit the rules."""
        for strategy in checked_rules(self.sources).edition(self.variant.edition).all(s.Strategy):
            if is_built_in(name := strategy.name.text) and name in self.bots:
                raise error("bad-bot", f"`{name}` is the name of a built-in bot", strategy.name.span, "rename this")
        compiled = _compiled(self.sources, self.variant, "play" if all(map(is_built_in, self.bots)) else "playtest")
        seat_bots(self.bots, compiled.program)
        return compiled


@dataclass(frozen=True)
class Batch:
    tally: Tally
    fault: FaultInPlay | None
    seconds: float
    native: bool


@lru_cache(maxsize=2)
def _runner(experiment: Experiment) -> GameRunner:
    program = experiment.compiled().program
    return GameRunner(open_backend(program, optimise=True), seat_bots(experiment.bots, program), experiment.move_limit)


def play_batch(experiment: Experiment, numbers: range, stop: "Ints | None" = None) -> Batch:
    """An empty batch gets the worker ready."""
    if getattr(worker, "runner", (None,))[0] != experiment:
        with _compiling:
            worker.runner = experiment, _runner(experiment).fork()
    runner, started = worker.runner[1], time.perf_counter()
    try:
        tally, fault = runner.play(experiment.seed, numbers, stop or getattr(worker, "stop", ints(1))), None
    except FaultInPlay as found:
        tally, fault = Tally(), found
    return Batch(tally, fault, time.perf_counter() - started, runner.native)

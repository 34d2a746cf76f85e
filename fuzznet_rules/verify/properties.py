"""Has Hypothesis play whole games in the reference engine, looking for a rest where something holds that shouldn't."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.stepper import Moves, Stepper
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.moves import kind_of
from fuzznet_rules.verify.judge import Judge
from fuzznet_rules.verify.proof.prover import NO_FAULT, Property

MOST_MOVES = 1000
MOST_SHRINKS = 150


@dataclass
class Played:
    """What Hypothesis played. `failures` has the shortest game found for each unwanted formula, and under `NO_FAULT`,
    for a fault."""

    games: int = 0
    finished: int = 0
    moves: int = 0
    failures: dict[Property, Moves] = field(default_factory=dict)


class _Unwanted(Exception):
    pass


class _ShrunkEnough(BaseException):
    """Stops the shrinking, on which Hypothesis has no limit but a time, which wouldn't repeat."""


def play_against(judge: Judge, unwanted: Sequence[Expr], games: int, seed: int, moves: int = MOST_MOVES) -> Played:
    import hypothesis
    from hypothesis import strategies
    from hypothesis.configuration import set_hypothesis_home_dir

    machine, kinds, played = judge.machine, judge.playable.program.move_kinds, Played()
    look = compile_expressions(*unwanted, *judge.evaluated)
    shrinks = 0

    def play(dice: bytes, stepper: Stepper) -> list[Property]:
        def choose(_: Stepper) -> int | None:
            """The next move, from two bytes: one for its name, and one for its arguments."""
            if (made := len(stepper.played)) == min(moves, MOST_MOVES):
                return None
            names = list(dict.fromkeys(kind_of(kinds, move).base for move in stepper.legal))
            name = kind_of(kinds, names[dice[2 * made] % len(names)])
            named = [move for move in stepper.legal if 0 <= move - name.base < name.count]
            return named[dice[2 * made + 1] * len(named) // 256]

        for cells in stepper.set_up().rests(choose):
            if held := [formula for formula, holds in zip(unwanted, look(cells), strict=False) if holds]:
                return list(held)
        played.finished += stepper.is_over
        return []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=games,
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        verbosity=hypothesis.Verbosity.quiet,
        report_multiple_bugs=False,
    )
    @hypothesis.given(strategies.binary(min_size=2 * MOST_MOVES, max_size=2 * MOST_MOVES))
    def nothing_unwanted_happens(dice: bytes) -> None:
        nonlocal shrinks
        if (shrinks := shrinks + bool(played.failures)) > MOST_SHRINKS:
            raise _ShrunkEnough
        game = (stepper := Stepper.at(machine)).played
        try:
            failures = play(dice, stepper)
        except RuleFault:
            failures = [NO_FAULT]
        played.games += 1
        played.moves += len(game)
        for failure in failures:
            played.failures[failure] = min(played.failures.get(failure, tuple(game)), tuple(game), key=len)
        if failures:
            raise _Unwanted

    # Hypothesis does without its caches where it can't write, and nothing can be written under a file. A temporary
    # folder would outlast a worker that is killed.
    set_hypothesis_home_dir(__file__)
    with contextlib.suppress(_Unwanted, _ShrunkEnough):
        nothing_unwanted_happens()
    return played

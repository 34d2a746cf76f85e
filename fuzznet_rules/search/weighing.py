"""Weighs a game's turns, so that an effort that is counted in turns takes about as long for any game."""

import sys
from contextlib import suppress
from functools import cache
from random import Random
from types import CodeType, FrameType
from typing import Any

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.interpret import RuleFault

_MOVES, _EVERY, _MOST_CODE = 300, 7, 60_000_000
_FEW_MOVES = 50
"""In a shorter game every move is weighed, since a sample could miss the only one that is dear."""
_HEAVIEST = 100
"""A line is counted whole though most of it may be skipped, so beyond this the count says little."""
_ORDINARY = 150_000
"""Bytes of code that an ordinary turn runs, at most."""


def heaviness(machine: Machine) -> int:
    """How many ordinary turns one of this game's is worth, and at least 1. It goes by the lines of generated code that
    some random moves run, which is the same on every machine."""
    code, turns, moves = _code_run(machine, _EVERY)
    if moves < _FEW_MOVES and code < _MOST_CODE:
        code, turns, _ = _code_run(machine, 1)
    return min(max(code // turns // _ORDINARY, 1), _HEAVIEST)


def _code_run(machine: Machine, every: int) -> tuple[int, int, int]:
    """The bytes of code that a random game runs, judged by one move in `every`; and its turns and moves."""
    chance, code, turns, earlier, game = Random(1), 0, 1, sys.gettrace(), Stepper.at(machine)

    @cache
    def line_length(function: CodeType) -> int:
        return len(function.co_code) // len({line for *_, line in function.co_lines()})

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal code
        if not frame.f_code.co_filename.startswith("<generated"):
            return None
        code += every * line_length(frame.f_code) if event == "line" else 0
        return trace

    def pick(stepper: Stepper) -> int | None:
        sys.settrace(earlier if len(stepper.played) % every else trace)
        return chance.choice(stepper.legal) if len(stepper.played) < _MOVES and code < _MOST_CODE else None

    try:
        sys.settrace(trace if every == 1 else earlier)
        with suppress(RuleFault):
            turns += sum(1 for _ in game.set_up().rests(pick))
    finally:
        sys.settrace(earlier)
    return code, turns, len(game.played)

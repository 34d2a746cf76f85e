"""Weighs a game's turns, so that an effort that is counted in turns takes about as long for any game."""

import sys
from contextlib import suppress
from random import Random
from types import FrameType

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.interpret import RuleFault

_MOVES, _MOST_CODE = 300, 30_000_000
_LEAST_CODE = 500
"""A short function is a loop, and counts as this long."""
_ORDINARY = 100_000
"""Bytes of code that an ordinary turn calls."""


def heaviness(machine: Machine) -> int:
    """How many ordinary turns one of this game's is worth, and at least 1. It goes by how much generated code a few
    random moves call, which is the same on every machine."""
    chance, code, turns, earlier = Random(1), 0, 1, sys.getprofile()

    def note(frame: FrameType, event: str, _: object) -> None:
        nonlocal code
        if event == "call" and frame.f_code.co_filename.startswith("<generated"):
            code += max(len(frame.f_code.co_code), _LEAST_CODE)

    def pick(stepper: Stepper) -> int | None:
        return chance.choice(stepper.legal) if len(stepper.played) < _MOVES and code < _MOST_CODE else None

    sys.setprofile(note)
    try:
        with suppress(RuleFault):
            turns += sum(1 for _ in Stepper.at(machine).set_up().rests(pick))
    finally:
        sys.setprofile(earlier)
    return max(code // turns // _ORDINARY, 1)

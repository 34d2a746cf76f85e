"""Native code, light, optimised and hot, has the same moves, cells and faults as generated Python."""

from collections import Counter
from random import Random

import pytest

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.ir.interpret import RuleFault
from tests.agreement.programs import RICH
from tests.agreement.trials import any_rest, awkward_games, lower, run_trials
from tests.native_engine import HAS_LLVM

if not HAS_LLVM:
    pytest.importorskip("llvmlite")
from tests.native_machine import NativeMachine


def outcome(machine, what, cells, *details):
    cells = list(cells)
    try:
        return getattr(machine, what)(cells, *details), cells
    except RuleFault as fault:
        return (fault.site, fault.value), None


def native_code(text, random, seen):
    program = lower(text, "playtest" if len(text) % 2 else "verify").program
    python, natives = Machine(program), [NativeMachine(program, optimise=optimise) for optimise in (False, True)]
    natives += [NativeMachine(program, hot=True)] if len(text) % 3 == 0 else []

    def agreed(*question):
        answer, cells = outcome(python, *question)
        for native in natives:
            found, twin = outcome(native, *question)
            assert found == answer
            assert cells is None or native.tidy(twin) == python.tidy(cells)
        seen["faults"] += cells is None
        return answer, cells

    for game in range(20):
        start = ("resume", any_rest(python, random, real_cards=True)) if game % 4 else ("start", python.blank())
        moves, cells = agreed(*start)
        for _ in range(10):
            if cells is None or python.is_over(cells):
                break
            if not moves:
                moves, cells = agreed("resume", cells)
                continue
            move = random.choice(moves)
            if agreed("actor", cells)[0] == 0:
                agreed("weight", cells, move)
            elif program.strategies:
                agreed("rating", cells, move, len(program.strategies) - 1)
            moves, cells = agreed("play", cells, move)
            seen["moves"] += 1


@pytest.mark.slow
def test_native_code_agrees():
    seen = run_trials(native_code, RICH, 15)
    assert min(seen["moves"], seen["faults"]) > 5


@pytest.mark.parametrize("text", awkward_games())
def test_awkward_games(text):
    native_code(text, Random(0), seen := Counter())
    assert seen["moves"]

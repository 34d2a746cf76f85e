"""Native code and generated Python agree on every cell of real games, move by move."""

import random

import pytest

from fuzznet_rules.backends.choosing import why_not_native
from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from tests.native_engine import HAS_LLVM

if not HAS_LLVM:
    pytest.importorskip("llvmlite")
from tests.native_machine import NativeMachine


@pytest.mark.parametrize(
    ("path", "edition", "players", "optimise"),
    [
        ("spec", "standard", 3, True),
        ("spec", "family", 2, False),
        ("spec", "online", 4, True),
        ("docs/examples/connect_four", None, None, True),
        ("docs/examples/pig", None, None, False),
        ("docs/examples/cant_stop", None, None, True),
    ],
)
def test_lock_step(root, path, edition, players, optimise):
    rules, rng = read_rules(root / path), random.Random(3)
    program = compile_game(rules, variant(rules, edition, players), "playtest").program
    python, native = Machine(program), NativeMachine(program, optimise=optimise)
    cells, moves = None, []
    for _ in range(1500):
        if cells is None or python.is_over(cells):
            cells, step = python.blank(), ("start",)
        elif not moves:
            step = ("resume",)
        else:
            name = rng.choice(sorted({program.notation(move).split()[0] for move in moves}))
            move = rng.choice([move for move in moves if program.notation(move).split()[0] == name])
            step, questions = ("play", move), [("actor",), ("moves",), ("tidy",), ("weight", move)]
            questions += [("rating", move, strategy) for strategy in range(len(program.strategies))]
            for question, *details in questions:
                assert getattr(native, question)(cells, *details) == getattr(python, question)(cells, *details)
        twin = list(cells)
        moves = getattr(python, step[0])(cells, *step[1:])
        assert getattr(native, step[0])(twin, *step[1:]) == moves
        assert twin == cells


def test_the_native_engine_is_the_one_that_the_tests_use():
    assert why_not_native() is None

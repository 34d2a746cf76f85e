"""Kernels and every intrinsic give the same results on both back ends, on a small program built straight in the IR."""

import math
import random
import subprocess
import sys
from functools import partial
from itertools import product
from typing import NamedTuple

import pytest

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.playout import onward, random_move
from fuzznet_rules.backends.protocol import FAULT, Arena, Backend, Floats, Ints, floats, ints, mix
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import Array, Site
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.moves import MoveKind, Slot
from fuzznet_rules.ir.program import Contest, Program
from fuzznet_rules.ir.results import Decider, ResultFormulas
from fuzznet_rules.ir.statements import Choose, Guard, Option, Param, Store
from fuzznet_rules.language.source import Source, Span
from tests.native_engine import HAS_LLVM

if not HAS_LLVM:
    pytest.importorskip("llvmlite")
from fuzznet_rules.backends.llvm.backend import NativeBackend
from fuzznet_rules.backends.llvm.translate import Translation

SPAN = Span(Source("race.rules", "race"), 0, 4)
TOO_FAR = Site("range", "{value} is too far", SPAN)


def race(room):
    """A weighted roll moves a marker on, then a subset moves it back. The game ends at 20, and faults past `room`."""
    sizes = {"at": range(-9, room + 1), "to_move": range(1, 2), "over": range(2), "ending": range(1)}
    at, to_move, over, ending = (
        Array(name, base, (), Domain(NUMBER, values), (max(0, values[0]),), "state")
        for base, (name, values) in enumerate(sizes.items(), 1)
    )
    faces, parts = Slot(Domain(NUMBER, (1, 4, 6)), False), Slot(Domain(NUMBER, range(2)), True)
    kinds = MoveKind("roll", (faces,), 0), MoveKind("back", (parts,), 3)
    face, mask, here = build.variable("face", 1, 6), build.variable("mask", 0, 3), build.load(at)
    moved = build.checked(build.subtract(build.total((here, face)), mask), -9, room, TOO_FAR)
    body = Store(at, build.FALSE, moved), Store(over, build.FALSE, build.at_most(build.const(20), here))
    some = Guard(build.less(build.FALSE, mask), (), SPAN)
    subset = Param(mask, parts, (build.TRUE, build.less(build.TRUE, face)), (some,))
    back = Option(kinds[1], (), (subset,), build.TRUE, (build.subtract(face, mask),), body, SPAN)
    second = Choose(build.TRUE, (back,), None, TOO_FAR)
    roll = Option(kinds[0], (), (Param(face, faces, (), ()),), face, (build.FALSE,), (second,), SPAN)
    turn = (Choose(build.FALSE, (roll,), None, TOO_FAR),)
    return Program(
        1,
        (at, to_move, over, ending),
        (),
        turn,
        kinds,
        to_move,
        over,
        ending,
        (),
        (),
        (here,),
        ResultFormulas((build.TRUE,), build.const(Decider.TOTAL), (Decider.TOTAL,)),
        Contest((here,)),
        (),
        (),
        ("far",),
    )


class Notes(NamedTuple):
    trail: Ints
    scale: float
    sums: Floats
    rated: bool


def wander(backend: Backend, arena: Arena, moves: Ints, notes: Notes, probe: int) -> int:
    backend.seed(mix(7, -3))
    for game in range(len(notes.trail)):
        count = onward(backend, arena, 1, moves, backend.start(arena, 1, moves))
        while count > 0:
            move = random_move(backend, arena, 1, moves, backend.moves(arena, 1, moves))
            backend.copy(arena, 0, arena, 1)
            backend.tidy(arena, 0)
            seen = backend.kind(move) + 2 * backend.same(arena, 0, arena, 1) + 4 * backend.cell(arena, 0, 1)
            if notes.rated:
                seen += 1000 * backend.rating(arena, 1, move, 0) + backend.probe(probe, arena, 1)
            notes.trail[game] = mix(notes.trail[game] ^ backend.hash(arena, 0), seen)
            notes.sums[backend.actor(arena, 1)] += notes.scale * backend.uniform()
            count = onward(backend, arena, 1, moves, backend.play(arena, 1, move, moves))
        if count == FAULT and backend.faulted():
            return game
    return len(notes.trail)


def wandered(backend):
    notes = Notes(ints(40), 0.5, floats(2), True)
    [probe] = backend.add_probes(backend.program.totals)
    games = backend.run(wander, backend.arena(2), backend.move_buffer(), notes, probe)
    fault = backend.take_fault()
    return games, notes, fault and str(fault)


@pytest.mark.parametrize("optimise", [False, True])
@pytest.mark.parametrize("room", [22, 100, 1000, 1 << 20, 1 << 40])
def test_both_back_ends_play_the_same_games(room, optimise):
    program = race(room)
    games, notes, fault = wandered(PythonBackend(program))
    assert wandered(NativeBackend(program, optimise=optimise)) == (games, notes, fault)
    assert (games < 40 and fault.startswith("race.rules:1:1: 2")) if room == 22 else (games, fault) == (40, None)


def arithmetic(backend: Backend, out: Floats, a: int, b: int) -> float:
    out[0], out[1] = a // b, a % b
    out[2] = (a << 3 >> 1 ^ ~b | 5) & 1023
    out[3] = min(a, b, 2) * max(a / b, 0.25) + abs(a) - abs(-0.5 * b)
    out[4] = int(a / 2) + (-3 < a <= b) + (a > 0 or not b > 0) + bool(a)
    total: int = 0
    for step in range(a, -9, -2):
        if step == b:
            continue
        elif step and step < -b - 4:
            break
        total += step if step % 3 else -step
    out[5] = total
    return math.sqrt(abs(a)) + math.log(abs(b)) + math.exp(float(a))


def test_arithmetic_is_pythons():
    backend = NativeBackend(race(100))
    for a, b in product(range(-7, 8), (-3, -2, -1, 1, 2, 7)):
        native, python = floats(6), floats(6)
        assert backend.run(arithmetic, native, a, b) == arithmetic(backend, python, a, b)
        assert native == python


def probed(backend: Backend, arena: Arena, number: int) -> int:
    return backend.probe(number, arena, 0)


def test_a_probe_with_heavy_sharing_stays_small():
    program = race(100)
    node = here = program.totals[0]
    for step in range(60):
        ahead = build.binary("mod", build.shift(node, step), build.const(11))
        node = build.choose(build.less(node, here), ahead, build.binary("div", node, build.shift(ahead, -5)))
    backend = NativeBackend(program)
    [number], arena = backend.add_probes([node]), backend.arena(1)
    for value in range(-9, 30):
        arena[1] = value
        assert backend.run(probed, arena, number) == evaluate(node, arena)


def changes_type(backend: Backend) -> float:
    total = 0
    total += 0.5
    return total


def builds_a_list(backend: Backend) -> int:
    return [1][0]


@pytest.mark.parametrize("kernel", [changes_type, builds_a_list])
def test_code_outside_the_subset_is_refused_with_its_line(kernel):
    with pytest.raises(TypeError, match=r"test_kernel\.py:\d+: `"):
        NativeBackend(race(100)).run(kernel)


def test_the_fallback_can_be_forced(monkeypatch):
    monkeypatch.delenv("FUZZNET_ENGINE", raising=False)
    assert open_backend(race(100)).native
    monkeypatch.setenv("FUZZNET_ENGINE", "python")
    assert not open_backend(race(100)).native


def test_llvm_is_loaded_only_on_demand():
    code = "import sys, fuzznet_rules.backends.playout; sys.exit('llvmlite' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def random_expression(rng, leaves, steps):
    """A graph with much sharing, in which some nodes fault and others guard them."""
    made = [*leaves, *(build.const(rng.randint(-4, 4)) for _ in range(3))]

    def number():
        return build.clamp(rng.choice(made[-8:] + leaves), -99, 99)

    def flag():
        return build.binary(rng.choice(["eq", "lt", "le"]), number(), number())

    for step in range(steps):
        site = Site("range", f"site {step}: {{value}}", SPAN)
        forms = [
            lambda: build.binary(rng.choice(["mul", "div", "mod", "min", "max"]), number(), number()),
            lambda: build.binary("bit", build.clamp(number(), 0, 99), build.clamp(number(), 0, 6)),
            lambda: build.total([number(), flag(), number()], rng.randint(-3, 3)),
            lambda: rng.choice([build.every, build.some])([flag(), build.negate(flag()), flag()]),
            lambda: build.choose(flag(), number(), build.named(number())),
            lambda: build.lookup((3, -200, 70000, 0), build.clamp(number(), 0, 3)),
            partial(build.checked, number(), -6, 9, site),
        ]
        made.append(rng.choice(forms)())
    return made[-1]


def surveyed(backend: Backend, arena: Arena, number: int, values: Ints) -> int:
    return backend.survey(number, arena, 0, values)


@pytest.mark.parametrize("optimise", [False, True])
def test_random_expressions_agree_with_the_interpreter(optimise):
    program, rng = race(100), random.Random(5)
    backend = NativeBackend(program, optimise=optimise)
    leaves = [program.totals[0], build.load(program.over)]
    roots = [random_expression(rng, leaves, 14) for _ in range(80)]
    arena, faults = backend.arena(1), 0
    for (number, root), arena[1], arena[3] in product(
        zip(backend.add_probes(roots), roots, strict=True), range(-9, 13), (0, 1)
    ):
        value, fault = backend.run(probed, arena, number), backend.take_fault()
        try:
            assert (value, fault) == (evaluate(root, arena), None)
        except RuleFault as expected:
            faults += 1
            assert str(fault) == str(expected)
    assert 100 < faults < 3000


@pytest.mark.parametrize("back_end", [PythonBackend, NativeBackend])
def test_a_survey_gives_every_value_or_a_fault(back_end):
    backend = back_end(race(100))
    [here], arena, values = backend.program.totals, backend.arena(1), ints(2)
    number = backend.add_survey([build.scale(here, -2), build.checked(here, 0, 5, TOO_FAR)])
    arena[1] = 4
    assert (backend.run(surveyed, arena, number, values), list(values)) == (2, [-8, 4])
    arena[1] = 6
    assert (backend.run(surveyed, arena, number, values), backend.take_fault().value) == (FAULT, 6)


def poke(backend: Backend, buffer: Ints, index: int) -> int:
    buffer[index] = 7
    return buffer[index]


@pytest.mark.parametrize("index", [-1, 3, 1 << 40])
def test_in_tests_an_index_outside_its_buffer_is_caught(index):
    backend, buffer = NativeBackend(race(100)), ints(3)
    with pytest.raises(IndexError, match="in `poke`"):
        backend.run(poke, buffer, index)
    assert list(buffer) == [0, 0, 0] and backend.run(poke, buffer, 2) == 7


def either_way(backend: Backend, number: int, doubles: bool) -> int:
    if doubles:
        return 2 * number
    else:
        return backend.below(1) - number


def the_other_way(backend: Backend, number: int, doubles: bool) -> int:
    doubles = not doubles
    if doubles:
        return either_way(backend, number, doubles)
    return 0


def every_way(backend: Backend, number: int) -> int:
    return either_way(backend, number, True) + 10 * either_way(backend, 1, False) + the_other_way(backend, 500, False)


def one_way(backend: Backend, number: int) -> int:
    return either_way(backend, number, True)


def test_a_switch_leaves_out_only_the_branch_that_is_not_taken():
    assert NativeBackend(race(100)).run(every_way, 21) == 42 - 10 + 1000
    assert ("below" in Translation(every_way, "i8").used, "below" in Translation(one_way, "i8").used) == (True, False)

"""A back end that draws one legal move where it would cost much to list them all."""

from collections import Counter

import pytest

from fuzznet_rules.backends.llvm.backend import NativeBackend
from fuzznet_rules.backends.playout import onward
from fuzznet_rules.backends.protocol import Arena, Backend, Ints, ints
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.ir.flow import flow_of
from fuzznet_rules.ir.sampling import sampling_of
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import check_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import compile_game

RULES = """language 1
game "Ponds"
players 1
kind Square: squares 6 by 6
state wet: set of Square = {a1, b1, c1, f6}
state guide: Square or none
turn:
    choose:
        flood(square in Square) where square not in wet and (CONDITION):
            add square to wet
            guide = square
        rest where count(wet) == 4:
            do nothing
    otherwise:
        choose drain: wet = {a1, b1, c1, f6}
end never at once when false
"""
NEAR = "distance(square, wet, Square, neighbours) == 1"


def program_of(condition):
    rules = check_rules([Source("ponds.rules", RULES.replace("CONDITION", condition))])
    return compile_game(rules, variant(rules)).program


def first_moves(backend: Backend, arena: Arena, moves: Ints, drawn: Ints) -> None:
    for at in range(len(drawn)):
        backend.seed(at)
        drawn[at] = moves[0] if onward(backend, arena, 0, moves, backend.start(arena, 0, moves)) == 1 else -1


def one_game(backend: Backend, arena: Arena, moves: Ints, drawn: Ints) -> None:
    count = backend.start(arena, 0, moves)
    for at in range(len(drawn)):
        drawn[at] = moves[backend.below(onward(backend, arena, 0, moves, count))]
        count = backend.play(arena, 0, drawn[at], moves)


def run(backend, kernel, length):
    backend.run(kernel, backend.arena(1), backend.move_buffer(), drawn := ints(length))
    backend.raise_fault()
    return [backend.program.notation(move) for move in drawn]


def test_each_legal_move_is_as_likely():
    drawn = Counter(run(NativeBackend(program_of(NEAR), samples=True), first_moves, 7000))
    assert drawn.keys() == {"rest", *(f"flood {one}" for one in ("a2", "b2", "c2", "d1", "f5", "e6"))}
    assert all(900 < count < 1100 for count in drawn.values())


def test_both_back_ends_play_the_same_game_even_past_a_choice_with_no_move():
    program = program_of(NEAR)
    game = run(NativeBackend(program, samples=True), one_game, 80)
    assert "drain" in game
    assert game == run(PythonBackend(program, samples=True), one_game, 80)
    assert game != run(NativeBackend(program), one_game, 80)


@pytest.mark.parametrize(
    ("condition", "is_put_off"),
    [(f"{NEAR} and guide.row > 1", False), (f"{NEAR} and (guide == none or guide.row > 1)", True)],
)
def test_a_guard_that_can_fault_is_never_put_off(condition, is_put_off):
    assert any(sampling_of(one.choice) for one in flow_of(program_of(condition)).pauses) == is_put_off

"""Go has OpenSpiel's moves and results, until a board comes round again: OpenSpiel allows that, and ends the game."""

from random import Random

import pytest

from fuzznet_rules import load

pyspiel = pytest.importorskip("pyspiel")


def written(action, size):
    return "pass" if action == size * size else f"place {'abcdefghijklmnopqrs'[action % size]}{action // size + 1}"


def board_of(state):
    return str(state).partition("\n")[2]


@pytest.mark.slow
@pytest.mark.parametrize(("edition", "size", "games", "most"), [("small", 9, 2, 300), ("full", 19, 1, 6)])
def test_lock_step_with_openspiel(root, edition, size, games, most):
    ours, random = load(root / "docs/examples/go", edition=edition), Random(1)
    theirs = pyspiel.load_game("go", {"board_size": size, "komi": 7.5, "max_game_length": 1000})
    for _ in range(games):
        position, state, boards = ours.start(), theirs.new_initial_state(), set()
        while not state.is_terminal():
            *places, passing = state.legal_actions()
            places = [one for one in places if board_of(state.child(one)) not in boards]
            assert position.moves() == [written(one, size) for one in (*places, passing)]
            action = (
                random.choice(places) if places and len(state.history()) < most * random.uniform(0.4, 1) else passing
            )
            state.apply_action(action)
            position = position.play(written(action, size))
            boards.add(board_of(state))
        assert position.winners == [1 + state.returns().index(1)]

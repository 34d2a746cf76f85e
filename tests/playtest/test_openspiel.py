"""Rule sets as OpenSpiel games: its own consistency test, and lock step with its own versions of the examples."""

import copy
import os
import pickle
import random
import re
import shutil
import subprocess
import sys

import pytest

pyspiel = pytest.importorskip("pyspiel")
numpy, mcts = pytest.importorskip("numpy"), pytest.importorskip("open_spiel.python.algorithms.mcts")
import fuzznet_rules.playtest.openspiel.adapter  # noqa: E402, F401

NOTATION = {
    "tic_tac_toe": lambda state, action: f"mark {'abc'[action % 3]} {action // 3 + 1}",
    "connect_four": lambda state, action: f"drop {action + 1}",
    "kalah": lambda state, action: f"sow {action % 7}",
    "pig": lambda state, action: f"face {action + 1}" if state.is_chance_node() else ["roll", "stop"][action],
}


@pytest.mark.parametrize(
    ("path", "parameters"),
    [
        *((f"docs/examples/{name}", {}) for name in NOTATION),
        ("spec", {"move_limit": 150}),
        ("spec", {"edition": "online", "players": 3, "settings": "pass_mark:3;max_data:2"}),
    ],
)
def test_random_sim_test(root, path, parameters):
    game = pyspiel.load_game("fuzznet", {"rules": str(root / path), **parameters})
    assert game.num_players() == parameters.get("players", 2)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)


def test_a_game_for_one_pays_its_score(write_rules):
    rules = (
        "state got: 0 to 3\nturn:\n    choose take(n in 1 to 3)\n    got = n\nend over at once when true\nscore s = got"
    )
    game = pyspiel.load_game("fuzznet", {"rules": str(write_rules(rules, players="1"))})
    pyspiel.random_sim_test(game, num_sims=3, serialize=False, verbose=False)
    assert game.new_initial_state().child(2).returns() == [3]


def test_openspiels_own_search_can_play(root):
    game = pyspiel.load_game("fuzznet", {"rules": str(root / "docs/examples/tic_tac_toe")})
    state = game.new_initial_state()
    for move in ("mark a 1", "mark b 1", "mark a 2", "mark b 2"):
        state.apply_action(state.string_to_action(move))
    rng = numpy.random.RandomState(1)
    bot = mcts.MCTSBot(game, 2.0, 100, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    assert state.action_to_string(bot.step(state)) == "mark a 3"


def kalah_board(text):
    """In OpenSpiel's order, which starts with the second player's store."""
    first, second = ([int(n) for n in re.findall(r": (\d+)", row)] for row in re.findall(r"row = \{(.*)\}", text))
    stores = [int(n) for n in re.findall(r"store: (\d+)", text)]
    return [stores[1], *first, stores[0], *second]


@pytest.mark.parametrize(("name", "games"), [("tic_tac_toe", 200), ("connect_four", 100), ("pig", 15), ("kalah", 200)])
def test_lock_step_with_openspiel(root, name, games):
    their_game = pyspiel.load_game({"kalah": "mancala"}.get(name, name), {"horizon": 100_000} if name == "pig" else {})
    our_game, rng = pyspiel.load_game("fuzznet", {"rules": str(root / "docs/examples" / name)}), random.Random(1)
    for _ in range(games):
        theirs, ours = their_game.new_initial_state(), our_game.new_initial_state()
        while not theirs.is_terminal():
            assert ours.current_player() == theirs.current_player()
            their_moves = {NOTATION[name](theirs, action): action for action in theirs.legal_actions()}
            our_moves = {ours.action_to_string(action): action for action in ours.legal_actions()}
            assert our_moves.keys() == their_moves.keys()
            if theirs.is_chance_node():
                assert [p for _, p in ours.chance_outcomes()] == [p for _, p in theirs.chance_outcomes()]
            move = rng.choice(list(their_moves))
            theirs.apply_action(their_moves[move])
            ours.apply_action(our_moves[move])
            if name == "kalah":
                assert kalah_board(str(ours)) == theirs.observation_tensor(0)[:14]
        assert ours.is_terminal() and ours.returns() == theirs.returns()


def facts(state):
    return str(state), state.history(), state.legal_actions(), state.get_game().max_game_length()


@pytest.mark.parametrize("folder", ["pig", "My game (v2)", "2026", "a=b,c", "r\u00e8gles 100%25", "True"])
def test_games_and_states_survive_copying(root, tmp_path, monkeypatch, folder):
    shutil.copytree(root / "docs/examples/pig", tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    game = pyspiel.load_game("fuzznet", {"rules": folder, "settings": "target:20", "move_limit": 50})
    state = game.new_initial_state()
    state.apply_action(state.string_to_action("roll"))
    for copied in (copy.copy, copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))):
        assert facts(copied(game).new_initial_state()) == facts(game.new_initial_state())
        twin = copied(state)
        assert facts(twin) == facts(state)
        twin.apply_action(move := twin.legal_actions()[1])
        assert facts(twin) == facts(state.child(move)) != facts(state)
    assert facts(pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))[1]) == facts(state)


def test_a_pickle_needs_nothing_else_in_another_process(root, tmp_path):
    folder = shutil.copytree(root / "docs/examples/pig", tmp_path / "My game (v2)")
    state = pyspiel.load_game("fuzznet", {"rules": str(folder)}).new_initial_state()
    state.apply_action(state.string_to_action("roll"))
    shutil.rmtree(folder)
    code = "import pickle, sys; state, game = pickle.load(sys.stdin.buffer); print(state.history(), game.num_players())"
    options = {"env": {**os.environ, "PYTHONPATH": str(root)}, "capture_output": True}
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps((state, state.get_game())), **options)
    assert done.stdout.decode().strip() == f"{state.history()} 2", done.stderr

"""Rule sets as OpenSpiel games: its own consistency test, and lock step with its own versions of the examples."""

import random

import pytest

pyspiel = pytest.importorskip("pyspiel")
numpy, mcts = pytest.importorskip("numpy"), pytest.importorskip("open_spiel.python.algorithms.mcts")
import fuzznet_rules.playtest.openspiel  # noqa: E402, F401

NOTATION = {
    "tic_tac_toe": lambda state, action: f"mark {'abc'[action % 3]} {action // 3 + 1}",
    "connect_four": lambda state, action: f"drop {action + 1}",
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


@pytest.mark.parametrize(("name", "games"), [("tic_tac_toe", 200), ("connect_four", 100), ("pig", 15)])
def test_lock_step_with_openspiel(root, name, games):
    their_game = pyspiel.load_game(name, {"horizon": 100_000} if name == "pig" else {})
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
        assert ours.is_terminal() and ours.returns() == theirs.returns()

import random
from array import array

import pytest

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.protocol import ints
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.game.hidden import guessing, seat_history
from fuzznet_rules.game.hidden.redealing import dealer_of, redeal
from fuzznet_rules.game.positions import Playable, cells_of, legal_moves
from fuzznet_rules.game.replay import as_seen_by, replay
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.piles import all_kept
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import Playtest, compile_game
from fuzznet_rules.playtest.bots.names import Bot, read_bots
from fuzznet_rules.playtest.bots.opponents import Opponents
from fuzznet_rules.playtest.running.game_runner import GameRunner
from fuzznet_rules.playtest.running.tally import Column, Placing
from tests.native_engine import HAS_LLVM

if not HAS_LLVM:
    pytest.importorskip("llvmlite")


def playable_of(path, names=(), players=None):
    rules = read_rules(path)
    bots, strategies = read_bots(names, rules.edition(None))
    return Playable(compile_game(rules, variant(rules, None, players), Playtest(strategies))), bots


def random_moves(playable, length, seed):
    """Up to a choice of a player's that has several moves."""
    rng, position, moves = random.Random(seed), playable.start(), []
    while len(moves) < length or not position.player or len(position.moves()) < 2:
        if position.is_over:
            position, moves = playable.start(), []
        moves.append(rng.choice(legal_moves(position)[1]))
        position = playable.advance(position, moves[-1])[0]
    return moves


def history_of(playable, moves, seat):
    """By the reference engine."""
    game = replay(playable, map(playable.notation, moves))
    assert game.problem is None
    starts = [game.start, *(step.after for step in game.steps)]
    return game.last, [
        (as_seen_by(seat, one, step).move, step.after.view(seat)) for one, step in zip(starts, game.steps, strict=False)
    ]


def witnessed(playable, moves):
    backend, position = open_backend(playable.program), history_of(playable, moves, 1)[0]
    history, arena = seat_history.blank_history(backend, wanted=True), backend.arena(1)
    backend.write(arena, 0, cells_of(position))
    backend.run(seat_history.witness, history, arena, array("q", moves), len(moves), 0)
    return backend, history, position


@pytest.mark.parametrize(
    ("game", "length", "bots"),
    [
        ("kuhn_poker", 3, ["mcts:30"]),
        ("love_letter", 30, ["mcts:30", "counting", "mcts+counting:30"]),
        ("hanabi", 22, ["mcts:30", "careful"]),
        ("goofspiel", 8, ["mcts:30"]),
        pytest.param("hearts", 85, ["mcts:30", "duck"], marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_games_that_look_the_same_get_the_same_move(root, game, length, bots):
    playable, read = playable_of(root / "docs/examples" / game, bots)
    moves = random_moves(playable, length, 1)
    backend, history, position = witnessed(playable, moves)
    guess, seat, twins = guessing.blank_guess(backend, history), position.player, {tuple(moves)}
    backend.run(guessing.begin, guess)
    assert backend.run(guessing.fit, history, guess, 2_000_000, ints(1))
    for _ in range(4):
        backend.run(guessing.stir, history, guess, 20 * len(moves))
        twins.add(tuple(guess.kept[seat * len(guess.tried) :][: len(moves)]))
    seen = {twin: history_of(playable, twin, seat) for twin in twins}
    assert len({cells_of(last) for last, _ in seen.values()}) > 1
    assert all(told == seen[tuple(moves)][1] for _, told in seen.values())
    for bot in read.values():
        opponents = Opponents(playable.program, {seat: bot}, 5)
        for earlier in (lambda twin: twin, lambda _: None):
            assert len({opponents.choose(last, len(moves), earlier(twin)) for twin, (last, _) in seen.items()}) == 1


def test_a_deal_from_the_view_alone_looks_the_same_and_keeps_the_cards(root):
    playable, _ = playable_of(root / "docs/examples/love_letter", players=4)
    backend, history, position = witnessed(playable, random_moves(playable, 14, 2))
    dealer, arena, dealt = dealer_of(backend, wanted=True), backend.arena(1), set()
    view = playable.view_of(position.player)
    for _ in range(10):
        backend.write(arena, 0, cells_of(playable.start()))
        backend.run(redeal, history, dealer, arena)
        dealt.add(cells := tuple(backend.read(arena, 0)))
        assert view.observation(cells) == view.observation(cells_of(position))
        assert evaluate(all_kept(playable.program.piles), cells)
    assert len(dealt) > 5


def tally_of(path, names, games, backend=open_backend):
    playable, bots = playable_of(path, names, len(names))
    runner = GameRunner(backend(playable.program), playable.compiled, [[bots[one] for one in names]], 5_000)
    return runner.play(1, range(games), ints(1))


def mean_score(tally, seat):
    return sum(score * games for score, games in tally.columns[Column("total", 0, seat)].items()) / tally.games


def test_a_bot_uses_what_it_was_shown_earlier(write_rules):
    path = write_rules(
        """
        state code: 0 to 5, seen by nobody
        state turns: 0 to 3
        state said: 0 to 5
        setup:
            secretly chance pick(n in 1 to 5)
            code = n
            show code to seat(1)
        turn:
            turns += 1
            choose say(n in 1 to 5): said = n
        end done at once when turns == 3
        score right = if me == seat(1) and said == code then 1 else 0
        """
    )
    tally = tally_of(path, ["mcts:40", "random"], 30)
    assert mean_score(tally, 1) == 1 and (tally.searches, tally.by_view_alone) == (60, 0)
    assert tally_of(path, ["mcts:10", "random"], 2) == tally_of(path, ["mcts:10", "random"], 2, PythonBackend)


def test_seat_two_cannot_read_a_throw(write_rules):
    path = write_rules(
        """
        each player has sign: 0 to 3
        turn:
            everybody chooses throw(n in 1 to 3): me.sign = n
        end shown at once when true
        score win = if (me.sign - next_player(me).sign) mod 3 == 1 then 1 else 0
        """
    )
    tally = tally_of(path, ["mcts:50", "mcts:50"], 600)
    assert mean_score(tally, 1) == pytest.approx(1 / 3, abs=0.07) == mean_score(tally, 2)


GIFTS = """
each player has points: 0 to 9
state turns: 0 to 4
turn:
    turns += 1
    choose:
        keep: me.points += 1
        give: seat((rank(me, Player) + 1) mod players + 1).points += 2
end done at once when turns == players
score scored = me.points
"""


@pytest.mark.parametrize("secret", ["", "state dust: flag, seen by nobody\n"])
@pytest.mark.parametrize(
    ("rules", "move"),
    [
        ("", "keep"),
        ("team odd = {seat(1), seat(3)}\nteam even = {seat(2), seat(4)}", "give"),
        ("team odd = {seat(1), seat(3)}\nteam even = {seat(2), seat(4)}\nlowest score wins", "keep"),
        ("lowest score wins", "give"),
        ("everybody wins when (sum p in Player: p.points) == 8", "give"),
        ("payoff = -me.points", "give"),
    ],
)
def test_a_bot_plays_for_what_the_rules_reward(write_rules, secret, rules, move):
    playable, _ = playable_of(write_rules(secret + GIFTS + rules, "4"))
    assert Opponents(playable.program, {1: Bot(400)}, 1).choose(playable.start(), 0, []) == move


@pytest.mark.slow
def test_search_beats_random_play(root):
    games = root / "docs/examples"
    hearts = tally_of(games / "hearts", ["mcts:100", "random", "random", "random"], 30)
    assert mean_score(hearts, 1) < 4 and hearts.by_view_alone < hearts.searches / 10
    results = tally_of(games / "love_letter", ["mcts:100", "random"], 30).columns[Column("result", 0)]
    assert sum(count for result, count in results.items() if Placing.unpacked(result).leaders == 1) >= 22
    assert mean_score(tally_of(games / "hanabi", ["mcts", "mcts"], 8), 1) > 1
    assert mean_score(tally_of(games / "hanabi", ["random", "random"], 200), 1) < 0.1

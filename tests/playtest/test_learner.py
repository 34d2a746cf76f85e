"""The bot that learns by playing itself."""

import json
from array import array
from random import Random

import pytest

from fuzznet_rules import RulesError
from fuzznet_rules.backends.arguments import arguments_of, take_apart
from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.python.backend import PythonBackend
from fuzznet_rules.game.positions import Playable, cells_of, legal_moves
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import Playtest, compile_game
from fuzznet_rules.playtest.bots.names import LEARNT, Bot, Schooling, read_bots
from fuzznet_rules.playtest.bots.opponents import Opponents
from fuzznet_rules.playtest.learning import lessons
from fuzznet_rules.playtest.learning.lessons import learn
from fuzznet_rules.playtest.learning.policy import Lesson, policy_of, take_in
from tests.native_engine import needs_native
from tests.playtest.playing import invoke, report_of, trial_of

NIM = """
state left: 0 to 10 = 10
state taker: Player or none
turn:
    choose take(stones in 1 to 3) where stones <= left:
        left -= stones
        taker = me
end empty at once when left == 0
a player wins when taker == me
"""
GUESS = """
each player has code: 0 to 4, seen by {who}
each player has right: 0 to 1
state turns: 0 to 2
turn:
    secretly chance pick(n in 1 to 4)
    me.code = n
    choose say(guess in 1 to 4)
    if guess == n: me.right = 1
    turns += 1
end done at once when turns == 2
score points = me.right
"""


def compiled(path, players=None, **options):
    rules = read_rules(path)
    return compile_game(rules, variant(rules, None, players), Playtest(), **options)


def lesson_of(path, effort, seed=1, backend=open_backend):
    return learn(backend(compiled(path).program), Schooling(effort, seed))


@needs_native
def test_it_learns_nim_and_plays_it_in_a_narrated_game(write_rules):
    path = write_rules(NIM)
    playable = Playable(compiled(path, narrated=True))
    opponents = Opponents(playable.program, dict.fromkeys((1, 2), Bot(0, LEARNT)), 1, lesson_of(path, 0.3))
    for before, wanted in [("", 2), ("1", 1), ("3", 3), ("1 3", 2), ("3 2", 1), ("3 3 1", 3)]:
        position = playable.start()
        for stones in before.split():
            position = position.play(f"take {stones}")
        assert opponents.choose(position, 0) == f"take {wanted}"


@needs_native
@pytest.mark.parametrize("who, low, high", [("owner", 0.97, 1), ("others", 0.2, 0.3), ("nobody", 0.2, 0.3)])
def test_it_uses_what_its_seat_sees_and_nothing_else(write_rules, who, low, high):
    path = write_rules(GUESS.format(who=who))
    report = report_of(trial_of(path, "learner", lesson=lesson_of(path, 0.1)), 2000)
    assert all(low <= one.mean <= high for one in report.totals)


@needs_native
def test_it_remembers_an_argument_that_the_rules_still_hold(write_rules):
    path = write_rules(
        """
        each player has right: 0 to 1
        turn:
            choose call(n in 1 to 2) where n > 0
            chance roll(face in 1 to 2)
            as next_player(me):
                choose answer(guess in 1 to 2)
                if guess == n: me.right = 1
        end done at once when true
        score points = me.right
        """
    )
    assert report_of(trial_of(path, "random,learner", lesson=lesson_of(path, 0.1)), 200).totals[1].mean > 0.95


@pytest.mark.parametrize("game", ["love_letter", "hanabi", "goofspiel"])
def test_positions_with_one_history_are_read_alike(root, game):
    """Whatever the weights are. Games are grouped by all that the seat has seen."""
    playable, random = Playable(compiled(root / "docs/examples" / game)), Random(1)
    backend, policy = PythonBackend(playable.program), policy_of(playable.program, Lesson.blank(playable.program))
    arena, read, alike = backend.arena(1), {}, 0
    for _ in range(150):
        position, told = playable.start(), {1: (), 2: ()}
        while not position.is_over and len(told[1]) < 14:
            told = {seat: (*own, playable.view_of(seat).observation(cells_of(position))) for seat, own in told.items()}
            if seat := position.player:
                backend.write(arena, 0, cells_of(position))
                policy.network.taped[:] = array("q", [0, 0])
                length, senses = take_in(backend, policy, arena, seat), len(policy.network.senses.forms)
                now = (policy.network.levels[(seat - 1) * senses : seat * senses], policy.rows[:length])
                first, cells = read.setdefault((seat, told[seat]), (now, cells_of(position)))
                assert first == now
                alike += cells != cells_of(position)
            position = position.play(random.choice(position.moves()[:2]))
    assert alike > 10


@needs_native
@pytest.mark.slow
def test_one_seed_gives_one_lesson_on_either_engine(root):
    path = root / "docs/examples/love_letter"
    first = lesson_of(path, 0.002)
    assert first == lesson_of(path, 0.002, backend=PythonBackend) and first.games > 8
    assert first.weights != lesson_of(path, 0.002, seed=2).weights


@needs_native
@pytest.mark.slow
def test_a_lesson_is_kept_until_the_game_plays_differently(write_rules, monkeypatch):
    taught = []
    monkeypatch.setattr(lessons, "learn", lambda *given: taught.append(given[1]) or learn(*given))

    def shares(text, bots="learner:0.3,random"):
        arguments = ("simulate", write_rules(text), "--bots", bots, "--games", 100, "--format", "json")
        return json.loads(invoke(*arguments))["win_share"]

    assert shares(NIM) == shares(f'> Prose.\n{NIM}\nmeasure stones = left\nalways a "A": true') == [1, 0]
    assert len(taught) == 1
    [saved] = write_rules(NIM).parent.glob(".fuzznet/game/lessons/*")
    saved.write_bytes(saved.read_bytes()[:-9])
    assert shares(NIM) == [1, 0] and len(taught) == 2
    shares(NIM.replace("1 to 3", "1 to 2"))
    shares(NIM, "learner:0.3:seed=4")
    assert taught[2:] == [Schooling(0.3), Schooling(0.3, 4)]


def test_slow_rules_get_a_part_of_the_effort(write_rules, monkeypatch):
    ticks = iter(range(10**9))
    monkeypatch.setattr(lessons.time, "thread_time", lambda: float(next(ticks)))
    lesson = lesson_of(path := write_rules(NIM), None, backend=PythonBackend)
    assert lesson.effort < 0.01 and lesson == lesson_of(path, lesson.effort, backend=PythonBackend)


@pytest.mark.slow
def test_a_fault_in_practice_is_reported_with_its_game(write_rules, fuzznet, tmp_path):
    path = write_rules(NIM.replace(" where stones <= left", ""))
    done = fuzznet("simulate", path, "--bots", "learner:1")
    assert done.returncode == 1 and "the learner's practice" in done.stdout and "fault" in done.stderr
    (tmp_path / "game.txt").write_text(done.stdout)
    assert "fault" in fuzznet("replay", "game.txt", path).stderr


@pytest.mark.parametrize("bots", ["learner:0", "learner:x", "learner:1:2", "learner:1,learner:2", "mcts+learner"])
def test_mistakes_in_its_name(write_rules, bots):
    with pytest.raises(RulesError) as caught:
        invoke("simulate", write_rules(NIM), "--bots", bots)
    assert caught.value.diagnostics[0].code == "bad-bot"


def test_a_strategy_of_the_same_name_is_still_that_strategy(write_rules):
    edition = read_rules(write_rules(f"{NIM}strategy learner:\n    rate take(stones) = stones")).edition(None)
    assert read_bots(["learner"], edition)[0] == {"learner": Bot(0, 0)}


def test_moves_come_apart_as_their_notation_does(write_rules):
    path = write_rules(
        """
        kind Card = 1 to 40
        state hand: pile of Card = 2 of each {3, 9, 40}
        turn:
            choose:
                pass
                meld(n in 2 to 3, cards in 1 to 3 of hand, dice in any of 1 to 3)
        """
    )
    playable, moves = legal_moves(Playable(compiled(path)).start())
    table, meld = arguments_of(playable.program), playable.program.move_kinds[1]
    assert meld.slots[1].picks and take_apart(table, 0, moves[0]) == 0 and len(moves) > 200
    for move in moves[1:]:
        end, digits = take_apart(table, 1, move), meld.digits(move)
        wanted = [(at, place) for at, slot in enumerate(meld.slots) for place in slot.places(digits[at])]
        assert sorted(zip(table.found[:end:2], table.found[1:end:2], strict=True)) == wanted

"""The public Python API, used as an outside program would."""

import copy
import pickle
import random
from fractions import Fraction
from pathlib import Path

import pytest

import fuzznet_rules
from fuzznet_rules import IllegalMove, RuleFault, RulesError, load
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.ruleset import read_rules

ROOT = Path(__file__).parents[2]
SHIPPED = [ROOT / "spec", *sorted({file.parent for file in ROOT.glob("docs/examples/*/*.rules")})]
ARRANGE = "arrange frog fish squirrel rabbit dog"
DRAFT = [ARRANGE, "draft dog", "draft frog", "draft fish", "draft rabbit"]
DOG, RABBIT = "preseed dog A4 B3 C4", "preseed rabbit A4 B3 C3"
SET_UP = [*DRAFT, DOG, RABBIT, "preseed frog A1 B1 C1", "preseed fish A1 B1 C1"]


def after(game, moves):
    position = game.start()
    for move in moves:
        position = position.play(move)
    return position


@pytest.fixture(scope="module")
def family():
    return load(ROOT / "spec", edition="family")


@pytest.fixture(scope="module")
def tic_tac_toe():
    return load(ROOT / "docs/examples/tic_tac_toe")


def test_the_public_names():
    names = ["Game", "GameResult", "IllegalMove", "Position", "RuleFault", "RulesError", "SeatView", "load"]
    assert fuzznet_rules.__all__ == names


def test_defaults_are_the_first_edition_and_the_fewest_players(monkeypatch):
    monkeypatch.chdir(ROOT)
    game = load()
    assert (game.title, game.edition, game.players) == ("FuzzNet Labs", "standard", 2)


def test_a_setting_changes_the_game(family):
    seventeen = [*SET_UP, "test dog A4 B3 C4", "roll 5", "roll 6", "roll 6", "accept"]
    assert after(family, seventeen).scores == [0, 0]
    assert after(load(ROOT / "spec", "family", settings={"pass_mark": 17}), seventeen).scores == [5, 0]


def test_positions_are_immutable(family):
    position = after(family, SET_UP)
    moves, identity = position.moves(), hash(position)
    position.moves().clear()
    position.scores.append(1)
    position.winners.append(1)
    position.play("train")
    with pytest.raises(IllegalMove):
        position.play("design A4")
    for name in ("player", "scores", "is_over", "winners", "anything_else"):
        with pytest.raises(AttributeError):
            setattr(position, name, 1)
    assert (position.moves(), position.scores, position.winners, hash(position)) == (moves, [0, 0], [], identity)
    assert copy.copy(position) == copy.deepcopy(position) == after(family, SET_UP)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([*DRAFT, DOG, RABBIT], [*DRAFT, RABBIT, DOG]),
        ([*SET_UP, "train", "data A4", "data B3"], [*SET_UP, "train", "data B3", "data A4"]),
        (SET_UP, [*SET_UP, *["test dog A4 B3 C4", "roll 1", "roll 2", "roll 3", "accept"],
                  *["test frog A1 B1 C1", "roll 4", "roll 4", "roll 2", "accept"]]),
        ([*SET_UP, "test dog A4 B3 C4", "roll 1", "roll 2", "roll 3", "flip 1"],
         [*SET_UP, "test dog A4 B3 C4", "roll 1", "roll 2", "roll 3", "reroll {1}", "roll 6"]),
    ],
    ids=["in set-up", "between turns", "a round later", "in the middle of a turn"],
)  # fmt: skip
def test_equal_states_are_equal_however_reached(family, one, other):
    assert len({after(family, one), after(family, other)}) == 1


def test_what_a_paused_turn_remembers_tells_positions_apart(family):
    assert after(family, [*SET_UP, "test dog A4 B3 C4"]) != after(family, [*SET_UP, "test rabbit A4 B3 C3"])


def test_equality_across_loads(family):
    assert load(ROOT / "spec", "family", settings={"pass_mark": 18}).start() == family.start()
    assert load(ROOT / "spec", "family", settings={"pass_mark": 17}).start() != family.start()
    assert family.start() != ARRANGE


def test_chances_are_exact_and_leave_out_what_cannot_happen(write_rules):
    rules = write_rules("turn:\n    chance spin(n in 0 to 3) weight n\n    choose pass\nend done at once when true")
    position = load(rules).start()
    assert position.player is None
    assert position.chances() == {"spin 1": Fraction(1, 6), "spin 2": Fraction(1, 3), "spin 3": Fraction(1, 2)}
    assert position.moves() == list(position.chances())
    with pytest.raises(IllegalMove, match="no chance"):
        position.play("spin 0")
    assert position.play("spin 3").chances() == {}


def test_a_finished_game(tic_tac_toe):
    won = after(tic_tac_toe, ["mark a 1", "mark b 1", "mark a 2", "mark b 2", "mark a 3"])
    assert (won.is_over, won.player, won.moves(), won.chances()) == (True, None, [], {})
    assert (won.scores, won.winners, won.ended_by) == ([1, 0], [1], "three_in_a_row")
    with pytest.raises(IllegalMove, match="the game is over"):
        won.play("mark c 3")
    drawn = after(tic_tac_toe, [f"mark {a} {b}" for a, b in ["a1", "b2", "c3", "b1", "b3", "a3", "c1", "c2", "a2"]])
    assert (drawn.scores, drawn.winners) == ([0, 0], [1, 2])


@pytest.mark.parametrize(
    ("move", "reason", "rule"),
    [
        ("design A4", "A4 already holds a Node Token", "require node not in me.placed"),
        ("test dog A1 B1 C1", "that route doesn't lead dog", "require leads(animal, route)"),
        ("test frog A1 B1 C1", "that route is not complete", "require complete(me, route)"),
        ("desing A1", "the move here is design or train or test; did you mean `design`?", None),
        ("", "the move here is design or train or test", None),
        ("design Z9", "there is no such move; it is written like `design A1`", "design"),
        ("design A1 A2", "there is no such move; it is written like `design A1`", "design"),
    ],
)
def test_a_refused_move_gives_the_rules_own_reason(family, move, reason, rule):
    with pytest.raises(IllegalMove) as refusal:
        after(family, SET_UP).play(move)
    assert refusal.value.reason == reason
    assert refusal.value.span.text.startswith(rule) if rule else refusal.value.span is None
    assert str(pickle.loads(pickle.dumps(refusal.value))) == f"`{move}` is not legal: {reason}"


def test_case_spaces_and_the_order_of_a_set_make_no_difference(family):
    rolled = after(family, [*SET_UP, "  TEST   Dog a4\tb3 c4 ", "roll 1", "roll 2", "roll 3"])
    assert rolled.play("Reroll { 3, 1 }") == rolled.play("reroll {1,3}")
    for wrong in ("reroll {}", "reroll {1,1}", "reroll {4}", "reroll {1", "reroll 1"):
        with pytest.raises(IllegalMove):
            rolled.play(wrong)


def test_a_fault_is_located_and_leaves_the_position_playable(write_rules):
    rules = write_rules("state pot: 0 to 2\nturn:\n    choose bet(n in 1 to 3)\n    pot += n")
    position = load(rules).start()
    with pytest.raises(RuleFault) as fault:
        position.play("bet 3")
    assert (fault.value.file, fault.value.line) == (str(rules), 7)
    assert str(fault.value).startswith(f"{rules}:7:")
    assert position.play("bet 2").player == 2


def test_a_choice_with_no_option_faults(write_rules):
    game = load(write_rules("state pot: 0 to 2\nturn:\n    choose bet(n in 1 to 2) where n <= pot"))
    with pytest.raises(RuleFault, match=r"game\.rules:6:"):
        game.start()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"edition": "famly"}, "did you mean `family`"),
        ({"players": 5}, "for 2 to 4 players, not 5"),
        ({"settings": {"passmark": 17}}, "did you mean `pass_mark`"),
        ({"settings": {"pass_mark": True}}, "`pass_mark` can't be `true`"),
        ({"settings": {"max_data": 0}}, "`max_data` can't be `0`"),
    ],
)
def test_invalid_arguments(arguments, words):
    with pytest.raises(RulesError, match=words):
        load(ROOT / "spec", **arguments)


def test_invalid_or_missing_rules(write_rules, tmp_path):
    with pytest.raises(RulesError, match=r"game\.rules:6:5: error"):
        load(write_rules("turn:\n    choose pass\n    pot = 1"))
    with pytest.raises(RulesError, match="fuzznet init"):
        load(tmp_path / "nowhere")


LONG_GAMES = {"carcassonne": 60, "catan": 400, "chess": 100, "dominion": 400, "go": 12}
"""So many moves of these are played, which don't come to the end. The tests of each game play it out."""


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
@pytest.mark.slow
def test_random_play_is_consistent(path):
    rules, rng, finished = read_rules(path), random.Random(0), 0
    for variant in (one for one in variants(rules) if one.players in (rules.player_counts[0], rules.player_counts[-1])):
        game = load(path, variant.edition, variant.players)
        position, played, seen = game.start(), [], set()
        for _ in range(LONG_GAMES.get(path.name, 1200)):
            moves, chances, seats = position.moves(), position.chances(), range(1, game.players + 1)
            assert len(position.scores) == game.players
            assert position.is_over == (not moves) == bool(position.ended_by)
            assert bool(position.winners) == position.is_over or path.name == "hanabi"
            if position.is_over:
                assert position.player is None
                best = min(position.scores) if path.name == "hearts" else max(position.scores)
                if path.name not in ("hanabi", "whist", "leduc_poker"):  # These aren't won on one player's score alone.
                    assert {position.scores[seat - 1] for seat in position.winners} == {best}
                assert after(game, played) == position
                position, played, finished = game.start(), [], finished + 1
                continue
            assert len(set(moves)) == len(moves)
            if position.player is None:
                assert list(chances) == moves and sum(chances.values()) == 1 and min(chances.values()) > 0
            else:
                assert position.player in seats and not chances
            seen.update(moves[:5])
            if (stray := rng.choice(sorted(seen))) not in moves:
                with pytest.raises(IllegalMove):
                    position.play(stray)
            played.append(rng.choice(moves))
            following = position.play(played[-1])
            assert position.moves() == moves and position.play(played[-1].upper()) == following
            position = following
        assert after(game, played) == position
    assert finished or path.name in LONG_GAMES

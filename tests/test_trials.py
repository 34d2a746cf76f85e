"""Changes that a designer might make to FuzzNet Labs, each by editing rule files alone. The obvious first attempt at
each has a flaw, which must be caught, and the second must play."""

import pytest

from fuzznet_rules import IllegalMove, RuleFault, load
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.options import Effort, Options
from fuzznet_rules.verify.run import verify

SIXTH_ANIMAL = [
    ("rabbit, dog\n", "rabbit, dog, cat\n"),
    ("ColumnA: A1, A2, A3, A4", "ColumnA: A1, A2, A3, A4, A5"),
    ("ColumnB: B1, B2, B3", "ColumnB: B1, B2, B3, B4"),
    ("ColumnC: C1, C2, C3, C4", "ColumnC: C1, C2, C3, C4, C5"),
    ("Output: O1, O2, O3, O4, O5", "Output: O1, O2, O3, O4, O5, O6"),
    ("dog -> A4\n", "dog -> A4, A5\n    cat -> A5\n    A5 -> B1, B4\n    B4 -> C4, C5\n    C5 -> O5, O6\n"),
]
REWIRED = [("B3 -> C3, C4", "B3 -> C3, C4, C5")]

FIFTH_PLAYER = [("players 2 to 4", "players 2 to 5"), ("4: [5, 4, 3, 2]}", "4: [5, 4, 3, 2], 5: [5, 4, 3, 2, 1]}")]
MORE_CARDS = [("then 1 else 2\n\nprocedure draft", "then 1 else if players == 5 then 3 else 2\n\nprocedure draft")]

LIFT = """> # Lift a block

each player has lifted: flag

> Once a game, you may spend your turn to take one Overfitting Token off your board. The node stays maxed.
action lift(line in me.blocked):
    require not me.lifted else "you have already lifted a block"
    remove line from me.blocked
    me.lifted = true

"""
NEW_ACTION = [("> # Refresh\n", f"{LIFT}> # Refresh\n")]
NOT_WHEN_STUCK = [("    remove line from me.blocked\n    me.lifted", '    require not stuck(me) else "it is too late"\n'
                   "    remove line from me.blocked\n    me.lifted")]  # fmt: skip


def verdict(folder, claim):
    rules = read_rules(folder)
    assert not rules.analysis.diagnostics
    effort = Effort(wandering=2000, positions=0, property_games=0, shortening=0)
    [result] = verify(rules, Options("family", 2, claims=(claim,), jobs=0, effort=effort)).results
    return result.verdict


def after(game, moves):
    position = game.start()
    for move in moves.replace("\n", ";").split(";"):
        position = position.play(move)
    return position


@pytest.mark.slow
def test_a_sixth_animal_on_a_wider_board(edited_spec):
    assert verdict(edited_spec(*SIXTH_ANIMAL), "every_animal_has_a_path") == "refuted"
    rules = edited_spec(*SIXTH_ANIMAL, *REWIRED)
    assert verdict(rules, "every_animal_has_a_path") == "proved"
    moves = """arrange frog fish squirrel rabbit dog cat; draft cat; draft frog; draft fish; draft dog
        preseed cat A5 B4 C5; preseed dog A5 B4 C4; preseed frog A1 B1 C1; preseed fish A1 B1 C1
        test cat A5 B4 C5; roll 6; roll 6; roll 6; accept"""
    assert after(load(rules, "family"), moves).scores == [5, 0]


def test_a_fifth_player(edited_spec):
    """With ten cards for ten picks, the last pick can be the animal that its player already has."""
    draft = ["arrange frog fish squirrel rabbit dog"]
    draft += [f"draft {pick}" for pick in ("dog", "frog", "fish", "rabbit", "squirrel", "frog", "fish", "squirrel")]
    position = after(load(edited_spec(*FIFTH_PLAYER), "family", 5), ";".join(draft))
    with pytest.raises(RuleFault, match="no `draft` is legal"):
        position.play("draft rabbit")
    position = load(edited_spec(*FIFTH_PLAYER, *MORE_CARDS), "family", 5).start()
    while not position.moves()[0].startswith("design"):
        position = position.play(position.moves()[0])
    for _ in range(4):
        position = position.play(position.moves()[0])
    assert position.player == 5
    for move in (next(move for move in position.moves() if move.startswith("test")), *["roll 6"] * 3, "accept"):
        position = position.play(move)
    assert (position.scores, position.player) == ([0, 0, 0, 0, 5], 1)


@pytest.mark.slow
def test_an_action_that_lifts_a_block(edited_spec):
    assert verdict(edited_spec(*NEW_ACTION), "impossible_is_final") == "refuted"
    rules = edited_spec(*NEW_ACTION, *NOT_WHEN_STUCK)
    assert verdict(rules, "impossible_is_final") == "proved"
    moves = """arrange fish frog rabbit dog squirrel; design A4; design B3; design C4; pass
        train; data A4; data A4; pass; train; data A4; block A4 B3; data B3; pass
        train; data B3; data B3; block B3 C3; pass; lift A4 B3; pass"""
    position = after(load(rules, "online"), moves)
    assert "test dog A4 B3 C4" in position.moves()
    with pytest.raises(IllegalMove, match="you have already lifted a block"):
        position.play("lift B3 C3")

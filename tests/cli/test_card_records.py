"""Records of card games: deals that are left out, and subsets of large kinds."""

import json
import random

import pytest

from fuzznet_rules import load
from fuzznet_rules.game.misspelling import misspelling
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from tests.playtest.playing import invoke

PICKS = """
    kind Card = 1 to 400
    state stock: pile of Card = {1, 2, 200, 300, 399, 400}, seen by nobody
    each player has hand: pile of Card, seen by owner
    state gone: pile of Card
    turn:
        secretly chance grab(cards in 4 of stock, n in 1 to 2):
            move cards from stock to me.hand
        choose meld(cards in 3 of me.hand):
            move cards from me.hand to gone
    end done at once when count(gone) > 0
    score points = sum(gone)
"""


@pytest.fixture
def replay(tmp_path):
    def run(rules, moves, code=0):
        (tmp_path / "game.txt").write_text("\n".join(moves))
        return json.loads(invoke("replay", tmp_path / "game.txt", rules, "--format", "json", code=code))

    return run


@pytest.mark.parametrize("gap", [[], ["?"], ["grab ?"], ["grab ? 2"], ["grab {400, 1,2,399} ?"]])
def test_a_gap_can_stand_for_one_of_a_billion_subsets(replay, write_rules, gap):
    told = replay(write_rules(PICKS), [*gap, "P1: meld {399, 2, 400} (at last)"])
    grab, meld = told["moves"]
    assert meld == "meld {2,399,400}" and told["inferred"] == [1] and told["scores"] == [801, 801]
    assert {"2", "399", "400"} < set(grab.split()[1].strip("{}").split(","))
    assert gap != ["grab ? 2"] or grab.endswith(" 2")


def test_a_subset_that_no_deal_allows_is_refused(replay, write_rules):
    told = replay(write_rules(PICKS), ["grab ?", "meld {1,2,3}"], code=1)
    assert "no outcomes of chance allow it" in told["problem"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "gap"), [("hearts", None), ("whist", "draw stock ?")])
def test_a_whole_deal_is_worked_out_from_the_tricks(replay, root, name, gap):
    position, rng, lines, played = load(root / "docs/examples" / name).start(), random.Random(3), [], []
    while not position.is_over:
        move = rng.choice(position.moves())
        played += [move] * bool(position.player)
        lines.append(f"seat {position.player}: {move}" if position.player else gap or move * ("draw" not in move))
        position = position.play(move)
    told = replay(root / "docs/examples" / name, lines)
    assert len(told["inferred"]) == 52 and told["moves"][-len(played) :] == played
    assert (told["scores"], told["payoffs"]) == (position.scores, position.payoffs)


def test_draws_from_piles_and_cards_from_a_file_are_no_misspellings(root):
    rules = read_rules(root / "docs/examples/love_letter")
    compiled = compile_game(rules, variant(rules))
    assert misspelling(compiled, "draw stock Princess") is None
    assert "did you mean `stock`" in misspelling(compiled, "draw stok Princess")
    assert "did you mean `princess`" in misspelling(compiled, "play Princes")

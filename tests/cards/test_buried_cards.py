"""Costs, drawing with a reshuffle, and cards that are put under others."""

from fractions import Fraction

import pytest

CARDS = "kind Card: trap, ash, birch\n"
HIDING = (
    CARDS
    + """
state stock: pile of Card = {ash, birch}, seen by nobody
state held: pile of Card = {trap}
state drawn: pile of Card
setup:
    secretly choose hide(depth in 0 to 3):
        put trap from held under the top depth of stock
turn: draw from stock to drawn
end none_left at once when count(stock) == 0
"""
)


def drawn(position, count):
    for _ in range(count):
        [move] = position.moves()
        position = position.play(move)
        yield move.split()[-1]


@pytest.mark.parametrize(
    ("depth", "order"), [(0, "trap birch ash"), (1, "birch trap ash"), (2, "birch ash trap"), (3, "birch ash trap")]
)
def test_a_card_lies_at_the_depth_that_it_was_put(after, depth, order):
    assert " ".join(drawn(after(HIDING, f"hide {depth}; draw stock birch; draw stock ash"), 3)) == order


def test_the_depth_is_kept_from_the_others_and_the_order_from_all(fuzznet, write_rules, tmp_path):
    def told(seat, depth, top, bottom):
        (tmp_path / "game.txt").write_text(f"hide {depth}\ndraw stock {top}\ndraw stock {bottom}\n", encoding="utf-8")
        run = fuzznet("replay", "game.txt", write_rules(HIDING), "--seat", seat)
        assert run.returncode == 0, run.stderr
        return run.stdout

    assert told(2, 1, "ash", "birch") == told(2, 2, "birch", "ash")
    assert told(1, 1, "ash", "birch") == told(1, 1, "birch", "ash") != told(1, 2, "ash", "birch")


def test_a_pile_that_is_shuffled_on_top_is_drawn_first(after):
    rules = HIDING.replace("put trap from held under the top depth of stock", "shuffle held on top of stock")
    assert list(drawn(after(rules, "hide 0; draw stock ash; draw stock birch; draw stock trap"), 2)) == ["trap", "ash"]


def test_a_reshuffle_happens_only_when_a_card_is_needed(after):
    rules = CARDS + (
        "state stock: pile of Card = {trap}\nstate used: pile of Card = 2 * {ash} + {birch}\nstate hand: pile of Card\n"
        "turn:\n    draw up to 9 from stock to hand, reshuffling used\n    choose rest\n"
    )
    assert after(rules).moves() == ["draw stock trap"]
    second = after(rules, "draw stock trap")
    assert second.chances() == {"draw stock ash": Fraction(2, 3), "draw stock birch": Fraction(1, 3)}
    assert after(rules, "draw stock trap; draw stock ash; draw stock birch; draw stock ash").moves() == ["rest"]


def test_a_cost_is_paid_in_copies(after):
    rules = CARDS + (
        "state hand: pile of Card = 3 * {ash} + 2 * {birch}\nstate bank: pile of Card\nlet cost = 2 * {ash} + {birch}\n"
        "score left = count(hand)\nturn:\n    may choose pay where covers(hand, cost): move cost from hand to bank\n"
    )
    paid = after(rules, "pay")
    assert paid.scores[0] == 2 and paid.moves() == ["decline"]


def test_counted_cards_are_not_multiplied_in_silence(after, refusal):
    rules = CARDS + "state stock: pile of Card = {}\nscore cards = count(stock)\nturn: choose go\n"
    assert after(rules.format("10 * Card + 5 * {trap}")).scores[0] == 35
    assert "`of each` would multiply" in refusal(rules.format("10 of each Card + 5 * {trap}")).message


def test_a_card_on_the_bottom_is_drawn_last(after):
    rules = HIDING.replace("under the top depth of", "on the bottom of")
    assert list(drawn(after(rules, "hide 0; draw stock ash; draw stock birch"), 3)) == ["ash", "birch", "trap"]


def test_a_seat_can_be_shown_only_the_top_of_a_heap(fuzznet, write_rules, tmp_path):
    rules = CARDS + (
        "state stock: pile of Card = Card, seen by nobody\nstate heap: pile of Card, seen by nobody\n"
        "state face: Card or none\nturn:\n    repeat up to 2 times: draw from stock on top of heap\n"
        "    face = top(heap)\n    choose rest\n"
    )
    (tmp_path / "game.txt").write_text("draw stock ash\ndraw stock birch\n", encoding="utf-8")
    told = fuzznet("replay", "game.txt", write_rules(rules), "--seat", 2).stdout
    assert "face: birch" in told and "heap: 2 cards" in told and "ash" not in told

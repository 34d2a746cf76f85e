"""What the terminal says of a failure."""

import pytest

SPENDING = """
each player has coins: number
turn:
    me.coins += 1
    choose rob: next_player(me).coins -= 1
end never_ends at once when me.coins > 5
always no_debts "No debts": every p in Player: p.coins >= 0
"""


@pytest.mark.slow
def test_a_counterexample_stops_where_the_claim_is_false(write_rules, fuzznet):
    said = fuzznet("verify", write_rules(SPENDING)).stdout
    assert "1. seat 1: rob  (seat 2's coins: -1 (was 0))" in said

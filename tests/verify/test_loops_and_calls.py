"""Proofs about rules with long loops, and with procedures that call themselves."""

from fuzznet_rules.verify.proof import prover

COUNTING = """
state total: 0 to {most}
procedure count_down(n: 0 to 40):
    total += 1
    if n > 0: count_down(n - 1)
turn:
    total = 0
    choose go(n in 0 to {deepest}): count_down(n)
end done at once when total == 3
"""
BRANCHING = """
state total: 0 to 999
state spent: 0 to 999999
procedure resolve():
    choose:
        gain: total = min(total + 1, 999)
        twice(cost in 1 to 9) where spent < 20:
            spent += cost
            resolve()
            resolve()
turn:
    resolve()
end done at once when total > 900
always small "Small": total < 1000 and spent < 30
"""


def test_recursion_is_followed_to_its_end(verified):
    def verdict(name="every_value_in_range", **sizes):
        return verified(COUNTING.format(**sizes), effort={"positions": 0})[name]

    assert verdict(most=30, deepest=29).verdict == "proved"
    assert "`total` would be 30" in verdict(most=29, deepest=29).reason
    assert "more than 30 deep" in verdict("no_limit_is_passed", most=99, deepest=30).reason


def test_a_turn_that_is_too_long_to_write_out_is_proved_place_by_place(verified, monkeypatch):
    monkeypatch.setattr(prover, "MOST_WORK", 20_000)
    found = verified(BRANCHING, effort={"positions": 0})
    assert (found["every_value_in_range"].verdict, found["small"].verdict) == ("proved", "proved")
    assert verified(BRANCHING.replace("spent < 30", "spent < 28"), effort={"positions": 0})["small"].verdict != "proved"

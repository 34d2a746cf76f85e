"""What `verify` says of loops with no limit, and of searches: never more than is so."""

import pytest

VISITING = {"positions": 10_000}
DAWDLING = """
state pot: 0 to 3
turn:
    repeat:
        choose:
            wait: do nothing
            bank: stop repeating
    pot += 1
end done at once when pot == 3
sooner or later ends "It ends": game_over
still possible can_end "It can end": game_over
always small "Small": pot <= 3
"""


def test_a_turn_that_can_go_on_for_ever_refutes_that_the_game_must_end(verified):
    found = verified(DAWDLING, effort=VISITING)
    assert [found[one].verdict for one in ("ends", "can_end", "small")] == ["refuted", "proved", "proved"]


def test_a_turn_that_can_never_end_refutes_that_the_game_can(verified):
    trap = DAWDLING.replace("wait: do nothing", "wait:\n                repeat: choose spin")
    assert verified(trap, effort=VISITING)["can_end"].verdict == "refuted"


def test_induction_follows_the_loop_but_does_not_take_it_to_end(verified):
    found = verified(DAWDLING)
    assert [found[one].verdict == "proved" for one in ("ends", "small", "every_value_in_range")] == [False, True, True]


@pytest.mark.parametrize(("most", "verdicts"), [(3, {"refuted"}), (4, {"tested", "unknown", "proved"})])
def test_a_claim_about_a_region(verified, most, verdicts):
    rules = f"""
        kind Square: squares 2 by 2
        state built: set of Square
        turn:
            choose build(square in Square): add square to built
        always small "Small": count(region(a1, built, neighbours)) <= {most}
    """
    assert verified(rules)["small"].verdict in verdicts


def test_a_known_finding_can_be_for_some_editions(verified):
    rules = """
        setting most = 1
        state pot: 0 to 2
        turn:
            choose set(n in 0 to most): pot = n
        edition low
        edition high:
            replace setting most = 2
        always small "Small":
            known finding in high
            pot < 2
    """
    results = [one for one in verified(rules).report.results if one.claim == "small"]
    assert {(one.edition, one.verdict, one.known_finding) for one in results} == {
        ("low", "proved", False),
        ("high", "refuted", True),
    }

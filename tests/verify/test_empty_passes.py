"""What would pass without saying anything fails, or gets a warning."""

from pathlib import Path

import pytest

CASES = Path(__file__).with_name("cases")
TAKING = """
    kind Suit: hearts, clubs
    state n: 0 to 9
    turn:
        choose:
            take(k in 1 to 3) where k > 1: n = k
            name(suit in Suit, which in some of 1 to 2) where n > 0: n = 0
            step_back where n > 5: n = 0
    edition plain
    edition wider extends plain:
        action leap(k in 1 to 3): n = k
"""


def warnings(verdicts):
    return [one.message for one in verdicts.report.warnings]


@pytest.mark.slow
@pytest.mark.parametrize(
    "move",
    [
        "tkae 2",
        "take",
        "take 2 2",
        "take two",
        "take 02",
        "take hearts",
        "name haerts {1}",
        "name hearts 1",
        "draw d 1",
    ],
)
def test_a_misspelt_move_is_not_a_refused_one(verified, move):
    [example] = verified(f'{TAKING}    example "No":\n        refuse {move}\n').report.examples
    assert not example.passed and "no such move" in example.reason


@pytest.mark.parametrize("move", ["take 1", "take 9", "TAKE -1", "name hearts {1, 2}", "step_back", "leap 1"])
def test_a_move_that_the_rules_refuse_passes(verified, move):
    [example] = verified(f'{TAKING}    example "No":\n        refuse {move}\n').report.examples
    assert example.passed


def test_a_misspelling_gets_a_suggestion(verify_path):
    assert "did you mean `take`?" in verify_path(CASES / "refuse_typo.rules").report.examples[0].reason


def test_an_expectation_can_start_with_a_bracket_after_a_given_position(verified):
    text = f'{TAKING}    example "Sum":\n        given: n = 2\n        expect (n + 1) * 2 == 6\n'
    assert verified(text).report.examples[0].passed


def test_an_empty_part_of_a_claim_is_named(verify_path):
    verdicts = verify_path(CASES / "half_empty_claim.rules")
    assert verdicts.report.ok
    assert warnings(verdicts) == [
        "there is no game in which this part of `half_empty` says anything: `n == 7 implies n == 8`"
    ]


@pytest.mark.parametrize(
    ("claim", "empty"),
    [
        ("n <= 3 and (every k in 1 to 3 where k + 5 == n: false)", "every k in 1 to 3 where k + 5 == n: false"),
        ("n > 0 implies n < 4 and (n == 8 implies false)", "n == 8 implies false"),
        ("both", "n == 7 implies false"),
        ("if n > 6 then n == 99 else n < 4", "n == 99"),
        ("if n > 9 then n == 99 else n < 4", "n == 99"),
        ("if players > 9 then n == 99 else n < 4", None),
        ("n < 4 and (n == 2 implies n > 1)", None),
        ("every k in 2 to 9: n < 4 and (n == k implies n > 1)", None),
    ],
)
def test_empty_parts_are_found_wherever_they_stand(verified, claim, empty):
    text = f'{TAKING}    let both = n < 4 and (n == 7 implies false)\n    always c "": {claim}\n'
    found = [one.partition("anything: ")[2] for one in warnings(verified(text, edition="plain")) if "part of" in one]
    assert [one.strip("`()") for one in found] == ([empty] if empty else [])


def test_a_claim_that_no_run_checks_is_named(verify_path):
    found = warnings(verify_path(CASES / "left_out_everywhere.rules"))
    assert [one.partition(":")[0] for one in found] == ["no run checks `wrong`", "no run checks `wrong2`"]


def test_a_claim_that_only_this_run_leaves_out_is_not(verified):
    text = f'{TAKING}    always a "": n < 4\n    always b "":\n        only when players > 2\n        n < 4\n'
    assert not any("no run" in one for one in warnings(verified(text, "2 to 3", players=2)))


def test_a_round_that_can_last_for_ever_gets_a_warning(verify_path):
    verdicts = verify_path(CASES / "seat_one_skipped.rules")
    [warning] = warnings(verdicts)
    assert verdicts.report.ok and "a round can last for ever" in warning and warning.endswith("knock 1")


@pytest.mark.parametrize(
    ("passing", "endless"),
    [
        ("if k == 1: go again", False),
        ("next turn goes to seat(k)", False),
        ("if k == 1: out = true\n        if out: next turn goes to seat(2)", True),
        ("if k == 1: out = true\n        if out: next turn goes to seat(1)", True),
    ],
)
def test_only_a_round_that_cannot_end_gets_one(verified, passing, endless):
    text = f"""
    state used: 0 to 2, reset each round
    state out: flag
    turn:
        choose pick(k in 1 to 2)
        used = k
        {passing}
    always small "": used < 3
    """
    assert any("for ever" in one for one in warnings(verified(text))) == endless

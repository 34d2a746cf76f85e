"""Games as a new user writes them, with the default effort: counting, found lemmas, and the shortest games."""

from dataclasses import asdict
from pathlib import Path

import pytest

from fuzznet_rules.verify.options import Effort
from fuzznet_rules.verify.proof import unrolling

GAMES = Path(__file__).with_name("games")
DEFAULT = asdict(Effort()) | {"property_games": 0}
SETTLED = ["few_positions", "hand_limit", "kalah", "market_of_52", "no_thanks", "race"]


@pytest.mark.slow
@pytest.mark.parametrize("name", SETTLED)
def test_every_claim_is_settled(verify_path, name):
    report = verify_path(GAMES / f"{name}.rules", DEFAULT, players=3 if name == "no_thanks" else None).report
    assert {result.verdict for result in report.results} <= {"proved", "witnessed"}
    assert report.exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hands_are_apart", "ten_rounds"])
def test_the_lemmas_that_are_shown_are_enough_when_pasted_in(verify_path, tmp_path, name):
    [found] = verify_path(GAMES / f"{name}.rules", DEFAULT).report.lemmas
    pasted = tmp_path / "pasted.rules"
    pasted.write_text(
        "\n".join([(GAMES / f"{name}.rules").read_text(encoding="utf-8"), *found.claims]), encoding="utf-8"
    )
    report = verify_path(pasted).report
    assert {result.verdict for result in report.results} == {"proved"}
    assert not report.lemmas


def test_a_claim_that_is_false_after_a_few_turns_is_refuted_however_unlikely(verified):
    rules = """
        state code: 0 to 999999999
        turn:
            chance digits(n in 0 to 999)
            code = code mod 1000000 * 1000 + n
        never cracked "Never": code mod 1000003 == 0 and code / 1000003 == 271
        """
    result = verified(rules, counts="1", effort={"unrolled": 5, "searching": 0})["cracked"]
    assert (result.verdict, result.moves) == ("refuted", ["digits 271", "digits 0", "digits 813"])


@pytest.mark.parametrize(("needed", "verdict"), [(True, "witnessed"), (False, "unknown")])
def test_the_solver_is_asked_for_a_witness_only_if_it_is_needed(verified, needed, verdict):
    rules = 'state n: 0 to 9999\nturn:\n    chance pick(x in 0 to 9999)\n    n = x\npossible seven "N": n == 7777'
    effort = {"unrolled": 2, "searching": 0, "wandering": 0, "property_games": 0}
    assert verified(rules, effort=effort, needs_witnesses=needed)["seven"].verdict == verdict


def test_a_game_from_the_solver_is_judged(verified, monkeypatch):
    monkeypatch.setattr(unrolling.Unrolling, "game", lambda self, model, depth: (0,))
    rules = 'state n: 0 to 9999\nturn:\n    choose pick(x in 0 to 9999)\n    n = x\nnever seven "N": n == 7777'
    effort = {"unrolled": 2, "searching": 0, "wandering": 0, "property_games": 0}
    assert verified(rules, effort=effort)["seven"].verdict == "unknown"


def test_a_small_game_gets_its_shortest_witness_even_after_a_longer_one_was_saved(verify_path, tmp_path):
    longer = verify_path(GAMES / "hanoi.rules", {"shortening": 0}, store=tmp_path)["solved"]
    assert len(longer.moves) > 31
    assert len(verify_path(GAMES / "hanoi.rules", DEFAULT, store=tmp_path)["solved"].moves) == 31


def test_a_counterexample_ends_on_the_turn_that_breaks_the_claim(verified, tmp_path):
    rules = 'state n: 0 to 99\nturn:\n    choose tick\n    n = min(n + 1, 99)\nalways low "Low": n < {}'
    assert len(verified(rules.format(20), store=tmp_path)["low"].moves) == 20
    assert len(verified(rules.format(5), store=tmp_path, effort={"wandering": 0, "shortening": 0})["low"].moves) == 5


LATE = """
state n: 0 to 5000
state bad: flag
turn:
    choose tick
    n = min(n + 1, 5000)
    if n >= 4000 and n mod 1000 == 500: bad = true
never broken "Never": bad
"""


def test_a_lemma_that_is_true_of_every_sample_is_still_proved_before_it_counts(verified):
    """No random game is that long."""
    assert verified(LATE, effort={"lemmas": 40, "searching": 0})["broken"].verdict == "tested"


def test_a_lemma_must_hold_after_set_up(verified):
    """The samples miss the only set-up that matters."""
    rules = """
        state a: flag
        state b: flag
        setup:
            choose pick(x in 0 to 39999)
            a = x == 27777
        turn:
            choose go
            b = a
        never no_b "Never b": b
        """
    assert verified(rules, effort={"lemmas": 40, "searching": 0, "property_games": 0})["no_b"].verdict != "proved"


TABLE = """
state pile[1 to 30]: 0 to 3
state held: set of 1 to 30
state bad: flag
turn:
    choose act(i in 1 to 30, j in 1 to 30)
"""
MISCOUNTS = {
    "a store to a picked cell": ("    add i to held\n", "count(held) == 0"),
    "a store to a fixed cell": ("    add 7 to held\n", "count(held) == 0"),
    "a store in one branch": ("    if i == 9 and j == 21: add j to held\n", "count(held) == 0"),
    "a store before a way out": (
        "    for k in 1 to 3:\n        if k == i: stop repeating\n        add k to held\n",
        "count(held) == 0 or count(held) == 3",
    ),
    "a store that changes nothing": ("    add i to held\n    add j to held\n", "count(held) mod 2 == 0"),
    "a sum that takes away": (
        "    remove i from held\n    bad = true\n",
        "2 * count(held) - count(held) > 0 or not bad",
    ),
    "a cell that is at the total": ("    pile[i] = min(pile[i] + 1, 3)\n", "sum(pile) < 3"),
}


@pytest.mark.parametrize("name", MISCOUNTS)
def test_a_false_claim_about_a_total_is_not_proved(verified, name):
    turn, claim = MISCOUNTS[name]
    no_search = {"wandering": 0, "searching": 0, "property_games": 0}
    assert verified(f'{TABLE}{turn}always total "T": {claim}', counts="1", effort=no_search)["total"].reason.startswith(
        "the proof needs"
    )


def test_a_total_does_not_hide_a_cell_that_overflows(verified):
    rules = """
        state pile[1 to 8]: 0 to 7 = 1
        turn:
            choose shift(i in 1 to 8, j in 1 to 8) where pile[i] > 0
            pile[i] -= 1
            pile[j] += 1
        always kept "Kept": sum(pile) == 8
        """
    no_search = {"wandering": 0, "searching": 0, "property_games": 0}
    assert verified(rules, effort=no_search)["every_value_in_range"].verdict == "unknown"
    assert verified(rules.replace("0 to 7", "0 to 8"))["every_value_in_range"].verdict == "proved"

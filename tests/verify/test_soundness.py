"""Each rule that keeps a verdict sound, on a small game in which the verdict would be wrong without it."""

import pytest

from fuzznet_rules import RuleFault
from fuzznet_rules.search import searcher
from fuzznet_rules.verify import schedule
from fuzznet_rules.verify.proof import prover

NO_SEARCH = {"wandering": 0, "searching": 0, "property_games": 0, "shortening": 0}
COUNTER = """
state n: 0 to 200
turn:
    choose tick
    n = min(n + 1, 200)
"""


def test_the_base_covers_every_set_up(verified):
    found = verified(
        """
        state n: 0 to 1000
        setup:
            choose pick(x in 0 to 1000)
            n = x
        turn: choose wait
        always usual "Not 777": n != 777
        """,
        effort=NO_SEARCH,
    )
    assert (found["usual"].verdict, found["usual"].moves) == ("refuted", ["pick 777"])


def test_the_step_covers_every_seat(verified):
    found = verified(
        """
        state bad: flag
        turn:
            choose wait
            if me == seat(players): bad = true
        never broken "Never bad": bad
        """,
        counts="4",
        effort=NO_SEARCH,
    )
    assert found["broken"].verdict == "unknown"


def test_the_step_covers_the_first_round_and_the_later_ones(verified):
    found = verified(
        """
        state early: flag
        state late: flag
        turn:
            choose wait
            if first_round: early = true
            else: late = true
        never not_early "Never early": early
        never not_late "Never late": late
        """,
        effort=NO_SEARCH,
    )
    assert {found["not_early"].verdict, found["not_late"].verdict} == {"unknown"}


@pytest.mark.parametrize(("spoilt", "verdict"), [(0, "proved"), (1, "unknown"), (21, "unknown"), (41, "unknown")])
def test_a_claim_that_is_asked_about_in_pieces_is_asked_about_in_full(verified, spoilt, verdict):
    found = verified(
        f"""
        kind Slot = 1 to 41
        state lit[Slot]: flag
        state warm[Slot]: flag
        turn:
            choose light(slot in Slot)
            lit[slot] = true
            warm[slot] = slot != {spoilt}
        always same "What is lit is warm": every slot in Slot: lit[slot] == warm[slot]
        """,
        effort=NO_SEARCH,
    )
    assert found["same"].verdict == verdict


@pytest.mark.parametrize(("spent", "verdict"), [("false", "proved"), ("true", "unknown")])
def test_a_long_search_for_a_move_is_left_out_only_for_a_first_try(verified, spent, verdict):
    found = verified(
        f"""
        kind Slot = 1 to 23
        state used[Slot]: flag
        state stuck: flag
        turn:
            choose join(one in Slot, other in Slot):
                require not used[one] and not used[other]
                used[one] = one != 1 or {spent}
            otherwise:
                stuck = true
                choose wait
        never jammed "There is always a pair": stuck or (used[1] and not {spent})
        """,
        effort=NO_SEARCH,
    )
    assert found["jammed"].verdict == verdict


def test_a_claim_that_first_fails_after_150_moves_is_never_proved(verified):
    rules = COUNTER + 'always small "Small": n < 150'
    assert verified(rules, effort=NO_SEARCH)["small"].verdict == "unknown"
    result = verified(rules)["small"]
    assert (result.verdict, len(result.moves)) == ("refuted", 150)


def test_a_claim_falls_with_the_claims_it_leans_on(verified):
    found = verified(
        """
        state a: flag
        state b: flag
        state c: flag
        turn:
            choose shift
            c = b
            b = a
            a = true
        never no_c "Never c": c
        never no_b "Never b": b
        never no_a "Never a": a
        """,
        effort=NO_SEARCH,
    )
    assert [found[name].verdict for name in ("no_a", "no_b", "no_c")] == ["unknown"] * 3


def test_a_claim_about_a_turn_is_not_assumed_of_the_position(verified):
    """It holds of no turn, but assuming it before the next one would rule out every position."""
    found = verified(
        COUNTER + 'every turn stands_still "Unchanged": n == before(n)\nalways zero "Zero": n == 0', effort=NO_SEARCH
    )
    assert "proved" not in (found["stands_still"].verdict, found["zero"].verdict)


def test_a_later_choice_does_not_hide_a_fault(verified):
    """No `after` is legal in the run that overflows, so assuming that one was made would rule the fault out."""
    found = verified(
        """
        state n: 0 to 3
        turn:
            choose add(amount in 1 to 9)
            n = amount
            choose after where amount <= 3
        always fine "Fine": n <= 3
        """,
        effort=NO_SEARCH,
    )
    assert found["every_value_in_range"].verdict != "proved"


def test_a_fault_in_the_guard_of_a_move_that_is_never_legal_counts(verified):
    found = verified(
        """
        state d: 0 to 1
        turn:
            choose pick(x in 0 to 1) where x == 1 or 10 / (x + d) > 99
        always fine "Fine": d == 0
        """
    )
    assert found["no_division_by_zero"].verdict == "refuted"


def test_an_interval_narrows_only_after_its_check(verified):
    found = verified(
        """
        state n: 0 to 3
        turn:
            choose tick
            n += 1
        always typed "In range": n <= 3
        """
    )
    fault = found["every_value_in_range"]
    assert (fault.verdict, fault.moves, fault.line) == ("refuted", ["tick"] * 4, 8)
    with pytest.raises(RuleFault):
        found.replayed(fault)


def test_nothing_is_proved_until_every_obligation_is(verified):
    found = verified(
        """
        state n: 0 to 100000
        state still: flag
        turn:
            choose tick
            n += 1
        never moved "Never": still
        """
    )
    assert {result.verdict for result in found.report.results} == {"tested"}
    assert found.report.exit_code == 3


def test_a_fault_in_a_claim_is_a_fault(verified):
    found = verified(COUNTER + 'always odd "Odd": 10 / (n - 3) < 100')
    assert found["no_division_by_zero"].verdict == "refuted"
    assert found["odd"].verdict == "unknown"


def test_support_does_not_cross_editions_player_counts_or_settings(verified):
    rules = """
        setting strict = true
        state a: flag
        state b: flag
        turn:
            choose go
            b = a
            step trouble:
                a = players == 3 or not strict
        never no_a "Never a":
            only in plain
            only when players == 2 and strict
            a
        never no_b "Never b": b
        edition plain
        edition wild extends plain:
            replace step trouble:
                a = true
        """
    results = verified(rules, counts="2 to 3").report.results
    assert {(one.edition, one.players) for one in results if one.label == "no_b" and one.verdict == "proved"} == {
        ("plain", 2)
    }
    assert verified(rules, edition="plain", settings={"strict": False})["no_b"].verdict == "refuted"


LEANING = """
state a: flag
state b: flag
turn:
    choose go
    b = a
    a = {}
never no_b "Never b": b
"""


def test_narrowing_to_a_claim_still_proves_its_support(verified):
    support = 'never no_a "Never a": a\n'
    found = verified(LEANING.format("a") + support, claims=("no_b",))
    assert [(one.claim, one.verdict) for one in found.report.results] == [("no_b", "proved")]
    assert verified(LEANING.format("true") + support, claims=("no_b",))["no_b"].verdict == "refuted"


def test_a_known_finding_is_no_support(verified):
    found = verified(LEANING.format("true") + 'never no_a "Never a":\n    known finding\n    a\n')
    assert (found["no_a"].outcome, found["no_b"].verdict) == ("met", "refuted")


def test_a_failed_step_is_not_a_refutation(verified):
    result = verified(LEANING.format("a"))["no_b"]
    assert (result.verdict, result.outcome, result.moves) == ("tested", "undecided", None)
    assert "supporting claim" in result.reason
    assert result.details == [
        "From a position that may be unreachable, seat 1 plays: go",
        "b goes from false to true",
        "a is true",
    ]


def test_a_small_game_is_proved_by_visiting_all_of_it(verified):
    result = verified(LEANING.format("a"), effort={"positions": 1000})["no_b"]
    assert result.verdict == "proved"
    assert "visiting all" in result.reason


def test_a_game_too_large_to_visit_is_not_proved_by_the_part_that_was(verified):
    effort = NO_SEARCH | {"positions": 100}
    assert verified(COUNTER + 'always small "Small": n < 150', effort=effort)["small"].verdict == "unknown"


def test_an_exhausted_solver_budget_is_no_proof(verified):
    result = verified(COUNTER + 'every turn grows "Grows": n >= before(n)', effort={"solver_steps": 1})["grows"]
    assert result.verdict == "tested"
    assert "budget" in result.reason


TRAP = """
state trapped: flag
state won: flag
state noise[1 to 300]: flag
turn:
    choose:
        fall: trapped = true
        win where not trapped{}: won = true
        fidget(at in 1 to 300): noise[at] = not noise[at]
still possible can_win "Can always win":
    testing is enough
    won
"""


def test_a_lost_goal_is_refuted_by_induction_from_that_position(verified):
    found = verified(TRAP.format(""))
    assert found["can_win"].verdict == "refuted"
    assert "win" not in found.replayed(found["can_win"]).moves()


def test_a_sample_with_no_way_on_is_unknown_even_where_testing_is_enough(verified):
    rules = TRAP.format(" or (every at in 1 to 300: noise[at] == (at mod 2 == 0))")
    result = verified(rules)["can_win"]
    assert (result.verdict, result.outcome) == ("unknown", "undecided")
    assert "fall" in result.moves


def test_a_lost_goal_is_refuted_by_exhaustion(verified):
    rules = COUNTER + 'still possible back "Back to ten": n == 10'
    result = verified(rules, effort={"positions": 5000})["back"]
    assert (result.verdict, result.moves) == ("refuted", ["tick"] * 11)


def test_testing_needs_samples(verified):
    rules = COUNTER + 'still possible top "Top":\n    testing is enough\n    whenever n == 199\n    n == 200'
    assert verified(rules, effort=NO_SEARCH | {"samples": 0})["top"].outcome == "undecided"
    assert (verified(rules)["top"].verdict, verified(rules)["top"].outcome) == ("tested", "met")


def test_a_saved_game_is_judged_again(verified, tmp_path):
    store, claim = tmp_path / "store", 'possible five "Five": n == {}'
    saved = verified(COUNTER + claim.format(5), store=store)["five"].record
    assert (tmp_path / saved).read_text().count("tick") == 5
    assert verified(COUNTER + claim.format(5), store=store, effort=NO_SEARCH)["five"].verdict == "witnessed"
    assert verified(COUNTER + claim.format(6), store=store, effort=NO_SEARCH)["five"].verdict == "unknown"
    (tmp_path / saved).write_bytes(b"\xff\x00 nonsense")
    assert verified(COUNTER + claim.format(5), store=store)["five"].moves == ["tick"] * 5


def test_a_shortened_game_is_judged_again(verified, monkeypatch):
    monkeypatch.setattr(searcher.Searcher, "shorten", lambda self, game, stages, moves: game[:2])
    assert verified(COUNTER + 'possible five "Five": n == 5')["five"].moves == ["tick"] * 5


def test_a_game_from_the_search_is_judged(verified, monkeypatch):
    monkeypatch.setattr(searcher.Ascent, "go_on", lambda self, turns: (0, 0))
    assert (
        verified(COUNTER + 'possible five "Five": n == 5', effort=NO_SEARCH | {"searching": 9})["five"].verdict
        == "unknown"
    )


def test_a_cached_proof_does_not_outlive_the_rule_it_was_about(verified, tmp_path):
    rules, store = LEANING + 'never no_a "Never a": a\n', tmp_path / "store"
    assert verified(rules.format("a and b"), store=store)["no_b"].verdict == "proved"
    assert verified(rules.format("a or not b"), store=store)["no_b"].verdict == "refuted"


def test_a_game_that_contradicts_a_proof_withdraws_them_all(verified, monkeypatch):
    monkeypatch.setattr(prover, "prove", lambda *arguments: {})
    found = verified(COUNTER + 'always small "Small": n < 5\nalways other "Other": n != 199')
    assert found["small"].verdict == "refuted"
    assert "proved" not in {result.verdict for result in found.report.results}
    assert "bug in fuzznet" in found.report.problems[0].message


def test_hypothesis_alone_finds_and_shrinks_a_failure(verified, monkeypatch):
    monkeypatch.setattr(schedule.Schedule, "search", lambda *arguments: ())
    found = verified(
        """
        state n: 0 to 50
        turn:
            choose:
                rest
                climb(by in 1 to 3): n = min(n + by, 50)
        always low "Low": n < 9
        """,
        effort=NO_SEARCH | {"property_games": 20},
    )
    assert found["low"].verdict == "refuted"
    assert len(found["low"].moves) <= 9


def test_a_given_position_is_no_witness_and_no_coverage(verified):
    found = verified(
        """
        state rich: flag
        turn:
            choose:
                wait
                spend where rich
        possible wealth "Rich": rich
        example "Spending":
            given: rich = true
            play spend
        """
    )
    assert found.report.examples[0].passed
    assert found["wealth"].verdict == "refuted"
    assert [warning.message for warning in found.report.warnings] == ["no game was found that reaches the move `spend`"]


def test_a_given_position_must_satisfy_the_claims_and_ranges(verified):
    rules = LEANING.format("a") + 'state n: 0 to 3\nexample "A":\n    given: b = true\nexample "B":\n    given: n = 4\n'
    first, second = verified(rules).report.examples
    assert not first.passed and "`no_b`" in first.reason
    assert not second.passed and "outside 0 to 3" in second.reason

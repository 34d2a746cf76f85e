"""What is proved free of faults is free of them wherever it is read, and each fault is told in its own words."""

from pathlib import Path

import pytest

from fuzznet_rules import IllegalMove, load
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.options import Effort
from fuzznet_rules.verify.reports.text import text_report
from solver.solving import MOST_STEPS, Answer, Solver

CASES = Path(__file__).with_name("cases")
SPENDING = """
    state cards: 0 to 3 = 1
    turn:
        choose spend(k in 1 to 2):
            {first}
            cards -= 1
        choose think(k in 0 to 2):
            {second}
            cards += 1
        {otherwise}
    always one "One card": cards == 1
"""
PICTURE = '    picture row "Row":\n        show grid across 1 to 3\n        {}\n'


def spending(more="", first="do nothing", second="do nothing", otherwise=""):
    return SPENDING.format(first=first, second=second, otherwise=otherwise) + more


def test_scores_that_make_sense_only_between_turns_never_fault(verify_path, fuzznet, tmp_path):
    path = CASES / "score_in_mid_turn.rules"
    assert verify_path(path).report.ok
    assert fuzznet("simulate", path, "--bots", "mcts:5", "--games", 1, "--jobs", 1).returncode == 0
    assert load(path).start().play("discard 1").scores == [0, 6]
    (record := tmp_path / "game.txt").write_text("discard 1\n")
    assert fuzznet("replay", record, path, "--html", tmp_path / "game.html").returncode == 0


@pytest.mark.parametrize(
    ("text", "obligation", "moves"),
    [
        (spending(PICTURE.format('mark 1 with text labelled "{6 / cards}"')), "no_division_by_zero", 1),
        (spending(PICTURE.format("mark cards with disc")), "every_mark_is_in_its_picture", 1),
        (
            spending(PICTURE.format("mark cards with disc"), otherwise="otherwise: do nothing"),
            "every_mark_is_in_its_picture",
            1,
        ),
        (spending(second='require k > 0 else "that is {6 / cards} each"'), "no_division_by_zero", 1),
        (spending("    strategy keen:\n        rate think(k) = [5, 6][k]\n"), "every_value_in_range", 1),
        (spending("    strategy keen:\n        rate spend = 6 / (cards - 1)\n"), "no_division_by_zero", 0),
    ],
)
def test_a_fault_in_a_picture_a_reason_or_a_rating_is_refuted(verified, text, obligation, moves):
    verdicts = verified(text)
    assert (verdicts[obligation].verdict, len(verdicts[obligation].moves)) == ("refuted", moves)
    assert verdicts["one"].verdict == "proved" and verdicts.report.exit_code == 1


@pytest.mark.parametrize(
    "text",
    [
        spending(PICTURE.format('if cards > 0: mark cards with text labelled "{6 / cards}"')),
        spending(first='require k > 1 else "that is {6 / cards} each"'),
        spending(second='require k < 5 else "that is {6 / cards} each"'),
        spending("    strategy keen:\n        rate think(k) = 6 / k\n", second="require k > 0"),
    ],
)
def test_one_that_is_never_read_where_it_would_fault_is_proved(verified, text):
    assert {one.verdict for one in verified(text).report.results} == {"proved"}


def test_a_reason_that_nobody_is_shown_refutes_nothing(verified):
    verdicts = verified(spending(second='require false else "{6 / cards}"', otherwise="otherwise: cards += 1"))
    assert (verdicts["no_division_by_zero"].verdict, verdicts.report.exit_code) == ("tested", 3)
    assert "game.rules:11:" in verdicts["no_division_by_zero"].details[0]


def test_a_reason_is_protected_by_the_requirements_before_it(write_rules):
    second = 'require k > 0 else "too few"\n            require cards > 0 else "that is {6 / k} each"'
    game = load(write_rules(spending(second=second).replace("choose think", "may choose think")))
    with pytest.raises(IllegalMove, match="too few"):
        game.start().play("spend 1").play("think 0")


EVENS = """
    state rung: 0 to 2000
    state share: 0 to 60
    turn:
        choose climb
        rung = min(rung + 2, 2000)
        {}
    always low "Low": rung <= 2000
"""


def test_an_unproved_picture_is_undecided(verified):
    verdicts = verified(EVENS.format("") + PICTURE.format('mark 1 with text labelled "{60 / (rung - 7)}"'))
    assert (verdicts["no_division_by_zero"].verdict, verdicts["low"].verdict) == ("tested", "proved")
    left_open = verdicts["no_division_by_zero"]
    assert (left_open.outcome, verdicts.report.exit_code, verdicts.report.warnings) == ("undecided", 3, [])
    assert "not of every picture" in left_open.reason and any("rung" in line for line in left_open.details)


def test_lemmas_are_found_for_a_picture_as_they_are_for_play(verified):
    text = EVENS.format("") + PICTURE.format('mark 1 with text labelled "{60 / (rung - 7)}"')
    verdicts = verified(text, effort={"lemmas": 80})
    assert verdicts["no_division_by_zero"].verdict == "proved" and verdicts.report.ok


@pytest.mark.parametrize(
    ("reason", "more", "obligation"),
    [
        ("no", "    strategy s:\n        rate step = 100 / (80000 - n)\n", "no_division_by_zero"),
        ("no", "    strategy s:\n        rate step = [1, 2][n / 80000 * 5 + 1]\n", "every_value_in_range"),
        ("{100 / (80000 - n)}", "", "no_division_by_zero"),
        ("no", PICTURE.format("mark n / 20000 + 1 with disc"), "every_mark_is_in_its_picture"),
    ],
)
def test_a_fault_in_a_reading_that_is_too_far_off_to_find_is_no_pass(verified, reason, more, obligation):
    rules = f"""
    state n: 0 to 90000
    turn:
        choose step(size in 1 to 2):
            require size == 1 else "{reason}"
            n = min(n + 1, 90000)
    end over at once when n == 90000
    always c "c": n >= 0
"""
    verdicts = verified(rules + more, counts="1", effort={"lemmas": 80})
    assert (verdicts[obligation].outcome, verdicts["c"].verdict) == ("undecided", "proved")
    assert verdicts.report.exit_code == 3


def test_an_undecided_obligation_gives_only_its_own_explanation(verified):
    verdicts = verified(EVENS.format("share = abs(60 / (rung - 71))"))
    assert any("divides by zero" in line for line in verdicts["no_division_by_zero"].details)
    for other in ("every_value_in_range", "every_choice_has_a_move"):
        [place] = verdicts[other].details
        assert "holds until a fault" in verdicts[other].reason and place.endswith("10:17: this divides by zero")


def test_a_wrong_discard_is_told_in_words_about_the_card(verify_path):
    verdicts = verify_path(CASES / "discard_from_hand.rules")
    [failed] = [one for one in verdicts.report.results if one.outcome == "failed"]
    assert failed.claim == "only_face_up_cards_are_discarded"
    assert failed.reason.endswith(f"the card {failed.moves[-1].split()[1]} is retired")


@pytest.mark.parametrize("factor", [1, 30])
def test_a_larger_budget_is_advised_only_if_it_would_do_more(verified, monkeypatch, factor):
    monkeypatch.setattr(Solver, "_solve", lambda self, query, assumed, steps: (Answer.UNKNOWN, 0))
    steps = Effort().times(factor).solver_steps
    verdicts = verified(EVENS.format("share = abs(60 / (rung - 7))"), effort={"solver_steps": steps})
    assert ("larger --budget" in verdicts["no_division_by_zero"].reason) == (steps < MOST_STEPS) == (factor == 1)


def test_the_report_names_the_versions_and_counts_one_player(verified):
    verdicts = verified(EVENS.format(""), "1")
    text = text_report(read_rules(verdicts.path), verdicts.report)
    assert verdicts.report.versions.keys() == {"fuzznet", "z3", "hypothesis"}
    assert f"z3 {verdicts.report.versions['z3']}" in text and "1 player)" in text


def test_positions_are_counted_as_the_python_api_counts_them(verified):
    text = """
    state rung: 0 to 260
    state tired: flag
    turn:
        choose climb(by in 1 to 4)
        rung = min(rung + 2 * by, 260)
        if rung mod 2 == 1: tired = true
    never odd "": tired
    every turn climbs "": rung >= before(rung)
    """
    assert verified(text, "1", effort={"positions": 131})["odd"].reason == "by visiting all 131 positions"
    assert verified(text, "1", effort={"positions": 130})["odd"].verdict == "tested"


def test_a_measure_that_faults_at_once_is_not_blamed_on_set_up(verified):
    [problem] = verified(spending("    measure best = largest p in winners: 1\n")).report.problems
    assert "a score or a measure faults before the first turn" in problem.message

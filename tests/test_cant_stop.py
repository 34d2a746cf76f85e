"""Can't Stop, which is written in the rule language alone, has everything that FuzzNet Labs has."""

import json
from fractions import Fraction
from itertools import combinations, product

import pytest


@pytest.fixture
def rules(root):
    return root / "docs/examples/cant_stop"


@pytest.mark.slow
def test_its_claims_hold_and_its_site_builds(fuzznet, rules, tmp_path):
    done = fuzznet("verify", rules, "--players", "2", "--fresh", "--format", "json")
    assert done.returncode == 0, done.stdout
    report = json.loads(done.stdout)
    assert {one["claim"] for one in report["results"] if one["verdict"] == "tested"} <= {"game_can_always_end"}
    assert report["examples"] and not report["warnings"]
    (tmp_path / "report.json").write_text(done.stdout, "utf-8")
    assert fuzznet("docs", rules, "--report", "report.json", "--draft").returncode == 0
    assert "from 3 spaces at the sides to 13" in (tmp_path / "site/components.html").read_text("utf-8")


def test_its_odds_agree_with_counting_the_rolls(fuzznet, rules):
    table = fuzznet("odds", rules).stdout
    for columns in ({6, 7, 8}, {4, 6, 8}, {5, 7, 9}, {2, 3, 12}):
        rolls = product(range(1, 7), repeat=4)
        good = sum(any(one + other in columns for one, other in combinations(dice, 2)) for dice in rolls)
        assert f" {Fraction(good, 6**4)}" in table


def test_its_careful_bot_beats_the_timid_one_from_the_second_seat(fuzznet, rules):
    report = json.loads(
        fuzznet("simulate", rules, "--bots", "timid,careful", "--games", "100", "--format", "json").stdout
    )
    assert report["win_share"][1] > 0.7

"""What a report concludes, and how often it is wrong."""

from dataclasses import replace
from fractions import Fraction
from math import comb

import pytest

from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.protocol import ints
from fuzznet_rules.playtest.reports.comparison import compare
from fuzznet_rules.playtest.reports.estimates import sure_range
from fuzznet_rules.playtest.reports.summary import summarise
from fuzznet_rules.playtest.reports.tables import report_tables
from tests.native_engine import needs_native
from tests.playtest.playing import report_of, said, trial_of

DICE = """
    setting edge = 0
    setting sides = 6
    each player has rolled: 0 to 200
    state weather: 0 to 30
    setup:
        chance cloud(n in 1 to 30)
        weather = n
    turn:
        choose:
            steady
            cheat where false
        chance roll(n in 1 to sides)
        me.rolled = n + (if me == seat(1) then edge else 0)
        chance dawdle(n in 0 to 1)
        if n == 1: go again
    end done after the round when true
    end flood "the flood" at once when weather == 0
    score pips = me.rolled
    measure sky = weather
    strategy one:
        rate steady = 1
    strategy two extends one:
        rate steady = 2
"""


def reports(trial, count, games):
    """Of different games, without compiling again."""
    runner = trial.runner(open_backend(trial.compiled().program))
    fixed = {"bots": trial.bots, "seating": trial.seating, "move_limit": 0, "engine": "native", "seconds": 0}
    for seed in range(count):
        yield summarise(
            trial.compiled(), runner.play(seed, range(games), ints(1)), trial.lineups, trial.by, seed=seed, **fixed
        )


def alarms(found):
    return sum(any(one.found for one in report.conclusions) for report in found)


@pytest.mark.parametrize("games", [1, 7, 40, 150])
@pytest.mark.parametrize("risk", [0.05, 0.0005])
def test_a_sure_range_misses_no_more_often_than_it_says(games, risk):
    ranges = [sure_range(part, games, risk) for part in range(games + 1)]
    for chance in (Fraction(1, 50), Fraction(1, 4), Fraction(1, 2), Fraction(5, 6)):
        missed = (part for part, (low, high) in enumerate(ranges) if not low <= chance <= high)
        assert sum(comb(games, part) * chance**part * (1 - chance) ** (games - part) for part in missed) <= risk


@pytest.mark.slow
@needs_native
@pytest.mark.parametrize(
    ("players", "bots", "more", "games", "count", "least"),
    [
        (2, "random", {}, 1000, 300, 4),
        (4, "random", {}, 24, 300, 0),
        (4, "one,two,random,random", {"seating": "rotated", "by": ("sky",)}, 240, 60, 0),
        (3, "one,two,random", {"seating": "round robin"}, 540, 200, 0),
    ],
)
def test_false_alarms_stay_under_one_in_twenty(write_rules, players, bots, more, games, count, least):
    """`least` shows that the test isn't passed by never saying anything."""
    trial = trial_of(write_rules(DICE, str(players)), bots, settings={"sides": 100 if least else 6}, **more)
    assert least <= alarms(reports(trial, count, games)) <= 0.05 * count + (0.05 * count) ** 0.5


@needs_native
def test_false_alarms_stay_rare_across_many_cases(write_rules):
    same = list(reports(trial_of(write_rules(DICE)), 480, 300))
    cases = [{"case": number} for number in range(16)]
    assert alarms(compare(cases, same[at : at + 16]) for at in range(0, 480, 16)) <= 2


@needs_native
def test_an_edge_is_found_and_one_that_is_missed_was_allowed_for(write_rules):
    trial, true_edge = trial_of(write_rules(DICE), settings={"edge": 1, "sides": 20}), 39 / 800
    few, [many] = list(reports(trial, 100, 200)), reports(trial, 1, 4000)
    assert said(many, "seats")["text"].startswith("Seat 1 has an advantage, and wins 5")
    missed = [said(report, "seats")["text"] for report in few if said(report, "seats")["text"].startswith("No ")]
    allowed = [float(text.split("up to ")[1].split()[0]) >= 100 * true_edge for text in missed]
    assert len(missed) > 50 and allowed.count(False) <= 5


def test_it_says_what_never_happened_and_what_never_ended(write_rules):
    report = report_of(trial_of(write_rules(DICE), move_limit=13), 200)
    assert 'Never seen: the move `cheat`, and the ending "the flood"' in said(report, "never")["text"]
    assert f"{report.cut_off} of 200 games" in said(report, "unfinished")["text"] and report.cut_off > 20
    assert f"lasts {report.length_in_turns.mean:.1f} (" in said(report, "length")["text"]


def test_bots_that_keep_their_seats_get_no_verdict(write_rules):
    fixed = trial_of(write_rules(DICE), "one,two", settings={"edge": 3})
    report, rotated = report_of(fixed, 300), report_of(replace(fixed, seating="rotated"), 300)
    assert "--rotate" in said(report, "confounded")["text"] and alarms([report]) == 0
    assert (said(rotated, "seats")["found"], said(rotated, "bots")["found"]) == (True, False)
    assert "could have been missed" in said(rotated, "bots")["text"]


def test_tables_that_say_nothing_are_left_out(write_rules):
    tables = report_tables(report_of(trial_of(write_rules(DICE)), 100))
    assert [table.title for table in tables] == [
        "Wins by seat",
        "Game length",
        "Mean score",
        "Winning margin",
        "Moves per game",
        "Measures",
    ]
    assert [label for label, _ in tables[-1].rows] == ["sky, at the end"]

"""A report says how close the games are, gives each figure one range, and concludes nothing against it."""

import re
from collections import Counter

import pytest

from fuzznet_rules.playtest.reports.comparison import compare
from fuzznet_rules.playtest.reports.page import as_html
from fuzznet_rules.playtest.reports.summary import summarise
from fuzznet_rules.playtest.reports.tables import as_csv, report_tables
from fuzznet_rules.playtest.running.tally import Column, Tally
from tests.playtest.playing import invoke, report_of, said, trial_of

RULES = """
    each player has points: 0 to 99
    turn:
        choose go
        me.points = [10, 3, 6, 1][rank(me, Player)]
        {also}
    end done after the round when true
    score pips = me.points
    {winning}
    strategy steady:
        rate go = 1
"""
FIRST, SECOND, LEVEL = 0b010, 0b100, 0b111
PLAYED = {"bots": ["random"], "seating": "fixed", "move_limit": 0, "engine": "python", "seconds": 0, "seed": 1}


@pytest.mark.parametrize(
    ("also", "winning", "margin"),
    [
        ("", "", 4),
        ("", "lowest score wins", 2),
        ("", "team odd = {seat(1), seat(3)}\n    team even = {seat(2), seat(4)}", 12),
        ("if me == seat(4): eliminate seat(1)", "", 3),
        ("me.points = min(me.points, 6)", "", 0),
        ("", "a player wins when me.points == 3", None),
    ],
)
def test_the_winning_margin_is_the_lead_over_the_best_rival_in_play(write_rules, also, winning, margin):
    report = report_of(trial_of(write_rules(RULES.format(also=also, winning=winning), "4")), 3)
    assert (report.winning_margin and report.winning_margin.histogram) == (None if margin is None else [(margin, 3)])


def test_every_format_has_the_winning_margin(write_rules):
    path = write_rules(RULES.format(also="", winning=""), "4")
    report = report_of(trial_of(path), 3)
    assert "Winning margin,Points ahead,Mean,4.0" in as_csv(report) and "<h2>Winning margin" in as_html(report, "G")
    assert report.model_dump()["winning_margin"]["mean"] == 4
    assert "The winning margin is always 4 points." in invoke("simulate", path, "--games", 3, "--jobs", 1)


@pytest.fixture
def report_on(write_rules):
    """The report on games of two with these results, given by line-up."""
    compiled = trial_of(write_rules(RULES.format(also="", winning=""))).compiled()

    def report(*results, lineups=(("random", "random"),), **played):
        tally = Tally(games=sum(sum(one.values()) for one in results))
        for at, counts in enumerate(results):
            tally.columns[Column("result", at)] = +Counter(counts)
        return summarise(compiled, tally, lineups, (), **PLAYED | played)

    return report


def ranges_in(text):
    return re.findall(r"\(([^()]*% to [^()]*%)\)", text)


@pytest.mark.parametrize("level", [0, 40])
def test_a_seats_share_has_one_range_and_the_conclusion_follows_it(report_on, level):
    openings = set()
    for won in range(80, 125):
        report = report_on({FIRST: won, SECOND: 200 - won, LEVEL: level})
        [table] = [one for one in report_tables(report) if one.title == "Wins by seat"]
        bars, text = [row[0] for _, row in table.rows], said(report, "seats")["text"]
        assert ranges_in(text)[0] in [bar.interval for bar in bars]
        assert not text.startswith("No seat advantage") or all(bar.low <= 0.5 <= bar.high for bar in bars)
        assert " has an advantage" not in text or bars[0].low > 0.5 or bars[1].low > 0.5 or "not level" in text
        swept = said(compare([{"case": 1}, {"case": 2}], [report, report]), "seats")["text"]
        assert set(ranges_in(swept)[:1]) <= {bar.interval for bar in bars}
        assert not swept.startswith("No seat advantage") or bars[0].low <= 0.5 <= bars[0].high
        openings.add(text[:10])
    assert {"No seat ad", "Seat 1 has"} <= openings and (level or "Seat 1 may" in openings)


def test_a_lead_that_draws_hide_is_given_as_a_figure_of_its_own(report_on):
    found = said(report_on({FIRST: 20, LEVEL: 180}), "seats")
    assert found["found"]
    assert "55.0% (48.1% to 61.7%) overall, but 100.0% (83.9% to 100.0%) of the 20 that were not level" in found["text"]


def test_so_has_a_bots(report_on):
    lineups, openings = (("random", "steady"), ("steady", "random")), set()
    for won in range(50, 66):
        results = {FIRST: won, SECOND: 100 - won}, {FIRST: 100 - won, SECOND: won}
        report = report_on(*results, lineups=lineups, seating="rotated")
        text, wins = said(report, "bots")["text"], report.by_bot[0]
        assert wins.with_range in text and text.startswith("No difference") == (wins.low <= 0.5)
        openings.add(text[:10])
    assert openings == {"No differe", "random may", "random is "}


def test_cases_whose_ranges_are_apart_are_not_said_to_be_alike(report_on):
    reports = [report_on({FIRST: won, SECOND: 200 - won}) for won in (85, 115, *[100] * 10)]
    found = said(compare([{"case": at} for at in range(12)], reports), "wins")
    assert not found["found"] and "too close to call" in found["text"]

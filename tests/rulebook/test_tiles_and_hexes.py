"""A table with no edge, and the corners and edges of hexes, in the rulebook, the play page and the terminal."""

import re

import pytest
from typer.testing import CliRunner

from fuzznet_rules.cli.app import app
from fuzznet_rules.language.ruleset import read_rules
from tests.rulebook.playing import is_over, log, start, tap

GAME = """
> # The pieces
kind Part: sea, land
kind Tile with rim: list of Part:
    coast: [sea, land, land, land]
    isle: [sea, sea, sea, sea]
kind Place: places for 4 of Tile
kind Point: 4 points round each Place
kind Hex: hexes 2 to a side
kind Corner: corners of Hex
kind Edge: edges between Corner
each player has hand: pile of Tile = {coast}, seen by owner
state boats: set of Point
state huts: set of Corner
state paths: set of Edge
picture chart "Chart":
    show board Place
    for point in boats: mark point with disc meaning "Boat"
picture camp "Camp":
    show board Hex
    for corner in huts: mark corner with square meaning "Hut"
    for edge in paths: mark edge with highlight meaning "Path"
setup: lay isle at 0, 0
turn:
    choose sail(x in Coordinate, y in Coordinate) where is_gap(x, y): lay coast at x, y turned 2
    choose moor(point in last_laid.points) where point.part == sea or point.number == 1: add point to boats
    choose camp_at(corner in Corner) where corner in {b2_6, a1_12}: add corner to huts
    choose clear(edge in Edge) where edge in {a1_3, c2_5}: add edge to paths
end done after the round when true
"""


@pytest.mark.slow
def test_gaps_points_corners_and_edges_are_tapped(page, site_of, write_rules):
    site = site_of(read_rules(write_rules(GAME)))[1]
    book = "".join(one.read_text(encoding="utf-8") for one in site.glob("*.html"))
    assert 'aria-label="Isle"' in book and "sea \u00d74" in book and "<th>Neighbours" not in book
    start(page, f"{site.as_uri()}/play.html", "person", "random")
    is_over(page)
    assert page.locator(".near").get_by_role("img", name="Coast").locator(".part").count() == 2
    places = page.locator(".target.legal")
    assert places.count() == 4
    tap(page, min(places.all(), key=lambda one: one.bounding_box()["y"]))
    for name in ("0, 1, point 3", "b2 6", "a1 3"):
        is_over(page)
        tap(page, page.get_by_role("button", name=name))
    assert len(log(page)) == 8
    chart, camp = (page.get_by_role("img", name=re.compile(f"^{name}")) for name in ("Chart", "Camp"))
    assert "Boat at 0, 1, point 3." in chart.get_attribute("aria-label")
    assert all(one in camp.get_attribute("aria-label") for one in ("Path on a1 3.", "Hut on b2 6."))


def test_the_terminal_draws_turned_tiles_and_only_the_seats_own_hand(write_rules, tmp_path):
    (record := tmp_path / "game.txt").write_text("sail 0 1\nmoor place_2_3\ncamp_at b2_6\nclear a1_3\n")
    arguments = ["play", write_rules(GAME), "--record", record, "--bots", "random,human", "--seed", "1"]
    told = CliRunner().invoke(app, [*map(str, arguments)], input="quit\n").output
    assert re.search(r"^1 +l +l\b.*\n +s\b", told, re.MULTILINE) and "at 0, 1, point 3" in told and "[a1_3]" in told
    assert "Seat 2's hand" in told and "Seat 1's hand " not in told

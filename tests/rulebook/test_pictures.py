"""Pictures of positions."""

import re
from xml.etree import ElementTree

import pytest

from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.replay import replay
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.builtins import SHAPES
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.rulebook.drawing.art_shelf import ArtShelf
from fuzznet_rules.rulebook.drawing.svg import Easel
from fuzznet_rules.rulebook.printing.styles import with_style


def drawn(rules, *moves):
    compiled = compile_game(rules, variant(rules))
    drawing = Easel(compiled, ArtShelf()).drawing(Playable(compiled).table.scenes[0])
    marks = drawing.scene.marks(cells_of(replay(Playable(compiled), moves).last))
    return ElementTree.fromstring(drawing.svg(marks, marks))


def centres(svg):
    """Where each mark lies, with each of its words."""
    marks = svg.findall("g[@class='marks']/g/g")
    places = [[*map(float, re.findall(r"-?[0-9.]+", one.get("transform"))[:2])] for one in marks]
    return [(*at, text.text) for at, one in zip(places, marks, strict=True) for text in one.iter("text") if text.text]


def test_connect_four_stacks_upwards_and_numbers_its_discs(root):
    svg = drawn(read_rules(root / "docs/examples/connect_four"), "drop 4", "drop 4", "drop 5")
    discs = "Disc of seat 1 at column 4, row 1. Disc of seat 1 at column 5, row 1. Disc of seat 2 at column 4, row 2."
    assert discs in svg.get("aria-label")
    (x1, y1, first), (x3, y3, third), (x2, y2, second) = centres(svg)
    assert (first, second, third) == ("1", "2", "1") and x1 == x2 < x3 and y2 < y1 == y3


def test_tokens_on_one_place_do_not_hide_each_other(nim):
    svg = drawn(
        nim('picture p "P":\n    show grid across 1 to 1\n    for q in Player: mark 1 with disc for q', players="4")
    )
    assert len({(x, y) for x, y, _ in centres(svg)}) == 4


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("layout", "place"), [("grid across 1 to 2", "2"), ("board b", "x"), ("board b", "x, y")])
def test_every_shape_shows_its_label_as_text_anywhere(nim, shape, layout, place):
    board = "kind S: x, y\nboard b:\n    columns S\n    x -> x, y\n"
    svg = drawn(nim(f'{board}picture p "<P>":\n    show {layout}\n    mark {place} with {shape} labelled "<&\'>"'))
    assert "<&'>" in [words for *_, words in centres(svg)] and re.match(r"<P>\. .*<&'>", svg.get("aria-label"))


def test_a_mark_outside_its_picture_is_a_located_error(nim):
    rules = nim('picture p "P":\n    show grid across 1 to 3\n    mark left with ring')
    assert "Ring at column 3." in drawn(rules, "take 1").get("aria-label")
    with pytest.raises(RulesError, match=r"nim.rules:7:5: error\[bad-mark\]"):
        drawn(rules)


def test_before_set_up_a_mark_that_makes_no_sense_yet_is_left_out(write_rules):
    text = """
    state pawn: 0 to 3
    setup: pawn = 2
    turn: choose wait
    picture track "Track":
        show grid across 1 to 3
        mark pawn with disc
        mark 1 with text labelled "{6 / pawn}"
        mark 3 with ring
    """
    rules = read_rules(write_rules(text))
    compiled = compile_game(rules, variant(rules))
    marks = Playable(compiled).table.scenes[0].marks_before_set_up(compiled.program.initial)
    assert [mark.shape for mark in marks] == ["ring"]


@pytest.mark.parametrize(("way", "before"), [("down", "above"), ("up", "below")])
def test_hexagons_share_an_edge_with_just_the_places_that_they_touch(nim, way, before):
    svg = drawn(nim(f'picture p "P":\n    show hex grid across 1 to 3 {way} 1 to 3\n    mark 1, 1 with disc'))
    corners = [[complex(*map(float, xy.split(","))) for xy in one.get("points").split()] for one in svg.iter("polygon")]
    rows = (1, 2, 3) if way == "down" else (3, 2, 1)
    cells = dict(zip(((column, row) for column in (1, 2, 3) for row in rows), corners, strict=True))
    touching = {at for at, own in cells.items() if sum(abs(a - b) < 0.3 for a in own for b in cells[2, 2]) == 2}
    assert touching == {(1, 2), (3, 2), (2, 1), (3, 1), (2, 3), (1, 3)}
    assert all(
        0 < one.real < float(svg.get("width")) and 0 < one.imag < float(svg.get("height"))
        for own in corners
        for one in own
    )
    assert "hexagons, 3 wide and 3 high" in (words := svg.get("aria-label")) and f"next in the row {before}" in words


ROUTES = """
kind City: york, hull, leeds, ripon
kind Route with ends: set of City, length: 1 to 9:
    coast: {york, hull}, 4
    dale: {york, leeds}, 1
    twin: {york, leeds}, 1
    moor: {leeds, ripon}, 1
kind Ticket with start: City, end: City:
    long_way: hull, ripon
state owner[Route]: Player or none
each player has train: City = york
turn:
    choose build(route in Route): owner[route] = me
"""


def test_a_map_is_drawn_from_its_routes_with_no_picture_written(write_rules):
    svg = drawn(read_rules(write_rules(ROUTES)), "build coast", "build twin")
    assert "Owner of seat 1 on coast. Owner of seat 2 on twin. Train of seat 1 on york." in svg.get("aria-label")
    at = {one.text: complex(float(one.get("x")), float(one.get("y"))) for one in svg.findall("text")}
    assert abs(at["york"] - at["hull"]) > 1.5 * abs(at["york"] - at["leeds"]) > 100
    assert len({one.get("d") for one in svg.findall("path[@class='route']")}) == 4


def test_a_map_follows_the_places_that_the_rules_give(write_rules):
    cities = (
        "kind City with x: 0 to 99, y: 0 to 99:\n    york: 5, 5\n    hull: 9, 5\n    leeds: 5, 9\n    ripon: 1, 9\n"
    )
    svg = drawn(read_rules(write_rules(ROUTES.replace("kind City: york, hull, leeds, ripon\n", cities))))
    at = {one.text: complex(float(one.get("x")), float(one.get("y"))) for one in svg.findall("text")}
    assert (at["hull"] - at["york"]) * 1j == at["leeds"] - at["york"] == (at["leeds"] - at["ripon"]) * 1j


def test_a_map_lies_on_its_picture_and_its_routes_have_their_seats_colours(write_rules):
    cities = "kind City with x: 0 to 40, y: 10 to 20:\n"
    cities += "    york: 10, 15\n    hull: 30, 15\n    leeds: 0, 10\n    ripon: 40, 20\n"
    picture = """picture land "Land":
    show board Route
    background "land.svg"
    for route in Route where owner[route] != none: mark route with highlight for owner[route]
show p in Player:
    colour "#ffee00"
"""
    path = write_rules(ROUTES.replace("kind City: york, hull, leeds, ripon\n", cities) + picture)
    (path.parent / "land.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 10"/>')
    svg = drawn(read_rules(path), "build coast")
    width, height = float(svg.get("width")), float(svg.get("height"))
    york = svg.find("rect[@class='space']")
    middle = [float(york.get(way)) + float(york.get(side)) / 2 for way, side in (("x", "width"), ("y", "height"))]
    assert [width, *middle] == pytest.approx([3 * height, width / 4, height / 2], abs=0.5)
    printed = ElementTree.fromstring(with_style(ElementTree.tostring(svg, encoding="unicode")))
    assert "stroke:#ffee00" in printed.find(".//{*}path[@class='over-wire']").get("style")


def test_squares_are_drawn_with_their_pieces_with_no_picture_written(write_rules):
    rules = """
    kind Square: squares 3 by 2
    kind Piece: king, pawn
    show Piece as chess pieces
    state piece[square in Square]: Piece or none = if square == a1 then king else if square == c2 then pawn else none
    state side[square in Square]: Player or none =
        if square == a1 then seat(1) else if square == c2 then seat(2) else none
    state mines: set of Square = {b1}, seen by nobody
    turn: choose wait
    """
    svg = drawn(rules := read_rules(write_rules(rules)))
    assert "Piece of seat 1 on a1: king. Piece of seat 2 on c2: pawn. Mines on b1." in svg.get("aria-label")
    assert len({one.get("style") for one in svg.findall("rect[@class='cell']")}) == 2 and svg.findall(
        ".//path[@class='wood']"
    )
    playable = Playable(compile_game(rules, variant(rules)))
    assert "Mines" not in str(playable.table.describe(cells_of(playable.start()), 1))

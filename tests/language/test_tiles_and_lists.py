"""A table with no edge, list attributes and the traits of a pile: their mistakes, their faults and an editor's help."""

import re

import pytest

from fuzznet_rules import load
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.lsp import names
from fuzznet_rules.lsp.completion import suggestions
from fuzznet_rules.lsp.project import project_of

GAME = """kind Part: sea, land
kind Tile with rim: list of Part:
    coast: [sea, land, land, land]
kind Place: places for 3 of Tile
kind Point: 4 points round each Place
state depth: 0 to 9
# more
turn:
    choose sail(x in Coordinate, y in Coordinate) where is_gap(x, y):
        lay coast at x, y turned 1
        depth = last_laid.turn
"""
EDITION = "edition old\nedition new extends old:\n    replace kind Tile"


@pytest.mark.parametrize(
    ("old", "new", "says", "at"),
    [
        ("for 3", "for 501", "from 1 to 500 places", "places for"),
        ("of Tile", "of Tyle", "no kind of tiles", "Tyle"),
        ("4 points", "5 points", "4, 8, 12", "5 points"),
        ("each Place", "each Tile", "no kind of places", "Tile"),
        ("list of Part", "set of Part", "which part of a tile", "4 points"),
        ("[sea, land, land, land]", "[sea]", "coast has 1 part, and should have 4", "kind Point"),
        ("[sea, land, land, land]", "{sea: sea}", "square brackets", "{sea"),
        ("[sea, land,", "[sea, 1,", "should be a Part", "1"),
        ("Part:\n    coast: [sea, land, land, land]", "70 to 90:\n    coast: [70, 80, 80, 90]", "need names", "list"),
        ("# more", "kind Other: places for 2 of Tile", "one such kind", "places for 2"),
        ("# more", "state queue: list of Part", "only an attribute", "list of"),
        ("# more", "state start: Place or none = last_laid", "before the game starts", "last_laid"),
        ("# more", f"{EDITION}: coast", "which part of a tile", "4 points"),
        ("# more", f"{EDITION} with rim: list of Tile:\n        coast: [coast]", "no longer `Part`", "new"),
        ("# more", 'picture map "Map":\n    show board Place\n    mark sea with disc', "should be a Place", "sea"),
        ("kind Place: places for 3 of Tile\nkind Point: 4 points round each Place", "", "needs a table", "Coordinate"),
        ("lay coast", "lay sea", "should be a Tile", "sea"),
        ("x, y turned", "x turned", "`,`", "turned"),
        ("        lay", "        require afterwards(place_1_1.feature != none)\n        lay", "features", "lay coast"),
        ("depth = last_laid.turn", "last_laid.turn = 0", "cannot be changed", "last_laid.turn"),
        ("last_laid.turn", "last_laid.number", "no attribute of Place", "number"),
        ("0 to 9", "0 to 9, top face up", "is for a pile", "depth"),
        ("# more", "state box: pile of Tile, size hidden", "not everybody can look through", "box"),
        ("# more", "state box: pile of Tile, seen by nobody, top face up", "no rule puts a card on top", "box"),
    ],
)
def test_a_mistake_is_pointed_out(refusal, old, new, says, at):
    assert old in GAME
    error = refusal(GAME.replace(old, new))
    assert says in error.message and error.span.text.startswith(at)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("at x, y", "at 0, 0", "a tile lies there already"),
        ("at x, y", "at 3, 0", "the column would be 3"),
        ("turned 1", "turned 4", "the turn would be 4"),
        ("", "", "room for only 3 tiles"),
    ],
)
def test_a_tile_that_cannot_be_laid_is_a_fault(after, old, new, says):
    with pytest.raises(RuleFault, match=says):
        after(GAME.replace(old, new), "sail 0 0;sail 0 1;sail 1 0;sail 1 1")


def test_a_list_in_a_cell_keeps_its_order_and_its_repeats(after, refusal, tmp_path):
    rules = """
    kind Part: sea, land
    kind Tile from "tiles.csv" with rim: list of Part, pay: list of 0 to 9
    state told[1 to 4]: Part or none
    state paid: number
    turn:
        choose take(tile in Tile)
        for at in 1 to count(tile.rim): told[at] = tile.rim[at]
        paid = 10 * tile.pay[1] + sum(tile.pay)
    """
    (tmp_path / "tiles.csv").write_text('name,rim,pay\nbay,"land, 2 sea, Land","3, 1, 1"\ncape,sea x2; land,2\n')
    bay, cape = (after(rules, f"take {name}").view(1).state for name in ("bay", "cape"))
    assert ([*bay["told"].values()], bay["paid"]) == (["land", "sea", "sea", "land"], 35)
    assert ([*cape["told"].values()], cape["paid"]) == (["sea", "sea", "land", None], 22)
    for cell, says in (("", "from 1 to 200"), ("999 sea", "from 1 to 200"), ("sea; lnad", "lnad")):
        (tmp_path / "tiles.csv").write_text(f"name,rim,pay\nbay,{cell},1\ncape,sea,2\n")
        error = refusal(rules)
        assert says in error.message and error.span.file.endswith("tiles.csv")


def test_an_editor_explains_and_completes_the_attributes_of_a_place(write_rules):
    path = write_rules(GAME)
    project = project_of(str(path), {str(path): (text := path.read_text())})
    source = project.source(str(path))
    for word, says in (("is_gap", "no tile lies there"), ("last_laid", "laid last"), ("turn\n", "a number")):
        assert says in names.about(project.rules, names.name_at(project.rules, source, text.rindex(word) + 1))
    offered = {one[0] for one in suggestions(project.rules, source, text.rindex("turn\n"))}
    assert {"tile", "column", "points"} <= offered


def blocks(root, heading):
    section = (root / "docs/boards.md").read_text(encoding="utf-8").split(f"## {heading}\n")[1]
    return re.findall(r"```\w*\n(.*?)```", section, re.DOTALL)


def test_the_manuals_table_with_no_edge(root, tmp_path):
    (path := tmp_path / "game.rules").write_text(blocks(root, "A table with no edge")[0])
    position = load(path).start()
    assert "dig bend 1 0 0" not in position.moves()
    for move in ("dig bend 1 0 2", "dig straight 0 1 1"):
        position = position.play(move)
    assert list(position.scores) == [2, 0]


def test_the_manuals_map(root, tmp_path):
    routes, rules = blocks(root, "A map from a spreadsheet")[:2]
    (tmp_path / "routes.csv").write_text(routes)
    (tmp_path / "game.rules").write_text(rules)
    position = load(tmp_path).start()
    for move in ("build Coast line", "build Moor line", "build Dale line"):
        position = position.play(move)
    assert position.is_over and list(position.scores) == [15, 4]

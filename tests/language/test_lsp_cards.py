"""What an editor is told about piles, teams and cards from a file."""

import pytest

from fuzznet_rules.cli.commands.watch import _snapshot
from fuzznet_rules.lsp import names
from fuzznet_rules.lsp.completion import suggestions
from fuzznet_rules.lsp.project import project_of

GAME = """language 1
game "Test"
players 2
kind Card from "cards.csv" with value: 1 to 5, effect: text
team left "The left" = {seat(1)}
state stock: pile of Card = Card, seen by nobody
each player has hand: pile of Card, seen by owner
turn:
    draw from stock to me.hand as drawn
    secretly choose keep(kept in 1 of me.hand)
    if drawn == Bee and drawn.value > count(kept) and me in left:
        reveal drawn "{drawn.effect}"
end done at once when count(stock) == 0
"""


@pytest.fixture
def opened(tmp_path):
    (tmp_path / "cards.csv").write_text(f"name,value,effect\nAnt,1,{'Bites. ' * 9}\nBee,2,Stings.\n")
    (path := tmp_path / "game.rules").write_text(GAME)

    def run(text=GAME):
        project = project_of(str(path), {str(path): text})
        return project, project.source(str(path))

    return run


def test_every_name_is_found_in_its_own_file(opened):
    project, source = opened()
    assert [one.message for one in project.diagnostics if one.severity == "error"] == []
    found = {names.name_at(project.rules, source, at) for at in range(len(GAME))} - {None}
    assert {one.span.source for one in found} == {source}
    assert {one.text for one in found if not names.about(project.rules, one)} <= {"text", "keep"}


@pytest.mark.parametrize(
    ("use", "file", "line", "hover"),
    [
        ("Bee and", "cards.csv", 3, 'kind Card from "cards.csv"'),
        ("value >", "game.rules", 4, "value: 1 to 5"),
        ("drawn ==", "game.rules", 9, "draw from stock to me.hand as drawn"),
        ("left:", "game.rules", 5, 'team left "The left" = {seat(1)}'),
    ],
)
def test_a_name_leads_to_its_declaration(opened, use, file, line, hover):
    project, source = opened()
    name = names.name_at(project.rules, source, GAME.index(use) + 1)
    declared = names.declaration_of(project.rules, name).span
    assert declared.file.endswith(file) and declared.line == line and hover in names.about(project.rules, name)


@pytest.mark.parametrize(
    ("after", "wanted"),
    [
        ("and drawn.", {"value", "effect"}),
        ("    if ", {"drawn", "kept", "Bee", "left", "stock", "in_play"}),
        ("= Card, seen by ", {"owner", "others", "nobody"}),
    ],
)
def test_the_new_names_and_words_are_suggested(opened, after, wanted):
    project, source = opened()
    assert wanted <= {one.word for one in suggestions(project.rules, source, GAME.index(after) + len(after))}


def test_a_mistake_in_a_card_file_is_reported_there_and_a_missing_one_where_it_is_named(opened, tmp_path):
    (tmp_path / "cards.csv").write_text("name,value,effect\nAnt,1,\nBee,lots,\n")
    [problem] = opened()[0].diagnostics
    assert problem.span.file.endswith("cards.csv") and problem.span.line == 3
    project, source = opened(GAME.replace("cards.csv", "card.csv"))
    [problem] = project.diagnostics
    assert problem.span.line == 4 and "cards.csv" in problem.help
    assert suggestions(project.rules, source, len(source.text))


def test_watching_sees_a_card_file_change_or_go(opened, tmp_path):
    before = _snapshot(tmp_path)
    (tmp_path / "cards.csv").write_text("name\n")
    changed = _snapshot(tmp_path)
    (tmp_path / "cards.csv").unlink()
    assert before != changed != _snapshot(tmp_path)

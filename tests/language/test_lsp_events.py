"""What an editor is told about events, phases, histories and boards."""

import pytest

from fuzznet_rules.lsp import names
from fuzznet_rules.lsp.completion import suggestions
from fuzznet_rules.lsp.project import project_of

GAME = """language 1
game "Test"
players 2
kind Hex: hexes 2 to a side
kind Corner: corners of Hex
state built: set of Corner
history towns of built
event placed(spot: Corner)
turn:
    phase building:
        choose build(corner in Corner)
        placed(corner)
        remember towns
        stop repeating
before placed(a1_12):
    stop the event
when placed where spot.neighbours != {}:
    step marking:
        add spot to built
"""


@pytest.fixture
def opened(tmp_path):
    project = project_of(path := str(tmp_path / "game.rules"), {path: GAME})
    return project.rules, project.source(path)


@pytest.mark.parametrize(
    ("use", "line", "hover"),
    [
        ("Hex\nstate", 4, "kind Hex: hexes 2 to a side"),
        ("neighbours", 5, "kind Corner: corners of Hex"),
        ("a1_12", 5, "kind Corner: corners of Hex"),
        ("placed where", 8, "event placed(spot: Corner)"),
        ("spot to", 8, "spot: Corner"),
        ("towns\n", 7, "history towns of built"),
        ("building", 10, "phase building:"),
    ],
)
def test_a_name_leads_to_its_declaration(opened, use, line, hover):
    name = names.name_at(*opened, GAME.index(use) + 1)
    assert names.declaration_of(opened[0], name).span.line == line and hover in names.about(opened[0], name)


def test_the_words_of_a_board_are_not_taken_for_its_spaces(opened):
    assert names.name_at(*opened, GAME.index("to a side")) is None


def test_a_kind_is_used_by_the_board_that_is_made_from_it(opened):
    assert [one.line for one in names.uses_of(opened[0], names.name_at(*opened, GAME.index("Hex")))] == [5]


def test_what_is_suggested(opened):
    def after(text):
        return {one.word for one in suggestions(*opened, GAME.index(text) + len(text))}

    assert after("\nwhen ") == after("\nbefore ") == {"placed"} and after("remember ") == {"towns"}
    assert {"spot", "a1_12"} <= after("        add ") & after("placed where ") and "spot" not in after(
        "        placed("
    )
    assert {"neighbours", "hexes"} <= after("spot.") and "event" in after("stop the ")


def test_the_outline_has_the_rules_that_answer_an_event(opened):
    labelled = [(names.label_of(one), one) for one in opened[0].top_level]
    outline = {label.text: [name.text for _, name in names.parts(one)] for label, one in labelled if label}
    assert (outline["turn"], outline["before placed(a1_12)"], outline["when placed"]) == (["building"], [], ["marking"])

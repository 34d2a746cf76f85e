"""The templates, and a start from a spreadsheet."""

from pathlib import Path

import openpyxl
import pytest

from fuzznet_rules import load
from fuzznet_rules.language.formatting import formatted
from fuzznet_rules.language.source import Source
from fuzznet_rules.starters.from_sheet import start_from

SHEET = [
    ["My deck, third draft"],
    [],
    ["Name", "Qty", "Price", "Type", "Needs", "Rare?", "VP", "Effect"],
    ["Tinker's Van", 2, "$3", "Tool - Craft", "2 wool, 1 ore", "x", 1, "Draw 2 cards."],
    ["Luck +1", 4, "$1", "Tool", "-", None, -1, "Roll again."],
    ["Loom", 3, "$?", "Craft", "wool", None, 12, "Take 3 wool."],
    ["Forge", 1, "$12", "Craft", "ore, ore", None, 2, None],
    ["Total", 10],
]


def start(text):
    return start_from(Path("c.csv"), "c.csv", text.encode(), None, "T")


def declaration(text):
    rules = start(text).text
    return " ".join(rules[rules.index("kind ") : rules.index(", seen by nobody")].split())


@pytest.mark.slow
@pytest.mark.parametrize("template", ["cards", "board", "dice"])
def test_a_template_is_about_a_page_and_verifies(fuzznet, tmp_path, template):
    assert fuzznet("init", "game", "--template", template).returncode == 0
    done = fuzznet("verify", "game")
    assert done.returncode == 0 and "proved" in done.stdout and "witnessed" in done.stdout
    assert "warning" not in done.stdout + done.stderr
    assert len((tmp_path / "game/game.rules").read_text().splitlines()) <= 80


def test_the_designers_own_notes_are_left_out():
    found = start("Name,Cost,Designer notes,Text\nMill,1,too good?,Draw a card.\nWell,2,filler,Take a coin.\n")
    assert "designer_notes" not in found.text and "text: text" in found.text
    assert found.notes[-1] == "Column C seems to be your own notes, so it is left out."


def test_a_workbook_is_copied_declared_and_played(fuzznet, tmp_path):
    book = openpyxl.Workbook()
    deck = book.create_sheet("Deck")
    for row in SHEET:
        deck.append(row)
    book.save(tmp_path / "my cards.xlsx")
    done = fuzznet("init", "tinker-town", "--from", "my cards.xlsx", "--sheet", "Deck")
    assert done.returncode == 0 and "4 members of Card" in done.stdout and "left out row 8 (a total)" in done.stdout
    assert 'read "$?" in Card.price as 0' in done.stdout
    text = (tmp_path / "tinker-town/game.rules").read_text()
    assert formatted(Source("", text)) == text
    assert (
        "qty: 0 to 10, price: 0 to 20, type: set of Type, needs: pile of Needs, rare: flag, vp: -10 to 20, effect: text"
        in " ".join(text.split())
    )
    assert "card.qty of each card in Card" in text and "me.table: card.vp" in text
    game = load(tmp_path / "tinker-town")
    assert game.title == "Tinker Town" and game.start().chances()["draw stock Luck_1"] * 10 == 4
    assert fuzznet("verify", "tinker-town", "--players", 2).returncode == 0


def test_a_sheet_that_is_in_the_folder_stays_where_it_is(fuzznet, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/c.csv").write_text("Name,Cost\nAsh,1\n")
    assert fuzznet("init", ".", "--from", "data/c.csv").returncode == 0
    assert sorted(one.name for one in tmp_path.iterdir()) == ["data", "game.rules"]
    assert 'from "data/c.csv"' in (text := (tmp_path / "game.rules").read_text())
    assert fuzznet("init", ".", "--from", "data/c.csv").returncode == 2
    assert (tmp_path / "game.rules").read_text() == text


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("Otter,2\nHeron,3\n", "with column_b: 0 to 10 read Card without headings read Card.column_b from column B"),
        ("Name;#;To\nAsh;2;far\nElm;2;near\n", "with column_b: 0 to 10, to: text read Card.column_b from column B"),
        ("#,Name\n1,Ash\n2,Elm\n3,Fir\n4,Oak\n", "pile of Card = Card"),
        ("Name,Is,Beats\nA,fire,ice\nB,ice,\nC,fire,fire\nD,ice,fire\n", "kind Is: fire, ice kind Card"),
        ("Name,Is,Beats\nA,fire,ice\nB,ice,\nC,fire,fire\nD,ice,fire\n", "is: Is, beats: Is or none"),
        ("Name,Zone\nA,hand\nB,hand\nC,hand\n", "zone: text"),
        ("Name,Cost,Cost\nA,1,2\n", "column_b: 0 to 10, column_c: 0 to 10"),
    ],
)
def test_what_columns_are_taken_for(text, wanted, tmp_path):
    assert wanted in declaration(text)
    (tmp_path / "c.csv").write_text(text)
    (tmp_path / "game.rules").write_text(start(text).text)
    assert load(tmp_path).start().moves()


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["--from", "none.csv"], "cannot read"),
        (["--from", "empty.csv"], "is empty"),
        (["--from", "headings.csv"], "no cards under them"),
        (["--from", "empty.csv", "--sheet", "A"], "only a workbook has sheets"),
        (["--from", "empty.csv", "--template", "dice"], "starts a card game"),
        (["--sheet", "A"], "add --from"),
    ],
)
def test_a_start_that_fails_writes_nothing(fuzznet, tmp_path, arguments, words):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "headings.csv").write_text("Name,Cost\n", encoding="utf-8")
    done = fuzznet("init", "game", *arguments)
    assert done.returncode == 2 and words in done.stderr and not (tmp_path / "game").exists()

"""Which files a table is read from, and the ways in which they are saved."""

import os

import pytest

from fuzznet_rules import RulesError, load

RULES = """
kind Suit: hearts, spades
kind Card from "cards.csv" with value: -1 to 9, suit: Suit or none, is_wild: flag, beats: set of Card, effect: text
turn: choose take(card in Card) where card.suit == hearts or card.is_wild or Élan in card.beats:
    do nothing
score points = sum card in Card: card.value
"""
RULES = RULES.replace("turn: choose", "turn:\n  choose")
ROWS = [
    ["Name", "Value", "Suit", "Is wild", "Beats", "Effect"],
    ["Royal Guard", "3", "Hearts", "no", "", 'Says "halt", twice'],
    ["Élan", "-1", "", "TRUE", "", "Two\nlines"],
    ["Spy", "5", "spades", "", "royal guard, Élan", ""],
    ["Dud", "0", "spades", "0", "", "<b>"],
]


def sheet(separator=",", end="\r\n", rows=ROWS, quote_all=False):
    def cell(text):
        return (
            '"' + text.replace('"', '""') + '"' if quote_all or any(one in text for one in f'{separator}"\n') else text
        )

    return "".join(separator.join(map(cell, row)) + end for row in rows)


SAVED = {
    "plain": sheet(end="\n").encode(),
    "Excel's UTF-8": sheet().encode("utf-8-sig"),
    "Excel on Windows": sheet().encode("cp1252"),
    "Excel in Europe": sheet(";").replace(";3;", ";3,00;").encode("cp1252"),
    "Excel on an old Mac": sheet(end="\r").replace("\n", " ").encode("mac-roman"),
    "Unicode text": sheet("\t").encode("utf-16"),
    "with its separator named": ("sep=;\r\n" + sheet(";")).encode(),
    "with other digits and dashes": sheet().replace("-1", "\u2212\uff11").encode(),
    "in scientific notation": sheet().replace("-1", "-1.00E+00").encode(),
    "all quoted": sheet(quote_all=True).encode(),
    "with a title, gaps and notes": sheet(
        rows=[["My cards"] + [""] * 7, [""] * 8, *(["", *row, "note"] for row in ROWS), [""] * 8]
    ).encode(),
    "columns in another order": sheet(rows=[row[::-1] for row in ROWS]).encode(),
    "no last line end": sheet().rstrip().encode(),
}


@pytest.fixture
def game(write_rules, tmp_path):
    def read(data, rules=RULES):
        (tmp_path / "cards.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        return load(write_rules(rules))

    return read


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_cards(game, way):
    position = game(SAVED[way]).start()
    assert position.moves() == ["take Royal_Guard", "take Élan", "take Spy"] and position.scores[0] == 7


def test_the_same_table_can_stand_in_the_rules(after):
    rules = 'kind Card with value: 0 to 9, effect: text:\n    ace: 1, "Low"\n    king: 2 + 3, "High"\n'
    assert after(rules + "turn: choose take(card in Card) where card.value > 2").moves() == ["take king"]


@pytest.mark.parametrize(
    ("old", "new", "words", "line"),
    [
        ("Spy,5", "Spy,five", "row 4, column B (Value): `five` is not a whole number", 5),
        ("Spy,5", "Spy,2.5", "row 4, column B (Value): `2.5` is not a whole number", 5),
        ("Spy,5", "Spy,12", "row 4, column B (Value): `value` would be 12, outside -1 to 9", 5),
        ("Spy,5", "Spy,hearts", "row 4, column B (Value): `hearts` is not a whole number", 5),
        ("Hearts", "Harts", "row 2, column C (Suit): `Harts`", 2),
        ("TRUE", "maybe", "row 3, column D (Is wild): `maybe` should be yes or no", 3),
        ("Dud", "spy", "row 5, column A (Name): `spy` is in row 4 too", 6),
        ("Dud", "", "row 5, column A (Name): this row has no name", 6),
        ("<b>", "a, b", "row 5, column G: this is beyond the last heading", 6),
        ("<b>", '"open', "row 5 can't be read", 6),
        ("Value", "Worth", "row 1 has no column headed `value`", 1),
    ],
)
def test_an_error_names_the_row_and_the_column(game, old, new, words, line):
    with pytest.raises(RulesError) as caught:
        game(sheet(end="\n").replace(old, new))
    [found] = caught.value.diagnostics
    assert words in found.message and found.span.file.endswith("cards.csv") and found.span.line == line


@pytest.mark.parametrize(
    ("data", "words"),
    [(b"", "no members"), (b"PK\x03\x04", "can't be read as a workbook"), (b"\0\1\2" * 9, "no members")],
)
def test_what_is_no_table_is_refused(game, data, words):
    with pytest.raises(RulesError, match=words):
        game(data)


@pytest.mark.parametrize("name", ["../cards.csv", "sub/../../cards.csv", "ABSOLUTE", "link.csv", "up/cards.csv"])
def test_nothing_outside_the_folder_is_read(tmp_path, name):
    (tmp_path / "cards.csv").write_bytes(SAVED["plain"])
    (folder := tmp_path / "rules").mkdir()
    if name.startswith(("link", "up")) and os.name == "nt":
        pytest.skip("making a link needs a privilege")
    if os.name != "nt":
        (folder / "link.csv").symlink_to(tmp_path / "cards.csv")
        (folder / "up").symlink_to(tmp_path)
    named = RULES.replace("cards.csv", name.replace("ABSOLUTE", (tmp_path / "cards.csv").as_posix()))
    (folder / "game.rules").write_text(f'language 1\ngame "T"\nplayers 2\n{named}', encoding="utf-8")
    with pytest.raises(RulesError, match="only a file inside the rules' own folder"):
        load(folder)


def test_a_missing_file_is_located_in_the_rules(game):
    with pytest.raises(RulesError) as caught:
        game(SAVED["plain"], RULES.replace("cards.csv", "card.csv"))
    [found] = caught.value.diagnostics
    assert (found.span.text, found.help) == ('"card.csv"', "did you mean `cards.csv`?")


def test_a_slip_on_the_line_that_names_the_file_is_the_only_error(write_rules):
    path = write_rules('kind Card from "cards.csv" with value 1 to 8\nstate last: Card = Guard\nturn: choose wait')
    with pytest.raises(RulesError) as caught:
        load(path)
    assert [one.code for one in caught.value.diagnostics] == ["syntax"]

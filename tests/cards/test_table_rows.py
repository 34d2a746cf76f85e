"""Which rows of a table are members, and which column names them."""

import pytest

from fuzznet_rules import load
from tests.cards.tables import Folder
from tests.playtest.playing import invoke

BOTH = [("Asp", "2"), ("Bat", "3")]


@pytest.fixture
def priced(tmp_path):
    return lambda *rows, more="": Folder(tmp_path, "cost: 0 to 99", "\n".join(rows) + "\n", more)


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        (["name,cost", "Asp,2", "Bat,3", "Total,5"], "row 4 (a total)"),
        (["name,cost", "Asp,2", "Bat,3", "TOTAL CARDS:,4"], "row 4 (a total)"),
        (["name,cost", "Asp,2", "Bat,3", ",5"], "row 4 (a total)"),
        (["name,cost", "Asp,2", "Bat,3", "Beast total,5", "Average,2.5"], "rows 4 and 5 (a total)"),
        (["name,cost", "Asp,2", "", "Name,Cost", "Bat,3"], "row 4 (the headings again)"),
        (["name,cost", "Asp,2", "cost,name", "3,Bat"], "row 3 (the headings again)"),
        (["name,cost", "== Snakes ==,", "Asp,2", "# Others,", "Bat,3"], "rows 2 and 4 (a banner)"),
        (["name,cost", "Snakes,", "Asp,2", "Others,", "Bat,3"], "rows 2 and 4 (a banner)"),
        (["name,cost", "Asp,2", "OTHERS,", "Bat,3"], "row 3 (a banner)"),
        (["name,cost", "Asp,2", "Bat,3", ",", "Still to be tested,"], "row 5 (a banner)"),
        (["set,name,cost", "Base,,", ",Asp,2", ",Bat,3"], "row 2 (a banner)"),
        (["My cards,", "name,cost", "---,---", "Asp,2", "Bat,3"], "row 1 (a title); left out row 3 (a ruled line)"),
    ],
)
def test_rows_that_are_no_members_are_left_out_and_told(priced, rows, note):
    assert priced(*rows).cards == BOTH and priced(*rows).note.endswith(f"left out {note}.")


def test_a_member_that_only_looks_like_one_of_those_stays(priced, tmp_path):
    assert len(priced("name,cost", "Asp,2", "Bat,3", "Total War,6", "Name,1").cards) == 4
    assert len(priced("name,cost", "Asp,2", "Bat,3", "Total,5", more='read Card with "Total"').cards) == 3
    assert len(priced("name,cost", "Asp,2", "Bat,3", "Total,5", more="let most = Total.cost").cards) == 3
    assert len(Folder(tmp_path, "effect: text", "name,effect\nPebble,\nAsp,Bite.\nRock,\nBat,Fly.\n").cards) == 4
    assert len(Folder(tmp_path, "a: 0 to 9, b: 0 to 9", "name,a,b\nAsp,1,\nRock,,\nBat,,2\n").cards) == 3


def test_a_row_that_may_be_either_is_asked_about(priced):
    folder = priced("name,cost", "Asp,2", "Others,", "Bat,3")
    assert folder.take_the_advice() == ['read Card without "Others"'] and folder.cards == BOTH


@pytest.mark.parametrize(
    ("rows", "labels", "how"),
    [
        (["Code,Title,Cost", "x1,Asp,2", "x2,Bat,3"], "Asp Bat", "named by column B (Title)"),
        (["Art,Set name,Card name,Cost", "a.png,One,Asp,2", "b.png,One,Bat,3"], "Asp Bat", "column C (Card name)"),
        (["Qty,Art,Beast,Cost", "4,a.png,Asp,2", "3,b.png,Bat,3"], "Asp Bat", "named by column C (Beast)"),
        (["ID,Cost", "7,2", "9,3"], "7 9", "named by column A (ID)"),
        (["Qty,Cost", "4,2", "3,3"], "1 2", "numbered"),
        (["Sort,Cost", "Beast,2", "Beast,3"], "1 2", "numbered"),
        (["Name,Cost", ",2", ",3"], "1 2", "numbered"),
        (["Cost", "2", "2"], "1 2", "numbered"),
    ],
)
def test_the_column_of_names(priced, rows, labels, how):
    assert [label for label, _ in priced(*rows).cards] == labels.split() and how in priced(*rows).note


def test_a_code_before_the_name_is_another_name(priced):
    folder = priced("Code,Title,Cost", "x1,Asp,2", "x2,Bat,3", more="score paid = x2.cost + Asp.cost")
    assert load(folder.rules).start().play("pick x2").scores == [5]


@pytest.mark.parametrize(
    ("rows", "line", "cards"),
    [
        (["Asp,2", "Bat,3"], "read Card without headings", BOTH),
        (["name,$", "Asp,2", "Bat,3"], 'read Card.cost from column "$"', BOTH),
        (["name,cost,cost", "Asp,2,7", "Bat,3,8"], "read Card.cost from column B", BOTH),
        (["name,cost", "Asp,2", ",7", "Bat,3"], "read Card without row 3", BOTH),
        (
            ["name,suit,cost", "Ace,red,2", "Ace,blue,3"],
            'read Card names from columns "name", "suit"',
            [("Ace red", "2"), ("Ace blue", "3")],
        ),
    ],
)
def test_the_line_that_an_error_gives_makes_the_table_load(priced, rows, line, cards):
    folder = priced(*rows)
    assert folder.take_the_advice() == [line] and folder.cards == cards


@pytest.mark.parametrize(("start", "cards"), [("Card", 4), ("2 of each Card", 8), ("{c in Card where c.cost == 2}", 3)])
def test_a_pile_starts_with_a_card_for_each_row(priced, start, cards):
    folder = priced("name,cost", "Asp,2", "Asp,2", "Bat,3", "Asp,2", more=f"state box: pile of Card = {start}")
    assert len(load(folder.rules).start().view(1).state["box"]) == cards and folder.cards == BOTH


def test_a_deck_does_not_lose_copies(priced):
    assert (
        "several rows for Asp"
        in priced("name,cost", "Asp,2", "Asp,2", more="deck d of Card, 1 face up").errors[0].message
    )


def test_a_soft_line_break_or_a_quotation_splits_no_row(tmp_path):
    assert Folder(tmp_path, "effect: text", "name,effect\nAsp,Bite.\u2028Then\vhide.\n").cards == [
        ("Asp", "Bite.\nThen\nhide.")
    ]
    table = 'name\teffect\nAsp\t"Hiss," it said.\nBat\t"Up\nCod\tand away"\n'
    assert [text for _, text in Folder(tmp_path, "effect: text", table).cards] == [
        '"Hiss," it said.',
        '"Up',
        'and away"',
    ]


def test_check_says_what_it_made_of_the_table(priced):
    folder = priced("name,cost", "Asp,$2", "Bat,$3", "Total,$5")
    told = (
        "cards.csv: 2 members of Card, named by column A (name); left out row 4 (a total); column B (cost) is in `$`."
    )
    assert told in invoke("check", folder.rules) and told in invoke("check", folder.rules, "--format", "json")


def test_a_read_line_must_name_a_table_and_an_attribute(priced):
    found = priced("name,cost", "Asp,2", more="read Crad without names\nread blank in Card.cots as 1").errors
    assert [one.help for one in found] == ["did you mean `Card`?", "did you mean `cost`?"]


@pytest.mark.parametrize("last", ["Deck size,6,", "Cards,6,7"])
def test_a_total_may_go_by_the_size_of_the_deck(tmp_path, last):
    folder = Folder(tmp_path, "copies: 0 to 9, cost: 0 to 9", f"Name,Copies,Cost\nAxe,2,1\nBow,1,2\nCap,3,4\n{last}\n")
    assert [card[0] for card in folder.cards] == ["Axe", "Bow", "Cap"]


def test_a_last_row_of_sums_under_any_other_name_is_asked_about(tmp_path):
    folder = Folder(tmp_path, "copies: 0 to 9, cost: 0 to 9", "Name,Copies,Cost\nAxe,2,1\nBow,1,2\nCap,3,4\nBox,6,7\n")
    assert folder.take_the_advice() == ['read Card without "Box"'] and len(folder.cards) == 3


def test_the_advice_for_tables_side_by_side_loses_neither(tmp_path):
    [error] = Folder(tmp_path, "cost: 0 to 9", "Name,Cost,,Name,Cost\nAxe,1,,Cap,4\n").errors
    assert "side by side" in error.help and "read" not in error.help

"""What a cell of a table is read as. Nothing in one is dropped in silence."""

import csv
import io

import pytest

from fuzznet_rules import load
from tests.cards.tables import Folder


@pytest.fixture
def column(tmp_path):
    def folder(type, *cells, heading="worth", more="", separator=","):
        rows = [("name", heading, "art"), *((f"c{at}", cell, "a.png") for at, cell in enumerate(cells))]
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
        return Folder(tmp_path, f"{heading}: {type}", text.getvalue(), more)

    return folder


def values(folder):
    return [value for _, value in folder.cards]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["", "-", "\u2014", "4"], [0, 0, 0, 4]),
        (["$4", "-$2", "$-1", "7", "+$3"], [4, -2, -1, 7, 3]),
        (["4 \u20ac", "5\u20ac"], [4, 5]),
        (["1 coin", "2 Coins", "0"], [1, 2, 0]),
        (["Level 2", "Level 3"], [2, 3]),
        (["x2", "\u00d73"], [2, 3]),
        (["50%", "25%"], [50, 25]),
        (["2,400", "1 200", "1'000", "3.00", "1,000.00"], [2400, 1200, 1000, 3, 1000]),
        (["'007", '="8"'], [7, 8]),
    ],
)
def test_numbers(column, cells, numbers):
    assert values(column("-9 to 5000", *cells)) == [*map(str, numbers)]


def test_the_separator_says_what_a_point_in_a_number_is(column):
    assert values(column("0 to 5000", "2.400", "3,00", separator=";")) == ["2400", "3"]


@pytest.mark.parametrize(
    ("cells", "words", "line"),
    [
        (["$3", "$?"], "`$?` is not a whole number", 'read "$?" in Card.worth as 0'),
        (["3", "8*"], "`8*` is not a whole number", 'read "8*" in Card.worth as 8'),
        (["3", "4+"], "`4+` is not a whole number", 'read "4+" in Card.worth as 4'),
        (["3", "1-2"], "`1-2` is not a whole number", 'read "1-2" in Card.worth as 1'),
        (["3", "(2)"], "`(2)` is not a whole number", 'read "(2)" in Card.worth as -2'),
        (["3", "{2}{W}"], "is not a whole number", 'read "{{2}}{{W}}" in Card.worth as 2'),
        (["3", "2k"], "`2k` is not a whole number", 'read "2k" in Card.worth as 2'),
        (["3", "1.250"], "could have a decimal point", 'read "1.250" in Card.worth as 1250'),
        (["3 ore", "4 ore", "5 wool"], "has the unit `wool`", 'read "5 wool" in Card.worth as 5'),
        (["3", "4", "2 each"], "has the unit `each`", 'read "2 each" in Card.worth as 2'),
        (["3", "#REF!"], "shows the error `#REF!`", 'read "#REF!" in Card.worth as 0'),
    ],
)
def test_a_doubtful_number_is_refused_with_the_line_that_settles_it(column, cells, words, line):
    folder = column("-9 to 5000", *cells)
    [error] = folder.errors
    assert error.message.startswith(f"row {len(cells) + 1}, column B (worth): ") and words in error.message
    assert folder.take_the_advice() == [line] and values(folder)[-1] == line.split()[-1]


@pytest.mark.parametrize(
    ("heading", "more"), [("qty", ""), ("some", "state box: pile of Card = c.some of each c in Card")]
)
def test_a_blank_count_of_copies_needs_a_default(column, heading, more):
    folder = column("0 to 9", "", "3", "", "-", heading=heading, more=more)
    assert folder.errors[0].note == "so too in row 4"
    assert folder.take_the_advice() == [f"read blank in Card.{heading} as 1"] and values(folder) == ["1", "3", "1", "0"]


def test_every_bad_cell_is_reported_in_one_run(tmp_path):
    table = "name,worth,good,wild\nAsp,12,ore,maybe\nBat,?,tin,x\n,1,ore,\nCod,,wool,\n"
    found = [
        one.message.partition(":")[0] for one in Folder(tmp_path, "worth: 1 to 9, good: Good, wild: flag", table).errors
    ]
    places = [
        "2, column B (worth)",
        "2, column D (wild)",
        "3, column B (worth)",
        "3, column C (good)",
        "4, column A (name)",
    ]
    assert found == [f"row {one}" for one in (*places, "5, column B (worth)")]


def test_every_value_outside_a_range_that_is_a_setting_is_reported(column):
    assert len(column("0 to most", "7", "2", "8", more="setting most = 5").errors) == 2


@pytest.mark.parametrize(
    ("cell", "read"),
    [
        ("2 wool, 1 ore", "2 wool and 1 ore"),
        ("wool, wool; ore", "2 wool and 1 ore"),
        ("2 Wool 3 Ore", "2 wool and 3 ore"),
        ("wool x2\nore \u00d7 3", "2 wool and 3 ore"),
        ("2x wool + ore", "2 wool and 1 ore"),
        ("wool: 2 and 3 ores", "2 wool and 3 ore"),
        ("wool wool sea salt", "2 wool and 1 sea salt"),
        ("-", "nothing"),
    ],
)
def test_a_pile_counts_what_it_holds(column, cell, read):
    assert values(column("pile of Good", cell)) == [read]


def test_a_cost_can_be_counted_and_paid(tmp_path):
    rules = """
state purse: pile of Good = 2 of each Good
state bank: pile of Good
turn:
    choose buy(card in Card) where count(card.cost - purse) == 0: move card.cost from purse to bank
    otherwise: choose pass
"""
    folder = Folder(tmp_path, "cost: pile of Good", 'name,cost\nLoom,"2 wool, ore"\nMine,3 ore\nHut,ore\n', rules)
    start = load(folder.rules).start()
    assert start.moves() == ["buy Loom", "buy Hut"] and start.play("buy Loom").moves() == ["buy Hut"]
    assert start.play("buy Loom").view(1).state["bank"] == ["wool", "wool", "ore"]


def test_a_pile_can_be_written_in_the_rules(after):
    rules = """
kind Good: wool, ore
kind Card with cost: pile of Good:
    loom: {wool, wool, ore}
    mine: {ore: 3}
    hut: {}
turn: choose buy(card in Card) where count(card.cost) == 3 and copies(ore, card.cost) > 0
"""
    assert after(rules).moves() == ["buy loom", "buy mine"]


@pytest.mark.parametrize(
    "cell", ["Wild - Tame", "Wild-Tame", "wild & tame", "Tame\nWild", "Wild Tame", "Wild \u2013 Tame"]
)
def test_the_ways_to_list_a_set(column, cell):
    assert values(column("set of Trait", cell)) == ["Wild and Tame"]


@pytest.mark.parametrize("cell", ["wool, wool", "2 wool"])
def test_a_set_is_not_given_repeats(column, cell):
    assert (
        'change the line in the rules to `kind Card from "cards.csv" with worth: pile of Good`'
        in column("set of Good", cell).errors[0].help
    )


@pytest.mark.parametrize(
    ("type", "cells", "read"),
    [
        ("Good", ["-ore", "+ore", "ore", "ore?"], ["-ore", "+ore", "ore", "ore?"]),
        ("set of Good", ["wool/ore", "wool, ore"], ["wool/ore", "wool and ore"]),
        ("pile of Good", ["2 tin, ore", "2 wool - 1 ore"], ["1 ore and 2 tin", "2 wool - 1 ore"]),
    ],
)
def test_a_sign_or_a_slash_is_never_dropped(column, type, cells, read):
    folder = column(type, *cells)
    assert folder.take_the_advice() == ["read new Good from Card.worth"] and values(folder) == read


def test_a_slash_can_be_said_to_mean_both(column):
    assert values(column("set of Good", "wool/ore", more='read "/" in Card.worth as ","')) == ["wool and ore"]


def test_a_letter_can_stand_for_a_member(column):
    more = 'read "W" in Card.worth as wool\nread "O" in Card.worth as ore'
    assert values(column("pile of Good", "2W, O", more=more)) == ["2 wool and 1 ore"]


def test_text_is_kept_as_it_was_typed(column):
    typed = ["Gain 1\n2 are lost", "Gain 1 2 are lost", "____ and *a_b*", r"art\new.png"]
    assert values(column("text", *typed, r"+1 Card\n+1 Buy")) == [*typed, "+1 Card\n+1 Buy"]


def test_a_heading_can_be_a_word_of_the_language(tmp_path):
    more = "turn:\n    choose go(card in Card) where card.to == ore and card.from != card.to"
    folder = Folder(tmp_path, "from: Good, to: Good", "Name,From,To\nA,wool,ore\nB,ore,wool\n", more)
    assert load(folder.rules).start().moves() == ["go A"]


def test_the_advice_for_a_cost_in_words_makes_no_new_good(tmp_path):
    folder = Folder(tmp_path, "cost: pile of Good", "Name,Cost\nAxe,2 Wool and an ore\nBow,free\n")
    advice = ['read "2 Wool and an ore" in Card.cost as {wool: 2, ore: 1}', 'read "free" in Card.cost as {}']
    assert folder.take_the_advice() == advice and len(folder.cards) == 2

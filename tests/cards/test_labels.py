"""People see a name from a table as it was typed, and can type it. The rules can refer to any member."""

import csv
import html
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from fuzznet_rules import load
from fuzznet_rules.cli.app import app
from fuzznet_rules.game.positions import Playable
from tests.cards.tables import Folder
from tests.playtest.playing import invoke

LABELS = [
    *("Tinker's Van", "Luck -1", "Luck +1", "Cut", "Cut+", "12%", "Q\u2660", "Q\u2665", "3 of Oars", "Run!", "Who?"),
    *("Agent #9", "Fire; Ice", "Owl (foil)", "Me, Myself", 'The "Boss"', "iGor", "under_dog", "*Star*", "<b>", "none"),
    *("wool", "Card", "Sea", "Sea Hag", "Hag Stone", "Stone", "7", "{T}"),
]
RULES = """
state box: pile of Card = Card
state gone: pile of Card
turn:
    choose:
        pick(card in box) "{card} goes": move card from box to gone
        pair(one in Card, other in Card)
        bunch(cards in 2 of box)
"""


def table(labels, effect=""):
    csv.writer(text := io.StringIO()).writerows(
        [("name", "rank", "effect"), *((one, at, effect) for at, one in enumerate(labels))]
    )
    return text.getvalue()


@pytest.fixture
def folder(tmp_path):
    return lambda more=RULES, effect="": Folder(tmp_path, "rank: 0 to 99, effect: text", table(LABELS, effect), more)


def test_each_label_can_be_typed_and_each_name_too(folder):
    start = load(folder().rules).start()
    names = [move for move in start.moves() if move.startswith("pick")]
    assert names[:5] == ["pick Tinkers_Van", "pick Luck_minus_1", "pick Luck_plus_1", "pick Cut", "pick Cut_plus"]
    assert [start.play(f"pick {label}") for label in LABELS] == [start.play(move) for move in names]
    assert start.play("pick tinker\u2019s  van") == start.play(names[0])


def test_a_record_can_use_labels_and_what_replay_prints_is_a_record(folder, tmp_path):
    rules, record = folder().rules, tmp_path / "game.txt"
    moves = [
        'pair "Sea" "Hag Stone"',
        "pair Sea Hag Sea",
        "bunch {Fire; Ice,Me, Myself}",
        *(f"pick {one}" for one in LABELS),
    ]
    record.write_text("".join(f"{move}  # a note\n" for move in moves), encoding="utf-8")
    printed = invoke("replay", record, rules)
    assert all(f"seat 1: {move}" in printed for move in moves) and all(
        f"gone: {one} added" in printed for one in LABELS
    )
    assert "iGor goes" in printed
    record.write_text(printed, encoding="utf-8")
    assert invoke("replay", record, rules) == printed


def test_words_with_line_breaks_keep_them_in_a_record_that_still_replays(folder, tmp_path):
    rules, record = (
        folder('turn:\n    choose pick(card in Card) "{card.effect}"', "one\npick Cut").rules,
        tmp_path / "a.txt",
    )
    record.write_text("pick Sea\npick Run!\n")
    record.write_text(printed := invoke("replay", record, rules))
    assert "(One\n      : pick Cut.)" in printed and invoke("replay", record, rules) == printed


def test_two_labels_that_run_together_are_not_guessed_at(folder):
    with pytest.raises(ValueError, match="no such move"):
        load(folder().rules).start().play("pair Sea Hag Stone")


def test_the_terminal_lists_labels_and_takes_them(folder, tmp_path):
    typed = "pick\nLuck -1\npair Cut+\nQ\u2665\nhistory\nquit\n"
    shown = (
        CliRunner().invoke(app, ["play", str(folder().rules), "--record", str(tmp_path / "a.txt")], input=typed).output
    )
    assert "pick Tinker's Van" in shown and "2. seat 1: pair Cut+ Q\u2665" in shown and "Tinkers" not in shown
    assert (tmp_path / "a.txt").read_text(encoding="utf-8").endswith("pick Luck -1\npair Cut+ Q\u2665\n")


def test_a_rule_can_refer_to_any_member(folder):
    strings = (one.replace('"', "").replace("{", "{{").replace("}", "}}") for one in LABELS)
    total = " + ".join(f'Card("{one}").rank' for one in strings)
    assert load(folder(f"score all = {total}").rules).start().scores == [sum(range(len(LABELS)))]


def test_two_tables_can_share_a_label(tmp_path):
    (tmp_path / "events.csv").write_text("name,rank\nGale,5\n")
    more = 'kind Event from "events.csv" with rank: 0 to 9\nscore both = 10 * Event("Gale").rank + {}.rank'
    folder = Folder(tmp_path, "rank: 0 to 9", "name,rank\nGale,2\n", more.format('Card("Gale")'))
    assert load(folder.rules).start().play("pick Gale").scores == [52]
    [error] = Folder(tmp_path, "rank: 0 to 9", more=more.format("Gale")).errors
    assert error.help == 'write `Card("Gale")` or `Event("Gale")`'


def test_a_cell_names_a_member_of_its_own_kind(tmp_path):
    assert Folder(tmp_path, "gives: Good", "name,gives\nwool,wool\nPit,Ore\n").cards == [
        ("wool", "wool"),
        ("Pit", "ore"),
    ]


@pytest.mark.slow
def test_the_rulebook_never_reads_a_table_as_markdown(folder, tmp_path):
    effect = '# Deal 2*3*4 to ___\n- [a](b) `c` "d" | e'
    prose = (
        '> # Cards\n> {Cut.effect}\n>\n> | a |\n> | - |\n> | {Cut.effect} |\n>\n> {under_dog} and {Card("*Star*")}\n'
    )
    invoke("docs", folder(prose + RULES, effect).rules, "--draft", "--out", tmp_path / "site")
    pages = html.unescape("".join(one.read_text(encoding="utf-8") for one in (tmp_path / "site").rglob("*.html")))
    lines = effect.replace("\n", "<br />\n")
    assert f"<p>{lines}</p>" in pages and f"<td>{lines}</td>" in pages and "under_dog and *Star*" in pages
    assert all(f"<strong>{one}</strong>" in pages for one in LABELS)


@settings(max_examples=25)
@given(
    st.lists(
        st.text("ab1 +-#'?,", min_size=1, max_size=4).map(lambda one: " ".join(f"x{one}".split())),
        min_size=2,
        max_size=5,
        unique_by=lambda one: one.replace(" ", ""),
    )
)
def test_every_move_reads_back_from_how_it_is_shown(tmp_path_factory, labels):
    folder = Folder(tmp_path_factory.mktemp("labels"), "rank: 0 to 99", table(labels), RULES)
    start = (playable := Playable(folder.compiled())).start()
    for move in start.moves():
        assert playable.notation(playable.read(start, playable.labels.shown(move))) == move

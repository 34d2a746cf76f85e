"""A workbook reads as the same table saved as CSV would."""

import datetime
import shutil
import subprocess
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from fuzznet_rules.cli.commands import watch
from fuzznet_rules.language import limits
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lsp.project import project_of
from tests.cards.tables import Folder, write_ods, write_xls, write_xlsx
from tests.playtest.playing import invoke

WRITERS = {"xlsx": write_xlsx, "xls": write_xls, "ods": write_ods}
HEADINGS = ["Name", "Cost", "Effect"]


@pytest.fixture
def book(tmp_path):
    def write(*rows, form="xlsx", more="", others=None):
        folder = Folder(tmp_path, "cost: 0 to 99, effect: text", more=more, file=f"cards.{form}")
        WRITERS[form](folder.file, {"Cards": rows, **(others or {})})
        return folder

    return write


@pytest.mark.parametrize("form", WRITERS)
def test_each_form_gives_the_same_cards(book, form):
    rows = [[None, "My cards"], [None, *HEADINGS], [None, "Asp & Co", 0.1 * 30, 'Bite,\n"twice"'], [None, 7, None, 2.5]]
    assert book(*rows, form=form).cards == [("Asp & Co", "3", 'Bite,\n"twice"'), ("7", "0", "2.5")]


@pytest.mark.parametrize("form", WRITERS)
def test_an_error_in_a_cell_is_not_taken_for_a_blank(book, form):
    [error] = book(HEADINGS, ["Asp", 1, "a"], ["Bat", "#REF!", "b"], form=form).errors
    assert error.message.startswith("row 3, column B (Cost): the spreadsheet shows the error") and error.span.line == 3


@pytest.mark.parametrize("form", WRITERS)
def test_a_number_reads_as_it_shows(book, form):
    rows = [(0.51, "0%"), (0.07, "0%"), "a"], [(7, "000"), (0.01, "0%"), "b"]
    assert book(HEADINGS, *rows, form=form).cards == [("51%", "7", "a"), ("007", "1", "b")]


@pytest.mark.parametrize("form", WRITERS)
def test_a_cell_that_is_merged_downwards_counts_in_each_row_but_makes_no_copy(book, form):
    rows = ["Asp", (4, "merged"), "a"], ["Bat", None, "b"], [("Cat", "merged"), (5, "merged"), ("c", "merged")], []
    folder = book(HEADINGS, *rows, ["Dog", 1, "d"], form=form)
    assert folder.cards == [("Asp", "4", "a"), ("Bat", "4", "b"), ("Cat", "5", "c"), ("Dog", "1", "d")]
    assert "copy" not in folder.note


@pytest.mark.parametrize("form", WRITERS)
def test_a_name_that_is_struck_through_is_asked_about(book, form):
    folder = book(HEADINGS, ["Asp", 1, ("a", "struck")], [("Bat", "struck"), 2, "b"], form=form)
    assert folder.take_the_advice() == ['read Card without "Bat"'] and folder.cards == [("Asp", "1", "a")]


def test_a_total_that_was_never_worked_out_is_still_left_out(book):
    assert book(HEADINGS, ["Asp", 1, "a"], ["TOTAL", "=SUM(B2:B2)"]).cards == [("Asp", "1", "a")]


def test_a_formula_that_was_never_worked_out_is_refused(book):
    assert "no saved value" in book(HEADINGS, ["Asp", "=1+1", "a"]).errors[0].message


def test_what_became_a_date_is_refused(book):
    day = datetime.date(2026, 1, 2)
    found = book(HEADINGS, [day, 1, "a"], ["Bat", day, "b"]).errors
    assert ["turned this into the date" in one.message for one in found] == [True, True]
    more = 'read "2026-01-02" in Card as "1-2"'
    assert book(HEADINGS, [day, 1, "a"], more=more).cards == [("1-2", "1", "a")]


def test_each_kind_can_have_its_own_sheet(book):
    more, events = (
        'kind Event from "cards.xlsx" sheet "{}" with delay: 0 to 9',
        {"Events": [["Name", "Delay"], ["Gale", 4]]},
    )
    rules = read_rules(book(HEADINGS, ["Asp", 1, "a"], more=more.format("events"), others=events).rules)
    assert rules.edition(None).rules["Event"].labels == ["Gale"]
    assert (
        book(HEADINGS, ["Asp", 1, "a"], more=more.format("Evnts"), others=events).errors[0].help
        == "did you mean `Events`?"
    )
    assert 'write `sheet "Events"`' in book(["Notes"], ["None yet"], others=events).errors[0].help


def test_a_workbook_that_unpacks_too_far_is_refused(book):
    folder = book(HEADINGS, ["Asp", 1, "a"])
    with ZipFile(folder.file, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * (limits.UNPACKED_BYTES + 1))
    assert "unpacks to too many bytes" in folder.errors[0].message


@pytest.mark.parametrize("repeats", [limits.TABLE_ROWS, 1_000_000])
def test_a_sheet_with_too_many_rows_is_refused(tmp_path, repeats):
    folder = Folder(tmp_path, "cost: 0 to 9", file="cards.ods")
    write_ods(folder.file, {"Cards": [HEADINGS, ["Asp", *[1] * (repeats // 10_000)]]}, repeats)
    assert folder.errors[0].code == "too-large"


def test_a_cell_in_the_far_corner_is_refused(tmp_path):
    import openpyxl

    folder, workbook = Folder(tmp_path, "cost: 0 to 9", file="cards.xlsx"), openpyxl.Workbook()
    workbook.active["A1"], workbook.active["XFD1048576"] = "name", 1
    workbook.save(folder.file)
    assert folder.errors[0].code == "too-large"


def test_a_workbook_that_is_cut_short_is_refused(book):
    folder = book(HEADINGS, ["Asp", 1, "a"])
    folder.file.write_bytes(folder.file.read_bytes()[:900])
    assert "can't be read as a workbook" in folder.errors[0].message


def test_the_digest_and_the_watcher_follow_the_cells(book):
    def state(cost):
        folder = book(HEADINGS, ["Asp", cost, "a"])
        return read_rules(folder.rules).digest, folder.file in watch._snapshot(folder.rules)

    assert state(1) == state(1) != state(2) and state(1)[1]


def test_an_editor_marks_a_bad_cell_where_the_rules_name_the_workbook(book):
    rules = book(HEADINGS, ["Asp", "?", "a"]).rules
    project = project_of(str(rules), {str(rules): rules.read_text()})
    assert [project.opened_at(one.span).text for one in project.diagnostics] == ['"cards.xlsx"']


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_diff_reads_the_workbook_of_a_revision(book, tmp_path, monkeypatch):
    more = "turn:\n    choose pick(card in Card) where card.cost < 3\nend over at once when true"
    book(HEADINGS, ["Asp", 1, "a"], ["Bat+", 2, "b"], more=more)
    monkeypatch.chdir(tmp_path)
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm one"):
        subprocess.run(["git", *command.split()], check=True)
    book(HEADINGS, ["Asp", 1, "a"], ["Bat+", 3, "b"], more=more)
    told = invoke("diff", "HEAD:game.rules", "game.rules", code=1)
    assert 'Bat+: 3, "b"' in told and "Bat_plus" not in told and "`pick Bat+`" in told

"""The PDF of each edition, and its sheets of components."""

from collections import Counter
from io import BytesIO
from itertools import pairwise

import pytest
from pypdf import PdfReader

from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.rulebook.pages.publication import publish
from fuzznet_rules.rulebook.printing import sheets
from fuzznet_rules.rulebook.printing.pdf import pdfs
from fuzznet_rules.rulebook.variant_cache import VariantCache

MILLIMETRE = 72 / 25.4


@pytest.fixture
def printed(report_for):
    pytest.importorskip("typst")

    def read(rules, **fields):
        files = pdfs(publish(rules, report_for(rules, **fields), printable=True))
        return {name: PdfReader(BytesIO(data)) for name, data in files.items()}

    return read


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in pdf.pages).split())


def test_each_edition_has_its_book_on_pages_that_fit_both_papers(printed, nim):
    found = printed(nim(after="edition short\nedition long extends short:\n    replace setting heap = 9"))
    assert list(found) == ["print/short.pdf", "print/long.pdf"]
    assert "of the 4 stones" in text_of(found["print/short.pdf"]) and "Draft" not in text_of(found["print/short.pdf"])
    assert all(
        words in text_of(found["print/long.pdf"])
        for words in ("of the 9 stones", "Quick reference", "counters of your own")
    )
    sizes = {
        (page.mediabox.width / MILLIMETRE, page.mediabox.height / MILLIMETRE) for page in found["print/long.pdf"].pages
    }
    assert [*sizes] == [pytest.approx((210, 279.4), abs=0.01)]


def test_text_from_rule_files_stays_text(printed, nim):
    trick = "#panic(1) $x$ @a <b> ] // c"
    prose = f"""
        > # {trick}
        >
        > {trick} [far](https://example.org) [near](#rule-turn)
        >
        > ```
        > {trick}
        > ```
        >
        > 3. one
        >    - two
        >
        >    | a | b |
        >    | - | - |
        >    | {trick} | `d` |
        >
        > > ---
        component c "{trick}": card labelled "{trick}"
        component d "{trick}": disc labelled "{trick}"
    """
    [pdf] = printed(nim(prose, title=trick), complete=False).values()
    assert text_of(pdf).count(trick) >= 8 and "This rulebook is not verified" in text_of(pdf)


def laid_out(rules, edition=None):
    pieces, wanted = sheets.cutouts(VariantCache(rules), rules.edition(edition))
    for sheet in (laid := sheets.sheets(pieces)):
        spans = sorted((one["top"], one["top"] + one["rows"] * one["height"]) for one in sheet)
        assert spans[-1][1] <= sheets.HEIGHT + 0.01 and all(a[1] < b[0] for a, b in pairwise(spans))
        assert all(one["columns"] * one["width"] <= sheets.WIDTH + 0.01 for one in sheet)
    assert sum(len(block["pieces"]) for sheet in laid for block in sheet) == len(pieces)
    return pieces, wanted


def test_the_sheets_of_fuzznet_labs_hold_what_the_box_does(root):
    pieces, wanted = laid_out(rules := read_rules(root / "spec"))
    counts = Counter(one.title.partition(" of ")[0].partition(" for ")[0] for one in pieces)
    assert counts == {
        "Player board": 4,
        "Clean Data track": 4,
        "Score Board": 3,
        "Design Card": 6,
        "Training Card": 5,
        "Test Card": 5,
        "Animal Token": 20,
        "Clean Data Token": 4,
        "First Player Marker": 1,
        "Node Token": 44,
        "Data Token": 100,
        "Overfitting Token": 15,
    }
    assert wanted == ["Six-sided die \u00d7 3"] and min(min(one.width, one.height) for one in pieces) > 12
    assert not any('class="ring' in one.svg for one in pieces if one.shape == "board")
    assert not any(one.shape == "card" for one in laid_out(rules, "online")[0])


def test_a_board_that_is_too_large_for_a_sheet_is_printed_in_parts(nim, printed):
    rules = nim(after="edition long:\n    replace setting heap = 40")
    pieces, _ = laid_out(rules)
    assert len(pieces) > 2 and sum(one.width for one in pieces) == pytest.approx(pieces[0].tile[2])
    assert f"part {len(pieces)} of {len(pieces)}" in text_of(printed(rules)["print/long.pdf"])


def test_all_of_a_long_label_stays_on_its_card(printed, nim):
    words = "Wizard: " + "cast a spell and " * 25 + "vanish"
    [pdf] = printed(nim(f'component spell "Spell": card labelled "{words}"')).values()
    heights = []
    pdf.pages[-1].extract_text(
        visitor_text=lambda text, outer, inner, *_: "spell" in text and heights.append(outer[5] + outer[3] * inner[5])
    )
    assert words.removeprefix("Wizard: ") in text_of(pdf) and 5 < (max(heights) - min(heights)) / MILLIMETRE < 40

"""The PDF of each edition, and its sheets of components."""

import re
from collections import Counter
from io import BytesIO
from itertools import combinations

import pytest
from PIL import Image
from pypdf import PdfReader

from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.rulebook.pages.publication import publish
from fuzznet_rules.rulebook.printing.decks import decks
from fuzznet_rules.rulebook.printing.pdf import pdfs
from fuzznet_rules.rulebook.printing.pieces import cutouts
from fuzznet_rules.rulebook.printing.styles import with_style
from fuzznet_rules.rulebook.variant_cache import VariantCache
from tests.rulebook.measuring import MILLIMETRE, letters_in, pictures, text_of, words


@pytest.fixture
def printed(report_for):
    pytest.importorskip("typst")

    def read(rules, **fields):
        files = pdfs(publish(rules, report_for(rules, **fields), printable=True))
        return {name: PdfReader(BytesIO(data)) for name, data in files.items()}

    return read


def test_each_edition_has_its_book_on_pages_that_fit_both_papers(printed, nim):
    found = printed(nim(after="edition short\nedition long extends short:\n    replace setting heap = 9"))
    assert list(found) == ["print/short.pdf", "print/long.pdf"]
    assert "of the 4 stones" in text_of(*found["print/short.pdf"].pages) and "Draft" not in text_of(
        *found["print/short.pdf"].pages
    )
    assert all(
        words in text_of(*found["print/long.pdf"].pages)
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
    assert text_of(*pdf.pages).count(trick) >= 8 and "This rulebook is not verified" in text_of(*pdf.pages)


def sheets_of(pdf):
    """Each sheet's front and back. They follow the book, from an odd page."""
    last = max(at for at, page in enumerate(pdf.pages) if "Print the sheets" in text_of(page))
    pages = pdf.pages[last + 2 - last % 2 :]
    return list(zip(pages[::2], pages[1::2], strict=True))


@pytest.mark.parametrize("more_pages", [0, 45])
def test_the_whole_pdf_can_be_printed_on_both_sides(printed, nim, more_pages):
    components = """
        component heap_board "Heap": board showing stones
        component spells "Spell": card labelled "Wish", 2 copies
        component meeples "Meeple": figure for seat(1), 3 copies
        component houses "House": house for seat(2)
        component towers "Tower": tower
        component dice "Die": die, 2 copies
    """
    [pdf] = printed(nim("> Words.\n>\n" * more_pages + "passage padding\n" * bool(more_pages), components)).values()
    (pieces, empty), (fronts, backs) = sheets_of(pdf)
    assert len(pictures(pieces)) == 6 and not pictures(empty) and "You also need: Die \u00d7 2" in text_of(*pdf.pages)
    for front, back in zip(pictures(fronts), pictures(backs), strict=True):
        assert (210 - back.left - back.width, back.top) == pytest.approx(front[:2], abs=0.02)
        assert letters_in(words(fronts), front).startswith("Wish") and letters_in(words(backs), back) == "Spell"
    for one, other in combinations(pictures(pieces), 2):
        assert not one.holds(other.left + other.width / 2, other.top + other.height / 2)


def test_a_board_that_is_too_large_for_a_sheet_is_printed_in_parts(nim, printed):
    [pdf] = printed(nim(after="edition long:\n    replace setting heap = 45")).values()
    parts = [(page, one) for page, _ in sheets_of(pdf) for one in pictures(page)]
    assert f"part {len(parts)} of {len(parts)}" in text_of(*pdf.pages) and max(one.height for _, one in parts) > 210
    assert all(
        12 <= round(one.left) <= 198 - one.width + 0.5 and 15 <= round(one.top) <= 260 - one.height for _, one in parts
    )
    assert sum(one.height for _, one in parts) > 45 * 13


def test_the_designers_art_is_in_the_prose_and_the_gallery_and_on_tokens(printed, nim_text, tmp_path):
    for name, size in (("prose", (30, 10)), ("gem", (20, 20))):
        Image.new("RGB", size, "red").save(tmp_path / f"{name}.png")
    art = """
        > Look: ![A view](prose.png)
        kind Gem: ruby
        show gem in Gem as tokens:
            art "gem.png"
        component gems "Gem":
            for each gem in Gem
            disc labelled "{gem}"
    """
    (path := tmp_path / "nim.rules").write_text(nim_text(art))
    [pdf] = printed(read_rules(path)).values()
    assert {one.image.size for one in pdf.pages[0].images} == {(30, 10), (20, 20)}
    assert [one.image.size for one in sheets_of(pdf)[0][0].images] == [(20, 20)]


def test_no_heading_is_left_at_the_foot_of_a_page(printed, nim):
    section = "> ## Heading {0}\n>\n> **Lead {0}**\n>\n> {1}\n>\n"
    prose = "".join(section.format(at, "Many words follow. " * (1 + at * 7 % 23)) for at in range(50))
    [pdf] = printed(nim(prose + "passage long")).values()
    lowest = [
        max((one for one in words(page) if one[2] < 261), key=lambda one: one[2], default=None)
        for page in pdf.pages[:6]
    ]
    assert not [one for one in lowest if one and re.match("Heading|Lead", one[0])]


@pytest.mark.parametrize(
    ("outer", "inner", "wanted"),
    [
        ("figure seat-2", "body", ["fill:#bd4b0c", "stroke:#20262b"]),
        ("border seat-1", "band", ["fill:#1565b8"]),
        ("highlight on-edge seat-3", "over-wire", ["stroke:#14774f", "stroke-width:9"]),
        ("highlight no-seat", "over-wire", ["stroke:#966600"]),
        ("cross no-seat", "body", ["stroke:#bd2130"]),
        ("square seat-1", "body", ["fill:#dee9f5"]),
        ("bare seat-1", "wood", ["fill:#fbf8ef"]),
        ("bare seat-2", "wood", ["fill:#3a3835"]),
    ],
)
def test_a_picture_takes_the_style_sheet_with_it(outer, inner, wanted):
    svg = with_style(f'<svg class="picture"><g class="{outer}"><path class="{inner}"/></g></svg>')
    assert set(wanted) <= set(re.search('<path [^>]*style="([^"]*)', svg)[1].split(";")) and "var(" not in svg


def test_rules_with_no_components_print_a_board_that_they_draw_no_picture_of(write_rules):
    rules = """
        kind Cell: squares 3 by 3
        state owner[Cell]: Player or none
        turn:
            choose take(cell in Cell):
                owner[cell] = me
        end done at once when owner[a1] != none
    """
    cache = VariantCache(rules := read_rules(write_rules(rules)))
    [board], _ = cutouts(cache, cache.variants(rules.edition(None)))
    assert board.is_board and board.svg.count('class="cell"') == 9


def test_the_sheets_of_fuzznet_labs_hold_what_the_box_does(root):
    cache = VariantCache(rules := read_rules(root / "spec"))
    variants = cache.variants(rules.edition(None))
    (pieces, wanted), cards = cutouts(cache, variants), {deck.title: deck.cards for deck in decks(cache, variants)}
    assert Counter(one.title.partition(" of ")[0].partition(" for ")[0] for one in pieces) == {
        "Player board": 4,
        "Clean Data track": 4,
        "Score Board": 3,
        "Animal Token": 20,
        "Clean Data Token": 4,
        "First Player Marker": 1,
        "Node Token": 44,
        "Data Token": 100,
        "Overfitting Token": 15,
    }
    assert {title: deck.total() for title, deck in cards.items()} == {
        "Design Card": 6,
        "Training Card": 5,
        "Test Card": 5,
    }
    assert wanted == ["Six-sided die \u00d7 3"] and not any('class="ring' in one.svg for one in pieces if one.is_board)
    by_title = {one.title: one for one in pieces}
    assert by_title["Overfitting Token"].width == pytest.approx(18 * 20 / 36)
    assert all("<image" in by_title[title].svg for title in ("Player board of seat 1", "Animal Token"))
    for title, front in ((title, card.front) for title, deck in cards.items() for card in deck):
        assert title in front.drawing and "<image" in front.drawing and "assumed" not in front.drawing
        assert front.name != "Card"

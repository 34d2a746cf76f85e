"""`fuzznet cards`: the PDF as measured, the pictures, and the folder that they go into."""

import json
import re
import sys
from collections import Counter
from random import Random

import pytest
from PIL import Image
from pypdf import PdfReader

from fuzznet_rules.cli.app import run
from fuzznet_rules.language.builtins import CARD_SIZES
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.rulebook.printing import press
from fuzznet_rules.rulebook.printing.card_sheets import grid_for
from fuzznet_rules.rulebook.printing.decks import decks
from fuzznet_rules.rulebook.printing.paper import PAPERS
from fuzznet_rules.rulebook.variant_cache import VariantCache
from tests.rulebook.measuring import MILLIMETRE, letters_in, lines, pictures, text_of, words

pytest.importorskip("typst")

PLAY = """
state over: flag
turn:
    choose stop:
        over = true
end done at once when over
"""
THREE_DECKS = "".join(
    f'component {name.lower()}s "{name} deck":\n    for each n in 1 to {many}\n    card labelled "{name}{{n}}: Text"\n'
    for name, many in (("Ant", 4), ("Bee", 1), ("Cow", 6))
)
ONE_CARD = 'component spell "Spell": card labelled "Wish"\n'


@pytest.fixture
def cards(write_rules, tmp_path, monkeypatch, capsys):
    """Runs the command in this process, and gives its folder, or its message if it `fails`."""

    def make(text, *options, fails=False, out=tmp_path / "out"):
        arguments = [write_rules(text + PLAY), "--out", out, "--dpi", 40, *options]
        monkeypatch.setattr(sys, "argv", ["fuzznet", "cards", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            run()
        told = " ".join(capsys.readouterr().err.split())
        assert (ended.value.code or 0) == (2 if fails else 0), told
        return told if fails else out

    return make


@pytest.fixture
def decks_of(write_rules):
    def gather(text, players="2"):
        cache = VariantCache(rules := read_rules(write_rules(text + PLAY, players)))
        return {deck.title: deck.cards for deck in decks(cache, cache.variants(rules.edition(None)))}

    return gather


def said(side):
    return " ".join(re.sub("<[^>]*>", " ", str(side.drawing)).split())


def photograph(path, size, seed=0):
    Image.frombytes("RGB", size, Random(seed).randbytes(size[0] * size[1] * 3)).save(path)


@pytest.mark.parametrize(
    ("options", "paper", "size", "bleed", "on_a_sheet", "turned"),
    [
        ((), (210, 297), (63.5, 88.9), 3, 8, True),
        (("--paper", "letter", "--bleed", 0), (215.9, 279.4), (63.5, 88.9), 0, 9, False),
        (("--size", "80x120", "--bleed", 1.5), (210, 297), (80, 120), 1.5, 4, False),
    ],
)
def test_each_back_lies_behind_its_own_front(cards, options, paper, size, bleed, on_a_sheet, turned):
    pages, names = PdfReader(cards(THREE_DECKS, *options) / "cards.pdf").pages, []
    assert [one / MILLIMETRE for one in pages[0].mediabox[2:]] == pytest.approx(paper, abs=0.01)
    assert len(pictures(pages[0])) == on_a_sheet
    for fronts, backs in zip(pages[::2], pages[1::2], strict=True):
        marks, on_fronts, on_backs, top = lines(fronts), words(fronts), words(backs), pictures(fronts)[0].top
        for front, back in zip(pictures(fronts), pictures(backs), strict=True):
            cut = front.width - 2 * bleed, front.height - 2 * bleed
            assert cut == pytest.approx(size[::-1] if turned else size, abs=0.02)
            assert (paper[0] - back.left - back.width, *back[1:4]) == pytest.approx(front[:4], abs=0.02)
            assert (front.up, back.up) == (("right", "left") if turned else ("up", "up"))
            assert min(front.left, back.left, front.top, paper[1] - front.top - front.height) >= 5.99
            names.append(name := letters_in(on_fronts, front)[:4])
            assert letters_in(on_backs, back) == f"{name[:3]}deck"
            for x in (front.left + bleed, front.left + bleed + cut[0]):
                assert any(abs(x0 - x) + abs(x1 - x) < 0.02 and y1 < top for (x0, _), (x1, y1) in marks)
    assert len(set(names)) == len(names) == 11


def test_the_usual_bleed_gives_way_where_it_would_cost_much_paper():
    poker, a4, letter = CARD_SIZES["poker"], PAPERS["a4"], PAPERS["letter"]
    asked = [(50, a4, None), (50, letter, None), (5, letter, None), (50, letter, 3), (50, a4, 0)]
    grids = [grid_for(poker, *one) for one in asked]
    assert [(one.bleed, one.holds) for one in grids] == [(3, 8), (0, 9), (3, 6), (3, 6), (0, 9)]


def test_the_rules_give_each_card_its_size_and_its_back(cards):
    rules = """
kind Card: big, small, odd
show card in Card:
    size "tarot" if card == big
    size "mini"
    back "#ff0000" if card == odd
state stock: pile of Card = Card
"""
    out = cards(rules, "--bleed", 0, "--dpi", 100)
    sizes = [sorted(pictures(page)[0][2:4]) for page in PdfReader(out / "cards.pdf").pages[::2]]
    assert sizes == [pytest.approx(CARD_SIZES[name], abs=0.02) for name in ("tarot", "mini")]
    assert [Image.open(out / f"png/stock/{name}.png").size for name in ("big", "small")] == [(275, 475), (175, 250)]
    big, small = json.loads((out / "tabletop-simulator/sheets.json").read_text())
    assert [(one["number"], one["unique_backs"]) for one in (big, small)] == [(1, False), (2, True)]
    backs = Image.open(out / "tabletop-simulator" / small["back"])
    assert backs.getpixel((177, 2)) == (255, 0, 0) != backs.getpixel((2, 2))


def test_a_sheet_for_tabletop_simulator_has_each_copy_and_keeps_its_last_slot(cards):
    rules = """
kind Card: red, blue
show card in Card:
    colour "#ff0000" if card == red
    colour "#0000ff"
    back "#00ff00"
state stock: pile of Card = 36 of each Card
"""
    folder, found = cards(rules, "--dpi", 200) / "tabletop-simulator", Counter()
    notes = json.loads((folder / "sheets.json").read_text())
    assert [(one["width"], one["height"], one["number"]) for one in notes] == [(10, 7, 69), (2, 2, 3)]
    for note in notes:
        sheet, across, down = Image.open(folder / note["face"]), note["width"], note["height"]
        (width, spare), (height, left_over) = divmod(sheet.width, across), divmod(sheet.height, down)
        assert max(sheet.size) <= 4096 and spare == left_over == 0 and height / width == pytest.approx(1.4, abs=0.01)
        slots = [sheet.getpixel((at % across * width + 4, at // across * height + 4)) for at in range(across * down)]
        found.update(slots[: note["number"]])
        assert slots[-1] == (0, 255, 0) == Image.open(folder / note["back"]).getpixel((0, 0))[:3]
    assert found == {(255, 0, 0): 36, (0, 0, 255): 36} and sheet.size == (1000, 1400)


def test_names_are_safe_and_distinct_and_text_stays_text(cards):
    labels = ["../../up", "CON", "Fire!", "fire?", "Back", "???", "Größe", "#panic(1) $x$ <b>&amp;", "x" * 48]
    rules = "".join(f'component c{at} "../Deck": card labelled "{one}"\n' for at, one in enumerate(labels))
    out = cards(rules)
    names = ["up", "con-2", "fire", "fire-2", "back", "back-2", "card", "grösse", "panic-1-x-b-amp", "x" * 48]
    assert {one.relative_to(out / "png").as_posix() for one in out.glob("png/*/*")} == {
        f"deck/{one}.png" for one in names
    }
    assert labels[7] in text_of(*PdfReader(out / "cards.pdf").pages)


def test_a_photograph_is_embedded_once_and_no_larger_than_it_is_printed(cards, tmp_path):
    photograph(tmp_path / "photo.png", (800, 600))
    rules = (
        'kind Card: one, other\nshow card in Card:\n    art "photo.png"\nstate stock: pile of Card = 20 of each Card\n'
    )
    pdf = cards(rules, "--size", "25x40", "--bleed", 0) / "cards.pdf"
    [image] = PdfReader(pdf).pages[0].images
    assert pdf.read_bytes().count(b"/DCTDecode") == 1 and image.image.height == pytest.approx(296, abs=2)


def test_letters_in_a_drawing_are_not_set_in_the_cards_font(cards, tmp_path):
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 40"><text y="30" font-size="30">FOX</text></svg>'
    (art := tmp_path / "fox.svg").write_text(drawing)
    rules = f'kind Card: one\nshow Card:\n    art "{art.name}"\nstate stock: pile of Card = Card\n'
    [image] = PdfReader(cards(rules) / "cards.pdf").pages[0].images
    assert image.image.width == pytest.approx(2 * image.image.height, abs=2) and len(image.image.getcolors(2**16)) > 9


def test_art_that_is_a_whole_card_runs_on_into_the_bleed(decks_of, tmp_path):
    photograph(tmp_path / "whole.jpg", (50, 70))
    [[card]] = decks_of(
        'kind Card: one\nshow card in Card:\n    front "whole.jpg"\nstate stock: pile of Card = Card\n'
    ).values()
    assert [card.front.svg(bleed).count("<image") for bleed in (0, 3)] == [1, 2]


@pytest.mark.parametrize("repeats", [4, 30])
def test_long_text_fills_its_card_under_its_name(cards, repeats):
    name, text = "Hochwasserschutzanlagenbaumeisterin", "Each rival passes a lantern to the left. " * repeats + "End"
    page = PdfReader(cards(f'component c "Card": card labelled "{name}: {text}"\n', "--bleed", 0) / "cards.pdf").pages[
        0
    ]
    [card], runs = pictures(page), [one for one in words(page) if "Libertinus" not in one[5]]
    heading, body = ([one for one in runs if ("Bold" in one[5]) == is_bold] for is_bold in (True, False))
    assert re.sub(r"[-\s]", "", "".join(one[0] for one in heading)) == name and letters_in(runs, card).endswith(
        text.replace(" ", "")
    )
    assert max(one[2] for one in heading) < card.top + 17 and body[-1][2] - body[0][2] > card.height * 0.55


def test_cards_that_are_shuffled_together_have_one_back(decks_of):
    kinds = "kind Coin: copper, silver\nkind Deed: smithy\nkind Card = Coin + Deed\n"
    listed = "".join(
        f'component {one.lower()}s "{one}":\n    for each card in {one}\n    card labelled "{{card}}"\n'
        for one in ("Coin", "Deed")
    )
    piles = "state stock: pile of Card = Coin\nstate spare: pile of Card = Deed\n"
    mixing = "setup:\n    move smithy from spare to stock\n"
    for rules in (
        kinds + listed + "state stock: pile of Card = Card\n",
        kinds + piles + mixing,
        kinds + listed + piles + mixing,
    ):
        [together] = decks_of(rules).values()
        assert together.total() == 3 and {said(card.back) for card in together} == {"Test"}
    apart = decks_of(kinds + listed + "state coins_left: pile of Coin = Coin\nstate deeds_left: pile of Deed = Deed\n")
    assert [{said(card.back) for card in deck} for deck in apart.values()] == [{"Coin"}, {"Deed"}]


def test_a_players_own_card_says_whose_it_is_and_there_are_enough_for_any_number(decks_of, cards):
    rules = 'component own "Card":\n    for each p in Player\n    card labelled "Veto: Stop a move." for p\n'
    [deck] = decks_of(rules, "2 to 3").values()
    assert [said(card.front) for card in deck.elements()] == [f"Veto Seat {seat} Stop a move." for seat in (1, 2, 3)]
    assert {said(card.back) for card in deck} == {"Test"}


def test_a_card_can_show_a_picture(decks_of):
    picture = 'picture plan "Plan {n}":\n    for each n in 1 to 2\n'
    picture += '    show grid across 1 to 2\n    mark n with disc labelled "Z"\n'
    [deck] = decks_of(picture + 'component plans "Map": card showing plan\n').values()
    assert [(card.front.name, "Z" in said(card.front)) for card in deck] == [("Plan 1", True), ("Plan 2", True)]


def test_only_its_own_unchanged_files_are_replaced_or_removed(cards):
    out = cards(THREE_DECKS)
    (out / "notes.txt").write_text("mine")
    (out / "png/ant-deck/ant1.png").write_text("painted over")
    before = {one: one.read_bytes() for one in out.rglob("*") if one.is_file()}
    assert "ant1.png is in the way" in cards(THREE_DECKS, "--size", "mini", fails=True)
    assert before == {one: one.read_bytes() for one in out.rglob("*") if one.is_file()}
    cards(ONE_CARD)
    assert sorted(one.name for one in out.glob("png/*/*")) == ["ant1.png", "back.png", "wish.png"]
    assert (out / "notes.txt").read_text() == "mine" and (out / "png/ant-deck/ant1.png").read_text() == "painted over"


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        ("", (), "error[no-cards]: Test has no cards"),
        (ONE_CARD, ("--size", "pokr"), "`pokr` is not a size"),
        (ONE_CARD, ("--size", "10x400"), "from 15 to 180 millimetres"),
        (ONE_CARD, ("--size", "180x180", "--bleed", 10), "doesn't fit on A4"),
        (ONE_CARD, ("--bleed", "nan"), "--bleed can be from 0 to 10"),
        (ONE_CARD, ("--players", 9), "players"),
    ],
)
def test_a_mistake_is_told_and_nothing_is_written(cards, tmp_path, rules, options, message):
    assert message in cards(rules, *options, fails=True) and not (tmp_path / "out").exists()


def test_a_folder_that_cant_be_written_and_a_missing_typst_are_told(cards, tmp_path, monkeypatch):
    (tmp_path / "file").write_text("mine")
    assert "name another folder with --out" in cards(ONE_CARD, out=tmp_path / "file/cards", fails=True)
    monkeypatch.setattr(press, "find_spec", lambda _: None)
    assert "error[no-typst]" in cards(ONE_CARD, fails=True)


@pytest.mark.slow
def test_tiles_that_are_laid_are_printed_with_backs(fuzznet, root, tmp_path):
    assert fuzznet("cards", root / "docs/examples/carcassonne", "--dpi", 30).returncode == 0
    pages = PdfReader(tmp_path / "cards/cards.pdf").pages
    fronts, backs = ([one for page in pages[side::2] for one in pictures(page)] for side in (0, 1))
    assert len(fronts) == len(backs) == 72 and {(round(one.width), round(one.height)) for one in fronts} == {(45, 45)}

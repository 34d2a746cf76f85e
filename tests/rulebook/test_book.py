"""From prose, editions and reports to pages."""

import json
import re

import pytest

from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.files.reading import source_from_text
from fuzznet_rules.language.ruleset import check_rules, read_rules
from fuzznet_rules.rulebook.pages.publication import publish
from fuzznet_rules.rulebook.site.building import build_site
from fuzznet_rules.verify.reports.model import ExampleResult, Notice

WIN = {"moves": ["take 2", "take 2"]}


def test_headings_start_pages_and_clashing_names_stay_apart(nim, book_of):
    book = book_of(nim("> # Welcome\n\n> # Index\n\n> # FAQ\n\n> # Правила\n\n> # ../../x\n\n> # Play\n\n> # Play\n"))
    names = ["index", "index_1", "faq_1", "part", "x", "play_1", "play_2", "quick-reference", "verified", "play"]
    assert list(book.pages) == [f"{name}.md" for name in names]


def test_a_game_without_headings_has_a_page_with_its_source(nim, book_of, read):
    page = book_of(nim()).pages["index.md"]
    assert read(page).startswith("# Nim") and "Take one or two of the 4 stones." in read(page)
    assert 'id="rule-turn"' in page and '<span class="k">choose</span>' in page and "choose" not in read(page)


def test_tables_in_prose(nim, book_of):
    page = book_of(nim("> {cost_by_size}\n>\n> {grid}\nlet cost_by_size = [4, 7]\nlet grid = {2: [5], 3: [5, 1]}"))
    rows = [re.findall(r"<t[hd][^>]*>(.*?)</t", row) for row in re.findall("<tr>(.*?)</tr>", page.pages["index.md"])]
    assert rows[:2] == [["Size", "1", "2"], ["Cost", "4", "7"]]
    assert rows[2:] == [["", "1", "2"], ["<strong>2</strong>", "5", ""], ["<strong>3</strong>", "5", "1"]]


def test_the_columns_of_a_table_of_lists_are_not_mistaken_for_its_rows(nim, book_of, read):
    page = book_of(nim("> {points_by_players}\nlet points_by_players = {2: [5, 3], 3: [5, 3, 2]}")).pages["index.md"]
    assert "Players 1st 2nd 3rd 2 5 3 3 5 3 2" in read(page)


def test_prose_that_depends_on_the_player_count_is_told_for_each(nim, book_of, read):
    page = book_of(nim("> Deal {if players == 2 then 7 else 5} cards.\n", players="2 to 5")).pages["index.md"]
    assert "With 2 players: Deal 7 cards. With 3 to 5 players: Deal 5 cards." in read(page)


def test_an_answer_follows_its_setting(nim, book_of, read):
    for value, answer in (("true", "Yes, by a close call."), ("false", "No, by a close call.")):
        rules = nim(f'setting may = {value}\n> {{may}}, by a {{close_call}}.\nruling r "May I?"\nkind K: close_call')
        assert answer in read(book_of(rules).pages["faq.md"])


def test_links_find_their_page(nim, book_of):
    page = book_of(nim("> # One\n> [a](#two) [b](#deep) [c](#rule-turn)\n\n> # Two\n> ## Deep\n")).pages["index.md"]
    assert re.findall('href="(.*?)"', page) == ["two.html", "two.html#deep", "two.html#rule-turn"]


@pytest.mark.parametrize("target", ["#nowhere", "other.pdf", "//example.org/x"])
def test_a_broken_link_is_a_located_error(nim, book_of, target):
    with pytest.raises(RulesError, match=r"nim.rules:5:1: error\[broken-link\]"):
        book_of(nim(f"> See [this]({target}).\n"))


def test_an_edition_shows_inherited_words_and_pictures_that_its_numbers_change(nim, book_of, read):
    editions = """
        > Worth {bonus}.

        let bonus = 1
        edition short "Short game"
        edition long "Long game" extends short:
            replace setting heap = 9
            remove bonus
    """
    pages = book_of(nim(after=editions)).pages
    assert "Heap is 9." in read(pages["edition-long.md"]) and "of the 9 stones" in read(pages["edition-long.md"])
    assert pages["edition-long.md"].count("Stone at column") == 9 and "Worth" not in pages["edition-long.md"]
    assert "of the 4 stones" in read(pages["index.md"]) and "9 stones" not in read(pages["index.md"])
    assert "of the 9 stones" in read(pages["edition-long/index.md"]) and "Worth" not in pages["edition-long/index.md"]


def test_a_report_that_holds_is_published_with_its_game(nim, book_of):
    book = book_of(nim(), WIN)
    assert not book.objections and not any("Draft." in page for page in book.pages.values())
    assert 'href="games-standard-2.html?game=second-can-win"' in book.pages["verified.md"]
    assert "The game is over: the heap is empty. Seat 2 wins." in book.pages["games-standard-2.md"]


PLACE = {"edition": "standard", "players": 2, "settings": {}, "file": "nim.rules", "line": 1}


@pytest.mark.parametrize(
    ("result", "fields", "trouble", "shown"),
    [
        (WIN, {"rules_digest": "0" * 64}, "stale", False),
        (WIN, {"complete": False}, "stale", False),
        ({"moves": ["take 3"]}, {}, "stale", False),
        ({"verdict": "refuted", "outcome": "failed"}, {}, "failing", True),
        ({"verdict": "unknown", "outcome": "undecided"}, {}, "undecided", True),
        (WIN, {"problems": [Notice(message="no set-up", file="nim.rules", line=1)]}, "failing", True),
        (WIN, {"examples": [ExampleResult(**PLACE, example="x", passed=False)]}, "failing", True),
    ],
)
def test_any_other_report_makes_every_page_a_draft(nim, book_of, result, fields, trouble, shown):
    book = book_of(nim(), result, **fields)
    assert [objection.trouble for objection in book.objections] == [trouble]
    assert all("This rulebook is not verified" in page for page in book.pages.values())
    assert ("Seat 2 can win" in "".join(book.pages.values())) == shown


def test_an_example_that_fails_is_not_drawn_whatever_the_report_says(nim, book_of, read):
    book = book_of(nim(after='example "Wrong":\n    play take 1\n    expect left == 0'), WIN)
    assert [objection.trouble for objection in book.objections] == ["failing"]
    assert "This example fails" in read(book.pages["index.md"]) and "Before" not in read(book.pages["index.md"])


def test_claims_are_grouped_and_a_never_claim_says_never(nim, book_of, read):
    claims = 'never negative "The heap is negative": left < 0\nalways big "It is big":\n    known finding\n    left > 1'
    never = {"claim": "negative", "title": "The heap is negative", "verdict": "proved"}
    finding = {"claim": "big", "title": "It is big", "verdict": "refuted", "known_finding": True, **WIN}
    findings, _, rest = read(book_of(nim(after=claims), never, finding).pages["verified.md"]).partition("## Claims")
    assert "Known findings" in findings and "It is big" in findings and "Never: The heap is negative" in rest
    assert "False. Always: It is big" in rest


def test_prose_in_a_file_of_claims_heads_its_claims(nim_text, book_of, read, tmp_path):
    (tmp_path / "a.rules").write_text(nim_text("> # Nim\n"))
    (tmp_path / "b.rules").write_text('> ## Is it small?\n\nalways small "It is small": left < 9\n')
    pages = book_of(read_rules(tmp_path), {"claim": "small", "title": "It is small", "verdict": "proved"}).pages
    assert re.search(r"## Is it small\?.*It is small", read(pages["verified.md"])) and "small" not in pages["index.md"]


SCRIPTS = """
    > # Правила игры
    >
    > See [ход](#ваш-ход), [得点](#得点計算), [नियम](#खेल-के-नियम) and [Größe](#größe).
    >
    > ## Ваш ход
    >
    > # 得点計算
    >
    > ## खेल के नियम
    >
    > ## Größe
"""


def test_anchors_are_in_the_headings_own_script(nim, book_of):
    site = build_site(book_of(nim(SCRIPTS)))
    links = re.findall(r'href="(.*?)"', re.search(r"<p>See .*?</p>", site["index.html"].decode())[0])
    assert links == ["index.html#ваш-ход", "part.html", "part.html#खेल-के-नियम", "part.html#größe"]


def test_rules_with_no_quick_reference_get_one_that_gives_the_order_of_play(nim, book_of, read):
    page = read(book_of(nim("> # Nim")).pages["quick-reference.md"])
    for words in (
        "Nim",
        "Turns go round from seat 1.",
        "Take one or two of the 4",
        "The heap is empty",
    ):
        assert words in page


def test_odds_that_have_no_order_are_not_joined_and_say_what_they_stand_for(nim, book_of, read):
    odds = """
        kind Size: few, many
        let stones_for = {few: 1, many: 3}
        odds finishing "Finishing":
            for each size in Size
            given: left = stones_for[size]
            goal left == 0
    """
    page = book_of(nim(after=odds)).pages["odds.md"]
    assert "few (1) 100% many (3) 0%" in read(page).replace(".0%", "%")
    assert all(
        len(set(re.findall(r"[ML]([0-9.]+) ", line))) == 1 for line in re.findall('class="line" d="(.*?)"', page)
    )
    assert page.count('class="line"') == 2


def test_an_example_is_told_in_words_and_its_row_of_cards_is_refilled(nim, book_of, read):
    cards = """
        kind Card: red, green, blue
        deck cards of Card, 1 face up
        after each turn:
            for card in face_up(cards): discard card from cards
            refill cards
        example "One stone":
            play take 1
    """
    page = read(book_of(nim(after=cards)).pages["index.md"])
    assert re.search(r"Seat 1 chooses to take: stones 1. Drawn from the cards: \w+\.", page)


def test_a_witness_opens_at_its_moment_and_an_old_report_opens_at_the_end(nim, book_of):
    for fields, wanted in (
        ({"moment": 1, "why": "Two are left."}, (1, "Seat 2 can win. Two are left.")),
        ({}, (2, "Seat 2 can win.")),
    ):
        page = book_of(nim(), WIN | fields).pages["games-standard-2.md"]
        [game] = json.loads(re.search('<script type="application/json">(.*?)</script>', page)[1])["games"]
        assert (game["moment"], game["why"]) == wanted


def test_a_known_finding_says_where_it_is_false(nim, book_of, read):
    rules = nim(after='edition one\nedition two\nalways big "It is big":\n    known finding\n    left > 1')
    finding = {
        "claim": "big",
        "title": "It is big",
        "verdict": "refuted",
        "known_finding": True,
        "edition": "two",
        **WIN,
    }
    assert "It is big (false in: Two)" in read(book_of(rules, finding).pages["verified.md"])


def test_an_example_for_another_edition_is_only_in_that_book(nim, book_of, read):
    more = """
        edition usual "Usual"
        edition long "Long" extends usual:
            setting _spare = 1

        > See [the opening](#example-opening).

        > A first move.
        example "Opening":
            edition long
            play take 1
    """
    book = book_of(nim(after=more))
    assert "See the opening." in read(book.pages["index.md"]) and "example-opening" not in book.pages["index.md"]
    assert b'id="example-opening"' in build_site(book)["edition-long/index.html"]


def test_a_link_to_claims_that_have_no_verdicts_leads_to_their_page(report_for):
    rules = 'language 1\ngame "G"\nplayers 2\n> # G\n> See [why](#safety).\nturn: choose go\n'
    claims = '> ## Safety\n\npossible ends "Ends": game_over\n'
    checked = check_rules([source_from_text("a.rules", rules), source_from_text("b.rules", claims)])
    site = build_site(publish(checked, report_for(checked)))
    assert b'href="verified.html#safety"' in site["index.html"] and b'id="safety"' in site["verified.html"]

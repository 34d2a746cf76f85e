"""A reader finds a rule, lands on it, and is told of it in the game's own words."""

import pytest

from fuzznet_rules.language.ruleset import read_rules
from tests.rulebook.test_browser import search

PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 720}
IS_UNCOVERED = """(one) => {
    const box = one.getClientRects()[0];
    return one.contains(document.elementFromPoint(box.left + 5, box.top + 5));
}"""


def test_on_a_phone_a_result_on_the_same_page_is_scrolled_to(page, site):
    page.set_viewport_size(PHONE)
    page.goto((site / "test-model.html").as_uri())
    for words, anchor in (("failing a test", "#failing-a-test"), ("reroll", "#clean-data"), ("reroll", "#clean-data")):
        page.evaluate("scrollBy(0, 900)")
        page.click('.md-header__button[for="__search"]')
        page.wait_for_selector("body[data-md-scrolllock]", state="attached")
        search(page, words).click()
        page.wait_for_selector("body:not([data-md-scrolllock])", state="attached")
        assert page.locator(anchor).evaluate(IS_UNCOVERED)


def test_each_result_has_a_line_of_its_text(page, site):
    page.goto((site / "index.html").as_uri())
    assert "you take exactly one action" in search(page, "can I take another turn?").inner_text()
    assert "no test can use it" in search(page, "can I test a blocked path?").inner_text()
    assert "Yes." in search(page, "can I train on a blocked path?").inner_text()
    search(page, "game end and scoring")
    assert all(text.strip() for text in page.locator(".md-search-result__link .excerpt").all_text_contents()[:5])


def test_another_turn_is_looked_for_in_the_rule_that_gives_one(book_of, root):
    [volume] = book_of(read_rules(root / "docs/examples/kalah")).volumes[:1]
    [entry] = [one for one in volume.search if "go again" in one.words]
    assert "take another turn" in entry.text


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_a_link_to_a_claim_leaves_its_row_in_view(page, site, size):
    page.set_viewport_size(size)
    page.goto((site / "verified.html").as_uri())
    page.add_style_tag(content=".claims tbody th { padding-bottom: 200vh !important; }")  # As if many rows followed.
    page.evaluate("location.hash = document.querySelector('.claims .target').id")
    page.evaluate(
        """() => {
            const row = document.querySelector(".claims tbody tr"), above = row.cloneNode(true);
            above.querySelector(".target").remove();
            row.before(above);
            document.querySelector(":target").scrollIntoView();
        }"""
    )
    assert page.locator("tr:has(:target) summary").evaluate(IS_UNCOVERED)


def test_differences_go_by_titles(nim, book_of, read):
    added = """
        let hidden_helper = 1
        state spare: flag

        > ## Taking a breather
        >
        > Do nothing.
        action idle:
            require secret_guard: left > hidden_helper
        action dawdle_on:
            require other_guard: left > 0

        > ## Hurrying on
        >
        > Do it fast.
        action rush_job:
            spare = true

        > Be quick.
        score inner_bonus "Prize for speed" = 0
        end inner_ending "the bell rings" at once when spare
        edition usual
        edition odd extends usual:
            remove inner_bonus, rush_job, other_guard
            replace let hidden_helper = 2
            replace end inner_ending "the gong sounds" at once when spare
        """
    source = book_of(nim(after=added)).pages["edition-odd.md"]
    page = read(source)
    for words in ("Prize for speed", "The gong sounds", "Hurrying on", "A condition of “Taking a breather”"):
        assert words in page
    assert not any(word in page.lower() for word in ("inner", "helper", "guard", "rush"))
    assert "hidden_helper" in source


def test_the_quick_reference_has_the_conditions_of_a_move(book_of, read, root):
    page = read(book_of(read_rules(root / "docs/examples/hearts")).pages["quick-reference.md"])
    assert "costs points in the first trick" in page and "lead a heart until" in page


def test_the_quick_reference_has_the_steps_of_a_procedure_once(nim, book_of, read):
    added = """
        procedure tidy_up():
            > Sweep the table.
            step sweeping:
                taker = taker
        after each turn tidying:
            tidy_up()
            tidy_up()
        """
    assert read(book_of(nim(after=added)).pages["quick-reference.md"]).count("Sweep the table.") == 1

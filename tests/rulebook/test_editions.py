"""Each edition is a whole book."""

import re

import pytest

from fuzznet_rules.language.files.reading import source_from_text
from fuzznet_rules.language.ruleset import check_rules
from fuzznet_rules.rulebook.site.building import build_site

RULES = """
language 1
game "Walk"
players 2
edition full "Full game"

> # Walk
>
> Walk to the end, or [leap](#leaping).
>
> A leap is {reach} long.
>
> - Walk.
> - Leap by {reach}.

state place: 0 to 20

> # Walking

turn:
    take an action

> ## Steps
>
> Go on by one.
action walk:
    place = min(place + 1, 20)
also called "stroll"

> Yes.
ruling walking_home "May I walk home?"

example "A step":
    play walk
    expect place == 1

> # Leaping
>
> Leaping is quick.

let reach = 3

> Go on by {reach}.
action leap:
    place = min(place + reach, 20)

example "A leap":
    play leap

> # The end

> Reach 20.
end home at once when place == 20

> The first line.
score near = place

> Leap often.
passage advice

> To go on by {reach}.
term leap_term "Leap"

edition slow "Slow game" extends full:
    remove leap, reach, leap_term

    > Go on by two.
    replace action walk:
        place = min(place + 2, 20)

    > No.
    ruling going_back "May I go back?"

    > The second line.
    score far = 20 - place

    > Walk often.
    replace passage advice

    example "A long step":
        play walk
        expect place == 2

edition plain "Plain game" extends full:
    remove advice

odds arriving "Arriving":
    edition slow
    goal place == 2
"""


@pytest.fixture(scope="module")
def published(book_of):
    return book_of(check_rules([source_from_text("walk.rules", RULES)]))


@pytest.fixture(scope="module")
def slow(published, read):
    book = published.books[1]
    return " ".join(read(published.pages[f"{page.name}.md"]) for page in book.rules + book.reference)


def test_a_book_has_its_own_rules_in_reading_order(slow):
    wanted = ["## Steps", "Go on by two.", "May I go back?", "May I walk home?", "Reach 20.", "The first line."]
    wanted += ["The second line.", "Walk often."]
    assert [words for _, words in sorted((slow.index(words), words) for words in wanted)] == wanted


def test_what_an_edition_lacks_is_not_in_its_book(published, slow):
    assert not re.search("Leap|Go on by one|A leap|A step", slow)
    assert "edition-slow/leaping.md" not in published.pages and "edition-plain/leaping.md" in published.pages
    assert "or leap." in slow and "leaping" not in published.pages["edition-slow/index.md"] and " Walk. " in slow


def test_what_is_left_out_is_warned_of(published):
    found = [(one.code, one.span.line, "Slow game" in one.message) for one in published.library.warnings]
    assert found == [("left-out", line, True) for line in (11, 14, 33, 47)]


def test_an_inherited_example_is_shown_where_it_holds(published, slow):
    assert "A step" in published.pages["edition-plain/walking.md"] and "A long step" in slow


def test_the_first_book_leaves_out_what_only_the_others_have(published, read):
    assert "going_back" not in published.pages["faq.md"] and "odds.md" not in published.pages
    assert "May I go back?" in read(published.pages["edition-slow/faq.md"])
    assert "Arriving" in read(published.pages["edition-slow/odds.md"])


def test_each_book_has_its_own_menu_and_search(published):
    site = build_site(published)
    menu = re.search(r'aria-label="Menu".*?</nav>', site["edition-slow/faq.html"].decode(), re.DOTALL)[0]
    assert 'href="walking.html"' in menu and "leaping" not in menu and 'href="../index.html"' in menu
    index = site["edition-slow/search/search_index.json"].decode()
    assert "Go on by two" in index and "stroll" in index and "Leap" not in index

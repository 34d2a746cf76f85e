"""Cards, secrets and hexagons in `play.html` and in the viewer."""

import re
from functools import cache
from pathlib import Path

import pytest

from fuzznet_rules.game.positions import load
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.rulebook.play.links import play_address
from tests.rulebook.playing import MARKUP, PHONE, SETTLED, downloaded, in_menu, is_over, log, press, start, tap, uncover

EVERY_STATE_OF_THE_PAGE = """(markup) => {
    window.states = new Set();
    const note = () => states.add(markup());
    new MutationObserver(note).observe(document, { subtree: true, childList: true, attributes: true });
}"""


def deal(*cards):
    return [f"draw stock {card}" for card in cards]


MELDS = deal("ace", "ace", "bell", "crown", "bell", "bell", "crown", "crown")


@pytest.fixture(scope="module")
def sites(site_of, root):
    def path(name):
        return own if (own := Path(__file__).with_name(f"{name}.rules")).exists() else root / "docs/examples" / name

    return cache(lambda name: (*site_of(read_rules(path(name))), path(name)))


@pytest.fixture
def opened(page, sites):
    def open_at(name, moves, seats):
        published, folder, _ = sites(name)
        links = published.library.play_links
        variant = next(one for one in links.starts if one.players == seats.count(",") + 1)
        page.goto("about:blank")
        page.goto(f"{folder.as_uri()}/" + play_address(links.fields(variant) | {"seats": seats, "seed": "1"}, moves))
        page.wait_for_selector(SETTLED)

    return open_at


def throws(own, first, other, shade):
    return [f"throw {one}" for one in (first, own, other, other)] + [f"daub {shade}", f"throw {first}"]


@pytest.mark.parametrize(
    ("name", "seats", "one", "alike", "different"),
    [
        (
            "kuhn_poker",
            "person,random",
            [*deal("jack", "queen"), "bet", "fold"],
            [*deal("jack", "king"), "bet", "fold"],
            [*deal("queen", "king"), "bet", "fold"],
        ),
        (
            "melds",
            "random,person",
            [*MELDS, "peek", *deal("ace", "bell")],
            [*deal("crown", "bell", "crown", "ace"), *MELDS[4:], "peek", *deal("crown", "ace")],
            [*MELDS[:7], *deal("ace"), "peek", *deal("ace", "bell")],
        ),
        (
            "partners",
            "random,person,random,random",
            throws("zebra", "walrus", "zebra", 1),
            throws("zebra", "walrus", "quokka", 1),
            throws("zebra", "quokka", "zebra", 1),
        ),
    ],
    ids=["a hand", "a look at the stock", "moves at the same time"],
)
def test_games_that_differ_only_in_secrets_make_the_same_page_at_every_moment(
    page, opened, name, seats, one, alike, different
):
    page.add_init_script(f"({EVERY_STATE_OF_THE_PAGE})({MARKUP})")
    states = []
    for moves in (one, alike, different):
        opened(name, moves, seats)
        page.click("[data-do=undo]", force=True)
        is_over(page)
        states.append([state for state in page.evaluate("[...states]") if "mat" in state])
    assert states[0] and states[0] == states[1] != states[2]


def test_the_table_is_covered_between_people_and_each_sees_what_they_missed(page, opened):
    def cards():
        return set(re.findall(r"\b(?:jack|queen|king)\b", page.inner_html(".in-play").lower()))

    opened("kuhn_poker", deal("queen", "king"), "person,person")
    assert "Pass the device to seat 1" in page.inner_text(".cover") and not cards()
    uncover(page, 1)
    assert cards() == {"queen"}
    press(page, "Bet")
    assert "You bet." in page.inner_text(".feed") and cards() == {"queen"} and not page.locator(".legal").count()
    press(page, "Cover the table")
    assert "Pass the device to seat 2" in page.inner_text(".cover") and not cards()
    assert "Seat 1 bets." in page.inner_text(".cover")
    uncover(page, 1)
    assert cards() == {"queen"}
    uncover(page, 2)
    assert page.inner_text(".feed").split() == ["Your", "hand:", "King", "added.", "Seat", "1", "bets."]
    assert cards() == {"king"}
    page.reload()
    page.wait_for_selector(".cover .main")
    assert not cards()
    uncover(page, 2)
    page.click("[data-do=undo]")
    assert "Pass the device to seat 1" in page.inner_text(".cover") and not cards()


def test_people_who_choose_at_once_take_turns_at_the_screen(page, opened):
    opened("partners", [], "person,person,random,random")
    for seat, sign in ((1, "quokka"), (2, "zebra")):
        uncover(page, seat)
        assert "quokka" not in page.inner_text(".feed") + "".join(log(page))
        press(page, sign)
    is_over(page)
    assert "You can see seat 1's spent: 2." in page.inner_text(".feed")
    page.click("[data-do=menu]")
    assert page.locator(".menu .scores td").all_inner_texts() == ["", "?", "0", "?", "?", *"????"]
    assert page.inner_text(".contest") == "The odd seats: seats 1 and 3. Even: seats 2 and 4. The lowest score wins."
    in_menu(page, "Close")
    press(page, "Cover the table")
    assert "can see" not in page.inner_html(".in-play") and "<td" not in page.inner_html(".in-play")


def test_bots_alone_show_everything_and_what_is_saved_says_that_it_holds_secrets(page, opened, sites):
    opened("kuhn_poker", deal("queen", "king"), "mcts,honest")
    assert is_over(page) and not page.is_visible(".cover") and "Payoff" in page.inner_text(".result")
    assert log(page)[0].startswith("2 cards are drawn.") and "King added" in log(page)[0]
    in_menu(page, "Copy link")
    page.wait_for_selector(".done:has-text('every secret'):has-text('only on this computer')")
    lines = Path(downloaded(page)).read_text(encoding="utf-8").splitlines()
    position = load(sites("kuhn_poker")[2]).start()
    for move in lines[lines.index("") + 1 :]:
        position = position.play(move)
    assert "every secret" in lines[1] and position.is_over


def test_several_cards_are_chosen_with_their_copies(page, opened):
    opened("melds", MELDS, "person,random")
    assert page.locator(".others").get_by_role("img", name="4 cards, face down").count() == 1
    press(page, "Meld")
    cards = page.locator(".near [aria-pressed]")
    assert [one.get_attribute("aria-label") for one in cards.all()] == ["Ace", "Ace", "Bell", "Crown"]
    assert not page.locator(".choices [aria-pressed]").count()
    for number in range(4):
        tap(page, cards.nth(number))
    assert "no more than 3 can be chosen" in page.inner_text(".refusal") and "(3 chosen)" in page.inner_text(".prompt")
    press(page, "Done")
    assert "an ace never goes with a bell" in page.inner_text(".refusal")
    press(page, "bell", "crown", "Done")
    assert log(page)[1].startswith("You choose to meld: cards ace, ace and crown.")
    page.reload()
    assert "cards ace, ace and crown" in log(page)[1]


def test_changes_to_the_order_of_play_are_shown(page, opened):
    moves = [*MELDS, *deal("ace", "ace", "bell", "crown"), "gamble", "coin 1", "turn_round"]
    opened("melds", moves, "random,person,random")
    assert "Out" in page.inner_text("[data-seat='1']") and "Play is reversed" in page.inner_text(".middle")
    assert log(page)[2] == "By chance, coin, in secret. Turns: 2; seat 1 is out."


def test_a_hexagon_is_tapped_on_a_phone(page, sites):
    page.set_viewport_size(PHONE)
    start(page, f"{sites('hex')[1].as_uri()}/play.html", "person", "person", edition="small")
    for number in (4, 3, 6, 5, 2):
        is_over(page)
        tap(page, page.locator("polygon.cell").nth(number))
    assert log(page) == [
        f"Seat {at % 2 + 1} plays {cell}." for at, cell in enumerate(["b 2", "b 1", "c 1", "b 3", "a 3"])
    ]
    assert page.locator(".border.seat-1").count() == page.locator(".border.seat-2").count() == 2
    assert "Seat 1 wins" in page.inner_text(".prompt")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_the_viewer_shows_everything_or_takes_a_side(page, sites):
    page.goto(f"{sites('kuhn_poker')[1].as_uri()}/games-standard-2.html?move=2")

    def cards():
        shown = "".join(page.inner_html(part) for part in (".controls", ".beside")).lower()
        return [card for card in ("jack", "queen", "king") if card in shown]

    assert cards() == ["jack", "queen", "king"]
    page.select_option("p.side select", "1")
    assert cards() == ["jack"] and page.text_content(".move") == "draw stock ?" and page.url.endswith("move=2&seat=1")
    page.goto(page.url.replace("seat=1", "seat=2"))
    assert (
        cards() == ["queen"]
        and page.get_by_role("group", name="Stock").get_by_role("img", name="1 card, face down").count() == 1
    )

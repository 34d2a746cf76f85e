"""Playing on the table: what is offered where, what stays to be seen, and that no move is lost or doubled."""

import re
from random import Random

import pytest

from fuzznet_rules.game.positions import load
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.rulebook.play.links import play_address
from tests.rulebook.playing import (
    PHONE,
    SIDEWAYS,
    choices,
    in_menu,
    is_over,
    log,
    on_offer,
    play_out,
    point_at,
    press,
    tap,
    uncover,
    waiting,
)

pytestmark = pytest.mark.xdist_group("table_in_the_page")
LOVE = [f"draw stock {card}" for card in ("King", "Baron", "Baron", "Prince", "Priest", "Princess", "Guard")]


@pytest.fixture(scope="module")
def link(example):
    def address(name, seats, moves=()):
        published, folder = example(name)
        links = published.library.play_links
        variant = next(one for one in links.starts if one.players == seats.count(",") + 1)
        return f"{folder.as_uri()}/" + play_address(links.fields(variant) | {"seats": seats, "seed": "1"}, moves)

    return address


@pytest.fixture
def phone(browser):
    with browser.new_page(viewport=PHONE, has_touch=True, reduced_motion="reduce") as page:
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        yield page
        assert faults == []


def test_a_double_tap_or_click_or_a_held_key_is_one_move(phone, link):
    phone.goto(link("connect_four", "person,person"))
    is_over(phone)
    place = point_at(phone, phone.locator(".target.legal").nth(3))
    phone.mouse.dblclick(*place)
    assert len(log(phone)) == 1
    touch = phone.context.new_cdp_session(phone)
    phone.evaluate("addEventListener('click', () => (window.clicks = (window.clicks ?? 0) + 1), true)")
    now = phone.evaluate("Date.now() / 1000") + 1
    for later, phase in enumerate(["touchStart", "touchEnd"] * 2):
        points = [{"x": place[0], "y": place[1]}] * (phase == "touchStart")
        touch.send("Input.dispatchTouchEvent", {"type": phase, "touchPoints": points, "timestamp": now + later / 20})
    phone.wait_for_function("window.clicks === 2")
    assert len(log(phone)) == 2
    phone.locator(".target.legal").first.focus()
    for _ in range(3):
        phone.keyboard.down("Enter")
    assert len(log(phone)) == 3


def test_no_move_is_lost_to_a_reload_an_anchor_or_the_menu(page, link):
    page.goto(address := link("connect_four", "person,person"))
    is_over(page)
    with page.expect_navigation(wait_until="load", url=lambda _: True):
        page.evaluate("""() => {
            document.querySelector(".target.legal").dispatchEvent(new MouseEvent("click", { bubbles: true }));
            location.reload();
        }""")
    assert len(moves := log(page)) == 1
    page.evaluate("location.hash = 'top'")
    page.wait_for_url("**moves=**")
    assert log(page) == moves
    page.click(".bar .book")
    page.get_by_role("link", name="Play in the browser").last.click()
    assert log(page) == moves
    in_menu(page, "New game")
    page.reload()
    page.get_by_role("link", name="after 1 move").click()
    assert log(page) == moves
    page.goto("about:blank")
    page.goto(
        address.partition("moves=")[0] + link("connect_four", "person,person", ["drop 2"]).split("&seed=1&")[1] + ")."
    )
    assert log(page) == ["Seat 1 drops a disc into column 2."]


def test_my_move_stays_above_the_reply_and_the_log_is_folded_away(page, link):
    page.goto(link("connect_four", "person,random"))
    press(page, "column 4")
    is_over(page)
    assert page.inner_text(".own") == "You drop a disc into column 4." and page.inner_text(".since").startswith(
        "Seat 2 drops"
    )
    assert page.inner_text(".prompt").startswith("Your move") and not page.is_visible(".log") and not choices(page)


def test_a_friends_link_tells_all_of_their_turn(phone, link):
    turn = [one for face in (2, 3, 4, 5) for one in ("roll", f"face {face}")]
    phone.goto(link("pig", "person,person", [*turn, "stop"]))
    is_over(phone)
    assert re.findall(r"shows (\d)", phone.inner_text(".feed")) == [*"2345"]
    assert phone.evaluate("[document.querySelector('.since')].every((one) => one.scrollHeight <= one.clientHeight + 1)")


@pytest.mark.parametrize("size", [PHONE, SIDEWAYS], ids=["upright", "sideways"])
def test_a_piece_is_tapped_and_then_where_it_goes(phone, link, size):
    phone.set_viewport_size(size)
    phone.goto(link("chess", "person,person", ["move a2 a3", "move a7 a6"]))
    assert len(on_offer(phone)) == 11 and not choices(phone)
    assert phone.locator(".main .paper").bounding_box()["height"] > 0.85 * min(size.values())
    press(phone, "a3")
    assert on_offer(phone) == ["A4"] and len(log(phone)) == 2
    tap(phone, phone.locator(".main .cell").nth(6))
    assert on_offer(phone) == ["F3", "H3"]
    tap(phone, phone.locator(".main .cell").nth(22))
    assert phone.inner_text(".refusal").startswith("Move is not allowed: it can't go there.")
    press(phone, "f3")
    assert log(phone)[2] == "Seat 1 moves from g1 to f3."


def test_what_moves_is_shown_moving_unless_motion_is_reduced(page, link):
    page.add_init_script(
        "const old = Element.prototype.animate; window.moved = 0;"
        "Element.prototype.animate = function (...all) { moved++; return old.apply(this, all); }"
    )
    found = []
    for motion in ("no-preference", "reduce"):
        page.emulate_media(reduced_motion=motion)
        for name, seats, moves, taps in (
            ("chess", "person,person", [], ["e2", "e4"]),
            ("love_letter", "person,random", LOVE, ["Guard"]),
        ):
            page.goto("about:blank")
            page.goto(link(name, seats, moves))
            press(page, *taps)
            found.append(page.evaluate("moved") > 0)
    assert found == [True, True, False, False]


def test_hearts_has_red_suits_a_count_while_passing_and_the_whole_trick(phone, link):
    phone.goto(link("hearts", "person,duck,duck,duck", ["direction left"]))
    assert len(on_offer(phone)) == 13 and not choices(phone)
    for card in phone.locator(".near .card").all():
        is_red = card.locator("text").first.evaluate("one => getComputedStyle(one).fill") == "rgb(198, 36, 48)"
        assert is_red == card.get_attribute("aria-label").endswith(("hearts", "diamonds"))
    tap(phone, phone.locator(".card.legal").first)
    assert "That is 1 of 3" in phone.inner_text(".feed")
    while waiting(phone) != "seen":
        tap(phone, phone.locator(".card.legal").first)
    assert phone.locator(".trick .card").count() == 4 and re.search("takes? the trick", phone.inner_text(".feed"))
    assert phone.locator(".near .card").count() == 12
    assert play_out(phone, Random(1)) > 3 and phone.locator(".result tbody td").count() == 8
    assert phone.get_by_role("button", name="Play again").bounding_box()["y"] < PHONE["height"] - 30


def test_hanabi_asks_whether_to_play_or_discard(phone, link):
    phone.goto(link("hanabi", "person,careful"))
    press(phone, "Hand 2")
    assert (
        phone.locator(".choices button").all_inner_texts() == ["Play", "Discard", "\u2039 Back"]
        and len(log(phone)) == 1
    )
    press(phone, "Discard")
    assert "no hint token has been spent" in phone.inner_text(".refusal")
    colours = phone.locator(".others .card").evaluate_all(
        "all => all.map((one) => [one.ariaLabel.split('.')[0], one.querySelector('rect').style.fill].join())"
    )
    assert (
        len(set(colours))
        == len({one.split(",")[0] for one in colours})
        == len({one.partition(",")[2] for one in colours})
        > 1
    )


def test_love_letter_picks_the_only_target_and_waits_to_be_read(phone, link):
    phone.goto(link("love_letter", "person,person", LOVE))
    uncover(phone, 1)
    press(phone, "Priest")
    assert waiting(phone) == "handover" and "Princess" in phone.inner_text(".feed") and not phone.is_visible(".cover")
    phone.click("[data-do=undo]")
    assert len(on_offer(phone)) == 2
    press(phone, "Guard", "Princess")
    assert waiting(phone) == "seen" and "The guess is right. You win the round, and a token." in phone.inner_text(
        ".feed"
    )
    assert phone.get_by_role("group", name="Cards left out").get_by_role("img", name="Prince").count() == 1


def test_a_hover_or_a_long_press_shows_a_card_large_and_plays_nothing(phone, link):
    phone.goto(link("love_letter", "person,random", LOVE))
    is_over(phone)
    x, y = point_at(phone, phone.locator(".card.legal").first)
    touch = phone.context.new_cdp_session(phone)
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
    assert "Name a card other than the Guard" in phone.wait_for_selector(".large-card").text_content()
    assert phone.locator(".large-card").bounding_box()["height"] > 300
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    phone.wait_for_selector(".large-card", state="hidden")
    phone.locator(".card.legal").last.hover()
    assert "Priest" in phone.wait_for_selector(".large-card").text_content() and len(log(phone)) == 1


def test_a_large_board_is_zoomed_and_panned_without_a_move(phone, link):
    phone.goto(link("hex", "person,person"))
    is_over(phone)
    cell = phone.locator(".main .cell").nth(60)
    before = cell.bounding_box()
    for _ in range(2):
        phone.get_by_role("button", name="Zoom in").click()
    x, y = point_at(phone, cell)
    phone.mouse.move(x, y)
    phone.mouse.down()
    phone.mouse.move(x - 60, y, steps=3)
    phone.mouse.up()
    assert cell.bounding_box()["width"] > 2 * before["width"] and point_at(phone, cell)[0] == pytest.approx(
        x - 60, abs=2
    )
    assert log(phone) == []
    tap(phone, cell)
    assert log(phone) == ["Seat 1 plays f 6."]


def test_hexs_own_bot_blocks_a_chain(page, link, root):
    moves = [one for row in range(1, 11) for one in (f"place a {row}", f"place k {row}")][:-1]
    page.goto(link("hex", "person,central", moves))
    assert log(page)[-1] == "Seat 2 plays a 11." and "place a 11" in load(root / "docs/examples/hex").start().moves()


def test_a_reason_is_that_of_the_move_which_was_asked_about(page, site_of, write_rules):
    rules = """
        kind Good: wool, ore
        each player has held[Good]: 0 to 1
        turn:
            choose:
                sell(spare in Good):
                    require me.held[spare] > 0 else "{me} has no {spare}"
                rest(sort in Good): do nothing
    """
    published, folder = site_of(read_rules(write_rules(rules)))
    links = published.library.play_links
    page.goto(f"{folder.as_uri()}/" + play_address(links.fields(next(iter(links.starts))), []))
    press(page, "Why not", "Sell")
    assert page.inner_text(".refusal").startswith("Sell is not allowed. For one thing, you have no wool.")
    press(page, "Rest")
    assert "Rest: choose a good." in page.inner_text(".prompt")

"""What every seat is told in `play.html` when moves are taken back, or a seat changes hands."""

from pathlib import Path

import pytest

from fuzznet_rules.game.records.notices import taken_back
from fuzznet_rules.game.records.record import parse_record
from fuzznet_rules.language.files.reading import read_source, source_from_text
from fuzznet_rules.language.ruleset import check_rules
from fuzznet_rules.rulebook.play.links import play_address
from tests.rulebook.playing import downloaded, in_menu, is_over, log, press, uncover

RULES = """language 1
game "Drawing"
players 2
kind Card = 11 to 30
state stock: pile of Card = Card, seen by nobody
each player has hand: pile of Card, seen by owner
state pot: 0 to 1
turn:
    choose:
        take: draw from stock to me.hand
        wait: do nothing
        spill:
            require count(me.hand) == 2
            pot = sum card in next_player(me).hand: card
end done at once when count(me.hand) == 3
"""
FIRST_TWO = taken_back(0, "seat 1", ["take", "draw stock 11"]).words
TWO_TURNS = ["take", "draw stock 11", "take", "draw stock 12"]


@pytest.fixture(scope="module")
def link(site_of):
    published, folder = site_of(check_rules([source_from_text("drawing.rules", RULES)]))
    links = published.library.play_links
    fields = links.fields(next(iter(links.starts))) | {"seed": "1"}
    return lambda seats, moves=(): f"{folder.as_uri()}/" + play_address(fields | {"seats": seats}, moves)


def told(page, moves):
    page.wait_for_selector(f'.in-play[data-moves="{moves}"]:not([data-waiting=bot])')
    return page.locator(".told:visible:not(li)").inner_text() if page.locator(".told:visible").count() else ""


def test_an_undo_is_in_each_seats_log_and_in_the_link_and_the_record(page, browser, link):
    page.goto(link("person,person"))
    uncover(page, 1)
    press(page, "Take")
    assert told(page, 2) == ""
    page.click("[data-do=undo]")
    assert told(page, 0) == FIRST_TWO
    press(page, "Wait")
    press(page, "Cover the table")
    assert told(page, 1) == FIRST_TWO and "draw stock" not in page.inner_html(".in-play")
    address = page.url
    page.reload()
    with browser.new_page() as other:
        other.goto(address)
        for one in (page, other):
            uncover(one, 2)
            assert told(one, 1) == FIRST_TWO and log(one) == [FIRST_TWO, "Seat 1 chooses to wait."]
    located = parse_record(read_source(Path(downloaded(page))))
    [notice] = located.notices
    assert located.record.moves == ["wait"] and (notice.after, notice.words) == (0, FIRST_TWO)
    assert notice.undone.startswith("take; draw stock ")
    page.click("[data-do=undo]")
    assert told(page, 0) == f"{FIRST_TWO}\n{taken_back(0, 'seat 1', ['wait']).words}"


def test_back_takes_a_move_back_once_the_game_goes_on_from_there(page, link):
    page.goto(link("person,person"))
    uncover(page, 1)
    press(page, "Take")
    told(page, 2)
    page.go_back()
    assert told(page, 0) == FIRST_TWO
    page.go_forward()
    assert told(page, 2) == ""
    page.go_back()
    told(page, 0)
    page.reload()
    uncover(page, 1)
    press(page, "Wait")
    uncover(page, 2)
    assert told(page, 1) == FIRST_TWO


def test_a_look_ahead_in_another_tab_is_told(browser, link):
    with browser.new_context(reduced_motion="reduce") as tabs:
        page, other = tabs.new_page(), tabs.new_page()
        page.goto(link("person,person"))
        page.wait_for_url("**game=**")
        other.goto(page.url)
        uncover(other, 1)
        press(other, "Take")
        told(other, 2)
        other.close()
        uncover(page, 1)
        press(page, "Wait")
        uncover(page, 2)
        assert told(page, 1) == FIRST_TWO


def test_an_address_that_lags_behind_a_bot_takes_nothing_back(page, link):
    page.goto(lagging := link("person,random", ["take"]) + "&game=7")
    moves = log(page)
    page.goto("about:blank")
    page.goto(lagging)
    assert log(page) == moves and len(moves) > 2


def test_seeing_more_by_changing_who_plays_is_told(page, link):
    page.goto(link("person,random", TWO_TURNS))
    in_menu(page, "Who plays")
    seats = page.locator(".who select")
    seats.nth(1).select_option("mcts")
    assert told(page, 4) == ""
    seats.nth(1).select_option("person")
    assert told(page, 4) == "A person took over seat 2 from a bot, and can see what it sees."
    seats.nth(1).select_option("random")
    seats.nth(0).select_option("random")
    assert "Bots took over every seat, which showed every secret." in log(page)


@pytest.mark.parametrize(("seats", "is_spelled_out"), [("person,random", False), ("random,random", True)])
def test_a_fault_tells_a_person_no_secret(page, link, seats, is_spelled_out):
    page.goto(link(seats, [*TWO_TURNS, "take", "draw stock 13", "wait", "spill"]))
    assert is_over(page) and page.inner_text(".prompt").startswith("The rules break down here")
    assert ("12" in page.inner_text(".prompt")) == is_spelled_out

"""Playing in `play.html`, by tapping, clicking and typing."""

import re
import time
import zlib
from base64 import urlsafe_b64decode
from random import Random

import pytest

from fuzznet_rules.game.records.notices import taken_back
from fuzznet_rules.language.files.reading import source_from_text
from fuzznet_rules.language.ruleset import check_rules, read_rules
from fuzznet_rules.rulebook.play.links import play_address
from tests.rulebook.playing import (
    DESKTOP,
    PHONE,
    choices,
    is_over,
    log,
    on_offer,
    play_out,
    press,
    replayed,
    start,
    tap,
    tap_words,
)


@pytest.mark.parametrize(("size", "edition"), [(PHONE, "standard"), (DESKTOP, "online")], ids=["phone", "desktop"])
def test_a_whole_game_of_fuzznet_labs(page, site, fuzznet, root, size, edition):
    page.set_viewport_size(size)
    start(page, (site / "play.html").as_uri(), "person", "racer", edition=edition)
    is_over(page)
    page.goto(re.sub("seed=[0-9]+", "seed=1", page.url))
    assert play_out(page, Random(1), "Accept", "Test", "Train", "Design") > 10
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    result = re.search(r"The game is over: (.*)\. Scores", replayed(page, fuzznet, root / "spec"))[1]
    assert page.inner_text(".prompt").lower().endswith(f"{result}.".lower().replace("seat 1 wins", "you win"))
    assert page.locator(".result .total td").count() == 2
    press(page, "Play again")
    page.wait_for_selector(".in-play[data-waiting=person]")
    assert len(log(page)) < 9


def test_cards_slots_lines_and_dice_are_tapped_and_a_refusal_cites_its_rule(page, address):
    page.goto(f"{address}/train-model.html")
    page.get_by_role("link", name="Step through it").first.click()
    page.get_by_role("link", name="Play on from here").click()
    press(page, "column A")
    tap_words(page, "B1")
    assert page.inner_text(".refusal").startswith("Design is not allowed: B1 is outside the area of the column A card.")
    assert page.get_attribute(".refusal a", "href") == "design-model.html#rule-design"
    press(page, "Back")
    tap(page, page.get_by_role("group", name="Training cards").get_by_role("button", name="Dog"))
    assert page.inner_text(".prompt").endswith("Data: choose a node. Rule")
    tap_words(page, "A4")
    assert page.locator(".target.legal path").count() == 2
    tap(page, page.locator(".target.legal").first)
    tap_words(page, "A4")
    assert "A4 already holds 3 Data Tokens" in page.inner_text(".refusal")
    tap_words(page, "B3")
    assert log(page)[:4] == [
        "Seat 1 trains the dog on A4 B3 C4.",
        "Seat 1 adds a Data Token to A4.",
        "A4 overfits, and seat 1 blocks its line to B1.",
        "Seat 1 adds a Data Token to B3.",
    ]
    press(page, "Refresh", "Done")
    assert "you must discard at least one card" in page.inner_text(".refusal")
    press(page, "Bottom")
    tap(page, page.get_by_role("group", name="Test cards").get_by_role("button", name="Dog"))
    assert "(2 chosen)" in page.inner_text(".prompt") and choices(page) == ["Done"]
    press(page, "Done")
    assert "Seat 2 refreshes the market. From the Design row: bottom. From the Test row: dog." in log(page)


def test_an_arrangement_is_made_a_piece_at_a_time(page, site):
    start(page, (site / "play.html").as_uri(), "person", "person")
    press(page, "dog")
    assert on_offer(page) == ["Frog", "Fish", "Squirrel", "Rabbit"] and not choices(page)
    press(page, "fish", "rabbit", "frog")
    assert log(page) == ["Seat 1 stands the Animal Tokens in the order dog fish rabbit frog squirrel."]


def test_keeping_a_tests_dice_is_decided_with_the_figures_in_sight(page, site):
    page.goto((site / "edition-family/test-model.html").as_uri())
    page.get_by_role("link", name="Step through it").first.click()
    page.get_by_role("link", name="Play on from here").wait_for()
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    assert (page.url.count("edition-family/"), page.inner_text(".md-header__topic >> nth=0")) == (
        1,
        "FuzzNet Labs: Family Mode",
    )
    page.get_by_role("link", name="Play on from here").click()
    assert (
        not is_over(page)
        and "Accept" in choices(page)
        and page.get_attribute(".bar .book", "href") == "edition-family/index.html"
    )
    assert "The total is 18 + 0 = 18, and 18 passes. A flip or a reroll costs 1 from" in page.inner_text(".feed")


def test_an_examples_record_is_accepted(page, site, fuzznet, root):
    page.goto((site / "edition-family/test-model.html").as_uri())
    page.get_by_role("link", name="Play on from here").first.click()
    assert "Seat 2 tests the frog: 18 + 0 = 18, and passes." in log(page)[4]
    press(page, "B1")
    assert "6. seat 3: design B1" in replayed(page, fuzznet, root / "spec")


@pytest.mark.slow
def test_a_short_game_of_cant_stop_on_a_phone(page, site_of, root):
    texts = {
        file.name: file.read_text(encoding="utf-8") for file in (root / "docs/examples/cant_stop").glob("[12]*.rules")
    }
    edits = ("columns_to_win: 1 to 5 = 3", "columns_to_win: 1 to 5 = 1"), ("players 2 to 4", "players 2")
    sources = [source_from_text(name, text.replace(*edits[0]).replace(*edits[1])) for name, text in texts.items()]
    page.set_viewport_size(PHONE)
    start(page, (site_of(check_rules(sources))[1] / "play.html").as_uri(), "person", "careful")
    is_over(page)
    page.goto(re.sub("seed=[0-9]+", "seed=1", page.url))
    assert play_out(page, Random(1), "Roll") > 5
    assert page.inner_text(".prompt") == "The game is over: somebody claimed enough columns. Seat 2 wins."
    assert any(re.search(r"The dice pair as \d+ and \d+, \d+ and \d+, or", line) for line in log(page))


def test_undo_reload_back_and_a_shared_link(page, browser, example):
    start(page, (example("connect_four")[1] / "play.html").as_uri(), "person", "random")
    seen = [log(page)]
    for column in "123":
        press(page, column)
        seen.append(log(page))
        link = page.url
    assert [len(moves) for moves in seen] == [0, 2, 4, 6]
    page.reload()
    assert log(page) == seen[3]
    page.go_back()
    page.wait_for_selector('.in-play[data-moves="4"]')
    back, undo = (taken_back(after, "seat 1", ["drop 1", "drop 2"]).words for after in (4, 2))
    assert log(page) == [*seen[2], back]
    page.get_by_role("button", name="Undo").click()
    assert log(page) == [*seen[1], back, undo]
    press(page, "2")
    assert log(page) == [*seen[1], back, undo, *seen[2][2:]]  # Taking a move back doesn't change the luck.
    with browser.new_page() as other:
        other.goto(link)
        assert log(other) == seen[3]


def test_without_secrets_an_undo_is_told_only_if_the_move_was_answered(page, example):
    start(page, (example("connect_four")[1] / "play.html").as_uri(), "person", "person")
    press(page, "1", "2")
    page.get_by_role("button", name="Undo").click()
    assert len(log(page)) == 1
    page.get_by_role("button", name="Undo").click()
    assert log(page) == [taken_back(0, "seat 1", ["drop 1"]).words]


def test_by_keyboard_alone(page, example):
    page.goto((example("tic_tac_toe")[1] / "play.html").as_uri())
    page.locator("form [name=seat]").last.focus()
    for key in ("Home", "Tab", "Enter"):
        page.keyboard.press(key)
    is_over(page)
    for keys in ("", "", "Down Down", "Right", "Right Down"):
        for key in keys.split():
            page.keyboard.press(f"Arrow{key}")
        page.keyboard.press("Enter")
    assert [line.split()[-1] for line in log(page)] == ["a1.", "a2.", "a3.", "c1.", "c3."]
    while not is_over(page):
        page.locator(".target.legal").first.press("Enter")
    assert is_over(page) and page.inner_text(".prompt").startswith("The game is over")


def test_a_cell_gives_two_arguments_and_a_draw_is_a_draw(page, example):
    start(page, (example("tic_tac_toe")[1] / "play.html").as_uri(), "person", "person")
    for cell in (0, 4, 8, 1, 7, 6, 2, 5, 3):
        is_over(page)
        if not is_over(page):  # The last square is filled for them.
            tap(page, page.locator(".main .cell").nth(cell // 3 + cell % 3 * 3))
        if cell == 4:
            tap(page, page.locator(".main .cell").nth(cell))
            assert "that square is taken" in page.inner_text(".refusal")
    assert page.inner_text(".prompt") == "The game is over: the grid filled up. It is a draw."


def test_a_square_of_a_board_is_tapped(page, site_of, write_rules):
    rules = """
        kind Square: squares 3 by 2
        state stones: set of Square
        picture the_board "The board":
            show board Square
            for square in stones: mark square with disc
        turn:
            choose place(square in Square - stones) "{square} is taken": add square to stones
    """
    start(page, (site_of(read_rules(write_rules(rules)))[1] / "play.html").as_uri(), "person", "person")
    is_over(page)
    press(page, "b2")
    assert "b2 is taken" in log(page)[0].lower()


def test_the_page_stays_alive_while_a_bot_thinks(page, example):
    """This search would take minutes."""
    (folder := example("connect_four")[1]).joinpath("slow.html").write_text(
        (folder / "play.html").read_text(encoding="utf-8").replace('"detail": 5000', '"detail": 1000000000'),
        encoding="utf-8",
    )
    start(page, (folder / "slow.html").as_uri(), "person", "mcts:5000")
    press(page, "4")
    assert "is thinking" in page.inner_text(".prompt")
    page.get_by_role("button", name="Undo").click()
    assert log(page) == []


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda link: link[:-9], "This link is damaged, or was cut short"),
        (lambda link: link.partition("&moves")[0], "This link is damaged, or was cut short"),
        (lambda link: link[:-12] + "AAAA" + link[-8:], "This link is damaged, or was cut short"),
        (lambda link: link.replace("players=2", "players=7"), "that these rules don't have"),
        (lambda link: link + "&example=constructor", "an example that these rules don't have"),
        (lambda link: link.replace("rules=", "rules=0"), "made for other rules"),
        (lambda link: link + "&" + play_address({}, ["drop 9"]).partition("#")[2], "move 1, “drop 9”, is not legal"),
    ],
)
def test_a_bad_link_gets_a_message(page, example, damage, message):
    start(page, (example("connect_four")[1] / "play.html").as_uri(), "person", "person")
    press(page, "4", "4")
    page.goto(damage(page.url))
    page.get_by_role("alert").filter(has_text=message).wait_for()
    assert page.locator("form.new-game").is_visible()
    if "other rules" in message:
        page.get_by_role("button", name="Play on by these rules").click()
        assert len(log(page)) == 2


def test_a_fault_in_the_rules_is_told_and_can_be_taken_back(page, nim, site_of):
    _, folder = site_of(nim(after="after each turn:\n    left = 1 / (left - 2)"))
    start(page, (folder / "play.html").as_uri(), "person", "person")
    press(page, "2")
    assert re.search("The rules break down here, at nim.rules, line [0-9]+: .*zero", page.inner_text(".prompt"))
    page.get_by_role("button", name="Undo").click()
    assert not is_over(page)


@pytest.mark.slow
def test_a_whole_game_in_firefox(firefox, example):
    def found(selector):
        return firefox.find_element("css selector", selector)

    def standing():
        return found(".in-play:is([data-waiting=person], [data-waiting=nobody]) .prompt").text

    firefox.navigate((example("connect_four")[1] / "play.html").as_uri())
    found("form .main").click()
    while not standing().startswith("The game is over"):
        found(".target.legal polygon").click()
    ended, moves = standing(), int(found(".in-play").get_attribute("data-moves"))
    assert ended.endswith(("wins.", "win.")) and moves >= 7
    while (
        len(
            zlib.decompress(
                urlsafe_b64decode(firefox.get_url().partition("moves=")[2].partition("&")[0] + "==")
            ).splitlines()
        )
        < moves
    ):
        time.sleep(0.05)
    firefox.refresh()
    assert standing() == ended


@pytest.mark.slow
def test_without_llvmlite_the_site_is_built_and_says_so(fuzznet, nim_text, tmp_path):
    (tmp_path / "nim.rules").write_text(nim_text())
    (tmp_path / "llvmlite.py").write_text("raise ImportError")
    done = fuzznet("docs", "nim.rules", "--jobs", 1, env={})
    assert done.returncode == 0 and "can't be played in this site, because llvmlite is not installed" in done.stderr
    assert "because llvmlite is not installed" in (tmp_path / "site/play.html").read_text(encoding="utf-8")
    assert "Play in the browser</a>" not in (tmp_path / "site/index.html").read_text(encoding="utf-8")


def test_the_die_shows_the_last_roll_while_a_phase_goes_on(page, example):
    start(page, (example("pig")[1] / "play.html").as_uri(), "person", "person")
    die = page.get_by_role("img", name=re.compile("^The die"), include_hidden=True)
    for _ in range(40):
        press(page, re.compile("roll", re.IGNORECASE))
        face = re.findall(r"it shows (\d)", " ".join(log(page)), re.IGNORECASE)[-1]
        if face != "1":
            break
    assert f"Die: {face}." in die.get_attribute("aria-label") and die.locator(".marks circle").count() == int(face)

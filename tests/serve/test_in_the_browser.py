"""The designer's pages as files are saved, and friends in profiles of their own."""

import re
import shutil

import pytest

from fuzznet_rules.backends.choosing import why_not_wasm
from tests.rulebook.playing import PHONE, log, press, start
from tests.serve.serving import GUESS, until

ART = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle cx="4" cy="4" r="4" fill="{}"/></svg>'


def save(path, old, new):
    """As an editor does, through a file of another name."""
    text = path.read_text(encoding="utf-8")
    assert old in text
    (draft := path.with_name("draft~")).write_text(text.replace(old, new), encoding="utf-8")
    draft.replace(path)


def my_move(page):
    page.wait_for_selector("[data-waiting=person]")
    return page


def test_friends_play_in_their_own_browsers_through_a_crash(guess, serving, window):
    server = serving(guess)
    designer = window(f"{server.address}/friends")
    designer.fill("[name=name1]", "<i>Red")
    designer.fill("[name=name2]", "Blue")
    designer.get_by_role("button", name="Open a table").click()
    designer.wait_for_selector(".hosted")
    links = designer.locator(".link input").evaluate_all("all => all.map((one) => one.value)")
    red, blue, watching = window(links[0]), window(links[1], viewport=PHONE), window(links[2])
    card = my_move(red).locator(".felt .legal").first.get_attribute("aria-label").split(",")[0]
    press(red, card)
    assert log(my_move(blue))[-1].lower().startswith(f"<i>red plays the {card.lower()}.")

    red.click("[data-do=undo]")
    assert blue.inner_text(".consent:has(button)").startswith("<i>Red asks to take back")
    blue.get_by_role("button", name="Refuse").click()
    red.get_by_text("Blue would rather play on.").wait_for()
    red.click("[data-do=undo]")
    blue.get_by_role("button", name="Agree").click()
    press(my_move(red), "wait")

    my_move(blue).click("[data-do=note]")
    blue.fill(".notes textarea", "Why wait?")
    blue.get_by_role("button", name="Save").click()
    blue.wait_for_selector(".notes", state="hidden")
    server.kill()
    blue.get_by_text("The connection is lost").wait_for()
    press(blue, "wait")
    server.start()
    press(my_move(red), "wait")
    my_move(blue).reload()
    press(my_move(blue), "wait")
    watching.get_by_text("The game is over").wait_for()
    assert [one for one in log(watching) if "wait" in one] == ["<i>Red waits.", "Blue waits."] * 2

    designer.get_by_role("link", name="Playtest").click()
    designer.get_by_text("Why wait?").wait_for()
    with red.expect_popup() as book:
        red.click(".book")
    book.value.get_by_text("The higher cards win.").wait_for()


def test_each_kind_of_save_shows_and_keeps_the_readers_place(root, tmp_path, serving, window):
    rules = shutil.copytree(root / "fuzznet_rules/starters/cards", tmp_path / "town")
    (rules / "art.svg").write_text(ART.format("#123456"), encoding="utf-8")
    save(game := rules / "game.rules", "show card in Card:\n", 'show card in Card:\n    art "art.svg"\n')
    save(game, "players 2 to 4", "players 2")
    server = serving(rules)
    page = window(server.address, viewport={"width": 900, "height": 400})
    sentence = page.get_by_text("for one more coin")
    sentence.evaluate("one => one.scrollIntoView()")
    top = sentence.bounding_box()["y"]
    save(game, "> Collect plans", "> A new line.\n>\n" * 9 + "> Gather plans")
    page.get_by_text("Gather plans").wait_for()
    page.wait_for_load_state()
    assert sentence.bounding_box()["y"] == pytest.approx(top, abs=2)

    save(rules / "cards.csv", "Palace", "Castle")
    page.get_by_role("cell", name="Castle").wait_for()
    shown = page.locator("article image").first.get_attribute("href")
    save(rules / "art.svg", "#123456", "#654321")
    page.wait_for_selector(f'article image:not([href="{shown}"])', state="attached")
    assert "#654321" in server.ask("/" + page.locator("article image").first.get_attribute("href")).text

    save(game, "me.coins += 1\n", "me.coin += 1\n")
    line = game.read_text(encoding="utf-8").splitlines().index("    me.coin += 1") + 1
    assert f"game.rules:{line}:" in page.inner_text("#mistakes pre") and "me.coin += 1" in page.inner_text("#mistakes")
    assert sentence.is_visible() and "Castle" in server.words("/")
    save(game, "me.coin += 1\n", "me.coins += 1\n")
    page.wait_for_selector("#mistakes pre", state="detached")


@pytest.mark.skipif(bool(why_not_wasm()), reason="it needs llvmlite")
def test_a_game_outlasts_an_edit_while_its_moves_are_legal(guess, serving, window):
    game = guess / "game.rules"
    server = serving(guess)
    page = window(server.address)
    start(page, f"{server.address}/play.html", "person", "random")
    press(page, "wait")
    before = log(page)
    save(game, 'wait "{me} waits"', 'wait "{me} dawdles"')
    page.get_by_text("You dawdle.").first.wait_for(state="attached")
    assert log(page) == [one.replace("wait", "dawdle") for one in before]
    save(game, 'wait "{me} dawdles"', 'rest "{me} dawdles"')
    page.get_by_text("move 5 of this game is no longer legal").wait_for()
    page.get_by_role("button", name="Play on from before it").click()
    press(page, "rest")


def test_verdicts_follow_the_rules_and_a_counterexample_opens_on_the_table(guess, serving, window):
    game = guess / "game.rules"
    game.write_text(f'{GUESS}always few "Few are shown": every p in Player: count(p.shown) <= 2\n', encoding="utf-8")
    server = serving(guess)
    page = window(f"{server.address}/verdicts")
    claim = page.locator(".claim", has_text="Few are shown")
    page.get_by_text("Everything is as the rules claim.").wait_for()
    assert claim.locator(".word").inner_text() == "proved" and page.inner_text("#status") == "Verified"
    save(game, "<= 2", "<= ")
    page.get_by_text("There are no verdicts until").wait_for()
    assert not claim.count() and page.inner_text("#status") == "1 mistake"
    save(game, "<= ", "<= 1")
    page.get_by_text("Something has failed.").wait_for()
    claim.get_by_role("link", name="Open the counterexample").last.click()
    page.wait_for_selector(".felt .card")
    assert "Few are shown" in page.inner_text("body") and re.search(r"plays the \w+", page.inner_text("body"))


def test_rules_that_start_with_a_mistake(guess, serving):
    save(game := guess / "game.rules", "turn:", "turn")
    server = serving(guess)
    assert "The rules have a mistake" in server.words("/") and "game.rules:" in server.words("/friends")
    assert server.ask("/friends", {"players": 2}).status == 400
    assert game.read_text(encoding="utf-8") == GUESS.replace("turn:", "turn")
    (misnamed := guess / "old.rules.txt").touch()
    save(game, "turn\n", "turn:\n")
    until(lambda: "misnamed-file" in server.words("/verdicts"))
    misnamed.unlink()
    until(lambda: "The higher cards win." in server.words("/"))

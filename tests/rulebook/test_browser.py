"""The site and the viewer in headless Chromium. Skipped without one, unless FUZZNET_REQUIRE_BROWSER is set."""

import os
import random
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import pytest

from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.replay import replay
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.rulebook.drawing import Drawing
from fuzznet_rules.rulebook.output import write_site
from fuzznet_rules.rulebook.site import build_site

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(
    not (CHROMIUM and find_spec("playwright")) and not os.environ.get("FUZZNET_REQUIRE_BROWSER"),
    reason="needs Chromium, and the `browser` extra",
)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    assert CHROMIUM, "Chromium is not installed"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """Fails the test on a console error, or on any request that would leave this machine, which is not sent."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.route(
        lambda url: not url.startswith(("file:", "http://127.0.0.1:")),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def game(root):
    rules = read_rules(root / "spec")
    engine, chance, moves = Playable(compile_game(rules, variant(rules, "standard", 3))), random.Random(1), []
    position = engine.start()
    while len(moves) < 150:
        name = chance.choice(sorted({move.split()[0] for move in position.moves()}))
        moves.append(chance.choice([move for move in position.moves() if move.split()[0] == name]))
        position = position.play(moves[-1])
    return engine, moves


@pytest.fixture(scope="module")
def site(game, book_of, tmp_path_factory):
    engine, moves = game
    result = {"claim": "game_can_end_by_impossibility", "title": "A long game", "players": 3, "moves": moves}
    write_site(folder := tmp_path_factory.mktemp("site"), build_site(book_of(engine.compiled.rules, result)))
    return folder


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(params=["served", "from a folder"])
def address(request, site):
    if request.param != "served":
        yield site.as_uri()
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


def search(page, words):
    page.get_by_role("textbox", name="Search").click()
    page.get_by_role("textbox", name="Search").press_sequentially(words)
    (first := page.locator(".md-search-result__link").first).wait_for()
    return first


def test_search_leads_to_a_rule(page, address):
    page.goto(f"{address}/index.html")
    search(page, "backpropagation")
    page.locator(".md-search-result__link[href*='#a-failed-test']").click()
    page.wait_for_url("**/learn-more.html*")


def test_a_witness_steps_through_what_the_engine_plays(page, site, game):
    engine, moves = game
    drawings = [drawing for drawing in map(Drawing, engine.view.scenes) if drawing.scene.is_live]

    def check(number):
        position = replay(engine, moves[:number]).last
        assert page.inner_text(".count") == f"Move {number} of 150"
        assert page.inner_text(".move").endswith(moves[number - 1] if number else "The starting position")
        assert page.locator(".scores .total td").all_inner_texts() == [*map(str, position.scores)]
        for at, drawing in enumerate(drawings):
            marks, svg = drawing.scene.marks(cells_of(position)), page.locator(f"[data-picture='{at}'] svg")
            assert svg.locator(".marks > g").count() == len(marks)
            assert all(drawing.scene.mark_words(mark) in svg.get_attribute("aria-label") for mark in marks[-3:])

    page.goto((site / "verified.html").as_uri())
    page.get_by_role("link", name="3 players: witnessed").click()
    page.wait_for_load_state()
    page.keyboard.press("ArrowLeft")
    check(0)
    page.get_by_role("button", name="Next move").click()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+ArrowRight")
    check(12)
    page.keyboard.press("End")
    page.keyboard.press("ArrowRight")
    check(150)
    page.get_by_role("button", name="Previous move").click()
    page.keyboard.press("ArrowLeft")
    check(148)
    page.locator(".log li").nth(99).click()
    check(100)


def test_every_kind_of_page_fits_a_phone_and_folds_its_source_away(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    for name in (
        "components",
        "edition-family",
        "odds",
        "quick-reference",
        "verified",
        "games-standard-3",
        "test-model",
    ):
        page.goto((site / f"{name}.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        assert page.locator("pre:visible").count() == 0
    page.locator(".source summary").first.click()
    assert "action test(" in page.inner_text("pre:visible")


def test_the_quick_reference_prints_on_one_page(page, site):
    page.goto((site / "quick-reference.html").as_uri())
    assert [page.pdf(format=paper).count(b"/Type /Page\n") for paper in ("A4", "Letter")] == [1, 1]


def test_text_from_rule_files_stays_text(page, nim, book_of, tmp_path):
    tag = "</script></title><img src=x onerror=window.hit=1>"
    prose = f"""
        > # Zebra {tag} {{{{: onclick=window.hit=1 }}}}
        > ## Zebra {tag} \\{tag}
        > Zebra {tag} <script>window.hit=1</script> [link](javascript:window.hit=1) ![far](https://example.org/x.png)
        > {{{{: onclick=window.hit=1 }}}}
        >
        > ```{tag}
        > --8<-- {tag}
        > ```
        ruling why "{tag}"
        term "{tag}"
        picture p "{tag}":
            show grid across 0 to 4
            mark left with square labelled "{tag}" meaning "{tag}"
        example "{tag}":
            play take 1
        odds o "{tag}":
            goal left == 3
        edition one "{tag}"
        edition two "{tag}" extends one

        > # {tag}
    """
    book = book_of(nim(prose, title=tag), {"title": tag, "reason": tag, "moves": ["take 2"]})
    write_site(tmp_path, build_site(book))
    for name in reversed(book.pages):
        page.goto((tmp_path / name).with_suffix(".html").as_uri())
        assert tag in page.inner_text("body")
        if name == "index.md":
            assert tag in search(page, "zebra").inner_text()
        assert page.locator("[onerror], [onclick], [href^=javascript], img[src$=x]").count() == 0, name
        assert page.evaluate("window.hit") is None


def test_replay_writes_the_viewer_as_one_file(page, fuzznet, root, tmp_path):
    (tmp_path / "game.txt").write_text("drop 4\ndrop 4\ndrop 9\n")
    assert fuzznet("replay", "game.txt", root / "docs/examples/connect_four", "--html", "game.html").returncode == 1
    page.goto((tmp_path / "game.html").as_uri())
    page.keyboard.press("End")
    assert page.locator(".marks > .disc").count() == 2 and page.locator(".marks > .new.seat-2").count() == 1
    assert "`drop 9` is not legal" in page.inner_text(".outcome")

"""The site and the viewer in headless Chromium. Skipped without one, unless FUZZNET_REQUIRE_BROWSER is set."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from fuzznet_rules.game.positions import cells_of
from fuzznet_rules.game.replay import replay
from tests.rulebook.playing import is_over, log


def search(page, words):
    box = page.get_by_role("textbox", name="Search")
    box.click()
    box.fill("")
    box.press("Backspace")
    page.locator(".md-search-result__link").first.wait_for(state="detached")
    box.fill(words)
    box.press("End")
    (first := page.locator(".md-search-result__link").first).wait_for()
    return first


def test_search_leads_to_a_rule(page, address):
    page.goto(f"{address}/edition-family/index.html")
    search(page, "backpropagation").click()
    page.wait_for_url("**/edition-family/learn-more.html*#a-failed-test*")


def test_search_puts_the_right_rule_first(page, site):
    lines = Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines()
    wrong = []
    for line in (line for line in lines if line and not line.startswith("#")):
        if line.startswith("on "):
            page.goto((site / line[3:]).as_uri())
            continue
        question, _, right = line.partition(" -> ")
        found = unquote(search(page, question).get_attribute("href")).removeprefix(site.as_uri() + "/")
        wrong += [] if found.replace(".html", "") in right.split() else [f"{question} -> {found}"]
    assert wrong == []


def test_a_glossary_hit_has_its_term(page, site):
    page.goto((site / "index.html").as_uri())
    assert search(page, "cut off").inner_text().startswith("Cut off")


def test_a_phones_menu_shows_the_whole_book(page, site):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto((site / "edition-family/test-model.html").as_uri())
    page.get_by_role("button", name="Menu").click()
    for name in ("Overview", "Quick reference", "FAQ", "Standard game", "Play in the browser"):
        page.get_by_role("navigation", name="Menu").get_by_role("link", name=name, exact=True).click(trial=True)


FOCUS_IS_IN_VIEW = """() => {
    const [focused, header] = [document.activeElement, document.querySelector(".md-header")];
    const box = focused.getClientRects()[0];
    const top = header.contains(focused) || focused.matches(".md-skip") ? 0 : header.offsetHeight;
    return focused === document.body || (box.right > 0 && box.top >= top - 1 && box.top < innerHeight);
}"""


def test_the_keyboard_reaches_the_menu_and_nothing_that_is_hidden(page, site):
    page.set_viewport_size({"width": 1000, "height": 600})
    page.goto((site / "test-model.html").as_uri())
    page.get_by_role("button", name="Menu").focus()
    page.keyboard.press("Enter")
    page.wait_for_function("document.activeElement.closest('.md-nav--primary')")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Clean Data", exact=True).first.wait_for()
    page.locator(".md-content a").first.focus()
    for key in ["Tab"] * 35 + ["Shift+Tab"] * 38:
        page.keyboard.press(key)
        assert not page.evaluate("document.activeElement.closest('.md-sidebar--primary')")
        page.wait_for_function(FOCUS_IS_IN_VIEW, timeout=3000)


def test_the_manual_has_copy_buttons(page, site):
    page.goto((site / "manual/tutorial.html").as_uri())
    assert page.get_by_title("Copy to clipboard").count() > 5


def test_a_witness_steps_through_what_the_engine_plays(page, site, game):
    engine, moves = game
    scenes = [scene for scene in engine.table.scenes if scene.is_live]

    def check(number):
        position, steps = (played := replay(engine, moves[:number])).last, played.steps
        assert page.inner_text(".count") == f"Move {number} of 150"
        assert page.inner_text(".now .words") == (steps[-1].words if number else "The starting position.")
        assert not number or page.text_content(".move") == moves[number - 1]
        cells = engine.table.pictured(cells_of(position), steps[-1].rest if number else ())
        assert page.locator(".scores .total td").all_inner_texts() == [*map(str, position.scores)]
        for at, scene in enumerate(scenes):
            marks, svg = scene.marks(cells), page.locator(f"[data-zone='{at}'] .scene")
            assert svg.locator(".marks > g").count() == len(marks)
            assert all(mark.words in svg.get_attribute("aria-label") for mark in marks[-3:])

    page.goto((site / "verified.html").as_uri())
    page.get_by_role("link", name="3 players: witnessed").click()
    page.wait_for_load_state()
    check(40)
    assert page.inner_text(".why") == "A long game. This is why."
    page.keyboard.press("Home")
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
    page.reload()
    check(100)
    page.get_by_role("link", name="the verdicts").click()
    page.go_back()
    check(100)
    page.get_by_role("link", name="Play on from here").click()
    assert not is_over(page)
    assert log(page)[99].startswith(replay(engine, moves[:100]).steps[-1].words)


def test_an_unknown_game_is_said_to_be_so(page, site):
    page.goto((site / "games-standard-3.html").as_uri() + "?game=nonesuch")
    assert "no game called “nonesuch”" in page.get_by_role("alert").inner_text()


def test_the_boards_stay_put_and_open_large_on_a_phone(page, site):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto((site / "games-standard-3.html").as_uri() + "?game=game-can-end-by-impossibility&move=0")
    tops = set()
    for _ in range(60):
        page.keyboard.press("ArrowRight")
        tops.add(page.locator(".stage").bounding_box()["y"])
    assert len(tops) == 1
    page.locator(".mat .pictured > svg").first.click()
    heights = page.locator(".spread text.name").evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().height)"
    )
    assert min(heights) >= 10


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_piece_stands_out_from_the_space_that_it_is_on(page, fuzznet, root, tmp_path, scheme):
    (tmp_path / "game.txt").write_text("roll; face 3; face 3; face 4; face 4; climb 7")
    fuzznet("replay", "game.txt", root / "docs/examples/cant_stop", "--html", "game.html")
    page.emulate_media(color_scheme=scheme)
    page.goto((tmp_path / "game.html").as_uri() + "?move=6")

    def brightness(selector, part):
        colour = page.locator(selector).first.evaluate(f"one => getComputedStyle(one).{part}")
        red, green, blue = (((int(one) / 255 + 0.055) / 1.055) ** 2.4 for one in re.findall("[0-9]+", colour))
        return 0.05 + 0.2126 * red + 0.7152 * green + 0.0722 * blue

    runner, space = brightness(".marks .ring .body", "stroke"), brightness(".marks .highlight .body", "fill")
    assert max(runner / space, space / runner) >= 3


def test_every_kind_of_page_fits_a_phone_and_folds_its_source_away(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    for name in (
        "components",
        "edition-family",
        "odds",
        "quick-reference",
        "verified",
        "games-standard-3",
        "edition-family/set-up",
        "play",
        "test-model",
    ):
        page.goto((site / f"{name}.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        assert page.locator("pre:visible").count() == 0
    page.locator(".source summary").first.click()
    assert "action test(" in page.inner_text("pre:visible")


@pytest.mark.parametrize("folder", [".", "edition-online"])
def test_the_quick_reference_prints_on_one_page(page, site, folder):
    page.goto((site / folder / "quick-reference.html").as_uri())
    assert [page.pdf(format=paper).count(b"/Type /Page\n") for paper in ("A4", "Letter")] == [1, 1]


def test_text_from_rule_files_stays_text(page, nim, site_of):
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
        also called "{tag}"
        component c "{tag}": disc labelled "{tag}"
        picture p "{tag}":
            show grid across 0 to 4
            mark left with square labelled "{tag}" meaning "{tag}"
        kind Thing with words: text:
            thing: "{tag}"
        state things: pile of Thing = Thing
        show Thing:
            name "{tag}"
            corner "{tag}"
            caption "{tag}"
            icon "{tag}"
        example "{tag}":
            play take 1
        odds o "{tag}":
            goal left == 3
        edition one "{tag}"
        edition two "{tag}" extends one

        > # {tag}
    """
    rules = nim(prose, f'state told "{tag}": flag\nafter each turn:\n    told = true\n    say "{tag}"', title=tag)
    book, folder = site_of(rules, {"title": tag, "reason": tag, "why": tag, "moves": ["take 2"]})
    for name in reversed(book.pages):
        page.goto((folder / name).with_suffix(".html").as_uri())
        if name == "play.md":
            page.get_by_role("button", name="Start the game").click()
            page.locator(".choices .legal").first.click()
            assert tag in log(page)[0] and all(tag in page.text_content(part) for part in (".feed", ".felt", ".key"))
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
    assert (
        page.locator(".marks > .disc").count() == 2
        and page.locator(".marks > .seat-2 .halo").count() == page.locator(".halo").count() == 1
    )
    assert "`drop 9` is not legal" in page.inner_text(".outcome")


def test_the_viewers_slider_shows_its_focus_and_a_file_holds_its_art(page, fuzznet, root, tmp_path):
    (tmp_path / "game.txt").write_text("")
    assert fuzznet("replay", "game.txt", root / "spec", "--html", "game.html").returncode == 0
    page.goto((tmp_path / "game.html").as_uri())
    page.get_by_role("button", name="End").focus()
    page.keyboard.press("Tab")
    assert (
        page.get_by_role("slider").evaluate("one => one.matches(':focus') && getComputedStyle(one).outlineStyle")
        == "solid"
    )
    addresses = page.locator(".felt image").evaluate_all(
        "all => all.map((one) => one.getAttribute('href').slice(0, 14))"
    )
    assert len(addresses) > 10 and set(addresses) == {"data:image/svg"}

"""Drives `play.html` as a player would."""

import re

PHONE, SIDEWAYS, DESKTOP = ({"width": one, "height": other} for one, other in ((390, 780), (820, 380), (1280, 800)))
SETTLED = ".in-play[data-waiting]:not([data-waiting=bot], [hidden])"
MARKUP = """(() => {
    const copy = document.querySelector(".in-play")?.cloneNode(true);
    for (const one of copy?.querySelectorAll("[class]") ?? []) {
        one.classList.remove("focus-visible");
        one.removeAttribute("data-focus-visible-added");
        if (!one.classList.length) one.removeAttribute("class");
    }
    return copy?.outerHTML ?? "";
})"""
"""The game's part of the page, for comparing. The theme marks the focus or not, by whether it has yet heard from the
mouse, so its marks are left out."""
LOG = """() => new Promise((resolve) => {
    const [menu, fold] = [".menu", ".moves"].map((one) => document.querySelector(one));
    fold.open = true;
    document.querySelector("[data-do=menu]").click();
    resolve([...menu.querySelectorAll(".log li")].map((line) => line.textContent));
    menu.close();
})"""


def start(page, address, *seats, **choices):
    page.goto(address)
    for name, value in choices.items():
        page.select_option(f"form [name={name}]", value)
    for number, seat in enumerate(seats):
        page.locator("form [name=seat]").nth(number).select_option(seat)
    page.locator("form .main").click()


def waiting(page):
    """Waits for the bots, and says for whom the page waits then."""
    return page.wait_for_selector(SETTLED).get_attribute("data-waiting")


def is_over(page):
    """Waits for the bots, and goes on from whatever was kept to be seen."""
    while (awaited := waiting(page)) == "seen":
        page.click(".choices .main")
    return awaited == "nobody"


def point_at(page, element):
    """Where a finger would land. Only the left edge of a card in a fan is sure to show."""
    element.scroll_into_view_if_needed()
    box, is_fanned = element.bounding_box(), element.evaluate("one => one.matches('.fan .card')")
    return box["x"] + min(box["width"] / 2, 18 if is_fanned else 9999), box["y"] + box["height"] / 2


def tap(page, element):
    page.mouse.click(*point_at(page, element))


def press(page, *labels):
    """Chooses each by its name, on the table or among the buttons."""
    for label in labels:
        is_over(page)
        name = re.compile(rf"(^|\W){re.escape(label)}(\W|$)", re.IGNORECASE) if isinstance(label, str) else label
        buttons = page.locator(".choices").get_by_role("button", name=name)
        tap(page, (buttons if buttons.count() else page.locator(".felt").get_by_role("button", name=name)).first)


def tap_words(page, words, number=0):
    """Taps the main board where it has these words, whether or not that can be chosen."""
    tap(page, page.locator(".main .scene text").get_by_text(words, exact=True).nth(number))


def choices(page):
    return page.locator(".choices .legal").all_inner_texts()


def on_offer(page):
    """The names of what can be tapped on the table."""
    is_over(page)
    return page.locator(".felt .legal").evaluate_all("all => all.map((one) => one.ariaLabel)")


def log(page):
    is_over(page)
    return page.evaluate(LOG)


def in_menu(page, name):
    if not page.is_visible(".menu"):
        page.click("[data-do=menu]")
    page.locator(".menu").get_by_text(name).first.click()


def uncover(page, seat):
    waiting(page)
    if not page.is_visible(".cover"):
        page.get_by_role("button", name="Cover the table").click()
    page.get_by_role("button", name=f"seat {seat}:").click()


def play_out(page, random, *liked):
    """Taps the table where it can, and otherwise presses a button. It returns how many taps there were."""
    taps = 0
    while not is_over(page):
        names, things = choices(page), page.locator(".felt .legal")
        if wanted := next((name for name in liked if name in names), None):
            page.locator(".choices .legal").nth(names.index(wanted)).click()
        elif count := things.count():
            tap(page, things.nth(random.randrange(count)))
            taps += 1
        else:
            page.locator(".choices .legal").nth(random.randrange(len(names))).click()
        assert not page.text_content(".refusal")
    return taps


def downloaded(page):
    with page.expect_download() as download:
        in_menu(page, "Download record")
    in_menu(page, "Close")
    return download.value.path()


def replayed(page, fuzznet, rules):
    done = fuzznet("replay", downloaded(page), rules)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout

"""Plays games to their end in `play.html`, by touch on a phone's screen, and times the answer to each tap.

The processor is slowed four times. A tap is timed by the browser, from the finger's lifting to the next frame after the
page has handled it. It needs Chromium, and exits with 1 if a target is missed. The arguments pick games.
"""

import math
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from random import Random

from measuring import ROOT, Verdicts, cost_of
from playwright.sync_api import Browser, sync_playwright

GAMES = ("spec", "hearts", "love_letter", "hanabi", "dominion", "chess", "catan", "carcassonne")
SCREENS = {"upright": (390, 780), "sideways": (820, 380)}
TARGET_MILLISECONDS, SLOWED, TIMED_TAPS, MOST_TAPS = 100, 4, 30, 5000
_SETTLED = ".in-play[data-waiting]:not([data-waiting=bot])"
_BEFORE_LOADING = """
crypto.getRandomValues = (numbers) => numbers.fill(5);
window.waits = [];
addEventListener("pointerup", (event) => (window.lifted = event.timeStamp), true);
addEventListener("click", () => {
  const [from, after] = [lifted, new MessageChannel()];
  after.port1.onmessage = () => waits.push(performance.now() - from);
  requestAnimationFrame(() => after.port2.postMessage(0));
}, true);
"""
_NEXT_TAP = """([where, which]) => {
  const all = (query) => [...document.querySelectorAll(query)].filter((one) => one.getClientRects().length);
  const [things, buttons] = [all(".felt .legal"), all(".choices :is(.legal, .main)")];
  const dull = /^(Offer|Refresh|Counter|Discard$|Flip|Reroll|Give|Ask|End [at])/;
  const [useful, liked] = [buttons.filter((one) => !dull.test(one.textContent)), /^(Accept|Done|Refuse|Province|Gold)/];
  const best = [...buttons, ...things].find((one) => liked.test(one.ariaLabel ?? one.textContent));
  const pool = things.length && (where < 0.85 || !useful.length) ? things : useful.length ? useful : buttons;
  const chosen = best?.matches(".legal") ? best : pool[Math.floor(which * pool.length)];
  chosen.scrollIntoView({ block: "nearest" });
  const box = (chosen.matches(".mat, .card") ? chosen.firstChild : chosen).getBoundingClientRect();
  return [box.x + Math.min(box.width / 2, chosen.matches(".fan .card") ? 16 : Infinity), box.y + box.height / 2];
}"""
"""Random, but for some habits that bring a game to its end."""


def played(browser: Browser, site: Path, screen: tuple[int, int]) -> tuple[int, list[float]]:
    """How many taps the game took, and the waits of those that were timed, which are spread over all of it."""
    with browser.new_page(viewport={"width": screen[0], "height": screen[1]}, has_touch=True) as page:
        faults: list[object] = []
        page.on("pageerror", lambda fault: faults.append(fault))
        page.add_init_script(_BEFORE_LOADING)
        page.goto((site / "play.html").as_uri())
        page.locator("form .main").click()
        device, random, waits = page.context.new_cdp_session(page), Random(1), list[float]()
        place = [0.0, 0.0]
        for taps in range(MOST_TAPS):
            page.wait_for_selector(_SETTLED, timeout=120_000)
            assert not faults, faults
            if page.get_attribute(".in-play", "data-waiting") == "nobody":
                return taps, waits
            is_timed = random.random() < TIMED_TAPS / (3 * taps + 1)
            last, place = place, page.evaluate(_NEXT_TAP, [random.random(), random.random()])
            if is_timed or math.dist(last, place) < 32:
                page.wait_for_timeout(350)  # A person is no quicker, unless it is a double tap.
            page.emulate_media(reduced_motion="no-preference" if is_timed else "reduce")
            device.send("Emulation.setCPUThrottlingRate", {"rate": SLOWED if is_timed else 1})
            page.evaluate("waits.length = 0")
            page.touchscreen.tap(*place)
            wait = page.wait_for_function("waits[0]").json_value()
            waits += [wait] if is_timed else []
            device.send("Emulation.setCPUThrottlingRate", {"rate": 1})
            page.emulate_media(reduced_motion="reduce")  # The bots then don't pause between their moves.
        sys.exit(f"{site.name} was not over after {MOST_TAPS} taps")


def main() -> int:
    verdicts = Verdicts()
    print(f"{'Tapping, in milliseconds':28}{'taps':>6}{'timed':>7}{'median':>8}{'95%':>6}{'most':>6}")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for game in sys.argv[1:] or GAMES:
            rules, site = ROOT / (game if game == "spec" else f"docs/examples/{game}"), Path(folder, game)
            cost_of("docs", rules, "--draft", "--time-limit", "1", "--out", site)
            for name, screen in SCREENS.items():
                taps, waits = played(browser, site, screen)
                usual, slow = statistics.median(waits), sorted(waits)[len(waits) * 95 // 100]
                figures = f"{taps:6}{len(waits):7}{usual:8.0f}{slow:6.0f}{max(waits):6.0f}"
                verdicts.report(f"{f'{game}, {name}':28}{figures}", met=slow <= TARGET_MILLISECONDS)
    return verdicts.exit_code


if __name__ == "__main__":
    sys.exit(main())

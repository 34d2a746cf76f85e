"""Chromium, for the tests that need a real browser."""

import os
import shutil
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
"""The first has no window to draw, so it opens a page in a sixth of the time."""
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)


def needs(what, is_there):
    if not is_there:
        (pytest.fail if os.environ.get("FUZZNET_REQUIRE_BROWSER") else pytest.skip)(f"it needs {what}")


@pytest.fixture(scope="module")
def playwright():
    needs("the extra `browser`", find_spec("playwright"))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    needs("Chromium", CHROMIUM)
    return playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])  # Emulating one is slow.


@contextmanager
def watched_page(browser, harmless=(), **options):
    """A page in a profile of its own. It fails the test on a console error that has none of the `harmless` words, and
    on any request that would leave this machine, which is not sent."""
    page, faults = browser.new_page(reduced_motion="reduce", **options), []
    page.on("console", lambda message: message.type == "error" and faults.append((message.text, message.location)))
    page.on("pageerror", lambda error: faults.append(error))
    page.route(
        lambda url: not url.startswith(("file:", "blob:", "http://127.0.0.1:")),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    yield page
    page.close()
    faults = [one for one in faults if not any(words in str(one) for words in harmless)]
    assert not faults, faults

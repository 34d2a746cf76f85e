import html
import re
import shutil
import socket
import textwrap
import threading
from dataclasses import replace
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from random import Random

import pytest

from fuzznet_rules.backends.choosing import why_not_wasm
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir.variant import variant, variants
from fuzznet_rules.language.files.reading import source_from_text
from fuzznet_rules.language.ruleset import check_rules, read_rules
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.rulebook.pages.publication import publish
from fuzznet_rules.rulebook.play.engines import engine_scripts
from fuzznet_rules.rulebook.site.building import Manual, build_site
from fuzznet_rules.rulebook.site.output import write_site
from fuzznet_rules.verify.reports.model import MEANING, Report, Result
from tests.browsers import browser, needs, playwright, watched_page  # noqa: F401

NIM = """
setting heap = 4
state left: 0 to heap = heap
state taker: Player or none

picture stones "The heap":
    show grid across 1 to heap
    for stone in 1 to left:
        mark stone with disc meaning "Stone"

> Take one or two of the {heap} stones.
turn:
    choose take(stones in 1 to 2):
        require stones <= left
        left -= stones
        taker = me

end empty_heap "the heap is empty" at once when left == 0
score last_stone = if left == 0 and taker == me then 1 else 0

possible second_can_win "Seat 2 can win":
    game_over and winners == {seat(2)}
"""


@pytest.fixture(scope="session")
def nim_text():
    """A small game, after whatever a test puts in front of it."""

    def text(before="", after="", players="2", title="Nim"):
        header = f'language 1\ngame "{title}"\nplayers {players}\n'
        return "\n".join([header, textwrap.dedent(before), NIM, textwrap.dedent(after)])

    return text


@pytest.fixture(scope="session")
def nim(nim_text):
    return lambda *parts, **header: check_rules([source_from_text("nim.rules", nim_text(*parts, **header))])


@pytest.fixture(scope="session")
def report_for():
    """A report with the results that a test names, each as the fields that differ from a witnessed claim's."""

    def report(rules, *results, **fields):
        first = variants(rules)[0]
        usual = {"edition": first.edition, "players": first.players, "settings": {}, "file": "nim.rules", "line": 1}
        usual |= {"claim": "second_can_win", "title": "Seat 2 can win", "verdict": "witnessed", "outcome": "met"}
        results = [Result(**usual | one, as_expected=one.get("outcome", "met") == "met") for one in results]
        return Report(
            **{"ok": True, "seed": 0, "rules_digest": rules.digest, "complete": True, "meaning": MEANING} | fields,
            results=results,
        )

    return report


@pytest.fixture(scope="session")
def book_of(report_for):
    return lambda rules, *results, **fields: publish(rules, report_for(rules, *results, **fields))


@pytest.fixture(scope="session")
def read():
    """What a player reads on a generated page without opening any source."""

    def visible(page):
        page = re.sub(r"<(pre|svg|script)\b.*?</\1>", " ", page)
        return " ".join(html.unescape(re.sub(r"</?(a|b|strong|em)\b[^>]*>|(<[^>]*>)", _gap, page)).split())

    return visible


def _gap(tag):
    return " " if tag[2] else ""


FIREFOX = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)


@pytest.fixture
def firefox(tmp_path):
    """Playwright drives only its own build of Firefox."""
    needs("Firefox, and the extra `browser`", FIREFOX and find_spec("marionette_driver"))
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    files = {"workspace": str(tmp_path), "gecko_log": str(tmp_path / "gecko.log")}
    driver = Marionette(port=port, bin=FIREFOX, headless=True, prefs={"ui.prefersReducedMotion": 1}, **files)
    driver.start_session()
    driver.timeout.implicit = 30
    yield driver
    driver.cleanup()


@pytest.fixture
def page(browser):  # noqa: F811
    with watched_page(browser) as opened:
        yield opened


@pytest.fixture(scope="session")
def site_of(report_for, tmp_path_factory):
    """Builds a site in which the game can be played, and returns it with its folder."""

    def build(rules, *results, manual=None):
        needs("llvmlite", not why_not_wasm())
        published = publish(rules, report_for(rules, *results), playable=True)
        write_site(
            folder := tmp_path_factory.mktemp("site"), build_site(published, manual, engine_scripts(published.library))
        )
        return published, folder

    return build


@pytest.fixture(scope="session")
def example(site_of, root):
    """The site of an example game, for its fewest players only."""

    @cache
    def build(name):
        sources = read_rules(root / "docs/examples" / name).sources
        fewest = [replace(one, text=re.sub(r"(?m)^(players \d+) to \d+", r"\1", one.text)) for one in sources]
        return site_of(check_rules(fewest))

    return build


@pytest.fixture(scope="session")
def game(root):
    """Some random moves of FuzzNet Labs for three."""
    rules = read_rules(root / "spec")
    engine, chance, moves = Playable(compile_game(rules, variant(rules, "standard", 3), narrated=True)), Random(1), []
    position = engine.start()
    while len(moves) < 150:
        name = chance.choice(sorted({move.split()[0] for move in position.moves()}))
        moves.append(chance.choice([move for move in position.moves() if move.split()[0] == name]))
        position = position.play(moves[-1])
    return engine, moves


@pytest.fixture(scope="session")
def fuzznet_labs(game, site_of, root):
    engine, moves = game
    result = {"claim": "game_can_end_by_impossibility", "title": "A long game", "players": 3, "moves": moves}
    result |= {"moment": 40, "why": "This is why."}
    return site_of(engine.compiled.rules, result, manual=Manual.read(root / "mkdocs.yml"))


@pytest.fixture(scope="session")
def site(fuzznet_labs):
    return fuzznet_labs[1]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Sites are slow to build, so the tests that share some run in one worker."""
    for item in items:
        if {"browser", "fuzznet_labs"} & {*item.fixturenames}:
            item.add_marker(pytest.mark.slow)
        if shared := [one for one in ("fuzznet_labs", "example", "sites") if one in item.fixturenames]:
            item.add_marker(pytest.mark.xdist_group(shared[0]))


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def served(site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@pytest.fixture(params=["served", "from a folder"])
def address(request, site, served):
    return served if request.param == "served" else site.as_uri()

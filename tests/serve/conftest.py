from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.browsers import browser, playwright, watched_page  # noqa: F401
from tests.serve.serving import GUESS, Server, Tab


def _guess(folder):
    (rules := folder / "guess").mkdir()
    (rules / "game.rules").write_text(GUESS, encoding="utf-8")
    return rules


@pytest.fixture
def guess(tmp_path):
    return _guess(tmp_path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """It is shared, so no test edits its rules or stops it."""
    with Server(_guess(tmp_path_factory.mktemp("served"))) as started:
        yield started


@pytest.fixture
def tabs():
    """Opens a window for each link."""
    with ExitStack() as stack:

        def opened(server, *links):
            found = [Tab(server, link) for link in links]
            for one in found:
                stack.callback(one.socket.close)
            return found

        yield opened


@pytest.fixture
def serving():
    """Starts a server of the test's own."""
    with ExitStack() as stack:
        yield lambda rules: stack.enter_context(Server(rules))


@pytest.fixture
def window(browser, serving):  # noqa: F811
    """Opens an address in a new profile, which is closed before any server stops."""
    with ExitStack() as stack:

        def opened(address, **options):
            page = stack.enter_context(watched_page(browser, ["WebSocket connection to"], **options))
            page.set_default_timeout(120_000)
            page.goto(address)
            return page

        yield opened


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in (one for one in items if one.path.parent == Path(__file__).parent):
        item.add_marker(pytest.mark.slow)
        if "server" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("server"))

"""What the server refuses. After each, a table that was open plays on."""

import json
from contextlib import ExitStack

import pytest
from websockets import ConnectionClosed, InvalidStatus

from fuzznet_rules.serve.guard import Whereabouts
from fuzznet_rules.serve.guests import MOST_TABS
from tests.serve.serving import PATIENCE, Server


@pytest.fixture
def links(server, tabs):
    one, other, _ = tabs(server, *server.open_table())
    yield server.open_table()
    one.move()
    other.move()
    assert other.story == ["Seat 1 waits.", "You wait."]


def test_a_wrong_token(server, links):
    name, token = links[0].split("/")[2:4]
    others = server.open_table()[0].split("/")[3]
    for link in (f"{name}/{token[:-1]}", f"{name}/{others}", f"{name}/%C3%A9", f"..%2F{name}/{token}", f"x/{token}"):
        assert server.ask(f"/table/{link}/").status == server.ask(f"/table/{link}/game.json").status == 403
    with server.socket(f"/table/{name}/{others}/socket") as socket, pytest.raises(ConnectionClosed, match="no table"):
        socket.recv(PATIENCE)
    assert 429 in {server.ask(f"/table/{name}/{number}/").status for number in range(200)}
    assert server.ask(links[0]).status == 200


def test_a_foreign_host_or_origin(server, links):
    for path in ("/", "/friends", links[0]):
        for host in ("games.example", f"games.example:{server.port}", "127.0.0.1.example", "a@localhost", "[", ""):
            assert server.ask(path, Host=host).status == 403
        assert server.ask(path, Host=f"localhost:{server.port}").status == 200
    for origin in ("http://games.example", "null", f"http://127.0.0.1:{server.port + 1}"):
        assert server.ask("/friends", {"players": 2}, Origin=origin).status == 403
        for path in ("/live", f"{links[0]}socket"):
            with pytest.raises(InvalidStatus, match="403"):
                server.socket(path, origin=origin).__enter__()


def test_a_path_outside_the_site(server, links):
    journal = f"playtests/.tables/{links[0].split('/')[2]}.table"
    for start in ("/", "/assets/", links[0], f"{links[0]}assets/", f"{links[0]}book/"):
        for path in ("game.rules", journal, "../game.rules", "%2e%2e/%2e%2e/pyproject.toml", f"/{server.log}", "%00"):
            assert server.ask(start + path).status == 404, start + path


def test_an_oversized_request(server, links, tabs):
    assert server.ask("/friends", {"players": 2, "name1": "x" * 20_000}).status == 413
    assert server.ask(f"/{'x' * 3000}").status == 414
    [tab] = tabs(server, links[0])
    with pytest.raises(ConnectionClosed, match="1009"):
        tab.ask("note", key="a", after=0, words="x" * 20_000)


@pytest.mark.parametrize("text", ["", "[" * 5000, b"{}", '{"id": 1, "do": "move", "turn": 1, "move": "1"}'], ids=len)
def test_a_request_that_means_nothing(server, links, tabs, text):
    [tab] = tabs(server, links[0])
    tab.socket.send(text)
    with pytest.raises(ConnectionClosed, match="not a request"):
        tab.hear()


def test_too_many_requests_or_windows(server, links, tabs):
    [tab] = tabs(server, links[0])
    with pytest.raises(ConnectionClosed, match="Too many requests"):
        for _ in range(5000):
            tab.ask("undo")
    with ExitStack() as stack, pytest.raises(ConnectionClosed, match="too many windows"):
        for _ in range(MOST_TABS + 1):
            assert "turn" in json.loads(stack.enter_context(server.socket(f"{links[1]}socket")).recv(PATIENCE))


def test_a_proxy_that_was_not_named_gets_none_of_the_designers_pages(server, links):
    assert server.ask("/friends", **{"X-Forwarded-For": "192.0.2.1"}).status == 403


def test_behind_a_proxy_the_designers_pages_need_the_token(guess, tabs):
    with Server(guess, "--url", "HTTPS://Games.Example:443/") as server:
        for path in ("/", "/friends", "/verdicts", "/?token=wrong", "/table/", "/table/x.html", "/table//"):
            assert server.ask(path).status == 403
        with pytest.raises(InvalidStatus, match="403"):
            server.socket("/live?page=friends").__enter__()
        cookie, links = server.sign_in(), server.open_table()
        assert "HttpOnly" in cookie and f'value="https://games.example{links[0]}"' in server.ask("/friends").text
        server.cookie = {}
        assert server.ask(links[0], Host="games.example", Origin="https://games.example").status == 200
        with server.socket(f"{links[0]}socket", origin="https://games.example") as socket:
            assert "turn" in json.loads(socket.recv(PATIENCE))


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "study.local"])
def test_on_a_network_the_designer_needs_the_token(host):
    where = Whereabouts(host, 8000)
    assert not where.is_private and where.token in where.for_designer and where.token not in where.for_friends
    assert not where.is_ours("games.example")


def test_a_port_in_use_and_a_bad_url(server, fuzznet):
    for options, words in [(("--port", server.port), "using that port"), (("--url", "games.example/x"), "whole site")]:
        done = fuzznet("serve", server.rules, *options)
        assert done.returncode == 2 and words in done.stderr

"""Hosted games, through their sockets."""

import asyncio
import json
import re
import shutil
import subprocess
from collections import Counter
from unittest.mock import AsyncMock, Mock

import pytest
from starlette.routing import Router
from websockets import ConnectionClosed

from fuzznet_rules.serve.guests import Guests
from tests.serve.serving import GUESS, Server, until


def name_of(link):
    return link.split("/")[2]


def journal_of(server, link):
    return next((server.rules / "playtests/.tables").glob(f"{name_of(link)}.*"))


def dealt(server, *cards):
    """A table at which seat 1 has the bee and the cat, and seat 2 has these."""
    links = server.open_table()
    with journal_of(server, links[0]).open("a") as file:
        print(json.dumps({"moves": [f"draw stock {card}" for card in ("bee", "cat", *cards)]}), file=file)
    return links


def finish(*seats):
    for seat in seats * 2:
        seat.move()
    for seat in seats:
        seat.wait_for(lambda state: state["isOver"])


def test_the_bytes_that_a_browser_gets_dont_depend_on_what_it_may_not_see(server, tabs):
    def sent(*cards):
        links = dealt(server, *cards)
        one, other, watching = found = tabs(server, *links)
        for seat in (one, other, one, other):
            seat.move()
            for tab in found:
                tab.wait_for(lambda state, seat=seat: state["turn"] == seat.state["turn"])
        assert watching.state["isOver"]
        heading = json.loads(journal_of(server, links[0]).read_text().splitlines()[0])
        for link, tab in zip(links, found, strict=True):
            page = server.ask(link).text
            files = [server.ask(link + name).text for name in ["game.json", *re.findall(r'="(assets/[^"]*)"', page)]]
            everything = [page, *files, *sorted(tab.heard), *tabs(server, link)[0].heard]
            kept = [heading["seed"], *(one.split("/")[3] for one in links)]
            assert not any(secret in text for secret in kept for text in everything)
            yield everything

    assert [a == b for a, b in zip(sent("dog", "elk"), sent("gnu", "ant"), strict=True)] == [True, False, True]


def test_a_move_counts_once_however_it_is_sent(server, tabs):
    link, other_link, _ = dealt(server, "dog", "elk")
    first, second, other = tabs(server, link, link, other_link)
    turn, (bee, _, wait) = first.state["turn"], first.state["legal"]
    assert [tab.ask("move", move=wait, turn=turn) for tab in (first, first, second)] == [None] * 3
    assert second.ask("move", move=bee, turn=turn) == "The game has moved on."
    other.move()
    assert first.ask("move", move=wait, turn=turn) is None
    assert tabs(server, link)[0].story == ["You wait.", "Seat 2 waits."]


def test_players_who_drop_out_as_they_move_are_no_error_for_the_host(server, tabs):
    for _ in range(20):
        link = dealt(server, "dog", "elk")[0]
        leaving, staying = tabs(server, link, link)
        state = leaving.state
        leaving.socket.send(json.dumps({"id": 1, "do": "move", "turn": state["turn"], "move": state["legal"][-1]}))
        leaving.socket.send(json.dumps({"id": 2, "do": "note", "key": "k", "after": 0, "words": "Bye"}))
        leaving.socket.close_socket()
        staying.wait_for(lambda later, state=state: later["turn"] > state["turn"])
    assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize("broken", ["handle", "news_for"])
def test_a_fault_in_the_hosts_own_code_is_not_taken_for_a_player_who_left(broken):
    room = Mock(present=Counter(), is_closed=False, changed=Mock(next=asyncio.Event()))
    room.handle, room.news_for = AsyncMock(return_value={}), AsyncMock(return_value=("news", (0, 0)))
    getattr(room, broken).side_effect = RuntimeError("our own")
    messages = [{"type": "websocket.connect"}, {"type": "websocket.receive", "text": '{"id":1,"do":"undo","turn":0}'}]

    async def receive():
        await asyncio.sleep(0)
        return messages.pop(0) if messages else {"type": "websocket.disconnect"}

    hall = Mock(viewer=lambda *_: 1, room=AsyncMock(return_value=room))
    scope = {"type": "websocket", "path": "/table/name/token/socket"}
    with pytest.RaisesGroup(pytest.RaisesExc(RuntimeError, match="our own")):
        asyncio.run(Router(Guests(hall).routes())(scope, receive, AsyncMock()))


def test_only_the_seat_to_move_can_make_a_move_and_only_a_legal_one(server, tabs):
    one, other, watching = tabs(server, *dealt(server, "ant", "elk"))
    bee, _, wait = one.state["legal"]
    assert "legal" not in other.state and "legal" not in watching.state
    assert other.ask("move", move=wait) == other.ask("why", moves=[bee]) == "It is not your move."
    assert watching.ask("move", move=wait) == watching.ask("undo") == "A spectator can only watch."
    assert {one.ask("move", move=move) for move in (-1, 10**30)} == {"That is not allowed: there is no such move."}
    one.move()
    other.wait_for(lambda state: state.get("legal"))
    assert other.ask("move", move=bee - 1) == "That is not allowed: the ant stays at home."
    assert other.story == ["Seat 1 waits."]


def test_taking_back_needs_every_other_person_to_agree(server, tabs):
    first, second, third, watching = tabs(server, *server.open_table(3))
    assert first.ask("undo") == "You have no move to take back."
    first.move()
    second.move()
    for tab in (first, third):
        tab.wait_for(lambda state: state["actor"] == 3)
    assert second.ask("note", key="a", after=8, words="Dull.") is None
    assert (
        first.ask("undo") is second.ask("answer", to=1, agrees=True) is third.ask("answer", to=1, agrees=False) is None
    )
    first.wait_for(lambda state: state["refusedBy"] == 3)
    assert "no longer asking" in third.ask("answer", to=1, agrees=True)
    assert first.ask("undo") is first.ask("answer", to=1, agrees=True) is third.ask("answer", to=1, agrees=True) is None
    assert "no longer asking" in second.ask("answer", to=3, agrees=True)
    watching.wait_for(lambda state: state["undo"] == {"seat": 1, "awaited": [2]} and len(watching.story) == 2)
    assert second.ask("answer", to=1, agrees=True) is None
    assert watching.wait_for(lambda state: state["notices"])["actor"] == 1 and watching.story == []
    notes = second.wait_for(lambda state: state["notices"])["notes"]
    assert notes == [{"after": 6, "words": "Dull. (About a move that was then taken back.)"}]


def test_a_finished_game_and_its_notes_reach_the_report(server, tabs, fuzznet):
    links = server.open_table(name1="Red: <i>", name2="wait")
    one, other, watching = tabs(server, *links)
    for _ in range(2):
        assert one.ask("note", key="a", after=4, words="Too <b>slow</b>\nplay ant") is None
    finish(one, other)
    assert other.ask("note", key="a", after=99, words="A draw again") is None
    watching.wait_for(lambda state: state["isOver"])
    assert "slow" not in "".join(other.heard + watching.heard)
    record = server.rules / f"playtests/{name_of(links[0])}.txt"
    assert re.findall("# note.*", record.read_text()) == [
        "# note after move 4, by Red <i>: Too <b>slow</b> play ant",
        "# note after move 8, by wait: A draw again",
    ]
    assert "two rounds were played" in fuzznet("replay", record, server.rules).stdout
    assert (
        f"wait noted, after move 8 of {record.name}: A draw again"
        in fuzznet("report", record.parent, server.rules).stdout
    )
    words = until(lambda: "A draw again" in (words := server.words("/playtest")) and words)
    assert "Too <b>slow</b> play ant Red <i>, after move 4" in words
    assert name_of(links[0]) not in server.ask("/friends").text


@pytest.mark.parametrize("bot", ["random", "mcts"])
def test_bots_take_seats_and_need_not_agree(server, tabs, bot):
    one, _ = tabs(server, *server.open_table(3, bot1=bot, bot3=bot))
    one.move()
    one.wait_for(lambda state: state.get("legal"))
    assert len(one.story) == 4 and one.ask("undo") is None
    one.wait_for(lambda _: len(one.story) == 1)
    finish(one)
    assert len(one.story) == 6


def test_a_table_that_another_server_has_moved_at_takes_no_more(server, tabs):
    links = server.open_table()
    [one] = tabs(server, links[0])
    with journal_of(server, links[0]).open("a") as file:
        print('{"moves": ["wait"]}', file=file)
    assert "can't save" in one.ask("move", move=one.state["legal"][-1])
    assert journal_of(server, links[0]).read_text().count("wait") == 1


def test_a_closed_table_shuts_its_links(server, tabs):
    link, *_ = server.open_table()
    [one] = tabs(server, link)
    assert server.ask("/friends", {"close": name_of(link)}).status == 303
    with pytest.raises(ConnectionClosed, match="closed this table"):
        one.hear()
    assert server.ask(link).status == 403


@pytest.mark.parametrize(
    ("form", "words"),
    [({"players": 9}, "not 9"), ({"players": "x"}, "number of players"), ({"players": 2, "bot1": "mtcs"}, "no bot")],
)
def test_a_table_that_cant_be_opened(server, form, words):
    reply = server.ask("/friends", form)
    assert reply.status == 400 and words in reply.text


def test_a_game_outlasts_kill_9_and_an_edit(guess, tabs, fuzznet):
    with Server(guess) as server:
        links = server.open_table()
        one, other, _ = tabs(server, *links)
        one.move(0)
        other.move()
        one.wait_for(lambda state: state.get("legal"))
        turn, wait = one.state["turn"], one.state["legal"][-1]
        assert one.ask("move", move=wait) is None
        server.kill()
        with journal_of(server, links[0]).open("a") as file:
            file.write('{"moves": ["wa')
        (guess / "game.rules").write_text(GUESS.replace("wait", "rest").replace("higher", "lower"), encoding="utf-8")
        server.start()
        again, other, _ = tabs(server, *links)
        assert again.story[:2] == one.story[:2] and again.story[2:] == ["You wait."]
        assert again.ask("move", move=wait, turn=turn) is None
        other.move()
        assert other.state["isOver"] and "higher cards" in server.words(f"{links[0]}book/index.html")
        later = tabs(server, *server.open_table())
        finish(*later[:2])
        assert later[0].story[0] == "You rest."
    done = fuzznet("report", guess / "playtests", guess, "--format", "json")
    assert (done.returncode, done.stderr) == (0, "")
    assert [one["finished"] for one in json.loads(done.stdout)["reports"]] == [1, 1]
    if shutil.which("git"):
        subprocess.run(["git", "init", "-q"], cwd=guess, check=True)
        listed = subprocess.run(["git", "status", "-s", "-uall"], cwd=guess, capture_output=True, text=True).stdout
        assert ".txt" in listed and ".tables" not in listed


def test_a_fault_stops_the_game_and_tells_only_the_designer_why(guess, tabs):
    broken = GUESS.replace("turns: 0 to 2", "turns: 0 to 1").replace("at home", "{6 / count(me.shown)}")
    (guess / "game.rules").write_text(broken, encoding="utf-8")
    with Server(guess) as server:
        one, other, _ = tabs(server, *dealt(server, "ant", "elk"))
        ant = one.state["legal"][0] - 1
        one.move()
        other.wait_for(lambda state: state.get("legal"))
        assert "can't say why" in other.ask("move", move=ant)
        other.move()
        one.move()
        assert "break down" in other.wait_for(lambda state: "fault" in state)["fault"]
        assert (
            "game.rules" not in "".join(other.heard)
            and one.ask("undo") is other.ask("answer", to=1, agrees=True) is None
        )
        assert one.wait_for(lambda state: state.get("legal")) and "fault" not in one.state
        assert len([*guess.glob("playtests/*-stopped-*.txt")]) == 1

"""Runs `fuzznet serve` on this machine, and talks to it as a browser would."""

import html
import json
import os
import re
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from websockets.sync.client import connect

ROOT = Path(__file__).parents[2]
PATIENCE = 120
GUESS = """language 1
game "Guess"
players 2 to 3

> # Guess
>
> Play a card from your hand. The higher cards win.
kind Card: ant, bee, cat, dog, elk, fox, gnu
state stock: pile of Card = 1 of each card in Card, seen by nobody
each player has hand: pile of Card, seen by owner
each player has shown: pile of Card
each player has turns: 0 to 2

setup:
    for p in Player: deal 2 from stock to p.hand

turn:
    choose:
        play(card in me.hand) "{me} plays the {card}":
            require card != ant else "the ant stays at home"
            move card from me.hand to me.shown
        wait "{me} waits"
    me.turns += 1

end done "two rounds were played" after the round when me.turns == 2
score points = count(me.shown)
"""


def until(found):
    """What `found` gives, once that is true."""
    for _ in range(PATIENCE * 20):
        if value := found():
            return value
        time.sleep(0.05)
    raise AssertionError("it never happened")


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str


class Server:
    def __init__(self, rules, *options):
        self.rules, self.options, self.port, self.cookie = rules, options, 0, {}
        self.log = rules.parent / f"{rules.name}.log"
        self.start()

    def start(self):
        """After the first time, at the same port."""
        command = [sys.executable, "-m", "fuzznet_rules", "serve", self.rules, "--port", self.port, *self.options]
        with self.log.open("a") as log:
            env = {**os.environ, "PYTHONPATH": str(ROOT)}
            self.process = subprocess.Popen(
                [*map(str, command)], env=env, bufsize=0, stdout=subprocess.PIPE, stderr=log
            )
        self.said = self.process.stdout.readline().decode()
        self.printed = self.said.split()[-1]
        self.port = urlsplit(self.printed).port
        self.address = f"http://127.0.0.1:{self.port}"

    def kill(self):
        self.process.kill()
        self.process.communicate(timeout=PATIENCE)  # Its jobs hold the pipe, so this waits for them to end too.

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.said += self.process.communicate(timeout=PATIENCE)[0].decode()
        assert "Traceback" not in (said := self.log.read_text()), said

    def ask(self, path, form=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request("POST" if form else "GET", path, form and urlencode(form), self.cookie | headers)
        with connection.getresponse() as reply:
            return Reply(reply.status, dict(reply.headers), reply.read().decode(errors="replace"))

    def sign_in(self):
        """With the token that was printed. Gives the cookie as it was set."""
        cookie = self.ask(f"/?{urlsplit(self.printed).query}").headers["set-cookie"]
        self.cookie = {"Cookie": cookie.partition(";")[0]}
        return cookie

    def words(self, path):
        page = re.sub(r"(?s)<(style|script)\b.*?</\1>", "", self.ask(path).text)
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())

    def open_table(self, players=2, **form):
        """The paths of the people's links, and then the spectators'."""
        reply = self.ask("/friends", {"players": players, **form})
        assert reply.status == 303, reply.text
        name = reply.headers["location"].partition("#")[2]
        return re.findall(rf'href="(/table/{name}/[^"]*)"', self.ask("/friends").text)

    def socket(self, path, **options):
        return connect(f"ws://127.0.0.1:{self.port}{path}", proxy=None, open_timeout=PATIENCE, **options)


class Tab:
    """One window at a table. `heard` has all that it was sent."""

    def __init__(self, server, link):
        self.socket, self.heard, self.steps, self.state = server.socket(f"{link}socket").__enter__(), [], [], {}
        self.wait_for(lambda state: state.get("actor", 0) != 0)

    def hear(self):
        self.heard.append(self.socket.recv(PATIENCE))
        message = json.loads(self.heard[-1])
        if "answers" not in message:
            self.state, self.steps[message["first"] :] = message, message["steps"]
        return message

    def wait_for(self, is_so):
        while not is_so(self.state):
            self.hear()
        return self.state

    def ask(self, do, **request):
        """The reason for which it is refused, if it is."""
        self.socket.send(json.dumps({"id": 1, "do": do, "turn": self.state["turn"], **request}))
        while "answers" not in (message := self.hear()):
            pass
        return message.get("refused")

    def move(self, place=-1):
        """Waits for its turn, makes one of the legal moves, and waits to see it made. The last move is to wait."""
        state = self.wait_for(lambda state: state.get("legal"))
        assert self.ask("move", move=state["legal"][place]) is None
        self.wait_for(lambda later: later["turn"] > state["turn"])

    @property
    def story(self):
        return [words for step in self.steps if step["seat"] for words in step["told"]["sentences"]]

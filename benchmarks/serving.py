"""`fuzznet serve` on the loopback address: many tables at once, and how soon a save shows in Chromium.

The players run on the same machine. A move is timed from its sending until its player has both the answer and the new
table. Memory is the proportional share of the server and all its processes, which only Linux tells. It exits with 1
if a target is missed. The arguments pick `tables` or `saves`.
"""

import asyncio
import gc
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from random import Random
from typing import NamedTuple
from urllib.parse import urlsplit

from measuring import ROOT, Verdicts
from playwright.sync_api import Page, sync_playwright
from websockets.asyncio.client import connect

TEMPLATE = "fuzznet_rules/starters/cards"
TABLES, SEATS, THINKING_SECONDS, TIMED_SECONDS, ROUNDS, SAVES = 100, 4, 1, 30, 5, 5
TARGET_MILLISECONDS, TARGET_MEGABYTES, MOST_GROWTH = 100, 500, 10
EDITS = [
    (TEMPLATE, "", "game.rules", "Collect plans", 2),
    (TEMPLATE, "", "cards.csv", "Palace", 2),
    (TEMPLATE, "play.html", "game.rules", "urns taken", 2),
    ("spec", "", "*.rules", "neural network", 5),
    ("spec", "play.html", "*.rules", 'game "FuzzNet', 5),
]
"""The rules, the page, the files, the words that get a number after them, and the target in seconds."""


class Server(NamedTuple):
    process: int
    port: int
    rules: Path

    def ask(self, path: str, form: str | None = None) -> str:
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("POST" if form else "GET", path, form)
        return connection.getresponse().read().decode()

    def wait_for_verdicts(self) -> None:
        while re.search(r"Verifying&hellip;|Reading the rules", self.ask("/verdicts")):
            time.sleep(0.5)


@contextmanager
def serving(game: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(shutil.copytree(ROOT / game, Path(folder, "rules")))
        command = [sys.executable, "-m", "fuzznet_rules", "serve", str(rules), "--port", "0"]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            try:
                yield Server(process.pid, urlsplit(process.stdout.readline().split()[-1]).port or 0, rules)
            finally:
                process.terminate()


def megabytes(process: int) -> float:
    with suppress(OSError, TypeError):
        own = re.search(r"^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(), re.MULTILINE)
        children = " ".join(one.read_text() for one in Path(f"/proc/{process}/task").glob("*/children"))
        return int(own[1] if own else 0) / 1000 + sum(megabytes(int(one)) for one in children.split())
    return 0


async def sit(address: str, thinking: float, waits: list[float], everyone: asyncio.Barrier) -> None:
    random = Random(address)
    async with connect(address, proxy=None, open_timeout=None, max_size=None) as socket:
        state = json.loads(await socket.recv())
        await everyone.wait()
        while not state["isOver"]:
            if not state.get("legal"):
                state = json.loads(await socket.recv())
                continue
            await asyncio.sleep(max(random.uniform(0, 2 * thinking), 0.06))  # Any faster would be refused.
            began, move = time.perf_counter(), random.choice(state["legal"])
            await socket.send(json.dumps({"id": 0, "do": "move", "turn": state["turn"], "move": move}))
            turn, answer = state["turn"], None
            while not answer or state["turn"] == turn:
                message = json.loads(await socket.recv())
                state, answer = (state, message) if "answers" in message else (message, answer)
                assert "refused" not in message, message["refused"]
            waits.append(1000 * (time.perf_counter() - began))


async def play(server: Server, thinking: float, seconds: float | None) -> tuple[list[float], float, float]:
    """Gives the waits, the moves a second, and the most memory in use."""
    for _ in range(TABLES):
        server.ask("/friends", f"players={SEATS}")
    links = re.findall(r'href="(/table/[^"]*)"', server.ask("/friends"))
    del links[SEATS :: SEATS + 1]
    waits, everyone, peak = list[float](), asyncio.Barrier(len(links) + 1), 0.0
    seats = [
        asyncio.create_task(sit(f"ws://127.0.0.1:{server.port}{one}socket", thinking, waits, everyone)) for one in links
    ]
    await everyone.wait()
    began = time.perf_counter()
    while (await asyncio.wait(seats, timeout=2))[1] and not (seconds and time.perf_counter() - began > seconds):
        peak = max(peak, await asyncio.to_thread(megabytes, server.process))
    for seat in seats:
        seat.result() if seat.done() else seat.cancel()
    return waits, len(waits) / (time.perf_counter() - began), peak


def tables(verdicts: Verdicts) -> None:
    gc.disable()  # All the players share this process, and its collector would stop them at once for up to 250 ms.
    print(f"{TABLES} tables of {SEATS}, who think for {THINKING_SECONDS} s on average")
    for game in (TEMPLATE, "docs/examples/hearts", "spec"):
        with serving(game) as server:
            server.wait_for_verdicts()
            waits, rate, peak = asyncio.run(play(server, THINKING_SECONDS, TIMED_SECONDS))
        late = statistics.quantiles(waits, n=20)[-1]
        line = (
            f"{Path(game).name:<8}{rate:>4.0f} moves/s, median {statistics.median(waits):.0f} ms, 95% in {late:.0f} ms"
        )
        verdicts.report(f"{line}, {peak:.0f} MB", met=late <= TARGET_MILLISECONDS and 0 < peak < TARGET_MEGABYTES)
    with serving(TEMPLATE) as server:
        server.wait_for_verdicts()
        rounds = [asyncio.run(play(server, 0, None)) for _ in range(ROUNDS)]
    peaks, rate = [one[2] for one in rounds], statistics.median(one[1] for one in rounds)
    line = f"Whole games without thinking, {rate:.0f} moves/s. MB in each {TABLES}: {[*map(round, peaks)]}"
    verdicts.report(line, met=peaks[-1] - peaks[1] < MOST_GROWTH)


def time_to_show(page: Page, path: Path, words: str, number: int) -> float:
    """A card's name can't have a space, so the number follows at once."""
    text = re.sub(rf"{words}\d*", f"{words}{number}", path.read_text(encoding="utf-8"))
    began = time.perf_counter()
    path.write_text(text, encoding="utf-8")
    wanted, is_table = words.rpartition('"')[2] + str(number), "play.html" in page.url
    shown = "document.querySelector('.in-play[data-waiting=person]')" if is_table else "document.body"
    page.wait_for_function(
        f"(words) => {shown} && document.documentElement.innerHTML.includes(words)", arg=wanted, polling=50
    )
    return time.perf_counter() - began


def saves(verdicts: Verdicts) -> None:
    print(f"From a save until the page shows it: the median and the worst of {SAVES}, 3 s apart")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for game, address, files, words, target in EDITS:
            with serving(game) as server, browser.new_page(reduced_motion="reduce") as page:
                page.set_default_timeout(60_000)
                page.goto(f"http://127.0.0.1:{server.port}/{address}")
                if address:
                    page.click("form .main")
                    page.wait_for_selector("[data-waiting=person]")
                path = next(one for one in sorted(server.rules.glob(files)) if words in one.read_text(encoding="utf-8"))
                times = []
                for number in range(SAVES):
                    page.wait_for_timeout(3000)
                    times.append(time_to_show(page, path, words, 7000 + number))
            line = f"{Path(game).name:<8}{path.suffix:<8}{'table' if address else 'rulebook':<10}"
            line += f"{statistics.median(times):.1f} s, {max(times):.1f} s; target {target} s"
            verdicts.report(line, met=max(times) <= target)


if __name__ == "__main__":
    tally = Verdicts()
    for part in (tables, saves):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part(tally)
    sys.exit(tally.exit_code)

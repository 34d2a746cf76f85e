"""Uses the `fuzznet` command that is installed beside this Python on a small game, as a designer would."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from websockets.sync.client import connect

COMMAND = Path(sysconfig.get_path("scripts"), "fuzznet")
GAME = Path(__file__).parent.parent / "docs/examples/pig"


def run(folder: str, arguments: str, expected: str, code: int = 0, typed: str = "") -> None:
    print("fuzznet", arguments, flush=True)
    done = subprocess.run([COMMAND, *arguments.split()], cwd=folder, capture_output=True, input=typed.encode())
    said = (done.stdout + done.stderr).decode()
    if done.returncode != code or expected not in said or "Traceback" in said:
        sys.exit(f"{said}\nExpected exit code {code} and `{expected}`. The code was {done.returncode}.")


def session(*messages: dict[str, object]) -> str:
    bodies = (json.dumps({"jsonrpc": "2.0", **message}) for message in messages)
    return "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)


def host_a_move(folder: str) -> None:
    """Serves a template, opens a table, and makes its first move."""
    print("fuzznet serve town", flush=True)
    with subprocess.Popen([COMMAND, "serve", "town", "--port", "0"], cwd=folder, stdout=subprocess.PIPE) as server:
        assert server.stdout
        address = urlsplit(server.stdout.readline().split()[-1].decode()).netloc

        def page(path: str, form: str | None = None) -> str:
            connection = HTTPConnection(address, timeout=300)
            connection.request("POST" if form else "GET", path, form)
            return connection.getresponse().read().decode()

        try:
            assert "Collect plans" in page("/")
            page("/friends", "players=2")
            link = re.findall(r'href="(/table/[^"]*)"', page("/friends"))[0]
            assert "class Guest" in page(f"{link}assets/table/play/guest.js")
            with connect(f"ws://{address}{link}socket", proxy=None, open_timeout=300) as seat:
                state = next(one for one in map(json.loads, seat) if one.get("legal"))
                seat.send(json.dumps({"id": 1, "do": "move", "turn": state["turn"], "move": state["legal"][0]}))
                assert next(one for one in map(json.loads, seat) if "answers" in one) == {"answers": 1}
        finally:
            server.terminate()


with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(GAME, Path(folder, "spec"), ignore=shutil.ignore_patterns(".*"))
    run(folder, "--help", "simulate")
    run(folder, "verify --help", "--budget")
    run(folder, "replay", "Missing argument", code=2)
    run(folder, "init rules", "Copied")
    run(folder, "check", "the rules compile")
    run(folder, "verify --format json", '"ok": true')
    run(folder, "simulate --games 200", "confidence interval")
    run(folder, "docs", "Built the rulebook")
    run(folder, "init town --template cards", "Copied")
    host_a_move(folder)
    start = {"id": 1, "method": "initialize", "params": {"capabilities": {}}}
    run(folder, "lsp", "hoverProvider", typed=session(start, {"id": 2, "method": "shutdown"}, {"method": "exit"}))

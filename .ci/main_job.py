"""Uses the `fuzznet` command that is installed beside this Python on a small game, as a designer would."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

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
    start = {"id": 1, "method": "initialize", "params": {"capabilities": {}}}
    run(folder, "lsp", "hoverProvider", typed=session(start, {"id": 2, "method": "shutdown"}, {"method": "exit"}))

import os
import queue
import signal
import subprocess
import sys
import threading

import pytest

from fuzznet_rules.cli.commands.watch import _snapshot

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
GAME = """
    state pot: 0 to 3
    turn:
        choose bet
        pot += 1
    end full at once when pot == 3
    always small "The pot is small": pot <= {}
"""


@pytest.mark.slow
def test_watching_survives_broken_and_missing_files(root, tmp_path, write_rules):
    rules, lines = write_rules(GAME.format(3)), queue.Queue()
    command = [sys.executable, "-m", "fuzznet_rules", "verify", tmp_path, "--watch", "--fresh", "--jobs", "1"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}

    def until(words):
        seen = ""
        while words not in seen:
            seen += lines.get(timeout=120)
        return seen

    with subprocess.Popen(command, env={**os.environ, "PYTHONPATH": str(root)}, **streams) as process:
        reader = threading.Thread(target=lambda: [lines.put(line) for line in process.stdout])
        reader.start()
        try:
            assert "Everything is as the rules claim" in until("Watching")
            write_rules(GAME.format(4))
            until("game.rules changed")
            rules.write_bytes(b"\xff turn turn")
            assert "game.rules:1:1: error" in until("The rules can't be checked")
            rules.unlink()
            assert "has no .rules files" in until("Watching")
            write_rules(GAME.format(2))
            assert "refuted" in until("Something failed")
        finally:
            process.send_signal(signal.SIGINT)
            reader.join()
    assert process.returncode == 130


def test_there_must_be_something_to_watch(fuzznet):
    done = fuzznet("verify", "--watch")
    assert done.returncode == 2 and "fuzznet init" in done.stderr


def test_the_pictures_that_the_rules_name_are_watched(tmp_path):
    (tmp_path / "game.rules").write_text('> ![A map](<maps/big one.jpg>)\nshow c in Card:\n    art "art\\{c}.svg"\n')
    for name in ("maps/big one.jpg", "art/wolf.svg", "art/notes.txt", "site/other.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert {one.name for one in _snapshot(tmp_path)} == {"game.rules", "big one.jpg", "wolf.svg"}


def test_a_picture_that_is_a_whole_card_is_watched(tmp_path):
    (tmp_path / "game.rules").write_text('show c in Card:\n    front "cards/{c}.png"\n')
    (tmp_path / "cards").mkdir()
    (tmp_path / "cards/wolf.png").touch()
    assert {one.name for one in _snapshot(tmp_path)} == {"game.rules", "wolf.png"}

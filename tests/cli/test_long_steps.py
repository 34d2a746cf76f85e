"""A long step shows on a terminal, and a signal stops a command in the middle of one."""

import io
import os
import signal
import subprocess
import sys
import threading

import pytest

from fuzznet_rules import long_steps


def test_a_long_step_counts_its_seconds_and_then_clears_the_line(monkeypatch):
    class Terminal(io.StringIO):
        def flush(self):
            ticked.set()

    terminal, ticked = Terminal(), threading.Event()
    monkeypatch.setattr(long_steps, "_terminals", {})
    long_steps.show_on(terminal)
    with long_steps.shown("quick"):
        pass
    assert terminal.getvalue() == ""
    monkeypatch.setattr(long_steps, "QUIET_SECONDS", 0.01)
    ticked.clear()
    with long_steps.shown("slow"), long_steps.shown("inner"):
        ticked.wait()
    assert terminal.getvalue().startswith("\rslow: 0 s") and terminal.getvalue().endswith(" \r")
    assert "inner" not in terminal.getvalue()


NEVER_COMPILES = """
import hashlib, os, signal, sys, threading
from llvmlite.binding import ffi
from fuzznet_rules.backends.llvm import jit
from fuzznet_rules.cli import main

def stuck(*_):
    with ffi.lib._lock:
        threading.Timer(0.1, os.kill, [os.getpid(), number]).start()
        hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # Many minutes in C.

number, jit._optimised = int(sys.argv.pop()), stuck
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, signal.SIG_DFL)
main.main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", ["simulate", "odds"])
@pytest.mark.slow
def test_a_signal_stops_a_command_during_a_compile(root, write_rules, command, number):
    pytest.importorskip("llvmlite")
    rules = write_rules('turn:\n    choose go\nend done at once when true\nodds ends "Ends":\n    goal game_over')
    env = {name: value for name, value in os.environ.items() if name != "FUZZNET_ENGINE"}
    arguments = [sys.executable, "-c", NEVER_COMPILES, *command.split(), rules, f"{number:d}"]
    done = subprocess.run(arguments, cwd=root, env=env, capture_output=True, text=True, timeout=30)
    assert done.returncode == 128 + number and "Traceback" not in done.stderr

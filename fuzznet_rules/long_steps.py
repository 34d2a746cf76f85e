"""Steps that can take seconds, such as compiling. They show on a terminal, and a signal needn't wait for one."""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import TextIO

QUIET_SECONDS = 1
_LOOKS = (1, *[0.1] * 30)
"""The seconds before each look at the steps, after a signal."""
_steps: dict[object, threading.Thread] = {}
_terminals: dict[int, TextIO] = {}
"""By process, so that a forked worker has none. It is taken out while a step shows."""


def show_on(terminal: TextIO) -> None:
    _terminals[os.getpid()] = terminal


@contextmanager
def shown(words: str) -> Iterator[None]:
    """Keeps a line on the terminal that counts the seconds, if the block takes long."""
    if (terminal := _terminals.pop(os.getpid(), None)) is None:
        yield
        return
    done = threading.Event()

    def tick() -> None:
        line = ""
        for seconds in count(QUIET_SECONDS, QUIET_SECONDS):
            if done.wait(QUIET_SECONDS):
                break
            print(line := f"\r{words}: {seconds:.0f} s", end="", file=terminal, flush=True)
        print(line and f"\r{' ' * len(line)}\r", end="", file=terminal, flush=True)

    (ticker := threading.Thread(target=tick, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        show_on(terminal)


@contextmanager
def abandonable() -> Iterator[None]:
    """Marks a step that may not notice a signal, since it is native code or in a thread, and that changes no file."""
    _steps[step := object()] = threading.current_thread()
    try:
        yield
    finally:
        del _steps[step]


def exit_if_a_signal_is_kept_waiting() -> None:
    """Starts a thread that ends the process, with no tidying up, if such a step is still running a while after a
    signal. The main thread may start new ones, to report what it has. The thread only sleeps, so it is safe to fork."""
    heard, ear = socket.socketpair()
    ear.setblocking(False)
    signal.set_wakeup_fd(ear.fileno(), warn_on_full_buffer=False)

    def is_held_up(before: set[object]) -> bool:
        return any(step in before or thread is not threading.main_thread() for step, thread in _steps.copy().items())

    def watch() -> None:
        with heard, ear:
            while True:
                [number], before = heard.recv(1), set(_steps)
                for seconds in _LOOKS if number in (signal.SIGINT, signal.SIGTERM) else ():
                    time.sleep(seconds)
                    if is_held_up(before):
                        os._exit(128 + number)

    threading.Thread(target=watch, daemon=True).start()

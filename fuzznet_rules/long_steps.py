"""Steps that can take seconds, such as compiling. They show on a terminal, and a signal needn't wait for one."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import TextIO, TypeVar

T = TypeVar("T")
QUIET_SECONDS = 1
_THREAD = "long step"
_terminals: dict[int, TextIO] = {}
"""By process, so that a forked worker has none. It is taken out while a step shows."""


def show_on(terminal: TextIO) -> None:
    _terminals[os.getpid()] = terminal


@contextmanager
def shown(words: str) -> Iterator[None]:
    """Keeps a line on the terminal that counts the seconds, if the block takes long. No thread outlasts the block."""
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


def interruptibly(call: Callable[[], T]) -> T:
    """Calls foreign code in another thread. Python handles signals only in the main one, between such calls."""
    results, problems = list[T](), list[BaseException]()

    def run() -> None:
        try:
            results.append(call())
        except BaseException as problem:
            problems.append(problem)

    (thread := threading.Thread(target=run, name=_THREAD, daemon=True)).start()
    while thread.is_alive():
        thread.join(0.2)
    if problems:
        raise problems[0]
    return results[0]


def is_one_abandoned() -> bool:
    """Whether an interrupted call is still running. Python's own way of exiting would wait for its locks."""
    return any(thread.name == _THREAD for thread in threading.enumerate())

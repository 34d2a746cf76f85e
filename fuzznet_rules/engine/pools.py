"""Starts worker processes and waits for work, so that Ctrl-C stops it quietly on every system."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

T = TypeVar("T")
_MOMENT = 0.1
"""Before Python 3.14, Windows notices Ctrl-C only between waits."""


def result_of(future: Future[T]) -> T:
    while not future.done():
        wait([future], _MOMENT)
    return future.result()


def as_they_finish(futures: Iterable[Future[T]]) -> Iterator[Future[T]]:
    finished: SimpleQueue[Future[T]] = SimpleQueue()
    waiting = set(futures)
    for future in waiting:
        future.add_done_callback(finished.put)
    while waiting:
        with suppress(Empty):
            waiting.remove(future := finished.get(timeout=_MOMENT))
            yield future


def pool_size(jobs: int) -> int:
    """Windows can't wait on more processes."""
    return min(jobs, 61) if sys.platform == "win32" else jobs


@contextmanager
def starting_workers() -> Iterator[None]:
    """Signals wait until the end: a fork would swallow their exception, and a spawn would be left half done. The new
    processes don't hear Ctrl-C, which would give a traceback before they reach `start_worker`."""
    with ExitStack() as afterwards:
        heard: list[int] = []
        afterwards.callback(lambda: signal.raise_signal(heard[0]) if heard else None)
        for number in handled_signals() if threading.current_thread() is threading.main_thread() else ():
            afterwards.callback(signal.signal, number, signal.signal(number, lambda one, _: heard.append(one)))
        if sys.platform == "win32":
            from ctypes import windll

            windll.kernel32.SetConsoleCtrlHandler(None, True)
            afterwards.callback(windll.kernel32.SetConsoleCtrlHandler, None, False)
        else:
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            afterwards.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def handled_signals() -> list[int]:
    return [number for number in signal.valid_signals() if callable(signal.getsignal(number))]


def start_worker() -> None:
    """The parent decides what Ctrl-C does, and the worker never outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in handled_signals():  # A forked worker has its parent's handlers.
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

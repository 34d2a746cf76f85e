"""Starts worker processes and waits for work, so that Ctrl-C stops it quietly on every system."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_MOMENT = 0.1
"""Before Python 3.14, Windows notices Ctrl-C only between waits."""


class WorkerDied(Exception):
    """A worker process was killed or crashed, so the work has no result."""


class WorkerPool:
    """Threads, or with a start method, processes that call `prepare` first and never outlive their parent."""

    def __init__(self, jobs: int, method: str | None, prepare: Callable[[], object] = int) -> None:
        self.jobs = min(jobs, 61) if method and sys.platform == "win32" else jobs  # Windows can't wait on more.
        self._method, self._others = method, set(multiprocessing.active_children())
        self._unfinished: set[Future[Any]] = set()
        self._executor: Executor = (
            ProcessPoolExecutor(self.jobs, multiprocessing.get_context(method), _start_worker, (prepare,))
            if method
            else ThreadPoolExecutor(jobs)
        )

    def submit(self, task: Callable[[], T]) -> Future[T]:
        try:
            with _starting_workers() if self._method else nullcontext():
                self._unfinished.add(future := self._executor.submit(task))
        except BrokenExecutor:
            raise WorkerDied from None
        future.add_done_callback(self._unfinished.discard)
        return future

    def close(self) -> None:
        """Abandons what is unfinished. A thread has to be told to stop in some other way."""
        for process in set(multiprocessing.active_children()) - self._others if self._unfinished else ():
            process.kill()
        self._executor.shutdown(cancel_futures=True)


def result_of(future: Future[T]) -> T:
    while not future.done():
        wait([future], _MOMENT)
    if isinstance(future.exception(), BrokenExecutor):
        raise WorkerDied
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


@contextmanager
def _starting_workers() -> Iterator[None]:
    """Signals wait until the end: a fork would swallow their exception, and a spawn would be left half done. The new
    processes don't hear Ctrl-C, which would give a traceback before they reach `_start_worker`."""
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


def _start_worker(prepare: Callable[[], object]) -> None:
    """The parent decides what Ctrl-C does, and the worker never outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in handled_signals():  # A forked worker has its parent's handlers.
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=_follow_parent, daemon=True).start()
    prepare()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

"""Starts worker processes and waits for work, so that Ctrl-C stops it quietly on every system."""

import gc
import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_MOMENT = 0.1
"""The longest wait, in seconds. Before Python 3.14, Windows notices Ctrl-C only between waits."""


class WorkerDied(Exception):
    """A worker process was killed or crashed, so the work has no result."""


class WorkerPool:
    """Threads, or with a start method, processes that call `prepare` first and never outlive their parent."""

    def __init__(self, jobs: int, method: str | None, prepare: Callable[[], object] = int) -> None:
        self.jobs = most_processes(jobs) if method else jobs
        self._method, self._others = method, set(multiprocessing.active_children())
        self._unfinished: set[Future[Any]] = set()
        self._executor: Executor = (
            ProcessPoolExecutor(self.jobs, multiprocessing.get_context(method), start_worker, (prepare,))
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


class StreamingWorker:
    """A process that does one job at a time, keeps what it likes between them, and sends each item that a job yields.
    `connection` is ready when `receive` is. Start them all before any thread."""

    DONE = "done"

    def __init__(self, work: Callable[[Any], Iterable[object]], method: str) -> None:
        context: Any = multiprocessing.get_context(method)
        self.connection, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(work, far_end), daemon=True)
        with _starting_workers(), far_end:
            self._process.start()

    def give(self, job: object) -> None:
        with suppress(OSError):  # If it has died, `receive` says so.
            self.connection.send(job)

    def receive(self) -> Any:
        """The next item, or `DONE`. Raises what the job raised."""
        try:
            item = self.connection.recv()
        except (EOFError, OSError):
            raise WorkerDied from None
        if isinstance(item, BaseException):
            raise item
        return item

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self.connection.close()


def _serve(work: Callable[[Any], Iterable[object]], connection: Any) -> None:
    start_worker(int)
    with suppress(EOFError, BrokenPipeError, ConnectionError):
        while True:
            job = connection.recv()
            try:
                for item in work(job):
                    connection.send(item)
                connection.send(StreamingWorker.DONE)
            except Exception as problem:
                problem.add_note("".join(traceback.format_tb(problem.__traceback__)))
                connection.send(problem)


def ready(workers: Sequence[StreamingWorker]) -> list[StreamingWorker]:
    """The workers that have something to receive, after waiting for a moment at most."""
    found = multiprocessing.connection.wait([one.connection for one in workers], _MOMENT)
    return [one for one in workers if one.connection in found]


def most_processes(jobs: int) -> int:
    return min(jobs, 61) if sys.platform == "win32" else jobs  # Windows can't wait on more.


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
    """Holds signals back while workers start: a fork would swallow their exception, and a spawn would be left half
    done. In the new processes they wait for `start_worker`, or Ctrl-C would give a traceback and an order to stop
    would be lost."""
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
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *handled_signals()])
            afterwards.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def handled_signals() -> list[int]:
    return [number for number in signal.valid_signals() if callable(signal.getsignal(number))]


def start_worker(prepare: Callable[[], object]) -> None:
    """Sets a worker up so that its parent decides what Ctrl-C does, and it never outlives the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in handled_signals():  # A forked worker has its parent's handlers.
        signal.signal(number, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
    gc.freeze()  # Looking for garbage in what a fork shares with its parent would copy it all.
    threading.Thread(target=_follow_parent, daemon=True).start()
    prepare()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

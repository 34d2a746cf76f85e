"""The places where batches of games are played: threads for native code, and processes for generated Python."""

import multiprocessing
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import nullcontext
from typing import Any

from fuzznet_rules.engine.cores import cores
from fuzznet_rules.engine.kernel import ints
from fuzznet_rules.engine.pools import pool_size, result_of, start_worker, starting_workers
from fuzznet_rules.playtest.trial import Batch, Trial, play_batch, worker

MOST_JOBS = 32


class WorkersError(OSError):
    """The workers can't be reached, or have been lost."""


class Workers(ABC):
    @abstractmethod
    def width(self) -> int:
        """How many batches can be played at once."""

    @abstractmethod
    def submit(self, trial: Trial, numbers: range) -> Callable[[], Batch]:
        """Starts a batch, and returns a function that waits for it."""

    @abstractmethod
    def close(self) -> None:
        """Abandons whatever is still being played."""


class LocalWorkers(Workers):
    """Native code runs outside Python's lock, so its threads use every core and compile the rules only once."""

    def __init__(self, jobs: int | None, games: int, *, native: bool) -> None:
        jobs = min(jobs or cores(), games, max(cores(), MOST_JOBS))
        jobs = jobs if native else pool_size(jobs)
        context = multiprocessing.get_context("spawn")
        self._jobs, self._threads = jobs, native or jobs == 1
        self._stop: Any = ints(1) if self._threads else context.RawArray("q", 1)
        self._others, self._unfinished = set(multiprocessing.active_children()), 0
        self._executor: Executor = (
            ThreadPoolExecutor(jobs) if self._threads else ProcessPoolExecutor(jobs, context, _join, (self._stop,))
        )

    def width(self) -> int:
        return self._jobs

    def submit(self, trial: Trial, numbers: range) -> Callable[[], Batch]:
        lost = WorkersError("a worker process was killed, perhaps for lack of memory; try fewer --jobs")
        self._unfinished += 1
        try:
            with nullcontext() if self._threads else starting_workers():
                future = self._executor.submit(play_batch, trial, numbers, self._stop if self._threads else None)
        except BrokenProcessPool:
            raise lost from None

        def result() -> Batch:
            try:
                batch = result_of(future)
            except BrokenProcessPool:
                raise lost from None
            self._unfinished -= 1
            return batch

        return result

    def close(self) -> None:
        self._stop[0] = 1
        if self._unfinished and not self._threads:  # One that is starting or compiling doesn't look at `stop`.
            for process in set(multiprocessing.active_children()) - self._others:
                process.kill()
        self._executor.shutdown(cancel_futures=True)


def _join(stop: Any) -> None:
    worker.stop = stop
    start_worker()

"""The places where batches of games are played: threads for native code, and processes for generated Python."""

import multiprocessing
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

from fuzznet_rules.backends.protocol import ints
from fuzznet_rules.playtest.running.experiment import Batch, Experiment, play_batch, worker
from fuzznet_rules.worker_pool import WorkerPool, cores, result_of

MOST_JOBS = 32


class WorkersError(OSError):
    """The workers can't be reached, or have been lost."""


class Workers(ABC):
    @abstractmethod
    def width(self) -> int:
        """How many batches can be played at once."""

    @abstractmethod
    def submit(self, experiment: Experiment, numbers: range) -> Callable[[], Batch]:
        """Starts a batch, and returns a function that waits for it."""

    @abstractmethod
    def close(self) -> None:
        """Abandons whatever is still being played."""


class LocalWorkers(Workers):
    """Workers on this machine. Native code runs outside Python's lock, so its threads use every core and compile the
    rules only once."""

    def __init__(self, jobs: int | None, games: int, *, native: bool) -> None:
        jobs = min(jobs or cores(), games, max(cores(), MOST_JOBS))
        self._threads = native or jobs == 1
        self._stop: Any = ints(1) if self._threads else multiprocessing.get_context("spawn").RawArray("q", 1)
        self._pool = WorkerPool(jobs, None if self._threads else "spawn", partial(_join, self._stop))

    def width(self) -> int:
        return self._pool.jobs

    def submit(self, experiment: Experiment, numbers: range) -> Callable[[], Batch]:
        batch = partial(play_batch, experiment, numbers, self._stop if self._threads else None)
        return partial(result_of, self._pool.submit(batch))

    def close(self) -> None:
        self._stop[0] = 1
        self._pool.close()


def _join(stop: Any) -> None:
    worker.stop = stop

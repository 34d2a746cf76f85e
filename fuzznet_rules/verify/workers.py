"""Runs tasks in worker processes that never outlive their parent, and whose death can't pass for success."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from typing import TypeVar

from fuzznet_rules.engine.cores import cores
from fuzznet_rules.engine.pools import as_they_finish, pool_size, start_worker, starting_workers
from fuzznet_rules.language.ruleset import RuleSet, check_rules
from fuzznet_rules.language.source import Source

T = TypeVar("T")
_inherited: list[RuleSet] = []


class WorkerDied(Exception):
    """A worker process was killed or crashed, so the run has no result."""


@lru_cache(maxsize=1)
def _rules(sources: tuple[Source, ...]) -> RuleSet:
    return next((rules for rules in _inherited if rules.sources == sources), None) or check_rules(sources)


def _work(task: Callable[[RuleSet], T], sources: tuple[Source, ...]) -> T:
    return task(_rules(sources))


def run_tasks(rules: RuleSet, tasks: Sequence[Callable[[RuleSet], T]], jobs: int | None) -> Iterator[tuple[int, T]]:
    """Each task's place and result, as they finish. With `jobs` of 0 they run in this process."""
    if jobs == 0 or not tasks:
        yield from ((place, task(rules)) for place, task in enumerate(tasks))
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    _inherited[:] = [rules]
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(pool_size(min(jobs or cores(), len(tasks))), context, start_worker)
    try:
        with starting_workers():
            futures = {pool.submit(_work, task, rules.sources): place for place, task in enumerate(tasks)}
        for future in as_they_finish(futures):
            yield futures[future], future.result()
    except BaseException as problem:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        if isinstance(problem, BrokenProcessPool):
            raise WorkerDied from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)

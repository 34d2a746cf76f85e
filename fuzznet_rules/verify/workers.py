"""Runs tasks about one rule set in worker processes, which check the rules at most once each."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from typing import TypeVar

from fuzznet_rules.language.ruleset import RuleSet, check_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.worker_pool import WorkerPool, as_they_finish, cores, result_of

T = TypeVar("T")
_inherited: list[RuleSet] = []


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
    _inherited[:] = [rules]
    with closing(WorkerPool(min(jobs or cores(), len(tasks)), "fork" if sys.platform == "linux" else "spawn")) as pool:
        futures = {pool.submit(partial(_work, task, rules.sources)): place for place, task in enumerate(tasks)}
        for future in as_they_finish(futures):
            yield futures[future], result_of(future)

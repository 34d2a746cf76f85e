"""Shares out what isn't remembered among worker processes: the examples and a glance at every variant first, and then
the rest."""

import gc
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import Literal

from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.ruleset import RuleSet, check_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import collector_paused
from fuzznet_rules.verify.conclusion import VariantReport
from fuzznet_rules.verify.examples import chosen_examples, run_examples
from fuzznet_rules.verify.memory import Memory
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.reports.model import ExampleResult
from fuzznet_rules.verify.variant import Verification
from fuzznet_rules.worker_pool import StreamingWorker, cores, most_processes, ready

_MOST_HELD = 5
"""Variants that a worker keeps between its glance and the rest. Any other has its glance again."""


@dataclass(frozen=True)
class Job:
    stage: Literal["examples", "glance", "settle"]
    variant: Variant | None = None


@dataclass(frozen=True)
class Update:
    """What a job is about to do, or nothing if it is done; and what it has found, if there is more of that."""

    job: Job
    activity: str
    found: VariantReport | list[ExampleResult] | None = None


@dataclass
class _Work:
    """What a worker does with each job. A spawned worker is sent the sources, and checks them again."""

    sources: tuple[Source, ...]
    options: Options
    rules: RuleSet | None
    known_examples: Sequence[ExampleResult | None]
    held: dict[Variant, Verification] = field(default_factory=dict)
    litter: int = 0
    """What has been dropped since garbage was last collected, in variants that had only a glance."""

    def __call__(self, job: Job) -> Iterator[Update]:
        rules = self.rules = self.rules or check_rules(self.sources)
        if self.litter >= _MOST_HELD:
            gc.collect()  # What a variant leaves refers to itself, and nothing is collected during a job.
            self.litter = 0
        self.litter += _MOST_HELD if job.stage == "settle" else len(self.held) == _MOST_HELD
        with collector_paused():
            yield from self._examples(rules, job) if job.variant is None else self._variant(rules, job, job.variant)

    def in_own_process(self, job: Job) -> Iterator[Update]:
        """The same, for a worker. Between jobs too, Python would look for garbage among all that is held."""
        gc.disable()
        return self(job)

    def _examples(self, rules: RuleSet, job: Job) -> Iterator[Update]:
        results: list[ExampleResult] = []
        yield Update(job, activity := "running the examples")
        for result in run_examples(rules, self.options.edition, self.options.players, self.known_examples):
            results.append(result)
            yield from [] if result.passed else [Update(job, activity, list(results))]
        yield Update(job, "", results)

    def _variant(self, rules: RuleSet, job: Job, variant: Variant) -> Iterator[Update]:
        verification, stages = self.held.pop(variant, None), []
        if verification is None:
            yield Update(job, "compiling")
            stages.append((verification := Verification(rules, variant, self.options)).glance())
        stages += [verification.settle()] if job.stage == "settle" else []
        conclusion = verification.conclusion
        told = conclusion.size
        for activity in (activity for stage in stages for activity in stage):
            is_new, told = told != conclusion.size, conclusion.size
            yield Update(job, activity, conclusion.report() if is_new else None)
        yield Update(job, "", conclusion.report())
        if job.stage == "glance":
            self.held = dict([*self.held.items(), (variant, verification)][-_MOST_HELD:])


def updates(rules: RuleSet, chosen: Sequence[Variant], options: Options) -> Generator[Update | None, None, None]:
    """The run's updates as they come. None says only that a moment has gone by. Closing this stops the workers."""
    memory = Memory(rules, options)
    examples = [] if options.claims else [one for one, _ in chosen_examples(rules, options.edition, options.players)]
    known, left = [memory.example(one) for one in examples], []
    if all(known) and not options.claims:
        yield Update(Job("examples"), "", list(filter(None, known)))
    for variant in chosen:
        if part := memory.variant(variant):
            yield Update(Job("settle", variant), "", part)
        else:
            memory.forget_unsettled(variant)
            left.append(variant)
    first = [] if all(known) else [Job("examples")]
    ends = min(one.players for one in chosen), max(one.players for one in chosen)  # Mistakes show soonest there.
    first += [Job("glance", one) for one in sorted(left, key=lambda one: (one.players not in ends, one.players))]
    later = [Job("settle", one) for one in sorted(left, key=lambda one: -one.players)]
    with closing(_worked(_Work(rules.sources, options, rules, known), first, later)) as stream:
        for update in stream:
            if update and not update.activity and update.job.stage != "glance":
                if isinstance(update.found, VariantReport) and update.job.variant:
                    memory.keep_variant(update.job.variant, update.found)
                elif isinstance(update.found, list):
                    for example, result, earlier in zip(examples, update.found, known, strict=True):
                        if not earlier:
                            memory.keep_example(example, result)
                memory.prune()
            yield update


def _worked(work: _Work, first: list[Job], later: list[Job]) -> Generator[Update | None, None, None]:
    options = work.options
    if options.jobs == 0:
        yield from (update for job in (*first, *later) for update in work(job))
        return
    method = "fork" if sys.platform == "linux" else "spawn"
    work = work if method == "fork" else replace(work, rules=None)
    with ExitStack() as stack:
        count = most_processes(min(options.jobs or cores(), len(first)))
        workers = [stack.enter_context(closing(StreamingWorker(work.in_own_process, method))) for _ in range(count)]
        busy: dict[StreamingWorker, Job] = {}
        glanced: dict[Variant | None, StreamingWorker] = {}
        while first or later or busy:
            for worker in sorted(
                (one for one in workers if one not in busy), key=lambda one: one not in glanced.values()
            ):
                waiting = [job for job in later if job.variant in glanced]
                own = [job for job in waiting if glanced[job.variant] is worker]
                if job := next(iter(first or own or waiting), None):
                    (first or later).remove(job)
                    worker.give(busy.setdefault(worker, job))
            for worker in ready(list(busy)):
                if isinstance(update := worker.receive(), Update):
                    yield update
                elif (job := busy.pop(worker)).stage == "glance":
                    glanced[job.variant] = worker
            yield None

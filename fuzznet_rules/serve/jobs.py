"""Runs each piece of slow work in a process of its own, so that a save can cut it short, and nothing in a rule file can
stop the server."""

import asyncio
import gc
import multiprocessing
import os
import sys
import threading
import traceback
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeAlias

from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.worker_pool import start_worker

Send: TypeAlias = Callable[[Any], None]
_FINISHED = "finished"
_context: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")


class Changed:
    """Wakes whoever waits for something to change."""

    def __init__(self) -> None:
        self._event = asyncio.Event()

    def tell(self) -> None:
        self._event.set()
        self._event = asyncio.Event()

    @property
    def next(self) -> asyncio.Event:
        """Is set at the first change from now on."""
        return self._event


def load_once(modules: Iterable[str]) -> None:
    """Has the process from which jobs are forked import these first, where there is one."""
    os.environ["PYTHONSAFEPATH"] = "1"  # A stray `random.py` in the working folder must not be imported.
    if sys.platform == "linux":
        _context.set_forkserver_preload(list(modules))


def _work(job: Callable[[Send], None], connection: Any, *, is_urgent: bool) -> None:
    start_worker(int)
    gc.set_threshold(100_000)
    if not is_urgent:
        give_way()
    with suppress(BrokenPipeError, ConnectionError):
        try:
            job(connection.send)
            connection.send(_FINISHED)
        except RulesError as problem:
            connection.send(RulesError(*problem.diagnostics))
        except RuleFault as fault:
            connection.send(RulesError(Diagnostic("fault", fault.site.describe(fault.value), fault.site.span)))
        except OSError as problem:
            connection.send(error("unreadable-file", str(problem)))
        except Exception as problem:
            traceback.print_exc()
            connection.send(error("internal", f"fuzznet has failed on these rules: {problem!r}"))


def give_way() -> None:
    """Lets whatever somebody is waiting for run before the rest of this job."""
    if sys.platform != "win32":
        os.nice(10)


async def run(job: Callable[[Send], None], *, is_urgent: bool = True) -> AsyncIterator[Any]:
    """Yields what the job sends. Raises `RulesError` if it fails. It is killed once it is no longer listened to."""
    loop, items, is_wanted = asyncio.get_running_loop(), asyncio.Queue[Any](), [True]
    connection, far_end = _context.Pipe(duplex=False)
    process = _context.Process(target=_work, args=(job, far_end), kwargs={"is_urgent": is_urgent})

    def listen() -> None:
        with suppress(RuntimeError), connection:  # The loop may have closed.
            try:
                with far_end:
                    process.start()
                while is_wanted[0]:
                    loop.call_soon_threadsafe(items.put_nowait, connection.recv())
            except (EOFError, OSError):
                lost = error("internal", "the work was killed, perhaps for lack of memory")
                loop.call_soon_threadsafe(items.put_nowait, lost)
        if process.pid:
            process.kill()
            process.join()

    threading.Thread(target=listen, daemon=True).start()
    try:
        while (item := await items.get()) != _FINISHED:
            if isinstance(item, RulesError):
                raise item
            yield item
    finally:
        is_wanted[0] = False
        if process.pid:
            process.kill()


async def result(job: Callable[[Send], None], *, is_urgent: bool = True) -> Any:
    """The last thing that the job sends."""
    return [item async for item in run(job, is_urgent=is_urgent)][-1]


class Slot:
    """Holds one task. Starting another cuts it short."""

    def __init__(self) -> None:
        self._task: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        self.stop()
        self._task = asyncio.create_task(work)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

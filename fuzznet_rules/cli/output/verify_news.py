"""Tells how `verify` is getting on, on standard error: each failure as it is found, and now and then what it is at."""

import sys
import time
from collections.abc import Callable

from fuzznet_rules.cli.output.terminal import warn
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.verify.reports.text import tell_failure
from fuzznet_rules.verify.run import RunState

_PATIENCE_SECONDS = 1.5
"""The wait before failures are told. A run that is over sooner has only its report."""
_QUIET_SECONDS = 15


class News:
    """Tells how a run of the verifier is getting on. `progress` moves the bar, which shows only on a terminal."""

    def __init__(self, rules: RuleSet, progress: Callable[[int, int], None], *, failures: bool) -> None:
        self._rules, self._progress, self._failures = rules, progress, failures
        self._started = self._last_word = time.monotonic()
        self._told = 0
        self._done = -1

    def __call__(self, state: RunState) -> None:
        now = time.monotonic()
        if self._failures and now - self._started >= _PATIENCE_SECONDS and state.done < state.total:
            for failure in list(state.failures.values())[self._told :]:
                below_bar = "\n" if sys.stderr.isatty() else ""
                warn(below_bar + "\n".join([*tell_failure(self._rules, failure), ""]))
            self._told = len(state.failures)
        if state.done != self._done:
            self._progress(state.done, state.total)
            self._done = state.done
        if state.activities and now - self._last_word >= _QUIET_SECONDS and not sys.stderr.isatty():
            at = (f"{job.variant}: {words}" if job.variant else words for job, words in state.activities.items())
            done = f"After {now - self._started:.0f} s, {state.done} of {state.total} parts are done"
            warn(f"{done}. Now at {'; '.join(at)}.")
            self._last_word = now

"""Tells how `verify` is getting on, on standard error: each failure as it is found, and on a terminal a table of the
claims. Elsewhere it says now and then what it is at."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fuzznet_rules.cli.output.terminal import warn
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.verify.reports.text import tell_failure
from fuzznet_rules.verify.run import RunState

if TYPE_CHECKING:
    from fuzznet_rules.cli.output.claim_table import ClaimTable

_PATIENCE_SECONDS = 1.5
"""The wait before failures are told. A run that is over sooner has only its report."""
_QUIET_SECONDS = 15
_FRAME_SECONDS = 0.25


class News:
    """Tells how a run of the verifier is getting on."""

    def __init__(self, rules: RuleSet, table: "ClaimTable | None" = None, *, failures: bool) -> None:
        self._rules, self._table, self._failures = rules, table, failures
        self._started = self._last_word = time.monotonic()
        self._told = 0

    def __call__(self, state: RunState) -> None:
        now, table = time.monotonic(), self._table
        if self._failures and now - self._started >= _PATIENCE_SECONDS and state.done < state.total:
            for failure in list(state.failures.values())[self._told :]:
                (table.write_above if table else warn)("\n".join([*tell_failure(self._rules, failure), ""]))
            self._told = len(state.failures)
        if state.activities and now - self._last_word >= (_FRAME_SECONDS if table else _QUIET_SECONDS):
            if table:
                table.draw(state, now - self._started)
            else:
                done = f"After {now - self._started:.0f} s, {state.done} of {state.total} parts are done"
                warn(f"{done}. Now at {'; '.join(state.doing)}.")
            self._last_word = now


@contextmanager
def news(rules: RuleSet, *, failures: bool) -> Iterator[News]:
    if not sys.stderr.isatty():
        yield News(rules, failures=failures)
        return
    from fuzznet_rules.cli.output.claim_table import live_claims

    with live_claims(rules) as table:
        yield News(rules, table, failures=failures)

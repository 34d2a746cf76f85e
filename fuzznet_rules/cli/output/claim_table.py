"""The table of claims that a terminal shows while `verify` runs."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from fuzznet_rules.cli.output.terminal import plain
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.verify.reports.model import Result
from fuzznet_rules.verify.reports.text import standing
from fuzznet_rules.verify.run import RunState

_STYLES = {
    "FAILED": "bold red",
    "UNDECIDED": "yellow",
    "open": "dim",
    "known finding": "cyan",
    "tested": "cyan",
    "witnessed": "green",
    "proved": "green",
    "passed": "green",
}
"""The states, with those that matter most first."""
_RANKS = {word: rank for rank, word in enumerate(_STYLES)}
_SETTLED = _RANKS["open"] + 1
_EXAMPLES = "(examples)"


def _word(result: Result, *, is_final: bool) -> str:
    return standing(result) if is_final or result.outcome != "undecided" else "open"


def _states(rules: RuleSet, state: RunState) -> dict[str, Counter[str]]:
    """By claim, how many variants have it in each state. Of its `for each` values, the worst counts."""
    rows: dict[str, Counter[str]] = {}
    if state.examples:
        rows[_EXAMPLES] = Counter("passed" if one.passed else "FAILED" for one in state.examples)
    for variant in state.chosen:
        words: dict[str, list[str]] = {}
        if part := state.parts.get(variant):
            for result in part.results:
                words.setdefault(result.claim, []).append(_word(result, is_final=variant in state.finished))
        else:
            made = (
                one.name.text for one in rules.edition(variant.edition).all(s.Claim) if one.is_made_in(variant.edition)
            )
            words = {name: ["open"] for name in made if name in state.claims or not state.claims}
        for name, found in words.items():
            rows.setdefault(name, Counter())[min(found, key=_RANKS.__getitem__)] += 1
    return rows


def _line(words: str, style: str = "") -> Text:
    return Text(" ".join(plain(words).split()), style, no_wrap=True, overflow="crop")


def claim_table(rules: RuleSet, state: RunState, seconds: float, width: int, height: int) -> Group:
    """The table, in at most `height` lines. Where the claims don't all fit, the settled ones give way."""
    rows = _states(rules, state)
    worst = {name: min(map(_RANKS.__getitem__, counts)) for name, counts in rows.items()}
    settled = sum(rank >= _SETTLED for name, rank in worst.items() if name != _EXAMPLES)
    claims = counted(len(rows.keys() - {_EXAMPLES}), "claim")
    status = f"Verifying: {settled} of {claims} settled, {state.done} of {state.total} parts done, {seconds:.0f} s"
    footer = [_line(status, "bold"), *(_line(words, "dim") for words in state.doing[: height // 5])]
    room = height - len(footer)
    shown = set(
        rows if len(rows) <= room else sorted(rows, key=lambda name: min(worst[name], _SETTLED))[: max(room - 1, 0)]
    )
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True, overflow="crop", max_width=max(width // 2, 1))
    table.add_column(no_wrap=True, overflow="crop")
    for name, counts in ((name, counts) for name, counts in rows.items() if name in shown):
        cells = (
            Text(f"{word} {counts[word]}" if len(state.chosen) > 1 or name == _EXAMPLES else word, style)
            for word, style in _STYLES.items()
            if counts[word]
        )
        table.add_row(_line(name), Text(", ").join(cells))
    more = [_line(f"and {len(rows) - len(shown)} more", "dim")] if len(shown) < len(rows) and room > 0 else []
    return Group(*([table] if shown else []), *more, *footer)


class ClaimTable:
    def __init__(self, rules: RuleSet, live: Live) -> None:
        self._rules, self._live = rules, live

    def draw(self, state: RunState, seconds: float) -> None:
        width, height = self._live.console.size
        self._live.update(claim_table(self._rules, state, seconds, width, max(height - 1, 1)), refresh=True)

    def write_above(self, text: str) -> None:
        self._live.console.print(Text(plain(text)), soft_wrap=True)


@contextmanager
def live_claims(rules: RuleSet) -> Iterator[ClaimTable]:
    """A table on standard error, which is gone afterwards. It starts no thread, so it is safe to fork meanwhile."""
    console = Console(file=sys.stderr)
    with Live(
        console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
    ) as live:
        yield ClaimTable(rules, live)

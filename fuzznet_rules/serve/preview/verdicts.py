"""Verifies each good version of the rules, and keeps the verdicts as they are settled."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from fuzznet_rules.backends.choosing import why_not_wasm
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.replay import replay
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.files.store import store_beside
from fuzznet_rules.language.phrases import sentence, sentence_case
from fuzznet_rules.language.ruleset import RuleSet, check_rules
from fuzznet_rules.language.source import Source
from fuzznet_rules.lowering import compile_game
from fuzznet_rules.rulebook.pages.verdicts import VerdictRow, rows_of
from fuzznet_rules.rulebook.pages.verified import games_of, on_show
from fuzznet_rules.rulebook.pages.viewer import GameOnShow, standalone_page
from fuzznet_rules.rulebook.pages.wording import variant_words
from fuzznet_rules.rulebook.play.links import LIVE, variant_fields
from fuzznet_rules.serve import jobs
from fuzznet_rules.serve.templating import diagnostics_html, render
from fuzznet_rules.verify.options import Options, plans_beside
from fuzznet_rules.verify.reports.model import Report, Result
from fuzznet_rules.verify.reports.text import standing
from fuzznet_rules.verify.run import RunState, report_so_far, verify

_SECONDS_APART = 0.3
_WORST_FIRST = ("failed", "undecided", "checking", "known finding", "tested", "witnessed", "proved")


class ShownGame(NamedTuple):
    variant: Variant
    moves: list[str]
    shown: GameOnShow


@dataclass(frozen=True)
class Findings:
    """The verdicts so far. `counts` has how many claims and examples stand each way."""

    html: Markup = field(default_factory=Markup)
    counts: Counter[str] = field(default_factory=Counter)
    games: dict[str, ShownGame] = field(default_factory=dict)
    is_final: bool = False


class _Cell(NamedTuple):
    """One claim in one variant. `links` have the words and the name of each game that shows it."""

    word: str
    where: str
    result: Result
    links: list[tuple[str, str]]


def _cell(rules: RuleSet, row: VerdictRow, result: Result, is_final: bool, games: dict[str, ShownGame]) -> _Cell:
    word = standing(result).lower() if is_final or result.outcome != "undecided" else "checking"
    links, found = [], games_of(result)
    for number, moves in enumerate(found):
        game = ShownGame(result.variant, moves, on_show(row, result, number))
        games[name := sha256(repr(game).encode()).hexdigest()[:16]] = game
        what = "the other game" if number else "the counterexample" if result.verdict == "refuted" else "a game"
        links.append((f"Open {what} on the table", name))
    return _Cell(word, variant_words(rules, result.variant), result, links)


def _findings(rules: RuleSet, report: Report, state: RunState | None) -> Findings:
    games, rows = dict[str, ShownGame](), []
    for row in rows_of(rules, report):
        cells = [_cell(rules, row, one, not state or at in state.finished, games) for at, one in row.results.items()]
        rows.append((row, sorted(cells, key=lambda one: _WORST_FIRST.index(one.word))))
    rows.sort(key=lambda pair: min(_WORST_FIRST.index(pair[1][0].word), _WORST_FIRST.index("checking")))
    broken = [one for one in report.examples if not one.passed]
    counts = Counter(cells[0].word for _, cells in rows) + Counter(failed=len(broken) + len(report.problems))
    html = render(
        "verdict_rows",
        rows=rows,
        report=report,
        broken=broken,
        doing=state.doing if state else [],
        is_final=not state,
        sentence=sentence,
        sentence_case=sentence_case,
    )
    return Findings(html, counts, games, not state)


def _verify(path: Path, sources: tuple[Source, ...], send: jobs.Send) -> None:
    rules, options = check_rules(sources), Options(store=store_beside(path), plans=plans_beside(path))
    due = time.monotonic()

    def observe(state: RunState) -> None:
        nonlocal due
        if (began := time.monotonic()) >= due:
            send(_findings(rules, report_so_far(rules, options, state), state))
            due = time.monotonic() + max(_SECONDS_APART, 10 * (time.monotonic() - began))

    send(_findings(rules, verify(rules, options, observe), None))


def _game_page(sources: tuple[Source, ...], game: ShownGame, send: jobs.Send) -> None:
    playable = Playable(compile_game(check_rules(sources), game.variant, narrated=True))
    fields = None if why_not_wasm() else {**variant_fields(game.variant), "rules": LIVE}
    send(standalone_page(playable, replay(playable, game.moves), replace(game.shown, play_fields=fields)))


class Verdicts:
    """No verdict outlasts the version that it is about: `findings` are cleared at each save."""

    def __init__(self, rules: Path, changed: jobs.Changed) -> None:
        self._rules, self._changed, self._verifying = rules, changed, jobs.Slot()
        self.findings, self._sources = Findings(), tuple[Source, ...]()

    def stop(self) -> None:
        self._verifying.stop()
        self.findings = Findings()

    def start(self, sources: tuple[Source, ...]) -> None:
        self._sources = sources
        self._verifying.start(self._follow())

    async def _follow(self) -> None:
        try:
            async for found in jobs.run(partial(_verify, self._rules, self._sources), is_urgent=False):
                self.findings = found
                self._changed.tell()
        except RulesError as problem:
            self.findings = Findings(diagnostics_html(problem.diagnostics), Counter(failed=1), is_final=True)
            self._changed.tell()

    async def game_page(self, name: str) -> str | None:
        if game := self.findings.games.get(name):
            return str(await jobs.result(partial(_game_page, self._sources, game)))
        return None

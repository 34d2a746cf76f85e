"""The playtest reports: on the games that people have finished, and on games between bots. Each is worked out only
while somebody is looking."""

from collections.abc import Callable, Hashable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from markupsafe import Markup

from fuzznet_rules.backends.choosing import why_not_native
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.files.reading import stamp_of
from fuzznet_rules.language.files.store import store_beside
from fuzznet_rules.language.source import Source
from fuzznet_rules.playtest.bots.names import schooling_among
from fuzznet_rules.playtest.bots.opponents import FaultInPlay
from fuzznet_rules.playtest.learning.lessons import Tutor
from fuzznet_rules.playtest.reports.page import report_html
from fuzznet_rules.playtest.running.experiment import KINDS, Experiment, checked_rules
from fuzznet_rules.playtest.running.recorded import RecordCounter, record_files
from fuzznet_rules.playtest.running.simulation import simulate, study_cards
from fuzznet_rules.playtest.running.workers import LocalWorkers
from fuzznet_rules.serve import jobs
from fuzznet_rules.serve.templating import diagnostics_html, render

GAMES, MOVE_LIMIT = 1000, 20_000
_FEW_GAMES = 20
"""How many games are played on the Python engine."""
_MOST_KEPT = 3


@dataclass(frozen=True)
class Trial:
    edition: str | None
    players: int | None
    bot: str


def _people(folder: Path, sources: tuple[Source, ...], send: jobs.Send) -> None:
    counter = RecordCounter(checked_rules(sources), None, None, {}, ())
    for path in record_files(folder)[0] if folder.is_dir() else ():
        counter.add(path)
    result, notes = counter.result(), counter.notes
    problems = diagnostics_html(tuple(counter.diagnostics))
    send(render("people", folder=folder, report=result and report_html(result), notes=notes, problems=problems))


def _kind_of_cards(edition: Edition) -> str | None:
    """The kind that the most piles hold."""
    held = [one.type.values.span.text for one in edition.all(s.State) if one.type.form == "pile"]
    kinds = [name for name in held if isinstance(edition.rules.get(name), KINDS)]
    return max(kinds, key=kinds.count, default=None)


def _bots(path: Path, sources: tuple[Source, ...], trial: Trial, send: jobs.Send) -> None:
    def tell(doing: str, report: Markup | None = None) -> None:
        send(render("bots", doing=doing, report=report))

    rules = checked_rules(sources)
    played, lesson = variant(rules, trial.edition, trial.players), None
    edition, games = rules.edition(played.edition), _FEW_GAMES if why_not_native() else GAMES
    try:
        if asked := schooling_among([trial.bot], edition):
            tutor = Tutor(rules, played, asked, store_beside(path))
            lesson = tutor.saved() or tutor.teach(lambda done, _: tell(f"The learner is playing itself: {done}%."))
        experiment = Experiment(sources, played, (trial.bot,), 1, MOVE_LIMIT, lesson=lesson)
        tell("The bots are playing.")
        with closing(LocalWorkers(1, games, native=True)) as workers:
            report = simulate(experiment, games, workers).report
            if kind := _kind_of_cards(edition):
                tell("They are now trying each card.", report_html(report))
                cards = study_cards(experiment, kind, games, workers, lambda _: None)
                report = simulate(experiment, games, workers, cards=cards).report
    except FaultInPlay as found:
        site, note = found.fault.site, f"a bot met this after: {'; '.join(found.moves)}"
        raise RulesError(Diagnostic("fault", site.describe(found.fault.value), site.span, note=note)) from None
    tell("", report_html(report))


class _Report:
    """One report, which is worked out again whenever what it rests on has changed. Meanwhile the last one shows."""

    def __init__(self, changed: jobs.Changed) -> None:
        self._changed, self._working, self._html = changed, jobs.Slot(), Markup()
        self._basis: Hashable = None
        self._is_stale = True

    def html(self, basis: Hashable, job: Callable[[jobs.Send], None]) -> Markup:
        if basis != self._basis:
            self._basis, self._is_stale = basis, True
            self._working.start(self._follow(job))
        return render("stale", html=self._html) if self._is_stale else self._html

    async def _follow(self, job: Callable[[jobs.Send], None]) -> None:
        try:
            async for self._html in jobs.run(job, is_urgent=False):
                self._is_stale = False
                self._changed.tell()
        except RulesError as problem:
            self._html, self._is_stale = diagnostics_html(problem.diagnostics), False
            self._changed.tell()

    def stop(self) -> None:
        if self._working.is_busy:
            self._working.stop()
            self._basis = None


class Playtests:
    def __init__(self, rules: Path, folder: Path, changed: jobs.Changed) -> None:
        self._rules, self._folder, self._changed = rules, folder, changed
        self._people, self._trials = _Report(changed), dict[Trial, _Report]()

    def stop(self) -> None:
        for one in (self._people, *self._trials.values()):
            one.stop()

    def by_people(self, sources: tuple[Source, ...]) -> Markup:
        records = record_files(self._folder)[0] if self._folder.is_dir() else []
        basis = (sources, *((one, stamp_of(one)) for one in records))
        return self._people.html(basis, partial(_people, self._folder, sources))

    def by_bots(self, sources: tuple[Source, ...], trial: Trial) -> Markup:
        report = self._trials[trial] = self._trials.pop(trial, _Report(self._changed))
        if len(self._trials) > _MOST_KEPT:
            self._trials.pop(next(iter(self._trials))).stop()
        return report.html(sources, partial(_bots, self._rules, sources, trial))

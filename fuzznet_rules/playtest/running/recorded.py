"""Counts games that people recorded, as a simulation's are counted. Only what each record settles is counted."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from fuzznet_rules.game.notation import fold
from fuzznet_rules.game.positions import Playable, cells_of
from fuzznet_rules.game.records.inference import Explainer
from fuzznet_rules.game.records.opening import RecordedGame, open_record
from fuzznet_rules.game.records.playtest_notes import PlaytestNote, own_rules, read_notes
from fuzznet_rules.game.stepper import Stepper, following
from fuzznet_rules.ir.fingerprint import fingerprint
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.ir.moves import kind_of
from fuzznet_rules.ir.variant import SettingValue, Variant, variant
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.files.reading import read_source
from fuzznet_rules.language.phrases import counted
from fuzznet_rules.language.ruleset import RuleSet, read_rules
from fuzznet_rules.language.settable import settable
from fuzznet_rules.language.source import Source, Span
from fuzznet_rules.lowering import Playtest, compile_game
from fuzznet_rules.playtest.reports.comparison import compare
from fuzznet_rules.playtest.reports.model import BalanceReport, Sweep, Takeaway, Uncounted
from fuzznet_rules.playtest.reports.plain_facts import some_of
from fuzznet_rules.playtest.reports.summary import summarise
from fuzznet_rules.playtest.running.groupings import count_in_groups, formulas_among, groupings
from fuzznet_rules.playtest.running.lineups import Lineup
from fuzznet_rules.playtest.running.tally import Column, Tally, closing_figures

SUFFIXES = (".txt", ".csv", ".tsv", ".md", "")
UNNAMED = "people"
CURRENT = "current"
_RESULT = (Column("result"), Column("decider"), Column("ending"), Column("tie_break"))


def record_files(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that may be records, in the folder and in those inside it, and the others. Hidden files are neither."""
    if not folder.is_dir():
        raise error("no-records", f"{folder} is not a folder", help="name a folder of game records")
    files: list[Path] = []
    for place, folders, names in os.walk(folder):
        folders[:] = [one for one in folders if one[0] not in ".~"]
        files += (file for name in names if name[0] not in ".~" and (file := Path(place, name)).is_file())
    files.sort()
    return [one for one in files if one.suffix.lower() in SUFFIXES], [
        one for one in files if one.suffix.lower() not in SUFFIXES
    ]


@dataclass
class _Pile:
    """The games of one variant, by one version of the rules."""

    playable: Playable
    tally: Tally = field(default_factory=Tally)
    lineups: dict[Lineup, int] = field(default_factory=dict)
    inferred: int = 0


def _written_figures(recorded: RecordedGame) -> dict[Column, int]:
    playable, steps = recorded.playable, recorded.game.steps
    assert recorded.game.last
    cells = cells_of(recorded.game.last)
    figures = {column: int(evaluate(value, cells)) for column, value in closing_figures(playable.compiled).items()}
    stepper = Stepper.at(playable.machine).set_up()
    rests = [list(rest) for rest in stepper.rests(following([move for _, move in _moves(recorded)]))]
    for at, measure in enumerate(playable.program.measures):
        if measure.is_amount:
            figures[Column("peak", at)] = max(int(evaluate(measure.value, rest)) for rest in rests)
    return figures | {Column("turns"): len(rests) - 1, Column("moves"): len(steps)}


def _moves(recorded: RecordedGame) -> Iterator[tuple[int, int]]:
    """The seat and the move of each step that is certain."""
    game, found = recorded.game, recorded.explanation
    if found:
        written = [(step, move) for step, (move, is_written) in zip(game.steps, found.moves, strict=True) if is_written]
        yield from (
            (seat, move)
            for (step, move), seat in zip(written, found.movers, strict=True)
            if seat is not None and not step.inferred
        )
        return
    for position, step in zip([game.start, *(step.after for step in game.steps)], game.steps, strict=False):
        assert position
        yield step.player or 0, recorded.playable.read(position, step.move)


class RecordCounter:
    """Counts recorded games. `edition`, `players` and `settings` override each record's headers. A game that
    was hosted by rules which played differently is counted by those, and set beside the others."""

    def __init__(
        self,
        rules: RuleSet,
        edition: str | None,
        players: int | None,
        settings: Mapping[str, SettingValue],
        by: Sequence[str],
    ) -> None:
        self._rules, self._asked, self._by, self._started = rules, (edition, players, settings), by, time.perf_counter()
        self._playable, self._explainer = cache(self._compile), cache(self._explain)
        self._earlier, self._plays_alike = cache(read_rules), cache(self._compare)
        self._piles: dict[tuple[str, Variant], _Pile] = {}
        self._people: dict[str, str] = {}
        self.left_out: list[Uncounted] = []
        self.notes: list[tuple[str, PlaytestNote]] = []
        self.diagnostics: list[Diagnostic] = []

    def _compile(self, copy: Path | None, asked: Variant) -> Playable:
        rules = self._earlier(copy) if copy else self._rules
        formulas = formulas_among(rules, rules.edition(asked.edition), self._by)
        return Playable(compile_game(rules, asked, Playtest((), formulas)))

    def _compare(self, earlier: Playable) -> bool:
        """Whether the rules that are reported on play this variant just as an earlier version did."""
        asked = earlier.compiled.variant
        try:
            now = self._playable(None, variant(self._rules, asked.edition, asked.players, dict(asked.settings)))
        except RulesError:
            return False
        return len({fingerprint(replace(one.program, measures=())) for one in (now, earlier)}) == 1

    def _open(self, source: Source, copy: Path | None) -> RecordedGame:
        rules = self._earlier(copy) if copy else self._rules
        return open_record(rules, source, *self._asked, partial(self._playable, copy), self._explainer)

    def _explain(self, playable: Playable) -> Explainer:
        return Explainer(playable.program, list(closing_figures(playable.compiled).values()))

    def leave_out(self, path: Path, reason: str, advice: str | None = None) -> None:
        self.left_out.append(Uncounted(path=str(path), reason=reason))
        span = Span(Source(str(path), ""), 0, 0)
        self.diagnostics.append(
            Diagnostic("bad-record", f"this is left out, because {reason}", span, advice, severity="warning")
        )

    def add(self, path: Path) -> None:
        """Counts the record at `path`. A mistake in `by` is raised, and one in the record is noted."""
        copy = None
        try:
            source = read_source(path)
            self.notes += [(path.name, one) for one in read_notes(source.text)]
            recorded = self._open(source, copy := own_rules(path, source.text))
            if copy and self._plays_alike(recorded.playable):
                recorded = self._open(source, copy := None)
            problems = [recorded.refusal] if recorded.refusal else []
            if isinstance(recorded.game.problem, RuleFault):
                raise recorded.game.problem
            if not problems:
                self._count(path, recorded, copy.name if copy else CURRENT)
        except RuleFault as fault:
            problems = [
                Diagnostic(
                    "bad-record", f"the rules fault in {path}: {fault.site.describe(fault.value)}", fault.site.span
                )
            ]
        except RulesError as problem:
            if not copy and any(one.span and one.span.file == "--by" for one in problem.diagnostics):
                raise
            problems = list(problem.diagnostics)
        self.diagnostics += problems
        self.left_out += [Uncounted(path=str(path), reason=one.message) for one in problems[:1]]

    def _count(self, path: Path, recorded: RecordedGame, version: str) -> None:
        found, last, playable = recorded.explanation, recorded.game.last, recorded.playable
        if not recorded.located.entries or recorded.located.example:
            self.leave_out(path, "it starts from an example" if recorded.located.example else "it has no moves")
            return
        self.diagnostics += recorded.warnings
        if found is None:
            figures = _written_figures(recorded) if last and last.is_over else {}
        else:
            known = zip(
                [Column("turns"), *closing_figures(playable.compiled)], [found.turns, *found.figures], strict=False
            )
            figures = {column: value for column, value in known if value is not None and found.is_over}
            needed = (column for column in closing_figures(playable.compiled) if column in _RESULT)
            if found.is_over is not False and not all(column in figures for column in needed):
                doubt = "depends on" if found.is_exhaustive else "may depend on"
                advice = "write down those that decide the game; if chance ended it, make the last line `?`"
                self.leave_out(path, f"its result {doubt} outcomes that it leaves out", advice)
                return
        pile = self._piles.setdefault((version, playable.compiled.variant), _Pile(playable))
        program, tally, made = playable.program, pile.tally, list(_moves(recorded))
        names = (recorded.names.get(seat, UNNAMED) for seat in range(1, program.players + 1))
        lineup = pile.lineups.setdefault(
            tuple(self._people.setdefault(fold(name), name) for name in names), len(pile.lineups)
        )
        pile.inferred += sum(step.inferred for step in recorded.game.steps)
        tally.games += 1
        tally.cut_off += not figures
        tally.uses.update((seat, program.move_kinds.index(kind_of(program.move_kinds, move))) for seat, move in made)
        for column, value in figures.items():
            tally.columns[column._replace(number=lineup) if column.topic == "result" else column][value] += 1
        if figures:
            count_in_groups(tally, program, groupings(playable.compiled, self._by), lineup, figures, made)

    def _report(self, pile: _Pile) -> BalanceReport:
        lineups = list(pile.lineups)
        return summarise(
            pile.playable.compiled,
            pile.tally,
            lineups,
            self._by,
            bots=list(dict.fromkeys(name for lineup in lineups for name in lineup)),
            seating="recorded",
            seed=0,
            move_limit=0,
            engine="python",
            seconds=(time.perf_counter() - self._started) / len(self._piles),
            inferred=pile.inferred,
        )

    def _described(self, version: str, played: Variant, settings: set[str]) -> dict[str, SettingValue]:
        compiled = self._piles[version, played].playable.compiled
        known = (name for name in sorted(settings) if settable(compiled.edition, name) == name)
        values = {name: compiled.queries.as_set(name) for name in known}
        return {"rules": version, "edition": played.edition, "players": played.players, **values}

    def result(self) -> BalanceReport | Sweep | None:
        """The report on the games that were counted, if any. Games of different variants are set side by side."""
        keys = sorted(self._piles, key=lambda key: (key[0], str(key[1])))
        if not (reports := [self._report(self._piles[key]) for key in keys]):
            return None
        cases = [self._described(*key, {name for _, other in keys for name, _ in other.settings}) for key in keys]
        cases = [
            {name: value for name, value in case.items() if any(one.get(name) != value for one in cases)}
            for case in cases
        ]
        result = compare(cases, reports) if reports[1:] else reports[0]
        if earlier := sum(pile.tally.games for (version, _), pile in self._piles.items() if version != CURRENT):
            text = f"The rules have changed since {counted(earlier, 'game')}. Each is counted by the rules that it had."
            result.conclusions.append(Takeaway(topic="caveat", text=text))
        if self.left_out:
            names = some_of([Path(one.path).name for one in self.left_out])
            text = f"{counted(len(self.left_out), 'file')} could not be counted: {names}."
            result.conclusions.append(Takeaway(topic="caveat", text=text))
        result.left_out = self.left_out
        return result

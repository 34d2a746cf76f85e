"""Verifies one variant, from the cheapest means to the dearest. Nothing is shared with any other variant."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from fuzznet_rules.game.positions import Playable
from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Claim, Holds, Possible, StillPossible
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.variant import Variant, setting_text
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import collector_paused, compile_game
from fuzznet_rules.verify import verdicts
from fuzznet_rules.verify.judge import Judge, Moves, Stages
from fuzznet_rules.verify.ledger import Ledger
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.proof.prover import NO_FAULT, Prover
from fuzznet_rules.verify.readings import Readings
from fuzznet_rules.verify.reports.model import LeftOut, Notice, PropertyRun, Result
from fuzznet_rules.verify.saved import SavedGames
from fuzznet_rules.verify.schedule import Keenness, Schedule
from fuzznet_rules.verify.search.continuations import Continuations
from fuzznet_rules.verify.search.properties import play_against
from fuzznet_rules.verify.search.rounds import endless_round
from fuzznet_rules.verify.verdicts import Finding
from solver.solving import Solver


class Reach(IntEnum):
    NEVER = 0
    NOT_FOUND = 1
    REACHED = 2


@dataclass
class VariantReport:
    """`coverage` says, for each move, branch, end trigger and part of a claim, whether a game reached it. Its keys are
    a file, a line, a column and the words for such a game."""

    results: list[Result] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    problems: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    coverage: dict[tuple[str, int, int, str], Reach] = field(default_factory=dict)
    property_runs: list[PropertyRun] = field(default_factory=list)


def label(claim: Claim) -> str:
    return " ".join([claim.name, *map(setting_text, claim.bindings.values())])


def _main_goal(claim: Claim) -> Stages | None:
    if isinstance(claim.statement, Holds):
        return (build.negate(claim.statement.formula),)
    return claim.statement.stages if isinstance(claim.statement, Possible) else None


class Verification:
    def __init__(self, rules: RuleSet, variant: Variant, options: Options) -> None:
        self.options = options
        self.compiled = compiled = compile_game(rules, variant, "verify")
        self.asked = [claim for claim in compiled.claims if claim.name in options.claims or not options.claims]
        self.claims = [claim for claim in self.asked if claim.statement]
        self.evaluated = list(dict.fromkeys(one for claim in compiled.claims for one in claim.formulas if one.faults))
        self.judge = Judge(Playable(compiled), self.evaluated)
        self.ledger = Ledger(self.judge)
        solver = Solver(options.effort.solver_steps, options.store and options.store / "proofs", options.read_only)
        self.schedule = Schedule(self.ledger, Prover(compiled.program, solver), options.effort, options.seed)
        self.readings = Readings(compiled, self.schedule)
        self.saved = SavedGames(options.store, compiled.variant, options.read_only)
        self.report = VariantReport()
        self._labels: dict[Stages, str] = {}
        self._loaded: set[Stages] = set()
        self._continued: dict[Claim, Finding] = {}
        self._games = 0
        self._turn = next(phase.name.span for phase in compiled.edition.all(s.Phase) if phase.phase == "turn")

    def run(self) -> VariantReport:
        schedule = self.schedule
        self.set_goals()
        self.prove()
        if self.ledger.faults and schedule.prover.setup_is_impossible():
            fault = (faulted := next(iter(self.ledger.faults.values()))).fault
            in_play = Judge(Playable(compile_game(self.compiled.rules, self.compiled.variant)), ()).fault(faulted.game)
            words = "set-up can never be completed" if in_play else "a score or a measure faults before the first turn"
            self._problem(f"{words}: {fault.site.describe(fault.value)}", fault.site.span)
        else:
            self.find_games()
            self.test_continuations()
            self.test_properties()
            self.shorten()
            self.test_readings()
            self.test_rounds()
        if self.ledger.contradicted:
            self._problem("a real game contradicts a proof; this is a bug in fuzznet, so please report it", self._turn)
        return self.conclude()

    def set_goals(self) -> None:
        def want(stages: Stages, keenness: Keenness, name: str) -> None:
            self.schedule.want(stages, keenness)
            self._labels.setdefault(stages, name)

        for claim in self.claims:
            if goal := _main_goal(claim):
                hoped_for = isinstance(claim.statement, Possible) != claim.syntax.known_finding
                want(goal, Keenness.WANTED if hoped_for else Keenness.DOUBT, label(claim))
        for claim in self.claims:
            if isinstance(claim.statement, Holds | StillPossible):
                want((claim.statement.condition,), Keenness.WANTED, f"{label(claim)} condition")
            for number, part in enumerate(claim.statement.parts.values() if isinstance(claim.statement, Holds) else ()):
                want((part,), Keenness.DOUBT, f"{label(claim)} part {number}")
        for number, flag in enumerate(() if self.options.claims else self.compiled.visits.values()):
            want((flag,), Keenness.COVERAGE, f"coverage {number}")

    def prove(self) -> None:
        self.schedule.prove(self._expected_to_hold(at_the_end=False), self._expected_to_hold(at_the_end=True))

    def _expected_to_hold(self, *, at_the_end: bool) -> list[Expr]:
        """Claims that were not asked for are proved too, as support. Those about the end can't support any."""
        return [
            claim.statement.formula
            for claim in (self.claims if at_the_end else self.compiled.claims)
            if isinstance(claim.statement, Holds) and not claim.syntax.known_finding
            if (claim.syntax.form == "at the end") == at_the_end
        ]

    def _load(self, name: str) -> Moves | None:
        moves = self.saved.load(name)
        return None if moves is None else self.judge.read(moves)

    def find_games(self) -> None:
        schedule, games = self.schedule, []
        for goal in schedule.open():
            if (game := self._load(self._labels[goal])) is not None:
                games.append(game)
                self._loaded.update([goal] if self.ledger.offer(goal, game) else [])
        if not self.ledger.faultless:
            faulting = (self._load(name) for name, _ in verdicts.OBLIGATIONS.values())
            self.ledger.note_faults(game for game in faulting if game is not None)
        schedule.share(games)
        schedule.wander()
        schedule.prove_with_guesses(self._expected_to_hold(at_the_end=False) + self._expected_to_hold(at_the_end=True))
        schedule.search(range(2), 1)
        schedule.search(range(2, 3), self._share_of_effort())
        schedule.rule_out()
        schedule.search(range(3, Keenness.WANTED), self._share_of_effort())

    def _share_of_effort(self) -> float:
        """Once the run is sure to fail, the designer would rather see why than wait for the last witnesses."""
        for claim in self.claims:
            goal = _main_goal(claim) or ()
            refuted = goal in self.ledger.found if isinstance(claim.statement, Holds) else self.ledger.ruled_out(goal)
            if refuted and not claim.syntax.known_finding:
                return 0.02
        return 1

    def test_continuations(self) -> None:
        claims = {claim: claim.statement for claim in self.claims if isinstance(claim.statement, StillPossible)}
        if claims:
            continuations = Continuations(self.schedule, list(claims.values()))
            for claim, statement in claims.items():
                self._continued[claim] = continuations.test(statement, self._load(label(claim)))

    def test_properties(self) -> None:
        """Against proved claims too: a game that broke one would show a bug in the proofs."""
        schedule, games = self.schedule, self.options.effort.property_games
        self._games = schedule.random_games
        if not games or self.ledger.faults:
            return
        goals = [goal for claim in self.claims if (goal := _main_goal(claim)) and len(goal) == 1]
        played = play_against(
            self.judge, [goal[0] for goal in goals if goal not in self.ledger.found], games, self.options.seed
        )
        for formula, game in played.failures.items():
            self.ledger.note_faults([game]) if formula is NO_FAULT else self.ledger.offer((formula,), game)
        self._games += played.games
        variant = self.compiled.variant
        self.report.property_runs.append(
            PropertyRun(
                edition=variant.edition,
                players=variant.players,
                games=played.games,
                finished=played.finished,
                moves=played.moves,
            )
        )

    def test_readings(self) -> None:
        names = [verdicts.OBLIGATIONS[kind][0] for kind in self.readings.kinds]
        if not self.options.claims or set(names) & set(self.options.claims):
            self.readings.settle([game for game in map(self._load, sorted(names)) if game is not None])

    def test_rounds(self) -> None:
        wanted = self.compiled.program.round_ended and not (self.options.claims or self.ledger.faults)
        if wanted and (game := endless_round(self.schedule)) is not None:
            moves = self.judge.write(game)
            shown = "; ".join(["..."] * (len(moves) > 8) + moves[-8:]) or "set-up"
            words = "a round can last for ever, since it ends only when play comes back to seat 1 from another seat"
            self.report.warnings.append(self._notice(f"{words}. No way to end it was found after: {shown}", self._turn))

    def shorten(self) -> None:
        schedule, moves = self.schedule, self.options.effort.shortening
        new = {
            claim: goal
            for claim in self.claims
            if (goal := _main_goal(claim)) in self.ledger.found and goal and goal not in self._loaded
        }
        failing = [
            goal for claim, goal in new.items() if isinstance(claim.statement, Holds) and not claim.syntax.known_finding
        ]
        schedule.shorten(failing, moves)
        schedule.shorten([goal for goal in new.values() if goal not in failing], moves // 20)
        schedule.shorten_faults(moves)

    def conclude(self) -> VariantReport:
        schedule, report = self.schedule, self.report
        for claim in self.asked:
            about: dict[str, Any] = {"claim": claim.name, "for_": claim.bindings, "title": claim.title}
            if not claim.statement:
                report.left_out.append(LeftOut(**about, **self._where(claim.syntax.span)))
                continue
            finding = verdicts.claim_finding(self.ledger, claim, self._games, self._continued.get(claim))
            if finding.game is not None and isinstance(claim.statement, Holds):
                cells = self.judge.last_rest(finding.game)
                why = self.compiled.queries.why_not(claim.syntax.body, claim.syntax.form != "never", cells, claim.names)
                finding = replace(finding, details=[why])
            expected = {
                "known_finding": claim.syntax.known_finding,
                "testing_is_enough": claim.syntax.testing_is_enough,
            }
            self._add(about, finding, claim.syntax.span, label(claim), **expected)
        for kind in verdicts.obligations(self.compiled.program, self.evaluated, self.readings.kinds):
            name, title = verdicts.OBLIGATIONS[kind]
            if name in self.options.claims or not self.options.claims:
                finding = self.readings.finding(kind, verdicts.obligation_finding(self.ledger, kind, self._games))
                if finding.excused:
                    words = "\n  ".join([f"`{name}`: {finding.reason}", *finding.details])
                    report.warnings.append(self._notice(words, self._turn))
                self._add({"claim": name, "title": title}, finding, finding.span or self._turn, name)
        shown = {_main_goal(claim) for claim in self.claims}
        for goal in schedule.climbed - shown:
            self.saved.save(self._labels[goal], self.judge.write(self.ledger.found[goal]))
        for span, words, formula in () if self.ledger.faults else self._to_cover():
            goal, place = (formula,), (span.file, span.line, span.column, words)
            reach = (
                Reach.REACHED
                if goal in self.ledger.found
                else Reach.NEVER
                if self.ledger.ruled_out(goal)
                else Reach.NOT_FOUND
            )
            report.coverage[place] = max(reach, report.coverage.get(place, reach))
        return report

    def _to_cover(self) -> Iterator[tuple[Span, str, Expr]]:
        for (span, what), flag in () if self.options.claims else self.compiled.visits.items():
            yield span, f"that reaches {what}", flag
        for claim in self.claims:
            if isinstance(claim.statement, Holds) and (claim.statement.condition,) in self.ledger.found:
                for span, premise in claim.statement.parts.items():
                    quote = " ".join(span.text.split())
                    yield span, f"in which this part of `{claim.name}` says anything: `{quote}`", premise

    def _where(self, span: Span) -> dict[str, Any]:
        variant = self.compiled.variant
        return {
            "edition": variant.edition,
            "players": variant.players,
            "settings": dict(variant.settings),
            "file": span.file,
            "line": span.line,
        }

    def _add(self, about: dict[str, Any], finding: Finding, span: Span, name: str, **expected: bool) -> None:
        moves = None if finding.game is None else self.judge.write(finding.game)
        record = None if moves is None else self.saved.save(name, moves)
        outcome = finding.outcome(**expected)
        self.report.results.append(
            Result(
                **about,
                **self._where(span),
                verdict=finding.verdict,
                as_expected=outcome == "met",
                outcome=outcome,
                known_finding=expected.get("known_finding", False),
                moves=moves,
                reason=finding.reason,
                details=finding.details,
                games_tested=finding.tested,
                record=None if record is None else str(record),
            )
        )

    def _problem(self, message: str, span: Span) -> None:
        self.report.problems.append(self._notice(message, span))

    def _notice(self, message: str, span: Span) -> Notice:
        return Notice(message=f"{self.compiled.variant}: {message}", file=span.file, line=span.line)


def verify_variant(rules: RuleSet, variant: Variant, options: Options) -> VariantReport:
    with collector_paused():
        return Verification(rules, variant, options).run()

"""Writes what is known of one variant as its part of the report, at any time during the work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cache, partial
from typing import Any

from fuzznet_rules.ir import build
from fuzznet_rules.ir.claims import Claim, Holds, Possible, Stages
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.piles import ALL_CARDS_KEPT
from fuzznet_rules.ir.variant import Variant, setting_text, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import queries_about
from fuzznet_rules.verify import verdicts
from fuzznet_rules.verify.moments import key_moment
from fuzznet_rules.verify.properties import Played
from fuzznet_rules.verify.readings import Readings
from fuzznet_rules.verify.reports.model import FoundLemmas, LeftOut, Notice, PropertyRun, Result
from fuzznet_rules.verify.saved import SavedGames
from fuzznet_rules.verify.schedule import Schedule
from fuzznet_rules.verify.secrecy.settling import Secrecy
from fuzznet_rules.verify.verdicts import Finding


class Reach(IntEnum):
    NEVER = 0
    NOT_FOUND = 1
    REACHED = 2


@dataclass
class VariantReport:
    """One variant's part of the report. `coverage` says, for each move, branch, end trigger and part of a claim,
    whether a game reached it. Its keys are a file, a line, a column and the words for such a game."""

    results: list[Result] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    problems: list[Notice] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    coverage: dict[tuple[str, int, int, str], Reach] = field(default_factory=dict)
    property_runs: list[PropertyRun] = field(default_factory=list)
    lemmas: list[FoundLemmas] = field(default_factory=list)


def label(claim: Claim) -> str:
    return " ".join([claim.name, *map(setting_text, claim.bindings.values())])


def main_goal(claim: Claim) -> Stages | None:
    if isinstance(claim.statement, Holds):
        return (build.negate(claim.statement.formula),)
    return claim.statement.stages if isinstance(claim.statement, Possible) else None


def _turn_of(edition: Edition) -> Span:
    return next(phase.name.span for phase in edition.all(s.Phase) if phase.phase == "turn")


def _where(variant: Variant, span: Span) -> dict[str, Any]:
    place = {"file": span.file, "line": span.line}
    return {"edition": variant.edition, "players": variant.players, "settings": dict(variant.settings), **place}


def _about(claim: Claim) -> dict[str, Any]:
    return {"claim": claim.name, "for_": claim.bindings, "title": claim.title}


def not_begun(rules: RuleSet, variant: Variant, names: Sequence[str]) -> VariantReport:
    """The report for a variant that the run didn't get to."""
    queries, edition, report = queries_about(rules, variant), rules.edition(variant.edition), VariantReport()
    variant = replace(variant, settings=tuple(sorted(queries.changed_settings().items())))
    unknown: dict[str, Any] = {
        "verdict": "unknown",
        "as_expected": False,
        "outcome": "undecided",
        "reason": verdicts.STOPPED,
    }
    for syntax in (one for one in edition.all(s.Claim) if one.name.text in names or not names):
        for claim, is_made in queries.claims_in(syntax):
            about = _about(claim) | _where(variant, syntax.span)
            if is_made:
                is_known = syntax.is_known_to_fail_in(edition.name)
                report.results.append(Result(**about, **unknown, known_finding=is_known))
            else:
                report.left_out.append(LeftOut(**about))
    for kind, (name, title) in verdicts.OBLIGATIONS.items():
        if name in names or (kind in verdicts.ALWAYS_OBLIGED and not names):
            report.results.append(Result(claim=name, title=title, **_where(variant, _turn_of(edition)), **unknown))
    has_piles = any(state.type.form == "pile" for state in edition.all(s.State))
    for (name, title), applies in ((ALL_CARDS_KEPT, has_piles), (verdicts.SECRETS_KEPT, edition.has_secrets)):
        if applies and (name in names or not names):
            report.results.append(Result(claim=name, title=title, **_where(variant, _turn_of(edition)), **unknown))
    return report


class Conclusion:
    """Writes one variant's report. `asked` are the claims to report, and `names` those that the user picked, if any."""

    def __init__(
        self, schedule: Schedule, readings: Readings, saved: SavedGames, asked: Sequence[Claim], names: Sequence[str]
    ) -> None:
        self._schedule, self._ledger, self._readings, self._saved = schedule, schedule.ledger, readings, saved
        self._compiled, self._asked, self._names = schedule.judge.playable.compiled, asked, names
        self._turn = _turn_of(self._compiled.edition)
        self._notes = VariantReport()
        self._obligations = verdicts.obligations(self._compiled.program, schedule.judge.evaluated, readings.kinds)
        self._key_moment = cache(partial(key_moment, schedule.judge))
        self.games = 0
        """How many random games the open claims have held in."""
        self.pursued: dict[Claim, Finding] = {}
        is_asked = verdicts.SECRETS_KEPT[0] in names or not names
        self.secrecy = Secrecy(schedule) if self._compiled.program.secrets and is_asked else None

    @property
    def size(self) -> tuple[int, ...]:
        """A value that changes when there is more to report."""
        return *self._ledger.size, len(self.pursued), self.games, bool(self.secrecy and self.secrecy.leak)

    def problem(self, message: str, span: Span | None = None) -> None:
        self._notes.problems.append(self._notice(message, span))

    def warn(self, message: str) -> None:
        self._notes.warnings.append(self._notice(message))

    def property_run(self, played: Played) -> None:
        variant, counts = (
            self._compiled.variant,
            {"games": played.games, "finished": played.finished, "moves": played.moves},
        )
        self._notes.property_runs.append(PropertyRun(edition=variant.edition, players=variant.players, **counts))
        self.games += played.games

    def _notice(self, message: str, span: Span | None = None) -> Notice:
        span = span or self._turn
        return Notice(message=f"{self._compiled.variant}: {message}", file=span.file, line=span.line)

    def report(self) -> VariantReport:
        ledger, compiled = self._ledger, self._compiled
        report = replace(self._notes, results=[], left_out=[], warnings=list(self._notes.warnings), coverage={})
        for claim in self._asked:
            if not claim.statement:
                report.left_out.append(LeftOut(**_about(claim), **_where(compiled.variant, claim.syntax.span)))
                continue
            finding = verdicts.claim_finding(ledger, claim, self.games, self.pursued.get(claim))
            if finding.game is not None and isinstance(claim.statement, Holds):
                cells = ledger.judge.last_rest(finding.game)
                why = compiled.queries.why_not(claim.syntax.body, claim.syntax.form != "never", cells, claim.names)
                finding = replace(finding, details=[why])
            expected = {
                "known_finding": claim.is_known_finding,
                "testing_is_enough": claim.syntax.testing_is_enough,
            }
            result = self._result(_about(claim), finding, claim.syntax.span, label(claim), **expected)
            if finding.game is not None and (ledger.is_finished or result.outcome == "failed"):
                moment = self._key_moment(claim, finding.game)
                result.moment, result.why = moment.move, moment.why
            report.results.append(result)
        for kind in dict.fromkeys([*self._obligations, *ledger.faults]):
            name, title = verdicts.OBLIGATIONS[kind]
            if name in self._names or not self._names:
                finding = self._readings.finding(kind, verdicts.obligation_finding(ledger, kind, self.games))
                report.results.append(
                    self._result({"claim": name, "title": title}, finding, finding.span or self._turn, name)
                )
        if self.secrecy:
            (name, title), finding = verdicts.SECRETS_KEPT, self.secrecy.finding()
            report.results.append(
                self._result({"claim": name, "title": title}, finding, finding.span or self._turn, name)
            )
        for span, words, formula in self._to_cover() if ledger.is_finished and not ledger.faults else ():
            goal, place = (formula,), (span.file, span.line, span.column, words)
            reach = (
                Reach.REACHED if goal in ledger.found else Reach.NEVER if ledger.ruled_out(goal) else Reach.NOT_FOUND
            )
            report.coverage[place] = max(reach, report.coverage.get(place, reach))
        report.lemmas = list(self._lemmas())
        return report

    def _lemmas(self) -> Iterator[FoundLemmas]:
        found, rules, variant = self._schedule.prover.found, self._compiled.rules, self._compiled.variant
        if not (found and self._ledger.faultless):
            return
        lines = [f"only in {variant.edition}"] if len(rules.editions) > 1 else []
        if len(rules.player_counts) > 1:
            lines.append(f"only when players == {variant.players}")
        stem = f"found_{variants(rules).index(replace(variant, settings=())) + 1}_" if lines else "found_"
        names = self._schedule.quantities.names(len(found) + 1, stem)[1:]
        claims = [
            "\n    ".join([f'always {name} "Found by fuzznet":', *lines, words])
            for name, words in zip(names, found, strict=True)
        ]
        yield FoundLemmas(**_where(variant, self._turn), claims=claims)

    def _to_cover(self) -> Iterator[tuple[Span, str, Expr]]:
        for (span, what), flag in () if self._names else self._compiled.visits.items():
            yield span, f"that reaches {what}", flag
        for claim in self._asked:
            if isinstance(claim.statement, Holds) and (claim.statement.condition,) in self._ledger.found:
                for span, premise in claim.statement.parts.items():
                    quote = " ".join(span.text.split())
                    yield span, f"in which this part of `{claim.name}` says anything: `{quote}`", premise

    def _result(self, about: dict[str, Any], finding: Finding, span: Span, name: str, **expected: bool) -> Result:
        """A finding as a result of the report. A witness is saved only at the end, once it has been shortened."""
        moves = None if finding.game is None else self._ledger.judge.write(finding.game)
        outcome = finding.outcome(**expected)
        is_final = self._ledger.is_finished or outcome == "failed"
        record = self._saved.save(name, moves) if moves is not None and is_final else None
        other = None if finding.other_game is None else self._ledger.judge.write(finding.other_game)
        other_record = None if other is None else self._saved.save(f"{name} other", other)
        return Result(
            **about,
            **_where(self._compiled.variant, span),
            verdict=finding.verdict,
            as_expected=outcome == "met",
            outcome=outcome,
            known_finding=expected.get("known_finding", False),
            moves=moves,
            reason=finding.reason,
            details=finding.details,
            games_tested=finding.tested,
            record=None if record is None else str(record),
            other_moves=other,
            other_record=None if other_record is None else str(other_record),
        )

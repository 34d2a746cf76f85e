"""Decides whether a report's verdicts may be published, and arranges them as a table of claims by variant."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.phrases import counted, sentence_case, spoken
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.verify.reports.model import Report, Result

Trouble = Literal["stale", "failing", "undecided"]


@dataclass(frozen=True)
class Objection:
    """Why a rulebook can only be a draft. `words` follow "because"."""

    trouble: Trouble
    words: str
    details: tuple[str, ...] = ()


def objections_to(rules: RuleSet, report: Report) -> list[Objection]:
    if report.rules_digest != rules.digest:
        return [Objection("stale", "the verdicts were worked out for another version of the rules")]
    if not report.complete:
        return [Objection("stale", "the verdicts don't cover every claim, edition and player count as published")]

    def located(outcome: str) -> list[str]:
        results = (one for one in report.results if one.outcome == outcome)
        return [f"{one.file}:{one.line}:1: {one.label} ({one.variant}): {one.verdict}" for one in results]

    failures = located("failed")
    failures += [f"{one.file}:{one.line}:1: {one.example}: {one.reason}" for one in report.examples if not one.passed]
    failures += [f"{one.file}:{one.line}:1: {one.message}" for one in report.problems]
    found = []
    if failures:
        found.append(Objection("failing", f"the rules fail {counted(len(failures), 'check')}", (*failures,)))
    if undecided := located("undecided"):
        found.append(
            Objection("undecided", f"the verifier left {counted(len(undecided), 'check')} undecided", (*undecided,))
        )
    elif report.stopped:
        found.append(Objection("undecided", "the verifier was stopped before it had finished"))
    return found


@dataclass
class VerdictRow:
    """One claim, for one value of each of its `for each` names. `claim` is None for the verifier's own checks."""

    title: str
    claim: s.Claim | None
    results: dict[Variant, Result] = field(default_factory=dict)

    @property
    def is_finding(self) -> bool:
        return any(result.known_finding and result.outcome == "met" for result in self.results.values())

    @property
    def is_unmet(self) -> bool:
        return any(result.outcome != "met" for result in self.results.values())


def _value(value: object, labels: Mapping[str, str]) -> str:
    return " ".join(labels.get(word) or spoken(word) for word in str(value).split())


def _spoken_around(title: str, labels: Iterable[str]) -> str:
    kept = "|".join(re.escape(label) for label in labels if "_" in label)
    parts = re.split(f"({kept})", title) if kept else [title]
    return "".join(part if at % 2 else spoken(part) for at, part in enumerate(parts))


def rows_of(rules: RuleSet, report: Report) -> list[VerdictRow]:
    """The report's rows, in the order of the rule files."""
    claims = list(dict.fromkeys(claim for edition in rules.editions.values() for claim in edition.all(s.Claim)))
    rows: dict[tuple[s.Claim | None, str, str], VerdictRow] = {}
    for result in report.results:
        claim, labels = (edition := rules.edition(result.edition)).rules.get(result.claim), edition.labels
        claim = claim if isinstance(claim, s.Claim) else None
        title = sentence_case(_spoken_around(result.title, labels.values()))
        if claim and result.for_ and all(isinstance(part, str) for part in claim.title.parts):
            title += f" ({', '.join(f'{spoken(name)} {_value(value, labels)}' for name, value in result.for_.items())})"
        row = rows.setdefault((claim, result.label, title), VerdictRow(title, claim))
        # Of two results for one cell, the worse must be the one that shows.
        if (earlier := row.results.get(result.variant)) is None or earlier.outcome == "met":
            row.results[result.variant] = result
    return sorted(rows.values(), key=lambda row: claims.index(row.claim) if row.claim else len(claims))

"""Verifies both versions, and lists the verdicts that differ."""

import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from fuzznet_rules.compare.report import VerdictChange
from fuzznet_rules.compare.versions import NamedRules
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.files.store import store_beside
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.settable import settable
from fuzznet_rules.verify.options import Options, plans_beside
from fuzznet_rules.verify.reports.model import Report

Verifier = Callable[[RuleSet, Options], Report]


def _for_old(rules: RuleSet, options: Options) -> Options | None:
    """The options without the settings that the old rules lack, or None if they lack the edition or player count."""
    if options.edition not in (None, *rules.editions) or options.players not in (None, *rules.player_counts):
        return None
    editions = [one for one in rules.editions.values() if options.edition in (None, one.name)]
    known = {name: to for name, to in options.settings.items() if any(settable(one, name) for one in editions)}
    return replace(options, settings=known)


def verify_both(old: NamedRules, new: NamedRules, options: Options, verify: Verifier) -> tuple[Report | None, Report]:
    """Verifies both versions, which share a copy of their saved games and proofs. That saves time, and a game found for
    one is tried on the other, so fewer verdicts differ by the luck of a search. Nothing is written beside the rules."""
    with tempfile.TemporaryDirectory(prefix="fuzznet-") as store:
        for path in filter(None, (new.path, old.path)):
            with suppress(OSError):
                shutil.copytree(store_beside(path), store, copy_function=shutil.copyfile, dirs_exist_ok=True)
        options = replace(options, store=Path(store), plans=new.path and plans_beside(new.path))
        earlier = _for_old(old.rules, options)
        return verify(old.rules, earlier) if earlier else None, verify(new.rules, options)


def _verdicts(report: Report | None) -> dict[tuple[str, int, str], tuple[Variant, str, bool]]:
    found = {}
    for one in report.results if report else ():
        found[one.edition, one.players, one.label] = one.variant, str(one.verdict), one.as_expected
    for run in report.examples if report else ():
        verdict = "passed" if run.passed else "failed"
        found[run.edition, run.players, f'example "{run.example}"'] = run.variant, verdict, run.passed
    return found


def verdict_changes(old: Report | None, new: Report, common: Collection[Variant]) -> Iterator[VerdictChange]:
    """The verdicts that differ. Outside the `common` variants, only what isn't as the rules claim is worth a line."""
    before, after = _verdicts(old), _verdicts(new)
    shared = {(variant.edition, variant.players) for variant in common}
    for key, (variant, _, _) in (before | after).items():
        was, was_expected = before[key][1:] if key in before else (None, True)
        now, expected = after[key][1:] if key in after else (None, True)
        if (was, was_expected) != (now, expected) and (key[:2] in shared or not expected):
            where = {"edition": variant.edition, "players": variant.players, "settings": dict(variant.settings)}
            yield VerdictChange.model_validate(
                where | {"claim": key[2], "old": was, "new": now, "as_expected": expected}
            )

"""Tries a sample of edits, and sorts them into those that are noticed and those that survive."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from random import Random
from typing import Literal, TypeAlias

from pydantic import BaseModel, computed_field

from fuzznet_rules.ir.domains import NUMBER
from fuzznet_rules.ir.fingerprint import fingerprint
from fuzznet_rules.ir.variant import Variant, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.language.ruleset import RuleSet, check_rules
from fuzznet_rules.leftovers import scratch_folder
from fuzznet_rules.lowering import collector_paused, compile_game, queries_about
from fuzznet_rules.verify.examples import run_examples
from fuzznet_rules.verify.mutation.edits import Edit, all_edits
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.reports.model import Report
from fuzznet_rules.verify.run import verify
from fuzznet_rules.verify.variant import verify_variant
from fuzznet_rules.verify.workers import run_tasks

Fate: TypeAlias = Literal["example fails", "claim fails", "proof is lost", "same game", "survives"]


class Mutant(BaseModel):
    file: str
    line: int
    column: int
    edit: str
    fate: Fate
    noticed_by: str | None = None


class MutationReport(BaseModel):
    """What became of a sample of edits. Those that don't compile are replaced by others. `counted` leaves out those
    that compile to the same game."""

    format: Literal[1] = 1
    seed: int
    possible_edits: int
    mutants: list[Mutant]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counted(self) -> int:
        return sum(mutant.fate != "same game" for mutant in self.mutants)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def caught(self) -> int:
        return sum(mutant.noticed_by is not None for mutant in self.mutants)


class NotVerified(Exception):
    """The rules as they stand don't pass, so nothing could be learned from an edit that doesn't either."""

    def __init__(self, report: Report) -> None:
        self.report = report


def _switched(rules: RuleSet, variant: Variant) -> Iterator[Variant]:
    """The variant with each setting that isn't a number at each of its other values."""
    queries = queries_about(rules, variant)
    for setting in rules.edition(variant.edition).all(s.Setting):
        now, domain = queries.setting(setting)
        for value in () if domain.sort is NUMBER else domain.values:
            if value != now.value:
                changed = dict(variant.settings) | {setting.name.text: domain.sort.notation(value)}
                yield replace(variant, settings=tuple(sorted(changed.items())))


def _fate(rules: RuleSet, mutant: RuleSet, options: Options) -> tuple[Fate, str | None]:
    def differs(variant: Variant) -> bool:
        return fingerprint(compile_game(rules, variant).program) != fingerprint(compile_game(mutant, variant).program)

    with collector_paused():
        for example in run_examples(mutant, options.edition, options.players):
            if not example.passed:
                return "example fails", example.example
    chosen = sorted(variants(rules, options.edition, options.players, options.settings), key=lambda one: one.players)
    changed = False
    for variant in filter(differs, chosen):
        changed = True
        results = verify_variant(mutant, variant, options).results
        if failed := next((result for result in results if result.outcome == "failed"), None):
            return "claim fails", failed.label
        # A search that comes up empty here has had less effort than `verify` would give it, so it doesn't count.
        if lost := next((result for result in results if result.outcome == "undecided" and result.details), None):
            return "proof is lost", lost.label
    if changed or any(differs(other) for variant in chosen for other in _switched(rules, variant)):
        return "survives", None
    return "same game", None


def _try(rules: RuleSet, edit: Edit, options: Options) -> Mutant | None:
    try:
        fate, noticed_by = _fate(rules, check_rules(edit.applied_to(rules.sources)), options)
    except RulesError:
        return None
    span = edit.span
    return Mutant(
        file=span.file, line=span.line, column=span.column, edit=edit.description, fate=fate, noticed_by=noticed_by
    )


def mutate(
    rules: RuleSet, options: Options, sample: int, progress: Callable[[int, int], None] = lambda done, total: None
) -> MutationReport:
    edits = all_edits(rules)
    if not edits:
        raise error("nothing-selected", "there is nothing in these rules to edit")
    waiting = Random(options.seed).sample(edits, len(edits))
    mutants: list[Mutant] = []
    with nullcontext(options.store) if options.store else scratch_folder() as store:
        options = replace(options, store=store)
        if not (baseline := verify(rules, options)).ok:
            raise NotVerified(baseline)
        effort = options.effort
        brief = replace(
            effort, searching=effort.searching // 40 + 1, property_games=0, shortening=0, plans=effort.plans // 10
        )
        options = replace(options, effort=brief, read_only=True, needs_witnesses=False)
        while waiting and len(mutants) < sample:
            batch, waiting = waiting[: sample - len(mutants)], waiting[sample - len(mutants) :]
            tasks: list[Callable[[RuleSet], Mutant | None]] = [
                partial(_try, edit=edit, options=options) for edit in batch
            ]
            for _, mutant in run_tasks(rules, tasks, options.jobs):
                mutants += [mutant] if mutant else []
                progress(len(mutants), min(sample, len(edits)))
    mutants.sort(key=lambda mutant: (mutant.file, mutant.line, mutant.column, mutant.edit))
    return MutationReport(seed=options.seed, possible_edits=len(edits), mutants=mutants)

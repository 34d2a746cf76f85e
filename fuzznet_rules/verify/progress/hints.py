"""Plans that earlier runs found, in the cache or beside the rules. They are only hints: every run checks them again."""

import json
import os
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from fuzznet_rules.atomic_files import check_file, write_atomically
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.verify.proof.plans import TurnPlan
from fuzznet_rules.verify.saved import variant_name


class Hint(NamedTuple):
    """For one case of a proof: its plans, and the claims that it needn't assume."""

    plans: list[TurnPlan]
    unused: frozenset[str] = frozenset()


class _PlanFile(BaseModel):
    """A file of plans. `proofs` has, by claim and case of its proof, places in `plans` and a place in `unused`."""

    format: Literal[1]
    plans: list[TurnPlan]
    unused: list[frozenset[str]]
    proofs: dict[str, dict[int, tuple[list[int], int]]]


def plans_path(folder: Path, variant: Variant) -> Path:
    return folder / f"{variant_name(variant)}.json"


def _read(path: Path) -> dict[tuple[str, int], Hint]:
    try:
        file = _PlanFile.model_validate_json(path.read_bytes())
        return {
            (label, case): Hint([file.plans[place] for place in places], file.unused[unused])
            for label, cases in file.proofs.items()
            for case, (places, unused) in cases.items()
        }
    except (OSError, ValidationError, IndexError):
        return {}


def _is_plan_file(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    try:
        _PlanFile.model_validate_json(data := path.read_bytes())
        return bool(json.loads(data).keys() == _PlanFile.model_fields.keys())
    except ValueError:
        return False


def check_plans_can_be_saved(folder: Path, variant: Variant) -> None:
    """Raises `RulesError` or `OSError` if plans can't be saved. Among the user's files, plans replace only plans."""
    path = plans_path(folder, variant)
    if os.path.lexists(folder) and not folder.is_dir():
        raise error("not-ours", f"{folder} is in the way of the plans: it is not a folder", help="move it")
    if os.path.lexists(path) and not _is_plan_file(path):
        raise error("not-ours", f"{path} is in the way: it doesn't hold plans that fuzznet wrote", help="move it")
    check_file(path)


class PlanBook:
    """The plans for one variant. Those in the `cache` come before those `beside` the rules, where other variants' are
    worth a try too. A thrifty book keeps only what is needed."""

    def __init__(self, cache: Path | None, beside: Path | None, variant: Variant, *, is_thrifty: bool = False) -> None:
        self.is_thrifty = is_thrifty
        self._variant, self._beside = variant, beside
        self._hinted: dict[tuple[str, int], Hint] = {}
        self._kept: dict[tuple[str, int], Hint] = {}
        for folder, one in product(filter(None, (beside, cache)), (replace(variant, settings=()), variant)):
            self._hinted |= _read(plans_path(folder, one))

    @cached_property
    def _plans(self) -> dict[str, dict[TurnPlan, None]]:
        """All the known plans, by the claim's name."""
        others = [_read(path) for path in sorted(self._beside.glob("*.json"))] if self._beside else []
        found: dict[str, dict[TurnPlan, None]] = {}
        for (label, _), hint in (pair for hints in (self._hinted, *others) for pair in hints.items()):
            found.setdefault(label.partition(" ")[0], {}).update(dict.fromkeys(hint.plans))
        return found

    def hinted(self, label: str, case: int) -> Hint:
        return self._hinted.get((label, case), Hint([]))

    def plans(self, label: str) -> list[TurnPlan]:
        """The plans of the same claim, whatever its `for each` values; the plainest first."""
        return sorted(self._plans.get(label.partition(" ")[0], ()), key=lambda plan: len(plan.moves))

    def add(self, label: str, plan: TurnPlan) -> None:
        self._plans.setdefault(label.partition(" ")[0], {})[plan] = None

    def keep(self, label: str, case: int, hint: Hint) -> None:
        self._kept[label, case] = hint

    def _text(self) -> str:
        """The book as JSON, with an entry on each line."""
        hints = self._kept if self.is_thrifty else self._hinted | self._kept
        plans = list(dict.fromkeys(plan for hint in hints.values() for plan in hint.plans))
        unused = list(dict.fromkeys(hint.unused for hint in hints.values()))
        proofs: dict[str, dict[int, object]] = {}
        for (label, case), hint in hints.items():
            proofs.setdefault(label, {})[case] = [*map(plans.index, hint.plans)], unused.index(hint.unused)
        write = partial(json.dumps, separators=(",", ":"))
        entries = (
            map(write, plans),
            map(write, map(sorted, unused)),
            (f"{write(k)}:{write(v)}" for k, v in proofs.items()),
        )
        return '{{"format":1,\n"plans":[\n{}],\n"unused":[\n{}],\n"proofs":{{\n{}}}}}\n'.format(
            *map(",\n".join, entries)
        )

    def save(self, folder: Path) -> None:
        if self._kept:
            write_atomically(plans_path(folder, self._variant), self._text())

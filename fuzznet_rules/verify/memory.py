"""Stores the result of each variant and example, and gives it back for as long as nothing that it depends on changes.

An entry is a file that is named by its key. Its first line is a checksum of the key and of the rest, which is JSON.
"""

import json
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.backends.choosing import why_not_native
from fuzznet_rules.code_digest import CODE_DIGEST
from fuzznet_rules.ir.variant import Variant, setting_text, variants
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.verify.conclusion import Reach, VariantReport
from fuzznet_rules.verify.moved_lines import Unsure, anchors_of, relocated
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.outlines import Outline, Outlines, digest_of
from fuzznet_rules.verify.reports.model import ExampleResult
from fuzznet_rules.verify.saved import SavedGames, variant_name
from fuzznet_rules.versions import version_of
from solver import solving

_VERSIONS_KEPT = 8
"""The store holds so many entries for each variant and example. Those that were used longest ago go first."""
_HOW_IT_RUNS = ("edition", "players", "settings", "jobs", "store", "read_only", "plans", "fail_fast", "time_limit")
"""The options that make no difference to a finished variant, or count in another way. The rest are in its key."""
_PART = TypeAdapter(VariantReport)
_COVERED = "file", "line", "column", "words"


@cache
def tool_versions() -> dict[str, str]:
    return {"fuzznet": version_of("fuzznet"), "z3": solving.VERSION, "hypothesis": version_of("hypothesis")}


@dataclass(frozen=True)
class _Question:
    key: str
    outlines: list[Outline]


def _plans(folder: Path | None) -> str:
    found = []
    with suppress(OSError):
        for path in sorted(folder.glob("*.json")) if folder else ():
            with suppress(OSError):
                found.append((path.name, path.read_bytes()))
    return digest_of(found)


def _is_settled(part: VariantReport) -> bool:
    return all(one.outcome != "undecided" for one in part.results) and Reach.NOT_FOUND not in part.coverage.values()


class Memory:
    """The stored results for one run. With no store it has none. What can't be read or written is passed over."""

    def __init__(self, rules: RuleSet, options: Options) -> None:
        self._rules, self._options, self._outlines = rules, options, Outlines(rules)
        self._folder = options.store and options.store / "results"
        self._keeps_variants = bool(self._folder) and not options.save_plans
        self._plans = _plans(options.plans) if self._keeps_variants else ""
        self._text = digest_of([(source.path, source.text) for source in rules.sources])

    def _question(self, outlines: list[Outline], *more: object) -> _Question:
        tools = CODE_DIGEST, tool_versions(), sys.version_info[:2]
        return _Question(digest_of(tools, more, [one.digest for one in outlines]), outlines)

    def _about_variant(self, variant: Variant) -> _Question:
        asked = {name: value for name, value in vars(self._options).items() if name not in _HOW_IT_RUNS}
        outlines = self._outlines.of_edition(self._rules.edition(variant.edition))
        return self._question(outlines, variant, asked, self._plans, bool(why_not_native()))

    def _about_example(self, example: s.Example) -> _Question:
        return self._question(self._outlines.of_example(example))

    def example(self, example: s.Example) -> ExampleResult | None:
        data = self._read(self._about_example(example)) if self._folder else None
        return None if data is None else ExampleResult.model_validate(data)

    def keep_example(self, example: s.Example, result: ExampleResult) -> None:
        if self._folder:
            self._write(self._about_example(example), result.model_dump())

    def variant(self, variant: Variant) -> VariantReport | None:
        if not self._keeps_variants:
            return None
        question = self._about_variant(variant)
        if (data := self._read(question) or self._read(question, _unsettled(variant))) is None:
            return None
        part = _PART.validate_python(data | {"coverage": {}})
        for one in data["coverage"]:
            place = one["file"], one["line"], one["column"], one["words"]
            part.coverage[place] = Reach(one["reach"])
        for result in part.results:  # Another run may have replaced its games, or the store may have moved.
            saved = SavedGames(self._options.store, result.variant, self._options.read_only)
            name = " ".join([result.claim, *map(setting_text, result.for_.values())])
            first = None if result.moves is None else saved.save(name, result.moves)
            second = None if result.other_moves is None else saved.save(f"{name} other", result.other_moves)
            result.record, result.other_record = (None if path is None else str(path) for path in (first, second))
        return part

    def forget_unsettled(self, variant: Variant) -> None:
        """For a variant that is about to be verified. The games and plans that it finds may settle what was left."""
        if self._folder and not self._options.read_only:
            with suppress(OSError):
                (self._folder / _unsettled(variant)).unlink()

    def keep_variant(self, variant: Variant, part: VariantReport) -> None:
        """Stores a variant that was verified to the end."""
        if not self._keeps_variants or _plans(self._options.plans) != self._plans:
            return
        results = [one.model_copy(update={"record": None, "other_record": None}) for one in part.results]
        data = _PART.dump_python(replace(part, results=results, coverage={}))
        data["coverage"] = [
            dict(zip(_COVERED, place, strict=True), reach=int(reach)) for place, reach in part.coverage.items()
        ]
        self._write(self._about_variant(variant), data, None if _is_settled(part) else _unsettled(variant))

    def _read(self, question: _Question, name: str | None = None) -> Any:
        assert self._folder
        path = self._folder / (name or question.key)
        with suppress(OSError, UnicodeError, Unsure):
            checksum, _, body = path.read_text(encoding="ascii").partition("\n")
            if checksum != digest_of(question.key, body):
                return None
            if not self._options.read_only:
                with suppress(OSError):
                    path.touch()
            entry = json.loads(body)
            if entry["text"] == self._text:
                return entry["result"]
            if entry["anchors"] is not None:
                return relocated(entry["result"], entry["paths"], entry["anchors"], question.outlines)
        return None

    def _write(self, question: _Question, data: Any, name: str | None = None) -> None:
        assert self._folder
        if self._options.read_only:
            return
        sources, anchors = self._rules.sources, None
        with suppress(Unsure):
            anchors = anchors_of(data, sources, question.outlines)
        paths = [source.path for source in sources]
        body = json.dumps({"text": self._text, "paths": paths, "anchors": anchors, "result": data})
        with suppress(OSError):
            write_atomically(self._folder / (name or question.key), f"{digest_of(question.key, body)}\n{body}")

    def prune(self) -> None:
        if not self._folder or self._options.read_only:
            return
        room = _VERSIONS_KEPT * (len(variants(self._rules)) + len(self._rules.scenarios()))
        with suppress(OSError):
            entries = (path for path in self._folder.iterdir() if not path.name.startswith("."))
            for path in sorted(entries, key=lambda one: one.lstat().st_mtime_ns, reverse=True)[room:]:
                with suppress(OSError):
                    path.unlink()


def _unsettled(variant: Variant) -> str:
    """The name of the one entry in which a variant has something undecided, or a part of the rules unreached."""
    return f"unsettled-{variant_name(variant)}"

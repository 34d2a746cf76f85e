"""The site of rules that are being edited. Each file is that of the latest version that has it, unless that version has
turned out to have a mistake."""

import asyncio
import secrets
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError
from fuzznet_rules.language.files.reading import Stamp, stamp_of, stamps_of_rule_files
from fuzznet_rules.language.source import Source
from fuzznet_rules.serve import jobs
from fuzznet_rules.serve.preview import building
from fuzznet_rules.serve.preview.building import Checked, Named, Pages, Summary

POLL_SECONDS = 0.1
_MOST_WANTED = 6


class File(NamedTuple):
    """`stamp` tells the version that the file is of."""

    data: bytes
    stamp: str


@dataclass(eq=False)
class Version:
    stamp: str = field(default_factory=lambda: secrets.token_hex(4))
    summary: Summary | None = None
    files: dict[str, File] = field(default_factory=dict)
    engines: dict[str, Variant] = field(default_factory=dict)
    compiling: "dict[tuple[str, Variant], asyncio.Task[dict[str, bytes]]]" = field(default_factory=dict)
    mistakes: tuple[Diagnostic, ...] = ()
    warnings: tuple[Diagnostic, ...] = ()
    is_whole: bool = False


class Site:
    """`open_pages` counts the windows that show each page, which is then built first. `on_good` is called with each
    version that has no mistake, and with None as soon as that may be out of date."""

    def __init__(
        self, rules: Path, changed: jobs.Changed, on_good: Callable[[Version | None], None] = lambda _: None
    ) -> None:
        self._rules, self._changed, self._on_good = rules, changed, on_good
        self.latest, self.open_pages = Version(), Counter[str]()
        self.good: Version | None = None
        self._building, self._named = jobs.Slot(), dict[Path, Stamp]()
        self._played = deque[tuple[str, Variant]](maxlen=2)
        self._asked_for = deque(["index.html"], maxlen=2)

    def start(self) -> None:
        """Builds the rules as they now are."""
        self._on_good(None)
        self._forget_engines(self.latest if self.latest is not self.good else None)
        self.latest = Version()
        self._building.start(self._build(self.latest, self._rules))
        self._changed.tell()

    def stop(self) -> None:
        self._building.stop()
        self._forget_engines(self.latest)
        self._forget_engines(self.good)

    def _stamps(self) -> tuple[dict[Path, Stamp], dict[Path, Stamp]]:
        return stamps_of_rule_files(self._rules), {one: stamp_of(one) for one in self._named.copy()}

    async def watch(self) -> None:
        """Builds now, and again at each save. One that is made in several steps only starts it several times."""
        last = stamps_of_rule_files(self._rules)
        self.start()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            own, named = await asyncio.to_thread(self._stamps)
            if own != last or any(self._named.get(one, stamp) != stamp for one, stamp in named.items()):
                last, self._named = own, named
                self.start()

    async def _build(self, version: Version, origin: Path | tuple[Source, ...]) -> None:
        pages = [*self.open_pages][-_MOST_WANTED:] or self._asked_for
        wanted = {one.removesuffix(".html") for one in pages if one.endswith(".html")} or {"index"}
        try:
            async for item in jobs.run(partial(building.build, origin, wanted)):
                self._take(version, item)
                self._changed.tell()
        except RulesError as problem:
            version.mistakes = problem.diagnostics
            self._changed.tell()
            if (good := self.good) and good.summary and not (good.is_whole or good.mistakes):
                await self._build(good, good.summary.sources)

    def _take(self, version: Version, item: object) -> None:
        match item:
            case Summary():
                version.summary = item
                for address, variant in self._played if "play.html" in self.open_pages else ():
                    self._engine(version, address, variant)
            case Pages():
                version.files = {} if item.is_whole else version.files
                version.files |= {name: File(data, version.stamp) for name, data in item.files.items()}
                version.engines, version.is_whole = item.engines, item.is_whole
            case Named() if version is self.latest:
                found = {one: self._named.get(one, stamp) for one, stamp in item.files.items()}
                self._named = found if version.is_whole else self._named | found
            case Checked() if version is not self.good:
                version.files = (self.good.files if self.good else {}) | version.files
                version.engines = (self.good.engines if self.good else {}) | version.engines
                self._forget_engines(self.good)
                self.good, version.warnings = version, item.warnings
                self._on_good(version)

    def _forget_engines(self, version: Version | None) -> None:
        while version and version.compiling:
            version.compiling.popitem()[1].cancel()

    def _engine(self, version: Version, address: str, variant: Variant) -> "asyncio.Task[dict[str, bytes]]":
        assert version.summary
        if (address, variant) not in version.compiling:
            task = asyncio.create_task(
                jobs.result(partial(building.build_engine, version.summary.sources, address, variant))
            )
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
            version.compiling[address, variant] = task
        return version.compiling[address, variant]

    def _usable(self) -> list[Version]:
        """The versions that files come from, the latest first."""
        return [one for one in (self.latest, self.good) if one and (one is self.good or not one.mistakes)]

    def at_hand(self, name: str) -> File | None:
        for version in self._usable():
            if name in version.files:
                return version.files[name]
            for task in (one for one in version.compiling.values() if one.done() and not one.cancelled()):
                if not task.exception() and name in task.result() and name not in version.engines:
                    return File(task.result()[name], version.stamp)
        return None

    async def file(self, name: str) -> File | None:
        """The file, once it has been built, or None if the site has no such file."""
        if name.endswith(".html") and name not in self._asked_for:
            self._asked_for.append(name)
        while not (found := self.at_hand(name)):
            later = self._changed.next
            if version := next((one for one in self._usable() if name in one.engines), None):
                if (played := (name, version.engines[name])) not in self._played:
                    self._played.append(played)
                await asyncio.wait([task := self._engine(version, *played)])
                if not task.cancelled():
                    return None if task.exception() else File(task.result()[name], version.stamp)
            elif not self._building.is_busy or all(one.is_whole or one.mistakes for one in self._usable()):
                return None
            else:
                await later.wait()
        return found

"""Learns a variant, and keeps the lesson for the next time."""

import json
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from statistics import median_low

from fuzznet_rules.atomic_files import write_atomically
from fuzznet_rules.backends.choosing import open_backend
from fuzznet_rules.backends.protocol import Backend
from fuzznet_rules.code_digest import CODE_DIGEST
from fuzznet_rules.ir.fingerprint import fingerprint
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language.files.store import prepare_store
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering import Playtest, compile_game
from fuzznet_rules.playtest.bots.names import Schooling
from fuzznet_rules.playtest.bots.opponents import FaultInPlay
from fuzznet_rules.playtest.learning.policy import Lesson
from fuzznet_rules.playtest.learning.self_play import GAMES, PLAYED, WORK, School, practise, school_for

WORK_PER_EFFORT = 50_000_000
FULL_EFFORT = 100
MOST_SECONDS = 100.0
"""If the full effort would take longer than this, it is halved until it wouldn't."""
_TRIAL_SECONDS = 3.0
_BATCH_SECONDS = 0.2
_MOST_KEPT = 40


def _practise(backend: Backend, school: School, seed: int, work: int, go_on: Callable[[], bool]) -> None:
    """Batches are sized by the clock, which can't change what is learnt."""
    size = 1
    while (done := school.counters[WORK]) < work and go_on():
        started = time.thread_time()
        backend.run(practise, school, seed, min(done + size, work), work)
        if fault := backend.take_fault():
            moves = map(backend.program.notation, school.trail[: school.counters[PLAYED]])
            raise FaultInPlay(fault, school.counters[GAMES], list(moves))
        size = int((school.counters[WORK] - done) * min(_BATCH_SECONDS / max(time.thread_time() - started, 1e-6), 10))


def _affordable(backend: Backend, seed: int) -> float:
    """The full effort, or such a part of it as these rules leave time for on this machine."""
    school, effort, marks = school_for(backend, seed), float(FULL_EFFORT), list[tuple[float, int]]()

    def go_on() -> bool:
        marks.append((time.thread_time(), school.counters[WORK]))
        return len(marks) < 8 or marks[-1][0] - marks[1][0] < _TRIAL_SECONDS

    _practise(backend, school, seed, FULL_EFFORT * WORK_PER_EFFORT, go_on)
    # A few batches include compiling.
    pace = median_low((ended - began) / max(last - first, 1) for (began, first), (ended, last) in pairwise(marks))
    while effort * WORK_PER_EFFORT * pace > MOST_SECONDS:
        effort /= 2
    return effort


def learn(backend: Backend, asked: Schooling, show: Callable[[int, int], None] = lambda *_: None) -> Lesson:
    """Plays the back end's game against itself. Raises `FaultInPlay`."""
    effort = _affordable(backend, asked.seed) if asked.effort is None else asked.effort
    school, work = school_for(backend, asked.seed), int(effort * WORK_PER_EFFORT)

    def go_on() -> bool:
        show(100 * school.counters[WORK] // work, 100)
        return True

    _practise(backend, school, asked.seed, work, go_on)
    weights, games = school.policy.network.weights.tobytes(), school.counters[GAMES]
    return replace(Lesson.blank(backend.program), weights=weights, games=games, effort=effort)


def _read(path: Path) -> Lesson | None:
    with suppress(OSError, zlib.error):
        heading, _, weights = zlib.decompress(path.read_bytes()).partition(b"\n")
        arrays, contexts, games, effort = json.loads(heading)
        return Lesson(tuple(arrays), tuple(contexts), weights, games, effort)
    return None


def _save(lesson: Lesson, path: Path) -> None:
    heading = json.dumps([lesson.arrays, lesson.contexts, lesson.games, lesson.effort]).encode()
    write_atomically(path, zlib.compress(heading + b"\n" + lesson.weights, 1))
    for old in sorted(path.parent.glob("*.lesson"), key=lambda one: -one.stat().st_mtime)[_MOST_KEPT:]:
        old.unlink()


class Tutor:
    """Finds a variant's lesson in the store, or else learns it. A lesson is for the game as it plays, so an edit to
    prose, claims or looks doesn't outdate it."""

    def __init__(self, rules: RuleSet, variant: Variant, asked: Schooling, store: Path) -> None:
        self._program, self._asked, self._store = compile_game(rules, variant, Playtest()).program, asked, store
        game = fingerprint(replace(self._program, measures=()))
        self._path = store / "lessons" / f"{sha256(repr((game, asked, CODE_DIGEST)).encode()).hexdigest()[:32]}.lesson"

    def saved(self) -> Lesson | None:
        return _read(self._path)

    def teach(self, show: Callable[[int, int], None] = lambda *_: None) -> Lesson:
        """A lesson that can't be saved is still used. Raises `FaultInPlay`."""
        lesson = learn(open_backend(self._program, optimise=True), self._asked, show)
        prepare_store(self._store)
        with suppress(OSError):
            _save(lesson, self._path)
        return lesson

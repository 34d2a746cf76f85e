"""How long `fuzznet verify` takes: on FuzzNet Labs from nothing, after an edit and to the first failure after a bad
one; as the board grows; on the example games; and on games with many cards, effects or players.

Each run is the whole command, with a time limit. It exits with 1 if a target is missed. Name parts to run only those:
`python benchmarks/verification.py modern large`. Any other name is a rule file or folder for the part `given`.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import log
from pathlib import Path

import large_games
from measuring import MODERN, ROOT, Verdicts, copy_of

from fuzznet_rules.language.ruleset import read_rules

EVERYTHING_CHECKS, ONE_VARIANT_CHECKS, PROSE_CHECKS, FAILURE_CHECKS, MEGABYTES = 57, 30, 3, 6, 1000
"""Times are counted in runs of `fuzznet check`, so that they mean the same on a slow machine."""
EDITED_SHARE = 1 / 5
"""Of a fresh run, for a run after one of the `EDITS`."""
EDITS = {
    "one claim": (
        0,
        ("claims.rules", "some p in Player: passed(p, animal)", "not (no p in Player: passed(p, animal))"),
    ),
    "one edition's rule": (1, ("11_editions.rules", "let opening_actions = 3", "let opening_actions = 2")),
}
"""With their exit codes. An example notices the second."""
BAD_EDITS = {
    "an example fails": ("07_test.rules", "remove line from me.blocked", "do nothing"),
    "3 players can't draft": ("03_setup.rules", "if players == 2 then 1 else 2", "if players == 4 then 2 else 1"),
    "a wrong detector": ("09_ending.rules", "passed(p, animal) or cut_off(p, animal)", "cut_off(p, animal)"),
}
EXAMPLES = {
    "kuhn_poker": (2,),
    "leduc_poker": (2,),
    "goofspiel": (2, 3),
    "hex": (2,),
    "love_letter": (2, 3, 4),
    "hanabi": (2, 3, 4, 5),
    "hearts": (4,),
    "whist": (4,),
}
"""With their numbers of players."""
EXAMPLE_SECONDS, PIG_SECONDS, LARGE_SECONDS, WIDE_POWER = 60, 5, 20, 1.5
LARGE = {
    "500 cards": partial(large_games.cards, count=500),
    "200 effects": partial(large_games.effects, count=200),
    "10 players": partial(large_games.cards, count=100, players=10),
}
ON_WIDE_BOARDS = ("every_value_in_range", "every_animal_can_be_passed")
"""Asking for any claim proves all those about positions and turns, as its support."""
LONGEST_SECONDS, GRACE_SECONDS = 400, 10
"""The time limit of a run that has no target in seconds, and the wait past any limit before a run is killed."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The most that all its processes held at once."""
    exit_code: int

    def passes_within(self, cpu_seconds: float) -> bool:
        """Whether everything was settled as the rules claim, in that time."""
        return self.exit_code == 0 and self.cpu_seconds <= cpu_seconds

    def row(self, label: str, target: str = "") -> str:
        figures = f"{self.seconds:>8.1f}{self.cpu_seconds:>8.1f}{self.megabytes:>8.0f}{self.exit_code:>6}"
        return f"{label:<44}{figures}  {target:<22}"


def held_by(group: int) -> float:
    """Megabytes, with the pages that a group's processes share counted once. It is 0 except on Linux."""
    kilobytes = 0
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getpgid(int(folder.name)) == group:
                lines = (folder / "smaps_rollup").read_text().splitlines()
                kilobytes += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return kilobytes / 1024


def fuzznet(*arguments: str | Path, limit: float = LONGEST_SECONDS) -> Cost:
    started = time.perf_counter()
    command = [sys.executable, "-m", "fuzznet_rules", *map(str, arguments)]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=ROOT, process_group=0
    ) as run:
        megabytes, looked = 0.0, 0.0
        while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
            if time.perf_counter() - looked > 0.5:
                megabytes, looked = max(megabytes, held_by(run.pid)), time.perf_counter()
            if time.perf_counter() - started > limit + GRACE_SECONDS:
                os.killpg(run.pid, signal.SIGKILL)
            time.sleep(0.02)
        _, status, usage = ended
    megabytes = megabytes or usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10) * 3
    seconds = time.perf_counter() - started
    return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, os.waitstatus_to_exitcode(status))


def verify(rules: Path, *options: str, limit: float = LONGEST_SECONDS) -> Cost:
    return fuzznet("verify", rules, *options, "--time-limit", str(limit), limit=limit)


def settles(verdicts: Verdicts, label: str, rules: Path, seconds: float, *options: str) -> None:
    cost = verify(rules, "--fresh", "--jobs", "1", *options, limit=2 * seconds)
    verdicts.report(cost.row(f"{label}, --fresh", f"{seconds} CPU s"), met=cost.passes_within(seconds))


def after_edit(rules: Path, edit: tuple[str, str, str], *options: str) -> Cost:
    """The cost of a run with the edit made in a copy of the rules and of their cache."""
    name, old, new = edit
    with tempfile.TemporaryDirectory() as folder:
        path = shutil.copytree(rules, Path(folder, "rules")) / name
        if old not in (text := path.read_text(encoding="utf-8")):
            sys.exit(f"{name} no longer has `{old}` to edit")
        path.write_text(text.replace(old, new, 1), encoding="utf-8")
        return verify(path.parent, *options)


def labs(verdicts: Verdicts, folder: Path) -> None:
    rules = copy_of(ROOT / "spec", folder / "rules")
    check = min((fuzznet("check", rules) for _ in range(3)), key=lambda one: one.cpu_seconds)
    print(check.row("(fuzznet check)"))

    def in_checks(label: str, cost: Cost, checks: int) -> None:
        target = f"{cost.cpu_seconds / check.cpu_seconds:.1f} checks of {checks}"
        verdicts.report(cost.row(label, target), met=cost.passes_within(checks * check.cpu_seconds))

    in_checks("everything, --fresh", fresh := verify(rules, "--fresh", "--jobs", "2"), EVERYTHING_CHECKS)
    verdicts.report(fresh.row("the same, for memory", f"{MEGABYTES} MB"), met=fresh.megabytes <= MEGABYTES)
    for players in ("2", "4"):
        cost = verify(rules, "--fresh", "--edition", "standard", "--players", players)
        in_checks(f"standard, {players} players, --fresh", cost, ONE_VARIANT_CHECKS)
    print(verify(rules).row("everything, filling the cache"))
    in_checks("after an edit to prose", after_edit(rules, ("claims.rules", "", "> A new sentence.\n\n")), PROSE_CHECKS)
    for label, (exit_code, edit) in EDITS.items():
        share = (cost := after_edit(rules, edit)).cpu_seconds / fresh.cpu_seconds
        row = cost.row(f"after an edit to {label}", f"{share:.0%} of fresh, of {EDITED_SHARE:.0%}")
        verdicts.report(row, met=cost.exit_code == exit_code and share <= EDITED_SHARE)
    for label, edit in BAD_EDITS.items():
        cost = after_edit(rules, edit, "--fail-fast")
        is_met = cost.exit_code == 1 and cost.seconds <= FAILURE_CHECKS * check.seconds
        verdicts.report(cost.row(f"--fail-fast, {label}", f"{FAILURE_CHECKS} checks of waiting"), met=is_met)


def wide(verdicts: Verdicts, folder: Path) -> None:
    shutil.copy(ROOT / "benchmarks/wide_boards.rules", rules := copy_of(ROOT / "spec", folder / "rules"))
    claims, costs = [word for claim in ON_WIDE_BOARDS for word in ("--claim", claim)], {}
    for times in (1, 3, 10):
        costs[times] = verify(rules, "--fresh", "--edition", f"times_{times}", "--players", "2", *claims)
        print(costs[times].row(f"{30 * times} lines, 2 players, --fresh"), flush=True)
    power = log(costs[10].cpu_seconds / costs[3].cpu_seconds, 10 / 3)
    line = f"{'from 90 lines to 300':<76}{f'a power of {power:.1f}, of {WIDE_POWER}':<22}"
    verdicts.report(line, met=power <= WIDE_POWER and not any(one.exit_code for one in costs.values()))


def examples(verdicts: Verdicts, _: Path) -> None:
    settles(verdicts, "pig, 2 players", ROOT / "docs/examples/pig", PIG_SECONDS)
    for name, players in ((name, str(players)) for name, counts in EXAMPLES.items() for players in counts):
        settles(
            verdicts, f"{name}, {players} players", ROOT / "docs/examples" / name, EXAMPLE_SECONDS, "--players", players
        )


def with_fewest_players(games: Sequence[Path], verdicts: Verdicts, folder: Path) -> None:
    for number, game in enumerate(games):
        players = str(read_rules(rules := copy_of(game, folder / str(number))).player_counts[0])
        settles(verdicts, f"{game.stem}, {players} players", rules, EXAMPLE_SECONDS, "--players", players)


def large(verdicts: Verdicts, folder: Path) -> None:
    for label, write in LARGE.items():
        write(folder / label)
        settles(verdicts, label, folder / label, LARGE_SECONDS)


def main() -> int:
    verdicts, given = Verdicts(), list[Path]()
    parts = {
        "labs": labs,
        "wide": wide,
        "examples": examples,
        "modern": partial(with_fewest_players, [ROOT / "docs/examples" / name for name in MODERN]),
        "large": large,
        "given": partial(with_fewest_players, given),
    }
    given += (Path(name) for name in sys.argv[1:] if name not in parts)
    if missing := [one for one in given if not one.exists()]:
        sys.exit(f"there is no {missing[0]}; the parts are {', '.join(parts)}")
    print(f"{'fuzznet verify':<44}{'s':>8}{'CPU s':>8}{'MB':>8}{'exit':>6}  target")
    for name in [name for name in sys.argv[1:] if name in parts] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](verdicts, Path(folder))
    return verdicts.exit_code


if __name__ == "__main__":
    sys.exit(main())

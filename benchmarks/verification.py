"""How long `fuzznet verify` takes, from nothing and after an edit to prose, and how that grows with the board.

Each run is the whole command, on a copy of the rules. It exits with 1 if a target is missed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
EVERYTHING_SECONDS, ONE_VARIANT_SECONDS, RERUN_SPEED_UP, MEGABYTES = 75, 15, 10, 1000
"""The first two stand for "about a minute" and "about 10 s"."""
ON_WIDE_BOARDS = ("every_value_in_range", "every_animal_can_be_passed")
"""Asking for any claim proves all those about positions and turns, as its support."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """Of the largest process."""


def verify(label: str, rules: Path, *options: str) -> Cost:
    started = time.perf_counter()
    command = [sys.executable, "-m", "fuzznet_rules", "verify", str(rules), *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=HERE.parent) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"{label}: `fuzznet verify {' '.join(options)}` exited with {os.waitstatus_to_exitcode(status)}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)
    print(f"{label:<44}{cost.seconds:>8.1f}{cost.cpu_seconds:>8.1f}{cost.megabytes:>8.0f}", flush=True)
    return cost


def main() -> int:
    print(f"{'fuzznet verify':<44}{'s':>8}{'CPU s':>8}{'MB':>8}")
    with tempfile.TemporaryDirectory() as folder:
        rules = shutil.copytree(HERE.parent / "spec", Path(folder, "rules"), ignore=shutil.ignore_patterns(".*"))
        fresh = verify("everything, --fresh", rules, "--fresh")
        small = verify("standard, 2 players, --fresh", rules, "--fresh", "--edition", "standard", "--players", "2")
        large = verify("standard, 4 players, --fresh", rules, "--fresh", "--edition", "standard", "--players", "4")
        verify("everything, filling the cache", rules)
        first = min(rules.glob("*.rules"))
        first.write_text(f"> A new sentence.\n\n{first.read_text(encoding='utf-8')}", encoding="utf-8")
        rerun = verify("everything, after an edit to prose", rules)
        shutil.copy(HERE / "wide_boards.rules", rules)
        claims = [word for claim in ON_WIDE_BOARDS for word in ("--claim", claim)]
        for times in (1, 3, 10):
            narrowed = ("--edition", f"times_{times}", "--players", "2", *claims)
            verify(f"{times} times the lines, 2 players, --fresh", rules, "--fresh", *narrowed)
    speed_up, processes = fresh.seconds / rerun.seconds, min(os.cpu_count() or 1, 2) + 1
    print(f"The rerun is {speed_up:.1f} times as fast as --fresh.")
    targets = {
        "time for everything": fresh.seconds <= EVERYTHING_SECONDS,
        "time for one variant": max(small.seconds, large.seconds) <= ONE_VARIANT_SECONDS,
        "speed of a rerun": speed_up >= RERUN_SPEED_UP,
        "memory on two cores": fresh.megabytes * processes <= MEGABYTES,
    }
    for target in (name for name, met in targets.items() if not met):
        print(f"Missed: {target}")
    return int(not all(targets.values()))


if __name__ == "__main__":
    sys.exit(main())

"""How long `fuzznet verify` takes, from nothing, after an edit to prose and to the first failure after a bad edit,
and how that grows with the board; and how long each variant of the example games with cards or a large board takes.

Each run is the whole command, on a copy of the rules. It exits with 1 if a target is missed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
EVERYTHING_CHECKS, ONE_VARIANT_CHECKS, FAILURE_CHECKS, MEGABYTES = 120, 30, 6, 1000
"""Times are counted in runs of `fuzznet check`, so that they mean the same on a slow machine."""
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
EXAMPLE_SECONDS = 60
ON_WIDE_BOARDS = ("every_value_in_range", "every_animal_can_be_passed")
"""Asking for any claim proves all those about positions and turns, as its support."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The most that all its processes held at once."""


def held_by(group: int) -> float:
    """Megabytes, with the pages that a group's processes share counted once. It is 0 except on Linux."""
    kilobytes = 0
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getpgid(int(folder.name)) == group:
                lines = (folder / "smaps_rollup").read_text().splitlines()
                kilobytes += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return kilobytes / 1024


def verify(label: str, rules: Path, *options: str, verb: str = "verify", exit_code: int = 0) -> Cost:
    started = time.perf_counter()
    command = [sys.executable, "-m", "fuzznet_rules", verb, str(rules), *options]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=HERE.parent, process_group=0
    ) as run:
        megabytes, looked = 0.0, 0.0
        while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
            if time.perf_counter() - looked > 0.5:
                megabytes, looked = max(megabytes, held_by(run.pid)), time.perf_counter()
            time.sleep(0.02)
        _, status, usage = ended
    if os.waitstatus_to_exitcode(status) != exit_code:
        sys.exit(f"{label}: `fuzznet {verb} {' '.join(options)}` exited with {os.waitstatus_to_exitcode(status)}")
    megabytes = megabytes or usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10) * 3
    cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)
    print(f"{label:<44}{cost.seconds:>8.1f}{cost.cpu_seconds:>8.1f}{cost.megabytes:>8.0f}", flush=True)
    return cost


def slowest_example() -> float:
    runs = ((name, str(players)) for name, counts in EXAMPLES.items() for players in counts)
    folder = HERE.parent / "docs" / "examples"
    return max(
        verify(f"{name}, {n} players, --fresh", folder / name, "--fresh", "--players", n).seconds for name, n in runs
    )


def main() -> int:
    print(f"{'fuzznet verify':<44}{'s':>8}{'CPU s':>8}{'MB':>8}")
    with tempfile.TemporaryDirectory() as folder:
        rules = shutil.copytree(HERE.parent / "spec", Path(folder, "rules"), ignore=shutil.ignore_patterns(".*"))
        check = min(verify("(fuzznet check)", rules, verb="check").seconds for _ in range(3))
        fresh = verify("everything, --fresh", rules, "--fresh", "--jobs", "2")
        small = verify("standard, 2 players, --fresh", rules, "--fresh", "--edition", "standard", "--players", "2")
        large = verify("standard, 4 players, --fresh", rules, "--fresh", "--edition", "standard", "--players", "4")
        verify("everything, filling the cache", rules)
        first = min(rules.glob("*.rules"))
        first.write_text(f"> A new sentence.\n\n{first.read_text(encoding='utf-8')}", encoding="utf-8")
        verify("everything, after an edit to prose", rules)
        failures = []
        for label, (name, old, new) in BAD_EDITS.items():
            text = (rules / name).read_text(encoding="utf-8")
            (rules / name).write_text(text.replace(old, new), encoding="utf-8")
            failures.append(verify(f"--fail-fast, {label}", rules, "--fail-fast", exit_code=1))
            (rules / name).write_text(text, encoding="utf-8")
        shutil.copy(HERE / "wide_boards.rules", rules)
        claims = [word for claim in ON_WIDE_BOARDS for word in ("--claim", claim)]
        for times in (1, 3, 10):
            narrowed = ("--edition", f"times_{times}", "--players", "2", *claims)
            verify(f"{times} times the lines, 2 players, --fresh", rules, "--fresh", *narrowed)
    targets = {
        "time for everything": fresh.seconds <= EVERYTHING_CHECKS * check,
        "time for one variant": max(small.seconds, large.seconds) <= ONE_VARIANT_CHECKS * check,
        "wait for the first failure": max(one.seconds for one in failures) <= FAILURE_CHECKS * check,
        "time for an example game": slowest_example() <= EXAMPLE_SECONDS,
        "memory on two cores": fresh.megabytes <= MEGABYTES,
    }
    for target in (name for name, met in targets.items() if not met):
        print(f"Missed: {target}")
    return int(not all(targets.values()))


if __name__ == "__main__":
    sys.exit(main())

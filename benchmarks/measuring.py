"""What the benchmarks share: the cost of a whole command, and the tally of targets."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
MODERN = ("azul", "carcassonne", "catan", "chess", "dominion", "go")
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
"""A child's peak memory starts from its parent's, so a small process stands between."""


class Cost(NamedTuple):
    seconds: float
    """Of CPU time, in all the command's processes."""
    megabytes: float
    """At the peak of the largest process."""


def cost_of(*arguments: str | Path) -> Cost:
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "fuzznet_rules", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3))


def copy_of(rules: Path, folder: Path) -> Path:
    """Puts a rule file, or a folder of them without its cache, in a new folder."""
    if rules.is_dir():
        return shutil.copytree(rules, folder, ignore=shutil.ignore_patterns(".*"))
    folder.mkdir()
    shutil.copy(rules, folder)
    return folder


class Verdicts:
    exit_code = 0

    def report(self, line: str, *, met: bool) -> None:
        self.exit_code |= not met
        print(f"{line}  {'met' if met else 'MISSED'}", flush=True)

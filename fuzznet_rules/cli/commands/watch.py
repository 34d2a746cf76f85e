"""`fuzznet verify --watch`. Each run is a process of its own, so a save can cut it short and nothing in a rule file can
stop the watching."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from fuzznet_rules.cli.output.streams import reader_left
from fuzznet_rules.cli.output.terminal import warn
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.files.art import PICTURE_SUFFIXES
from fuzznet_rules.language.files.reading import Stamp, read_source, rule_files, stamp_of, stamps_of_rule_files

POLL_SECONDS = 0.2
_NAMED_FILE = re.compile(r'\bfrom\s+["\u201c\u201e]([^"\u201c\u201d\n]+)')
_PICTURE_FOLDER = re.compile(
    r'(?:\b(?:art|front|back|background)\s+["\u201c\u201e]|!\[.*?\]\(<?)([^"\u201c\u201d{)\n]*/)?'
)
_GRACE_SECONDS = 2
_OUTCOMES = {
    0: "Everything is as the rules claim",
    1: "Something failed",
    2: "The rules can't be checked",
    3: "Something is undecided",
}


def _named_files(rule_file: Path) -> list[Path]:
    """The tables that a rule file names, and all that is in the folders of its pictures. They are found without
    parsing, so that no mistake in it gets in the way."""
    with suppress(RulesError):
        text = read_source(rule_file).text.replace("\\", "/").replace("\0", "")
        folders = {rule_file.parent / one for one in _PICTURE_FOLDER.findall(text)}
        pictures = (one for folder in folders for one in folder.glob("*") if one.suffix.lower() in PICTURE_SUFFIXES)
        return [*(rule_file.parent / name for name in _NAMED_FILE.findall(text)), *pictures]
    return []


def _snapshot(rules: Path) -> dict[Path, Stamp]:
    found = stamps_of_rule_files(rules)
    return found | {named: stamp_of(named) for one in found for named in _named_files(one)}


def _stop(run: "subprocess.Popen[bytes]") -> None:
    """Stops a run, and its workers with it. SIGTERM would have it report on rules that are out of date."""
    if run.poll() is not None:
        return
    if sys.platform == "win32":
        run.kill()
    else:
        with suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
            os.killpg(run.pid, signal.SIGHUP)
            run.wait(_GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(run.pid, signal.SIGKILL)
    run.wait()


def watch(rules: Path, arguments: Sequence[str]) -> NoReturn:
    """Runs `fuzznet ARGUMENTS` now, and again whenever a rule file is saved, added or removed."""
    if not rules.exists():
        rule_files(rules)
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    # A stray `random.py` in the working folder must not be imported, unless this process would import it too.
    command = [sys.executable, *([] if os.getcwd() in sys.path else ["-P"]), "-m", "fuzznet_rules", *arguments]
    seen = _snapshot(rules)
    while True:
        run = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
        try:
            while (now := _snapshot(rules)) == seen:
                if run.returncode is None and (code := run.poll()) is not None:
                    outcome = _OUTCOMES.get(code, f"The run stopped with status {code}")
                    warn(f"{outcome}. Watching {rules} for changes; Ctrl-C stops.")
                    if reader_left():
                        sys.exit(code)
                time.sleep(POLL_SECONDS)
        finally:
            _stop(run)
        earlier = seen
        while now != seen:  # An editor may save in several steps.
            time.sleep(POLL_SECONDS)
            seen, now = now, _snapshot(rules)
        changed = sorted(file.name for file in earlier | seen if earlier.get(file) != seen.get(file))
        warn(f"\n{time.strftime('%H:%M:%S')} {', '.join(changed) or rules} changed.")

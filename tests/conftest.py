import gc
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fuzznet_rules import RulesError, load
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_everything
from tests import forked

ROOT = Path(__file__).parent.parent

os.environ["FUZZNET_CHECK_KERNELS"] = "1"

settings.register_profile(
    "fuzznet", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("fuzznet")


def pytest_runtest_logstart():
    """The verifier and Hypothesis collect garbage often, and each time would look through all that pytest holds."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def write_rules(tmp_path):
    """Writes a small game, with its header lines added, and returns the file's path."""

    def write(text, players="2", name="game.rules"):
        path = tmp_path / name
        path.write_text(f'language 1\ngame "Test"\nplayers {players}\n{textwrap.dedent(text)}', encoding="utf-8")
        return path

    return write


@pytest.fixture
def after(write_rules):
    """The position after some moves, separated by semicolons."""

    def play(text, moves="", players="2"):
        position = load(write_rules(text, players)).start()
        for move in filter(None, moves.split(";")):
            position = position.play(move)
        return position

    return play


@pytest.fixture
def refusal(write_rules):
    """The first error that `fuzznet check` would give."""

    def check(text, players="2"):
        with pytest.raises(RulesError) as caught:
            rules = read_rules(write_rules(text, players))
            compile_everything(rules, variants(rules))
        return caught.value.diagnostics[0]

    return check


@pytest.fixture
def edited_spec(tmp_path):
    """Copies FuzzNet's rule files with each `(old, new)` edit made in the one place where it fits."""

    def edit(*edits):
        texts = {file.name: file.read_text(encoding="utf-8") for file in (ROOT / "spec").glob("*.rules")}
        for old, new in edits:
            assert sum(text.count(old) for text in texts.values()) == 1, old
            texts = {name: text.replace(old, new) for name, text in texts.items()}
        (folder := tmp_path / "rules").mkdir(exist_ok=True)
        for part in ("art", "plans"):
            shutil.copytree(ROOT / "spec" / part, folder / part, dirs_exist_ok=True)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    return edit


@pytest.fixture
def fuzznet(tmp_path):
    """Runs the command in a process of its own, in an empty folder. With `env` or an option of `subprocess.run`
    that a fork can't follow, that is a new interpreter, which imports modules from that folder first."""

    def run(*arguments, env=None, **options):
        if forked.CAN_FORK and env is None and options.keys() <= {"cwd", "input"}:
            return forked.run([*map(str, arguments)], options.get("cwd", tmp_path), options.get("input") or "")
        return subprocess.run(
            [sys.executable, "-m", "fuzznet_rules", *map(str, arguments)],
            env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
            **{"cwd": tmp_path, "capture_output": True, "encoding": "utf-8", "timeout": 600, **options},
        )

    return run

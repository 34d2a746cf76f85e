"""Encodings, file names, pipes, signals and waits, with Windows and macOS simulated where they can be."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from fuzznet_rules import load
from fuzznet_rules.ir.variant import variant
from fuzznet_rules.playtest.bots.names import Bot
from fuzznet_rules.playtest.bots.opponents import Opponents
from fuzznet_rules.playtest.running.experiment import Experiment, shared_rules
from fuzznet_rules.playtest.running.simulation import simulate
from fuzznet_rules.playtest.running.workers import LocalWorkers
from fuzznet_rules.verify.workers import run_tasks

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names or devices")
POT = "state pot: 0 to 3\nturn:\n    choose bet\n    pot += 1\n"
ENDS = POT + "end full at once when pot == 3\n"
TRUE, FALSE = (f'{ENDS}always small "Small": pot <= {most}\n' for most in (3, 2))


@pytest.fixture
def customised(tmp_path, root):
    """An environment in which every Python process first runs some code."""

    def environment(code):
        (folder := tmp_path / "customised").mkdir()
        (folder / "sitecustomize.py").write_text(f"import os, signal, sys\n{code}")
        return {"PYTHONPATH": os.pathsep.join(map(str, [root, folder]))}

    return environment


@pytest.mark.parametrize("command", ["check", "simulate --games 2 --format csv", "check --edition \u0119"])
def test_redirected_output_is_utf8(fuzznet, write_rules, command):
    rules = write_rules(ENDS.replace("bet", "r\u0119ka").replace("full", "pe\u0119"))
    rules.write_text(rules.read_text(encoding="utf-8").replace("Test", "R\u0119ka"), encoding="utf-8")
    done = fuzznet(*command.split(), rules, env={"PYTHONIOENCODING": "cp1252", "FUZZNET_ENGINE": "python"})
    assert "\u0119" in done.stdout + done.stderr


@pytest.mark.slow
@linux
@pytest.mark.parametrize(
    ("rules", "command", "code"),
    [
        (FALSE, "verify {} --format json --save-failures {}.games", 1),
        (FALSE, "verify {} --format junit", 1),
        (FALSE, "verify {} --format github", 1),
        (TRUE, "mutate {} --sample 1 --format json", 0),
        (TRUE, "diff {} {} --format json", 0),
        (POT, "simulate {} --format json", 1),
        (POT, "replay game.txt {} --format json", 1),
    ],
    ids=lambda value: value if "--" in str(value) else "",
)
def test_a_file_name_that_is_not_utf8(fuzznet, write_rules, tmp_path, rules, command, code):
    name = write_rules(rules, name=os.fsdecode(b"r\xe8gles.rules")).name
    (tmp_path / "game.txt").write_text("bet\n" * 4)
    env = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    done = fuzznet(*command.replace("{}", name).split(), env=env)
    assert done.returncode == code and "Traceback" not in done.stderr, done.stderr
    if "json" in command:
        assert r"r\\udce8gles.rules" in json.dumps(json.loads(done.stdout))
    else:
        assert r"r\udce8gles.rules" in done.stdout
        assert "github" in command or ElementTree.fromstring(done.stdout).get("failures") == "1"


@pytest.mark.slow
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("command", "code"),
    [("replay legal.txt game.rules", 0), ("replay illegal.txt game.rules", 1), ("verify game.rules", 1), ("--help", 0)],
)
def test_a_closed_pipe_changes_neither_the_code_nor_the_errors(
    fuzznet, write_rules, tmp_path, command, code, unbuffered
):
    write_rules(FALSE)
    (tmp_path / "legal.txt").write_text("bet\n")
    (tmp_path / "illegal.txt").write_text("bet\nfold\n")
    reading, writing = os.pipe()
    os.close(reading)
    env = {"PYTHONUNBUFFERED": unbuffered}
    with open(writing, "wb") as pipe:
        done = fuzznet(*command.split(), env=env, capture_output=False, stdout=pipe, stderr=subprocess.PIPE)
    assert done.returncode == code and "pipe" not in done.stderr.lower()
    assert code or not done.stderr


def test_watching_ends_when_nobody_reads(fuzznet, write_rules):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        done = fuzznet("verify", write_rules("nonsense"), "--watch", capture_output=False, stdout=pipe, stderr=pipe)
    assert done.returncode == 2


@linux
def test_output_that_is_lost_is_an_error(fuzznet, write_rules):
    with open("/dev/full", "wb") as full:
        streams = {"capture_output": False, "stdout": full, "stderr": subprocess.PIPE}
        done = fuzznet("check", write_rules(TRUE), env={"PYTHONUNBUFFERED": ""}, **streams)
    assert (done.returncode, done.stderr) == (2, "error: standard output: No space left on device\n")


@posix
def test_no_streams_at_all(fuzznet, write_rules):
    assert fuzznet("verify", write_rules(TRUE), preexec_fn=lambda: os.closerange(1, 3)).returncode == 0


ON_IMPORT = """
class Interrupting:
    def __set_name__(self, *_):
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(lambda event, about: event == "import" and about[0] == {!r} and type("A", (), dict(a=Interrupting())))
"""


@pytest.mark.parametrize("module", ["lark", "typer", "pydantic"])
def test_ctrl_c_while_starting(fuzznet, write_rules, customised, module):
    done = fuzznet("verify", write_rules(TRUE), env=customised(ON_IMPORT.format(module)))
    assert (done.returncode, done.stderr.strip()) == (130, "")


IN_FIRST_WORKER = """
import contextlib
if "--multiprocessing-fork" in sys.orig_argv:
    with contextlib.suppress(FileExistsError):
        os.mkdir("pressed")
        os.killpg(0, signal.SIGINT)
"""


@posix
def test_ctrl_c_while_a_spawned_worker_starts(fuzznet, write_rules, customised):
    env = customised(IN_FIRST_WORKER)
    env["FUZZNET_ENGINE"] = "python"
    done = fuzznet("simulate", write_rules(ENDS), "--jobs", 2, env=env, start_new_session=True)
    assert (done.returncode, done.stderr.splitlines()[1:]) == (130, [])


STOPPED_DURING_A_FORK = """
import time
signal.signal(signal.SIGTERM, signal.SIG_DFL)
os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGTERM), after_in_child=lambda: time.sleep(1))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
def test_being_told_to_stop_while_a_forked_worker_starts(fuzznet, write_rules, customised):
    done = fuzznet("verify", write_rules(TRUE), "--fresh", env=customised(STOPPED_DURING_A_FORK), timeout=60)
    assert (done.returncode, done.stderr) == (128 + signal.SIGTERM, "")


def test_the_public_names_are_listed_and_no_others_appear():
    import fuzznet_rules

    assert all(name in dir(fuzznet_rules) and getattr(fuzznet_rules, name) for name in fuzznet_rules.__all__)
    assert not hasattr(fuzznet_rules, "nothing")


def test_workers_leave_no_temporary_folders(fuzznet, write_rules, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    assert fuzznet("verify", write_rules(TRUE), "--fresh", env={"TMPDIR": str(scratch)}).returncode == 0
    assert not list(scratch.iterdir()) and not list(tmp_path.glob(".*"))


SIGNALLED_IN_A_FINALIZER = """
import signal, sys, time
from fuzznet_rules.cli import app, main

class Doomed:
    def __del__(self):
        signal.raise_signal(int(sys.argv[1]))
        time.sleep(0)

def run():
    Doomed()
    for _ in range(3000):
        time.sleep(0.01)

app.run = run
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, signal.SIG_DFL)
main.main()
"""


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_lands_in_a_finalizer_still_stops_the_command(root, number):
    done = subprocess.run(
        [sys.executable, "-c", SIGNALLED_IN_A_FINALIZER, f"{number:d}"], cwd=root, capture_output=True
    )
    assert (done.returncode, done.stderr) == (128 + number, b"")


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.slow
def test_being_told_to_stop_leaves_no_temporary_folders(root, write_rules, tmp_path, name):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "fuzznet_rules", "docs", write_rules(TRUE), "--out", tmp_path / "site"]
    env = {**os.environ, "PYTHONPATH": str(root), "TMPDIR": str(scratch)}
    number = getattr(signal, name)
    with subprocess.Popen(
        command, env=env, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as run:
        while not list(scratch.glob(".fuzznet-unfinished-*/docs")):
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(number)
        assert b"Traceback" not in run.stderr.read()
    assert (run.returncode, list(scratch.iterdir())) == (128 + number, [])


def nap(rules):
    time.sleep(0.3)


def test_no_wait_for_work_is_endless(root, monkeypatch):
    """Before Python 3.14, Ctrl-C doesn't break a wait on Windows."""
    endless, wait = [], threading.Condition.wait

    def noting(condition, timeout=None):
        starting = sys._getframe(2).f_code is threading.Thread.start.__code__
        if timeout is None and threading.current_thread() is threading.main_thread() and not starting:
            endless.append(sys._getframe(2).f_code.co_name)
        return wait(condition, timeout)

    monkeypatch.setattr(threading.Condition, "wait", noting)
    monkeypatch.setenv("FUZZNET_ENGINE", "python")
    rules = shared_rules(path := Path(root, "docs/examples/tic_tac_toe"))
    trial = Experiment(rules.sources, variant(rules), ("mcts:200",), 1, 100)
    list(run_tasks(rules, [nap], 1))
    with closing(LocalWorkers(1, 1, native=False)) as workers:
        simulate(trial, 1, workers)
    program = trial.compiled().program
    Opponents(program, {1: Bot(200)}, 1).choose(load(path).start(), 0)
    assert not endless


def test_windows_gets_no_more_than_61_processes(root, monkeypatch):
    class Asked(Exception):
        pass

    def refuse(pool, count, *_):
        raise Asked(count)

    rules = shared_rules(root / "docs/examples/pig")
    monkeypatch.setattr("concurrent.futures.ProcessPoolExecutor.__init__", refuse)
    monkeypatch.setattr("fuzznet_rules.playtest.running.workers.cores", lambda: 128)
    monkeypatch.setattr("fuzznet_rules.worker_pool.sys", SimpleNamespace(platform="win32"))
    with pytest.raises(Asked, match=r"^61$"):
        list(run_tasks(rules, [nap] * 100, 100))
    with pytest.raises(Asked, match=r"^61$"):
        LocalWorkers(None, 1000, native=False)

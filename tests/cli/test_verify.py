"""`fuzznet verify` and `fuzznet mutate` as a CI job meets them."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

GAME = """
each player has steps: 0 to 3
turn:
    choose:
        walk: me.steps += 1
        rest
end arrival at once when me.steps == 3
score distance = me.steps
possible can_win "{p} can win":
    for each p in Player
    winners == {p}
"""
FALSE = 'always slow "Nobody <gets> past 1, 100% & ::sure": every p in Player: p.steps <= 1\n'
UNDECIDED = 'state n: 0 to 999999\nafter each turn:\n    n = min(n + 1, 999999)\npossible far "Far": n == 999999\n'


def test_json_report(fuzznet, write_rules):
    done = fuzznet("verify", write_rules(GAME), "--format", "json", "--seed", 7)
    report = json.loads(done.stdout)
    assert (done.returncode, report["format"], report["ok"], report["seed"]) == (0, 1, True, 7)
    first = report["results"][0]
    assert {key: first[key] for key in ("claim", "for", "edition", "players", "settings", "verdict", "line")} == {
        "claim": "can_win",
        "for": {"p": "1"},
        "edition": "standard",
        "players": 2,
        "settings": {},
        "verdict": "witnessed",
        "line": 12,
    }
    assert first["as_expected"] is True
    assert first["moves"][::2] == ["walk"] * 3
    assert report["results"][-1]["moves"] is None


def test_json_is_valid_on_any_terminal(fuzznet, write_rules):
    rules = write_rules(GAME.replace("can win", "gagne \u00e0 \U0001f3b2"))
    done = fuzznet("verify", rules, "--format", "json", env={"PYTHONIOENCODING": "ascii"})
    assert json.loads(done.stdout)["results"][0]["title"] == "seat 1 gagne \u00e0 \U0001f3b2"


def test_a_failure_shows_the_claim_its_line_and_a_game_that_replays(fuzznet, write_rules):
    rules = write_rules(GAME + FALSE)
    done = fuzznet("verify", rules)
    assert done.returncode == 1
    assert f"{rules}:15: FAILED slow" in done.stdout
    assert "3. seat 1: walk  (seat 1's steps: 2 (was 1))" in done.stdout
    assert "With p = seat 1, `p.steps <= 1` is false: 2 against 1." in done.stdout
    record = done.stdout.split("The game is saved in ")[1].splitlines()[0]
    replayed = fuzznet("replay", record, rules)
    assert (replayed.returncode, replayed.stdout.count("walk") >= 2) == (0, True)


def test_fresh_writes_nothing_but_what_it_is_asked_to(fuzznet, write_rules, tmp_path):
    rules = write_rules(GAME + FALSE)
    assert fuzznet("verify", rules, "--fresh").returncode == 1
    assert list(tmp_path.iterdir()) == [rules]
    fuzznet("verify", rules, "--fresh", "--save-failures", "out")
    assert [path.name for path in (tmp_path / "out").rglob("*.game")] == ["slow.game"]
    assert fuzznet("verify", rules, "--save-failures", "out").returncode == 2


@pytest.mark.parametrize(
    ("extra", "arguments", "code"),
    [
        (UNDECIDED, ["--budget", "0.01"], 3),
        (UNDECIDED + FALSE, ["--budget", "0.01"], 1),
        (FALSE, ["--claim", "can_win"], 0),
        ('example "No":\n    expect game_over\n', [], 1),
        ("let wrong = 1 + true\n", [], 2),
        ("", ["--claim", "can_wn"], 2),
        ("", ["--claim", "no_division_by_zero"], 2),
        ("", ["--players", "3"], 2),
        ("", ["--set", "speed=2"], 2),
        ("", ["--budget", "0"], 2),
    ],
)
def test_exit_codes(fuzznet, write_rules, extra, arguments, code):
    done = fuzznet("verify", write_rules(GAME + extra), *arguments)
    assert done.returncode == code
    assert "Traceback" not in done.stderr


def test_missing_rules_point_to_init(fuzznet):
    done = fuzznet("verify")
    assert (done.returncode, "fuzznet init" in done.stderr) == (2, True)


@pytest.mark.slow
def test_a_seed_repeats_whatever_the_hash_seed_jobs_and_engine(fuzznet, write_rules):
    rules = write_rules(GAME + FALSE, "2 to 3")
    runs = [
        fuzznet("verify", rules, "--fresh", "--format", "json", "--budget", "0.02", "--jobs", jobs, env=env)
        for jobs, env in ((1, {"PYTHONHASHSEED": "1"}), (2, {"PYTHONHASHSEED": "2", "FUZZNET_ENGINE": "python"}))
    ]
    assert json.loads(runs[0].stdout)["results"] == json.loads(runs[1].stdout)["results"]
    assert "Python engine" in runs[1].stderr


def test_junit(fuzznet, write_rules):
    done = fuzznet("verify", write_rules(GAME + FALSE + UNDECIDED), "--format", "junit", "--budget", "0.01")
    root = ElementTree.fromstring(done.stdout)
    assert (done.returncode, root.get("tests"), root.get("failures"), root.get("errors")) == (1, "6", "1", "1")
    assert root.find(".//failure").get("message") == "refuted: Nobody <gets> past 1, 100% & ::sure"


def test_github(fuzznet, write_rules, tmp_path):
    write_rules(GAME + FALSE, name="a,b.rules")
    summary = tmp_path / "summary.md"
    done = fuzznet("verify", "a,b.rules", "--format", "github", env={"GITHUB_STEP_SUMMARY": str(summary)})
    annotation, tally = done.stdout.splitlines()
    assert annotation.startswith("::error file=a%2Cb.rules,line=15,title=FAILED slow::Nobody <gets> past 1, 100%25")
    assert tally.startswith("FAILED")
    assert "| slow | FAILED | everywhere |" in summary.read_text()
    broken = fuzznet("verify", write_rules(GAME + "let wrong = 1 + true\n").name, "--format", "github")
    assert (broken.returncode, broken.stdout.startswith("::error file=game.rules,line=15,")) == (2, True)


@pytest.fixture
def long_run(write_rules, root):
    """A run that will search for minutes, and the process number of its worker."""
    if sys.platform != "linux":
        pytest.skip("finding the worker needs /proc")
    rules = write_rules(GAME + UNDECIDED)
    command = [sys.executable, "-m", "fuzznet_rules", "verify", rules, "--budget", "1000", "--claim", "far"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env={**os.environ, "PYTHONPATH": str(root)}, start_new_session=True, **pipes) as run:
        while not any(rules.parent.glob(".fuzznet/*/proofs/*")):
            assert run.poll() is None
            time.sleep(0.05)
        stats = {path.parent.name: read_or_nothing(path) for path in Path("/proc").glob("[0-9]*/stat")}
        [worker] = [int(pid) for pid, stat in stats.items() if stat.rpartition(")")[2].split()[1:2] == [str(run.pid)]]
        yield run, worker
        run.kill()


def read_or_nothing(path):
    try:
        return path.read_text()
    except OSError:
        return ""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reports_what_was_settled(long_run, number):
    run, _ = long_run
    if number == signal.SIGTERM:
        run.terminate()  # As `timeout` does, which then signals the whole group.
    os.killpg(run.pid, number)
    output, errors = run.communicate(timeout=60)
    assert (run.returncode, "Traceback" in errors) == (128 + number, False)
    assert "UNDECIDED     far" in output and "Interrupted." in output


@pytest.mark.slow
def test_a_time_limit_reports_what_was_settled(fuzznet, write_rules):
    rules = write_rules(GAME + UNDECIDED + 'always low "Low": n >= 0 and seat(1).steps < 4\n', players="2 to 4")
    done = fuzznet("verify", rules, "--budget", "1000", "--jobs", "1", "--time-limit", "8", "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"], report["stopped"]) == (3, False, "time limit")
    verdicts = {(one["claim"], one["players"]): one["verdict"] for one in report["results"]}
    assert {verdicts["far", players] for players in (2, 3, 4)} == {"unknown"}
    assert verdicts["low", 2] in ("tested", "unknown")


@pytest.mark.slow
def test_a_run_that_is_stopped_at_once_lists_every_claim_and_builds_only_a_draft(fuzznet, write_rules, tmp_path):
    rules = write_rules(GAME)
    done = fuzznet("verify", rules, "--time-limit", "0.01", "--format", "json")
    results = json.loads(done.stdout)["results"]
    assert (done.returncode, [one["verdict"] for one in results]) == (3, ["unknown"] * 4)
    assert fuzznet("docs", rules, "--time-limit", "0.01").returncode == 3
    assert fuzznet("docs", rules, "--time-limit", "0.01", "--draft").returncode == 0
    assert "undecided" in (tmp_path / "site/index.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("output", ["text", "json", "junit", "github"])
def test_fail_fast_does_not_wait_for_the_rest(fuzznet, write_rules, output):
    rules = write_rules(GAME + UNDECIDED + FALSE, players="2 to 4")
    done = fuzznet("verify", rules, "--budget", "10", "--fail-fast", "--format", output)
    assert done.returncode == 1
    assert "slow" in done.stdout and "far" not in done.stdout


def test_a_crashed_worker_is_never_a_pass(long_run):
    run, worker = long_run
    os.kill(worker, signal.SIGKILL)
    output, errors = run.communicate(timeout=60)
    assert (run.returncode, output, "worker" in errors) == (3, "", True)


@pytest.mark.slow
def test_a_killed_run_leaves_no_worker_and_a_sound_cache(long_run, fuzznet, tmp_path):
    run, _ = long_run
    run.kill()
    run.communicate(timeout=60)  # The pipes close only when the worker has gone too.
    assert fuzznet("verify", tmp_path / "game.rules", "--claim", "can_win").returncode == 0


@pytest.mark.slow
def test_mutate_lists_what_nothing_notices(fuzznet, write_rules):
    rules = write_rules("setting goal: 1 to 9 = 3\n" + GAME.replace("me.steps == 3", "me.steps == goal"))
    arguments = ("mutate", rules, "--format", "json", "--fail-under", "100", "--budget", "0.05")
    done = fuzznet(*arguments)
    fates = {mutant["edit"]: mutant["fate"] for mutant in json.loads(done.stdout)["mutants"]}
    assert done.returncode == 1
    assert fates["`9` becomes `10`"] == "same game"
    assert fates["the statement `me.steps += 1` is dropped"] == "claim fails"
    assert fates["`==` becomes `!=` in `me.steps == goal`"] != "same game"
    assert "survives" in fates.values()
    assert not any("winners" in edit for edit in fates)


def test_mutate_refuses_rules_that_do_not_verify(fuzznet, write_rules):
    done = fuzznet("mutate", write_rules(GAME + FALSE))
    assert (done.returncode, done.stdout, "must pass" in done.stderr) == (1, "", True)

"""No command overwrites a user's file, or loses its report to a folder that can't be written."""

import errno
import json
import os
import sys
from pathlib import Path

import pytest

from fuzznet_rules.cli import app
from fuzznet_rules.cli.commands import docs, simulate, verify
from fuzznet_rules.playtest.running import simulation
from fuzznet_rules.verify.variant import Verification

RACE = """
    setting finish: 2 to 9 = 3
    state n: 0 to 9
    turn:
        choose step(size in 0 to 1)
        n = min(n + size, 9)
    end done at once when n >= finish
    score s = 0
    always low "Low": n <= finish
"""
PROGRESS = """
    setting finish: 9 to 100000 = 100000
    state n: 0 to 100000
    turn:
        choose step(size in 0 to 1)
        n = min(n + size, 100000)
    end done at once when n >= finish
    still possible ends "It can end":
        by raising n
        game_over
"""
FALSE = '    always never_moves "Still": n == 0\n'
SAVING = {
    "verify": ["--save-failures"],
    "docs": ["--out"],
    "simulate": ["--games", "3", "--jobs", "1", "--save"],
}


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, workers and all. Returns its exit code, its output and its messages."""
    monkeypatch.chdir(tmp_path)
    run_verifier = verify.run_verifier
    for module in (verify, docs):
        monkeypatch.setattr(
            module, "run_verifier", lambda rules, asked, **more: run_verifier(rules, _alone(asked), **more)
        )

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fuzznet", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            app.run()
        return stop.value.code, *capsys.readouterr()

    return run


def _alone(asked):
    return type(asked)(**vars(asked) | {"jobs": 0, "effort": asked.effort.times(0.05)})


@pytest.fixture
def no_work(monkeypatch):
    for owner, name in ((Verification, "__init__"), (simulate, "_workers")):
        monkeypatch.setattr(owner, name, lambda *_: pytest.fail("the work began"))


@pytest.fixture
def deny(monkeypatch):
    """Makes a folder refuse new files, even for root."""
    denied, opening = [], Path.open

    def open_unless_denied(path, mode="r", *more, **options):
        if mode[0] != "r" and any(path.absolute().is_relative_to(folder) for folder in denied):
            raise OSError(errno.EACCES, "Permission denied", str(path))
        return opening(path, mode, *more, **options)

    monkeypatch.setattr(Path, "open", open_unless_denied)
    return denied.append


@pytest.mark.parametrize("name", SAVING)
@pytest.mark.parametrize("place", ["file/inside", "locked", "locked/new/newer", "dangling"])
def test_a_folder_that_cannot_be_written_is_refused_first(command, write_rules, no_work, deny, tmp_path, name, place):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "locked").mkdir()
    deny(tmp_path / "locked")
    if place == "dangling":
        if sys.platform == "win32":
            pytest.skip("a link needs privileges on Windows")
        (tmp_path / place).symlink_to("nowhere")
    rules, before = write_rules(RACE), sorted(tmp_path.rglob("*"))
    code, out, messages = command(name, rules, *SAVING[name], place)
    assert (code, out) == (2, "") and messages.startswith(
        f"error[bad-option]: nothing can be written in {Path(place)}: "
    )
    assert sorted(tmp_path.rglob("*")) == before


def test_a_file_in_the_place_of_one_case_of_a_sweep_is_refused_first(command, write_rules, no_work, tmp_path):
    (tmp_path / "finish-4").write_text("mine")
    code, _, messages = command("simulate", write_rules(RACE), "--sweep", "finish=3..4", "--save", ".")
    assert code == 2 and "finish-4: Not a folder" in messages


@pytest.mark.parametrize("name", ["index.html", "assets", ".fuzznet-site.json"])
def test_what_is_in_the_way_of_every_site_is_refused_first(command, write_rules, no_work, tmp_path, name):
    (tmp_path / name).write_text("mine")
    code, _, messages = command("docs", write_rules(RACE), "--out", ".")
    assert code == 2 and "error[not-ours]" in messages and (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("game.plans/standard-2.json", "mine", []),
        ("game.plans/standard-2.json", "", []),
        ("game.plans/standard-2.json", '{"format":1,"plans":[],"unused":[],"proofs":{},"notes":"mine"}', []),
        ("game.plans/standard-2.json/inside", "mine", []),
        ("game.plans/standard-2.json", "mine", ["--set", "finish=100000"]),
        ("game.plans", "mine", []),
    ],
)
def test_plans_never_replace_another_file(command, write_rules, no_work, tmp_path, name, text, options):
    (mine := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    mine.write_text(text)
    code, _, messages = command("verify", write_rules(PROGRESS), "--save-plans", *options)
    assert code == 2 and "error[not-ours]" in messages and mine.read_text() == text


def test_plans_replace_plans_and_leave_the_rest_of_their_folder(command, write_rules, tmp_path):
    (folder := tmp_path / "game.plans").mkdir()
    (folder / "standard-2.json").write_text('{"format": 1, "plans": [], "unused": [], "proofs": {}}')
    (folder / "standard-3.json").write_text("mine")
    assert command("verify", write_rules(PROGRESS), "--save-plans")[0] == 0
    assert list(json.loads((folder / "standard-2.json").read_text())["proofs"]) == ["ends"]
    assert (folder / "standard-3.json").read_text() == "mine"


def test_plans_that_cannot_be_written_are_refused_first(command, write_rules, no_work, deny, tmp_path):
    rules = write_rules(PROGRESS)
    deny(tmp_path)
    code, _, messages = command("verify", rules, "--save-plans")
    assert code == 2 and "game.plans: Permission denied" in messages


@pytest.fixture
def meanwhile(monkeypatch):
    """Does something once the checks are over and the work has begun."""

    def arrange(action):
        for owner, name in ((Verification, "__init__"), (simulation, "simulate")):
            work = getattr(owner, name)
            monkeypatch.setattr(owner, name, lambda *given, work=work: (action(), work(*given))[1])

    return arrange


def test_a_file_that_appears_in_the_place_of_plans_is_kept_with_the_report(command, write_rules, meanwhile, tmp_path):
    (mine := tmp_path / "game.plans/standard-2.json").parent.mkdir()
    meanwhile(lambda: mine.write_text("mine"))
    code, out, _ = command("verify", write_rules(PROGRESS), "--save-plans", "--format", "json")
    report = json.loads(out)
    assert (code, report["results"][0]["verdict"], mine.read_text()) == (1, "proved", "mine")
    assert "the plans weren't saved" in report["problems"][0]["message"]


@pytest.mark.parametrize(("name", "exit_code", "field"), [("verify", 1, "results"), ("simulate", 2, "games")])
def test_a_folder_that_fails_later_keeps_no_report_back(
    command, write_rules, meanwhile, deny, tmp_path, name, exit_code, field
):
    meanwhile(lambda: deny(tmp_path / "saved"))
    code, out, messages = command(name, write_rules(RACE + FALSE), *SAVING[name], "saved", "--format", "json")
    assert code == exit_code and json.loads(out)[field]
    assert "error: not every" in messages and "Permission denied" in messages


def test_a_failing_game_does_not_replace_a_file_that_appeared(command, write_rules, meanwhile, tmp_path):
    mine = tmp_path / "saved/standard-2/never_moves.game"
    meanwhile(lambda: (mine.parent.mkdir(parents=True, exist_ok=True), mine.write_text("mine")))
    code, out, _ = command("verify", write_rules(RACE + FALSE), "--save-failures", "saved")
    assert (code, mine.read_text()) == (1, "mine") and "never_moves" in out


@pytest.mark.parametrize(
    "blocked", [".fuzznet", *(f".fuzznet/game/{one}" for one in ("games", "proofs", "plans", "results"))]
)
def test_a_cache_that_cannot_be_written_changes_no_verdict(command, write_rules, tmp_path, blocked):
    (mine := tmp_path / blocked).parent.mkdir(parents=True, exist_ok=True)
    mine.write_text("mine")
    rules = write_rules(PROGRESS + '    possible moves "Moves": n == 1\n')
    code, out, _ = command("verify", rules, "--format", "json")
    assert (code, json.loads(out)["ok"], mine.read_text()) == (0, True, "mine")


def test_a_job_summary_that_cannot_be_written_changes_no_verdict(command, write_rules, monkeypatch, tmp_path):
    monkeypatch.setitem(os.environ, "GITHUB_STEP_SUMMARY", str(tmp_path))
    code, out, messages = command("verify", write_rules(RACE), "--format", "github")
    assert code == 0 and "proved" in out and "the job summary wasn't written" in messages

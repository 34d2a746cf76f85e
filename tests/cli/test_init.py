import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from fuzznet_rules.cli.commands.init import init

URL = "https://example.invalid/a/fuzznet"


def contents(folder):
    files = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {file: (folder / file).read_bytes() for file in files if not any(part[0] == "." for part in file.parts)}


@pytest.mark.parametrize("name", ["my games/new", "."])
def test_init_copies_the_shipped_rules(fuzznet, tmp_path, root, name):
    assert fuzznet("init", name).returncode == 0
    assert contents(tmp_path / name) == contents(root / "spec")
    assert not list((tmp_path / name).glob(".*"))


@pytest.mark.parametrize("name", [".", "claims.rules"])
def test_init_overwrites_nothing(fuzznet, tmp_path, name):
    (tmp_path / "claims.rules").write_text("mine")
    done = fuzznet("init", name)
    assert done.returncode == 2 and "not an empty folder" in done.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_init_stages_in_no_temporary_folder(tmp_path, monkeypatch):
    """On Windows, `mkdtemp` can retry for ever, and what is moved out of its folder stays private."""
    monkeypatch.setattr("tempfile.mkdtemp", lambda *_, **__: pytest.fail("it made a temporary folder"))
    init(tmp_path)
    assert contents(tmp_path)


def test_a_copy_that_is_cut_short_leaves_no_files(tmp_path, monkeypatch):
    opening = Path.open

    def interrupted(path, mode="r", *more, **options):
        if mode == "xb" and len(list(tmp_path.iterdir())) == 3:
            raise KeyboardInterrupt
        return opening(path, mode, *more, **options)

    monkeypatch.setattr(Path, "open", interrupted)
    with pytest.raises(KeyboardInterrupt):
        init(tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.fixture
def top(tmp_path):
    (tmp_path / "top/.git").mkdir(parents=True)
    return tmp_path / "top"


@pytest.fixture
def installed(tmp_path, root):
    """An environment in which the installer noted this source."""

    def environment(noted):
        (folder := tmp_path / "site/fuzznet-0.1.0.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text("Name: fuzznet\nVersion: 0.1.0\n")
        (folder / "direct_url.json").write_text(json.dumps(noted))
        return {"PYTHONPATH": os.pathsep.join(map(str, [folder.parent, root]))}

    return environment


def workflow(top):
    [file] = top.glob(".github/workflows/*")
    return yaml.safe_load(file.read_text(encoding="utf-8"))


@pytest.mark.skipif(sys.platform == "win32", reason="the workflow's steps are for a POSIX shell")
def test_the_workflow_verifies_rules_that_were_already_there(fuzznet, top, root, write_rules):
    (folder := top / "-my games/r\u00e8gles: $1 (v2)").mkdir(parents=True)
    game = 'state n: 0 to 1\nturn:\n    choose go\n    n = 1\nend e at once when n == 1\nalways zero "Zero": n == 0\n'
    rules = write_rules(game, name=folder / "game.rules")
    assert fuzznet("init", ".", "--github", "--install-from", f"git+{URL}@v1", cwd=folder).returncode == 0
    assert list(folder.iterdir()) == [rules]
    written = workflow(top)
    assert written["env"]["FUZZNET_SOURCE"] == f"git+{URL}@v1"
    step = [step["run"] for step in written["jobs"]["verify"]["steps"] if "run" in step][-1]
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(root), "RUNNER_TEMP": str(top.parent), **written["env"]}
    script = f'fuzznet() {{ "{sys.executable}" -m fuzznet_rules "$@"; }}; {step}'
    done = subprocess.run(["sh", "-c", script], cwd=top, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and done.stdout.startswith("::error file=-my games/r\u00e8gles%3A $1 (v2)/game.rules,")
    assert list(top.parent.glob("failing-games/*/*.game"))


@pytest.mark.parametrize(
    ("noted", "source"),
    [
        ({"url": URL.replace("//", "//me:s@cret@"), "vcs_info": {"vcs": "git", "commit_id": "abc"}}, f"git+{URL}@abc"),
        ({"url": f"{URL}.zip?token=secret", "archive_info": {}, "subdirectory": "a"}, f"{URL}.zip#subdirectory=a"),
        ({"url": "ssh://git@example.invalid/a", "vcs_info": {"vcs": "git", "commit_id": "abc"}}, None),
        ({"url": "file:///nowhere/fuzznet", "dir_info": {}}, None),
        ({}, None),
    ],
)
def test_the_workflow_installs_from_where_this_copy_came(fuzznet, top, root, installed, noted, source):
    done = fuzznet("init", "rules", "--github", cwd=top, env=installed(noted))
    if source:
        assert workflow(top)["env"] == {"RULES": "./rules", "FUZZNET_SOURCE": source} and source in done.stdout
        assert contents(top / "rules") == contents(root / "spec")
    else:
        assert done.returncode == 2 and "--install-from" in done.stderr and os.listdir(top) == [".git"]


def test_a_wheel_in_the_repository_is_installed_from_there(fuzznet, top, installed):
    (wheel := top / "fuzznet-0.1.0-py3-none-any.whl").touch()
    fuzznet("init", "rules", "--github", cwd=top, env=installed({"url": wheel.as_uri(), "archive_info": {}}))
    assert workflow(top)["env"]["FUZZNET_SOURCE"] == f"./{wheel.name}"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_clone_gives_its_origin_and_a_commit_that_is_there(fuzznet, top, tmp_path, installed):
    def git(command):
        return subprocess.check_output(["git", *command.split()], cwd=clone, text=True).strip()

    (clone := tmp_path / "my clone").mkdir()
    commit = "-c user.name=a -c user.email=a@b -c commit.gpgsign=false commit -q --allow-empty -m"
    origin = [f"remote add origin {URL.replace('//', '//secret@')}", "update-ref refs/remotes/origin/main HEAD"]
    for command in ("init -q", f"{commit} pushed", *origin, f"{commit} local"):
        git(command)
    fuzznet("init", "rules", "--github", cwd=top, env=installed({"url": clone.as_uri(), "dir_info": {}}))
    assert workflow(top)["env"]["FUZZNET_SOURCE"] == f"git+{URL}@{git('rev-parse HEAD~')}"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["taken", "--github", "--install-from", URL], "exists already"),
        (["../elsewhere", "--github", "--install-from", URL], "git init"),
        (["${{x}}", "--github", "--install-from", URL], "plainer name"),
        (["rules", "--github", "--install-from", "fuzznet"], "not on PyPI"),
        (["rules", "--github", "--install-from", URL.replace("//", "//me:pass@")], "would be committed"),
        (["rules", "--install-from", URL], "add --github"),
    ],
)
def test_a_refusal_writes_nothing(fuzznet, top, arguments, words):
    (mine := top / ".github/workflows/fuzznet-taken.yml").parent.mkdir(parents=True)
    mine.write_text("mine")
    before = set(top.parent.rglob("*"))
    done = fuzznet("init", *arguments, cwd=top)
    assert done.returncode == 2 and words in done.stderr
    assert set(top.parent.rglob("*")) == before and mine.read_text() == "mine"

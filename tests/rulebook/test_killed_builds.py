"""Wherever a build is killed, the next one succeeds and leaves what a first build would."""

import os
import signal
import subprocess
import sys
import tempfile

import pytest

from fuzznet_rules.leftovers import remove_leftovers, scratch_folder, temporary_path
from fuzznet_rules.rulebook.site.output import write_site

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs SIGKILL, and locks on folders")

OLD = {"index.html": b"old", "same.html": b"same", "gone/deep/page.html": b"old"}
KILLED = {"index.html": b"killed", "same.html": b"same", "extra/deep/page.html": b"killed", "assets/a.js": b"killed"}
NEXT = {"index.html": b"next", "same.html": b"same", "assets/b.js": b"next"}

# It kills itself just before the Nth step that changes a file or a folder. Each N runs in a fork, and has its own copy.
EVERY_STEP = f"""
import itertools, os, pathlib, shutil, signal, sys
from fuzznet_rules.rulebook.site.output import write_site
for number in itertools.count():
    folder = shutil.copytree("old", f"killed-{{number}}")
    if not os.fork():
        steps = itertools.count()
        def die(event, given):
            changes = event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") or event == "open" and given[1] != "r"
            if changes and next(steps) == number:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(die)
        write_site(pathlib.Path(folder), {KILLED})
        os._exit(0)
    if (status := os.wait()[1]) != signal.SIGKILL:
        sys.exit(status)
"""
# The command, which kills itself just before it first renames or makes a file whose path has these words in it.
DYING = """
import os, signal, sys
from fuzznet_rules.cli.main import main
words, group = sys.argv.pop(1), os.getpid()
def die(event, given):
    path = given[1] if event == "os.rename" else given[0] if event == "open" and given[1] == "w" else ""
    if words in str(path) and (event == "os.rename" or words.endswith(".md")):
        os.killpg(group, signal.SIGKILL)
sys.addaudithook(die)
main()
"""


def everything_in(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_site_recovers_from_a_kill_at_every_step_of_writing_it(tmp_path, root):
    write_site(tmp_path / "old", OLD)
    write_site(tmp_path / "clean", NEXT)
    subprocess.run(
        [sys.executable, "-c", EVERY_STEP], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(root)}, check=True
    )
    folders = list(tmp_path.glob("killed-*"))
    assert len(folders) > 20 and any(tmp_path.glob("killed-*/extra/deep/.fuzznet-unfinished-*"))
    for folder in folders:
        write_site(folder, NEXT)
        assert everything_in(folder) == everything_in(tmp_path / "clean"), folder.name


@pytest.mark.slow
def test_the_next_docs_clears_what_killed_ones_left_everywhere(fuzznet, nim_text, tmp_path, root):
    (tmp_path / "nim.rules").write_text(nim_text())
    (tmp_path / "tmp").mkdir()
    env = {"TMPDIR": str(tmp_path / "tmp"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    arguments = ["docs", "nim.rules", "--jobs", "1"]

    def leftovers():
        found = (*tmp_path.rglob(".fuzznet-unfinished-*"), *tmp_path.glob(".fuzznet/nim/proofs/*.*"))
        return {path.relative_to(tmp_path).parts[0] for path in found}

    moments = {"grammar-": "cache", "/proofs/": ".fuzznet", ".game": ".fuzznet", "x.md": "tmp", "site/assets": "site"}
    for words, where in moments.items():
        killed = subprocess.run(
            [sys.executable, "-c", DYING, words, *arguments],
            cwd=tmp_path,
            env=os.environ | env | {"PYTHONPATH": str(root)},
            start_new_session=True,
        )
        assert (killed.returncode, leftovers()) == (-signal.SIGKILL, {where}), words
    assert fuzznet(*arguments, env=env).returncode == 0
    assert not leftovers() and not any((tmp_path / "tmp").iterdir()) and (tmp_path / "site/index.html").exists()


def test_what_is_in_use_is_no_leftover(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (mine := tmp_path / ".fuzznet-unfinished-notes").write_text("mine")
    with scratch_folder() as one, scratch_folder() as other:
        remove_leftovers(tmp_path)
        assert one.is_dir() and other.is_dir()
    assert list(tmp_path.iterdir()) == [mine]


def test_without_locks_only_an_old_file_is_a_leftover(tmp_path, monkeypatch):
    with temporary_path(tmp_path) as old, temporary_path(tmp_path) as new:
        old.touch()
        new.touch()
        os.utime(old, (0, 0))
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", "win32")
            remove_leftovers(tmp_path)
        assert list(tmp_path.iterdir()) == [new]


def test_what_is_begun_while_another_clears_the_folder_is_no_leftover(tmp_path):
    import fcntl

    fcntl.flock(clearing := os.open(tmp_path, os.O_RDONLY), fcntl.LOCK_EX)
    with temporary_path(tmp_path) as draft:
        os.close(clearing)
        draft.touch()
        remove_leftovers(tmp_path)
        assert draft.exists()
        os.utime(draft, (0, 0))
        remove_leftovers(tmp_path)
        assert not draft.exists()

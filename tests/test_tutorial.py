"""Follows the tutorial from top to bottom, and runs the Python in the manual.

A `rules` block is added to the file that its first line names. A `diff` block is applied. In a `console` block,
each command must print the lines under it, in order, and must succeed unless `echo $?` follows. What follows a prompt
is typed in.
"""

import re
import shlex

import pytest
from markdown_it import MarkdownIt

PROMPT = re.compile(r"^(?:seat \d+|chance)> (.*)", re.MULTILINE)


def blocks(page):
    return [(one.info, one.content) for one in MarkdownIt().parse(page.read_text("utf-8")) if one.type == "fence"]


def add_rules(folder, text):
    with (folder / re.match(r"# ([\w.]+)", text)[1]).open("a", encoding="utf-8") as file:
        file.write(text)


def apply_diff(folder, text):
    header, body = text.split("\n", 1)
    file = folder / header.removeprefix("--- ")
    for hunk in re.findall(r"((?:-.*\n)+)((?:\+.*\n)+)", body):
        old, new = (re.sub(r"(?m)^.", "", side) for side in hunk)
        assert file.read_text("utf-8").count(old) == 1, old
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


def run_commands(fuzznet, text):
    for command, shown, code in re.findall(r"\$ fuzznet (.*)\n((?:[^$].*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", text):
        done = fuzznet(*shlex.split(command), input="".join(f"{typed}\n" for typed in PROMPT.findall(shown)))
        printed = done.stderr + done.stdout
        assert done.returncode == int(code or 0), printed
        lines = iter(printed.splitlines())
        for expected in shown.splitlines():
            pattern = ".*".join(map(re.escape, expected.strip().split("...")))
            assert pattern == ".*" or any(re.fullmatch(pattern, line.strip()) for line in lines), (expected, printed)
        yield command


@pytest.mark.slow
def test_the_tutorial(root, tmp_path, fuzznet):
    page, commands = root / "docs/tutorial.md", []
    for language, text in blocks(page):
        if language == "console":
            commands += run_commands(fuzznet, text)
        elif language != "sh":  # Installing is left to `make wheel`.
            {"rules": add_rules, "diff": apply_diff}[language](tmp_path, text)
    assert len(commands) == page.read_text("utf-8").count("\n$ fuzznet ")
    assert "Race your hare to space 10." in "".join(file.read_text("utf-8") for file in tmp_path.glob("site/*.html"))


def test_the_python_and_the_record_in_the_manual(root, tmp_path, monkeypatch, fuzznet):
    found = dict(blocks(root / "docs/commands.md"))
    (tmp_path / "game.txt").write_text(found["text"], "utf-8")
    assert "2. seat 1: draft dog" in fuzznet("replay", "game.txt", root / "spec").stdout
    monkeypatch.chdir(root)
    exec(found["python"], {})


@pytest.mark.slow
@pytest.mark.parametrize("page", ["language", "cards", "boards"])
def test_the_whole_games_in_the_manual_verify(root, tmp_path, fuzznet, page):
    games = [text for language, text in blocks(root / f"docs/{page}.md") if language == "rules"]
    assert games
    (tmp_path / "routes.csv").write_text(dict(blocks(root / f"docs/{page}.md")).get("csv", ""), "utf-8")
    for text in games:
        (tmp_path / "game.rules").write_text(text, "utf-8")
        fewest = re.search(r"^players (\d+)", text, re.MULTILINE)[1]
        assert (run := fuzznet("verify", "game.rules", "--players", fewest)).returncode == 0, run.stdout + run.stderr

"""Follows the guide and the tutorial from top to bottom, and runs the Python in the manual.

A `rules` block is added to the file that its first line names, and a `csv` block is saved as `cards.csv`. A `diff`
block is applied. In a `console` block, each command must print the lines under it, in order, and must succeed unless
`echo $?` follows. What follows a prompt is typed in. With `serve --host`, two friends play a game.
"""

import re
import shlex
from subprocess import CompletedProcess

import pytest
from markdown_it import MarkdownIt

from tests.serve.serving import Server, Tab

PROMPT = re.compile(r"^(?:seat \d+|chance)> (.*)", re.MULTILINE)


def blocks(page):
    return [(one.info, one.content) for one in MarkdownIt().parse(page.read_text("utf-8")) if one.type == "fence"]


def add_rules(folder, text):
    with (folder / re.match(r"# ([\w./]+)", text)[1]).open("a", encoding="utf-8") as file:
        file.write(text)


def apply_diff(folder, text):
    header, body = text.split("\n", 1)
    file = folder / header.removeprefix("--- ")
    for hunk in re.findall(r"(?:[- ].*\n)+(?:\+.*\n)+", body):
        old, new = ("".join(one[1:] for one in hunk.splitlines(keepends=True) if one[0] != out) for out in "+-")
        assert file.read_text("utf-8").count(old) == 1, old
        file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")


def save_cards(folder, text):
    (folder / "cards.csv").write_text(text, "utf-8")


def serve(folder, rules, *options):
    with Server(folder / rules, *options) as server:
        if options:
            server.sign_in()
            seats = [Tab(server, link) for link in server.open_table()[:2]]
            while actor := seats[0].state["actor"]:
                seats[actor - 1].move(0)
                seats[0].wait_for(lambda state: state["turn"] >= seats[actor - 1].state["turn"])
            for one in seats:
                one.socket.close()
        assert server.ask("/").status == server.ask("/play.html").status == 200
    return CompletedProcess([], 0, server.said.replace(f"{folder}/", "").replace(f":{server.port}", ":8000"), "")


def run_commands(fuzznet, folder, text):
    for command, shown, code in re.findall(r"\$ fuzznet (.*)\n((?:[^$].*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", text):
        words, typed = shlex.split(command), "".join(f"{typed}\n" for typed in PROMPT.findall(shown))
        done = serve(folder, *words[1:]) if words[0] == "serve" else fuzznet(*words, input=typed)
        printed = done.stderr + done.stdout
        assert done.returncode == int(code or 0), printed
        lines = iter(printed.splitlines())
        for expected in shown.splitlines():
            pattern = ".*".join(map(re.escape, expected.strip().split("...")))
            assert pattern == ".*" or any(re.fullmatch(pattern, line.strip()) for line in lines), (expected, printed)
        yield command


@pytest.mark.slow
@pytest.mark.parametrize(("name", "words"), [("guide", "Play cards from your hand"), ("tutorial", "hare to space 10.")])
def test_following_it(root, tmp_path, fuzznet, name, words):
    if name == "guide":
        pytest.importorskip("typst")
    page, commands = root / f"docs/{name}.md", []
    for language, text in blocks(page):
        if language == "console":
            commands += run_commands(fuzznet, tmp_path, text)
        elif language != "sh":  # Installing is left to `make wheel`.
            {"rules": add_rules, "diff": apply_diff, "csv": save_cards}[language](tmp_path, text)
    assert len(commands) == page.read_text("utf-8").count("\n$ fuzznet ")
    assert words in "".join(file.read_text("utf-8") for file in tmp_path.glob("site/*.html"))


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

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fuzznet_rules import RulesError
from fuzznet_rules.cli.output.diff_text import Markdown
from fuzznet_rules.compare.versions import read_versions

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture
def repository(tmp_path, root):
    """Pig to 100 is committed in `my games/spec`, and the working tree has Pig to 4."""
    rules = shutil.copytree(root / "docs/examples/pig", tmp_path / "my games/spec", ignore=shutil.ignore_patterns(".*"))
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@b -c commit.gpgsign=false commit -qm pig"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    (rules / "pig.rules").write_text((rules / "pig.rules").read_text().replace("= 100", "= 4"))
    return rules.parent


@pytest.mark.parametrize(
    ("old", "new", "file"),
    [
        ("HEAD", "spec", "HEAD:spec/pig.rules"),
        ("HEAD", "spec/pig.rules", "HEAD:spec/pig.rules"),
        ("HEAD", "HEAD", "HEAD:spec/pig.rules"),
        ("HEAD:my games/spec", "spec", "HEAD:my games/spec/pig.rules"),
        ("HEAD", "HEAD:./spec", "HEAD:spec/pig.rules"),
    ],
)
def test_ways_to_name_a_revision(repository, monkeypatch, old, new, file):
    monkeypatch.chdir(repository)
    [source] = read_versions(old, new, Path("spec"))[0].rules.sources
    assert source.path.replace("./", "") == file and "= 100" in source.text


@pytest.mark.parametrize("old", ["nowhere", "HEAD~5", "HEAD:nowhere", "HEAD:my games", "--output=x"])
def test_what_is_neither_a_folder_nor_a_revision(repository, monkeypatch, old):
    monkeypatch.chdir(repository)
    with pytest.raises(RulesError, match=f"there are no rules at {old}"):
        read_versions(old, "spec", Path("spec"))


def test_the_game_that_it_prints_replays(fuzznet, repository):
    done = fuzznet("diff", "HEAD", "--no-verdicts", "--format", "markdown", cwd=repository)
    assert (done.returncode, done.stderr) == (0, "")
    assert "- `target` was `100`, and is `4`" in done.stdout
    assert "The new version refuses `roll`: you already have enough to win." in done.stdout
    fences = {token.info: token.content for token in MarkdownIt().parse(done.stdout) if token.type == "fence"}
    assert fences["diff"] == "-setting target: 1 to 1000 = 100\n+setting target: 1 to 1000 = 4\n"
    (repository / "game.txt").write_text(fences["text"])
    report = json.loads(fuzznet("replay", "game.txt", "--format", "json", cwd=repository).stdout)
    assert report["moves"] == ["roll", "face 4"]


@given(st.lists(st.sampled_from([*"`\\*_[]<>&~!#@( a", "``", "```", "<b>", "](x)", "http://x", "&lt;"])).map("".join))
def test_text_stays_text_in_markdown(text):
    style, markdown = Markdown(), MarkdownIt("commonmark").enable("strikethrough")
    inline = [token for token in markdown.parse(style.item(f"a {text}")) if token.type == "inline"]
    assert {child.type for token in inline for child in token.children} <= {"text", "code_inline"}
    assert [token.content for token in markdown.parse(style.block([text, "a"], "text"))] == [f"{text}\na\n"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("HEAD@{2090-01-01 10:00}", "spec"),
        ("HEAD@{2090-01-01 10:00}:./spec", "spec"),
        ("HEAD", "HEAD@{2090-01-01 10:00}"),
        ("HEAD", "HEAD@{2090-01-01 10:00}:my games/spec"),
        ("HEAD^{/p[:i]g}", "spec"),
        (":/p[:i]g", "spec/pig.rules"),
        (":./spec/pig.rules", "spec"),
    ],
)
def test_git_decides_which_colon_ends_a_revision(repository, monkeypatch, old, new):
    monkeypatch.chdir(repository)
    [source] = read_versions(old, new, Path("spec"))[0].rules.sources
    assert source.path.startswith(old) and "= 100" in source.text

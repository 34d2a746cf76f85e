"""What CI systems need of a report: paths that they can find, and results that they can tell apart."""

from xml.etree import ElementTree

import pytest

GAME = "state pot: 0 to 3\nturn:\n    choose bet\n    pot += 1\nend full at once when pot == 3\n"
EXAMPLE = 'example "{}":\n    play bet\n    expect pot == {}\n'


@pytest.mark.parametrize("text", [EXAMPLE.format("Two", 2), "let wrong = 1 + true\n"], ids=["failure", "error"])
@pytest.mark.parametrize("checkout", [True, False])
def test_annotations_name_files_from_the_top_of_the_repository(fuzznet, write_rules, tmp_path, text, checkout):
    (tmp_path / "top/games").mkdir(parents=True)
    if checkout:
        (tmp_path / "top/.git").mkdir()
    rules = write_rules(GAME + text, name="top/games/game.rules")
    env = {"GITHUB_WORKSPACE": str(tmp_path if checkout else tmp_path / "top"), "GITHUB_STEP_SUMMARY": ""}
    done = fuzznet("verify", rules if checkout else rules.name, "--format", "github", cwd=rules.parent, env=env)
    assert done.stdout.startswith("::error file=games/game.rules,")


def test_junit_tells_examples_apart_and_says_why_they_failed(fuzznet, write_rules):
    write_rules(GAME + EXAMPLE.format("Bet", 1) + EXAMPLE.format("Bet", 2) + EXAMPLE.format("Bet (2)", 1))
    root = ElementTree.fromstring(fuzznet("verify", "game.rules", "--format", "junit").stdout)
    ids = [(case.get("classname"), case.get("name")) for case in root.iter("testcase")]
    assert len(set(ids)) == len(ids) and ("examples", "Bet") in ids
    [failure] = root.iter("failure")
    assert failure.text.startswith("game.rules:14: ") and failure.get("message") in failure.text

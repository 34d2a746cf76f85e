import json
import re

import pytest

from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language import limits as text_limits
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.lowering import compile_everything, limits

HEAVY = re.compile(r"\|\s+(z3|llvmlite|hypothesis|pygls|mkdocs)\b")


@pytest.mark.parametrize("arguments", [["--help"], ["check", "{root}/spec"]])
def test_no_heavy_library_is_imported(arguments, fuzznet, root):
    run = fuzznet(*(one.format(root=root) for one in arguments), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert run.returncode == 0
    assert re.search(r"\|\s+typer\b", run.stderr)
    assert not HEAVY.findall(run.stderr)


@pytest.mark.slow
def test_the_shipped_games_have_no_warnings(root):
    for folder in [root / "spec", *{file.parent for file in root.glob("docs/examples/*/*.rules")}]:
        rules = read_rules(folder)
        assert compile_everything(rules, variants(rules)) == []


def test_errors_exit_2_and_warnings_do_not(fuzznet, write_rules):
    run = fuzznet("check", write_rules("turn:\n    choose go\n    a = 1\n    b = 2\n").name)
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.startswith("game.rules:6:5: error[unknown-name]: ")
    assert run.stderr.endswith("\n2 errors.\n")
    run = fuzznet("check", write_rules("turn:\n    choose go\n").name)
    assert (run.returncode, run.stdout) == (0, "Test: the rules compile (standard; for 2 players).\n")
    assert run.stderr.startswith("game.rules:4:1: warning[no-end]: ")


def test_json(fuzznet, write_rules):
    run = fuzznet("check", write_rules("let a = 1\nlet a = 2\nturn:\n    choose go\n").name, "--format", "json")
    report = json.loads(run.stdout)
    [found] = report["diagnostics"]
    assert (run.returncode, report["ok"], found["code"]) == (2, False, "named-twice")
    assert found["place"] == {"file": "game.rules", "line": 5, "column": 5, "end_line": 5, "end_column": 6}
    assert found["related"][0]["place"]["line"] == 4


def test_a_fifth_player_is_told_which_table_lacks_an_entry(fuzznet, edited_spec):
    run = fuzznet("check", edited_spec(("players 2 to 4", "players 2 to 5")))
    assert run.returncode == 2
    assert run.stderr.count("error[") == 1
    assert "points_by_players[players]" in run.stderr
    assert "this happens in: standard, 5 players" in run.stderr


def test_the_manual_lists_every_code_and_limit(root):
    manual = (root / "docs/errors.md").read_text(encoding="utf-8")
    files = [file for package in ("language", "ir") for file in (root / "fuzznet_rules" / package).rglob("*.py")]
    made = re.compile(r'(?:error|Diagnostic|report|_warning)\(\s*"([a-z-]+)",')
    codes = {code for file in files for code in made.findall(file.read_text(encoding="utf-8"))}
    assert len(codes) > 30
    assert {code for code in codes if f"`{code}`" not in manual} == set()
    for limit in (value for module in (text_limits, limits) for name, value in vars(module).items() if name.isupper()):
        assert f"| {limit:,} |" in manual or f"| 10<sup>{len(str(limit)) - 1}</sup> |" in manual


def test_a_dead_end_on_a_board_of_columns(edited_spec):
    rules = read_rules(edited_spec(("    B3 -> C3, C4\n", "")))
    found = [one.message for one in rules.analysis.diagnostics]
    assert found == ["no line of `network` leads on from `B3`", "no line of `network` leads to `C4`"]


def test_an_action_that_is_never_offered(write_rules):
    rules = read_rules(write_rules("turn:\n    choose go\naction wait: do nothing\nend done at once when true\n"))
    assert [one.message for one in rules.analysis.diagnostics] == ["the action `wait` is never offered"]

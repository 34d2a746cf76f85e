"""`fuzznet docs` and `fuzznet replay --html`, as their users run them."""

import json

import pytest


@pytest.fixture
def game(nim_text, tmp_path):
    (path := tmp_path / "nim.rules").write_text(nim_text())
    return path


@pytest.mark.slow
def test_docs_verifies_and_refuses_a_failing_claim_unless_it_is_a_draft(fuzznet, game, tmp_path):
    assert fuzznet("docs", game, "--jobs", 1).returncode == 0
    verified = (tmp_path / "site/verified.html").read_text(encoding="utf-8")
    assert "2 players: witnessed" in verified and "2 players: proved" in verified and "Draft." not in verified

    game.write_text(game.read_text() + 'always big "The heap is big": left > 1\n')
    refused = fuzznet("docs", game, "--jobs", 1)
    assert refused.returncode == 1 and "big (standard, 2 players): refuted" in refused.stderr
    assert (tmp_path / "site/verified.html").read_text(encoding="utf-8") == verified

    assert fuzznet("docs", game, "--jobs", 1, "--draft").returncode == 0
    assert "the rules fail 1 check" in (tmp_path / "site/index.html").read_text(encoding="utf-8")
    assert "Counterexample to" in (tmp_path / "site/games-standard-2.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_saved_report_must_be_for_these_rules_and_decided(fuzznet, game, tmp_path):
    def docs(report):
        (tmp_path / "report.json").write_text(report)
        run = fuzznet("docs", game, "--report", "report.json", "--out", "out")
        assert (tmp_path / "out").exists() == (run.returncode == 0) and "Traceback" not in run.stderr
        return run.returncode

    report, text = fuzznet("verify", game, "--format", "json", "--jobs", 1).stdout, game.read_text()
    assert docs("{}") == 2
    assert docs(report.replace('"met"', '"undecided"')) == 3
    game.write_text(text.replace("heap = 4", "heap = 5"))
    assert docs(report) == 2
    game.write_text(text)
    assert docs(report) == 0


def test_replay_replaces_only_its_own_page(fuzznet, game, tmp_path):
    (tmp_path / "game.txt").write_text("take 1\n")
    codes = [
        fuzznet("replay", "game.txt", game, "--html", name).returncode for name in ("a.html", "a.html", "game.txt")
    ]
    assert codes == [0, 0, 2] and (tmp_path / "game.txt").read_text() == "take 1\n"


def test_a_report_on_what_the_rules_used_to_mean_is_not_published(fuzznet, write_rules, tmp_path):
    rules = write_rules("""
        state spent: 0 to 9, reset each turn
        turn:
            choose buy(n in 0 to 9): spent = n
        end over at once when true
        always thrifty "Nothing is spent": spent == 0
    """)
    report = json.loads(fuzznet("verify", rules, "--format", "json").stdout)
    del report["meaning"]
    proved = {"verdict": "proved", "outcome": "met", "as_expected": True, "moves": None}
    (tmp_path / "old.json").write_text(
        json.dumps(report | {"ok": True, "results": [one | proved for one in report["results"]]})
    )
    run = fuzznet("docs", rules, "--report", "old.json")
    assert run.returncode == 1 and "verified again" in run.stderr and "thrifty" in run.stderr

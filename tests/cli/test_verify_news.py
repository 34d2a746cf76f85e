"""What `verify` says while it runs, and the order in which it works."""

import io
import re
import sys

import pytest
from rich.console import Console

from fuzznet_rules.cli.output import verify_news
from fuzznet_rules.cli.output.claim_table import claim_table
from fuzznet_rules.ir.variant import variants
from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.dispatch import updates
from fuzznet_rules.verify.options import Options
from fuzznet_rules.verify.reports.model import Report
from fuzznet_rules.verify.run import verify

RULES = """
state n: 0 to 9
turn:
    choose tick
    n += 1
end done at once when n == 9
always low "Low": n < 5 or players < 3
"""


def test_every_variant_is_glanced_at_before_any_proof(write_rules):
    rules = read_rules(write_rules(RULES, "2 to 4"))
    told = list(updates(rules, variants(rules), Options(jobs=0)))
    first_proof = next(at for at, update in enumerate(told) if "proving" in update.activity)
    results = (
        one for update in told[:first_proof] if update.job.variant and update.found for one in update.found.results
    )
    assert {one.players for one in results if one.outcome == "failed"} == {3, 4}


def test_a_failure_is_told_once_and_a_long_run_says_what_it_is_at(write_rules, monkeypatch, capsys):
    monkeypatch.setattr(verify_news, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(verify_news, "_QUIET_SECONDS", 0)
    rules = read_rules(write_rules(RULES, "2 to 4"))
    verify(rules, Options(jobs=0), verify_news.News(rules, failures=True))
    told = capsys.readouterr().err
    assert told.count("FAILED low") == 1
    assert told.index("FAILED low") < told.index("standard, 4 players: proving the claims by induction")
    assert "Now at ." not in told


def frames(rules, height):
    """The table's lines, each time that the run says how it is getting on."""
    shown = []

    def draw(state):
        (console := Console(file=io.StringIO(), width=70)).print(claim_table(rules, state, 0, 70, height))
        shown.append([" ".join(line.split()) for line in console.file.getvalue().splitlines()])

    verify(rules, Options(jobs=0), draw)
    return shown


@pytest.mark.slow
def test_the_table_shows_each_claim_across_the_variants_as_results_come(write_rules):
    shown = frames(read_rules(write_rules(RULES + 'possible ends "Ends": game_over\n', "2 to 3")), 20)
    assert shown[0][:2] == ["low open 2", "ends open 2"]
    assert any("low FAILED 1, open 1" in lines for lines in shown)
    assert shown[-1][:2] == ["low FAILED 1, proved 1", "ends witnessed 2"]


def test_a_low_terminal_keeps_what_failed_in_view(write_rules):
    many = "".join(f'always fine_{number} "Fine": n <= {9 + number}\n' for number in range(9))
    shown = frames(read_rules(write_rules(many + RULES, "3")), 5)
    assert max(map(len, shown)) == 5
    assert "low FAILED" in shown[-1] and "and 9 more" in shown[-1]


def test_on_a_terminal_users_text_stays_text_and_the_table_is_rubbed_out(write_rules, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(verify_news, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(verify_news, "_FRAME_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    rules = read_rules(write_rules(RULES.replace('"Low"', '"[red]Low[/red] :smile: \u202e"'), "3"))
    with verify_news.news(rules, failures=True) as observe:
        verify(rules, Options(jobs=0), observe)
    assert "Verifying: " in screen.getvalue() and "\u202e" not in screen.getvalue()
    left = [""]
    for piece in re.split(r"(\x1b\[[?\d;]*\w|\r|\n)", screen.getvalue()):
        if piece == "\n":
            left.append("")
        elif piece == "\x1b[1A":
            left.pop()
        elif piece == "\x1b[2K":
            left[-1] = ""
        elif not piece.startswith(("\x1b", "\r")):
            left[-1] += piece
    assert "FAILED low: [red]Low[/red] :smile:" in left[0]
    assert not any("Verifying" in line or "every_value" in line for line in left)


def test_a_stopped_run_never_passes():
    fields = {"ok": False, "seed": 0, "rules_digest": "", "complete": True, "results": []}
    assert (Report(**fields).exit_code, Report(**fields, stopped="time limit").exit_code) == (0, 3)

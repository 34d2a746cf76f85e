"""What `verify` says while it runs, and the order in which it works."""


from fuzznet_rules.cli.output import verify_news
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


def test_a_stopped_run_never_passes():
    fields = {"ok": False, "seed": 0, "rules_digest": "", "complete": True, "results": []}
    assert (Report(**fields).exit_code, Report(**fields, stopped="time limit").exit_code) == (0, 3)

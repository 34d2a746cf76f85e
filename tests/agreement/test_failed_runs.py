"""A run that has gone wrong proves nothing, and says so without a traceback."""

from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.options import Effort
from fuzznet_rules.verify.proof import prover
from fuzznet_rules.verify.run import Options, verify

OPTIONS = Options(jobs=0, effort=Effort(wandering=50, searching=1000, shortening=0))
GAME = "state n: 0 to 1\nturn:\n    choose go\n    n = 1\n"


def test_a_set_up_that_cannot_be_completed_with_a_claim_about_going_on(write_rules):
    rules = write_rules(GAME + 'setup start:\n    choose begin where n > 0\nstill possible on "On": n == 1')
    report = verify(read_rules(rules), OPTIONS)
    assert "set-up can never be completed" in report.problems[0].message
    assert (report.results[0].verdict, report.exit_code) == ("unknown", 1)


def test_once_a_game_contradicts_a_proof_nothing_is_proved(write_rules, monkeypatch):
    monkeypatch.setattr(prover, "prove", lambda *_: {})
    report = verify(read_rules(write_rules(GAME + 'always zero "Zero": n == 0')), OPTIONS)
    assert "contradicts a proof" in report.problems[0].message
    assert {result.verdict for result in report.results} == {"refuted", "unknown"}

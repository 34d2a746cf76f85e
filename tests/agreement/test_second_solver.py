"""Bitwuzla is asked each question that Z3 proved something of FuzzNet Labs with: in the long run, for every variant."""

from collections import Counter

import pytest

from fuzznet_rules.language.ruleset import read_rules
from fuzznet_rules.verify.options import Effort, Options, plans_beside
from fuzznet_rules.verify.run import verify
from solver.encoding import encode
from solver.solving import Answer, Solver
from solver.terms import Terms
from tests.agreement.trials import SCALE

bitwuzla = pytest.importorskip("bitwuzla")


def second_opinion(text):
    parser = bitwuzla.Parser(bitwuzla.TermManager(), bitwuzla.Options())
    parser.parse(f"(set-logic QF_BV)\n{text}", True, False)
    return str(parser.bitwuzla().check_sat())


def test_it_can_say_no():
    terms = Terms()
    square = terms.mul(*[terms.unknown(0, 9)] * 2)
    answers = [second_opinion(encode([terms.eq(square, terms.const(value))]).text) for value in (49, 50)]
    assert answers == ["sat", "unsat"]


@pytest.mark.slow
def test_it_agrees_with_every_proof(root, monkeypatch):
    proved, check = set(), Solver.check

    def noting(solver, facts, *, abstract=(), **options):
        if (answer := check(solver, facts, abstract=abstract, **options)) is Answer.UNSAT and all(
            one.high for one in facts
        ):
            proved.add(encode(facts, abstract).text)
        return answer

    monkeypatch.setattr(Solver, "check", noting)
    some = {} if SCALE > 1 else {"edition": "family", "players": 2}
    effort = Effort(property_games=0, shortening=0)
    assert verify(
        read_rules(root / "spec"), Options(jobs=0, effort=effort, plans=plans_beside(root / "spec"), **some)
    ).ok
    answers = Counter(map(second_opinion, sorted(proved)))
    print(f"\nBitwuzla on Z3's unsat queries: {dict(answers)}")
    assert list(answers) == ["unsat"] and len(proved) > 20

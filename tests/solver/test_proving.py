"""Only an unsatisfiable query is a proof: not a cache that is stale or damaged, a spent budget, or an abstraction."""

import pytest
import z3

from solver import solving
from solver.encoding import encode
from solver.induction import Case, prove
from solver.solving import Answer, EncodingError, Solver
from solver.terms import Model, Terms

STEPS = 50_000_000


def factoring(number):
    terms = Terms()
    return [terms.eq(terms.mul(terms.unknown(2, 255), terms.unknown(2, 255)), terms.const(number))]


PRIME, COMPOSITE = factoring(10_007), factoring(101 * 103)


def asked(folder, facts, steps=STEPS):
    """The answer, and whether it took the solver."""
    checker = Solver(steps, folder)
    return checker.check(facts), bool(checker.solved)


def test_a_proof_is_found_again_by_its_content(tmp_path):
    assert [asked(tmp_path, factoring(10_007)) for _ in range(2)] == [(Answer.UNSAT, True), (Answer.UNSAT, False)]


def test_a_cached_proof_costs_what_it_first_did_and_needs_as_large_a_budget(tmp_path):
    first, second = Solver(STEPS, tmp_path), Solver(STEPS, tmp_path)
    assert first.check(PRIME) is second.check(PRIME) is Answer.UNSAT
    assert (second.solved, second.steps_left) == (0, first.steps_left)
    assert Solver(100, tmp_path).check(PRIME) is Answer.UNKNOWN


def test_nothing_else_is_cached(tmp_path):
    assert isinstance(asked(tmp_path, COMPOSITE)[0], Model)
    assert asked(tmp_path, PRIME, steps=100)[0] is Answer.UNKNOWN
    assert not list(tmp_path.iterdir())


def test_another_version_of_the_solver_proves_it_again(tmp_path, monkeypatch):
    asked(tmp_path, PRIME)
    monkeypatch.setattr(z3, "get_full_version", lambda: "another")
    assert asked(tmp_path, PRIME) == (Answer.UNSAT, True)


@pytest.mark.parametrize("damage", [lambda seal: b"", lambda seal: seal[:-1], lambda seal: b"\xff" + seal[1:]])
def test_a_damaged_entry_is_proved_again_and_mended(tmp_path, damage):
    asked(tmp_path, PRIME)
    [entry] = tmp_path.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [asked(tmp_path, PRIME) for _ in range(2)] == [(Answer.UNSAT, True), (Answer.UNSAT, False)]


def test_an_entry_under_the_name_of_another_query_proves_nothing(tmp_path):
    asked(tmp_path, PRIME)
    [entry] = tmp_path.iterdir()
    entry.rename(Solver(STEPS, tmp_path)._cache._path(encode(COMPOSITE).text))
    assert isinstance(asked(tmp_path, COMPOSITE)[0], Model)


def test_a_cache_that_cannot_be_written_does_no_harm(tmp_path):
    (tmp_path / "file").touch()
    assert asked(tmp_path / "file", PRIME) == (Answer.UNSAT, True)


@pytest.mark.parametrize("steps", [1, 10, 100, 1000, 10_000])
def test_a_spent_budget_is_never_a_proof(steps):
    assert Solver(steps).check(COMPOSITE) is not Answer.UNSAT


def test_an_abstract_query_can_only_prove():
    terms, checker = Terms(), Solver(STEPS)
    x = terms.unknown(0, 5)
    double, three = terms.opaque(terms.sum([x, x])), terms.const(3)
    assert checker.check([terms.eq(double, three)]) is Answer.UNSAT
    assert checker.check([terms.eq(double, three)], abstract={double}) is Answer.UNKNOWN
    assert checker.check([terms.lt(double, three), terms.lt(three, double)], abstract={double}) is Answer.UNSAT


def test_a_model_of_the_wrong_query_is_refused(monkeypatch):
    monkeypatch.setattr(solving, "encode", lambda facts, abstract: encode([]))
    with pytest.raises(EncodingError):
        Solver(STEPS).check(PRIME)


def counter_cases(terms, properties, start):
    """A counter that goes up in twos for as long as it is under 10."""
    now = terms.unknown(0, 20)
    then = terms.ite(terms.lt(now, terms.const(10)), terms.sum([now], 2), now)
    return [
        Case([], {}, {name: terms.no(holds(terms.const(start))) for name, holds in properties.items()}),
        Case(
            [],
            {name: holds(now) for name, holds in properties.items()},
            {name: terms.no(holds(then)) for name, holds in properties.items()},
        ),
    ]


@pytest.mark.parametrize("base_first", [True, False])
@pytest.mark.parametrize(
    ("start", "wanted", "proved"),
    [
        (0, ["even", "at most 10"], ["even", "at most 10"]),
        (0, ["at most 10"], []),
        (1, ["even", "at most 10"], []),
        (0, ["not 6", "not 8", "not 10", "even"], ["even"]),
        (0, ["never"], []),
    ],
)
def test_induction_rests_on_nothing_that_was_dropped(start, wanted, proved, base_first):
    terms = Terms()
    properties = {
        "even": lambda n: terms.no(terms.bit(n, 0)),
        "at most 10": lambda n: terms.le(n, terms.const(10)),
        "never": lambda n: terms.false,
        **{f"not {v}": lambda n, v=v: terms.no(terms.eq(n, terms.const(v))) for v in (6, 8, 10)},
    }
    cases = counter_cases(terms, properties, start)
    dropped = prove(terms, Solver(STEPS), cases if base_first else cases[::-1], wanted)
    assert [name for name in wanted if name not in dropped] == proved


def test_what_is_over_budget_is_dropped_and_the_rest_is_kept():
    terms = Terms()
    a, b = terms.unknown(2, 255), terms.unknown(2, 255)
    broken = {
        "hard": terms.eq(terms.mul(a, b), terms.const(10_007)),
        "easy": terms.all([terms.le(a, b), terms.lt(b, a)]),
    }
    dropped = prove(terms, Solver(2000), [Case([], {}, broken)], list(broken))
    assert {name: drop.model for name, drop in dropped.items()} == {"hard": None}

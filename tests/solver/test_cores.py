"""A proof names every switch that it needed, and the integers leave out no real case."""

from itertools import product

import pytest

from solver.solving import Solver
from solver.terms import Model, Terms


def switched(terms, *, adds_up):
    """Facts that can't hold, the switches, and the two of them that are needed."""
    a, b, c = (terms.unknown(0, 9) for _ in range(3))
    switches, top = [terms.unknown(0, 1) for _ in range(4)], terms.sum([b, c]) if adds_up else b
    lemmas = terms.le(c, terms.const(8)), terms.le(top, a), terms.le(terms.true, c), terms.le(a, terms.const(3))
    return [*map(terms.implies, switches, lemmas), terms.lt(terms.const(3), b)], switches, set(switches[1::2])


@pytest.mark.parametrize("adds_up", [False, True], ids=["bits", "integers"])
def test_a_core_has_the_switches_that_are_needed_and_is_kept(tmp_path, adds_up):
    for is_cached in (False, True):
        solver = Solver(10_000_000, tmp_path)
        for _ in range(2):
            facts, switches, needed = switched(Terms(), adds_up=adds_up)
            assert needed <= solver.suggest(facts, (), 1, switches) < set(switches)
        assert solver.solved == (not is_cached)
        assert isinstance(solver.suggest(facts, (), 1, switches[:3]), Model)


def test_a_kept_core_that_has_lost_a_switch_is_not_believed(tmp_path):
    facts, switches, needed = switched(Terms(), adds_up=False)
    Solver(10_000_000, tmp_path).suggest(facts, (), 1, switches)
    [entry] = tmp_path.iterdir()
    *kept, _, seal = entry.read_bytes().split()
    entry.write_bytes(b" ".join([*kept, seal]))
    assert needed <= Solver(10_000_000, tmp_path).suggest(facts, (), 1, switches)


def test_each_kind_of_summand_takes_its_value_over_the_integers():
    terms, solver = Terms(), Solver(50_000_000)
    a, b, two = terms.unknown(-2, 3), terms.unknown(0, 3), terms.const(2)
    is_less = terms.lt(a, b)
    kinds = is_less, terms.ite(is_less, a, b), terms.table([4, -1, 0, 2], b), terms.div(a, two)
    narrowed = terms.narrow(a, -1, 2), terms.narrow(a, 0, 3), terms.narrow(a, -2, 0)
    total = terms.sum([a, b, *kinds, *narrowed])
    for x, y in product(range(a.low, a.high + 1), (b.low, b.high)):
        here = [terms.eq(a, terms.const(x)), terms.eq(b, terms.const(y))]
        is_right = terms.eq(total, terms.const(Model({a: x, b: y})[total]))
        assert isinstance(solver.suggest([*here, is_right], (), 1), Model)
        assert solver.suggest([*here, terms.no(is_right)], (), 1) == set()

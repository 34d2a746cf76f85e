"""Putting terms in the place of others gives what evaluating with their values does."""

from random import Random

import pytest

from solver.substitution import substitute
from solver.terms import Model, Terms
from tests.solver.test_terms import random_terms


@pytest.mark.parametrize("seed", range(40))
def test_substituting_agrees_with_evaluating(seed):
    terms, random = Terms(), Random(seed)
    unknowns, _, roots = random_terms(terms, random)
    others, points, choices = random_terms(terms, random)
    for point in points:
        outer = Model(
            {one: random.randint(one.low, one.high) for one in unknowns} | dict(zip(others, point, strict=True))
        )
        values = {
            one: random.choice([new for new in (*choices, *roots) if one.low <= outer[new] <= one.high])
            for one in random.sample(unknowns, 3)
        }
        inner = Model({one: outer[values.get(one, one)] for one in unknowns})
        for root in roots:
            result = substitute(terms, root, values)
            assert result.low <= outer[result] == inner[root] <= result.high


def test_a_sum_may_be_replaced_by_one_with_another_interval():
    terms = Terms()
    old, new = terms.sum([terms.unknown(1, 2), terms.unknown(1, 3)]), terms.unknown(-9, 9)
    roots = terms.table([0, 0, 7, 1, 8, 2], old), terms.bit(old, 1), terms.narrow(old, 3, 4)
    for value in range(old.low, old.high + 1):
        for replacement in (new, terms.narrow(new, value, 9), terms.const(value)):
            found = [Model({new: value})[substitute(terms, root, {old: replacement})] for root in roots]
            assert found == [Model({old: value})[root] for root in roots]


def test_a_search_for_a_path_keeps_its_graph():
    terms = Terms()
    start, end, middle, other = (terms.unknown(0, 1) for _ in range(4))
    result = substitute(terms, terms.linked([start, end, middle], (0, 2, 2, 1)), {middle: other})
    assert [Model({start: 1, end: 1, other: value})[result] for value in (0, 1)] == [0, 1]


def test_a_truth_value_stays_one_whatever_replaces_its_unknown():
    terms = Terms()
    flag = terms.unknown(0, 1)
    result = substitute(terms, terms.no(flag), {flag: terms.unknown(-3, 3)})
    assert (result.low, result.high) == (0, 1)

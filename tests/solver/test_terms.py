"""Terms, their folding and their encoding all mean what plain Python arithmetic does."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver import counts
from solver.integers import encode_integers
from solver.solving import Answer, Solver
from solver.terms import Model, Terms, in_order

EDGES = sorted(
    {sign * 2**bits + step for bits in (0, 1, 2, 3, 7, 8, 31, 32) for sign in (1, -1) for step in (-1, 0, 1)}
)
MEANINGS = {
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a // b if b else 0,
    "mod": lambda a, b: a % b if b else 0,
    "eq": lambda a, b: int(a == b),
    "le": lambda a, b: int(a <= b),
    "lt": lambda a, b: int(a < b),
}


def random_terms(terms, random):
    """Unknowns, some assignments of them, and terms over them, each with its value under each assignment."""
    spans = [sorted(random.sample(EDGES, 2)), (low := random.randint(-9, 8), low + random.randint(1, 8)), (0, 1)]
    unknowns = [terms.unknown(*span) for span in [*spans, (0, random.choice([2, 3, 7, 8]))]]
    points = [[random.choice([u.low, u.high, random.randint(u.low, u.high)]) for u in unknowns] for _ in range(3)]
    values = {unknown: [point[at] for point in points] for at, unknown in enumerate(unknowns)}
    values |= {terms.const(number): [number] * len(points) for number in (0, 1, 2, 4, -1, random.choice(EDGES))}

    def add(term, meaning, *operands):
        expected = [int(meaning(*row)) for row in zip(*map(values.get, operands), strict=True)]
        assert values.setdefault(term, expected) == expected

    for _ in range(40):
        usable = [term for term in values if term.op != "const" and max(-term.low, term.high) < 2**40]
        a, b = random.sample([random.choice(usable), random.choice([*usable, *values][: 2 * len(usable) + 6])], 2)
        p, q = random.choices([term for term in values if term.low >= 0 and term.high <= 1], k=2)
        low, high = sorted(random.choices([*range(-4, 9), a.low + 1, a.high - 1], k=2))
        match name := random.choice([*MEANINGS, "sum", "shift", "bit", "table", "table", "narrow", "ite", "logic"]):
            case "sum":
                add(terms.sum([a, b, p], low), lambda *row, low=low: sum(row) + low, a, b, p)
            case "shift":
                add(terms.opaque(a) if low == high else terms.sum([a], low), lambda x, n=low * (low != high): x + n, a)
            case "bit" if a.low >= 0:
                add(terms.bit(a, place := random.randint(0, 4)), lambda x, place=place: x >> place & 1, a)
            case "table" if a.low >= 0 and a.high < 20:
                entries = random.choices(random.choice([range(2), range(6), EDGES]), k=20)
                add(terms.table(entries, a), entries.__getitem__, a)
            case "narrow":
                add(terms.between(low, a, high), lambda x, low=low, high=high: low <= x <= high, a)
                narrowed = terms.narrow(a, low, high)
                assert low <= narrowed.low <= narrowed.high <= high
                outside = low if a.high < low or high < a.low else max(low, a.low)
                add(narrowed, lambda x, low=low, high=high, n=outside: x if low <= x <= high else n, a)
            case "ite":
                a, b = random.choice([(a, b), (q, a), (terms.const(random.randint(0, 1)), q), (q, terms.true)])
                add(terms.ite(p, a, b), lambda c, x, y: x if c else y, p, a, b)
            case "logic":
                add(terms.all([p, terms.no(q)]), lambda x, y: x and not y, p, q)
                add(terms.any([p, q]), lambda x, y: x or y, p, q)
                add(terms.implies(p, q), lambda x, y: y or not x, p, q)
            case _ if name in MEANINGS:
                add(getattr(terms, name)(a, b), MEANINGS[name], a, b)
    return unknowns, points, values


def pinned(terms, term, value):
    """Without `eq`, whose folding would keep the term itself from the encoding."""
    return terms.all([terms.le(term, terms.const(value)), terms.le(terms.const(value), term)])


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_folding_and_intervals_are_true(random):
    unknowns, points, values = random_terms(Terms(), random)
    for at, point in enumerate(points):
        model = Model(dict(zip(unknowns, point, strict=True)))
        assert all(term.low <= model[term] == expected[at] <= term.high for term, expected in values.items())


@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_the_encoding_gives_each_term_its_value_and_no_other(random):
    terms, checker = Terms(), Solver(50_000_000)
    unknowns, points, values = random_terms(terms, random)
    for at, point in enumerate(points):
        here = list(map(terms.eq, unknowns, map(terms.const, point)))
        right = terms.all(pinned(terms, term, expected[at]) for term, expected in values.items())
        assert checker.check([*here, terms.no(right)]) is Answer.UNSAT
    assert [checker.check([*here, right])[unknown] for unknown in unknowns] == point


def test_tables_are_added_up_as_one_only_if_they_have_one_index():
    terms = Terms()
    one, other = terms.unknown(1, 3), terms.unknown(1, 3)
    tens = terms.mul(terms.table([0, 5, 2, 7], one), terms.const(-10))
    alike, unlike = (terms.sum([tens, terms.table([0, 1, 9, 4], index)], 3) for index in (one, other))
    assert (alike.op, alike.data) == ("table", (-46, -8, -63))
    assert Model({one: 1, other: 2})[unlike] == -38


@pytest.mark.parametrize("name", MEANINGS)
@pytest.mark.parametrize(
    ("left", "right"), [((-8, 7), (-4, 3)), ((0, 7), (-2, 2)), ((-9, -1), (1, 4)), ((-8, 8), (4, 4)), ((0, 1), (0, 1))]
)
def test_each_operator_on_every_pair_of_values(name, left, right):
    terms = Terms()
    a, b = terms.unknown(*left), terms.unknown(*right)
    result, wrong = getattr(terms, name)(a, b), []
    for x, y in product(range(a.low, a.high + 1), range(b.low, b.high + 1)):
        facts = [pinned(terms, a, x), pinned(terms, b, y), terms.no(pinned(terms, result, MEANINGS[name](x, y)))]
        wrong.append(terms.all(facts))
    assert Solver(50_000_000).check([terms.any(wrong)]) is Answer.UNSAT


@pytest.mark.parametrize(("low", "high"), [(-5, 2), (3, 5), (-4, -2), (0, 2), (-1, 0), (1, 2)])
def test_an_unknown_takes_each_value_of_its_interval_and_no_other(low, high):
    terms, checker, found = Terms(), Solver(1_000_000), []
    unknown = terms.unknown(low, high)
    while isinstance(model := checker.check([terms.no(terms.eq(unknown, terms.const(n))) for n in found]), Model):
        found.append(model[unknown])
        assert len(found) < 20
    assert sorted(found) == list(range(low, high + 1))


@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_the_integer_encoding_gives_each_linear_term_its_value_and_no_other(random):
    terms, checker = Terms(), Solver(50_000_000)
    unknowns, points, values = random_terms(terms, random)

    def is_linear(root):
        return all(one.operands[1].op == "const" for one in in_order([root], {}) if one.op in ("mul", "div", "mod"))

    for at, point in enumerate(points):
        here = list(map(terms.eq, unknowns, map(terms.const, point)))
        right = terms.all(pinned(terms, term, expected[at]) for term, expected in values.items() if is_linear(term))
        assert checker._ask(encode_integers([*here, terms.no(right)]), 1) is Answer.UNSAT
    model = checker._ask(encode_integers([*here, right]), 1)
    assert [model[unknown] for unknown in unknowns] == point


@settings(max_examples=100)
@given(st.randoms(use_true_random=True))
def test_the_laws_that_stand_in_for_counts_are_true_of_them(random):
    terms = Terms()
    cells, flags = ([terms.unknown(low, high) for _ in range(counts.LONG)] for low, high in [(1, 4), (0, 1)])
    lying = [[terms.eq(cell, terms.const(value)) for cell in cells] for value in (1, 2)]
    members = [*lying, flags, [terms.all(pair) for pair in zip(lying[0], flags, strict=True)]]
    abstract, laws = counts.stand_ins(terms, [terms.sum(one, random.randint(-1, 1)) for one in members])
    assert len(abstract) >= 6 and len(laws) > 8
    usual = {one: random.randint(one.low, one.high) for one in (cells[0], flags[0])}
    noise = random.choice([0, 0.05, 1])
    values = {
        one: random.randint(one.low, one.high) if random.random() < noise else usual[row[0]]
        for row in (cells, flags)
        for one in row
    }
    assert all(Model(values)[law] for law in laws)

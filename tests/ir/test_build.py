"""Folding an expression keeps its value and its faults, and its interval is true."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Site
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.language.source import Source, Span

SITE = Site("range", "", Span(Source("game.rules", ""), 0, 0))
FAULT = "fault"
STRICT = {
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a // b if b else 0,
    "mod": lambda a, b: a % b if b else 0,
    "min": min,
    "max": max,
    "eq": lambda a, b: a == b,
    "lt": lambda a, b: a < b,
    "le": lambda a, b: a <= b,
}


def strictly(meaning):
    return lambda *values: FAULT if FAULT in values else meaning(*values)


def forms(random, a, b, p, q):
    """How to build each form, what it means, and its operands."""
    name, n, (low, high) = random.choice(list(STRICT)), random.randint(-3, 3), sorted(random.choices(range(-3, 4), k=2))
    table = tuple(random.choices(range(4), k=4))
    return [
        *[(lambda x, y: build.binary(name, x, y), strictly(STRICT[name]), a, b)] * 5,
        (lambda x, y: build.total((x, y), n), strictly(lambda x, y: x + y + n), a, b),
        (lambda x: build.shift(x, n), strictly(lambda x: x + n), a),
        (lambda x: build.scale(x, n), strictly(lambda x: x * n), a),
        (lambda x: build.lookup(table, build.clamp(x, 0, 3)), strictly(lambda x: table[max(0, min(x, 3))]), a),
        (lambda x: build.checked(x, low, high, SITE), strictly(lambda x: x if low <= x <= high else FAULT), a),
        (build.negate, strictly(lambda x: not x), p),
        (lambda *both: build.every(both), lambda x, y: y if x == 1 else x, p, q),
        (lambda *both: build.some(both), lambda x, y: y if x == 0 else x, p, q),
        (build.choose, lambda c, x, y: c if c == FAULT else x if c else y, p, a, random.choice([a, b])),
    ]


def outcome(expr, variables):
    try:
        return evaluate(expr, (), variables)
    except RuleFault:
        return FAULT


@settings(max_examples=150)
@given(st.randoms(use_true_random=True))
def test_folding_keeps_values_and_faults(random):
    lows = random.choices(range(-4, 3), k=2)
    variables = [build.variable("x", low, low + random.randint(1, 5)) for low in lows]
    points = [dict(zip(variables, row, strict=True)) for row in product(*(range(v.low, v.high + 1) for v in variables))]
    values = {expr: [outcome(expr, at) for at in points] for expr in [*variables, *map(build.const, (-2, 0, 1))]}
    for _ in range(40):
        flags = [expr for expr in values if expr.low >= 0 and expr.high <= 1]
        operands = [*random.choices([*values, *variables], k=2), *random.choices(flags, k=2)]
        make, meaning, *operands = random.choice(forms(random, *operands))
        expr = make(*operands)
        values[expr] = expected = [meaning(*row) for row in zip(*map(values.get, operands), strict=True)]
        assert [outcome(expr, at) for at in points] == expected
        assert all(expr.faults if value == FAULT else expr.low <= value <= expr.high for value in expected)
        at = random.randrange(len(points))
        half_known = build.substitute(expr, {variables[0]: build.const(points[at][variables[0]])})
        assert outcome(half_known, points[at]) == expected[at]

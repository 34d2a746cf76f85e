"""What is proved place by place is true of the rests and the faults that the reference engine comes to."""

from dataclasses import replace

import pytest

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.claims import Holds
from fuzznet_rules.ir.expressions import Checked, in_order, nodes
from fuzznet_rules.ir.idle_checks import IdleChecks
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from tests.agreement.programs import RICH, TINY
from tests.agreement.trials import SCALE, any_rest, lower, run_trials
from tests.places import CUT_EVERYTHING, WIDE_ARRAYS, Trial

SMALL = replace(TINY, claims=6)
DEAR = ("piles", "burying", "secrets")
"""Only the games that ask for these have them, since they take far longer."""
TOPICS = [("events", "loops"), ("foresight", "boards"), DEAR, ("tiles", "lists", "faces"), ()]
if SCALE <= 1:
    TOPICS = [TOPICS[0] + TOPICS[1], TOPICS[3]]
NEAR_MISSES = 6
BUDGET = round(600_000 * min(max(SCALE, 1), 16))
"""A small one keeps the usual run short, and proves less."""


def size_for(topics):
    return replace(SMALL, topics=topics, omitted=() if {"piles", "faces"} & set(topics) else DEAR)


def near_misses(trial, random):
    """Formulas that only some of the last rests to be found break, and bounds that no rest that was found breaks."""
    arrays = trial.program.arrays
    loads = {one.base + at: build.load(one, build.const(at)) for one in arrays for at in range(min(one.size, 12))}
    firsts = list(dict.fromkeys((cell, rest[cell]) for rest in trial.rests for cell in loads))
    late = [*firsts[-NEAR_MISSES // 2 :], *random.sample(firsts, min(len(firsts), NEAR_MISSES // 2))]
    yield from (build.negate(build.equal(loads[cell], build.const(value))) for cell, value in late)
    for cell, _ in late[::3]:
        values = [rest[cell] for rest in trial.rests]
        yield build.at_most(loads[cell], build.const(max(values)))
        yield build.at_most(build.const(min(values)), loads[cell])


def proofs(text, random, seen):
    trial = Trial(lower(text), budget=BUDGET)
    claimed = [one.statement.formula for one in trial.compiled.claims if isinstance(one.statement, Holds)]
    wanted = [one for one in dict.fromkeys([*claimed, *near_misses(trial, random)]) if one.reads]
    seen["games visited whole"] += trial.is_whole
    seen["games that can fault"] += bool(trial.faults)
    for is_cut, is_watched in ((True, len(text) % 2), (False, 1 - len(text) % 2)):
        with pytest.MonkeyPatch.context() as patch:
            for name in CUT_EVERYTHING if is_cut else ():
                patch.setattr(name, 0)
            for name in WIDE_ARRAYS if len(text) % 3 == is_cut else ():
                patch.setattr(name, 1)
            outcome = trial.checked_proof(wanted, random if is_watched else None)
        seen["formulas proved"] += len(outcome.held)
        seen["claims proved"] += len(set(claimed).intersection(outcome.held))
        seen["formulas not proved"] += len(outcome.unproved)
        seen["places proved"] += len(trial.sites - outcome.open_places.keys())
        seen["faults at open places"] += len(trial.faults & outcome.open_places.keys())


@pytest.mark.slow
@pytest.mark.parametrize("topics", TOPICS, ids=lambda topics: " ".join(topics) or "any")
def test_what_is_proved_is_true(topics):
    def enough(seen):
        return seen["formulas proved"] >= 10 and seen["formulas not proved"] >= 5 and seen["places proved"] >= 1

    run_trials(proofs, size_for(topics), 1, enough)


def outcome_of(expr, cells, variables):
    try:
        return evaluate(expr, cells, variables)
    except RuleFault as fault:
        return fault.site, fault.value


def idle_checks(text, random, seen):
    trial, checks = Trial(lower(text), most_steps=0), IdleChecks()
    statements = ir.walk(trial.program.setup + trial.program.turn)
    roots = [*(expr for one in statements for expr in ir.own_expressions(one)), *trial.judge.evaluated]
    positions = [any_rest(trial.judge.machine, random) for _ in range(20)]
    for expr in (one for one in nodes(*roots) if one.faults and one.work < 5_000):
        if (plain := checks.removed(expr)) is not expr:
            assert expr.low <= plain.low and plain.high <= expr.high
            seen["expressions changed"] += 1
            seen["left with a check"] += any(isinstance(one, Checked) for one in nodes(plain))
            for cells in positions:
                variables = {var: random.randint(var.low, var.high) for var in in_order(expr.variables)}
                expected = outcome_of(expr, cells, variables)
                assert outcome_of(plain, cells, variables) == expected
                seen["faults" if isinstance(expected, tuple) else "values"] += 1


@pytest.mark.slow
def test_removing_idle_checks_changes_no_value_and_no_fault():
    run_trials(
        idle_checks, RICH, 3, lambda seen: seen["expressions changed"] >= 10 and (seen["faults"] > 0 or SCALE <= 1)
    )

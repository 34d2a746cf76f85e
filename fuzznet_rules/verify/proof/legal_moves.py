"""Looks for a legal move, on terms. The search may miss one, so it can show only that there is a move."""

from collections.abc import Iterator
from itertools import islice
from math import prod
from typing import assert_never

from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.candidates import Each, Gate, Offer, Plan, Subsets, mask, plan_option
from fuzznet_rules.ir.expressions import Var
from fuzznet_rules.verify.proof.formulas import Formulas
from solver.terms import Term, Terms

EXACT_SUBSETS = 1024
"""With more combinations than this, only some subsets are tried."""


def moves_tried(option: ir.Option) -> int:
    """At most how many moves `some_move` looks at."""

    def tried(param: ir.Param) -> int:
        if param.picking:
            return len(param.picking.picks) + 1
        if param.slot.subset:
            return param.var.high + 1 if option.kind.count <= EXACT_SUBSETS else param.var.high.bit_length() + 1
        return len(param.slot.domain.values)

    return min(prod(map(tried, option.params)), option.kind.most_legal)


def some_move(option: ir.Option, formulas: Formulas) -> Term:
    """A term that implies that the option has a legal move, unless listing its moves faults. It takes each pile's
    size for the number of its cards, as it is in every real position."""
    terms = formulas.terms

    def search(plan: Plan, formulas: Formulas) -> Term:
        return terms.any(found for step in plan for found in tries(step, formulas))

    def tries(step: Offer | Gate | Each | Subsets, formulas: Formulas) -> Iterator[Term]:
        match step:
            case Offer():
                yield terms.true
            case Gate():
                if (condition := formulas.value(step.condition)) is not terms.false:
                    yield terms.all((condition, search(step.plan, formulas)))
            case Each():
                for value in step.domain.values:
                    yield search(step.plan, formulas.given(step.var, terms.const(value)))
            case Subsets():
                for condition, subset in _masks(terms, option, step.var, formulas.value(step.eligible)):
                    yield terms.all((condition, search(step.plan, formulas.given(step.var, subset))))
            case _:
                assert_never(step)

    if any(param.picking for param in option.params):
        return terms.any(
            _some_picks(option, 0, formulas, terms.all(formulas.value(one.condition) for one in option.guards))
        )
    return search(plan_option(option), formulas)


def _some_picks(option: ir.Option, at: int, formulas: Formulas, so_far: Term) -> Iterator[Term]:
    """For an option with picks: when each of the moves that are tried is legal."""
    terms = formulas.terms
    if at == len(option.params):
        yield so_far
        return
    param, tries = option.params[at], list[tuple[Term, dict[Var, Term]]]()
    if param.picking:
        tries += highest_picks(terms, param.picking, formulas)
    elif param.slot.subset:
        eligible = formulas.value(mask(param.eligible))
        tries += ((condition, {param.var: one}) for condition, one in _masks(terms, option, param.var, eligible))
    else:
        tries += ((terms.true, {param.var: terms.const(one)}) for one in param.slot.domain.values[:EXACT_SUBSETS])
    for condition, values in tries:
        inner = formulas
        for var, value in values.items():
            inner = inner.given(var, value)
        met = terms.all((so_far, condition, *(inner.value(guard.condition) for guard in param.guards)))
        if met is not terms.false:
            yield from islice(_some_picks(option, at + 1, inner, met), EXACT_SUBSETS)


def _masks(terms: Terms, option: ir.Option, var: Var, eligible: Term) -> Iterator[tuple[Term, Term]]:
    """Subsets to try, each with the condition that it is eligible: all of them, or else one of each size."""
    places = range(var.high.bit_length())
    flags = [terms.bit(eligible, place) for place in places]
    if option.kind.count <= EXACT_SUBSETS:
        for subset in range(var.high + 1):
            yield terms.all(flags[place] for place in places if subset >> place & 1), terms.const(subset)
        return
    alone = sum(param.slot.subset for param in option.params) == 1
    yield terms.true, eligible
    for size in places if alone else places[:2]:
        taken = [terms.all((flags[at], terms.lt(terms.sum(flags[:at]), terms.const(size)))) for at in places]
        yield terms.true, terms.sum(terms.mul(one, terms.const(1 << at)) for at, one in enumerate(taken))


def highest_picks(terms: Terms, picking: ir.Picking, formulas: Formulas) -> Iterator[tuple[Term, dict[Var, Term]]]:
    """For each number of picks: when there are enough to pick from, and the highest picks, which then fit."""
    total, from_the_top = formulas.value(picking.total), [terms.false]
    for supply in reversed(picking.supply):
        from_the_top.append(terms.sum((from_the_top[-1], formulas.value(supply))))
    highest = [
        terms.narrow(
            terms.sum(terms.lt(terms.const(above), count) for count in from_the_top[1:]), 1, len(picking.supply)
        )
        for above in range(len(picking.picks))
    ]
    for size in range(len(picking.picks) + 1):
        values = [*highest[:size], *[terms.false] * (len(highest) - size)]
        yield terms.le(terms.const(size), total), dict(zip(picking.picks, values, strict=True))

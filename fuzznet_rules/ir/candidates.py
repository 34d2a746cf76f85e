"""Plans how to list a choice's legal moves: arguments are tried in turn, with each guard folded for the values so far.

Moves come out in the order of the options, and by ascending number within one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import prod
from typing import TypeAlias
from weakref import WeakKeyDictionary

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import Expr, Var
from fuzznet_rules.ir.scans import scan_for
from fuzznet_rules.ir.statements import Choose, Guard, Option, Param, Picking
from fuzznet_rules.ir.unrolling import FOR_PLAY, FOR_PROOFS, Scale, Unroller

UNROLLED_MOVES = 1024
"""Past this many combinations, an option's later arguments are always tried in a loop."""
_LOOPING = 4
"""The work of going round a loop once."""


@dataclass(frozen=True)
class Offer:
    move: Expr


@dataclass(frozen=True)
class Gate:
    condition: Expr
    plan: "Plan"


@dataclass(frozen=True)
class Each:
    """Runs `plan` with `var` at each value of `domain`. The variable is never the position's cell for it."""

    var: Var
    domain: Domain
    plan: "Plan"
    only_first: Var | None = None
    """How many of the values are worth trying. It is the variable of an outer loop, and at least 1."""


@dataclass(frozen=True)
class Subsets:
    """Like `Each`, for every mask within `eligible` in ascending order, the empty one first."""

    var: Var
    eligible: Expr
    plan: "Plan"


Plan: TypeAlias = tuple[Offer | Gate | Each | Subsets, ...]
_plans: WeakKeyDictionary[Option, Plan] = WeakKeyDictionary()


def plan_choice(choice: Choose) -> Plan:
    return tuple(step for option in choice.options for step in plan_option(option))


def plan_option(option: Option) -> Plan:
    """The plan that writes out the most arguments that it pays to."""
    if option not in _plans:
        sizes = [len(one.slot.domain) for one in takewhile(_can_be_written_out, option.params)]
        counts = [count for count in range(len(sizes), 0, -1) if prod(sizes[:count]) <= UNROLLED_MOVES]
        plans = (_written_out(option, count, prod(sizes[:count])) for count in counts)
        found = next((plan for plan in plans if plan is not None), None)
        _plans[option] = _plan(option, 0, lambda _: True) if found is None else found
    return _plans[option]


def _can_be_written_out(param: Param) -> bool:
    """A card of a pile is better found by a scan."""
    scan = scan_for(param.guards[0].condition, param.var) if param.guards and param.slot.domain.gapless else None
    return not (param.slot.subset or (scan and scan.array.shape == "pile"))


class _TooMuch(Exception):
    pass


def _written_out(option: Option, arguments: int, combinations: int) -> Plan | None:
    guards = sum(guard.condition.work for guard in option.all_guards)
    scale = Scale(FOR_PLAY, combinations * (guards + _LOOPING), combinations)

    def fits(conditions: Sequence[Expr]) -> bool:
        scale.add(*conditions)
        return scale.still_fits()

    try:
        return _plan(option, arguments, fits) if combinations * guards <= FOR_PROOFS.most_work else None
    except _TooMuch:
        return None


def _plan(option: Option, written_out: int, fits: Callable[[Sequence[Expr]], bool]) -> Plan:
    """`fits` is told the conditions that have been made for each combination of the arguments that are written out."""
    unroll, made = Unroller(FOR_PLAY), list[Expr]()

    def guarded(guards: tuple[Guard, ...], at: int, known: dict[Var, Expr], move: Expr) -> Plan:
        conditions = (build.substitute(guard.condition, known) for guard in guards)
        made.append(condition := build.every(map(unroll, conditions) if written_out else conditions))
        inner = () if condition is build.FALSE else argument(at, known, move)
        if at == written_out:
            if not fits(made):
                raise _TooMuch
            made.clear()
        if condition is build.TRUE or not (inner or condition.faults):
            return inner
        return (Gate(condition, inner),)

    def argument(at: int, known: dict[Var, Expr], move: Expr) -> Plan:
        if at == len(option.params):
            return (Offer(move),)
        param, stride = option.params[at], option.kind.strides[at]
        domain = param.slot.domain
        if param.picking:
            return picks(at, param.picking, 0, known, move)
        if at < written_out or (len(domain) == 1 and not param.slot.subset):
            values = enumerate(map(build.const, domain.values))
            cases = ((known | {param.var: value}, build.shift(move, place * stride)) for place, value in values)
            return tuple(step for case in cases for step in guarded(param.guards, at + 1, *case))
        inner = guarded(param.guards, at + 1, known, build.total((move, build.scale(digit_of(param), stride))))
        if not param.slot.subset:
            return (Each(param.var, domain, inner),)
        return (Subsets(param.var, build.substitute(mask(param.eligible), known), inner),)

    def picks(at: int, picking: Picking, taken: int, known: dict[Var, Expr], move: Expr) -> Plan:
        """The plan for stopping after `taken` picks, and then for each further pick."""
        param, blank = option.params[at], dict.fromkeys(picking.picks[taken:], build.FALSE)
        whole = build.total((move, build.scale(build.substitute(digit_of(param), blank), option.kind.strides[at])))
        stop = guarded(param.guards, at + 1, known | blank, whole)
        if not blank or not (further := picks(at, picking, taken + 1, known, move)):
            return stop
        gate = Gate(build.substitute(picking.fits[taken], known), further)
        places = Domain(NUMBER, range(1, len(param.slot.domain) + 1))
        return (*stop, Each(picking.picks[taken], places, (gate,), picking.picks[taken - 1] if taken else None))

    return guarded(option.guards, 0, {}, build.const(option.kind.base))


def plan_expressions(plan: Plan) -> Iterator[Expr]:
    for step in plan:
        if isinstance(step, Offer):
            yield step.move
            continue
        if not isinstance(step, Each):
            yield step.condition if isinstance(step, Gate) else step.eligible
        yield from plan_expressions(step.plan)


def mask(flags: tuple[Expr, ...]) -> Expr:
    return build.total(build.scale(flag, 1 << place) for place, flag in enumerate(flags))


def digit_of(param: Param) -> Expr:
    if param.picking:
        return build.total(map(build.lookup, param.slot.worths, param.picking.picks))
    return param.var if param.slot.subset else build.place(param.slot.domain, param.var)


def number_of(option: Option) -> Expr:
    """The move that the option's arguments make."""
    return build.total(map(build.scale, map(digit_of, option.params), option.kind.strides), option.kind.base)


def arguments(option: Option, move: Expr) -> dict[Var, Expr]:
    """The value of each argument of `move`, which must be one of the option's."""
    values = {}
    for param, stride in zip(option.params, option.kind.strides, strict=True):
        above = build.binary("div", build.shift(move, -option.kind.base), build.const(stride))
        is_first = above.low >= 0 and above.high < param.slot.radix
        digit = above if is_first else build.binary("mod", above, build.const(param.slot.radix))
        if not param.picking:
            values[param.var] = digit if param.slot.subset else build.nth(param.slot.domain, digit)
        for var, worth in zip(param.variables, param.slot.worths, strict=False):
            place = build.variable("place", 0, len(worth) - 2)
            values[var] = pick = build.fold("first", place, build.less(digit, build.lookup(worth[1:], place)))
            digit = build.subtract(digit, build.lookup(worth, pick))
    return values

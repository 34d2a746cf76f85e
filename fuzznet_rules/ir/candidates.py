"""Plans how to list a choice's legal moves: arguments are tried in turn, with each guard folded for the values so far.

Moves come out in the order of the options, and by ascending number within one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias
from weakref import WeakKeyDictionary

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.expressions import Expr, Var, nodes
from fuzznet_rules.ir.statements import Choose, Guard, Option, Param, Picking

UNROLLED_MOVES = 1024
"""Past this many combinations, an option's later arguments are tried in a loop."""
UNROLLED_NODES = 500_000
"""Past this many nodes, counting a copy of the guards for each combination, later arguments are tried in a loop."""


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
    if option not in _plans:
        _plans[option] = _plan(option)
    return _plans[option]


def _plan(option: Option) -> Plan:
    def guarded(guards: tuple[Guard, ...], at: int, known: dict[Var, Expr], move: Expr, room: int) -> Plan:
        condition = build.every(build.substitute(guard.condition, known) for guard in guards)
        if condition is build.FALSE:
            return ()
        inner = argument(at, known, move, room)
        if condition is build.TRUE or not (inner or condition.faults):
            return inner
        return (Gate(condition, inner),)

    def argument(at: int, known: dict[Var, Expr], move: Expr, room: int) -> Plan:
        if at == len(option.params):
            return (Offer(move),)
        param, stride = option.params[at], option.kind.strides[at]
        domain = param.slot.domain
        if param.picking:
            return picks(at, param.picking, 0, known, move)
        if not param.slot.subset and len(domain) <= room:
            return tuple(
                step
                for place, value in enumerate(domain.values)
                for step in guarded(
                    param.guards,
                    at + 1,
                    known | {param.var: build.const(value)},
                    build.shift(move, place * stride),
                    room // len(domain),
                )
            )
        inner = guarded(param.guards, at + 1, known, build.total((move, build.scale(digit_of(param), stride))), room)
        if not param.slot.subset:
            return (Each(param.var, domain, inner),)
        return (Subsets(param.var, build.substitute(mask(param.eligible), known), inner),)

    def picks(at: int, picking: Picking, made: int, known: dict[Var, Expr], move: Expr) -> Plan:
        """The plan for stopping after `made` picks, and then for each further pick."""
        param, blank = option.params[at], dict.fromkeys(picking.picks[made:], build.FALSE)
        whole = build.total((move, build.scale(build.substitute(digit_of(param), blank), option.kind.strides[at])))
        stop = guarded(param.guards, at + 1, known | blank, whole, 0)
        if not blank or not (further := picks(at, picking, made + 1, known, move)):
            return stop
        gate = Gate(build.substitute(picking.fits[made], known), further)
        places = Domain(NUMBER, range(1, len(param.slot.domain) + 1))
        return (*stop, Each(picking.picks[made], places, (gate,), picking.picks[made - 1] if made else None))

    copies = UNROLLED_NODES // max(len(nodes(*(guard.condition for guard in option.all_guards))), 1)
    return guarded(option.guards, 0, {}, build.const(option.kind.base), min(UNROLLED_MOVES, copies))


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
        digit = build.binary("mod", above, build.const(param.slot.radix))
        if not param.picking:
            values[param.var] = digit if param.slot.subset else build.nth(param.slot.domain, digit)
        for var, worth in zip(param.variables, param.slot.worths, strict=False):
            values[var] = pick = build.total(build.at_most(build.const(one), digit) for one in worth[1:])
            digit = build.subtract(digit, build.lookup(worth, pick))
    return values

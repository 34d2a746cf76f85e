"""Plans how to draw one legal move at random, where it would cost much to judge them all.

The moves that pass the cheap guards are listed, and drawn without putting back until one passes the rest. So each legal
move is as likely as any other. Only guards that can't fault are put off, so no fault goes unseen.
"""

from dataclasses import replace
from math import prod
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.idle_checks import IdleChecks
from fuzznet_rules.ir.statements import Choose, Option

DEAR = 400
"""The work of a guard that is worth putting off."""
CHEAP = 12
"""Guards up to this size are never put off ahead of a dear one."""
FEWEST_MOVES = 32


class Sampling(NamedTuple):
    rough: Choose
    tests: tuple[Expr, ...]
    """By option: what a move of `rough` must also pass."""


def _split(option: Option) -> tuple[Option, Expr]:
    if prod(one.slot.radix for one in option.params) < FEWEST_MOVES or any(one.slot.subset for one in option.params):
        return option, build.TRUE
    *earlier, last = option.params
    kept = next((at for at, guard in enumerate(last.guards) if guard.condition.work > CHEAP), len(last.guards))
    test = build.every(guard.condition for guard in last.guards[kept:])
    if test.work < DEAR or (test := IdleChecks().removed(test)).faults:
        return option, build.TRUE
    return replace(option, params=(*earlier, replace(last, guards=last.guards[:kept]))), test


def sampling_of(choice: Choose) -> Sampling | None:
    """The plan, for a player's choice that gains by one."""
    parts = [_split(option) for option in choice.options] if choice.actor.low > 0 else []
    if all(test is build.TRUE for _, test in parts):
        return None
    return Sampling(replace(choice, options=tuple(one for one, _ in parts)), tuple(test for _, test in parts))

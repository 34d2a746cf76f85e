"""Lowers an argument that is several members of a set, or several cards of a pile.

From a small set, any subset is a bit mask. Otherwise it is a few picks, so its cost depends on how many are chosen and
held, and not on how many there are in the kind.
"""

from collections.abc import Iterator, Sequence
from math import comb

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.moves import Slot
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.dependencies import dependencies_in
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Members, counted_members, known_place

_MIRRORED = {"==": "==", ">=": "<=", ">": "<"}


def _conjuncts(condition: s.Expr) -> Iterator[s.Expr]:
    if isinstance(condition, s.Binary) and condition.operator == "and":
        yield from (*_conjuncts(condition.left), *_conjuncts(condition.right))
    else:
        yield condition


def _limits(x: Evaluator, option: s.Option, binder: s.Binder, conditions: Sequence[s.Expr], env: Env) -> Iterator[int]:
    """The most that conditions such as `count(cards) <= 3` allow."""
    dependencies, arguments = dependencies_in(x.edition), option.arguments
    unbound = {one.name.text for one in arguments[arguments.index(binder) :]}
    for test in (one for condition in conditions for one in _conjuncts(condition) if isinstance(one, s.Binary)):
        sides = (test.left, test.operator, test.right), (test.right, _MIRRORED.get(test.operator), test.left)
        for count, operator, bound in sides:
            is_count = isinstance(count, s.Call) and dependencies.builtin(count) == "count"
            if not (is_count and isinstance(count, s.Call) and count.arguments[0].span.text == binder.name.text):
                continue
            if not any(name.text in unbound for name in dependencies.names(bound)):
                if operator in ("==", "<=", "<"):
                    yield x.tight(x.expr(bound, env)).high - (operator == "<")
                elif operator == "in":
                    yield x.members(bound, env).universe.high


def _ways(held: int, picks: int) -> int:
    return sum(comb(held, size) for size in range(picks + 1))


def several(
    x: Evaluator, option: s.Option, binder: s.Binder, source: Members, conditions: Sequence[s.Expr], env: Env
) -> tuple[ir.Param, Members, list[ir.Guard]]:
    universe, name, span = source.universe, binder.name.text, binder.span
    at_least_one = ("choose at least one",)
    if not (binder.size or source.copies or len(universe) > limits.SUBSET_MEMBERS) or not len(universe):
        mask = build.variable(name, 0, (1 << len(universe)) - 1)
        eligible = tuple(source.known(build.const(value)) for value in universe.values)
        chosen = Members(universe, lambda item: build.binary("bit", mask, known_place(universe, item)))
        guards = [ir.Guard(build.less(build.FALSE, mask), at_least_one, span)] if binder.subset == "some" else []
        return ir.Param(mask, Slot(universe, True), eligible, ()), chosen, guards + _sized(x, binder, build.FALSE, env)
    x.go_through(universe, span)
    copies = source.copies or source.known
    supply = tuple(copies(build.const(value)) for value in universe.values)
    held = source.size or x.tight(x.fold("sum", universe, span, copies))
    bounds = [held.high, *_limits(x, option, binder, conditions, env)]
    if binder.size:
        size = x.value(binder.size, env)
        bounds.append(size.universe.high if isinstance(size, Members) else x.tight(x.expr(binder.size, env)).high)
    wanted = max(min(bounds), 1)
    most = max(
        one for one in range(1, limits.PICKS + 1) if one == 1 or comb(len(universe) + one, one) <= limits.SUBSETS
    )
    count = min(wanted, most)
    slot = Slot(universe, True, count)
    fitting = (one for one in range(held.high, count - 1, -1) if _ways(one, count) <= limits.SUBSETS_ON_OFFER)
    room = count if wanted > most else held.high if slot.radix <= limits.SUBSETS_ON_OFFER else next(fitting, count)
    if held.low > room:
        raise limits.too_large(
            "there are too many to choose several from", room, span, "say how many, as in `1 to 3 of`"
        )
    slot = Slot(universe, True, count, min(slot.radix, _ways(room, count)))
    advice = (
        f"there are {{value}} to choose from, and at most {room} are allowed; choose fewer at once, as in `1 to 3 of`"
    )
    guards = [
        ir.Guard(build.at_most(build.checked(held, 0, room, Site("range", advice, span)), build.const(room)), (), span)
    ]

    picks = tuple(build.variable(name, 0, len(universe)) for _ in range(count))
    cards = [build.nth(universe, build.clamp(build.shift(pick, -1), 0, len(universe) - 1)) for pick in picks]
    fits = []
    for at, (pick, card) in enumerate(zip(picks, cards, strict=True)):
        in_order = build.at_most(pick, picks[at - 1]) if at else build.TRUE
        taken = build.total(build.equal(earlier, pick) for earlier in picks[:at])
        fits.append(build.every((in_order, build.less(taken, copies(card)))))
    made = [build.less(build.FALSE, pick) for pick in picks]

    def picked(item: Expr) -> list[Expr]:
        return [build.equal(pick, build.shift(known_place(universe, item), 1)) for pick in picks]

    total, each = build.total(made), tuple(zip(made, cards, strict=True))[::-1]
    if source.copies:
        chosen = counted_members(
            universe, lambda item: build.clamp(build.total(picked(item)), 0, copies(item).high), total, each
        )
    else:
        chosen = Members(universe, lambda item: build.some(picked(item)), size=total, picks=each)
    if binder.subset == "some":
        guards.append(ir.Guard(made[0], at_least_one, span))
    guards += _sized(x, binder, total, env)
    picking = ir.Picking(picks, tuple(fits), tuple(map(build.without_faults, supply)), build.without_faults(held))
    return ir.Param(build.variable(name, 0, slot.radix - 1), slot, (), (), picking=picking), chosen, guards


def _sized(x: Evaluator, binder: s.Binder, total: Expr, env: Env) -> list[ir.Guard]:
    if not binder.size:
        return []
    size, parts = x.value(binder.size, env), [binder.size]
    if isinstance(binder.size, s.Binary) and binder.size.operator == "to":
        parts = [binder.size.left, binder.size.right]
    fits = size.has(total) if isinstance(size, Members) else build.equal(total, x.expr(binder.size, env))
    words = x.text(s.Template(binder.span, ("choose ", parts[0], *([" to ", parts[1]] if parts[1:] else []))), env)
    return [ir.Guard(fits, words, binder.size.span)]

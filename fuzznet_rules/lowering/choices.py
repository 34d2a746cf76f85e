"""Lowers the head of a move: its arguments, and its guards, each placed at the first argument that can decide it."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from math import prod

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import Domain, Sort
from fuzznet_rules.ir.expressions import All, Expr, Site, Var
from fuzznet_rules.ir.moves import MoveKind, Slot
from fuzznet_rules.ir.readings import text_values
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DRAW_MOVE
from fuzznet_rules.language.checker.statements import split_requirements
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.discretion import Discretion
from fuzznet_rules.lowering.evaluator import Env
from fuzznet_rules.lowering.pictures import set_as_written
from fuzznet_rules.lowering.playtesting import Rater
from fuzznet_rules.lowering.sight import Seers
from fuzznet_rules.lowering.subsets import several
from fuzznet_rules.lowering.values import Members, Scalar, Value


class ChoiceLowerer:
    def __init__(self, declared: Declarations, strategies: list[Rater]) -> None:
        self.declared = declared
        self.x = declared.x
        self.strategies = strategies
        self.kinds: dict[tuple[str, tuple[Slot, ...]], MoveKind] = {}
        self.discretion = Discretion(declared)
        self._moves = 0
        self._deck_names: dict[str, Domain] = {}

    def noted(self, move: str) -> ir.Body:
        """Records the move, if a claim asks about it."""
        played = self.declared.layout.played.get(move)
        return (ir.Store(played, build.FALSE, build.TRUE),) if played else ()

    def offer(
        self, option: s.Option, env: Env, *, chance: bool = False, seers: Seers | None = None
    ) -> tuple[ir.Option, Env, s.Body] | None:
        """The option without its body, the names in scope there, and the body. None if it can never be legal.
        `seers` are those who see a secret move's arguments."""
        arguments: list[ir.Param] = []
        guards: list[ir.Guard] = []
        requirements, body = split_requirements(option.body)
        conditions = [*filter(None, [option.where]), *(one.condition for one in requirements)]
        sight = self.x.layout.sight
        for binder in option.arguments:
            source = self.x.members(binder.source, env)
            if not len(source.universe) and binder.subset != "any":
                return None
            value: Value
            if binder.subset:
                argument, value, own = several(self.x, option, binder, source, conditions, env)
            else:
                argument, value, own = _single(binder, source)
            for var in argument.variables:
                sight.declare(var, seers or sight.everybody)
            arguments.append(replace(argument, sources=tuple(_sources(binder, conditions))))
            guards += own
            env = env.bind(binder.name, value)
        if option.where:
            guards.append(ir.Guard(self.x.expr(option.where, env), _needs(option.where), option.where.span))
        for requirement in requirements:
            reason = self.x.text(requirement.reason, env) if requirement.reason else _needs(requirement.condition)
            guards.append(ir.Guard(self.x.expr(requirement.condition, env), reason, requirement.span))
        weight: Expr = build.TRUE
        if option.weight:
            site = Site("weight", "this chance has a weight of {value}, which is below zero", option.weight.span)
            weight = self.x.expr(option.weight, env)
            weight = build.checked(weight, 0, max(weight.high, 0), site)
            if weight.high * prod(one.slot.most_legal or one.slot.radix for one in arguments) > limits.TOTAL_WEIGHT:
                raise limits.too_large("these weights could add up to too much", limits.TOTAL_WEIGHT, site.span)
            guards.append(ir.Guard(build.less(build.FALSE, weight), ("it has no chance of happening",), site.span))
        rated = [None if chance else one.rating(option, env) for one in self.strategies]
        ratings = tuple(one[0] if one else build.FALSE for one in rated)
        name, span = option.name.text, option.name.span
        if chance or not sight.is_needed:
            return self._option(name, arguments, guards, weight, ratings, span), env, body
        waiting = self.discretion.check(option, env.me, guards, list(filter(None, rated)))
        head = self._option(name, arguments, guards, weight, ratings, span, waiting)
        return self.discretion.applied(head, env.me), env, body

    def draw(
        self, pile: str, cards: Domain, copies: Callable[[Expr], Expr], reason: str, span: Span
    ) -> tuple[ir.Option, Var]:
        """The chance move `draw PILE CARD`, and its card."""
        name = self._deck_names.setdefault(pile, Domain(Sort("name", ("none", pile)), range(1, 2)))
        card = build.variable("card", cards.low, cards.high)
        arguments = [
            ir.Param(build.variable("deck", 1, 1), Slot(name, False), (), ()),
            ir.Param(card, Slot(cards, False), (), ()),
        ]
        is_even = (there := copies(card)).high <= 1
        guard = ir.Guard(there if is_even else build.less(build.FALSE, there), (reason,), span)
        ratings = (build.FALSE,) * len(self.strategies)
        return self._option(DRAW_MOVE, arguments, [guard], build.TRUE if is_even else there, ratings, span), card

    def _option(
        self,
        name: str,
        arguments: list[ir.Param],
        guards: list[ir.Guard],
        weight: Expr,
        ratings: tuple[Expr, ...],
        span: Span,
        waiting: Container[ir.Guard] = (),
    ) -> ir.Option:
        slots = tuple(one.slot for one in arguments)
        if (name, slots) not in self.kinds:
            kind, what = MoveKind(name, slots, self._moves), "this move has too many combinations of arguments"
            if sum(slot.picks for slot in slots) > 2 * limits.PICKS:
                raise limits.too_large("this move can pick too many at once", 2 * limits.PICKS, span)
            if kind.most_legal > limits.CHOICE_MOVES:
                raise limits.too_large(what, limits.CHOICE_MOVES, span)
            self.kinds[name, slots], self._moves = kind, self._moves + kind.count
            if self._moves > limits.MOVE_NUMBERS:
                raise limits.too_large(what, limits.MOVE_NUMBERS, span, "say how many are chosen, as in `1 to 3 of`")
        first, *later = _hoist(guards, [one.variables for one in arguments], waiting)
        params = tuple(replace(one, guards=tuple(own)) for one, own in zip(arguments, later, strict=True))
        return ir.Option(self.kinds[name, slots], tuple(first), params, weight, ratings, (), span)


def _single(binder: s.Binder, source: Members) -> tuple[ir.Param, Scalar, list[ir.Guard]]:
    universe = source.universe
    if len(universe) > limits.COLLECTION_MEMBERS:
        raise limits.too_large("there are too many to choose from", limits.COLLECTION_MEMBERS, binder.span)
    var = build.variable(binder.name.text, universe.low, universe.high)
    reason = (ir.Shown(universe.sort, ((build.TRUE, var),)), f" is not in {_source_text(binder.source)}")
    guard = ir.Guard(source.known(var), reason, binder.span)
    return ir.Param(var, Slot(universe, False), (), ()), Scalar(var, universe.sort), [guard]


def _hoist(
    guards: Iterable[ir.Guard], variables: list[tuple[Var, ...]], waiting: Container[ir.Guard]
) -> list[list[ir.Guard]]:
    """A guard that can fault keeps its place in the order, so that those before it still protect it. So does one whose
    reason can, or that is `waiting`, and that waits for all the arguments, which the reason may use."""
    levels: list[list[ir.Guard]] = [[] for _ in range(len(variables) + 1)]
    deepest = barrier = 0
    for guard in guards:
        if guard in waiting or any(value.faults for value in text_values(guard.reason)):
            barrier = deepest = len(variables)
        for part in guard.condition.parts if isinstance(guard.condition, All) else (guard.condition,):
            if part is build.TRUE:
                continue
            level = max((at for at, own in enumerate(variables, 1) if part.variables.intersection(own)), default=0)
            level = max(level, deepest if part.faults else barrier)
            deepest, barrier = max(deepest, level), level if part.faults else barrier
            levels[level].append(ir.Guard(part, guard.reason, guard.span))
    return levels


def _sources(binder: s.Binder, conditions: Iterable[s.Expr]) -> Iterator[str]:
    yield set_as_written(binder.source)
    for one in conditions:
        if isinstance(one, s.Binary) and one.operator == "in" and one.left.span.text == binder.name.text:
            yield set_as_written(one.right)


def _source_text(expr: s.Expr) -> str:
    return f"`{' '.join(expr.span.text.split())}`"


def _needs(condition: s.Expr) -> ir.Text:
    return (f"it needs {_source_text(condition)}",)

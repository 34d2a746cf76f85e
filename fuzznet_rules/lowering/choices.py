"""Lowers the head of a move: its arguments, and its guards, each placed at the first argument that can decide it."""

from collections.abc import Iterable, Iterator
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
from fuzznet_rules.lowering.evaluator import Env
from fuzznet_rules.lowering.pictures import set_as_written
from fuzznet_rules.lowering.playtesting import Rater
from fuzznet_rules.lowering.values import Deck, Members, Scalar, Value, known_place

Argument = tuple[Var, Slot, tuple[Expr, ...]]


class ChoiceLowerer:
    def __init__(self, declared: Declarations, strategies: list[Rater]) -> None:
        self.declared = declared
        self.x = declared.x
        self.strategies = strategies
        self.kinds: dict[tuple[str, tuple[Slot, ...]], MoveKind] = {}
        self._moves = 0
        self._deck_names: dict[str, Domain] = {}

    def noted(self, move: str) -> ir.Body:
        """Records the move, if a claim asks about it."""
        played = self.declared.layout.played.get(move)
        return (ir.Store(played, build.FALSE, build.TRUE),) if played else ()

    def offer(self, option: s.Option, env: Env, *, chance: bool) -> tuple[ir.Option, Env, s.Body] | None:
        """The option without its body, the names in scope there, and the body. None if it can never be legal."""
        arguments: list[Argument] = []
        guards: list[ir.Guard] = []
        for binder in option.arguments:
            source = self.x.members(binder.source, env)
            if not len(source.universe) and binder.subset != "any":
                return None
            argument, value, guard = self._argument(binder, source)
            arguments.append(argument)
            guards.append(guard)
            env = env.bind(binder.name, value)
        if option.where:
            guards.append(ir.Guard(self.x.expr(option.where, env), _needs(option.where), option.where.span))
        requirements, body = split_requirements(option.body)
        for requirement in requirements:
            reason = self.x.text(requirement.reason, env) if requirement.reason else _needs(requirement.condition)
            guards.append(ir.Guard(self.x.expr(requirement.condition, env), reason, requirement.span))
        weight: Expr = build.TRUE
        if option.weight:
            site = Site("weight", "this chance has a weight of {value}, which is below zero", option.weight.span)
            weight = self.x.expr(option.weight, env)
            weight = build.checked(weight, 0, max(weight.high, 0), site)
            if weight.high * prod(slot.radix for _, slot, _ in arguments) > limits.TOTAL_WEIGHT:
                raise limits.too_large("these weights could add up to too much", limits.TOTAL_WEIGHT, site.span)
            guards.append(ir.Guard(build.less(build.FALSE, weight), ("it has no chance of happening",), site.span))
        ratings = tuple(build.FALSE if chance else one.rating(option, env) for one in self.strategies)
        head = self._option(option.name.text, arguments, guards, weight, ratings, option.name.span)
        conditions = [*filter(None, [option.where]), *(one.condition for one in requirements)]
        params = zip(head.params, option.arguments, strict=True)
        sourced = tuple(replace(param, sources=tuple(_sources(binder, conditions))) for param, binder in params)
        return replace(head, params=sourced), env, body

    def draw(self, deck: Deck, draw_pile: Members, span: Span) -> tuple[ir.Option, Expr]:
        """The chance move `draw DECK CARD`, and the place of the card in its deck."""
        name = self._deck_names.setdefault(deck.name, Domain(Sort("name", ("none", deck.name)), range(1, 2)))
        cards = draw_pile.universe
        card = build.variable("card", cards.low, cards.high)
        arguments: list[Argument] = [
            (build.variable("deck", 1, 1), Slot(name, False), ()),
            (card, Slot(cards, False), ()),
        ]
        guard = ir.Guard(draw_pile.known(card), ("that card is not in the draw pile",), span)
        ratings = (build.FALSE,) * len(self.strategies)
        return self._option(DRAW_MOVE, arguments, [guard], build.TRUE, ratings, span), known_place(cards, card)

    def _argument(self, binder: s.Binder, source: Members) -> tuple[Argument, Value, ir.Guard]:
        universe, name = source.universe, binder.name.text
        if not binder.subset:
            if len(universe) > limits.COLLECTION_MEMBERS:
                raise limits.too_large("there are too many to choose from", limits.COLLECTION_MEMBERS, binder.span)
            var = build.variable(name, universe.low, universe.high)
            reason = (ir.Shown(universe.sort, ((build.TRUE, var),)), f" is not in {_source_text(binder.source)}")
            guard = ir.Guard(source.known(var), reason, binder.span)
            return (var, Slot(universe, False), ()), Scalar(var, universe.sort), guard
        if len(universe) > limits.SUBSET_MEMBERS:
            raise limits.too_large("there are too many to choose several from", limits.SUBSET_MEMBERS, binder.span)
        mask = build.variable(name, 0, (1 << len(universe)) - 1)
        eligible = tuple(source.known(build.const(value)) for value in universe.values)
        chosen = Members(universe, lambda item: build.binary("bit", mask, known_place(universe, item)))
        enough = build.less(build.FALSE, mask) if binder.subset == "some" else build.TRUE
        return (mask, Slot(universe, True), eligible), chosen, ir.Guard(enough, ("choose at least one",), binder.span)

    def _option(
        self,
        name: str,
        arguments: list[Argument],
        guards: list[ir.Guard],
        weight: Expr,
        ratings: tuple[Expr, ...],
        span: Span,
    ) -> ir.Option:
        slots = tuple(slot for _, slot, _ in arguments)
        if (name, slots) not in self.kinds:
            if prod(slot.radix for slot in slots) > limits.CHOICE_MOVES:
                raise limits.too_large("this move has too many combinations of arguments", limits.CHOICE_MOVES, span)
            self.kinds[name, slots] = MoveKind(name, slots, self._moves)
            self._moves += self.kinds[name, slots].count
        first, *later = _hoist(guards, [var for var, _, _ in arguments])
        params = tuple(ir.Param(*argument, tuple(own)) for argument, own in zip(arguments, later, strict=True))
        return ir.Option(self.kinds[name, slots], tuple(first), params, weight, ratings, (), span)


def _hoist(guards: Iterable[ir.Guard], variables: list[Var]) -> list[list[ir.Guard]]:
    """A guard that can fault keeps its place in the order, so that those before it still protect it. So does one whose
    reason can, and that waits for all the arguments, which the reason may use."""
    levels: list[list[ir.Guard]] = [[] for _ in range(len(variables) + 1)]
    deepest = barrier = 0
    for guard in guards:
        if any(value.faults for value in text_values(guard.reason)):
            barrier = deepest = len(variables)
        for part in guard.condition.parts if isinstance(guard.condition, All) else (guard.condition,):
            if part is build.TRUE:
                continue
            level = max((at for at, var in enumerate(variables, 1) if var in part.variables), default=0)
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

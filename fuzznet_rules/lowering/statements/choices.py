"""Lowers the head of a move: its arguments, its guards and its ratings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from math import prod

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import Domain, Sort
from fuzznet_rules.ir.expressions import Expr, Site, Var
from fuzznet_rules.ir.moves import Slot
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DECLINE_MOVE, DRAW_MOVE
from fuzznet_rules.language.checker.statements import split_requirements
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.claims.playtesting import Rater
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions import looking_ahead
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import Members, Scalar, Value
from fuzznet_rules.lowering.looks.pictures import as_written
from fuzznet_rules.lowering.secrets.cues import Origin, WrittenOption
from fuzznet_rules.lowering.statements.guards import with_guards
from fuzznet_rules.lowering.statements.numbering import checked_kind
from fuzznet_rules.lowering.statements.subsets import several


class ChoiceLowerer:
    def __init__(self, declared: Declarations, strategies: list[Rater]) -> None:
        self.declared = declared
        self.x = declared.x
        self.strategies = strategies
        self._deck_names: dict[str, Domain] = {}

    def noted(self, move: str) -> ir.Body:
        """Records the move, if a claim asks about it."""
        played = self.declared.layout.played.get(move)
        return (ir.Store(played, build.FALSE, build.TRUE),) if played else ()

    def offer(
        self, option: s.Option, env: Env, choice: s.Choice | s.TakeAction
    ) -> tuple[WrittenOption, Env, s.Body] | None:
        """The option without its body, the names in scope there, and the body. None if it can never be legal."""
        arguments: list[ir.Param] = []
        guards: list[ir.Guard] = []
        requirements, body = split_requirements(option.body)
        conditions = [*filter(None, [option.where]), *(one.condition for one in requirements)]
        outer, chance = frozenset(env.locals), isinstance(choice, s.Choice) and choice.chance
        for binder in option.arguments:
            source = self.x.members(binder.source, env)
            if not len(source.universe) and binder.subset != "any":
                return None
            value: Value
            if binder.subset:
                argument, value, own = several(self.x, option, binder, source, conditions, env)
            else:
                argument, value, own = _single(binder, source)
            arguments.append(replace(argument, sources=tuple(_sources(binder, conditions)), name=binder.name.text))
            guards += own
            env = env.bind(binder.name, value)
        if option.where:
            guards.append(ir.Guard(self.x.expr(option.where, env), _needs(option.where), option.where.span))
        for requirement in requirements:
            reason = self.x.text(requirement.reason, env) if requirement.reason else _needs(requirement.condition)
            guards.append(
                ir.Guard(looking_ahead.requirement(self.declared, requirement, body, env), reason, requirement.span)
            )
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
        is_secret = isinstance(choice, s.Choice) and choice.secret
        is_one_player = isinstance(choice, s.Choice) and not (choice.chance or choice.together)
        is_discreet = is_one_player and (is_secret or option.name.text == DECLINE_MOVE)
        written = tuple(one[1] if one else None for one in rated)
        head = _option(option.name.text, arguments, guards, weight, ratings, option.name.span)
        return replace(head, origin=Origin(option, tuple(guards), written, outer, is_secret, is_discreet)), env, body

    def draw(
        self, pile: str, cards: Domain, copies: Callable[[Expr], Expr], reason: str, span: Span
    ) -> tuple[ir.Option, Var]:
        """The chance move `draw PILE CARD`, and its card. Everybody sees which pile is drawn from."""
        name = self._deck_names.setdefault(pile, Domain(Sort("name", ("none", pile)), range(1, 2)))
        card = build.variable("card", cards.low, cards.high)
        arguments = [
            ir.Param(build.variable("deck", 1, 1), Slot(name, False), (), (), name="deck"),
            ir.Param(card, Slot(cards, False), (), (), name="card"),
        ]
        is_even = (there := copies(card)).high <= 1
        guard = ir.Guard(there if is_even else build.less(build.FALSE, there), (reason,), span)
        ratings = (build.FALSE,) * len(self.strategies)
        option = _option(DRAW_MOVE, arguments, [guard], build.TRUE if is_even else there, ratings, span)
        return replace(option, open_arguments=frozenset([0])), card


def _option(
    name: str, arguments: list[ir.Param], guards: list[ir.Guard], weight: Expr, ratings: tuple[Expr, ...], span: Span
) -> WrittenOption:
    kind = checked_kind(name, tuple(one.slot for one in arguments), span)
    return with_guards(WrittenOption(kind, (), tuple(arguments), weight, ratings, (), span), guards)


def _single(binder: s.Binder, source: Members) -> tuple[ir.Param, Scalar, list[ir.Guard]]:
    universe = source.universe
    if len(universe) > limits.COLLECTION_MEMBERS:
        raise limits.too_large("there are too many to choose from", limits.COLLECTION_MEMBERS, binder.span)
    var = build.variable(binder.name.text, universe.low, universe.high)
    reason = (ir.Shown(universe.sort, ((build.TRUE, var),)), f" is not in {_source_text(binder.source)}")
    guard = ir.Guard(source.known(var), reason, binder.span)
    return ir.Param(var, Slot(universe, False), (), ()), Scalar(var, universe.sort), [guard]


def _sources(binder: s.Binder, conditions: Iterable[s.Expr]) -> Iterator[str]:
    yield as_written(binder.source)
    for one in conditions:
        if isinstance(one, s.Binary) and one.operator == "in" and one.left.span.text == binder.name.text:
            yield as_written(one.right)


def _source_text(expr: s.Expr) -> str:
    return f"`{quoted(expr.span)}`"


def _needs(condition: s.Expr) -> ir.Text:
    return (f"it needs {_source_text(condition)}",)

"""Finds the seats that the goal of an odds table names, as it is written and through any `let`."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import PLAYER
from fuzznet_rules.ir.expressions import Const, Expr
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import BuiltinFunction, BuiltinValue
from fuzznet_rules.language.dependencies import dependencies_in, scoped_parts
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.values import Scalar, Value

Part: TypeAlias = Literal["winning", "losing", "other"]
_UNAPPLIED = {"connected": (3,), "region": (2,), "distance": (3,), "longest_trail": (1, 3)}
_RESULTS = {BuiltinValue.WINNERS.word, BuiltinValue.IN_PLAY.word}


class NamedSeat(NamedTuple):
    written: s.Expr
    seat: Expr | None
    """The seat, or None if it can change from turn to turn."""
    part: Part
    """Whether the goal asks for the seat to be among `winners` or `in_play`, or not to be, or for something else."""


@dataclass(frozen=True, eq=False)
class _Scope:
    env: Env
    unknown: frozenset[str] = frozenset()
    """The local names that have no one value, such as a quantifier's."""
    arguments: "Mapping[str, tuple[s.Expr, _Scope]]" = field(default_factory=dict)


class _Sense(NamedTuple):
    """How the goal uses one of its parts."""

    is_logical: bool = True
    """Whether only `and`, `or`, `not` and their like lie above the part, so that `is_negated` can be trusted."""
    is_negated: bool = False
    is_result: bool = False
    compared_with: Literal["a constant", "something else"] | None = None
    """What the part is compared with, if it is one side of `==` or `!=`. `holder == p` is about `p`, and so is
    `first_player == p`."""

    @property
    def negated(self) -> "_Sense":
        return self._replace(is_negated=not self.is_negated)

    @property
    def part(self) -> Part:
        return "other" if not self.is_result else "losing" if self.is_negated else "winning"


class _Finder:
    def __init__(self, x: Evaluator, me: Expr, is_settled: Callable[[Expr], bool]) -> None:
        self._x, self._is_settled, self._dependencies = x, is_settled, dependencies_in(x.edition)
        self._top, self._done = _Scope(Env(me)), set[tuple[s.Expr, _Scope, _Sense]]()
        self._unapplied: set[s.Expr] = set()
        """Arguments that name a `let` or an attribute for a search to use, and so have no value."""
        self.found: list[NamedSeat] = []

    def _value(self, expr: s.Expr, scope: _Scope) -> Value | None:
        """The expression's value, or None if it has no one value or is in a part that these settings rule out."""
        if expr not in self._unapplied and not any(
            name.text in scope.unknown for name in self._dependencies.names(expr)
        ):
            with suppress(RulesError):
                return self._x.value(expr, scope.env)
        return None

    def _seat(self, expr: s.Expr, scope: _Scope) -> Expr | None:
        value = self._value(expr, scope)
        return value.expr if isinstance(value, Scalar) and value.sort is PLAYER else None

    def _constant(self, expr: s.Expr, scope: _Scope) -> Const | None:
        value = self._value(expr, scope)
        return value.expr if isinstance(value, Scalar) and isinstance(value.expr, Const) else None

    def _reads_result(self, expr: s.Expr, scope: _Scope) -> bool:
        names = {name.text for name in self._dependencies.names(expr)} & _RESULTS
        return any(name not in self._x.edition.rules and name not in scope.env.locals for name in names - scope.unknown)

    def visit(self, expr: s.Expr, scope: _Scope, sense: _Sense) -> None:
        if (expr, scope, sense) in self._done:
            return
        self._done.add((expr, scope, sense))
        self._x.step(expr.span)
        seat = self._seat(expr, scope)
        if isinstance(expr, s.Name) and expr.text in scope.arguments:
            self.visit(*scope.arguments[expr.text], sense)
        elif self._constant(expr, scope):
            self.found += [NamedSeat(expr, seat, sense.part)] if seat else []
        elif seat and self._is_settled(seat) and sense.compared_with != "a constant":
            self.found.append(NamedSeat(expr, seat, sense.part))
        elif seat and not sense.compared_with:
            self.found.append(NamedSeat(expr, None, sense.part))
        elif rule := self._declaration(expr, scope):
            self._visit_declaration(rule, expr, scope, sense)
        else:
            self._visit_parts(expr, scope, sense._replace(compared_with=None))

    def _declaration(self, expr: s.Expr, scope: _Scope) -> s.Definition | s.Measure | s.Team | None:
        if isinstance(expr, s.Name) and expr.text not in scope.unknown and expr.text not in scope.env.locals:
            rule = self._x.edition.rules.get(expr.text)
            return rule if isinstance(rule, s.Definition | s.Measure | s.Team) else None
        return self._dependencies.definition(expr) if isinstance(expr, s.Call) else None

    def _visit_declaration(
        self, rule: s.Definition | s.Measure | s.Team, use: s.Expr, scope: _Scope, sense: _Sense
    ) -> None:
        if isinstance(rule, s.Team):
            members, seats = self._x.members(use, scope.env), map(build.const, self._x.layout.seats.values)
            self.found += (NamedSeat(use, seat, sense.part) for seat in seats if members.has(seat) is build.TRUE)
        elif isinstance(rule, s.Definition) and rule.parameters is not None:
            names, written = (
                [one.name.text for one in rule.parameters],
                use.arguments if isinstance(use, s.Call) else (),
            )
            given = dict(zip(names, written, strict=False))  # A search supplies the last ones itself.
            values = {name: value for name, one in given.items() if (value := self._value(one, scope)) is not None}
            arguments = {name: (one, scope) for name, one in given.items()}
            self.visit(
                rule.value, _Scope(Env(scope.env.me, values), frozenset(names - values.keys()), arguments), sense
            )
        else:
            self.visit(rule.value, self._top, sense)

    def _senses(self, expr: s.Expr, scope: _Scope, sense: _Sense) -> list[tuple[s.Expr, _Sense]]:
        """The parts of an expression that have a sense worth keeping, each with that sense."""
        match expr:
            case s.Unary(operator="not"):
                return [(expr.operand, sense.negated)]
            case s.Binary(operator="and" | "or" | "+"):
                return [(expr.left, sense), (expr.right, sense)]
            case s.Binary(operator="implies"):
                return [(expr.left, sense.negated), (expr.right, sense)]
            case s.Binary(operator="==" | "!=" | "in" | "not in"):
                is_result = sense.is_logical and (sense.is_result or self._reads_result(expr, scope))
                inner = _Sense(False, sense.is_negated != (expr.operator in ("!=", "not in")), is_result)
                if expr.operator in ("==", "!="):
                    has_constant = self._constant(expr.left, scope) or self._constant(expr.right, scope)
                    inner = inner._replace(compared_with="a constant" if has_constant else "something else")
                return [(expr.left, inner), (expr.right, inner)]
            case s.Index() if sense.is_logical and self._reads_result(expr.base, scope):
                return [(expr.key, _Sense(False, sense.is_negated, True))]
            case s.Quantified(quantifier="every" | "some" | "no"):
                is_result = sense.is_logical and any(self._reads_result(one.source, scope) for one in expr.binders)
                inner = sense._replace(is_result=is_result)
                return [(expr.body, inner.negated if expr.quantifier == "no" else inner)]
            case s.Conditional():
                return [(expr.then, sense), (expr.otherwise, sense)]
            case s.SetOf():
                return [(item, sense) for item in expr.items]
            case s.Call() if self._dependencies.builtin(expr) == BuiltinFunction.TEAM_OF.word:
                return [(expr.arguments[0], sense)]
            case _:
                return []

    def _visit_parts(self, expr: s.Expr, scope: _Scope, sense: _Sense) -> None:
        senses, parts = dict(self._senses(expr, scope, sense)), list(scoped_parts(expr))
        if isinstance(expr, s.Call):
            self._unapplied.update(
                expr.arguments[at] for at in _UNAPPLIED.get(self._dependencies.builtin(expr) or "", ())
            )
        if isinstance(expr, s.Conditional) and (test := self._constant(expr.condition, scope)):
            parts = [(expr.then if test.value else expr.otherwise, ())]
        for part, binders in () if self._dependencies.builtin(expr) == BuiltinFunction.ENDED_BY.word else parts:
            inner = scope
            if bound := {binder.name.text for binder in binders}:
                arguments = {name: one for name, one in scope.arguments.items() if name not in bound}
                inner = replace(scope, unknown=scope.unknown | bound, arguments=arguments)
            self.visit(part, inner, senses.get(part, _Sense(is_logical=False)))


def named_seats(x: Evaluator, goal: s.Expr, env: Env, is_settled: Callable[[Expr], bool]) -> list[NamedSeat]:
    """The seats that the goal names, in the order that they are written. `is_settled` says whether a seat stays the
    same once set-up is over. A quantifier that goes through all the players names none of them."""
    finder = _Finder(x, env.me, is_settled)
    finder.visit(goal, _Scope(env), _Sense())
    return finder.found

"""Lowers expressions. Quantifiers are written out and definitions are put in line, so constants fold all the way."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NONE, NUMBER, PLAYER, Domain
from fuzznet_rules.ir.expressions import Const, Expr, Lookup, Site
from fuzznet_rules.ir.lowering import limits, operators
from fuzznet_rules.ir.lowering.functions import builtin_call, builtin_value
from fuzznet_rules.ir.lowering.inputs import inputs_in
from fuzznet_rules.ir.lowering.store import Moment
from fuzznet_rules.ir.lowering.values import (
    Deck,
    Members,
    RowSort,
    Scalar,
    Table,
    Value,
    as_members,
    common_sort,
    constant,
    fixed,
    flag,
    members_within,
    pick,
    place_in,
    row_place,
    select,
    table_of,
    with_none,
    within,
    words,
)
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.dependencies import calls_builtin
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.limits import too_deep
from fuzznet_rules.language.source import Span

if TYPE_CHECKING:
    from fuzznet_rules.ir.lowering.declarations import Declarations


@dataclass(slots=True)
class Env:
    """Never changed; it isn't frozen only because that is slow to make."""

    me: Expr
    locals: Mapping[str, Value] = field(default_factory=dict)
    moment: Moment = "now"

    def bind(self, name: s.Name, value: Value) -> "Env":
        return Env(self.me, {**self.locals, name.text: value}, self.moment)


class Expressions:
    def __init__(self, declared: "Declarations") -> None:
        self.declared = declared
        self._steps = 0
        self._inputs = inputs_in(declared.edition)
        self._values: dict[tuple[object, ...], Value] = {}
        self._sieves: dict[tuple[object, ...], Domain] = {}
        self._types: dict[s.Type, Domain] = {}

    def step(self, span: Span, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > limits.LOWERING_STEPS:
            raise limits.too_much_work(span)

    def go_through(self, domain: Domain, span: Span) -> None:
        """Counts a step for each value. A domain that is too large to go through is refused by whoever tries."""
        self.step(span, min(len(domain), limits.COLLECTION_MEMBERS))

    def uses_me(self, expr: s.Expr) -> bool:
        return self._inputs[expr].me

    def scalar(self, expr: s.Expr, env: Env) -> Scalar:
        value = self.value(expr, env)
        assert isinstance(value, Scalar)
        return value

    def expr(self, expr: s.Expr, env: Env) -> Expr:
        value = self.value(expr, env)
        assert isinstance(value, Scalar)
        return value.expr

    def members(self, expr: s.Expr, env: Env) -> Members:
        return as_members(self.value(expr, env), expr.span)

    def constant(self, expr: s.Expr, env: Env) -> int:
        return constant(self.expr(expr, env), expr.span)

    def domain(self, expr: s.Expr, env: Env) -> Domain:
        """A collection that is known before the game starts, and isn't empty."""
        domain = fixed(self.members(expr, env), expr.span)
        if not len(domain):
            raise error("empty-kind", "this has no members", expr.span)
        return domain

    def type_domain(self, type: s.Type) -> Domain:
        if type not in self._types:
            domain = self.domain(type.values, self.declared.top)
            self._types[type] = with_none(domain) if type.form == "optional" else domain
        return self._types[type]

    def player(self, expr: s.Expr, env: Env) -> Expr:
        return within(self.declared.layout.seats, self.expr(expr, env), "the player", expr.span)

    def bindings(
        self,
        binders: Sequence[s.Binder],
        env: Env,
        given: Expr = build.TRUE,
        test: s.Expr | None = None,
        outer: int = 1,
    ) -> Iterator[tuple[Expr, Env]]:
        """Each combination that can occur, with the condition that it does. Some that fail `test` may be left out."""
        if not binders:
            yield given, env
            return
        binder, rest = binders[0], binders[1:]
        members = self.members(binder.source, env)
        if test and members.stored and not rest and not given.faults:
            members = Members(self._sieve(binder, members.universe, test, env), members.known)
        # Refusing at once is quicker than running out of steps. With `holds`, most of the universe may be ruled out.
        combinations = outer * (len(members.universe) if members.holds is None else 1)
        if outer > 1 and combinations > limits.LOWERING_STEPS:
            raise limits.too_much_work(binder.span)
        self.go_through(members.universe, binder.span)
        for present, item in members.candidates(binder.source.span):
            condition = present if given is build.TRUE else build.every((given, present))
            if rest:
                yield from self.bindings(rest, env.bind(binder.name, item), condition, test, combinations)
            else:
                yield condition, env.bind(binder.name, item)

    def _sieve(self, binder: s.Binder, universe: Domain, test: s.Expr, env: Env) -> Domain:
        """The values that the first part of `test` doesn't rule out. It has few inputs, so the answer is reused."""
        while isinstance(test, s.Binary) and test.operator == "and":
            test = test.left
        names, me = self._inputs[test]
        key = (test, universe, env.moment, me and env.me, *(env.locals.get(n) for n in names if n != binder.name.text))
        if key not in self._sieves:
            items = (item for _, item in Members(universe).candidates(binder.source.span))
            kept = [item.expr.low for item in items if self.expr(test, env.bind(binder.name, item)) is not build.FALSE]
            self._sieves[key] = Domain.of(universe.sort, kept)
        return self._sieves[key]

    def cases(
        self, binders: Sequence[s.Binder], where: s.Expr | None, env: Env, test: s.Expr | None = None
    ) -> Iterator[tuple[Expr, Env]]:
        """`test` is a further condition, for a caller who has no use for the cases that fail it."""
        for present, inner in self.bindings(binders, env, test=where or test):
            condition = build.every((present, self.expr(where, inner))) if where else present
            if condition is not build.FALSE:
                yield condition, inner

    def instances(self, binders: Sequence[s.Binder], env: Env, where: s.Expr | None = None) -> Iterator[Env]:
        """The combinations of collections that are known before the game starts."""
        for condition, inner in self.cases(binders, where, env):
            if constant(condition, where.span if where else binders[0].span if binders else self.declared.start):
                yield inner

    def text(self, template: s.Template, env: Env) -> Text:
        return tuple(part if isinstance(part, str) else self._shown(part, env) for part in template.parts)

    def _shown(self, expr: s.Expr, env: Env) -> Shown:
        value = self.value(expr, env)
        if isinstance(value, Scalar):
            return Shown(value.sort, ((build.TRUE, value.expr),))
        assert isinstance(value, Members)
        self.go_through(value.universe, expr.span)
        return Shown(value.universe.sort, tuple((present, item.expr) for present, item in value.candidates(expr.span)))

    def argument(self, parameter: s.Parameter, expr: s.Expr, env: Env) -> Value:
        domain, given = self.type_domain(parameter.type), self.value(expr, env)
        what = f"`{parameter.name.text}`"
        if parameter.type.form != "set":
            assert isinstance(given, Scalar)
            fitted = within(domain, given.expr, what, expr.span)
            return given if fitted is given.expr and given.sort is domain.sort else Scalar(fitted, domain.sort)
        members = as_members(given, expr.span)
        values = members.universe.values
        if any(domain.find(value) < 0 for value in ((*values[:1], *values[-1:]) if domain.gapless else values)):
            if members.holds and not members.stored and domain.sort is not NUMBER:
                return members_within(domain, members, what, expr.span)  # Its universe may be only a rough bound.
            message = f"this can have members that {what} doesn't allow"
            related = ((parameter.span, f"it allows only: {words(domain)}"),)
            raise RulesError(Diagnostic("wrong-type", message, expr.span, related=related))
        return members

    def value(self, expr: s.Expr, env: Env) -> Value:
        """A value says how to read the position, not what it held, so it can be used again anywhere."""
        known = env.locals
        if type(expr) is s.Name and expr.text in known:
            return known[expr.text]
        names, me = self._inputs[expr]
        key = (expr, env.moment, me and env.me, *map(known.get, names))
        value = self._values.get(key)
        if value is None:
            self.step(expr.span)
            try:
                value = self._value(expr, env)
            except RecursionError:
                raise too_deep(expr.span) from None
            if isinstance(value, Scalar):
                limits.check_expression(value.expr, expr.span)
                if type(value.expr) is Lookup:
                    self.step(expr.span, len(value.expr.table) // 64)
            self._values[key] = value
        return value

    def _value(self, expr: s.Expr, env: Env) -> Value:
        match expr:
            case s.Binary():
                return operators.binary(self, expr, env)
            case s.Name():
                return self.declared.value(expr.text, env) or builtin_value(self.declared, expr.text, env)
            case s.Call():
                if calls_builtin(expr.name.text, self.declared.edition):
                    return builtin_call(self, expr, env)
                return self._call(expr, env)
            case s.Field():
                return self._field(expr, env)
            case s.Index():
                return self._index(expr, env)
            case s.Number():
                return Scalar(build.const(expr.value), NUMBER)
            case s.Word(word="me"):
                return Scalar(env.me, PLAYER)
            case s.Word():
                return Scalar(build.FALSE, NONE) if expr.word == "none" else flag(build.const(expr.word == "true"))
            case s.Unary():
                operand = self.expr(expr.operand, env)
                return (
                    flag(build.negate(operand)) if expr.operator == "not" else Scalar(build.scale(operand, -1), NUMBER)
                )
            case s.Conditional():
                condition = self.expr(expr.condition, env)
                if isinstance(condition, Const):
                    return self.value(expr.then if condition.value else expr.otherwise, env)
                then, otherwise = self.value(expr.then, env), self.value(expr.otherwise, env)
                if isinstance(then, Scalar) and isinstance(otherwise, Scalar):
                    return Scalar(
                        build.choose(condition, then.expr, otherwise.expr), common_sort([then.sort, otherwise.sort])
                    )
                return select(condition, [otherwise, then], expr.span)
            case s.Quantified():
                return operators.quantified(self, expr, env)
            case s.SetOf():
                return operators.set_of_items([self.scalar(item, env) for item in expr.items], expr.span)
            case s.Filter(binder=binder):
                source = self.members(binder.source, env)

                def holds(item: Expr) -> Expr:
                    if (present := source.known(item)) is build.FALSE:
                        return present
                    inner = env.bind(binder.name, Scalar(item, source.universe.sort))
                    return build.every((present, self.expr(expr.condition, inner)))

                return Members(source.universe, holds)
            case s.TableOf():
                entries: dict[int, Value] = {}
                for key, entry in zip(expr.keys, expr.values, strict=True):
                    if (number := self.constant(key, env)) in entries:
                        raise error("named-twice", "this key is in the table twice", key.span)
                    entries[number] = self.value(entry, env)
                keys = Domain.of(common_sort([self.scalar(key, env).sort for key in expr.keys]), list(entries))
                return table_of(Members(keys), [entries[key] for key in keys.values])
            case _:
                assert_never(expr)

    def apply(self, rule: s.Definition | s.Score | s.Measure, arguments: Sequence[Value], env: Env) -> Value:
        """The value of a definition."""
        names = [one.name.text for one in rule.parameters or ()] if isinstance(rule, s.Definition) else []
        return self.value(rule.value, Env(env.me, dict(zip(names, arguments, strict=True)), env.moment))

    def score(self, line: s.Score, player: Expr, moment: Moment = "now") -> Expr:
        points = self.apply(line, (), Env(player, moment=moment))
        assert isinstance(points, Scalar)
        return build.named(points.expr)

    def _call(self, call: s.Call, env: Env) -> Value:
        rule = self.declared.edition.rules[call.name.text]
        if isinstance(rule, s.Definition):
            pairs = zip(rule.parameters or (), call.arguments, strict=True)
            return self.apply(rule, [self.argument(parameter, argument, env) for parameter, argument in pairs], env)
        if isinstance(rule, s.Score):
            return Scalar(self.score(rule, self.player(call.arguments[0], env), env.moment), NUMBER)
        sort = self.declared.kind(rule).sort
        assert isinstance(sort, RowSort)
        parts = [self.expr(argument, env) for argument in call.arguments]
        if all(isinstance(part, Const) for part in parts):
            found: Expr = build.const(sort.numbers.get(tuple(part.low for part in parts), 0))
        else:
            self.step(call.span, len(sort.rows))
            found = _find_row(list(enumerate(sort.rows, 1)), parts, 0)
        site = Site("range", f"there is no such {sort.name}", call.span)
        return Scalar(build.checked(found, 1, len(sort.rows), site), sort)

    def _field(self, expr: s.Field, env: Env) -> Value:
        base = self.scalar(expr.base, env)
        if base.sort is NONE:
            raise error("fault", "this is always `none`, which has no parts", expr.base.span)
        if not isinstance(base.sort, RowSort):
            return self.declared.layout.read(self.declared.field(expr, base.expr), env.moment)
        sort, at = row_place(base, expr.base.span)
        part = sort.fields.index(expr.name.text)
        return Scalar(build.lookup(sort.columns[part], at), sort.parts[part])

    def _index(self, expr: s.Index, env: Env) -> Value:
        base, key = self.value(expr.base, env), self.expr(expr.key, env)
        match base:
            case Table():
                return base.get(key, expr.key.span)
            case Members():
                return flag(base.has(key))
            case Scalar(sort=RowSort(keys=Domain() as keys)):
                sort, at = row_place(base, expr.base.span)
                parts = [build.lookup(column, at) for column in sort.columns]
                return Scalar(pick(place_in(keys, key, "the key", expr.key.span), parts), sort.parts[0])
            case Scalar() | Deck():
                raise error("fault", "this is always `none`, which has no parts", expr.base.span)
            case _:
                assert_never(base)


def _find_row(rows: list[tuple[int, tuple[int, ...]]], parts: list[Expr], at: int) -> Expr:
    """The number of the row with these parts, or 0."""
    if at == len(parts):
        return build.const(rows[0][0] if rows else 0)
    part, groups = parts[at], dict[int, list[tuple[int, tuple[int, ...]]]]()
    for row in rows:
        if part.low <= row[1][at] <= part.high:
            groups.setdefault(row[1][at], []).append(row)
    values = Domain.of(NUMBER, list(groups))
    found = [build.FALSE, *(_find_row(groups[value], parts, at + 1) for value in values.values)]
    place = build.choose(build.member(values, part), build.shift(build.place(values, part), 1), build.FALSE)
    return pick(build.clamp(place, 0, len(groups)), found)

"""Lowers expressions. Quantifiers become folds, and definitions are put in line, so constants fold all the way."""

from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NONE, NUMBER, PLAYER, Domain, RowSort
from fuzznet_rules.ir.expressions import Const, Expr, Site
from fuzznet_rules.ir.unrolling import FOR_PLAY, Appetite
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.dependencies import calls_builtin
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions import operators
from fuzznet_rules.lowering.expressions.evaluator import Env, Evaluator
from fuzznet_rules.lowering.expressions.functions import builtin_call, builtin_value
from fuzznet_rules.lowering.expressions.squares import on_squares
from fuzznet_rules.lowering.expressions.values import (
    Deck,
    Members,
    Scalar,
    Table,
    Value,
    common_sort,
    counted_members,
    flag,
    pick,
    place_in,
    row_place,
    select,
    table_of,
)


class ExpressionLowerer(Evaluator):
    def __init__(self, rules: RuleSet, variant: Variant, appetite: Appetite | None = FOR_PLAY) -> None:
        super().__init__(rules, variant, appetite)
        self.declared = Declarations(self, variant)

    def _value(self, expr: s.Expr, env: Env) -> Value:
        match expr:
            case s.Binary(operator=">=", left=s.Call(name=s.Name(text="run")) as call) if calls_builtin(
                "run", self.edition
            ):
                wanted = self.expr(expr.right, env)
                length = on_squares(self.declared, call, env, enough=max(wanted.high, 1))
                assert isinstance(length, Scalar)
                return flag(build.negate(build.less(length.expr, wanted)))
            case s.Binary():
                return operators.binary(self, expr, env)
            case s.Name():
                return self.declared.value(expr.text, env) or builtin_value(self.declared, expr.text, env)
            case s.Call():
                if calls_builtin(expr.name.text, self.edition):
                    return builtin_call(self.declared, expr, env)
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

                if copies := source.copies:
                    return counted_members(
                        source.universe, lambda item: build.choose(holds(item), copies(item), build.FALSE)
                    )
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

    def _call(self, call: s.Call, env: Env) -> Value:
        rule = self.edition.rules[call.name.text]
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
        elif sort.by_parts:
            found = _look_up_row(sort, parts)
        else:
            self.step(call.span, len(sort.rows))
            found = _find_row(list(enumerate(sort.rows, 1)), parts, 0)
        site = Site("range", f"there is no such {sort.name}", call.span)
        return Scalar(build.checked(found, 1, len(sort.rows), site), sort)

    def _field(self, expr: s.Field, env: Env) -> Value:
        base = self.scalar(expr.base, env)
        if base.sort is NONE:
            raise error("fault", "this is always `none`, which has no parts", expr.base.span)
        if base.sort.family == "name" and self.edition.table and self.declared.table.has(base.expr):
            return self.declared.table.attribute(expr.name.text, base.expr, expr.base.span, env.moment)
        if base.sort.family == "name":
            return self.declared.attributes.of(expr.name.text).get(base.expr, expr.base.span)
        if not isinstance(base.sort, RowSort):
            return self.layout.read(self.declared.field(expr, base.expr), env.moment)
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


def _look_up_row(sort: RowSort, parts: list[Expr]) -> Expr:
    """The number of the row with these parts, or 0."""
    index: Expr = build.FALSE
    for part, span in zip(parts, sort.spans, strict=True):
        place = build.clamp(build.shift(part, -span.low), 0, len(span) - 1)
        index = build.total((build.scale(index, len(span)), place))
    is_within = build.every(map(build.member, sort.spans, parts))
    return build.choose(is_within, build.lookup(sort.by_parts, index), build.FALSE)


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

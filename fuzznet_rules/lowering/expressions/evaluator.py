"""What all of lowering can ask of an expression, in one variant. Each answer is worked out once for its inputs, and
counted against the limits. How each form of expression is lowered is left to `expressions`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NONE, NUMBER, Domain
from fuzznet_rules.ir.expressions import Expr, Lookup
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.ir.variant import Variant
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.dependencies import dependencies_in
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, error
from fuzznet_rules.language.limits import too_deep
from fuzznet_rules.language.ruleset import RuleSet
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.cell_layout import CellLayout, Moment
from fuzznet_rules.lowering.expressions.values import (
    Members,
    Scalar,
    Table,
    Value,
    as_members,
    constant,
    distinct,
    fixed,
    members_within,
    with_none,
    within,
    words,
)


@dataclass(slots=True)
class Env:
    """What names stand for. It is never changed, and isn't frozen only because that is slow to make."""

    me: Expr
    locals: Mapping[str, Value] = field(default_factory=dict)
    moment: Moment = "now"

    def bind(self, name: s.Name, value: Value) -> "Env":
        return Env(self.me, {**self.locals, name.text: value}, self.moment)


class Evaluator(ABC):
    def __init__(self, rules: RuleSet, variant: Variant) -> None:
        self.edition = rules.edition(variant.edition)
        self.start = Span(rules.sources[0], 0, 0)
        endings = len(self.edition.all(s.Ending))
        self.layout = CellLayout(variant.players, endings, self.start, has_secrets=self.edition.has_secrets)
        self.top = Env(build.load(self.layout.to_move))
        self._steps = 0
        self._inputs = dependencies_in(self.edition).inputs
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
        return self._inputs(expr)[1]

    def locals_in(self, expr: s.Expr, env: Env) -> dict[str, Value]:
        return {name: env.locals[name] for name in self._inputs(expr)[0] if name in env.locals}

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
            domain = self.domain(type.values, self.top)
            self._types[type] = with_none(domain) if type.form == "optional" else domain
        return self._types[type]

    def player(self, expr: s.Expr, env: Env) -> Expr:
        return within(self.layout.seats, self.expr(expr, env), "the player", expr.span)

    def bindings(
        self,
        binders: Sequence[s.Binder],
        env: Env,
        given: Expr = build.TRUE,
        test: s.Expr | None = None,
        outer: int = 1,
        *,
        each_copy: bool = False,
    ) -> Iterator[tuple[Expr, Env]]:
        """Each combination that can occur, with the condition that it does. Some that fail `test` may be left out."""
        if not binders:
            yield given, env
            return
        binder, rest = binders[0], binders[1:]
        members = self.members(binder.source, env)
        if test and members.stored and not rest and not given.faults:
            members = Members(self._sieve(binder, members.universe, test, env), members.known)
        cases: Iterable[tuple[Expr, Scalar]]
        if members.picks and len(members.picks) < len(members.universe):
            picks = (members if each_copy else distinct(members)).picks or ()
            cases = [(present, Scalar(item, members.universe.sort)) for present, item in picks]
        else:
            cases = (members.each_copy if each_copy else members.candidates)(binder.source.span)
        # Refusing at once is quicker than running out of steps. With `holds`, most of the universe may be ruled out.
        combinations = outer * (len(members.universe) if members.holds is None else 1)
        if outer > 1 and combinations > limits.LOWERING_STEPS:
            raise limits.too_much_work(binder.span)
        self.go_through(members.universe, binder.span)
        for present, item in cases:
            condition = present if given is build.TRUE else build.every((given, present))
            if rest:
                inner = env.bind(binder.name, item)
                yield from self.bindings(rest, inner, condition, test, combinations, each_copy=each_copy)
            else:
                yield condition, env.bind(binder.name, item)

    def _sieve(self, binder: s.Binder, universe: Domain, test: s.Expr, env: Env) -> Domain:
        """The values that the first part of `test` doesn't rule out. It has few inputs, so the answer is reused."""
        while isinstance(test, s.Binary) and test.operator == "and":
            test = test.left
        names, me = self._inputs(test)
        key = (test, universe, env.moment, me and env.me, *(env.locals.get(n) for n in names if n != binder.name.text))
        if key not in self._sieves:
            items = (item for _, item in Members(universe).candidates(binder.source.span))
            kept = [item.expr.low for item in items if self.expr(test, env.bind(binder.name, item)) is not build.FALSE]
            self._sieves[key] = Domain.of(universe.sort, kept)
        return self._sieves[key]

    def cases(
        self,
        binders: Sequence[s.Binder],
        where: s.Expr | None,
        env: Env,
        test: s.Expr | None = None,
        *,
        each_copy: bool = False,
    ) -> Iterator[tuple[Expr, Env]]:
        """The `bindings` that can meet `where`, with their conditions. `test` is a further condition, for a caller who
        has no use for the cases that fail it."""
        for present, inner in self.bindings(binders, env, test=where or test, each_copy=each_copy):
            condition = build.every((present, self.expr(where, inner))) if where else present
            if condition is not build.FALSE:
                yield condition, inner

    def instances(self, binders: Sequence[s.Binder], env: Env, where: s.Expr | None = None) -> Iterator[Env]:
        """The combinations of collections that are known before the game starts."""
        for condition, inner in self.cases(binders, where, env):
            if constant(condition, where.span if where else binders[0].span if binders else self.start):
                yield inner

    def text(self, template: s.Template, env: Env) -> Text:
        return tuple(part if isinstance(part, str) else self._shown(part, env) for part in template.parts)

    def _shown(self, expr: s.Expr, env: Env) -> Shown:
        value = self.value(expr, env)
        if isinstance(value, Scalar):
            return Shown(value.sort, ((build.TRUE, value.expr),))
        if isinstance(value, Table):
            self.go_through(value.keys.universe, expr.span)
            entries = [(present, value.get(key.expr, expr.span)) for present, key in value.keys.candidates(expr.span)]
            singles = [(present, entry) for present, entry in entries if isinstance(entry, Scalar)]
            sort = next((entry.sort for _, entry in singles if entry.sort is not NONE), NONE)
            return Shown(sort, tuple((present, entry.expr) for present, entry in singles))
        assert isinstance(value, Members)
        self.go_through(value.universe, expr.span)
        items = value.picks or tuple((present, item.expr) for present, item in value.each_copy(expr.span))
        return Shown(value.universe.sort, items)

    def argument(self, parameter: s.Parameter, expr: s.Expr, env: Env) -> Value:
        domain, given = self.type_domain(parameter.type), self.value(expr, env)
        what = f"`{parameter.name.text}`"
        if parameter.type.form not in ("set", "pile"):
            assert isinstance(given, Scalar)
            fitted = within(domain, given.expr, what, expr.span)
            return given if fitted is given.expr and given.sort is domain.sort else Scalar(fitted, domain.sort)
        members = as_members(given, expr.span)
        members, values = distinct(members) if parameter.type.form == "set" else members, members.universe.values
        if any(domain.find(value) < 0 for value in ((*values[:1], *values[-1:]) if domain.gapless else values)):
            if members.holds and not members.stored and domain.sort is not NUMBER:
                return members_within(domain, members, what, expr.span)  # Its universe may be only a rough bound.
            message = f"this can have members that {what} doesn't allow"
            related = ((parameter.span, f"it allows only: {words(domain)}"),)
            raise RulesError(Diagnostic("wrong-type", message, expr.span, related=related))
        return members

    def value(self, expr: s.Expr, env: Env) -> Value:
        """The expression's value. It says how to read the position, not what it held, so can be reused anywhere."""
        known = env.locals
        if type(expr) is s.Name and expr.text in known:
            return known[expr.text]
        names, me = self._inputs(expr)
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

    @abstractmethod
    def _value(self, expr: s.Expr, env: Env) -> Value: ...

    def apply(self, rule: s.Definition | s.Score | s.Measure, arguments: Sequence[Value], env: Env) -> Value:
        """The value of a definition."""
        names = [one.name.text for one in rule.parameters or ()] if isinstance(rule, s.Definition) else []
        return self.value(rule.value, Env(env.me, dict(zip(names, arguments, strict=True)), env.moment))

    def score(self, line: s.Score, player: Expr, moment: Moment = "now") -> Expr:
        points = self.apply(line, (), Env(player, moment=moment))
        assert isinstance(points, Scalar)
        return build.named(points.expr)

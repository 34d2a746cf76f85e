"""What all of lowering can ask of an expression, in one variant. Each answer is worked out once for its inputs, and
counted against the limits. How each form of expression is lowered is left to `expressions`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NONE, NUMBER, Domain
from fuzznet_rules.ir.expressions import Expr, FoldOperator, Lookup, Var
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.ir.unrolling import FOR_PLAY, Appetite, Unroller, joined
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

T = TypeVar("T")


@dataclass(slots=True)
class Env:
    """What names stand for. It is never changed, and isn't frozen only because that is slow to make."""

    me: Expr
    locals: Mapping[str, Value] = field(default_factory=dict)
    moment: Moment = "now"

    def bind(self, name: s.Name, value: Value) -> "Env":
        return Env(self.me, {**self.locals, name.text: value}, self.moment)


class Evaluator(ABC):
    def __init__(self, rules: RuleSet, variant: Variant, appetite: Appetite | None = FOR_PLAY) -> None:
        """With no `appetite`, only what has to be is written out."""
        self.unroller = appetite and Unroller(appetite)
        self._narrower = Unroller(FOR_PLAY._replace(keeps_scans=False))
        self._counters: dict[tuple[Span, int], list[Var]] = {}
        self._counting: set[Var] = set()
        """The variables of the folds whose bodies are being lowered."""
        self._is_writing_out = False
        self.edition = rules.edition(variant.edition)
        self.start = Span(rules.sources[0], 0, 0)
        endings = len(self.edition.all(s.Ending))
        self.layout = CellLayout(variant.players, endings, self.start, has_secrets=self.edition.has_secrets)
        self.top = Env(build.load(self.layout.to_move))
        self._steps = 0
        self._inputs = dependencies_in(self.edition).inputs
        self._values: dict[tuple[object, ...], Value] = {}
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

    def rolled_or_written_out(self, rolled: Callable[[], T], written_out: Callable[[], T], values: int) -> T:
        """Some rules can be lowered only for one value at a time, as where a set that must be fixed depends on it."""
        was_writing_out = self._is_writing_out
        if not was_writing_out or values > limits.COLLECTION_MEMBERS:
            try:
                return rolled()
            except RulesError as problem:
                if values > limits.COLLECTION_MEMBERS or "steps" in problem.diagnostics[0].message:
                    raise
        self._is_writing_out = True
        try:
            return written_out()
        finally:
            self._is_writing_out = was_writing_out

    def tight(self, expr: Expr) -> Expr:
        """The expression with as narrow an interval as is cheap to find, for where that sets a size."""
        return expr if self._counting else self._narrower(expr)

    def fold(
        self,
        operator: FoldOperator,
        domain: Domain,
        span: Span,
        body: Callable[[Expr], Expr],
        ends: tuple[Expr, Expr] | None = None,
    ) -> Expr:
        """A fold of `body` over the values of `domain`, between any `ends`. `first` gives a place in the domain."""

        def written_out() -> Expr:
            self.go_through(domain, span)
            return joined(operator, (body(build.const(value)) for value in domain.values))

        def rolled() -> Expr:
            limits.check_passes(len(domain), span)
            # Equal folds are then one node, and none hides the variable of a fold around it.
            counters = self._counters.setdefault((span, len(domain)), [])
            if (counter := next((one for one in counters if one not in self._counting), None)) is None:
                counters.append(counter := build.variable("each", 0, len(domain) - 1))
            self._counting.add(counter)
            try:
                inside = body(build.nth(domain, counter))
            finally:
                self._counting.remove(counter)
            places = ends and (build.shift(ends[0], -domain.low), build.shift(ends[1], -domain.low))
            whole = build.fold(operator, counter, inside, places)
            return self.unroller(whole) if self.unroller and not self._counting else whole

        return written_out() if len(domain) < 2 else self.rolled_or_written_out(rolled, written_out, len(domain))

    def over(
        self,
        operator: FoldOperator,
        binders: Sequence[s.Binder],
        where: s.Expr | None,
        env: Env,
        part: Callable[[Expr, Env], Expr],
        given: Expr = build.TRUE,
        absent: Expr = build.FALSE,
    ) -> Expr:
        """A fold of `part` over each combination, which is told the condition that the combination occurs. One that
        never does gives `absent`. A `sum` counts each copy of a card."""
        if not binders:
            given = build.every((given, self.expr(where, env))) if where else given
            return absent if given is build.FALSE else part(given, env)
        binder, members = binders[0], self.members(binders[0].source, env)

        def one(item: Expr, present: Expr) -> Expr:
            if (condition := present if given is build.TRUE else build.every((given, present))) is build.FALSE:
                return absent
            inner = env.bind(binder.name, Scalar(item, members.universe.sort))
            return self.over(operator, binders[1:], where, inner, part, condition, absent)

        def each_copy(item: Expr) -> Expr:
            assert members.copies
            if (copies := members.copies(item)).high <= 1:
                return one(item, copies)
            each = one(item, build.TRUE)
            if (each.low, each.high) == (0, 1):
                term = build.choose(each, copies, build.FALSE)
            else:
                term = build.binary("mul", copies, each)
            is_met = build.every((given, members.known(item)))
            return build.choose(is_met, term, build.FALSE) if term.faults or term.loops else term

        if not len(members.universe):
            return absent
        if members.finds and operator == "some":
            return members.finds(lambda item: one(item, build.TRUE))
        if members.finds and operator == "every":
            return build.negate(members.finds(lambda item: build.negate(one(item, build.TRUE))))
        if members.picks and len(members.picks) < len(members.universe):
            picks = (members if operator == "sum" else distinct(members)).picks or ()
            return joined(operator, (one(item, present) for present, item in picks))
        if operator == "sum" and members.copies:
            return self.fold(operator, members.universe, binder.span, each_copy)
        ends = members.ends if operator in ("every", "some", "sum") and not given.faults else None
        return self.fold(operator, members.universe, binder.span, lambda item: one(item, members.known(item)), ends)

    def bindings(
        self, binders: Sequence[s.Binder], env: Env, given: Expr = build.TRUE, outer: int = 1
    ) -> Iterator[tuple[Expr, Env]]:
        """Each combination that can occur, one by one, with the condition that it does."""
        if not binders:
            yield given, env
            return
        binder, members = binders[0], self.members(binders[0].source, env)
        # Refusing at once is quicker than running out of steps. With `holds`, most of the universe may be ruled out.
        combinations = outer * (len(members.universe) if members.holds is None else 1)
        if outer > 1 and combinations > limits.LOWERING_STEPS:
            raise limits.too_much_work(binder.span)
        self.go_through(members.universe, binder.span)
        for present, item in members.candidates(binder.source.span):
            condition = present if given is build.TRUE else build.every((given, present))
            yield from self.bindings(binders[1:], env.bind(binder.name, item), condition, combinations)

    def cases(self, binders: Sequence[s.Binder], where: s.Expr | None, env: Env) -> Iterator[tuple[Expr, Env]]:
        """The `bindings` that can meet `where`, with their conditions."""
        for present, inner in self.bindings(binders, env):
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
        key = (expr, env.moment, not self._counting, me and env.me, *map(known.get, names))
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

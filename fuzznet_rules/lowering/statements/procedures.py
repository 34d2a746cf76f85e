"""Lowers the use of a procedure or an event: as a call if it is recursive, or large and used often, or else in line.

In a game with secrets only recursion makes a call, since who can tell what is worked out for each use apart.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Site, Var
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.calls import CallGraph
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import Scalar, Value, as_members, cards_of, set_of
from fuzznet_rules.lowering.statements.place import LowerBlock, Place
from fuzznet_rules.lowering.statements.writing import StatementWriter, scope, when

IN_LINE = 2_000
"""The nodes of syntax that the uses of one procedure may come to, after which it is called."""
ALWAYS_IN_LINE = 30
"""A procedure with no more nodes than this is smaller than a call."""


class ProcedureLowerer:
    def __init__(self, writer: StatementWriter, calls: CallGraph, block: LowerBlock, branch: LowerBlock) -> None:
        self._writer, self._x, self._calls, self._block, self._branch = writer, writer.x, calls, block, branch
        self._routines: dict[tuple[s.Procedure, bool], ir.Routine] = {}
        self._written = Counter[s.Procedure]()
        self._open: list[s.Procedure] = []

    def use(self, call: s.Call, at: Place, *, in_setup: bool) -> ir.Body:
        x, writer, out = self._x, self._writer, list[ir.Statement]()
        procedure = x.edition.rules[call.name.text]
        assert isinstance(procedure, s.Procedure)
        inner, values = at.elsewhere(), list[Value]()
        for parameter, argument in zip(procedure.parameters, call.arguments, strict=True):
            values.append(writer.hold(x.argument(parameter, argument, at.env), parameter.name, out))
            inner = inner.bind(parameter.name, values[-1], at.argument(argument))
        if self._calls.is_recursive(procedure):
            message = f"procedures or events have led back to themselves more than {limits.CALL_DEPTH} deep"
            deeper = build.checked(build.shift(at.depth, 1), 1, limits.CALL_DEPTH, Site("limit", message, call.span))
            inner = replace(inner, depth=writer.keep(deeper, "depth", out))
        if not self._is_called(procedure):
            self._written[procedure] += self._calls.weight(procedure)
            return (*out, *self._body(procedure, inner))
        if inner.arguments and x.layout.sight.is_needed:
            self._check_no_card_is_hidden(procedure, call)
        passed = (at.env.me, inner.depth, *self._flat(procedure, values))
        return (*out, ir.Call(self._routine(procedure, in_setup), passed))

    def _is_called(self, procedure: s.Procedure) -> bool:
        if not self._calls.reached(procedure).isdisjoint(self._open):
            return True
        is_large = self._calls.weight(procedure) > ALWAYS_IN_LINE and self._written[procedure] > IN_LINE
        return is_large and not self._x.layout.sight.is_needed

    def _body(self, procedure: s.Procedure, at: Place) -> ir.Body:
        self._open.append(procedure)
        try:
            return self._answers(procedure, at) if isinstance(procedure, s.Event) else self._block(procedure.body, at)
        finally:
            self._open.pop()

    def _answers(self, event: s.Event, at: Place) -> ir.Body:
        """Whether a rule applies is asked when the event comes to it."""
        x, out, label = self._x, list[ir.Statement](), next(self._writer.labels)

        def conditions(answer: s.Answer) -> Iterator[Expr]:
            for parameter, written in zip(event.parameters, answer.values, strict=False):
                given, wanted = x.expr(parameter.name, at.env), x.value(written, at.env)
                is_single = isinstance(wanted, Scalar)
                yield (
                    build.equal(given, x.expr(written, at.env)) if is_single else x.members(written, at.env).has(given)
                )
            if answer.where:
                yield x.expr(answer.where, at.env)

        for answer in x.edition.answers(event):
            self._writer.add(1, answer.span)
            if (applies := build.every(conditions(answer))) is not build.FALSE:
                out += when(applies, self._branch(answer.body, replace(at, event=label)))
        return scope(label, tuple(out))

    def _flat(self, procedure: s.Procedure, values: Sequence[Value]) -> Iterator[Expr]:
        """A set or a pile is passed as how many it has of each possible member."""
        for parameter, value in zip(procedure.parameters, values, strict=True):
            if isinstance(value, Scalar):
                yield value.expr
            else:
                members, domain = as_members(value, parameter.span), self._x.type_domain(parameter.type)
                yield from (build.clamp(members.amount(build.const(one)), 0, limits.CARDS) for one in domain.values)

    def _routine(self, procedure: s.Procedure, in_setup: bool) -> ir.Routine:
        if routine := self._routines.get((procedure, in_setup)):
            return routine
        me, depth = build.variable("me", 1, len(self._x.layout.seats)), build.variable("depth", 0, limits.CALL_DEPTH)
        parameters, env = list[Var]([me, depth]), Env(me)
        for one in procedure.parameters:
            domain, name, form = self._x.type_domain(one.type), one.name.text, one.type.form
            if form in ("set", "pile"):
                self._x.go_through(domain, one.span)
                own = [build.variable(name, 0, 1 if form == "set" else limits.CARDS) for _ in domain.values]
                env = env.bind(one.name, (set_of if form == "set" else cards_of)(domain, own))
            else:
                own = [build.variable(name, domain.low, domain.high)]
                env = env.bind(one.name, Scalar(own[0], domain.sort))
            parameters += own
        routine = ir.Routine(tuple(parameters), limits.CALL_DEPTH if self._calls.is_recursive(procedure) else 1)
        known, outer = dict(self._routines), self._writer.routine
        self._routines[procedure, in_setup] = self._writer.routine = routine
        try:
            routine.body = self._body(procedure, Place(env, depth=depth))
            limits.check_run(routine.body, procedure.name.span)
        except BaseException:
            self._routines = known
            raise
        finally:
            self._writer.routine = outer
        return routine

    def _check_no_card_is_hidden(self, procedure: s.Procedure, call: s.Call) -> None:
        """A move's card is veiled if it passes between hidden piles, which can't be seen through a call."""

        def is_hidden(pile: s.Expr) -> bool:
            root = s.root_of(pile)
            state = self._x.edition.rules.get(root.name.text if isinstance(root, s.Field) else root.span.text)
            return not isinstance(state, s.State) or state.seen_by != "all"

        nodes = list(self._calls.nodes_reached(procedure))
        chosen = {binder.name.text for one in nodes if isinstance(one, s.Option) for binder in one.arguments}
        passed = {one.name.text for called in self._calls.reached(procedure) for one in called.parameters}
        for one in (one for one in nodes if isinstance(one, s.Transfer) and isinstance(one.cards, s.Name)):
            name = one.cards.span.text if one.cards else ""
            is_passed = name in passed or not (name in chosen or name in self._x.edition.members)
            if is_passed and is_hidden(one.source) and is_hidden(one.target):
                message = f"this passes on a card that was chosen aloud, and `{call.name.text}` may hide it"
                raise error("secret", message, call.span, f"move the card before the call, not at line {one.span.line}")

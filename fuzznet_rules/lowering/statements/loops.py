"""Lowers `for` and `repeat`. A `for` is written out only if it makes no move, and little comes of it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Expr, Site
from fuzznet_rules.ir.idling import exits_without_move
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.calls import CallGraph
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.expressions.values import Members, Scalar
from fuzznet_rules.lowering.statements.place import LowerBlock, Place
from fuzznet_rules.lowering.statements.writing import StatementWriter, scope, when

WRITTEN_OUT = 1_500
"""The most nodes of syntax that writing a loop out may come to."""
FEW_PASSES = 12
"""In a game with secrets so many are always written out, since each pass may show something that a later rule uses."""
_TRIED_ONE_BY_ONE = 64
_PAUSING = {s.Choice, s.TakeAction, s.Refill, s.Deal, s.Peek, s.Insertion}


class LoopLowerer:
    def __init__(self, writer: StatementWriter, calls: CallGraph, block: LowerBlock) -> None:
        self._writer, self._x, self._calls, self._block = writer, writer.x, calls, block

    def repeat(self, repeat: s.Repeat, at: Place) -> ir.Body:
        writer, out = self._writer, list[ir.Statement]()
        times, label = writer.keep(self._x.tight(self._x.expr(repeat.times, at.env)), "times", out), next(writer.labels)
        if times.high > 0:
            counter = build.variable("repeat", 0, times.high - 1)
            done = when(build.at_most(times, counter), (ir.Leave(label),))
            out += scope(label, writer.loop(counter, done + self._block(repeat.body, replace(at, loop=label)), repeat))
        return tuple(out)

    def keep_repeating(self, loop: s.KeepRepeating, at: Place) -> ir.Body:
        label = next(self._writer.labels)
        goes_on = self._x.expr(loop.condition, at.env) if loop.condition else build.TRUE
        if goes_on is build.FALSE:
            return ()
        body = when(build.negate(goes_on), (ir.Leave(label),)) + self._block(loop.body, replace(at, loop=label))
        idle = self._idle_pass(loop) if None in exits_without_move(body) else None
        return scope(label, (ir.Unending(build.variable("pass", 0, 1), body, idle),))

    def _idle_pass(self, loop: s.KeepRepeating) -> Site:
        """The fault of a pass that makes no move. A loop in which no pass could make one is refused."""
        heading = loop.span.first_line
        if not self._calls.forms(loop.body) & _PAUSING:
            advice = "a loop with no limit needs a choice or a draw in it; use `repeat up to`"
            raise error("no-move", "this would go round without any move being made", heading, advice)
        phase = re.match(r"phase\s+(\w+)", heading.text)
        what = f"the phase `{phase[1]}`" if phase else "this `repeat`"
        return Site("no_move", f"{what} has gone round without any move, and didn't `stop repeating`", heading)

    def for_each(self, loop: s.For, at: Place) -> ir.Body:
        """Whether a value is a member, and meets the `where`, is asked when the loop reaches it."""
        label = next(self._writer.labels)
        return scope(label, self._from_binder(loop, 0, replace(at, loop=label)))

    def _condition(self, loop: s.For, at: Place) -> Expr:
        return self._x.expr(loop.where, at.env) if loop.where else build.TRUE

    def _from_binder(self, loop: s.For, number: int, at: Place) -> ir.Body:
        if number == len(loop.binders):
            condition = self._condition(loop, at)
            return () if condition is build.FALSE else when(condition, self._block(loop.body, at))
        binder = loop.binders[number]
        members = self._x.members(binder.source, at.env)

        def bound(item: Expr, at: Place) -> Place:
            return at.bind(binder.name, Scalar(item, members.universe.sort), at.argument(binder.source))

        def once(item: Expr, at: Place) -> ir.Body:
            def if_more_than(others: Expr, at: Place) -> ir.Body:
                is_there = build.less(others, members.copies(item)) if members.copies else members.known(item)
                return when(is_there, self._from_binder(loop, number + 1, bound(item, at)))

            if (present := members.known(item)) is build.FALSE:
                return ()
            most = members.copies(item).high if members.copies else 1
            # The last copy comes first, so each is met whether or not those before it were taken away.
            copies = self._passes(loop, range(most - 1, -1, -1), most, at, if_more_than)
            return when(present, copies) if most > 1 else copies

        values = passing = self._values(members, binder)
        if number + 1 == len(loop.binders) and len(values) <= _TRIED_ONE_BY_ONE and self._may_write_out(loop):
            passing = [one for one in values if self._condition(loop, bound(build.const(one), at)) is not build.FALSE]
        return self._passes(loop, values[::-1] if loop.reverse else values, len(passing), at, once)

    def _values(self, members: Members, binder: s.Binder) -> Sequence[int]:
        limits.check_passes(len(members.universe), binder.source.span)
        if members.holds and len(members.universe) <= _TRIED_ONE_BY_ONE:
            return [item.expr.low for _, item in members.candidates(binder.source.span)]
        return members.universe.values

    def _may_write_out(self, loop: s.For) -> bool:
        return self._x.unroller is not None and not self._calls.forms(loop.body) & _PAUSING

    def _passes(
        self, loop: s.For, values: Sequence[int], passing: int, at: Place, body: Callable[[Expr, Place], ir.Body]
    ) -> ir.Body:
        """`body` for each of the values, of which only so many are `passing` the `where`."""

        def written_out() -> ir.Body:
            self._x.step(loop.span, len(values))
            inner = replace(at, copies=at.copies * max(passing, 1))
            return tuple(statement for value in values for statement in body(build.const(value), inner))

        def rolled() -> ir.Body:
            counter = build.variable(loop.binders[-1].name.text, 0, len(values) - 1)
            if isinstance(values, range) and len(values) > _TRIED_ONE_BY_ONE:
                item = build.shift(build.scale(counter, values.step), values.start)
            else:
                item = build.lookup(tuple(values), counter)
            return self._writer.loop(counter, body(item, at), loop)

        is_small = passing * at.copies * self._calls.weight(loop.body) <= WRITTEN_OUT
        is_small |= self._x.layout.sight.is_needed and passing <= FEW_PASSES and at.copies <= FEW_PASSES**2
        if len(values) < 2 or (is_small and self._may_write_out(loop)):
            return written_out()
        if self._calls.forms(loop.body) & _PAUSING:
            return rolled()
        return self._x.rolled_or_written_out(rolled, written_out, len(values))

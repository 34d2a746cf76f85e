"""Lowers `afterwards`, `can_act` and `can_play`, as expressions about the position as it is.

The statements of a move are followed up to its first choice, and each store becomes a `_Change`. A later read of that
array is rewritten to ask about the change first. What has been rewritten reads a twin of each array, so that it is left
alone by later changes, and the twins are swapped back at the end.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, NoReturn

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Array, Expr, Fold, Load, Var, nodes
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.checker.statements import asked_afterwards, split_requirements
from fuzznet_rules.language.diagnostics import RulesError, error
from fuzznet_rules.lowering.cell_layout import Ref
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import Members, Scalar, Value, counted_members, within

_FEW_PASSES = 8
_PAUSING = s.Choice | s.TakeAction | s.Deal | s.Peek | s.Refill | s.Insertion
_UNSEEN = s.Say | s.Show | s.NextTurn


class _Change(NamedTuple):
    """For the index of a cell: whether it is changed, and to what."""

    array: Array
    at: Callable[[Expr], tuple[Expr, Expr]]


def _cannot_follow(statement: s.Node, why: str) -> RulesError:
    advice = "it follows changes to state, `let`, `if`, `as`, `for` and procedures, up to the move's first choice"
    return error("misplaced", f"`afterwards` can't look past this, {why}", statement.span.first_line, advice)


class _Foresight:
    """`goes_on` is when the statements so far have come to no choice."""

    def __init__(self, declared: Declarations) -> None:
        self._declared, self._x = declared, declared.x
        self._changes: list[_Change] = []
        self._twins: dict[Array, Array] = {}
        self._originals: dict[Array, Array] = {}
        self._open: list[s.Procedure] = []
        self.goes_on: Expr = build.TRUE

    def now(self, root: Expr) -> Expr:
        """The expression as it stands after the changes so far. Its folds get new variables, so that none hides
        another when it is put inside them."""
        done: dict[Expr, Expr] = {}

        def visit(node: Expr) -> Expr:
            if node.reads and node not in done:
                found = build.rewrite(node, visit)
                if isinstance(found, Load) and found.array not in self._originals:
                    found = self._read(found.array, found.index)
                elif isinstance(node, Fold) and isinstance(found, Fold) and found.var is node.var and found is not node:
                    var = build.variable(found.var.name, found.var.low, found.var.high)
                    found = build.fold(found.operator, var, build.substitute(found.body, {found.var: var}), found.ends)
                done[node] = found
            return done.get(node, node)

        return visit(root)

    def _read(self, array: Array, index: Expr) -> Expr:
        if array not in self._twins:
            self._twins[array] = twin = replace(array)
            self._originals[twin] = array
        found = build.load(self._twins[array], index)
        for change in (one for one in self._changes if one.array is array):
            found = build.choose(*change.at(index), found)
        return found

    def restored(self, root: Expr) -> Expr:
        done: dict[Expr, Expr] = {}

        def visit(node: Expr) -> Expr:
            if node.reads and node not in done:
                found = build.rewrite(node, visit)
                is_twin = isinstance(found, Load) and found.array in self._originals
                done[node] = (
                    build.load(self._originals[found.array], found.index)
                    if isinstance(found, Load) and is_twin
                    else found
                )
            return done.get(node, node)

        return visit(root)

    def _held(self, value: Value, statement: s.Node) -> Value:
        if isinstance(value, Scalar):
            return Scalar(self.now(value.expr), value.sort)
        if not isinstance(value, Members):
            raise _cannot_follow(statement, "since it holds a whole table")
        if value.holds is None or not len(value.universe):
            return value
        item = build.variable("member", value.universe.low, value.universe.high)
        amount = self.now((value.copies or value.known)(item))
        if value.copies:
            return counted_members(value.universe, lambda one: build.substitute(amount, {item: one}))
        return Members(value.universe, lambda one: build.substitute(amount, {item: one}))

    def follow(self, body: s.Body, env: Env, given: Expr) -> None:
        x = self._x
        for statement in body:
            if build.every((given, self.goes_on)) is build.FALSE:
                return
            x.step(statement.span, 10)
            match statement:
                case s.Let():
                    env = env.bind(statement.name, self._held(x.value(statement.value, env), statement))
                case s.Assign() | s.Include():
                    self._changes.append(self._change(statement, env, build.every((given, self.goes_on))))
                case s.Remember():
                    stores = self._declared.histories.statement(statement, env)
                    is_done = build.every((given, self.goes_on))
                    self._changes += [self._to_cell(one, is_done) for one in stores if isinstance(one, ir.Store)]
                case s.Lay():
                    self._lay(statement, env, build.every((given, self.goes_on)))
                case s.Step():
                    self.follow(statement.body, env, given)
                case s.As():
                    self.follow(statement.body, replace(env, me=self.now(x.player(statement.player, env))), given)
                case s.If():
                    branches, rest = [], given
                    for branch in (statement, *statement.chained):
                        holds = self.now(x.expr(branch.condition, env))
                        branches.append((branch.then, build.every((rest, holds))))
                        rest = build.every((rest, build.negate(holds)))
                    for block, is_taken in (*branches, (statement.otherwise, rest)):
                        self.follow(block, env, is_taken)
                case s.For():
                    self._loop(statement, env, given)
                case s.Do():
                    self._call(statement, env, given)
                case s.Control(word="do nothing"):
                    pass
                case _ if isinstance(statement, _PAUSING) or getattr(statement, "word", "") == "end the turn":
                    self.goes_on = build.every((self.goes_on, build.negate(given)))
                case _ if not isinstance(statement, _UNSEEN):
                    raise _cannot_follow(statement, "which is not a plain change of state")

    def _lay(self, lay: s.Lay, env: Env, given: Expr) -> None:
        def refuse(_: Expr) -> NoReturn:
            advice = "compare the points that are `facing` each other"
            raise error("misplaced", "`afterwards` can't tell which features this joins", lay.span, advice)

        table = self._declared.table
        changes = table.changes(lay, env, self.now)
        self._changes += [self._to_cell(store, build.every((given, holds))) for holds, store in changes]
        self._changes += [_Change(table.features, refuse)] if table.features else []

    def _call(self, statement: s.Do, env: Env, given: Expr) -> None:
        procedure, inner = self._x.edition.rules[statement.call.name.text], Env(env.me)
        assert isinstance(procedure, s.Procedure)
        if isinstance(procedure, s.Event) or procedure in self._open:
            raise _cannot_follow(statement, "which is an event, or a procedure that calls itself")
        for parameter, argument in zip(procedure.parameters, statement.call.arguments, strict=True):
            inner = inner.bind(parameter.name, self._held(self._x.argument(parameter, argument, env), statement))
        self._open.append(procedure)
        self.follow(procedure.body, inner, given)
        self._open.pop()

    def _stored(self, statement: s.Assign | s.Include, env: Env) -> tuple[Ref, Expr | None]:
        """What the statement changes, and the new value unless that is a whole set."""
        x, ref = self._x, self._declared.place(statement.target, env)
        if isinstance(statement, s.Include):
            return ref.at(x.expr(statement.item, env), statement.item.span), build.const(statement.present)
        if ref.depth < len(ref.array.axes):
            return ref, None
        value = x.expr(statement.value, env)
        if statement.operator != "=":
            value = build.total(
                (build.load(ref.array, ref.index), build.scale(value, 1 if statement.operator == "+=" else -1))
            )
        return ref, within(ref.array.domain, value, f"`{statement.target.span.text}`", statement.span)

    def _to_cell(self, store: ir.Store, given: Expr) -> _Change:
        index, new = self.now(store.index), self.now(store.value)
        return _Change(store.array, lambda at: (build.every((given, build.equal(at, index))), new))

    def _change(self, statement: s.Assign | s.Include, env: Env, given: Expr) -> _Change:
        ref, value = self._stored(statement, env)
        if value is not None:
            return self._to_cell(ir.Store(ref.array, ref.index, value), given)
        index = self.now(ref.index)
        assert isinstance(statement, s.Assign)
        members, width = self._held(self._x.members(statement.value, env), statement), build.const(len(ref.axis))
        assert isinstance(members, Members)

        def of_set(at: Expr) -> tuple[Expr, Expr]:
            is_in_row = build.equal(build.binary("div", at, width), index)
            return build.every((given, is_in_row)), members.has(build.nth(ref.axis, build.binary("mod", at, width)))

        return _Change(ref.array, of_set)

    def _loop(self, loop: s.For, env: Env, given: Expr) -> None:
        """A short loop is written out. In a long one, each pass may only change the entries for its own value."""
        x, (binder, *others) = self._x, loop.binders
        members = x.members(binder.source, env)
        universe = members.universe
        if members.copies:
            raise _cannot_follow(loop, "since it goes through a pile")

        def entered(item: Expr) -> tuple[Env, Expr]:
            inner = env.bind(binder.name, Scalar(item, universe.sort))
            fits = x.expr(loop.where, inner) if loop.where and not others else build.TRUE
            return inner, build.every((members.known(item), fits))

        if len(universe) <= _FEW_PASSES:
            for item in universe.values[::-1] if loop.reverse else universe.values:
                inner, is_met = entered(build.const(item))
                body = (replace(loop, binders=tuple(others)),) if others else loop.body
                self.follow(body, inner, build.every((given, self.now(is_met))))
            return
        place = build.variable(binder.name.text, 0, len(universe) - 1)
        inner, is_met = entered(build.nth(universe, place))
        stores = [self._stored(one, inner) for one in loop.body if isinstance(one, s.Assign | s.Include) and not others]
        cells = {ref.array: build.load(ref.array, ref.index) for ref, _ in stores}
        read = nodes(is_met, *(one for ref, value in stores for one in (ref.index, value or build.FALSE)))
        if len(cells) < len(loop.body) or any(
            isinstance(one, Load) and cells.get(one.array, one) is not one for one in read
        ):
            raise _cannot_follow(loop, "since one pass may bear on another")
        given, changes = build.every((given, self.goes_on)), []
        for ref, value in stores:
            first = build.substitute(ref.index, {place: build.FALSE})
            shifts = (
                build.substitute(ref.index, {place: build.const(at)}) is build.shift(first, at)
                for at in range(len(universe))
            )
            if value is None or not all(shifts):
                raise _cannot_follow(loop, f"since `{binder.name.text}` isn't the last key of all that it changes")
            changes.append(
                _Change(ref.array, _in_a_row(given, self.now(first), place, self.now(is_met), self.now(value)))
            )
        self._changes += changes


def _in_a_row(given: Expr, first: Expr, place: Var, is_met: Expr, value: Expr) -> Callable[[Expr], tuple[Expr, Expr]]:
    def at(index: Expr) -> tuple[Expr, Expr]:
        offset = build.subtract(index, first)
        known = {place: build.clamp(offset, 0, place.high)}
        is_in_row = build.at_most(build.FALSE, offset), build.at_most(offset, build.const(place.high))
        return build.every((given, *is_in_row, build.substitute(is_met, known))), build.substitute(value, known)

    return at


def requirement(declared: Declarations, required: s.Require, body: s.Body, env: Env) -> Expr:
    """Whether the requirement is met. `body` is what the move does."""
    if (condition := asked_afterwards(required, declared.edition)) is None:
        return declared.x.expr(required.condition, env)
    ahead = _Foresight(declared)
    single = {name: one for name, one in env.locals.items() if isinstance(one, Scalar)}
    held = {name: Scalar(ahead.now(one.expr), one.sort) for name, one in single.items()}
    ahead.follow(body, inner := Env(ahead.now(env.me), {**env.locals, **held}), build.TRUE)
    return ahead.restored(ahead.now(declared.x.expr(condition, inner)))


def _is_legal(declared: Declarations, option: s.Option, given: Expr, env: Env) -> Expr:
    requirements, body = split_requirements(option.body)
    return build.every((given, *(requirement(declared, one, body, env) for one in requirements)))


def _actor(declared: Declarations, call: s.Call, env: Env, options: Sequence[s.Option]) -> Env:
    name = call.name.text
    if env.moment != "now":
        raise error("misplaced", f"`{name}` can't be used inside `before`", call.span, "keep it in a `note`")
    if several := next((one for option in options for one in option.arguments if one.subset), None):
        raise error("misplaced", f"`{name}` can't look through a choice of several at once", several.span)
    return Env(declared.x.player(call.arguments[0], env))


def can_act(declared: Declarations, call: s.Call, env: Env) -> Expr:
    inner = _actor(declared, call, env, options := [action.option for action in declared.edition.all(s.Action)])
    over = partial(declared.x.over, "some", where=None, env=inner)
    return build.some(over(one.arguments, part=partial(_is_legal, declared, one)) for one in options)


def can_play(declared: Declarations, call: s.Call, env: Env) -> Expr:
    """It goes through the arguments as `can_act` does, so that a long formula for one isn't put in at each use."""
    x, written = declared.x, call.arguments[1]
    action = declared.edition.rules[written.name.text if isinstance(written, s.Call) else written.span.text]
    assert isinstance(action, s.Action)
    values = [x.expr(one, env) for one in (written.arguments if isinstance(written, s.Call) else ())]

    def from_argument(at: int, inner: Env) -> Expr:
        if at == len(values):
            return _is_legal(declared, action.option, build.TRUE, inner)

        def part(given: Expr, bound: Env) -> Expr:
            is_it = build.equal(x.expr(action.option.arguments[at].name, bound), values[at])
            return build.every((is_it, given, from_argument(at + 1, bound)))

        return x.over("some", action.option.arguments[at : at + 1], None, inner, part)

    return from_argument(0, _actor(declared, call, env, [action.option]))

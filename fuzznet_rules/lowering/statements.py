"""Lowers statements. Procedures are put in line, and a loop is written out unless it pauses for a move."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import FLAGS, Domain
from fuzznet_rules.ir.expressions import Array, Const, Expr, Site, Var
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DECK_PILES, DRAW_MOVE
from fuzznet_rules.language.diagnostics import Diagnostic, error
from fuzznet_rules.language.limits import too_deep
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.cell_layout import Ref
from fuzznet_rules.lowering.choices import ChoiceLowerer
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.evaluator import Env
from fuzznet_rules.lowering.functions import pile
from fuzznet_rules.lowering.narration import Narrator
from fuzznet_rules.lowering.playtesting import Rater
from fuzznet_rules.lowering.values import (
    Deck,
    Members,
    Scalar,
    Table,
    Value,
    as_members,
    place_in,
    set_of,
    table_of,
    within,
    words,
)

TURN_LABEL = 0
_PILE = {name: build.const(number) for number, name in enumerate(DECK_PILES, 1)}


@dataclass(frozen=True)
class Place:
    """Where a statement stands: the names in scope, and the label of the loop around it."""

    env: Env
    loop: int | None = None


def when(condition: Expr, then: ir.Body, otherwise: ir.Body = ()) -> ir.Body:
    if isinstance(condition, Const):
        return then if condition.value else otherwise
    return (ir.When(condition, then, otherwise),) if then or otherwise or condition.faults else ()


def scope(label: int, body: ir.Body) -> ir.Body:
    leaves = any(isinstance(inner, ir.Leave) and inner.label == label for inner in ir.walk(body))
    return (ir.Scope(label, body),) if leaves else body


def put(array: Array, value: Expr, index: int = 0) -> ir.Store:
    return ir.Store(array, build.const(index), value)


class StatementLowerer:
    """With `coverage`, each move, branch and end trigger sets a flag of its own in `visits` when play reaches it."""

    def __init__(
        self,
        declared: Declarations,
        strategies: list[Rater],
        *,
        coverage: bool = False,
        narrator: Narrator | None = None,
    ) -> None:
        self.declared = declared
        self._narrator = narrator
        self.x = declared.x
        self.choices = ChoiceLowerer(declared, strategies)
        self.visits: dict[tuple[Span, str], Array] | None = {} if coverage else None
        self.in_given = False
        self._labels = count(TURN_LABEL + 1)
        self._count = 0
        self._pausing: dict[s.Body, bool] = {}

    def visit(self, span: Span, what: str) -> ir.Body:
        if self.visits is None:
            return ()
        if (span, what) not in self.visits:
            self.visits[span, what] = self.declared.layout.add("visited", (), FLAGS, "trace")
        return (put(self.visits[span, what], build.TRUE),)

    def body(self, body: s.Body, at: Place) -> ir.Body:
        out: list[ir.Statement] = []
        for statement in body:
            self._add(1, statement.span)
            try:
                if isinstance(statement, s.Let):
                    value = self.hold(self.x.value(statement.value, at.env), statement.name, out)
                    at = replace(at, env=at.env.bind(statement.name, value))
                else:
                    out += self._statement(statement, at)
            except RecursionError:
                raise too_deep(statement.span) from None
        return tuple(out)

    def _add(self, statements: int, span: Span) -> None:
        self._count += statements
        if self._count > limits.TURN_STATEMENTS:
            advice = "each `for` is written out once for each value, and each procedure wherever it is used"
            what = "written out in full, the rules have too many statements"
            raise limits.too_large(what, limits.TURN_STATEMENTS, span, advice)

    def keep(self, expr: Expr, name: str, out: list[ir.Statement]) -> Expr:
        if not (expr.reads or expr.faults):
            return expr
        out.append(ir.Bind(var := build.variable(name, expr.low, expr.high), expr))
        return var

    def hold(self, value: Value, name: s.Name, out: list[ir.Statement], exists: Expr = build.TRUE) -> Value:
        """The value as it is now, whatever happens to the position afterwards. It is looked at only if it `exists`."""

        def keep(expr: Expr) -> Expr:
            return self.keep(build.choose(exists, expr, build.const(expr.low)), name.text, out)

        match value:
            case Scalar():
                return Scalar(keep(value.expr), value.sort)
            case Members() if value.holds is not None:
                candidates = list(value.candidates(name.span))
                self.x.go_through(value.universe, name.span)
                if not any(present.reads or present.faults for present, _ in candidates):
                    return value
                universe = Domain.of(value.universe.sort, [item.expr.low for _, item in candidates])
                return set_of(universe, [keep(present) for present, _ in candidates])
            case Table():
                self.x.go_through(value.keys.universe, name.span)
                keys = as_members(self.hold(value.keys, name, out, exists), name.span)
                entries = [
                    self.hold(value.get(key, name.span), name, out, build.every((exists, keys.known(key))))
                    for key in map(build.const, keys.universe.values)
                ]
                return table_of(keys, entries)
            case _:
                return value

    def _statement(self, statement: s.Statement, at: Place) -> ir.Body:
        x, env = self.x, at.env
        out: list[ir.Statement] = []
        match statement:
            case s.Let() | s.Require() | s.Mark():
                raise AssertionError("handled by the body, the choice or the picture")
            case s.Step():
                return self.body(statement.body, at)
            case s.Assign():
                return self._assign(statement, env)
            case s.Include():
                ref = self._target(statement.target, env).at(x.expr(statement.item, env), statement.item.span)
                return (ir.Store(ref.array, ref.index, build.const(statement.present)),)
            case s.Do(call=call):
                procedure = self.declared.edition.rules[call.name.text]
                assert isinstance(procedure, s.Procedure)
                inner = Env(env.me)
                for parameter, argument in zip(procedure.parameters, call.arguments, strict=True):
                    inner = inner.bind(
                        parameter.name, self.hold(x.argument(parameter, argument, env), parameter.name, out)
                    )
                return (*out, *self.body(procedure.body, Place(inner)))
            case s.If():
                condition = x.expr(statement.condition, env)
                then = () if condition is build.FALSE else self._branch(statement.then, at)
                return when(condition, then, () if condition is build.TRUE else self._branch(statement.otherwise, at))
            case s.For():
                label = next(self._labels)
                return scope(label, self._for(statement, 0, Place(env, label)))
            case s.Repeat():
                times, label = self.keep(x.expr(statement.times, env), "times", out), next(self._labels)
                if times.high > 0:
                    counter = build.variable("repeat", 0, times.high - 1)
                    done = when(build.at_most(times, counter), (ir.Leave(label),))
                    out += scope(
                        label, self._loop(counter, done + self.body(statement.body, Place(env, label)), statement)
                    )
                return tuple(out)
            case s.As():
                me = self.keep(x.player(statement.player, env), "me", out)
                return (*out, *self.body(statement.body, replace(at, env=replace(env, me=me))))
            case s.Choice():
                options = [(option, at) for option in statement.options]
                return self._choose(statement, options, build.FALSE if statement.chance else env.me, at)
            case s.TakeAction():
                actions = [(action.option, Place(Env(env.me))) for action in self.declared.edition.all(s.Action)]
                return self._choose(statement, actions, env.me, at)
            case s.MoveCard():
                return self._move_card(statement, env)
            case s.Refill():
                return self._refill(statement, env)
            case s.NextTurn():
                layout = self.declared.layout
                return (put(layout.to_move if self.in_given else layout.next_player, x.player(statement.player, env)),)
            case s.Say():
                return self._say(statement.wording, env, is_move=False)
            case s.Control(word="do nothing"):
                return ()
            case s.Control():
                return (ir.Leave(at.loop if statement.word == "stop repeating" and at.loop else TURN_LABEL),)
            case _:
                assert_never(statement)

    def _say(self, wording: s.Template | None, env: Env, *, is_move: bool) -> ir.Body:
        return self._narrator.say(wording, env, is_move=is_move) if self._narrator and wording else ()

    def _branch(self, body: s.Body, at: Place) -> ir.Body:
        first = next((statement for statement in body if not isinstance(statement, s.Say)), None)
        is_idle = isinstance(first, s.Control) and first.word == "do nothing"
        return (self.visit(first.span, "this branch") if first and not is_idle else ()) + self.body(body, at)

    def _loop(self, counter: Var, body: ir.Body, statement: s.Node) -> ir.Body:
        loop = ir.Loop(counter, body)
        if ir.unrolled_size((loop,)) > limits.TURN_STATEMENTS:
            what = "written out in full, this loop has too many statements"
            raise limits.too_large(what, limits.TURN_STATEMENTS, statement.span)
        return (loop,) if body else ()

    def _pauses(self, body: s.Body) -> bool:
        if body not in self._pausing:
            self._pausing[body] = self._finds_pause(body)
        return self._pausing[body]

    def _finds_pause(self, body: s.Body) -> bool:
        for node in (node for statement in body for node in s.descendants(statement)):
            called = self.declared.edition.rules[node.call.name.text] if isinstance(node, s.Do) else None
            if isinstance(node, s.Choice | s.TakeAction | s.Refill):
                return True
            if isinstance(called, s.Procedure) and self._pauses(called.body):
                return True
        return False

    def _for(self, loop: s.For, depth: int, at: Place) -> ir.Body:
        """Whether a value is a member, and meets the `where`, is asked when the loop reaches it."""
        if depth == len(loop.binders):
            condition = self.x.expr(loop.where, at.env) if loop.where else build.TRUE
            return () if condition is build.FALSE else when(condition, self.body(loop.body, at))
        binder = loop.binders[depth]
        members = self.x.members(binder.source, at.env)
        cases = list(members.candidates(binder.source.span))
        self.x.go_through(members.universe, binder.span)

        def once(present: Expr, item: Scalar) -> ir.Body:
            return when(present, self._for(loop, depth + 1, replace(at, env=at.env.bind(binder.name, item))))

        cases = cases[::-1] if loop.reverse else cases
        if len(cases) < 2 or not self._pauses(loop.body):
            return tuple(statement for case in cases for statement in once(*case))
        counter = build.variable(binder.name.text, 0, len(cases) - 1)
        item = build.lookup(tuple(item.expr.low for _, item in cases), counter)
        return self._loop(counter, once(members.known(item), Scalar(item, members.universe.sort)), loop)

    def _target(self, target: s.Expr, env: Env) -> Ref:
        if isinstance(target, s.Index):
            return self._target(target.base, env).at(self.x.expr(target.key, env), target.key.span)
        if isinstance(target, s.Field):
            return self.declared.field(target, self.x.expr(target.base, env))
        state = self.declared.edition.rules.get(target.span.text)
        if isinstance(state, s.State):
            return self.declared.ref(state)
        if not self.in_given:
            raise error("not-state", "`first_round` can be set only in a given position", target.span)
        return Ref(self.declared.layout.first_round_cell())

    def _assign(self, statement: s.Assign, env: Env) -> ir.Body:
        ref = self._target(statement.target, env)
        if ref.depth < len(ref.array.axes):
            return self.assign_set(ref, self.x.members(statement.value, env), statement.span)
        value = self.x.expr(statement.value, env)
        if statement.operator != "=":
            value = build.total(
                (build.load(ref.array, ref.index), build.scale(value, 1 if statement.operator == "+=" else -1))
            )
        what = f"`{' '.join(statement.target.span.text.split())}`"
        domain = ref.array.domain
        if isinstance(statement.value, s.Number) and statement.operator == "=" and domain.find(value.low) < 0:
            message = f"this will be a fault when it happens, because {what} can only be {words(domain)}"
            warning = Diagnostic("certain-fault", message, statement.value.span, severity="warning")
            self.declared.warnings[statement.span] = warning
        return (ir.Store(ref.array, ref.index, within(domain, value, what, statement.span)),)

    def assign_set(self, ref: Ref, members: Members, span: Span) -> ir.Body:
        out: list[ir.Statement] = []
        self._add(len(ref.axis), span)
        self.x.go_through(members.universe, span)
        ref = replace(ref, index=self.keep(ref.index, "index", out))
        for present, item in members.candidates(span):
            out += checks([build.choose(present, within(ref.axis, item.expr, "a member", span), item.expr)])
        flags = [self.keep(members.has(build.const(value)), "member", out) for value in ref.axis.values]
        return (*out, *(ir.Store(ref.array, ref.at_place(build.const(at)).index, one) for at, one in enumerate(flags)))

    def _choose(
        self, statement: s.Choice | s.TakeAction, options: list[tuple[s.Option, Place]], actor: Expr, at: Place
    ) -> ir.Body:
        def lowered() -> Iterator[ir.Option]:
            for option, place in options:
                if offer := self.choices.offer(option, place.env, chance=actor is build.FALSE):
                    head, inner, rest = offer
                    visit = self.visit(option.name.span, f"the move `{option.name.text}`")
                    opening = self.choices.noted(option.name.text) + visit
                    opening += self._say(option.wording, inner, is_move=True)
                    yield replace(head, body=opening + self.body(rest, replace(place, env=inner)))

        otherwise = None if statement.otherwise is None else self._branch(statement.otherwise, at)
        names = " or ".join(f"`{option.name.text}`" for option, _ in options) or "action"
        site = Site("no_move", f"a move must be made here, but no {names} is legal", statement.span)
        return (ir.Choose(actor, tuple(lowered()), otherwise, site),)

    def _deck(self, name: s.Name, env: Env) -> Deck:
        deck = self.x.value(name, env)
        assert isinstance(deck, Deck)
        return deck

    def _move_card(self, statement: s.MoveCard, env: Env) -> ir.Body:
        deck = self._deck(statement.deck, env)
        index = place_in(deck.array.axes[0], self.x.expr(statement.card, env), "the card", statement.card.span)
        target: Expr = _PILE[{"discard": "discards", "retire": "retired", "turn up": "face_up"}[statement.verb]]
        if statement.verb == "discard":
            cards, lies = deck.array.axes[0], build.load(deck.array, index)
            message = f"only a face-up card can be discarded from `{deck.name}`, and {{value}}"
            site = Site("discard", message, statement.span, (cards, deck.array.domain))
            which = build.total((build.scale(index, len(DECK_PILES)), lies), -1)
            refusal = build.checked(build.subtract(build.const(-1), which), target.low, target.low, site)
            target = build.choose(build.equal(lies, _PILE["face_up"]), target, refusal)
        return (ir.Store(deck.array, index, target),)

    def _refill(self, statement: s.Refill, env: Env) -> ir.Body:
        deck, label = self._deck(statement.deck, env), next(self._labels)
        if deck.face_up < 1:
            return ()
        self._add(deck.array.size, statement.span)
        piles = [build.load(deck.array, build.const(place)) for place in range(deck.array.size)]
        lying = {name: [build.equal(where, number) for where in piles] for name, number in _PILE.items()}
        full = build.at_most(build.const(deck.face_up), build.total(lying["face_up"]))
        reshuffle = tuple(
            put(deck.array, build.choose(discarded, _PILE["draw_pile"], where), place)
            for place, (where, discarded) in enumerate(zip(piles, lying["discards"], strict=True))
        )
        head, card = self.choices.draw(deck, pile(deck, "draw_pile"), statement.span)
        draw = replace(head, body=(*self.choices.noted(DRAW_MOVE), ir.Store(deck.array, card, _PILE["face_up"])))
        body = (
            *when(full, (ir.Leave(label),)),
            *when(build.negate(build.some(lying["draw_pile"])), reshuffle),
            ir.Choose(build.FALSE, (draw,), (ir.Leave(label),), Site("no_move", "no card to draw", statement.span)),
        )
        counter = build.variable("draw", 0, min(deck.face_up, deck.array.size) - 1)
        return (ir.Scope(label, self._loop(counter, body, statement)),)

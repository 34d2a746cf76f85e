"""Lowers each form of statement, or hands it to the module that does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import FLAGS, PLAYER
from fuzznet_rules.ir.expressions import Array, Expr, Site
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.calls import CallGraph
from fuzznet_rules.language.diagnostics import Diagnostic, error
from fuzznet_rules.language.limits import too_deep
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.cards.decks import DeckLowerer
from fuzznet_rules.lowering.cards.moving import PileLowerer
from fuzznet_rules.lowering.cell_layout import Ref
from fuzznet_rules.lowering.claims.playtesting import Rater
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.values import (
    Members,
    Scalar,
    within,
    words,
)
from fuzznet_rules.lowering.secrets.chosen_cards import hidden_arguments
from fuzznet_rules.lowering.secrets.contradictions import check_secret_options
from fuzznet_rules.lowering.secrets.showing import ShowLowerer
from fuzznet_rules.lowering.statements.choices import ChoiceLowerer
from fuzznet_rules.lowering.statements.loops import LoopLowerer
from fuzznet_rules.lowering.statements.narration import Narrator
from fuzznet_rules.lowering.statements.place import Place
from fuzznet_rules.lowering.statements.procedures import ProcedureLowerer
from fuzznet_rules.lowering.statements.together import Together
from fuzznet_rules.lowering.statements.writing import TURN_LABEL, StatementWriter, each, put, scope, when

NESTED_BRANCHES = 8
"""A longer chain of `else if` is laid flat, with a way out after each block."""


def _no_move(statement: s.Node, options: Sequence[s.Option]) -> Site:
    names = " or ".join(f"`{option.name.text}`" for option in options) or "action"
    return Site("no_move", f"a move must be made here, but no {names} is legal", statement.span)


class StatementLowerer:
    """Lowers statements. With `coverage`, each move, branch and end trigger sets its flag in `visits` when reached."""

    def __init__(
        self,
        declared: Declarations,
        strategies: list[Rater],
        *,
        coverage: bool = False,
        narrator: Narrator | None = None,
    ) -> None:
        self.declared = declared
        self.narrator = narrator
        self.x = declared.x
        self.choices = ChoiceLowerer(declared, strategies)
        self.visits: dict[tuple[Span, str], Array] | None = {} if coverage else None
        self.in_given = False
        self.in_setup = False
        self.writer = StatementWriter(declared)
        self.showing = ShowLowerer(self.writer, is_narrated=bool(narrator))
        self._piles = PileLowerer(self.writer, self.choices, self.showing)
        self._decks, calls = DeckLowerer(self.writer, self.choices), CallGraph(declared.edition)
        self._together = Together(self.writer, self.choices, self.showing, calls)
        self._loops = LoopLowerer(self.writer, calls, self.body)
        self._procedures = ProcedureLowerer(self.writer, calls, self.body, self._branch)

    def visit(self, span: Span, what: str) -> ir.Body:
        if self.visits is None:
            return ()
        if (span, what) not in self.visits:
            self.visits[span, what] = self.declared.layout.add("visited", (), FLAGS, "trace")
        return (put(self.visits[span, what], build.TRUE),)

    def body(self, body: s.Body, at: Place) -> ir.Body:
        out, in_use = list[ir.Statement](), len(self.writer.in_use)
        for number, statement in enumerate(body, 1):
            self.writer.add(1, statement.span)
            try:
                if isinstance(statement, s.Let):
                    value = self.writer.hold(self.x.value(statement.value, at.env), statement.name, out)
                    at = at.bind(statement.name, value, at.argument(statement.value))
                elif isinstance(statement, s.Deal):
                    out += self._piles.deal(statement, at.env, partial(self._rest, body[number:], at))
                    if statement.name:
                        break
                else:
                    before = len(self.writer.in_use)
                    out += self.writer.released(self._statement(statement, at), before)
            except RecursionError:
                raise too_deep(statement.span) from None
        return self.writer.released(tuple(out), in_use)

    def _rest(self, body: s.Body, at: Place, env: Env) -> ir.Body:
        return self.body(body, replace(at, env=env))

    def _statement(self, statement: s.Statement, at: Place) -> ir.Body:
        x, env = self.x, at.env
        out: list[ir.Statement] = []
        match statement:
            case s.Let() | s.Deal() | s.Require() | s.Mark():
                raise AssertionError("handled by the body, the choice or the picture")
            case s.Step():
                return self.body(statement.body, at)
            case s.Assign():
                return self._assign(statement, env)
            case s.Include():
                ref = self._target(statement.target, env).at(x.expr(statement.item, env), statement.item.span)
                return (ir.Store(ref.array, ref.index, build.const(statement.present)),)
            case s.Do():
                return self._procedures.use(statement.call, at, in_setup=self.in_setup)
            case s.If():
                return self._conditional(statement, at)
            case s.For():
                return self._loops.for_each(statement, at)
            case s.Repeat():
                return self._loops.repeat(statement, at)
            case s.KeepRepeating():
                return self._loops.keep_repeating(statement, at)
            case s.As():
                me = self.writer.keep(x.player(statement.player, env), "me", out)
                return (*out, *self.body(statement.body, replace(at, env=replace(env, me=me))))
            case s.Choice(together=True):
                return self._together.lowered(
                    statement, env, _no_move(statement, statement.options), partial(self._chosen, at)
                )
            case s.Choice():
                options = [(option, at) for option in statement.options]
                return self._choose(statement, options, build.FALSE if statement.chance else env.me, at)
            case s.TakeAction():
                actions = [(action.option, at.elsewhere()) for action in self.declared.edition.all(s.Action)]
                return self._choose(statement, actions, env.me, at)
            case s.MoveCard():
                return self._decks.move_card(statement, env)
            case s.Remember():
                return self.declared.histories.statement(statement, env)
            case s.Lay():
                table = self.declared.table
                changes = list(table.changes(statement, env, lambda value: self.writer.keep(value, "tile", out)))
                return (*out, *(one for holds, store in changes for one in when(holds, (store,))), *table.joining())
            case s.Refill():
                return self._decks.refill(statement, env)
            case s.NextTurn():
                layout, player = self.declared.layout, x.player(statement.player, env)
                if layout.seating and layout.seating.first and self.in_setup and not self.in_given:
                    told = self.announce(build.load(layout.seating.first), "is to go first", statement.span)
                    return (put(layout.seating.first, player), *told)
                return (put(layout.to_move if self.in_given else layout.next_player, player),)
            case s.Reseat() | s.ReversePlay():
                return self._reseat(statement, env)
            case s.Insertion():
                return self._piles.insertion(statement, env, at.argument(statement.cards))
            case s.Transfer():
                return self._piles.transfer(statement, env, at.argument(statement.cards))
            case s.PassRound():
                return self._piles.pass_round(statement, env)
            case s.Peek():
                return self._piles.peek(statement, env)
            case s.Show():
                return self.showing.statement(statement, env)
            case s.Say():
                return self.showing.say(statement.wording, env, is_move=False)
            case s.Control(word="do nothing"):
                return ()
            case s.Control():
                label = {"stop repeating": at.loop, "stop the event": at.event}.get(statement.word)
                return (ir.Leave(label or TURN_LABEL),)
            case _:
                assert_never(statement)

    def announce(self, seat: Expr, words: str, span: Span) -> ir.Body:
        """Tells everybody about the order of play."""
        text: ir.Text = (ir.Shown(PLAYER, ((build.TRUE, seat),)), f" {words}")
        return self.showing.announce(text, span)

    def _reseat(self, statement: s.Reseat | s.ReversePlay, env: Env) -> ir.Body:
        seating, verb = self.declared.layout.seating, statement.verb if isinstance(statement, s.Reseat) else ""
        array = seating and (seating.skipped if verb == "skip" else seating.eliminated if verb else seating.reversed)
        if not array:
            raise error("misplaced", "no rule of this edition does this, so a position can't have it", statement.span)
        if isinstance(statement, s.ReversePlay):
            return (put(array, build.negate(build.load(array))),)
        return (
            ir.Store(array, build.shift(self.x.player(statement.player, env), -1), build.const(verb != "bring back")),
        )

    def _chosen(self, at: Place, chosen: tuple[s.Option, ir.Option] | None, body: s.Body, env: Env) -> ir.Body:
        """The block of a move, or of `otherwise`."""
        if chosen is None:
            return self._branch(body, replace(at, env=env))
        name, own = chosen[0].name, {one.name: one.var for one in chosen[1].params}
        at = replace(at, env=env, arguments={**at.arguments, **own})
        return self.visit(name.span, f"the move `{name.text}`") + self.body(body, at)

    def _branch(self, body: s.Body, at: Place) -> ir.Body:
        first = next((statement for statement in body if not isinstance(statement, s.Say)), None)
        is_idle = isinstance(first, s.Control) and first.word == "do nothing"
        return (self.visit(first.span, "this branch") if first and not is_idle else ()) + self.body(body, at)

    def _conditional(self, statement: s.If, at: Place) -> ir.Body:
        branches: list[tuple[ir.Body, Expr, ir.Body]] = []
        for branch in (statement, *statement.chained):
            reached = () if branch is statement else self.visit(branch.span, "this branch")
            condition = self.x.expr(branch.condition, at.env)
            branches.append((reached, condition, () if condition is build.FALSE else self._branch(branch.then, at)))
            if condition is build.TRUE:
                break
        rest = () if branches[-1][1] is build.TRUE else self._branch(statement.otherwise, at)
        if len(branches) > NESTED_BRANCHES:
            leave = ir.Leave(next(self.writer.labels))
            tests = (one for reached, test, then in branches for one in (*reached, *when(test, (*then, leave))))
            return scope(leave.label, (*tests, *rest))
        for reached, condition, then in reversed(branches):
            rest = reached + when(condition, then, rest)
        return rest

    def _target(self, target: s.Expr, env: Env) -> Ref:
        if not isinstance(target, s.Name) or isinstance(self.declared.edition.rules.get(target.text), s.State):
            return self.declared.place(target, env)
        if not self.in_given:
            raise error("not-state", "`first_round` can be set only in a given position", target.span)
        return Ref(self.declared.layout.first_round_cell())

    def _assign(self, statement: s.Assign, env: Env) -> ir.Body:
        ref = self._target(statement.target, env)
        if ref.depth < len(ref.array.axes):
            out: list[ir.Statement] = []
            stores = self.set_stores(ref, self.x.members(statement.value, env), statement.span, out)
            return (*out, *stores)
        value = self.x.expr(statement.value, env)
        if statement.operator != "=":
            value = build.total(
                (build.load(ref.array, ref.index), build.scale(value, 1 if statement.operator == "+=" else -1))
            )
        what = f"`{quoted(statement.target.span)}`"
        domain = ref.array.domain
        if isinstance(statement.value, s.Number) and statement.operator == "=" and domain.find(value.low) < 0:
            message = f"this will be a fault when it happens, because {what} can only be {words(domain)}"
            warning = Diagnostic("certain-fault", message, statement.value.span, severity="warning")
            self.declared.warnings[statement.span] = warning
        return (ir.Store(ref.array, ref.index, within(domain, value, what, statement.span)),)

    def set_stores(self, ref: Ref, members: Members, span: Span, out: list[ir.Statement]) -> ir.Body:
        """Stores that give a set those members, which the statements that are added to `out` work out first."""
        ref, axis = replace(ref, index=self.writer.keep(ref.index, "index", out)), ref.axis
        if not len(members.universe):
            return ir.fill(ref.array, ref.at_place(build.FALSE).index, len(axis), 0)

        def fits(item: Expr) -> Expr:
            return build.choose(members.known(item), within(axis, item, "a member", span), item)

        out += checks([self.x.fold("max", members.universe, span, fits)])
        flags = self.writer.keep_each(len(axis), lambda at: members.has(build.nth(axis, at)), "member", span, out)
        return each(len(axis), lambda at: [ir.Store(ref.array, ref.at_place(at).index, flags(at))])

    def _choose(
        self, statement: s.Choice | s.TakeAction, options: list[tuple[s.Option, Place]], actor: Expr, at: Place
    ) -> ir.Body:
        sight, is_secret = self.x.layout.sight, isinstance(statement, s.Choice) and statement.secret
        seers = sight.only(actor) if is_secret else sight.everybody
        veils = self.showing.veils(seers, Veil.ALL if options[1:] else Veil.ARGUMENTS)

        def lowered() -> Iterator[ir.Option]:
            for option, place in options:
                if offer := self.choices.offer(option, place.env, statement):
                    head, inner, rest = offer
                    opening = self.choices.noted(option.name.text)
                    opening += self.showing.say(option.wording, inner, is_move=True, audience=seers)
                    body = opening + self._chosen(place, (option, head), rest, inner)
                    whole = replace(head, veils=veils if head.params or options[1:] else (), body=body)
                    yield whole if is_secret or not sight.is_needed else self._with_cards_hidden(whole, actor, inner)

        otherwise = None if statement.otherwise is None else self._branch(statement.otherwise, at)
        choice = ir.Choose(actor, tuple(lowered()), otherwise, _no_move(statement, [one for one, _ in options]))
        if veils:
            check_secret_options([one.kind.name for one in choice.options], [one.body for one in choice.options])
        return (choice,)

    def _with_cards_hidden(self, option: ir.Option, actor: Expr, env: Env) -> ir.Option:
        """The option with its hidden cards veiled. Seats that don't see a card are shown the move's other arguments."""
        sight = self.x.layout.sight
        hidden = {place: seers for place, seers, _ in hidden_arguments(sight, option, option.body, actor)}
        if not (veils := self.showing.veils(seers := sight.both(hidden.values()))):
            return option
        others, body = {at: one.name for at, one in enumerate(option.params) if at not in hidden}, option.body
        for name in reversed(others.values()):
            value = env.locals[name]
            assert isinstance(value, Scalar | Members)
            body = self.showing.noted(value, tuple(map(build.negate, seers)), f"the {name}", option.span) + body
        return replace(option, veils=veils, open_arguments=frozenset(others), body=body)

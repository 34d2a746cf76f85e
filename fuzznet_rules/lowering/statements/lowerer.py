"""Lowers statements. Procedures are put in line, and a loop is written out unless it pauses for a move."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import assert_never

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.domains import FLAGS, PLAYER
from fuzznet_rules.ir.expressions import Array, Expr, Site, Var
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.ir.secrets import Veil
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import DECK_PILES, DRAW_MOVE
from fuzznet_rules.language.diagnostics import Diagnostic, error
from fuzznet_rules.language.limits import too_deep
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.cards.moving import PileLowerer
from fuzznet_rules.lowering.cell_layout import Ref
from fuzznet_rules.lowering.claims.playtesting import Rater
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.evaluator import Env
from fuzznet_rules.lowering.expressions.functions import pile
from fuzznet_rules.lowering.expressions.values import (
    Deck,
    Members,
    Scalar,
    Value,
    known_place,
    place_in,
    within,
    words,
)
from fuzznet_rules.lowering.secrets.chosen_cards import hidden_arguments
from fuzznet_rules.lowering.secrets.contradictions import check_secret_options
from fuzznet_rules.lowering.secrets.showing import ShowLowerer
from fuzznet_rules.lowering.statements.choices import ChoiceLowerer
from fuzznet_rules.lowering.statements.narration import Narrator
from fuzznet_rules.lowering.statements.together import Together
from fuzznet_rules.lowering.statements.writing import TURN_LABEL, StatementWriter, put, scope, when

_PILE = {name: build.const(number) for number, name in enumerate(DECK_PILES, 1)}
_PAUSING = {s.Choice, s.TakeAction, s.Refill, s.Deal, s.Peek}


@dataclass(frozen=True)
class Place:
    """Where a statement stands: the names in scope, the label of the loop around it, and the names that stand for a
    move's argument or a member of one."""

    env: Env
    loop: int | None = None
    arguments: Mapping[str, Var] = field(default_factory=dict)

    def argument(self, written: s.Expr | None) -> Var | None:
        return self.arguments.get(written.text) if isinstance(written, s.Name) else None

    def bind(self, name: s.Name, value: Value, argument: Var | None) -> "Place":
        others = {other: one for other, one in self.arguments.items() if other != name.text}
        return Place(self.env.bind(name, value), self.loop, others | ({name.text: argument} if argument else {}))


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
        self._together = Together(self.writer, self.choices, self.showing)
        self._forms: dict[s.Body, set[type]] = {}

    def visit(self, span: Span, what: str) -> ir.Body:
        if self.visits is None:
            return ()
        if (span, what) not in self.visits:
            self.visits[span, what] = self.declared.layout.add("visited", (), FLAGS, "trace")
        return (put(self.visits[span, what], build.TRUE),)

    def body(self, body: s.Body, at: Place) -> ir.Body:
        out: list[ir.Statement] = []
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
                    out += self._statement(statement, at)
            except RecursionError:
                raise too_deep(statement.span) from None
        return tuple(out)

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
            case s.Do(call=call):
                procedure = self.declared.edition.rules[call.name.text]
                assert isinstance(procedure, s.Procedure)
                inner = Place(Env(env.me))
                for parameter, argument in zip(procedure.parameters, call.arguments, strict=True):
                    value = self.writer.hold(x.argument(parameter, argument, env), parameter.name, out)
                    inner = inner.bind(parameter.name, value, at.argument(argument))
                return (*out, *self.body(procedure.body, inner))
            case s.If():
                condition = x.expr(statement.condition, env)
                then = () if condition is build.FALSE else self._branch(statement.then, at)
                otherwise = () if condition is build.TRUE else self._branch(statement.otherwise, at)
                return when(condition, then, otherwise)
            case s.For():
                label = next(self.writer.labels)
                return scope(label, self._for(statement, 0, replace(at, loop=label)))
            case s.Repeat():
                times, label = self.writer.keep(x.expr(statement.times, env), "times", out), next(self.writer.labels)
                if times.high > 0:
                    counter = build.variable("repeat", 0, times.high - 1)
                    done = when(build.at_most(times, counter), (ir.Leave(label),))
                    body = self.body(statement.body, replace(at, loop=label))
                    out += scope(label, self.writer.loop(counter, done + body, statement))
                return tuple(out)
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
                actions = [(action.option, Place(Env(env.me))) for action in self.declared.edition.all(s.Action)]
                return self._choose(statement, actions, env.me, at)
            case s.MoveCard():
                return self._move_card(statement, env)
            case s.Refill():
                return self._refill(statement, env)
            case s.NextTurn():
                layout, player = self.declared.layout, x.player(statement.player, env)
                if layout.seating and layout.seating.first and self.in_setup and not self.in_given:
                    told = self.announce(build.load(layout.seating.first), "is to go first", statement.span)
                    return (put(layout.seating.first, player), *told)
                return (put(layout.to_move if self.in_given else layout.next_player, player),)
            case s.Reseat() | s.ReversePlay():
                return self._reseat(statement, env)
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
                return (ir.Leave(at.loop if statement.word == "stop repeating" and at.loop else TURN_LABEL),)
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
        at = Place(env, at.loop, {**at.arguments, **own})
        return self.visit(name.span, f"the move `{name.text}`") + self.body(body, at)

    def _branch(self, body: s.Body, at: Place) -> ir.Body:
        first = next((statement for statement in body if not isinstance(statement, s.Say)), None)
        is_idle = isinstance(first, s.Control) and first.word == "do nothing"
        return (self.visit(first.span, "this branch") if first and not is_idle else ()) + self.body(body, at)

    def _forms_in(self, body: s.Body) -> set[type]:
        """The types of the nodes in `body`, and in the procedures that it calls."""
        if body not in self._forms:
            found = set[type]()
            for node in (node for statement in body for node in s.descendants(statement)):
                called = self.declared.edition.rules[node.call.name.text] if isinstance(node, s.Do) else None
                found |= self._forms_in(called.body) if isinstance(called, s.Procedure) else {type(node)}
            self._forms[body] = found
        return self._forms[body]

    def _for(self, loop: s.For, depth: int, at: Place) -> ir.Body:
        """Lowers a `for`. Whether a value is a member, and meets the `where`, is asked when the loop reaches it."""
        if depth == len(loop.binders):
            condition = self.x.expr(loop.where, at.env) if loop.where else build.TRUE
            return () if condition is build.FALSE else when(condition, self.body(loop.body, at))
        binder = loop.binders[depth]
        members = self.x.members(binder.source, at.env)
        cases = list(members.each_copy(binder.source.span))
        self.x.go_through(members.universe, binder.span)

        def once(present: Expr, item: Scalar) -> ir.Body:
            return when(present, self._for(loop, depth + 1, at.bind(binder.name, item, at.argument(binder.source))))

        cases = sorted(cases, key=lambda case: case[1].expr.low, reverse=loop.reverse)
        if len(cases) < 2 or not self._forms_in(loop.body) & _PAUSING:
            return tuple(statement for case in cases for statement in once(*case))
        counter = build.variable(binder.name.text, 0, len(cases) - 1)
        item = build.lookup(tuple(item.expr.low for _, item in cases), counter)
        present = members.known(item)
        if members.copies:
            later = tuple(sum(other is one for _, other in cases[place + 1 :]) for place, (_, one) in enumerate(cases))
            present = build.less(build.lookup(later, counter), members.copies(item))
        return self.writer.loop(counter, once(present, Scalar(item, members.universe.sort)), loop)

    def _target(self, target: s.Expr, env: Env) -> Ref:
        if not isinstance(target, s.Name) or isinstance(self.declared.edition.rules.get(target.text), s.State):
            return self.declared.place(target, env)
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
        self.writer.add(len(ref.axis), span)
        self.x.go_through(members.universe, span)
        ref = replace(ref, index=self.writer.keep(ref.index, "index", out))
        for present, item in members.candidates(span):
            out += checks([build.choose(present, within(ref.axis, item.expr, "a member", span), item.expr)])
        flags = [self.writer.keep(members.has(build.const(value)), "member", out) for value in ref.axis.values]
        return (*out, *(ir.Store(ref.array, ref.at_place(build.const(at)).index, one) for at, one in enumerate(flags)))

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
        deck, label = self._deck(statement.deck, env), next(self.writer.labels)
        if deck.face_up < 1:
            return ()
        self.writer.add(deck.array.size, statement.span)
        piles = [build.load(deck.array, build.const(place)) for place in range(deck.array.size)]
        lying = {name: [build.equal(where, number) for where in piles] for name, number in _PILE.items()}
        full = build.at_most(build.const(deck.face_up), build.total(lying["face_up"]))
        reshuffle = tuple(
            put(deck.array, build.choose(discarded, _PILE["draw_pile"], where), place)
            for place, (where, discarded) in enumerate(zip(piles, lying["discards"], strict=True))
        )
        cards, reason = pile(deck, "draw_pile"), "that card is not in the draw pile"
        head, drawn = self.choices.draw(deck.name, cards.universe, cards.known, reason, statement.span)
        card = known_place(cards.universe, drawn)
        draw = replace(head, body=(*self.choices.noted(DRAW_MOVE), ir.Store(deck.array, card, _PILE["face_up"])))
        body = (
            *when(full, (ir.Leave(label),)),
            *when(build.negate(build.some(lying["draw_pile"])), reshuffle),
            ir.Choose(build.FALSE, (draw,), (ir.Leave(label),), Site("no_move", "no card to draw", statement.span)),
        )
        counter = build.variable("draw", 0, min(deck.face_up, deck.array.size) - 1)
        return (ir.Scope(label, self.writer.loop(counter, body, statement)),)

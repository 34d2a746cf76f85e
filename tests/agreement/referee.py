"""Plays a game from its syntax tree, as docs/language.md describes it.

Set-up and a turn are coroutines: they yield a `Choice`, are sent a move in notation, and return the next rest.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations, takewhile
from typing import NamedTuple

from fuzznet_rules.language import syntax as s
from tests.agreement import geometry, sight
from tests.agreement.dealer import Dealer, changed
from tests.agreement.meaning import Meaning, View, passed
from tests.agreement.seating import Seating, has_turn_order
from tests.agreement.standings import Standings
from tests.agreement.values import NONE, Cards, Fault, each, need, only_if_needed, seat, written


class Choice(NamedTuple):
    """`actor` is a seat, or 0 for chance. Those who aren't `watchers` see a move as its entry in `veils`."""

    actor: int
    weights: dict
    state: dict
    watchers: frozenset
    veils: dict
    options: tuple = ()
    """As the rules wrote them."""

    def seen_by(self, player, move):
        return move if player in self.watchers else self.veils[move]


class _StopRepeating(Exception):
    pass


class _EndOfTurn(Exception):
    pass


class _EndOfEvent(Exception):
    pass


_PAUSING = s.Choice | s.TakeAction | s.Deal | s.Peek | s.Refill | s.Insertion


class Referee(Meaning):
    for_goal = None
    """The last rest, with `me` for the player who had just moved."""
    went_again = False

    @cached_property
    def _has_turn_order(self):
        return has_turn_order(self.edition)

    def on_done(self, statement, view):
        """After each statement. It changes nothing, and nor does `on_move`."""

    def on_move(self, statement, watchers):
        """When cards that the statement names go from one pile to another."""

    def _filled(self, axes, entry):
        for axis in reversed(axes):
            entry = dict.fromkeys(sorted(axis), entry)
        return entry

    def _initial(self, rule):
        if isinstance(rule, s.Deck):
            return self._filled([self.fixed(rule.cards)], "draw_pile")
        keys = [binder.source for binder in rule.binders] if isinstance(rule, s.Note) else rule.keys
        axes = [self.seats] * getattr(rule, "per_player", False) + [self.fixed(key) for key in keys]
        if stock := getattr(rule, "stock", None):
            views = {
                one: View({}, names={stock.name.text: one} if stock.name else {}) for one in self.fixed(stock.cards)
            }
            cards = (card for card, view in views.items() for _ in range(self.value(stock.copies, view)))
            return self._filled(axes, Cards(cards))
        if rule.initial:
            return self._filled(axes, self.fit(self.value(rule.initial, View({})), rule.type))
        allowed = self.fixed(rule.type.values)
        plain = 0 if 0 in allowed and not isinstance(next(iter(allowed)), bool) else min(allowed)
        return self._filled(
            axes, {"plain": plain, "optional": NONE, "set": frozenset(), "pile": Cards()}[rule.type.form]
        )

    def _reset(self, state, moment):
        state.update(
            {rule.name.text: self._initial(rule) for rule in self.edition.all(s.State) if rule.reset == moment}
        )

    def _phase(self, name, view, turn):
        for phase in self.edition.all(s.Phase):
            if phase.phase == name:
                yield from self._body(phase.body, view, turn)

    def _rest(self, view):
        """The scores and measures must make sense at every rest."""
        Standings(self, view).must_make_sense()
        for measure in self.edition.all(s.Measure):
            for case in self.cases(measure.each, None, view):
                self.value(measure.value, case)
        return view

    def blank(self):
        stored = [rule for rule in self.edition.declarations if isinstance(rule, s.State | s.Deck | s.Note)]
        state = {rule.name.text: self._initial(rule) for rule in stored}
        state |= {f"the {one.name.text}": () for one in self.edition.all(s.History)}
        state |= {"to_move": seat(1), "first_round": True, "game_over": False, "the ending": None}
        return state | {"the seating": Seating(len(self.seats)), "the shown": (), "the resets": (), "the table": ()}

    def given(self, body, names):
        """There, who is next changes at once, and with it `me`."""
        state = self.blank() | {"first_round": False}
        for statement in body:
            list(self._statement(statement, View(state, state["to_move"], names), turn := {}))
            state["to_move"] = turn.get("next", state["to_move"])
        if state["to_move"] in state["the seating"].out:
            state["to_move"] = state["the seating"].after(state["to_move"])
        return state

    def setup(self):
        state = self.blank()
        yield from self._phase("setup", View(state, seat(1)), {"played": set(), "is set-up": True})
        need(state["the seating"].in_play)
        seating, first, _ = state["the seating"].passed_to(state["the seating"].first)
        state.update({"the seating": seating._replace(first=first), "to_move": first})
        return self._rest(View(state | {"the resets": ("turn",)}, first))

    def _pass_play(self, state, mover, chosen):
        """Returns whether the round ends."""
        seating, again = state["the seating"], chosen == mover
        if not self._has_turn_order:
            state["to_move"] = chosen or seating.after(mover)
            return state["to_move"] == seat(1) and not again
        seating = seating._replace(served=seating.served | {mover})
        state["the seating"], state["to_move"], ended = seating.passed_to(chosen or seating.after(mover), again=again)
        return ended

    def turn(self, last):
        state, mover, turn = dict(last), last["to_move"], {"played": set()}
        view = View(state, mover)
        for period in state["the resets"]:
            self._reset(state, period)
        with suppress(_EndOfTurn):
            yield from self._phase("turn", view, turn)
        yield from self._phase("after each turn", view, turn)
        need(turn["played"])
        for ending in self.edition.all(s.Ending):
            waiting = not state["game_over"] if ending.at_once else state["the ending"] is None
            if waiting and self.value(ending.condition, view):
                state.update({"the ending": ending.name.text, "game_over": ending.at_once})
        round_ends = self._pass_play(state, mover, turn.get("next"))
        self.went_again = turn.get("next") == mover == state["to_move"]
        state["the resets"] = ("turn", "round") if round_ends else ("turn",)
        if round_ends:
            state.update(first_round=False, game_over=state["the ending"] is not None)
        need(state["game_over"] or state["the seating"].in_play)
        self.for_goal = View(state, mover)
        view = View(state, state["to_move"], {}, last, mover, frozenset(turn["played"]))
        state.update({note.name.text: self._noted(note, note.binders, view) for note in self.edition.all(s.Note)})
        return self._rest(view)

    def _noted(self, note, binders, view):
        if not binders:
            return self.fit(self.value(note.becomes, view), note.type)
        keys = sorted(self.fixed(binders[0].source))
        return {key: self._noted(note, binders[1:], view.bind(binders[0].name, key)) for key in keys}

    def _body(self, body, view, turn):
        for statement in body:
            if turn.get("is foreseen") and isinstance(statement, _PAUSING):
                raise _EndOfTurn
            if isinstance(statement, s.Let):
                view = view.bind(statement.name, self.value(statement.value, view))
            elif isinstance(statement, s.Deal):
                card = yield from Dealer(self, view, turn).deal(statement)
                view = view.bind(statement.name, card) if statement.name else view
            else:
                yield from self._statement(statement, view, turn)
            if not turn.get("is foreseen"):
                self.on_done(statement, view)

    def _statement(self, statement, view, turn):
        match statement:
            case s.Assign() | s.Include():
                self._assign(statement, view)
            case s.Step():
                yield from self._body(statement.body, view, turn)
            case s.If():
                taken = (one.then for one in (statement, *statement.chained) if self.value(one.condition, view))
                yield from self._body(next(taken, statement.otherwise), view, turn)
            case s.Do(call=call):
                procedure = self.rules[call.name.text]
                names = self.arguments(procedure, call.arguments, view)
                if isinstance(procedure, s.Event):
                    yield from self._answer(procedure, replace(view, names=names), turn)
                yield from self._body(procedure.body, replace(view, names=names), turn)
            case s.KeepRepeating():
                with suppress(_StopRepeating):
                    while statement.condition is None or self.value(statement.condition, view):
                        yield from self._body(statement.body, view, turn)
            case s.Remember():
                history, key = self.rules[statement.history.text], f"the {statement.history.text}"
                kept = (*view.state[key], self.remembered(history, view)) if statement.verb == "remember" else ()
                need(len(kept) <= self.value(history.longest, view))
                view.state[key] = kept
            case s.Lay():
                parts = (statement.tile, statement.column, statement.row, statement.turn)
                laid, table = (
                    self.laid(*(self.value(one, view) if one else 0 for one in parts)),
                    view.state["the table"],
                )
                need(len(table) < len(self.places) and geometry.place_at(table, laid.column, laid.row) is None)
                view.state["the table"] = (*table, laid)
            case s.Insertion():
                yield from Dealer(self, view, turn).insert(statement)
            case s.Control(word="stop the event"):
                raise _EndOfEvent
            case s.For():
                with suppress(_StopRepeating):
                    yield from self._for(statement, statement.binders, view, turn)
            case s.Repeat():
                with suppress(_StopRepeating):
                    for _ in range(self.value(statement.times, view)):
                        yield from self._body(statement.body, view, turn)
            case s.As():
                yield from self._body(statement.body, replace(view, me=self.player(statement.player, view)), turn)
            case s.Choice(together=True):
                yield from self._choose_together(statement, view, turn)
            case s.Choice():
                yield from self._choose(statement, statement.options, view, view, turn)
            case s.TakeAction():
                options = [action.option for action in self.edition.all(s.Action)]
                yield from self._choose(statement, options, replace(view, names={}), view, turn)
            case s.MoveCard():
                deck, card = view.state[statement.deck.text], self.value(statement.card, view)
                need(card in deck and (statement.verb != "discard" or deck[card] == "face_up"))
                pile = {"discard": "discards", "retire": "retired", "turn up": "face_up"}[statement.verb]
                view.state[statement.deck.text] = {**deck, card: pile}
            case s.Refill():
                yield from self._refill(statement.deck.text, view, turn)
            case s.NextTurn():
                turn["next"] = self.player(statement.player, view)
                if turn.get("is set-up"):
                    view.state["the seating"] = view.state["the seating"]._replace(first=turn["next"])
            case s.Transfer():
                Dealer(self, view, turn).transfer(statement)
            case s.PassRound():
                Dealer(self, view, turn).pass_round(statement)
            case s.Peek():
                yield from Dealer(self, view, turn).peek(statement)
            case s.Show():
                self._show(statement, view)
            case s.Reseat():
                player = self.player(statement.player, view)
                view.state["the seating"] = view.state["the seating"].told_to(statement.verb, player)
            case s.ReversePlay():
                seating = view.state["the seating"]
                view.state["the seating"] = seating._replace(direction=-seating.direction)
            case s.Say():
                pass
            case s.Control(word="stop repeating"):
                raise _StopRepeating
            case s.Control(word="end the turn"):
                raise _EndOfTurn
            case _:
                assert statement.word == "do nothing"

    def _answer(self, event, view, turn):
        def fits(parameter, written):
            given, wanted = view.names[parameter.name.text], self.value(written, view)
            return given in wanted if isinstance(wanted, frozenset) else given == wanted

        rules = [one for one in self.edition.all(s.Answer) if one.event.text == event.name.text]
        with suppress(_EndOfEvent):
            for rule in [one for one in rules if one.is_early] + [one for one in rules if not one.is_early]:
                if all(map(fits, event.parameters, rule.values)) and (not rule.where or self.value(rule.where, view)):
                    yield from self._body(rule.body, view, turn)

    def _meets(self, condition, rest, view):
        if not (isinstance(condition, s.Call) and condition.name.text == "afterwards"):
            return self.value(condition, view)
        with only_if_needed():
            later = replace(view, state=dict(view.state))
            with suppress(_EndOfTurn):
                list(self._body(rest, later, {"is foreseen": True}))
            return self.value(condition.arguments[0], later)

    def _legal(self, option, view):
        """Each move, with the block that follows it and its view."""
        requirements = list(takewhile(lambda one: isinstance(one, s.Require), option.body))
        conditions = [*filter(None, [option.where]), *(one.condition for one in requirements)]
        rest = option.body[len(requirements) :]
        for move, inner in self._combinations(option.arguments, view, [option.name.text]):
            if all(self._meets(condition, rest, inner) for condition in conditions):
                yield move, rest, inner

    def could_act(self, player, asked, view):
        """`asked` holds one action with its arguments, or nothing for any."""
        own = replace(view, me=player, names={}, passed={})
        moves = {move for action in self.edition.all(s.Action) for move, *_ in self._legal(action.option, own)}
        for one in asked:
            words = (written(self.value(part, view)) for part in getattr(one, "arguments", ()))
            moves &= {" ".join([getattr(one, "name", one).text, *words])}
        return bool(moves)

    def _show(self, statement, view):
        audience = self.value(statement.audience, view) if statement.audience else frozenset(self.seats)
        need(audience != NONE)
        audience = audience if isinstance(audience, frozenset) else {audience}
        if statement.value is None:
            sight.show(view.state, audience, statement.wording.raw, True)
            for part in (one for one in statement.wording.parts if not isinstance(one, str)):
                sight.show(view.state, audience, part.span.text, self.value(part, view))
            return
        root = s.root_of(statement.value)
        what = (root if isinstance(root, s.Name) else statement.value).span.text
        sight.show(view.state, audience, what, self.value(statement.value, view))

    def target(self, target, view):
        """The name of the state, the keys that lead to the entry, and the entry."""
        if isinstance(target, s.Name):
            return target.text, [], view.state[target.text]
        if isinstance(target, s.Field):
            player = self.player(target.base, view)
            return target.name.text, [player], view.state[target.name.text][player]
        (name, keys, table), key = self.target(target.base, view), self.value(target.key, view)
        need(key in table)
        return name, [*keys, key], table[key]

    def _assign(self, statement, view):
        name, keys, old = self.target(statement.target, view)
        if name == "first_round":
            view.state[name] = self.value(statement.value, view)
            return
        type = self.rules[name].type
        if isinstance(statement, s.Include):
            item = self.fit(frozenset([self.value(statement.item, view)]), type)
            new = old | item if statement.present else old - item
        else:
            new = (self.members if type.form == "set" else self.value)(statement.value, view)
            new = new if statement.operator == "=" else old + new if statement.operator == "+=" else old - new
        view.state[name] = changed(view.state[name], keys, self.fit(new, type))

    def _for(self, loop, binders, view, turn):
        """The set is looked at afresh for each value."""
        if not binders:
            if loop.where is None or self.value(loop.where, view):
                yield from self._body(loop.body, view, turn)
            return
        item = None
        while True:
            members = each(self.members(binders[0].source, view))[:: -1 if loop.reverse else 1]
            later = [one for one in members if item is None or (one < item if loop.reverse else one > item)]
            if not later:
                return
            item = later[0]
            for left in range(later.count(item), 0, -1):
                if each(self.members(binders[0].source, view)).count(item) >= left:
                    yield from self._for(loop, binders[1:], view.bind(binders[0].name, item), turn)

    def _subsets(self, binder, members, view):
        held, shape = each(members), Cards if isinstance(members, Cards) else frozenset
        sizes = range(binder.subset == "some", len(held) + 1)
        if binder.size:
            wanted = self.value(binder.size, view)
            sizes = [size for size in sizes if size in (wanted if isinstance(wanted, frozenset) else [wanted])]
        return [shape(subset) for size in sizes for subset in sorted(set(combinations(held, size)))]

    def _combinations(self, binders, view, words):
        if not binders:
            yield " ".join(words), view
            return
        members = self.members(binders[0].source, view)
        values = self._subsets(binders[0], members, view) if binders[0].subset else sorted(members)
        for value in values:
            yield from self._combinations(binders[1:], view.bind(binders[0].name, value), [*words, written(value)])

    def ask(self, actor, weights, view, turn, watchers=None, veils=None, options=()):
        watchers = frozenset(self.seats if watchers is None else watchers)
        move = yield Choice(actor, weights, view.state, watchers, veils, tuple(options))
        turn["played"].add(move.split()[0])
        view.state["the shown"] = ()
        return move

    def _choose(self, statement, options, inside, outside, turn):
        _, *block = yield from self._decide(statement, options, inside, outside, turn)
        yield from self._body(*block, turn)

    def _choose_together(self, statement, view, turn):
        decided = {}
        for player in sorted(view.state["the seating"].in_play):
            own = replace(view, me=player)
            decided[player] = yield from self._decide(statement, statement.options, own, own, turn)
        for player, (move, *_) in decided.items():
            if move and not statement.secret:
                sight.show(view.state, self.seats, f"seat {player.text}", move)
        for _, *block in decided.values():
            yield from self._body(*block, turn)

    def _decide(self, statement, options, inside, outside, turn):
        """The move, if any is legal, and the block that follows with its view."""
        legal, weights, veils = {}, {}, {}
        for option in options:
            for move, rest, view in self._legal(option, inside):
                weight = self.value(option.weight, view) if option.weight else 1
                need(weight >= 0)
                if weight:
                    legal[move], weights[move] = (rest, view), weight
                    veils[move] = "?" if options[1:] else sight.veiled(option.name.text, len(option.arguments))
        if not legal:
            need(statement.otherwise is not None)
            return None, statement.otherwise, outside
        is_choice = isinstance(statement, s.Choice)
        actor = 0 if is_choice and statement.chance else outside.me.order
        watchers = {seat(actor)} if is_choice and (statement.secret or statement.together) else None
        move = yield from self.ask(actor, weights, outside, turn, watchers, veils, options)
        return move, *legal[move]

    def _refill(self, name, view, turn):
        while list((deck := view.state[name]).values()).count("face_up") < self.value(self.rules[name].face_up, view):
            if "draw_pile" not in deck.values():
                deck = {card: "draw_pile" if pile == "discards" else pile for card, pile in deck.items()}
            cards = {sight.draw_move(name, card): card for card, pile in deck.items() if pile == "draw_pile"}
            if not cards:
                return
            view.state[name] = deck
            move = yield from self.ask(0, dict.fromkeys(cards, 1), view, turn)
            view.state[name] = {**deck, cards[move]: "face_up"}

    def instances(self, claim):
        """The `for each` values for which the claim is made."""
        if claim.only_in and self.edition.name not in [name.text for name in claim.only_in]:
            return []
        return [view.names for view in self.cases(claim.each, claim.only_when, View({}))]

    def says(self, expr, rest, names):
        """What looks back at the last turn counts for nothing until there has been one."""
        if expr is None:
            return True
        view = replace(rest, names=names)
        if rest.last is None and self.looks_back(expr):
            with only_if_needed():
                return self._before_any_turn(expr, view) is True
        return self.value(expr, view)

    def looks_back(self, expr, passed=None):
        """`passed` is as in a `View`."""
        match expr:
            case s.Name() if expr.text in (passed or {}):
                argument, outer = passed[expr.text]
                return self.looks_back(argument, outer.passed)
            case s.Name():
                rule = self.rules.get(expr.text)
                is_let = isinstance(rule, s.Definition)
                return expr.text in ("before", "mover", "played") or (is_let and self.looks_back(rule.value))
            case s.Quantified() | s.Filter():
                for binder in expr.binders if isinstance(expr, s.Quantified) else [expr.binder]:
                    if self.looks_back(binder.source, passed):
                        return True
                    passed = {name: one for name, one in (passed or {}).items() if name != binder.name.text}
        return any(self.looks_back(part, passed) for part in s.children(expr) if not isinstance(part, s.Binder))

    def _before_any_turn(self, expr, view):
        """True, False, or None for neither."""
        if not self.looks_back(expr, view.passed):
            return self.value(expr, view)

        def part(one, inner=view):
            return self._before_any_turn(one, inner)

        def members(binders, inner):
            """For each, whether it fits; or for `every`, whether it fails to."""
            if not binders:
                if (chosen := part(expr.where, inner) if expr.where else True) is not False:
                    body = part(expr.body, inner)
                    yield _not(_any([_not(chosen), body if expr.quantifier == "every" else _not(body)]))
            elif self.looks_back(binders[0].source, inner.passed):
                yield None
            else:
                for item in sorted(self.members(binders[0].source, inner)):
                    yield from members(binders[1:], inner.bind(binders[0].name, item))

        match expr:
            case s.Unary():
                return _not(part(expr.operand))
            case s.Binary(operator="and"):
                return _not(_any([_not(part(expr.left)), _not(part(expr.right))]))
            case s.Binary(operator="or"):
                return _any([part(expr.left), part(expr.right)])
            case s.Binary(operator="implies"):
                return _any([_not(part(expr.left)), part(expr.right)])
            case s.Conditional() if not self.looks_back(expr.condition, view.passed):
                return part(expr.then if self.value(expr.condition, view) else expr.otherwise)
            case s.Quantified(quantifier="every" | "some" | "no"):
                found = _any(list(members(expr.binders, view)))
                return found if expr.quantifier == "some" else _not(found)
            case s.Name() if expr.text in view.passed:
                return part(*view.passed[expr.text])
            case s.Name(text=name) | s.Call(name=s.Name(text=name)) if isinstance(self.rules.get(name), s.Definition):
                rule, arguments = self.rules[name], getattr(expr, "arguments", ())
                given = passed(rule, arguments, view)
                known = [
                    one for one in rule.parameters or () if not self.looks_back(given[one.name.text][0], view.passed)
                ]
                names = self.arguments(
                    replace(rule, parameters=known), [given[one.name.text][0] for one in known], view
                )
                return part(rule.value, replace(view, names=names, passed=given))
        return None

    def breaks(self, claim, rest, names):
        """For the forms that must hold at each rest."""
        if claim.form == "never":
            return self.says(claim.body, rest, names)
        applies = {"always": True, "at the end": rest.state["game_over"], "every turn": rest.last is not None}
        return applies[claim.form] and self.says(claim.whenever, rest, names) and not self.says(claim.body, rest, names)


def _not(truth):
    return None if truth is None else not truth


def _any(truths):
    return True if True in truths else None if None in truths else False


def step(run, move=None):
    """The next `Choice`, the rest at the end of the run, or its `Fault`."""
    try:
        return run.send(move)
    except StopIteration as stop:
        return stop.value
    except Fault as fault:
        return fault

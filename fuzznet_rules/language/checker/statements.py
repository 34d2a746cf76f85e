"""Checks statements."""

from dataclasses import replace
from typing import assert_never

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.checker.context import Surroundings
from fuzznet_rules.language.checker.expressions import ExpressionChecker
from fuzznet_rules.language.checker.piles import check_pile_statement
from fuzznet_rules.language.checker.warnings import unreachable
from fuzznet_rules.language.dependencies import calls_builtin
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.editions import Edition, named_twice
from fuzznet_rules.language.phrases import counted


class StatementChecker:
    """Checks statements. `offers` collects each option with the names in scope once its arguments are known."""

    def __init__(self, expressions: ExpressionChecker) -> None:
        self.expressions = expressions
        self.analysis = expressions.analysis
        self.report = expressions.report
        self.offers: list[tuple[s.Option, Surroundings]] = []

    def body(self, body: s.Body, scope: Surroundings) -> None:
        x = self.expressions
        x.depth += 1
        self.analysis.diagnostics += unreachable(body)
        for statement in body:
            x.reach(x.depth, statement.span)
            if scope.picture and not isinstance(statement, s.Let | s.If | s.For | s.Mark):
                self.report("misplaced", "a picture can only use `mark`, `let`, `if` and `for`", statement.span)
            else:
                scope = self._statement(statement, scope)
        x.depth -= 1

    def option(self, option: s.Option, scope: Surroundings, *, chance: bool = False) -> None:
        x = self.expressions
        scope.needs.setdefault("choice", option.name.span)
        self.distinct([binder.name for binder in option.arguments])
        inner = x.bind(option.arguments, scope)
        self.offers.append((option, inner))
        self.analysis.moves.setdefault(option.name.text, set()).update(inner.locals)
        x.wording(option.wording, inner)
        if option.where:
            x.expect(option.where, t.FLAG, inner)
        if option.weight:
            x.expect(option.weight, t.NUMBER, inner)
            if not chance:
                self.report("misplaced", "only a `chance` move has a weight", option.weight.span)
        requirements, rest = split_requirements(option.body)
        for requirement in requirements:
            x.expect(asked_afterwards(requirement, x.edition) or requirement.condition, t.FLAG, inner)
            x.template(requirement.reason, inner)
            x.fixed_text(requirement.prose, Surroundings(needs=scope.needs), tables=True)
        self.body(rest, inner)

    def answer(self, answer: s.Answer, event: s.Procedure, types: tuple[t.Type, ...], scope: Surroundings) -> None:
        x = self.expressions
        if len(answer.values) > len(types):
            message = f"`{event.name.text}` has {counted(len(types), 'argument')}, not {len(answer.values)}"
            self.report("wrong-arguments", message, answer.values[len(types)].span)
        for value, wanted in zip(answer.values, types, strict=False):
            if isinstance(value, s.Name) and value.text in scope.locals:
                advice = f"the event's own names can be used as they are, so write `when {event.name.text}:`"
                self.report("misplaced", f"this always fits, since it is `{value.text}` itself", value.span, advice)
            elif not isinstance(wanted, t.One | t.Unknown):
                self.report("wrong-type", "only a single value can be matched", value.span, "test a set after `where`")
            elif not (t.overlaps(found := x.check(value, scope), wanted) or t.overlaps(found, t.Set(wanted))):
                x.mismatch(value, f"{t.describe(wanted)}, or a set of them", found)
        if answer.where:
            x.expect(answer.where, t.FLAG, scope)
        self.body(answer.body, replace(scope, in_answer=True))

    def distinct(self, names: list[s.Name]) -> None:
        seen: dict[str, s.Name] = {}
        for name in names:
            if (earlier := seen.setdefault(name.text, name)) is not name:
                self.analysis.diagnostics.append(named_twice(name, earlier))

    def _statement(self, statement: s.Statement, scope: Surroundings) -> Surroundings:
        x = self.expressions
        match statement:
            case s.Let():
                self.analysis.lets.add(statement.name)
                return x.declare(statement.name, x.check(statement.value, scope), scope)
            case s.Require():
                advice = "move it to the top of the move's block; any `let` that it needs can stand outside the move"
                self.report("misplaced", "`require` must come first in an action or a choice", statement.span, advice)
            case s.Step():
                x.fixed_text(statement.prose, Surroundings(needs=scope.needs), tables=True)
                self.body(statement.body, scope)
            case s.Assign():
                self._assign(statement, scope)
            case s.Include():
                target = self._target(statement.target, scope)
                if not isinstance(target, t.Set):
                    target = t.Set(x.mismatch(statement.target, "a set", target, "use `+=` or `-=` for a number"))
                x.expect(statement.item, target.item, scope)
            case s.Do():
                self._do(statement.call, scope)
            case s.If():
                for branch in (statement, *statement.chained):
                    x.expect(branch.condition, t.FLAG, scope)
                    self.body(branch.then, scope)
                self.body(statement.otherwise, scope)
            case s.For():
                inner = x.bind(statement.binders, scope)
                if statement.where:
                    x.expect(statement.where, t.FLAG, inner)
                self.body(statement.body, replace(inner, in_loop=True))
            case s.Repeat():
                x.expect(statement.times, t.NUMBER, scope)
                self.body(statement.body, replace(scope, in_loop=True))
            case s.KeepRepeating():
                if statement.condition:
                    x.expect(statement.condition, t.FLAG, scope)
                self.body(statement.body, replace(scope, in_loop=True))
            case s.As():
                x.expect(statement.player, t.PLAYER, scope)
                self.body(statement.body, scope)
            case s.Choice():
                self.distinct([option.name for option in statement.options])
                for option in statement.options:
                    self.option(option, scope, chance=statement.chance)
                self.body(statement.otherwise or (), scope)
            case s.TakeAction():
                scope.needs.setdefault("action", statement.span)
                scope.needs.setdefault("choice", statement.span)
                for action in x.edition.all(s.Action):
                    x.use(action, s.Name(statement.span, action.name.text), scope)
                self.body(statement.otherwise or (), scope)
            case s.MoveCard():
                x.expect(statement.card, self._card(statement.deck, scope), scope)
            case s.Refill():
                scope.needs.setdefault("choice", statement.span)
                self._card(statement.deck, scope)
            case s.Deal() | s.Transfer() | s.PassRound() | s.Peek():
                return check_pile_statement(x, statement, scope)
            case s.Show():
                self._show(statement, scope)
            case s.Remember():
                x.history(statement.history, scope, is_read=statement.verb == "remember")
            case s.Lay():
                if x.place(statement, scope) != t.UNKNOWN:
                    assert x.edition.table
                    tiles = x.attribute_type(x.edition.table.built_in[0], scope)
                    x.expect(
                        statement.tile, replace(tiles, optional=False) if isinstance(tiles, t.One) else tiles, scope
                    )
                for number in filter(None, (statement.column, statement.row, statement.turn)):
                    x.expect(number, t.NUMBER, scope)
            case s.Reseat():
                x.expect(statement.player, t.PLAYER, scope)
            case s.ReversePlay():
                pass
            case s.NextTurn():
                scope.needs.setdefault("next turn", statement.span)
                x.expect(statement.player, t.PLAYER, scope)
            case s.Control():
                if statement.word == "end the turn":
                    scope.needs.setdefault("end the turn", statement.span)
                if statement.word == "stop repeating" and not scope.in_loop:
                    self.report("misplaced", "`stop repeating` must be inside a `repeat` or a `for`", statement.span)
                if statement.word == "stop the event" and not scope.in_answer:
                    self.report("misplaced", "`stop the event` must be in a `when` or `before` rule", statement.span)
            case s.Say():
                x.wording(statement.wording, scope)
            case s.Mark():
                self._mark(statement, scope)
            case _:
                assert_never(statement)
        return scope

    def _show(self, show: s.Show, scope: Surroundings) -> None:
        x = self.expressions
        scope.needs.setdefault("show", show.span)
        found = x.check(show.value, scope) if show.value else t.FLAG
        if show.value and (isinstance(found, t.Table | t.Deck) or found == t.NONE):
            x.mismatch(show.value, "a single value, a set or a pile", found, "use `for` to show each entry")
        if show.audience:
            audience = x.check(show.audience, scope)
            if not (t.overlaps(audience, t.PLAYER) or t.overlaps(audience, t.Set(t.PLAYER))):
                x.mismatch(show.audience, "a player, or a set of players", audience)
        x.wording(show.wording, scope)

    def _card(self, name: s.Name, scope: Surroundings) -> t.Type:
        deck = self.expressions.check(name, scope)
        return deck.card if isinstance(deck, t.Deck) else self.expressions.mismatch(name, "a deck", deck)

    def _target(self, target: s.Expr, scope: Surroundings) -> t.Type:
        x = self.expressions
        found = x.check(target, scope)
        root = s.root_of(target)
        if x.pile(target, scope):
            message = f"`{root.span.text}` is a pile, so its cards have to come from another, or go to one"
            return self.report("not-state", message, root.span, "write `move CARD from PILE to PILE`")
        if isinstance(root, s.Field):
            changes = t.overlaps(x.check(root.base, scope), t.PLAYER)
            rule: s.Rule | None = x.fields.get(root.name.text)
        else:
            rule = x.values.get(root.text) if isinstance(root, s.Name) else None
            is_round = isinstance(root, s.Name) and root.text == "first_round" and rule is None
            changes = (is_round or isinstance(rule, s.State)) and root.span.text not in scope.locals
        if changes and rule:
            self.analysis.changed.add(rule.name)
        if changes or found == t.UNKNOWN:
            return found
        advice = "only what is declared with `state` or `each player has` can change"
        declared = self.analysis.references.get(root.name if isinstance(root, s.Field) else root)  # type: ignore[arg-type]
        related = ((declared.span, "it is declared here"),) if declared else ()
        message = f"`{root.span.text}` cannot be changed"
        self.analysis.diagnostics.append(Diagnostic("not-state", message, root.span, advice, related))
        return t.UNKNOWN

    def _assign(self, statement: s.Assign, scope: Surroundings) -> None:
        x = self.expressions
        target = self._target(statement.target, scope)
        if isinstance(target, t.Table):
            target = x.mismatch(statement.target, "one entry", target, "use `for` to change the entries one by one")
        elif statement.operator != "=" and target != t.NUMBER:
            advice = "write `add ... to ...` or `remove ... from ...`" if isinstance(target, t.Set) else None
            target = x.mismatch(statement.target, "a number", target, advice)
        x.expect(statement.value, target, scope)

    def _do(self, call: s.Call, scope: Surroundings) -> None:
        x = self.expressions
        if isinstance(procedure := x.edition.rules.get(call.name.text), s.Procedure):
            wanted = x.use(procedure, call.name, scope).parameters
            wanted = (t.UNKNOWN,) * len(call.arguments) if wanted is None else wanted
            x.arguments(call, wanted, scope, procedure)
        elif isinstance(x.edition.rules.get(call.name.text), s.Action):
            message = f"`{call.name.text}` is an action, which only a player can take"
            advice = "write `take an action` to offer it, or move its steps into a `procedure`"
            self.report("wrong-type", message, call.name.span, advice)
        elif call.name.text in x.values:
            message = f"`{call.name.text}` is a value, so on a line of its own it would do nothing"
            self.report("wrong-type", message, call.span)
        elif call.name.text in ("eliminate", "reveal", "skip") and len(call.arguments) == 1:
            message = f"there is no procedure called `{call.name.text}`"
            advice = f"for the statement, leave out the brackets: `{call.name.text} {call.arguments[0].span.text}`"
            self.report("unknown-name", message, call.name.span, advice)
        else:
            x.unknown("procedure", call.name, [one.name.text for one in x.edition.all(s.Procedure)])

    def _mark(self, mark: s.Mark, scope: Surroundings) -> None:
        x = self.expressions
        if not scope.picture:
            self.report("misplaced", "`mark` belongs in a picture", mark.span)
            return
        layout = scope.picture.layout
        if isinstance(layout, s.Grid):
            wanted: list[t.Type] = [x.item(axis, scope) for axis in (layout.across, layout.rows) if axis]
        elif kinds := x.edition.spaces(layout):
            wanted = [t.One("name", frozenset(one.text for kind in kinds for one in kind.members), kind=layout.text)]
        else:
            wanted = [t.One("name", frozenset(x.members), kind="space")] * min(len(mark.at), 2)
        if len(mark.at) != len(wanted):
            self.report("wrong-arguments", f"a place in this picture is given by {len(wanted)} value(s)", mark.span)
        for place, type in zip(mark.at, wanted, strict=False):
            x.expect(place, type, scope)
        if mark.shape.text not in builtins.SHAPES:
            self.analysis.unknown("shape", mark.shape, builtins.SHAPES)
        x.template(mark.label, scope)
        x.template(mark.meaning, scope)
        if mark.owner:
            x.expect(mark.owner, t.PLAYER, scope)


def asked_afterwards(requirement: s.Require, edition: Edition) -> s.Expr | None:
    """The condition, if the requirement is about the position after the move."""
    call = requirement.condition
    is_call = isinstance(call, s.Call) and call.name.text == "afterwards" and calls_builtin(call.name.text, edition)
    return call.arguments[0] if isinstance(call, s.Call) and is_call and len(call.arguments) == 1 else None


def split_requirements(body: s.Body) -> tuple[list[s.Require], s.Body]:
    """The requirements that a move's block opens with, and the rest of it."""
    requirements = []
    for statement in body:
        if not isinstance(statement, s.Require):
            break
        requirements.append(statement)
    return requirements, body[len(requirements) :]

"""Types expressions. A mistake is reported once, and then has a type that fits everywhere."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import assert_never

from fuzznet_rules.language import builtins, limits
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.builtins import BuiltinFunction
from fuzznet_rules.language.checker import advice, boards
from fuzznet_rules.language.checker.context import Analysis, Need, Signature, Surroundings
from fuzznet_rules.language.dependencies import calls_builtin
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.source import Span

Kind = s.NamesKind | s.SetKind | s.RowsKind | s.OrderingsKind
_VALUES = Kind | s.Setting | s.Deck | s.State | s.Note | s.Definition | s.Score | s.Measure | s.Team


class ExpressionChecker:
    def __init__(self, edition: Edition, analysis: Analysis, signature: Callable[[s.Rule, s.Name], Signature]) -> None:
        self.edition = edition
        self.analysis = analysis
        self.report = analysis.report
        self._signature = signature
        self.members = edition.members
        self.fields = {state.name.text: state for state in edition.all(s.State) if state.per_player}
        self.values = {
            name: rule for name, rule in edition.rules.items() if isinstance(rule, _VALUES) and name not in self.fields
        }
        self._kinds_of = cache(lambda members: dict.fromkeys(self.members[one][1] for one in sorted(members)))
        self.played: list[s.Name] = []
        self.depth = self.deepest = 0

    def reach(self, depth: int, span: Span) -> None:
        """Notes a depth of nesting. Past the limit it raises `RulesError`, which gives up the declaration in hand."""
        if depth > limits.NESTING:
            raise limits.too_deep(span)
        self.deepest = max(self.deepest, depth)

    def use(self, rule: s.Rule, name: s.Name, scope: Surroundings) -> Signature:
        self.analysis.link(name, rule.name)
        if isinstance(rule, s.Measure) and rule.each:
            advice = "put its formula in a `let` with parameters, and use that in both places"
            self.report("misplaced", "a measure with `for each` has no single value", name.span, advice)
        signature = self._signature(rule, name)
        self.reach(self.depth + signature.depth, name.span)
        for need in sorted(signature.needs):
            scope.needs.setdefault(need, name.span)
        return signature

    def mismatch(self, expr: s.Node, wanted: str, found: t.Type, help: str | None = None) -> t.Unknown:
        if found == t.UNKNOWN:
            return t.UNKNOWN
        return self.report("wrong-type", f"this should be {wanted}, but it is {t.describe(found)}", expr.span, help)

    def expect(self, expr: s.Expr, wanted: t.Type, scope: Surroundings) -> t.Type:
        found = self.check(expr, scope)
        if isinstance(wanted, t.Set):
            found = self.as_set(found, expr) or found
        if t.overlaps(found, wanted):
            return found
        return self.mismatch(expr, t.describe(wanted), found, advice.for_mismatch(expr, wanted, found))

    def single(self, expr: s.Expr, scope: Surroundings) -> t.One | t.Unknown:
        found = self.check(expr, scope)
        return found if isinstance(found, t.One) else self.mismatch(expr, "a single value", found)

    def _member(self, expr: s.Expr, item: t.One | t.Unknown, scope: Surroundings) -> None:
        """Checks that `expr` can be a member. Anything fits the members of `{}`, as long as it is a single value."""
        if isinstance(item, t.Unknown):
            self.single(expr, scope)
        else:
            self.expect(expr, item, scope)

    def item(self, expr: s.Expr, scope: Surroundings) -> t.One | t.Unknown:
        """The type of the members of a collection."""
        found = self.check(expr, scope)
        if members := self.as_set(found, expr):
            return members.item
        return self.mismatch(
            expr, "a kind, a set or a range such as `1 to 6`", found, advice.for_collection(expr, found)
        )

    def row(self, type: t.Type, at: s.Node) -> Signature | None:
        if isinstance(type, t.One) and type.family == "row":
            return self._signature(self.values[min(type.members)], s.Name(at.span, min(type.members)))
        return None

    def as_set(self, type: t.Type, at: s.Node) -> t.Set | None:
        """The type as a set, or None. A row can stand for the set of its parts."""
        if isinstance(type, t.Set):
            return type
        if not (row := self.row(type, at)):
            return None
        item: t.Type | None = row.ordering.value if row.ordering else t.UNKNOWN
        for _, part in row.fields.values():
            item = item and t.join(item, part)
        return t.Set(item) if isinstance(item, t.One | t.Unknown) else None

    def declare(self, name: s.Name, type: t.Type, scope: Surroundings) -> Surroundings:
        if name.text in self.members and self.members[name.text][0].text not in self.edition.labels:
            member, kind = self.members[name.text]
            message = f"`{name.text}` is already a member of {kind.name.text}"
            related = ((member.span, "it is declared here"),)
            self.analysis.diagnostics.append(
                Diagnostic("named-twice", message, name.span, "pick another name", related)
            )
        self.analysis.types.setdefault(name, type)
        return scope.with_local(name, type)

    def bind(self, binders: Iterable[s.Binder], scope: Surroundings) -> Surroundings:
        for binder in binders:
            item = self.item(binder.source, scope)
            is_range = isinstance(binder.size, s.Binary) and binder.size.operator == "to"
            if binder.size and not (t.overlaps(size := self.check(binder.size, scope), t.NUMBER) or is_range):
                self.mismatch(binder.size, "a number, or a range such as `1 to 3`", size)
            scope = self.declare(binder.name, t.Set(item) if binder.subset else item, scope)
        return scope

    def declared_type(self, type: s.Type, scope: Surroundings) -> t.Type:
        item = self.item(type.values, scope)
        if type.form == "list":
            hint = "for state, give it a key, as in `state queue[1 to 5]: Card or none`"
            return self.report("wrong-type", "only an attribute can be a list", type.span, hint)
        if type.form == "optional":
            message = "only names, rows and players can be `none`"
            return t.join(item, t.NONE) or self.report("wrong-type", message, type.span, "use 0, or a separate flag")
        return t.Set(item) if type.form in ("set", "pile") else item

    def attribute_type(self, attribute: s.Parameter, scope: Surroundings) -> t.Type:
        type, outside = attribute.type, Surroundings({}, scope.needs)
        if type.form == "list":
            return t.Table(t.NUMBER, self.item(type.values, outside))
        return t.TEXT if s.is_text(type) else self.declared_type(type, outside)

    def place(self, at: s.Node, scope: Surroundings) -> t.Type:
        """The type of a place on the table with no edge, or `none`."""
        if not (table := self.edition.table):
            hint = "declare one, as in `kind Place: places for 72 of Tile`"
            return self.report("misplaced", "this needs a table with no edge", at.span, hint)
        self.analysis.used.add(table.name)
        return t.join(self.item(table.name, scope), t.NONE) or t.UNKNOWN

    def pile(self, expr: s.Expr, scope: Surroundings) -> s.State | None:
        """The declaration of the pile that `expr` names, or that it names part of."""
        root = s.root_of(expr)
        state: s.Rule | None = None
        if isinstance(root, s.Field) and not self.row(base := self.check(root.base, scope), root):
            state = self.fields.get(root.name.text) if t.overlaps(base, t.PLAYER) else None
        elif isinstance(root, s.Name) and root.text not in scope.locals:
            state = self.values.get(root.text)
        return state if isinstance(state, s.State) and state.type.form == "pile" else None

    def history(self, name: s.Name, scope: Surroundings, *, is_read: bool = True) -> None:
        histories = {one.name.text: one for one in self.edition.all(s.History)}
        if name.text in histories and is_read:
            self.use(histories[name.text], name, scope)
        elif name.text in histories:
            self.analysis.link(name, histories[name.text].name)
        else:
            self.analysis.unknown("history", name, histories)

    def fixed_text(self, template: s.Template | None, scope: Surroundings, *, tables: bool = False) -> None:
        self.template(template, scope, tables=tables)
        if template:
            self.analysis.fixed_texts.setdefault(self.edition.name, []).append(template)

    def template(self, template: s.Template | None, scope: Surroundings, *, tables: bool = False) -> None:
        for part in template.parts if template else ():
            if isinstance(part, str):
                continue
            found = self.check(part, scope)
            if isinstance(found, t.Deck) or (isinstance(found, t.Table) and not tables):
                self.mismatch(part, "a single value or a set", found)

    def wording(self, template: s.Template | None, scope: Surroundings) -> None:
        """Checks the values in wording. A table of single values, such as dice, is told as a list."""
        for part in template.parts if template else ():
            found = t.UNKNOWN if isinstance(part, str) else self.check(part, scope)
            is_nested = isinstance(found, t.Table) and isinstance(found.value, t.Table | t.Set | t.Deck)
            if not isinstance(part, str) and (is_nested or isinstance(found, t.Deck)):
                self.mismatch(part, "a single value, a set, or a table of single values", found)

    def check(self, expr: s.Expr, scope: Surroundings) -> t.Type:
        self.depth += 1
        self.reach(self.depth, expr.span)
        found = self._check(expr, scope)
        self.depth -= 1
        return found

    def _check(self, expr: s.Expr, scope: Surroundings) -> t.Type:
        match expr:
            case s.Number():
                return t.NUMBER
            case s.Word():
                return {"none": t.NONE, "me": t.PLAYER}.get(expr.word, t.FLAG)
            case s.Name():
                found = self._name(expr, scope)
                self.analysis.types.setdefault(expr, found)
                return found
            case s.Field():
                found = self._field(expr, scope)
                self.analysis.types.setdefault(expr.name, found)
                return found
            case s.Index():
                return self._index(expr, scope)
            case s.Call():
                return self._call(expr, scope)
            case s.Unary():
                result = t.FLAG if expr.operator == "not" else t.NUMBER
                self.expect(expr.operand, result, scope)
                return result
            case s.Binary():
                return self._binary(expr, scope)
            case s.Conditional():
                self.expect(expr.condition, t.FLAG, scope)
                return self._alike((expr.then, expr.otherwise), scope)
            case s.Quantified():
                return self._quantified(expr, scope)
            case s.SetOf():
                return t.Set(self._keys(expr.items, scope))
            case s.Filter():
                inner = self.bind([expr.binder], scope)
                self.expect(expr.condition, t.FLAG, inner)
                item = inner.locals[expr.binder.name.text][1]
                return t.Set(item if isinstance(item, t.One) else t.UNKNOWN)
            case s.TableOf():
                return t.Table(self._keys(expr.keys, scope), self._alike(expr.values, scope))
            case _:
                assert_never(expr)

    def _alike(self, exprs: Iterable[s.Expr], scope: Surroundings) -> t.Type:
        common: t.Type = t.UNKNOWN
        for expr in exprs:
            found = self.check(expr, scope)
            if isinstance(found, t.Deck):
                found = self.mismatch(expr, "a value, a set or a table", found)
            if (joined := t.join(common, found)) is None:
                self.mismatch(expr, f"{t.describe(common)}, like the one before it", found)
            common = joined or common
        return common

    def _keys(self, exprs: tuple[s.Expr, ...], scope: Surroundings) -> t.One | t.Unknown:
        common = self._alike(exprs, scope)
        if isinstance(common, t.One) and common not in (t.NONE, t.TEXT):
            return replace(common, optional=False)
        return self.mismatch(exprs[0], "a single value other than `none`", common) if exprs else t.UNKNOWN

    def _name(self, name: s.Name, scope: Surroundings) -> t.Type:
        text = name.text
        if text in scope.locals:
            self.analysis.link(name, scope.locals[text][0])
            return scope.locals[text][1]
        if text in self.members:
            self.analysis.link(name, self.members[text][0])
            return t.One("name", frozenset([self.members[text][0].text]))
        if text in self.values:
            signature = self.use(self.values[text], name, scope)
            if signature.parameters is None or isinstance(self.values[text], Kind):
                return signature.type
            return self.report("wrong-arguments", f"`{text}` needs arguments", name.span, f"write `{text}(...)`")
        if text in builtins.VALUES:
            self._builtin_needs(name, scope)
            if text in ("last_laid", "Coordinate") and (
                (place := self.place(name, scope)) == t.UNKNOWN or text.islower()
            ):
                return place
            return builtins.VALUES[text].type
        if text in self.fields:
            return self.report(
                "whose", f"each player has their own `{text}`", name.span, f"say whose, as in `me.{text}`"
            )
        if text in builtins.FUNCTIONS:
            return self.report("wrong-arguments", f"`{text}` needs arguments", name.span, advice.builtin_form(text))
        members = (one for one in self.members if ("(" in one) == ("(" in text))
        return self.unknown("value", name, chain(scope.locals, members, self.values, advice.WORDS))

    def unknown(self, what: str, name: s.Name, candidates: Iterable[str]) -> t.Unknown:
        hint = advice.for_unknown(name.text, self.edition) if what in ("value", "function") else None
        self.analysis.unknown(what, name, candidates, hint)
        if related := advice.whereabouts(name.text, self.edition):
            self.analysis.diagnostics.append(replace(self.analysis.diagnostics.pop(), related=related, help=hint))
        return t.UNKNOWN

    def _builtin_needs(self, name: s.Name, scope: Surroundings) -> None:
        need: Need = "last turn"
        if name.text in ("mover", "before", "played"):
            scope.needs.setdefault(need, name.span)
        if name.text in ("total", "winners", "deciding_line"):
            lines: list[s.Rule] = [*self.edition.all(s.Score)]
            if name.text != "total":
                lines += [*self.edition.all(s.Result), *self.edition.all(s.TieBreak)]
            for line in lines:
                self.reach(self.depth + self._signature(line, name).depth, name.span)
        for team in self.edition.all(s.Team) if name.text == "team_of" else ():
            self._signature(team, name)

    def _field(self, expr: s.Field, scope: Surroundings) -> t.Type:
        base, name = self.check(expr.base, scope), expr.name
        if isinstance(base, t.One) and base.family == "player":
            if name.text in self.fields:
                return self.use(self.fields[name.text], name, scope).type
            shared = isinstance(self.values.get(name.text), s.State)
            hint = f"`{name.text}` is shared by all the players, so write it without a `.`" if shared else None
            return self.analysis.unknown("part of a player", name, self.fields, hint)
        if isinstance(base, t.One) and base.family == "name" and (found := self.attribute(base, name, scope)):
            return found
        if not (row := self.row(base, expr)):
            return self.mismatch(expr.base, "a player or a row, to come before `.`", base)
        if name.text not in row.fields:
            return self.analysis.unknown(f"part of {t.describe(base)}", name, row.fields)
        self.analysis.link(name, row.fields[name.text][0])
        return row.fields[name.text][1]

    def attribute(self, base: t.One, name: s.Name, scope: Surroundings) -> t.Type | None:
        """The type of the attribute, or None if `base` is of a kind without attributes."""
        kinds = self._kinds_of(base.members)
        found: t.Type = t.UNKNOWN
        for kind in kinds:
            attributes = {one.name.text: one for one in kind.attributes + kind.built_in}
            if name.text not in attributes and any(one.attributes or one.built_in for one in kinds):
                return self.analysis.unknown(f"attribute of {kind.name.text}", name, attributes)
            if not attributes:
                return None
            self.analysis.link(name, attributes[name.text].name)
            found = t.join(found, self.attribute_type(attributes[name.text], scope)) or found
        return found

    def _index(self, expr: s.Index, scope: Surroundings) -> t.Type:
        base = self.check(expr.base, scope)
        table = row.ordering if (row := self.row(base, expr)) else base
        if isinstance(table, t.Set):
            table = t.Table(table.item, t.FLAG)
        if not isinstance(table, t.Table):
            self.check(expr.key, scope)
            return self.mismatch(expr.base, "a table, to come before `[`", base)
        self._member(expr.key, table.key, scope)
        return table.value

    def arguments(
        self, call: s.Call, wanted: tuple[t.Type, ...], scope: Surroundings, rule: s.Rule | None = None
    ) -> None:
        if self._counted(call, len(wanted), rule):
            for argument, type in zip(call.arguments, wanted, strict=True):
                self.expect(argument, type, scope)

    def _counted(self, call: s.Call, wanted: int, rule: s.Rule | None = None) -> bool:
        if len(call.arguments) != wanted:
            noun = "argument" if wanted == 1 else "arguments"
            message = f"`{call.name.text}` takes {wanted} {noun}, not {len(call.arguments)}"
            related = ((rule.name.span, "it is declared here"),) if rule else ()
            hint = None if rule else advice.builtin_form(call.name.text)
            self.analysis.diagnostics.append(Diagnostic("wrong-arguments", message, call.span, hint, related))
        return len(call.arguments) == wanted

    def _call(self, call: s.Call, scope: Surroundings) -> t.Type:
        name = call.name
        rule = self.values.get(name.text)
        if rule and not calls_builtin(name.text, self.edition):
            signature = self.use(rule, name, scope)
            if signature.parameters is None:
                if signature.type == t.UNKNOWN:
                    return t.UNKNOWN
                is_table = isinstance(signature.type, t.Table)
                hint = "use square brackets to look in a table" if is_table else "leave out the brackets"
                if isinstance(rule, s.NamesKind) and rule.file:
                    hint = f'put the name or number of the row in quotes, as in `{name.text}("1")`'
                return self.report("wrong-arguments", f"`{name.text}` takes no arguments", call.span, hint)
            self.arguments(call, signature.parameters, scope, rule)
            result = (
                signature.type.item if isinstance(rule, Kind) and isinstance(signature.type, t.Set) else signature.type
            )
            self.analysis.types.setdefault(name, result)
            return result
        if name.text in builtins.FUNCTIONS:
            self._builtin_needs(name, scope)
            return (
                self._builtin(call, scope)
                if self._counted(call, len(builtins.FUNCTIONS[name.text].parameters))
                else t.UNKNOWN
            )
        if isinstance(self.edition.rules.get(name.text), s.Procedure):
            message = f"`{name.text}` is a procedure, which does something and has no value"
            return self.report("wrong-type", message, name.span, "put it on a line of its own")
        return self.unknown("function", name, chain(self.values, builtins.FUNCTIONS))

    def _builtin(self, call: s.Call, scope: Surroundings) -> t.Type:
        first, last = call.arguments[0], call.arguments[-1]
        match builtin := builtins.FUNCTIONS[call.name.text]:
            case BuiltinFunction.SEAT:
                self.expect(first, t.NUMBER, scope)
                return t.PLAYER
            case BuiltinFunction.NEXT_PLAYER | BuiltinFunction.TOTAL:
                self.expect(first, t.PLAYER, scope)
                return t.NUMBER if call.name.text == "total" else t.PLAYER
            case BuiltinFunction.TEAM_OF:
                self.expect(first, t.PLAYER, scope)
                return t.Set(t.PLAYER)
            case BuiltinFunction.CONNECTED:
                item = self.item(call.arguments[2], scope)
                for ends in call.arguments[:2]:
                    self.expect(ends, t.Set(item), scope)
                boards.check_neighbours(self, last, item, scope)
                return t.FLAG
            case BuiltinFunction.REGION | BuiltinFunction.DISTANCE:
                return boards.check_search(self, call, scope)
            case BuiltinFunction.LONGEST_TRAIL:
                return boards.check_trail(self, call, scope)
            case BuiltinFunction.OFFSET | BuiltinFunction.BETWEEN | BuiltinFunction.NEAREST | BuiltinFunction.RUN:
                return boards.check_on_squares(self, call, scope)
            case BuiltinFunction.PLACE_AT | BuiltinFunction.IS_GAP:
                self.arguments(call, (t.NUMBER, t.NUMBER), scope)
                place = self.place(call.name, scope)
                return place if builtin is BuiltinFunction.PLACE_AT else t.FLAG
            case BuiltinFunction.CAN_ACT:
                self.expect(first, t.PLAYER, scope)
                for action in self.edition.all(s.Action):
                    self.reach(self.depth + self._signature(action, call.name).depth, call.span)
                return t.FLAG
            case BuiltinFunction.CAN_PLAY:
                self.expect(first, t.PLAYER, scope)
                self._action(last, scope)
                return t.FLAG
            case BuiltinFunction.AFTERWARDS:
                hint = "write `require afterwards(CONDITION)` at the top of a move's block"
                return self.report("misplaced", "`afterwards` has to be the whole of a requirement", call.span, hint)
            case BuiltinFunction.TIMES_SEEN:
                self.history(first if isinstance(first, s.Name) else s.Name(first.span, first.span.text), scope)
                return t.NUMBER
            case BuiltinFunction.COVERS:
                self.expect(last, t.Set(self.item(first, scope)), scope)
                return t.FLAG
            case BuiltinFunction.COPIES:
                self._member(first, self.item(last, scope), scope)
                return t.NUMBER
            case BuiltinFunction.TOP:
                found = self.check(first, scope)
                if self.pile(first, scope) and isinstance(found, t.Set):
                    return found.item
                return self.mismatch(first, "a pile", found)
            case BuiltinFunction.MIN | BuiltinFunction.MAX | BuiltinFunction.ABS:
                self.arguments(call, (t.NUMBER,) * len(call.arguments), scope)
                return t.NUMBER
            case BuiltinFunction.COUNT | BuiltinFunction.SUM:
                found = self.check(first, scope)
                members = self.as_set(found, first)
                entry = members.item if members else found.value if isinstance(found, t.Table) else None
                if entry is None or (call.name.text == "sum" and not t.overlaps(entry, t.NUMBER)):
                    wanted = "a set or a table of numbers" if call.name.text == "sum" else "a set or a table"
                    self.mismatch(first, wanted, found)
                return t.NUMBER
            case BuiltinFunction.RANK:
                self._member(first, self.item(last, scope), scope)
                return t.NUMBER
            case BuiltinFunction.NTH:
                self.expect(last, t.NUMBER, scope)
                return self._picked(self.item(first, scope), first)
            case BuiltinFunction.WIRED:
                for argument in call.arguments:
                    if not t.join(found := self.check(argument, scope), t.One("name")):
                        self.mismatch(argument, "a space of a board", found)
                return t.FLAG
            case BuiltinFunction.ENDED_BY:
                endings = {ending.name.text: ending for ending in self.edition.all(s.Ending)}
                name = s.Name(first.span, first.span.text)
                if isinstance(first, s.Name) and first.text in endings:
                    self.analysis.link(first, endings[first.text].name)
                else:
                    self.analysis.unknown("`end` rule", name, endings)
                return t.FLAG
            case BuiltinFunction.PLAYED:
                self.played.append(first if isinstance(first, s.Name) else s.Name(first.span, first.span.text))
                return t.FLAG
            case BuiltinFunction.BEFORE:
                return self._alike([first], scope)
            case (
                BuiltinFunction.FACE_UP | BuiltinFunction.DRAW_PILE | BuiltinFunction.DISCARDS | BuiltinFunction.RETIRED
            ):
                found = self.check(first, scope)
                return t.Set(found.card) if isinstance(found, t.Deck) else self.mismatch(first, "a deck", found)
            case _:
                assert_never(builtin)

    def _action(self, written: s.Expr, scope: Surroundings) -> None:
        name = written.name if isinstance(written, s.Call) else s.Name(written.span, written.span.text)
        actions = {one.name.text: one for one in self.edition.all(s.Action)}
        if name.text not in actions:
            self.analysis.unknown("action", name, actions)
            return
        self.analysis.references.setdefault(name, (action := actions[name.text]).name)
        self.reach(self.depth + self._signature(action, name).depth, name.span)
        wanted = (self.analysis.types.get(one.name, t.UNKNOWN) for one in action.option.arguments)
        self.arguments(
            written if isinstance(written, s.Call) else s.Call(name.span, name, ()), tuple(wanted), scope, action
        )

    def _binary(self, expr: s.Binary, scope: Surroundings) -> t.Type:
        operator, left, right = expr.operator, expr.left, expr.right
        if operator == "*":
            self.expect(left, t.NUMBER, scope)
            found = self.check(right, scope)
            if not (isinstance(found, t.Set) or t.overlaps(found, t.NUMBER)):
                is_card = isinstance(found, t.One) and found.family in ("name", "row")
                hint = f"for several copies of a card, write `{left.span.text} * {{{right.span.text}}}`"
                self.mismatch(
                    right, t.describe(t.NUMBER), found, hint if is_card else advice.for_mismatch(right, t.NUMBER, found)
                )
            return found if isinstance(found, t.Set) else t.NUMBER
        if operator in ("and", "or", "implies", "/", "mod", "to"):
            operand = t.FLAG if operator in ("and", "or", "implies") else t.NUMBER
            self.expect(left, operand, scope)
            self.expect(right, operand, scope)
            return t.Set(t.NUMBER) if operator == "to" else operand
        if operator in ("in", "not in"):
            self._member(left, self.item(right, scope), scope)
            return t.FLAG
        first = self.check(left, scope)
        if operator in ("+", "-"):
            if members := self.as_set(first, left):
                second = self.check(right, scope)
                joined = t.join(members, self.as_set(second, right) or second)
                if joined is None:
                    return self.mismatch(right, t.describe(members), second, "put a single member in braces")
                return joined if operator == "+" else members
            if first == t.UNKNOWN:
                self.check(right, scope)
                return first
            if first != t.NUMBER:
                self.mismatch(left, "a number or a set", first)
            self.expect(right, t.NUMBER, scope)
            return t.NUMBER
        if isinstance(first, t.Table | t.Deck) or (isinstance(first, t.Set) and operator not in ("==", "!=")):
            first = self.mismatch(left, "a single value", first)
        second = self.check(right, scope)
        second = (isinstance(first, t.Set) and self.as_set(second, right)) or second
        if not t.overlaps(first, second):
            message = f"this compares {t.describe(first)} with {t.describe(second)}, and they can never be the same"
            if operator not in ("==", "!="):
                message = f"{t.describe(first)} can't be compared with {t.describe(second)}"
            self.report("wrong-type", message, expr.span, advice.for_comparison(first, second))
        return t.FLAG

    def _quantified(self, expr: s.Quantified, scope: Surroundings) -> t.Type:
        inner = self.bind(expr.binders, scope)
        if expr.where:
            self.expect(expr.where, t.FLAG, inner)
        numeric = expr.quantifier in ("sum", "largest", "smallest")
        self.expect(expr.body, t.NUMBER if numeric else t.FLAG, inner)
        if expr.quantifier != "first":
            return t.NUMBER if numeric or expr.quantifier == "count" else t.FLAG
        if len(expr.binders) > 1:
            return self.report("wrong-arguments", "`first` looks through one collection only", expr.binders[1].span)
        return self._picked(inner.locals[expr.binders[0].name.text][1], expr.binders[0].source)

    def _picked(self, item: t.Type, source: s.Expr) -> t.Type:
        """The type of a picked member. One of `{}` is refused, as it would fit everywhere, and only a mistake may."""
        if item == t.UNKNOWN and all(one.severity == "warning" for one in self.analysis.diagnostics):
            self.report("empty-kind", "this has no members to pick from", source.span)
        return item

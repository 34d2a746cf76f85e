"""Checks one edition's declarations, each when it is first needed, which is also how circles are found."""

from dataclasses import replace
from typing import assert_never

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.calls import CallGraph
from fuzznet_rules.language.checker.attributes import check_attributes
from fuzznet_rules.language.checker.claims import check_claim
from fuzznet_rules.language.checker.context import Analysis, Need, Signature, Surroundings
from fuzznet_rules.language.checker.expressions import ExpressionChecker
from fuzznet_rules.language.checker.looking_back import LookingBack
from fuzznet_rules.language.checker.looks import check_look
from fuzznet_rules.language.checker.piles import check_start
from fuzznet_rules.language.checker.statements import StatementChecker
from fuzznet_rules.language.diagnostics import Diagnostic, RulesError, did_you_mean
from fuzznet_rules.language.editions import Edition, named_parts

_NOTHING = Signature(t.UNKNOWN)
_FOR_CLAIMS: frozenset[Need] = frozenset({"last turn", "note"})
_FOR_TURNS: frozenset[Need] = frozenset({"choice", "end the turn", "next turn", "action", "show"})
_REFUSALS: dict[Need, str] = {
    "last turn": "this looks back at the last turn, which only notes and claims about turns can do",
    "note": "this reads a note, which only claims and other notes can do",
    "choice": "this calls for a move, and a given position is set up without any",
    "end the turn": "this ends the turn, but here no turn is being played",
    "next turn": "this says who moves next, which only set-up and turns can do",
    "show": "this shows something, and a given position is set up with nobody watching",
    "action": "this takes an action, which can only happen in the turn",
}


def _allowed(declaration: s.Declaration) -> frozenset[Need]:
    match declaration:
        case s.Definition() | s.Note():
            return _FOR_CLAIMS
        case s.Claim(form="always"):
            return frozenset({"note"})
        case s.Claim():
            return _FOR_CLAIMS
        case s.Procedure() | s.Answer() | s.Action() | s.Phase(phase="turn"):
            return _FOR_TURNS
        case s.Phase():
            return frozenset({"choice", "next turn", "show"})
        case s.Example() | s.Odds():
            return frozenset({"next turn"})
        case _:
            return frozenset()


class EditionChecker:
    def __init__(self, edition: Edition, editions: dict[str, Edition], analysis: Analysis) -> None:
        self.edition = edition
        self._calls, self._parameter_types = CallGraph(edition), dict[s.Procedure, tuple[t.Type, ...]]()
        self._circling: set[s.Procedure] = set()
        """Those that were under way when one of them was called again."""
        self.editions = editions
        self.analysis = analysis
        self.x = ExpressionChecker(edition, analysis, self.signature)
        self.statements = StatementChecker(self.x)
        self._done: dict[s.Node, Signature] = {}
        self._open: list[s.Node] = []
        self._undescribed: list[s.Declaration] = []

    def run(self) -> None:
        """Checks the edition. What it inherits and never uses may mention rules that it has removed."""
        edition, earlier = self.edition, len(self.analysis.diagnostics)
        names = [name for declaration in edition.declarations for name, _ in named_parts(declaration)]
        members = [member for kind in edition.all(s.NamesKind) for member in kind.members]
        self.statements.distinct(sorted([*names, *members], key=lambda name: (name.span.file, name.span.start)))
        inherited = set(edition.parent.declarations if edition.parent else ())
        for declaration in edition.declarations:
            optional = isinstance(declaration, s.Definition | s.Procedure | s.Prose) and declaration in inherited
            if not optional and not isinstance(declaration, s.Strategy) and self._applies(declaration):
                self._start(declaration)
        for strategy in edition.all(s.Strategy):
            self._start(strategy)
        if edition.syntax:
            passages = [edition.syntax, *(change for change in edition.syntax.changes if isinstance(change, s.Remove))]
            for passage in passages:
                self._start(s.Prose(passage.span, prose=passage.prose))
        moves = {option.name.text for option, _ in self.statements.offers}
        draws = edition.all(s.Deck) or any(map(edition.statements, (s.Deal, s.Peek, s.Insertion)))
        for name in self.x.played:
            if name.text not in moves and not (name.text == builtins.DRAW_MOVE and draws):
                self.analysis.unknown("move", name, moves)
        if all(one.severity == "warning" for one in self.analysis.diagnostics[earlier:]):
            looking_back = LookingBack(edition, self.analysis)
            for rule in (one for one in self._done if isinstance(one, s.Claim | s.Note)):
                looking_back.check(rule)

    def _start(self, declaration: s.Declaration) -> None:
        """Checks a declaration, and then the prose of all that it reached. Prose may mention anything, even the rules
        that depend on its own, so each passage starts a new chain."""
        self._undescribed = []
        try:
            self._check(declaration)
            for described in self._undescribed:
                scope = Surroundings()
                self.x.fixed_text(described.prose, scope, tables=True)
                for word in described.other_words:
                    self.x.fixed_text(word, scope)
                if isinstance(described, s.State):
                    self._state_wording(described, scope)
                if isinstance(described, s.NamesKind):
                    self.statements.distinct([one.name for one in described.attributes])
                    check_attributes(self.x, described, scope)
                self._limit(scope, frozenset())
        except RulesError as problem:
            self.analysis.diagnostics += problem.diagnostics
            self._done.update(dict.fromkeys(self._open, _NOTHING))
            self._open, self.x.depth = [], 0

    def accepts(self, declaration: s.Declaration) -> bool:
        """Whether a declaration that the edition inherits and is never checked with, such as another edition's example,
        has no errors in it."""
        self._start(declaration)
        return all(one.severity == "warning" for one in self.analysis.diagnostics)

    def _state_wording(self, state: s.State, scope: Surroundings) -> None:
        for name, key in zip(state.key_names, state.keys, strict=True):
            scope = self.x.declare(name, self.x.item(key, scope), scope) if name else scope
        self.x.template(state.wording, scope)

    def _applies(self, declaration: s.Declaration) -> bool:
        if isinstance(declaration, s.Claim):
            wanted = declaration.only_in
        elif isinstance(declaration, s.Example | s.Odds) and declaration.scenario.edition:
            wanted = (declaration.scenario.edition,)
        elif isinstance(declaration, s.Example | s.Odds):
            return scenario_edition(declaration, self.editions) is self.edition
        else:
            return True
        for name in (*wanted, *(declaration.known_in if isinstance(declaration, s.Claim) else ())):
            if name.text not in self.editions:
                message, advice = f"there is no edition called `{name.text}`", did_you_mean(name.text, self.editions)
                self.analysis.report("unknown-edition", message, name.span, advice)
            elif syntax := self.editions[name.text].syntax:
                self.analysis.link(name, syntax.name)
        if isinstance(declaration, s.Claim):
            return declaration.is_made_in(self.edition.name)
        return scenario_edition(declaration, self.editions) is self.edition

    def signature(self, rule: s.Rule, use: s.Name) -> Signature:
        assert not isinstance(rule, s.Edition)
        if isinstance(rule, s.Note) and rule not in self._open:
            self._open.append(rule)
            type = self._note_type(rule, Surroundings())[0]
            self._open.pop()
            return Signature(type, needs=frozenset({"note"}))
        if rule in self._open:
            chain = [one for one in self._open[self._open.index(rule) :] if isinstance(one, s.Rule)]
            procedures = [one for one in chain if isinstance(one, s.Procedure)]
            if len(procedures) == len(chain) and not self._calls.never_stops(procedures):
                self._circling.update(procedures)
                return Signature(t.UNKNOWN, self._parameter_types[procedures[0]])
            message = f"`{rule.name.text}` is defined in terms of itself"
            related = tuple(
                (one.name.span, f"`{one.name.text}` uses `{used.name.text}`")
                for one, used in list(zip(chain, [*chain[1:], rule], strict=True))[:5]
            )
            advice = "only a procedure can use itself; use `repeat` or `for` to do something again"
            advice = "this would never stop; put the call under an `if` or a choice" if procedures == chain else advice
            self.analysis.diagnostics.append(Diagnostic("circular", message, use.span, advice, related))
            return _NOTHING
        return self._check(rule)  # type: ignore[arg-type]

    def _check(self, declaration: s.Declaration) -> Signature:
        if declaration in self._done:
            return self._done[declaration]
        scope = Surroundings()
        self._open.append(s.Prose(declaration.span) if isinstance(declaration, s.Note) else declaration)
        outer, self.x.deepest = self.x.deepest, self.x.depth
        signature = self._declaration(declaration, scope)
        depth, self.x.deepest = self.x.deepest - self.x.depth, outer
        self._open.pop()
        self._limit(scope, _allowed(declaration))
        needs = frozenset(scope.needs) & _allowed(declaration)
        self._done[declaration] = signature = replace(signature, needs=needs, depth=depth)
        if isinstance(declaration, s.Procedure) and declaration in self._circling:
            # Those that call it were finished before it was known what it needs.
            for other in self._calls.reached(declaration) & self._done.keys():
                if declaration in self._calls.reached(other):
                    self._done[other] = replace(self._done[other], needs=self._done[other].needs | needs)
        if isinstance(declaration, s.Rule) and signature.type != t.UNKNOWN:
            self.analysis.types.setdefault(declaration.name, signature.type)
        self._undescribed.append(declaration)
        return signature

    def _limit(self, scope: Surroundings, allowed: frozenset[Need]) -> None:
        for need, span in scope.needs.items():
            if need not in allowed:
                self.analysis.report("misplaced", _REFUSALS[need], span)

    def _parameters(
        self, parameters: tuple[s.Parameter, ...], scope: Surroundings
    ) -> tuple[tuple[t.Type, ...], Surroundings]:
        self.statements.distinct([parameter.name for parameter in parameters])
        types = tuple(self.x.declared_type(parameter.type, scope) for parameter in parameters)
        for parameter, type in zip(parameters, types, strict=True):
            scope = self.x.declare(parameter.name, type, scope)
        return types, scope

    def _answered(self, answer: s.Answer) -> None:
        """Checks that the rule names an event. The rest of it is checked with that event."""
        events, name = {one.name.text: one for one in self.edition.all(s.Event)}, answer.event
        if name.text in events:
            self.analysis.references.setdefault(name, events[name.text].name)
            self._check(events[name.text])
        else:
            advice = f"declare it, as in `event {name.text}(card: Card)`, and use it where it happens"
            self.analysis.unknown("event", name, events, did_you_mean(name.text, events) or advice)

    def _note_type(self, note: s.Note, scope: Surroundings) -> tuple[t.Type, Surroundings]:
        keys = [self.x.item(binder.source, scope) for binder in note.binders]
        return _table(keys, self.x.declared_type(note.type, scope)), self.x.bind(note.binders, scope)

    def _declaration(self, rule: s.Declaration, scope: Surroundings) -> Signature:
        x = self.x
        match rule:
            case s.Prose():
                pass
            case s.Term():
                x.fixed_text(rule.title, scope)
            case s.Setting():
                if rule.type:
                    type = x.declared_type(rule.type, scope)
                    x.expect(rule.value, type, scope)
                    return Signature(x.mismatch(rule.type, "a single value", type) if isinstance(type, t.Set) else type)
                type = x.single(rule.value, scope)
                if isinstance(type, t.One) and type.family == "name" and type.members:
                    kind = x.members[min(type.members)][1]
                    type = t.One("name", frozenset(member.text for member in kind.members), kind=kind.name.text)
                return Signature(type)
            case s.NamesKind():
                if rule.lattice and (of := rule.lattice.of) and (source := self.edition.rules.get(of.text)):
                    self.analysis.link(of, source.name)
                members = frozenset(member.text for member in rule.members)
                return Signature(t.Set(t.One("name", members, kind=rule.name.text)))
            case s.SetKind(value=s.SetOf(items=(_, *_) as items)) if all(map(self._is_new_name, items)):
                listing, said = ", ".join(one.span.text for one in items), "braces take names that a kind already has"
                help = f"for new names, write `kind {rule.name.text}: {listing}`"
                return Signature(self.analysis.report("unknown-name", said, rule.value.span, help))
            case s.SetKind():
                item = x.item(rule.value, scope)
                return Signature(t.Set(replace(item, kind=rule.name.text) if isinstance(item, t.One) else item))
            case s.RowsKind():
                self.statements.distinct([binder.name for binder in rule.binders])
                inner = x.bind(rule.binders, scope)
                if rule.where:
                    x.expect(rule.where, t.FLAG, inner)
                parts = tuple(type for _, type in inner.locals.values())
                return Signature(t.Set(t.One("row", frozenset([rule.name.text]))), parts, fields=inner.locals)
            case s.OrderingsKind():
                ordering = t.Table(x.item(rule.over, scope) if rule.over else t.NUMBER, x.item(rule.items, scope))
                return Signature(t.Set(t.One("row", frozenset([rule.name.text]))), ordering=ordering)
            case s.Board():
                self._board(rule, scope)
            case s.Deck():
                x.expect(rule.face_up, t.NUMBER, scope)
                return Signature(t.Deck(x.item(rule.cards, scope)))
            case s.State():
                type = x.declared_type(rule.type, scope)
                check_start(x, rule, type, scope)
                return Signature(_table([x.item(key, scope) for key in rule.keys], type))
            case s.History():
                for value in rule.values:
                    if isinstance(found := x.check(value, scope), t.Deck):
                        x.mismatch(value, "a value, a set or a table", found)
                if rule.longest:
                    x.expect(rule.longest, t.NUMBER, scope)
            case s.Note():
                type, inner = self._note_type(rule, scope)
                entry = x.declared_type(rule.type, scope)
                x.expect(rule.becomes, entry, inner)
                if rule.type.form == "pile":
                    self.analysis.report("wrong-type", "a note can't be a pile", rule.type.span, "write `set of`")
                if rule.initial:
                    x.expect(rule.initial, entry, scope)
                return Signature(type)
            case s.Definition():
                parameters, inner = self._parameters(rule.parameters or (), scope)
                return Signature(x.check(rule.value, inner), None if rule.parameters is None else parameters)
            case s.Procedure():
                parameters, inner = self._parameters(rule.parameters, scope)
                self._parameter_types[rule] = parameters
                self.statements.body(rule.body, inner)
                for answer in self.edition.answers(rule) if isinstance(rule, s.Event) else ():
                    self.statements.answer(answer, rule, parameters, inner)
                return Signature(t.UNKNOWN, parameters)
            case s.Answer():
                self._answered(rule)
            case s.Action():
                self.statements.option(rule.option, scope)
            case s.Phase():
                self.statements.body(rule.body, scope)
            case s.Ending():
                x.fixed_text(rule.title, scope)
                x.expect(rule.condition, t.FLAG, scope)
            case s.Score():
                x.fixed_text(rule.title, scope)
                x.expect(rule.value, t.NUMBER, scope)
                return Signature(t.NUMBER, (t.PLAYER,))
            case s.Measure():
                inner = x.bind(rule.each, scope)
                (x.template if rule.each else x.fixed_text)(rule.title, inner)
                return Signature(x.single(rule.value, inner))
            case s.TieBreak():
                names = tuple(line for line in rule.lines if isinstance(line, s.Name))
                self.statements.distinct(list(names))
                self._link(names, s.Score, "scoring line")
                for line in (line for line in rule.lines if isinstance(line, s.TieValue)):
                    x.fixed_text(line.title, scope)
                    x.expect(line.value, t.NUMBER, scope)
            case s.LowestWins():
                pass
            case s.Result():
                x.expect(rule.condition, t.FLAG, scope)
            case s.Team():
                x.fixed_text(rule.title, scope)
                x.expect(rule.members, t.Set(t.PLAYER), scope)
                return Signature(t.Set(t.PLAYER))
            case s.Payoff():
                x.expect(rule.value, t.NUMBER, scope)
            case s.Ruling():
                x.fixed_text(rule.question, scope)
                self._link(rule.settings, s.Setting, "setting")
            case s.Picture():
                inner = x.bind(rule.each, scope)
                x.template(rule.title, inner)
                if isinstance(rule.layout, s.Name) and (
                    self.edition.spaces(rule.layout) or self.edition.map(rule.layout)
                ):
                    x.item(rule.layout, scope)
                elif isinstance(rule.layout, s.Name):
                    self._link((rule.layout,), s.Board, "board")
                else:
                    for axis in filter(None, (rule.layout.across, rule.layout.rows)):
                        x.item(axis, inner)
                self._scenery(rule, inner)
                self.statements.body(rule.body, replace(inner, picture=rule))
            case s.Look():
                check_look(x, rule, scope)
            case s.Announcement():
                x.wording(rule.wording, scope)
                x.expect(rule.condition, t.FLAG, scope)
            case s.Component():
                self._component(rule, scope)
            case s.Strategy():
                self._strategy(rule, scope)
            case s.Claim():
                check_claim(x, self.analysis, rule, scope)
            case s.Example():
                x.fixed_text(rule.title, scope)
                self._scenario(rule.scenario, scope)
            case s.Odds():
                x.fixed_text(rule.title, scope)
                inner = x.bind(rule.each, scope)
                self._scenario(rule.scenario, inner)
                x.expect(rule.goal, t.FLAG, inner)
                if rule.by:
                    x.expect(rule.by, t.PLAYER, inner)
            case _:
                assert_never(rule)
        return _NOTHING

    def _is_new_name(self, item: s.Expr) -> bool:
        known = (self.x.members, self.x.values, self.x.fields, builtins.VALUES)
        return isinstance(item, s.Name) and not any(item.text in one for one in known)

    def _link(self, names: tuple[s.Name, ...], shape: type[s.Rule], what: str) -> None:
        rules = {rule.name.text: rule for rule in self.edition.all(shape)}
        for name in names:
            if name.text in rules:
                self.analysis.link(name, rules[name.text].name)
            else:
                self.x.unknown(what, name, rules)

    def _board(self, board: s.Board, scope: Surroundings) -> None:
        spaces: set[str] = set()
        declared = self.edition.rules
        if missing := [one for one in board.columns if isinstance(one, s.Name) and one.text not in declared]:
            advice = (
                did_you_mean(missing[0].text, declared)
                or f"list its spaces first, as in `kind {missing[0].text}: A1, A2`"
            )
            self.analysis.report(
                "unknown-name", f"there is no kind called `{missing[0].text}`", missing[0].span, advice
            )
            return
        for column in board.columns:
            item = self.x.item(column, scope)
            if isinstance(item, t.One) and item.family == "name":
                spaces |= item.members
            else:
                self.x.mismatch(column, "a kind of named spaces", t.Set(item) if isinstance(item, t.One) else item)
                spaces |= set(self.x.members)
        for wire in board.wires:
            self.statements.distinct(list(wire.ends))
            for name in (wire.start, *wire.ends):
                if name.text in spaces:
                    self.analysis.link(name, self.x.members[name.text][0])
                else:
                    self.analysis.unknown("space on this board", name, spaces)

    def _scenery(self, picture: s.Picture, scope: Surroundings) -> None:
        for one in picture.scenery:
            if isinstance(one, s.Border):
                self.x.expect(one.owner, t.PLAYER, scope)
                names, known, what = one.sides, tuple[str, ...](builtins.SIDES), "side"
            else:
                self.x.template(one.fill, scope)
                names, known, what = tuple(filter(None, [one.pattern])), builtins.PATTERNS, "pattern"
            for name in (name for name in names if name.text not in known):
                self.analysis.unknown(what, name, known)

    def _component(self, component: s.Component, scope: Surroundings) -> None:
        x, shape = self.x, component.shape
        x.fixed_text(component.title, scope)
        inner = x.bind(component.each, scope)
        x.template(component.label, inner)
        for value, type in ((component.owner, t.PLAYER), (component.copies, t.NUMBER)):
            if value:
                x.expect(value, type, inner)
        self._link(component.pictures, s.Picture, "picture")
        if shape.text not in builtins.COMPONENT_SHAPES:
            self.analysis.unknown("sort of component", shape, builtins.COMPONENT_SHAPES)
        elif shape.text == "board" and not component.pictures:
            self.analysis.report("misplaced", "a board needs a picture", shape.span, "write `board showing PICTURE`")
        elif shape.text not in ("board", "card") and component.pictures:
            self.analysis.report("misplaced", "only a board or a card can show a picture", component.pictures[0].span)

    def _strategy(self, strategy: s.Strategy, scope: Surroundings) -> None:
        """Checks a strategy. A setting has the type that the first strategy to declare it gave it."""
        self.x.fixed_text(strategy.title, scope)
        self.statements.distinct([setting.name for setting in strategy.settings])
        lineage, inner = self.edition.lineage(strategy), scope
        if base := strategy.extends:
            self._link((base,), s.Strategy, "strategy")
            if (last := lineage[-1].extends) and last.text == strategy.name.text:
                self.analysis.report("circular", f"the strategy `{strategy.name.text}` extends itself", base.span)
        for setting in (setting for one in reversed(lineage) for setting in one.settings):
            if setting.name.text in inner.locals:
                first, type = inner.locals[setting.name.text]
                self.analysis.link(setting.name, first)
                self.x.expect(setting.value, type, scope)
            else:
                inner = self.x.declare(setting.name, self._declaration(setting, scope).type, inner)
        for rating in strategy.ratings:
            self._rating(rating, inner)

    def _rating(self, rating: s.Rating, scope: Surroundings) -> None:
        """Checks a rating, which applies to each move of its name that has the names it uses in scope."""
        for option, inner in self.statements.offers:
            if option.name.text == rating.move.text and all(name.text in inner.locals for name in rating.uses):
                self.analysis.link(rating.move, option.name)
                visible = {name.text: inner.locals[name.text] for name in rating.uses}
                for name in rating.uses:
                    self.analysis.link(name, visible[name.text][0])
                self.x.expect(rating.value, t.NUMBER, replace(scope, locals={**scope.locals, **visible}))

    def _scenario(self, scenario: s.Scenario, scope: Surroundings) -> None:
        self.statements.distinct([pin.name for pin in scenario.settings])
        self._link(tuple(pin.name for pin in scenario.settings), s.Setting, "setting")
        for pin in scenario.settings:
            if isinstance(setting := self.edition.rules.get(pin.name.text), s.Setting):
                self.x.expect(pin.value, self.signature(setting, pin.name).type, Surroundings())
        self.statements.body(scenario.given or (), scope)
        for event in scenario.events:
            if isinstance(event, s.Expect):
                self.x.expect(event.condition, t.FLAG, scope)


def _table(keys: list[t.One | t.Unknown], entry: t.Type) -> t.Type:
    for key in reversed(keys):
        entry = t.Table(key, entry)
    return entry


def scenario_edition(declaration: s.Example | s.Odds, editions: dict[str, Edition]) -> Edition | None:
    """The edition that the scenario names, or else the first in which it is in force."""
    if named := declaration.scenario.edition:
        return editions.get(named.text)
    return next((edition for edition in editions.values() if declaration in edition.declarations), None)

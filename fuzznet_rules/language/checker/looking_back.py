"""Refuses a `before` that would not mean what it reads.

A local name keeps its value inside `before`. That is what one expects where it picks something out, as `p` does in
`before(p.coins)`. Where it picks nothing, `before(v)` reads as the old value of whatever was passed for `v`, and would
be the new one. So a `let` that does this can't be given an argument that changes in play.
"""

from collections.abc import Iterator, Mapping
from functools import cache

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.checker.context import Analysis
from fuzznet_rules.language.dependencies import dependencies_in, scoped_parts
from fuzznet_rules.language.diagnostics import Diagnostic
from fuzznet_rules.language.editions import Edition

Locals = Mapping[str, frozenset[s.Name]]
"""For each local name in scope, the parameters and bound names that its value comes from, itself among them."""


class LookingBack:
    """Checks each `before` in one edition, whose names and types are right."""

    def __init__(self, edition: Edition, analysis: Analysis) -> None:
        self._edition, self._analysis = edition, analysis
        self._dependencies = dependencies_in(edition)
        self._changing: set[s.Name] = set()
        """Bound names that go through a set which changes in play."""
        self._frozen = cache(self._find_frozen)
        self._picking = cache(self._find_picking)

    def check(self, rule: s.Claim | s.Note) -> None:
        binders = rule.each if isinstance(rule, s.Claim) else rule.binders
        names = {binder.name.text: frozenset[s.Name]() for binder in binders}
        for formula in (rule.whenever, rule.body, rule.later) if isinstance(rule, s.Claim) else (rule.becomes,):
            if formula:
                self._frozen_in(formula, names)

    def _sources(self, expr: s.Expr, names: Locals) -> frozenset[s.Name]:
        return frozenset(one for name in self._dependencies.names(expr) for one in names.get(name.text, ()))

    def _changes(self, expr: s.Expr, names: Locals) -> bool:
        return "position" in self._dependencies.of(expr, names)

    def _walk(self, expr: s.Expr, names: Locals) -> Iterator[tuple[s.Expr, Locals]]:
        yield expr, names
        for part, binders in scoped_parts(expr):
            inner = dict(names)
            for binder in binders:
                self._changing.update([binder.name] if self._changes(binder.source, inner) else [])
                inner[binder.name.text] = self._sources(binder.source, inner) | {binder.name}
            yield from self._walk(part, inner)

    def _arguments(self, use: s.Expr) -> list[tuple[s.Name, s.Expr]]:
        rule = self._dependencies.definition(use)
        if not (rule and isinstance(use, s.Call)):
            return []
        pairs = zip(rule.parameters or (), use.arguments, strict=False)  # A search supplies the last ones itself.
        return [(one.name, given) for one, given in pairs]

    def _find_frozen(self, rule: s.Definition) -> dict[s.Name, s.Expr]:
        return self._frozen_in(rule.value, _parameters(rule))

    def _find_picking(self, rule: s.Definition) -> set[s.Name]:
        return self._picking_in(rule.value, _parameters(rule))

    def _frozen_in(self, expr: s.Expr, outer: Locals) -> dict[s.Name, s.Expr]:
        """The names that some `before` seems to look back at, each with that `before`. It reports as it goes."""
        found: dict[s.Name, s.Expr] = {}
        for node, names in self._walk(expr, outer) if "last turn" in self._dependencies.of(expr, outer) else ():
            if self._dependencies.builtin(node) == "before":
                picking, reads = self._picking_in(node, names), self._changes(node, names)
                for use in self._dependencies.names(node):
                    own = [one for one in names.get(use.text, ()) if one.text == use.text]
                    if own and picking.isdisjoint(own) and not (reads and self._is_a_thing(use)):
                        found = dict.fromkeys(names[use.text], node) | found
                        if not reads and self._changing.intersection(own):
                            self._warn(node, use)
            elif rule := self._dependencies.definition(node, names):
                frozen = self._frozen(rule)
                for parameter, given in (pair for pair in self._arguments(node) if pair[0] in frozen):
                    found = dict.fromkeys(self._sources(given, names), frozen[parameter]) | found
                    if self._changes(given, names):
                        self._refuse(given, parameter, frozen[parameter])
        return found

    def _is_a_thing(self, name: s.Name) -> bool:
        """Whether the name is a player, a name or a row. Unlike a number, that is the same whenever it is looked at."""
        type = self._analysis.types.get(name)
        return isinstance(type, t.One) and type.family in ("player", "name", "row")

    def _picking_in(self, expr: s.Expr, outer: Locals) -> set[s.Name]:
        """The names that say which part of the position is read: a key, a member that is asked about, or an owner."""
        found: set[s.Name] = set()
        for node, names in self._walk(expr, outer):
            keys: list[s.Expr] = []
            if isinstance(node, s.Index) and self._changes(node.base, names):
                keys = [node.key]
            elif isinstance(node, s.Binary) and node.operator in ("in", "not in") and self._changes(node.right, names):
                keys = [node.left]
            elif isinstance(node, s.Field) and isinstance(self._edition.rules.get(node.name.text), s.State):
                keys = [node.base]
            elif rule := self._dependencies.definition(node, names):
                keys = [given for parameter, given in self._arguments(node) if parameter in self._picking(rule)]
            elif isinstance(node, s.Call) and (
                self._dependencies.builtin(node) == "total"
                or isinstance(self._edition.rules.get(node.name.text), s.Score)
            ):
                keys = [*node.arguments]
            found.update(*(self._sources(key, names) for key in keys))
        return found

    def _refuse(self, given: s.Expr, parameter: s.Name, before: s.Expr) -> None:
        message = f"this changes in play, but `{parameter.text}` would keep its new value inside `before`"
        advice = "look back where the value is passed, as in `f(before(x))`, or name the state inside `before` itself"
        related = ((before.span, "this can't look back at an argument"),)
        self._analysis.diagnostics.append(Diagnostic("misplaced", message, given.span, advice, related))

    def _warn(self, before: s.Expr, use: s.Name) -> None:
        message = f"`{use.text}` is one value throughout, so this `before` changes nothing"
        advice = f"put `before` round the set that `{use.text}` goes through"
        self._analysis.diagnostics.append(Diagnostic("idle-before", message, before.span, advice, severity="warning"))


def _parameters(rule: s.Definition) -> Locals:
    return {one.name.text: frozenset([one.name]) for one in rule.parameters or ()}

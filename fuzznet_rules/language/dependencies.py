"""What an expression depends on as it is written, seeing through `let`s. No compiling can change these answers, so
the meaning of a claim may rest on them."""

from collections.abc import Container, Iterator
from functools import cache
from typing import Literal, TypeAlias
from weakref import WeakKeyDictionary

from fuzznet_rules.language import builtins
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition
from fuzznet_rules.language.lattices import CHANGING

Dependency: TypeAlias = Literal["position", "last turn", "note", "me"]
Mention: TypeAlias = s.Name | s.Word | s.Field | s.Call

_OF_BUILTINS: dict[str, tuple[Dependency, ...]] = {
    **dict.fromkeys(("to_move", "first_round", "end_triggered", "game_over"), ("position",)),
    **dict.fromkeys(("winners", "deciding_line", "total", "ended_by"), ("position",)),
    **dict.fromkeys(("in_play", "first_player", "can_act", "can_play"), ("position",)),
    **dict.fromkeys(("last_laid", "place_at", "is_gap"), ("position",)),
    **dict.fromkeys(("mover", "before", "played"), ("last turn",)),
}


def _takes_arguments(rule: s.Rule) -> bool:
    return isinstance(rule, s.Score | s.RowsKind) or (isinstance(rule, s.Definition) and rule.parameters is not None)


def calls_builtin(name: str, edition: Edition) -> bool:
    """Whether `name(...)` means the built-in function. A plain value of the same name doesn't hide it."""
    rule = edition.rules.get(name)
    return name in builtins.FUNCTIONS and not (rule and _takes_arguments(rule))


def scoped_parts(expr: s.Expr) -> Iterator[tuple[s.Expr, tuple[s.Binder, ...]]]:
    """The expressions directly inside `expr`, each with the binders of `expr` that it can see."""
    if isinstance(expr, s.Quantified | s.Filter):
        binders = expr.binders if isinstance(expr, s.Quantified) else (expr.binder,)
        yield from ((binder.source, binders[:at]) for at, binder in enumerate(binders))
        inside = (expr.where, expr.body) if isinstance(expr, s.Quantified) else (expr.condition,)
        yield from ((part, binders) for part in inside if part)
    elif isinstance(expr, s.Field | s.Call):
        yield from ((part, ()) for part in ((expr.base,) if isinstance(expr, s.Field) else expr.arguments))
    else:
        yield from ((part, ()) for part in s.children(expr) if isinstance(part, s.Expr))


class Dependencies:
    """What expressions depend on, in one edition whose names have been checked. Get it from `dependencies_in`."""

    def __init__(self, edition: Edition) -> None:
        self._rules = edition.rules
        self._builtin_calls = {name for name in builtins.FUNCTIONS if calls_builtin(name, edition)}
        self._members = edition.members
        self._of_builtins = _OF_BUILTINS | {"next_player": _OF_BUILTINS["in_play"] if edition.changes_seating else ()}
        self._changing = CHANGING if edition.table else frozenset()
        self._mentions: dict[s.Expr, list[Mention]] = {}
        self._of_definitions: dict[s.Rule, tuple[Dependency, ...]] = {}
        self.inputs = cache(lambda expr: (tuple({one.text: 0 for one in self.names(expr)}), "me" in self.of(expr)))
        """The names that could be locals from outside an expression, and whether it could use `me`."""

    def of(self, expr: s.Expr, hidden: Container[str] = ()) -> dict[Dependency, Mention]:
        """The expression's dependencies, each with the first word that brings it in. `hidden` are the local names in
        scope, which bring in nothing."""
        found: dict[Dependency, Mention] = {}
        for mention in self.mentions(expr):
            if not (isinstance(mention, s.Name) and mention.text in hidden):
                found = dict.fromkeys(self._of_mention(mention), mention) | found
        return found

    def names(self, expr: s.Expr) -> list[s.Name]:
        """The names that the expression takes from outside itself."""
        return [mention for mention in self.mentions(expr) if isinstance(mention, s.Name)]

    def mentions(self, expr: s.Expr) -> list[Mention]:
        if expr not in self._mentions:
            found: list[Mention] = [expr] if isinstance(expr, s.Name | s.Word | s.Field | s.Call) else []
            for part, binders in () if self.builtin(expr) in ("played", "ended_by") else scoped_parts(expr):
                bound = {binder.name.text for binder in binders}
                found += (one for one in self.mentions(part) if not (isinstance(one, s.Name) and one.text in bound))
            self._mentions[expr] = found
        return self._mentions[expr]

    def builtin(self, expr: s.Expr) -> str | None:
        """The name of the built-in function, if `expr` is a call of one."""
        return expr.name.text if isinstance(expr, s.Call) and expr.name.text in self._builtin_calls else None

    def definition(self, use: s.Expr, hidden: Container[str] = ()) -> s.Definition | None:
        """The `let` that the expression uses, if it is a use of one."""
        if isinstance(use, s.Call) and not self.builtin(use):
            rule = self._rules.get(use.name.text)
        else:
            rule = self._rules.get(use.text) if isinstance(use, s.Name) and use.text not in hidden else None
        return rule if isinstance(rule, s.Definition) else None

    def _of_mention(self, mention: Mention) -> tuple[Dependency, ...]:
        if isinstance(mention, s.Word):
            return ("position", "me") if mention.word == "me" else ()
        name = mention.text if isinstance(mention, s.Name) else mention.name.text
        rule = None if self.builtin(mention) else self._rules.get(name)
        if isinstance(mention, s.Field):
            return ("position",) if (isinstance(rule, s.State) and rule.per_player) or name in self._changing else ()
        match rule:
            case s.State(per_player=False) | s.Deck() | s.Score():
                return ("position",)
            case s.History():
                return ("position", *(("me",) if any("me" in self.of(one) for one in rule.values) else ()))
            case s.Note():
                return ("position", "note")
            case s.Definition() | s.Measure():
                if rule not in self._of_definitions:
                    self._of_definitions[rule] = ()  # One that the edition never uses may be circular.
                    parameters = rule.parameters or () if isinstance(rule, s.Definition) else ()
                    self._of_definitions[rule] = tuple(self.of(rule.value, [one.name.text for one in parameters]))
                return self._of_definitions[rule]
            case s.Setting() | s.NamesKind() | s.SetKind() | s.RowsKind() | s.OrderingsKind() | s.Team():
                return ()
            case _:
                return () if name in self._members else self._of_builtins.get(name, ())


_by_edition: WeakKeyDictionary[Edition, Dependencies] = WeakKeyDictionary()


def dependencies_in(edition: Edition) -> Dependencies:
    if edition not in _by_edition:
        _by_edition[edition] = Dependencies(edition)
    return _by_edition[edition]

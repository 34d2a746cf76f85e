"""Finds what the value of an expression depends on, so that it is lowered once for each combination of those."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.editions import Edition


class Inputs(NamedTuple):
    """`names` holds every name that could be a local from outside the expression. Too many would do no harm."""

    names: tuple[str, ...]
    me: bool


class InputsByExpression(dict[s.Node, Inputs]):
    def __init__(self, edition: Edition) -> None:
        self._rules = edition.rules
        self._open: set[s.Rule] = set()

    def __missing__(self, node: s.Node) -> Inputs:
        self[node] = found = self._find(node)
        return found

    def _find(self, node: s.Node) -> Inputs:
        match node:
            case s.Name():
                return Inputs((node.text,), self._uses_me(node.text))
            case s.Word():
                return Inputs((), node.word == "me")
            case s.Field():
                return self[node.base]
            case s.Binder():
                return self[node.source]
            case s.Call():
                return _joined([Inputs((), self._uses_me(node.name.text)), *(self[one] for one in node.arguments)])
            case _:
                return _joined([self[child] for child in s.children(node)])

    def _uses_me(self, name: str) -> bool:
        """A local may have the name of the definition that it stands in, which is no circle."""
        rule = self._rules.get(name)
        if not isinstance(rule, s.Definition | s.Measure):
            return False
        if rule in self._open:
            return True
        self._open.add(rule)
        found = self[rule.value].me
        self._open.remove(rule)
        return found


def _joined(parts: list[Inputs]) -> Inputs:
    return Inputs(tuple({name: None for part in parts for name in part.names}), any(part.me for part in parts))


_by_edition: WeakKeyDictionary[Edition, InputsByExpression] = WeakKeyDictionary()


def inputs_in(edition: Edition) -> InputsByExpression:
    """One table serves every variant of the edition."""
    return _by_edition.setdefault(edition, InputsByExpression(edition))

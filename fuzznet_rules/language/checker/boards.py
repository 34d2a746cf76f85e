"""Types the built-in functions about the spaces of a board, and the ways between them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from fuzznet_rules.language import syntax as s
from fuzznet_rules.language import types as t
from fuzznet_rules.language.checker.context import Signature, Surroundings
from fuzznet_rules.language.editions import Edition


class Typer(Protocol):
    """What these checks use of the checker of expressions, which calls them."""

    edition: Edition

    @property
    def report(self) -> Callable[..., object]: ...
    def use(self, rule: s.Rule, name: s.Name, scope: Surroundings) -> Signature: ...
    def mismatch(self, expr: s.Node, wanted: str, found: t.Type, help: str | None = None) -> t.Unknown: ...
    def expect(self, expr: s.Expr, wanted: t.Type, scope: Surroundings) -> t.Type: ...
    def single(self, expr: s.Expr, scope: Surroundings) -> t.One | t.Unknown: ...
    def item(self, expr: s.Expr, scope: Surroundings) -> t.One | t.Unknown: ...
    def attribute(self, base: t.One, name: s.Name, scope: Surroundings) -> t.Type | None: ...


def _left_open(x: Typer, written: s.Expr, wanted: int, scope: Surroundings) -> Signature | None:
    """The signature of a `let` that is named, or is given all but its last `wanted` arguments, without those given."""
    name, given = (written.name, written.arguments) if isinstance(written, s.Call) else (written, ())
    if not isinstance(name, s.Name) or (name is written and name.text in scope.locals):
        return None
    if not isinstance(rule := x.edition.rules.get(name.text), s.Definition):
        return None
    signature = x.use(rule, name, scope)
    parameters = signature.parameters or ()
    for argument, type in zip(given, parameters if len(parameters) == len(given) + wanted else (), strict=False):
        x.expect(argument, type, scope)
    return Signature(parameters=parameters[len(given) :], type=signature.type)


def _of_each(x: Typer, written: s.Expr, item: t.Type, scope: Surroundings) -> t.Type | None:
    """The type of what an attribute, or a `let` of one value, gives for an item. None if `written` names neither."""
    if signature := _left_open(x, written, 1, scope):
        return signature.type if [t.overlaps(one, item) for one in signature.parameters or ()] == [True] else None
    if not isinstance(written, s.Name) or written.text in scope.locals:
        return None
    if not isinstance(item, t.One):
        return t.UNKNOWN
    kinds = {x.edition.members[one][1] for one in item.members} if item.family == "name" else set()
    has_it = kinds and all(written.text in (one.name.text for one in kind.attributes) for kind in kinds)
    return x.attribute(item, written, scope) if has_it else None


def check_neighbours(x: Typer, relation: s.Expr, item: t.Type, scope: Surroundings) -> None:
    name = relation.text if isinstance(relation, s.Name) and relation.text not in scope.locals else ""
    if signature := _left_open(x, relation, 2, scope):
        places = [t.overlaps(one, item) for one in signature.parameters or ()]
        if signature.type == t.UNKNOWN or (places == [True, True] and signature.type == t.FLAG):
            return
    elif (name == "wired" and t.join(item, t.One("name"))) or (
        isinstance(item, t.One | t.Unknown) and t.overlaps(_of_each(x, relation, item, scope) or t.FLAG, t.Set(item))
    ):
        return
    message = f"this should name a `let` that says whether {t.describe(item)} is next to another"
    advice = "write one such as `let touching(a: Cell, b: Cell) = ...` and give its name, or give `wired`"
    if isinstance(relation, s.Call):
        advice = "give all but the last two arguments, as in `linked(p)` for `let linked(p: Player, a: City, b: City)`"
    x.report("wrong-type", message, relation.span, advice)


def check_search(x: Typer, call: s.Call, scope: Surroundings) -> t.Type:
    """Checks `region` or `distance`."""
    start, *ends, through, relation = call.arguments
    item = x.item(through, scope)
    x.expect(start, _whole_kind(x, item), scope)
    for one in ends:
        x.expect(one, t.Set(_whole_kind(x, item)), scope)
    check_neighbours(x, relation, item, scope)
    return t.NUMBER if ends else t.Set(item)


def check_trail(x: Typer, call: s.Call, scope: Surroundings) -> t.Type:
    links, ends, through, length = call.arguments
    link, point = x.item(links, scope), _whole_kind(x, x.item(through, scope))
    if not t.overlaps(_of_each(x, ends, link, scope) or t.FLAG, t.Set(point)):
        message = f"this should name an attribute, or a `let`, that gives the set of the two ends of {t.describe(link)}"
        x.report("wrong-type", message, ends.span)
    if not (isinstance(length, s.Number) or t.overlaps(_of_each(x, length, link, scope) or t.FLAG, t.NUMBER)):
        message = f"this should be a number, or name an attribute or `let` that gives the length of {t.describe(link)}"
        x.report("wrong-type", message, length.span)
    return t.NUMBER


def _whole_kind(x: Typer, item: t.One | t.Unknown) -> t.One | t.Unknown:
    if not (isinstance(item, t.One) and item.family == "name" and item.members):
        return item
    kinds = dict.fromkeys(x.edition.members[one][1] for one in sorted(item.members))
    members = frozenset(one.text for kind in kinds for one in kind.members)
    return t.One("name", members, kind=next(iter(kinds)).name.text if len(kinds) == 1 else None)


def check_on_squares(x: Typer, call: s.Call, scope: Surroundings) -> t.Type:
    """Checks `offset`, `between`, `nearest` or `run`."""
    first, *others = call.arguments
    square = _whole_kind(x, found := x.single(first, scope))
    kind = x.edition.rules.get(square.kind or "") if isinstance(square, t.One) else None
    if not (
        isinstance(square, t.One) and isinstance(kind, s.NamesKind) and kind.lattice and kind.lattice.form == "squares"
    ):
        return x.mismatch(first, "a square", found, "declare them as in `kind Square: squares 8 by 8`")
    wanted: tuple[t.Type, ...] = (square,) if call.name.text == "between" else (t.NUMBER, t.NUMBER, t.Set(square))
    for argument, type in zip(others, wanted, strict=False):
        x.expect(argument, type, scope)
    if call.name.text == "between":
        return t.Set(square)
    return t.NUMBER if call.name.text == "run" else replace(square, optional=True)

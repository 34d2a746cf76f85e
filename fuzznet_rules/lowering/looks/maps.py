"""Finds a map's places and routes in the attributes of a kind."""

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Single
from fuzznet_rules.ir.domains import NUMBER, Domain
from fuzznet_rules.ir.pictures import MapLayout, Route
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.expressions.fixed_values import fixed_value

_OPEN_ENDED = 100_000
"""A range as wide as this, as that of `number` is, tells nothing about a picture's size."""


def lower_map(declared: Declarations, name: s.Name) -> MapLayout:
    kind, found = declared.edition.rules[name.text], declared.edition.map(name)
    assert found and isinstance(kind, s.NamesKind)
    (of_places, joining), span = found, name.span

    def values(attribute: str, member: int) -> list[int]:
        value = fixed_value(declared.x, declared.attributes.of(attribute).get(build.const(member), span), span)
        return list(value.values) if isinstance(value, Domain) else [value.value] if isinstance(value, Single) else []

    def numbers(owner: s.NamesKind) -> set[str]:
        plain = (one for one in owner.attributes if one.type.form == "plain" and not s.is_text(one.type))
        return {one.name.text for one in plain if declared.x.type_domain(one.type).sort is NUMBER}

    places, routes = declared.kind(of_places), dict[object, Route]()
    for member in declared.kind(kind).values:
        joined = [one for attribute in joining for one in values(attribute.name.text, member)]
        if kind is of_places:
            routes |= {frozenset((member, other)): Route(0, (member, other)) for other in joined}
        elif len(joined) == 2:
            [length] = values("length", member) if "length" in numbers(kind) else [1]
            routes[member] = Route(member, (joined[0], joined[1]), max(length, 1))
        else:
            raise error("bad-mark", f"{places.sort.words(member)} doesn't have two ends, so it can't be drawn", span)
    placed = places.values if {"x", "y"} <= numbers(of_places) else ()
    positions = {one: (values("x", one)[0], values("y", one)[0]) for one in placed}
    types = {one.name.text: one.type for one in of_places.attributes}
    ranges = [declared.x.type_domain(types[way]).values for way in "xy" if placed]
    edges = tuple((one[0], one[-1]) if 1 < len(one) < _OPEN_ENDED else (0, 100) for one in ranges)
    return MapLayout(places, tuple(routes.values()), positions, edges)

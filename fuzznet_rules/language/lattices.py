"""Fills in the kinds that are the spaces of a regular board or a table with no edge: their names and attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from string import ascii_lowercase
from typing import Literal, TypeAlias

from fuzznet_rules.language import limits
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import did_you_mean, error

RIM = "rim"
"""The attribute that lists a tile's parts."""
CHANGING = frozenset({"tile", "column", "row", "turn", "part", "facing", "feature"})
"""The attributes of places and points that depend on the position."""
_Place: TypeAlias = tuple[int, int]
_Spaces: TypeAlias = dict[str, dict[str, int | list[str]]]
"""By name, the attributes of each space."""
_CLOCK = {12: (0, -2), 2: (1, -1), 4: (1, 1), 6: (0, 2), 8: (-1, 1), 10: (-1, -1)}
"""From the middle of a hex to its corners, in half widths across and quarter heights down."""
_EXAMPLES = {
    "hexes": "kind Hex: hexes 3 to a side",
    "corners": "kind Corner: corners of Hex",
    "places": "kind Place: places for 72 of Tile",
}


def _squares(across: int, up: int) -> _Spaces:
    names = {(x, y): f"{ascii_lowercase[x - 1]}{y}" for y in range(1, up + 1) for x in range(1, across + 1)}
    spaces: _Spaces = {}
    for (x, y), name in names.items():
        around = ((x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1))
        spaces[name] = {"column": x, "row": y, "neighbours": [names[one] for one in around if one in names]}
    return spaces


class _Hexagon:
    """Hexes with a corner at the top, in rows from the top. A corner or an edge is named by the first hex that has it,
    and by where a clock's hand would point to it."""

    def __init__(self, side: int) -> None:
        self._side = side
        self.hexes: dict[_Place, str] = {}
        for row in range(2 * side - 1):
            short = abs(row - side + 1)
            self.hexes |= {
                (short + 2 * at, 3 * row): f"{ascii_lowercase[row]}{at + 1}" for at in range(2 * side - 1 - short)
            }
        self.corners: dict[_Place, str] = {}
        self.edges: dict[frozenset[_Place], str] = {}
        self.touching: dict[_Place | frozenset[_Place], list[str]] = {}
        for (x, y), name in self.hexes.items():
            around = {hour: (x + across, y + down) for hour, (across, down) in _CLOCK.items()}
            for hour, corner in around.items():
                edge = frozenset((corner, around[hour % 12 + 2]))
                self.corners.setdefault(corner, f"{name}_{hour}")
                self.edges.setdefault(edge, f"{name}_{hour % 12 + 1}")
                for part in (corner, edge):
                    self.touching.setdefault(part, []).append(name)

    def spaces(self, form: str) -> _Spaces:
        if form == "hexes":
            return {name: self._hex(place) for place, name in self.hexes.items()}
        if form == "corners":
            return {name: self._corner(place) for place, name in self.corners.items()}
        return {
            name: {"hexes": self.touching[ends], "corners": [self.corners[one] for one in sorted(ends)]}
            for ends, name in self.edges.items()
        }

    def _hex(self, place: _Place) -> dict[str, int | list[str]]:
        x, y = place
        around = ((x + across, y + down) for across, down in ((-1, -3), (1, -3), (-2, 0), (2, 0), (-1, 3), (1, 3)))
        return {
            "column": (x - y // 3 + self._side + 1) // 2,
            "row": y // 3 + 1,
            "neighbours": [self.hexes[one] for one in around if one in self.hexes],
            "corners": [self.corners[x + across, y + down] for across, down in _CLOCK.values()],
        }

    def _corner(self, place: _Place) -> dict[str, int | list[str]]:
        edges = [ends for ends in self.edges if place in ends]
        return {
            "hexes": self.touching[place],
            "neighbours": [self.corners[far] for ends in edges for far in ends - {place}],
            "edges": [self.edges[ends] for ends in edges],
        }


def _lattice_of(kind: s.NamesKind, wanted: str, kinds: Mapping[str, s.NamesKind]) -> s.NamesKind:
    """The kind that this one is made from."""
    name = kind.lattice and kind.lattice.of
    assert name
    fitting = {text: one for text, one in kinds.items() if one.lattice and one.lattice.form == wanted}
    if name.text not in fitting:
        example = _EXAMPLES[wanted]
        advice = did_you_mean(name.text, fitting) or f"declare one, as in `{example}`"
        raise error("unknown-name", f"there is no kind of {wanted} called `{name.text}`", name.span, advice)
    return fitting[name.text]


def _is_made_from(kind: s.NamesKind, source: s.NamesKind) -> bool:
    return bool(kind.lattice and kind.lattice.of and kind.lattice.of.text == source.name.text)


def _on_a_table(kind: s.NamesKind, kinds: Mapping[str, s.NamesKind]) -> s.NamesKind:
    """Fills in a kind of places, or of the points round them."""
    places = _lattice_of(kind, "places", kinds) if s.has_form(kind, "points") else kind
    assert kind.lattice and places.lattice and places.lattice.of
    span, [size], [count], tiles = kind.lattice.span, kind.lattice.size, places.lattice.size, places.lattice.of
    if (first := next(one for one in kinds.values() if s.has_form(one, kind.lattice.form))).name.text != kind.name.text:
        raise error("named-twice", f"a game can have one such kind, and has `{first.name.text}`", span)
    if not 1 <= count <= limits.PLACES:
        raise error("wrong-size", f"a table can have from 1 to {limits.PLACES} places", places.lattice.span)
    if tiles.text not in kinds or kinds[tiles.text].lattice:
        advice = (
            did_you_mean(tiles.text, kinds.keys() - {tiles.text})
            or f"list them, as in `kind {tiles.text}: cross, bend`"
        )
        raise error("unknown-name", f"there is no kind of tiles called `{tiles.text}`", tiles.span, advice)

    def of(form: Literal["plain", "optional", "set"], name: str) -> s.Type:
        return s.Type(span, form, s.Name(span, name))

    number = s.Type(span, "plain", s.Binary(span, "to", span, s.Number(span, 1), s.Number(span, size)))
    names = [f"{places.name.text.lower()}_{at}" for at in range(1, count + 1)]
    if kind is places:
        types = {"tile": s.Type(span, "optional", tiles)} | dict.fromkeys(("column", "row", "turn"), number)
        types |= (
            {"points": of("set", points[0])}
            if (points := [name for name in kinds if s.has_form(kinds[name], "points")])
            else {}
        )
    else:
        if size % 4 or not 4 <= size <= limits.POINTS_ROUND:
            message = f"each side has as many points, so this should be 4, 8, 12 or so on, up to {limits.POINTS_ROUND}"
            raise error("wrong-size", message, span)
        rims = (one.type for one in kinds[tiles.text].attributes if one.name.text == RIM and one.type.form == "list")
        if not (rim := next(rims, None)):
            advice = f"give `{tiles.text}` the attribute `{RIM}: list of Part`, clockwise from the left of its top side"
            raise error("unknown-name", "nothing says which part of a tile lies at each point", span, advice)
        own, names = kind.name.text, [f"{name}_{at}" for name in names for at in range(1, size + 1)]
        types = {"place": of("plain", places.name.text), "number": number, "neighbours": of("set", own)}
        types |= {"part": replace(rim, form="optional"), **dict.fromkeys(("facing", "feature"), of("optional", own))}
    built_in = tuple(s.Parameter(span, s.Name(span, name), type) for name, type in types.items())
    return replace(kind, members=tuple(s.Name(span, name) for name in names), built_in=built_in)


def _filled(kind: s.NamesKind, kinds: Mapping[str, s.NamesKind]) -> s.NamesKind:
    lattice = kind.lattice
    assert lattice
    if lattice.form in ("places", "points"):
        return _on_a_table(kind, kinds)
    span, corners = lattice.span, _lattice_of(kind, "corners", kinds) if lattice.form == "edges" else kind
    whole = _lattice_of(corners, "hexes", kinds) if lattice.of else kind
    assert whole.lattice
    most = limits.BOARD_SIDE if lattice.form == "squares" else limits.BOARD_SIDE // 2
    if not all(1 <= side <= most for side in whole.lattice.size):
        raise error("wrong-size", f"a side of this board can have from 1 to {most} spaces", whole.lattice.span)
    size = whole.lattice.size
    spaces = _squares(*size) if lattice.form == "squares" else _Hexagon(*size).spaces(lattice.form)
    holders = {"neighbours": kind, "hexes": whole}
    for form, source in (("corners", "hexes"), ("edges", "corners")):
        made = (one for one in kinds.values() if source in holders and _is_made_from(one, holders[source]))
        if first := next(made, None):
            holders[form] = first
    attributes, columns = list[s.Parameter](), list[s.Column]()
    for name, example in next(iter(spaces.values())).items():
        values = [own[name] for own in spaces.values()]
        if isinstance(example, int):
            most = max(one for one in values if isinstance(one, int))
            type = s.Type(span, "plain", s.Binary(span, "to", span, s.Number(span, 1), s.Number(span, most)))
        elif name in holders:
            type = s.Type(span, "set", s.Name(span, holders[name].name.text))
        else:
            continue
        attributes.append(s.Parameter(span, s.Name(span, name), type))
        written = (
            s.Number(span, one) if isinstance(one, int) else s.SetOf(span, tuple(s.Name(span, text) for text in one))
            for one in values
        )
        columns.append(s.Column(span, tuple(s.Entry(span, one) for one in written), range(len(values))))
    members = tuple(s.Name(span, name) for name in spaces)
    return replace(kind, members=members, attributes=tuple(attributes), columns=tuple(columns))


def _parts_of(points: s.NamesKind) -> str:
    return next(one.type.values.span.text for one in points.built_in if one.name.text == "part")


def with_lattices(top_level: Sequence[s.TopLevel]) -> list[s.TopLevel]:
    """The declarations, with each lattice filled in. In an edition, one may be made from that edition's own kinds."""

    def kinds_in(items: Sequence[s.Node]) -> dict[str, s.NamesKind]:
        bare = (one.replacement if isinstance(one, s.Replace) else one for one in items)
        return {one.name.text: one for one in bare if isinstance(one, s.NamesKind)}

    def filled(item: s.Node, kinds: Mapping[str, s.NamesKind]) -> s.Node:
        if isinstance(item, s.Edition):
            own = {**kinds, **(new_kinds := kinds_in(item.changes))}
            for old, source in product(
                (one for name, one in kinds.items() if name not in new_kinds), new_kinds.values()
            ):
                if _is_made_from(old, source) and source.lattice:
                    message = f"`{old.name.text}` is made from this, so it has to be replaced too"
                    raise error("bad-replacement", message, source.name.span, f"add `replace {old.span.text.strip()}`")
            for points in (one for name, one in kinds.items() if name not in new_kinds and s.has_form(one, "points")):
                was, now = (_parts_of(_filled(points, these)) for these in (kinds, own))
                if was != now:
                    message = f"the parts of `{points.name.text}` are no longer `{was}`, so it has to be replaced too"
                    raise error("bad-replacement", message, item.name.span, f"add `replace {points.span.text.strip()}`")
            changes = tuple(filled(one, own) for one in item.changes)
            return item if changes == item.changes else replace(item, changes=changes)  # type: ignore[arg-type]
        if isinstance(item, s.Replace) and (new := filled(item.replacement, kinds)) is not item.replacement:
            return replace(item, replacement=new)  # type: ignore[arg-type]
        return _filled(item, kinds) if isinstance(item, s.NamesKind) and item.lattice else item

    common = kinds_in(top_level)
    return [filled(one, common) for one in top_level]  # type: ignore[misc]

"""Makes a picture of each board that the rules declare and don't draw, with a mark for all the state that lies on
it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAG, NUMBER, PLAYER, Domain
from fuzznet_rules.ir.expressions import Array, Expr
from fuzznet_rules.ir.pictures import BoardLayout, MapLayout, Mark, Picture, arrays_shown
from fuzznet_rules.ir.statements import Shown, Text
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import RulesError
from fuzznet_rules.language.phrases import sentence_case, spoken
from fuzznet_rules.lowering.declarations import Declarations
from fuzznet_rules.lowering.looks.pictures import laid_out, with_seers

_MOST_MARKS = 4000


def _is_set(value: Expr) -> Expr:
    return build.negate(build.equal(value, build.FALSE))


class _Board:
    def __init__(self, declared: Declarations, name: s.Name) -> None:
        self._declared, self.name, edition = declared, name, declared.edition
        layout, _ = laid_out(declared, name, declared.top, ())
        self._is_a_grid = s.has_form(edition.rules[name.text], "squares")
        kinds = {kind: declared.kind(kind).values for kind in edition.spaces(name)}
        self._spaces = {one for values in kinds.values() for one in values}
        self._lines = {one for kind, values in kinds.items() if s.has_form(kind, "edges") for one in values}
        if isinstance(layout, BoardLayout | MapLayout):
            self._spaces = set(layout.spaces.values)
        if isinstance(layout, MapLayout):
            self._lines = self._spaces - set(layout.places.values)
        states = (
            one for one in edition.all(s.State) if one.type.form != "pile" and (not one.wording or one.wording.parts)
        )
        self._arrays = [declared.ref(one).array for one in states]

    def _are_spaces(self, domain: Domain) -> bool:
        return domain.sort is self._declared.names and self._spaces.issuperset(filter(None, domain.values))

    def _mark(self, array: Array, shown: Expr, shape: str, at: Expr, label: Text, owner: Expr) -> Mark:
        shape = "highlight" if at.low == at.high and at.low in self._lines and owner is not build.FALSE else shape
        mark = Mark(shown, shape, (at,), label, owner, sentence_case(spoken(array.name)), self.name.span)
        return with_seers(self._declared.x, mark)

    def _shape(self, array: Array, usual: str) -> str:
        """What is also kept in piles is drawn as a card."""
        packs = (pile.cards for pile in self._declared.layout.piles.values() if pile.cards.sort is array.domain.sort)
        return "card" if self._is_a_grid and any(pack.find(array.domain.high) >= 0 for pack in packs) else usual

    def _partner(self, array: Array) -> Array | None:
        """Of an array of pieces, the one that says whose they are, or the other way round."""
        alike = [one for one in self._arrays if one.axes == array.axes and len(one.axes) == 1]
        owners = [one for one in alike if one.domain.sort is PLAYER]
        pieces = [one for one in alike if one.domain.sort.family in ("name", "row")]
        pair = {*owners, *pieces} if len(owners) == len(pieces) == 1 else set()
        return (pair - {array}).pop() if array in pair else None

    def _on_spaces(self, array: Array) -> Iterator[Mark]:
        """Of an array that has an entry for each space."""
        sort, partner = array.domain.sort, self._partner(array)
        for index, keys in enumerate(product(*(axis.values for axis in array.axes))):
            value, at = build.load(array, build.const(index)), build.const(keys[-1])
            owner, label = build.const(keys[0] if keys[1:] else 0), (Shown(sort, ((build.TRUE, value),)),)
            if partner and sort is not PLAYER:
                yield self._mark(
                    array,
                    _is_set(value),
                    self._shape(array, "disc"),
                    at,
                    label,
                    build.load(partner, build.const(index)),
                )
            elif partner:
                is_bare = build.every((_is_set(value), build.negate(_is_set(build.load(partner, build.const(index))))))
                yield self._mark(array, is_bare, "disc", at, (), value)
            elif sort is PLAYER:
                yield self._mark(array, _is_set(value), "disc", at, (), value)
            elif sort is FLAG:
                yield self._mark(array, value, "disc" if keys[1:] else "ring", at, (), owner)
            else:
                shape = "disc" if keys[1:] else "badge" if sort is NUMBER else self._shape(array, "square")
                yield self._mark(array, _is_set(value), shape, at, label, owner)

    def _standing(self, array: Array) -> Iterator[Mark]:
        """Of an array whose values are spaces."""
        for index, keys in enumerate(product(*(axis.values for axis in array.axes))):
            value, named = build.load(array, build.const(index)), list(zip(array.axes, keys, strict=True))
            owner = build.const(named.pop(0)[1] if named and array.axes[0].sort is PLAYER else 0)
            label = tuple(Shown(axis.sort, ((build.TRUE, build.const(key)),)) for axis, key in named)
            yield self._mark(array, _is_set(value), "disc" if label else "figure", value, label, owner)

    def marks(self) -> Iterator[Mark]:
        for array in (one for one in self._arrays if one.size <= _MOST_MARKS):
            keys = array.axes[1:] if array.axes[1:] and array.axes[0].sort is PLAYER else array.axes
            if len(keys) == 1 and self._are_spaces(keys[0]):
                yield from self._on_spaces(array)
            elif len(keys) <= 1 and self._are_spaces(array.domain):
                yield from self._standing(array)


def _boards(declared: Declarations) -> Iterator[s.Name]:
    """A kind of routes is a map only if some state has an entry for each, since tickets have two ends too."""
    edition = declared.edition
    states = [one for one in edition.all(s.State) if one.type.form != "pile"]
    keys = {key.span.text for one in states for key in one.keys}
    maps = [(kind, found[0]) for kind in edition.all(s.NamesKind) if (found := edition.map(kind.name))]
    yield from (one.name for one in edition.all(s.Board))
    yield from (one.name for one in edition.all(s.NamesKind) if edition.spaces(one.name))
    yield from [kind.name for kind, places in maps if kind is not places and kind.name.text in keys][:1] or [
        kind.name
        for kind, places in maps
        if kind is places and any(one.name.text == "neighbours" for one in kind.attributes)
    ]


def unpictured_boards(declared: Declarations, pictures: Sequence[Picture]) -> Iterator[Picture]:
    """A board counts as drawn if a picture shows it, or shows in another way any of the state that lies on it."""
    named = [one.layout.text for one in declared.edition.all(s.Picture) if isinstance(one.layout, s.Name)]
    for name in (one for one in _boards(declared) if one.text not in named):
        with suppress(RulesError):  # What only looked like a map is left to be listed in words.
            layout, marks = laid_out(declared, name, declared.top, _Board(declared, name).marks())
            if marks and not arrays_shown(marks) & arrays_shown(mark for one in pictures for mark in one.marks):
                yield Picture(name.text, "The map" if isinstance(layout, MapLayout) else "The board", 0, layout, marks)

"""Lays out the arrays of a position, and reads them as values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Literal, TypeAlias

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import FLAG, FLAGS, NUMBER, PILES, PLAYER, Domain
from fuzznet_rules.ir.expressions import Array, Const, Expr, Role, Shape
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.ir.program import Seating
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.expressions.values import (
    Members,
    Scalar,
    Table,
    Value,
    counted_members,
    known_place,
    place_in,
)
from fuzznet_rules.lowering.secrets.sight import Sight

Moment: TypeAlias = Literal["now", "turn start"]
"""When the position is read: `before` reads the rest from which the last turn began."""


@dataclass(slots=True)
class Ref:
    """Part of an array: the first `depth` axes have been chosen, and together make `index`."""

    array: Array
    is_set: bool = False
    depth: int = 0
    index: Expr = build.FALSE

    @property
    def axis(self) -> Domain:
        return self.array.axes[self.depth]

    def at_place(self, place: Expr) -> "Ref":
        if isinstance(self.index, Const):
            index = build.shift(place, self.index.value * len(self.axis))
        else:
            index = build.total((build.scale(self.index, len(self.axis)), place))
        return Ref(self.array, self.is_set, self.depth + 1, index)

    def at(self, key: Expr, span: Span) -> "Ref":
        return self.at_place(place_in(self.axis, key, f"the key of `{self.array.name}`", span))

    def _holds(self, item: Expr) -> Expr:
        return build.load(self.array, self.at_place(known_place(self.axis, item)).index)

    def value(self) -> Value:
        left = len(self.array.axes) - self.depth
        if not left:
            return Scalar(build.load(self.array, self.index), self.array.domain.sort)
        if left == 1 and self.is_set:
            return Members(self.axis, self._holds, stored=not self.index.faults)
        return Table(Members(self.axis), lambda key, span: self.at(key, span).value())


class CellLayout:
    """The arrays so far. Those that only claims need are added when a claim first asks for them, and none is
    added once the game has been compiled."""

    def __init__(self, players: int, endings: int, span: Span, *, has_secrets: bool) -> None:
        self.arrays: list[Array] = []
        self.is_final = False
        self._next_cell = 1
        self._span = span
        self.seats = Domain(PLAYER, range(1, players + 1))
        self.seats_or_none = Domain(PLAYER, range(players + 1))
        self.to_move = self.add("to_move", (), self.seats, "system")
        self.over = self.add("game_over", (), FLAGS, "system")
        self.ending = self.add("end triggered", (), Domain(NUMBER, range(endings + 1)), "system")
        unannounced: s.SeenBy = "nobody" if has_secrets else "all"
        self.next_player = self.add("next to move", (), self.seats_or_none, "system", seen_by=unannounced)
        self.first_round: Array | None = None
        self.mover: Array | None = None
        self.shadows: dict[Array, Array] = {}
        """For each array that `before` reads, its copy."""
        self.new_round: Array | None = None
        """Whether the next turn is to reset a round's state, where the seat to move doesn't tell."""
        self.is_given: Array | None = None
        """Whether this is a scenario's given position, from which the turn resets nothing."""
        self.round_ended: Array | None = None
        self.went_again: Array | None = None
        self.played: dict[str, Array] = {}
        self.piles: dict[Array, Pile] = {}
        """The piles, by the arrays of their loose cards."""
        self.seating: Seating | None = None
        self.sight = Sight(self.to_move, is_needed=has_secrets)

    @property
    def can_eliminate(self) -> bool:
        return bool(self.seating and self.seating.eliminated)

    def add(
        self,
        name: str,
        axes: Sequence[Domain],
        domain: Domain,
        role: Role,
        initial: Sequence[int] = (),
        span: Span | None = None,
        reset: Literal["turn", "round"] | None = None,
        shape: Shape | None = None,
        seen_by: s.SeenBy = "all",
    ) -> Array:
        """Adds an array, filled by repeating `initial`. By default a cell starts at 0, or if it can't, its lowest."""
        assert not self.is_final, f"`{name}` is not among the compiled game's arrays"
        size = prod(map(len, axes))
        if self._next_cell + size > limits.POSITION_CELLS:
            raise limits.too_large("a position would hold too many values", limits.POSITION_CELLS, span or self._span)
        initial = tuple(initial) or (0 if 0 in domain.values else domain.low,)
        is_set = domain.sort is FLAG and [axis.sort for axis in axes] not in ([], [PLAYER])
        shape = shape or ("deck" if domain is PILES else "set" if is_set else "values")
        cells = (*initial,) * (size // len(initial))
        array = Array(name, self._next_cell, tuple(axes), domain, cells, role, shape, reset, seen_by)
        self.arrays.append(array)
        self._next_cell += size
        return array

    def read(self, ref: Ref, moment: Moment) -> Value:
        if ref.array in self.piles:
            return self._cards(ref, self.pile_at(ref.array, moment))
        return (ref if moment == "now" else replace(ref, array=self.at(ref.array, moment))).value()

    def pile_at(self, loose: Array, moment: Moment) -> Pile:
        pile = self.piles[loose]
        order, face = (one and self.at(one, moment) for one in (pile.order, pile.face))
        return Pile(self.at(loose, moment), order, self.at(pile.held, moment), pile.family, face)

    def _cards(self, ref: Ref, pile: Pile) -> Value:
        if ref.depth < len(ref.array.axes) - 1:
            return Table(Members(ref.axis), lambda key, span: self._cards(ref.at(key, span), pile))
        size = pile.size(ref.index)
        return counted_members(pile.cards, lambda card: pile.copies(ref.index, known_place(pile.cards, card)), size)

    def at(self, array: Array, moment: Moment) -> Array:
        """The array that holds what `array` held at that moment of the last turn."""
        if moment == "now":
            return array
        if array not in self.shadows:
            self.shadows[array] = self.add(f"before({array.name})", array.axes, array.domain, "trace", array.initial)
        return self.shadows[array]

    def first_round_cell(self) -> Array:
        self.first_round = self.first_round or self.add("first_round", (), FLAGS, "system", [1])
        return self.first_round

    def mover_cell(self) -> Array:
        self.mover = self.mover or self.add("mover", (), self.seats_or_none, "trace")
        return self.mover

    def played_cell(self, move: str) -> Array:
        if move not in self.played:
            self.played[move] = self.add(f"played({move})", (), FLAGS, "trace")
        return self.played[move]

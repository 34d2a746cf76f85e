"""Lays out the piles: how many copies of a card there can be in one, and how much of its order has to be kept."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NUMBER, Domain, Sort
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.cell_layout import Ref
from fuzznet_rules.lowering.evaluator import Evaluator
from fuzznet_rules.lowering.values import Scalar, constant, fixed, within


def _name_of(pile: s.Expr) -> str:
    root = s.root_of(pile)
    return root.name.text if isinstance(root, s.Field) else root.span.text


class PileLayout:
    def __init__(self, x: Evaluator) -> None:
        self._x = x
        self._states = {one.name.text: one for one in x.edition.all(s.State) if one.type.form == "pile"}

    @cached_property
    def _nodes(self) -> list[s.Node]:
        return [node for one in self._x.edition.declarations for node in s.descendants(one)]

    @cached_property
    def _families(self) -> dict[str, list[str]]:
        """Piles that any statement joins, even in an example."""
        families = {name: [name] for name in self._states}
        for node in (node for node in self._nodes if isinstance(node, s.Deal | s.Transfer)):
            ends = families.get(_name_of(node.source), []) + families.get(_name_of(node.target), [])
            families |= {end: [name for name in self._states if name in ends] for end in ends}
        return families

    def _keys(self, state: s.State) -> list[Domain]:
        x = self._x
        return [x.layout.seats] * state.per_player + [x.domain(key, x.top) for key in state.keys]

    def _start(self, state: s.State) -> Iterator[tuple[int, int]]:
        """Each card of one row, with its copies."""
        x, stock = self._x, state.stock
        if (source := stock.cards if stock else state.initial) is None:
            return
        cards = fixed(x.members(source, x.top), source.span)
        for card in map(build.const, cards.values[: limits.POSITION_CELLS]):
            constant(within(x.type_domain(state.type), card, "a card", source.span), source.span)
            env = x.top.bind(stock.name, Scalar(card, cards.sort)) if stock and stock.name else x.top
            if (copies := x.constant(stock.copies, env) if stock else 1) < 0:
                raise error("wrong-size", f"there can't be {copies} copies", (stock.copies if stock else source).span)
            yield card.value, copies

    def _depth(self, name: str, cards: int) -> int:
        """A pile that is only ever added to, or emptied whole, need only know its top card."""
        looks, is_stacked, is_taken_from = [0], False, False
        for node in self._nodes:
            if isinstance(node, s.Peek) and _name_of(node.pile) == name:
                looks.append(1 if not node.count else node.count.value if isinstance(node.count, s.Number) else cards)
            elif isinstance(node, s.Transfer | s.Deal):
                is_stacked |= _name_of(node.target) == name and (
                    node.on_top if isinstance(node, s.Deal) else node.verb == "put"
                )
                is_taken_from |= _name_of(node.source) == name and (isinstance(node, s.Deal) or bool(node.cards))
        return max(min(cards, cards if is_stacked and (is_taken_from or looks[1:]) else max(looks)), int(is_stacked))

    def allocate(self, state: s.State) -> Ref:
        layout, name, cards = self._x.layout, state.name, self._x.type_domain(state.type)
        family, copies = self._families[name.text], Counter[int]()
        for other in map(self._states.__getitem__, family):
            rows = 1
            for axis in self._keys(other):
                rows *= len(axis)
            copies.update({card: rows * count for card, count in self._start(other)})
        if copies.total() > limits.CARDS:
            raise limits.too_large("these piles have too many cards", limits.CARDS, name.span)
        keys, start = self._keys(state), dict(self._start(state))
        counts = Domain(NUMBER, range(max([1, *(count for card, count in copies.items() if card in cards.values)]) + 1))
        initial = [start.get(card, 0) for card in cards.values[: limits.POSITION_CELLS]]
        loose = layout.add(name.text, [*keys, cards], counts, "state", initial, name.span, None, "pile", state.seen_by)
        order = None
        if depth := self._depth(name.text, copies.total()):
            places = Domain(Sort("name", ("none", *map(cards.sort.notation, cards.values))), range(len(cards) + 1))
            axes = [*keys, Domain(NUMBER, range(1, depth + 1))]
            order = layout.add(
                f"top of {name.text}", axes, places, "state", (), name.span, None, "order", state.seen_by
            )
        sizes = Domain(NUMBER, range(max(copies.total(), 1) + 1))
        held = layout.add(f"count({name.text})", keys, sizes, "system", [sum(initial)], name.span, None, "values")
        layout.piles[loose] = Pile(loose, order, held, list(self._states).index(family[0]))
        return Ref(loose, True)

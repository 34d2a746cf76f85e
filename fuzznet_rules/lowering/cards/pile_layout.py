"""Lays out the piles: how many copies of a card there can be in one, and how much of its order has to be kept."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from fuzznet_rules.ir import build
from fuzznet_rules.ir.domains import NUMBER, Domain, Sort
from fuzznet_rules.ir.expressions import Array
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.lowering import limits
from fuzznet_rules.lowering.cell_layout import Ref
from fuzznet_rules.lowering.expressions.evaluator import Evaluator
from fuzznet_rules.lowering.expressions.values import Scalar, constant, fixed, within


def _name_of(pile: s.Expr) -> str:
    root = s.root_of(pile)
    return root.name.text if isinstance(root, s.Field) else root.span.text


class PileLayout:
    def __init__(self, x: Evaluator, names: Sort) -> None:
        self._x, self._names = x, names
        kinds = x.edition.all(s.NamesKind)
        self._rows = {one.text: rows for kind in kinds for one, rows in zip(kind.members, kind.copies, strict=False)}
        self._states = {one.name.text: one for one in x.edition.all(s.State) if one.type.form == "pile"}

    @cached_property
    def _nodes(self) -> list[s.Node]:
        return [node for one in self._x.edition.declarations for node in s.descendants(one)]

    @cached_property
    def _families(self) -> dict[str, list[str]]:
        """By pile, the piles that any statement joins it to, even in an example."""
        families = {name: [name] for name in self._states}
        for node in (node for node in self._nodes if isinstance(node, s.Deal | s.Transfer)):
            ends = families.get(_name_of(node.source), []) + families.get(_name_of(node.target), [])
            families |= {end: [name for name in self._states if name in ends] for end in ends}
        return families

    def _keys(self, state: s.State) -> list[Domain]:
        x = self._x
        keys = [x.domain(key, x.top) for key in state.keys]
        return [x.layout.seats, *keys] if state.per_player else keys

    def rows_of(self, sort: Sort, card: int) -> int:
        """How many rows the card has in its table."""
        return self._rows.get(sort.notation(card), 1) if sort is self._names else 1

    def _start(self, state: s.State) -> Iterator[tuple[int, int]]:
        """Each card that one row starts with, and its copies."""
        x, stock = self._x, state.stock
        if (source := stock.cards if stock else state.initial) is None:
            return
        cards = fixed(members := x.members(source, x.top), source.span)
        if stock and members.copies:
            advice = "count them all with `*`, as in `10 * Colour + 5 * {wild}`"
            raise error("wrong-type", "`of each` would multiply all of this, copies and all", source.span, advice)
        for card in map(build.const, cards.values[: limits.POSITION_CELLS]):
            constant(within(x.type_domain(state.type), card, "a card", source.span), source.span)
            env = x.top.bind(stock.name, Scalar(card, cards.sort)) if stock and stock.name else x.top
            if (copies := x.constant(stock.copies, env) if stock else 1) < 0:
                raise error("wrong-size", f"there can't be {copies} copies", (stock.copies if stock else source).span)
            yield (
                card.value,
                copies * constant(members.amount(card), source.span) * self.rows_of(cards.sort, card.value),
            )

    @cached_property
    def _uses(self) -> dict[str, set[str]]:
        """By pile, what the rules do with it."""
        uses: dict[str, set[str]] = defaultdict(set)
        for node in self._nodes:
            if isinstance(node, s.Deal):
                uses[_name_of(node.source)].add("draw")
                uses[_name_of(node.target)].add("put" if node.on_top else "add")
            elif isinstance(node, s.Insertion):
                uses[_name_of(node.source)].add("take" if node.cards else "empty")
                uses[_name_of(node.target)].update(("put", "draw", node.verb))
            elif isinstance(node, s.Transfer):
                uses[_name_of(node.source)].add("take" if node.cards else "empty")
                uses[_name_of(node.target)].add(node.verb if node.verb in ("put", "shuffle") else "add")
            elif isinstance(node, s.Peek):
                uses[_name_of(node.pile)].add("look")
            elif isinstance(node, s.Call) and node.name.text == "top" and node.arguments:
                uses[_name_of(node.arguments[0])].add("top")
            elif isinstance(node, s.State) and node.shows_top:
                uses[node.name.text].add("top")
        return uses

    @cached_property
    def _whole_moves(self) -> set[tuple[str, str]]:
        """Each pair of piles such that the order of the first can pass to the second."""
        pairs = {(node.pile.text,) * 2 for node in self._nodes if isinstance(node, s.PassRound)}
        for node in (one for one in self._nodes if isinstance(one, s.Transfer) and not one.cards):
            ends = _name_of(node.source), _name_of(node.target)
            pairs |= {ends, ends[::-1]} if node.verb == "swap" else {ends} if node.verb == "move" else set()
        while further := {(first, last) for first, middle in pairs for other, last in pairs if middle == other} - pairs:
            pairs |= further
        return pairs

    def _depth(self, name: str, cards: int) -> int:
        """How deep a pile's order is kept: as deep as some rule can ask about. A pile that is only ever added to need
        only know its top card."""
        own, pairs = self._uses[name], self._whole_moves
        earlier = {use for source, target in pairs if target == name for use in self._uses[source]}
        later = {use for source, target in pairs if source == name for use in self._uses[target]}
        peeks = (one.count for one in self._nodes if isinstance(one, s.Peek) and _name_of(one.pile) == name)
        looks = [1 if not one else one.value if isinstance(one, s.Number) else cards for one in peeks]
        is_handed_order = bool(earlier & {"put", "look"} and (own | later) & {"draw", "look", "top"})
        if not ("put" in own or is_handed_order):
            return min(cards, max(looks, default=0))
        is_deep = own & {"draw", "take", "look"} or later & {"draw", "look", "top"}
        return max(cards, 1) if is_deep else 1

    def stays_stacked(self, name: str) -> bool:
        """Whether the pile starts empty, has cards put on top of it, and is never shuffled."""
        return not any(self._start(self._states[name])) and self._uses[name] & {"put", "shuffle"} == {"put"}

    def _face(self, state: s.State, keys: list[Domain], order: Array | None) -> Array:
        cards, name = self._x.type_domain(state.type), state.name
        if not order:
            advice = "write `put CARD from PILE on top of PILE`, or `look at the top of PILE` to turn one up"
            raise error("misplaced", "no rule puts a card on top of this pile, or looks at its top", name.span, advice)
        words = {at: cards.sort.spoken(card) for at, card in enumerate(cards.values, 1)}
        places = Domain(replace(order.domain.sort, labels=words), order.domain.values)
        return self._x.layout.add(f"top card of {name.text}", keys, places, "state", (), name.span, None, "values")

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
        seers: s.SeenBy = state.seen_by if state.hides_size else "all"
        held = layout.add(
            f"count({name.text})", keys, sizes, "system", [sum(initial)], name.span, None, "values", seers
        )
        face = self._face(state, keys, order) if state.shows_top else None
        layout.piles[loose] = Pile(loose, order, held, list(self._states).index(family[0]), face)
        return Ref(loose, True)

"""One pile on the table, and the stores that change it. They keep its size in step only where they say so."""

from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir import statements as ir
from fuzznet_rules.ir.expressions import Array, Expr, Site
from fuzznet_rules.ir.piles import Pile
from fuzznet_rules.ir.readings import checks
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.parsing.spacing import quoted
from fuzznet_rules.language.source import Span
from fuzznet_rules.lowering.expressions.values import place_in
from fuzznet_rules.lowering.statements.writing import each, when


class PileRow(NamedTuple):
    """One pile on the table. Nothing that is done to the cards changes `row`."""

    pile: Pile
    row: Expr
    written: s.Expr

    @property
    def words(self) -> str:
        return f"`{quoted(self.written.span)}`"

    @property
    def ordered(self) -> list[Expr]:
        return self.pile.ordered(self.row)

    def lying_at(self, level: Expr) -> Expr:
        return self.pile.lying_at(self.row, level)

    def loose(self, place: Expr) -> Expr:
        return self.pile.loose_copies(self.row, place)

    def set_loose(self, place: Expr, copies: Expr) -> ir.Store:
        site = Site("range", f"{self.words} would hold {{value}} copies of a card", self.written.span)
        counted = build.checked(copies, 0, self.pile.loose.domain.high, site)
        return ir.Store(self.pile.loose, self.pile.loose_index(self.row, place), counted)

    @property
    def size(self) -> Expr:
        return self.pile.size(self.row)

    def set_size(self, size: Expr) -> ir.Store:
        site = Site("range", f"{self.words} would hold {{value}} cards", self.written.span)
        return ir.Store(self.pile.held, self.row, build.checked(size, 0, self.pile.held.domain.high, site))

    def resize(self, by: int) -> ir.Store:
        return self.set_size(build.shift(self.size, by))

    def loose_taken(self, place: Expr, span: Span, copies: Expr = build.TRUE) -> ir.Body:
        site = Site("pile", f"there is no {{value}} in {self.words} to take", span, among=self.pile.cards)
        missing = build.checked(build.subtract(build.const(-1), place), 1, 1, site)
        is_there = checks([build.choose(build.less(build.shift(copies, -1), self.loose(place)), build.TRUE, missing)])
        return (*is_there, self.change(place, build.scale(copies, -1)))

    def change(self, place: Expr, by: Expr) -> ir.Store:
        return self.set_loose(place, build.total((self.loose(place), by)))

    def set_order(self, level: Expr, card: Expr) -> ir.Store:
        assert self.pile.order
        return ir.Store(self.pile.order, self.pile.order_index(self.row, level), card)

    def card_numbered(self, number: Expr) -> Expr:
        """The card that an entry of the order stands for, if it isn't 0."""
        return build.nth(self.pile.cards, build.clamp(build.shift(number, -1), 0, len(self.pile.cards) - 1))

    def top_shown(self) -> ir.Body:
        """Statements that bring a top that is face up into step."""
        return (ir.Store(self.pile.face, self.row, self.lying_at(build.FALSE)),) if self.pile.face else ()

    def placed_at(self, level: Expr, place: Expr) -> ir.Body:
        """Puts a card at that empty level of the order, or among the loose cards if the order isn't kept so deep."""
        assert self.pile.order
        index = self.pile.order_index(self.row, build.clamp(level, 0, self.pile.depth - 1))
        stored = ir.Store(self.pile.order, index, build.shift(place, 1))
        return when(build.less(level, build.const(self.pile.depth)), (stored,), (self.change(place, build.TRUE),))

    def place_of(self, card: Expr, span: Span) -> Expr:
        return place_in(self.pile.cards, card, f"a card of {self.words}", span)

    def loosened(self, level: Expr) -> ir.Body:
        """Counts the card at that level among the loose ones too."""
        card = self.lying_at(level)
        place = build.clamp(build.shift(card, -1), 0, len(self.pile.cards) - 1)
        return when(build.less(build.FALSE, card), (self.change(place, build.TRUE),))

    def shuffled(self) -> ir.Body:
        return each(self.pile.depth, lambda at: (*self.loosened(at), self.set_order(at, build.FALSE)))

    def blanked(self, array: Array) -> ir.Body:
        """Statements that zero this pile's part of one of its arrays."""
        width = array.size // self.pile.rows
        return ir.fill(array, build.scale(self.row, width), width, 0)

    def moved_to(self, target: "PileRow", places: tuple[Expr, Expr], copies: Expr, span: Span) -> ir.Move:
        """Loose copies of one card."""
        left, gained = build.subtract(self.size, copies), build.total((target.size, copies))
        steps = (*self.loose_taken(places[0], span, copies), self.set_size(left))
        steps += (target.change(places[1], copies), target.set_size(gained))
        return ir.Move(
            build.TRUE,
            steps,
            (),
            (self.row, target.row),
            source=self[:2],
            target=target[:2],
            places=places,
            copies=copies,
        )

    def emptied_into(self, target: "PileRow") -> ir.Move:
        """For a pile of the same cards, where they all lie loose."""
        place, size = build.variable("place", 0, len(self.pile.cards) - 1), build.variable("cards", 0, self.size.high)
        copies = build.variable("copies", 0, self.pile.loose.domain.high)
        one = ir.Bind(copies, self.loose(place)), self.set_loose(place, build.FALSE), target.change(place, copies)
        sizes = ir.Bind(size, self.size), self.set_size(build.FALSE), target.set_size(build.total((target.size, size)))
        steps = (*self.shuffled(), ir.Loop(place, one), ir.When(build.TRUE, sizes))
        return ir.Move(build.TRUE, steps, (), (self.row, target.row), source=self[:2], target=target[:2])

    def inserted(self, level: Expr, place: Expr) -> ir.Body:
        """Statements that add a card at that level, which is no deeper than the first empty one."""
        last = build.const(self.pile.depth - 1)

        def lowered(at: Expr) -> ir.Body:
            here = build.subtract(last, at)
            return when(build.less(level, here), (self.set_order(here, self.lying_at(build.shift(here, -1))),))

        room = when(build.at_most(level, last), (*self.loosened(last), *each(last.value, lowered)))
        return (*room, *self.placed_at(level, place), self.resize(1))

    def given(self, place: Expr, *, on_top: bool) -> ir.Body:
        """Statements that add a card to the pile, and keep its size in step."""
        if not on_top:
            return (self.change(place, build.TRUE), self.resize(1))
        return self.inserted(build.FALSE, place)

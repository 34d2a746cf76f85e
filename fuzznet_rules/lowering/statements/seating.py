"""Who comes after whom, in a game that picks its first player, eliminates players, skips turns or reverses play."""

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.lowering.cell_layout import CellLayout, Moment
from fuzznet_rules.lowering.expressions.values import pick


def is_in_play(layout: CellLayout, seat: Expr, moment: Moment = "now") -> Expr:
    if not (layout.seating and layout.seating.eliminated):
        return build.TRUE
    return build.negate(build.load(layout.at(layout.seating.eliminated, moment), build.shift(seat, -1)))


def next_seat(layout: CellLayout, seat: Expr, moment: Moment = "now") -> Expr:
    """The next seat that is in play, or the seat itself if no other is."""
    seats, seating = layout.seats.values, layout.seating

    def onward(step: int) -> Expr:
        def after(place: int) -> Expr:
            found: Expr = build.const(seats[place])
            for distance in range(len(seats) - 1, 0, -1):
                other = build.const(seats[(place + step * distance) % len(seats)])
                found = build.choose(is_in_play(layout, other, moment), other, found)
            return found

        return pick(build.shift(seat, -1), [after(place) for place in range(len(seats))])

    if seating and seating.reversed:
        return build.choose(build.load(layout.at(seating.reversed, moment)), onward(-1), onward(1))
    return onward(1)

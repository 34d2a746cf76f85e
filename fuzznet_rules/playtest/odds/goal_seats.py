"""Who plays for the goal of an odds table: the seat in its `by` line, or else the one that the goal is about."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from fuzznet_rules.ir import build
from fuzznet_rules.ir.constants import Names
from fuzznet_rules.ir.domains import NOBODY
from fuzznet_rules.ir.expressions import Array, Const, Expr, Load, nodes
from fuzznet_rules.ir.interpret import evaluate
from fuzznet_rules.ir.statements import Store, walk
from fuzznet_rules.language import syntax as s
from fuzznet_rules.language.builtins import BuiltinFunction
from fuzznet_rules.language.diagnostics import error
from fuzznet_rules.language.phrases import listed
from fuzznet_rules.lowering import CompiledGame, NamedSeat

BEATEN, LEVEL, PLAYING, AHEAD = range(4)
"""How a side stands, from worst to best: out or lost; sharing the result; in a game that goes on; won."""


class GoalSeat(NamedTuple):
    side: Expr
    """The first seat of the side. It is a constant, unless set-up has yet to settle it."""
    words: str
    """What to call a side that isn't a constant."""
    is_inferred: bool = False
    """Whether the side was taken from a goal that the seat may turn out not to want."""
    is_against: bool = False
    """Whether the side plays against the goal, and the others for it."""


class Unclear(NamedTuple):
    """Why it can't be told who plays for a goal."""

    reason: str


def is_unwanted(where_met: int, where_missed: int) -> bool:
    """Whether a goal is only met where its side has lost or drawn, though it can do better. The arguments have a bit
    for each way that the side stands."""
    best_met, best_missed = where_met.bit_length() - 1, where_missed.bit_length() - 1
    return bool(where_met & 1 << BEATEN) and best_met < PLAYING and best_met < best_missed


class GoalSeats:
    """Who plays for the goal in one entry of a table, which starts at `cells`."""

    def __init__(self, compiled: CompiledGame, odds: s.Odds, names: Names, cells: Sequence[int]) -> None:
        self._queries, self._program = compiled.queries, compiled.program
        self._odds, self._names, self._cells = odds, names, cells
        program, first = compiled.program, compiled.program.seating and compiled.program.seating.first
        assert program.mover
        self._is_in_set_up = not cells[program.mover.base]
        self._sides = (NOBODY, *(program.contest.side_of(seat + 1)[0] for seat in range(program.players)))
        self.me = build.load(first) if self._is_in_set_up and first else build.const(cells[program.mover.base] or 1)
        """The player whose turn it is; in set-up, whoever is to have the first."""

    @cached_property
    def _changing(self) -> set[Array]:
        return {one.array for one in walk(self._program.turn) if isinstance(one, Store)}

    def _is_settled(self, seat: Expr) -> bool:
        """Whether the seat stays the same once set-up is over."""
        return not any(isinstance(node, Load) and node.array in self._changing for node in nodes(seat))

    def _side(self, seat: Expr) -> Expr:
        if not self._is_in_set_up:
            return build.const(self._sides[evaluate(seat, self._cells)])
        return build.lookup(self._sides, seat)

    def _seat(self, seat: Expr, written: s.Expr | None) -> GoalSeat:
        words = f"`{written.span.text}`" if written and seat is not self.me else "the first player"
        return GoalSeat(self._side(seat), words)

    def find(self) -> GoalSeat | Unclear:
        if by := self._odds.by:
            seat = self._queries.player(by, self._names, self.me)
            if self._is_in_set_up and not self._is_settled(seat):
                message = "this table starts in set-up, so `by` needs a player who stays the same once set-up is over"
                advice = "write `by first_player` or `by seat(1)`, or start later with `given` or `play`"
                raise error("no-odds", message, by.span, advice)
            return self._seat(seat, by)
        found = self._queries.named_seats(self._odds, self._names, self.me, self._is_settled)
        found = [one._replace(seat=one.seat and build.without_faults(one.seat)) for one in found]
        found = [one for one in found if not one.seat or self._side(one.seat) is not build.const(NOBODY)]
        for part in ("winning", "losing", "other"):
            if named := [one for one in found if one.part == part]:
                return self._one_of(named)
        return self._seat(self.me, None)

    def _one_of(self, named: Sequence[NamedSeat]) -> GoalSeat | Unclear:
        first, is_against = named[0], named[0].part == "losing"
        if len(set(self._sides[1:])) == 1:
            return GoalSeat(build.TRUE, "", is_against=is_against)
        if not first.seat:
            return Unclear(f"its goal is about `{first.written.span.text}`, which can change as the game goes on")
        side = self._side(first.seat)
        others = [one.written for one in named if not one.seat or self._side(one.seat) is not side]
        is_mine = isinstance(first.written, s.Word)
        if others and not (first.part == "other" and (is_mine or all(map(_is_next_player, others)))):
            return Unclear(f"its goal names both `{first.written.span.text}` and `{others[0].span.text}`")
        return self._seat(first.seat, first.written)._replace(is_inferred=not is_against, is_against=is_against)

    def is_to_move(self, seat: GoalSeat) -> bool:
        return seat.side is self._side(self.me)

    def if_unwanted(self, seat: GoalSeat) -> GoalSeat | Unclear:
        """Who plays for a goal that `is_unwanted`. A lone rival whose turn it is would bring it about."""
        if len(set(self._sides[1:])) == 2 and not self.is_to_move(seat):
            return seat._replace(is_against=True)
        return Unclear("its goal is only met where the player that it names has lost")

    def _is_on_side(self, seat: int, side: Expr) -> Expr:
        return build.equal(side, build.const(self._sides[seat]))

    def stances(self, seat: GoalSeat | Unclear) -> list[tuple[Expr, Expr]]:
        """By seat, once set-up is over: whether it may be playing for the goal, and whether against."""
        if isinstance(seat, Unclear):
            return [(build.TRUE, build.TRUE)] * self._program.players
        helps = (self._is_on_side(other + 1, seat.side) for other in range(self._program.players))
        return [(build.negate(one), one) if seat.is_against else (one, build.negate(one)) for one in helps]

    def standing(self, seat: GoalSeat | Unclear) -> Expr:
        """How the side stands in a position, where that can show the goal to be unwanted."""
        if isinstance(seat, Unclear) or not seat.is_inferred:
            return build.const(PLAYING)
        program, out = self._program, self._program.seating and self._program.seating.eliminated
        own = [self._is_on_side(other + 1, seat.side) for other in range(program.players)]
        leads = build.some(build.every(pair) for pair in zip(own, program.leaders, strict=True))
        shares = build.some(
            build.every((build.negate(is_own), wins)) for is_own, wins in zip(own, program.leaders, strict=True)
        )
        ended = build.choose(leads, build.choose(shares, build.const(LEVEL), build.const(AHEAD)), build.const(BEATEN))
        is_out: Expr = build.FALSE
        if out:
            is_out = build.every(build.implies(one, build.load(out, build.const(at))) for at, one in enumerate(own))
        going_on = build.choose(is_out, build.const(BEATEN), build.const(PLAYING))
        return build.without_faults(build.choose(build.load(program.over), ended, going_on))

    def words(self, seat: GoalSeat) -> str:
        """The seats that play for the goal, in words."""
        if not isinstance(seat.side, Const):
            own = seat.words + (" and their partners" if self._program.contest.teams else "")
            return f"all but {own}" if seat.is_against else own
        seats = [str(at) for at, (helps, _) in enumerate(self.stances(seat), 1) if helps is build.TRUE]
        return f"{'seats' if len(seats) > 1 else 'seat'} {listed(seats)}" if seats else "nobody"


def _is_next_player(written: s.Expr) -> bool:
    return isinstance(written, s.Call) and written.name.text == BuiltinFunction.NEXT_PLAYER.word

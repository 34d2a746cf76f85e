"""The one result of a finished game: who won, drew and lost, what each seat is paid, and what decided.

Sentences, bots, reports, `diff` and OpenSpiel read it from here, and none works any of it out again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Literal, TypeAlias, get_args

from fuzznet_rules.ir import build
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import evaluate

Fate: TypeAlias = Literal["lost", "drawn", "won"]
FATES: tuple[Fate, ...] = get_args(Fate)
LOST, DRAWN, WON = range(3)
"""Places in `FATES`."""


class Decider(IntEnum):
    """What settled a game. The first four are the rules for winning."""

    A_PLAYER_WINS = 0
    EVERYBODY_WINS = 1
    EVERYBODY_LOSES = 2
    IT_IS_A_DRAW = 3
    GOAL_MISSED = 4
    """No rule fitted, in a game that only a rule can win."""
    ELIMINATION = 5
    """One side was left in play."""
    TOTAL = 6
    TIE_BREAK = 7
    LEVEL = 8
    """Nothing parted the best sides."""
    SURVIVAL = 9
    """No rule fitted, in a game that the players can lose together and in which nothing can part them."""


@dataclass(frozen=True)
class GameResult:
    """How a game came out. The lists are by seat."""

    outcomes: list[Fate]
    """Each seat's fate. `drawn` is for a draw, and for those who share first place because nothing parts them."""
    payoffs: list[int]
    """What each seat is paid. Empty if the rules state no payoffs."""
    decided_by: str
    """What settled the game: `a player wins`, `everybody wins`, `everybody loses` or `it is a draw` for that rule;
    `goal missed`, `survival`, `elimination`, `total`, `tie break` or `level`."""
    tie_break: str | None
    """The name of the line that broke the tie."""
    sides: list[str]
    """The side that each seat was dealt. Empty if none are dealt."""


@dataclass(frozen=True)
class DealtSide:
    title: str
    members: tuple[Expr, ...]
    """By seat: whether it is on this side. Each seat is on just one."""


@dataclass(frozen=True, eq=False)
class ResultFormulas:
    """The result that a game would have if it ended now."""

    leaders: tuple[Expr, ...]
    """By seat: whether it wins or draws. The leaders all do the same."""
    decider: Expr
    deciders: tuple[Decider, ...]
    """At least the values that `decider` can have."""
    deciding_line: Expr = build.FALSE
    """0, or the number from 1 of the tie-break line that decides."""
    tie_breaks: tuple[str, ...] = ()
    """The names of the tie-break lines."""
    tied: tuple[tuple[Expr, ...], ...] = ()
    """For each tie-break line, by seat: whether it is still in the running when that line is reached."""
    payoffs: tuple[Expr, ...] = ()
    """The payoffs by seat, if the rules state them."""
    dealt_sides: tuple[DealtSide, ...] = ()

    def is_decided_by(self, *deciders: Decider) -> Expr:
        return build.some(build.equal(self.decider, build.const(one)) for one in deciders if one in self.deciders)

    @cached_property
    def is_drawn(self) -> Expr:
        return self.is_decided_by(Decider.IT_IS_A_DRAW, Decider.LEVEL)

    @cached_property
    def fates(self) -> tuple[Expr, ...]:
        """By seat: `LOST`, `DRAWN` or `WON`."""
        best = build.choose(self.is_drawn, build.const(DRAWN), build.const(WON))
        return tuple(build.choose(leads, best, build.const(LOST)) for leads in self.leaders)

    def winners(self, cells: Sequence[int]) -> list[int]:
        """The seats that win or draw, as in the rules' own `winners`."""
        return [seat for seat, leads in enumerate(self.leaders, 1) if evaluate(leads, cells)]

    def paid(self, cells: Sequence[int]) -> list[int]:
        return [int(evaluate(payoff, cells)) for payoff in self.payoffs]

    def at(self, cells: Sequence[int]) -> GameResult:
        line, seats = evaluate(self.deciding_line, cells), range(len(self.leaders))
        return GameResult(
            outcomes=[FATES[evaluate(fate, cells)] for fate in self.fates],
            payoffs=self.paid(cells),
            decided_by=Decider(evaluate(self.decider, cells)).name.lower().replace("_", " "),
            tie_break=self.tie_breaks[line - 1] if line else None,
            sides=[side.title for at in seats for side in self.dealt_sides if evaluate(side.members[at], cells)],
        )

"""What a finished game pays each seat, for programs that want one number, and what is known of that in advance."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.expressions import Binary, Const, Expr, Named, Sum
from fuzznet_rules.ir.interpret import RuleFault
from fuzznet_rules.ir.results import Decider
from fuzznet_rules.ir.unrolling import FOR_PROOFS, Unroller

MOST_MOVES = 30_000
MOST_CELLS = 2_000_000
"""Limits on going through a whole game: the moves that are tried, and the cells of the positions that they lead to."""


def _cancel_out(values: Sequence[Expr]) -> bool:
    """Whether the values add up to 0 as sums of the same terms, whatever those are."""
    times, waiting, constant = Counter[Expr](), Counter(values), 0
    while waiting:
        node = max(waiting, key=lambda one: one.depth)
        factor = waiting.pop(node)
        match node:
            case Const():
                constant += factor * node.value
            case Named():
                waiting[node.operand] += factor
            case Sum():
                constant += factor * node.constant
                for term in node.terms:
                    waiting[term] += factor
            case Binary(operator="mul", right=Const(value=by)):
                waiting[node.left] += factor * by
            case _:
                times[node] += factor
    return not constant and not any(times.values())


def _every_ending_cancels(machine: Machine, paid: Callable[[Sequence[int]], Sequence[float]]) -> bool | None:
    """Whether the pay at every ending adds up to 0. None if no ending that was tried says otherwise, but the game is
    too large to tell, or faults."""
    moves_left = min(MOST_MOVES, MOST_CELLS // machine.flow.size)
    try:
        waiting, seen = [Stepper.at(machine).set_up().go_on()], set[tuple[int, ...]]()
        while waiting:
            here = waiting.pop()
            moves_left -= len(here.legal)
            if not here.legal and abs(sum(paid(here.cells))) > 1e-9:
                return False
            if moves_left < 0:
                return None
            for after in (Stepper(machine, here.cells[:]).play(move).go_on() for move in here.legal):
                if (cells := machine.tidy(after.cells)) not in seen:
                    seen.add(cells)
                    waiting.append(after)
    except RuleFault:
        return None
    return True


class Returns:
    """The payoffs that the rules state. Failing those, a win pays 1 and a loss is a share of one win. Rivals who draw
    split a win and the losses that go with it. A side with no rivals gets 1, 0 or -1, or its score if it can only win
    and plays alone."""

    def __init__(self, playable: Playable) -> None:
        self._playable, self._contest, self._result = playable, playable.program.contest, playable.program.result
        self._sides = self._contest.sides
        self._is_scored = len(self._sides) == 1 and not self._contest.is_cooperative
        self._sign, self._loss = -1 if self._contest.lowest_wins else 1, -1 / max(1, len(self._sides) - 1)

    def _paid(self, cells: Sequence[int]) -> list[float]:
        if self._result.payoffs:
            return list(map(float, self._result.paid(cells)))
        if self._is_scored:
            return [float(self._sign * self._playable.view.totals(cells)[0])]
        outcomes, sides = self._result.at(cells).outcomes, len(self._sides)
        drawing = sum(outcomes[side[0] - 1] == "drawn" for side in self._sides)
        worth = {
            "won": 1.0,
            "lost": self._loss,
            "drawn": (sides / drawing - 1) / (sides - 1) if 0 < drawing < sides else 0.0,
        }
        return [worth[outcome] for outcome in outcomes]

    def at_the_end(self, cells: Sequence[int]) -> list[float]:
        paid = self._paid(cells)
        return [0.0] * len(paid) if min(paid) > 0 and self.kind == "zero sum" else paid

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the most that a seat can be paid. They take in 0, which a game that is cut off pays."""
        narrowed = Unroller(FOR_PROOFS)
        total = narrowed(self._playable.program.totals[0])
        ends: list[float] = [end for one in map(narrowed, self._result.payoffs) for end in (one.low, one.high)]
        if not ends:
            ends = [self._sign * total.low, self._sign * total.high] if self._is_scored else [self._loss, 1]
        return min(0, *ends), max(0, *ends)

    @cached_property
    def kind(self) -> Literal["zero sum", "identical", "general"]:
        """How the seats' pay is related. `zero sum` and `identical` are certain. Two sides stay zero-sum unless `a
        player wins` is found to fit both, and then `at_the_end` keeps them so."""
        machine, deciders = self._playable.machine, self._result.deciders
        if self._playable.program.players == 1:
            return "general"
        if payoffs := self._result.payoffs:
            if _cancel_out(payoffs):
                return "zero sum"
            if len(set(payoffs)) == 1:
                return "identical"
            return "zero sum" if _every_ending_cancels(machine, self._paid) else "general"
        if self._contest.is_cooperative:
            return "identical"
        if len(set(map(len, self._sides))) > 1 or {Decider.EVERYBODY_WINS, Decider.EVERYBODY_LOSES} & set(deciders):
            return "general"
        if Decider.A_PLAYER_WINS not in deciders:
            return "zero sum"
        cancels = _every_ending_cancels(machine, self._paid)
        return "zero sum" if cancels or (cancels is None and len(self._sides) == 2) else "general"

"""What a finished game pays each seat, for programs that want one number, and what is known of that in advance."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from fuzznet_rules.backends.python.machine import Machine
from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.stepper import Stepper
from fuzznet_rules.ir.expressions import Binary, Const, Expr, Named, Sum
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.language import syntax as s
from fuzznet_rules.playtest.sides import sides_of

MOST_MOVES = 30_000
MOST_CELLS = 2_000_000
"""Limits on going through a whole game: the moves that are tried, and the cells of the positions that they lead to."""


def _cancel_out(values: Sequence[Expr]) -> bool:
    """Whether they add up to 0 as sums of the same terms, whatever those are."""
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


def _every_ending_cancels(machine: Machine, payoffs: Sequence[Expr]) -> bool:
    """False too if the game is too large to tell, or faults."""
    paid, moves_left = compile_expressions(*payoffs), min(MOST_MOVES, MOST_CELLS // machine.flow.size)
    try:
        waiting, seen = [Stepper.at(machine).set_up().go_on()], set[tuple[int, ...]]()
        while waiting:
            here = waiting.pop()
            moves_left -= len(here.legal)
            if moves_left < 0 or (not here.legal and sum(paid(here.cells)) != 0):
                return False
            for after in (Stepper(machine, here.cells[:]).play(move).go_on() for move in here.legal):
                if (cells := machine.tidy(after.cells)) not in seen:
                    seen.add(cells)
                    waiting.append(after)
    except RuleFault:
        return False
    return True


class Utilities:
    """The payoffs that the rules state. Failing those, a lone winning side gets 1 and the other sides share the loss,
    a co-operative game pays 1 or -1, and any other game for one pays its score."""

    def __init__(self, playable: Playable) -> None:
        self._playable, self._contest = playable, playable.program.contest
        self._sides = sides_of(self._contest)
        self._verdicts = {rule.verdict for rule in playable.compiled.edition.all(s.Result)}
        self._is_scored = len(self._sides) == 1 and not self._contest.is_cooperative
        self._sign, self._loss = -1 if self._contest.lowest_wins else 1, -1 / max(1, len(self._sides) - 1)

    def at_the_end(self, cells: Sequence[int]) -> list[float]:
        contest, program, sides = self._contest, self._playable.program, len(self._sides)
        if contest.payoffs:
            return [float(evaluate(one, cells)) for one in contest.payoffs]
        if self._is_scored:
            return [float(self._sign * self._playable.view.totals(cells)[0])]
        winners = self._playable.view.winners(cells)
        sharing = sum(side[0] in winners for side in self._sides)
        if sharing in (0, sides):
            is_drawn, is_won_by_all = (evaluate(one, cells) for one in (contest.is_drawn, contest.is_won_by_all))
            is_won = is_won_by_all or (contest.is_cooperative and not is_drawn)
            return [float(is_won) if sharing else self._loss] * program.players
        return [((seat in winners) * sides / sharing - 1) / (sides - 1) for seat in range(1, program.players + 1)]

    @property
    def bounds(self) -> tuple[float, float]:
        """They take in 0, which a game that is cut off pays."""
        total = self._playable.program.totals[0]
        ends: list[float] = [end for one in self._contest.payoffs for end in (one.low, one.high)]
        if not ends:
            ends = [self._sign * total.low, self._sign * total.high] if self._is_scored else [self._loss, 1]
        return min(0, *ends), max(0, *ends)

    @cached_property
    def kind(self) -> Literal["zero sum", "identical", "general"]:
        """Either of the first two is certain."""
        if self._playable.program.players == 1:
            return "general"
        if payoffs := self._contest.payoffs:
            if _cancel_out(payoffs):
                return "zero sum"
            if len(set(payoffs)) == 1:
                return "identical"
            return "zero sum" if _every_ending_cancels(self._playable.machine, payoffs) else "general"
        if self._contest.is_cooperative:
            return "identical"
        is_even = len(set(map(len, self._sides))) == 1
        return "zero sum" if is_even and self._verdicts.isdisjoint({"everybody wins", "everybody loses"}) else "general"

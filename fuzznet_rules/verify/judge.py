"""Replays games in the reference engine. A verdict that rests on a game rests on this replay, and not on the search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fuzznet_rules.engine.game import Engine
from fuzznet_rules.engine.machine import Cells
from fuzznet_rules.engine.notation import IllegalMove
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault, evaluate

Game = tuple[int, ...]
"""Moves from set-up."""
Stages = tuple[Expr, ...]
"""Formulas to be met in this order, each at a later rest."""


@dataclass(frozen=True)
class Faulted:
    game: Game
    fault: RuleFault


class Judge:
    """`evaluated` are the claims' formulas that can fault, which count as part of the rules."""

    def __init__(self, engine: Engine, evaluated: Sequence[Expr]) -> None:
        self.engine = engine
        self.machine = engine.machine
        self.evaluated = evaluated
        self._numbers: dict[str, int] = {}
        self.played = 0
        """How many moves the latest replay has made."""

    def rests(self, game: Game, start: Sequence[int] | None = None) -> Iterator[Cells]:
        """The position at each rest, for as long as the moves are legal. It is changed in place as play goes on."""
        machine, self.played = self.machine, 0
        cells = machine.blank()
        if start is not None:
            cells[: len(start)] = start
        legal = machine.start(cells) if start is None else machine.resume(cells)
        while True:
            if not legal:
                yield cells
                if machine.is_over(cells):
                    return
                legal = machine.resume(cells)
            elif self.played < len(game) and game[self.played] in legal:
                self.played += 1
                legal = machine.play(cells, game[self.played - 1])
            else:
                return

    def reaches(self, game: Game, stages: Stages) -> bool:
        """Whether the game meets the stages, the last of them at its very end."""
        met = 0
        try:
            for cells in self.rests(game):
                if self.played == len(game):
                    return met == len(stages) - 1 and bool(evaluate(stages[-1], cells))
                met += met < len(stages) - 1 and evaluate(stages[met], cells)
        except RuleFault:
            pass
        return False

    def last_rest(self, game: Game) -> tuple[int, ...]:
        return next(tuple(cells) for cells in self.rests(game) if self.played == len(game))

    def fault(self, game: Game, start: Sequence[int] | None = None) -> Faulted | None:
        try:
            for cells in self.rests(game, start):
                for formula in self.evaluated:
                    evaluate(formula, cells)
        except RuleFault as fault:
            return Faulted(game[: self.played], fault)
        return None

    def read(self, moves: Sequence[str]) -> Game:
        """As much of a game in notation as is legal, up to and including a move that faults."""
        machine, game = self.machine, []
        cells = machine.blank()
        try:
            legal = machine.start(cells)
            for text in moves:
                if not legal and not machine.is_over(cells):
                    legal = machine.resume(cells)
                if (move := self._numbers.get(text)) is None or move not in legal:
                    move = self._numbers[text] = self.engine.reader.read(cells, legal, text)
                game.append(move)
                legal = machine.play(cells, game[-1])
        except (IllegalMove, RuleFault):
            pass
        return tuple(game)

    def write(self, game: Game) -> list[str]:
        return [self.engine.notation(move) for move in game]

"""Replays games in the reference engine. A verdict that rests on a game rests on this replay, and not on the search."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from fuzznet_rules.backends.python.machine import Cells
from fuzznet_rules.backends.python.source import compile_expressions
from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable
from fuzznet_rules.game.stepper import Moves, Stepper, following
from fuzznet_rules.ir.claims import Stages
from fuzznet_rules.ir.expressions import Expr
from fuzznet_rules.ir.interpret import RuleFault, evaluate
from fuzznet_rules.language.source import Span


@dataclass(frozen=True)
class Faulted:
    game: Moves
    fault: RuleFault


class Judge:
    """Replays games. `evaluated` are the claims' formulas that can fault, which count as part of the rules."""

    def __init__(self, playable: Playable, evaluated: Sequence[Expr]) -> None:
        self.playable = playable
        self.machine = playable.machine
        self.evaluated = evaluated
        self._numbers: dict[str, int] = {}
        self._tests: dict[Stages, list[Callable[[Sequence[int]], tuple[int, ...]]]] = {}

    def rests(self, game: Moves, start: Sequence[int] | None = None) -> Iterator[tuple[int, Cells]]:
        """Each rest, with the number of moves before it, while the moves are legal. The cells change in place."""
        stepper = Stepper.at(self.machine, start or ())
        for cells in (stepper.go_on() if start else stepper.set_up()).rests(following(game)):
            yield len(stepper.played), cells

    def reaches(self, game: Moves, stages: Stages) -> bool:
        """Whether the game meets the stages, the last of them at its very end."""
        return len(game) in self._meetings(game, stages)

    def up_to(self, game: Moves, stages: Stages) -> Moves | None:
        """The game as far as the turn that first meets the stages, if one does."""
        return next((game[:played] for played in self._meetings(game, stages)), None)

    def _meetings(self, game: Moves, stages: Stages) -> Iterator[int]:
        if stages not in self._tests:
            self._tests[stages] = [compile_expressions(stage) for stage in stages]
        met, tests = 0, self._tests[stages]
        with suppress(RuleFault):
            for played, cells in self.rests(game):
                if tests[met](cells)[0]:
                    if met == len(stages) - 1:
                        yield played
                    met = min(met + 1, len(stages) - 1)

    def sample(self, game: Moves) -> tuple[list[tuple[int, ...]], list[tuple[Span, int]]]:
        """Up to any fault: the rests without their locals, and the moves, each with where its choice is written."""
        rests, moves, size = list[tuple[int, ...]](), list[tuple[Span, int]](), len(self.playable.program.initial)

        def noted(stepper: Stepper) -> int | None:
            if (move := following(game)(stepper)) is not None:
                moves.append((self.machine.pause(stepper.cells).choice.site.span, move))
            return move

        with suppress(RuleFault):
            rests.extend(tuple(cells[:size]) for cells in Stepper.at(self.machine).set_up().rests(noted))
        return rests, moves

    def last_rest(self, game: Moves) -> tuple[int, ...]:
        return next(tuple(cells) for played, cells in self.rests(game) if played == len(game))

    def fault(self, game: Moves, start: Sequence[int] | None = None) -> Faulted | None:
        stepper = Stepper.at(self.machine, start or ())
        try:
            for cells in (stepper.go_on() if start else stepper.set_up()).rests(following(game)):
                for formula in self.evaluated:
                    evaluate(formula, cells)
        except RuleFault as fault:
            return Faulted(tuple(stepper.played), fault)
        return None

    def read(self, moves: Sequence[str]) -> Moves:
        """As much of a game in notation as is legal, up to and including a move that faults."""
        stepper = Stepper.at(self.machine)
        with suppress(IllegalMove, RuleFault):
            stepper.set_up()
            for text in moves:
                if (move := self._numbers.get(text)) not in stepper.go_on().legal or move is None:
                    move = self._numbers[text] = self.playable.reader.read(stepper.cells, stepper.legal, text)
                stepper.play(move)
        return tuple(stepper.played)

    def write(self, game: Moves) -> list[str]:
        return [self.playable.notation(move) for move in game]

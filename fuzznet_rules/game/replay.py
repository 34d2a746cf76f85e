"""Plays a list of moves, and tells the game in plain words: who moved, the move, and only what it changed."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from fuzznet_rules.game.notation import IllegalMove
from fuzznet_rules.game.positions import Playable, Position, cells_of
from fuzznet_rules.ir.interpret import RuleFault


@dataclass(frozen=True)
class Step:
    player: int | None
    """None for chance."""
    move: str
    changes: tuple[str, ...]
    after: Position | None
    """None if the rules faulted."""
    ends_turn: bool = False

    @property
    def who(self) -> str:
        return f"seat {self.player}" if self.player else "chance"

    def line(self, number: int, most_changes: int | None = None) -> str:
        changes = [*self.changes[:most_changes], *["..."] * (self.changes[:most_changes] != self.changes)]
        return f"{number:>4}. {self.who}: {self.move}" + (f"  ({'; '.join(changes)})" if changes else "")


@dataclass
class Replay:
    """The game as far as it went. `start` is None if the rules fault before the first move."""

    start: Position | None
    steps: list[Step] = field(default_factory=list)
    problem: IllegalMove | RuleFault | None = None

    @property
    def last(self) -> Position | None:
        return self.steps[-1].after if self.steps else self.start


def replay(playable: Playable, moves: Iterable[str], start: Position | None = None) -> Replay:
    game = Replay(start)
    try:
        position = game.start = start or playable.start()
        for text in moves:
            move = playable.read(position, text)
            game.steps.append(step := Step(position.player, playable.notation(move), (), None))
            after, rested = playable.advance(position, move)
            changes = playable.view.changes(cells_of(position), cells_of(after), rested=rested)
            game.steps[-1] = Step(step.player, step.move, changes, after, rested)
            position = after
    except (IllegalMove, RuleFault) as problem:
        game.problem = problem
    return game
